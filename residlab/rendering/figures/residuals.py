"""The residual plot, with or without the findings drawn on it."""

import io
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
lazy from matplotlib import pyplot, style
lazy from matplotlib.figure import Figure

from residlab.analysis.checks.base import Finding, Located
from residlab.analysis.checks.curve import Curve
from residlab.analysis.checks.drift import Drift
from residlab.analysis.checks.fan import Fan
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.model import ModelResult
from residlab.analysis.views.clouds import Cloud, make_cloud
from residlab.analysis.views.trends import Trend
from residlab.rendering.figures.axis import (
    number_axis,
    predicted_title,
    residual_axis,
    residual_title,
)
from residlab.rendering.figures.plot import Axis, Key, Label, Layer, Mark, Plot, line, ribbon
from residlab.rendering.figures.scatter import (
    MOST_RINGS,
    off_scale,
    outlier_layers,
    point_labels,
    row_layers,
    scale_keys,
    shaded_range,
    zero_line,
)
from residlab.rendering.numbers import counted, level_percent, sentence, signed
from residlab.rendering.phrases import verdict
from residlab.rendering.phrases.places import where
from residlab.table import Floats
lazy from residlab.rendering.figures.artists import draw_on_axes, widened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Frame = tuple[Axis, Axis]
Size = Literal["large", "medium", "small"]
_DOT_SCALE = {"large": 1.0, "medium": 0.8, "small": 0.6}
_MOST_ROW_LABELS = 4
_BADGE_TOP = 0.94  # of the frame's height


def frame_for(*clouds: Cloud, title: str = "Predicted", scaled: bool = False) -> Frame:
    """Axes that hold all of these clouds, so that their plots can be compared."""
    across = [end for cloud in clouds for end in cloud.x_span]
    up = [end for cloud in clouds for end in cloud.y_span]
    x, y = number_axis(min(across), max(across), title), residual_axis(min(up), max(up))
    return x, replace(y, title=residual_title(scaled)) if scaled else y


def scatter_plot(
    predicted: Floats,
    residual: Floats,
    *,
    frame: Frame | None = None,
    size: Size = "medium",
    limit: int = 1500,
    alt: str = "Residuals against the prediction.",
) -> Plot:
    """A plain residual plot of any two arrays, in at most `limit` dots."""
    cloud = make_cloud(predicted, residual, limit)
    x, y = frame or frame_for(cloud)
    return Plot(x, y, (*row_layers(cloud, x, y, scale=_DOT_SCALE[size]), zero_line(x)), alt, size)


def residual_plot(
    model: ModelResult,
    *,
    marked: bool = True,
    numbered: bool = True,
    frame: Frame | None = None,
    size: Size = "large",
) -> Plot:
    """The numbers are those of the findings' cards, so leave them out where no cards follow."""
    view, scale = model.views.residuals, _DOT_SCALE[size]
    x, y = frame or frame_for(view.rows, title=predicted_title(model), scaled=model.views.scaled)
    if size == "large":
        y = replace(y, hint="above 0, the model guessed low")
    layers: list[Layer] = [*row_layers(view.rows, x, y, scale=scale), zero_line(x)]
    if marked:
        markings = _markings(model, x, y, scale)
        layers += _badges_inside(markings, y) if numbered else _unnumbered(markings)
    elif view.outliers and view.rows.shade is not None:
        layers += row_layers(view.outliers, x, y, scale=scale * 0.6)
    layers += scale_keys(view.rows, x, y)
    layers.sort(key=lambda layer: not (isinstance(layer, Mark) and layer.kind == "area"))
    alt = (
        f"Scatter plot of the residuals of {counted(model.rows_used, 'row')} against the "
        "prediction."
    )
    return Plot(x, y, tuple(layers), sentence(alt, verdict.patterns(model) if marked else ""), size)


def plot_residuals(model: ModelResult, ax: Axes | None = None) -> Axes:
    """Draw the annotated residual plot on `ax`, or on a new pyplot figure."""
    if ax is None:
        # Only a figure that pyplot knows of shows in a notebook or in plt.show().
        ax = pyplot.figure(figsize=(8, 4.5), layout="constrained").add_subplot()
    title = predicted_title(model)
    x, y = frame_for(model.views.residuals.rows, title=title, scaled=model.views.scaled)
    frame = (
        widened(x, ax, "x", partial(number_axis, title=title)),
        widened(y, ax, "y", residual_axis),
    )
    draw_on_axes(residual_plot(model, numbered=False, frame=frame), ax)
    return ax


def residual_image(model: ModelResult) -> bytes:
    """The annotated residual plot as a PNG, whatever the user's style."""
    image = io.BytesIO()
    with style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # nobody asked for this picture
        figure = Figure(figsize=(7, 3.8), layout="constrained")
        plot_residuals(model, figure.add_subplot())
        figure.savefig(image, format="png", dpi=90)
    return image.getvalue()


