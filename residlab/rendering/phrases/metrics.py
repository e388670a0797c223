"""Each metric's name, its value, what that value means, and how to read it in general."""

from collections.abc import Callable

from residlab.analysis.assessment import TIE
from residlab.analysis.comparison.overall import SCALED
from residlab.analysis.metrics.summary import METRICS, NOT_APPLICABLE, SHARES
from residlab.analysis.model import ModelResult
from residlab.rendering.numbers import fixed, number, percent, rough, score, signed

# The name, and how to read it.
_METRICS = {
    "mae": (
        "MAE",
        "Mean absolute error: the mean of |actual − predicted|, in the target's units. Every "
        "unit of miss counts the same.",
    ),
    "rmse": (
        "RMSE",
        "Root mean squared error, in the target's units. Squaring makes one miss of 10 weigh as "
        "much as a hundred misses of 1, so it is never below MAE.",
    ),
    "medae": (
        "MedAE",
        "Median absolute error, in the target's units. It ignores how large the worst misses are.",
    ),
    "r2": (
        "R²",
        "1 − (squared error of the model) / (squared error of guessing the mean). 1 is perfect, "
        "0 ties with the mean, and below 0 is worse, which is no bug. It depends on how varied "
        "the rows are, so read it beside an error in real units.",
    ),
    "rae": (
        "RAE",
        "Relative absolute error: the model's total miss over that of always guessing the mean, "
        "with no squares. Below 1 beats the mean, 1 ties, above 1 loses.",
    ),
    "mape": (
        "MAPE",
        "Mean absolute percentage error. A low guess of a positive value can miss by 100% at "
        "most and a high one without limit, and small actual values dominate it.",
    ),
    "bias": (
        "Bias",
        "The mean of actual − predicted. Above 0 the model guesses low, below 0 high. Opposite "
        "misses cancel, so a small bias does not mean small misses.",
    ),
    "residual_sd": (
        "Residual SD",
        "The standard deviation of the residuals: about what RMSE would be with the bias removed.",
    ),
    "worst_miss": (
        "Worst miss",
        "The largest |actual − predicted|. It tends to grow with the number of rows.",
    ),
    "rmse_to_mae": (
        "RMSE / MAE",
        "1 when all misses are the same size, about 1.25 for normal noise, and 2 or more when a "
        "few large misses dominate.",
    ),
    "wape": (
        "WAPE",
        "Weighted absolute percentage error: the total miss over the total of the actuals' "
        "sizes. Unlike MAPE it copes with zeros. Like MAE, it favours the median, which for a "
        "sparse target is zero.",
    ),
    "rmsle": (
        "RMSLE",
        "The RMSE of log(1 + value). For values well above 1, 0.1 means misses of about 10%.",
    ),
    "ratio": (
        "Actual / predicted",
        "The actuals' total over the predictions'. At 1 the totals agree, however noisy single "
        "rows are.",
    ),
    "deviance": (
        "Deviance",
        "The mean deviance of the objective: the loss that such a model is fitted to. It weighs "
        "a miss by the noise that is expected at that prediction.",
    ),
    "pinball": (
        "Pinball loss",
        "The loss of a quantile. For the 90% quantile, guessing too low costs nine times as much "
        "as guessing too high.",
    ),
    "mase": (
        "MASE",
        "Mean absolute scaled error: each series' MAE over its mean one-step change, averaged "
        "over the series. Further horizons are harder, so above 1 need not lose to the naive "
        "forecast.",
    ),
}
_UNDEFINED = {
    "constant_actual": "Every actual value is the same, so there is no variation to explain.",
    "actual_not_positive": (
        "Some actual values are zero or below, so a percentage of them means nothing."
    ),
    "one_row": "One row has no spread.",
    "no_error": "There is no error to compare.",
    "too_large": "The value is too large to compute.",
    "all_zero": "Every actual value is zero.",
    "negative": "Some values are below zero.",
    "nothing_predicted": "The predictions total zero or less.",
    "outside_the_loss": "Some predictions are zero or below, where this loss is infinite.",
    "other_objective": "It belongs to another objective; see --objective.",
    "no_backtest": "It needs a back-test, with a column of time.",
    "flat_series": "No series changes from one period to the next.",
}
_LEANS = {
    "dust": "Leans neither way.",
    "none": "Leans neither way.",
    "chance": "No lean beyond what chance would give.",
}
_TAILS = {
    "even": "Near 1: the misses are even in size.",
    "normal": "Close to the 1.25 of normal noise.",
    "uneven": "Above the 1.25 of normal noise: the misses vary more in size.",
    "dominated": "2 or more: a few large misses dominate.",
}


def name(metric: str, inside: bool = False) -> str:
    """`inside` a sentence, only abbreviations keep their capitals."""
    text = _METRICS[metric.removeprefix(SCALED)][0]
    if metric.startswith(SCALED):
        text = f"Scaled {name(metric.removeprefix(SCALED), True)}"
    return text[0].lower() + text[1:] if inside and text.split()[0][1:].islower() else text


def how_to_read(metric: str) -> str:
    return _METRICS[metric][1]


def shown(model: ModelResult) -> list[str]:
    """The loss first, without the metrics that are for other kinds of model or target."""
    hidden = (*NOT_APPLICABLE, "negative")
    names = dict.fromkeys(
        [*METRICS] if model.objective.loss == "rmse" else [model.objective.loss, *METRICS]
    )
    return [metric for metric in names if model.metrics.undefined.get(metric) not in hidden]


