"""Which effects on the mean are worth reporting: one for each cause, and a lean that all share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from residlab.analysis.fit.account import Account
from residlab.analysis.fit.sizes import SHARE_AS_SD, SHIFTS, Size
from residlab.analysis.fit.stepwise import Term
from residlab.analysis.slices.effects import Effect, Smooth
from residlab.analysis.slices.score import Form
from residlab.analysis.stats.arrays import (
    FURTHEST,
    TINY,
    correlation,
    mean,
    quantile,
    rms,
    skewness,
)
from residlab.analysis.stats.distributions import log_tail, unskewed
from residlab.analysis.stats.splines import least_squares
from residlab.table import Floats

ALPHA_LEVEL = 0.001
# So many SDs put nearly every row on one side. Few independent rows can prove no more than this.
PLAIN_LEVEL, ALPHA_PLAIN_LEVEL = 1.5, 0.01
# Of the whole error, which may be far larger than the noise that is left.
LEAST_SHARE_OF_TREND, LEAST_SHARE_OF_SHIFT = 0.08, 0.2
# How much of an effect the residuals must show unaided: by precision, and with all rows alike.
LEAST_SHOWN, LEAST_SHOWN_EVENLY = 0.4, 0.15
FAR_REACHING = 0.05  # a column that removes this much needs to show only the second
NEARLY_ALL = 0.9  # the share of the rows that a lean must reach
MOST_OF_IT = 0.7  # the share of the trend that a lean must explain, if a bend touches zero
LEAST_OF_IT = 0.2  # of the mean trend
SAME_LINE = 0.9  # a correlation
# To take a tilt's place, a factor may leave this share of it, and so many SDs of the noise.
MOST_UNEXPLAINED, MOST_LEFT = 0.15, 0.7
OFF_CENTRE = 0.1
FACTOR_MARGIN = 4  # the χ² by which a factor must beat an offset


@dataclass(frozen=True, eq=False)
class Flaw:
    """An effect to report. Without one it is the level: an offset or, if relative, a factor."""

    effect: Effect | None
    form: Form | Literal["level"]
    relative: bool
    log_p: float
    size: Size
    reach: float = 0.0  # the share of RMSE that its columns remove, beyond all the other effects

    @property
    def is_clear(self) -> bool:
        return self.size.is_clear(self.log_p)

    @property
    def is_curve(self) -> bool:
        effect = self.effect
        in_time = isinstance(effect, Smooth) and effect.axis.along.role in _COURSES
        return self.form == "bend" and not in_time


_COURSES = ("date", "time", "row_order", "horizon")  # along which a bend is drift


def mean_flaws(account: Account) -> list[Flaw]:
    weights, reaches = account.noise.weights, _reaches(account)
    kept: list[Term] = []
    for term in sorted(account.terms, key=lambda t: -rms(t.fit - mean(t.fit, weights), weights)):
        is_repeat = any(
            same_cause(term.effect, other.effect) or _same_rows(term, other) for other in kept
        )
        if not is_repeat and _matters(account, term, reaches[term]):
            kept.append(term)
    flaws = [Flaw(t.effect, t.form, t.relative, t.log_p, t.size, reaches[t]) for t in kept]
    level = _level(account, flaws)
    if level and level.relative:
        flaws = [
            f for f, t in zip(flaws, kept, strict=True) if not _follows_the_prediction(account, t)
        ]
    elif any(isinstance(flaw.effect, Smooth) and not flaw.is_curve for flaw in flaws):
        level = None  # a tilt or a wander already says where the mean residual sits
    return [level, *flaws] if level else flaws


def _reaches(account: Account) -> dict[Term, float]:
    """A model makes up for a missing column with those that go with it, which hides its worth."""
    residual, weights = account.sample.residual, account.weights

    def error(terms: Sequence[Term]) -> float:
        design = np.column_stack([np.ones(len(residual)), *(term.fit for term in terms)])
        return rms(residual - design @ least_squares(design, residual, weights), weights)

    def reach(term: Term) -> float:
        columns = {axis.along.column for axis in term.effect.axes} - {None}
        others = [t for t in account.terms if t is not term]
        if len(term.effect.axes) == 1:  # where two columns meet says little of either
            others = [t for t in others if not columns & {a.along.column for a in t.effect.axes}]
        return max(1 - best / max(error(others), TINY), 0) if columns else 0.0

    best = error(account.terms)
    return {term: reach(term) if account.terms[1:] else 0.0 for term in account.terms}


def same_cause(effect: Effect, larger: Effect) -> bool:
    own, others = ({axis.subject for axis in e.axes} for e in (effect, larger))
    return own <= others or (len(own) == 2 and own - others == {(None, "prediction")})


def _same_rows(term: Term, other: Term) -> bool:
    """As where one column recodes another."""
    are_shifts = term.form in SHIFTS and other.form in SHIFTS
    return are_shifts and abs(correlation(term.fit, other.fit)) > SAME_LINE


def _follows_the_prediction(account: Account, term: Term) -> bool:
    """Whether a line says no more than a factor does."""
    sample = account.sample
    if term.form != "line" or sample.has_many_series:  # whose scaled predictions mean little
        return False
    return abs(correlation(term.fit, sample.amount)) > SAME_LINE


def _matters(account: Account, term: Term, reach: float) -> bool:
    noise, sample = account.noise, account.sample
    weights = sample.importance * noise.inlier
    error, z = rms(sample.residual / noise.sd, weights), (term.fit / noise.sd)[noise.inlier]
    if term.form in SHIFTS:
        share = np.ptp(z) / LEAST_SHARE_OF_SHIFT
    else:
        share = z.std() / LEAST_SHARE_OF_TREND
    is_noticeable = share >= error or term.size.against_amount > term.size.against_noise
    least = LEAST_SHOWN if reach < FAR_REACHING else LEAST_SHOWN_EVENLY
    return is_noticeable and _shows_unaided(account, term.fit, term.form, least)


def _shows_unaided(account: Account, fit: Floats, form: str, least: float = LEAST_SHOWN) -> bool:
    """Whether the residuals show an effect as they are.

    A model fitted on these rows leans to make up for each flaw or outlier, and that lean appears
    only once the flaw is taken out. It is no second cause.
    """
    noise, sample = account.noise, account.sample

    def shown(weights: Floats) -> float:
        shape = fit if form == "level" else fit - mean(fit, weights)
        return float((weights * shape) @ sample.residual) / max(float(weights @ shape**2), TINY)

    return (
        shown(noise.weights * noise.inlier) > least
        and shown(sample.importance * noise.inlier) > LEAST_SHOWN_EVENLY
        # A bend says nothing about the place of a wild prediction.
        and abs(shown(sample.importance * ((noise.weights > 0) | (form != "bend"))))
        > LEAST_SHOWN_EVENLY
    )


def _level(account: Account, flaws: list[Flaw]) -> Flaw | None:
    """A lean that nearly all rows share, beyond what the other effects bring with them."""
    sample, noise = account.sample, account.noise
    inlier, residual = noise.inlier, sample.residual
    weights, precise = sample.importance * inlier, noise.weights * inlier
    relative = _is_factor(account)
    shape = sample.amount if relative else np.ones(len(weights))

    def multiple(values: Floats, weights: Floats) -> float:
        return float((weights * shape) @ values) / max(float(weights @ shape**2), TINY)

    trend = sum((term.fit for term in account.terms), np.zeros(len(weights)))
    trend += mean(residual - trend, precise)
    trend += shape * multiple(residual - trend, precise)
    level = multiple(trend, weights)
    side = math.copysign(1, level)
    leans = side * np.divide(trend, shape, out=np.zeros(len(trend)), where=shape != 0)
    lean = side * float(quantile(leans, 1 - NEARLY_ALL, weights * np.abs(shape) + TINY))
    is_most = level**2 * mean(shape**2, weights) > MOST_OF_IT * mean(trend**2, weights)
    usual = side * quantile(leans, 0.5, weights) / (level or math.inf)
    # Bends average zero, so beside them a factor that most rows show is a cause of its own.
    only_bends, is_shared = all(flaw.is_curve for flaw in flaws), relative and usual > MOST_OF_IT
    if (is_most or is_shared) if only_bends else (is_most and is_shared):
        lean = level
    fit = lean * shape
    if not level or lean / level < LEAST_OF_IT or not _shows_unaided(account, fit, "level"):
        return None

    z = (residual - trend) / noise.sd * inlier
    sd = max(rms(z, inlier), 1 / FURTHEST)
    share = (
        abs(lean / max(1 + lean, 1))
        if relative
        else abs(lean) / max(mean(sample.amount, weights) + max(lean, 0), abs(lean))
    )
    size = Size(
        "level", mean(np.abs(fit) / noise.sd, weights) / sd, share / SHARE_AS_SD * sample.is_amount
    )
    contrast = precise * shape * noise.sd
    contrast /= math.sqrt(contrast @ contrast)
    rows, inflation = int(np.count_nonzero(inlier)), account.dependence.inflation(contrast)
    t_squared = float(contrast @ (fit / noise.sd)) ** 2 / max(float(contrast**2 @ z**2), sd * sd)
    # A sample that missed its long tail has a mean, and a spread, that lean the other way.
    skew = -2 * side * skewness(z) * float(np.sum(contrast**3))
    statistic = unskewed(t_squared / inflation.factor, skew)
    log_p = log_tail(statistic * (rows - 1) / rows, 1, min(rows - 1, inflation.freedom))
    is_noticeable = rms(level * shape, weights) >= LEAST_SHARE_OF_TREND * rms(residual, weights)
    alpha = ALPHA_PLAIN_LEVEL if size.against_noise > PLAIN_LEVEL else ALPHA_LEVEL
    holds = size.is_large and log_p < math.log(alpha)
    return (
        Flaw(None, "level", relative, log_p, size)
        if holds and (relative or is_noticeable)
        else None
    )


def _is_factor(account: Account) -> bool:
    """Whether the lean along the prediction is a share of it, more than a constant or a tilt."""
    sample, noise = account.sample, account.noise
    if sample.prediction.size <= 2:
        return False
    weights, residual, amount = noise.weights * noise.inlier, sample.residual, sample.amount
    rows = int(np.count_nonzero(weights))
    variance = max(float(weights @ noise.left**2) / rows, TINY)

    def explained(shape: Floats) -> float:
        return (
            float((weights * shape) @ residual) ** 2
            / max(float(weights @ shape**2), TINY)
            / variance
        )

    by_offset, by_factor = explained(np.ones(len(amount))), explained(amount)
    by_line = by_offset + explained(amount - mean(amount, weights))
    margin = FACTOR_MARGIN * noise.inflation
    # Series of different sizes share a factor far more often than a multiple of their usual miss.
    is_expected = sample.has_many_series and sample.has_ratios
    # Predictions that centre on zero make any tilt a factor, and it is better told as a tilt.
    is_off_centre = abs(mean(amount, sample.importance)) > OFF_CENTRE * rms(
        amount, sample.importance
    )
    is_sensible = float((weights * amount) @ (residual + amount)) > 0
    is_no_tilt = by_line - by_factor - margin <= min(
        MOST_UNEXPLAINED * by_line, MOST_LEFT**2 * rows
    )
    fits = is_expected or (by_factor > by_offset + margin and is_no_tilt)
    return is_off_centre and is_sensible and fits
