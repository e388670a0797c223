"""What the report says of each notice."""

import math

from residlab.analysis.checks.notices import Notice
from residlab.analysis.model import ModelResult
from residlab.rendering.escaping import short
from residlab.rendering.numbers import (
    agree,
    count,
    counted,
    exact,
    listed,
    number,
    percent,
    position,
    rough,
    score,
    times,
)
from residlab.rendering.phrases.places import part_labels

_TITLES = {
    "log_actual": "The actual values look like logarithms, but the predictions do not",
    "log_predicted": "The predictions look like logarithms, but the actual values do not",
    "factor": "The actual and predicted values look to be on different scales",
    "shifted": "The predictions look one row out of step",
    "unrelated": "The predictions are unrelated to the actuals",
    "ceiling": "The actuals pile up at a ceiling",
    "floor": "Some predictions lie below a floor that no actual crosses",
    "two_peaks": "The misses form two separate bands",
    "median": "The model may aim at the median",
    "correlated": "Neighbouring residuals move together",
    "no_better_than_naive": "No better than the naive forecast",
    "concentrated": "A few rows hold most of the squared error",
    "collinear": "Some predictors are nearly collinear",
    "overdispersed": "The counts vary more than their family allows",
    "overfit": "The model is overfitted",
    "odd_fold": "One fold is unlike the others",
    "crossed": "Some bounds cross",
}
_REMARKS = {
    "ceiling": "the actuals pile up at a ceiling",
    "floor": "some predictions are impossibly low",
    "two_peaks": "the misses form two separate bands",
    "correlated": "neighbouring rows tend to miss alike",
    "concentrated": "a few rows hold most of the squared error",
    "unrelated": "the rows may be paired wrongly",
    "overdispersed": "the counts are overdispersed",
    "odd_fold": "one fold is unlike the others",
    "crossed": "some bounds cross",
}


def shown(model: ModelResult) -> list[Notice]:
    """That the columns may be swapped is one cause among others, on the card of the tilt."""
    return [notice for notice in model.notices if notice.code in _TITLES]


def title(notice: Notice, model: ModelResult) -> str:
    if notice.code == "no_better_than_naive" and (rival := _benchmark(model)):
        return f"No better than {rival}"
    if notice.code == "concentrated" and notice.count == 1:
        return "One row holds most of the squared error"
    return _TITLES[notice.code]


def _benchmark(model: ModelResult) -> str:
    """The name of the file's own naive forecast, if the model is held to that."""
    skill = model.forecast and model.forecast.skill
    return short(skill.benchmark) if skill and skill.benchmark else ""


def remark(notice: Notice) -> str | None:
    """For a verdict that has no finding to tell, and must not say that all is noise."""
    if notice.code == "concentrated" and notice.count == 1:
        return "one row holds most of the squared error"
    return _REMARKS.get(notice.code)


def detail(notice: Notice, model: ModelResult) -> str:
    actual, predicted = short(model.actual), short(model.predicted)
    value, rows = notice.value or 0.0, notice.count or 0
    match notice.code:
        case "log_actual" | "log_predicted":
            logged, raw = (
                (actual, predicted) if notice.code == "log_actual" else (predicted, actual)
            )
            base = "natural" if math.isclose(value, math.e) else f"base-{value:g}"
            return (
                f"The values of {logged} are close to the {base} logarithm of {raw}. Put both on "
                "one scale and run the report again."
            )
        case "factor":
            larger, smaller = (actual, predicted) if value >= 1 else (predicted, actual)
            factor = max(value, 1 / value)
            return (
                f"The values of {larger} are about {position(factor, factor)} times those of "
                f"{smaller}. Put both in the same units, or undo the target's scaling, and run "
                "the report again."
            )
        case "shifted":
            echo = (
                " If they are paired rightly, the model only repeats the last actual."
                if value > 0
                else ""
            )
            return (
                f"Each prediction fits the actual of the row {'before' if value > 0 else 'after'} "
                "far better than its own. Check how the two were joined, and any lag or "
                f"shift.{echo}"
            )
        case "unrelated":
            return (
                "They vary as a real model's do, yet say nothing of the actual in their row. "
                "Check the pairing of rows: a shuffle, a sort or a reset index on one side gives "
                "this picture."
            )
        case "ceiling":
            return (
                f"{counted(rows, 'row')} have exactly {exact(value)}, and none has more. If "
                "larger values were cut off there, fit a censored model; if it is a true limit, "
                "cap the predictions at it."
            )
        case "floor":
            return (
                f"{counted(rows, 'prediction')} {agree(rows, 'is', 'are')} below {exact(value)}. "
                "Clip them there, or use a model with a log link."
            )
        case "two_peaks":
            return (
                f"They lie about {rough(value)} apart. Something with two states is missing from "
                "the model, and from the columns that were searched."
            )
        case "median":
            return (
                "As many actuals lie above the predictions as below, while the mean is off. If "
                "that is intended, give --objective median."
            )
        case "correlated":
            along = notice.along
            order = (
                f"in order of {short(along.column)}"
                if along and along.column
                else "in the file's order"
            )
            return (
                f"Their correlation is {score(value)}, {order}. The checks and "
                "intervals allow for that. If the last miss is known when you predict, it would "
                "make a useful feature."
            )
        case "no_better_than_naive":
            skill = model.forecast and model.forecast.skill
            rival = _benchmark(model) or "repeating the last known value"
            echo = " It only echoes that value, which looks good on a plot and foretells nothing."
            whose = "In a typical series, its" if skill and skill.series > 1 else "Its"
            return f"{whose} RMSE is {times(value)} that of {rival}." + (
                echo if not skill or (skill.echoes and not skill.benchmark) else ""
            )
        case "concentrated":
            return (
                f"{counted(rows, 'row')} of {count(model.rows_used)} "
                f"{agree(rows, 'holds', 'hold')} {percent(value)} of it. RMSE and R² mostly "
                f"describe {agree(rows, 'that row', 'those rows')}, and will vary widely between "
                "test sets."
            )
        case "collinear":
            names = listed(map(short, model.influence.collinear if model.influence else ()))
            return (
                f"The others almost determine {names} (variance inflation up to "
                f"{number(value, 2)}). The predictions are unharmed, but single coefficients "
                "cannot be trusted. Drop or combine some, or use ridge regression."
            )
        case "overdispersed":
            return (
                f"Their variance is {times(value)} what the fit assumes, so its standard errors "
                "are too small and its Cook's distances too large. Estimate the scale, as "
                'fit(scale="X2") does, or use a wider family such as the negative binomial.'
            )
        case "overfit":
            gap = (
                f"is {times(value)} that on"
                if math.isfinite(value)
                else "is real, while there is none on"
            )
            return (
                f"Its average miss on the held-out rows {gap} the training rows. Try more "
                "regularisation, fewer features or more rows, and quote only the held-out scores."
            )
        case "odd_fold":
            assert model.folds and model.folds.odd is not None
            label = short(part_labels(model.folds.table.parts)[model.folds.odd])
            cause = (
                "its rows leaked into training"
                if value < 1
                else "it holds a group or a period that the others lack"
            )
            return (
                f"The average miss in fold {label} is {times(value)} that of the others. Check "
                f"whether {cause}."
            )
        case _:
            return (
                f"In {counted(rows, 'row')}, a lower bound or quantile lies above a higher one. "
                "Sort each row's quantiles, or check which column is which."
            )
