"""A model's scores over all its rows, none of which waits for the search."""

import re
from dataclasses import dataclass

from residlab.analysis.backtest.actuals import Actuals
from residlab.analysis.backtest.forecast import Forecast, score_forecast
from residlab.analysis.metrics.bands import BandScore, QuantileScore, score_bands, score_quantiles
from residlab.analysis.metrics.splits import Folds, Splits, score_folds, score_splits
from residlab.analysis.metrics.summary import Metrics, measure
from residlab.analysis.metrics.tables import Partition, ScoreTable, dependence_of, score_table
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.dependence import Neighbours
from residlab.analysis.views.worst import largest_misses
from residlab.table import Floats, Ints, Mask, Model, Predictions, Table

LARGEST_MISSES = 500
_SEASONAL_NAIVE = re.compile(r"s(easonal)?[\W_]*naive", re.IGNORECASE)
_NAIVE = re.compile(r"naive|persistence", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Scoring:
    metrics: Metrics
    slices: tuple[ScoreTable, ...]
    splits: Splits | None
    folds: Folds | None
    forecast: Forecast | None
    bands: tuple[BandScore, ...]
    quantiles: tuple[QuantileScore, ...]


def score_model(
    table: Table,
    model: Model,
    judged: Mask,
    rows: Predictions,
    scores: Scores,
    scaled: Predictions,
    actuals: Actuals | None,
) -> tuple[Scoring, Neighbours, Ints]:
    """With the rows' neighbours and the positions of the largest misses, which others need too.

    `rows` are the `judged` ones, and `scaled` has each series on its own scale.
    """
    neighbours, largest = Neighbours(rows), largest_misses(rows, LARGEST_MISSES)
    forecast = None
    if actuals:
        forecast = score_forecast(actuals, rows, scores, scaled, _benchmark(table, model, judged))
    metrics = measure(scores, neighbours, largest, forecast.mase if forecast else None)
    dependence = dependence_of(scores, neighbours) if table.by else []
    scoring = Scoring(
        metrics,
        tuple(score_table(Partition.of(c.take(judged)), scores, dependence) for c in table.by),
        score_splits(table, model, metrics),
        score_folds(rows, scores),
        forecast,
        score_bands(rows, neighbours),
        score_quantiles(rows, neighbours),
    )
    return scoring, neighbours, largest


def _benchmark(table: Table, model: Model, judged: Mask) -> tuple[str, Floats] | None:
    """A seasonal naive forecast in the file, or else a plain one."""
    rivals = [m for m in table.models if m is not model and m.actual_name == model.actual_name]
    for pattern in (_SEASONAL_NAIVE, _NAIVE):
        if pattern.search(model.name):
            continue
        if rival := next((m for m in rivals if pattern.search(m.name)), None):
            return rival.name, rival.predicted[judged]
    return None
