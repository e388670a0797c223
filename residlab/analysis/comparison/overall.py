"""Each metric's change on all the rows, and the verdict of those that decide."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows, Difference
from residlab.analysis.comparison.policy import (
    FEWEST_ROWS,
    MISCALIBRATION,
    MISCALIBRATION_DESPITE_GAIN,
    beyond_chance,
)
from residlab.analysis.comparison.results import MetricChange, Verdict
from residlab.analysis.metrics.influence import Influence, influences, median_influence, slope_of
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import TINY, in_units, spread_positions
from residlab.analysis.stats.dependence import Inflation
from residlab.analysis.stats.distributions import t_quantile
from residlab.analysis.stats.losses import loss_ratio
from residlab.table import Floats, Mask

SHOWN = ("mae", "rmse", "medae", "r2", "rae", "mape", "wape", "bias", "ratio")
SCALED = "scaled_"  # before a metric's name: with each series on its own scale
MOST_ROWS = 300_000  # that the intervals of the other metrics come from
FURTHEST_RATIO = 100.0


def compare_metrics(sides: ComparedRows, tolerance: float) -> tuple[list[MetricChange], bool]:
    """The deciding ones first; and whether dependence widened the intervals."""
    deciding, inflation = _loss_change(sides, tolerance)
    changes = [deciding]
    if sides.on_own_scales is not sides:
        scaled = _loss_change(sides.on_own_scales, tolerance)[0]
        changes.insert(0, replace(scaled, name=SCALED + scaled.name))
    changes += _shown(sides, inflation, deciding.name)
    has_gained = any(change.verdict == "better" for change in changes)
    floor = max(MISCALIBRATION_DESPITE_GAIN if has_gained else MISCALIBRATION, tolerance)
    if deciding.verdict and sides.new.objective.quantile is None and sides.new.actual.min() >= 0:
        verdict, slight = calibration(sides, floor)
        changes = [
            replace(c, verdict=verdict, slight=slight) if c.name == "ratio" else c for c in changes
        ]
    return changes, inflation.factor > 1


def metric_of(sides: ComparedRows, mean_loss: float) -> float:
    """The objective's metric, from a mean of `sides.losses`."""
    objective = sides.new.objective
    if objective.loss == "rmse":
        return math.sqrt(max(mean_loss, 0)) * sides.unit
    return mean_loss * sides.unit ** (2 - objective.power if objective.power else 1)


def interval_of(sides: ComparedRows, change: Difference) -> tuple[float, float]:
    """Of the change in that metric."""
    old, new = metric_of(sides, change.old), metric_of(sides, change.new)
    slope = metric_of(sides, 1)
    if sides.new.objective.loss == "rmse":
        slope /= max(math.sqrt(change.old) + math.sqrt(change.new), TINY)
    margin = t_quantile(max(change.freedom, 1)) * change.error * slope
    return new - old - margin, new - old + margin


def is_slight(sides: ComparedRows, change: Difference, floor: float) -> bool:
    ratio = loss_ratio(sides.new.objective, change.new, change.old)
    is_dust = abs(metric_of(sides, change.new) - metric_of(sides, change.old)) <= sides.resolution
    return 1 / (1 + floor) <= ratio <= 1 + floor or (is_dust and not sides.new.objective.power)


def judge_loss(sides: ComparedRows, change: Difference, floor: float) -> Verdict:
    if is_slight(sides, change, floor):
        return "same"
    return beyond_chance(change.new - change.old, change.error, change.freedom)


def _loss_change(sides: ComparedRows, tolerance: float) -> tuple[MetricChange, Inflation]:
    name, change = sides.new.objective.loss, sides.difference(*sides.losses)
    # A deviance that a prediction of zero makes infinite is judged, and shown, with a floor.
    old, new = (
        value if math.isfinite(value := getattr(scores, name)) else metric_of(sides, mean)
        for scores, mean in zip(sides.scores, (change.old, change.new), strict=True)
    )
    found = MetricChange(name, old, new, new - old)
    if min(len(sides.old), len(sides.new)) < FEWEST_ROWS:
        return found, Inflation()
    low, high = interval_of(sides, change)
    verdict, slight = judge_loss(sides, change, tolerance), is_slight(sides, change, tolerance)
    return replace(found, low=low, high=high, verdict=verdict, slight=slight), change.inflation


def _shown(sides: ComparedRows, inflation: Inflation, deciding: str) -> Iterator[MetricChange]:
    rows = min(len(sides.old), len(sides.new))
    pulls = [_pulls(scores) for scores in sides.scores]
    for name in (name for name in SHOWN if name != deciding):
        old, new = (
            value if math.isfinite(value := getattr(s, name)) else None for s in sides.scores
        )
        if old is None or new is None:
            yield MetricChange(name, old, new)
            continue
        with np.errstate(all="ignore"):
            unit = max(abs(old), abs(new), sides.unit * (name == "bias"), TINY)
            before, after = (
                _pull(name, *each) / unit for each in zip(sides.scores, pulls, strict=True)
            )
            variance = before.var() / len(sides.old) + after.var() / len(sides.new)
            variance = (after - before).var() / rows if sides.paired else variance
            error = math.sqrt(variance * inflation.factor * rows / max(rows - 1, 1)) * unit
        margin = t_quantile(min(max(rows - 1, 1), inflation.freedom)) * error
        has_interval = rows >= FEWEST_ROWS and math.isfinite(margin)
        ends = (new - old - margin, new - old + margin) if has_interval else ()
        yield MetricChange(name, old, new, new - old, *ends)


def _pulls(scores: Scores) -> dict[str, Influence]:
    return influences(scores) | {"medae": median_influence(scores)}


def _pull(name: str, scores: Scores, pulls: dict[str, Influence]) -> Floats:
    at = spread_positions(len(scores.actual), MOST_ROWS)
    if name not in pulls:
        return np.zeros(len(at))
    return pulls[name](at) * (1 if name == "medae" else slope_of(name, scores))


def totals(sides: ComparedRows, inside: Mask | None = None) -> tuple[float, float, Difference]:
    """Actual over predicted on each side, and their mean residuals as shares of the actuals."""
    with np.errstate(all="ignore"):
        old, new = (in_units(s.actual, sides.unit) for s in sides.scores)
        actual = sides.means(old, new, inside)
    shares = (
        in_units(s.residual, sides.unit) / max(a, TINY**0.1)
        for s, a in zip(sides.scores, actual, strict=True)
    )
    old, new = shares
    lean = sides.means(old, new, inside)
    # The new total is the further off if the actuals' lies on the old side of halfway.
    if sides.paired:
        halfway = (old + new) * math.copysign(1, lean[1] - lean[0])
        further = sides.difference(np.zeros(len(old)), halfway, inside)
    else:
        further = sides.difference(
            old * math.copysign(1, lean[0]), new * math.copysign(1, lean[1]), inside
        )
    before, after = (1 / max(1 - share, 1 / FURTHEST_RATIO) for share in lean)
    return before, after, further


def calibration(
    sides: ComparedRows, floor: float, inside: Mask | None = None, log_tries: float = 0.0
) -> tuple[Verdict, bool]:
    """Whether the predictions' total moved away from the actuals', and whether only slightly."""
    old, new, further = totals(sides, inside)
    moved = abs(math.log(new)) - abs(math.log(old))
    if abs(moved) <= math.log1p(floor):
        return "same", True
    verdict = beyond_chance(further.new - further.old, further.error, further.freedom, log_tries)
    return verdict if verdict == ("worse" if moved > 0 else "better") else "same", False
