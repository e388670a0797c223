"""What follows from knowing the design of a fit to these very rows."""

import math
from functools import cached_property

import numpy as np

from residlab.analysis.stats.arrays import TINY, typical_size
from residlab.analysis.stats.distributions import log_tail, t_tail
from residlab.analysis.stats.tails import LEAST_DISTANCE
from residlab.table import Fit, Floats, Ints, Mask, Predictions

FULL_LEVERAGE = 1 - 1e-9
ALPHA_OUTLIERS = 0.005
# On more rows than this the tail can be learnt from the rows, and need not be taken for normal.
MOST_ROWS_FOR_T_TEST = 100
LEAST_SHARE_OF_ERROR = 0.35
OVERDISPERSED, ALPHA_DISPERSION = 1.5, 0.001  # standard errors are then a fifth too small


class InSample:
    """For a GLM, everything is of the last weighted least-squares step, as is usual."""

    def __init__(self, rows: Predictions, fit: Fit) -> None:
        self.rows, self.fit = rows, fit
        self.root = np.ones(len(rows)) if fit.weights is None else np.sqrt(fit.weights)
        design = fit.design * self.root[:, None]
        lengths = np.maximum(np.linalg.norm(design, axis=0), TINY)
        left, sizes, _ = np.linalg.svd(design / lengths, full_matrices=False)
        self.basis = left[:, sizes > sizes[0] * max(design.shape) * np.finfo(float).eps]
        self.parameters = self.basis.shape[1]
        self.freedom = len(rows) - self.parameters
        self.leverage = np.minimum(np.einsum("ij,ij->i", self.basis, self.basis), 1)
        self.unit = typical_size(rows.residual) if fit.pearson is None else 1.0
        self.residual = (
            self.root * rows.residual / self.unit if fit.pearson is None else fit.pearson
        )

    @cached_property
    def variance(self) -> float:
        return self.fit.dispersion or self.observed_variance

    @cached_property
    def observed_variance(self) -> float:
        return float(self.residual @ self.residual) / max(self.freedom, 1)

    @property
    def overdispersion(self) -> float | None:
        """How many times the variance that its family fixes a GLM has, if that is surely more."""
        excess = self.observed_variance / max(self.variance, TINY)
        is_sure = log_tail(excess * self.freedom, max(self.freedom, 1)) < math.log(ALPHA_DISPERSION)
        return excess if is_sure and excess > OVERDISPERSED else None

    @property
    def residual_standard_error(self) -> float | None:
        return math.sqrt(self.variance) * self.unit if self.fit.pearson is None else None

    @cached_property
    def _room(self) -> Floats:
        """NaN for a row that the fit goes through, whatever its value."""
        return np.where(self.leverage < FULL_LEVERAGE, 1 - self.leverage, np.nan)

    @cached_property
    def standardised(self) -> Floats:
        return self.residual / np.sqrt(max(self.variance, TINY) * self._room)

    @cached_property
    def studentized(self) -> Floats:
        """With the row itself left out of the variance. A GLM's are standardised only."""
        if self.fit.pearson is not None:
            return self.standardised
        left = np.maximum(self.freedom - self.standardised**2, 1e-12)
        return self.standardised * np.sqrt(max(self.freedom - 1, 0) / left)

    @cached_property
    def cooks_distance(self) -> Floats:
        return self.standardised**2 * self.leverage / self._room / self.parameters

    @cached_property
    def left_out(self) -> Floats:
        """Each row's prediction by a fit to the others."""
        return self.rows.actual - self.rows.residual / np.nan_to_num(self._room, nan=1)

    def refitted(self, kept: Mask) -> Floats:
        """Every row's prediction, by a fit to these rows."""
        move = self.basis @ np.linalg.lstsq(self.basis[kept], self.residual[kept], rcond=None)[0]
        if self.fit.pearson is None:
            return self.rows.predicted + move * self.unit / self.root
        return self.rows.predicted + move * self.rows.residual / np.where(
            self.residual, self.residual, np.inf
        )

    def outliers(self) -> tuple[Ints, Floats, float]:
        """By Bonferroni's test of the studentized residuals: the rows, distances and p-value."""
        count, t = len(self.rows), np.nan_to_num(np.abs(self.studentized))
        if count > MOST_ROWS_FOR_T_TEST or self.fit.pearson is not None:
            return np.arange(0), t[:0], 1.0
        p = 2 * count * t_tail(t, max(self.freedom - 1, 1))
        share = self.residual**2 / max(float(self.residual @ self.residual), TINY)
        is_far = (p < ALPHA_OUTLIERS) & (t >= LEAST_DISTANCE) & (share > LEAST_SHARE_OF_ERROR)
        at = np.flatnonzero(is_far)
        return at, t[at], float(p[at].min(initial=1))
