"""What the report says of coverage."""

from residlab.analysis.checks.coverage import Coverage
from residlab.analysis.model import ModelResult
from residlab.rendering.numbers import counted, level_percent, percent, rough, sentence, times
from residlab.rendering.phrases import places
from residlab.rendering.phrases.places import Clause
from residlab.rendering.phrases.snippet_columns import column, groups, ranges
from residlab.rendering.phrases.snippet_corrections import PREVIEW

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
        return "is too low" if f.falls_short else "is too high"
    if f.level is None:
        return "holds less often" if f.falls_short else "holds more often"
    side = {"lower": " below", "upper": " above", None: ""}[f.side]
    return f"is too {'narrow' if f.falls_short else 'wide'}{side}"


def title(f: Coverage, model: ModelResult) -> str:
    subject = f"The {claim(f.kind, f.level)}"
    if f.shape == "trend":
        return f"{subject} holds unevenly along {places.name(f.along)}"
    return f"{subject} {_fault(f)} {places.where(f.slice, model.views.extents)}".strip()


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
    actual, bounds = column(model.actual), [column(name) for name in f.bounds]
    level = f.level or round(f.elsewhere or f.observed, 2)
    if f.kind == "interval" and not f.side:
        return [
            f"lower, upper = {bounds[0]}, {bounds[1]}",
            "centre, half = (upper + lower) / 2, (upper - lower) / 2",
            f"score = ({actual} - centre).abs() / half",
            *_needed(f, level, model),
            'df["lower"], df["upper"] = centre - needed * half, centre + needed * half',
        ]
    bound = bounds[0] if f.side == "lower" else bounds[-1]
    below = {"lower": (1 - level) / 2, "upper": (1 + level) / 2, None: level}[f.side]
    return [
        f"score = {actual} - {bound}",
        *_needed(f, below, model),
        f'df["{f.side or "quantile"}"] = {bound} + needed',
    ]


def _needed(f: Coverage, level: float, model: ModelResult) -> list[str]:
    """The conformal step: the quantile of the scores, in each of the finding's groups."""
    keys = groups(f.slice, model)
    if f.shape == "trend":
        keys = ranges(f.along, min(max(model.rows_used // 200, 3), 10), model)
    arguments = f'{level:g}, interpolation="higher"'
    if not keys:
        return [PREVIEW, f"needed = score.quantile({arguments})"]
    return [
        *keys,
        "scores = score.groupby(groups, dropna=False, observed=True)",
        PREVIEW,
        f'needed = scores.transform("quantile", {arguments})',
    ]
