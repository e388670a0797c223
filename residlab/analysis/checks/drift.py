"""A mean residual that sits off zero: everywhere, by a factor, along a line, or in a slice."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from residlab.analysis.checks.base import Check, Located, Point, mean_score, too_dependent
from residlab.analysis.checks.curve import extremes
from residlab.analysis.checks.inspection import Correctable, Inspection
from residlab.analysis.fit.account import CHUNK_ROWS, Account
from residlab.analysis.slices.bins import Bins
from residlab.analysis.slices.effects import Effect, Region, Smooth
from residlab.analysis.slices.slice import Condition, Slice
from residlab.analysis.stats.arrays import blocks, quantile, typical_size
from residlab.analysis.stats.splines import LINE
from residlab.analysis.views.evidence import Groups, Observer, Profile
from residlab.table import Floats, Predictions

Shape = Literal["offset", "factor", "tilt", "wander", "region", "groups"]

SPARED = 0.2
ABOUT_RIGHT = 0.05  # of the shift, and of the typical miss
LEAST_SHARE_AS_RATIO = 0.02  # of the actuals' total: with less predicted, a ratio says nothing


@dataclass(frozen=True, kw_only=True, eq=False)
class Drift(Located):
    """offset: everywhere. factor: by a share of the prediction. tilt: in a line along `along`.

    wander: up and down over time. region: in a slice. groups: at several levels, both ways.
    """

    pattern = "drift"
    shape: Shape
    shift: float  # the mean residual in its rows
    elsewhere: float | None = None
    # Actual over predicted in its rows and elsewhere, where that is the way to say it.
    factor: float | None = None
    factor_elsewhere: float | None = None
    actual_total: float | None = None
    predicted_total: float | None = None
    highest: Point | None = None  # of a tilt or a wander
    lowest: Point | None = None

    is_right_elsewhere: bool = field(default=False, repr=False)

    @property
    def is_outdone(self) -> bool:
        """Whether the other rows are further off than the region itself."""
        if self.factor and self.factor_elsewhere:
            return abs(math.log(self.factor_elsewhere)) > abs(math.log(self.factor))
        return self.shape == "region" and abs(self.elsewhere or 0) > abs(self.shift)

    @property
    def is_spared(self) -> bool:
        """Whether the region has little or none of the other rows' lean."""
        return self.shift / (self.elsewhere or math.inf) < SPARED

    @property
    def grows(self) -> bool:
        """Whether a tilt or a wander is further from zero at its right end."""
        first, last = sorted(filter(None, (self.highest, self.lowest)), key=lambda point: point.x)
        return abs(last.y) > abs(first.y)

    def score(self, rows: Predictions) -> Floats:
        return mean_score(rows)


def find(inspection: Inspection) -> list[Drift]:
    return [_describe(inspection, e) for e in inspection.correctables if not e.flaw.is_curve]


