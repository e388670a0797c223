"""Each series' actual values in order of time, from its history or from the back-test itself."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from residlab.analysis.backtest.scales import series_codes
from residlab.analysis.stats.arrays import sum_by
from residlab.table import Floats, History, Ints, Predictions


class Actuals:
    def __init__(self, rows: Predictions, history: History | None) -> None:
        assert rows.roles.time is not None
        self.rows, self.codes, self.time = rows, series_codes(rows), rows.roles.time.values
        series, time, actual = self.codes, self.time, rows.actual
        if history is not None:
            past = history.series.astype(np.intp) + (rows.roles.series is not None)
            series, time = np.append(series, past), np.append(time, history.time)
            actual = np.append(actual, history.actual)
        known = np.isfinite(time) & np.isfinite(actual)
        periods, self.moments = pd.factorize(time[known], sort=True)
        self.keys, first = np.unique(series[known] * len(self.moments) + periods, return_index=True)
        self.values = actual[known][first]
        self.series, self.periods = np.divmod(self.keys, max(len(self.moments), 1))

    def _latest(self, moments: Floats, side: str) -> Floats:
        """For each row, its series' last actual before a moment or, for "right", at it."""
        period = np.searchsorted(self.moments, moments, side) - 1  # type: ignore[call-overload]
        at = np.searchsorted(self.keys, self.codes * len(self.moments) + period, "right") - 1
        found = (at >= 0) & (self.series[at] == self.codes) & np.isfinite(moments)
        return np.where(found, self.values[at], np.nan)

    @cached_property
    def naive(self) -> Floats:
        """The last actual that was known at the cutoff; without one, the actual before."""
        cutoff = self.rows.roles.cutoff
        if not len(self.keys):
            return np.full(len(self.codes), np.nan)
        return self._latest(*((self.time, "left") if cutoff is None else (cutoff.values, "right")))

    @cached_property
    def changes(self) -> tuple[Floats, bool]:
        """Each series' mean one-step change, and whether that is from before the first forecast."""
        count = int(self.codes.max()) + 1
        follows = (self.series[1:] == self.series[:-1]) & (self.series[1:] < count)
        series, steps = self.series[1:][follows], np.abs(np.diff(self.values))[follows]
        cutoff, start = self.rows.roles.cutoff, np.full(count, np.inf)
        first = np.nextafter(self.time.astype(float), -np.inf) if cutoff is None else cutoff.values
        np.fmin.at(start, self.codes, first)
        before = self.moments[self.periods[1:][follows]] <= start[series]
        has_past = sum_by(series, before, count) > 0
        used = before | ~has_past[series]
        with np.errstate(all="ignore"):
            scale = sum_by(series, steps * used, count) / sum_by(series, used, count)
        return scale, bool(has_past[np.isfinite(start)].mean() > 0.5)

    def period_of(self, positions: Ints) -> Ints:
        return np.searchsorted(self.moments, self.time[positions])
