"""Which columns are the time, and a back-test's series, cutoff and horizon."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.keys import as_labels, combined
from residlab.reading.choices import DERIVED_HORIZON
from residlab.reading.messages import quoted
from residlab.reading.roles import names
from residlab.reading.roles.periods import Calendar, horizons
from residlab.reading.values.columns import is_whole, missing
from residlab.reading.vocabulary import is_named, known, words
from residlab.table import Column, Floats, Ints, Roles

Columns = Mapping[str, Column]
FABLE_WINDOW = ".id"
_MOST_TRIED = 60  # combinations of columns, in search of the series
_NEARLY_ALL = 0.99


def find_backtest(
    columns: Columns, named: Mapping[str, str], models: list[str], is_joined: bool
) -> tuple[Roles, list[Column]]:
    """The roles, and the columns that together name a series. `named` are the user's choices."""
    given = {role: columns[name] for role, name in named.items()}
    free = [column for name, column in columns.items() if name not in named.values()]
    time = given.get("time") or _time(free)
    if time is None:
        if given:
            raise InputError(f"--{min(given)} needs a column of times too. Name it with --time.")
        return Roles(), []
    if time.kind == "category":
        raise InputError(f"{quoted(time.name)} holds neither dates nor numbers, as --time must.")
    time = replace(time, counts_time=time.kind == "number")
    free = [column for column in free if column.name != time.name]
    cutoff = given.get("cutoff") or next((c for c in free if _is_cutoff(c, time)), None)
    if cutoff and cutoff.kind != time.kind:
        raise InputError(
            f"{quoted(cutoff.name)} and {quoted(time.name)} must both be dates, or both numbers."
        )
    series = given.get("series") or next((c for c in free if _is_series(c, time, models)), None)
    horizon = given.get("horizon") or next(
        (c for c in free if _is_horizon(c, time, bool(series or cutoff))), None
    )
    # AutoGluon and fable forecast from the end of each series, or of each numbered window.
    # So does Nixtla, where a table has no actuals of its own.
    window, named_as = columns.get(FABLE_WINDOW), series and series.name
    from_end = ".mean" in models or (named_as == "item_id" and "mean" in models)
    from_end |= is_joined and named_as == "unique_id"
    if not (series or cutoff or horizon or from_end):
        return Roles(time=time), []
    within = [column for column in (time, cutoff or horizon or window) if column]
    parts = [series] if series else _series_parts(free, within)
    series = _composite(parts)
    codes = series.values + 1 if series else np.zeros(len(time.values), np.int32)
    starts = None
    if from_end and not (cutoff or horizon):
        starts = combined([codes, window.values]) if window else codes
    cutoff, horizon = _complete(time, cutoff, horizon, codes, starts)
    if cutoff and window and starts is not None:
        cutoff = replace(cutoff, parts=(window.name,))
    return Roles(time=time, series=series, cutoff=cutoff, horizon=horizon), parts


def _time(columns: list[Column]) -> Column | None:
    """A date rather than a counter, and a plain "date" rather than a "birth_date" or a cutoff."""

    def merit(column: Column) -> tuple[bool, ...]:
        plain = set(words(column.name)) <= known("time.date", "time.count", "actual.doubtful")
        return not is_named(column.name, "columns.cutoff"), column.kind == "date", plain

    clocks = [c for c in columns if (c.kind == "date" or c.counts_time) and not missing(c).all()]
    dates = [column for column in clocks if column.kind == "date"]
    return max(dates or clocks, key=merit, default=None)


def _is_cutoff(column: Column, time: Column) -> bool:
    if column.kind != time.kind or not is_named(column.name, "columns.cutoff"):
        return False
    gaps = time.values - column.values
    # A "cutoff" beside a year may be a threshold, far from any of the years.
    near = column.kind == "date" or np.fmin.reduce(gaps) <= np.ptp(np.nan_to_num(time.values)) + 1
    return bool(near and (gaps > 0).any() and np.mean(gaps < 0) < 1 - _NEARLY_ALL)


def _is_series(column: Column, time: Column, models: list[str]) -> bool:
    layout = column.name, time.name
    if layout == ("unique_id", "ds") or (layout == ("item_id", "timestamp") and "mean" in models):
        return True
    if not (is_named(column.name, "columns.series") or layout == ("item_id", "timestamp")):
        return False
    # Series fill a grid of times, as the items that shoppers rate do not.
    cells = _distinct([column, time])
    grid = _distinct([column]) * _distinct([time])
    return cells >= _NEARLY_ALL * len(time.values) and 2 * cells > grid


