"""Actual values from another table, joined on the columns that name the rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from residlab.errors import InputError
from residlab.keys import combined, stack
from residlab.reading.choices import Choices
from residlab.reading.messages import listed, quoted
from residlab.reading.roles import names
from residlab.reading.roles.backtest import FABLE_WINDOW
from residlab.reading.sheet import Cells, Sheet
from residlab.reading.values.columns import is_whole, make_column, missing, typed
from residlab.reading.values.dates import Dates, read_dates
from residlab.reading.values.numbers import read_numbers
from residlab.reading.values.text import PackedLabels, Text
from residlab.reading.vocabulary import is_named
from residlab.table import DAY, Column, History, Ints, Model, Note, Roles

Key = tuple[Column, Column]  # in the predictions, and in the actuals
# These tell apart several predictions of one actual value.
_REPEATERS = tuple(f"columns.{role}" for role in ("cutoff", "horizon", "ahead", "model", "fold"))
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Joined:
    sheet: Sheet  # the predictions' rows, with the actuals' columns beside them
    added: dict[str, Cells]  # those columns, with all their own rows
    keys: dict[str, Column]  # the actuals' side of each key, by the predictions' name for it

    def history(self, model: Model, roles: Roles, parts: list[Column]) -> History | None:
        """The actuals of every series that has a forecast. `parts` together name a series."""
        time, series = roles.time, roles.series
        if not time or model.actual_name not in self.added:
            return None
        if any(column.name not in self.keys for column in (time, *parts)):
            return None
        times = self.keys[time.name].values.astype(np.float64)
        codes: Ints = np.zeros(len(times), np.int32)
        if series:
            ours, theirs = _codes([(part, self.keys[part.name]) for part in parts])
            codes = _looked_up(theirs, ours, series.values)
        kept = (codes >= 0) & ~np.isnan(times)
        actual = read_numbers(self.added[model.actual_name]).values
        return History(codes[kept], times[kept], actual[kept])


def join(sheet: Sheet, actuals: Sheet, source: str, chosen: Choices) -> Joined:
    def found(*options: str) -> list[str]:
        return [name for written in chosen.of(*options) for name in sheet.spellings(written)]

    wanted = {sheet.find(n, "--id"): actuals.find(n, "--id in the actuals") for n in chosen["id"]}
    shared = {
        name: twin
        for name in sheet.columns
        if (twin := actuals.match(name)) and (names.is_id(name) or not names.role_of(name).side)
    }
    offered, instants = {}, {}
    for name, twin in (shared | wanted).items():
        sheet, offered[name], instants[name] = _aligned(sheet, name, actuals, twin)
    repeaters = [
        make_column(sheet, name, []).values
        for name in sheet.columns
        if is_named(name, *_REPEATERS) or name in (FABLE_WINDOW, *found("cutoff", "horizon"))
    ]
    picked = list(wanted) or _evident_keys(instants, found("series", "time"), repeaters)
    keys = [instants[name] for name in picked]
    ours, theirs = _codes(keys)
    _refuse_repeats(_with(ours, repeaters), [offered[name][0] for name in picked], "predictions")
    _refuse_repeats(theirs, [offered[name][1] for name in picked], "actuals")
    rows = _looked_up(ours, theirs, np.arange(len(theirs)))
    if not (rows >= 0).any():
        first, other = (_key_text([offered[name][side] for name in picked], 0) for side in (0, 1))
        raise InputError(
            f"No {listed(picked)} is in both files: the predictions start with {first} and the "
            f"actuals with {other}. Write the keys alike, or name another column with --id."
        )
    for name in instants.keys() - {*picked, *found("ignore")}:
        _refuse_other_dates(*instants[name], rows)
    added = _added(sheet, actuals.without((shared | wanted)[name] for name in picked), rows)
    facts = {
        "source": source,
        "keys": [name for name in picked if name not in found("ignore")],
        "matched": int(np.count_nonzero(rows >= 0)),
        "without_actual": int(np.count_nonzero(rows < 0)),
        "without_prediction": int(
            np.count_nonzero(np.bincount(rows + 1, minlength=len(theirs) + 1)[1:] == 0)
        ),
    }
    columns = sheet.columns | {name: _take(cells, rows) for name, cells in added.items()}
    whole = replace(sheet, columns=columns, repeats=sheet.repeats | actuals.repeats)
    own_keys = {name: offered[name][1] for name in picked}
    return Joined(whole.noting(Note("joined", facts)), added, own_keys)


def _aligned(sheet: Sheet, name: str, actuals: Sheet, twin: str) -> tuple[Sheet, Key, Key]:
    """Two columns on the predictions' clock, and as instants; the sheet with its dates settled."""
    raw = sheet.columns[name], actuals.columns[twin]
    ours, theirs = typed(name, raw[0], []), typed(twin, raw[1], [])
    if not (isinstance(ours, Dates) and isinstance(theirs, Dates)):
        key = make_column(sheet, name, []), make_column(actuals, twin, [])
        return sheet, key, key
    # One order of day and month serves both files; beside plainer dates, the one that matches.
    readings = [
        [dates]
        + [read_dates(cells, order) or dates for order in dates.rivals if isinstance(cells, Text)]
        for dates, cells in zip((ours, theirs), raw, strict=True)
    ]
    choices = [(one, other) for other in readings[1] for one in readings[0]]
    choices = [pair for pair in choices if pair[0].order == pair[1].order] or choices
    if len(choices) > 1:
        choices.sort(key=lambda pair: -np.isin(pair[0].seconds, pair[1].seconds).sum())
    ours, theirs = choices[0]
    if ours.order == theirs.order and not theirs.rivals:
        ours = replace(ours, rivals=())
    local = instants = ours.seconds, theirs.seconds
    if ours.offsets is not None and theirs.offsets is not None:
        instants = ours.seconds - ours.offsets, theirs.seconds - theirs.offsets
        local = ours.seconds, instants[1] + ours.offsets[np.nanargmin(instants[0])]
    shown, compared = (
        (Column(name, "date", a), Column(twin, "date", b)) for a, b in (local, instants)
    )
    return replace(sheet, columns=sheet.columns | {name: ours}), shown, compared


