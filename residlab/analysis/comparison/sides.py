"""The rows on which two models are compared, and each row's losses."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from residlab.analysis.comparison.columns import sample
from residlab.analysis.scores import Scores
from residlab.keys import stack_shared
from residlab.table import Column, Floats, Predictions

# Misses that differ by less than this share of the target's size differ by arithmetic alone.
ARITHMETIC = 1e-13
NEARLY_ALL = 0.8


@dataclass(frozen=True, eq=False)
class Sides:
    """When paired, the two sides hold the same rows, with the same actuals and features.

    Tests run over units: a pair of rows when paired, and otherwise the old rows, then the new.
    """

    old: Predictions
    new: Predictions
    paired: bool

    @cached_property
    def scores(self) -> tuple[Scores, Scores]:
        old, new = (Scores(side.actual, side.predicted) for side in (self.old, self.new))
        return old, new

    @cached_property
    def unit(self) -> float:
        """A size that no miss is far above, so that squares stay within range."""
        return max(scores.unit for scores in self.scores)

    @cached_property
    def sizes(self) -> tuple[Floats, Floats]:
        """The old and the new absolute residuals, in multiples of `unit`."""
        old, new = (np.abs(scores.residual) * (1 / self.unit) for scores in self.scores)
        return old, new

    @cached_property
    def resolution(self) -> float:
        """The smallest change of a miss that is real, in multiples of `unit`."""
        return ARITHMETIC * float(np.median(np.abs(sample(self.new.actual)))) / self.unit

    @cached_property
    def typical(self) -> float:
        """A typical miss of either model, in multiples of `unit`."""
        seen = np.concatenate([sample(sizes) for sizes in self.sizes])
        seen = seen[seen > self.resolution]
        return float(np.median(seen)) if len(seen) else max(self.resolution, 1e-6)

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """One value for each unit."""
        return (
            self.new.features if self.paired else stack_shared(self.old.features, self.new.features)
        )

    @cached_property
    def prediction(self) -> Floats:
        """For a pair, the mean of the two; or one of them, if the best blend is nearly all its.

        A range of a noisy model's predictions would gather that model's own noise.
        """
        old, new = self.old.predicted, self.new.predicted
        if not self.paired:
            return np.concatenate([old, new])
        before, after = (sample(scores.residual, 20_000) / self.unit for scores in self.scores)
        gap = (before - after) / np.fmax(np.abs(before) + np.abs(after), 10 * self.typical) ** 2
        apart = float(gap @ (before - after))
        share = float(gap @ before) / apart if apart else 0.5
        return new if share > NEARLY_ALL else old if share < 1 - NEARLY_ALL else old / 2 + new / 2
