"""What the report says of coverage."""

from __future__ import annotations

from residlab.analysis.checks.coverage import Coverage
from residlab.analysis.model import ModelResult
from residlab.rendering.numbers import counted, level_percent, percent, rough, sentence, times
from residlab.rendering.phrases import code, places
from residlab.rendering.phrases.places import Clause

FINE = "The intervals and quantiles hold as claimed, and evenly, as far as these rows can tell."
HOW_TO_READ = (
    "An 80% interval should hold the actual in 80% of the rows: overall, and in any group. Less "
    "means that the model is surer than it should be. Far more means that the interval says less "
    "than it could."
)
BENEFIT = "Bounds that hold as often as they claim. The point predictions stay as they are."


def claim(kind: str, level: float | None) -> str:
    return f"{level_percent(level)} {kind}" if level else kind


def _fault(f: Coverage) -> str:
    if f.kind == "quantile":
        return "too low" if f.falls_short else "too high"
    if f.level is None:
        return "holds less often" if f.falls_short else "holds more often"
    return ("too narrow" if f.falls_short else "too wide") + {
        "lower": " below",
        "upper": " above",
    }.get(f.side or "", "")


def title(f: Coverage, model: ModelResult) -> str:
    if f.shape == "trend":
        return (
            f"The {claim(f.kind, f.level)} holds unevenly, "
            f"{'by horizon' if f.along.role == 'horizon' else f'along {places.name(f.along)}'}"
        )
    fault = _fault(f) if f.level is None else f"is {_fault(f)}"
    return (
        f"The {claim(f.kind, f.level)} {fault} {places.where(f.slice, model.views.extents)}".strip()
    )


def _holds(f: Coverage, share: float) -> str:
    return f"{'holds' if f.kind == 'interval' else 'lies above'} {percent(share)} of the actuals"


def clause(f: Coverage, model: ModelResult) -> Clause:
    subject = f"its {claim(f.kind, f.level)}"
    if f.lowest and f.highest:
        return Clause(
            subject,
            f"holds from {percent(f.lowest.y)} to {percent(f.highest.y)} of the actuals, "
            f"depending on {places.name(f.along)}",
        )
    return Clause(
        subject, f"{_holds(f, f.observed)} {places.where(f.slice, model.views.extents)}".strip()
    )


def detail(f: Coverage, model: ModelResult) -> str:
    if f.lowest and f.highest:
        first, last = places.in_order(f.lowest, f.highest)
        return (
            f"It {_holds(f, first.y)} {places.near(first.x, f.along, model)}, but "
            f"{percent(last.y)} {places.near(last.x, f.along, model)}. Overall it is "
            f"{percent(f.observed)}."
        )
    if f.shape == "overall":
        side = f"The fault is in its {f.side} bound." if f.side else None
        return sentence(
            f"It {_holds(f, f.observed)}, where it claims {level_percent(f.level or 0)}.", side
        )
    rows = (
        f"{places.where(f.slice, model.views.extents)} ({counted(f.row_count, 'row')}, "
        f"{percent(f.share)})"
    )
    return f"It {_holds(f, f.observed)} {rows}, and {percent(f.elsewhere)} elsewhere."


def advice(f: Coverage, model: ModelResult) -> str:
    if f.shape == "trend":
        change = (
            f"Let its {'width' if f.kind == 'interval' else 'height'} depend on "
            f"{places.name(f.along)}."
        )
    elif f.widen is not None:
        change = f"Make it {times(f.widen)} as wide{' there' if f.shape == 'region' else ''}."
    else:
        size = f" by {rough(abs(f.move))}" if f.move else ""
        change = (
            f"{'Raise' if f.falls_short else 'Lower'} "
            f"it{size}{' there' if f.shape == 'region' else ''}."
        )
    return sentence(
        change,
        "Conformal prediction does that by measuring the misses on held-out rows, and holds for "
        "new rows that are like them.",
    )


def snippet(f: Coverage, model: ModelResult) -> list[str]:
    actual, bounds = code.column(model.actual), [code.column(name) for name in f.bounds]
    level = f.level or round(f.elsewhere or f.observed, 2)
    groups = [code.grouping(condition, model) for condition in f.slice.conditions]
    if f.shape == "trend":
        bins = min(max(model.rows_used // 200, 3), 10)
        groups = [
            f'pd.qcut({code.values(f.along, model)}, {bins}, labels=False, duplicates="drop")'
        ]
    needed = f'score.quantile({level:g}, interpolation="higher")'
    if groups:
        needed = f'score.groupby(groups, dropna=False, observed=True).transform("quantile", {level:g}, interpolation="higher")'
    middle = [
        *[f"groups = [{', '.join(groups)}]"] * bool(groups),
        code.PREVIEW,
        f"needed = {needed}",
    ]
    if f.kind == "quantile" or f.side:
        bound = bounds[-1] if f.side != "lower" else bounds[0]
        tail = level if not f.side else (1 + level * (1 if f.side == "upper" else -1)) / 2
        middle[-1] = middle[-1].replace(f"{level:g}", f"{tail:g}")
        return [
            f"score = {actual} - {bound}",
            *middle,
            f'df["{f.side or "quantile"}"] = {bound} + needed',
        ]
    return [
        f"centre, half = ({bounds[1]} + {bounds[0]}) / 2, ({bounds[1]} - {bounds[0]}) / 2",
        f"score = ({actual} - centre).abs() / half",
        *middle,
        'df["lower"], df["upper"] = centre - needed * half, centre + needed * half',
    ]
