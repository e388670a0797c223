"""Dates from a column, with the order of day and month settled by the whole column."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.reading.sheet import Style
from residlab.reading.values.shapes import Alike, by_shape, seems, whole_numbers
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import fold, known, months
from residlab.table import DAY, Floats, Ints

_CLOCK = re.compile(
    r"(?<!0)(?P<hour>00?):00(?P<second>:00(?:[.,](?P<fraction>0+))?)? ?(?:(?P<half>[ap])\.? ?m\.?)?"
    r" ?(?:z|utc|gmt|[a-z]{1,3}[sde]t)? ?(?:[-+]00(?::?00)?)?(?: utc)?"
)
_TOKEN = re.compile(r"0+|[^\W\d_]+|[^-/., ]")
_LONGEST = 60
_LEAST_SHARE = 0.95  # of the cells that must be dates
_CENTURY_PIVOT = 69  # two-digit years, as in POSIX
_SPREADSHEET_1970 = 25_569
# Which run of digits is which, by their lengths. A capital is a month given by name.
_ORDERS = (
    (r"4[12][12]", ("ymd",)),
    (r"[12][12]4", ("mdy", "dmy")),
    (r"2[12]2", ("mdy", "dmy", "ymd")),
    (r"1[12]2", ("mdy", "dmy")),
    (r"42|4M[12]?", ("ymd",)),
    (r"[12]4|M[24]", ("my",)),
    (r"[12]M[24]", ("dmy",)),
    (r"M[12][24]", ("mdy",)),
    (r"4Q1", ("yq",)),
    (r"Q14", ("qy",)),
)


@dataclass(frozen=True)
class _Form:
    parts: tuple[slice | int, ...]  # digits to read, or a named month
    orders: tuple[str, ...]
    clock: tuple[tuple[slice, float], ...]  # digits, and the seconds in their unit
    half: str  # "a" or "p" on a 12-hour clock


@dataclass(frozen=True, eq=False)
class Dates:
    seconds: Floats
    form: str = ""  # as in `Column.date_form`
    guessed: str = ""  # "dmy" or "mdy" when the column allows both


@lru_cache(maxsize=4096)
def _form(shape: str) -> _Form | None:
    if len(shape) > _LONGEST or "0" not in shape:
        return None
    shape = fold(shape).strip()
    clock, half = [], ""
    if time := _CLOCK.search(shape):
        at = shape.count("0", 0, time.start())
        lengths = len(time["hour"]), 2, 2 * bool(time["second"]), len(time["fraction"] or "")
        for length, unit in zip(lengths, (3600, 60, 1, 0.1 ** lengths[3]), strict=True):
            clock.append((slice(at, at + length), unit))
            at += length
        half = time["half"] or ""
    parts: list[slice | int] = []
    signature = ""
    for token in _TOKEN.finditer(_CLOCK.sub(lambda match: " " * len(match[0]), shape, count=1)):
        if token[0].startswith("0"):
            at = shape.count("0", 0, token.start())
            parts.append(slice(at, at + len(token[0])))
            signature += str(min(len(token[0]), 9))
        elif token[0] in months():
            parts.append(months()[token[0]])
            signature += "M"
        elif token[0] == "q":
            signature += "Q"
        elif token[0] not in known("time.joiners", "time.weekdays"):
            return None
    if re.fullmatch(r"0+[., ]0+|0\.0+\.00|00\.0\.00", shape):  # a number or a version
        return None
    orders = next((orders for fit, orders in _ORDERS if re.fullmatch(fit, signature)), None)
    return _Form(tuple(parts), orders, tuple(clock), half) if orders else None


def seem_dates(text: Text) -> bool:
    return seems(text, _form)


def read_dates(text: Text, style: Style) -> Dates | None:
    """None unless nearly every cell is a date under one order."""
    if not seem_dates(text):
        return None
    groups = list(by_shape(text))
    formed = [(alike, form) for alike in groups if (form := _form(alike.shape))]
    open_to_doubt = [(alike, form) for alike, form in formed if len(form.orders) > 1]
    orders = max((form.orders for _, form in open_to_doubt), key=len, default=("ymd",))
    readings = {order: np.full(len(text.labels), np.nan) for order in orders}
    for order, seconds in readings.items():
        for alike, form in formed:
            own_order = order if order in form.orders else form.orders[0]
            seconds[alike.positions] = _seconds(alike, form, own_order)
    valid = {order: np.count_nonzero(~np.isnan(seconds)) for order, seconds in readings.items()}
    most, cells = max(valid.values()), sum(len(alike.positions) for alike in groups)
    if not most or most < min(_LEAST_SHARE * cells, max(cells - 1, 3)):
        return None
    best = {order: text.spread(readings[order], np.nan) for order in orders if valid[order] == most}
    if not open_to_doubt:
        return Dates(best["ymd"])
    order, guessed = _choose(best, text.labels[open_to_doubt[0][0].positions[0]].strip(), style)
    return Dates(best[order], "" if order == "mdy" else order, order if guessed else "")


def _choose(readings: dict[str, Floats], example: str, style: Style) -> tuple[str, bool]:
    """One of the orders that fit the whole column, and whether it is a guess."""
    if len(readings) == 1:
        return next(iter(readings)), False
    if "." in example[:3] and "dmy" in readings:  # no country puts the month first with points
        return "dmy", False
    usual = "dmy" if style.separator == ";" or style.decimal == "," else "mdy"
    order = min(readings, key=lambda o: (*_oddness(readings[o]), o == "ymd", o != usual))
    return order, order == "ymd" or {"dmy", "mdy"} <= set(readings)


def _oddness(seconds: Floats) -> tuple[int, bool]:
    """Real series have few long gaps, and monthly ones are seldom dated the 9th, say."""
    days = np.unique(seconds[~np.isnan(seconds)] // DAY)
    if len(days) < 2:
        return 0, False
    gaps, dates = np.diff(days), days.astype(np.int64).astype("M8[D]")
    into_month = (dates - dates.astype("M8[M]")).astype(np.int64)
    mid_month = bool(into_month[0] and not np.ptp(into_month))
    return round(float(np.log2(gaps.max() / np.median(gaps)))), mid_month


def _seconds(alike: Alike, form: _Form, order: str) -> Floats:
    fields: dict[str, Any] = {"d": 1}
    for letter, part in zip(order, form.parts, strict=False):
        fields[letter] = part if isinstance(part, int) else whole_numbers(alike.digits[:, part])
        if letter == "y" and isinstance(part, slice) and part.stop - part.start == 2:
            fields["y"] += np.where(fields["y"] < _CENTURY_PIVOT, 2000, 1900)
    month = 3 * fields["q"] - 2 if "q" in fields else fields["m"]
    seconds = _midnight(fields["y"], month, fields["d"])
    for digits, unit in form.clock:
        count = whole_numbers(alike.digits[:, digits])
        if form.half and unit == 3600:
            count = count % 12 + 12 * (form.half == "p")
        seconds += count * unit
    return seconds


def _midnight(year: Ints, month: Ints | int, day: Ints | int) -> Floats:
    """NaN where there is no such date."""
    valid = (year >= 1500) & (year < 2300) & (month >= 1) & (month <= 12) & (day >= 1)
    first_days = np.arange("1500-01", "2300-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)
    elapsed_months = np.where(valid, (year - 1500) * 12 + month - 1, 0)
    days = first_days[elapsed_months] + day - 1
    return np.where(valid & (days < first_days[elapsed_months + 1]), days * float(DAY), np.nan)


def from_datetimes(values: NDArray[np.datetime64]) -> Floats:
    return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def from_numbers(values: NDArray[Any], named_date: bool) -> Dates | None:
    """Unix times, and under a name that says "date", 20240131 and spreadsheets' day counts."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    for unit, per_second in {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}.items():
        if low >= 3e8 * per_second and high <= 4e9 * per_second:
            return Dates(values / per_second, unit)
    if low >= 1500_01_01 and high < 2300_01_01:
        whole = np.nan_to_num(values).astype(np.int64)
        seconds = _midnight(whole // 10_000, whole // 100 % 100, whole % 100)
        all_valid = np.array_equal(np.isnan(seconds), np.isnan(values))
        return Dates(seconds, "yyyymmdd") if all_valid else None
    if named_date and low >= 20_000 and high <= 70_000:
        return Dates(np.round((values - _SPREADSHEET_1970) * float(DAY)), "spreadsheet")
    return None
