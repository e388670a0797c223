"""Where a finding lies, and which way the model is off there."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from residlab.analysis.checks.base import Located, Point
from residlab.analysis.metrics.tables import Partition
from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import CYCLES, Along, Condition, Slice
from residlab.rendering.escaping import short
from residlab.rendering.numbers import count, listed, moment, position, rough, times
from residlab.rendering.units import unit

Extents = Mapping[str | None, float]  # how far each column ranges, to round its values by

_WEEKDAYS = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
_MONTHS = (
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
_SUBJECTS = {
    "prediction": "the prediction",
    "row_order": "row order",
    "horizon": "the horizon",
    "weekday": "the weekday",
    "hour": "the hour of day",
    "month": "the month",
}
_ALMOST_RIGHT = 0.05  # of the other end's miss, which is as many digits as a sentence gives
_MOST_LABELS = 4
_STAND_IN = re.compile(r"the value in row ([\d,]+)")  # what reading shows for a private label
MISSING = "(missing)"


class Clause(NamedTuple):
    """A finding's part of the verdict. Clauses with one subject are joined."""

    subject: str
    predicate: str


def name(along: Along) -> str:
    return _SUBJECTS.get(along.role) or short(along.column)


def subject(finding: Located) -> str:
    """A column that the prediction follows stands in for it."""
    is_followed = finding.along.role == "prediction" and finding.columns
    return short(finding.columns[0]) if is_followed else name(finding.along)


def across(along: Along) -> str:
    return "over time" if along.role in ("date", "time") else f"with {name(along)}"


def off(residual: float, finding: Located, model: ModelResult) -> str:
    size, side = rough(abs(residual)), "low" if residual > 0 else "high"
    if finding.scaled:
        return f"too {side} by {size} times a series' usual miss"
    return f"{size}{unit(model.actual)} too {side}"


def value(x: float, along: Along, extents: Extents) -> str:
    if along.role == "date":
        return moment(x, extents.get(along.column, np.inf))
    if along.role in ("row_order", "horizon"):
        return count(round(x))
    return position(x, extents.get(along.column, 0))


def near(x: float, along: Along, model: ModelResult) -> str:
    text = value(x, along, model.views.extents)
    said = {
        "date": f"around {text}",
        "row_order": f"around row {text}",
        "prediction": f"at predictions near {text}",
        "horizon": f"at horizon {text}",
    }
    return said.get(along.role, f"where {name(along)} is near {text}")


def in_order(*points: Point | None) -> list[Point]:
    return sorted(filter(None, points), key=lambda point: point.x)


def beside(point: Point, other: Point, finding: Located, model: ModelResult) -> str:
    is_right = abs(point.y) < _ALMOST_RIGHT * abs(other.y)
    return "about right" if is_right else off(point.y, finding, model)


def extremes(finding: Located, ends: list[Point], model: ModelResult) -> str:
    first, last = ends
    here, there = (near(point.x, finding.along, model) for point in ends)
    if first.ratio is not None and last.ratio is not None:
        return (
            f"The actuals are {times(first.ratio)} the predictions {here}, "
            f"and {times(last.ratio)} the predictions {there}."
        )
    return (
        f"{on_average(model)} the model is {beside(first, last, finding, model)} {here}, "
        f"and {beside(last, first, finding, model)} {there}."
    )


def on_average(model: ModelResult) -> str:
    return "On average" if model.objective.quantile is None else "For the quantile that it aims at,"


def level(label: str | None, along: Along) -> str:
    if label is None:
        return MISSING
    if along.role == "hour":
        return f"{int(label):02}:00"
    if along.role in CYCLES:
        return _WEEKDAYS[int(label)] if along.role == "weekday" else _MONTHS[int(label) - 1]
    return short(label)


def where(rows: Slice, extents: Extents, bare: bool = False) -> str:
    """As in "on Mondays where zone is C". `bare` leaves the first "where" out, for a table."""
    times_, tests = [], []
    for condition in rows.conditions:
        if when := _when(condition, extents):
            times_.append(when)
        else:
            tests.append(f"{name(condition.along)} is {_predicate(condition, extents)}")
    opening = "" if bare and not times_ else "where "
    return " ".join([*times_, *([opening + " and ".join(tests)] if tests else [])])


def _when(condition: Condition, extents: Extents) -> str | None:
    """For conditions that English puts without "where"."""
    along, role = condition.along, condition.along.role
    if role in CYCLES and condition.values:
        places = sorted(map(int, condition.values))
        if role == "hour":
            hours = (f"{start:02}:00 and {end:02}:59" for start, end in _stretches(places))
            return f"between {listed(hours, 'or')}"
        days = listed(level(str(place), along) for place in places)
        return f"{'on' if role == 'weekday' else 'in'} {days}"
    if role not in ("date", "row_order") or not condition.is_range:
        return None
    low, high = _ends(condition, extents)
    if role == "row_order" and low:
        return f"in rows {low} to {high}" if high else f"from row {low} on"
    if low and high:
        return f"on {low}" if low == high else f"from {low} to {high}"
    return f"since {low}" if low else f"up to {'row ' if role == 'row_order' else ''}{high}"


def _stretches(values: Collection[float]) -> list[tuple[float, float]]:
    """The first and last of each run of values that rise by one."""
    starts, ends = (sorted(v for v in values if v + step not in values) for step in (-1, 1))
    return list(zip(starts, ends, strict=True))


def _labels(condition: Condition) -> str:
    """Furthest off first; but numbers in order, if that lets all of them be named."""
    along, levels = condition.along, condition.levels
    if along.role != "category" and all(float(v).is_integer() for v in condition.values):
        runs: list[str] = []
        for ends in _stretches(set(condition.values)):
            labels = list(dict.fromkeys(map(along.label, ends)))
            runs += [" to ".join(labels)] if ends[1] - ends[0] > 1 else labels
        if len(runs) <= _MOST_LABELS + 1:
            return listed(runs, "or")
    rows = [found[1] for label in levels if (found := _STAND_IN.fullmatch(label))]
    if len(rows) == len(levels) > 1:
        numbers = (row.replace(",", "") for row in rows)
        return f"the value in row {listed(numbers, 'or', _MOST_LABELS, 'other rows')}"
    return listed(map(short, levels), "or", _MOST_LABELS, "other values")


def _ends(condition: Condition, extents: Extents) -> list[str]:
    ends = condition.low, condition.high
    return ["" if end is None else value(end, condition.along, extents) for end in ends]


def _predicate(condition: Condition, extents: Extents) -> str:
    if condition.values or condition.missing:
        return " or ".join(
            filter(None, [_labels(condition), "missing" if condition.missing else ""])
        )
    low, high = _ends(condition, extents)
    if low and high:
        return low if low == high else f"between {low} and {high}"
    more, less = ("later", "earlier") if condition.along.role == "time" else ("more", "less")
    return f"{low} or {more}" if low else f"{high} or {less}" if high else "not missing"


def part_labels(parts: Partition) -> list[str]:
    """As the table has them, for the JSON and for DataFrames; escape them for a page."""
    along, lows, highs = parts.along, parts.lows, parts.highs
    if np.array_equal(lows, highs, equal_nan=True):
        return [along.label(low) if low == low else MISSING for low in lows.tolist()]
    extents = {along.column: float(np.nanmin(np.diff(lows), initial=np.nanmax(highs - lows))) * 5}
    return [
        " to ".join(dict.fromkeys(value(end, along, extents) for end in ends))
        if ends[0] == ends[0]
        else MISSING
        for ends in zip(lows, highs, strict=True)
    ]
