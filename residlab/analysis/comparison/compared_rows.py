"""The rows on which two models are compared, and each row's loss."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from residlab.analysis.backtest.scales import rescaled, series_scales
from residlab.analysis.fit.sample import LEAST_AMOUNT
from residlab.analysis.lazy import lazy
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import TINY, glance, in_units, typical_size
from residlab.analysis.stats.dependence import Inflation, Neighbours
from residlab.analysis.stats.losses import loss
from residlab.keys import stack, stack_shared
from residlab.table import Floats, Mask, Predictions, Roles

# Misses that differ by less than this share of the target's size differ by arithmetic alone.
ARITHMETIC = 1e-13
NEARLY_ALL = 0.8
Values = TypeVar("Values", Floats, Mask)


@dataclass(frozen=True)
class Difference:
    """Of two weighted means."""

    old: float
    new: float
    error: float
    freedom: float
    inflation: Inflation


@dataclass(frozen=True, eq=False)
class ComparedRows:
    """When paired, the two sides hold the same rows, with the same actuals and features.

    Tests run over units: a pair of rows when paired, and otherwise the old rows, then the new.
    """

    old: Predictions
    new: Predictions
    paired: bool

    @lazy
    def scores(self) -> tuple[Scores, Scores]:
        return Scores.of(self.old), Scores.of(self.new)

    @lazy
    def units(self) -> Predictions:
        old, new = self.old, self.new
        if self.paired:
            return replace(new, predicted=self._blend(), bands=(), quantiles=())
        roles = {
            role: stack(getattr(old.roles, role), column)
            for role, column in vars(new.roles).items()
            if column and getattr(old.roles, role)
        }
        return Predictions(
            np.append(old.actual, new.actual),
            np.append(old.predicted, new.predicted),
            stack_shared(old.features, new.features),
            Roles(**roles),
            objective=new.objective,
        )

    def _blend(self) -> Floats:
        """The mean of the two predictions; or one of them, if the best blend is nearly all its.

        A range of a noisy model's predictions would gather that model's own noise.
        """
        before, after = (in_units(glance(s.residual, 20_000), self.unit) for s in self.scores)
        gap = (before - after) / np.fmax(np.abs(before) + np.abs(after), 10) ** 2
        apart = float(gap @ (before - after))
        share = float(gap @ before) / apart if apart else 0.5
        old, new = self.old.predicted, self.new.predicted
        is_amount = self.new.actual.min() >= 0
        if share > NEARLY_ALL or (is_amount and not old.any()):
            return new
        return old if share < 1 - NEARLY_ALL or (is_amount and not new.any()) else old / 2 + new / 2

    def of_sides(self, values: Values) -> tuple[Values, Values]:
        """A value for each unit, as one for each row of each side."""
        split = len(self.old)
        return (values, values) if self.paired else (values[:split], values[split:])

    @lazy
    def on_own_scales(self) -> ComparedRows:
        """With each series of a back-test on one scale of its own, for both models."""
        scales = series_scales(self.units) if self.units.roles.is_backtest else None
        if scales is None:
            return self
        old, new = map(rescaled, (self.old, self.new), self.of_sides(scales))
        scaled = ComparedRows(old, new, self.paired)
        vars(scaled)["neighbours"] = self.neighbours
        return scaled

    @lazy
    def neighbours(self) -> tuple[Neighbours, Neighbours]:
        new = Neighbours(self.new)
        return new if self.paired else Neighbours(self.old), new

    @lazy
    def unit(self) -> float:
        return max(typical_size(scores.residual) for scores in self.scores)

    @lazy
    def resolution(self) -> float:
        """The smallest change of a miss that is real."""
        return ARITHMETIC * typical_size(self.new.actual)

    @lazy
    def losses(self) -> tuple[Floats, Floats]:
        """By the objective, with residuals in multiples of `unit`."""
        floor = LEAST_AMOUNT / 100 * typical_size(self.new.actual) / self.unit
        old, new = (
            loss(
                s.objective,
                in_units(s.residual, self.unit),
                in_units(s.predicted, self.unit),
                floor,
            )
            for s in self.scores
        )
        return old, new

    def _weights(self, inside: Mask | None) -> list[Floats]:
        masks = (None, None) if inside is None else self.of_sides(inside)
        return [
            _shares(s.weights, m, len(s.actual)) for s, m in zip(self.scores, masks, strict=True)
        ]

    def means(self, old: Floats, new: Floats, inside: Mask | None = None) -> tuple[float, float]:
        before, after = self._weights(inside)
        return float(before @ old), float(after @ new)

    def difference(self, old: Floats, new: Floats, inside: Mask | None = None) -> Difference:
        """Of the sides' mean values, in these units or else in all."""
        weights = self._weights(inside)
        means = [float(w @ v) for w, v in zip(weights, (old, new), strict=True)]
        parts: list[tuple[Floats, float, Floats, Neighbours]]
        if self.paired:
            parts = [(new - old, means[1] - means[0], weights[1], self.neighbours[1])]
        else:
            parts = list(zip((old, new), means, weights, self.neighbours, strict=True))
        variance, freedom = 0.0, math.inf
        for values, mean, weight, neighbours in parts:
            influence = weight * (values - mean)
            rows = 1 / max(float(weight @ weight), TINY)
            inflation = neighbours.measure(influence).inflation()
            variance += float(influence @ influence) * inflation.factor * rows / max(rows - 1, 1e-9)
            freedom = min(freedom, rows - 1, inflation.freedom)
        return Difference(means[0], means[1], math.sqrt(variance), freedom, inflation)


def _shares(weights: Floats | None, inside: Mask | None, rows: int) -> Floats:
    shares = np.ones(rows) if weights is None else weights
    shares = shares if inside is None else shares * inside
    return shares / max(shares.sum(), TINY)
