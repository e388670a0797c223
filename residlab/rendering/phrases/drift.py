"""What the report says of drift."""

from residlab.analysis.checks.drift import Drift
from residlab.analysis.model import ModelResult
from residlab.analysis.views.evidence import Group, Groups
from residlab.rendering.escaping import short
from residlab.rendering.numbers import count, counted, fixed, number, percent, sentence, times
from residlab.rendering.phrases import places
from residlab.rendering.phrases.places import Clause
from residlab.rendering.phrases.snippet_corrections import by_group, pieces_for, spline

FINE = "No offset, factor, tilt, range or group that is beyond chance and large enough to matter."
HOW_TO_READ = (
    "Look for a stretch, a period or a group whose residuals sit above or below zero. Above means "
    "that the model guesses low there. Drift in a group often hides in the main plot, and shows "
    "only once the rows are split."
)
_CYCLE_PLACES = {"weekday": "on", "hour": "in the hour from", "month": "in"}


def _where(f: Drift, model: ModelResult) -> str:
    return places.where(f.slice, model.views.extents)


def _motion(f: Drift) -> str:
    if f.shape == "groups":
        return f"depend on {places.name(f.along)}"
    verb = "wander" if f.shape == "wander" else "drift" if f.along.is_time else "tilt"
    if f.along.role == "horizon":
        verb = "lean more" if f.grows else "change"
    return f"{verb} {places.across(f.along)}"


def _side(shift: float) -> str:
    return "low" if shift > 0 else "high"


def title(f: Drift, model: ModelResult) -> str:
    if f.shape == "factor" and f.factor:
        return f"Actuals are {times(f.factor)} the predictions"
    if f.shape in ("offset", "factor"):
        return f"Guesses too {_side(f.shift)} across the board"
    if f.shape != "region":
        return f"Misses {_motion(f)}"
    if f.is_outdone and f.elsewhere:
        how = "except" if f.is_spared else "but less so"
        return f"Guesses too {_side(f.elsewhere)}, {how} {_where(f, model)}"
    return f"Guesses too {_side(f.shift)} {_where(f, model)}"


def clause(f: Drift, model: ModelResult) -> Clause:
    if isinstance(f.evidence, Groups) and f.shape == "groups":
        highest, lowest = (_size(group, f, model) for group in _furthest(f.evidence))
        lowest = lowest.removesuffix(" the predictions")
        predicate = f"from {lowest} to {highest}, depending on {places.name(f.along)}"
        is_ratio = f.evidence.measure == "ratio"
        subject, verb = ("the actuals", "run") if is_ratio else ("it", "guesses")
        return Clause(subject, f"{verb} {predicate}")
    if f.shape not in ("offset", "factor", "region"):
        return Clause("its misses", _motion(f))
    where = _where(f, model) or "across the board"
    if f.factor is not None:
        if f.is_outdone and f.factor_elsewhere:
            where += f" but {times(f.factor_elsewhere)} the predictions elsewhere"
        return Clause("the actuals", f"are {times(f.factor)} the predictions {where}")
    if f.is_outdone and f.elsewhere:
        where += f" but {places.off(f.elsewhere, f, model)} elsewhere"
    return Clause("it", f"guesses {places.off(f.shift, f, model)} {where}")


def _furthest(evidence: Groups) -> tuple[Group, Group]:
    """The highest and the lowest of the groups that are off."""
    first, *_, last = (group for group in evidence.groups if group.off)
    return first, last


def _size(group: Group, f: Drift, model: ModelResult) -> str:
    if f.evidence.measure == "ratio":
        return f"{times(group.value)} the predictions"
    return places.off(group.value, f, model)


def detail(f: Drift, model: ModelResult) -> str:
    if isinstance(f.evidence, Groups) and f.shape == "groups":
        return _groups(f, f.evidence, model)
    if f.highest and f.lowest:
        vary = f"Its predictions vary too {'little' if f.highest.x > f.lowest.x else 'much'}."
        ends = places.extremes(f, places.in_order(f.highest, f.lowest), model)
        return sentence(ends, vary if f.along.role == "prediction" else None)
    aside = ", outliers aside" if model.views.residuals.outliers else ""
    if f.slice.conditions:
        aside = f" {_where(f, model)} ({counted(f.row_count, 'row')}, {percent(f.share)})"
    if f.factor is None:
        said = (
            f"{places.on_average(model)} the model guesses {places.off(f.shift, f, model)}{aside}."
        )
    elif f.actual_total is None:
        said = f"The actuals are {times(f.factor)} the predictions{aside}."
    else:
        said = (
            f"The actuals total {number(f.actual_total)} against {number(f.predicted_total)} "
            f"predicted{aside}."
        )
    if f.shape == "factor":
        return sentence(
            said, "The miss is a share of the prediction, so no constant would mend it."
        )
    if f.shape == "offset":
        return sentence(said, "No single range or group accounts for that.")
    if f.factor_elsewhere is not None:
        rest = f"the actuals are {times(f.factor_elsewhere)} the predictions"
        agrees = times(f.factor_elsewhere) == times(1)
        return sentence(said, f"Elsewhere {'the totals agree' if agrees else rest}.")
    if f.elsewhere is None:
        return said
    return sentence(
        said,
        "Elsewhere it is "
        f"{'about right' if f.is_right_elsewhere else places.off(f.elsewhere, f, model)}.",
    )


