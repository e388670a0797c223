"""The smooth shapes that a trend or a spread may take."""

from dataclasses import dataclass

import numpy as np

from residlab.analysis.stats.arrays import TINY
from residlab.table import Floats


@dataclass(frozen=True, eq=False)
class Shape:
    """A polynomial of degree `df`, or with knots a natural cubic spline; constant included."""

    df: int
    knots: Floats | None = None
    origin: float | None = None  # makes it a line plus the logarithm of the distance from here

    def basis(self, x: Floats) -> Floats:
        if self.origin is not None:
            return np.column_stack([np.ones_like(x), x, np.log(np.maximum(x - self.origin, 1e-9))])
        if self.knots is None:
            return np.vander(x, self.df + 1, increasing=True)
        knots = self.knots
        past = np.maximum(x[:, None] - knots, 0)
        cubes = past * past * past
        ramps = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        return np.column_stack([np.ones_like(x), x, ramps[:, :-1] - ramps[:, -1:]])


LINE = Shape(1)
SPLINE_DFS = (2, 3, 4, 5, 7, 10, 14, 20)
ROWS_A_COEFFICIENT, VALUES_A_COEFFICIENT = 7, 3
LONG_TAIL = 3  # widths of the bulk; past this, powers above the cube run wild
LEAST_RATIO_FOR_LOG = 8  # over a narrower range a logarithm is as good as a parabola


def shapes_for(x: Floats, counts: Floats, origin: float | None) -> list[Shape]:
    """The line, then the bends that these values can bear. `origin` is where zero lies."""
    bearable = min(len(x) // VALUES_A_COEFFICIENT, counts.sum() // ROWS_A_COEFFICIENT)
    most = min(len(x) - 3, max(2, bearable))
    degrees = (2, 3, 4, 6) if np.abs(x).max() < LONG_TAIL else (2, 3)
    shapes = [LINE, *(Shape(df) for df in degrees if df <= most)]
    if (
        most >= 2
        and origin is not None
        and 0 < LEAST_RATIO_FOR_LOG * (x[0] - origin) < x[-1] - origin
    ):
        shapes.append(Shape(2, origin=origin))
    return [*shapes, *filter(None, (spline(x, counts, df) for df in SPLINE_DFS if df <= most))]


def spline(x: Floats, counts: Floats, df: int) -> Shape | None:
    """A spline with knots where rows are many, yet some in the tails; None if they collide."""
    ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
    spare = min(2 / counts.sum(), 0.05)
    low, high = np.interp([spare, 1 - spare], ranks, x)
    if high <= low:
        return None
    places = 0.6 * ranks + 0.4 * np.clip((x - low) / (high - low), 0, 1)
    edge = 0.1 / df
    knots = np.interp(np.linspace(edge, 1 - edge, df + 1), places, x)
    return Shape(df, knots) if (knots[1:] - knots[:-1]).min() > 1e-6 else None


def least_squares(basis: Floats, values: Floats, weights: Floats) -> Floats:
    """Weighted coefficients, for one column of values or several."""
    root = np.sqrt(weights / max(weights.max(), TINY))
    design = basis * root[:, None]
    norms = np.maximum(np.sqrt((design * design).sum(axis=0)), TINY)
    solution = np.linalg.lstsq(design / norms, (values.T * root).T, rcond=1e-11)[0]
    return (solution.T / norms).T
