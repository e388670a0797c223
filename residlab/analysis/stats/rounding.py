"""Whether two files hold the same numbers, when one may have kept fewer digits."""

import numpy as np

from residlab.analysis.stats.arrays import glance
from residlab.table import Floats, Mask

MOST_DIGITS = 12  # past these, parsers disagree
FLOAT32_DIGITS = 6
# A grid from lost significant digits is never coarser than this share of the values' spread.
OF_SPREAD = 0.01


class Grid:
    """The precision that two copies of a column have in common."""

    def __init__(self, old: Floats, new: Floats) -> None:
        seen = [values[np.isfinite(values)] for values in (glance(old), glance(new))]
        finer, self._decimal_step = sorted(map(_decimal_step, seen))
        self.rounded_alike = finer == self._decimal_step > 0
        fewest, most = sorted(map(_significant_digits, seen))
        self._digits = fewest if fewest == most else min(fewest, FLOAT32_DIGITS)
        low, high = np.quantile(seen[1], (0.02, 0.98)) if len(seen[1]) else (0.0, 0.0)
        self._coarsest = float(_magnitude(np.array(OF_SPREAD * high - OF_SPREAD * low)))

    def step(self, values: Floats) -> Floats:
        significant = _magnitude(values) * 10.0 ** (1 - self._digits)
        finest = _magnitude(values) * 1e-15
        return np.fmax(np.clip(self._coarsest, finest, significant), self._decimal_step)

    def round(self, values: Floats) -> Floats:
        step = self.step(values)
        return np.rint(values / step) * step + 0.0  # so that -0.0 is 0.0

    def agree(self, old: Floats, new: Floats) -> Mask:
        same: Mask = old == new
        rest = np.flatnonzero(~same)
        same[rest] = np.abs(old[rest] / 2 - new[rest] / 2) <= 0.3 * self.step(new[rest])
        return same


def _magnitude(values: Floats) -> Floats:
    """The power of ten at or below each value."""
    return 10.0 ** np.floor(np.log10(np.fmax(np.abs(values), 1e-290)))


def _whole(values: Floats) -> bool:
    return bool(np.all(np.abs(values - np.rint(values)) <= 1e-14 * np.abs(values)))


def _decimal_step(values: Floats) -> float:
    """1 for whole numbers, 0.01 for two decimals; 0 when no such rounding shows."""
    largest = np.abs(values).max(initial=0)
    for decimals in range(MOST_DIGITS):
        if largest < 10.0 ** (MOST_DIGITS - decimals) and _whole(values * 10.0**decimals):
            return 10.0**-decimals
    return 0.0


def _significant_digits(values: Floats) -> int:
    leading = values / _magnitude(values)
    digits = next((d for d in range(1, MOST_DIGITS) if _whole(leading * 10.0 ** (d - 1))), None)
    fractions = np.frexp(values)[0]
    if digits is None and np.array_equal(fractions.astype(np.float32), fractions):
        return FLOAT32_DIGITS
    return digits or MOST_DIGITS


def precision(values: Floats) -> tuple[tuple[float, int], float]:
    """How a column was rounded, as its decimal step and its digits; and the SD that this adds."""
    seen = glance(values)
    step, digits = _decimal_step(seen), _significant_digits(seen)
    steps = np.fmax(_magnitude(seen) * 10.0 ** (1 - digits), step)
    return (step, digits), float(np.hypot.reduce(steps) / np.sqrt(12 * len(seen)))