def _evident_keys(
    shared: dict[str, Key], named: Collection[str], repeaters: list[Ints]
) -> list[str]:
    """An id of both files; with their dates, and then their labels, where it repeats."""
    # Saved row numbers agree whether or not the rows do.
    usable = {name: key[0] for name, key in shared.items() if not names.is_index(name)}
    times = [name for name, column in usable.items() if column.kind == "date" or column.counts_time]
    ids = [
        n
        for n, c in usable.items()
        if n not in times and (n in named or (names.is_code(n) and is_whole(c)))
    ]
    ids.sort(key=lambda name: not names.is_id(name))
    labels = [
        n
        for n, c in usable.items()
        if n not in ids and (c.kind == "category" or names.is_cyclical(n))
    ]
    choices = [*([name] for name in ids), ids, ids + times, ids + times + labels]
    if not any(choices) and len(usable) == 1 and all(map(is_whole, usable.values())):
        choices = [list(usable)]
    if not any(choices):
        both = f"They share {listed(shared)}." if shared else "They share no column name."
        raise InputError(
            f"Cannot tell how to match the actuals to the predictions. {both} "
            "Name a column of both files with --id."
        )
    # An id that hardly ever repeats is the key, and its repeats are faults.
    for choice in filter(None, choices):
        ours, theirs = _codes([shared[name] for name in choice])
        # Horizons tell apart one series' rows too, and are no reason to leave out its dates.
        ours = _with(ours, repeaters) if set(times) <= set(choice) else ours
        counts = [np.bincount(codes + 1)[1:] for codes in (ours, theirs)]
        if all(np.count_nonzero(count) > _NEARLY_ALL * count.sum() for count in counts):
            return choice
    return choices[-1]


def _codes(keys: Sequence[Key]) -> tuple[Ints, Ints]:
    """Equal codes for equal keys across both tables; -1 where a key is missing."""
    stacked = [_stacked(*key) for key in keys]
    codes = combined([column.values for column in stacked])
    codes[np.logical_or.reduce([missing(column) for column in stacked])] = -1
    return codes[: len(keys[0][0].values)], codes[len(keys[0][0].values) :]


