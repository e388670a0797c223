"""Lines of pandas for the snippets. Users' names appear only as string literals."""

from __future__ import annotations

import math

import numpy as np

from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import Along, Condition
from residlab.rendering.date_code import parse_dates
from residlab.rendering.escaping import literal
from residlab.rendering.numbers import magnitude
from residlab.table import Column

PREVIEW = "# A preview, fitted on the rows it corrects. For real use, fit it on other rows."
_CYCLES = {"weekday": ".dt.day_of_week", "hour": ".dt.hour", "month": ".dt.month"}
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


def grouping(condition: Condition, model: ModelResult) -> str:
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


def ranges(along: Along, bins: int, model: ModelResult) -> str:
    """Code that numbers the ranges, each with about as many rows."""
    return f'pd.qcut({values(along, model)}.rank(), {bins}, labels=False, duplicates="drop")'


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


def residual(model: ModelResult) -> list[str]:
    lines = [f"residual = {column(model.actual)} - {column(model.predicted)}"]
    if usual := model.views.usual_miss:
        limit = float(f"{usual * 1.06:.2g}")  # two digits, and still above it
        lines += [
            "# The outliers must not steer the fit.",
            f"residual = residual.mask(residual.abs() > {limit:.12g})",
        ]
    return lines


def weight(model: ModelResult) -> str:
    """Code for the weights; empty if there are none to be had from `df`."""
    given = model.roles.weight
    return column(given.name) if given and "weight" not in model.derived else ""


def corrected(model: ModelResult, operation: str) -> list[str]:
    return [PREVIEW, f'df["corrected"] = {column(model.predicted)} {operation}']


def by_group(groups: list[str], as_ratio: bool, model: ModelResult) -> list[str]:
    """Corrects each group by what it is off; with no groups, all the rows alike."""
    lines, weights, level = residual(model), weight(model), model.objective.quantile
    grouped = ".groupby(groups, dropna=False, observed=True)"
    lines += [f"groups = [{', '.join(groups)}]"] if groups else []

    def summary(code: str, how: str, argument: str = "") -> str:
        if groups:
            return f'{code}{grouped}.transform("{how}"{argument and ", "}{argument})'
        return f"{code}.{how}({argument})"

    if level is not None:
        return [
            *lines,
            f"shift = {summary('residual', 'quantile', f'{level:g}')}",
            *corrected(model, "+ shift"),
        ]
    if not as_ratio and not weights:
        return [*lines, f"shift = {summary('residual', 'mean')}", *corrected(model, "+ shift")]
    base = " * ".join(
        filter(None, [column(model.predicted) if as_ratio else "", weights, "residual.notna()"])
    )
    missed = f"(residual * {weights})" if weights else "residual"
    lines += [f"missed = {summary(missed, 'sum')}", f"total = {summary(f'({base})', 'sum')}"]
    return [*lines, *corrected(model, "* (1 + missed / total)" if as_ratio else "+ missed / total")]


def spline(along: Along, pieces: int, as_ratio: bool, model: ModelResult) -> list[str]:
    """Straight pieces joined at quantiles; one piece is a line."""
    lines = [
        *residual(model),
        f"x = {values(along, model)}",
        "x = (x - x.min()) / (x.max() - x.min())",
    ]
    if (level := model.objective.quantile) is not None:
        return [
            *lines,
            f'bins = pd.qcut(x, {max(pieces, 4)}, labels=False, duplicates="drop")',
            "trend = np.interp(x, x.groupby(bins).mean(), "
            f"residual.groupby(bins).quantile({level:g}))",
            *corrected(model, "+ np.nan_to_num(trend)"),
        ]
    lines += [f"knots = x.quantile(np.arange({pieces}) / {pieces}).unique()"] if pieces > 1 else []
    terms = "*((x - knot).clip(lower=0) for knot in knots)" if pieces > 1 else "x"
    lines.append(f"basis = np.column_stack([np.ones(len(x)), {terms}])")
    lines += [f"basis *= df[[{literal(model.predicted)}]].to_numpy()"] if as_ratio else []
    lines.append("known = np.isfinite(x + residual)")
    sides = "basis[known], residual[known]"
    if weights := weight(model):
        lines.append(f"root = np.sqrt({weights}[known].to_numpy())")
        sides = "basis[known] * root[:, None], residual[known] * root"
    lines.append(f"fit = np.linalg.lstsq({sides}, rcond=None)[0]")
    return [*lines, *corrected(model, "+ np.nan_to_num(basis @ fit)")]


def pieces_for(model: ModelResult, wiggly: bool) -> int:
    """As many as the rows can bear."""
    return min(max(model.rows_used // 12, 3), 24 if wiggly else 8)
