"""Causes that explain the whole picture, and cautions about it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from residlab.analysis.backtest.forecast import NO_SKILL
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.fit.account import Account
from residlab.analysis.slices.slice import Along
from residlab.analysis.stats.arrays import (
    TINY,
    correlation,
    effective_count,
    in_units,
    mean,
    quantile,
    rms,
    typical_size,
)
from residlab.analysis.stats.dependence import MOST_CHAINED_ROWS, Dependence, autocorrelation
from residlab.table import Floats, Predictions

Code = Literal[
    "log_actual", "log_predicted", "factor", "shifted", "swapped", "unrelated", "ceiling", "floor",
    "two_peaks", "median", "correlated", "no_better_than_naive", "concentrated", "collinear",
    "overdispersed", "overfit", "odd_fold", "crossed",
]  # fmt: skip
MIX_UPS = ("log_actual", "log_predicted", "factor", "shifted")

FEWEST_ROWS = 30
ANOTHER_SCALE = 5  # times: more than any model is off by
RELATED = 0.3  # a correlation
LEAST_CORRELATION = 0.25
FITS_FAR_BETTER = 0.5  # another row's actual, by the miss against it over the miss as it is
PERSISTENT = 0.75  # the autocorrelation from which repeating the last value is a real forecast
MISCALIBRATED = 2.5  # standard errors
LEAST_PILE, PILE_OVER_NEIGHBOURS = 0.02, 4
MANY_VALUES = 12  # with fewer, as of ratings, the ends are heavy by nature
LEAST_SHARE_BELOW = 0.01
FEWEST_FOR_PEAKS, LEAST_PEAK, DEEP_VALLEY = 100, 0.12, 0.4
SURE = 4  # standard errors
NOTICEABLE_BIAS = 0.1  # of RMSE


@dataclass(frozen=True)
class Notice:
    """What `value` is depends on the code; docs/python.md lists them."""

    code: Code
    value: float | None = None
    along: Along | None = None
    count: int | None = None  # of rows

    @property
    def is_mix_up(self) -> bool:
        """Whether the two columns cannot be taken as they stand."""
        return self.code in MIX_UPS


def find_notices(inspection: Inspection, dependence: Dependence) -> Iterator[Notice]:
    """`dependence` is that of all the rows' noise."""
    account = inspection.account
    sound = np.flatnonzero(account.weights > 0)
    rows = replace(inspection.unscaled(account), features=()).take(account.sample.positions[sound])
    unit = typical_size(rows.actual)
    actual, predicted = in_units(rows.actual, unit), in_units(rows.predicted, unit)
    if np.ptp(actual) and np.ptp(predicted):
        mix_up = _logged(rows) or _other_scale(actual, predicted) or _out_of_step(inspection.rows)
        # A forecast's time and series pair its rows, however little it foresees.
        unpaired = None if rows.roles.is_backtest else _unrelated(actual, predicted)
        if cause := mix_up or unpaired or _swapped(actual, predicted):
            yield cause
        if mix_up:
            return
    if len(rows) >= FEWEST_ROWS:
        bounds = [*_ceiling(inspection.rows, rows), *_floor(inspection.rows, rows)]
        yield from bounds or _two_peaks(account)
        yield from _median(account)
    links = [link for link in dependence.links if link.neighbour_correlation >= LEAST_CORRELATION]
    if links and not rows.roles.is_backtest:
        link = max(links, key=lambda link: link.neighbour_correlation)
        time = rows.roles.time if link.clustering.column else None
        along = (
            Along("date" if time.kind == "date" else "time", time.name)
            if time
            else Along("row_order")
        )
        yield Notice("correlated", link.neighbour_correlation, along)


def _logged(rows: Predictions) -> Notice | None:
    if base := _log_base(rows.actual, rows.predicted):
        return Notice("log_actual", base)
    return (
        Notice("log_predicted", base) if (base := _log_base(rows.predicted, rows.actual)) else None
    )


def _log_base(logged: Floats, raw: Floats) -> float | None:
    """The base in which one side is the logarithm of the other, if there is one."""
    as_it_is, positive = np.median(np.abs(logged - raw)), raw > 0
    if positive.mean() < 0.8 or as_it_is < np.median(np.abs(raw - np.median(raw))):
        return None
    logged, raw = logged[positive].clip(-1e3, 1e3), raw[positive]
    for base in (math.e, 10.0, 2.0):
        for logs in (np.log(raw) / math.log(base), np.log1p(raw) / math.log(base)):
            miss, spreads = np.median(np.abs(logged - logs)), (logs.std(), logged.std())
            is_near = miss < min(as_it_is / ANOTHER_SCALE, max(spreads)) and spreads[1] < 3 * (
                spreads[0] + miss
            )
            if is_near and correlation(logged, logs) > RELATED:
                return base
    return None


def _other_scale(actual: Floats, predicted: Floats) -> Notice | None:
    ratio = float(np.abs(actual).mean() / np.abs(predicted).mean())
    if 1 / ANOTHER_SCALE < ratio < ANOTHER_SCALE or correlation(actual, predicted) < RELATED:
        return None
    if np.abs(actual - ratio * predicted).mean() > np.abs(actual - actual.mean()).mean():
        return None
    power_of_ten = 10.0 ** round(math.log10(ratio))
    return Notice("factor", power_of_ten if abs(math.log(ratio / power_of_ten)) < 0.2 else ratio)


