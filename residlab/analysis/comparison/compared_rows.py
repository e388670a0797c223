"""The rows on which two models are compared, and each row's loss."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from residlab.analysis.backtest.scales import rescaled, series_scales
from residlab.analysis.comparison.results import Predictor
from residlab.analysis.fit.sample import LEAST_AMOUNT
from residlab.analysis.metrics.values import Scores
from residlab.analysis.slices.slice import Slice
from residlab.analysis.stats.arrays import TINY, glance, in_units, typical_size
from residlab.analysis.stats.dependence import Inflation, Neighbours
from residlab.analysis.stats.losses import loss
from residlab.keys import stack, stack_shared
from residlab.table import Floats, Ints, Mask, Predictions, Roles

# Misses that differ by less than this share of the target's size differ by arithmetic alone.
ARITHMETIC = 1e-13
NEARLY_ALL = 0.8  # of the best blend of two predictions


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

    def with_scales(self, scales: Floats | None) -> ComparedRows:
        """With these for the series of a back-test, in place of the ones it would work out."""
        return ComparedRows(self.old, self.new, self.paired)._knowing(scales=scales)

    def take(self, rows: Ints) -> ComparedRows:
        """Some of the paired rows."""
        some = ComparedRows(self.old.take(rows), self.new.take(rows), paired=True)
        scales = None if self.scales is None else self.scales[rows]
        return some._knowing(scales=scales, predictor=self.predictor)

    def against(self, new: Predictions) -> ComparedRows:
        """The old side paired with another model, keeping the work that is done for it."""
        other = ComparedRows(self.old, new, paired=True)._knowing(
            scales=self.scales,
            neighbours=self.neighbours,
            _old_scores=self._old_scores,
        )
        if self.scales is not None:
            scaled = self.on_own_scales.against(rescaled(new, self.scales))
            return other._knowing(on_own_scales=scaled)
        if self._old_scores.worst_miss > self.resolution:  # or its misses would give no unit
            return other._knowing(unit=self.unit, _old_losses=self._old_losses)
        return other

    def reversed(self) -> ComparedRows:
        other = ComparedRows(self.new, self.old, self.paired)
        return other._knowing(neighbours=self.neighbours[::-1])

    def _knowing(self, **known: object) -> ComparedRows:
        """Fills cached attributes in advance."""
        vars(self).update(known)
        return self

    @cached_property
    def scores(self) -> tuple[Scores, Scores]:
        return self._old_scores, self._old_scores if self.new is self.old else Scores.of(self.new)

    @cached_property
    def _old_scores(self) -> Scores:
        return Scores.of(self.old)

    @cached_property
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

    @cached_property
    def predictor(self) -> Predictor:
        """Whose prediction places a unit: the mean of the two, unless one is far steadier.

        A range of a noisy model's predictions would gather that model's own noise.
        """
        if not self.paired:
            return "own"
        before, after = (in_units(glance(s.residual, 20_000), self.unit) for s in self.scores)
        gap = (before - after) / np.fmax(np.abs(before) + np.abs(after), 10) ** 2
        apart = float(gap @ (before - after))
        share = float(gap @ before) / apart if apart else 0.5
        is_amount = self.new.actual.min() >= 0
        if share > NEARLY_ALL or (is_amount and not self.old.predicted.any()):
            return "candidate"
        if share < 1 - NEARLY_ALL or (is_amount and not self.new.predicted.any()):
            return "baseline"
        return "mean"

    def _blend(self) -> Floats:
        old, new = self.old.predicted, self.new.predicted
        if self.predictor == "mean":
            return old / 2 + new / 2
        return old if self.predictor == "baseline" else new

    def of_sides[Values: (Floats, Mask)](self, values: Values) -> tuple[Values, Values]:
        """A value for each unit, as one for each row of each side."""
        split = len(self.old)
        return (values, values) if self.paired else (values[:split], values[split:])

    @cached_property
    def scales(self) -> Floats | None:
        """For each unit of a back-test, its series' scale, which is the same for both models."""
        return series_scales(self.units) if self.new.roles.is_backtest else None

    @cached_property
    def on_own_scales(self) -> ComparedRows:
        if self.scales is None:
            return self
        before, after = self.of_sides(self.scales)
        old = rescaled(self.old, before)
        new = old if self.new is self.old else rescaled(self.new, after)
        return ComparedRows(old, new, self.paired)._knowing(neighbours=self.neighbours, scales=None)

    @cached_property
    def neighbours(self) -> tuple[Neighbours, Neighbours]:
        new = Neighbours(self.new)
        return new if self.paired else Neighbours(self.old), new

    @cached_property
    def unit(self) -> float:
        return max(typical_size(scores.residual) for scores in self.scores)

    @cached_property
    def resolution(self) -> float:
        """The smallest change of a miss that is real."""
        return ARITHMETIC * typical_size(self.new.actual)

    @cached_property
    def losses(self) -> tuple[Floats, Floats]:
        """By the objective, with residuals in multiples of `unit`."""
        return self._old_losses, self._losses(self.scores[1])

    @cached_property
    def _old_losses(self) -> Floats:
        return self._losses(self._old_scores)

    def _losses(self, scores: Scores) -> Floats:
        residual = in_units(scores.residual, self.unit)
        predicted = in_units(scores.predicted, self.unit) if scores.objective.power else residual
        return loss(scores.objective, residual, predicted, self._least_prediction)

    @cached_property
    def divergence(self) -> Floats:
        """For paired rows, each one's change in loss if the old prediction were the actual."""
        if self.new.objective.power:
            old, new = (in_units(rows.predicted, self.unit) for rows in (self.old, self.new))
            return loss(self.new.objective, np.maximum(old, 0) - new, new, self._least_prediction)
        gap = in_units(self.old.predicted / 2 - self.new.predicted / 2, self.unit / 2)
        return gap * gap if self.new.objective.quantile is None else np.abs(gap)

    @cached_property
    def _least_prediction(self) -> float:
        return LEAST_AMOUNT / 100 * typical_size(self.new.actual) / self.unit

    def _weights(self, inside: Mask | None) -> tuple[Floats | None, Floats | None]:
        """Each side's, with a sum of 1; None where all rows count alike."""
        masks = (None, None) if inside is None else self.of_sides(inside)
        old, new = (rows.weights for rows in (self.old, self.new))
        after = _shares(new, masks[1])
        return after if self.paired else _shares(old, masks[0]), after

    def means(self, old: Floats, new: Floats, inside: Mask | None = None) -> tuple[float, float]:
        before, after = self._weights(inside)
        return _mean(old, before), _mean(new, after)

    def loss_difference(self, inside: Mask | None = None) -> Difference:
        return self.difference(*self.losses, inside, lambda: self.divergence)

    def difference(
        self,
        old: Floats,
        new: Floats,
        inside: Mask | None = None,
        foreseen: Callable[[], Floats] | None = None,
    ) -> Difference:
        """Of the sides' mean values, in these units or else in all.

        Neighbours' changes are also alike where their predictions moved alike, which is no noise.
        `foreseen` gives the shape of that part, so that it is not taken for dependence.
        """
        weights = self._weights(inside)
        before, after = _mean(old, weights[0]), _mean(new, weights[1])
        parts: list[tuple[Floats, Floats | None, Neighbours]]
        if self.paired:
            parts = [(new - old - (after - before), weights[1], self.neighbours[1])]
        else:
            parts = list(zip((old - before, new - after), weights, self.neighbours, strict=True))
        variance, freedom = 0.0, math.inf
        for influence, weight, neighbours in parts:
            influence *= 1 / len(influence) if weight is None else weight
            rows = len(influence) if weight is None else 1 / max(float(weight @ weight), TINY)
            inflation = neighbours.measure(influence).inflation()
            if inflation.factor > 1 and self.paired and foreseen is not None:
                noise = neighbours.measure(_without(influence, foreseen(), weight)).inflation()
                inflation = min(inflation, noise, key=lambda each: each.factor)
            variance += float(influence @ influence) * inflation.factor * rows / max(rows - 1, 1e-9)
            freedom = min(freedom, rows - 1, inflation.freedom)
        return Difference(before, after, math.sqrt(variance), freedom, inflation)


def spans(where: Slice, rows: Predictions) -> tuple[float, ...]:
    """How far the column of each condition ranges, to round its ends by."""
    columns = (c.along.read(rows) if c.is_range else None for c in where.conditions)
    return tuple(
        0.0 if values is None else float(np.ptp(np.nanquantile(values, [0.05, 0.95])))
        for values in columns
    )


def _shares(weights: Floats | None, inside: Mask | None) -> Floats | None:
    if weights is None:
        return None if inside is None else inside / max(int(np.count_nonzero(inside)), 1)
    shares = weights / weights.max() * (1 if inside is None else inside)
    return shares / max(shares.sum(), TINY)


def _without(influence: Floats, shape: Floats, shares: Floats | None) -> Floats:
    """Less the multiple of the shape that fits best."""
    shape = (shape - _mean(shape, shares)) * (1 if shares is None else shares)
    return influence - shape * (float(shape @ influence) / max(float(shape @ shape), TINY))


def _mean(values: Floats, shares: Floats | None) -> float:
    return float(values.mean() if shares is None else shares @ values)
