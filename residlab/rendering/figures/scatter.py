"""The layers that every scatter plot shares: its rows, its outliers and its zero line."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from residlab.analysis.slices.slice import Condition
from residlab.analysis.views.clouds import SHADES, Cloud
from residlab.rendering.figures.plot import Axis, Key, Label, Layer, Mark, boxes, dots, line, rings
from residlab.rendering.numbers import count
from residlab.table import Floats, Mask

MOST_RINGS = 40  # more would hide the plot, so they are drawn as dots
OFF_SCALE = "▲▼ Off the scale, drawn at its edge"
_LABEL_WIDTH, _LABEL_HEIGHT, _CHARACTER = 0.1, 0.06, 0.02  # as shares of the frame
_EDGE = 0.025  # how far inside the frame a row that lies off the scale is drawn
_ARROW_PLACES = 40


def zero_line(x: Axis) -> Mark:
    return line([x.low, x.high], [0, 0], "ink", 1, 0.7)


def off_scale(xs: Floats, ys: Floats, x: Axis, y: Axis) -> Mask:
    return (xs < x.low) | (xs > x.high) | (ys < y.low) | (ys > y.high)


def pinned(values: Floats, axis: Axis) -> Floats:
    """Values as drawn: those off the scale sit at its edge."""
    return np.clip(values, axis.at(_EDGE), axis.at(1 - _EDGE))


def row_layers(
    cloud: Cloud, x: Axis, y: Axis, colour: str = "dot", scale: float = 1
) -> Iterator[Layer]:
    """A cloud's dots, shaded by density when they stand for many rows."""
    if cloud.shade is None:
        width = np.interp(cloud.rows, [30, 300, 3000], [8, 6, 4.2]) * scale
        opacity = np.interp(cloud.rows, [30, 300, 3000], [0.8, 0.55, 0.36])
        yield from point_layers(cloud.x, cloud.y, x, y, float(width), float(opacity), colour)
        return
    for shade in range(SHADES):
        chosen, depth = cloud.shade == shade, shade / (SHADES - 1)
        size, strength = (4 + 4.5 * depth) * scale, 0.3 + 0.6 * depth**2
        yield from point_layers(cloud.x[chosen], cloud.y[chosen], x, y, size, strength, colour)


def point_layers(
    xs: Floats, ys: Floats, x: Axis, y: Axis, width: float, opacity: float, colour: str = "dot"
) -> Iterator[Layer]:
    """Dots, with arrows at the edge for those off the scale."""
    outside = off_scale(xs, ys, x, y)
    yield dots(xs[~outside], ys[~outside], colour, width, opacity)
    if outside.any():
        yield from _arrows(xs[outside], ys[outside], x, y, colour)


def shaded_range(condition: Condition, x: Axis, y: Axis, colour: str) -> list[Mark]:
    """A condition's range as an upright band; nothing if it is not a range."""
    if not condition.is_range:
        return []
    low = x.low if condition.low is None else max(condition.low, x.low)
    high = x.high if condition.high is None else min(condition.high, x.high)
    return [boxes(low, y.low, high, y.high, colour)]


def outlier_layers(cloud: Cloud, x: Axis, y: Axis, scale: float = 1) -> Iterator[Layer]:
    outside = off_scale(cloud.x, cloud.y, x, y)
    xs, ys = cloud.x[~outside], cloud.y[~outside]
    yield from rings(xs, ys) if len(xs) <= MOST_RINGS else [dots(xs, ys, "outliers", 6 * scale)]
    yield from _arrows(cloud.x[outside], cloud.y[outside], x, y, "outliers")


def scale_keys(cloud: Cloud, x: Axis, y: Axis) -> Iterator[Key]:
    """What a reader must know about how the rows were drawn."""
    if cloud.shade is not None:
        yield Key(
            "dots",
            "dot",
            f"Shaded by {'weight' if cloud.weighted else 'density'}: {count(cloud.rows)} rows",
        )
    if off_scale(cloud.x, cloud.y, x, y).any():
        yield Key("text", "muted", OFF_SCALE)


def point_labels(
    xs: Floats, ys: Floats, texts: Sequence[str], x: Axis, y: Axis, colour: str
) -> Iterator[Label]:
    """Beside the first of these points, where they cover no other point and no other label."""
    across, up = x.share(pinned(xs, x)), y.share(pinned(ys, y))
    outside = off_scale(xs, ys, x, y)
    placed: list[tuple[float, float]] = []
    for place, height, is_outside, text in zip(across, up, outside, texts, strict=False):
        if is_outside:  # clear of the arrows along the edge
            height = min(max(height, _EDGE + _LABEL_HEIGHT), 1 - _EDGE - _LABEL_HEIGHT)
        width = _LABEL_WIDTH + _CHARACTER * len(text)
        for way in (-1, 1) if place > 0.6 else (1, -1):
            ahead, middle = (across - place) * way, place + way * width / 2
            on_point = np.any(
                (ahead > _EDGE) & (ahead < width) & (np.abs(up - height) < _LABEL_HEIGHT * 0.75)
            )
            on_label = any(
                abs(a - middle) < width and abs(b - height) < _LABEL_HEIGHT for a, b in placed
            )
            if 0 < place + way * width < 1 and not on_point and not on_label:
                placed.append((middle, height))
                side: Literal["left", "right"] = "left" if way < 0 else "right"
                yield Label(x.at(place), y.at(height), text, colour, side)
                break


def _arrows(xs: Floats, ys: Floats, x: Axis, y: Axis, colour: str) -> Iterator[Label]:
    glyphs = np.select([ys > y.high, ys < y.low, xs > x.high], ["▲", "▼", "►"], "◄")
    xs, ys = pinned(xs, x), pinned(ys, y)
    places = np.rint(x.share(xs) * _ARROW_PLACES) * 100 + np.rint(y.share(ys) * _ARROW_PLACES)
    for index in np.unique(places, return_index=True)[1]:
        yield Label(xs[index], ys[index], str(glyphs[index]), colour)
