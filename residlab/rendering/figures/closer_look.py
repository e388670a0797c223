"""The smaller plots of every report."""

from collections.abc import Iterator

import numpy as np

from residlab.analysis.model import ModelResult
from residlab.analysis.views.distribution import Distribution
from residlab.analysis.views.plots import Scatter, Timeline
from residlab.analysis.views.trends import Calibration
from residlab.rendering.escaping import short
from residlab.rendering.figures.axis import (
    date_axis,
    number_axis,
    predicted_title,
    residual_axis,
    residual_title,
)
from residlab.rendering.figures.plot import (
    Axis,
    Key,
    Layer,
    Plot,
    boxes,
    dots,
    line,
    ribbon,
    segments,
)
from residlab.rendering.figures.scatter import (
    outlier_layers,
    point_layers,
    row_layers,
    scale_keys,
    zero_line,
)
from residlab.rendering.numbers import counted, number, rough, score

_DOT_SCALE = 0.7


def _square(
    low: float, high: float, model: ModelResult, mean: str = ""
) -> tuple[Axis, Axis, Layer]:
    actual = "Actual" + (f" ({short(model.actual)})" if model.actual.lower() != "actual" else "")
    x = number_axis(low, high, predicted_title(model))
    y = number_axis(low, high, mean or actual, grid=True)
    return x, y, line([x.low, x.high], [x.low, x.high], "ink", 1, 0.7)


def agreement_plot(model: ModelResult) -> Plot:
    view, m = model.views.agreement, model.metrics
    ends = (*view.rows.x_span, *view.rows.y_span)
    x, y, diagonal = _square(min(ends), max(ends), model)
    alt = (
        f"Scatter plot of actual against predicted values. R² is {score(m.get('r2'))} and RMSE "
        f"{number(m['rmse'])}."
    )
    return Plot(x, y, (*_scatter(view, x, y), diagonal), alt)


def calibration_plot(model: ModelResult, view: Calibration) -> Plot:
    predicted, actual = view.predicted, view.actual
    ends = np.r_[predicted, actual.low.clip(0), actual.high]
    x, y, diagonal = _square(np.nanmin(ends), np.nanmax(ends), model, "Mean actual")
    layers = (
        diagonal,
        segments(predicted, actual.low, predicted, actual.high, "dot", 1.25),
        dots(predicted, actual.value, "dot", 7),
        Key("dots", "dot", "A bin of the predictions, with its 95% interval"),
    )
    return Plot(
        x, y, layers, "The mean actual against the mean prediction, in bins of the prediction."
    )


def timeline_plot(view: Timeline, scaled: bool) -> Plot:
    rows = view.scatter.rows
    x = (date_axis if view.is_date else number_axis)(*rows.x_span, short(view.column))
    y = residual_axis(*rows.y_span, residual_title(scaled))
    layers = [*_scatter(view.scatter, x, y), zero_line(x)]
    if len(view.x) > 2:
        layers += [line(view.x, view.median, "surface", 4, 0.75), line(view.x, view.median)]
        layers.append(Key("line", "ink", "Median residual"))
    return Plot(x, y, tuple(layers), f"Scatter plot of the residuals against {short(view.column)}.")


def histogram_plot(view: Distribution, scaled: bool) -> Plot:
    x = number_axis(
        min(view.edges[0], 0), max(view.edges[-1], 0), residual_title(scaled), sign=True
    )
    tallest = number_axis(0, max(view.counts.max(), 5), "Rows")
    y = Axis(0, tallest.high, tallest.title, tallest.ticks, grid=True)
    gap = np.diff(view.edges) * 0.06
    layers: list[Layer] = [
        boxes(view.edges[:-1] + gap, 0, view.edges[1:] - gap, view.counts, "dot", 0.6),
        segments(0, y.low, 0, y.high, "ink", 1, 0.7),
    ]
    if view.beyond:
        layers.append(Key("text", "muted", f"{counted(view.beyond, 'row')} beyond this range"))
    alt = f"Histogram of the residuals, from {rough(view.edges[0])} to {rough(view.edges[-1])}."
    return Plot(x, y, tuple(layers), alt)


def quantile_plot(view: Distribution, scaled: bool) -> Plot:
    x = number_axis(view.scores[0], view.scores[-1], "Normal quantile")
    y = residual_axis(*view.span, residual_title(scaled))
    ends = np.array([x.low, x.high])
    low, high = view.centre + view.sd * view.envelope
    layers = (
        ribbon(view.scores, low, high, "muted", 0.15),
        line(ends, view.centre + view.sd * ends, "ink", 1, 0.7),
        *point_layers(view.scores, view.quantiles, x, y, width=4.5, opacity=0.7),
        Key("area", "muted", "Where normal noise lies 99 times in 100"),
    )
    span = f"from {rough(view.quantiles[0])} to {rough(view.quantiles[-1])}"
    return Plot(
        x, y, layers, f"Q-Q plot of the residuals, which run {span}, against normal quantiles."
    )


def _scatter(view: Scatter, x: Axis, y: Axis) -> Iterator[Layer]:
    yield from row_layers(view.rows, x, y, scale=_DOT_SCALE)
    if view.outliers is not None:
        yield from outlier_layers(view.outliers, x, y, _DOT_SCALE)
    yield from (key for key in scale_keys(view.rows, x, y) if key.shape == "text")
