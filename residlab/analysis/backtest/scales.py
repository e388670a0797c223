"""Put each series on its own scale, and find the rows that carry independent evidence."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from residlab.analysis.stats.arrays import TINY, in_units, quantile, sum_by, typical_size
from residlab.analysis.stats.splines import least_squares
from residlab.table import Floats, Ints, Predictions

FEWEST_SERIES_TO_POOL = 8
# Times the rows, the variance of a log scale: 0.6 for independent rows, and these seldom are.
SAMPLING_VARIANCE = 2.0
FEWEST_KEPT = 15
OVERLAP = 1.2  # forecasts for each actual, on average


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
    unit = typical_size(rows.residual)
    residual, counts = in_units(rows.residual, unit), sum_by(codes, None)

    def means(values: Floats) -> Floats:
        return sum_by(codes, values) / np.maximum(counts, 1)

    own = means(np.abs(residual - means(residual)[codes])) * np.sqrt(counts / (counts - 1).clip(1))
    size = means(np.abs(in_units(rows.actual, unit)) + np.abs(in_units(rows.predicted, unit)))
    known = own > 1e-9 * size
    if not known.any():
        return np.maximum(size, 1e-9 * size.max() + TINY)[codes] * unit
    logs, sizes = np.log(np.maximum(own, TINY)), np.log(np.maximum(size, size[known].min()))
    expected, trust = sizes + quantile((logs - sizes)[known], 0.5), known.astype(float)
    if np.count_nonzero(known) >= FEWEST_SERIES_TO_POOL:
        basis = np.column_stack([np.ones(len(sizes)), sizes])
        expected = basis @ least_squares(basis, logs, known * counts)
        sampling = SAMPLING_VARIANCE / np.maximum(counts - 1, 1)
        between = max(np.mean(((logs - expected) ** 2 - sampling)[known]), 0)
        trust *= between / (between + sampling)
    return np.exp(expected + trust * (logs - expected))[codes] * unit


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


def shortest_horizons(rows: Predictions) -> Ints | None:
    """Where windows overlap, the rows up to the next cutoff: the others repeat their errors."""
    time, horizon = rows.roles.time, rows.roles.horizon
    if time is None or horizon is None:
        return None
    moments, distinct = pd.factorize(time.values, use_na_sentinel=False)
    keys = series_codes(rows) * len(distinct) + moments
    actuals = len(pd.unique(keys))
    if len(rows) < OVERLAP * actuals:
        return None
    horizons, counts = np.unique(horizon.values, return_counts=True)
    # As many horizons as it takes to forecast each actual about once.
    last = max(int(np.searchsorted(np.cumsum(counts), actuals, side="right")) - 1, 0)
    kept = np.flatnonzero(horizon.values <= horizons[last])
    return kept if FEWEST_KEPT <= len(kept) < len(rows) else None
