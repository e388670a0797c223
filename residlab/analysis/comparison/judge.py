"""One model against another: gathers the evidence and gives the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from typing import get_args

import numpy as np

from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.comparison.bounds import compare_bounds
from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.extreme_misses import find_wild_rows
from residlab.analysis.comparison.findings import compare_findings
from residlab.analysis.comparison.groups import GroupSearch
from residlab.analysis.comparison.overall import compare_metrics, is_slight
from residlab.analysis.comparison.pairing import lost_predictions
from residlab.analysis.comparison.policy import MANYFOLD
from residlab.analysis.comparison.results import BoundChange, ModelChange, Pairing, Reason, Verdict
from residlab.analysis.model import ModelResult
from residlab.table import Column, Mask, Predictions


def judge(
    old: ModelResult,
    new: ModelResult,
    pairing: Pairing,
    sides: ComparedRows,
    by: Sequence[Column],
    tolerance: float,
    rivals: bool = False,
) -> ModelChange:
    """`rivals` share a file, so that a row which one lacks is a gap and no loss."""
    said: list[tuple[Reason, Verdict | None]] = []
    if not rivals:
        faults: dict[Reason, object] = {
            "revised": pairing.flattered,
            "lost": lost_predictions(pairing),
            "dropped": pairing.dropped,
        }
        said += [(reason, "worse") for reason, holds in faults.items() if holds]
    if not pairing.new_rows:
        return ModelChange(
            old, new, "same" if rivals else "worse", _reasons(said, "worse"), pairing, tolerance
        )

    metrics, correlated = compare_metrics(sides, tolerance)
    loss = sides.new.objective.loss
    deciding = [
        metric for metric in metrics if metric.name.endswith(loss) and metric.name != "medae"
    ]
    said += [(loss, metric.verdict) for metric in deciding]
    said += [("calibration", metric.verdict) for metric in metrics if metric.name == "ratio"]
    overall = next(metric for metric in deciding if metric.name == loss)
    is_open = all(metric.verdict in (None, "same") for metric in deciding)
    wild, groups, search = None, [], None
    bounds: tuple[BoundChange, ...] = ()
    if overall.verdict:
        if not overall.slight and find_wild_rows(sides.on_own_scales, tolerance):
            wild = find_wild_rows(sides, tolerance)
        said.append(("wild", wild.verdict if wild else None))
        barred = {aside.column for result in (old, new) for aside in result.screened.set_aside}
        search = GroupSearch(sides, barred, tolerance)
        if is_open:
            said.append(("rows", _typical_row(old, new, search, tolerance)))
        groups = search.changes(by)
        told = {verdict for _, verdict in said}
        said += [("group", g.verdict) for g in groups if g.stands_out or g.verdict not in told]
        bounds = tuple(
            b for b in compare_bounds(sides, tolerance) if b.new is not None or not rivals
        )
        said += [("intervals", bound.verdict) for bound in bounds if not rivals]
    is_manyfold = (overall.new or 0) > (MANYFOLD + tolerance) * (overall.old or 0)
    if is_open and is_manyfold and not overall.slight and not _reasons(said, "worse"):
        said.append(("manyfold", "worse"))
    worse, better = _reasons(said, "worse"), _reasons(said, "better")
    is_same = sides.paired and np.array_equal(sides.old.predicted, sides.new.predicted)
    return ModelChange(
        old=old,
        new=new,
        verdict="worse" if worse else "better" if better else "same",
        reasons=worse or better,
        pairing=pairing,
        tolerance=tolerance,
        metrics=tuple(metrics),
        losses=tuple(group for group in groups if group.verdict == "worse"),
        gains=tuple(group for group in groups if group.verdict == "better"),
        searched=len({axis.along.column for axis in search.axes} - {None}) if search else 0,
        wild=wild,
        bounds=bounds,
        findings=() if rivals else compare_findings(sides, old.findings, new.findings),
        identical=is_same and not (pairing.added or pairing.lost or pairing.dropped),
        correlated=correlated,
        left_out=bool(old.influence or new.influence),
    )


def _reasons(said: list[tuple[Reason, Verdict | None]], verdict: Verdict) -> tuple[Reason, ...]:
    return tuple(reason for reason in get_args(Reason) if (reason, verdict) in said)


def _typical_row(
    old: ModelResult, new: ModelResult, search: GroupSearch, tolerance: float
) -> Verdict:
    """A long tail, or a sentinel that both models miss, can hide a change from the loss's own test.

    The loss must still have moved that way, and by twice the tolerance.
    """
    sides = search.sides
    before, after = _outlying(old, sides.old), _outlying(new, sides.new)
    far = (
        before & after
        if sides.paired
        else np.append(before, after) & (before.any() and after.any())
    )
    change, verdict = sides.difference(*sides.losses, ~far), search.on_all_rows()
    agrees = (change.new > change.old) == (verdict == "worse") and abs(
        change.new - change.old
    ) > change.error
    return verdict if agrees and not is_slight(sides, change, 2 * tolerance) else "same"


def _outlying(result: ModelResult, rows: Predictions) -> Mask:
    numbers = next((f.rows for f in result.findings if isinstance(f, Outliers)), ())
    return np.isin(rows.row_numbers(), numbers) if numbers else np.zeros(len(rows), bool)
