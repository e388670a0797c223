"""Build up an account of the mean residual, one effect at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from residlab.analysis.fit.noise import WINSOR, Noise, NoiseMeter
from residlab.analysis.fit.sizes import Size, effect_size
from residlab.analysis.slices.bins import Bins, GroupBins
from residlab.analysis.slices.effects import Effect, Levels, Smooth
from residlab.analysis.slices.score import Form, Score
from residlab.analysis.slices.search import Found, SliceSearch
from residlab.analysis.stats.arrays import TINY, mean, mean_by, quantile
from residlab.analysis.stats.splines import least_squares
from residlab.table import Floats, Ints

MOST_EFFECTS = 7
MOST_ON_ONE_SUBJECT = 3
SPARE_ROUNDS = 3
SETTLED = 0.1  # a change in log SD that no longer matters
# Winsorising a long tail moves the mean. So the sound rows, left as they are, must show at least
# this much of an effect.
LEAST_SHOWN_RAW = 0.5
# A share of the prediction is told from a shift only if the predictions range this widely.
LEAST_RANGE_FOR_SHARES = 1.5
FEWEST_IN_A_FAR_GROUP = 3
FAIR_EXPOSURE = 0.5  # of the mean weight
AS_WELL, ROWS_A_LEVEL = 0.75, 20  # for a group to explain what the prediction does


@dataclass(frozen=True, eq=False)
class Term:
    effect: Effect
    relative: bool  # the effect is a share of the prediction
    form: Form
    fit: Floats  # on the searched rows
    df: int
    log_p: float
    size: Size

    @property
    def subjects(self) -> set[tuple[str | None, str]]:
        return {axis.subject for axis in self.effect.axes}


@dataclass(frozen=True, eq=False)
class Fit:
    """The effects that stood up, and the noise around them."""

    terms: tuple[Term, ...]
    intercept: float
    noise: Noise


class Stepwise:
    def __init__(self, meter: NoiseMeter, search: SliceSearch) -> None:
        self.meter, self.search, self.sample = meter, search, meter.sample
        low, high = quantile(self.sample.amount, [0.1, 0.9])
        self.tries_shares = self.sample.has_ratios and high > LEAST_RANGE_FOR_SHARES * low
        # One event in a sliver of exposure is a huge rate. Spread over a fair exposure, it adds
        # the same to every total, and no longer swamps the variance.
        is_rate = self.sample.is_sparse and meter.by_weight is not None
        self.dilution = np.maximum(FAIR_EXPOSURE / self.sample.importance, 1) if is_rate else 1.0

    def run(self, fit: Fit) -> Fit:
        settled = False
        for _ in range(MOST_EFFECTS + SPARE_ROUNDS):
            before, terms = fit, self._reconsidered(fit)
            added = len(terms) < MOST_EFFECTS and self._best(self.search.axes, terms, fit)
            fit = self.refitted([*terms, added] if added else terms, fit.noise)
            unchanged = not added and len(terms) == len(before.terms)
            if unchanged and (settled or _alike(before.noise, fit.noise)):
                break
            settled = unchanged
        return fit

    def extended(self, fit: Fit, axis: Bins) -> Fit:
        """With an axis that must displace no better explanation."""
        added = self._best([axis], fit.terms, fit)
        return self.refitted([*fit.terms, added], fit.noise) if added else fit

    def _reconsidered(self, fit: Fit) -> list[Term]:
        """Choose each effect's form afresh, given the others. Some no longer hold."""
        terms: list[Term | None] = list(fit.terms)
        for i, term in enumerate(fit.terms):
            others = [other for j, other in enumerate(terms) if other and j != i]
            axes = [axis for axis in self.search.axes if axis.subject in term.subjects]
            terms[i] = again = self._best(axes, others, fit)
            if again and again.effect.axes == (self.sample.prediction,):
                terms[i] = self._or_a_group(again, others, fit)
        return [term for term in terms if term]

    def _or_a_group(self, term: Term, others: Sequence[Term], fit: Fit) -> Term:
        """A group whose predictions are moved is also a range of them. The group is the cause."""
        taken = {subject for other in others for subject in other.subjects}
        left = self.sample.residual - sum(other.fit for other in others)
        weights = self.sample.importance * fit.noise.inlier
        left = left - mean(left, weights)

        def explained(cells: Ints) -> float:
            return float(weights @ mean_by(cells, left, weights)[cells] ** 2)

        groups = [
            a for a in self.search.axes if isinstance(a, GroupBins) and a.subject not in taken
        ]
        least = AS_WELL * explained(self.sample.prediction.coarse)
        rivals = [
            a for a in groups if a.size * ROWS_A_LEVEL < len(left) and explained(a.codes) > least
        ]
        return (rivals and self._best(rivals, others, fit)) or term

    def refitted(self, terms: Sequence[Term], noise: Noise) -> Fit:
        """Weigh the effects against each other, then measure the noise anew."""
        values, weights = self._to_fit(noise, [term.effect for term in terms])
        design = np.column_stack([np.ones(len(values)), *(term.fit for term in terms)])
        factors = least_squares(design, values, weights)
        scaled = tuple(
            replace(term, effect=term.effect.times(factor), fit=term.fit * factor)
            for term, factor in zip(terms, factors[1:], strict=True)
        )
        trend = design @ factors
        inlier = noise.inlier | (np.abs(self.sample.residual - trend) < WINSOR * noise.sd)
        return Fit(scaled, factors[0], self.meter.measure(trend, noise.sd, inlier, noise.factors))

    def _to_fit(self, noise: Noise, effects: Sequence[Effect]) -> tuple[Floats, Floats]:
        """Outliers get no say, unless they make up most of a group: then the group is far off."""
        if noise.inlier.all():
            return noise.winsorised, noise.weights
        values, trusted = noise.winsorised.copy(), noise.inlier.copy()
        far = np.flatnonzero(~noise.inlier)
        for cells in (cells for effect in effects if (cells := effect.cells()) is not None):
            sizes = np.bincount(cells)
            lean = np.abs(np.bincount(cells[far], np.sign(noise.left[far]), len(sizes)))
            is_far = (lean > sizes / 2) & (lean >= FEWEST_IN_A_FAR_GROUP)
            for group in (cells == cell for cell in np.flatnonzero(is_far)):
                values[group] = np.median(self.sample.residual[group])
                trusted |= group
        return values, noise.weights * trusted

    def _best(self, axes: Sequence[Bins], others: Sequence[Term], fit: Fit) -> Term | None:
        """The best effect along these axes in what the other effects leave, if any holds up."""
        noise = fit.noise
        known = sum((term.fit for term in others), np.zeros(len(noise.left)))
        known += mean(noise.winsorised - known, noise.weights)
        taken = [term for term in others if len(term.effect.axes) == 1]
        axes = [
            a for a in axes if sum(a.subject in t.subjects for t in taken) < MOST_ON_ONE_SUBJECT
        ]
        spent = sum(term.df for term in others)
        groups = [Levels(axis) for axis in axes if isinstance(axis, GroupBins)]
        values = self._to_fit(noise, groups)[0]
        importance, dilution = noise.importance, self.dilution
        if importance is not None:
            importance = importance / dilution / np.mean(importance / dilution)
        scores = [
            Score(
                (values - known) / carrier / dilution,
                noise.weights * carrier**2 * dilution,
                importance,
                spent,
                noise.inflation,
            )
            for carrier in map(self.sample.carrier, [False, True][: 1 + self.tries_shares])
        ]
        slight = set()
        trending = {t.effect.axis.subject for t in taken if isinstance(t.effect, Smooth)}
        for found in self.search.find(scores, axes):
            subjects = tuple(axis.subject for axis in found.effect.axes)
            if isinstance(found.effect, Smooth) and subjects[0] in trending:
                continue
            if subjects in slight and found.form in ("range", "bend"):
                continue  # it would pass only by exaggerating a better account that is slight
            term = self._term(found, found.score is not scores[0], known, noise)
            if term and term.size.is_large:
                return term
            slight.update([subjects] if term else [])
        return None

    def _term(self, found: Found, relative: bool, known: Floats, noise: Noise) -> Term | None:
        carrier = self.sample.carrier(relative)
        values, weights = self._to_fit(noise, [found.effect])
        weights = weights * carrier**2
        raw = (np.where(noise.inlier, self.sample.residual, values) - known) / carrier
        centred = found.fit - mean(found.fit, weights)
        shown = float((weights * centred) @ raw) / max(float(weights @ centred**2), TINY)
        if shown < LEAST_SHOWN_RAW:
            return None
        effect = found.effect.fitted((values - known) / carrier, weights)
        size = effect_size(self.sample, found, carrier)
        fit = effect.predict() * carrier
        return Term(effect, relative, found.form, fit, found.df, found.log_p, size)


def _alike(before: Noise, after: Noise) -> bool:
    """Whether another round would see the same noise."""
    same_outliers = np.array_equal(before.inlier, after.inlier)
    return (
        same_outliers
        and math.log(np.fmax(after.sd / before.sd, before.sd / after.sd).max()) < SETTLED
    )
