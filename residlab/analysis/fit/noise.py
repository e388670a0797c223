"""What a trend leaves over: its local spread, its outliers, and a winsorised copy to fit on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from residlab.analysis.fit.discreteness import Discreteness
from residlab.analysis.fit.sample import Sample
from residlab.analysis.fit.spread import Spread, SpreadCurve, fit_spread, fit_spread_curve
from residlab.analysis.slices.bins import Bins, RangeBins
from residlab.analysis.slices.slice import Along
from residlab.analysis.stats import tails
from residlab.analysis.stats.arrays import quantile
from residlab.analysis.stats.dependence import Dependence
from residlab.table import Floats, Mask, Predictions

WINSOR = 3.0  # SDs from the trend at which a row stops pulling harder
CAP, CAPPED_SHARE = 3.5, 0.02  # the same for the spread, or further out in a long tail
FEWEST_ROWS_FOR_TAIL = 200
SUSPECT = 8.0  # rough SDs beyond which a row has no say at first
ROWS_A_MEDIAN, MEDIANS = 30, (3, 10)
LEAST_SPREAD = 0.01  # of the residuals' own; anything finer is the error of our fit
LEAST_DISPERSION = 0.7  # of a sparse target's variance, were that in step with the prediction
NEGLIGIBLE_STEP = 0.05  # SDs
# A prediction this far beyond those of all sound rows, as a share of their range, steers nothing.
OUT_OF_REACH = 0.15
WILD_GAP = 1.25  # times the lowest z of any ordinary prediction
TOP_SHARE, TOP_ROWS = 0.01, 3  # the predictions that may be wild


@dataclass(frozen=True, eq=False)
class Noise:
    left: Floats  # residual less trend
    along_prediction: SpreadCurve
    factors: tuple[Spread, ...]  # by which other axes multiply that
    sd: Floats
    z: Floats
    inlier: Mask
    winsorised: Floats  # residuals, drawn in towards the trend
    weights: Floats  # precision times importance
    importance: Floats | None  # the part of the weights that is not precision
    squares: Floats  # of `left`, capped
    dependence: Dependence
    inflation: float  # of a trend's variance, by dependence


class NoiseMeter:
    """Measures the noise around any trend."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.axis, self.residual = sample, sample.prediction, sample.residual
        if sample.has_many_series:  # each is on its own scale already
            self.axis = RangeBins.of(self.axis.along, np.zeros(len(self.residual)))
        self.discreteness = Discreteness.of(sample.rows)
        self.step = self.discreteness.step / sample.unit
        self.typical = float(quantile(np.abs(self.residual), 0.8)) or LEAST_SPREAD
        self.least_sd = max(LEAST_SPREAD * self.typical, self.step / math.sqrt(12))
        # Light rows and far horizons are expected to be noisier.
        self.by_weight = None
        if sample.rows.weights is not None and np.ptp(sample.importance):
            self.by_weight = RangeBins.of(Along("weight"), sample.rows.weights)
        by_horizon = (a for a in sample.columns if a.along.role == "horizon" and a.size > 2)
        self.expected: list[Bins] = [*filter(None, [self.by_weight]), *by_horizon]
        self.spread_axes = list(self.expected)

    def first_look(self) -> Noise:
        """Noise around running medians, which no outlier can sway."""
        x, n = self.axis.places(), len(self.residual)
        order = np.argsort(self.axis.codes.astype(np.int16), kind="stable")
        parts = np.array_split(order, int(np.clip(n // ROWS_A_MEDIAN, *MEDIANS)))
        middles = np.array([np.median(x[part]) for part in parts])
        medians = np.array([np.median(self.residual[part]) for part in parts])
        trend = np.full(n, np.median(medians))
        if width := middles[-1] - middles[0]:
            # The overall slope is carried past the ends, and further for rows that bear it out.
            slope = (medians[-1] - medians[0]) / width
            trend = np.interp(x, middles, medians - slope * middles)
            near, far = (
                trend + slope * x.clip(middles[0] - width, middles[-1] + width),
                trend + slope * x,
            )
            trend = np.where(
                np.abs(self.residual - far) < np.abs(self.residual - near) / 4, far, near
            )
        left = self.residual - trend
        rough = [tails.robust_sd(left[part] if n >= 2 * ROWS_A_MEDIAN else left) for part in parts]
        sd = np.maximum(np.interp(x, middles, rough), self.least_sd)
        inlier = np.abs(left) < SUSPECT * sd
        if self.sample.is_sparse or self.discreteness.heap is not None:
            inlier = ~self.outliers(self.sample.rows, left / self.typical, None)[0]
        noise = self.measure(trend, sd, inlier)
        return (
            self.measure(trend, noise.sd, noise.inlier, noise.factors) if self.expected else noise
        )

    def measure(
        self, trend: Floats, sd: Floats, inlier: Mask, earlier: tuple[Spread, ...] = ()
    ) -> Noise:
        """Improve on an earlier spread and set of inliers."""
        sample, left = self.sample, self.residual - trend
        size = np.abs(left) / sd
        cap = winsor = math.inf
        if not sample.is_sparse:
            tail = quantile(size[inlier], 1 - CAPPED_SHARE) * (len(left) >= FEWEST_ROWS_FOR_TAIL)
            cap, winsor = max(CAP, tail), WINSOR
        squares = (np.minimum(size, cap) * sd) ** 2
        dependence = sample.neighbours.measure(np.clip(left / sd, -WINSOR, WINSOR))
        inflation = dependence.inflation(self.axis.ranks[self.axis.codes] - 0.5).factor
        curve, factors = self._spread(squares, inlier, inflation, earlier)

        plain = curve.at()
        parts: dict[Bins | None, Floats] = {factor.axis: factor.at() for factor in factors}
        sd = np.maximum(math.prod(parts.values(), start=plain), self.least_sd)
        z = left / np.maximum(sd * self._wildness(sample.rows, curve), self.least_sd)
        inlier = ~self.outliers(sample.rows, z, sd)[0]
        x = self.axis.places()
        low, high = x[inlier].min(), x[inlier].max()
        supported = np.abs(x - (low + high) / 2) <= (0.5 + OUT_OF_REACH) * (high - low)
        # The user's weights are used as given, whether or not they are precisions.
        own = parts.get(self.by_weight, 1.0)
        weights = supported * sample.importance * (self.typical * own / sd) ** 2
        importance = None
        if self.by_weight is not None:
            importance = sample.importance * own**2
            importance /= importance.mean()
        winsorised = trend + np.clip(left, -winsor * sd, winsor * sd)
        return Noise(
            left,
            curve,
            factors,
            sd,
            z,
            inlier,
            winsorised,
            weights,
            importance,
            squares,
            dependence,
            inflation,
        )

    def _spread(
        self, squares: Floats, inlier: Mask, inflation: float, earlier: tuple[Spread, ...]
    ) -> tuple[SpreadCurve, tuple[Spread, ...]]:
        """One round of backfitting."""
        factors: dict[Bins, Spread] = {factor.axis: factor for factor in earlier}
        for factor in earlier:
            squares = squares / factor.at() ** 2
        curve = self._curve(squares, inlier, inflation)
        for axis in self.spread_axes:
            own = squares * factors[axis].at() ** 2 if axis in factors else squares
            factors[axis] = fit_spread(axis, own / curve.at() ** 2, inlier, inflation)
            squares = own / factors[axis].at() ** 2
        if factors:
            curve = self._curve(squares, inlier, inflation)
        return curve, tuple(factors.values())

    def _curve(self, squares: Floats, inlier: Mask, inflation: float) -> SpreadCurve:
        curve = fit_spread_curve(self.axis, squares, inlier, inflation)
        sample, sd = self.sample, curve.sd.clip(LEAST_SPREAD * self.typical)
        if sample.is_sparse and sample.has_ratios and not sample.has_many_series:
            # A stretch without an event shows no spread, and has some all the same.
            dispersion = squares[inlier].sum() / sample.amount[inlier].clip(0).sum()
            amount = (self.axis.value(curve.places) / sample.unit).clip(sample.least_amount)
            sd = np.maximum(sd, np.sqrt(LEAST_DISPERSION * dispersion * amount))
        return SpreadCurve(self.axis, curve.places, sd)

    def sd_of(self, rows: Predictions, noise: Noise) -> Floats:
        """What any rows' misses are judged against."""
        sd = noise.along_prediction.at(rows) * self._wildness(rows, noise.along_prediction)
        return np.maximum(math.prod((f.at(rows) for f in noise.factors), start=sd), self.least_sd)

    @cached_property
    def _top(self) -> float:
        share = max(TOP_SHARE, TOP_ROWS / len(self.residual))
        return float(quantile(self.sample.rows.predicted, 1 - share))

    def _wildness(self, rows: Predictions, curve: SpreadCurve) -> Floats:
        """A fan must not excuse a wild prediction: it gets the SD halfway back to its actual."""
        factor = np.ones(len(rows))
        high = np.flatnonzero(rows.predicted > self._top)
        predicted = rows.predicted[high]
        ends = np.clip(rows.actual[high], self._top, predicted), predicted
        back, own = (curve.at_places(self.axis.place(end)) for end in ends)
        factor[high] = np.sqrt(np.minimum(back / own, 1))
        return factor

    def has_gaps(self, sd: Floats) -> bool:
        return bool(self.step > NEGLIGIBLE_STEP * sd.min())

    def outliers(
        self, rows: Predictions, z: Floats, sd: Floats | None
    ) -> tuple[Mask, tails.Fences]:
        step = self.step / sd if sd is not None and self.has_gaps(sd) else None
        outlying, fences = self.discreteness.outliers(rows, z, step)
        # So few predictions are this high that it takes less to tell that one is wild.
        high = np.flatnonzero(rows.predicted > self._top)
        high = high[(rows.actual[high] < self._top) & (z[high] < -tails.LEAST_DISTANCE)]
        if len(high) and not self.sample.has_many_series:
            outlying[high] |= z[high] < WILD_GAP * z[(rows.predicted <= self._top) & ~outlying].min(
                initial=0
            )
        return outlying, fences
