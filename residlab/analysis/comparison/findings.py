"""Which findings are new, which are gone and which stayed.

Two equally good models can fall on either side of a threshold, so the lists are not simply
subtracted: each finding's own effect is measured again in the other model's rows.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from residlab.analysis.checks.base import Finding, Located
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.results import FindingChange, Status
from residlab.analysis.stats.arrays import (
    TINY,
    glance,
    in_units,
    quantile,
    spread_positions,
    typical_size,
)
from residlab.table import Floats, Predictions

# The other model must show less than this share of a finding, by this many standard errors.
WEAKER, EVIDENT = 0.5, 2.5
MOST_ROWS = 50_000
WINSORISED = (0.002, 0.998)


class _Strength(NamedTuple):
    multiple: float  # of what a finding expects, that best fits one side
    influence: Floats  # each row's, on that


def compare_findings(
    sides: ComparedRows, old: Sequence[Finding], new: Sequence[Finding]
) -> tuple[FindingChange, ...]:
    scaled = sides.on_own_scales
    backwards = scaled.reversed()
    changes, followed = [], set()
    for finding in new:
        earlier = next((f for f in old if _alike(f, finding, sides.new)), None)
        status: Status = "unchanged"
        if _is_stronger(finding, earlier, scaled):
            status = "stronger" if earlier else "new"
        elif earlier and _is_stronger(earlier, finding, backwards):
            status = "weaker"
        followed.add(earlier)
        changes.append(FindingChange(status, finding, "both" if earlier else "candidate"))
    for finding in (finding for finding in old if finding not in followed):
        status = "gone" if _is_stronger(finding, None, backwards) else "unchanged"
        changes.append(FindingChange(status, finding, "baseline"))
    return tuple(sorted(changes, key=lambda change: get_args(Status).index(change.status)))


def _alike(one: Finding, other: Finding, rows: Predictions) -> bool:
    """The same pattern in the same place."""
    if not (isinstance(one, Located) and isinstance(other, Located)):
        return one.pattern == other.pattern
    places = [{c.along for c in f.slice.conditions} or {f.along} for f in (one, other)]
    if one.pattern != other.pattern or places[0] != places[1]:
        return False
    if not (one.slice.conditions and other.slice.conditions):
        return True
    return bool((one.slice.mask(rows) & other.slice.mask(rows)).any())


def _is_stronger(finding: Finding, twin: Finding | None, sides: ComparedRows) -> bool:
    """Whether a finding of `sides.new` is at least twice what `sides.old` shows of it."""
    if isinstance(finding, Outliers):
        return _outliers_are_stronger(finding, twin, sides)
    assert isinstance(finding, Located)
    here, there = (_strength(finding, sides, side) for side in (1, 0))
    if here is None or there is None:
        return twin is None
    sign = np.sign(here.multiple)
    if sign * there.multiple >= WEAKER * abs(here.multiple):
        return False
    return bool(sign * (here.multiple - there.multiple) > EVIDENT * _error(here, there, sides))


def _error(here: _Strength, there: _Strength, sides: ComparedRows) -> float:
    """Of their difference. Dependence that paired rows share cancels, but noise is left in."""
    plain = float(np.hypot(np.linalg.norm(here.influence), np.linalg.norm(there.influence)))
    if (len(there.influence), len(here.influence)) != (len(sides.old), len(sides.new)):
        return plain  # a sample's rows are seldom neighbours
    parts = (
        [here.influence - there.influence] if sides.paired else [there.influence, here.influence]
    )
    variance = sum(
        float(part @ part) * neighbours.measure(part).inflation().factor
        for part, neighbours in zip(parts, sides.neighbours, strict=False)
    )
    return max(plain, math.sqrt(variance))


def _strength(finding: Located, sides: ComparedRows, side: int) -> _Strength | None:
    whole = (sides.old, sides.new)[side]
    at = spread_positions(len(whole), MOST_ROWS)
    if len(at) < len(whole) and finding.slice.conditions:
        taken = np.zeros(len(whole), bool)
        taken[at] = taken[glance(np.flatnonzero(finding.slice.mask(whole)), MOST_ROWS)] = True
        at = np.flatnonzero(taken)
    rows = whole if len(at) == len(whole) else whole.take(at)
    shape, score = finding.expected(rows), finding.score(rows)
    if shape is None or score is None or not shape.any():
        return None
    own = finding.score(sides.new.take(spread_positions(len(sides.new), 4096)))
    score = in_units(score, typical_size(score if own is None else own))
    covered = score[shape != 0]
    score = score.clip(*quantile(covered, WINSORISED))
    pull = (
        shape
        / np.abs(shape).max()
        * (1.0 if rows.weights is None else rows.weights / rows.weights.max())
    )
    size = max(float(pull @ shape), TINY)
    multiple = float(pull @ score) / size
    left = score - multiple * shape
    influence = pull * (left - left[shape != 0].mean())
    return _Strength(multiple, influence / size)


def _outliers_are_stronger(finding: Outliers, twin: Finding | None, sides: ComparedRows) -> bool:
    if not sides.paired:
        if not isinstance(twin, Outliers):
            return True
        here, there = (
            np.hypot.reduce(np.abs(f.evidence.residual)) / len(rows) ** 0.5
            for f, rows in ((finding, sides.new), (twin, sides.old))
        )
        return bool(there < WEAKER * here)
    at = np.isin(sides.new.row_numbers(), finding.rows)
    there, here = (np.hypot.reduce(np.abs(s.residual[at]), initial=0) for s in sides.scores)
    return bool(there < WEAKER * here) if at.any() else twin is None
