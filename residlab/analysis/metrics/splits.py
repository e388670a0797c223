"""Scores by split and by fold, and what a gap between them means."""

import math
from dataclasses import dataclass

import numpy as np

from residlab.analysis.metrics.summary import Metrics
from residlab.analysis.metrics.tables import Partition, ScoreTable, dependence_of, score_table
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.dependence import Neighbours
from residlab.table import Column, Floats, Mask, Model, Predictions, Table

OVERFITTED = 1.25  # held-out error over training error; any flexible model shows a little gap
ODD_FOLD = 1.4  # a fold's MAE against the others', either way
ODD_FOLD_SDS = 4  # of the other folds' scatter
FEWEST_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Splits:
    table: ScoreTable
    held_out: tuple[int, ...]  # the parts that give the verdict
    overfitting: float | None  # held-out MAE over training MAE, if that is surely large


@dataclass(frozen=True, eq=False)
class Folds:
    table: ScoreTable
    odd: int | None  # a part that is implausibly good or bad
    others: float  # the other folds' median MAE


def score_splits(table: Table, model: Model, metrics: Metrics) -> Splits | None:
    if table.roles.split is None:
        return None
    scored = table.scored(model)
    rows, parts = table.predictions(model, scored), Partition.of(table.roles.split.take(scored))
    scores = Scores.of(rows)
    held_out: Mask = np.zeros(len(rows), bool) if table.held_out is None else table.held_out[scored]
    overfitting = None
    if table.training is not None and table.training[scored].any() and held_out.any():
        side = Column("", "category", np.where(held_out, 1, np.where(table.training[scored], 0, 2)))
        mae = score_table(Partition.of(side), scores).mae
        if mae.value[1] > OVERFITTED * mae.value[0] and mae.low[1] > mae.high[0]:
            overfitting = mae.value[1] / mae.value[0] if mae.value[0] else math.inf
    by_split = score_table(parts, scores, dependence_of(scores, Neighbours(rows)))
    judged = tuple(np.unique(parts.codes[held_out]).tolist())
    for name in ("mae", "rmse", "bias", "ratio") if len(judged) == 1 else ():
        if (estimate := getattr(by_split, name)) and name in metrics.intervals:
            # These are the verdict's own rows, which must not have two intervals on one page.
            estimate.low[judged], estimate.high[judged] = metrics.intervals[name]
    return Splits(by_split, judged, overfitting)


def score_folds(rows: Predictions, scores: Scores) -> Folds | None:
    if rows.roles.fold is None:
        return None
    table = score_table(Partition.of(rows.roles.fold), scores)
    mae, usual = table.mae, float(np.median(table.mae.value))
    if len(table) < FEWEST_FOLDS or not usual:
        return Folds(table, None, usual)
    logs: Floats = np.log(np.maximum(mae.value / usual, 1e-9))
    odd = int(np.abs(logs).argmax())
    others = np.delete(logs, odd)
    apart, usual = abs(logs[odd] - np.median(others)), usual * math.exp(np.median(others))
    # Twice its interval, since the furthest of several folds was picked.
    is_sure = abs(mae.value[odd] - usual) >= mae.high[odd] - mae.low[odd]
    is_odd = is_sure and apart > max(math.log(ODD_FOLD), ODD_FOLD_SDS * others.std(ddof=1))
    return Folds(table, odd if is_odd else None, usual)
