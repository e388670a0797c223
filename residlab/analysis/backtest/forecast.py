"""A back-test's scores: by horizon, by series, and against the naive forecast."""

import math
from dataclasses import dataclass, field

import numpy as np

from residlab.analysis.backtest.actuals import Actuals
from residlab.analysis.metrics.tables import ScoreTable, score_table
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import TINY, glance, mean, quantile, sums_by
from residlab.analysis.stats.distributions import t_quantile
from residlab.table import DAY, Floats, Ints, Mask, Predictions

LISTED, DRAWN = 5, 4
MOST_POINTS = 150
FEWEST_COMPARED = 5
# A forecast echoes the last value if it lies this near to it, as a share of its own miss.
ECHO, IDENTICAL = 0.5, 1e-3
SEASONAL = 0.2  # a correlation
NO_SKILL = 0.98  # of the benchmark's RMSE
MOST_LAGS, ROWS_A_LAG, MOST_CORRELATED_ROWS = 56, 4, 20_000
# The usual cycle, in periods, for a period of up to so many days.
SEASONS = ((1 / 40, 48), (1 / 12, 24), (2, 7), (10, 52), (45, 12), (120, 4))


@dataclass(frozen=True, eq=False)
class Course:
    """One series over time."""

    time: Floats
    actual: Floats
    forecast: Floats
    window: Floats  # each point's cutoff


@dataclass(frozen=True, eq=False)
class SeriesScore:
    label: str
    rows: int
    mae: float
    bias: float
    share: float  # of all the squared error
    against_naive: float | None  # its RMSE over the benchmark's
    course: Course | None = field(repr=False)


@dataclass(frozen=True)
class Skill:
    benchmark: str | None  # a model of the file; None for the last known value
    ratio: float  # of RMSE to the benchmark's: the geometric mean over the series
    beats: int
    series: int
    rows: int
    echoes: bool  # the forecast is little more than the last known value
    is_benchmark: bool  # it is that value
    knows_cutoff: bool  # or else the benchmark is one step ahead, whatever the model was

    @property
    def is_lacking(self) -> bool:
        """Whether a forecast that is meant to beat the benchmark does not."""
        is_fair = self.knows_cutoff or self.echoes or self.benchmark is not None
        return is_fair and not self.is_benchmark and self.ratio > NO_SKILL


