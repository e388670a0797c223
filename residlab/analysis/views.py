"""The data behind a model's plots and its table of worst rows, bounded at any row count."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from residlab.analysis.binned import binned_band
from residlab.analysis.clouds import Cloud, Span, make_cloud, span_of
from residlab.analysis.distribution import Distribution, describe_distribution
from residlab.analysis.findings import Band, Drift, Outliers, Patterns
from residlab.analysis.places import column_along, meets
from residlab.analysis.worst import WorstRow, describe_rows, largest_misses
from residlab.table import Column, Floats, Ints, Predictions

SAMPLE_ROWS = 100_000
_EXACT_TAIL = 500  # the largest misses, which join any sample
_MAIN_DOTS, _SIDE_DOTS, _MARKED_DOTS = 4000, 1800, 500
_WORST_ROWS = 10
_TIME_BINS = 30
_MOST_STRIPES = 20


@dataclass(frozen=True, eq=False)
class Scatter:
    rows: Cloud
    outliers: Cloud | None


@dataclass(frozen=True, eq=False)
class Region:
    """The rows of a drift that other columns pick out, on the residual plot."""

    drift: Drift
    rows: Cloud
    complete: bool  # False when these are only some of them


@dataclass(frozen=True, eq=False)
class Timeline:
    column: str
    is_date: bool
    scatter: Scatter
    x: Floats  # of the running median
    median: Floats


@dataclass(frozen=True, eq=False)
class Views:
    residuals: Scatter  # against the prediction
    bins: Band | None  # its shape in a few numbers
    stripes: int | None  # how many values the actual takes, if so few that they show as stripes
    region: Region | None
    agreement: Scatter  # actual against predicted
    distribution: Distribution
    timeline: Timeline | None
    usual_miss: float | None  # the largest miss of an ordinary row, if outliers lie beyond it
    worst: tuple[WorstRow, ...]
    worst_columns: tuple[str, ...]  # only those that a finding names or the user asked for
    extents: Mapping[str | None, float]  # the range of each named column; None is the prediction
    date_forms: Mapping[str, str]  # how the source wrote each named column of dates


@dataclass(frozen=True, eq=False)
class _Rows:
    """Some of a model's rows."""

    positions: Ints
    actual: Floats
    predicted: Floats
    residual: Floats

    @classmethod
    def at(cls, predictions: Predictions, positions: Ints) -> _Rows:
        actual, predicted = predictions.actual[positions], predictions.predicted[positions]
        return cls(positions, actual, predicted, actual - predicted)


def make_views(predictions: Predictions, patterns: Patterns) -> Views:
    count = len(predictions)
    largest = largest_misses(predictions, _EXACT_TAIL if count > SAMPLE_ROWS else _WORST_ROWS)
    picks, weights = _pick_rows(predictions, largest)
    outliers = next((f.positions for f in patterns.findings if isinstance(f, Outliers)), picks[:0])
    rows, far = _Rows.at(predictions, picks), _Rows.at(predictions, outliers)
    across, up, target = (
        span_of(values, len(outliers) / count)
        for values in (rows.predicted, rows.residual, rows.actual)
    )

    names = {name for finding in patterns.findings for name in finding.columns}
    named = [column for column in predictions.features if column.name in names]
    shown = {column.name: column for column in (*named, *predictions.shown)}
    extents: dict[str | None, float] = {c.name: _extent(c, picks) for c in named}

    typical = weights == weights[0]  # not the largest misses that were added to a sample
    misses = (rows.predicted, rows.residual), (far.predicted, far.residual)
    pairs = (rows.predicted, rows.actual), (far.predicted, far.actual)
    return Views(
        residuals=_scatter(*misses, (across, up), _MAIN_DOTS, count),
        bins=binned_band(rows.predicted[typical], rows.residual[typical], up),
        stripes=_stripes(rows),
        region=_region(predictions, patterns, rows, (across, up)),
        agreement=_scatter(*pairs, (across, target), _SIDE_DOTS, count),
        distribution=describe_distribution(rows.residual, weights, up),
        timeline=_timeline(predictions, names, rows, far, up),
        usual_miss=_usual_miss(rows, far),
        worst=describe_rows(predictions, largest[:_WORST_ROWS], outliers, list(shown.values())),
        worst_columns=tuple(shown),
        extents=extents | {None: across[1] - across[0]},
        date_forms={column.name: column.date_form for column in named if column.kind == "date"},
    )


