"""The rows with the largest misses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from residlab.analysis.scores import blocks
from residlab.table import Column, Ints, Predictions

_CHUNK = 1 << 17


@dataclass(frozen=True)
class WorstRow:
    row: int
    actual: float
    predicted: float
    residual: float
    outlier: bool
    cells: tuple[str, ...]


def largest_misses(predictions: Predictions, wanted: int) -> Ints:
    """Their positions, exact, in one pass and little memory. Of equal misses the earlier wins."""
    best, sizes, floor = np.empty(0, dtype=np.intp), np.empty(0), -1.0
    for part in blocks(len(predictions), _CHUNK):
        misses = np.abs(predictions.actual[part] - predictions.predicted[part])
        larger = np.flatnonzero(misses > floor)
        if len(larger) > wanted:
            larger = larger[misses[larger] >= np.partition(misses[larger], -wanted)[-wanted]]
        best, sizes = np.r_[best, larger + part.start], np.r_[sizes, misses[larger]]
        order = np.argsort(-sizes, kind="stable")[:wanted]
        best, sizes = best[order], sizes[order]
        floor = sizes[-1] if len(sizes) == wanted else floor
    return best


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