def _badges_inside(layers: Iterable[Layer], y: Axis) -> Iterator[Layer]:
    for layer in layers:
        if isinstance(layer, Label) and layer.badge:
            yield replace(layer, y=min(max(layer.y, y.at(1 - _BADGE_TOP)), y.at(_BADGE_TOP)))
        else:
            yield layer


def _unnumbered(layers: Iterable[Layer]) -> Iterator[Layer]:
    for layer in layers:
        if isinstance(layer, Key):
            yield replace(layer, number="")
        elif not (isinstance(layer, Label) and layer.badge):
            yield layer


def _markings(model: ModelResult, x: Axis, y: Axis, scale: float) -> Iterator[Layer]:
    views = model.views
    numbers = {finding: str(number) for number, finding in enumerate(model.findings, 1)}
    if marked := views.marked:
        yield from row_layers(marked.rows, x, y, "drift", scale * 0.95)
        rows = "Rows" if marked.complete else "Some of the rows"
        yield Key(
            "dots",
            "drift",
            f"{rows} {where(marked.drift.slice, views.extents)}",
            numbers[marked.drift],
        )
    along = [f for f in model.findings if isinstance(f, Located) and f.along.role == "prediction"]
    for drift in (f for f in along if isinstance(f, Drift) and len(f.slice.conditions) == 1):
        for shade in shaded_range(drift.slice.conditions[0], x, y, "drift"):
            yield shade
            yield Label(float(np.nanmean(shade.x)), y.high, numbers[drift], "drift", badge=True)
            yield Key("area", "drift", f"Rows {where(drift.slice, views.extents)}", numbers[drift])
    if views.trend is not None:
        fan = next((f for f in along if isinstance(f, Fan)), None)
        cause = next(
            (f for f in along if isinstance(f, Curve | Drift) and not f.slice.conditions), None
        )
        yield from _spread(views.trend, fan, numbers)
        yield from _trend(views.trend, cause, numbers, model)
    for finding in model.findings:
        if isinstance(finding, Outliers) and views.residuals.outliers is not None:
            yield from outlier_layers(views.residuals.outliers, x, y, scale)
            yield from () if views.scaled else _row_labels(finding, x, y)
            shape: Literal["ring", "dots"] = "ring" if len(finding.rows) <= MOST_RINGS else "dots"
            aside = ", left out of the mean and spread" if views.trend else ""
            yield Key(shape, "outliers", f"Outliers{aside}", numbers[finding])


def _spread(trend: Trend, fan: Fan | None, numbers: dict[Finding, str]) -> Iterator[Layer]:
    low, high = trend.centre - 2 * trend.sd, trend.centre + 2 * trend.sd
    colour = "fan" if fan else "muted"
    yield ribbon(trend.x, low, high, colour, 0.11 if fan else 0.07)
    if fan:
        yield from (line(trend.x, edge, colour, 1.5, dashed=True) for edge in (low, high))
        widest = int(np.argmax(trend.sd))
        yield Label(trend.x[widest], high[widest], numbers[fan], colour, badge=True)
    yield Key("area", colour, "Spread, ±2 SD", numbers[fan] if fan else "")


def _trend(
    trend: Trend, cause: Finding | None, numbers: dict[Finding, str], model: ModelResult
) -> Iterator[Layer]:
    colour, level = cause.pattern if cause else "ink", model.objective.quantile
    yield line(trend.x, trend.mean, "surface", 5.5 if cause else 4, 0.75)
    yield line(trend.x, trend.mean, colour, 3 if cause else 1.75)
    if cause:
        furthest = int(np.argmax(np.abs(trend.mean)))
        yield Label(trend.x[furthest], trend.mean[furthest], numbers[cause], colour, badge=True)
    name = {None: "Mean residual", 0.5: "Median residual"}.get(
        level
    ) or f"The residuals' {level_percent(level or 0)} quantile"
    yield Key("line", colour, name, numbers[cause] if cause else "")


def _row_labels(outliers: Outliers, x: Axis, y: Axis) -> Iterator[Label]:
    predicted, residual = (
        outliers.evidence.predicted[:MOST_RINGS],
        outliers.evidence.residual[:MOST_RINGS],
    )
    facts = zip(
        outliers.rows[:_MOST_ROW_LABELS],
        residual,
        off_scale(predicted, residual, x, y),
        strict=False,
    )
    texts = [
        f"row {row}" + (f": {signed(miss)}" if outside else "") for row, miss, outside in facts
    ]
    return point_labels(predicted, residual, texts, x, y, "outliers")
