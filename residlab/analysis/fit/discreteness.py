"""Ways in which misses are not continuous, which would leave gaps in any tail."""

from dataclasses import dataclass

import numpy as np

from residlab.analysis.stats.arrays import glance, quantile
from residlab.analysis.stats.tails import FEWEST_OTHERS, Fences, find_fences
from residlab.table import Floats, Mask, Predictions

_GOLDEN = 0.6180339887  # its multiples spread evenly, as random jitter would
ROWS_A_VALUE = 3  # on a grid, values repeat at least this often
COARSEST_GRID = 4  # usual misses; a coarser one, as of calibration standards, leaves no gaps


@dataclass(frozen=True)
class Discreteness:
    step: float  # between possible actual values or misses; 0 when neither is on a grid
    heap: float | None  # an actual value that most rows have
    mostly_exact: bool  # most residuals are 0, but too many are not for those to be outliers

    @classmethod
    def of(cls, rows: Predictions) -> Discreteness:
        actual, residual = glance(rows.actual, 10_000), glance(rows.residual, 10_000)
        n, usual = len(actual), float(quantile(np.abs(residual), 0.9))
        steps = (_step(actual, 0), _step(residual, 1e-6 * usual))
        step = max((step for step in steps if step / COARSEST_GRID < usual), default=0.0)
        values, counts = np.unique(actual, return_counts=True)
        is_heaped = n / 2 < counts.max() < n - FEWEST_OTHERS
        heap = float(values[counts.argmax()]) if is_heaped else None
        return cls(step, heap, max(3, n / 50) < int(np.count_nonzero(residual)) < n / 2)

    def outliers(
        self, rows: Predictions, z: Floats, step_in_sds: Floats | None
    ) -> tuple[Mask, Fences]:
        """Judged by the rows that are free to vary, with the grid's gaps jittered away."""
        if step_in_sds is not None:
            z = z + (np.arange(len(z)) * _GOLDEN % 1 - 0.5) * step_in_sds
        free = z
        if self.mostly_exact:
            free = z[rows.actual != rows.predicted]
        elif self.heap is not None:
            free = z[rows.actual != self.heap]
        fences = find_fences(free)
        return fences.outside(z), fences


def _step(values: Floats, dust: float) -> float:
    gaps = np.diff(np.sort(values) / 2)
    gaps = gaps[gaps > dust]
    return 2 * float(gaps.min()) if 0 < len(gaps) < len(values) / ROWS_A_VALUE else 0.0
