"""Rows that are not data: totals, averages, units and footers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from residlab.reading.sheet import Sheet, cell_text
from residlab.reading.values.numbers import Numbers
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import is_missing, known, mentions, words
from residlab.table import Floats

_LAST_ROWS = 12
_LONGEST_FIRST_GROUP = 50_000
_ROUNDING = 0.005  # totals are taken before the cells are rounded, or rounded themselves
_UNLABELLED = 2e-5  # without a label, only the numbers can tell
Statistic = Callable[[Floats], Any]


def _sample_variance(values: Floats) -> float:
    return float(values.var()) * len(values) / max(len(values) - 1, 1)


_STATISTICS: tuple[Statistic, ...] = (
    *(np.sum, np.mean, np.median, np.min, np.max, len),
    *(np.std, np.var, _sample_variance, lambda values: _sample_variance(values) ** 0.5),
)


class _Search:
    def __init__(self, sheet: Sheet, numbers: list[Numbers]) -> None:
        self.sheet, self.numbers = sheet, numbers
        self.targets = [found.values for found in numbers]
        self.texts = [cells for cells in sheet.columns.values() if isinstance(cells, Text)]

    def says(self, row: int, topic: str) -> list[Text]:
        """The columns in which this row has a short label with such a word."""
        labelled = ((text, text.cell(row)[:80]) for text in self.texts)
        return [
            text
            for text, cell in labelled
            if len(words(cell)) < 7
            and (mentions(cell, topic) or "".join(words(cell)[:2]) in known(topic))  # as in R²
        ]

    def says_alone(self, row: int, topic: str) -> bool:
        """A label such as "Average" is a group's name when many rows have it."""
        nearby = slice(max(row - 2000, 0), row + 2000)
        for text in self.says(row, topic):
            label = text.cell(row)
            if sum(text.labels[code] == label for code in text.codes[nearby] if code >= 0) == 1:
                return True
        return False

    def equals(self, row: int, rows: slice, statistic: Statistic, tolerance: float) -> bool:
        """Whether every target that this row gives is that statistic of those rows."""
        given = [values for values in self.targets if not np.isnan(values[row])]
        for values in given:
            others = values[rows]
            others = others[~np.isnan(others)] if np.isnan(others.sum()) else others
            miss = abs(statistic(others) - values[row]) if len(others) else np.inf
            if not miss < tolerance * abs(values[row]):
                return False
            # Far from zero, every row is close to the mean: the spread is the yardstick there.
            if statistic is not np.sum and not miss <= 30 * tolerance * others.std():
                return False
        return bool(given)

    def blanks(self, row: int) -> int:
        return sum(not cell_text(cells, row) for cells in self.sheet.columns.values())

    def is_wordy(self, row: int) -> bool:
        """Words and no number where the actual and predicted values belong."""
        if not all(np.isnan(values[row]) for values in self.targets):
            return False
        cells = [text for c in self.sheet.columns.values() if (text := cell_text(c, row))]
        if any(numbers.unreadable[row] for numbers in self.numbers):
            if row and len(cells) == len(self.sheet.columns):
                return False
            return len(cells) == 1 or not any(re.match(r"[-+]?\d", cell) for cell in cells)
        if row == 0 and cells and self._continues_header(cells):
            return True
        return len(cells) == 1 and bool(re.search(r"[^\W\d]:? .* |: ", cells[0]))

    def _continues_header(self, cells: list[str]) -> bool:
        """A ruled line, or words where the next row has digits: units, or an index's name."""
        if all(re.fullmatch(r"[-:=]+", cell) for cell in cells):
            return True
        return not re.search(r"[0-9]", "".join(cells)) and any(
            not is_missing(cell_text(column, 0)) and cell_text(column, 1)[:1].isdigit()
            for column in self.sheet.columns.values()
        )

    def sums_up(self, row: int, rows: slice) -> bool:
        incomplete = any(np.isnan(values[row]) for values in self.targets)
        if self.says_alone(row, "rows.total"):
            labels = (set(words(text.cell(row))) for text in self.says(row, "rows.total"))
            if row > 0 and any(label <= known("rows.total", "rows.filler") for label in labels):
                return True
        elif not self.says_alone(row, "rows.statistic"):
            return not incomplete and self.sums_up_unlabelled(row, rows)
        return incomplete or any(self.equals(row, rows, way, _ROUNDING) for way in _STATISTICS)

    def sums_up_unlabelled(self, row: int, rows: slice) -> bool:
        others = np.abs(self.targets[0][rows][:1000])
        gaps = self.blanks(row) > max(self.blanks(rows.start), self.blanks(rows.stop - 1))
        gaps = gaps and len(others) >= 4
        if gaps and self.equals(row, rows, np.mean, _UNLABELLED):
            return True
        towering = len(others) >= 10 and abs(self.targets[0][row]) > np.fmax.reduce(others)
        return bool(gaps or towering) and self.equals(row, rows, np.sum, _UNLABELLED)

    def subtotals(self, start: int, end: int) -> Iterator[int]:
        """Labelled rows that sum the rows since the one before."""
        head = np.nan_to_num(self.targets[0][start : min(end, _LONGEST_FIRST_GROUP)])
        summing = np.abs(np.cumsum(head)[:-1] - head[1:]) < _ROUNDING * np.abs(head[1:])
        if any(self.says(start + 1 + i, "rows.total") for i in np.flatnonzero(summing)[:20]):
            for row in range(start, end):
                labelled = self.says(row, "rows.total")
                if labelled and self.equals(row, slice(start, row), np.sum, _ROUNDING):
                    start = row + 1
                    yield row


def summary_rows(sheet: Sheet, numbers: list[Numbers]) -> list[int]:
    search = _Search(sheet, numbers)
    start, end = 0, len(sheet)
    with np.errstate(all="ignore"):
        if end > 1 and search.is_wordy(0) and not search.is_wordy(end // 2):
            start = 1
        # The data ends before the last run of rows that have a summary's label or no numbers.
        body = end
        while body > max(start + 2, end - _LAST_ROWS) and (
            search.is_wordy(body - 1)
            or search.says_alone(body - 1, "rows.total")
            or search.says_alone(body - 1, "rows.statistic")
        ):
            body -= 1
        if search.is_wordy(body - 1):  # words all the way up: not a footer
            return []
        found = [*range(start), *search.subtotals(start, end)]
        data = slice(start, body)
        found += [r for r in range(body, end) if search.is_wordy(r) or search.sums_up(r, data)]
        if body - start > 2:
            if search.sums_up(body - 1, slice(start, body - 1)):
                found.append(body - 1)
            elif search.sums_up(start, slice(start + 1, body)):
                found.append(start)
    return sorted(set(found))
