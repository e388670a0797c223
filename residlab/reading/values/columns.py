"""What kind of column some cells are: numbers, dates or categories."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from residlab.reading.roles import names
from residlab.reading.sheet import Sheet
from residlab.reading.values import dates
from residlab.reading.values.numbers import Numbers, read_numbers
from residlab.reading.values.shapes import seems
from residlab.reading.values.spelling import spelling
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import mentions, words
from residlab.table import Column, Note

_FEW_LABELS = 20
_MOST_UNREADABLE = 0.1


def make_column(sheet: Sheet, name: str, notes: list[Note]) -> Column:
    cells = sheet.columns[name]
    if not isinstance(cells, Text):
        if cells.dtype.kind == "M":
            return Column(name, "date", dates.from_datetimes(cells))
        return _from_numbers(name, cells, sheet.decimals.get(name, 0))
    if not names.is_id(name) and (found := dates.read_dates(cells, sheet.style)):
        if found.guessed:
            notes.append(Note("date_order", {"column": name, "order": found.guessed}))
        return Column(name, "date", found.seconds, date_form=found.form)
    if (not cells.categorical or names.counts_time(name)) and seems(cells, spelling):
        numbers = read_numbers(cells, sheet.style)
        if _measure_something(name, cells, numbers):
            if unreadable := int(numbers.unreadable.sum()):
                notes.append(Note("unreadable_feature", {"column": name, "count": unreadable}))
            if numbers.doubt:
                notes.append(Note("mark_in_doubt", {"column": name}))
            return _from_numbers(name, numbers.values, 0)
    text = cells.tidied()
    if mentions(name, "time.date") and len(text.labels) > _FEW_LABELS and dates.seem_dates(text):
        notes.append(Note("dates_unread", {"column": name}))
    return Column(name, "category", text.codes, text.labels)


def _measure_something(name: str, text: Text, numbers: Numbers) -> bool:
    """As against labels that look like numbers: 01067, "$5", or 1, 2 and "3 or more"."""
    read, unreadable = np.count_nonzero(~np.isnan(numbers.values)), numbers.unreadable.sum()
    if not read or unreadable > _MOST_UNREADABLE * read:
        return False
    if numbers.code_like:
        return names.counts_time(name) or mentions(name, "time.date")
    if not unreadable and not numbers.unit:
        return True
    return not names.is_code(name) and len(text[:10_000].tidied().labels) > _FEW_LABELS


def _from_numbers(name: str, values: NDArray[Any], decimals: int) -> Column:
    if values.dtype.kind == "f" and np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    if names.names_a_moment(name):
        found = dates.from_numbers(values, named_date="time" not in words(name))
        if found is not None:
            return Column(name, "date", found.seconds, date_form=found.form)
    return Column(name, "number", values, counts_time=names.counts_time(name), decimals=decimals)


def is_whole(column: Column) -> bool:
    values = column.values
    return values.dtype.kind != "f" or not any(np.nansum(v % 1) for v in (values[:100], values))


def as_groups(column: Column) -> Column:
    """Numbers that only name groups."""
    codes, distinct = pd.factorize(column.values, sort=True)
    labels = [column.text(value) for value in distinct.tolist()]
    return Column(column.name, "category", codes.astype(np.int32), labels)
