"""What a back-test's models share: its windows, and each series' actuals in order of time."""

import math
from threading import Lock
from typing import Literal

import numpy as np
import pandas as pd

from residlab.analysis.backtest.scales import series_codes
from residlab.analysis.metrics.tables import Partition
from residlab.analysis.stats.arrays import sum_by
from residlab.table import Floats, History, Ints, Mask, Model, Predictions, Rows

FEWEST_KEPT = 15
OVERLAP = 1.2  # forecasts for each actual, on average


class Actuals:
    """From the series' history, if there is one, and from the back-test itself."""

    def __init__(self, rows: Predictions, history: History | None) -> None:
        assert rows.roles.time is not None
        self.roles, self.codes, self.time = rows.roles, series_codes(rows), rows.roles.time.values
        series, time, actual = self.codes, self.time, rows.actual
        if history is not None:
            past = history.series.astype(np.intp) + (rows.roles.series is not None)
            series, time = np.append(series, past), np.append(time, history.time)
            actual = np.append(actual, history.actual)
        known = np.isfinite(time) & np.isfinite(actual)
        if not known.all():
            series, time, actual = series[known], time[known], actual[known]
        periods, self.moments = pd.factorize(time, sort=True)
        keys = series * len(self.moments) + periods
        first: Rows = slice(None)
        if not (keys[1:] > keys[:-1]).all():
            first = np.unique(keys, return_index=True)[1]
        self.keys, self.values = keys[first], actual[first]
        self.series, self.periods = series[first], periods[first]
        own = np.count_nonzero(known[: len(rows)])
        forecast = own if isinstance(first, slice) else np.count_nonzero(first < own)
        horizon = rows.roles.horizon
        self.horizons = Partition.of(horizon, math.inf) if horizon else None
        self.shortest = self._shortest(int(forecast))
        self.naive = self._naive()
        self.changes = self._changes()

    def _shortest(self, actuals: int) -> Ints | None:
        """Where windows overlap, the rows up to the next cutoff: the others repeat their errors."""
        if self.horizons is None or len(self.codes) < OVERLAP * actuals:
            return None
        # As many horizons as it takes to forecast each actual about once.
        passed = np.cumsum(np.bincount(self.horizons.codes))
        last = max(int(np.searchsorted(passed, actuals, side="right")) - 1, 0)
        kept = np.flatnonzero(self.horizons.codes <= last)
        return kept if FEWEST_KEPT <= len(kept) < len(self.codes) else None

    def _latest(self, moments: Floats, side: Literal["left", "right"]) -> Floats:
        """For each row, its series' last actual before a moment or, for "right", at it."""
        # The rows of a window usually stand together, and need only one look.
        changes = (moments[1:] != moments[:-1]) | (self.codes[1:] != self.codes[:-1])
        starts = np.flatnonzero(np.append(True, changes))
        codes, moments = self.codes[starts], moments[starts]
        period = np.searchsorted(self.moments, moments, side) - 1
        at = np.searchsorted(self.keys, codes * len(self.moments) + period, "right") - 1
        found = (at >= 0) & (self.series[at] == codes) & np.isfinite(moments)
        latest = np.where(found, self.values[at], np.nan)
        return np.repeat(latest, np.diff(starts, append=len(self.codes)))

    def _naive(self) -> Floats:
        """The last actual that was known at the cutoff; without one, the actual before."""
        cutoff = self.roles.cutoff
        if not len(self.keys):
            return np.full(len(self.codes), np.nan)
        return self._latest(*((self.time, "left") if cutoff is None else (cutoff.values, "right")))

    def _changes(self) -> tuple[Floats, bool]:
        """Each series' mean one-step change, and whether that is from before the first forecast."""
        count = int(self.codes.max()) + 1
        follows = (self.series[1:] == self.series[:-1]) & (self.series[1:] < count)
        series, steps = self.series[1:][follows], np.abs(np.diff(self.values))[follows]
        cutoff, start = self.roles.cutoff, np.full(count, np.inf)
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


class SharedActuals:
    """Made once for all of a table's models that have the same rows."""

    def __init__(self) -> None:
        self._made: dict[tuple[int, int, bytes], Actuals] = {}
        self._lock = Lock()

    def of(self, model: Model, judged: Mask, rows: Predictions) -> Actuals | None:
        if not rows.roles.is_backtest or rows.roles.time is None:
            return None
        key = id(model.actual), id(model.history), np.packbits(judged).tobytes()
        with self._lock:
            if key not in self._made:
                self._made = {key: Actuals(rows, model.history)}
            return self._made[key]
