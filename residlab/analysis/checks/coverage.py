"""An interval or a quantile that holds the actual too seldom or too often."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from residlab.analysis.checks.base import Check, Located, Obstacle, Point
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.fit.account import Account
from residlab.analysis.fit.flaws import Flaw, same_cause
from residlab.analysis.fit.rates import Events, rate_flaws
from residlab.analysis.fit.sizes import Size
from residlab.analysis.metrics.bands import all_bands, covers, has_bounds
from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Smooth
from residlab.analysis.slices.slice import Slice
from residlab.analysis.stats.arrays import TINY, mean, quantile
from residlab.analysis.stats.distributions import binomial_log_tail, normal_quantile
from residlab.analysis.views.evidence import Groups, Observer, Profile
from residlab.table import Band, Floats, Predictions, Quantile

# A width that is off by a tenth counts as a shift of a fifth of an SD: 86% where 90% is claimed.
SDS_A_LOG_WIDTH = 2
MOST_TELLING = 0.8  # the level whose misses are common enough to locate, and rare enough to matter
Side = Literal["lower", "upper"]
SIDES: tuple[Side, ...] = ("lower", "upper")
RANKS_AS = 0.1  # of gain, for each SD


@dataclass(frozen=True, kw_only=True, eq=False)
class Coverage(Located):
    """For a quantile, `observed` is the share of actuals at or below it."""

    pattern = "coverage"
    shape: Literal["overall", "trend", "region"]
    kind: Literal["interval", "quantile"]
    bounds: tuple[str, ...]  # the columns
    level: float | None
    observed: float  # in its rows
    elsewhere: float | None = None
    side: Side | None = None  # if only one bound is off
    widen: float | None = None  # the multiple of its width that would hold the level, in its rows
    move: float | None = None  # the same for a quantile: what to add to it
    highest: Point | None = None  # of a trend
    lowest: Point | None = None

    @property
    def falls_short(self) -> bool:
        return self.observed < (self.level or self.elsewhere or 0)

    def score(self, rows: Predictions) -> Floats | None:
        claims = (
            c for c in _claims(rows) if c.level == self.level and len(_names(c)) == len(self.bounds)
        )
        if (claim := next(claims, None)) is None:
            return None
        events = _events(claim, rows, 0)
        return (events.possibly - (self.level or events.possibly.mean())) * events.known


def _claims(rows: Predictions) -> list[Band | Quantile]:
    """A quantile that is the model itself is left to the check for drift."""
    return [*all_bands(rows), *(q for q in rows.quantiles if q.level != rows.objective.quantile)]


def _names(claim: Band | Quantile) -> tuple[str, ...]:
    return claim.names if isinstance(claim, Band) else (claim.name,)


def _events(claim: Band | Quantile, rows: Predictions, step: Floats | float) -> Events:
    """On a grid, a bound is too cautious only if it could move in by a whole step."""
    actual = rows.actual
    if isinstance(claim, Quantile):
        surely, known = (
            (actual < claim.values) & (actual + step <= claim.values),
            np.isfinite(claim.values),
        )
        return Events(surely, actual <= claim.values, known, claim.level, normal_quantile)
    surely = (actual > claim.lower) & (actual < claim.upper)
    surely &= (actual - step >= claim.lower) & (actual + step <= claim.upper)
    return Events(surely, covers(claim, actual), has_bounds(claim), claim.level, _log_width)


def _log_width(coverage: float) -> float:
    return SDS_A_LOG_WIDTH * math.log(normal_quantile((1 + coverage) / 2))


def find(inspection: Inspection) -> list[Coverage]:
    """One cause spoils all of a model's intervals, so each place is told once, at its worst."""
    account = inspection.all_horizons
    flaws = sorted(
        _flaws(inspection),
        key=lambda pair: (isinstance(pair[0], Quantile), -pair[1].is_clear, -pair[1].size.value),
    )
    off = {
        _names(claim)[0] for claim, flaw in flaws if isinstance(claim, Quantile) and not flaw.effect
    }
    kept: list[tuple[Band | Quantile, Flaw]] = []
    for claim, flaw in flaws:
        effects = [other.effect for _, other in kept]
        if not (
            None in effects
            if flaw.effect is None
            else any(e and same_cause(flaw.effect, e) for e in effects)
        ):
            kept.append((claim, flaw))
    return [_describe(account, claim, flaw, off) for claim, flaw in kept]


def _step(inspection: Inspection) -> Floats:
    """Between the values that each searched row's actual can take, if those are whole numbers."""
    positions = inspection.all_horizons.sample.positions
    raw = inspection.rows.actual[positions]
    step = np.ones(len(raw)) * bool((raw == np.rint(raw)).all())
    return step if inspection.scales is None else step / inspection.scales[positions]