def _describe(inspection: Inspection, found: Correctable) -> Drift:
    account, effect = found.account, _in_the_followers_terms(found.account, found.flaw.effect)
    sample, observer = account.sample, Observer(account)
    where, form, highest, lowest = Slice(), Slice(), None, None
    shape: Shape
    evidence: Profile | Groups
    if effect is None:
        shape = "factor" if found.flaw.relative else "offset"
        line = Smooth(sample.prediction, LINE) if found.flaw.relative else None
        evidence = observer.profile(sample.prediction, line)
    elif isinstance(effect, Smooth):
        shape = "tilt" if effect.shape is LINE else "wander"
        evidence = observer.profile(effect.axis, effect)
        highest, lowest = extremes(found, effect.axis, evidence)
    else:
        where, evidence = observer.locate(effect)
        if found.as_ratio and isinstance(evidence, Groups):
            where, evidence = Observer(account, "ratio").locate(effect)
        sides = {
            g.value > (evidence.reference or 0) for g in getattr(evidence, "groups", ()) if g.off
        }
        shape, form = "groups" if len(sides) > 1 else "region", where

    series = sample.rows.roles.series
    is_one_series = bool(
        series and where.columns == (series.name,) and len(where.conditions[0].values) == 1
    )
    tally = _Tally(inspection.unscaled(account) if is_one_series else account.whole, account, where)
    shift, elsewhere = tally.means
    if sample.rows.objective.quantile is not None and not is_one_series:
        shift, elsewhere = observer.inside(where.mask(sample.rows))
    drift = Drift(
        **found.facts(),
        highest=highest,
        lowest=lowest,
        along=effect.axes[0].along if effect else sample.prediction.along,
        slice=where,
        shape=shape,
        row_count=tally.count,
        share=tally.count / len(account.whole),
        scaled=sample.has_many_series and not is_one_series,
        shift=shift,
        elsewhere=None if is_one_series else elsewhere,
        is_right_elsewhere=abs(elsewhere or 0)
        < ABOUT_RIGHT * min(abs(shift), account.meter.typical * sample.unit),
        evidence=evidence,
        form=effect if effect and shape in ("tilt", "wander", "groups") else form,
    )
    inside, outside = tally.ratios
    if shape == "factor" and not sample.has_ratios:  # totals of signed values may cancel
        weighted = account.weights * sample.amount
        return replace(
            drift, factor=1 + float(weighted @ sample.residual / (weighted @ sample.amount))
        )
    if not found.as_ratio or inside is None or shape in ("offset", "tilt", "wander"):
        return drift
    drift = replace(drift, factor=inside, factor_elsewhere=None if is_one_series else outside)
    if drift.scaled or sample.rows.weights is not None or tally.has_outliers:
        return drift
    return replace(drift, actual_total=tally.totals[0], predicted_total=tally.totals[1])


class _Tally:
    """A slice and the rest, on every row but the outliers."""

    def __init__(self, whole: Predictions, account: Account, where: Slice) -> None:
        self.unit, self.count, self.has_outliers = typical_size(whole.predicted), 0, False
        self.sums = np.zeros((2, 3))
        for part in blocks(len(whole), CHUNK_ROWS):
            rows, sound = whole.take(part), ~account.outlying[part]
            inside, weights = where.mask(rows), account.sample.importance_of(rows) * sound
            self.count += int(np.count_nonzero(inside))
            self.has_outliers |= not sound[inside].all()
            residual, predicted = (
                np.where(sound, v, 0) / self.unit for v in (rows.residual, rows.predicted)
            )
            for side, weight in enumerate((weights * inside, weights * ~inside)):
                self.sums[side] += weight.sum(), weight @ residual, weight @ predicted

    @property
    def means(self) -> tuple[float, float | None]:
        inside, outside = (
            off / weight * self.unit if weight else None for weight, off, _ in self.sums
        )
        return inside or 0.0, outside

    @property
    def ratios(self) -> list[float | None]:
        return [
            1 + off / predicted if predicted > LEAST_SHARE_AS_RATIO * abs(off) else None
            for _, off, predicted in self.sums
        ]

    @property
    def totals(self) -> tuple[float, float]:
        _, off, predicted = self.sums[0] * self.unit
        return predicted + off, predicted


def _in_the_followers_terms(account: Account, effect: Effect | None) -> Effect | None:
    """A range of the prediction is better told as one of the column that it follows."""
    prediction, follower = account.sample.prediction, account.sample.follower
    if follower is None or not isinstance(effect, Region) or prediction not in effect.axes:
        return effect

    def translated(axis: Bins, where: Condition) -> tuple[Bins, Condition]:
        if axis is not prediction:
            return axis, where
        low, high = quantile(follower.values[where.holds(axis.values)], [0, 1])
        low, high = (
            end if end != limit else None
            for end, limit in ((low, follower.values.min()), (high, follower.values.max()))
        )
        return follower, Condition(follower.along, low=low, high=high)

    axes, conditions = zip(
        *map(translated, effect.axes, effect.conditions, strict=True), strict=True
    )
    return Region(axes, conditions, effect.slope and Smooth(follower, LINE))


CHECK = Check("drift", find, too_dependent)
