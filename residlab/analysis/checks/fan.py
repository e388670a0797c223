"""A spread that changes: along the prediction, or else with a column, a group or time."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from residlab.analysis.checks import coverage
from residlab.analysis.checks.base import Check, Located, Obstacle, Point, too_dependent
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.fit.account import Account
from residlab.analysis.fit.spread import FEWEST_ROWS, fit_spread
from residlab.analysis.fit.spread_search import (
    INNER,
    LEAST_RATIO,
    Unevenness,
    follows_the_mean,
    follows_the_weights,
    uneven_prediction,
)
from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Levels, Smooth
from residlab.analysis.slices.slice import Slice
from residlab.analysis.stats.arrays import TINY, mean_by, quantile, sum_by
from residlab.analysis.views.evidence import Groups, Observer, Profile
from residlab.table import Floats, Predictions

Shape = Literal["grows", "shrinks", "pinches", "bulges", "region"]
Remedy = Literal["log", "sqrt", "weights", "none"]

CLEAR_RATIO, CLEAR_P = 2.0, 1e-4
RANKS_AS = 0.02  # of gain, for each factor of e between widest and narrowest
WINDOW_SHARE, WINDOW_ROWS = 0.08, 25  # that an SD is quoted from; at most a quarter of the rows
LEAST_TURN = 0.35  # of the range of log SD
POWERS = (-1.5, 3)  # outside these, no power of the target is worth naming
TRANSFORMABLE = (-0.5, 0.75)


@dataclass(frozen=True, kw_only=True, eq=False)
class Fan(Located):
    """For a region, `widest` and `narrowest` are the SD in it and outside it, either way round."""

    pattern = "fan"
    shape: Shape
    narrowest: Point  # a place, or NaN for a region, and the SD that the rows there have
    widest: Point
    is_wider: bool = True  # the region, than the rest
    net: bool = False  # it shows only once the other findings are taken out, and so do its SDs
    power: float | None = None  # of the target, that evens the spread
    # A transform only if it is valid and helps; none if the intervals follow the fan.
    remedy: Remedy = "weights"

    def score(self, rows: Predictions) -> Floats:
        return np.abs(rows.residual - np.median(rows.residual))


def find(inspection: Inspection) -> list[Fan]:
    account = inspection.account
    if account.whole.objective.quantile not in (None, 0.5):
        return []  # such a model is meant to follow the spread
    meter, fit = account.meter, account.fit
    by_column = [each for each in account.uneven if not follows_the_mean(meter, fit, each)]
    found = filter(None, [uneven_prediction(meter, fit), *by_column])
    fans = [_describe(account, each) for each in found if not follows_the_weights(meter, fit, each)]
    uncovered = {
        each.along for each in inspection.findings(coverage.CHECK) if isinstance(each, Located)
    }
    if coverage.CHECK.applies(inspection.rows) and not too_dependent(inspection):
        fans = [fan if fan.along in uncovered else replace(fan, remedy="none") for fan in fans]
    return [fan for fan in fans if fan.widest.y > fan.narrowest.y]


def _describe(account: Account, found: Unevenness) -> Fan:
    fan = _as_observed(found, Observer(account, "sd"))
    if fan.widest.y < math.sqrt(LEAST_RATIO * found.ratio) * fan.narrowest.y and account.terms:
        net = _as_observed(found, Observer(account, "sd", account.noise.left))
        is_hidden = fan.widest.y < LEAST_RATIO * fan.narrowest.y or fan.is_wider != net.is_wider
        fan = replace(net, net=True) if is_hidden else fan
    return fan


def _as_observed(found: Unevenness, observer: Observer) -> Fan:
    account, axis, effect = observer.account, found.axis, found.effect
    sample, where, is_wider, power = account.sample, Slice(), True, None
    evidence: Profile | Groups
    shape: Shape = "region"
    if found.curve and (isinstance(effect, Smooth) or axis is sample.prediction):
        assert isinstance(axis, RangeBins)
        known = (observer.weights > 0) & (axis.codes < axis.size - 1)
        places = quantile(axis.places()[known], INNER)
        sd = found.curve.at_places(places)
        shape, evidence = _shape(sd), observer.profile(axis)
        ends = [_quoted(observer, axis, places[i]) for i in (sd.argmin(), sd.argmax())]
        if (
            axis is sample.prediction
            and shape in ("grows", "shrinks")
            and not observer.sample.rows.objective.power
        ):
            power = _evening_power(axis.value(places), sd)
        count = len(account.whole)
    else:
        assert not isinstance(effect, Smooth)
        where, evidence = observer.locate(effect)
        if isinstance(evidence, Groups) and isinstance(effect, Levels):
            where, evidence = _widest_only(where, evidence)
        inside, outside = observer.inside(where.mask(sample.rows))
        is_wider = inside > (outside or 0)
        ends = [Point(math.nan, sd) for sd in sorted([inside, outside or 0])]
        count = account.count(where)
    is_clear = found.ratio >= CLEAR_RATIO and found.log_p < math.log(CLEAR_P)
    return Fan(
        confidence="clear" if is_clear else "possible",
        p_value=math.exp(found.log_p),
        columns=sample.columns_of([axis]),
        worth=RANKS_AS * math.log(min(found.ratio, 100)),
        along=axis.along,
        slice=where,
        row_count=count,
        share=count / len(account.whole),
        scaled=sample.has_many_series,
        shape=shape,
        narrowest=ends[0],
        widest=ends[1],
        is_wider=is_wider,
        power=power,
        remedy=_remedy(account, power),
        evidence=evidence,
        form=found.curve or fit_spread(axis, account.noise.squares, account.noise.inlier),
    )


def _widest_only(where: Slice, evidence: Groups) -> tuple[Slice, Groups]:
    """Of groups that differ both ways, those that one interval would fail."""
    (condition,) = where.conditions
    middle = float(np.median([group.value for group in evidence.groups]))
    wide = {group.label for group in evidence.groups if group.off and group.value > middle}
    if not wide:
        return where, evidence
    values = tuple(
        v for v, label in zip(condition.values, condition.levels, strict=True) if label in wide
    )
    groups = tuple(replace(group, off=group.label in wide) for group in evidence.groups)
    condition = replace(condition, values=values, missing=None in wide)
    return Slice((condition,)), replace(evidence, groups=groups)


def _quoted(observer: Observer, axis: RangeBins, place: float) -> Point:
    """The SD of the rows nearest to a place."""
    distance = np.where(observer.weights > 0, np.abs(axis.places() - place), np.nan)
    rows = int(np.count_nonzero(distance == distance))
    wanted = max(min(WINDOW_ROWS, rows // 4), int(WINDOW_SHARE * rows), 2)
    near = distance <= np.partition(distance, wanted - 1)[wanted - 1]
    return Point(float(quantile(axis.values[near], 0.5)), observer.inside(near)[0])


def _shape(sd: Floats) -> Shape:
    logs = np.log(sd)
    ends, reach = logs[[0, -1]], np.ptp(logs)
    pinch, bulge = ends.min() - logs.min(), logs.max() - ends.max()
    if max(pinch, bulge) > LEAST_TURN * reach:
        return "pinches" if pinch > bulge else "bulges"
    return "grows" if ends[1] > ends[0] else "shrinks"


def _evening_power(x: Floats, sd: Floats) -> float | None:
    """Where the SD goes as the prediction to the power b, the target's power 1 − b evens it."""
    if x[0] <= 0:
        return None
    logs = np.log(x / x[0])
    logs -= logs.mean()
    power = 1 - float(logs @ np.log(sd)) / max(float(logs @ logs), TINY)
    return power if POWERS[0] <= power <= POWERS[1] else None


