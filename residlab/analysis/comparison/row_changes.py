"""Each row's change in loss, on a scale that neither a heavy tail nor a fan can dominate."""

import math
from collections.abc import Collection
from functools import cached_property

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows, Difference
from residlab.analysis.fit.sample import Sample
from residlab.analysis.fit.screening import Screened
from residlab.analysis.fit.spread import fit_spread_curve
from residlab.analysis.stats.arrays import FURTHEST, glance, in_units, mean, quantile, rms
from residlab.table import Floats, Mask

WINSORISED, SPARSE_WINSORISED = 0.99, 0.999
# Where few rows changed, wild ones may be over 1% of those, and must not set the cap.
MOST, FAR_BEYOND_MOST = 0.9, 8
CAPPED_LOSS = 0.98
ROWS_FOR_A_CAP = 20_000
# Two fits of one recipe disagree on a few rows by several times what they do on most, and on a
# large group by less. A group must be shifted by this many times that, at 100 rows, and by the
# second at any size.
STANDS_OUT, STANDS_OUT_AT_LEAST = 2.5, 1.0
LUCKY_SEED = 0.06  # the share of the squared error that another seed may gain
UNUSUAL_ERROR = 1.25  # times the same model's error in the other rows
SURELY = 2.0  # standard errors


class RowChanges:
    """For a back-test, `sides` has each series on its own scale."""

    def __init__(self, sides: ComparedRows, barred: Collection[str]) -> None:
        self.sides = sides
        usable = tuple(c.name for c in sides.units.features if c.name not in barred)
        self.sample = Sample(sides.units, screened=Screened(usable))

    @cached_property
    def _usual(self) -> Floats:
        """The loss that is usual at each unit's prediction."""
        old, new = self.sides.losses
        losses = (old + new) / 2 if self.sides.paired else np.append(old, new)
        losses = losses[self.sample.positions]
        axis, every = self.sample.prediction, np.ones(len(losses), bool)
        usual = np.full(len(losses), 1.0)
        for _ in range(2):
            cap = 0 if self.sample.is_sparse else quantile(losses / usual, CAPPED_LOSS)
            curve = fit_spread_curve(axis, np.minimum(losses, (cap or np.inf) * usual), every)
            usual = np.maximum(curve.at() ** 2, 1 / FURTHEST)
        is_whole = self.sample.rows is self.sides.units
        at_units = usual if is_whole else curve.at(self.sides.units) ** 2
        return np.maximum(at_units, np.median(glance(usual)) / 100)

    @cached_property
    def scores(self) -> tuple[Floats, Floats]:
        """Each side's losses against the usual; when paired, zero and the change."""
        sides = self.sides
        old, new = (v / u for v, u in zip(sides.losses, sides.of_sides(self._usual), strict=True))
        level = SPARSE_WINSORISED if self.sample.is_sparse else WINSORISED
        if not sides.paired:
            cap = _cap(np.append(old, new), level)
            return old.clip(max=cap), new.clip(max=cap)
        change = new - old
        moved = change[change != 0]
        cap = _cap(moved, level)
        if not self.sample.is_sparse:
            cap = min(cap, FAR_BEYOND_MOST * _cap(moved, MOST))
        return np.zeros(len(change)), change.clip(-cap, cap)

    @cached_property
    def values(self) -> Floats:
        """For each unit, with the change in loss as their mean in any slice."""
        old, new = self.scores
        if self.sides.paired:
            return new
        centre, count = np.append(old, new).mean(), len(old) + len(new)
        return np.append((centre - old) * count / len(old), (new - centre) * count / len(new))

    def difference(self, inside: Mask | None = None) -> Difference:
        return self.sides.difference(*self.scores, inside, lambda: self._divergence)

    @cached_property
    def _divergence(self) -> Floats:
        return (self.sides.divergence / self._usual).clip(max=np.abs(self.values).max())

    def stands_out(self, inside: Mask, others: Mask) -> bool:
        """Whether the two models are further apart in these paired rows than a seed explains.

        How far apart they are in the others is the measure of that.
        """
        centre, gap = self._centre_and_gap
        drawn_in = gap.clip(-(cap := _cap(gap[others])), cap)
        accidental = rms(drawn_in, others)
        if not self._is_swept_along(inside, others):
            # Where one model is plainly nearer the actuals, that much of the gap is no accident.
            gain = self.sides.difference(np.zeros(len(gap)), 2 * centre * drawn_in, others)
            earned = max(abs(gain.new) - max(SURELY * gain.error, LUCKY_SEED), 0)
            accidental = math.sqrt(max(accidental**2 - earned, 0))
        needed = max(STANDS_OUT * (100 / int(inside.sum())) ** 0.25, STANDS_OUT_AT_LEAST)
        return max(abs(mean(gap, inside)), rms(gap, inside) - accidental) > needed * accidental

    def _is_swept_along(self, inside: Mask, others: Mask) -> bool:
        """Whether these rows were only shifted like the others, into no unusual error.

        Mending a shortfall costs something wherever the actuals happened to be low.
        """
        centre, gap = self._centre_and_gap
        shift = mean(gap, inside)
        loser = centre + np.sign(mean(centre * gap, inside)) * gap / 2
        return bool(
            mean(gap, others) * np.sign(shift) > abs(shift) / 2 > rms(gap, inside) / 4
            and rms(loser, inside) < UNUSUAL_ERROR * rms(loser, others)
        )

    @cached_property
    def distance(self) -> Floats:
        """Between each row's two predictions, in multiples of the usual miss."""
        distance = np.abs(self._centre_and_gap[1])
        return distance.clip(max=_cap(distance[distance > 0]))

    @cached_property
    def _centre_and_gap(self) -> tuple[Floats, Floats]:
        """The mean of the two residuals and their difference, in multiples of the usual miss."""
        sides, objective = self.sides, self.sides.new.objective
        miss = self._usual if objective.quantile else np.sqrt(self._usual)
        if objective.power:
            miss = miss * self.sample.carrier(True, sides.units) ** (objective.power / 2)
        old, new = (in_units(scores.residual, sides.unit) / miss for scores in sides.scores)
        centre = (old + new) / 2
        return centre.clip(-(cap := _cap(centre)), cap), new - old


def _cap(values: Floats, level: float = WINSORISED) -> float:
    return float(quantile(np.abs(glance(values, ROWS_FOR_A_CAP)), level)) if len(values) else 0.0
