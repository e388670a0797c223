"""Refuses two test sets whose errors are not in the same units."""

import numpy as np

from residlab.analysis.stats.arrays import glance, is_sorted
from residlab.errors import InputError
from residlab.table import Floats, Model

FEWEST_ROWS = 20
# How many times wider one file's actuals may be: on other rows, and on the same rows.
OTHER_ROWS = 10
SAME_ROWS = 1.2


def require_one_scale(old: Model, new: Model) -> None:
    """For files whose actuals did not pair. A logged target would pass for a vast improvement."""
    before, after = (glance(m.actual[np.isfinite(m.actual)]) for m in (old, new))
    if min(len(before), len(after)) < FEWEST_ROWS:
        return
    ends = np.array([np.quantile(a, (0.02, 0.1, 0.9, 0.98)) for a in (before, after)])
    inner, outer = ends[:, 2] / 2 - ends[:, 1] / 2, ends[:, 3] / 2 - ends[:, 0] / 2
    # On other rows a long tail may differ by chance, so one file's bulk meets the other's tails.
    reach = SAME_ROWS * inner.min() if _same_ranking(before, after) else OTHER_ROWS * outer.min()
    if 0 < reach < inner.max():
        was, now = (f"{low:.4g} to {high:.4g}" for low, high in ends[:, 1:3])
        raise InputError(
            f"The errors cannot be compared: most of {new.actual_name!r} runs from {now}, but the "
            f"baseline's {old.actual_name!r} from {was}. Give both in the same units, undoing any "
            "logarithm or scaling of the target."
        )


def _same_ranking(before: Floats, after: Floats) -> bool:
    if len(before) != len(after) or is_sorted(before):
        return False
    order = np.lexsort((after, before))
    steps = np.diff(after[order])[np.diff(before[order]) > 0]
    return bool(np.sum(steps > 0) >= FEWEST_ROWS / 2 and np.mean(steps < 0) < 0.01)
