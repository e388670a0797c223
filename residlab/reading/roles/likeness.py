"""What the values say, where names leave doubt. Judged on a sample of the rows."""

from __future__ import annotations

import numpy as np

from residlab.reading.sheet import Sheet
from residlab.reading.values.numbers import read_numbers
from residlab.reading.values.shapes import seems
from residlab.reading.values.spelling import spelling
from residlab.reading.values.text import Text
from residlab.table import Floats

_SAMPLED_ROWS = 1000


class Likeness:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._rows = slice(None, None, len(sheet) // _SAMPLED_ROWS + 1)
        self._samples: dict[str, Floats] = {}

    def is_numeric(self, name: str) -> bool:
        cells = self._sheet.columns[name]
        if isinstance(cells, Text):
            return seems(cells, spelling) and bool(np.isfinite(self._sample(name)).any())
        return cells.dtype.kind != "M"

    def _sample(self, name: str) -> Floats:
        if name not in self._samples:
            cells = self._sheet.columns[name][self._rows]
            if isinstance(cells, Text):
                cells = read_numbers(cells.tidied(), self._sheet.style).values
            self._samples[name] = cells.astype(np.float64)
        return self._samples[name]

    def _both(self, one: str, other: str) -> tuple[Floats, Floats]:
        first, second = self._sample(one), self._sample(other)
        usable = np.isfinite(first) & np.isfinite(second)
        return first[usable], second[usable]

    def miss(self, actual: str, predicted: str) -> float:
        """The usual miss, as a multiple of that of always guessing the median actual."""
        truth, guess = self._both(actual, predicted)
        if len(truth) < 2:
            return np.inf
        with np.errstate(all="ignore"):
            missed, spread = _usual(truth - guess), _usual(truth - np.median(truth))
        return missed / spread if spread else np.inf

    def tracks(self, actual: str, predicted: str) -> bool:
        return self.miss(actual, predicted) < 0.9

    def shares_scale(self, actual: str, predicted: str) -> bool:
        """As even a poor model does."""
        return self.miss(actual, predicted) < 3 and self._is_near(actual, predicted)

    def straddles(self, actual: str, predicted: str) -> bool:
        """Whether the misses fall on both sides, as a fitted model's do."""
        truth, guess = self._both(actual, predicted)
        return bool(max(np.mean(truth > guess), np.mean(truth < guess)) < 0.8)

    def _is_near(self, actual: str, predicted: str) -> bool:
        sizes = [_usual(values) for values in self._both(actual, predicted)]
        return max(sizes) < 5 * min(sizes) or self.miss(actual, predicted) < 1.2

    def is_difference(self, residual: str, actual: str, predicted: str) -> bool:
        saved, truth, guess = map(self._sample, (residual, actual, predicted))
        with np.errstate(all="ignore"):
            gap = np.abs(np.abs(truth - guess) - np.abs(saved))
            return bool(np.mean(gap <= 0.02 * np.abs(saved)) > 0.8)


def _usual(values: Floats) -> float:
    """The mean size, without the largest few, which may be totals or typos."""
    sizes = np.sort(np.abs(values))
    return float(sizes[: len(sizes) - len(sizes) // 20].mean())
