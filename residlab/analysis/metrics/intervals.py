"""95% intervals for the metrics, from each row's influence on them.

Absolute and squared misses are very skewed, and a sample that lacks the long tail has both a
low mean and a low SD. So each interval is Student's, stretched on the tail's side by Hall's
cubic transformation, with fewer degrees of freedom the heavier the tail.
"""

import math
from typing import NamedTuple

import numpy as np

from residlab.analysis.metrics.influence import Influence, influences
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import blocks, spread_positions
from residlab.analysis.stats.dependence import Inflation, Neighbours
from residlab.analysis.stats.distributions import t_quantile
from residlab.table import Floats, Ints

FEWEST_ROWS = 8  # independent ones
LEAST_FREEDOM = 3
# A long tail moves both sides of a ratio. Stretched further, it is far wider and hardly more sure.
RATIOS, MOST_STRETCH = ("r2", "rae", "wape", "ratio"), 1.8
LARGEST_LOG = 700  # of a float
# Past this many rows, an interval's width comes from so many, and from the largest misses.
MOST_ROWS = 100_000
_SIGNED = ("bias", "ratio")


class Interval(NamedTuple):
    low: float
    high: float


def intervals(scores: Scores, neighbours: Neighbours, largest: Ints) -> dict[str, Interval]:
    """Of each metric that has one; none when the rows are too few."""
    found = influences(scores)
    if "mae" not in found:
        return {}
    of_sign, of_size = (neighbours.measure(found[name]) for name in ("bias", "mae"))
    independent = min(of_sign.independent_rows, of_size.independent_rows)
    if independent * scores.effective_rows / len(scores.actual) < FEWEST_ROWS:
        return {}
    result = {}
    rows = _Rows(len(scores.actual), largest)
    for name, influence in found.items():
        inflation = (of_sign if name in _SIGNED else of_size).inflation()
        stretch = MOST_STRETCH if name in RATIOS else math.inf
        with np.errstate(all="ignore"):
            below, above = _reach(rows.moments(influence), len(scores.actual), inflation, stretch)
        result[name] = _interval(name, scores, below, above)
    inflation = of_size.inflation()
    reach = t_quantile(inflation.freedom) * math.sqrt(inflation.factor / scores.effective_rows) / 2
    result["medae"] = Interval(*scores.middle_misses(min(reach + 0.5 / len(scores.actual), 0.5)))
    return {name: ends for name, ends in result.items() if all(map(math.isfinite, ends))}


class _Rows:
    def __init__(self, count: int, largest: Ints) -> None:
        self.count, self.largest = count, largest[: 0 if count <= MOST_ROWS else None]
        self.others = spread_positions(count, MOST_ROWS)
        self.others = self.others[~np.isin(self.others, self.largest)]

    def moments(self, influence: Influence) -> Floats:
        """The second, third and fourth."""
        stands_for = (self.count - len(self.largest)) / len(self.others)
        parts = [(self.others[part], stands_for) for part in blocks(len(self.others))]
        sums = np.zeros(3)
        for rows, weight in [*parts, (self.largest, 1.0)]:
            values = influence(rows)
            squares = values * values
            sums += weight * np.array([values @ values, squares @ values, squares @ squares])
        return sums / self.count


def _reach(moments: Floats, rows: int, inflation: Inflation, stretch: float) -> tuple[float, float]:
    """How far the interval of a mean goes below it, and above it."""
    second, third, fourth = moments
    if not fourth > 0:
        return 0.0, 0.0
    independent = rows / inflation.factor
    error = math.sqrt(second * inflation.factor / (rows - 1))
    skew = third / second**1.5 / math.sqrt(rows)
    freedom = min((independent - 1) * 2 / max(fourth / second**2 - 1, 2), inflation.freedom)
    t = t_quantile(max(freedom, LEAST_FREEDOM))
    below, above = (min(max(t, _hall(t, s)), stretch * t) for s in (skew, -skew))
    return below * error, above * error


def _hall(quantile: float, skew: float) -> float:
    """Inverts t + st²/3 + s²t³/27 + s/6, which is close to normal for a mean of skewness s."""
    if abs(skew) < 1e-6:
        return quantile
    return 3 / skew * (math.cbrt(1 + skew * (quantile - skew / 6)) - 1)


def _interval(name: str, scores: Scores, below: float, above: float) -> Interval:
    if name == "bias":
        return Interval(scores.bias - below * scores.unit, scores.bias + above * scores.unit)
    value = scores.unexplained if name == "r2" else getattr(scores, name)
    low = value * math.exp(-below)
    high = value * (math.sqrt(1 + 2 * above) if name.startswith("rms") else 1 + above)
    if name in RATIOS:  # a ratio is as uncertain as its inverse
        high = value * math.exp(min(above, LARGEST_LOG))
    return Interval(1 - high, 1 - low) if name == "r2" else Interval(low, high)
