"""How the intervals and quantiles fared."""

from functools import partial

from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import (
    Cell,
    Figure,
    Grid,
    Group,
    Row,
    box,
    how_to_read,
    row,
    section,
    small,
)
from residlab.rendering.escaping import short
from residlab.rendering.figures.scores import claims_plot
from residlab.rendering.numbers import level_percent, number, percent

_HOW_TO_READ = (
    "An interval should hold the share of actuals that it claims, and a quantile should have its "
    "share below it. The interval score and the pinball loss reward bounds that are both right "
    "and tight, so that lower is better between models of the same rows."
)
_NO_LEVEL = (
    "The file states no level, so none is assumed. Give one with --level to have it checked."
)


def _share(share: float, low: float, high: float) -> Cell:
    return Cell(percent(share), strong=True, aside=f"{percent(low)} to {percent(high)}")


def bands(model: ModelResult) -> Group | None:
    if not (model.bands or model.quantiles):
        return None
    intervals: list[Row] = [
        [
            level_percent(each.level) if each.level else " to ".join(map(short, each.columns)),
            _share(each.coverage, each.low, each.high),
            f"{percent(each.below)} / {percent(each.above)}",
            number(each.width),
            "" if each.score is None else number(each.score),
        ]
        for each in model.bands
    ]
    quantiles: list[Row] = [
        [level_percent(each.level), _share(each.below, each.low, each.high), number(each.pinball)]
        for each in model.quantiles
    ]
    has_levels = model.quantiles or any(each.level for each in model.bands)
    tables = box(
        Grid(
            ["Interval", "Holds", "Actuals below / above", "Width", "Score"],
            "n####",
            intervals,
            "scores",
        ),
        Grid(["Quantile", "Actuals below", "Pinball loss"], "n##", quantiles, "scores"),
        small("The small figures are the range that chance allows, 95 times in 100."),
        small(_NO_LEVEL if any(each.level is None for each in model.bands) else ""),
        how_to_read(_HOW_TO_READ),
    )
    caption = "Bounds that hold lie on the diagonal."
    figure = Figure(partial(claims_plot, model), "Observed against claimed", caption)
    title = f"Whether the {'intervals' if model.bands else 'quantiles'} hold"
    return section(title, row(tables, box(figure) if has_levels else None))
