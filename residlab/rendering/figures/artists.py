"""Draws a plot on ordinary matplotlib axes."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from matplotlib.lines import Line2D

from residlab.rendering.escaping import without_isolates
from residlab.rendering.figures.fonts import font_for
from residlab.rendering.figures.palette import LIGHT
from residlab.rendering.figures.plot import Axis, Key, Label, Mark, Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS_PER_PIXEL = 0.75
_ALIGNMENT = {"on": ("center", 0), "left": ("right", -8), "right": ("left", 8)}
_KEY_STYLES: dict[str, dict[str, Any]] = {
    "dots": {"linestyle": "", "marker": "o", "markersize": 5},
    "ring": {"linestyle": "", "marker": "o", "markersize": 9, "markerfacecolor": "none"},
    "line": {"linewidth": 2},
    "area": {"linewidth": 8, "alpha": 0.25},
    "text": {"linestyle": ""},
}


def widened(
    axis: Axis, ax: Axes, side: Literal["x", "y"], make: Callable[[float, float], Axis]
) -> Axis:
    """The axis, stretched to hold whatever is already drawn on axes that share this side."""
    drawn = [getattr(other.dataLim, f"interval{side}") for other in _sharing(ax, side)]
    ends = [axis.low, axis.high, *(end for pair in drawn for end in pair if np.isfinite(end))]
    low, high = min(ends), max(ends)
    if (low, high) == (axis.low, axis.high):
        return axis
    wide = make(low, high)
    ticks = tuple(tick for tick in wide.ticks if low <= tick[0] <= high)
    return replace(wide, low=low, high=high, ticks=ticks)


def draw_on_axes(plot: Plot, ax: Axes) -> None:
    for order, mark in enumerate(plot.marks):
        # A band that left the frame would run under the legend.
        framed = replace(mark, y=np.clip(mark.y, plot.y.low, plot.y.high))
        _draw_mark(framed, ax, zorder=2 + order / 1000)
    for label in plot.labels:
        _draw_label(label, ax)
    for axis, target in ((plot.x, ax.xaxis), (plot.y, ax.yaxis)):
        target.set_ticks([tick for tick, _ in axis.ticks], [text for _, text in axis.ticks])
        title = without_isolates(axis.title)
        target.set_label_text(title, parse_math=False, **font_for(title))
    if plot.keys:
        _draw_legend(plot.keys, ax)
    ax.update_datalim([(plot.x.low, plot.y.low), (plot.x.high, plot.y.high)])
    headroom = min(max(_legend_share(other) for other in _sharing(ax, "y")), 0.5)
    ax.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.at(1 / (1 - headroom))))


def _sharing(ax: Axes, side: Literal["x", "y"]) -> list[Axes]:
    """These axes and those that share a side with them."""
    group = ax.get_shared_x_axes() if side == "x" else ax.get_shared_y_axes()
    return list(group.get_siblings(ax))


def _draw_legend(keys: list[Key], ax: Axes) -> None:
    """In as many columns as fit across the axes."""
    handles = [_handle(key) for key in keys]
    for columns in range(len(keys), 0, -1):
        legend = ax.legend(
            handles=handles, loc="upper left", ncols=columns, fontsize="small", frameon=False
        )
        for text in legend.get_texts():
            text.set(parse_math=False, **font_for(text.get_text()))
        if legend.get_window_extent().width < ax.bbox.width:
            break


def _legend_share(ax: Axes) -> float:
    """How much of the axes' height to keep clear of rows."""
    legend = ax.get_legend()
    return float(legend.get_window_extent().height / ax.bbox.height + 0.03) if legend else 0.0


def _draw_mark(mark: Mark, ax: Axes, zorder: float) -> None:
    colour = ax.get_facecolor() if mark.colour == "surface" else LIGHT[mark.colour]
    style: dict[str, Any] = {"color": colour, "alpha": mark.opacity, "zorder": zorder}
    width = mark.width * _POINTS_PER_PIXEL
    if mark.kind == "dots":
        ax.scatter(mark.x, mark.y, s=width**2, linewidths=0, **style)
    elif mark.kind == "line":
        ax.plot(mark.x, mark.y, linewidth=width, linestyle="--" if mark.dashed else "-", **style)
    else:
        for piece in np.split(np.c_[mark.x, mark.y], np.flatnonzero(np.isnan(mark.x))):
            corners = piece[~np.isnan(piece[:, 0])]
            if len(corners):
                ax.fill(*corners.T, linewidth=0, **style)


def _draw_label(label: Label, ax: Axes) -> None:
    alignment, shift = _ALIGNMENT[label.side]
    ax.annotate(
        label.text,
        (label.x, label.y),
        xytext=(shift, 0),
        textcoords="offset points",
        ha=alignment,
        va="center",
        fontsize="small",
        color=LIGHT[label.colour],
        parse_math=False,
    )


def _handle(key: Key) -> Line2D:
    return Line2D(
        [], [], color=LIGHT[key.colour], label=without_isolates(key.text), **_KEY_STYLES[key.shape]
    )
