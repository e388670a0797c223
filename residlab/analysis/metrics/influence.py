"""Each row's influence on each metric, from which intervals and comparisons get their errors."""

import math
from collections.abc import Callable

import numpy as np

from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import glance
from residlab.table import Floats, Rows

Influence = Callable[[Rows], Floats]
DENSITY_WINDOW = (0.4, 0.6)  # quantiles between which the density at the median is taken


def influences(scores: Scores) -> dict[str, Influence]:
    """On the logarithm of each metric that has one: of 1 − R², and for the bias, in `unit`."""

    def share(term: Influence, mean: float, power: float = 1) -> Influence | None:
        if not 1e-300 < mean < math.inf:
            return None
        return lambda rows: term(rows) * (power / mean) - power

    def ratio(top: Influence | None, bottom: Influence | None) -> Influence | None:
        return (lambda rows: top(rows) - bottom(rows)) if top and bottom else None

    def from_mean(rows: Rows) -> Floats:
        away = scores.deviation(rows)
        return np.abs(away) + lean * away

    size = share(lambda rows: np.abs(scores.miss(rows)), scores.mean_size)
    actual = share(scores.actual_size, scores.mean_actual_size)
    found = {
        "mae": size,
        "rmse": share(lambda rows: scores.miss(rows) ** 2, scores.mean_square, 0.5),
        "bias": lambda rows: scores.miss(rows) - scores.bias / scores.unit,
        "mape": share(scores.relative_miss, scores.mape),
        "wape": ratio(size, actual),
        "rmsle": share(scores.square_log_miss, scores.rmsle**2, 0.5),
        "deviance": share(scores.unit_deviance, scores.deviance),
        "pinball": share(scores.pinball_miss, scores.pinball / scores.unit),
    }
    if scores.ratio > 0:
        total = scores.mean(lambda rows: scores.predicted[rows] / len(scores.actual))
        predicted = share(lambda rows: scores.predicted[rows] / len(scores.actual), total)
        found["ratio"] = ratio(actual, predicted)
    if not scores.target_is_constant:
        # Moving the target's mean moves the distances from it, unless it is also the median.
        lean = -float(np.sign(glance(scores.deviation(slice(None, None, _stride(scores))))).mean())
        found["rae"] = ratio(size, share(from_mean, scores.target_mean_size))
        found["r2"] = ratio(
            share(lambda rows: scores.miss(rows) ** 2, scores.mean_square),
            share(lambda rows: scores.deviation(rows) ** 2, scores.target_mean_square),
        )
    return {name: _weighted(each, scores) for name, each in found.items() if each}


def median_influence(scores: Scores) -> Influence:
    """On MedAE itself."""
    low, high = np.quantile(np.abs(glance(scores.residual)), DENSITY_WINDOW)
    slope = (high - low) / (DENSITY_WINDOW[1] - DENSITY_WINDOW[0])
    return _weighted(
        lambda rows: ((abs(scores.residual[rows]) > scores.medae) - 0.5) * slope, scores
    )


def slope_of(name: str, scores: Scores) -> float:
    """How far a metric moves for one unit of its influence."""
    return {"bias": scores.unit, "r2": -scores.unexplained}.get(name) or getattr(scores, name)


def _stride(scores: Scores) -> int:
    return len(scores.actual) // 100_000 + 1


def _weighted(influence: Influence, scores: Scores) -> Influence:
    if (weights := scores.weights) is None:
        return influence
    mean = weights.mean()
    return lambda rows: influence(rows) * (weights[rows] / mean)
