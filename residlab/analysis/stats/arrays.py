"""Weighted summaries, and ways to work on arrays too long or too large to take whole."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.table import Floats, Ints, Mask, Predictions

TINY = 1e-300  # a divisor in place of zero
BLOCK = 1 << 15  # temporaries of this many rows stay in the processor's cache
# In units of the typical value, nothing counts as further out than this, so its powers are finite.
FURTHEST = 1e12
LONG_RUN = 8  # rows of one code together, from which it is quicker to sum each run first


def mean(values: Floats | Mask, weights: Floats | Mask) -> float:
    total = weights.sum()
    return float(np.dot(values, weights.astype(float, copy=False)) / total) if total > 0 else 0.0


def effective_count(weights: Floats) -> float:
    """Kish's count of the equally weighted rows that would tell as much."""
    return float(weights.sum()) ** 2 / max(float(weights @ weights), TINY)


def rms(values: Floats, weights: Floats | Mask) -> float:
    return math.sqrt(mean(values * values, weights))


def quantile(values: Floats | Ints, level: Any, weights: Floats | None = None) -> Any:
    """The lowest value with at least this share of the weight at or below it."""
    if weights is None:
        return np.sort(values)[
            np.maximum(np.ceil(np.multiply(level, len(values))) - 1, 0).astype(int)
        ]
    order = np.argsort(values)
    passed = np.cumsum(weights[order])
    return values[order[np.searchsorted(passed, np.multiply(level, passed[-1]))]]


def skewness(centred: Floats) -> float:
    squares = centred * centred
    variance = float(squares.mean())
    return float(squares @ centred) / len(centred) / variance**1.5 if variance > 1e-100 else 0.0


def correlation(one: Floats, other: Floats) -> float:
    one, other = standardised(one), standardised(other)
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other) / max(math.sqrt(one @ one) * math.sqrt(other @ other), TINY)


def sum_by(codes: Ints, values: Floats | Mask | None, size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(float, copy=False)


def sums_by(codes: Ints, size: int, terms: Callable[[slice], Sequence[Floats]]) -> Floats:
    """The sums of several terms, which are worked out block by block."""
    totals: Floats = np.zeros(0)
    for part in blocks(len(codes), max(BLOCK, 4 * size)):
        own, values = codes[part], terms(part)
        starts = np.flatnonzero(np.append(True, own[1:] != own[:-1]))
        if len(starts) * LONG_RUN < len(own):
            own, values = own[starts], [np.add.reduceat(term, starts) for term in values]
        sums = np.array([sum_by(own, term, size) for term in values])
        totals = totals + sums if part.start else sums
    return totals


def mean_by(codes: Ints, values: Floats | Mask, weights: Floats, size: int = 0) -> Floats:
    return sum_by(codes, values * weights, size) / np.maximum(sum_by(codes, weights, size), TINY)


def blocks(rows: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def spread_positions(rows: int, most: int) -> Ints:
    """One row from each stretch, at random so that no cycle in the file is favoured."""
    return np.arange(rows) if rows <= most else _drawn(rows, most)


@functools.lru_cache(16)
def _drawn(rows: int, most: int) -> Ints:
    starts = np.arange(most + 1) * rows // most
    positions = np.random.default_rng(0).integers(starts[:-1], starts[1:])
    positions.flags.writeable = False
    return positions


def glance(values: NDArray[Any], most: int = 4096) -> NDArray[Any]:
    """Enough of the values to tell their quantiles."""
    return values if len(values) <= most else values[spread_positions(len(values), most)]


def unit_for(size: float) -> float:
    """A power of two near `size`: dividing by it is exact, and keeps squares within range."""
    return math.ldexp(1.0, max(math.frexp(size)[1] - 1, -1022))


def typical_size(values: Floats) -> float:
    """The median size of the values that are not zero; 1 if there are none."""
    sizes = np.abs(glance(values))
    sizes = sizes[sizes > 0] if sizes.any() else np.abs(values[values != 0])
    return float(quantile(sizes, 0.5)) if len(sizes) else 1.0


def typical_miss(rows: Predictions) -> float:
    """The same of the residuals, without working out all of them unless most are zero."""
    some = glance(rows.actual) - glance(rows.predicted)
    return typical_size(some if some.any() else rows.residual)


def in_units(values: Floats, unit: float | Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip(values / unit, -FURTHEST, FURTHEST)


def standardised(values: Floats) -> Floats:
    """Centred on the median, in units of the typical distance from it."""
    away = values - quantile(glance(values), 0.5)
    return in_units(away, typical_size(away))


def is_sorted(values: Floats) -> bool:
    """Whether the rows are in order of these values, overall or within groups."""
    head = values[:BLOCK]
    rises, falls = np.count_nonzero(head[1:] > head[:-1]), np.count_nonzero(head[1:] < head[:-1])
    return bool(max(rises, falls) > 0.85 * (rises + falls))  # a shuffle gives a half
