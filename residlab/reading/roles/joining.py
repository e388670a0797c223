"""Actual values from another table, joined on the columns that name the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.reading.messages import listed, quoted
from residlab.reading.roles import names
from residlab.reading.roles.models import numbers_in
from residlab.reading.sheet import Cells, Sheet, Style
from residlab.reading.values.columns import as_groups, is_whole, make_column
from residlab.reading.values.text import PackedLabels, Text, all_differ, factorize
from residlab.table import Column, Ints, Note

Key = tuple[Column, Column]  # in the predictions, and in the actuals


def join(
    sheet: Sheet, actuals: Sheet, wanted: Sequence[str], source: str
) -> tuple[Sheet, list[str]]:
    """The predictions' rows with the actuals' columns beside them, and those columns' names."""
    if wanted:
        found = [
            (sheet.find(name, "--id"), actuals.find(name, "--id in the actuals")) for name in wanted
        ]
        keys = [(make_column(sheet, a, []), make_column(actuals, b, [])) for a, b in found]
    else:
        keys = _evident_keys(sheet, actuals)
    ours, theirs = _codes(keys)
    for side, codes in enumerate((ours, theirs)):
        _refuse_repeats(codes, [key[side] for key in keys], ("predictions", "actuals")[side])
    row_of = np.full(max(ours.max(), theirs.max()) + 2, -1)
    row_of[theirs] = np.arange(len(theirs))
    row_of[-1] = -1  # a row without a key matches nothing
    rows = row_of[ours]
    matched = int(np.count_nonzero(rows >= 0))
    key_names = [key[0].name for key in keys]
    if not matched:
        first, other = (_key_text([key[side] for key in keys], 0) for side in (0, 1))
        raise InputError(
            f"No {listed(key_names)} is in both files: the predictions start with {first} and the "
            f"actuals with {other}. Write the keys alike, or name another column with --id."
        )
    added = _added_columns(sheet, actuals.without(key[1].name for key in keys), rows)
    facts = {
        "source": source,
        "keys": key_names,
        "matched": matched,
        "without_actual": len(sheet) - matched,
        "without_prediction": len(actuals) - matched,
    }
    joined = replace(sheet, columns=sheet.columns | added, repeats=sheet.repeats | actuals.repeats)
    return joined.noting(Note("joined", facts)), list(added)


def _added_columns(sheet: Sheet, actuals: Sheet, rows: Ints) -> dict[str, Cells]:
    """The actuals' columns, row for row. A name that both tables have keeps one column."""
    predicts = any(names.strength(name, "predicted") >= names.LIKELY for name in sheet.columns)
    added = {}
    for name, cells in actuals.columns.items():
        if isinstance(cells, Text) and actuals.style != sheet.style:
            cells = _in_own_style(actuals, name, sheet.style)
        cells, twin = _take(cells, rows), sheet.match(name)
        if twin is None:
            added[name] = cells
        elif predicts:
            if names.strength(twin, "predicted") < names.LIKELY:
                added[twin] = cells
        elif _is_predicted_by(sheet, twin, cells):
            added[twin + names.ACTUAL_SUFFIX] = cells
    return added


def _is_predicted_by(sheet: Sheet, name: str, cells: Cells) -> bool:
    """As a competition entry has the target's own name; a shared feature has its values too."""
    ours = numbers_in(sheet, name).values
    theirs = numbers_in(replace(sheet, columns={name: cells}), name).values
    alone = sum(not names.is_code(other) for other in sheet.columns) == 1
    return alone or bool((np.abs(ours - theirs) > 0).any())


def _in_own_style(actuals: Sheet, name: str, style: Style) -> Cells:
    """Numbers that the predictions' way of writing would misread are read here."""
    if make_column(actuals, name, []).kind != "number":
        return actuals.columns[name]
    numbers = numbers_in(actuals, name)
    if numbers.doubt:
        raise InputError(f"In the actuals, {quoted(numbers.doubt)} could be read in two ways.")
    later = numbers_in(replace(actuals, style=style), name)
    same = not later.doubt and np.array_equal(numbers.values, later.values, equal_nan=True)
    return actuals.columns[name] if same else numbers.values


