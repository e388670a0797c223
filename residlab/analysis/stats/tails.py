"""Which of the largest standardised residuals do not belong to the tail of the rest."""

import math
from dataclasses import dataclass

import numpy as np

from residlab.analysis.stats.arrays import TINY, glance, quantile, skewness
from residlab.analysis.stats.distributions import normal_quantile, normal_share, poisson_tail
from residlab.table import Floats, Mask

ALPHA = 0.002
LEAST_DISTANCE = 5.0  # robust SDs
MOST_OUTLIERS = 0.1  # a larger share is a second population
FEWEST_OTHERS = 5  # rows to learn the tail from
TAIL_ROWS = 20, 250  # fewest and most
FEWEST_FOR_EACH_SIDE = 150
LEAST_GAP = 0.15  # in logarithms: many rows make a sliver significant, but it must also show
GAPS_TRIED = 4
# This over z³ is the share of rows beyond z robust SDs in the heaviest tail that counts as noise,
# Student's t with 3 degrees of freedom. It is raised as the share from 3 to 7 SDs out grows.
HEAVIEST_TAILS = (1.5, 6.0)
SHOULDER, SHOULDER_SHARES = (3, 7), (0.02, 0.035)
# Shapes of a generalised Pareto tail: below 0 it ends, at 0 it is exponential, above 0 heavy.
SHAPES = np.array([-0.15, -0.08, 1e-4, 0.08, 0.16, 0.25, 0.35, 0.5, 0.7])[:, None, None]
SCALES = np.exp(np.linspace(-1.2, 1.0, 23))[None, :, None]
NORMAL_SHAPE = -0.15  # what a normal tail looks like at these distances


@dataclass(frozen=True)
class Fences:
    """Rows at or beyond these standardised residuals are outliers."""

    low: float = -np.inf
    high: float = np.inf
    p_value: float = 1.0

    def outside(self, z: Floats) -> Mask:
        return (z <= self.low) | (z >= self.high)


def robust_sd(z: Floats) -> float:
    return float(quantile(np.abs(z), 0.75 + 1e-9) / normal_quantile(0.875))


def find_fences(z: Floats) -> Fences:
    """Test both tails together and, given enough rows, each alone, as noise may be skewed."""
    n, some = len(z), glance(z, 20_000).astype(float)
    unit = max(robust_sd(some), 0.1) if n > FEWEST_OTHERS else np.inf
    if not n or max(z.max(), -z.min()) < LEAST_DISTANCE * unit:
        return Fences()
    some /= unit
    bulk = some[np.abs(some) < LEAST_DISTANCE]
    skew = skewness(bulk - bulk.mean())
    if n > len(some):
        low, high = np.clip(quantile(bulk, [0.02, 0.98]), -SHOULDER[0], SHOULDER[0]) * unit
        z = z[(z <= low) | (z >= high)]
    ordered = np.sort(z).astype(float) / unit
    # A dozen rows cannot give strong evidence; thousands easily can.
    alpha = ALPHA * max(50 / n, 0.2)
    side = 1 if ordered[-1] > -ordered[0] else -1
    both = low_end = high_end = _fence(
        np.sort(np.abs(ordered))[::-1], n, side * some, side * skew, alpha
    )
    if n >= FEWEST_FOR_EACH_SIDE:
        high_end, low_end = (
            min(both, _fence(tail[tail > 0], n, sign * some, sign * skew, alpha / 4))
            for tail, sign in ((ordered[::-1], 1), (-ordered, -1))
        )
    margin = unit * (1 - 1e-6)
    return Fences(-low_end[0] * margin, high_end[0] * margin, min(low_end[1], high_end[1]))


