"""What the rows themselves show of a finding: binned values, groups, and a line through them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from residlab.analysis.fit.account import Account
from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Effect, Levels, Region, Smooth
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.slice import Along, Condition, Slice
from residlab.analysis.slices.trends import trend_candidates
from residlab.analysis.stats.arrays import TINY, mean, mean_by, spread_positions, sum_by
from residlab.analysis.stats.distributions import t_quantile
from residlab.analysis.stats.losses import pseudo_residuals
from residlab.analysis.stats.splines import Shape
from residlab.table import Floats, Ints, Mask

# "residual" is the mean residual or, for a model of a quantile, that quantile of it.
Measure = Literal["residual", "ratio", "sd", "coverage"]

POINTS_SHOWN, GROUPS_SHOWN, OTHERS_SHOWN = 400, 12, 4
LINE_POINTS = 60, 40  # at even shares of the rows, and at even steps
TOO_FEW_AT_THE_ENDS = 2, 0.005  # rows and share, to draw a trend through; unless the table is tiny
FEWEST_TO_HOLD_A_LINE = 8
LEEWAY = 1.5  # a line stays within so many margins of each bin: chance passes that 3 in 1,000
PLAIN_TREND = 10  # the merit below which the line is drawn level
SURE = 1.5  # margins, for a group to be named among many
NAMED_SHARE = 0.4  # of the furthest group's distance


@dataclass(frozen=True, eq=False)
class Profile:
    """Along a number or a date."""

    along: Along
    measure: Measure
    reference: float | None  # where the values should be
    x: Floats
    value: Floats
    margin: Floats  # half of the 95% interval
    line_x: Floats
    line_y: Floats
    points_x: Floats  # a few hundred rows at most, without outliers; only for residuals
    points_y: Floats


@dataclass(frozen=True)
class Group:
    label: str | None  # None for missing values, and where two conditions meet
    rows: int
    value: float
    margin: float
    off: bool  # one of those that the finding names
    meets: tuple[bool, ...] = ()  # each of two conditions


@dataclass(frozen=True)
class Groups:
    """At most a dozen, those furthest off included."""

    measure: Measure
    reference: float | None
    groups: tuple[Group, ...]
    total: int


class Observer:
    """Summarises one measure of the searched rows, in the table's own units."""

    def __init__(
        self,
        account: Account,
        measure: Measure = "residual",
        values: Floats | None = None,
        reference: float | None = None,
        known: Mask | None = None,
    ) -> None:
        sample = account.sample
        self.account, self.sample, self.measure = account, sample, measure
        self.values = sample.residual if values is None else values
        self.weights = account.weights if known is None else sample.weights * known
        self.unit = sample.unit if measure in ("residual", "sd") else 1.0
        self.reference = {"residual": 0.0, "ratio": 1.0}.get(measure, reference)
        if measure == "ratio":
            amount = np.maximum(sample.amount, TINY)
            self.values, self.weights = 1 + self.values / amount, self.weights * amount

    def _terms(self, cells: Ints) -> Floats:
        """Whose mean in each cell is the measure or, for an SD, its square."""
        if self.measure == "sd":
            return (self.values - mean_by(cells, self.values, self.weights)[cells]) ** 2
        if self.measure == "residual":
            return pseudo_residuals(self.sample.rows.objective, self.values, self.weights, cells)
        return self.values

    def summary(self, cells: Ints, size: int = 0) -> tuple[Floats, Floats, Floats]:
        """Each cell's number of rows, value and margin."""
        terms, weights = self._terms(cells), self.weights
        rows, weight = (sum_by(cells, v, size) for v in (weights > 0, weights))
        means = mean_by(cells, terms, weights, size)
        spare = np.maximum(rows - 1, 1)
        scatter = sum_by(cells, (weights * (terms - means[cells])) ** 2, size) * rows / spare
        inflation = self.account.dependence.among(cells).factor
        margins = np.sqrt(scatter * inflation) / np.maximum(weight, TINY)
        margins[rows > 0] *= t_quantile(spare[rows > 0])
        if self.measure == "sd":
            means = np.sqrt(means * rows / spare)
            margins = np.minimum(margins / np.maximum(2 * means, TINY), means)
        return rows, means * self.unit, margins * self.unit

    def inside(self, mask: Mask) -> tuple[float, float | None]:
        """The measure in these rows, and in the others."""
        rows, values, _ = self.summary(mask.astype(np.intp), 2)
        return float(values[1]), float(values[0]) if rows[0] else None

    def profile(self, axis: RangeBins, effect: Effect | None = None) -> Profile:
        """The line has the effect's form or else the best one, but it never leaves the bins."""
        used = (self.weights > 0) & (axis.codes < axis.size - 1)
        size = int(axis.coarse[used].max(initial=0)) + 1
        rows, values, margins = (v[:size] for v in self.summary(axis.coarse, size))
        centres = mean_by(axis.coarse[used], axis.places()[used], self.weights[used], size)
        fit = self._fit(axis, effect, used)
        misfit = values - mean_by(axis.coarse[used], fit[used], self.weights[used], size)
        excess = np.sign(misfit) * np.maximum(np.abs(misfit) - LEEWAY * margins, 0)
        held = rows >= FEWEST_TO_HOLD_A_LINE
        if held.any() and not isinstance(effect, Region):
            fit = fit + np.interp(axis.places(), centres[held], excess[held])
        line = _line_rows(axis, effect, used)
        shown = np.flatnonzero(used)[spread_positions(int(used.sum()), POINTS_SHOWN)]
        shown = shown[: 0 if self.measure != "residual" or self.sample.is_sparse else None]
        held = rows > min(1, rows.max() - 1)
        return Profile(
            axis.along, self.measure, self.reference,
            axis.value(centres[held]), values[held], margins[held],
            axis.values[line], fit[line],
            axis.values[shown], self.values[shown] * self.unit,
        )  # fmt: skip

    def _fit(self, axis: RangeBins, effect: Effect | None, used: Mask) -> Floats:
        cells = effect.cells() if effect else None
        terms, weights = self._terms(axis.coarse if cells is None else cells), self.weights * used
        steadied = weights / self.account.noise.sd if self.measure == "residual" else weights
        if effect is None:
            precision = steadied / self.account.noise.sd if self.measure == "residual" else weights
            score = Score(terms, precision, inflation=self.account.noise.inflation)
            best = max(trend_candidates(axis, score), key=lambda c: c.merit, default=None)
            is_plain = best is None or best.merit < PLAIN_TREND * score.inflation
            effect = Smooth(axis, Shape(0)) if is_plain or not best else best.effect
        fit = effect.fitted(terms, steadied).predict()
        fit += mean(terms - fit, steadied if np.ptp(fit) else weights)
        return (np.sqrt(fit.clip(0)) if self.measure == "sd" else fit) * self.unit

    def locate(self, effect: Region | Levels) -> tuple[Slice, Profile | Groups]:
        """The rows to name, which are those that are off, and the evidence."""
        if isinstance(effect, Levels):
            return self._levels(effect)
        if len(effect.axes) == 2:
            return effect.slice, self._quadrants(effect)
        (axis,), (where,) = effect.axes, effect.conditions
        assert isinstance(axis, RangeBins)
        inside, known = effect.holds(), ~np.isnan(axis.values)
        own, other = self.inside(inside)
        if (where.low is None or where.high is None) and other is not None:
            centre = min(own, other) if self.reference is None else self.reference
            if abs(other - centre) > abs(own - centre):  # a step has two sides
                inside, where = known & ~inside, replace(where, low=where.high, high=where.low)
        low, high = axis.values[inside].min(), axis.values[inside].max()
        ends = (None if where.low is None else low), (None if where.high is None else high)
        return Slice((Condition(axis.along, (), *ends),)), self.profile(axis, effect)

    def _quadrants(self, region: Region) -> Groups:
        first, second = (
            c.holds(a.values) for a, c in zip(region.axes, region.conditions, strict=True)
        )
        cells = 2 * first + second
        rows, values, margins = self.summary(cells, 4)
        counts = sum_by(cells, self.sample.stands_for, 4)
        groups = tuple(
            Group(None, round(counts[i]), values[i], margins[i], i == 3, (i > 1, i % 2 == 1))
            for i in (3, 2, 1, 0)
            if rows[i]
        )
        return Groups(self.measure, self.reference, groups, len(groups))

    def _levels(self, effect: Levels) -> tuple[Slice, Groups]:
        axis = effect.axis
        rows, values, margins = self.summary(axis.codes, axis.size)
        held = np.flatnonzero(rows > 0)
        named = np.intersect1d(held, effect.picked).astype(int)
        rest = np.setdiff1d(held, named)
        centre = self.reference
        if centre is None:
            centre = values[held].min() if len(held) == 2 else mean(values[rest], rows[rest])
        off = np.abs(values - centre)
        if len(held) == 2 and axis.size == 2:  # a value is either missing or not
            named = held[[off[held].argmax()]]
        elif not len(named) or abs(mean(values[rest], rows[rest]) - centre) > off[named].max():
            sure = held[(off[held] > SURE * margins[held]) & (rows[held] >= 3)]
            named = sure if len(sure) else held[[np.argmax(off[held] * np.sqrt(rows[held]))]]
        named = named[off[named] >= NAMED_SHARE * off[named].max()]
        named = named[np.argsort(-off[named], kind="stable")]
        others = np.setdiff1d(held, named)
        others = others[np.argsort(-rows[others], kind="stable")]
        ends = named[[values[named].argmax(), values[named].argmin()]]  # so that both sides show
        leading = [*dict.fromkeys([*ends, *named])][: GROUPS_SHOWN - min(len(others), OTHERS_SHOWN)]
        shown = [*leading, *others][:GROUPS_SHOWN]
        counts = np.zeros(axis.size)
        for part in self.account.chunks():
            counts += sum_by(axis.encode(part), None, axis.size)
        groups = tuple(
            Group(
                None if level == axis.size - 1 else "".join(axis.condition([level]).levels),
                int(counts[level]), values[level], margins[level], level in named,
            )
            for level in sorted(shown, key=lambda level: -values[level])
        )  # fmt: skip
        evidence = Groups(self.measure, self.reference, groups, int(np.count_nonzero(counts)))
        return Slice((axis.condition(named),)), evidence


def _line_rows(axis: RangeBins, effect: Effect | None, used: Mask) -> Ints:
    """Enough rows, in order, to draw a line through."""
    order = np.flatnonzero(used)
    order = order[np.argsort(axis.values[order])]
    rows, share = TOO_FEW_AT_THE_ENDS
    spare = max(rows, int(share * len(order))) * (len(order) >= LINE_POINTS[1])
    x = axis.places()[order]
    picks = [np.linspace(spare, len(x) - 1 - spare, LINE_POINTS[0]).astype(int)]
    picks.append(np.searchsorted(x, np.linspace(x[spare], x[-1 - spare], LINE_POINTS[1])))
    if isinstance(effect, Region):
        edges = np.flatnonzero(np.diff(effect.holds()[order]))
        picks += [edges, edges + 1]
    return order[np.unique(np.concatenate(picks).clip(max=len(x) - 1))]
