"""The forms that a difference in a score's mean can take, each able to fit itself."""

from dataclasses import dataclass, field, replace

import numpy as np

from residlab.analysis.slices.bins import Bins, GroupBins, RangeBins
from residlab.analysis.slices.slice import Condition, Slice
from residlab.analysis.stats.arrays import TINY, mean
from residlab.analysis.stats.splines import LINE, Shape, least_squares
from residlab.table import Floats, Ints, Mask, Predictions

POINTS_BETWEEN_CENTRES = 3
LINE_REACH = 100  # widths of the data that a line is carried on for; a bend, for one


@dataclass(frozen=True, eq=False)
class Smooth:
    """A line or a bend. It averages zero, and is zero at a missing value."""

    axis: RangeBins
    shape: Shape
    places: Floats = field(default_factory=lambda: np.zeros(1))
    heights: Floats = field(default_factory=lambda: np.zeros(1))

    @property
    def axes(self) -> tuple[Bins, ...]:
        return (self.axis,)

    def fitted(self, values: Floats, weights: Floats) -> Smooth:
        axis = self.axis
        weight = axis.total(weights)[:-1]
        held = np.flatnonzero(weight > 0)
        if len(held) < 2 or not self.shape.df:
            return Smooth(axis, self.shape)
        weight = weight[held]
        means, centres = (axis.total(weights * v)[held] / weight for v in (values, axis.places()))
        basis = self.shape.basis(centres)
        coefficients = least_squares(basis, means - mean(means, weight), weight)
        low, high = centres[0], centres[-1]
        if self.shape is LINE:
            places = np.array([low, high]) + LINE_REACH * (high - low) * np.array([-1, 1])
        else:
            beyond = (high - low) * np.linspace(0, 1, 9)[1:] ** 2
            steps = np.arange(POINTS_BETWEEN_CENTRES * (len(held) - 1) + 1) / POINTS_BETWEEN_CENTRES
            within = np.interp(steps, np.arange(len(held)), centres)
            places = np.unique(np.concatenate([low - beyond, within, high + beyond]))
        return replace(self, places=places, heights=self.shape.basis(places) @ coefficients)

    def predict(self, rows: Predictions | None = None) -> Floats:
        fit = np.interp(self.axis.places(rows), self.places, self.heights)
        fit[np.isnan(fit)] = 0
        return fit

    def times(self, factor: float) -> Smooth:
        return replace(self, heights=self.heights * factor)

    def cells(self) -> Ints | None:
        return None


@dataclass(frozen=True, eq=False)
class Region:
    """One shift in a slice. A line fitted through a step leaves a sawtooth, hence the slope."""

    axes: tuple[Bins, ...]
    conditions: tuple[Condition, ...]
    slope: Smooth | None = None
    shift: float = 0.0
    is_most: bool = False  # it holds most rows, so it is the others that are moved

    @property
    def slice(self) -> Slice:
        return Slice(self.conditions)

    def holds(self, rows: Predictions | None = None) -> Mask:
        pairs = zip(self.axes, self.conditions, strict=True)
        return np.logical_and.reduce([where.holds(axis.read(rows)) for axis, where in pairs])

    def fitted(self, values: Floats, weights: Floats) -> Region:
        inside = self.holds().astype(float)
        contrast = inside - mean(inside, weights)
        if self.slope is not None:
            contrast -= self.slope.fitted(inside, weights).predict()
        weighted = weights * contrast
        shift = float(weighted @ values) / max(float(weighted @ contrast), TINY)
        slope = self.slope and self.slope.fitted(values - shift * inside, weights)
        return replace(self, slope=slope, shift=shift, is_most=mean(inside, weights) > 0.5)

    def predict(self, rows: Predictions | None = None) -> Floats:
        fit: Floats = (self.holds(rows) - float(self.is_most)) * self.shift
        return fit if self.slope is None else fit + self.slope.predict(rows)

    def times(self, factor: float) -> Region:
        slope = self.slope and self.slope.times(factor)
        return replace(self, slope=slope, shift=self.shift * factor)

    def cells(self) -> Ints | None:
        return self.holds().astype(np.intp)


@dataclass(frozen=True, eq=False)
class Levels:
    """A shift of its own for each picked level or, with none picked, for every level."""

    axis: GroupBins
    picked: tuple[int, ...] = ()
    shifts: Floats = field(default_factory=lambda: np.zeros(1))

    @property
    def axes(self) -> tuple[Bins, ...]:
        return (self.axis,)

    def fitted(self, values: Floats, weights: Floats) -> Levels:
        weight = self.axis.total(weights)
        held, means = weight > 0, self.axis.total(weights * values) / np.maximum(weight, TINY)
        if self.picked:
            picked = np.zeros(self.axis.size, dtype=bool)
            picked[list(self.picked)] = True
            return replace(self, shifts=(means - mean(means, weight * ~picked)) * (picked & held))
        # Small groups are shrunk towards the middle, by as much as their means are noise.
        shifts = (means - mean(means, weight)) * held
        within = values - means[self.axis.codes]
        spare = max(int(np.count_nonzero(weights) - held.sum()), 1)
        noise = float((weights * within) @ within) / spare
        excess = float(weight @ shifts**2 - noise * (held.sum() - 1))
        signal = max(excess, 0) / max(float(weight.sum()), TINY)
        trust = signal * weight / np.maximum(signal * weight + noise, TINY)
        return replace(self, shifts=shifts * trust)

    def predict(self, rows: Predictions | None = None) -> Floats:
        return self.shifts[self.axis.encode(rows)]

    def times(self, factor: float) -> Levels:
        return replace(self, shifts=self.shifts * factor)

    def cells(self) -> Ints | None:
        return self.axis.codes


Effect = Smooth | Region | Levels
