"""Ranks the models of one table on the rows that they share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from residlab.analysis.backtest.scales import rescaled, series_scales
from residlab.analysis.comparison.compare import out_of_sample
from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.judge import judge
from residlab.analysis.comparison.overall import SCALED
from residlab.analysis.comparison.results import ModelChange, Pairing, Ranking
from residlab.analysis.metrics.values import Scores
from residlab.analysis.model import ModelResult
from residlab.analysis.parallel import for_each
from residlab.table import Model, Table

FEWEST_ROWS = 0.5  # of the most that any model predicts, to be ranked
# Squared error can favour predicting nothing for a sparse target. A model whose total is off by
# more than this many times ranks after those whose total is not.
FAR_OFF = 2.0


def rank_models(
    table: Table, results: Sequence[ModelResult], tolerance: float
) -> tuple[Ranking, ...]:
    rankings = []
    for target in dict.fromkeys((result.actual, result.objective) for result in results):
        pairs = zip(table.models, results, strict=True)
        rivals = {
            r: out_of_sample(table, m, r) for m, r in pairs if (r.actual, r.objective) == target
        }
        if len(rivals) > 1:
            rankings.append(_rank(table, rivals, tolerance))
    return tuple(rankings)


def _rank(table: Table, rivals: dict[ModelResult, Model], tolerance: float) -> Ranking:
    judged = {result: table.judged(model) for result, model in rivals.items()}
    most = max(result.rows_used for result in rivals)
    ranked = [result for result in rivals if result.rows_used >= FEWEST_ROWS * most]
    shared = np.logical_and.reduce([judged[result] for result in ranked])
    rows = {r: table.predictions(rivals[r], shared if shared.any() else judged[r]) for r in ranked}
    first = rows[ranked[0]]
    scales = None
    if first.roles.is_backtest and shared.any():
        consensus = sum(each.predicted / len(rows) for each in rows.values())
        scales = series_scales(replace(first, predicted=consensus))  # type: ignore[arg-type]
    metric = first.objective.loss
    losses = {r: getattr(Scores.of(rescaled(each, scales)), metric) for r, each in rows.items()}
    demoted = [result for result in ranked if _is_far_off(result)]
    demoted = demoted if len(demoted) < len(ranked) else []
    best, *others = order = sorted(
        rivals,
        key=lambda r: (r not in losses, r in demoted, np.nan_to_num(losses.get(r, 0), nan=np.inf)),
    )

    def against_best(result: ModelResult) -> ModelChange:
        both = judged[best] & judged[result]
        old, new = (table.predictions(rivals[each], both) for each in (best, result))
        count = len(new)
        pairing = Pairing(
            "position", count, count, lost=best.rows_used - count, added=result.rows_used - count
        )
        return judge(
            best,
            result,
            pairing,
            ComparedRows(old, new, paired=True),
            table.by,
            tolerance,
            rivals=True,
        )

    every = int(np.logical_or.reduce(list(judged.values())).sum())
    return Ranking(
        models=tuple(order),
        metric=metric if scales is None else SCALED + metric,
        losses=tuple(losses[r] if math.isfinite(losses.get(r, math.nan)) else None for r in order),
        shared_rows=int(shared.sum()),
        gaps=tuple(every - result.rows_used for result in order),
        demoted=tuple(demoted),
        contrasts=tuple(for_each(against_best, others, len(table))),
    )


def _is_far_off(result: ModelResult) -> bool:
    metrics = result.metrics
    if result.objective.quantile is not None or metrics.undefined.get("ratio") == "negative":
        return False
    return not 1 / FAR_OFF < (metrics.get("ratio") or math.inf) < FAR_OFF
