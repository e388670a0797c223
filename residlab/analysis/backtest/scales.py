"""Put each series on its own scale."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from residlab.analysis.stats.arrays import (
    TINY,
    in_units,
    quantile,
    sum_by,
    sums_by,
    typical_miss,
    typical_size,
)
from residlab.analysis.stats.splines import least_squares
from residlab.table import Floats, Ints, Predictions

FEWEST_SERIES_TO_POOL = 8
# Times the rows, the variance of a log scale: 0.6 for independent rows, and these seldom are.
SAMPLING_VARIANCE = 2.0


def series_codes(rows: Predictions) -> Ints:
    """From 0, which is for rows without a series."""
    series = rows.roles.series
    return np.zeros(len(rows), np.intp) if series is None else series.values.astype(np.intp) + 1


def series_scales(rows: Predictions) -> Floats | None:
    """For each row, its series' usual miss around its own mean; None for a single series.

    A short series borrows from what the others' sizes say of theirs.
    """
    codes = series_codes(rows)
    if not np.ptp(codes):
        return None
    unit = typical_miss(rows)
    counts = sum_by(codes, None)

    def means(terms: Callable[[slice], list[Floats]]) -> Floats:
        return sums_by(codes, len(counts), terms) / np.maximum(counts, 1)

    def residual(part: slice) -> Floats:
        return in_units(rows.actual[part] - rows.predicted[part], unit)

    def amount(part: slice) -> Floats:
        return in_units(np.abs(rows.actual[part]) / 2 + np.abs(rows.predicted[part]) / 2, unit / 2)

    centres, size = means(lambda part: [residual(part), amount(part)])
    (own,) = means(lambda part: [np.abs(residual(part) - centres[codes[part]])])
    own *= np.sqrt(counts / (counts - 1).clip(1))
    known = own > 1e-9 * size
    if not known.any():
        size = np.maximum(size, 1e-9 * size.max() + TINY)
        return (size * typical_size(centres / size))[codes] * unit
    logs, sizes = np.log(np.maximum(own, TINY)), np.log(np.maximum(size, size[known].min()))
    expected, trust = sizes + quantile((logs - sizes)[known], 0.5), known.astype(float)
    if np.count_nonzero(known) >= FEWEST_SERIES_TO_POOL:
        basis = np.column_stack([np.ones(len(sizes)), sizes])
        expected = basis @ least_squares(basis, logs, known * counts)
        sampling = SAMPLING_VARIANCE / np.maximum(counts - 1, 1)
        between = max(np.mean(((logs - expected) ** 2 - sampling)[known]), 0)
        trust *= between / (between + sampling)
    return (np.exp(expected + trust * (logs - expected)) * unit)[codes]


def rescaled(rows: Predictions, scales: Floats | None) -> Predictions:
    if scales is None:
        return rows
    return replace(
        rows,
        actual=rows.actual / scales,
        predicted=rows.predicted / scales,
        bands=tuple(replace(b, lower=b.lower / scales, upper=b.upper / scales) for b in rows.bands),
        quantiles=tuple(replace(q, values=q.values / scales) for q in rows.quantiles),
    )