def _flaws(inspection: Inspection) -> Iterator[tuple[Band | Quantile, Flaw]]:
    account = inspection.all_horizons
    sample, claims = account.sample, _claims(account.sample.rows)
    step = _step(inspection)
    bands = [claim for claim in claims if isinstance(claim, Band)]
    searched = min(bands or claims, key=lambda claim: abs((claim.level or 0) - MOST_TELLING))
    for claim in claims:
        axes = sample.axes if claim is searched else []
        events = _events(claim, sample.rows, step)
        tests = 1 if claim is searched else len(claims)
        yield from ((claim, flaw) for flaw in rate_flaws(account, events, axes, tests))


def _describe(account: Account, claim: Band | Quantile, flaw: Flaw, off: set[str]) -> Coverage:
    sample, effect = account.sample, flaw.effect
    events = _events(claim, sample.rows, 0)
    hits, weights = events.possibly.astype(float), sample.weights * events.known
    level = claim.level or mean(hits, weights)
    observer = Observer(account, "coverage", hits, level, events.known)
    where, highest, lowest = Slice(), None, None
    evidence: Profile | Groups
    if effect is None:
        ranged = (axis for axis in sample.axes if isinstance(axis, RangeBins) and axis.size > 3)
        by_horizon = (axis for axis in ranged if axis.along.role == "horizon")
        evidence = observer.profile(next(by_horizon, sample.prediction))
    elif isinstance(effect, Smooth):
        evidence = observer.profile(effect.axis, effect)
        x, y = evidence.x, evidence.value
        highest, lowest = (Point(x[i], y[i]) for i in (y.argmax(), y.argmin()))
    else:
        where, evidence = observer.locate(effect)
    inside = where.mask(sample.rows)
    observed, elsewhere = observer.inside(inside)
    used, actual = inside & events.known, sample.rows.actual
    widen = move = None
    if isinstance(claim, Band):
        half = np.maximum(claim.upper[used] / 2 - claim.lower[used] / 2, TINY)
        with np.errstate(over="ignore"):
            reach = np.abs(actual[used] - claim.lower[used] - half) / half
        widen = float(quantile(reach, level, weights[used]))
    elif not sample.has_many_series:
        move = float(quantile(actual[used] - claim.values[used], level, weights[used]))
    sides = [side for side, name in zip(SIDES, _names(claim), strict=False) if name in off]
    count = account.count(where)
    return Coverage(
        confidence="clear" if flaw.is_clear else "possible",
        p_value=math.exp(flaw.log_p),
        columns=sample.columns_of(effect.axes) if effect else (),
        along=(effect.axes[0] if effect else sample.prediction).along,
        slice=where,
        row_count=count,
        share=count / len(account.whole),
        shape="overall" if effect is None else "trend" if highest else "region",
        kind="interval" if isinstance(claim, Band) else "quantile",
        bounds=_names(claim),
        level=claim.level,
        observed=observed,
        elsewhere=elsewhere,
        side=sides[0] if isinstance(claim, Band) and effect is None and len(sides) == 1 else None,
        widen=widen,
        move=move,
        highest=highest,
        lowest=lowest,
        worth=RANKS_AS * flaw.size.value,
        evidence=evidence,
        form=effect if isinstance(effect, Smooth) else where,
    )


def obstacle(inspection: Inspection) -> Obstacle | None:
    rows = inspection.rows
    known = (has_bounds(c) if isinstance(c, Band) else np.isfinite(c.values) for c in _claims(rows))
    if all(np.count_nonzero(each) < CHECK.fewest_rows for each in known):
        return "too_few_rows"
    dependence = inspection.all_horizons.dependence
    is_few = dependence.independent_rows < CHECK.fewest_rows
    return "correlated" if dependence.links and (is_few or _looks_off(inspection)) else None


def _looks_off(inspection: Inspection) -> bool:
    """By so much that it would be a clear finding, were the rows independent."""
    sample, step = inspection.all_horizons.sample, _step(inspection)
    for claim in (claim for claim in _claims(sample.rows) if claim.level):
        events = _events(claim, sample.rows, step)
        rate = events.rate(sample.importance * events.known, claim.level or 0)
        log_p = binomial_log_tail(rate, claim.level or 0, int(events.known.sum()), math.inf)
        if Size("level", abs(events.scale(rate) - events.scale(claim.level or 0))).is_clear(log_p):
            return True
    return False


CHECK = Check("coverage", find, obstacle, applies=lambda rows: bool(_claims(rows)))
