"""The residuals' histogram and normal quantiles."""

from dataclasses import dataclass

import numpy as np

from residlab.analysis.stats.distributions import normal_quantile, order_quantile
from residlab.analysis.views.clouds import Span
from residlab.table import Floats

_BODY_POINTS, _TAIL_POINTS = 120, 25
ENVELOPE = 0.99  # the share of normal samples in which each point stays inside it


@dataclass(frozen=True, eq=False)
class Distribution:
    span: Span  # of the residuals, without those far out
    edges: Floats
    counts: Floats  # rows in each bin; estimated where rows were sampled
    beyond: int  # rows outside the edges
    scores: Floats  # normal quantiles
    quantiles: Floats  # the residuals at those quantiles
    centre: float  # of the normal distribution that has the same quartiles
    sd: float
    envelope: Floats  # each point's lower and upper limit, as normal quantiles


def describe_distribution(
    residual: Floats, weights: Floats, span: Span, rows: float
) -> Distribution:
    """Each residual stands for `weights` rows. So many `rows` are independent."""
    order = np.argsort(residual)
    ordered, running = residual[order], np.r_[0, np.cumsum(weights[order])]
    shares = (running[:-1] + running[1:]) / 2 / running[-1]

    # A few rows in a long tail would squeeze all the rest into a bar or two.
    first, last = np.interp([0.01, 0.99], shares, ordered)
    room = (last - first) / 2 or np.inf
    edges = _edges(ordered, (max(span[0], first - room), min(span[1], last + room)))
    cuts = np.searchsorted(ordered, edges)
    cuts[-1] = np.searchsorted(ordered, edges[-1], side="right")
    counts = np.diff(running[cuts])

    # Every row at either end, then ever fewer towards the middle.
    half = (len(ordered) + 1) // 2
    lower = np.r_[np.arange(min(_TAIL_POINTS, half)), np.geomspace(1, half, _BODY_POINTS) - 1]
    picked = np.unique(np.r_[lower.astype(int), len(ordered) - 1 - lower.astype(int)])
    if len(ordered) <= 2 * _BODY_POINTS:
        picked = np.arange(len(ordered))
    low, high = np.interp([0.25, 0.75], shares, ordered)
    ends = np.array([[1 - ENVELOPE], [1 + ENVELOPE]]) / 2
    return Distribution(
        span=span,
        edges=edges,
        counts=counts,
        beyond=round(running[-1] - counts.sum()),
        scores=normal_quantile(shares[picked].clip(1e-12, 1 - 1e-12)),
        quantiles=ordered[picked],
        centre=float(low + high) / 2,
        sd=float(high - low) / (2 * normal_quantile(0.75)),
        envelope=normal_quantile(order_quantile(shares[picked], rows, ends).clip(1e-12, 1 - 1e-12)),
    )


def _edges(ordered: Floats, span: Span) -> Floats:
    low, high = span
    bins = int(np.clip(2.5 * len(ordered) ** (1 / 3), 5, 60))
    width = (high - low) / bins or abs(low) / 10 or 1.0
    # Bins hold equally many steps of rounded residuals, or their bars would form a comb.
    gaps = np.diff(ordered[(ordered >= low) & (ordered <= high)])
    gaps = gaps[gaps > width * 1e-6]
    step = float(gaps.min()) if len(gaps) else width
    step = step if step > width / 20 and len(gaps) < len(ordered) / 2 else width
    width = step * max(1, round(width / step))
    return low - step / 2 + width * np.arange(int((high - low + step / 2) / width) + 2)
