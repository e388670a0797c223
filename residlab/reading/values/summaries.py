"""Rows that are not data: totals, averages, units and footers."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from residlab.reading.sheet import Sheet, cell_text
from residlab.reading.values.numbers import Numbers
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import is_missing, known, words
from residlab.table import Floats, Rows

Statistics = Callable[[Floats], list[float]]
_LAST_ROWS = 12
_LONGEST_FIRST_GROUP = 50_000
_LONGEST_LABEL = 6  # words
_ROUNDING = 0.005  # totals are taken before the cells are rounded, or rounded themselves
_UNLABELLED = 2e-5  # without a label, only the numbers can tell


def summary_rows(sheet: Sheet, numbers: list[Numbers]) -> list[int]:
    """A row with all its numbers is a summary only if they are that statistic of the others."""
    search, end = _Search(sheet, numbers), len(sheet)
    with np.errstate(all="ignore"):
        start = int(end > 1 and search.is_wordy(0) and not search.is_wordy(end // 2))
        # The data ends before the last run of rows that have a summary's label or no numbers.
        body = end
        while body > max(start + 2, end - _LAST_ROWS) and (
            search.is_wordy(body - 1) or search.says(body - 1, "rows.total", "rows.statistic")
        ):
            body -= 1
        if search.is_wordy(body - 1):  # words all the way up: not a footer
            return []
        found = [*range(start), *search.subtotals(start, end)]
        data = (
            np.delete(np.arange(body), [row for row in found if row < body])
            if found[start:]
            else slice(start, body)
        )
        # Some of that run may be data, in a group called "Total".
        for row in range(body, end):
            spans = (data, slice(start, row))
            if search.is_wordy(row) or any(search.sums_up(row, rows) for rows in spans):
                found.append(row)
        if body - start > 2:
            if search.sums_up(body - 1, slice(start, body - 1)):
                found.append(body - 1)
            elif search.sums_up(start, slice(start + 1, body)):
                found.append(start)
    return sorted(set(found))


class _Search:
    def __init__(self, sheet: Sheet, numbers: list[Numbers]) -> None:
        self.columns, self.numbers = list(sheet.columns.values()), numbers
        self.targets = [found.values for found in numbers]

    def cells(self, row: int) -> list[str]:
        return [text for cells in self.columns if (text := cell_text(cells, row))]

    def says(self, row: int, *topics: str) -> bool:
        labels = (words(cells.cell(row)[:80]) for cells in self.columns if isinstance(cells, Text))
        return any(
            not known(*topics).isdisjoint((*label, "".join(label[:2])))  # as in R²
            for label in labels
            if len(label) <= _LONGEST_LABEL
        )

    def is_wordy(self, row: int) -> bool:
        """Words and no number where the actual and predicted values belong."""
        if not all(np.isnan(values[row]) for values in self.targets):
            return False
        cells = self.cells(row)
        if any(numbers.unreadable[row] for numbers in self.numbers):
            if row and len(cells) == len(self.columns):
                return False
            return len(cells) == 1 or not any(re.match(r"[-+]?\d", cell) for cell in cells)
        # Under the header: a ruled line, or words above digits, as units and an index's name are.
        if row == 0 and cells and not re.search(r"[0-9]", "".join(cells)):
            return all(re.fullmatch(r"[-:=]+", cell) for cell in cells) or any(
                not is_missing(cell_text(column, 0)) and cell_text(column, 1)[:1].isdigit()
                for column in self.columns
            )
        return len(cells) == 1 and bool(re.search(r"[^\W\d]:? .* |: ", cells[0]))

    def sums_up(self, row: int, rows: Rows) -> bool:
        incomplete = any(np.isnan(values[row]) for values in self.targets)
        if self.says(row, "rows.total", "rows.statistic"):
            return incomplete or self.equals(row, rows, _statistics, _ROUNDING)
        others = np.abs(self.targets[0][rows][:1000])
        gaps = len(others) >= 4 and len(self.cells(row)) < len(self.cells(abs(row - 1)))
        towering = len(others) >= 10 and abs(self.targets[0][row]) > np.fmax.reduce(others)
        if incomplete or not (gaps or towering):
            return False
        return self.equals(row, rows, lambda v: [v.mean()] * gaps, _UNLABELLED)

    def equals(self, row: int, rows: Rows, statistics: Statistics, tolerance: float) -> bool:
        """Whether each of this row's numbers is the sum of those rows, or one of the statistics."""
        fits = []
        for values in self.targets:
            others, value = values[rows], values[row]
            others = others[~np.isnan(others)] if np.isnan(others.sum()) else others
            if not len(others) or np.isnan(value):
                return False
            room = tolerance * abs(value)
            # Far from zero, every row is close to the mean: the spread is the yardstick there.
            misses = np.abs(np.array(statistics(others)) - value)
            fits.append(
                [
                    abs(others.sum() - value) < room,
                    *(misses < min(room, 30 * tolerance * others.std())),
                ]
            )
        return bool(np.all(fits, axis=0).any())

    def subtotals(self, start: int, end: int) -> Iterator[int]:
        """Labelled rows that sum the rows since the one before."""
        head = np.nan_to_num(self.targets[0][start : min(end, _LONGEST_FIRST_GROUP)])
        summing = np.abs(np.cumsum(head)[:-1] - head[1:]) < _ROUNDING * np.abs(head[1:])
        if any(
            self.says(start + 1 + i, "rows.total") for i in np.flatnonzero(summing)[:20].tolist()
        ):
            for row in range(start, end):
                if self.says(row, "rows.total") and self.equals(
                    row, slice(start, row), lambda v: [], _ROUNDING
                ):
                    start = row + 1
                    yield row


def _statistics(values: Floats) -> list[float]:
    variances = [values.var(), values.var() * len(values) / max(len(values) - 1, 1)]
    return [
        values.mean(),
        *np.quantile(values, [0, 0.5, 1]),
        len(values),
        *variances,
        *np.sqrt(variances),
    ]
