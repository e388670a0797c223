"""How much of the error a correction from the table's own columns removes, out of sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from residlab.analysis.fit.gain import FOLDS, Gains
from residlab.analysis.slices.bins import Bins, GroupBins, RangeBins
from residlab.analysis.stats.arrays import TINY, mean, mean_by, sum_by
from residlab.analysis.stats.boosting import BINS, Fold, boost
from residlab.analysis.stats.distributions import t_quantile
from residlab.table import Floats, Ints

FEWEST_ROWS, FEWEST_INDEPENDENT_ROWS = 60, 15
# Folds are added until the corrections have learnt from this many rows in all.
TRAINING_BUDGET, MOST_TEST_ROWS = 16_000, 16_000
PATIENCE, PROGRESS = 2, 0.001  # trees without a gain of so much
NOTEWORTHY = 0.02  # less is "nothing more to gain"
RIDGE = 20  # rows at zero, added to each coefficient and level
MANY_AXES = 30  # with more, a bin's start stands for its centre, which spares a pass over each
COARSE, MOST_PAIRED, MOST_NAMED = 6, 8, 4
LEAST_NAMED = 0.25  # of what the first source holds

Cells = dict[tuple[Bins, ...], Ints]


@dataclass(frozen=True)
class Headroom:
    """Shares of the objective's metric, which is RMSE unless the model aims at something else."""

    gain: float
    by_findings: float
    # What holds the rest, most first. None stands for the prediction itself.
    sources: tuple[tuple[str | None, ...], ...]
    columns: tuple[str, ...] = ()  # those of the findings, and then those of the rest

    @property
    def is_noteworthy(self) -> bool:
        return self.gain >= NOTEWORTHY

    @property
    def has_rest(self) -> bool:
        """Whether enough lies beyond the findings to say where."""
        return bool(self.sources) and self.gain - self.by_findings >= max(NOTEWORTHY, self.gain / 7)

    @property
    def source_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for source in self.sources for name in source if name))


def find_headroom(gains: Gains, by_findings: Floats | None, least: float) -> Headroom | None:
    """The best of boosted trees, a linear model and their mean; no less than the findings buy."""
    sample = gains.sample
    if len(sample.rows) < FEWEST_ROWS:
        return None
    explained = max(0.0 if by_findings is None else gains.gain(by_findings), least)
    axes, folds = _one_view_each(gains.account.search.axes), _folds(gains)
    if gains.account.dependence.independent_rows < FEWEST_INDEPENDENT_ROWS:
        return Headroom(explained, explained, ()) if explained else None
    if not axes or not folds:
        return Headroom(explained, explained, ())
    tested = np.concatenate([fold.test for fold in folds])
    carrier = np.ones(len(sample.rows)) * sample.carrier(bool(gains.objective.power))
    values = gains.target(sample.prediction.coarse) / carrier
    weights = gains.weights * gains.precision * carrier**2
    weights = weights / max(weights.mean(), TINY)

    def gain(predicted: Floats) -> float:
        return float(gains.saved(predicted * carrier[tested], tested).sum())

    ranged = {axis.subject for axis in axes if isinstance(axis, RangeBins)}
    split = [axis for axis in axes if isinstance(axis, RangeBins) or axis.subject not in ranged]
    codes = np.array([_codes(axis, BINS) for axis in split], np.uint8)
    is_group = np.array([isinstance(axis, GroupBins) for axis in split])
    trees: Floats = np.zeros(len(tested))
    best, stale = 0.0, 0
    enough = PROGRESS * gains.loss_of(tested)
    for predicted in boost(codes, is_group, values, weights, folds):
        stale = 0 if gain(predicted) > best + enough else stale + 1
        trees, best = (predicted, gain(predicted)) if not stale else (trees, best)
        if stale == PATIENCE:
            break
    line = np.concatenate([_linear(axes, values, weights, fold) for fold in folds])
    correction = max(trees, line, (trees + line) / 2, key=gain) * carrier[tested]
    share = (
        gains.gain(correction, tested) - gains.leak
        if _is_evident(gains, correction, tested)
        else 0.0
    )
    if share <= explained:
        return Headroom(explained, explained, ())
    rest = correction if by_findings is None else correction - by_findings[tested]
    return Headroom(share, explained, _sources(axes, rest, gains.weights[tested], tested))


def _one_view_each(axes: Sequence[Bins]) -> list[Bins]:
    """Of a number, its ranges; and its values as labels only where there are too many to range."""
    ranged = {axis.subject for axis in axes if isinstance(axis, RangeBins)}
    return [a for a in axes if isinstance(a, RangeBins) or a.subject not in ranged or a.size > BINS]


def _folds(gains: Gains) -> list[Fold]:
    """Where the rows run in time, a correction learns only from earlier ones."""
    rng, sound = np.random.default_rng(0), gains.weights > 0
    is_forward = gains.sequence is not None and (
        gains.sample.rows.roles.is_backtest or any(e.between for e in gains.links)
    )
    fold = gains.stretches(FOLDS) if is_forward else gains.folds
    folds: list[Fold] = []
    for k in reversed(range(FOLDS)):
        train = np.flatnonzero(sound & (fold < k if is_forward else fold != k))
        test = np.flatnonzero(sound & (fold == k))
        if len(train) and len(test):
            train, test = rng.permutation(train)[:TRAINING_BUDGET], rng.permutation(test)
            folds.append(Fold(np.sort(train), np.sort(test[:MOST_TEST_ROWS])))
        if sum(len(each.train) for each in folds) >= TRAINING_BUDGET:
            break
    return folds


