"""Residuals in which no pattern holds, and which are like the real ones in every other way.

A decoy deals the real residuals out to the predictions in a new order. That keeps their skew
and their tails, and it destroys any curve, tilt or fan. Three things need more care: an offset
survives shuffling, a model's own training rows are flatter than chance, and a shuffled residual
may imply an actual value that the target cannot take.
"""

import numpy as np
from numpy.random import Generator

from residlab.table import Floats, Mask
from residlab.teaching.support import Support, find_support
from residlab.teaching.warp import ROUNDS, SHUFFLES, Warp, fit_warp, shuffles, typical

CHANCE = 2.5  # standard errors; a smaller offset is luck, and every panel shares it


def make_decoys(
    actual: Floats, predicted: Floats, wild: Mask, count: int, rng: Generator
) -> Floats:
    """`count` rows of residuals for these predictions, none with the `wild` rows' errors."""
    decoys = np.empty((count, len(actual)))
    tame = _tame_decoys(actual[~wild], predicted[~wild], count, rng)
    decoys[:, ~wild] = tame
    decoys[:, wild] = rng.choice(tame, wild.sum(), axis=1)
    return decoys


def _tame_decoys(actual: Floats, predicted: Floats, count: int, rng: Generator) -> Floats:
    residual = actual - predicted
    trend, spread = _trend_and_spread(predicted, residual)
    local_mean, scatter = predicted + trend, residual - trend
    unbounded = local_mean + spread * shuffles(scatter / spread, SHUFFLES, rng)
    support = find_support(actual, predicted, unbounded, scatter.std())
    mean = predicted + _blameless_mean(predicted, residual, scatter, support)
    refits = ROUNDS if _looks_in_sample(predicted, residual) else 0

    def decoy(target: Support | Warp, noise: Floats) -> Floats:
        aim = mean
        for _ in range(refits):
            aim = aim - _line(predicted, target.make(aim, noise) - actual)
        return target.make(aim, noise) - predicted

    if support.shaped(actual).any():
        warp = fit_warp(actual, local_mean, support, rng)
        decoys = np.array([decoy(warp, noise) for noise in shuffles(warp.noise, count, rng)])
        # Even noise cannot imitate a strong fan that ends on a bound; it overshoots in trying.
        if not _wilder(decoys, residual):
            return decoys
    plain = residual - residual.mean()
    plain *= _before_rounding(plain, predicted, support)
    return np.array([decoy(support, noise) for noise in shuffles(plain, count, rng)])


def _wilder(decoys: Floats, residual: Floats) -> bool:
    wider = np.median(decoys.std(axis=1)) > 1.15 * residual.std()
    return bool(wider or np.median(np.ptp(decoys, axis=1)) > 1.5 * np.ptp(residual))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() or 1.0)


def _fitted(terms: list[Floats], values: Floats) -> Floats:
    design = np.column_stack([np.ones(len(values)), *terms])
    return design @ np.linalg.lstsq(design, values, rcond=None)[0]


def _line(predicted: Floats, values: Floats) -> Floats:
    return _fitted([_standardised(predicted)], values)


def _trend_and_spread(predicted: Floats, residual: Floats) -> tuple[Floats, Floats]:
    """Loose fits, there only so that a curve or a fan is not taken for a bound."""
    position = _standardised(predicted)
    rank = _standardised(np.searchsorted(np.sort(predicted), predicted).astype(float))
    terms = [position, position**2, rank, rank**2, rank**3][: 1 + len(residual) // 15]
    trend = _fitted(terms, residual)
    size = np.abs(residual - trend)
    return trend, np.maximum(_fitted(terms[:3], size), size.mean() / 10 or 1.0)


def _before_rounding(noise: Floats, predicted: Floats, support: Support) -> float:
    """Real residuals hold the target's rounding error already; a decoy must not add it twice."""
    if support.on_grid(predicted) or not noise.any():
        return 1.0
    return float(np.sqrt(max(1 - support.step**2 / 12 / noise.var(), 0.05)))


def _looks_in_sample(predicted: Floats, residual: Floats) -> bool:
    """Whether the residuals are more level than luck would leave them."""
    error = residual.std() / np.sqrt(len(residual))
    tilt = np.mean(_standardised(predicted) * residual)
    return bool(abs(residual.mean()) < 0.1 * error and abs(tilt) < 0.5 * error)


def _blameless_mean(predicted: Floats, residual: Floats, noise: Floats, support: Support) -> Floats:
    """The part of the mean residual that is no pattern: what bounds force, and what luck gives."""
    reach = predicted[:, None] + typical(noise)
    forced = (np.clip(reach, support.floor, support.ceiling) - reach).mean(axis=1)
    straight = _line(predicted, forced)
    mean = np.zeros(len(residual))
    # A model may have learned either part, so each counts only as far as the real rows show it.
    for part in (straight, forced - straight):
        if part.any():
            mean += part * np.clip(part @ residual / (part @ part), 0, 1.5)
    offset = np.mean(residual - mean)
    by_chance = abs(offset) < CHANCE * residual.std(ddof=1) / np.sqrt(len(residual))
    return mean + offset if by_chance else mean
