"""A plot's marks as SVG paths. The page sets all text as HTML, so it keeps its size on a phone."""

from dataclasses import replace

import numpy as np

from residlab.rendering.figures.plot import Mark, Plot, segments

_SIDE = 999  # of the square that the page stretches to fit
_FURTHEST = 100  # sides beyond the frame, which clips what lies outside
_COATS = 4  # dots within one path do not darken each other, so they are dealt among several


def draw_marks(plot: Plot) -> list[tuple[Mark, str]]:
    """The grid and each mark, with its path data."""
    coats = (coat for mark in (*_grid(plot), *plot.marks) for coat in _coats(mark))
    return [(mark, _path(mark, plot)) for mark in coats]


def _grid(plot: Plot) -> list[Mark]:
    x, y = plot.x, plot.y
    across, up = ([value for value, _ in axis.ticks if axis.grid] for axis in (x, y))
    lines = (
        segments(across, y.low, across, y.high, "grid", 1),
        segments(x.low, up, x.high, up, "grid", 1),
    )
    return [mark for mark in lines if len(mark.x)]


def _coats(mark: Mark) -> list[Mark]:
    if mark.kind != "dots" or mark.opacity == 1:
        return [mark]
    coats = range(min(_COATS, len(mark.x)))
    return [replace(mark, x=mark.x[coat::_COATS], y=mark.y[coat::_COATS]) for coat in coats]


def _path(mark: Mark, plot: Plot) -> str:
    with np.errstate(all="ignore"):
        shares = np.column_stack([plot.x.share(mark.x), 1 - plot.y.share(mark.y)])
    known = ~np.isnan(shares).any(axis=1)
    points = np.rint(shares[known].clip(-_FURTHEST, _FURTHEST) * _SIDE).astype(int).tolist()
    if mark.kind == "dots":  # a stub with round ends stays round when it is stretched
        return "".join(f"M{x} {y}h.1" for x, y in points)
    joined = np.append(False, known[:-1])[known].tolist()
    return "".join(f"{'ML'[joins]}{x} {y}" for joins, (x, y) in zip(joined, points, strict=True))