def _codes(axis: Bins, count: int) -> Ints:
    """In at most this many bins. Rare levels share the last, and so do missing values."""
    if axis.size <= count:
        merged = np.arange(axis.size)
    elif isinstance(axis, RangeBins):
        # Halfway between even shares and the bins as they are, which keep the tails apart.
        places = (axis.ranks + np.arange(axis.size - 1) / axis.size) / 2
        merged = np.append((places * (count - 1)).astype(np.intp), count - 1)
    else:
        merged = np.minimum(np.argsort(np.argsort(-axis.counts, kind="stable")), count - 1)
    return merged.astype(np.uint8).take(axis.codes)


def _linear(axes: Sequence[Bins], values: Floats, weights: Floats, fold: Fold) -> Floats:
    """Ridge regression on the numbers, and then shrunken means for each group."""
    rows, count = np.concatenate(fold), len(fold.train)
    # Single precision halves the time on wide tables, and the ridge keeps it safe.
    design = np.ones((1 + sum(isinstance(a, RangeBins) for a in axes), len(rows)), np.float32)
    for i, axis in enumerate((axis for axis in axes if isinstance(axis, RangeBins)), 1):
        centres = np.append(axis.place(axis.starts) if len(axes) > MANY_AXES else axis.centres, 0)
        centres -= mean(centres, axis.counts)
        design[i] = (centres / math.sqrt(mean(centres**2, axis.counts) + TINY))[axis.codes[rows]]
    weight, target = weights[fold.train], values[fold.train]
    root = design[:, :count] * np.sqrt(weight, dtype=np.float32)
    gram = root @ root.T + RIDGE * np.eye(len(design))
    slopes = np.linalg.solve(gram, design[:, :count] @ (weight * target).astype(np.float32))
    fit = (slopes.astype(np.float32) @ design).astype(float)
    for groups in (axis for axis in axes if isinstance(axis, GroupBins)):
        codes, left = groups.codes[rows], target - fit[:count]
        size, total = (sum_by(codes[:count], v, groups.size) for v in (weight, weight * left))
        noise, levels = float(weight @ left**2) / count, np.count_nonzero(size)
        signal = max(((total**2 / np.maximum(size, TINY)).sum() - noise * levels) / count, 0)
        fit += (signal * total / (signal * size + noise + TINY))[codes]
    return fit[count:]


def _is_evident(gains: Gains, correction: Floats, rows: Ints) -> bool:
    saved = np.zeros(len(gains.weights))
    saved[rows] = gains.saved(correction, rows)
    away = np.zeros(len(saved))
    away[rows] = saved[rows] - saved[rows].mean()
    # Rows that gain far more than the rest are what a correction is for, and are no doubt.
    away = np.minimum(away, -away.min())
    inflation = gains.sample.neighbours.measure(away).inflation()
    error = math.sqrt(away @ away * inflation.factor)
    return bool(saved.sum() > t_quantile(inflation.freedom) * error)


def _sources(
    axes: Sequence[Bins], rest: Floats, weights: Floats, rows: Ints
) -> tuple[tuple[str | None, ...], ...]:
    """Greedily, the columns and then the pairs whose groups' means explain most of the rest."""
    rest = rest - mean(rest, weights)
    total = max(float(weights @ rest**2), TINY)

    def explained(codes: Ints, values: Floats) -> float:
        fit = mean_by(codes, values, weights)
        by_chance = np.count_nonzero(fit) / len(codes) * float(weights @ values**2)
        return float(weights @ fit[codes] ** 2) - by_chance

    fine = {
        axis: (axis.codes if isinstance(axis, GroupBins) else _codes(axis, BINS // 2))[rows]
        for axis in axes
    }
    sizes = np.abs(rest) - mean(np.abs(rest), weights)
    leading = sorted(axes, key=lambda a: -explained(fine[a], rest) - explained(fine[a], sizes))
    coarse = {
        axis: _codes(axis, COARSE + 1)[rows].astype(np.intp) for axis in leading[:MOST_PAIRED]
    }
    singles: Cells = {(axis,): fine[axis] for axis in coarse}
    pairs: Cells = {
        (a, b): coarse[a] * (COARSE + 1) + coarse[b] for a, b in combinations(coarse, 2)
    }
    shares: dict[tuple[str | None, ...], float] = {}
    for cells in (singles, pairs):
        for source in islice(sorted(cells, key=lambda s: -explained(cells[s], rest)), MOST_PAIRED):
            names = tuple(dict.fromkeys(axis.along.column for axis in source))
            shares[names] = shares.get(names, 0) + explained(cells[source], rest) / total
            rest = rest - mean_by(cells[source], rest, weights)[cells[source]]
    ranked = sorted(shares, key=lambda names: -shares[names])[:MOST_NAMED]
    return tuple(names for names in ranked if shares[names] >= LEAST_NAMED * shares[ranked[0]] > 0)
