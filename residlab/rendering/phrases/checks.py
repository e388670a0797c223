"""What was checked, and what was not."""

from residlab.analysis.checks.base import Outcome
from residlab.analysis.model import ModelResult
from residlab.rendering.numbers import agree, count, sentence
from residlab.rendering.phrases import metrics
from residlab.rendering.phrases.findings import phrases

OWN_SCALE = "Each series is judged on its own scale, so that the largest do not decide alone."
SET_ASIDE = {
    "constant": "the same in every row",
    "unique": "a different label in nearly every row",
    "from_actual": "seemingly computed from the actual value",
    "from_residual": "seemingly computed from the residual",
}
_REASONS = {
    "constant_prediction": "every row has the same prediction",
    "few_values": "there are too few distinct predictions",
    "correlated": "neighbouring rows are so correlated that chance could give almost any shape",
    "no_error": "the misses are no more than rounding",
}
_EXCUSES = {
    "outliers": "comes mostly from the outliers",
    "chance": "could be chance",
    "curve": "is counted as part of the curve",
    "small": "is small beside the misses",
    "short": "is worth a look, though the evidence falls short of a finding",
}


def reason(check: Outcome, model: ModelResult) -> str:
    if check.reason != "too_few_rows":
        return _REASONS[check.reason or ""]
    if model.rows_used >= (check.rows_needed or 0):
        return f"it takes at least {check.rows_needed} rows that have the values for it"
    return (
        f"it takes at least {check.rows_needed} rows, and there "
        f"{agree(model.rows_used, 'is', 'are')} {model.rows_used}"
    )


def missed_season(model: ModelResult) -> int | None:
    """The number of periods after which a forecast's misses repeat, if they do."""
    lags = model.forecast and model.forecast.autocorrelation
    return lags.season if lags and lags.has_season else None


def outcome(check: Outcome, model: ModelResult) -> str:
    if check.status == "not_checked":
        return sentence(f"{reason(check, model)}.")
    fine, excuse = phrases(check.pattern).FINE, model.assessment.excuse
    if check.pattern == "drift" and (season := missed_season(model)):
        return f"{fine} But the misses repeat every {season} periods: see their autocorrelation."
    room = model.headroom
    if check.pattern == "drift" and room and room.has_rest and not room.by_findings:
        return f"{fine} But the misses are not just noise: see what else there is to gain."
    if check.pattern == "drift" and excuse:
        return f"{fine} The bias of {metrics.of('bias', model)} {_EXCUSES[excuse]}."
    if check.pattern == "coverage" and not (model.quantiles or any(b.level for b in model.bands)):
        return "The intervals hold evenly. With no level stated, their width cannot be judged."
    if check.pattern == "fan" and model.objective.quantile not in (None, 0.5):
        return "A model of a quantile is meant to follow any change in spread."
    if check.pattern == "fan" and (model.objective.power or model.forecast or model.roles.weight):
        return (
            "No marked change in spread, beyond what the objective, weights, series or horizon "
            "imply."
        )
    return fine


def nothing(model: ModelResult) -> str:
    """A model without findings, in a table's cell."""
    statuses = {check.status for check in model.checks}
    if "not_checked" not in statuses:
        return "none"
    return "not all checked" if "fine" in statuses else "not checked"


def basis(model: ModelResult) -> str:
    """How a back-test's rows were searched."""
    overlap = (
        "Windows overlap, so patterns other than those of the horizon were sought in the "
        f"{count(model.rows_searched)} forecasts of shortest horizon."
    )
    return sentence(
        OWN_SCALE if model.views.scaled else "",
        overlap if model.rows_searched < model.rows_used else "",
    )
