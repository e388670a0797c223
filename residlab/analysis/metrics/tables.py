"""Scores for each group, or each of a few ranges, of one column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from residlab.analysis.metrics.values import Scores
from residlab.analysis.slices.bins import FEW_VALUES
from residlab.analysis.slices.slice import Along, Condition
from residlab.analysis.stats.arrays import TINY, blocks, glance, in_units, quantile, sums_by
from residlab.analysis.stats.dependence import Dependence, Neighbours
from residlab.analysis.stats.distributions import t_quantile
from residlab.table import Column, Floats, Ints

RANGES = 5
PRIOR_ROWS = 10
# The terms that are summed for each part, in order.
_ONE, _MISS, _SIZE, _SQUARE, _FOURTH, _AMOUNT, _AMOUNT_BY_MISS, _AMOUNT_SQUARED = range(8)


@dataclass(frozen=True, eq=False)
class Partition:
    """Each row's part. A part is one value, a closed range, or (at NaN) the missing values."""

    along: Along
    codes: Ints
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, column: Column, most_values: float = FEW_VALUES) -> Partition:
        is_category = column.kind == "category"
        along = Along.of("time" if column.counts_time else column.kind, column)
        values = column.values
        if is_category or len(pd.unique(glance(values))) <= most_values:
            codes, keys = pd.factorize(values, sort=True, use_na_sentinel=False)
            if is_category or np.count_nonzero(keys == keys) <= most_values:
                keys = np.where(along.is_missing(keys), np.nan, keys)
                return cls(along, codes, keys, keys)
        seen = glance(values[~np.isnan(values)], 100_000)
        cuts = np.unique(quantile(seen, np.arange(1, RANGES) / RANGES))
        codes = np.searchsorted(np.append(cuts.astype(float), np.inf), values)
        codes = pd.factorize(codes, sort=True)[0]
        ends = pd.Series(values, copy=False).groupby(codes).agg(["min", "max"])
        return cls(along, codes, ends["min"].to_numpy(float), ends["max"].to_numpy(float))

    def take(self, parts: Sequence[int]) -> Partition:
        """Some of the parts, without the rows."""
        at = np.array(parts, np.intp)
        return Partition(self.along, self.codes[:0].copy(), self.lows[at], self.highs[at])

    def condition(self, part: int) -> Condition:
        low, high = float(self.lows[part]), float(self.highs[part])
        if np.isnan(low):
            return Condition(self.along, missing=True)
        if low == high:
            return Condition(self.along, (low,))
        return Condition(self.along, low=low, high=high)


@dataclass(frozen=True, eq=False)
class Estimate:
    """For each part. Margins are half of a 95% interval, and NaN for a single row."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class ScoreTable:
    parts: Partition  # without its rows' codes
    rows: Ints
    mae: Estimate
    rmse: Estimate
    bias: Estimate
    ratio: Estimate | None  # actual over predicted, for a target that is never negative

    def __len__(self) -> int:
        return len(self.rows)

    def worst_first(self) -> Ints:
        """By MAE; among many, shrunk towards the usual, so that no tiny group leads by chance."""
        mae, prior = self.mae.value, PRIOR_ROWS * (len(self) > FEW_VALUES)
        trust = self.rows / (self.rows + prior)
        return np.argsort(-(trust * mae + (1 - trust) * np.median(mae)), kind="stable")

    @property
    def column(self) -> str:
        return self.parts.along.column or ""


def dependence_of(scores: Scores, neighbours: Neighbours) -> list[Dependence]:
    """That of the misses' signs, and of their sizes."""
    return [neighbours.measure(v) for v in (scores.miss, lambda at: np.abs(scores.miss(at)))]


def _widening(dependence: Dependence, codes: Ints, rows: Ints) -> Floats | float:
    """A part has its share of the shocks that all rows have, and any of its own."""
    overall = dependence.inflation()
    shared = 1 + (overall.factor - 1) * rows / len(codes)
    return np.sqrt(np.maximum(shared, dependence.among(codes).factor))


def score_table(
    parts: Partition, scores: Scores, dependence: Sequence[Dependence] = ()
) -> ScoreTable:
    codes, weights = parts.codes, scores.weights
    rows, has_ratio = np.bincount(codes), scores.ratio >= 0
    unit = np.full(len(rows), TINY)  # each part's own, since one wild row would swamp the others
    for part in blocks(len(codes)):
        np.maximum.at(unit, codes[part], np.abs(scores.residual[part]))

    def sums(power: int) -> Floats:
        def terms(part: slice) -> list[Floats]:
            units = unit[codes[part]]
            miss = scores.residual[part] / units
            square = miss * miss
            plain = [np.ones(len(miss)), miss, np.abs(miss), square, square * square]
            if has_ratio:
                amount = in_units(scores.predicted[part], units)
                plain += [amount, amount * miss, amount * amount]
            return plain if weights is None else [term * weights[part] ** power for term in plain]

        with np.errstate(all="ignore"):
            return sums_by(codes, len(rows), terms)

    # Means come from the sums by weight, and their errors from those by squared weight.
    once = sums(1)
    twice = once if weights is None else sums(2)
    effective = once[_ONE] ** 2 / np.maximum(twice[_ONE], TINY)
    counts, count = np.unique(np.rint(effective), return_inverse=True)
    t = np.where(counts > 1, t_quantile(np.maximum(counts - 1, 1)), np.nan)[count]
    t *= np.sqrt(effective / np.maximum(effective - 1, TINY))
    of_sign, of_size = [_widening(each, codes, rows) for each in dependence] or [1, 1]

    def estimate(top: int, bottom: int, squares: tuple[int, int, int]) -> tuple[Floats, Floats]:
        """A ratio of two sums. `squares` are top², top × bottom and bottom²."""
        base = np.where(once[bottom] > 0, once[bottom], np.nan)
        value = once[top] / base
        of_top, crossed, of_bottom = twice[list(squares)]
        scatter = np.maximum(of_top - 2 * value * crossed + value * value * of_bottom, 0)
        return value, t * (of_sign if top == _MISS else of_size) * np.sqrt(scatter) / base

    def positive(value: Floats, margin: Floats, power: float, unit: Floats | float) -> Estimate:
        ends = value, value * np.exp(-margin / np.maximum(value, TINY)), value + margin
        return Estimate(*(end**power * unit for end in ends))

    with np.errstate(all="ignore"):
        bias, margin = estimate(_MISS, _ONE, (_SQUARE, _MISS, _ONE))
        ratio = None
        if has_ratio:
            excess, leeway = estimate(_MISS, _AMOUNT, (_SQUARE, _AMOUNT_BY_MISS, _AMOUNT_SQUARED))
            ratio = positive(np.maximum(1 + excess, 0), leeway, 1, 1)
        mae = positive(*estimate(_SIZE, _ONE, (_SQUARE, _SIZE, _ONE)), 1, unit)
        rmse = positive(*estimate(_SQUARE, _ONE, (_FOURTH, _SQUARE, _ONE)), 0.5, unit)
        return ScoreTable(
            parts.take(range(len(rows))),
            rows,
            mae,
            Estimate(rmse.value, np.maximum(rmse.low, mae.low), np.maximum(rmse.high, mae.high)),
            Estimate(bias * unit, (bias - margin) * unit, (bias + margin) * unit),
            ratio,
        )