def _out_of_step(every_row: Predictions) -> Notice | None:
    """Predictions that fit the row before, or after, far better than their own."""
    rows = every_row.take(slice(MOST_CHAINED_ROWS))
    if len(rows) < FEWEST_ROWS / 2 or rows.roles.is_backtest:
        return None
    time = rows.roles.time
    if time is not None and len(np.unique(time.values)) == len(rows):
        rows = rows.take(np.argsort(time.values))
    unit = typical_size(rows.residual)
    actual, predicted = in_units(rows.actual, unit), in_units(rows.predicted, unit)
    late, own, early = (
        np.abs(predicted[1:-1] - actual[start : len(rows) - 2 + start]).mean() for start in range(3)
    )
    if min(late, early) >= FITS_FAR_BETTER * own:
        return None
    if early < late:
        return Notice("shifted", -1)
    # Any forecast from the last value follows that value, but a sound one is calibrated too.
    miss = actual - predicted
    overshoot = -correlation(miss, predicted) * math.sqrt(len(rows))
    if time is not None and autocorrelation(actual - actual.mean()) > PERSISTENT:
        ratio = math.sqrt(np.mean(miss[1:] ** 2)) / max(np.diff(actual).std(), TINY)
        return Notice("no_better_than_naive", ratio) if ratio > NO_SKILL else None
    return Notice("shifted", 1) if overshoot > MISCALIBRATED else None


def _unrelated(actual: Floats, predicted: Floats) -> Notice | None:
    """Predictions that vary as a real model's do, and have nothing to do with the actuals."""
    related = correlation(actual, predicted)
    is_chance = abs(related) < max(0.05, 2.5 / math.sqrt(len(actual)))
    # With less spread than twice the correlation, they would beat the mean.
    varies = predicted.std() > actual.std() * max(1 / 3, 2 * related)
    return (
        Notice("unrelated", related)
        if is_chance and varies and len(actual) >= FEWEST_ROWS
        else None
    )


def _swapped(actual: Floats, predicted: Floats) -> Notice | None:
    """A sound model's misses are unrelated to its predictions. Here, to the actual instead."""
    residual, error = actual - predicted, 1 / math.sqrt(len(actual))
    with_predicted, with_actual = correlation(residual, predicted), correlation(residual, actual)
    looks_so = (
        with_predicted < -max(0.2, 5 * error)
        and abs(with_actual) < min(max(2.5 * error, 0.06), -with_predicted / 3)
        and abs(residual.mean()) < max(0.25, 3 * error) * residual.std()
    )
    return Notice("swapped") if looks_so else None


def _is_piled(ordered: Floats) -> bool:
    """At the first of these values."""
    counts = np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))
    least = max(
        LEAST_PILE * len(ordered), 5, PILE_OVER_NEIGHBOURS * int(counts[1:4].max(initial=0))
    )
    return bool(len(counts) > MANY_VALUES and counts[0] >= least)


def _ceiling(whole: Predictions, rows: Predictions) -> Iterator[Notice]:
    if _is_piled(np.sort(rows.actual)[::-1]):
        top = float(rows.actual.max())
        yield Notice("ceiling", top, count=int(np.count_nonzero(whole.actual == top)))


def _floor(whole: Predictions, rows: Predictions) -> Iterator[Notice]:
    """Zero, or a value at which actuals pile up."""
    lowest = float(whole.actual.min())
    floor = lowest if _is_piled(np.sort(rows.actual)) else 0.0
    below = int(np.count_nonzero(whole.predicted < floor - 1e-6 * typical_size(rows.residual)))
    spoils_the_loss = whole.objective.power and not floor
    fewest = 1 if spoils_the_loss else max(LEAST_SHARE_BELOW * len(whole), 3)
    if lowest >= floor and below >= fewest:
        yield Notice("floor", floor, count=below)


def _two_peaks(account: Account) -> Iterator[Notice]:
    """Two bands with a valley between, that no finding accounts for and no grid forces."""
    noise, sample = account.noise, account.sample
    z = np.sort(noise.z[noise.inlier])
    if (
        len(z) < FEWEST_FOR_PEAKS
        or sample.is_sparse
        or account.meter.step > np.median(noise.sd) / 4
    ):
        return
    below = np.arange(1, len(z))
    lower = np.cumsum(z)[:-1] / below
    upper = (z.sum() - lower * below) / below[::-1]
    cut = int(np.argmax(below * below[::-1] * (upper - lower) ** 2))  # Otsu's threshold
    centres = np.array([lower[cut], (lower[cut] + upper[cut]) / 2, upper[cut]])
    reach = (upper[cut] - lower[cut]) / 5
    first, valley, second = np.searchsorted(z, centres + reach) - np.searchsorted(
        z, centres - reach
    )
    peak = min(first, second)
    is_deep = valley < DEEP_VALLEY * peak and peak - valley > SURE * math.sqrt(peak + valley)
    if is_deep and min(cut, len(z) - cut) > LEAST_PEAK * len(z) and not sample.has_many_series:
        yield Notice(
            "two_peaks", float((upper[cut] - lower[cut]) * np.median(noise.sd) * sample.unit)
        )


def _median(account: Account) -> Iterator[Notice]:
    """As many misses on each side, and yet a mean that is off zero."""
    sample, weights = account.sample, account.weights
    if sample.rows.objective.loss != "rmse" or not np.ptp(account.whole.predicted):
        return
    residual, rows = sample.residual, effective_count(weights)
    error = math.sqrt(account.dependence.inflation().factor / min(rows, len(weights)))
    lean = mean(residual, weights) / max(rms(residual, weights), TINY)
    middle = quantile(residual, 0.5, weights) / max(rms(residual, weights), TINY)
    is_balanced = abs(mean(np.sign(residual), weights)) < max(2.5 * error, 0.03) or not middle
    if is_balanced and abs(lean) > max(NOTICEABLE_BIAS, SURE * error, 3 * abs(middle)):
        yield Notice("median")