def _is_horizon(column: Column, time: Column, in_backtest: bool) -> bool:
    sure = is_named(column.name, "columns.horizon")
    if not sure and not is_named(column.name, "columns.ahead"):
        return False
    counts = _counts(column, time)
    if counts is None or sure:
        return counts is not None
    if np.fmin.reduce(counts) != 1 or np.fmax.reduce(counts) > len(pd.unique(counts)):
        return False
    # An "h" counts periods if it rises by one as the time moves on.
    rising = (np.diff(counts) == 1) & (np.diff(time.values) > 0)
    return bool(rising.mean() > 0.45 if len(rising) else False) or (
        in_backtest and column.name == "h"
    )


def _counts(horizon: Column, time: Column) -> Floats | None:
    """Whole numbers, from numbers or from labels such as "h3" and "3 days"."""
    if horizon.kind == "category":
        digits = pd.Series(horizon.labels[:10_000], dtype=str).str.extract(r"^\D*(\d+)\D*$")[0]
        whole = len(digits) == len(horizon.labels) and not digits.isna().any()
        return np.append(digits.astype(float), np.nan)[horizon.values] if whole else None
    return horizon.values if horizon.kind == "number" and is_whole(horizon) else None


def _distinct(columns: list[Column]) -> int:
    return int(combined([column.values for column in columns]).max()) + 1


def _series_parts(columns: list[Column], within: list[Column]) -> list[Column]:
    """The fewest columns of labels that tell apart the rows of one time and window."""
    rows = len(within[0].values)
    slots = combined([column.values for column in within])
    labels = [
        column
        for column in columns
        if column.kind == "category" or (names.is_code(column.name) and is_whole(column))
        if column not in within and 1 < _distinct([column]) <= rows / 2
    ]
    choices = (list(choice) for size in range(4) for choice in combinations(labels, size))
    for choice in islice(choices, _MOST_TRIED):
        if combined([slots, *(column.values for column in choice)]).max() + 1 >= _NEARLY_ALL * rows:
            return choice
    return []


def _composite(parts: list[Column]) -> Column | None:
    parts = [as_labels(part) for part in parts]
    if len(parts) < 2:
        return parts[0] if parts else None
    codes = combined([part.values for part in parts])
    rows = np.unique(codes, return_index=True)[1]
    labels = [" / ".join(part.text(part.values[row]) for part in parts) for row in rows]
    made_from = tuple(part.name for part in parts)
    return Column(" / ".join(made_from), "category", codes, labels, parts=made_from)


def _complete(
    time: Column, cutoff: Column | None, horizon: Column | None, series: Ints, starts: Ints | None
) -> tuple[Column | None, Column | None]:
    """The cutoff and the horizon, each from the other or from numbered windows, `starts`."""
    counts = _counts(horizon, time) if horizon else None
    source = cutoff or horizon
    if source is None and starts is None:
        return None, None
    if horizon and counts is None and not cutoff:
        raise InputError(f"{quoted(horizon.name)} must count whole periods, as --horizon does.")
    for column in filter(None, (time, source)):
        if (gaps := missing(column)).any():
            raise InputError(
                f"Row {gaps.argmax() + 1:,} of the back-test has no {quoted(column.name)}. "
                "Fill it in, or remove the row."
            )
    calendar = Calendar(time, series)
    origins = cutoff.values if cutoff else None
    if starts is not None:
        origins = pd.Series(calendar.back(1)).groupby(starts).transform("min").to_numpy()
    elif origins is None and counts is not None and time.kind == "date" and not (counts % 60).any():
        origins = time.values - counts if counts.all() else None  # a duration, in seconds
    name = horizon.name if horizon else DERIVED_HORIZON
    if origins is not None and (counts is None or not np.min(counts) <= 1):
        counts = horizons(calendar, time, origins, series).astype(np.float64)
    assert counts is not None
    early = max(1 - int(counts.min()), 0)  # some count the first period as 0
    periods = counts.astype(np.int32) + early
    if origins is None or early:
        origins = calendar.back(periods)
    cutoff = replace(cutoff or replace(time, name="cutoff"), values=origins)
    return cutoff, Column(name, "number", periods)
