"""The rows with the largest misses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import blocks
from residlab.table import Column, Ints, Predictions

_CHUNK = 1 << 17
# "A few rows" are a hundredth of them, or on a small table up to three, but never over a 15th.
_FEW_SHARE, _FEW_ROWS, _MOST_SHARE = 0.01, 3, 1 / 15


@dataclass(frozen=True)
class WorstRow:
    row: int
    actual: float
    predicted: float
    residual: float
    outlier: bool
    cells: tuple[str, ...]


def largest_misses(predictions: Predictions, wanted: int) -> Ints:
    """Positions, by weighted squared error, in little memory. Of equal misses the earlier wins."""
    best, sizes, floor = np.empty(0, dtype=np.intp), np.empty(0), -1.0
    heaviest = 1.0 if predictions.weights is None else predictions.weights.max()
    for part in blocks(len(predictions), _CHUNK):
        misses = np.abs(predictions.actual[part] - predictions.predicted[part])
        if predictions.weights is not None:
            misses *= np.sqrt(predictions.weights[part] / heaviest)
        larger = np.flatnonzero(misses > floor)
        if len(larger) > wanted:
            larger = larger[misses[larger] >= np.partition(misses[larger], -wanted)[-wanted]]
        best, sizes = np.r_[best, larger + part.start], np.r_[sizes, misses[larger]]
        order = np.argsort(-sizes, kind="stable")[:wanted]
        best, sizes = best[order], sizes[order]
        floor = sizes[-1] if len(sizes) == wanted else floor
    return best


def concentration(scores: Scores, largest: Ints) -> tuple[int, float] | None:
    """How many of these rows hold most of the squared error, and their share, if they are few."""
    count = len(scores.actual)
    largest = largest[: int(max(_FEW_SHARE * count, min(_FEW_ROWS, _MOST_SHARE * count)))]
    weights = (
        1 / count if scores.weights is None else scores.weights[largest] / scores.weights.sum()
    )
    shares = np.cumsum(scores.miss(largest) ** 2 * weights) / (scores.mean_square or np.inf)
    rows = int(np.searchsorted(shares, 0.5, side="right"))
    return (rows + 1, float(shares[rows])) if rows < len(shares) else None


def describe_rows(
    predictions: Predictions, positions: Ints, outliers: Ints, columns: Sequence[Column]
) -> tuple[WorstRow, ...]:
    """The rows at these positions, apart from any that were predicted exactly."""
    return tuple(
        WorstRow(
            row=int(row),
            actual=float(predictions.actual[at]),
            predicted=float(predictions.predicted[at]),
            residual=float(predictions.actual[at] - predictions.predicted[at]),
            outlier=bool(at in outliers),
            cells=tuple(column.text(column.values[at]) for column in columns),
        )
        for at, row in zip(positions, predictions.row_numbers(positions), strict=True)
        if predictions.actual[at] != predictions.predicted[at]
    )
