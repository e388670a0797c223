"""A few rows gone far wrong, which are too few for a test of means."""

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.policy import ALPHA
from residlab.analysis.comparison.results import WildRows
from residlab.analysis.stats.arrays import glance, in_units, quantile
from residlab.table import Floats

TAIL_ROWS = 5, 20  # fewest and most
# No tail is taken to thin out faster than a power law with this index.
LIGHTEST_TAIL = 4.0
# Wild rows are at least this many times the largest on the other side,
GAP = 2.0
APART = 8.0  # and this many times their own model's typical miss.


def find_wild_rows(sides: ComparedRows, tolerance: float) -> WildRows | None:
    """Sets the largest moves in one direction against the largest in the other.

    If both share a power-law tail of index a, then k of them exceed R times the other side's
    largest with probability (1 + R^a)^-k.
    """
    old, new = (
        np.abs(in_units(s.residual, sides.unit))
        * (1 if s.weights is None else (s.weights / s.weights.mean()) ** 0.5)
        for s in sides.scores
    )
    rises, falls = (new - old, old - new) if sides.paired else (new, old)
    worse = bool(rises.max() > falls.max())
    moves, others, wild, calm = (rises, falls, new, old) if worse else (falls, rises, old, new)
    # Whole-number moves may be a step larger than they look.
    step = np.min(others, where=others > 0, initial=max(others.max(), 0))
    # Where hardly anything moved the other way, the misses themselves set the scale.
    bar = max(others.max() + step, 2 * calm.mean(), sides.resolution / sides.unit, 1e-30)
    weights = sides.scores[worse].weights
    typical = quantile(glance(wild), 0.5, None if weights is None else glance(weights))
    beyond = np.flatnonzero(moves > max(GAP * bar, APART * typical))
    if wild[beyond] @ wild[beyond] / len(wild) <= 2 * tolerance * (calm @ calm) / len(calm):
        return None
    beyond = beyond[np.argsort(-moves[beyond], kind="stable")]
    odds = (moves[beyond] / bar) ** _tail_index(others) * len(others) / len(moves)
    inflation = sides.neighbours[worse].measure(moves).inflation().factor
    independent = np.maximum(np.arange(1, len(beyond) + 1) / inflation, 1)
    if np.max(np.log1p(odds) * independent) < -np.log(ALPHA / 2):
        return None
    rows = tuple((sides.new if worse else sides.old).row_numbers(beyond).tolist())
    return WildRows(
        "worse" if worse else "better",
        rows,
        float(np.abs(sides.scores[worse].residual[beyond]).max()),
    )


def _tail_index(values: Floats) -> float:
    """Hill's estimate, lowered by its standard error."""
    rest = max(len(values) - np.clip(len(values) // 25, *TAIL_ROWS), 0)
    tail = np.sort(np.partition(values, rest)[rest:])
    tail = tail[tail > max(tail[-1], 0) / 20]
    if len(tail) < 3:
        return LIGHTEST_TAIL
    thickness = np.log(tail[1:] / tail[0]).mean() * (1 + len(tail) ** -0.5)
    return 1 / max(float(thickness), 1 / LIGHTEST_TAIL)