def _stacked(ours: Column, theirs: Column) -> Column:
    if isinstance(ours.labels, PackedLabels) and isinstance(theirs.labels, PackedLabels):
        # Millions of ids need not become Python's strings.
        both = Text.of_packed(np.concatenate([ours.labels.packed, theirs.labels.packed]))
        halves = zip((ours, theirs), np.split(both.codes, [len(ours.labels)]), strict=True)
        ours, theirs = (
            replace(
                column, values=np.append(codes, np.int32(-1))[column.values], labels=both.labels
            )
            for column, codes in halves
        )
    return (
        stack(ours, theirs) if ours.kind == theirs.kind else stack(*map(_unpadded, (ours, theirs)))
    )


def _unpadded(key: Column) -> Column:
    """A spreadsheet turns 007 into 7, so beside plain numbers they are the same key."""
    labels = [label.lstrip("0") or "0" if label.isdigit() else label for label in key.labels]
    return replace(key, labels=labels, decimals=0)


def _with(codes: Ints, others: list[Ints]) -> Ints:
    return np.where(codes < 0, -1, combined([codes, *others])) if others else codes


def _looked_up(wanted: Ints, codes: Ints, values: Ints) -> Ints:
    """The value beside each wanted code; -1 where there is none."""
    table = np.full(max(wanted.max(), codes.max()) + 2, -1)
    table[codes] = values
    table[-1] = -1  # a row without a key matches nothing
    return table[wanted]


def _refuse_repeats(codes: Ints, columns: list[Column], where: str) -> None:
    repeated = (np.bincount(codes + 1)[codes + 1] > 1) & (codes >= 0)
    if repeated.any():
        first, second = np.flatnonzero(codes == codes[repeated.argmax()])[:2]
        raise InputError(
            f"The key {listed(column.name for column in columns)} is repeated in the {where}: "
            f"rows {first + 1:,} and {second + 1:,} both have {_key_text(columns, int(first))}. "
            "Remove the duplicates, or name a unique column with --id."
        )


def _refuse_other_dates(ours: Column, theirs: Column, rows: Ints) -> None:
    """Last month's actuals have the same ids as this month's."""
    if ours.kind != theirs.kind or not (ours.kind == "date" or ours.counts_time):
        return
    one, other = ours.values, theirs.values[rows]
    if ours.kind == "date" and not all(np.nansum(values % DAY) for values in (one, other)):
        one, other = one // DAY, other // DAY
    if (differ := (rows >= 0) & (np.abs(one - other) > 0)).any():
        row = int(differ.argmax())
        raise InputError(
            f"The files disagree about {quoted(ours.name)}: row {row + 1:,} of the predictions has "
            f"{_key_text([ours], row)}, and its match {_key_text([theirs], rows[row])}. "
            "Give the actuals for the same dates, or --ignore a column that means something else."
        )


def _key_text(columns: list[Column], row: int) -> str:
    return listed(column.text(column.values[row]) for column in columns)


def _added(sheet: Sheet, actuals: Sheet, rows: Ints) -> dict[str, Cells]:
    """The actuals' columns to add. A name that both tables have keeps one column."""
    predicts = any(
        names.strength(name, "predicted") >= names.LIKELY or names.is_from_tool(name)
        for name in sheet.columns
    )
    alone = sum(not names.is_code(name) for name in sheet.columns) == 1
    added = {}
    for name, cells in actuals.columns.items():
        twin = sheet.match(name)
        if twin is None or (predicts and names.strength(twin, "predicted") < names.LIKELY):
            added[twin or name] = cells
        elif not predicts and not names.is_index(name):
            # A competition entry has the target's own name; a shared feature has its values too.
            ours, theirs = (
                read_numbers(c).values for c in (sheet.columns[twin], _take(cells, rows))
            )
            if alone or (np.abs(ours - theirs) > 0).any():
                added[twin + names.ACTUAL_SUFFIX] = cells
            elif names.strength(twin, "actual"):
                added[twin] = cells
    return added


def _take(cells: Cells, rows: Ints) -> Cells:
    taken, lost = cells[rows], rows < 0
    if isinstance(taken, Text):
        return replace(taken, codes=np.where(lost, -1, taken.codes))
    if isinstance(taken, Dates):
        return replace(taken, seconds=np.where(lost, np.nan, taken.seconds))
    return np.where(lost, np.nan, taken) if lost.any() else taken
