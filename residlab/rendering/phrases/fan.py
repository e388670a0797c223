"""What the report says of a fan."""

from residlab.analysis.checks.fan import Fan
from residlab.analysis.model import ModelResult
from residlab.rendering.escaping import short
from residlab.rendering.numbers import counted, percent, rough, sentence
from residlab.rendering.phrases import places
from residlab.rendering.phrases.places import Clause
from residlab.rendering.phrases.snippet_columns import column, groups, ranges
from residlab.rendering.phrases.snippet_corrections import residual

FINE = "No marked change in spread along the prediction, a column or time."
HOW_TO_READ = (
    "Compare the height of the cloud at its left, middle and right, or from group to group. If it "
    "changes, some predictions are much less sure than others. They may still be right on "
    "average, but one interval will not suit them all."
)
BENEFIT = "Intervals that hold everywhere, rather than a lower error."
_REMEDIES = {
    "weights": (
        "Quote intervals whose width follows the prediction, and weight rows by 1 / variance when "
        "you refit."
    ),
    "log": (
        "Quote intervals in proportion to the prediction. Refit with a gamma loss, or on the log "
        "of {}; on the way back, multiply by the mean of exp(residual), or totals come out low."
    ),
    "sqrt": (
        "Counts spread in this way. Refit with a Poisson loss, or on the square root of {}; on "
        "the way back, add the residuals' variance, or totals come out low."
    ),
}
_OBJECTIVES = {"log": "gamma", "sqrt": "poisson"}  # that expect the fan which each remedy evens
_VANISHING = 1e-3  # of the widest SD


def _predicate(f: Fan, model: ModelResult) -> str:
    if f.shape == "region":
        return (
            f"are {'larger' if f.is_wider else 'smaller'} "
            f"{places.where(f.slice, model.views.extents)}"
        )
    if f.shape in ("grows", "shrinks"):
        rises = "over time" if f.along.is_time else f"as {places.name(f.along)} rises"
        return f"grow {places.across(f.along)}" if f.shape == "grows" else f"shrink {rises}"
    size, place = ("smallest", f.narrowest) if f.shape == "pinches" else ("largest", f.widest)
    return f"are {size} {places.near(place.x, f.along, model)}"


def title(f: Fan, model: ModelResult) -> str:
    return f"Misses {_predicate(f, model)}"


def clause(f: Fan, model: ModelResult) -> Clause:
    return Clause(
        "its misses", _predicate(f, model) + (", as its intervals do" if f.remedy == "none" else "")
    )


def detail(f: Fan, model: ModelResult) -> str:
    vanishes = f.narrowest.y < _VANISHING * f.widest.y
    narrow, wide = "almost 0" if vanishes else rough(f.narrowest.y), rough(f.widest.y)
    if f.shape == "region":
        rows = f"({counted(f.row_count, 'row')}, {percent(f.share)})"
        inside, outside = (wide, narrow) if f.is_wider else (narrow, wide)
        said = (
            f"{inside} {places.where(f.slice, model.views.extents)} {rows} but {outside} elsewhere"
        )
    else:
        ends = sorted([(f.narrowest.x, narrow), (f.widest.x, wide)])
        said = " but ".join(f"{sd} {places.near(x, f.along, model)}" for x, sd in ends)
    opening = "With the other findings taken out, the" if f.net else "The"
    scale = ", relative to each series' usual miss," if f.scaled else ""
    factor = "" if vanishes else f", a factor of {rough(f.widest.y / f.narrowest.y)}"
    is_followed = f.columns and f.along.role == "prediction"
    return sentence(
        f"{opening} residuals' SD{scale} is {said}{factor}.",
        f"The prediction follows {places.subject(f)} closely." if is_followed else None,
    )


def advice(f: Fan, model: ModelResult) -> str:
    if f.remedy == "none":
        return "Nothing: the model's intervals already follow this spread."
    is_first = f is next(each for each in model.findings if isinstance(each, Fan))
    harm = "A fan around a correct mean harms intervals, not the predictions." if is_first else ""
    if f.along.role != "prediction":
        return sentence(
            harm,
            f"Quote intervals whose width depends on {places.name(f.along)}, and find out why some "
            "rows are harder: they may be measured less well, or need a feature of their own.",
        )
    counts = "If these are counts or rates, report with --objective poisson, which expects a fan."
    may_count = model.views.is_count or model.assessment.is_sparse
    is_expected = may_count and f.shape == "grows" and not model.objective.power
    remedy = _REMEDIES[f.remedy].format(short(model.actual))
    if (objective := _OBJECTIVES.get(f.remedy)) and objective != str(model.objective):
        remedy += f" Then report with --objective {objective}, which expects this fan."
    return sentence(harm, remedy, counts if is_expected and f.remedy == "weights" else "")


def snippet(f: Fan, model: ModelResult) -> list[str]:
    if f.remedy == "none":
        return []
    if f.remedy in ("log", "sqrt"):
        actual, predicted = column(model.actual), column(model.predicted)
        floor = f"{actual}.min()" if f.remedy == "log" else "0"
        back = "np.exp(residual).mean()" if f.remedy == "log" else "residual.var()"
        undone = (
            'np.exp(df["new_predicted"]) * ' if f.remedy == "log" else 'df["new_predicted"] ** 2 + '
        )
        return [
            f'df["new_actual"] = np.{f.remedy}({actual})',
            "# Refit on that target. Until then, the present model stands in for the new one.",
            f'df["new_predicted"] = np.{f.remedy}({predicted}.clip(lower={floor}))',
            'residual = df["new_actual"] - df["new_predicted"]',
            "# The way back, with the correction that keeps totals right.",
            f'df["back"] = {undone}{back}',
        ]
    bins = ranges(f.along, min(max(model.rows_used // 25, 3), 20), model)
    return [
        *residual(model),
        *(groups(f.slice, model) or bins),
        "# A preview, measured on these same rows. For real use, measure it on other rows.",
        'df["spread"] = residual.groupby(groups, dropna=False, observed=True).transform("std")',
        'df["weight"] = 1 / df["spread"] ** 2  # an interval is about ± 2 * spread',
    ]
