"""The best region where two axes meet."""

import math
from itertools import combinations

import numpy as np

from residlab.analysis.slices.bins import Bins, GroupBins, RangeBins
from residlab.analysis.slices.effects import Region
from residlab.analysis.slices.groups import EXTRA_CHOICE
from residlab.analysis.slices.ranges import span_totals, spans
from residlab.analysis.slices.score import Candidate, Score, merit
from residlab.analysis.slices.slice import Condition
from residlab.analysis.stats.arrays import sum_by
from residlab.table import Mask

FEWEST_ROWS = 80
FEWEST_INSIDE = 10
COARSE_RANGES, COARSE_LEVELS = 8, 12
TRIES_A_CUT = 20
PRICE = 6  # in merit: effects of one column are commoner
HOPELESS = 15  # a χ² that no refining would make significant


class _Coarse:
    """An axis in a few bins, and the simple conditions that those allow, as rows of 0 and 1."""

    def __init__(self, axis: Bins, score: Score) -> None:
        self.axis = axis
        if isinstance(axis, RangeBins):
            coarse = np.unique((axis.ranks * COARSE_RANGES).astype(int), return_inverse=True)[1]
            count = coarse[-1] + 1
            self._cuts = np.searchsorted(coarse, np.arange(1, count))
            below = np.tri(count - 1, count + 1)
            self.matrix = np.vstack([below, (1 - below) * (np.arange(count + 1) < count)])
            coarse = np.append(coarse, count)
        else:
            weight, total = score.sums(axis)
            levels = np.flatnonzero((axis.counts >= FEWEST_INSIDE) & (weight > 0))
            self._cuts = levels[np.argsort(-(total[levels] ** 2) / weight[levels])[:COARSE_LEVELS]]
            coarse = np.full(axis.size, len(self._cuts))
            coarse[self._cuts] = np.arange(len(self._cuts))
            self.matrix = np.eye(len(self._cuts), len(self._cuts) + 1)
        self.size = self.matrix.shape[1]
        self.codes = coarse[axis.codes]

    def holds(self, condition: int) -> Mask:
        return (self.matrix[condition] > 0)[self.codes]


def pair_candidate(axes: list[Bins], score: Score) -> Candidate | None:
    if score.rows < FEWEST_ROWS or len(axes) < 2:
        return None
    views = [view for view in (_Coarse(axis, score) for axis in axes) if len(view.matrix)]
    most, best = 0.0, None
    for one, other in combinations(views, 2):
        if one.axis.subject == other.axis.subject:
            continue
        cells = one.codes * other.size + other.codes
        weight, total = (
            one.matrix
            @ sum_by(cells, v, one.size * other.size).reshape(one.size, -1)
            @ other.matrix.T
            for v in (score.weights, score.weighted)
        )
        gains = score.explained_by_shift(weight, total)
        if gains.max() > most:
            most, best = gains.max(), (one, other, int(gains.argmax()) % gains.shape[1])
    if best is None or score.statistic(most, 1) < HOPELESS:
        return None
    one, other, start = best
    first = _best_condition(one.axis, other.holds(start), score)
    second = _best_condition(other.axis, first.holds(one.axis.values), score)
    return _candidate(Region((one.axis, other.axis), (first, second)), score)


def _best_condition(axis: Bins, within: Mask, score: Score) -> Condition:
    weight, total = axis.total(score.weights * within), axis.total(score.weighted * within)
    price = EXTRA_CHOICE * score.variance
    if isinstance(axis, RangeBins):
        first, stop = spans(axis.size - 1)
        gains = score.explained_by_shift(span_totals(weight[:-1]), span_totals(total[:-1]))
        best = int((gains - price * ((first > 0) & (stop < axis.size - 1))).argmax())
        return axis.condition(first[best], stop[best])
    assert isinstance(axis, GroupBins)
    gains = score.explained_by_shift(weight, total)
    alike = np.flatnonzero(total * total[gains.argmax()] >= 0)
    ranked = alike[np.argsort(-gains[alike])[:COARSE_LEVELS]]
    together = score.explained_by_shift(np.cumsum(weight[ranked]), np.cumsum(total[ranked]))
    return axis.condition(ranked[: int((together - price * np.arange(len(ranked))).argmax()) + 1])


def _candidate(region: Region, score: Score) -> Candidate | None:
    inside = region.holds()
    if not FEWEST_INSIDE <= np.count_nonzero(inside) <= score.rows - FEWEST_INSIDE:
        return None
    explained = score.explained_by_shift(score.weights @ inside, score.weighted @ inside)
    statistic = score.statistic(float(explained), 1)
    cuts = sum((where.low is not None) + (where.high is not None) for where in region.conditions)
    choices = sum(
        (len(where.values) + where.missing) * math.log(max(axis.held, 2))
        for axis, where in zip(region.axes, region.conditions, strict=True)
    )
    worth = merit(statistic, 1, cuts) - 2 * choices - PRICE
    return Candidate(region, "pair", worth, statistic, 1, choices + cuts * math.log(TRIES_A_CUT))
