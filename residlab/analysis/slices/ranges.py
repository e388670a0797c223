"""The best step and the best range along a number or a date, and the exact place of an edge."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Region, Smooth
from residlab.analysis.slices.score import Candidate, Score, fewest_in_slice, merit
from residlab.analysis.slices.slice import Condition
from residlab.analysis.stats.arrays import TINY, mean
from residlab.analysis.stats.splines import LINE
from residlab.table import Floats, Ints, Mask

# Overlapping ranges are so alike that a search of any number amounts to at most this many tests.
MOST_TRIES = {1: 60, 2: 900}  # by the number of cuts
# Smooth shapes are commoner than steps, and a step on a slope is rarer still.
STEP_PRICE, SLOPE_PRICE, STAIRCASE_PRICE = 2, 3, 14
LEAST_TREAD = 0.05  # of the weight, for each of a staircase's levels
FEWEST_BINS_FOR_SLOPE = 8
EDGE_REACH = 2  # bins


@cache
def spans(bins: int) -> tuple[Ints, Ints]:
    """The first bin, and the one after the last, of every run of bins but the whole."""
    first, stop = np.triu_indices(bins + 1, 1)
    partial = stop - first < bins
    return first[partial], stop[partial]


def span_totals(values: Floats) -> Floats:
    first, stop = spans(len(values))
    running = np.concatenate([[0], np.cumsum(values)])
    return running[stop] - running[first]


def range_candidates(axis: RangeBins, score: Score, slopes: bool) -> Iterator[Candidate]:
    weight, total = score.known_sums(axis)
    bins, whole = len(weight), weight.sum()
    if bins < 2 or whole <= 0:
        return
    first, stop = spans(bins)
    rows = span_totals(axis.counts[:-1] * (weight > 0))
    fewest = max(fewest_in_slice(score.rows), min(score.rows // 12, 10))
    allowed = (rows >= fewest) & (rows <= axis.counts[:-1].sum() - fewest)
    inside, sums = span_totals(weight), span_totals(total)
    variance = inside * (1 - inside / whole)
    cuts = (first > 0).astype(int) + (stop < bins)
    forms: list[tuple[int, Floats, Floats, float | None]]
    forms = [(1, sums, variance, None), (2, sums, variance, None)]
    if slopes and bins >= FEWEST_BINS_FOR_SLOPE:
        x = axis.centres - mean(axis.centres, weight)
        extent, shared = max(float(weight @ (x * x)), TINY), span_totals(weight * x)
        tilt = float(total @ x) / extent
        on_slope = sums - tilt * shared, variance - shared**2 / extent, tilt**2 * extent
        forms += [(1, *on_slope), (2, *on_slope)]
    for count, contrast, spread, by_line in forms:
        usable = allowed & (cuts == count) & (spread > 1e-9 * whole)
        if not usable.any():
            continue
        gains = np.divide(contrast**2, spread, out=np.full(len(spread), -1.0), where=usable)
        best, sloped = int(gains.argmax()), by_line is not None
        statistic = score.statistic((by_line or 0) + gains[best], 1 + sloped)
        condition = axis.condition(first[best], stop[best])
        yield Candidate(
            Region((axis,), (condition,), Smooth(axis, LINE) if sloped else None),
            "range",
            merit(statistic, 1 + sloped, count) - STEP_PRICE - SLOPE_PRICE * sloped * count**2,
            statistic - score.statistic(by_line or 0, 1),
            1,
            math.log(min(2 * usable.sum(), MOST_TRIES[count])),
        )


def staircase_candidate(axis: RangeBins, score: Score) -> Candidate | None:
    """The larger of two steps, with the merit of both: alone, neither could rival a bend."""
    weight, total = score.known_sums(axis)
    first, stop = spans(len(weight))
    weights, totals = (
        np.diff(np.append(0, np.cumsum(v))[[first * 0, first, stop, stop * 0 + len(v)]], axis=0)
        for v in (weight, total)
    )
    usable = weights.min(axis=0) > LEAST_TREAD * weight.sum()
    if not usable.any():
        return None
    explained = (totals**2 / np.maximum(weights, TINY)).sum(axis=0) * usable
    best = int(explained.argmax())
    cuts = np.array([first[best], stop[best]])
    alone = score.explained_by_shift(np.cumsum(weight)[cuts - 1], np.cumsum(total)[cuts - 1])
    step = Region((axis,), (axis.condition(cuts[alone.argmax()], len(weight)),))
    worth = merit(score.statistic(explained[best], 2), 2, 2) - STAIRCASE_PRICE
    statistic = score.statistic(alone.max(), 1)
    return Candidate(step, "range", worth, statistic, 1, math.log(MOST_TRIES[1]))


def sharpened(region: Region, score: Score) -> Region:
    """Move each edge from its bin's border to the value where the shift really starts."""
    if not any(condition.is_range for condition in region.conditions):
        return region
    region, inside = region.fitted(score.values, score.weights), region.holds()
    base = score.values - region.predict() + region.shift * inside
    base -= mean(base, score.weights * ~inside)
    worth = score.weights * region.shift * (2 * base - region.shift)  # of having a row inside
    conditions = list(region.conditions)
    for i, axis in enumerate(region.axes):
        if isinstance(axis, RangeBins):
            within = np.ones(len(worth), bool)
            if len(conditions) == 2:
                within = conditions[1 - i].holds(region.axes[1 - i].values)
            sharp = _with_best_edges(conditions[i], axis, worth, within)
            # Against the missing values alone, a range of all the others is no range.
            if not (sharp.holds(axis.values) | np.isnan(axis.values)).all():
                conditions[i] = sharp
    return replace(region, conditions=tuple(conditions))


def _with_best_edges(where: Condition, axis: RangeBins, worth: Floats, within: Mask) -> Condition:
    for end, outward in (("high", 1), ("low", -1)):
        if (edge := getattr(where, end)) is None:
            continue
        home = np.searchsorted(axis.starts, edge, side="right") - 1
        near = within & (np.abs(axis.codes - home) <= EDGE_REACH)
        near &= replace(where, **{end: None}).holds(axis.values)  # type: ignore[arg-type]
        if near.any():
            places, place = np.unique(outward * axis.values[near], return_inverse=True)
            best = np.cumsum(np.bincount(place, worth[near])).argmax()
            where = replace(where, **{end: float(outward * places[best])})  # type: ignore[arg-type]
    return where
