"""The data behind a model's plots and its table of worst rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from residlab.analysis.checks.base import Finding
from residlab.analysis.checks.drift import Drift
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.fit.account import Account
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import glance, quantile, spread_positions
from residlab.analysis.views.clouds import Cloud, Span, make_cloud, span_of
from residlab.analysis.views.distribution import Distribution, describe_distribution
from residlab.analysis.views.trends import (
    Calibration,
    Trend,
    binned_trend,
    calibration,
    smooth_trend,
)
from residlab.analysis.views.worst import WorstRow, describe_rows
from residlab.table import Floats, Ints, Predictions

SAMPLE_ROWS = 100_000
_MAIN_DOTS, _SIDE_DOTS, _MARKED_DOTS = 4000, 1800, 500
_WORST_ROWS = 10
_TIME_BINS, _ROWS_A_TIME_BIN = 30, 12
_MOST_STRIPES, _PREDICTIONS_A_STRIPE = 20, 5
_NOISY_AMOUNT = 0.15  # WAPE, from which totals tell more than the cloud does


@dataclass(frozen=True, eq=False)
class Scatter:
    rows: Cloud
    outliers: Cloud | None


@dataclass(frozen=True, eq=False)
class Marked:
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
    scaled: bool  # residuals are drawn in multiples of each series' usual miss
    residuals: Scatter  # against the prediction
    trend: Trend | None
    bins: Trend | None  # its shape in a few numbers
    stripes: int | None  # how many values the actual takes, if so few that they show as stripes
    marked: Marked | None
    agreement: Scatter  # actual against predicted
    calibration: Calibration | None
    distribution: Distribution
    timeline: Timeline | None
    usual_miss: float | None  # the largest miss of an ordinary row, if outliers lie beyond it
    worst: tuple[WorstRow, ...]
    worst_columns: tuple[str, ...]  # only those that a finding names or the user asked for
    extents: Mapping[str | None, float]  # the range of each named column; None is the prediction
    is_count: bool


@dataclass(frozen=True, eq=False)
class _Drawn:
    positions: Ints
    actual: Floats
    predicted: Floats
    residual: Floats


def make_views(
    inspection: Inspection,
    account: Account | None,
    findings: Sequence[Finding],
    largest: Ints,
    scores: Scores,
) -> Views:
    rows, scaled, count = inspection.rows, inspection.scaled, len(inspection.rows)

    def drawn(at: Ints) -> _Drawn:
        return _Drawn(
            at, rows.actual[at], rows.predicted[at], scaled.actual[at] - scaled.predicted[at]
        )

    picks, stands_for = _pick_rows(rows, largest)
    outliers = next((f.evidence.positions for f in findings if isinstance(f, Outliers)), picks[:0])
    some, far = drawn(picks), drawn(outliers)
    across, up, target = (
        span_of(values, len(outliers) / count)
        for values in (some.predicted, some.residual, some.actual)
    )
    weights = stands_for if scores.weights is None else stands_for * scores.weights[picks]
    weights = weights * (count / weights.sum())
    names = {name for finding in findings for name in finding.columns}
    named = [column for column in rows.features if column.name in names]
    located = filter(None, (rows.roles.series, rows.roles.time) if rows.roles.is_backtest else ())
    shown = {column.name: column for column in (*rows.shown, *located, *named)}
    typical = stands_for == stands_for[0]  # not the largest misses that were added to a sample
    is_scaled = scaled is not rows
    says_ratios = (
        any(isinstance(f, Drift) and f.factor for f in findings) or scores.wape > _NOISY_AMOUNT
    )
    misses = (some.predicted, some.residual), (far.predicted, far.residual)
    pairs = (some.predicted, some.actual), (far.predicted, far.actual)
    seen = glance(rows.actual)
    return Views(
        scaled=is_scaled,
        residuals=_scatter(
            *misses,
            (across, up),
            _MAIN_DOTS,
            count,
            weights if scores.weights is not None else None,
        ),
        trend=_trend(inspection, findings) if account and not is_scaled else None,
        bins=binned_trend(some.predicted[typical], some.residual[typical], weights[typical], up),
        stripes=None if is_scaled else _stripes(some),
        marked=_marked(rows, findings, some, (across, up)),
        agreement=_scatter(*pairs, (across, target), _SIDE_DOTS, count, None),
        calibration=calibration(rows, scores) if says_ratios else None,
        distribution=describe_distribution(some.residual, weights, up, scores.effective_rows),
        timeline=_timeline(rows, names, some, far, up),
        usual_miss=None if is_scaled else _usual_miss(some, far),
        worst=describe_rows(rows, largest[:_WORST_ROWS], outliers, list(shown.values())),
        worst_columns=tuple(shown),
        extents={c.name: _extent(c.values[picks]) for c in named} | {None: across[1] - across[0]},
        is_count=bool(seen.min() >= 0 and (seen == np.rint(seen)).all()),
    )


def _trend(inspection: Inspection, findings: Sequence[Finding]) -> Trend | None:
    """Of all the rows that are drawn, even where findings rest on the shortest horizons."""
    return smooth_trend(inspection.all_horizons, findings if inspection.shortest is None else ())


def _pick_rows(rows: Predictions, largest: Ints) -> tuple[Ints, Floats]:
    """The rows to draw, and how many rows each stands for."""
    count = len(rows)
    sample = spread_positions(count, SAMPLE_ROWS)
    if len(sample) == count:
        return sample, np.ones(count)
    sample = np.append(sample, [rows.predicted.argmin(), rows.predicted.argmax()])
    sample = sample[~np.isin(sample, largest)]
    weights = np.full(len(sample), (count - len(largest)) / len(sample))
    return np.r_[sample, largest], np.r_[weights, np.ones(len(largest))]


def _scatter(
    points: tuple[Floats, Floats],
    far: tuple[Floats, Floats],
    spans: tuple[Span, Span],
    limit: int,
    count: int,
    weights: Floats | None,
) -> Scatter:
    outliers = make_cloud(*far, _MARKED_DOTS, spans) if len(far[0]) else None
    return Scatter(make_cloud(*points, limit, spans, count, weights), outliers)


def _usual_miss(some: _Drawn, far: _Drawn) -> float | None:
    if not len(far.positions):
        return None
    usual = np.abs(some.residual[~np.isin(some.positions, far.positions)]).max(initial=0)
    return float(usual) if 0 < usual < np.abs(far.residual).max() else None


def _stripes(some: _Drawn) -> int | None:
    if not 1 < len(np.unique(glance(some.actual))) <= _MOST_STRIPES:
        return None
    values = len(np.unique(some.actual))
    shows = (
        values <= _MOST_STRIPES and len(np.unique(some.predicted)) >= _PREDICTIONS_A_STRIPE * values
    )
    return values if shows else None


def _extent(values: Floats) -> float:
    known = glance(values[values == values]).astype(float)
    low, high = span_of(known) if len(known) else (0, 0)
    return high - low


def _timeline(
    rows: Predictions, named: set[str], some: _Drawn, far: _Drawn, up: Span
) -> Timeline | None:
    """Along a time column that a finding names, or else the table's own."""
    clocks = (c for c in rows.features if c.name in named and (c.kind == "date" or c.counts_time))
    clock = next(clocks, rows.roles.time)
    if clock is None:
        return None

    def dated(part: _Drawn) -> tuple[Floats, Floats]:
        when = clock.values[part.positions].astype(float)
        return when[~np.isnan(when)], part.residual[~np.isnan(when)]

    when, residual = dated(some)
    if not len(when) or when.min() == when.max():
        return None
    scatter = _scatter(
        (when, residual), dated(far), (span_of(when), up), _SIDE_DOTS, len(when), None
    )
    weights = (
        None
        if rows.weights is None
        else rows.weights[some.positions][~np.isnan(clock.values[some.positions])]
    )
    return Timeline(
        clock.name, clock.kind == "date", scatter, *_running_median(when, residual, weights)
    )


