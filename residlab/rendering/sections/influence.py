"""A fit to its own rows: what its errors leave out, and the rows that steer it."""

from __future__ import annotations

from functools import partial

from residlab.analysis.checks.influence import Influence
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import Card, Figure, Group, Text, box, row, section
from residlab.rendering.figures.leverage import leverage_plot
from residlab.rendering.numbers import agree, counted, number, sentence
from residlab.rendering.phrases import metrics, notices

_HOW_TO_READ = (
    "Leverage is how unusual a row's predictors are, and so how hard it can pull the fit towards "
    "itself. A row steers the fit when it has both leverage and a large residual: Cook's distance "
    "joins the two, and the dashed lines mark 0.5 and 1. Such a row often has a small plain "
    "residual, because the fit has already gone to meet it."
)


def card(model: ModelResult, anchor: str) -> Card | None:
    influence = model.influence
    if influence is None or not influence.rows:
        return None
    n = len(influence.rows)
    return Card(
        anchor=f"{anchor}-influence",
        colour="outliers",
        number="",
        pattern="influence",
        confidence="",
        title=sentence(notices.steering(influence)),
        detail=_detail(influence, model),
        advice=(
            f"Check {agree(n, 'this row', 'these rows')} against the source. If "
            f"{agree(n, 'it is', 'they are')} right, ask whether one model should cover so wide a "
            "range: a logarithm often tames a far predictor. Report the fit with and without."
        ),
        gain="",
        terms="",
        figure=Figure(partial(leverage_plot, influence)),
        help=_HOW_TO_READ,
    )


def _detail(influence: Influence, model: ModelResult) -> str:
    n, without = len(influence.rows), notices.influence(influence, model)
    if influence.sets_the_fit:
        return (
            f"{agree(n, 'Its', 'Their')} leverage is 1: the fit goes through "
            f"{agree(n, 'it', 'them')} whatever the value, so no residual can warn of it. "
            f"{without}"
        )
    distances = influence.cooks_distance[influence.positions]
    least, most = number(distances.min(), 2), number(distances.max(), 2)
    said = agree(
        n, f"Its Cook's distance is {most}.", f"Their Cook's distances run from {least} to {most}."
    )
    masked = "They mask each other: each looks milder while the others hold the fit in place."
    return sentence(said, masked if influence.masked else "", without)


def summary(model: ModelResult) -> str:
    influence = model.influence
    if influence is None:
        return ""
    error = influence.residual_standard_error
    return sentence(
        f"The errors are in-sample: {counted(influence.parameters, 'coefficient')} "
        f"{agree(influence.parameters, 'was', 'were')} fitted to these very rows.",
        "With each row left out in turn, RMSE is "
        f"{metrics.apart('rmse', influence.loo_rmse, 'instead of', model.metrics['rmse'])}, which "
        "is nearer to what new rows would give.",
        f"The residual standard error is {number(error)}." if error is not None else None,
    )


def in_sample(model: ModelResult) -> Group | None:
    influence = model.influence
    if influence is None:
        return None
    calm = "" if influence.rows else "No row steers the fit."
    figure = Figure(
        partial(leverage_plot, influence),
        "Residuals against leverage",
        "A row beyond a dashed line would pull the fit hard.",
    )
    return section(
        "A fit to its own rows",
        row(box(Text(sentence(summary(model), calm))), None if influence.rows else box(figure)),
    )
