"""One model against another: gathers the evidence and gives the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.comparison.bounds import compare_bounds
from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.edits import find_harmful_edit
from residlab.analysis.comparison.extreme_misses import find_wild_rows
from residlab.analysis.comparison.findings import compare_findings
from residlab.analysis.comparison.groups import GroupSearch
from residlab.analysis.comparison.overall import compare_metrics, is_slight
from residlab.analysis.comparison.pairing import faults
from residlab.analysis.comparison.policy import MANYFOLD, beyond_chance
from residlab.analysis.comparison.results import (
    GroupChange,
    ModelChange,
    Pairing,
    Reason,
    Verdict,
    WildRows,
)
from residlab.analysis.comparison.row_changes import RowChanges
from residlab.analysis.model import ModelResult
from residlab.analysis.stats.losses import loss_ratio
from residlab.table import Column, Mask, Predictions

Said = list[tuple[Reason, Verdict | None]]
LARGE_TYPICAL = 0.1  # a change in the typical loss, beyond the tolerance, that counts by itself


def judge(
    old: ModelResult,
    new: ModelResult,
    pairing: Pairing,
    sides: ComparedRows,
    by: Sequence[Column],
    tolerance: float,
) -> ModelChange:
    """A candidate against its baseline."""
    said: Said = [(fault, "worse") for fault in faults(pairing)]
    if not pairing.new_rows:
        return ModelChange(old, new, "worse", _reasons(said, "worse"), pairing, tolerance)
    metrics, correlated = compare_metrics(sides, tolerance)
    change = ModelChange(old, new, "same", (), pairing, tolerance, metrics, correlated=correlated)
    if change.tested:
        change = replace(change, bounds=tuple(compare_bounds(sides, tolerance)))
    change = weigh(change, sides, sides, by, said)
    has_other_rows = pairing.added or pairing.lost or pairing.dropped
    has_other_bounds = any(bound.old != bound.new for bound in change.bounds)
    return replace(
        change,
        findings=compare_findings(sides, old.findings, new.findings),
        identical=change.identical and not (has_other_rows or has_other_bounds),
        confined=_is_confined(sides, (*change.losses, *change.gains)),
        floored=_floored(sides.new),
    )


def weigh(
    change: ModelChange,
    sides: ComparedRows,
    searched: ComparedRows,
    by: Sequence[Column],
    said: Said,
) -> ModelChange:
    """Adds what the `searched` rows show to a change that has its metrics, and the verdict."""
    losses, tolerance = change.deciding, change.tolerance
    said = said + [(change.new.objective.loss, loss.verdict) for loss in losses]
    said += [("calibration", metric.verdict) for metric in change.metrics if metric.name == "ratio"]
    said += [("intervals", bound.verdict) for bound in change.bounds]
    is_open = all(loss.verdict in (None, "same") for loss in losses)
    if change.tested:
        # A sample would count only some of the wild rows, so it is not asked unless they decide.
        wild = _wild_rows(change, sides) if is_open or searched is sides else None
        said.append(("wild", wild.verdict if wild else None))
        barred = {aside.column for m in (change.old, change.new) for aside in m.screened.set_aside}
        rows = RowChanges(searched.on_own_scales, barred)
        if is_open and not _is_dust(change, sides):
            said.append(("rows", _typical_row(change, rows)))
        search = GroupSearch(sides, rows, _marked(searched, wild), tolerance)
        groups, told = search.find(by), {verdict for _, verdict in said}
        said += [("group", g.verdict) for g in groups if g.stands_out or g.verdict not in told]
        change = replace(
            change,
            losses=tuple(group for group in groups if group.verdict == "worse"),
            gains=tuple(group for group in groups if group.verdict == "better"),
            searched=search.columns,
            wild=wild,
        )
    risen = [m for m in losses if not m.slight and (m.new or 0) > (m.old or 0)]
    is_explained = ("group", "worse") in said or ("wild", "worse") in said
    if risen and not is_explained and (edited := find_harmful_edit(sides, tolerance)):
        said.append(("edited", "worse"))
        change = replace(change, edited=edited)
    worse = _reasons(said, "worse")
    if not worse and any((m.new or 0) > (MANYFOLD + tolerance) * (m.old or 0) for m in risen):
        worse = ("manyfold",)
    # A gain in one place is no reason to call a change better whose loss has risen.
    better = () if is_open and risen else _reasons(said, "better")
    return replace(
        change,
        verdict="worse" if worse else "better" if better else "same",
        reasons=worse or better,
        identical=sides.paired and np.array_equal(sides.old.predicted, sides.new.predicted),
        left_out=bool(change.old.influence or change.new.influence),
    )


def _reasons(said: Said, verdict: Verdict) -> tuple[Reason, ...]:
    return tuple(reason for reason in get_args(Reason) if (reason, verdict) in said)


def _wild_rows(change: ModelChange, sides: ComparedRows) -> WildRows | None:
    """In a back-test they must be wild for their own series too."""
    if all(loss.slight for loss in change.deciding):
        return None
    wild, scaled = find_wild_rows(sides, change.tolerance), sides.on_own_scales
    return wild if wild and (scaled is sides or find_wild_rows(scaled, change.tolerance)) else None


def _is_dust(change: ModelChange, sides: ComparedRows) -> bool:
    """Whether the models differ by arithmetic alone, however large a share of no error that is."""
    mae = change.metric("mae")
    return max(mae.old or 0, mae.new or 0) <= sides.resolution


def _marked(sides: ComparedRows, wild: WildRows | None) -> Mask:
    """The units that are wild."""
    old, new = (
        np.isin(rows.row_numbers(), wild.rows)
        if wild and wild.verdict == verdict
        else np.zeros(len(rows), bool)
        for rows, verdict in ((sides.old, "better"), (sides.new, "worse"))
    )
    return old | new if sides.paired else np.append(old, new)


def _typical_row(change: ModelChange, rows: RowChanges) -> Verdict:
    """A long tail, or a sentinel that both models miss, can hide a change from the loss's own test.

    Unless the change is large, the loss must still have moved that way, by twice the tolerance.
    """
    sides, typical = rows.sides, rows.difference()
    rise = typical.new - typical.old
    verdict = beyond_chance(rise, typical.error, typical.freedom)
    if verdict == "same":
        return verdict
    if loss_ratio(sides.new.objective, 1 + abs(rise), 1) > 1 + LARGE_TYPICAL + change.tolerance:
        return verdict
    before, after = _outlying(change.old, sides.old), _outlying(change.new, sides.new)
    if sides.paired:
        far = before & after
    else:
        far = np.append(before, after) & (before.any() and after.any())
    loss = sides.loss_difference(~far)
    agrees = (loss.new - loss.old) * np.sign(rise) > loss.error
    return verdict if agrees and not is_slight(sides, loss, 2 * change.tolerance) else "same"


def _outlying(result: ModelResult, rows: Predictions) -> Mask:
    numbers = next((f.rows for f in result.findings if isinstance(f, Outliers)), ())
    return np.isin(rows.row_numbers(), numbers) if numbers else np.zeros(len(rows), bool)


def _floored(rows: Predictions) -> int:
    if not rows.objective.power:
        return 0
    return int(np.sum((rows.predicted < 0) | ((rows.predicted == 0) & (rows.actual > 0))))


def _is_confined(sides: ComparedRows, groups: Sequence[GroupChange]) -> bool:
    """Whether the predictions are identical outside these groups."""
    if not (sides.paired and groups):
        return False
    outside = ~np.logical_or.reduce([group.slice.mask(sides.units) for group in groups])
    is_same = np.array_equal(sides.old.predicted[outside], sides.new.predicted[outside])
    return is_same and bool(outside.any())
