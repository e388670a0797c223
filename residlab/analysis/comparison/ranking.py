"""Ranks the models of one table on the rows that they share."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from residlab.analysis.backtest.scales import rescaled, series_scales
from residlab.analysis.comparison.compare import out_of_sample
from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.judge import weigh
from residlab.analysis.comparison.overall import SCALED, contrast_metrics
from residlab.analysis.comparison.policy import FAR_OFF
from residlab.analysis.comparison.results import ModelChange, Pairing, Ranking
from residlab.analysis.fit.sample import even_draw
from residlab.analysis.metrics.values import Scores
from residlab.analysis.model import ModelResult
from residlab.analysis.parallel import for_each
from residlab.table import Floats, Mask, Model, Predictions, Table

FEWEST_ROWS = 0.5  # of the most that any model predicts, to be ranked
# Beyond this, groups are sought in a sample: they only annotate a ranking, which gates nothing.
MOST_SEARCHED = 25_000


def rank_models(
    table: Table, results: Sequence[ModelResult], tolerance: float
) -> tuple[Ranking, ...]:
    rankings = []
    for target in dict.fromkeys((result.actual, result.objective) for result in results):
        pairs = zip(table.models, results, strict=True)
        rivals = {
            result: replace(out_of_sample(table, model, result), bands=(), quantiles=())
            for model, result in pairs
            if (result.actual, result.objective) == target
        }
        if len(rivals) > 1:
            rankings.append(_Contest(table, rivals, tolerance).ranking())
    return tuple(rankings)


class _Contest:
    """The models of one target."""

    def __init__(self, table: Table, rivals: dict[ModelResult, Model], tolerance: float) -> None:
        self.table, self.rivals, self.tolerance = table, rivals, tolerance
        self.judged = {result: table.judged(model) for result, model in rivals.items()}
        most = max(result.rows_used for result in rivals)
        ranked = [result for result in rivals if result.rows_used >= FEWEST_ROWS * most]
        self.shared: Mask = np.logical_and.reduce([self.judged[result] for result in ranked])
        self.rows = {
            r: table.predictions(rivals[r], self.shared if self.shared.any() else self.judged[r])
            for r in ranked
        }
        self.scales = self._scales() if self.shared.any() else None

    def _scales(self) -> Floats | None:
        """One for each series of a back-test, from the models' mean so that it favours none."""
        first, *others = self.rows.values()
        if not first.roles.is_backtest:
            return None
        count = len(self.rows)
        consensus = sum((rows.predicted / count for rows in others), first.predicted / count)
        return series_scales(replace(first, predicted=consensus))

    def ranking(self) -> Ranking:
        metric = next(iter(self.rivals)).objective.loss
        losses = {result: self._loss(result, metric) for result in self.rows}
        demoted = [result for result in self.rows if _is_far_off(result)]
        demoted = demoted if len(demoted) < len(self.rows) else []
        best, *others = order = sorted(
            self.rivals, key=lambda r: (r not in losses, r in demoted, losses.get(r, math.inf))
        )
        every = int(np.logical_or.reduce(list(self.judged.values())).sum())
        return Ranking(
            models=tuple(order),
            metric=metric if self.scales is None else SCALED + metric,
            losses=tuple(losses[r] if losses.get(r, math.inf) < math.inf else None for r in order),
            shared_rows=int(self.shared.sum()),
            gaps=tuple(every - result.rows_used for result in order),
            demoted=tuple(demoted),
            contrasts=tuple(self._contrasts(best, others)),
        )

    def _is_as_scored(self, result: ModelResult, rows: Predictions) -> bool:
        """Whether the model's own metrics are those of these rows."""
        return len(rows) == result.rows_used and result.influence is None

    def _loss(self, result: ModelResult, metric: str) -> float:
        rows = self.rows[result]
        if self.scales is None and self._is_as_scored(result, rows):
            return result.metrics.values.get(metric, math.inf)
        loss = float(getattr(Scores.of(rescaled(rows, self.scales)), metric))
        return loss if math.isfinite(loss) else math.inf

    def _contrasts(self, best: ModelResult, others: list[ModelResult]) -> list[ModelChange]:
        alone = ComparedRows(self.rows[best], self.rows[best], paired=True).with_scales(self.scales)

        def contrast(result: ModelResult) -> ModelChange:
            if result in self.rows and self.shared.any():
                return self._contrast(best, result, alone.against(self.rows[result]))
            rows = self.judged[best] & self.judged[result]
            old, new = (self.table.predictions(self.rivals[r], rows) for r in (best, result))
            return self._contrast(best, result, ComparedRows(old, new, paired=True))

        return list(for_each(contrast, others, len(self.table)))

    def _contrast(self, best: ModelResult, result: ModelResult, sides: ComparedRows) -> ModelChange:
        count = len(sides.new)
        lost = int(np.count_nonzero(self.judged[best] & ~self.judged[result]))
        added = int(np.count_nonzero(self.judged[result] & ~self.judged[best]))
        pairing = Pairing("position", count, count, lost=lost, added=added)
        change = ModelChange(best, result, "same", (), pairing, self.tolerance)
        if not count:
            return change
        is_large = count > MOST_SEARCHED
        known = [
            r.metrics.values if self._is_as_scored(r, sides.new) else None for r in (best, result)
        ]
        metrics, correlated = contrast_metrics(sides, self.tolerance, known, not is_large)
        searched = sides.take(even_draw(sides.new, MOST_SEARCHED)) if is_large else sides
        change = replace(change, metrics=metrics, correlated=correlated)
        return weigh(change, sides, searched, self.table.by, [])


def _is_far_off(result: ModelResult) -> bool:
    """Squared error can favour predicting nothing for a sparse target."""
    metrics = result.metrics
    if result.objective.quantile is not None or metrics.undefined.get("ratio") == "negative":
        return False
    return not 1 / FAR_OFF < (metrics.get("ratio") or math.inf) < FAR_OFF