def _groups(f: Drift, evidence: Groups, model: ModelResult) -> str:
    def tell(group: Group, place: str) -> str:
        place = _CYCLE_PLACES.get(f.along.role, place)
        label, rows = places.level(group.label, f.along), counted(group.rows, "row")
        return f"{_size(group, f, model)} {place} {label} ({rows})"

    opening = f"{places.on_average(model)} the model guesses"
    if evidence.measure == "ratio":
        opening = "The actuals are"
    first, last = _furthest(evidence)
    ends = f"{tell(first, f'where {places.name(f.along)} is')} and {tell(last, 'where it is')}"
    (condition,) = f.slice.conditions
    off = len(condition.values) + condition.missing
    every = (
        f"In all, {count(off)} of the {count(evidence.total)} groups are off, and they hold "
        f"{percent(f.share)} of the rows."
    )
    return sentence(f"{opening} {ends}.", every if off > 2 else None)


def advice(f: Drift, model: ModelResult) -> str:
    if f.shape == "factor":
        scale = (
            f"Multiply the predictions by {fixed(f.factor, 2)}."
            if f.factor
            else "Scale the predictions."
        )
        return sentence(
            scale,
            "Then find the cause: growth or inflation since training, other units, or a "
            "logarithm that was undone without a correction.",
        )
    if f.shape == "offset" and model.objective.quantile not in (None, 0.5):
        return (
            "Check that the model was trained with the pinball loss at this level. If it was, "
            "shift its predictions by that quantile of the residuals of held-out rows."
        )
    if f.shape == "offset":
        return (
            "Find out what separates these rows from the training rows: another period, another "
            "mix, or a transform undone without a correction. Then refit, or shift the predictions."
        )
    alongs = [condition.along for condition in f.slice.conditions] or [f.along]
    columns = [places.name(along) for along in alongs if along.role != "prediction"]
    if len(columns) == 2:
        return (
            f"Give the model the combination of {columns[0]} and {columns[1]}: add their "
            "interaction as a feature, or use a tree model that sees both."
        )
    if len(alongs) == 2:
        return (
            f"The effect of {columns[0]} depends on how large the target is. Let it interact with "
            "the model's strongest features, or use a tree model."
        )
    if not columns:
        return _along_the_prediction(f, model)
    return (
        _in_time(f, columns[0])
        if f.along.is_time or f.along.role == "horizon"
        else _in_a_column(f, columns[0], model)
    )


def _along_the_prediction(f: Drift, model: ModelResult) -> str:
    if not (f.highest and f.lowest):
        return (
            "Look for what the rows in this range share, such as a cap, a floor or a threshold, "
            "and give it to the model. Until then, recalibrate the range."
        )
    refit = "try less regularisation or longer training"
    if f.highest.x < f.lowest.x:
        refit = "look for overfitting: try more regularisation or fewer features"
    swapped = (
        f"The same picture comes from a noisy method, and from exchanging {short(model.actual)} "
        f"and {short(model.predicted)}, so check which is which."
    )
    return sentence(
        f"Recalibrate the predictions with a straight line. If you can refit, {refit}.",
        swapped if model.notice("swapped") else None,
    )


def _in_time(f: Drift, column: str) -> str:
    if f.along.role == "horizon":
        return (
            "An error that builds up with each step usually means a trend that is missing or "
            "damped wrongly. Mend the trend, or correct each horizon separately."
        )
    if f.along.role == "row_order":
        return (
            "Find out what the file is ordered by. If it is time, retrain on recent rows; if it "
            "is a batch or a group, give the model that column."
        )
    if f.shape == "wander":
        return (
            f"Something that changes with {column} is missing. Give the model the season or "
            "recent values of the target, or retrain more often."
        )
    if f.shape == "tilt":
        return (
            f"Retrain on recent rows, or give the model a trend in {column}. Tree models cannot "
            "extend a trend, so let them predict the change instead of the level."
        )
    if f.slice.conditions[0].high is None:
        return "Find out what changed then, and retrain on the rows since."
    return "Find out what was different in that period, and give the model a feature that marks it."


def _in_a_column(f: Drift, column: str, model: ModelResult) -> str:
    if f.shape == "tilt":
        return (
            f"Give the model {column} as a feature. If the model already has it, its effect is "
            "mis-sized: check its scaling and the regularisation."
        )
    (condition,) = f.slice.conditions
    if f.along.role in _CYCLE_PLACES:
        return (
            f"The model misses a cycle. Give it {column} as a feature, or a seasonal term of that "
            "length. If it has one, let the swing grow with the level."
        )
    if model.roles.series and f.along.column == model.roles.series.name:
        return (
            "Look at these series over time for a break, a change of units or a trend that the "
            "model lacks."
        )
    if condition.is_range:
        return (
            f"Give the model {column} in a form that can step: a flag for this range, a spline, "
            "or a tree model."
        )
    if not condition.values:
        return (
            f"Tell the model when {column} is missing, with a flag of its own, and check how "
            "those values are filled in."
        )
    return (
        f"Give the model {column} as a categorical feature. If the model already has it, check "
        "that the training rows cover these groups and encode them the same way."
    )


def snippet(f: Drift, model: ModelResult) -> list[str]:
    if f.highest is None:
        return by_group(f.slice, f.factor is not None, model)
    pieces = 1 if f.shape == "tilt" else pieces_for(model, wiggly=True)
    return spline(f.along, pieces, f.highest.ratio is not None, model)
