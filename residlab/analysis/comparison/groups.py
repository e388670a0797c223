"""The groups and ranges that lost and gained: the slice search, on each row's change in loss."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.overall import interval_of, is_slight, metric_of, totals
from residlab.analysis.comparison.policy import (
    FEWEST_ROWS,
    GROUP_MISCALIBRATION,
    MANYFOLD,
    beyond_chance,
    group_floor,
)
from residlab.analysis.comparison.results import GroupChange, Verdict
from residlab.analysis.fit.sample import Sample
from residlab.analysis.fit.screening import Screened
from residlab.analysis.fit.spread import fit_spread_curve
from residlab.analysis.lazy import lazy
from residlab.analysis.metrics.tables import Partition
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.search import Alphas, SliceSearch, slices_of
from residlab.analysis.slices.slice import Slice
from residlab.analysis.stats.arrays import (
    BLOCK,
    FURTHEST,
    TINY,
    glance,
    in_units,
    is_sorted,
    mean,
    quantile,
    rms,
    sum_by,
)
from residlab.analysis.stats.losses import loss_ratio
from residlab.table import Column, Floats, Mask

ROUNDS, MOST_NAMED = 4, 5
LARGEST_SHARE = 0.9
# The search only proposes; each slice is then tested by itself, at the cost of the whole search.
ALPHAS = Alphas({"range": 0.05}, columns=0.05, pairs=0.01, row_order=0.01)
WINSORISED, SPARSE_WINSORISED = 0.99, 0.999
CAPPED_LOSS = 0.98
# Two fits of one recipe disagree on a few rows by several times what they do on most, and on a
# large group by less. A group must be shifted by this many times that, at 100 rows, and by the
# second at any size.
STANDS_OUT, STANDS_OUT_AT_LEAST = 2.5, 1.0
# A tree's leaf can move this few rows together by any amount, so they count only if the whole
# loss feels it.
FEWEST_ALONE = 25
# Of the whole table's mean loss: where misses are tiny, so is a large share of them.
LEAST_RISE = 0.03
ALIKE, HARDLY_ANY = 0.3, 0.1  # of a slice's change, and of its rows
SURELY = 2.0  # standard errors


def _share_an_order(sides: ComparedRows) -> bool:
    """Whether both files list the rows alike, and neither was sorted by its own misses."""
    kept = sides.old.kept
    if not sides.paired or not (kept is None or np.all(np.diff(kept) > 0)):
        return False
    heads = (rows.take(slice(BLOCK)) for rows in (sides.old, sides.new))
    return not any(is_sorted(v) for h in heads for v in (h.predicted, h.residual, abs(h.residual)))


class GroupSearch:
    def __init__(self, sides: ComparedRows, barred: Collection[str], tolerance: float) -> None:
        self.raw, self.sides, self.tolerance = sides, sides.on_own_scales, tolerance
        units = self.sides.units
        usable = tuple(column.name for column in units.features if column.name not in barred)
        self.sample = Sample(units, screened=Screened(usable))
        self.axes = list(self.sample.axes)
        if _share_an_order(sides) and self.sample.row_order:
            self.axes.append(self.sample.row_order)

    @lazy
    def _usual(self) -> Floats:
        """The loss that is usual at each unit's prediction."""
        old, new = self.sides.losses
        losses = ((old + new) / 2 if self.sides.paired else np.append(old, new))[
            self.sample.positions
        ]
        axis, every = self.sample.prediction, np.ones(len(losses), bool)
        usual = np.full(len(losses), 1.0)
        for _ in range(2):
            cap = (
                np.inf if self.sample.is_sparse else quantile(losses / usual, CAPPED_LOSS) or np.inf
            )
            curve = fit_spread_curve(axis, np.minimum(losses, cap * usual), every)
            usual = np.maximum(curve.at() ** 2, 1 / FURTHEST)
        return np.maximum(curve.at(self.sides.units) ** 2, np.median(usual) / 100)

    @lazy
    def _scores(self) -> tuple[Floats, Floats]:
        """Losses against the usual, so that neither a heavy tail nor a fan decides alone."""
        old, new = (
            v / u for v, u in zip(self.sides.losses, self.sides.of_sides(self._usual), strict=True)
        )
        level = SPARSE_WINSORISED if self.sample.is_sparse else WINSORISED
        if not self.sides.paired:
            cap = quantile(glance(np.append(old, new), 20_000), level)
            return old.clip(max=cap), new.clip(max=cap)
        change = new - old
        moved = np.abs(change[change != 0])
        cap = quantile(glance(moved, 20_000), level) if len(moved) else 0
        return np.zeros(len(change)), change.clip(-cap, cap)

    @lazy
    def _values(self) -> Floats:
        """For each unit, with the change in loss as their mean in any slice."""
        old, new = self._scores
        if self.sides.paired:
            return new
        centre, count = np.append(old, new).mean(), len(old) + len(new)
        return np.append((centre - old) * count / len(old), (new - centre) * count / len(new))

    def on_all_rows(self) -> Verdict:
        change = self.sides.difference(*self._scores)
        return beyond_chance(change.new - change.old, change.error, change.freedom)

    def changes(self, by: Sequence[Column]) -> list[GroupChange]:
        """Largest first. Each is judged on the rows that no earlier one holds."""
        self._free = np.ones(len(self.sides.units), bool)
        found: list[GroupChange] = []
        if not self._values.any():
            return found
        search = SliceSearch(self.axes, self.sample.neighbours.ignored(), ALPHAS, trends=False)
        at, searched = self.sample.positions, self._free.copy()
        for _ in range(ROUNDS):
            importance = None if self.sample.rows.weights is None else self.sample.importance
            score = Score(self._values[at], self.sample.importance * searched[at], importance)
            leads = [(s, each.log_tries) for each in search.find([score]) for s in slices_of(each)]
            weighed = (self._weigh(self._plainest(where), tries) for where, tries in leads)
            named = next(filter(None, weighed), None)
            if not leads or not named:
                break
            found.append(named)
            searched &= self._free
        found += filter(None, (self._weigh(*lead, chosen=True) for lead in self._chosen(by)))
        found += filter(None, (self._weigh(*lead) for lead in self._rare()))
        return found

    def _plainest(self, where: Slice) -> Slice:
        """Without a condition that only trims rows which changed the same way, or hardly any."""
        if len(where.conditions) < 2:
            return where
        inside = where.mask(self.raw.units) & self._free
        shift = mean(self._values, inside) - (rest := mean(self._values, self._free & ~inside))
        for wider in (Slice((condition,)) for condition in where.conditions):
            added = wider.mask(self.raw.units) & self._free & ~inside
            is_alike = (mean(self._values, added) - rest) * np.sign(shift) > ALIKE * abs(shift)
            if is_alike or added.sum() < HARDLY_ANY * inside.sum():
                return wider
        return where

    def _chosen(self, by: Sequence[Column]) -> Iterator[tuple[Slice, float]]:
        """The groups that the user named, at the cost of those alone."""
        for column in filter(None, (self.sides.units.feature(each.name) for each in by)):
            parts = Partition.of(column)
            rows = sum_by(parts.codes, None)
            z = sum_by(parts.codes, self._values) / np.sqrt(
                sum_by(parts.codes, self._values**2) + TINY
            )
            order = np.argsort(-z * (rows >= FEWEST_ROWS))
            tries = math.log(max(int(np.sum(rows >= FEWEST_ROWS)) * len(by), 1))
            for part in dict.fromkeys([*order[:MOST_NAMED], *order[::-1][:MOST_NAMED]]):
                yield Slice((parts.condition(part),)), tries

    def _rare(self) -> Iterator[tuple[Slice, float]]:
        if self.sample.rows is not self.sample.whole:
            z = self._values / max(self._values[self._values != 0].std(), TINY)
            dependence = self.sample.neighbours.measure(z[self.sample.positions])
            tries = math.log(sum(axis.size for axis in self.axes) or 1)
            yield from (
                (s, tries) for s in self.sample.rare_groups(self.axes, z, dependence)[:MOST_NAMED]
            )

    def _weigh(self, where: Slice, log_tries: float, chosen: bool = False) -> GroupChange | None:
        sides, inside = self.sides, where.mask(self.raw.units)
        own = inside & self._free
        rows = [int(side.sum()) for side in sides.of_sides(own)]
        if min(rows) < FEWEST_ROWS or inside.mean() > LARGEST_SHARE:
            return None
        change = sides.difference(*self._scores, own)
        verdict = beyond_chance(change.new - change.old, change.error, change.freedom, log_tries)
        described = verdict != "same" and self._describe(where, inside, verdict)
        if not described or not (chosen or self._is_beyond_retraining(own, described)):
            return None
        rest = sides.means(*self._scores, self._free & ~inside)
        self._free &= ~inside
        stands_out = (rest[1] - rest[0]) / (change.new - change.old) < 0.5
        return replace(described, stands_out=stands_out)

    def _is_beyond_retraining(self, inside: Mask, group: GroupChange) -> bool:
        """Whether the change is too large for another seed, by how the models differ elsewhere."""
        sides, others = self.sides, self._free & ~inside
        whole, own = sides.means(*sides.losses), sides.means(*sides.losses, inside)
        rise = abs(own[1] - own[0]) / max(min(whole), TINY)
        if (
            group.rows < FEWEST_ALONE
            and loss_ratio(sides.new.objective, 1 + rise * group.share, 1) < 1 + self.tolerance
        ):
            return False
        is_manyfold = max(group.old, group.new) > MANYFOLD * min(group.old, group.new)
        if rise < LEAST_RISE and group.metric != "ratio" and not is_manyfold:
            return False
        if not sides.paired or not others.any():
            return True
        usual = self._usual if sides.new.objective.quantile else np.sqrt(self._usual)
        if power := sides.new.objective.power:
            usual = usual * self.sample.carrier(True, sides.units) ** (power / 2)
        apart = in_units(sides.new.predicted / 2 - sides.old.predicted / 2, sides.unit) / usual
        gaps = glance(np.abs(apart[others]), 20_000)
        elsewhere = rms(gaps.clip(max=quantile(gaps, WINSORISED)), np.ones(len(gaps)))
        # Where one model is plainly nearer the actuals, that much of the gap is no accident.
        gain = sides.difference(*self._squares(usual), others)
        earned = max(abs(gain.new - gain.old) - SURELY * gain.error, 0)
        elsewhere = math.sqrt(max(elsewhere**2 - earned, 0))
        rows = np.count_nonzero(inside)
        needed = max(STANDS_OUT * (100 / rows) ** 0.25, STANDS_OUT_AT_LEAST)
        here = max(abs(mean(apart, inside)), rms(apart, inside) - elsewhere)
        return bool(here > needed * elsewhere)

    def _squares(self, usual: Floats) -> tuple[Floats, Floats]:
        """Each model's squared half misses in these units, drawn in where either is extreme."""
        old, new = (in_units(s.residual / 2, self.sides.unit) / usual for s in self.sides.scores)
        centre, half_gap = (old + new) / 2, (new - old) / 2
        centre, half_gap = (
            v.clip(-(cap := quantile(glance(np.abs(v), 20_000), WINSORISED)), cap)
            for v in (centre, half_gap)
        )
        return (centre - half_gap) ** 2, (centre + half_gap) ** 2

    def _describe(self, where: Slice, inside: Mask, verdict: Verdict) -> GroupChange | None:
        """If the loss, or else actual over predicted, moved that way by more than the floor."""
        raw, sign = self.raw, 1 if verdict == "worse" else -1
        rows = int(raw.of_sides(inside)[1].sum())
        share = rows / len(raw.new)
        floor, change = group_floor(share, self.tolerance), raw.difference(*raw.losses, inside)
        values = (condition.along.read(self.sample.rows) for condition in where.conditions)
        spans = tuple(
            float(np.ptp(np.nanquantile(v, [0.05, 0.95]))) if v is not None else 0.0 for v in values
        )
        name, ends = raw.new.objective.loss, interval_of(raw, change)
        old, new = metric_of(raw, change.old), metric_of(raw, change.new)
        if sign * (new - old) > 0 and not is_slight(raw, change, floor):
            return GroupChange(where, spans, rows, share, name, old, new, *ends, verdict, True)
        if self.sample.is_amount and raw.new.objective.quantile is None:
            old, new, _ = totals(raw, inside)
            if sign * (abs(math.log(new)) - abs(math.log(old))) > math.log1p(
                max(floor, GROUP_MISCALIBRATION)
            ):
                return GroupChange(
                    where, spans, rows, share, "ratio", old, new, None, None, verdict, True
                )
        return None
