"""Isolated rows far from the local trend, and their likely causes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from residlab.analysis.checks.base import Check, Finding
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import TINY, glance, mean, quantile
from residlab.table import Floats, Ints, Mask, Predictions

CLEAR_P = 2e-4
PLAINLY_FAR, ROWS_TO_BE_SURE = 8, 30  # SDs that are clear on this many rows, whatever the tail
LEAST_CLEAR_DISTANCE = 6
VISIBLE_SHARE = 0.02  # of the squared error; or else the rows must be the largest misses
POWERS_OF_TEN = (1, 2, 3, 6, -1, -2, -3, -6)
SLIP_LANDS_WITHIN, SLIP_SDS = 1.3, 3  # of the prediction: as a factor, and in SDs
MOST_SUSPECTS = 20
WEIGHTS = (0.01, 0.3)


@dataclass(frozen=True)
class Suspect:
    """A likely cause of some outliers."""

    cause: Literal["sentinel", "decimal"]
    side: Literal["actual", "predicted"]
    value: float  # the sentinel itself, or the power of ten by which the actual is too large
    rows: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class FarRows:
    """In the order of the finding's rows."""

    positions: Ints  # among the model's rows
    predicted: Floats
    residual: Floats
    usual_low: Floats  # the trend there, less and plus 2 SDs
    usual_high: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Outliers(Finding):
    pattern = "outliers"
    rows: tuple[int, ...]  # data rows counted from 1, furthest out first
    squared_error_share: float
    rmse_without: float
    mae_without: float
    r2_without: float | None
    refitted: bool  # those three come from fitting the model again
    suspects: tuple[Suspect, ...]
    wild_predictions: bool  # in most of them it is the prediction that is unusual
    evidence: FarRows = field(repr=False)

    @property
    def weight(self) -> Literal["slight", "some", "heavy"]:
        """In the squared error."""
        slight, heavy = (self.squared_error_share > limit for limit in WEIGHTS)
        return "heavy" if heavy else "some" if slight else "slight"


def find(inspection: Inspection) -> list[Outliers]:
    account, rows, fit = inspection.account, inspection.rows, inspection.in_sample
    at: Ints = np.flatnonzero(account.outlying)
    distance, p_value = np.abs(account.z[at]).astype(float), account.fences.p_value
    if fit is not None and not len(at) and not account.terms[1:]:
        at, distance, p_value = fit.outliers()
    if not len(at):
        return []
    order = np.argsort(-distance, kind="stable")
    at, positions = at[order], inspection.positions(at[order])
    far, rest = rows.take(positions), np.ones(len(rows), bool)
    rest[positions] = False
    every, without = Scores.of(rows), _without(rows, rest, rows.predicted)
    weight = 1 - len(at) / len(rows) if every.weights is None else mean(rest, every.weights)
    share = max(1 - weight * (without.rmse / every.rmse) ** 2, 0)
    stands_out = share > VISIBLE_SHARE or np.abs(far.residual).max() > without.worst_miss
    is_sure = p_value < CLEAR_P or (distance.max() >= PLAINLY_FAR and len(rows) >= ROWS_TO_BE_SURE)
    if fit is not None:
        without = _without(rows, rest, fit.refitted(rest))
    scale = account.sample.unit * (
        1.0 if inspection.scales is None else inspection.scales[positions]
    )
    sd = account.meter.sd_of(account.whole.take(at), account.noise) * scale
    trend = account.trend(account.whole.take(at)) * scale
    trend = np.where(np.abs(trend) < np.abs(far.residual), trend, 0)
    is_clear = is_sure and stands_out and distance.max() >= LEAST_CLEAR_DISTANCE
    return [
        Outliers(
            confidence="clear" if is_clear else "possible",
            p_value=p_value,
            gain=(gain := max(1 - without.rmse / every.rmse, 0.0)),
            worth=gain,
            rows=tuple(far.row_numbers().tolist()),
            squared_error_share=share,
            rmse_without=without.rmse,
            mae_without=without.mae,
            r2_without=without.r2 if math.isfinite(without.r2) else None,
            refitted=fit is not None,
            suspects=tuple(_suspects(far, rows.actual[rest], rows.predicted[rest], sd)),
            wild_predictions=bool(np.mean(_actual_is_to_blame(far, rows.predicted[rest])) < 0.5),
            evidence=FarRows(
                positions, far.predicted, far.residual, trend - 2 * sd, trend + 2 * sd
            ),
        )
    ]


def _without(rows: Predictions, rest: Mask, predicted: Floats) -> Scores:
    weights = None if rows.weights is None else rows.weights[rest]
    return Scores(rows.actual[rest], predicted[rest], weights)


def _actual_is_to_blame(far: Predictions, predicted: Floats) -> Mask:
    """Unless the prediction lies further from where the other rows' predictions are."""
    low, high = quantile(glance(predicted), [0.01, 0.99])
    strays = [np.maximum(low - side, side - high).clip(0) for side in (far.actual, far.predicted)]
    return strays[0] >= strays[1]


def _suspects(far: Predictions, actual: Floats, predicted: Floats, sd: Floats) -> Iterator[Suspect]:
    """`actual` and `predicted` are the other rows'."""
    numbers = far.row_numbers()
    is_actual = _actual_is_to_blame(far, predicted)
    unexplained = is_actual.copy()
    sides: dict[Literal["actual", "predicted"], tuple[Floats, Floats, Mask]] = {
        "actual": (far.actual, actual, is_actual),
        "predicted": (far.predicted, predicted, ~is_actual),
    }
    for side, (own, usual, blamed) in sides.items():
        values, counts = np.unique(own[blamed], return_counts=True)
        lowest, highest = usual.min(), usual.max()
        apart = np.maximum(lowest - values, values - highest)
        for i in np.argsort(-counts, kind="stable")[:MOST_SUSPECTS]:
            repeats_far_out = counts[i] >= 3 and apart[i] > highest / 2 - lowest / 2
            if repeats_far_out or (apart[i] > 0 and _looks_like_sentinel(values[i])):
                same = blamed & (own == values[i])
                unexplained &= ~same
                yield Suspect("sentinel", side, float(values[i]), tuple(numbers[same].tolist()))
    for factor in (10.0**power for power in POWERS_OF_TEN):
        with np.errstate(all="ignore"):
            mended = far.actual / factor
            is_near = np.abs(np.log(mended / (far.predicted + TINY))) < math.log(SLIP_LANDS_WITHIN)
            slipped = unexplained & is_near & (np.abs(mended - far.predicted) < SLIP_SDS * sd)
        if slipped.any():
            yield Suspect("decimal", "actual", factor, tuple(numbers[slipped].tolist()))


def _looks_like_sentinel(value: float) -> bool:
    digits = f"{abs(value):.10g}".replace(".", "")
    return value in (0, -1) or (len(digits) >= 2 and set(digits) == {"9"})


CHECK = Check("outliers", find)
