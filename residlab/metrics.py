"""The report's metrics as functions, in scikit-learn's calling convention.

Each takes true and predicted values of shape (rows,) or (rows, outputs). `multioutput` is
"uniform_average", "raw_values" or a weight for each output. An undefined metric is NaN.
"""

import sys
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from residlab.analysis.metrics.values import Scores
from residlab.errors import InputError
from residlab.options import Objective, share
lazy from residlab.reading.sources.frames import shared_index
lazy from residlab.table import Floats

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = [
    "bias",
    "deviance",
    "mae",
    "mape",
    "medae",
    "pinball",
    "r2",
    "rae",
    "ratio",
    "residual_sd",
    "rmse",
    "rmse_to_mae",
    "rmsle",
    "wape",
    "worst_miss",
]


class Metric(Protocol):
    def __call__(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        multioutput: str | ArrayLike = "uniform_average",
    ) -> Any: ...


def _metric(name: str, meaning: str) -> Metric:
    def metric(
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        multioutput: str | ArrayLike = "uniform_average",
    ) -> Any:
        return _combine(name, _outputs(y_true, y_pred, sample_weight), multioutput)

    # With its public name, the function can be pickled for a parallel search.
    metric.__name__ = metric.__qualname__ = name
    metric.__doc__ = f"{meaning}\n\nSee `residlab.metrics` for the arguments."
    return metric


mae = _metric("mae", "Mean absolute error: the average miss, in the target's units.")
rmse = _metric("rmse", "Root mean squared error, in which large misses count for more.")
medae = _metric("medae", "Median absolute error: the typical miss.")
r2 = _metric("r2", "1 − SSE / SST. NaN for a constant target.")
rae = _metric("rae", "Relative absolute error; below 1 beats the mean. NaN for a constant target.")
mape = _metric("mape", "Mean of |y − ŷ| / y, as a fraction. NaN unless every y is above 0.")
bias = _metric("bias", "Mean of y − ŷ: positive when the model guesses low.")
residual_sd = _metric("residual_sd", "Sample standard deviation of y − ŷ. NaN for one row.")
worst_miss = _metric("worst_miss", "The largest absolute error.")
rmse_to_mae = _metric("rmse_to_mae", "RMSE / MAE: 1.25 for normal noise. NaN without any error.")
wape = _metric("wape", "Σ|y − ŷ| / Σ|y|, as a fraction. NaN if every y is 0.")
rmsle = _metric("rmsle", "The RMSE of log(1 + value). NaN if any value is below 0.")
ratio = _metric("ratio", "Σy / Σŷ. NaN if any y is below 0, or Σŷ is not above 0.")


def deviance(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    power: float = 1.0,
    sample_weight: ArrayLike | None = None,
    multioutput: str | ArrayLike = "uniform_average",
) -> Any:
    """Mean Tweedie deviance, from Poisson's power of 1 to the gamma's of 2. NaN if infinite."""
    objective = Objective.parse(f"tweedie:{power}")
    return _combine("deviance", _outputs(y_true, y_pred, sample_weight, objective), multioutput)


def pinball(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    alpha: float = 0.5,
    sample_weight: ArrayLike | None = None,
    multioutput: str | ArrayLike = "uniform_average",
) -> Any:
    """Mean pinball loss of the quantile `alpha`."""
    objective = Objective(share(alpha, "alpha"))
    return _combine("pinball", _outputs(y_true, y_pred, sample_weight, objective), multioutput)


def _outputs(
    y_true: Any, y_pred: Any, sample_weight: Any, objective: Objective | None = None
) -> list[Scores]:
    if "pandas" in sys.modules:  # or else none of these can be a Series
        shared_index({"y_true": y_true, "y_pred": y_pred, "sample_weight": sample_weight})
    actual, predicted = _numbers(y_true, "y_true"), _numbers(y_pred, "y_pred")
    if actual.shape != predicted.shape:
        raise InputError(
            f"y_true has shape {np.shape(y_true)} and y_pred has shape {np.shape(y_pred)}. "
            "Give one prediction for each true value."
        )
    weights = None
    if sample_weight is not None:
        weights = _weights(sample_weight, "sample_weight", len(actual))
        counted = weights > 0
        actual, predicted, weights = actual[counted], predicted[counted], weights[counted]
    return [
        Scores(a, p, weights, objective or Objective())
        for a, p in zip(actual.T, predicted.T, strict=True)
    ]


def _combine(name: str, outputs: list[Scores], multioutput: Any) -> float | Floats:
    values = np.array([getattr(scores, name) for scores in outputs])
    choices = ["raw_values", "uniform_average", *(["variance_weighted"] if name == "r2" else [])]
    if not isinstance(multioutput, str):
        weights = _weights(multioutput, "multioutput", len(outputs))
    elif multioutput not in choices:
        raise InputError(f"multioutput is {multioutput!r}. Give one of {choices}, or weights.")
    elif multioutput == "raw_values":
        return values
    elif multioutput == "uniform_average":
        weights = np.ones(len(outputs))
    else:
        spreads = np.array([scores.target_sd for scores in outputs])
        weights = np.square(spreads / spreads.max()) if spreads.any() else np.ones(len(outputs))
    counted = weights > 0
    return float(values[counted] @ (weights[counted] / weights.sum()))


def _numbers(values: Any, name: str) -> Floats:
    """As float64, with a column for each output."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"they are of type {array.dtype}")
        array = np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers only: {error}") from error
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{name} has shape {array.shape}. Give one or more rows of values.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds missing or infinite values. Leave those rows out first.")
    return array.reshape(len(array), -1)


def _weights(values: Any, name: str, count: int) -> Floats:
    weights = _numbers(values, name)
    if weights.shape != (count, 1) or weights.min() < 0 or not weights.any():
        raise InputError(f"{name} must be {count} weights, none negative and not all zero.")
    return weights[:, 0]
