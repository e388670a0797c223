"""What a correction would buy, judged on rows that it never saw."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from residlab.analysis.fit.account import Account
from residlab.analysis.fit.flaws import Flaw
from residlab.analysis.slices.effects import Smooth
from residlab.analysis.stats.arrays import FURTHEST, in_units, mean, spread_positions
from residlab.analysis.stats.dependence import Link
from residlab.analysis.stats.losses import loss, loss_ratio, pseudo_residuals
from residlab.analysis.stats.splines import least_squares
from residlab.table import Floats, Ints, Rows

FOLDS = 5
STRETCHES = 4 * FOLDS
EXPLOITABLE = 0.05
EXTRAPOLATION = 0.1  # of a fit's range, beyond which it is not trusted


class Gains:
    """Corrections are in the sample's units, and gains are shares of the objective's metric."""

    def __init__(self, account: Account, with_outliers: bool = False) -> None:
        self.account, self.sample, self.with_outliers = account, account.sample, with_outliers
        self.weights = account.sample.weights if with_outliers else account.weights
        self.objective = self.sample.rows.objective

    def saved(self, correction: Floats, rows: Rows = slice(None)) -> Floats:
        """Each row's fall in loss, times its weight."""
        residual, amount = self.sample.residual[rows], self.sample.amount[rows]
        after = self._loss(residual - correction, amount + correction)
        return (self._before[rows] - after) * self.weights[rows]

    def gain(self, correction: Floats, rows: Rows = slice(None)) -> float:
        """Of a correction of these rows, which stand for all. Outliers keep their loss."""
        before = self.loss_of(rows)
        share = self.saved(correction, rows).sum() / before if before > 0 else 0.0
        return 1 - loss_ratio(self.objective, 1 - max(share, 0) * self._share_of_sound_rows, 1)

    def loss_of(self, rows: Rows) -> float:
        return float(self._before[rows] @ self.weights[rows])

    def _loss(self, residual: Floats, amount: Floats) -> Floats:
        least = self.sample.least_amount
        if self.objective.power:  # a prediction outside the loss is a bad one, and not all there is
            lift = (least - amount) * (amount <= 0)
            residual, amount = residual - lift, amount + lift
        return loss(self.objective, residual, amount, least / 100)

    @cached_property
    def _before(self) -> Floats:
        return self._loss(self.sample.residual, self.sample.amount)

    @cached_property
    def _share_of_sound_rows(self) -> float:
        if self.with_outliers:
            return 1.0
        sample, far = self.sample, self.account.whole.take(np.flatnonzero(self.account.outlying))
        losses = self._loss(sample.residual_of(far), in_units(far.predicted, sample.unit))
        sound = self.loss_of(slice(None))
        return sound / (sound + float(losses @ sample.importance_of(far))) if sound else 0.0

    @cached_property
    def links(self) -> list[Link]:
        """The dependence that a correction could exploit, by learning a row's neighbours."""
        return [e for e in self.account.dependence.links if e.neighbour_correlation >= EXPLOITABLE]

    @property
    def leak(self) -> float:
        """The most that it could gain from the rest, which is too slight to cut the folds for."""
        slight = (
            e.neighbour_correlation for e in self.account.dependence.links if e not in self.links
        )
        return 0.0 if self.sequence is not None else max(slight, default=0.0) / 2

    @cached_property
    def sequence(self) -> Floats | Ints | None:
        """Where rows move together, their places in that order: near ones must share a fold."""
        links, rows = self.links, self.sample.rows
        # A window's forecasts share their errors, and none is known before the others.
        roles = rows.roles
        in_time = roles.is_backtest or any(e.clustering.column for e in links)
        for order in (roles.cutoff, roles.cutoff and roles.series, roles.time if in_time else None):
            if order and np.ptp(np.nan_to_num(order.values)):
                return np.nan_to_num(order.values)
        if not links:
            return None
        codes = max(links, key=lambda link: link.inflation(None)).clustering.codes
        return np.arange(len(rows)) if codes is None or len(codes) != len(rows) else codes

    def stretches(self, count: int) -> Ints:
        """Each row's stretch of the sequence."""
        assert self.sequence is not None
        ordered = np.sort(self.sequence[spread_positions(len(self.sequence), 4096)])
        cuts = np.unique(ordered[np.arange(1, count) * len(ordered) // count])
        return np.searchsorted(cuts[cuts > ordered[0]], self.sequence, "right")

    @cached_property
    def folds(self) -> Ints:
        if self.sequence is None:
            return np.random.default_rng(0).permutation(len(self.weights)) % FOLDS
        return self.stretches(STRETCHES) % FOLDS

    def corrections(self, flaws: Sequence[Flaw]) -> list[Floats]:
        """Each flaw's alone. Where the level is a flaw, the others leave it to that one."""
        level: Floats = np.zeros(len(self.weights))
        found = []
        for flaw in flaws:
            found.append(self._cross_fitted(self._corrector(flaw, level), self._folds_for(flaw)))
            if flaw.effect is None and self.objective.quantile is None:  # quantiles do not add up
                level = found[-1]
        return found

    def _folds_for(self, flaw: Flaw) -> Ints:
        """A series that is known to be off, and has one window, can only teach itself."""
        roles = self.sample.rows.roles
        columns = {axis.along.column for axis in flaw.effect.axes} if flaw.effect else set()
        if not (roles.series and roles.time and roles.cutoff) or roles.series.name not in columns:
            return self.folds
        if np.ptp(np.nan_to_num(roles.cutoff.values)):
            return self.folds
        moments, codes = np.unique(np.nan_to_num(roles.time.values), return_inverse=True)
        return codes * FOLDS // len(moments)

    def together(self, corrections: Sequence[Floats]) -> Floats:
        """The best blend, since the flaws may overlap."""
        design = np.column_stack(corrections)
        target = self.target(self.sample.prediction.coarse)
        return design @ least_squares(design, target, self.weights * self.precision).clip(0, 1)

    def target(self, cells: Ints) -> Floats:
        return pseudo_residuals(self.objective, self.sample.residual, self.weights, cells)

    @cached_property
    def precision(self) -> Floats | float:
        """As the objective weighs rows."""
        return self.sample.carrier(True) ** -self.objective.power if self.objective.power else 1.0

    def _corrector(self, flaw: Flaw, level: Floats) -> Callable[[Floats], Floats]:
        effect, carrier = flaw.effect, self.sample.carrier(flaw.relative)
        if effect is None and flaw.relative:  # a factor also scales predictions below zero
            carrier = np.where(self.sample.amount, self.sample.amount, 1 / FURTHEST)
        cells = np.zeros(len(level), np.intp) if effect is None else effect.cells()
        if isinstance(effect, Smooth):
            cells = effect.axis.coarse
        assert cells is not None
        values = (self.target(cells) - level) / carrier
        by_loss = self.precision * carrier**2
        # Halfway to weighting by precision: a few very noisy rows must not steer the shape.
        steadying = np.sqrt(self.account.noise.weights / self.sample.importance / self.precision)

        def correction(weights: Floats) -> Floats:
            weights = weights * by_loss
            if effect is None:
                return np.full(len(values), mean(values, weights)) * carrier
            fit = effect.fitted(values, weights * steadying).predict()
            low, high = fit[weights > 0].min(initial=0), fit[weights > 0].max(initial=0)
            fit = fit.clip(low - EXTRAPOLATION * (high - low), high + EXTRAPOLATION * (high - low))
            offset = mean(values - fit, weights)
            # Unless it is a tilt, the level is free only as far as the fit is still zero somewhere.
            is_free = level.any() or (isinstance(effect, Smooth) and not flaw.is_curve)
            return (fit + (offset if is_free else np.clip(offset, -high, -low))) * carrier

        return correction

    def _cross_fitted(self, correction: Callable[[Floats], Floats], folds: Ints) -> Floats:
        result = np.zeros(len(self.weights))
        for held_out in (folds == fold for fold in range(FOLDS)):
            result[held_out] = correction(self.weights * ~held_out)[held_out]
        return result
