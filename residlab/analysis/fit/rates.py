"""Where something happens more or less often than is claimed: the slice search, on 0 and 1."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from residlab.analysis.fit.account import Account
from residlab.analysis.fit.flaws import ALPHA_LEVEL, NEARLY_ALL, Flaw, same_cause
from residlab.analysis.fit.noise import WINSOR
from residlab.analysis.fit.sizes import SHIFTS, Size
from residlab.analysis.fit.stepwise import Term
from residlab.analysis.slices.bins import Bins
from residlab.analysis.slices.effects import Effect, Region
from residlab.analysis.slices.score import Form, Score
from residlab.analysis.slices.search import Alphas, SliceSearch
from residlab.analysis.stats.arrays import effective_count, mean, quantile
from residlab.analysis.stats.dependence import Dependence
from residlab.analysis.stats.distributions import binomial_log_tail, log_tail, normal_quantile
from residlab.table import Floats, Mask

ALPHAS = Alphas(
    {"line": 0.002, "bend": 0.002, "range": 0.001}, columns=0.001, horizon=0.005, pairs=0.0005
)
ALPHA_BORNE_OUT = 0.01  # for each effect on the mean, which a sound quantile may well have
MOST_EFFECTS = 3
ENDS = 0.15  # the share of the rows at either end of a trend, whose rates are set side by side
ENDS_APART = 3  # in root mean squares of a line


@dataclass(frozen=True, eq=False)
class Events:
    """A tie may count either way, so a rate is off only if it is off both ways."""

    surely: Mask
    possibly: Mask
    known: Mask
    claimed: float | None
    scale: Callable[[float], float]  # turns a rate into SDs of the noise

    def rate(self, weights: Floats, nearest: float) -> float:
        """Drawn half a row towards `nearest`, so that it is never 0 or 1."""
        rows = effective_count(weights)
        rate = np.clip(nearest, mean(self.surely, weights), mean(self.possibly, weights))
        return float((rate * rows + nearest / 2) / (rows + 1 / 2))


def quantile_flaws(account: Account, level: float) -> list[Flaw]:
    """For a model of a quantile, the event is that the actual falls below it."""
    residual, tie = account.sample.residual, account.meter.step / 2
    known = np.ones(len(residual), bool)
    events = Events(residual < -tie, residual <= tie, known, level, normal_quantile)
    flaws = rate_flaws(account, events, account.search.axes, halves_ties=True)
    for term in account.terms:
        is_told = any(flaw.effect and same_cause(term.effect, flaw.effect) for flaw in flaws)
        if not is_told and (flaw := _borne_out(account, events, term)):
            flaws.append(flaw)
    return flaws


def _borne_out(account: Account, events: Events, term: Term) -> Flaw | None:
    """A few rows' sides cannot pay for a search, but can confirm where their sizes point."""
    assert events.claimed is not None
    weights = account.sample.importance
    score = Score(events.surely / 2 + events.possibly / 2, weights)
    effect = replace(term.effect, slope=None) if isinstance(term.effect, Region) else term.effect
    effect = effect.fitted(score.values, weights)
    fit, df = effect.predict(), 1 if isinstance(effect, Region) else term.df
    inflation = account.dependence.inherited(fit - mean(fit, weights))
    statistic = score.statistic(float(fit @ score.weighted), df) / inflation.factor
    statistic /= max(mean(weights, weights * (fit - mean(fit, weights)) ** 2), 1)
    if log_tail(statistic, df, inflation.freedom) >= math.log(ALPHA_BORNE_OUT):
        return None
    size = _size(effect, term.form, fit, events, weights, events.claimed)
    return Flaw(effect, term.form, False, term.log_p, size) if size.is_large else None


def rate_flaws(
    account: Account,
    events: Events,
    axes: Sequence[Bins],
    tests: int = 1,
    halves_ties: bool = False,
) -> list[Flaw]:
    """The level first, if it is off. `tests` is how many such levels share the false alarms."""
    sample = account.sample
    weights = sample.importance * events.known
    if not weights.any():
        return []
    importance = (
        None
        if sample.rows.weights is None
        else sample.importance / mean(sample.importance, events.known)
    )
    overall = mean(events.possibly, weights)
    claimed = events.claimed or min(max(overall, 0.001), 0.999)
    values = (events.surely / 2 + events.possibly / 2) if halves_ties else events.possibly * 1.0
    search = SliceSearch(axes, sample.neighbours, ALPHAS)
    streaks = sample.neighbours.measure(
        np.clip(sample.residual / account.noise.sd, -WINSOR, WINSOR)
    )
    flaws: list[Flaw] = []
    fit = np.zeros(len(values))
    while axes and len(flaws) < MOST_EFFECTS and np.ptp(values[events.known]):
        for found in search.find([Score(values - fit, weights, importance, streaks=streaks)], axes):
            size = _size(found.effect, found.form, found.fit, events, weights, claimed)
            if size.is_large:
                effect = found.plain_effect
                flaws.append(Flaw(effect, found.form, False, found.log_p, size))
                fit += found.fit
                axes = [a for a in axes if a.subject not in {b.subject for b in effect.axes}]
                break
        else:
            break
    level = events.claimed and _level(account, events, weights, fit, streaks, tests)
    return [level, *flaws] if level else flaws


def _size(
    effect: Effect, form: Form, fit: Floats, events: Events, weights: Floats, claimed: float
) -> Size:
    """How far apart the rates are at the effect's two ends, if one of them is as far off."""
    if isinstance(effect, Region):
        fit = effect.holds().astype(float)
    low, high = fit.min(), fit.max()
    if form not in SHIFTS:
        low, high = quantile(fit, [ENDS, 1 - ENDS], weights)
    ends = [
        events.scale(events.rate(weights * side, claimed)) for side in (fit <= low, fit >= high)
    ]
    off = max(abs(end - events.scale(claimed)) for end in ends)
    size = min(abs(ends[1] - ends[0]), off if form in SHIFTS else 2 * off)
    return Size(form, size if form in SHIFTS else size / ENDS_APART)


def _level(
    account: Account, events: Events, weights: Floats, fit: Floats, streaks: Dependence, tests: int
) -> Flaw | None:
    """Off overall, and in nearly all rows, whatever the effects add."""
    assert events.claimed is not None
    claimed, rate = events.claimed, events.rate(weights, events.claimed)
    side = math.copysign(1, rate - claimed)
    centred = fit - mean(fit, weights)
    shared = abs(rate - claimed) + quantile(side * centred, 1 - NEARLY_ALL, weights)
    if shared < abs(rate - claimed) / 5:
        return None
    left = (events.possibly - centred - mean(events.possibly, weights)) * weights
    inflation = account.sample.neighbours.measure(left).inflation()
    if inflation.factor == 1:  # few events hardly show their dependence
        inflation = streaks.inherited()
    rows = effective_count(weights) / inflation.factor
    log_p = binomial_log_tail(rate, claimed, rows, inflation.freedom) + math.log(tests)
    size = Size("level", abs(events.scale(rate) - events.scale(claimed)))
    is_off = size.is_large and log_p < math.log(2 * ALPHA_LEVEL)
    return Flaw(None, "level", False, log_p, size) if is_off else None
