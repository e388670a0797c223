"""What a plot holds, in the data's own units. Colours are names from the palette."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from residlab.rendering.escaping import width
from residlab.table import Floats

_WIDTHS, _REM_A_CHARACTER = (8, 11, 14, 18, 23, 30), 0.52  # as in plot.css
_WIDEST_GUTTER, _A_LINE = 20, 36  # characters, beside a plot and across one, on a phone

Kind = Literal["dots", "line", "area"]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    title: str = ""
    ticks: tuple[tuple[float, str], ...] = ()
    grid: bool = False
    hint: str = ""  # follows an upright axis's title on the page

    def share(self, value: Any) -> Any:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def percent(self, value: float) -> float:
        """Where the page puts text for this value, which is never outside the frame."""
        return round(100 * min(max(float(self.share(value)), 0), 1), 1)

    def at(self, share: float) -> float:
        return self.low + share * (self.high - self.low)


@dataclass(frozen=True, eq=False)
class Mark:
    """Dots, a line or a filled outline. A NaN breaks a line or an outline."""

    kind: Kind
    x: Floats
    y: Floats
    colour: str
    width: float  # of a line or a dot, in CSS pixels
    opacity: float
    dashed: bool = False


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    colour: str = "muted"
    side: Literal["on", "left", "right"] = "on"
    badge: bool = False  # a finding's number


@dataclass(frozen=True)
class Key:
    """An entry in the legend."""

    shape: Kind | Literal["ring", "text"]
    colour: str
    text: str
    number: str = ""  # of the finding that it shows


Layer = Mark | Label | Key


@dataclass(frozen=True, eq=False)
class Plot:
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]  # later marks are drawn on top
    alt: str
    size: Literal["large", "medium", "small", "rows"] = "medium"

    @property
    def gutter(self) -> float:
        """The room, in characters, that the upright axis's labels need."""
        return max((width(text) + 1.5 for _, text in self.y.ticks), default=0)

    @property
    def lines_above(self) -> int:
        """How many lines each row's name takes above its row; none if the names fit beside."""
        is_long = self.size == "rows" and self.gutter > _WIDEST_GUTTER
        return math.ceil(self.gutter / _A_LINE) if is_long else 0

    @property
    def crowding(self) -> int:
        """The first of the page's widths, in rem, at which all the level axis's labels fit."""
        room = len(self.x.ticks) * max((len(text) + 1.5 for _, text in self.x.ticks), default=0)
        return next((rem for rem in _WIDTHS if room * _REM_A_CHARACTER <= rem), _WIDTHS[-1])

    @property
    def marks(self) -> list[Mark]:
        return [layer for layer in self.layers if isinstance(layer, Mark) and len(layer.x)]

    @property
    def labels(self) -> list[Label]:
        return [layer for layer in self.layers if isinstance(layer, Label)]

    @property
    def keys(self) -> list[Key]:
        return [layer for layer in self.layers if isinstance(layer, Key)]


def _floats(values: ArrayLike) -> Floats:
    return np.atleast_1d(np.asarray(values, dtype=np.float64))


def dots(
    x: ArrayLike, y: ArrayLike, colour: str = "dot", width: float = 6, opacity: float = 1
) -> Mark:
    return Mark("dots", _floats(x), _floats(y), colour, width, opacity)


def rings(x: ArrayLike, y: ArrayLike, colour: str = "outliers") -> list[Mark]:
    return [dots(x, y, colour, 15), dots(x, y, "surface", 11.5), dots(x, y, colour, 6)]


def line(
    x: ArrayLike,
    y: ArrayLike,
    colour: str = "ink",
    width: float = 2,
    opacity: float = 1,
    dashed: bool = False,
) -> Mark:
    return Mark("line", _floats(x), _floats(y), colour, width, opacity, dashed)


def _strung(*corners: ArrayLike) -> Floats:
    """Each row's corners in turn, with a break after each row."""
    return np.column_stack(np.broadcast_arrays(*map(_floats, (*corners, np.nan)))).ravel()


def segments(
    x0: ArrayLike,
    y0: ArrayLike,
    x1: ArrayLike,
    y1: ArrayLike,
    colour: str = "ink",
    width: float = 1.5,
    opacity: float = 1,
) -> Mark:
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    return line(_strung(x0, x1), _strung(y0, y1), colour, width, opacity)


def boxes(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, colour: str, opacity: float = 0.12
) -> Mark:
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    return Mark("area", _strung(x0, x1, x1, x0), _strung(y0, y0, y1, y1), colour, 0, opacity)


def ribbon(x: Floats, low: Floats, high: Floats, colour: str, opacity: float = 0.12) -> Mark:
    return Mark("area", np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, 0, opacity)
