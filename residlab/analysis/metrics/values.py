"""The formula of each metric, for the report and for `residlab.metrics` alike."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from residlab.analysis.stats.arrays import BLOCK, blocks, effective_count, glance, unit_for
from residlab.analysis.stats.losses import deviance, pinball
from residlab.errors import InputError
from residlab.options import Objective
from residlab.table import Floats, Predictions, Rows

# A target that varies by no more than this many steps of float64 varies by rounding alone.
ROUNDING_STEPS = 2

Term = Callable[[slice], Floats]


class Scores:
    """One model's metrics, each worked out when first asked for. NaN is undefined.

    The values are finite and there is at least one row. Any weights are positive.
    """

    def __init__(
        self,
        actual: Floats,
        predicted: Floats,
        weights: Floats | None = None,
        objective: Objective = Objective(),  # noqa: B008 - it is frozen
    ) -> None:
        self.actual, self.predicted, self.objective = actual, predicted, objective
        self._given_weights = weights
        self.weights = None if weights is None else weights / unit_for(weights.max())
        with np.errstate(over="ignore"):
            self.residual = actual - predicted
        under, over = float(self.residual.max()), float(self.residual.min())
        self.worst_residual = under if under >= -over else over
        if math.isinf(self.worst_residual):
            raise InputError("Some values are too far apart to subtract. Use larger units.")
        self.unit = unit_for(self.worst_residual)

    @classmethod
    def of(cls, rows: Predictions) -> Scores:
        return cls(rows.actual, rows.predicted, rows.weights, rows.objective)

    @cached_property
    def effective_rows(self) -> float:
        return len(self.actual) if self.weights is None else effective_count(self.weights)

    def mean(self, term: Term) -> float:
        """The weighted mean, over all rows, of a term that is computed block by block."""
        rows, weights = len(self.actual), self.weights
        if weights is None:
            return sum(float(term(part).sum()) for part in blocks(rows)) / rows
        total = sum(float(term(part) @ weights[part]) for part in blocks(rows))
        return total / float(weights.sum())

    def miss(self, part: Rows) -> Floats:
        """Residuals, in multiples of `unit`."""
        return self.residual[part] * (1 / self.unit)

    def relative_miss(self, part: Rows) -> Floats:
        return np.abs(self.residual[part]) / self.actual[part]

    def deviation(self, part: Rows) -> Floats:
        """Distances from the target's mean, in multiples of `_target_unit`."""
        return self._from_midrange(part) - self._mean_from_midrange

    def _from_midrange(self, part: Rows) -> Floats:
        # The mean of values with a huge offset is not exact enough to subtract directly.
        low, high = self.target_range
        return (self.actual[part] - (low / 2 + high / 2)) * (1 / self._target_unit)

    @cached_property
    def _mean_from_midrange(self) -> float:
        return self.mean(self._from_midrange)

    @cached_property
    def target_range(self) -> tuple[float, float]:
        return float(self.actual.min()), float(self.actual.max())

    @cached_property
    def _target_unit(self) -> float:
        low, high = self.target_range
        return unit_for(high / 2 - low / 2)

    @property
    def target_is_constant(self) -> bool:
        low, high = self.target_range
        return high - low <= ROUNDING_STEPS * math.ulp(high)

    @cached_property
    def mean_size(self) -> float:
        return self.mean(lambda part: np.abs(self.miss(part)))

    @cached_property
    def mean_square(self) -> float:
        return self.mean(lambda part: np.square(self.miss(part)))

    @cached_property
    def target_mean_size(self) -> float:
        return self.mean(lambda part: np.abs(self.deviation(part)))

    @cached_property
    def target_mean_square(self) -> float:
        return self.mean(lambda part: np.square(self.deviation(part)))

    @property
    def target_sd(self) -> float:
        return math.sqrt(self.target_mean_square) * self._target_unit

    @property
    def mae(self) -> float:
        return self.mean_size * self.unit

    @property
    def rmse(self) -> float:
        return math.sqrt(self.mean_square) * self.unit

    @cached_property
    def bias(self) -> float:
        return self.mean(self.miss) * self.unit

    @property
    def residual_sd(self) -> float:
        """With n − 1 in the divisor. Whole weights count rows; others give an effective number."""
        given, centre = self._given_weights, self.bias / self.unit
        counts_rows = given is not None and given.max() < 2**53 and (given == np.rint(given)).all()
        rows = given.sum() if given is not None and counts_rows else self.effective_rows
        if rows <= 1:
            return math.nan
        variance = self.mean(lambda part: np.square(self.miss(part) - centre))
        return math.sqrt(variance * rows / (rows - 1)) * self.unit

    @property
    def worst_miss(self) -> float:
        return abs(self.worst_residual)

    @property
    def rmse_to_mae(self) -> float:
        return math.sqrt(self.mean_square) / self.mean_size if self.mean_size else math.nan

    @property
    def unexplained(self) -> float:
        """SSE / SST."""
        if self.target_is_constant:
            return math.nan
        units = self.unit / self._target_unit
        return self.mean_square / self.target_mean_square * units * units if self.mae else 0.0

    @property
    def r2(self) -> float:
        return 1 - self.unexplained

    @property
    def rae(self) -> float:
        if self.target_is_constant:
            return math.nan
        return self.mae / self._target_unit / self.target_mean_size

    @cached_property
    def mape(self) -> float:
        if self.target_range[0] <= 0:
            return math.nan
        with np.errstate(over="ignore"):
            return self.mean(self.relative_miss)

    def actual_size(self, part: Rows) -> Floats:
        return np.abs(self.actual[part]) * (1 / self._actual_unit)

    @cached_property
    def _actual_unit(self) -> float:
        return unit_for(max(map(abs, self.target_range)))

    @cached_property
    def mean_actual_size(self) -> float:
        return self.mean(self.actual_size)

    @property
    def wape(self) -> float:
        size = self.mean_actual_size
        return self.mae / self._actual_unit / size if size else math.nan

    @property
    def ratio(self) -> float:
        """Of the actuals' total to the predictions', for a target that is never negative."""
        actual = self.mean_actual_size * self._actual_unit
        is_defined = self.target_range[0] >= 0 and actual - self.bias > 1e-12 * actual
        return actual / (actual - self.bias) if is_defined else math.nan

    def square_log_miss(self, part: Rows) -> Floats:
        lower = np.minimum(self.actual[part], self.predicted[part])
        return np.square(np.log1p(np.abs(self.residual[part]) / (1 + lower)))

    @cached_property
    def rmsle(self) -> float:
        if min(self.target_range[0], self.predicted.min()) < 0:
            return math.nan
        return math.sqrt(self.mean(self.square_log_miss))

    def unit_deviance(self, part: Rows) -> Floats:
        return deviance(self.actual[part], self.predicted[part], self.objective.power)

    @cached_property
    def deviance(self) -> float:
        with np.errstate(over="ignore"):
            value = self.mean(self.unit_deviance) if self.objective.power else math.nan
        return value if math.isfinite(value) else math.nan

    def pinball_miss(self, part: Rows) -> Floats:
        return pinball(self.miss(part), self.objective.quantile or math.nan)

    @cached_property
    def pinball(self) -> float:
        return self.mean(self.pinball_miss) * self.unit if self.objective.quantile else math.nan

    @cached_property
    def medae(self) -> float:
        """Halfway between the two middle misses where the weight splits evenly between them."""
        low, high = self.middle_misses(len(self.actual) * np.finfo(float).eps)
        return low + (high - low) / 2

    def middle_misses(self, reach: float) -> tuple[float, float]:
        """The absolute residuals at this share of the weight below and above the middle."""
        for wide in (False, True):
            below, sizes, passed = self._window(wide)
            wanted = self._total_weight * (0.5 + np.array([-reach, reach])) - below
            if wide or (wanted[0] > 0 and len(sizes) and wanted[1] <= passed[-1]):
                break
        low, high = sizes[np.searchsorted(passed, wanted).clip(max=len(sizes) - 1)].tolist()
        return low, high

    @cached_property
    def _total_weight(self) -> float:
        return len(self.actual) if self.weights is None else float(self.weights.sum())

    def _window(self, wide: bool) -> tuple[float, Floats, Floats]:
        return self._sorted_between(0, math.inf) if wide else self._near_the_median

    @cached_property
    def _near_the_median(self) -> tuple[float, Floats, Floats]:
        """Spares sorting all of a large table."""
        if len(self.actual) <= BLOCK or self.weights is not None:
            return self._sorted_between(0, math.inf)
        return self._sorted_between(
            *np.quantile(np.abs(glance(self.residual, BLOCK)), (0.48, 0.52))
        )

    def _sorted_between(self, low: float, high: float) -> tuple[float, Floats, Floats]:
        """The rows below these sizes, the sizes between in order, and their running weight."""
        if self.weights is not None:
            order = np.argsort(sizes := np.abs(self.residual))
            return 0, sizes[order], np.cumsum(self.weights[order])
        below, inside = 0, []
        for part in blocks(len(self.actual)):
            sizes = np.abs(self.residual[part])
            below += int(np.count_nonzero(sizes < low))
            inside.append(sizes[(sizes >= low) & (sizes <= high)])
        sizes = np.sort(np.concatenate(inside))
        return below, sizes, np.arange(1.0, len(sizes) + 1)
