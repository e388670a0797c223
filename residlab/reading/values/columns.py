"""What kind of column some cells are: numbers, dates or categories."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.reading.roles import names
from residlab.reading.sheet import Cells, Sheet
from residlab.reading.values import dates
from residlab.reading.values.dates import Dates
from residlab.reading.values.numbers import Numbers, finite, read_numbers
from residlab.reading.values.shapes import seems
from residlab.reading.values.spelling import spelling
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import mentions, words
from residlab.table import DAY, Column, Note

_FEW_LABELS = 20
_MOST_UNREADABLE = 0.1
_LONGEST_LOG = 25 * 365 * DAY  # durations that pass for Unix times spread over far longer


def make_column(sheet: Sheet, name: str, notes: list[Note]) -> Column:
    cells = typed(name, sheet.columns[name], notes)
    if isinstance(cells, Dates):
        if cells.rivals:
            notes.append(Note("date_order", {"column": name, "order": cells.order}))
        return Column(name, "date", cells.seconds, date_form=cells.form)
    if isinstance(cells, Text):
        return Column(name, "category", cells.codes, cells.labels)
    decimals = sheet.decimals.get(name, 0)
    return Column(name, "number", cells, counts_time=names.counts_time(name), decimals=decimals)


def typed(name: str, cells: Cells, notes: list[Note]) -> Cells:
    """Dates, numbers that are never infinite, or tidy labels."""
    if isinstance(cells, Dates):
        return cells
    if not isinstance(cells, Text):
        return _as_moments(name, cells) or finite(cells)
    if not names.is_id(name) and (found := dates.read_dates(cells)):
        return found
    if (not cells.categorical or names.counts_time(name)) and seems(cells, spelling):
        numbers = read_numbers(cells)
        if _measure_something(name, cells, numbers):
            if unreadable := int(numbers.unreadable.sum()):
                notes.append(Note("unreadable_feature", {"column": name, "count": unreadable}))
            if numbers.doubt:
                notes.append(Note("mark_in_doubt", {"column": name}))
            return typed(name, numbers.values, notes)
    text = cells.tidied()
    if mentions(name, "time.date") and len(text.labels) > _FEW_LABELS and dates.seem_dates(text):
        notes.append(Note("dates_unread", {"column": name}))
    return text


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


def _as_moments(name: str, values: NDArray[Any]) -> Dates | None:
    found = dates.from_numbers(finite(values)) if names.names_a_moment(name) else None
    if found is None or "time" not in words(name):
        return found
    # A "time" may be a duration, so it must look like the times of a log.
    plausible = np.nanmax(found.seconds) - np.nanmin(found.seconds) < _LONGEST_LOG
    return found if plausible and found.form != "spreadsheet" else None


def is_whole(column: Column) -> bool:
    values = column.values
    return values.dtype.kind != "f" or not any(np.nansum(v % 1) for v in (values[:100], values))


def missing(column: Column) -> NDArray[np.bool_]:
    return column.values < 0 if column.kind == "category" else np.isnan(column.values)
