"""Gradient-boosted trees on binned columns, for several folds at once.

LightGBM does this better, but takes longer to import than a small report takes to make, and
needs a system library on macOS. These few trees come close on tables of ordinary size.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from residlab.analysis.stats.arrays import TINY, sum_by
from residlab.table import Floats, Ints, Mask

BINS = 48
MOST_TREES, DEPTH, LEARNING_RATE = 20, 10, 0.3
FEWEST_IN_LEAF = 20  # rows of average weight
LEAST_GAIN = 2  # the χ² that a split must reach, which is low: held-out rows judge the result
MOST_COLUMNS = 14  # the most promising, in each fold
LEVEL_PRIOR = 10  # rows at zero, which keep a rare level from either end of the order


class Fold(NamedTuple):
    train: Ints
    test: Ints


def boost(
    codes: NDArray[np.uint8], is_group: Mask, values: Floats, weights: Floats, folds: Sequence[Fold]
) -> Iterator[Floats]:
    """After each tree, the predictions for each fold's test rows in turn.

    `codes` has a row for each column, below BINS. The weights have a mean of 1.
    """
    chosen = np.array([_promising(codes, is_group, values, weights, fold.train) for fold in folds])
    parts = [(k, getattr(fold, side)) for side in Fold._fields for k, fold in enumerate(folds)]
    table = np.concatenate([codes[np.ix_(chosen[k], rows)] for k, rows in parts], axis=1)
    root = np.concatenate([np.full(len(rows), k) for k, rows in parts])
    train = np.concatenate([fold.train for fold in folds])
    target, weight, trained = values[train], weights[train], slice(len(train))
    fit, every = np.zeros(len(root)), np.arange(len(root))
    for _ in range(MOST_TREES):
        left = target - fit[trained]
        pull, least = weight * left, LEAST_GAIN * float(weight @ (left * left)) / len(left)
        node, owner = root, np.arange(len(folds))
        growing = np.ones(len(folds), bool)
        for _ in range(DEPTH):
            rows = np.flatnonzero(growing[node[trained]])
            slot = (np.cumsum(growing) - 1)[node[rows]]
            columns = chosen[owner[growing]]
            sums = _histograms(table[:, rows], slot, len(columns), pull[rows], weight[rows])
            gain, best, sides = _best_splits(*sums, is_group[columns])
            split = gain > least
            if not split.any():
                break
            parents = np.flatnonzero(growing)[split]
            # A split node keeps its left side, and its right side becomes a new node.
            place, goes = np.zeros(len(owner), np.intp), np.arange(len(owner)).repeat(BINS)
            place[parents] = best[split]
            children = len(owner) + np.arange(len(parents))
            goes.reshape(-1, BINS)[parents] = np.where(
                sides[split], children[:, None], parents[:, None]
            )
            node = goes[node * BINS + table.ravel()[place[node] * len(node) + every]]
            owner = np.append(owner, owner[parents])
            growing = np.zeros(len(owner), bool)
            growing[parents] = growing[children] = True
        leaves = sum_by(node[trained], pull, len(owner))
        leaves /= np.maximum(sum_by(node[trained], weight, len(owner)), TINY)
        fit += LEARNING_RATE * leaves[node]
        yield fit[len(train) :].copy()


def _histograms(
    table: NDArray[np.uint8], slot: Ints, slots: int, pull: Floats, weight: Floats
) -> tuple[Floats, Floats]:
    """Weighted sums and weights, by node, column and bin."""
    sums = np.empty((2, slots, len(table), BINS))
    first = slot * BINS
    for i, column in enumerate(table):
        cells = first + column
        sums[0, :, i] = np.bincount(cells, pull, slots * BINS).reshape(slots, BINS)
        sums[1, :, i] = np.bincount(cells, weight, slots * BINS).reshape(slots, BINS)
    return sums[0], sums[1]


def _split_gains(totals: Floats, weights: Floats, is_group: Mask) -> tuple[Floats, Ints]:
    """Of cutting after each bin, with a group's levels put in order of their means."""
    order = np.tile(np.arange(BINS), (*is_group.shape, 1))
    if is_group.any():
        total, weight = totals[is_group], weights[is_group]
        centred = total - weight * (total.sum(1) / (weight.sum(1) + TINY))[:, None]
        order[is_group] = ranked = np.argsort(centred / (weight + LEVEL_PRIOR), axis=1)
        totals[is_group], weights[is_group] = (
            np.take_along_axis(v, ranked, 1) for v in (total, weight)
        )
    total, weight = totals.cumsum(axis=2), weights.cumsum(axis=2)
    all_total, all_weight = total[:, :1, -1:], weight[:, :1, -1:] + TINY
    other = all_weight - weight
    contrast = total - weight * (all_total / all_weight)
    is_allowed = np.minimum(weight, other) >= FEWEST_IN_LEAF
    return contrast * contrast * all_weight / (weight * other + 1) * is_allowed, order


def _best_splits(totals: Floats, weights: Floats, is_group: Mask) -> tuple[Floats, Ints, Mask]:
    """Each node's gain, its column, and the bins that go right."""
    gains, order = _split_gains(totals, weights, is_group)
    nodes = np.arange(len(gains))
    column, cut = np.divmod(gains.reshape(len(gains), -1).argmax(axis=1), BINS)
    goes_right = np.argsort(order[nodes, column], axis=1) > cut[:, None]
    return gains[nodes, column, cut], column, goes_right


def _promising(
    codes: NDArray[np.uint8], is_group: Mask, values: Floats, weights: Floats, rows: Ints
) -> Ints:
    if len(codes) <= MOST_COLUMNS:
        return np.arange(len(codes))
    weight = weights[rows]
    sums = _histograms(
        codes[:, rows], np.zeros(len(rows), np.intp), 1, weight * values[rows], weight
    )
    return np.argsort(-_split_gains(*sums, is_group[None])[0][0].max(axis=1))[:MOST_COLUMNS]