def _pick_rows(predictions: Predictions, largest: Ints) -> tuple[Ints, Floats]:
    """The rows to draw, and how many rows each stands for."""
    count = len(predictions)
    if count <= SAMPLE_ROWS:
        return np.arange(count), np.ones(count)
    # One row from each stretch of the file, at random so that no cycle in it is favoured.
    jitter = np.random.default_rng(0).random(SAMPLE_ROWS)
    sample = ((np.arange(SAMPLE_ROWS) + jitter) * (count / SAMPLE_ROWS)).astype(np.intp)
    ends = [predictions.predicted.argmin(), predictions.predicted.argmax()]
    sample = np.append(np.minimum(sample, count - 1), ends)
    sample = sample[~np.isin(sample, largest)]
    weights = np.full(len(sample), (count - len(largest)) / len(sample))
    return np.r_[sample, largest], np.r_[weights, np.ones(len(largest))]


def _scatter(
    points: tuple[Floats, Floats],
    far: tuple[Floats, Floats],
    spans: tuple[Span, Span],
    limit: int,
    count: int,
) -> Scatter:
    outliers = make_cloud(*far, _MARKED_DOTS, spans) if len(far[0]) else None
    return Scatter(make_cloud(*points, limit, spans, count), outliers)


def _usual_miss(rows: _Rows, far: _Rows) -> float | None:
    if not len(far.positions):
        return None
    usual = np.abs(rows.residual[~np.isin(rows.positions, far.positions)]).max(initial=0)
    return float(usual) if 0 < usual < np.abs(far.residual).max() else None


def _stripes(rows: _Rows) -> int | None:
    values = len(np.unique(rows.actual))
    few = 1 < values <= _MOST_STRIPES and len(np.unique(rows.predicted)) >= 5 * values
    return values if few else None


def _extent(column: Column, picks: Ints) -> float:
    values = column.values[picks].astype(float)
    known = values[~np.isnan(values)]
    low, high = span_of(known) if len(known) else (0, 0)
    return high - low


def _timeline(
    predictions: Predictions, named: set[str], rows: _Rows, far: _Rows, up: Span
) -> Timeline | None:
    """Along a time column that a finding names, else a date, else a number that counts time."""
    clocks = [c for c in predictions.features if c.kind == "date" or c.counts_time]
    clock = min(clocks, key=lambda c: (c.name not in named, c.kind != "date"), default=None)
    if clock is None:
        return None

    def dated(some: _Rows) -> tuple[Floats, Floats]:
        when = clock.values[some.positions].astype(float)
        return when[~np.isnan(when)], some.residual[~np.isnan(when)]

    when, residual = dated(rows)
    if not len(when) or when.min() == when.max():
        return None
    scatter = _scatter((when, residual), dated(far), (span_of(when), up), _SIDE_DOTS, len(when))
    return Timeline(clock.name, clock.kind == "date", scatter, *_running_median(when, residual))


def _running_median(when: Floats, residual: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(when)
    when, residual = when[order], residual[order]
    bins = min(_TIME_BINS, len(when) // 12)
    # Rows of one moment stay in one bin.
    starts = np.unique(np.searchsorted(when, when[np.arange(bins) * len(when) // max(bins, 1)]))
    parts = [slice(*ends) for ends in zip(starts, [*starts[1:], len(when)], strict=False)]
    middles = [(when[part][0] + when[part][-1]) / 2 for part in parts]
    ordered = (np.sort(residual[part]) for part in parts)
    return np.array(middles), np.array([(r[len(r) // 2] + r[~(len(r) // 2)]) / 2 for r in ordered])


def _region(
    predictions: Predictions, patterns: Patterns, rows: _Rows, spans: tuple[Span, Span]
) -> Region | None:
    for drift in patterns.findings:
        if not isinstance(drift, Drift) or drift.shape != "region":
            continue
        named = tuple(column for column in predictions.features if column.name in drift.columns)
        drawn = replace(predictions, features=named, shown=()).take(rows.positions)
        places = ((column_along(drawn, where.along), where) for where in drift.conditions)
        met = [meets(column, where) for column, where in places if column is not None]
        inside = np.flatnonzero(np.logical_and.reduce(met))
        if len(inside) and any(c.along.role != "prediction" for c in drift.conditions):
            # Over a shaded cloud, a thin sample of the region reads better than all of it.
            limit = _MAIN_DOTS // 2 if len(predictions) <= _MAIN_DOTS else _MARKED_DOTS
            some = inside[:: -(-len(inside) // limit)]
            cloud = make_cloud(rows.predicted[some], rows.residual[some], limit, spans)
            return Region(drift, cloud, complete=len(some) >= drift.row_count)
    return None
