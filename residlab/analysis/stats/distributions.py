"""Tail probabilities and quantiles. Logarithms keep tiny probabilities apart."""

import math
from typing import Any

import numpy as np
from scipy import special

CONFIDENCE = 0.95
_UPPER = (1 + CONFIDENCE) / 2
_SMALLEST_LOG = -700.0  # near the smallest float's


def normal_quantile(share: Any) -> Any:
    return special.ndtri(share)


def normal_share(z: Any) -> Any:
    return special.ndtr(z)


def t_quantile(freedom: Any, share: float = _UPPER) -> Any:
    """Student's t; unless told otherwise, the multiplier of a 95% interval."""
    return special.stdtrit(freedom, share)


def t_tail(t: Any, freedom: Any) -> Any:
    return special.stdtr(freedom, np.negative(t))


def log_tail(statistic: float, df: float, freedom: float = math.inf) -> float:
    """log P(χ² > statistic); by the F distribution if the variance has only so much freedom."""
    statistic = max(statistic, 0.0)
    if math.isinf(freedom):
        tail = special.chdtrc(df, statistic)
    else:
        tail = special.fdtrc(df, freedom, statistic / df)
    return math.log(tail) if tail > 0 else min(-statistic / 2, _SMALLEST_LOG)


def order_quantile(place: Any, rows: float, share: Any) -> Any:
    """How far the value at this place among sorted uniform values may stray."""
    return special.betaincinv(place * rows + 0.5, (1 - place) * rows + 0.5, share)


def binomial_log_tail(rate: float, claimed: float, rows: float, freedom: float) -> float:
    """Two-sided, by the likelihood ratio."""
    divergence = special.rel_entr(rate, claimed) + special.rel_entr(1 - rate, 1 - claimed)
    return log_tail(2 * rows * float(divergence), 1, freedom)


def poisson_tail(count: Any, expected: Any) -> Any:
    """The chance of at least `count` events."""
    return special.gammainc(count, expected)


def unskewed(statistic: float, skew: float) -> float:
    """A squared z score, discounted for a skew that makes large values likelier.

    The sum is taken for a gamma variable, which Wilson and Hilferty's cube root makes normal.
    """
    if skew < 1e-3:
        return statistic
    z = 6 / skew * (math.cbrt(1 + skew * math.sqrt(max(statistic, 0.0)) / 2) - 1) + skew / 6
    return min(statistic, z * z)
