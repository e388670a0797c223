"""Where something happens more or less often than is claimed: the slice search, on 0 and 1."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from residlab.analysis.fit.account import Account
from residlab.analysis.fit.flaws import ALPHA_LEVEL, NEARLY_ALL, Flaw
from residlab.analysis.fit.noise import WINSOR
from residlab.analysis.fit.sizes import SHIFTS, Size
from residlab.analysis.slices.bins import Bins
from residlab.analysis.slices.effects import Region
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.search import Alphas, Found, SliceSearch
from residlab.analysis.stats.arrays import TINY, mean, quantile
from residlab.analysis.stats.dependence import Dependence
from residlab.analysis.stats.distributions import binomial_log_tail, normal_quantile
from residlab.table import Floats, Mask

ALPHAS = Alphas(
    {"line": 0.002, "bend": 0.002, "range": 0.001}, columns=0.001, horizon=0.005, pairs=0.0005
)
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
        rows = weights.sum() ** 2 / max(weights @ weights, TINY)
        rate = np.clip(nearest, mean(self.surely, weights), mean(self.possibly, weights))
        return float((rate * rows + nearest / 2) / (rows + 1 / 2))


def quantile_flaws(account: Account, level: float) -> list[Flaw]:
    """For a model of a quantile, the event is that the actual falls below it."""
    residual, tie = account.sample.residual, account.meter.step / 2
    known = np.ones(len(residual), bool)
    events = Events(residual < -tie, residual <= tie, known, level, normal_quantile)
    return rate_flaws(account, events, account.search.axes, halves_ties=True)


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
            size = _size(found, events, weights, claimed)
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


def _size(found: Found, events: Events, weights: Floats, claimed: float) -> Size:
    """How far apart the rates are at the effect's two ends, if one of them is as far off."""
    cells = found.effect.cells()
    fit = cells if isinstance(found.effect, Region) and cells is not None else found.fit
    low, high = fit.min(), fit.max()
    if found.form not in SHIFTS:
        low, high = quantile(fit, [ENDS, 1 - ENDS], weights)
    ends = [
        events.scale(events.rate(weights * side, claimed)) for side in (fit <= low, fit >= high)
    ]
    off = max(abs(end - events.scale(claimed)) for end in ends)
    size = min(abs(ends[1] - ends[0]), off if found.form in SHIFTS else 2 * off)
    return Size(found.form, size if found.form in SHIFTS else size / ENDS_APART)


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
    rows = weights.sum() ** 2 / (weights @ weights) / inflation.factor
    log_p = binomial_log_tail(rate, claimed, rows, inflation.freedom) + math.log(tests)
    size = Size("level", abs(events.scale(rate) - events.scale(claimed)))
    is_off = size.is_large and log_p < math.log(2 * ALPHA_LEVEL)
    return Flaw(None, "level", False, log_p, size) if is_off else None