def _fence(tail: Floats, n: int, noise: Floats, skew: float, alpha: float) -> tuple[float, float]:
    """The smallest outlier in a descending tail, and its p-value; infinity if there is none.

    `noise` and its `skew` are signed so that this tail is the upper one.
    """
    far = int(np.count_nonzero(tail >= LEAST_DISTANCE))
    far = min(far, max(int(MOST_OUTLIERS * n), 2), len(tail) - FEWEST_OTHERS)
    if far < 1:
        return np.inf, 1.0
    fence, p_value = _beyond_any_tail(tail, far, n, noise)
    jumps = -np.diff(np.log(np.maximum(tail[: far + 1], TINY)))
    gaps = np.arange(1, far + 1) * jumps * (jumps > LEAST_GAP)
    # With few rows to go on, expect a normal tail, or a longer one where the noise leans.
    lean = min(max(skew - 0.3, 0), 1)
    expected, leeway = NORMAL_SHAPE + 0.3 * lean, 0.12 if n < 400 else 0.25
    prior = -0.5 * ((SHAPES[:, :, 0] - expected) / leeway) ** 2
    # Short of this distance, the nearer a row is to the rest, the surer the gap must be.
    plainly_far = LEAST_DISTANCE + 1 + min(n / 100, 3) + 3 * lean
    for count in np.sort(np.argsort(-gaps)[:GAPS_TRIED]) + 1:
        if gaps[count - 1] > 0:
            rest = tail[count : count + np.clip(n // 2, *TAIL_ROWS)]
            p = _chance_of_gap(tail[count - 1], rest, count, prior) * count * (count + 1) / 2
            if p < alpha * min(tail[count - 1] / plainly_far, 1.5) ** 4:
                fence, p_value = min(float(tail[count - 1]), fence), min(p, p_value)
    return fence, p_value


def _beyond_any_tail(tail: Floats, far: int, n: int, noise: Floats) -> tuple[float, float]:
    """Outliers of every size leave no gap, but there are more of them than any tail would hold."""
    shoulder = np.count_nonzero((tail > SHOULDER[0]) & (tail < SHOULDER[1])) / n
    heavy = np.interp(shoulder, SHOULDER_SHARES, HEAVIEST_TAILS) / tail[:far] ** 3
    expected = n * np.maximum(heavy, 2 * _lognormal_tail(noise, tail[:far]))
    counts = np.arange(1, far + 1)
    chance = poisson_tail(counts, expected)
    too_many = np.flatnonzero((chance < ALPHA * max(100 / n, 0.5)) & (counts > 2 * expected))
    if not len(too_many):
        return np.inf, 1.0
    return float(tail[too_many[-1]]), float(chance[too_many].min())


def _lognormal_tail(noise: Floats, beyond: Floats) -> Floats:
    """The share beyond each value, of the shifted log-normal with these deciles (Tukey's g)."""
    low, middle, high = quantile(noise, [0.1, 0.5, 0.9])
    if not 0 < middle - low < high - middle:
        return np.zeros(len(beyond))
    z = normal_quantile(0.9)
    g = math.log((high - middle) / (middle - low)) / z
    scale = (high - middle) / math.expm1(g * z)
    return normal_share(-np.log1p(np.maximum(beyond - middle, 0) / scale) / g)


def _chance_of_gap(value: float, rest: Floats, count: int, prior: Floats) -> float:
    """The chance that `count` rows all reach `value`, had they come from the tail of `rest`.

    Averaged over the tails that could have given `rest`, so that few rows claim little.
    """
    excess = rest[:-1] - rest[-1]
    typical = float(excess.mean())
    if typical <= 0:
        return 0.0
    points = np.concatenate([[value - rest[-1]], excess]) / typical
    growth = np.log(np.maximum(1 + SHAPES * points / SCALES, TINY))
    log_survival = -growth / SHAPES
    log_density = log_survival[:, :, 1:] - growth[:, :, 1:]
    log_belief = log_density.sum(axis=2) - len(excess) * np.log(SCALES[:, :, 0]) + prior
    log_belief += count * log_survival[:, :, 1]  # all that is known of the suspects: they are above
    belief = np.exp(log_belief - log_belief.max())
    chance = np.exp(np.minimum(count * (log_survival[:, :, 0] - log_survival[:, :, 1]), 0))
    return float((belief * chance).sum() / belief.sum())
