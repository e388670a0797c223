"""What the report says of a fit to its own rows, and of the rows that steer it."""

from residlab.analysis.checks.influence import Influence
from residlab.analysis.model import ModelResult
from residlab.rendering.numbers import agree, counted, number, rough, sentence
from residlab.rendering.phrases.metrics import apart
from residlab.rendering.phrases.outliers import row_list

HOW_TO_READ = (
    "Leverage is how unusual a row's predictors are, and so how hard it can pull the fit towards "
    "itself. A row steers the fit when it has both leverage and a large residual: Cook's distance "
    "joins the two, and the dashed lines mark 0.5 and 1. Such a row often has a small plain "
    "residual, because the fit has already gone to meet it."
)


def clause(influence: Influence) -> str:
    rows = influence.rows
    return f"{row_list(rows)} {agree(len(rows), 'steers', 'steer')} the fit"


def pull(influence: Influence) -> str:
    """How hard the rows pull."""
    n = len(influence.rows)
    if influence.sets_the_fit:
        return (
            f"{agree(n, 'Its', 'Their')} leverage is 1: the fit goes through "
            f"{agree(n, 'it', 'them')} whatever the value, so no residual can warn of it."
        )
    distances = influence.cooks_distance[influence.positions]
    least, most = number(distances.min(), 2), number(distances.max(), 2)
    said = agree(
        n, f"Its Cook's distance is {most}.", f"Their Cook's distances run from {least} to {most}."
    )
    masked = "They mask each other: each looks milder while the others hold the fit in place."
    return sentence(said, masked if influence.masked else "")


def refit(influence: Influence, model: ModelResult) -> str:
    """What the fit is without them."""
    rows = row_list(influence.rows)
    if influence.sets_the_fit:
        return f"Without {rows}, a coefficient could not be estimated at all."
    move = rough(influence.largest_move)
    said = f"Fitted again without {rows}, other predictions move by up to {move}"
    if influence.r2_without is not None and "r2" in model.metrics.values:
        r2 = apart("r2", influence.r2_without, "instead of", model.metrics["r2"])
        said += f", and R² is {r2}"
    return f"{said}."


def advice(influence: Influence) -> str:
    n = len(influence.rows)
    return (
        f"Check {agree(n, 'this row', 'these rows')} against the source. If "
        f"{agree(n, 'it is', 'they are')} right, ask whether one model should cover so wide a "
        "range: a logarithm often tames a far predictor. Report the fit with and without."
    )


def in_sample(influence: Influence, model: ModelResult) -> str:
    error, parameters = influence.residual_standard_error, influence.parameters
    left_out = apart("rmse", influence.loo_rmse, "instead of", model.metrics["rmse"])
    return sentence(
        f"The errors are in-sample: {counted(parameters, 'coefficient')} "
        f"{agree(parameters, 'was', 'were')} fitted to these very rows.",
        f"With each row left out in turn, RMSE is {left_out}, which is nearer to what new rows "
        "would give.",
        f"The residual standard error is {number(error)}." if error is not None else "",
        "" if influence.rows else "No row steers the fit.",
    )
