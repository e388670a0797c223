"""What each objective makes of a residual."""

import math

import numpy as np

from residlab.analysis.stats.arrays import mean_by, quantile, sum_by
from residlab.options import Objective
from residlab.table import Floats, Ints


def pinball(residual: Floats, level: float) -> Floats:
    return residual * (level - (residual < 0))


def deviance(actual: Floats, predicted: Floats, power: float) -> Floats:
    """Tweedie's unit deviance, for a power from 1 to 2. Infinite where it has no value."""
    with np.errstate(all="ignore"):
        if power == 1:
            half = np.where(actual > 0, actual * np.log(actual / predicted), 0) + predicted - actual
        elif power == 2:
            half = np.log(predicted / actual) + actual / predicted - 1
        else:
            one, two = 1 - power, 2 - power
            shared = np.where(actual > 0, actual * predicted**one / one, 0)
            half = actual**two / (one * two) - shared + predicted**two / two
    return np.where(
        np.isnan(half) | (predicted < 0) | (actual < 0), np.inf, np.maximum(2 * half, 0)
    )


def loss(objective: Objective, residual: Floats, predicted: Floats, floor: float) -> Floats:
    """Each row's loss. So that it is finite, deviance takes no prediction below the floor."""
    if objective.quantile is not None:
        return pinball(residual, objective.quantile) * (2 if objective.loss == "mae" else 1)
    if not objective.power:
        return residual * residual
    actual = np.maximum(predicted + residual, floor * 1e-6 if objective.power == 2 else 0)
    return deviance(actual, np.maximum(predicted, floor), objective.power)


def loss_ratio(objective: Objective, after: float, before: float) -> float:
    """Of the objective's metric, from two mean losses."""
    ratio = max(after, 0) / before if before > 0 else math.inf if after > 0 else 1.0
    return math.sqrt(ratio) if objective.loss == "rmse" else ratio


def pseudo_residuals(
    objective: Objective, residual: Floats, weights: Floats, cells: Ints
) -> Floats:
    """Values whose mean in each cell is what the objective aims at: for the mean, the residuals.

    For a quantile they are its recentred influence function, so their variance is right too.
    """
    level = objective.quantile
    if level is None or not weights.any():
        return residual
    order = np.lexsort((residual, cells))
    ordered, passed = residual[order], np.cumsum(weights[order])
    weight = sum_by(cells, weights)
    before = np.cumsum(weight) - weight
    reach = min(level, 1 - level) / 2
    low, centre, high = (
        ordered[np.searchsorted(passed, before + share * weight).clip(max=len(ordered) - 1)]
        for share in (level - reach, level, level + reach)
    )
    overall = np.ptp(quantile(residual, [level - reach, level + reach], weights))
    sparsity = np.where(high > low, high - low, overall) / (2 * reach)
    below = residual <= centre[cells]
    return centre[cells] + sparsity[cells] * (mean_by(cells, below, weights)[cells] - below)
