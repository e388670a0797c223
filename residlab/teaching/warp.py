"""A model of a target with bounds, piles or few values: actual = warp(centre + noise).

The noise is the same everywhere and the warp only rises, so the model can hold a ceiling or a
five-point scale, but no pattern along the prediction beyond what those force.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from residlab.table import Floats
from residlab.teaching.support import Support

SHUFFLES = 12  # behind each estimate of how made-up actuals are distributed
ROUNDS = 6  # of each fixed-point iteration


def shuffles(values: Floats, count: int, rng: Generator) -> Floats:
    return rng.permuted(np.tile(values, (count, 1)), axis=1)


def typical(noise: Floats) -> Floats:
    """A short stand-in for the noise, with the same mean."""
    starts = np.unique(np.arange(50) * len(noise) // 50)
    return np.add.reduceat(np.sort(noise), starts) / np.diff(starts, append=len(noise))


@dataclass(frozen=True, eq=False)
class Warp:
    knots: Floats
    moves: Floats  # how far the warp moves a value at each knot
    support: Support
    noise: Floats
    means: Floats  # some means of the warped values,
    leads: Floats  # and how far above each the noise must be centred to give it

    def apply(self, values: Floats) -> Floats:
        return self.support.nearest(values + np.interp(values, self.knots, self.moves))

    def centre_for(self, mean: Floats) -> Floats:
        mean = self.support.within(mean)
        return mean + np.interp(mean, self.means, self.leads)

    def make(self, mean: Floats, noise: Floats) -> Floats:
        """Actual values with this mean, given this noise."""
        return self.apply(self.centre_for(mean) + noise)


def fit_warp(actual: Floats, local_mean: Floats, support: Support, rng: Generator) -> Warp:
    """Fit the warp and the noise in turn. The real trend is left in, so neither learns it."""
    ordered, ranks = np.sort(actual), np.arange(len(actual))
    first, after = (np.searchsorted(ordered, actual, side) for side in ("left", "right"))
    shaped = support.shaped(ordered)
    centre = local_mean
    noise: Floats = rng.normal(0, np.std(actual - local_mean), len(actual))
    for _ in range(ROUNDS):
        quantiles = np.sort(centre + shuffles(noise, SHUFFLES, rng), axis=None)
        knots = quantiles[SHUFFLES // 2 :: SHUFFLES]
        # Where rows are sparse, matching quantiles would copy the real plot into each decoy.
        gaps = knots[np.minimum(ranks + 3, ranks[-1])] - knots[np.maximum(ranks - 3, 0)]
        dense = shaped & (gaps <= max(noise.std(), gaps[shaped].min()))
        moves = (ordered - knots)[dense]
        warp = _with_means(Warp(knots[dense], moves, support, noise, moves, moves), centre)
        centre = warp.centre_for(local_mean)
        unwarped = ordered - np.interp(ranks, ranks[dense], moves)
        noise = _draw_between(unwarped[first] - centre, unwarped[after - 1] - centre, noise, rng)
        noise -= noise.mean()
    return warp


def _with_means(warp: Warp, centre: Floats) -> Warp:
    reach = 3 * warp.noise.std()
    centres = np.linspace(centre.min() - reach, centre.max() + reach, 200)
    means = warp.apply(centres[:, None] + typical(warp.noise)).mean(axis=1)
    rising = slice(means.argmin(), None)  # past a bound, values bounce back
    centres, means = centres[rising], means[rising]
    means, first = np.unique(np.maximum.accumulate(means), return_index=True)
    return replace(warp, means=means, leads=centres[first] - means)


def _draw_between(low: Floats, high: Floats, noise: Floats, rng: Generator) -> Floats:
    """A tied row's noise is only known to lie in a range, so draw it from that part of the rest."""
    ordered = np.sort(noise)
    start, stop = np.searchsorted(ordered, low), np.searchsorted(ordered, high)
    drawn = start + (rng.random(len(low)) * (stop - start)).astype(int)
    return np.clip(ordered[np.minimum(drawn, len(ordered) - 1)], low, high)
