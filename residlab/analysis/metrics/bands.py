"""How prediction intervals and quantiles fared."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from residlab.analysis.stats.arrays import TINY, mean, unit_for
from residlab.analysis.stats.dependence import Neighbours
from residlab.analysis.stats.distributions import t_quantile
from residlab.analysis.stats.losses import pinball
from residlab.table import Band, Floats, Mask, Predictions, Quantile


@dataclass(frozen=True)
class BandScore:
    level: float | None
    coverage: float
    width: float
    score: float | None  # Winkler's interval score, which needs a level
    below: float  # the share of actuals under the lower bound
    above: float
    low: float  # the coverage's 95% interval
    high: float
    rows: int
    crossed: int  # rows whose lower bound is above the upper
    columns: tuple[str, str]


@dataclass(frozen=True)
class QuantileScore:
    level: float
    below: float  # the share of actuals at or below it
    pinball: float
    low: float
    high: float
    rows: int
    crossed: int  # rows in which it is below the quantile before
    column: str


def all_bands(rows: Predictions) -> list[Band]:
    """The intervals given as such, and those that matching quantiles make; the narrowest first."""
    paired = [
        Band(
            round(upper.level - lower.level, 9),
            lower.values,
            upper.values,
            (lower.name, upper.name),
        )
        for lower in rows.quantiles
        for upper in rows.quantiles
        if lower.level < 0.5 and math.isclose(lower.level + upper.level, 1)
    ]
    given = {band.names for band in rows.bands}
    bands = [*rows.bands, *(band for band in paired if band.names not in given)]
    return sorted(bands, key=lambda band: band.level or 0)


def has_bounds(band: Band) -> Mask:
    return np.isfinite(band.lower) & np.isfinite(band.upper)


def covers(band: Band, actual: Floats) -> Mask:
    return (actual >= band.lower) & (actual <= band.upper)


def interval_score(band: Band, actual: Floats, level: float) -> Floats:
    """The width, plus a penalty for each miss: lowest on average when the level is true."""
    outside = np.maximum(band.lower - actual, 0) + np.maximum(actual - band.upper, 0)
    return band.upper - band.lower + 2 / (1 - level) * outside


def score_bands(rows: Predictions, neighbours: Neighbours) -> tuple[BandScore, ...]:
    scored = []
    for band in all_bands(rows):
        known = _Known(rows, has_bounds(band), neighbours)
        if known.count:
            inside = covers(band, rows.actual)
            with np.errstate(all="ignore"):
                width = known.mean(band.upper - band.lower)
                score = band.level and known.mean(interval_score(band, rows.actual, band.level))
            coverage, *ends = known.share(inside)
            below, above = (
                known.mean(rows.actual < band.lower),
                known.mean(rows.actual > band.upper),
            )
            crossed = int(np.count_nonzero(band.lower > band.upper))
            scored.append(
                BandScore(
                    band.level, coverage, width, score, below, above, ends[0], ends[1],
                    known.count, crossed, band.names,
                )
            )  # fmt: skip
    return tuple(scored)


def score_quantiles(rows: Predictions, neighbours: Neighbours) -> tuple[QuantileScore, ...]:
    scored = []
    before: Quantile | None = None
    for each in sorted(rows.quantiles, key=lambda each: each.level):
        known = _Known(rows, np.isfinite(each.values), neighbours)
        if known.count:
            below, low, high = known.share(rows.actual <= each.values)
            loss = known.mean(pinball(rows.actual - each.values, each.level))
            crossed = int(np.count_nonzero(each.values < before.values)) if before else 0
            scored.append(
                QuantileScore(each.level, below, loss, low, high, known.count, crossed, each.name)
            )
            before = each
    return tuple(scored)


class _Known:
    """The rows that have a bound."""

    def __init__(self, rows: Predictions, known: Mask, neighbours: Neighbours) -> None:
        self.known, self.neighbours = known, neighbours
        self.count = int(np.count_nonzero(known))
        self.weights = known * (1.0 if rows.weights is None else rows.weights)
        self.weights /= max(self.weights.sum(), TINY)

    def mean(self, values: Floats | Mask) -> float:
        if values.dtype == bool:
            return mean(values, self.weights)
        values = np.where(self.known, values, 0)
        unit = unit_for(np.abs(values).max())
        return mean(values / unit, self.weights) * unit

    def share(self, hits: Mask) -> tuple[float, float, float]:
        """With Wilson's interval, on as many rows as these are worth."""
        share = self.mean(hits)
        dependence = self.neighbours.measure(lambda rows: (hits[rows] - share) * self.known[rows])
        inflation = dependence.inflation()
        pull = t_quantile(inflation.freedom) ** 2 * inflation.factor * (self.weights @ self.weights)
        middle = (share + pull / 2) / (1 + pull)
        reach = math.sqrt(max(pull * share * (1 - share), 0) + pull * pull / 4) / (1 + pull)
        return share, max(middle - reach, 0), min(middle + reach, 1)
