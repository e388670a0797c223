"""Code for a column's values, and for the groups of rows that a finding names."""

import math

import numpy as np

from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import Along, Condition, Slice
from residlab.rendering.escaping import literal
from residlab.rendering.numbers import magnitude
from residlab.rendering.phrases.snippet_dates import parse_dates
from residlab.table import Column

_CYCLES = {"weekday": ".dt.day_of_week", "hour": ".dt.hour", "month": ".dt.month"}
_ROWS_A_HORIZON = 50  # are enough to measure a spread or a quantile
_SHORT_NUMBER = 9  # characters


def column(name: str | None) -> str:
    return f"df[{literal(name or '')}]"


def _parsed(source: Column) -> str:
    code = column(source.name)
    return parse_dates(code, source.date_form) if source.kind == "date" else code


def _keys(role: str, model: ModelResult) -> list[str]:
    """The table's own columns that tell a series, or a cutoff, from the others."""
    source: Column | None = getattr(model.roles, role)
    if source is None:
        return []
    return [column(name) for name in (source.parts if role in model.derived else [source.name])]


def _horizon_rank(model: ModelResult) -> str:
    """1 for the shortest horizon, 2 for the next, however the table writes or implies them."""
    horizon, time = model.roles.horizon, model.roles.time
    assert horizon and time
    if "horizon" not in model.derived:  # zeros in front put "h2" before "h10"
        return f'{column(horizon.name)}.astype(str).str.zfill(30).rank(method="dense")'
    window = ", ".join([*_keys("series", model), *_keys("cutoff", model)])
    grouped = f".groupby([{window}], dropna=False, observed=True)" if window else ""
    return f'{_parsed(time)}{grouped}.rank(method="dense")'


def values(along: Along, model: ModelResult) -> str:
    if along.role == "horizon":
        return _horizon_rank(model)
    if along.source is not None:
        return _parsed(along.source) + _CYCLES.get(along.role, "")
    return (
        column(model.predicted)
        if along.role == "prediction"
        else "pd.Series(df.index + 1, df.index)"
    )


def _grouping(condition: Condition, model: ModelResult) -> str:
    """Groups are split by the column itself, so that its labels' type cannot matter."""
    if condition.along.source and condition.along.source.parts:
        return ", ".join(map(column, condition.along.source.parts))
    code = values(condition.along, model)
    if condition.values:
        return code
    low, high = (_bound(condition, end, model) for end in ("low", "high"))
    if low and high:
        return f"{code}.between({low}, {high})"
    return f"{code} >= {low}" if low else f"{code} <= {high}" if high else f"{code}.isna()"


def groups(rows: Slice, model: ModelResult) -> list[str]:
    """Sets `groups` to what tells these rows from the others; nothing, if they are all."""
    keys = ", ".join(_grouping(condition, model) for condition in rows.conditions)
    return [f"groups = [{keys}]"] if keys else []


def ranges(along: Along, most: int, model: ModelResult) -> list[str]:
    """Sets `groups` to ranges with about as many rows each, or to each of a few horizons."""
    horizons = model.forecast and model.forecast.horizons
    if along.role == "horizon" and horizons and horizons.rows.min() >= _ROWS_A_HORIZON:
        return [f"horizon = {values(along, model)}", "groups = [horizon]"]
    return [
        f"x = {values(along, model)}",
        f'groups = [pd.qcut(x.rank(), {most}, labels=False, duplicates="drop")]',
    ]


def _bound(condition: Condition, end: str, model: ModelResult) -> str:
    """A long number is rounded outwards, so that the range keeps its last row."""
    if (x := getattr(condition, end)) is None:
        return ""
    if condition.along.role == "date":
        return literal(str(np.datetime64(int(x), "s")).replace("T", " ").removesuffix(" 00:00:00"))
    if condition.along.role == "horizon" and model.forecast and model.forecast.horizons:
        return str(np.searchsorted(model.forecast.horizons.parts.lows, x) + 1)
    if len(f"{x:.15g}") >= _SHORT_NUMBER:
        step = 10.0 ** (magnitude(model.views.extents.get(condition.along.column) or x) - 4)
        x = (math.floor if end == "low" else math.ceil)(x / step) * step
    return f"{x:.15g}"
