"""Propose effects along every axis, and test the best on the rows themselves."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from residlab.analysis.slices.bins import Bins, GroupBins, RangeBins
from residlab.analysis.slices.effects import Effect, Levels, Region, Smooth
from residlab.analysis.slices.groups import group_candidates
from residlab.analysis.slices.pairs import pair_candidate
from residlab.analysis.slices.ranges import (
    range_candidates,
    sharpened,
    span_totals,
    staircase_candidate,
)
from residlab.analysis.slices.score import Candidate, Form, Score
from residlab.analysis.slices.slice import Slice
from residlab.analysis.slices.trends import trend_candidates
from residlab.analysis.stats.arrays import TINY, mean, skewness
from residlab.analysis.stats.dependence import (
    Dependence,
    Inflation,
    Neighbours,
    Windows,
    any_contrast,
)
from residlab.analysis.stats.distributions import log_tail, unskewed
from residlab.analysis.stats.splines import LINE
from residlab.table import Floats

AXES_SCANNED = 9  # in full; all get the quick look
SHORTLIST = 40  # by the first score, for a quick look on its rivals too
MOST_TESTED, MOST_ON_AN_AXIS = 16, 6  # so that one axis that fails does not crowd out the rest
# A trend that is significant also shows in some run of bins, at about this χ² or more.
LEAST_SIGN_OF_A_TREND = 7
WIDESPREAD = 0.2  # the share of the rows that a contrast in effect rests on
NEAR_RIVAL = 0.6  # of the best merit
# A shift for each value fits any step or bend too, so it must do that much better than they.
NUMBERS_AS_LABELS = 0.8
# A share of the prediction also looks like a shift where predictions are high, and is plainer.
SHARE_AS_PAIR = 0.85
JUMPS_DISCOUNT = 1.5  # for steps that have longer tails than normal ones
SCALE_PRIOR = 6  # rows: what the other series tell of one's scale
LEAST_INNOVATION = 0.01  # of the usual, so that no series is fitted perfectly
MOST_MIMICRY = 2.2  # times its nominal size, the χ² that a random walk gives a spline
# In time, a step with this share of a smooth shape's merit is preferred: its date is the news.
DATED_STEP = 0.9


@dataclass(frozen=True)
class Alphas:
    """The chance of a false alarm that each part of a search may spend."""

    prediction: Mapping[Form, float] = field(
        # A bend gets most, because textbook-sized fits often show a real one only faintly.
        default_factory=lambda: {"line": 0.001, "bend": 0.008, "range": 0.001}
    )
    columns: float = 0.003  # for each form, over all columns
    horizon: float = 0.003  # the first thing to look along, so it does not share with the columns
    pairs: float = 0.001
    row_order: float = 0.0002


@dataclass(frozen=True, eq=False)
class Found:
    """An effect that is beyond chance, fitted to the score."""

    effect: Effect
    form: Form
    df: int
    log_p: float  # allowing for all that was searched
    log_tries: float
    score: Score
    fit: Floats
    tested: Floats  # the centred part of the fit that the test was of: a bend without its line

    @property
    def plain_effect(self) -> Effect:
        """A step without the slope that it was found on."""
        return replace(self.effect, slope=None) if isinstance(self.effect, Region) else self.effect


class SliceSearch:
    def __init__(
        self,
        axes: Sequence[Bins],
        neighbours: Neighbours,
        alphas: Alphas = Alphas(),
        trends: bool = True,
    ) -> None:
        self.axes, self.neighbours, self.alphas, self.trends = axes, neighbours, alphas, trends
        self.columns = max(sum(axis.along.column is not None for axis in axes), 1)

    def find(
        self, scores: Sequence[Score], axes: Sequence[Bins] | None = None, pairs: bool = True
    ) -> Iterator[Found]:
        """Effects that hold, best first. Further scores are rival scales, tried on columns."""
        axes = self._promising(self.axes if axes is None else axes, scores)
        ranked = [
            (candidate, score)
            for score in scores
            for candidate in self._candidates(
                axes, score, score is scores[0], len(scores) > 1, pairs
            )
            if math.exp(self._log_p(candidate, candidate.statistic)) < self._alpha(candidate)
        ]
        tested: Counter[tuple[Bins, ...]] = Counter()
        for candidate, score in sorted(ranked, key=lambda pair: -pair[0].merit):
            if tested.total() < MOST_TESTED and tested[candidate.effect.axes] < MOST_ON_AN_AXIS:
                tested[candidate.effect.axes] += 1
                if found := self._test(candidate, score):
                    yield found

    def _promising(self, axes: Sequence[Bins], scores: Sequence[Score]) -> list[Bins]:
        def best(axes: Sequence[Bins], count: int, scores: Sequence[Score]) -> list[Bins]:
            def promise(axis: Bins) -> float:
                return max(_promise(axis, s) for s in scores) if axis.along.column else math.inf

            return sorted(axes, key=promise)[-count:] if axes[count:] else list(axes)

        return best(best(axes, SHORTLIST, scores[:1]), AXES_SCANNED, scores)

    def _candidates(
        self, axes: list[Bins], score: Score, is_first: bool, has_rivals: bool, pairs: bool
    ) -> Iterator[Candidate]:
        best: dict[Bins, float] = {}
        for axis in axes:
            if axis.along.column or is_first:
                price = 2 * math.log(self.columns) * bool(axis.along.column)
                found = [replace(c, merit=c.merit - price) for c in self._along(axis, score)]
                best[axis] = max([0, *(candidate.merit for candidate in found)])
                yield from found
        if pairs and (pair := pair_candidate([a for a in axes if a in best], score)):
            pair = replace(pair, merit=pair.merit - 2 * self._log_searches(pair))
            if has_rivals and not all(axis.along.column for axis in pair.effect.axes):
                pair = replace(pair, merit=pair.merit * SHARE_AS_PAIR)
            # Two separate effects also peak where they meet, so a pair must beat both together.
            if pair.merit > sum(best[axis] for axis in pair.effect.axes):
                yield pair

    def _along(self, axis: Bins, score: Score) -> list[Candidate]:
        if isinstance(axis, GroupBins):
            is_ordered = any(a.subject == axis.subject and a is not axis for a in self.axes)
            return [
                replace(c, merit=c.merit * NUMBERS_AS_LABELS) if is_ordered and c.df > 1 else c
                for c in group_candidates(axis, score)
            ]
        assert isinstance(axis, RangeBins)
        steps = list(range_candidates(axis, score, self.trends))
        trends = (
            list(trend_candidates(axis, score)) if self.trends and _may_trend(axis, score) else []
        )
        if not (steps and trends):
            return steps + trends
        rival = max(c.merit for c in trends)
        if (stair := staircase_candidate(axis, score)) and stair.merit > max(
            c.merit for c in steps + trends
        ):
            steps.append(stair)
        step = max(steps, key=lambda c: c.merit)
        if NEAR_RIVAL * rival < step.merit < rival:
            # On bins, a wiggly spline can pass for a large step. The rows tell them apart.
            steps[steps.index(step)] = _on_rows(
                step, score, 1 / DATED_STEP if axis.along.is_time else 1
            )
        return steps + trends

    def _alpha(self, candidate: Candidate) -> float:
        along = candidate.effect.axes[0].along
        if candidate.form == "pair":
            return self.alphas.pairs
        if along.column is None:
            on_prediction = along.role == "prediction"
            return (
                self.alphas.prediction[candidate.form] if on_prediction else self.alphas.row_order
            )
        return self.alphas.horizon if along.role == "horizon" else self.alphas.columns

    def _log_searches(self, candidate: Candidate) -> float:
        if candidate.form == "pair":
            return math.log(self.columns * (self.columns + 1) / 2)
        along = candidate.effect.axes[0].along
        return math.log(self.columns) * (bool(along.column) and along.role != "horizon")

    def _log_p(self, candidate: Candidate, statistic: float, freedom: float = math.inf) -> float:
        tries = candidate.log_tries + self._log_searches(candidate)
        return min(log_tail(statistic, candidate.df, freedom) + tries, 0.0)

    def _test(self, candidate: Candidate, score: Score) -> Found | None:
        """Without assuming that the noise is even, symmetric or independent."""
        effect, weights, tested_as = candidate.effect, score.weights, candidate
        effect = sharpened(effect, score) if isinstance(effect, Region) else effect
        effect = effect.fitted(score.values, weights)
        fit = effect.predict()
        tested = fit - mean(fit, weights)
        root = np.sqrt(weights)
        noise = (score.values - tested) * root
        if isinstance(effect, Smooth) and effect.shape is not LINE:
            tested -= Smooth(effect.axis, LINE).fitted(tested, weights).predict()
        contrast = tested * root
        if not contrast.any():
            return None
        contrast /= max(math.sqrt(contrast @ contrast), TINY)
        leverage = contrast * contrast
        # White's sandwich, but no less than the weights alone imply.
        sandwich = float(leverage @ (noise * noise)) * score.rows / max(float(noise @ noise), TINY)
        implied = 1.0 if score.importance is None else float(leverage @ score.importance)
        uneven = implied if score.is_even else max(sandwich, implied)
        dependence = self.neighbours.measure(
            noise, 0 if isinstance(effect, Levels) else candidate.df
        )
        if candidate.form == "groups" and dependence.links:
            usual = self._inflation(dependence, any_contrast(effect.axes[0].codes) * root, noise)
            inflation = max(dependence.inflation(contrast), usual, key=lambda each: each.factor)
            # Dependence inflates a few directions most, and those few then count (Satterthwaite).
            share = usual.factor / inflation.factor
            tested_as = replace(candidate, df=math.ceil(candidate.df * share))
        else:
            inflation = self._inflation(dependence, contrast, noise)
        statistic, freedom = candidate.statistic / uneven, inflation.freedom
        if inflation.factor > 1:  # which divides Wald's statistic, and not the likelihood ratio
            statistic = score.wald(statistic) / inflation.factor
            freedom = min(freedom, score.freedom)
        before, in_time = score.values * root, any(axis.along.is_time for axis in effect.axes)
        if in_time:
            statistic = min(statistic, _against_memory(before, noise, dependence))
        windows = self.neighbours.windows
        if isinstance(effect, Levels) and windows and effect.axis.along.column == windows.series:
            if effect.picked:  # a short series' scale is itself a guess
                freedom = min(freedom, effect.axis.counts[list(effect.picked)].sum() + SCALE_PRIOR)
            else:
                statistic = min(statistic, _against_straying(windows, effect.axis, before, noise))
        statistic = unskewed(statistic, skewness(noise) * float(leverage @ contrast))
        log_p = self._log_p(tested_as, statistic, freedom)
        if score.streaks is not None:
            # A range can fit a streak of large misses so well as to hide what made it.
            inherited = score.streaks.inherited(contrast)
            discounted = candidate.statistic / inherited.factor
            log_p = max(log_p, self._log_p(candidate, discounted, inherited.freedom))
        elif candidate.form == "range" and dependence.is_one_series:
            # There, the jumps at a range's edges can prove what its few rows cannot.
            jumps = _against_memory(before, noise, dependence)
            log_p = min(log_p, self._log_p(candidate, jumps / JUMPS_DISCOUNT / implied))
        if math.exp(log_p) >= self._alpha(candidate):
            return None
        if in_time:
            # An effect may leave no trace of the correlation that made it.
            doubted = _against_memory(
                before, noise, self.neighbours.finest().measure(before), candidate.df - 1
            )
            if math.exp(self._log_p(candidate, doubted)) >= self._alpha(candidate):
                return None
        df = candidate.df + isinstance(effect, Region)
        tries = candidate.log_tries + self._log_searches(candidate)
        return Found(effect, candidate.form, df, log_p, tries, score, fit, tested)

    def _inflation(self, dependence: Dependence, contrast: Floats, noise: Floats) -> Inflation:
        """Each cluster may also have a slope of its own, which a contrast of many rows can show."""
        inflation, squares = dependence.inflation(contrast), contrast * contrast
        if not dependence.links or squares.sum() ** 2 < WIDESPREAD * len(noise) * (
            squares @ squares
        ):
            return inflation
        own = self.neighbours.measure(contrast * noise).inflation()
        return max(inflation, own, key=lambda each: each.factor)


def _against_memory(before: Floats, after: Floats, memory: Dependence, df: int = 0) -> float:
    """The χ² of an effect in time, against each moment merely following the one before.

    A flexible trend soaks up the very correlation that should discount it, so both accounts get
    to fit their own. Infinite without any correlation.
    """
    statistics = [math.inf]
    for link in (link for link in memory.links if link.between):
        without, with_it = (link.clustering.innovations(v) for v in (before, after))
        # A wander mimics a shape whose turns are about as long as its own memory.
        mimicry = min(1 + df / (1 - link.between) / link.clusters, MOST_MIMICRY)
        statistics.append(link.clusters * math.log(max(without / max(with_it, TINY), 1)) / mimicry)
    return min(statistics)


def _against_straying(windows: Windows, series: Bins, before: Floats, after: Floats) -> float:
    """The same for series: in its only window, one that strays looks off throughout.

    Each has a variance of its own here, or the few whose scale was misjudged would decide.
    """
    without, with_it = (series.total(windows.innovations(v) ** 2) for v in (before, after))
    floor = LEAST_INNOVATION * with_it.mean() + TINY
    ratios = np.log((without + floor) / (with_it + floor))
    return max(float((series.counts - 1).clip(0) @ ratios), 0) / JUMPS_DISCOUNT


def slices_of(found: Found) -> list[Slice]:
    """The rows that a shift sets apart: those above the rest, and those below."""
    effect = found.effect
    if isinstance(effect, Levels):
        held = np.flatnonzero(found.score.sums(effect.axis)[0] > 0)
        shifts = effect.shifts[held] - np.median(effect.shifts[held])
        order = np.argsort(-np.abs(shifts), kind="stable")
        sides = (
            [i for i in order if side * shifts[i] > np.abs(shifts).max() / 3] for side in (1, -1)
        )
        return [Slice((effect.axis.condition(held[levels]),)) for levels in sides if levels]
    assert isinstance(effect, Region)
    inside, (axis, *others), (where, *_) = effect.holds(), effect.axes, effect.conditions
    if others or (where.low is not None and where.high is not None):
        return [effect.slice]
    outside = axis.values[~inside & (axis.codes < axis.size - 1)]
    if not len(outside):
        return [effect.slice]
    other = (
        replace(where, low=outside.min(), high=None)
        if where.low is None
        else replace(where, low=None, high=outside.max())
    )
    return [effect.slice, Slice((other,))]


def _promise(axis: Bins, score: Score) -> float:
    """A quick z score of anything at all along an axis."""
    weight, total = score.sums(axis)
    shares = total * total / np.maximum(weight, TINY) / score.variance
    bins = max(int(np.count_nonzero(weight)) - 1, 1)
    overall = (shares.sum() - bins) / math.sqrt(2 * bins)
    if isinstance(axis, GroupBins):
        largest, tries = shares.max(), float(bins)
    else:
        steps = score.explained_by_shift(np.cumsum(weight)[:-1], np.cumsum(total)[:-1])
        largest, tries = steps.max() / score.variance, math.log(bins + 1)
    return max(overall, math.sqrt(max(largest - 2 * math.log(max(tries, 1)), 0)))


def _may_trend(axis: RangeBins, score: Score) -> bool:
    """Spares fitting splines to the many columns that are plainly flat."""
    if not axis.along.column or score.rows < 100:
        return True
    weight, total = score.known_sums(axis)
    runs = score.explained_by_shift(span_totals(weight), span_totals(total))
    return bool(runs.max(initial=0) > 2 * LEAST_SIGN_OF_A_TREND * score.variance)


def _on_rows(step: Candidate, score: Score, favour: float) -> Candidate:
    assert isinstance(step.effect, Region)
    rough, sharp = step.effect, sharpened(step.effect, score)
    before, after = (
        score.statistic(float(e.fitted(score.values, score.weights).predict() @ score.weighted), 1)
        for e in (rough, sharp)
    )
    return replace(step, effect=sharp, merit=(step.merit + after - before) * favour)
