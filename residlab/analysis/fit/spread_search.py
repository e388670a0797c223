"""Where the noise is wider: the slice search, on the size of each miss."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from residlab.analysis.fit.noise import NoiseMeter
from residlab.analysis.fit.spread import FEWEST_ROWS, SpreadCurve, fit_spread, fit_spread_curve
from residlab.analysis.fit.stepwise import Fit
from residlab.analysis.slices.bins import Bins, RangeBins
from residlab.analysis.slices.effects import Effect, Region, Smooth
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.search import Alphas, Found, SliceSearch
from residlab.analysis.stats.arrays import TINY, mean_by, quantile, sum_by
from residlab.table import Floats, Mask

ALPHAS = Alphas({"line": 0.0035, "bend": 0.002, "range": 0.0002}, columns=0.0003)
# Widest SD over narrowest. Real noise differs a little along most columns, so they need more.
LEAST_RATIO, LEAST_COLUMN_RATIO = 1.45, 1.7
MOST_COLUMNS = 2
LEAST_NARROW_SHARE = 0.05  # of the rows: a few that are unusually precise harm no interval
RESOLVED = 5  # times the least SD: a narrower spread is the error of our own fit
FEWEST_ROWS_FOR_COLUMNS = 60
MIDDLE = (0.3, 0.7)  # sizes are measured from the mean of this part, so that skew adds nothing
CAPPED, CAPPED_IF_SPARSE = 0.93, 0.998  # quantiles
INNER = np.linspace(0.05, 0.95, 37)  # the part of an axis with rows enough to quote


@dataclass(frozen=True, eq=False)
class Unevenness:
    axis: Bins
    effect: Effect  # on the sizes
    log_p: float
    ratio: float
    curve: SpreadCurve | None  # unless the axis is of groups


def uneven_columns(meter: NoiseMeter, axes: Sequence[Bins], fit: Fit) -> list[Unevenness]:
    """Along which the spread changes, beyond what the prediction and each other account for."""
    sample, noise = meter.sample, fit.noise
    series = sample.rows.roles.series
    expected = {axis.along.column for axis in meter.expected} | {None, series and series.name}
    axes = [axis for axis in axes if axis.along.column not in expected]
    sd = math.prod((factor.at() for factor in noise.factors), start=noise.along_prediction.at())
    found: list[Unevenness] = []
    while axes and len(found) < MOST_COLUMNS and len(sd) >= FEWEST_ROWS_FOR_COLUMNS:
        if not (best := _search(meter, axes, fit, sd, LEAST_COLUMN_RATIO)):
            break
        found.append(best)
        sd = sd * fit_spread(best.axis, noise.squares / sd**2, noise.inlier).at()
        axes = [axis for axis in axes if axis.along.column != best.axis.along.column]
    return found


def follows_the_mean(meter: NoiseMeter, fit: Fit, found: Unevenness) -> bool:
    """Whether rows are noisier only as their amounts, which are not the predicted ones, imply."""
    sample, noise = meter.sample, fit.noise
    shifts = [term.fit for term in fit.terms if found.axis.subject in term.subjects]
    if not shifts or not sample.has_ratios:
        return False
    amount = np.maximum(sample.amount + sum(shifts), sample.least_amount)
    if power := sample.rows.objective.power:
        sd = amount ** (power / 2)
    else:
        sd = noise.along_prediction.at_places(meter.axis.place(amount * sample.unit))
    sd = math.prod((f.at() for f in noise.factors if f.axis is not found.axis), start=sd)
    return not _search(meter, [found.axis], fit, sd, LEAST_COLUMN_RATIO)


def follows_the_weights(meter: NoiseMeter, fit: Fit, found: Unevenness) -> bool:
    """Whether the weights, taken as precisions, leave the spread even."""
    sample = meter.sample
    if meter.by_weight is None:
        return False
    family = sample.carrier(True) ** sample.rows.objective.power
    return not _search(meter, [found.axis], fit, np.sqrt(family / sample.importance), LEAST_RATIO)


def uneven_prediction(meter: NoiseMeter, fit: Fit) -> Unevenness | None:
    """Beyond what the objective expects, and what the other axes account for."""
    sample, axis = meter.sample, meter.axis
    if len(axis.codes) < FEWEST_ROWS or axis not in sample.axes:
        return None
    expected = np.ones(len(axis.codes)) * sample.carrier(True) ** (sample.rows.objective.power / 2)
    expected = math.prod((factor.at() for factor in fit.noise.factors), start=expected)
    # In ranks, so that a long tail of predictions has no more say than the rest.
    ranked = RangeBins(axis.along, axis.ranks[axis.codes], axis.codes, axis.size, axis.ranks)
    return _search(meter, [ranked], fit, expected, LEAST_RATIO)


def _search(
    meter: NoiseMeter, axes: Sequence[Bins], fit: Fit, sd: Floats, least: float
) -> Unevenness | None:
    noise, sample = fit.noise, meter.sample
    inlier, squares = noise.inlier, noise.squares / sd**2
    fitted = 2 * sum(term.df + 1 for term in fit.terms)
    importance = noise.importance
    weights = np.where(inlier, 1.0 if importance is None else importance, 0.0)
    sizes = _sizes(noise.left / sd, inlier, sample.is_sparse)
    search = SliceSearch(axes, sample.neighbours, ALPHAS)
    # Koenker's test. Sparse sizes are too skewed for it, and differ in shape along the prediction.
    score = Score(
        sizes, weights, importance, fitted, is_even=not sample.is_sparse, streaks=noise.dependence
    )
    for found in search.find([score], pairs=False):
        (axis,) = found.effect.axes
        axis = axis if axis.along.column else meter.axis
        curve = None
        if isinstance(axis, RangeBins):
            curve = fit_spread_curve(axis, squares, inlier, noise.inflation, varying=True)
        if curve and (isinstance(found.effect, Smooth) or axis is meter.axis):
            known = inlier & (axis.codes < axis.size - 1)
            widths = curve.at_places(quantile(curve.axis.places()[known], INNER))
        else:
            widths = _widths(found, squares, weights)
        ratio = float(widths.max() / max(widths.min(), TINY))
        if ratio >= least and widths.max() * np.median(sd) > RESOLVED * meter.least_sd * (
            not meter.step
        ):
            return Unevenness(axis, found.plain_effect, found.log_p, ratio, curve)
    return None


def _sizes(z: Floats, inlier: Mask, is_sparse: bool) -> Floats:
    """Where most rows are zero, only the squares tell the variance."""
    sound = z[inlier]
    if is_sparse:
        return np.minimum(z * z, quantile(sound * sound, CAPPED_IF_SPARSE))
    sizes = np.abs(z - np.clip(sound, *quantile(sound, MIDDLE)).mean())
    return np.minimum(sizes, quantile(sizes[inlier], CAPPED) or np.inf)


def _widths(found: Found, squares: Floats, weights: Floats) -> Floats:
    """The SD in the rows that an effect makes widest and narrowest."""
    fit = found.effect.cells() if isinstance(found.effect, Region) else found.fit
    assert fit is not None
    low, high = (fit.min(), fit.max()) if found.form != "groups" else quantile(fit, [0.15, 0.85])
    sides = (fit > low).astype(np.intp) + (fit >= high)
    least = np.array([LEAST_NARROW_SHARE * weights.sum(), 0, 0])
    return np.sqrt(mean_by(sides, squares, weights, 3))[sum_by(sides, weights, 3) > least]
