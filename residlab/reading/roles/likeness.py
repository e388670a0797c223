"""What the values say, where names leave doubt. Judged on a sample of the rows."""

import numpy as np
import pandas as pd

from residlab.reading.sheet import Sheet
from residlab.reading.values.numbers import read_numbers
from residlab.reading.values.shapes import seems
from residlab.reading.values.spelling import spelling
from residlab.reading.values.text import Text
from residlab.table import Floats

_SAMPLED_ROWS = 1000
# Misses, as multiples of those of always guessing the median.
CLOSE, TRACKING, GUESSING, SAME_SCALE = 0.5, 0.9, 1.15, 3
_LARGEST = 1e300  # leaves room for sums and differences


class Likeness:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._rows = slice(None, None, len(sheet) // _SAMPLED_ROWS + 1)
        self._samples: dict[str, Floats] = {}
        self._misses: dict[tuple[str, str], float] = {}

    def is_numeric(self, name: str) -> bool:
        cells = self._sheet.columns[name]
        if isinstance(cells, Text):
            return seems(cells, spelling) and bool(np.isfinite(self.sample(name)).any())
        return isinstance(cells, np.ndarray)

    def is_flat(self, name: str) -> bool:
        """Empty or constant, as a broken model's column is."""
        cells = self._sheet.columns[name][self._rows]
        if isinstance(cells, Text):
            return len(cells.tidied().labels) < 2
        return pd.Series(self.sample(name)).nunique() < 2

    def sample(self, name: str) -> Floats:
        if name not in self._samples:
            cells = self._sheet.columns[name][self._rows]
            values = read_numbers(cells.tidied() if isinstance(cells, Text) else cells).values
            self._samples[name] = values.clip(-_LARGEST, _LARGEST)
        return self._samples[name]

    def complete(self, *names: str) -> Floats:
        """A row for each column, without the cases that any of them lacks."""
        samples = np.array([self.sample(name) for name in names])
        return samples[:, ~np.isnan(samples).any(axis=0)]

    def miss(self, actual: str, predicted: str) -> float:
        """The usual miss, as a multiple of that of always guessing the median actual."""
        if (actual, predicted) not in self._misses:
            truth, guess = self.complete(actual, predicted)
            spread = _usual(truth - np.sort(truth)[len(truth) // 2]) if len(truth) else 0
            self._misses[actual, predicted] = _usual(truth - guess) / spread if spread else np.inf
        return self._misses[actual, predicted]

    def tracks(self, actual: str, predicted: str) -> bool:
        return self.miss(actual, predicted) < TRACKING

    def shares_scale(self, actual: str, predicted: str) -> bool:
        """As even a poor model does."""
        miss = self.miss(actual, predicted)
        if not GUESSING < miss < SAME_SCALE:
            return miss <= GUESSING
        sizes = [_usual(values) for values in self.complete(actual, predicted)]
        return max(sizes) < 5 * min(sizes)

    def straddles(self, actual: str, predicted: str) -> bool:
        """Whether the misses fall on both sides, as a fitted model's do."""
        truth, guess = self.complete(actual, predicted)
        return bool(max(np.mean(truth > guess), np.mean(truth < guess)) < 0.8)

    def is_difference(self, residual: str, actual: str, predicted: str) -> bool:
        saved, truth, guess = self.complete(residual, actual, predicted)
        gaps = np.abs(np.abs(truth - guess) - np.abs(saved))
        return bool(np.count_nonzero(gaps <= 0.02 * np.abs(saved)) > 0.8 * len(saved))

    def is_error_of(self, name: str, actual: str, predicted: str) -> bool:
        """Whether it ranks the rows as the error does: signed or not, absolute or relative."""
        saved, truth, guess = self.complete(name, actual, predicted)
        with np.errstate(all="ignore"):
            signed = np.array([truth - guess, (truth - guess) / truth, (truth - guess) / guess])
        ranks = np.argsort(np.argsort([saved, *signed, *np.abs(signed)], kind="stable"))
        return len(np.unique(saved)) > 2 and bool(
            np.abs(np.atleast_2d(np.corrcoef(ranks))[0, 1:]).max() > 0.95
        )


def _usual(values: Floats) -> float:
    """The mean size, without the largest few, which may be totals or typos."""
    sizes = np.sort(np.abs(values))
    return float(sizes[: len(sizes) - len(sizes) // 20].mean() or sizes.mean())
