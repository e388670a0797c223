"""Counting the periods between a back-test's cutoffs and its times."""

import numpy as np
import pandas as pd

from residlab.table import DAY, Column, Floats, Ints

_EPOCH = np.datetime64("1970-01-01")
_A_DAY = np.timedelta64(1, "D")


class Calendar:
    """Numbers moments by the months, business days or plain units that the times keep to."""

    def __init__(self, time: Column, series: Ints) -> None:
        moments = np.sort(pd.unique(time.values))
        self._unit, self._shift, self._scale = "plain", 0.0, 1.0
        days = _days(moments if time.kind == "date" else moments[:0])
        daily = len(days) > 0 and len(np.unique(days)) == len(days)
        if daily:
            self._unit, self._shift = "day", moments[0] % DAY
            into_month = {*(days - days.astype("M8[M]")).astype(int)}
            ends = (days.astype("M8[M]") != (days + _A_DAY).astype("M8[M]")).all()
            if len(days) > 1 and (ends or len(into_month) == 1):
                self._unit = "month"
                self._shift += DAY * (-1 if ends else min(into_month))
            elif np.is_busday(days).all() and (np.diff(days).astype(int) == 1).any():
                self._unit = "business day"
        elif (moments % 1).any() and len(moments) > 1:
            self._scale = float(np.median(np.diff(moments)))
        self._ticks = self._number(time.values)
        # Each series has its own step, as quarterly and monthly ones may share a file.
        anchors, steps = np.zeros((2, series.max() + 1), np.int64)
        anchors[series] = self._ticks
        np.gcd.at(steps, series, self._ticks - anchors[series])
        self._steps = np.where(steps, steps, np.gcd.reduce(np.diff(anchors)) or 1)[series]

    def periods_since(self, cutoff: Floats) -> Ints:
        return -((self._number(cutoff) - self._ticks) // self._steps)

    def back(self, periods: Ints | int) -> Floats:
        """The moments so many periods before the times."""
        ticks = self._ticks - periods * self._steps
        if self._unit == "plain":
            return ticks * self._scale
        days = ticks.astype("M8[M]" if self._unit == "month" else "M8[D]").astype("M8[D]")
        if self._unit == "business day":
            days = np.busday_offset(_EPOCH, ticks)
        return days.astype(np.int64) * float(DAY) + self._shift

    def _number(self, values: Floats) -> Ints:
        if self._unit == "plain":
            return np.round(values / self._scale).astype(np.int64)
        codes, moments = pd.factorize(values)
        days = _days(moments) - int(self._shift // DAY) * _A_DAY
        if self._unit == "business day":
            return np.busday_count(_EPOCH, days + _A_DAY)[codes] - 1
        return (days.astype("M8[M]") if self._unit == "month" else days).astype(np.int64)[codes]


def _days(seconds: Floats) -> np.typing.NDArray[np.datetime64]:
    return (seconds // DAY).astype(np.int64).astype("M8[D]")


def horizons(calendar: Calendar, time: Column, cutoff: Floats, series: Ints) -> Ints:
    """By the calendar, unless the times keep to none, as trading days do not: then by turn."""
    counted = calendar.periods_since(cutoff)
    windows = pd.factorize(pd.factorize(cutoff)[0] * (series.max() + np.int64(1)) + series)[0]
    sizes, distinct = np.bincount(windows), len(pd.unique(counted))
    if distinct <= sizes.max() * (1 if sizes.min() == sizes.max() else 2):
        return counted
    return pd.Series(time.values).groupby(windows).rank("dense").to_numpy(np.int64)
