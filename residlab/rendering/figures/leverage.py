"""Residuals against leverage, with contours of Cook's distance."""

import numpy as np

from residlab.analysis.checks.influence import Influence
from residlab.analysis.views.clouds import make_cloud
from residlab.rendering.figures.axis import number_axis, residual_axis
from residlab.rendering.figures.plot import Key, Layer, Plot, line, rings
from residlab.rendering.figures.scatter import point_labels, row_layers, zero_line

_CONTOURS = (0.5, 1.0)
_MOST_DOTS, _LABELLED = 1500, 3
_LEAST_REACH = 3  # SDs


def leverage_plot(influence: Influence) -> Plot:
    leverage, residual = influence.leverage, np.nan_to_num(influence.standardised)
    spans = (
        (0, leverage.max()),
        (min(residual.min(), -_LEAST_REACH), max(residual.max(), _LEAST_REACH)),
    )
    x, y = number_axis(*spans[0], "Leverage"), residual_axis(*spans[1], "Standardised residual")
    layers: list[Layer] = [
        *row_layers(make_cloud(leverage, residual, _MOST_DOTS, spans), x, y, scale=0.85),
        zero_line(x),
    ]
    h = np.geomspace(leverage.max() / 100, min(x.high, 0.999), 60)
    for distance in _CONTOURS:
        reach = np.sqrt(distance * influence.parameters * (1 - h) / h)
        layers += [line(h, side * reach, "muted", 1, dashed=True) for side in (1, -1)]
    layers.append(Key("text", "muted", "Dashed: Cook's distances of 0.5 and 1"))
    at, colour = influence.positions, "outliers"
    if len(at):
        layers += [*rings(leverage[at], residual[at]), Key("ring", colour, "Influential rows")]
    else:
        at, colour = np.argsort(-np.nan_to_num(influence.cooks_distance))[:_LABELLED], "muted"
    texts = [f"row {row}" for row in influence.row_numbers[at]]
    layers += point_labels(leverage[at], residual[at], texts, x, y, colour)
    return Plot(x, y, tuple(layers), "Standardised residuals against leverage.")
