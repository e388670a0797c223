"""Rows as a bounded number of dots, and the range worth drawing them in."""

from dataclasses import dataclass

import numpy as np

from residlab.table import Floats, Ints

Span = tuple[float, float]
SHADES = 6
_FAR_GAP = 3  # an empty stretch this many times the range so far ends the scale
_LONG_TAIL = 12  # so does a tail this many times the range of the bulk
_FINEST_GRID = 220
_DARKEST, _GAMMA = 0.97, 0.4  # the quantile that gets the full shade, and the curve up to it


@dataclass(frozen=True, eq=False)
class Cloud:
    """Every row when they are few; otherwise one real row from each occupied cell of a grid."""

    x: Floats
    y: Floats
    shade: Ints | None  # how crowded each dot's cell is, below SHADES; None if all rows are here
    rows: int
    x_span: Span  # a few dots may lie beyond the spans
    y_span: Span
    weighted: bool = False  # the shade is of weight, and not of crowding alone


def span_of(values: Floats, wild_share: float = 0.0) -> Span:
    """The range of the values, less any so far out that they would squash the rest."""
    ordered = np.sort(values)
    if len(ordered) < 8:
        return float(ordered[0]), float(ordered[-1])
    trim = int(np.ceil(len(ordered) * min(max(wild_share, 0.05), 0.3)))
    low, high = -_reach(-ordered[::-1], trim), _reach(ordered, trim)
    # A value no further out than one that is drawn on the other side is drawn too.
    middle = float(ordered[len(ordered) // 2])
    first = np.searchsorted(ordered, min(low, 2 * middle - high))
    last = np.searchsorted(ordered, max(high, 2 * middle - low), side="right") - 1
    return float(ordered[first]), float(ordered[last])


def _reach(ordered: Floats, trim: int) -> float:
    """The top of the scale."""
    start, tail = ordered[trim], ordered[-trim - 1 :]
    if tail[0] == start:
        return float(tail[-1])
    bulk = ordered[-1 - len(ordered) // 200] - start
    ends = (np.diff(tail) > _FAR_GAP * (tail[:-1] - start)) | (tail[1:] > start + _LONG_TAIL * bulk)
    return float(tail[np.argmax(ends)] if ends.any() else tail[-1])


def make_cloud(
    x: Floats,
    y: Floats,
    limit: int,
    spans: tuple[Span, Span] | None = None,
    rows: int = 0,
    weights: Floats | None = None,
) -> Cloud:
    """At most `limit` dots. `rows` is how many rows there are, if these are a sample."""
    x_span, y_span = spans or (span_of(x), span_of(y))
    rows = rows or len(x)
    if len(x) <= limit:
        shade = None if weights is None or not np.ptp(weights) else _shades(weights)
        return Cloud(x, y, shade, rows, x_span, y_span, weighted=shade is not None)
    across, up = _shares(x, x_span), _shares(y, y_span)
    width = _FINEST_GRID
    while True:
        height = width // 2
        cells = _cells(across, width) * (height + 3) + _cells(up, height)
        counts = np.bincount(cells, minlength=(width + 3) * (height + 3))
        occupied = np.flatnonzero(counts)
        if len(occupied) <= limit or width <= 4:
            break
        width = max(4, int(width * 0.95 * np.sqrt(limit / len(occupied))))
    member = np.empty(len(counts), dtype=np.intp)
    member[cells] = np.arange(len(x))
    chosen = member[occupied]
    mass = np.bincount(cells, weights, len(counts))
    crowd = _with_neighbours(mass.reshape(width + 3, height + 3)).ravel()[occupied]
    return Cloud(x[chosen], y[chosen], _shades(crowd), rows, x_span, y_span, weights is not None)


def _shades(mass: Floats) -> Ints:
    depth = (mass / np.quantile(mass, _DARKEST)) ** _GAMMA
    return np.minimum(depth * (SHADES - 0.5), SHADES - 1).astype(np.intp)


def _shares(values: Floats, span: Span) -> Floats:
    low, high = span
    with np.errstate(over="ignore"):
        return np.clip((values - low) / (high - low or 1.0), -1, 2)


def _cells(shares: Floats, count: int) -> Ints:
    """Cells 1 to count + 1 cover the span; what lies beyond has one cell on either side."""
    return np.clip(shares * count + 1, 0, count + 2).astype(np.intp)


def _with_neighbours(counts: Floats | Ints) -> Floats:
    """Counts smoothed a little, so that chance does not speckle the shading."""
    padded = np.pad(counts, 1)
    across = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