def _remedy(account: Account, power: float | None) -> Remedy:
    """A transform, if the target allows it and it halves the unevenness of these rows."""
    sample, left = account.sample, account.noise.left
    if power is None or not TRANSFORMABLE[0] <= power <= TRANSFORMABLE[1] or not sample.is_amount:
        return "weights"
    used = account.noise.inlier & (sample.amount > 0)
    quarters = (sample.prediction.ranks * 4).astype(int)[sample.prediction.codes[used]]
    actual = (sample.amount + sample.residual)[used].clip(TINY)
    centre = np.maximum(actual - left[used], sample.amount[used] / 10)

    def unevenness(misses: Floats) -> float:
        variances = mean_by(quarters, misses * misses, np.ones(len(misses)))
        return float(np.ptp(np.log(np.maximum(variances[sum_by(quarters, None) > 1], TINY))))

    options: dict[Remedy, float] = {"weights": unevenness(left[used]) / 2}
    options["sqrt"] = unevenness(np.sqrt(actual) - np.sqrt(centre))
    if account.whole.actual.min() > 0:
        options["log"] = unevenness(np.log(actual / centre))
    return min(options, key=lambda remedy: options[remedy])


def obstacle(inspection: Inspection) -> Obstacle | None:
    is_constant = inspection.account.sample.prediction.size == 2
    return "constant_prediction" if is_constant else too_dependent(inspection)


CHECK = Check("fan", find, obstacle, fewest_rows=FEWEST_ROWS)