@dataclass(frozen=True, eq=False)
class Autocorrelation:
    values: Floats  # at lags from 1
    limit: float  # that chance stays within, 95 times in 100
    season: int | None
    expected_lags: int  # forecasts of one window share their errors this far

    @property
    def has_season(self) -> bool:
        """Whether the seasonal lag stands out from chance, and from the lags just before it."""
        if self.season is None:
            return False
        before = self.values[self.season // 2 : self.season - 1].min()
        return bool(self.values[self.season - 1] - max(before, 0) > max(2 * self.limit, SEASONAL))


@dataclass(frozen=True, eq=False)
class Forecast:
    series: int
    horizons: ScoreTable | None = field(repr=False)
    scaled_horizons: ScoreTable | None = field(repr=False)  # each series on its own scale
    mase: float
    mase_from_history: bool
    skill: Skill | None
    costliest: tuple[SeriesScore, ...]
    losing: tuple[SeriesScore, ...]  # to the benchmark, by most first
    autocorrelation: Autocorrelation | None
    is_date: bool = field(repr=False)


def score_forecast(
    actuals: Actuals,
    rows: Predictions,
    scores: Scores,
    scaled: Predictions,
    benchmark: tuple[str, Floats] | None,
) -> Forecast:
    codes, shortest, horizons = actuals.codes, actuals.shortest, actuals.horizons
    weights = np.broadcast_to(1.0, len(rows)) if scores.weights is None else scores.weights
    counts = np.bincount(codes)

    def terms(part: slice) -> list[Floats]:
        miss = scores.miss(part)
        weighted = weights[part] * miss
        return [weights[part], np.abs(weighted), weighted, weighted * miss]

    weight, size, lean, cost = sums_by(codes, len(counts), terms)
    mae, bias = (total / np.maximum(weight, TINY) * scores.unit for total in (size, lean))
    scale, from_history = actuals.changes
    has_scale = (scale > 0) & (counts > 0)
    skill, ratios = _skill(actuals, rows, weights, mae, benchmark)
    independent = np.arange(len(rows)) if shortest is None else shortest

    their_codes = codes if shortest is None else codes[shortest]

    def series(code: int, drawn: bool) -> SeriesScore:
        return SeriesScore(
            rows.roles.series.text(code - 1) if rows.roles.series else "",
            int(counts[code]),
            mae[code],
            bias[code],
            cost[code] / max(cost.sum(), TINY),
            ratios[code] if np.isfinite(ratios[code]) else None,
            _course(actuals, rows, independent[their_codes == code]) if drawn else None,
        )

    costliest = [code for code in np.argsort(-cost, kind="stable")[:LISTED] if cost[code] > 0]
    losing = [code for code in np.argsort(-ratios, kind="stable")[:LISTED] if ratios[code] > 1]
    drawn = list(dict.fromkeys([*costliest[: DRAWN // 2], *losing[: DRAWN // 2], *costliest]))[
        :DRAWN
    ]
    return Forecast(
        series=int(np.count_nonzero(counts)),
        horizons=score_table(horizons, scores) if horizons else None,
        scaled_horizons=score_table(horizons, Scores.of(scaled))
        if horizons and scaled is not rows
        else None,
        mase=float((mae[has_scale] / scale[has_scale]).mean()) if has_scale.any() else math.nan,
        mase_from_history=from_history,
        skill=skill,
        costliest=tuple(series(code, code in drawn) for code in costliest),
        losing=tuple(series(code, code in drawn and code not in costliest) for code in losing),
        autocorrelation=_autocorrelation(actuals, scaled, independent),
        is_date=bool(rows.roles.time and rows.roles.time.kind == "date"),
    )


def _skill(
    actuals: Actuals,
    rows: Predictions,
    weights: Floats,
    mae: Floats,
    benchmark: tuple[str, Floats] | None,
) -> tuple[Skill | None, Floats]:
    """With each series' ratio, which is NaN where it has none."""
    codes = actuals.codes
    name, naive = benchmark or (None, actuals.naive)
    known: Mask = np.isfinite(naive)
    units = np.where(mae > 0, mae, mae.max() or 1.0)

    def squares(one: Floats, other: Floats) -> Floats:
        def term(part: slice) -> Floats:
            miss = (one[part] - other[part]) / units[codes[part]]
            return weights[part] * np.where(known[part], miss * miss, 0)

        with np.errstate(all="ignore"):
            return sums_by(codes, len(units), lambda part: [term(part)])[0]

    own, theirs = squares(rows.actual, rows.predicted), squares(rows.actual, naive)
    compared = (theirs > 0) & np.isfinite(theirs)
    ratios = np.sqrt(np.divide(own, theirs, out=np.full(len(own), np.nan), where=compared))
    if np.count_nonzero(known) < FEWEST_COMPARED or not compared.any():
        return None, ratios
    with np.errstate(all="ignore"):
        size, predicted = units[glance(codes)], glance(rows.predicted)
        from_last = np.abs(predicted - glance(actuals.naive)) / size
    has_last = np.isfinite(from_last)
    miss = mean(np.abs(glance(rows.actual) - predicted) / size, has_last)
    distance = from_last[has_last].mean() / max(miss, TINY) if has_last.any() else math.inf
    skill = Skill(
        benchmark=name,
        ratio=math.exp(np.log(ratios[compared].clip(0.01, 100)).mean()),
        beats=int(np.count_nonzero(ratios[compared] < 1 - 1e-6)),
        series=int(np.count_nonzero(compared)),
        rows=int(np.count_nonzero(known)),
        echoes=bool(distance < ECHO),
        is_benchmark=name is None and bool(distance < IDENTICAL),
        knows_cutoff=rows.roles.cutoff is not None,
    )
    return skill, ratios


def _course(actuals: Actuals, rows: Predictions, positions: Ints) -> Course:
    cutoff = rows.roles.cutoff
    at = positions[np.argsort(actuals.time[positions], kind="stable")]
    at = at[np.isfinite(actuals.time[at])][-MOST_POINTS:]
    window = np.zeros(len(at)) if cutoff is None else cutoff.values[at]
    return Course(actuals.time[at].astype(float), rows.actual[at], rows.predicted[at], window)


def _autocorrelation(actuals: Actuals, scaled: Predictions, at: Ints) -> Autocorrelation | None:
    """Of the residuals of one series, pooled over the first series."""
    codes = actuals.codes[at]
    at = at[codes <= quantile(glance(codes), min(MOST_CORRELATED_ROWS / len(at), 1))]
    at = at[: 2 * MOST_CORRELATED_ROWS]
    span = len(actuals.moments) + MOST_LAGS
    keys, first = np.unique(actuals.codes[at] * span + actuals.period_of(at), return_index=True)
    residual = (scaled.actual[at] - scaled.predicted[at])[first]
    residual = np.clip(residual, *quantile(residual, [0.005, 0.995]))
    residual = residual / max(np.abs(residual).max(), TINY)
    residual -= residual.mean()
    season = _season(actuals)
    length = len(keys) // len(np.unique(keys // span))
    lags = min(2 * (season or 10), MOST_LAGS, max(length // 2, length - ROWS_A_LAG * 3))
    if lags < 2 or not residual.any():
        return None
    values = []
    for lag in range(1, lags + 1):
        later = np.searchsorted(keys, keys + lag).clip(max=len(keys) - 1)
        paired = keys[later] == keys + lag
        values.append(residual[paired] @ residual[later[paired]] / (residual @ residual))
    horizon = actuals.roles.horizon
    shared = 0 if horizon is None else int(np.nan_to_num(horizon.values[at]).max()) - 1
    limit = t_quantile(len(keys)) / math.sqrt(len(keys))
    return Autocorrelation(
        np.array(values), limit, season if season and season <= lags else None, shared
    )


def _season(actuals: Actuals) -> int | None:
    time = actuals.roles.time
    if time is None or time.kind != "date" or len(actuals.moments) < 3:
        return None
    days = np.median(np.diff(actuals.moments)) / DAY
    return next((periods for longest, periods in SEASONS if days <= longest), None)