def headline(model: ModelResult) -> list[str]:
    """The four that tell most. Where most actuals are zero, absolute errors reward guessing it."""
    loss, is_sparse = model.objective.loss, model.assessment.is_sparse
    if model.forecast:
        return [
            loss if loss in ("deviance", "pinball") else "mase",
            "ratio" if is_sparse else "wape",
            "mae",
            "rmse",
        ]
    if loss in ("deviance", "pinball"):
        return [loss, "ratio" if model.objective.power else "medae", "mae", "rmse"]
    return ["ratio" if is_sparse else "medae", "mae", "rmse", "r2"]


def value(metric: str, x: float | None, extra: int = 0, beside: float | None = None) -> str:
    if metric in ("r2", "rmse_to_mae"):
        return score(x, extra, beside)
    if metric in SHARES:
        return percent(x, extra + 1) if x else percent(x)
    if metric == "bias":
        return signed(x, extra + (2 if x and abs(x) < 100 else 3))
    if metric in ("rae", "ratio") and x and 0.1 <= x < 10:
        return fixed(x, extra + 2)
    return number(x, extra + 3)


def of(metric: str, model: ModelResult) -> str:
    """A least-squares fit leaves a bias of rounding dust, whose digits mean nothing."""
    is_dust = metric == "bias" and model.assessment.lean == "dust"
    return "≈ 0" if is_dust else value(metric, model.metrics.get(metric))


def apart(metric: str, first: float, word: str, second: float) -> str:
    """Two values, with as many digits as it takes to tell them apart."""
    for extra in range(3):
        one, other = value(metric, first, extra, second), value(metric, second, extra, first)
        if one != other:
            return f"{one} {word} {other}"
    return f"{'about' if word == 'to' else 'still'} {value(metric, first)}"


def interval(metric: str, model: ModelResult) -> str:
    ends = model.metrics.intervals.get(metric)
    return apart(metric, ends.low, "to", ends.high) if ends else ""


def reading(metric: str, model: ModelResult) -> str:
    if metric in model.metrics.undefined:
        return _UNDEFINED[model.metrics.undefined[metric]]
    said = _READINGS[metric]
    return said if isinstance(said, str) else said(model.metrics[metric], model)


def _medae(x: float, model: ModelResult) -> str:
    tail = " Well below MAE, so a tail of large misses pulls the average up."
    return ("The typical miss: half are smaller." if x else "Most rows are predicted exactly.") + (
        tail if model.assessment.has_skewed_misses else ""
    )


def _r2(x: float, model: ModelResult) -> str:
    if model.objective.quantile not in (None, 0.5):
        return "It measures distance from the mean, which this model does not aim at."
    if model.views.scaled:
        return "Mostly tells that the series differ in size. Judge by the naive forecast instead."
    if abs(x) < TIE:
        return "About the same squared error as always guessing the mean."
    if x < 0:
        return "Below 0: the squared error is larger than that of always guessing the mean."
    return f"Removes {percent(x)} of the squared error of always guessing the mean."


def _rae(x: float, model: ModelResult) -> str:
    if model.objective.quantile not in (None, 0.5) or model.views.scaled:
        return "The total miss, over that of always guessing the mean of all rows."
    if abs(x - 1) <= TIE:
        return "Ties with always guessing the mean."
    if x < 1:
        return f"Beats always guessing the mean: the misses are {percent(1 - x)} smaller."
    return (
        "Loses to always guessing the mean: the misses are "
        f"{f'{percent(x - 1)} larger' if x < 2 else f'{rough(x)} times as large'}."
    )


def _bias(x: float, model: ModelResult) -> str:
    if model.objective.quantile is not None:
        return "The mean residual, which need not be 0 for a model of a quantile or the median."
    lean = model.assessment.lean
    how = "slightly " if lean == "slight" else ""
    return _LEANS.get(lean, f"Guesses {how}{'low' if x > 0 else 'high'} on average.")


def _worst(x: float, model: ModelResult) -> str:
    side = "low" if model.metrics.worst_residual > 0 else "high"
    return f"The largest single miss: a guess that was too {side}." if x else "No row was missed."


def _mase(x: float, model: ModelResult) -> str:
    if model.forecast and model.forecast.mase_from_history:
        return "MAE over each series' one-step changes up to its first cutoff."
    return (
        "MAE over each series' one-step changes in these same rows. For the usual scale, give "
        "the history with --actuals."
    )


_READINGS: dict[str, str | Callable[[float, ModelResult], str]] = {
    "mae": "The average miss.",
    "rmse": "The average miss when large ones count for more.",
    "medae": _medae,
    "r2": _r2,
    "rae": _rae,
    "mape": "The average miss as a share of the actual value. It favours models that guess low.",
    "bias": _bias,
    "residual_sd": "The spread of the misses around the bias.",
    "worst_miss": _worst,
    "rmse_to_mae": lambda x, model: _TAILS[model.assessment.tail],
    "wape": "The total miss as a share of the actuals' total.",
    "rmsle": "The average miss on a log scale.",
    "ratio": "The actuals' total over the predictions'.",
    "deviance": "The loss that this model aims to lower.",
    "pinball": "The loss that this model aims to lower.",
    "mase": _mase,
}
