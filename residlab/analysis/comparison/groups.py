"""The groups and ranges that lost and gained: the slice search, on each row's change in loss."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows, spans
from residlab.analysis.comparison.overall import interval_of, is_slight, metric_of, ratios
from residlab.analysis.comparison.policy import (
    FEWEST_ROWS,
    GROUP_MISCALIBRATION,
    MANYFOLD,
    beyond_chance,
    group_floor,
)
from residlab.analysis.comparison.results import GroupChange, Verdict
from residlab.analysis.comparison.row_changes import RowChanges
from residlab.analysis.metrics.tables import Partition
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.search import Alphas, SliceSearch, slices_of
from residlab.analysis.slices.slice import Slice
from residlab.analysis.stats.arrays import BLOCK, TINY, is_sorted, mean, mean_by, sum_by
from residlab.analysis.stats.losses import loss_ratio
from residlab.table import Column, Mask

Lead = tuple[Slice, float]  # with the logarithm of how many tests finding it amounts to

ROUNDS, MOST_NAMED = 4, 5
LARGEST_SHARE = 0.9
# The search only proposes; each slice is then tested by itself, at the cost of the whole search.
ALPHAS = Alphas({"range": 0.05}, columns=0.05, pairs=0.01, row_order=0.01)
# A tree's leaf can move this few rows together by any amount, so they count only if the whole
# loss feels it.
FEWEST_ALONE = 25
# Of the whole table's mean loss: where misses are tiny, so is a large share of them.
LEAST_RISE = 0.03
# A crossing is tried without a condition that cuts off rows with this share of its change, or
# fewer than this share of its number.
ALIKE, FEW = 0.3, 1 / 3
LIKE_THE_REST = 0.5  # of a group's change, in the other rows
# Each row is in no named group, in one that lost, or in one that gained, numbered from 2.
UNNAMED, LOST = 0, 1


class GroupSearch:
    """Searches the rows of `changes`, which are all of `sides` or a sample of them.

    `wild` marks rows that would make a range of the prediction out of their own wildness.
    """

    def __init__(
        self, sides: ComparedRows, changes: RowChanges, wild: Mask, tolerance: float
    ) -> None:
        self.whole, self.changes, self.wild, self.tolerance = sides, changes, wild, tolerance
        self.sides, self.sample = changes.sides, changes.sample
        self.axes = list(self.sample.axes)
        if _share_an_order(self.sides) and self.sample.row_order:
            self.axes.append(self.sample.row_order)
        self._named = np.full(len(self.sides.units), UNNAMED, np.int16)

    @property
    def columns(self) -> int:
        return len({axis.along.column for axis in self.axes} - {None})

    def find(self, by: Sequence[Column]) -> list[GroupChange]:
        """Largest first. Each is judged on the rows that no earlier one accounts for."""
        found: list[GroupChange] = []
        if not self.changes.values.any():
            return found
        for _ in range(ROUNDS):
            named = next(filter(None, (self._weigh(*lead) for lead in self._leads())), None)
            if named is None:
                break
            found.append(named)
        found += filter(None, (self._weigh(*lead, chosen=True) for lead in self._chosen(by)))
        found += filter(None, (self._weigh(*lead) for lead in self._rare()))
        return found

    def _leads(self) -> Iterator[Lead]:
        """A group that gained stays in the search, since it may hold one that lost."""
        sample, at = self.sample, self.sample.positions
        named, values = self._named[at], self.changes.values[at]
        values = values - mean_by(named, values, sample.importance)[named]
        importance = None if sample.rows.weights is None else sample.importance
        score = Score(values, sample.importance * (named != LOST), importance)
        search = SliceSearch(self.axes, sample.neighbours.ignored(), ALPHAS, trends=False)
        for found in search.find([score]):
            for where in slices_of(found):
                yield from ((each, found.log_tries) for each in (*self._plainer(where), where))

    def _plainer(self, where: Slice) -> Iterator[Slice]:
        if len(where.conditions) < 2:
            return
        units, live = self.sides.units, self._named != LOST
        inside = where.mask(units) & live
        # Paired rows show where the predictions moved, which is surer than where that cost most.
        values = self.changes.distance if self.sides.paired else self.changes.values
        rest = mean(values, live & ~inside)
        shift = mean(values, inside) - rest
        for wider in (Slice((condition,)) for condition in where.conditions):
            added = wider.mask(units) & live & ~inside
            is_alike = (mean(values, added) - rest) * np.sign(shift) > ALIKE * abs(shift)
            if is_alike or added.sum() < FEW * inside.sum():
                yield wider

    def _chosen(self, by: Sequence[Column]) -> Iterator[Lead]:
        """The groups that the user named, at the cost of those alone."""
        values = self.changes.values
        for column in filter(None, (self.sides.units.feature(each.name) for each in by)):
            parts = Partition.of(column)
            large = sum_by(parts.codes, None) >= FEWEST_ROWS
            z = sum_by(parts.codes, values) / np.sqrt(sum_by(parts.codes, values**2) + TINY)
            order = np.argsort(-z * large)
            tries = math.log(max(int(large.sum()) * len(by), 1))
            for part in dict.fromkeys([*order[:MOST_NAMED], *order[::-1][:MOST_NAMED]]):
                yield Slice((parts.condition(part),)), tries

    def _rare(self) -> Iterator[Lead]:
        sample, values = self.sample, self.changes.values
        if sample.rows is not sample.whole:
            z = values / max(values[values != 0].std(), TINY)
            dependence = sample.neighbours.measure(z[sample.positions])
            tries = math.log(sum(axis.size for axis in self.axes) or 1)
            for where in sample.rare_groups(self.axes, z, dependence)[:MOST_NAMED]:
                yield where, tries

    def _weigh(self, where: Slice, log_tries: float, chosen: bool = False) -> GroupChange | None:
        inside = where.mask(self.sides.units)
        own = inside & (self._named != LOST)
        if any(condition.along.role == "prediction" for condition in where.conditions):
            own &= ~self.wild
        if mean(self.changes.values, own) < 0:
            own &= self._named == UNNAMED
        rows = min(int(side.sum()) for side in self.sides.of_sides(own))
        if rows < FEWEST_ROWS or inside.mean() > LARGEST_SHARE:
            return None
        change = self.changes.difference(own)
        verdict = beyond_chance(change.new - change.old, change.error, change.freedom, log_tries)
        if verdict == "same":
            return None
        others = (self._named == np.bincount(self._named[own]).argmax()) & ~inside
        may_be_the_seed = self.sides.paired and others.any() and not chosen
        if may_be_the_seed and not self.changes.stands_out(own, others):
            return None
        group = self._describe(where, verdict)
        if group is None or not (chosen or self._is_felt(own, group)):
            return None
        before, after = self.sides.means(*self.changes.scores, others)
        self._named[own] = LOST if verdict == "worse" else int(self._named.max(initial=LOST)) + 1
        return replace(
            group, stands_out=(after - before) / (change.new - change.old) < LIKE_THE_REST
        )

    def _is_felt(self, inside: Mask, group: GroupChange) -> bool:
        """Whether the change is of some size beside the whole table's loss."""
        sides = self.sides
        whole, own = sides.means(*sides.losses), sides.means(*sides.losses, inside)
        rise = abs(own[1] - own[0]) / max(min(whole), TINY)
        if group.rows < FEWEST_ALONE:
            return loss_ratio(sides.new.objective, 1 + rise * group.share, 1) >= 1 + self.tolerance
        is_manyfold = max(group.old, group.new) > MANYFOLD * min(group.old, group.new)
        return rise >= LEAST_RISE or group.metric == "ratio" or is_manyfold

    def _describe(self, where: Slice, verdict: Verdict) -> GroupChange | None:
        """If the loss, or else actual over predicted, moved that way by more than the floor."""
        whole, sign = self.whole, 1 if verdict == "worse" else -1
        inside = where.mask(whole.units)
        rows = int(whole.of_sides(inside)[1].sum())
        share = rows / len(whole.new)
        floor, change = group_floor(share, self.tolerance), whole.loss_difference(inside)
        name, ends = whole.new.objective.loss, interval_of(whole, change)
        old, new = metric_of(whole, change.old), metric_of(whole, change.new)
        place = where, spans(where, self.sample.rows), rows, share
        group = GroupChange(*place, name, old, new, *ends, verdict, whole.predictor)
        if sign * (new - old) > 0 and not is_slight(whole, change, floor):
            return group
        if self.sample.is_amount and whole.new.objective.quantile is None:
            old, new = ratios(whole, inside)
            further = abs(math.log(new)) - abs(math.log(old))
            if sign * further > math.log1p(max(floor, GROUP_MISCALIBRATION)):
                return replace(group, metric="ratio", old=old, new=new, low=None, high=None)
        return None


def _share_an_order(sides: ComparedRows) -> bool:
    """Whether both files list the rows alike, and neither was sorted by its own misses."""
    kept = sides.old.kept
    if not sides.paired or not (kept is None or np.all(np.diff(kept) > 0)):
        return False
    heads = (rows.take(slice(BLOCK)) for rows in (sides.old, sides.new))
    return not any(is_sorted(v) for h in heads for v in (h.predicted, h.residual, abs(h.residual)))
