"""A number for each row, and the one scale on which rival effects on its mean are judged."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from residlab.analysis.slices.bins import Bins, RangeBins
from residlab.analysis.slices.effects import Effect
from residlab.analysis.stats.arrays import TINY, mean
from residlab.analysis.stats.dependence import Dependence
from residlab.table import Floats

# "groups" shifts every level, and "levels" a few. A "range" may be open at one end.
Form = Literal["line", "bend", "range", "levels", "groups", "pair"]


class Score:
    """Centred values, whose weights are their precision times their importance."""

    def __init__(
        self,
        values: Floats,
        weights: Floats,
        importance: Floats | None = None,
        fitted: float = 0,
        inflation: float = 1.0,
        is_even: bool = False,
        streaks: Dependence | None = None,
    ) -> None:
        self.values = values - mean(values, weights)
        self.weights, self.importance = weights, importance
        self.weighted = weights * self.values
        self.weight = max(float(weights.sum()), TINY)
        self.sum_of_squares = max(float(self.weighted @ self.values), TINY)
        self.rows = int(np.count_nonzero(weights))
        self.freedom = max(self.rows - fitted - 1, 2)
        self.inflation = inflation  # of the variance of a trend, by dependence
        self.is_even = is_even  # where there is no effect, all rows vary alike
        self.streaks = streaks  # the misses' dependence, if these values are made from them
        self._sums: dict[Bins, tuple[Floats, Floats]] = {}

    @property
    def variance(self) -> float:
        return self.sum_of_squares / self.freedom

    def sums(self, axis: Bins) -> tuple[Floats, Floats]:
        """Each bin's weight and weighted sum."""
        if axis not in self._sums:
            self._sums[axis] = axis.total(self.weights), axis.total(self.weighted)
        return self._sums[axis]

    def known_sums(self, axis: RangeBins) -> tuple[Floats, Floats]:
        """The same without the missing values, and centred anew."""
        weight, total = (sums[:-1] for sums in self.sums(axis))
        return weight, total - weight * total.sum() / max(weight.sum(), TINY)

    def explained_by_shift(self, weight: Floats, total: Floats) -> Floats:
        """What shifting each set of rows against all the others would explain."""
        return total * total / np.maximum(weight * (1 - weight / self.weight), 1e-9 * self.weight)

    def statistic(self, explained: float, df: int) -> float:
        """The likelihood ratio with Bartlett's correction, which is χ² even on a dozen rows."""
        left = max(1 - explained / self.sum_of_squares, 1e-9)
        return -max(self.freedom - df / 2 - 1, 1) * math.log(left)

    def wald(self, statistic: float) -> float:
        """From a likelihood ratio."""
        return self.freedom * math.expm1(statistic / self.freedom)


@dataclass(frozen=True, eq=False)
class Candidate:
    effect: Effect
    form: Form
    merit: float  # fit less complexity
    statistic: float  # χ², against no effect or, for a bend, against a line
    df: int
    log_tries: float  # how many such tests the search along its axes amounts to


def merit(statistic: float, df: int, cuts: int = 0) -> float:
    """Roughly twice the log Bayes factor: each coefficient and cut pays for its precision."""
    per_coefficient = 1 + math.log(max(statistic / df, math.e))
    return statistic - df * per_coefficient - cuts * 2 * math.log(max(statistic / 3, 4))


def fewest_in_slice(rows: int) -> int:
    """Fewer rows than this, far off together, are outliers and not a group."""
    return 3 if rows < 30 else 5
