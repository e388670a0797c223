"""Whether a model's intervals and quantiles got better or worse."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from residlab.analysis.comparison.policy import MISCALIBRATION, beyond_chance
from residlab.analysis.comparison.results import BoundChange
from residlab.analysis.comparison.sides import Sides
from residlab.analysis.metrics.bands import all_bands, covers, has_bounds, interval_score
from residlab.analysis.stats.arrays import in_units
from residlab.analysis.stats.losses import pinball
from residlab.table import Band, Floats, Mask, Predictions, Quantile


def compare_bounds(sides: Sides, tolerance: float) -> Iterator[BoundChange]:
    """Each of the baseline's intervals, and each quantile that is in none, by its proper score."""
    sides_scaled = sides.on_own_scales
    for i, old in enumerate(_claims(sides.old)):
        twins = [
            j
            for j, new in enumerate(_claims(sides.new))
            if type(new) is type(old) and new.level == old.level
        ]
        level = old.level or min(max(float(covers(old, sides.old.actual).mean()), 0.5), 0.99)  # type: ignore[arg-type]
        kind = "interval" if isinstance(old, Band) else "quantile"
        score, hits, known = _scored(old, sides.old, level, sides.unit)
        if not twins:
            yield BoundChange(
                kind,
                old.level,
                score[known].mean() * sides.unit,
                None,
                hits[known].mean(),
                None,
                "worse",
            )  # type: ignore[arg-type]
            continue
        new_score, new_hits, new_known = _scored(
            _claims(sides.new)[twins[0]], sides.new, level, sides.unit
        )
        inside = known & new_known if sides.paired else np.append(known, new_known)
        own = [
            _scored(_claims(rows)[at], rows, level, sides_scaled.unit)[0]
            for rows, at in ((sides_scaled.old, i), (sides_scaled.new, twins[0]))
        ]
        change = sides_scaled.difference(own[0], own[1], inside)
        verdict = beyond_chance(change.new - change.old, change.error, change.freedom)
        if abs(change.new - change.old) <= tolerance * min(change.old, change.new):
            verdict = "same"
        if new_known.mean() < known.mean() - (0 if sides.paired else MISCALIBRATION):
            verdict = "worse"
        scores, coverage = (
            sides.means(score, new_score, inside),
            sides.means(hits, new_hits, inside),
        )
        yield BoundChange(
            kind, old.level, scores[0] * sides.unit, scores[1] * sides.unit, *coverage, verdict
        )  # type: ignore[arg-type]


def _claims(rows: Predictions) -> list[Band | Quantile]:
    bands = [band for band in all_bands(rows) if has_bounds(band).any()]
    used = {name for band in bands for name in band.names}
    lone = (q for q in rows.quantiles if q.name not in used and q.level != rows.objective.quantile)
    return [*bands, *(q for q in lone if np.isfinite(q.values).any())]


def _scored(
    claim: Band | Quantile, rows: Predictions, level: float, unit: float
) -> tuple[Floats, Floats, Mask]:
    """Each row's score, whether it is held, and whether it has the bounds."""
    with np.errstate(all="ignore"):
        if isinstance(claim, Band):
            score, hits = interval_score(claim, rows.actual, level), covers(claim, rows.actual)
        else:
            score, hits = pinball(rows.actual - claim.values, level), rows.actual <= claim.values
    return np.nan_to_num(in_units(score, unit)), hits.astype(float), ~np.isnan(score)
