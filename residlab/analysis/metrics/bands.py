"""How prediction intervals and quantiles fared."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from residlab.analysis.stats.arrays import blocks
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
    bands = (band for band in all_bands(rows) if has_bounds(band).any())
    return tuple(_score_band(band, rows, neighbours) for band in bands)


def _score_band(band: Band, rows: Predictions, neighbours: Neighbours) -> BandScore:
    known, actual, level = _Known(rows, has_bounds(band), neighbours), rows.actual, band.level
    coverage, low, high = known.share(covers(band, actual))
    return BandScore(
        level=level,
        coverage=coverage,
        width=known.mean(lambda at: band.upper[at] - band.lower[at]),
        score=level and known.mean(lambda at: interval_score(band.take(at), actual[at], level)),
        below=known.mean(lambda at: actual[at] < band.lower[at]),
        above=known.mean(lambda at: actual[at] > band.upper[at]),
        low=low,
        high=high,
        rows=known.count,
        crossed=int(np.count_nonzero(band.lower > band.upper)),
        columns=band.names,
    )


def score_quantiles(rows: Predictions, neighbours: Neighbours) -> tuple[QuantileScore, ...]:
    given = [each for each in rows.quantiles if np.isfinite(each.values).any()]
    given.sort(key=lambda each: each.level)
    pairs = zip(given, [*given[:1], *given], strict=False)
    return tuple(_score_quantile(each, before, rows, neighbours) for each, before in pairs)


def _score_quantile(
    own: Quantile, before: Quantile, rows: Predictions, neighbours: Neighbours
) -> QuantileScore:
    known = _Known(rows, np.isfinite(own.values), neighbours)
    below, low, high = known.share(rows.actual <= own.values)
    loss = known.mean(lambda at: pinball(rows.actual[at] - own.values[at], own.level))
    crossed = int(np.count_nonzero(own.values < before.values))
    return QuantileScore(own.level, below, loss, low, high, known.count, crossed, own.name)


class _Known:
    """The rows that have a bound."""

    def __init__(self, rows: Predictions, known: Mask, neighbours: Neighbours) -> None:
        self.known, self.neighbours = known, neighbours
        self.count = int(np.count_nonzero(known))
        self.weights: Floats | None = None
        self.effective_rows = float(self.count)
        if rows.weights is not None:
            self.weights = known * (rows.weights / rows.weights[known].max())
            self.weights /= self.weights.sum()
            self.effective_rows = 1 / float(self.weights @ self.weights)

    def mean(self, term: Callable[[slice], Floats | Mask]) -> float:
        def total(at: slice) -> float:
            values = np.where(self.known[at], term(at), 0)
            return float(
                values.sum() / self.count if self.weights is None else values @ self.weights[at]
            )

        with np.errstate(all="ignore"):
            return sum(map(total, blocks(len(self.known))))

    def share(self, hits: Mask) -> tuple[float, float, float]:
        """With Wilson's interval, on as many rows as these are worth."""
        share = min(self.mean(hits.__getitem__), 1)
        dependence = self.neighbours.measure(lambda rows: (hits[rows] - share) * self.known[rows])
        inflation = dependence.inflation()
        pull = t_quantile(inflation.freedom) ** 2 * inflation.factor / self.effective_rows
        middle = (share + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
        return share, max(middle - reach, 0), min(middle + reach, 1)
