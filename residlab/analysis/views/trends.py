"""The residuals' middle and spread along the prediction, as the rows have them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from residlab.analysis.checks.base import Finding
from residlab.analysis.checks.curve import Curve
from residlab.analysis.checks.drift import Drift
from residlab.analysis.fit.account import Account
from residlab.analysis.fit.spread import fit_spread_curve
from residlab.analysis.metrics.tables import Estimate, Partition, score_table
from residlab.analysis.metrics.values import Scores
from residlab.analysis.slices.slice import Along
from residlab.analysis.stats.arrays import (
    TINY,
    glance,
    in_units,
    mean,
    mean_by,
    quantile,
    rms,
    spread_positions,
    sum_by,
)
from residlab.analysis.views.clouds import Span
from residlab.analysis.views.evidence import Observer, Profile
from residlab.table import Floats, Predictions

MOST_BINS, FEWEST_IN_BIN = 16, 5
CALIBRATION_BINS, FEWEST_IN_CALIBRATION_BIN, MOST_CALIBRATED_ROWS = 10, 20, 200_000


@dataclass(frozen=True, eq=False)
class Trend:
    x: Floats
    mean: Floats  # or the quantile that the model aims at
    sd: Floats
    centre: Floats  # of the spread, which is the mean


@dataclass(frozen=True, eq=False)
class Calibration:
    """In bins of the prediction, each with as many rows."""

    predicted: Floats  # the mean
    actual: Estimate


def smooth_trend(account: Account, findings: Sequence[Finding]) -> Trend | None:
    """The line of a finding along the prediction, so that the two plots agree; or else its own."""
    sample, axis = account.sample, account.sample.prediction
    lines = (f.evidence for f in findings if isinstance(f, Curve | Drift))
    own = (e for e in lines if isinstance(e, Profile) and e.along == axis.along)
    line = next(own, None) or Observer(account).profile(axis)
    if line.line_x[0] == line.line_x[-1]:
        return None
    places, used = axis.place(line.line_x), account.weights > 0
    left = sample.residual - np.interp(axis.places(), places, line.line_y / sample.unit)
    offset: Floats | float = 0.0
    if sample.rows.objective.quantile is not None:
        spread = account.noise.along_prediction
        lean = mean(left / spread.at(), account.weights)
        left, offset = left - lean * spread.at(), lean * spread.at_places(places) * sample.unit
    curve = fit_spread_curve(axis, left * left * sample.importance, used, account.noise.inflation)
    sd = curve.at_places(places) * rms(
        in_units(left, np.maximum(curve.at(), TINY)), account.weights
    )
    return Trend(line.line_x, line.line_y, sd * sample.unit, line.line_y + offset)


def binned_trend(predicted: Floats, residual: Floats, weights: Floats, span: Span) -> Trend | None:
    """In even steps, without the rows beyond the span or the outer 1% of predictions."""
    low, high = quantile(glance(predicted, 20_000), [0.01 + 1e-9, 0.99])
    inside = (
        (predicted >= low) & (predicted <= high) & (residual >= span[0]) & (residual <= span[1])
    )
    bins, unit = min(int(len(predicted) ** 0.5 / 2), MOST_BINS), max(map(abs, span))
    if bins < 2 or not unit or low == high:
        return None
    place, size = (predicted[inside] - low) / (high - low), residual[inside] / unit
    codes = np.minimum(place * bins, bins - 1).astype(np.intp)
    full = sum_by(codes, None) >= FEWEST_IN_BIN
    if full.sum() < 2:
        return None
    x, middle, square = (mean_by(codes, v, weights[inside])[full] for v in (place, size, size**2))
    return Trend(
        low + x * (high - low),
        middle * unit,
        np.sqrt(np.abs(square - middle**2)) * unit,
        middle * unit,
    )


def calibration(rows: Predictions, scores: Scores) -> Calibration | None:
    """Only for a model of the mean of a target that is never negative."""
    bins = min(CALIBRATION_BINS, len(rows) // FEWEST_IN_CALIBRATION_BIN)
    if bins < 3 or not scores.ratio > 0 or rows.objective.quantile is not None:
        return None
    at = spread_positions(len(rows), MOST_CALIBRATED_ROWS)
    weights = np.ones(len(at)) if scores.weights is None else scores.weights[at]
    actual, predicted = rows.actual[at], rows.predicted[at]
    cuts = np.unique(quantile(glance(predicted, 20_000), np.arange(1, bins) / bins))
    codes = np.searchsorted(cuts[cuts < predicted.max()], predicted)
    if not codes.any():
        return None
    means = mean_by(codes, predicted / len(at), weights) * len(at)
    bias = score_table(
        Partition(Along("prediction"), codes, means, means), Scores(actual, predicted, weights)
    ).bias
    return Calibration(means, Estimate(means + bias.value, means + bias.low, means + bias.high))
