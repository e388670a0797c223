"""Which row of the baseline is which row of the candidate."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from residlab.analysis.comparison.results import Basis
from residlab.analysis.stats.arrays import correlation, glance
from residlab.analysis.stats.rounding import Grid
from residlab.keys import Keys, Links, stack, stack_shared
from residlab.table import Column, Floats, Ints, Mask, Model, Table

# How much of the way from chance to full agreement the actuals must go.
AGREEMENT_BY_ID = 0.5
AGREEMENT_BY_POSITION = 0.9
ALIKE, FEWEST_TO_RECOGNISE = 0.6, 20  # a correlation or a share, and the distinct values for it
LEAST_OVERLAP = 0.1
MOST_KEY_COLUMNS = 8
# With this many distinct actuals, they alone show that two files are unrelated.
MANY_VALUES = 10_000
# A column that costs more of the matches than this was itself changed.
MOST_MATCHES_LOST = 0.2


@dataclass(frozen=True, eq=False)
class Match:
    by: Basis
    keys: tuple[str, ...]
    old: Ints  # positions among the data rows, pair by pair
    new: Ints
    revised: Mask  # pairs with two different actuals


class Matcher:
    """Matches two tables' rows, given a model of one target in each."""

    def __init__(self, old: Table, new: Table, old_model: Model, new_model: Model) -> None:
        self.old, self.new, self.models = old, new, (old_model, new_model)
        self.old_actual, self.new_actual = old_model.actual, new_model.actual
        self.grid = Grid(self.old_actual, self.new_actual)

    def match(self) -> Match | None:
        """The first way that leaves no actual in dispute, or else the best; None if none holds.

        Ids come first but are not taken on trust: a reset index numbers other rows alike.
        """
        best = None
        for match in self._attempts():
            if match is None:
                continue
            agreed, disputed = np.sum(~match.revised), np.sum(match.revised)
            if best is None or agreed > len(best.new) - np.sum(best.revised) / 2:
                best = match
                if not disputed:
                    break
        return best

    def _attempts(self) -> Iterator[Match | None]:
        every = np.arange(len(self.new))
        for ids in self._ids:
            if np.array_equal(ids.values[: len(self.old)], ids.values[len(self.old) :]):
                yield self._checked("id", (ids.name,), (every, every), AGREEMENT_BY_POSITION)
        yield self._by_id()
        if np.all(self.new_actual[1:] >= self.new_actual[:-1]):
            # Sorted files agree by position even when tied rows have changed places.
            yield self._by_values()
        if len(self.old) == len(self.new):
            yield self._checked("position", (), (every, every), AGREEMENT_BY_POSITION)
        yield self._by_values()
        yield self._by_columns()

    @cached_property
    def _ids(self) -> list[Column]:
        old, new = self.old.ids, self.new.ids
        return [] if old is None or new is None else [stack(old, new)]

    def _by_id(self) -> Match | None:
        """By the id, joined by dates for as long as it repeats; or by a date that never does."""
        roles = self.new.roles
        dates = [c for c in self.new.features if c.kind == "date" or c.counts_time]
        places = filter(
            None, [roles.series, roles.time, roles.horizon] if roles.is_backtest else dates
        )
        keys, names = None, []
        for column in (*self._ids, *stack_shared(self.old.features, places)):
            values, rows = column.values, len(self.old)
            keys = Keys.of(values, rows) if keys is None else keys.refined(values)
            names.append(column.name)
            if keys.unique:
                return self._checked("id", tuple(names), keys.join(), AGREEMENT_BY_ID)
        return None

    def _checked(self, by: Basis, keys: tuple[str, ...], links: Links, need: float) -> Match | None:
        old, new = self.old_actual[links[0]], self.new_actual[links[1]]
        known = ~(np.isnan(old) | np.isnan(new))
        revised = known & ~self.grid.agree(old, new)
        if not known.any():
            return None
        if revised.any():
            by_chance = self.grid.agree(
                np.random.default_rng(0).permutation(old[known]), new[known]
            )
            if revised.sum() > (1 - need) * np.sum(~by_chance) and not self._same_cases(links):
                return None
        return Match(by, keys, *links, revised)

    def _same_cases(self, links: Links) -> bool:
        """Despite other actuals: the predictions are the same, or they and the misses are alike."""
        pairs = [(model, glance(rows)) for model, rows in zip(self.models, links, strict=True)]
        known = np.logical_and.reduce(
            [np.isfinite(m.actual[at] - m.predicted[at]) for m, at in pairs]
        )
        predicted = [model.predicted[at[known]] for model, at in pairs]
        residual = [model.actual[at[known]] - model.predicted[at[known]] for model, at in pairs]
        if len(np.unique(predicted[0])) < FEWEST_TO_RECOGNISE:
            return False
        if self.new.roles.time is None and np.mean(predicted[0] == predicted[1]) > ALIKE:
            return True
        is_copied = np.mean(residual[1] == 0) > ALIKE
        return correlation(*predicted) > ALIKE and (is_copied or correlation(*residual) > ALIKE)

    def _by_columns(self) -> Match | None:
        """By the other columns alone, for reordered rows whose actuals were changed."""
        keys: Keys | None = None
        names: list[str] = []
        for column in stack_shared(self.old.features, self.new.features[:MOST_KEY_COLUMNS]):
            finer = keys.refined(column.values) if keys else Keys.of(column.values, len(self.old))
            if finer.unmatched > MOST_MATCHES_LOST * min(len(self.old), len(self.new)):
                return None
            keys, names = finer, [*names, column.name]
            if keys.unique:
                return self._checked("columns", tuple(names), keys.join(), AGREEMENT_BY_POSITION)
        return None

    def _by_values(self) -> Match | None:
        """By the actual, and by other columns while it ties."""
        old, new = (np.flatnonzero(~np.isnan(a)) for a in (self.old_actual, self.new_actual))
        actual = self.old_actual[old], self.new_actual[new]
        keys = Keys.of(self.grid.round(np.concatenate(actual)), len(old))
        if keys.matches < LEAST_OVERLAP * min(len(old), len(new)):
            return None
        if (
            keys.distinct > MANY_VALUES
            and _beyond_chance(keys) is None
            and keys.unmatched > 0.8 * keys.shuffled().unmatched
        ):
            return None
        finer, names = self._break_ties(keys, np.concatenate([old, new + len(self.old)]))
        links = _in_order(finer) or _beyond_chance(finer)
        if links is None:  # among many rounded values, a changed column can pass for a key
            links, names = _in_order(keys), ()
        if links is None:
            return None
        links = _with_near_misses(links, *actual, self.grid)
        return Match("values", names, old[links[0]], new[links[1]], np.zeros(len(links[0]), bool))

    def _break_ties(self, keys: Keys, rows: Ints) -> tuple[Keys, tuple[str, ...]]:
        exact_first = sorted(self.new.features, key=lambda column: column.kind == "number")
        # Where one actual dominates, even a mere row number would keep most of the matches.
        may_lose = MOST_MATCHES_LOST * (1 - keys.coincidence)
        names: list[str] = []
        for column in (
            *self._ids,
            *stack_shared(self.old.features, exact_first[:MOST_KEY_COLUMNS]),
            Column("", "number", np.concatenate([model.predicted for model in self.models])),
        ):
            if keys.unique:
                break
            values = column.values[rows]
            if column.kind == "number" and values.dtype.kind == "f":
                values = Grid(values[: len(keys.old)], values[len(keys.old) :]).round(values)
            finer = keys.refined(values)
            unchanged = finer.matches >= (1 - may_lose) * keys.matches
            if unchanged and finer.distinct > keys.distinct:
                keys = finer
                names += filter(None, [column.name])
        return keys, tuple(names)


