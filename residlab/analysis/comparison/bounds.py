"""Whether a model's intervals and quantiles got better or worse."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.policy import beyond_chance
from residlab.analysis.comparison.results import BoundChange
from residlab.analysis.metrics.bands import all_bands, covers, has_bounds, interval_score
from residlab.analysis.stats.arrays import in_units
from residlab.analysis.stats.losses import pinball
from residlab.table import Band, Floats, Mask, Predictions, Quantile

Claim = Band | Quantile
MOST_LACKING = 0.05  # on other rows, how much the share without bounds may grow
ASSUMED_LEVELS = 0.5, 0.99  # an interval that states none is scored at the baseline's coverage


def compare_bounds(sides: ComparedRows, tolerance: float) -> Iterator[BoundChange]:
    """Each of the baseline's intervals, and each quantile that is in none, by its proper score."""
    places = {(type(claim), claim.level): j for j, claim in enumerate(_claims(sides.new))}
    for i, claim in enumerate(_claims(sides.old)):
        yield _change(sides, i, places.get((type(claim), claim.level)), tolerance)


def _change(sides: ComparedRows, i: int, j: int | None, tolerance: float) -> BoundChange:
    """From the baseline's claim at one place to the candidate's at another, if it has one."""
    old, scaled, unit = _claims(sides.old)[i], sides.on_own_scales, sides.unit
    if isinstance(old, Band):
        held = covers(old, sides.old.actual)[has_bounds(old)].mean()
        level = old.level or float(np.clip(held, *ASSUMED_LEVELS))
    else:
        level = old.level
    score, hits, known = _scored(old, sides.old, level, unit)
    gone = BoundChange(
        kind="interval" if isinstance(old, Band) else "quantile",
        level=old.level,
        old=float(score[known].mean()) * unit,
        new=None,
        old_coverage=float(hits[known].mean()),
        new_coverage=None,
        verdict="worse",
    )
    if j is None:
        return gone
    new_score, new_hits, new_known = _scored(_claims(sides.new)[j], sides.new, level, unit)
    inside = known & new_known if sides.paired else np.append(known, new_known)
    before, after = (
        _scored(_claims(rows)[at], rows, level, scaled.unit)[0]
        for rows, at in ((scaled.old, i), (scaled.new, j))
    )
    change = scaled.difference(before, after, inside)
    verdict = beyond_chance(change.new - change.old, change.error, change.freedom)
    if abs(change.new - change.old) <= tolerance * min(change.old, change.new):
        verdict = "same"
    if sides.paired:
        lost = int(np.sum(known & ~new_known))
    else:
        lost = int(np.sum(~new_known)) if new_known.mean() < known.mean() - MOST_LACKING else 0
    scores, coverage = sides.means(score, new_score, inside), sides.means(hits, new_hits, inside)
    return replace(
        gone,
        old=scores[0] * unit,
        new=scores[1] * unit,
        old_coverage=coverage[0],
        new_coverage=coverage[1],
        verdict="worse" if lost else verdict,
        lost=lost,
    )


def _claims(rows: Predictions) -> list[Claim]:
    bands = [band for band in all_bands(rows) if has_bounds(band).any()]
    used = {name for band in bands for name in band.names}
    lone = (q for q in rows.quantiles if q.name not in used and q.level != rows.objective.quantile)
    return [*bands, *(q for q in lone if np.isfinite(q.values).any())]


def _scored(
    claim: Claim, rows: Predictions, level: float, unit: float
) -> tuple[Floats, Floats, Mask]:
    """Each row's score, whether it is held, and whether it has the bounds."""
    with np.errstate(all="ignore"):
        if isinstance(claim, Band):
            score, hits = interval_score(claim, rows.actual, level), covers(claim, rows.actual)
        else:
            score, hits = pinball(rows.actual - claim.values, level), rows.actual <= claim.values
    return np.nan_to_num(in_units(score, unit)), hits.astype(float), ~np.isnan(score)
