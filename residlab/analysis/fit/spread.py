"""The noise's SD as a function of one axis. The whole spread is a product of these."""

import math
from dataclasses import dataclass

import numpy as np

from residlab.analysis.slices.bins import Bins, GroupBins, RangeBins
from residlab.analysis.stats.arrays import TINY
from residlab.analysis.stats.splines import LINE, Shape, least_squares, spline
from residlab.table import Floats, Mask, Predictions

FEWEST_ROWS = 15
SPLINE_DFS = (2, 3, 5, 8)
ROWS_A_COEFFICIENT = 20
PRICE_OF_A_COEFFICIENT = 5.0  # in χ²
PRIOR_ROWS = 10  # of the usual variance, that each group starts with
LEAST_DISPERSION = 1.5  # the variance of squared normal noise is 2
SCORING_STEPS, STEP_SIZE, LONGEST_STEP = 12, 0.8, 6
LARGEST_LOG = 60.0
LEEWAY = 2  # times the largest variance of a bin, which a shape may not swing beyond


@dataclass(frozen=True, eq=False)
class SpreadCurve:
    axis: RangeBins
    places: Floats
    sd: Floats

    def at(self, rows: Predictions | None = None) -> Floats:
        return self.at_places(self.axis.places(rows))

    def at_places(self, places: Floats) -> Floats:
        sd = np.interp(places, self.places, self.sd)
        sd[np.isnan(sd)] = np.interp(0, self.places, self.sd)
        return sd


@dataclass(frozen=True, eq=False)
class GroupSpread:
    axis: GroupBins
    sd: Floats

    def at(self, rows: Predictions | None = None) -> Floats:
        return self.sd[self.axis.encode(rows)]


Spread = SpreadCurve | GroupSpread


def fit_spread(axis: Bins, squares: Floats, used: Mask, inflation: float = 1.0) -> Spread:
    """From each row's squared residual."""
    if isinstance(axis, RangeBins):
        return fit_spread_curve(axis, squares, used, inflation)
    assert isinstance(axis, GroupBins)
    counts, totals = axis.total(used), axis.total(squares * used)
    usual = max(totals.sum() / counts.sum(), TINY)
    return GroupSpread(axis, np.sqrt((totals + PRIOR_ROWS * usual) / (counts + PRIOR_ROWS)))


def fit_spread_curve(
    axis: RangeBins, squares: Floats, used: Mask, inflation: float = 1.0, varying: bool = False
) -> SpreadCurve:
    """A gamma regression of the bins' variances on each of a few shapes, of which the best is kept.

    `varying` rules a constant spread out.
    """
    counts = axis.total(used)[:-1]
    held = counts > 0
    if not held.any():
        return SpreadCurve(axis, np.zeros(1), np.ones(1))
    counts, totals = counts[held], axis.total(squares * used)[:-1][held]
    usual = max(totals.sum() / counts.sum(), TINY)
    variance = np.maximum(totals / counts / usual, np.exp(-LARGEST_LOG))
    dfs, smoothers = _smoothers(axis, held, counts)

    # Fisher scoring, on all shapes at once.
    logs = smoothers @ np.log(np.maximum(variance, np.sort(variance)[len(variance) // 20]))
    for _ in range(SCORING_STEPS):
        step = np.minimum(variance * np.exp(-logs.clip(-LARGEST_LOG)) - 1, LONGEST_STEP)
        logs = (smoothers @ (logs + STEP_SIZE * step)[:, :, None])[:, :, 0]
    logs = logs.clip(-LARGEST_LOG, math.log(LEEWAY * variance.max()))
    deviance = 2 * (variance * np.exp(-logs) + logs) @ counts

    closest = np.ones(axis.size)
    closest[:-1][held] = np.exp(logs[deviance.argmin()])
    dispersion = max(
        float((squares[used] / usual / closest[axis.codes[used]]).var()), LEAST_DISPERSION
    )
    # Leaving a constant spread costs extra, most of all on few rows.
    price = dfs + (0.6 + 2 * FEWEST_ROWS / counts.sum()) * (dfs > 0)
    cost = deviance / (dispersion * inflation) + PRICE_OF_A_COEFFICIENT * price
    first = int(varying and len(cost) > 1)
    sd = np.sqrt(np.exp(logs[first + int(cost[first:].argmin())]) * usual)
    return _carried_on(axis, axis.centres[held], sd)


def _smoothers(axis: RangeBins, held: Mask, counts: Floats) -> tuple[Floats, Floats]:
    """Each shape's degrees of freedom and hat matrix, which serve again for the same bins."""
    key = "spread", held.tobytes()
    if key not in axis.memo:
        bases, identity = _bases(axis), np.eye(len(counts))
        hats = [basis[held] @ least_squares(basis[held], identity, counts) for basis in bases]
        axis.memo[key] = np.array([basis.shape[1] - 1 for basis in bases]), np.array(hats)
    return axis.memo[key]


def _bases(axis: RangeBins) -> list[Floats]:
    counts = axis.counts[:-1]
    rows, bins = counts.sum(), len(counts)
    # Flexible shapes level off near the ends, where a row or two would steer them.
    edge = max(0.005, 3 / rows)
    inner = np.clip(axis.centres, *np.sort(axis.quantile([edge, 1 - edge])))
    shapes: list[tuple[Shape | None, Floats]] = [(Shape(0), inner)]
    if bins > 1 and rows >= FEWEST_ROWS:
        shapes += [(LINE, axis.ranks), (LINE, inner)]
        if (above_zero := axis.centres - axis.place(0.0))[0] > 0:
            shapes.append((LINE, np.log(above_zero)))
    for df in (df for df in SPLINE_DFS if df < bins and rows >= ROWS_A_COEFFICIENT * df):
        shapes += [(spline(x, counts, df), x) for x in (axis.ranks, inner)]
    return [shape.basis(x) for shape, x in shapes if shape is not None]


def _carried_on(axis: RangeBins, places: Floats, sd: Floats) -> SpreadCurve:
    """A fan goes on widening past the last sound row, or the next would stay an outlier."""
    half, top = len(places) // 2, axis.centres[-1]
    middle, last, furthest = np.array([places[half], places[-1], top]) - axis.place(0.0)
    if 0 < middle * (1 + 1e-9) < last < furthest and sd[half] > 0 < sd[-1]:
        power = np.clip(np.log(sd[-1] / sd[half]) / np.log(last / middle), 0, 1)
        places, sd = np.append(places, top), np.append(sd, sd[-1] * (furthest / last) ** power)
    return SpreadCurve(axis, places, sd)
