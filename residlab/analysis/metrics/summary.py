"""A model's metrics over all rows, with their 95% intervals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from residlab.analysis.metrics.intervals import Interval, intervals
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.dependence import Neighbours
from residlab.table import Ints

Reason = Literal[
    "constant_actual", "actual_not_positive", "one_row", "no_error", "too_large", "all_zero",
    "negative", "nothing_predicted", "outside_the_loss", "other_objective", "no_backtest",
    "flat_series",
]  # fmt: skip

# Each metric, with why it may have no value.
METRICS: dict[str, Reason] = {
    "mae": "too_large",
    "rmse": "too_large",
    "medae": "too_large",
    "r2": "constant_actual",
    "rae": "constant_actual",
    "mape": "actual_not_positive",
    "bias": "too_large",
    "residual_sd": "one_row",
    "worst_miss": "too_large",
    "rmse_to_mae": "no_error",
    "wape": "all_zero",
    "rmsle": "negative",
    "ratio": "negative",
    "deviance": "outside_the_loss",
    "pinball": "other_objective",
    "mase": "flat_series",
}
SHARES = ("mape", "wape")  # written as percentages
NOT_APPLICABLE = ("other_objective", "no_backtest")


@dataclass(frozen=True)
class Metrics:
    values: Mapping[str, float]  # of those that are defined
    undefined: Mapping[str, Reason]
    intervals: Mapping[str, Interval]  # empty when the rows are too few or have no error
    worst_residual: float  # the worst miss with its sign
    below: float  # the share of actuals at or below their prediction

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def get(self, name: str) -> float | None:
        return self.values.get(name)


def measure(scores: Scores, neighbours: Neighbours, largest: Ints, mase: float | None) -> Metrics:
    """`largest` holds the largest misses. `mase` is None unless the table is a back-test."""
    values = {name: float(getattr(scores, name)) for name in METRICS if name != "mase"}
    values["mase"] = math.nan if mase is None else mase
    reasons = dict(METRICS)
    if not scores.objective.power:
        reasons["deviance"] = "other_objective"
    if scores.target_range[0] >= 0:
        reasons["ratio"] = "nothing_predicted"
    if mase is None:
        reasons["mase"] = "no_backtest"
    undefined = {
        name: reasons[name] if math.isnan(value) else "too_large"
        for name, value in values.items()
        if not math.isfinite(value)
    }
    return Metrics(
        {name: value for name, value in values.items() if name not in undefined},
        undefined,
        intervals(scores, neighbours, largest),
        scores.worst_residual,
        scores.mean(lambda part: (scores.residual[part] <= 0).astype(float))
        if scores.objective.quantile
        else math.nan,
    )
