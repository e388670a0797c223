"""What counts as beyond chance, and as large enough to matter."""

import math

from residlab.analysis.comparison.results import Verdict
from residlab.analysis.stats.arrays import TINY
from residlab.analysis.stats.distributions import t_tail

# How often each kind of test may call two equally good models different, in each direction.
ALPHA = 0.002
FEWEST_ROWS = 5
LARGEST_GROUP_FLOOR = 0.5
# How much further from the actuals' total the predictions' must move: on all rows, on all rows
# when the loss has fallen, and in a group.
MISCALIBRATION, MISCALIBRATION_DESPITE_GAIN, GROUP_MISCALIBRATION = 0.05, 0.25, 0.15
# A loss that rises this many times is worse unless the rows show otherwise.
MANYFOLD = 2.0
FAR_OFF = 2.0  # the same for the predictions' total, against the actuals'


def group_floor(share: float, tolerance: float) -> float:
    """Retraining moves the error in a small part of the data more than it moves the whole."""
    return max(min(2 * tolerance / math.sqrt(max(share, TINY)), LARGEST_GROUP_FLOOR), tolerance)


def beyond_chance(change: float, error: float, freedom: float, log_tries: float = 0.0) -> Verdict:
    """Of a rise in loss, by a one-sided t test."""
    tail = t_tail(abs(change) / max(error, abs(change) * 1e-9, TINY), max(freedom, 1))
    if tail >= ALPHA * math.exp(-log_tries):
        return "same"
    return "worse" if change > 0 else "better"
