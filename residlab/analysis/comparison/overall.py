"""Each metric's change on all the rows, and the verdict of those that decide."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows, Difference
from residlab.analysis.comparison.policy import (
    FAR_OFF,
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
FURTHEST_RATIO = 100.0  # that a total of zero counts as being off by
Known = Sequence[Mapping[str, float] | None]  # each side's metrics, where they are worked out


def compare_metrics(sides: ComparedRows, tolerance: float) -> tuple[tuple[MetricChange, ...], bool]:
    """The deciding ones first; and whether dependence widened the intervals."""
    loss, inflation = _loss_change(sides, tolerance)
    changes = [loss, *_shown(sides, inflation, loss.name)]
    if sides.scales is not None:
        scaled = _loss_change(sides.on_own_scales, tolerance)[0]
        changes.insert(0, replace(scaled, name=SCALED + scaled.name))
    return _with_calibration(changes, sides, tolerance), inflation.factor > 1


def contrast_metrics(
    sides: ComparedRows, tolerance: float, known: Known, with_intervals: bool
) -> tuple[tuple[MetricChange, ...], bool]:
    """The same for two models in a ranking, where only the loss that they are ranked by decides."""
    loss, inflation = _loss_change(sides.on_own_scales, tolerance)
    if sides.scales is not None:
        loss = replace(loss, name=SCALED + loss.name)
    shown = _shown(sides, inflation if with_intervals else None, loss.name, known)
    return _with_calibration([loss, *shown], sides, tolerance), inflation.factor > 1


def _with_calibration(
    changes: list[MetricChange], sides: ComparedRows, tolerance: float
) -> tuple[MetricChange, ...]:
    if not changes[0].verdict or sides.new.objective.quantile or sides.new.actual.min() < 0:
        return tuple(changes)
    has_gained = any(change.verdict == "better" for change in changes)
    floor = max(MISCALIBRATION_DESPITE_GAIN if has_gained else MISCALIBRATION, tolerance)
    return tuple(_calibration(c, sides, floor) if c.name == "ratio" else c for c in changes)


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
    name, change = sides.new.objective.loss, sides.loss_difference()
    # A deviance that a prediction of zero makes infinite is judged, and shown, with a floor.
    old, new = (
        value if math.isfinite(value := getattr(scores, name)) else metric_of(sides, mean)
        for scores, mean in zip(sides.scores, (change.old, change.new), strict=True)
    )
    found = MetricChange(name, old, new, new - old, decides=True)
    if min(len(sides.old), len(sides.new)) < FEWEST_ROWS:
        return found, Inflation()
    low, high = interval_of(sides, change)
    verdict, slight = judge_loss(sides, change, tolerance), is_slight(sides, change, tolerance)
    return replace(found, low=low, high=high, verdict=verdict, slight=slight), change.inflation


def _shown(
    sides: ComparedRows, inflation: Inflation | None, deciding: str, known: Known = (None, None)
) -> Iterator[MetricChange]:
    """Without an inflation, they get no intervals."""
    rows = min(len(sides.old), len(sides.new))
    pulls = [_pulls(scores) for scores in sides.scores] if inflation else []
    for name in (name for name in SHOWN if name != deciding):
        values = (
            getattr(sides.scores[side], name) if each is None else each.get(name, math.nan)
            for side, each in enumerate(known)
        )
        old, new = (value if math.isfinite(value) else None for value in values)
        if old is None or new is None:
            yield MetricChange(name, old, new)
            continue
        if inflation is None:
            yield MetricChange(name, old, new, new - old)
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


def ratios(sides: ComparedRows, inside: Mask | None = None) -> tuple[float, float]:
    """Actual over predicted on each side, for a target that is never negative."""
    old, new = sides.means(*_shortfalls(sides, inside), inside)
    return 1 / max(1 - old, 1 / FURTHEST_RATIO), 1 / max(1 - new, 1 / FURTHEST_RATIO)


def _shortfalls(sides: ComparedRows, inside: Mask | None = None) -> tuple[Floats, Floats]:
    """Each side's residuals, as shares of its mean actual."""
    old, new = (in_units(scores.actual, sides.unit) for scores in sides.scores)
    pairs = zip(sides.scores, sides.means(old, new, inside), strict=True)
    old, new = (in_units(s.residual, sides.unit) / max(mean, TINY**0.1) for s, mean in pairs)
    return old, new


def _calibration(ratio: MetricChange, sides: ComparedRows, floor: float) -> MetricChange:
    """Judges whether the predictions' total moved away from the actuals'."""
    before, after = (ratio.old, ratio.new) if ratio.old and ratio.new else ratios(sides)
    moved = abs(math.log(after)) - abs(math.log(before))
    if abs(moved) <= math.log1p(floor):
        return replace(ratio, verdict="same", slight=True)
    if sides.paired and moved > math.log(FAR_OFF + floor) and sides.new.actual.any():
        return replace(ratio, verdict="worse")
    old, new = _shortfalls(sides)
    lean = sides.means(old, new)
    if sides.paired:
        # The new total is the further off if the actuals' lies on the old side of halfway.
        old, new = np.zeros(len(old)), (old + new) * math.copysign(1, lean[1] - lean[0])
    else:
        old, new = old * math.copysign(1, lean[0]), new * math.copysign(1, lean[1])
    further = sides.difference(old, new)
    verdict = beyond_chance(further.new - further.old, further.error, further.freedom)
    return replace(ratio, verdict=verdict if (verdict == "worse") == (moved > 0) else "same")