def _running_median(
    when: Floats, residual: Floats, weights: Floats | None
) -> tuple[Floats, Floats]:
    order = np.argsort(when)
    when, bins = when[order], min(_TIME_BINS, len(when) // _ROWS_A_TIME_BIN)
    # Rows of one moment stay in one bin.
    starts = np.unique(np.searchsorted(when, when[np.arange(bins) * len(when) // max(bins, 1)]))
    parts = [slice(*ends) for ends in zip(starts, [*starts[1:], len(when)], strict=False)]
    middles = [when[part][0] / 2 + when[part][-1] / 2 for part in parts]
    at = (order[part] for part in parts)
    medians = [quantile(residual[i], 0.5, None if weights is None else weights[i]) for i in at]
    return np.array(middles), np.array(medians)


def _marked(
    rows: Predictions, findings: Sequence[Finding], some: _Drawn, spans: tuple[Span, Span]
) -> Marked | None:
    for drift in (f for f in findings if isinstance(f, Drift) and f.shape == "region"):
        if all(where.along.role == "prediction" for where in drift.slice.conditions):
            continue
        named = tuple(column for column in rows.features if column.name in drift.slice.columns)
        inside = np.flatnonzero(
            drift.slice.mask(replace(rows, features=named).take(some.positions))
        )
        if len(inside):
            # Over a shaded cloud, a thin sample of the region reads better than all of it.
            limit = _MAIN_DOTS // 2 if len(rows) <= _MAIN_DOTS else _MARKED_DOTS
            thin = inside[:: -(-len(inside) // limit)]
            cloud = make_cloud(some.predicted[thin], some.residual[thin], limit, spans)
            return Marked(drift, cloud, complete=len(thin) >= drift.row_count)
    return None
