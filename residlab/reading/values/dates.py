"""Dates from a column, with the order of day and month settled by the whole column."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from residlab.reading.values.shapes import Alike, by_shape, seems, whole_numbers
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import fold, known, months
from residlab.table import DAY, Floats, Ints, Rows

_CLOCK = re.compile(
    r"(?<!0)(?P<H>00?):(?P<M>00)(?::(?P<S>00)(?:[.,](?P<f>0+))?)?(?: ?(?P<p>[ap]\.? ?m\.?))?"
    r"(?P<zone> ?(?:z|utc|gmt|[a-z]{1,3}[sde]t)?(?: ?(?P<sign>[-+])(?P<h>00)(?::?(?P<m>00))?)?"
    r"(?: utc)?)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"0+|[^\W\d_]+|[^-/., ]")
_LONGEST = 60
_LEAST_SHARE = 0.95  # of the cells that must be dates
_CENTURY_PIVOT = 69  # two-digit years, as in POSIX
_SPREADSHEET_1970 = 25_569
# Which run of digits is which, by their lengths. M is a month given by name.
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


@dataclass(frozen=True, eq=False)
class Dates:
    seconds: Floats  # since 1970, on the source's own clock
    offsets: Floats | None = None  # how far that clock is ahead of UTC, if the source says
    form: str = ""  # as in `Column.date_form`
    order: str = ""  # of day, month and year, where the spelling alone leaves it open
    rivals: tuple[str, ...] = ()  # other orders that fit every cell

    @staticmethod
    def of(moments: pd.DatetimeIndex) -> Dates:
        def seconds(naive: pd.DatetimeIndex) -> Floats:
            return (naive.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")

        if moments.tz is None:
            return Dates(seconds(moments))
        local = seconds(moments.tz_localize(None))
        return Dates(local, np.round(local - seconds(moments.tz_convert(None))))

    def __len__(self) -> int:
        return len(self.seconds)

    def __getitem__(self, rows: Rows) -> Dates:
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, seconds=self.seconds[rows], offsets=offsets)


@dataclass(frozen=True)
class _Form:
    shape: str
    parts: list[re.Match[str]]  # the runs of digits and the month's name
    orders: tuple[str, ...]
    clock: re.Match[str] | None

    def number(self, alike: Alike, span: tuple[int, int]) -> Ints:
        first = self.shape.count("0", 0, span[0])
        return whole_numbers(alike.digits[:, first : first + span[1] - span[0]])


@lru_cache(maxsize=4096)
def _form(shape: str) -> _Form | None:
    shape = shape.strip()
    number_or_version = re.fullmatch(r"0+[., ]0+|0\.0+\.00|00\.0\.00", shape)
    if len(shape) > _LONGEST or "0" not in shape or number_or_version:
        return None
    parts, signature = [], ""
    for token in _TOKEN.finditer(_CLOCK.sub(lambda clock: " " * len(clock[0]), shape, count=1)):
        word = fold(token[0])
        if word.startswith("0") or word in months():
            parts.append(token)
            signature += "M" if word in months() else str(min(len(word), 9))
        elif word == "q":
            signature += "Q"
        elif word not in known("time.joiners", "time.weekdays"):
            return None
    orders = next((orders for fit, orders in _ORDERS if re.fullmatch(fit, signature)), None)
    return _Form(shape, parts, orders, _CLOCK.search(shape)) if orders else None


def seem_dates(text: Text) -> bool:
    return seems(text, _form)


def read_dates(text: Text, preferred: str = "") -> Dates | None:
    """None unless nearly every cell is a date under one order; the preferred one, if it fits."""
    if not seem_dates(text):
        return None
    groups = list(by_shape(text))
    formed = [(alike, form) for alike in groups if (form := _form(alike.shape))]
    widest = max((form for _, form in formed), key=lambda form: len(form.orders), default=None)
    orders = widest.orders if widest and len(widest.orders) > 1 else ("",)
    if widest and "." in widest.shape[:3] and "mdy" in orders[:-1]:
        orders = orders[1:]  # no country puts the month first with points
    readings = {order: np.full(len(text.labels), np.nan) for order in orders}
    for order, seconds in readings.items():
        for alike, form in formed:
            seconds[alike.positions] = _seconds(alike, form, order)
    valid = {order: np.count_nonzero(~np.isnan(seconds)) for order, seconds in readings.items()}
    most, cells = max(valid.values()), sum(len(alike.positions) for alike in groups)
    if not most or most < min(_LEAST_SHARE * cells, max(cells - 1, 3)):
        return None
    fitting = [order for order in orders if valid[order] == most]
    usual = "dmy" if text.style.separator == ";" or text.style.decimal == "," else "mdy"
    if len(fitting) > 1:
        fitting.sort(key=lambda o: (o != preferred, *_oddness(readings[o]), o == "ymd", o != usual))
    order, *rivals = fitting
    offsets = None
    if all(form.clock and re.search("(?i)z$|utc|gmt|0", form.clock["zone"]) for _, form in formed):
        offsets = np.zeros(len(text.labels))
        for alike, form in formed:
            offsets[alike.positions] = _offsets(alike, form)
        offsets = text.spread(offsets, 0)
    spellings = "\n".join(dict.fromkeys(_format(form, order) for _, form in formed))
    # A year is seldom first and short, so that rival alone is no cause for doubt.
    rivals = [] if rivals == ["ymd"] else rivals
    return Dates(text.spread(readings[order], np.nan), offsets, spellings, order, tuple(rivals))


def _oddness(seconds: Floats) -> tuple[int, bool]:
    """Real series have few long gaps, and monthly ones are seldom dated the 9th, say."""
    days = np.unique(seconds[~np.isnan(seconds)] // DAY)
    if len(days) < 2:
        return 0, False
    gaps, dates = np.diff(days), days.astype(np.int64).astype("M8[D]")
    into_month = (dates - dates.astype("M8[M]")).astype(np.int64)
    mid_month = bool(into_month[0] and not np.ptp(into_month))
    return round(float(np.log2(gaps.max() / np.median(gaps)))), mid_month


def _fields(form: _Form, order: str) -> dict[str, re.Match[str]]:
    return dict(zip(order if order in form.orders else form.orders[0], form.parts, strict=False))


def _seconds(alike: Alike, form: _Form, order: str) -> Floats:
    fields: dict[str, Any] = {"d": 1}
    for letter, part in _fields(form, order).items():
        fields[letter] = months().get(fold(part[0])) or form.number(alike, part.span())
        if letter == "y" and len(part[0]) == 2:
            fields["y"] += np.where(fields["y"] < _CENTURY_PIVOT, 2000, 1900)
    month = 3 * fields["q"] - 2 if "q" in fields else fields["m"]
    seconds = _midnight(fields["y"], month, fields["d"])
    if clock := form.clock:
        hour, minute, second, fraction = (form.number(alike, clock.span(part)) for part in "HMSf")
        if clock["p"]:
            hour = hour % 12 + 12 * (clock["p"][0] in "pP")
        seconds += hour * 3600 + minute * 60 + second + fraction / 10 ** len(clock["f"] or "")
    return seconds


def _offsets(alike: Alike, form: _Form) -> Ints:
    assert form.clock
    hours, minutes = (form.number(alike, form.clock.span(part)) for part in "hm")
    return (hours * 3600 + minutes * 60) * (-1 if form.clock["sign"] == "-" else 1)


def _format(form: _Form, order: str) -> str:
    """As for strptime, with %q for a quarter, %z for any zone, and %m(3=März) for a name."""
    codes = {}
    for letter, part in _fields(form, order).items():
        month = months().get(fold(part[0]))
        code = "%Y" if len(part[0]) == 4 and letter == "y" else f"%{letter}"
        codes[part.span()] = f"%m({month}={part[0]})" if month else code
    if clock := form.clock:
        codes |= {clock.span(part): f"%{part}" for part in "HMSfp" if clock[part]}
        codes[clock.span("H")] = "%I" if clock["p"] else "%H"
        codes[clock.span("zone")] = "%z" if clock["zone"].strip() else clock["zone"]
    written = form.shape
    for (start, end), code in sorted(codes.items(), reverse=True):
        written = written[:start] + code + written[end:]
    return written


def _midnight(year: Ints, month: Ints | int, day: Ints | int) -> Floats:
    """NaN where there is no such date."""
    valid = (year >= 1500) & (year < 2300) & (month >= 1) & (month <= 12) & (day >= 1)
    first_days = np.arange("1500-01", "2300-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)
    elapsed_months = np.where(valid, (year - 1500) * 12 + month - 1, 0)
    days = first_days[elapsed_months] + day - 1
    return np.where(valid & (days < first_days[elapsed_months + 1]), days * float(DAY), np.nan)


def from_numbers(values: NDArray[Any]) -> Dates | None:
    """Unix times, 20240131, and spreadsheets' counts of days."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    for unit, per_second in {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}.items():
        if low >= 3e8 * per_second and high <= 4e9 * per_second:
            return Dates(values / per_second, form=unit)
    if low >= 1500_01_01 and high < 2300_01_01:
        whole = np.nan_to_num(values).astype(np.int64)
        seconds = _midnight(whole // 10_000, whole // 100 % 100, whole % 100)
        all_valid = np.array_equal(np.isnan(seconds), np.isnan(values))
        return Dates(seconds, form="yyyymmdd") if all_valid else None
    if low >= 20_000 and high <= 70_000:
        return Dates(np.round((values - _SPREADSHEET_1970) * float(DAY)), form="spreadsheet")
    return None