def _in_order(keys: Keys) -> Links | None:
    """Even a few-valued actual identifies rows, when a long run of them keeps its order."""
    shorter, longer = sorted((len(keys.old), len(keys.new)))
    if (
        keys.unique
        or keys.unmatched
        or shorter < max(50, min(1.4 * keys.coincidence, 0.7) * longer)
    ):
        return None
    return keys.join_in_order()


def _beyond_chance(keys: Keys) -> Links | None:
    """Fresh samples share rounded values too, so far more must match than would for them."""
    rows = min(len(keys.old), len(keys.new))
    if keys.distinct < min(50, rows / 2):
        return None
    if keys.unique and not keys.unmatched and len(keys.old) == len(keys.new):
        return keys.join()
    shuffled = keys.shuffled()
    nearly_all = shuffled.unmatched >= 2 * keys.unmatched + 2 * shuffled.unmatched**0.5 + 1
    # A shuffle parts half of the true pairs, and leaves as many coincidences.
    mostly_true = keys.matches >= 1.6 * shuffled.matches + 2 * shuffled.matches**0.5 + 1
    return keys.join() if nearly_all or mostly_true else None


def _with_near_misses(links: Links, old: Floats, new: Floats, grid: Grid) -> Links:
    """Adds the rows that rounding or a changed cell kept apart, if that explains nearly all."""
    old_left, new_left = _unlinked(old, links[0]), _unlinked(new, links[1])
    olds, news = old[old_left].tolist(), new[new_left].tolist()
    reach = ((0.3 if grid.rounded_alike else 3.5) * grid.step(new[new_left])).tolist()
    pairs = []
    i = j = 0
    while i < len(olds) and j < len(news):
        if abs(olds[i] - news[j]) <= reach[j]:
            pairs.append((old_left[i], new_left[j]))
            i, j = i + 1, j + 1
        elif olds[i] < news[j]:
            i += 1
        else:
            j += 1
    if not pairs or len(pairs) < 0.9 * min(len(olds), len(news)):
        return links
    old_extra, new_extra = np.array(pairs).T
    return np.append(links[0], old_extra), np.append(links[1], new_extra)


def _unlinked(actual: Floats, linked: Ints) -> Ints:
    """In the order of their actuals."""
    left = np.delete(np.arange(len(actual)), linked)
    return left[np.argsort(actual[left])]