def _take(cells: Cells, rows: Ints) -> Cells:
    if isinstance(cells, Text):
        return Text(np.where(rows >= 0, cells.codes[rows], -1), cells.labels)
    if (rows >= 0).all():
        return cells[rows]
    return np.where(
        rows >= 0, cells[rows], np.datetime64("NaT", "s") if cells.dtype.kind == "M" else np.nan
    )


def _evident_keys(sheet: Sheet, actuals: Sheet) -> list[Key]:
    """An id of both files; with their dates, and then their labels, where it repeats."""
    shared = {name: twin for name in sheet.columns if (twin := actuals.match(name))}
    keys = [
        (make_column(sheet, name, []), make_column(actuals, twin, []))
        for name, twin in shared.items()
        # Saved row numbers agree whether or not the rows do.
        if not names.is_index(name) and (names.is_id(name) or not names.role_of(name).side)
    ]
    ids = [key for key in keys if names.is_code(key[0].name) and is_whole(key[0])]
    times = [key for key in keys if key[0].kind == "date" or key[0].counts_time]
    labels = [key for key in keys if key[0].kind == "category" and key not in ids]
    cycles = [key for key in keys if names.is_cyclical(key[0].name) and key not in labels]
    ids.sort(key=lambda key: not names.is_id(key[0].name))
    choices = [*([key] for key in ids), ids, ids + times, ids + times + labels + cycles]
    if not any(choices) and len(keys) == 1 and all(map(is_whole, keys[0])):
        choices = [keys]
    choices = [choice for choice in choices if choice]
    if not choices:
        both = f"They share {listed(shared)}." if shared else "They share no column name."
        raise InputError(
            f"Cannot tell how to match the actuals to the predictions. {both} "
            "Name a column of both files with --id."
        )
    # An id that hardly ever repeats is the key, and its repeats are faults.
    for choice in choices:
        present = [codes[codes >= 0] for codes in _codes(choice)]
        if all(map(all_differ, present)):
            return choice
        if all(len(np.unique(codes)) > 0.9 * len(codes) for codes in present):
            return choice
    return choices[-1]


def _codes(keys: list[Key]) -> tuple[Ints, Ints]:
    """Equal codes for equal keys across both tables; -1 where a key is missing."""
    combined = _key_codes(*keys[0])
    for key in keys[1:]:
        codes = _key_codes(*key)
        missing = (combined < 0) | (codes < 0)
        combined = pd.factorize(combined.astype(np.int64) * (codes.max() + 2) + codes)[0]
        combined[missing] = -1
    count = len(keys[0][0].values)
    return combined[:count], combined[count:]


def _key_codes(ours: Column, theirs: Column) -> Ints:
    if {ours.kind, theirs.kind} == {"number", "category"}:
        ours, theirs = _unpadded(ours), _unpadded(theirs)
    if "category" not in (ours.kind, theirs.kind):
        return pd.factorize(np.concatenate([ours.values, theirs.values]))[0]
    groups = [
        c if c.kind == "category" else as_groups(replace(c, decimals=0)) for c in (ours, theirs)
    ]
    first, second = (Text(column.values, column.labels) for column in groups)
    if isinstance(first.labels, PackedLabels) and isinstance(second.labels, PackedLabels):
        codes = factorize(np.concatenate([first.packed(), second.packed()]))[0]
    else:
        codes = pd.factorize(np.array([*first.labels, *second.labels], dtype=object))[0]
    split = len(first.labels)
    return np.concatenate([first.spread(codes[:split], -1), second.spread(codes[split:], -1)])


def _unpadded(key: Column) -> Column:
    """A spreadsheet turns 007 into 7, so beside plain numbers they are the same key."""
    if key.kind != "category":
        return key
    return replace(key, labels=[x.lstrip("0") or "0" if x.isdigit() else x for x in key.labels])


def _refuse_repeats(codes: Ints, columns: list[Column], where: str) -> None:
    repeated = (np.bincount(codes + 1)[codes + 1] > 1) & (codes >= 0)
    if repeated.any():
        first, second = np.flatnonzero(codes == codes[repeated.argmax()])[:2]
        raise InputError(
            f"The key {listed(column.name for column in columns)} is repeated in the {where}: "
            f"rows {first + 1:,} and {second + 1:,} both have {_key_text(columns, first)}. "
            "Remove the duplicates, or name a unique column with --id."
        )


def _key_text(columns: list[Column], row: int) -> str:
    return listed(column.text(column.values[row]) for column in columns)
