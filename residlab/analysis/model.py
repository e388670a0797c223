"""Everything that analysis has to say about a table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from residlab.analysis.findings import Patterns
from residlab.analysis.metrics import Metrics, measure
from residlab.analysis.patterns import find_patterns
from residlab.analysis.views import Views, make_views
from residlab.table import Model, Note, Table

if TYPE_CHECKING:
    from residlab.analysis.comparison import Comparison


@dataclass(frozen=True, eq=False)
class ModelResult:
    name: str
    actual: str  # the two columns' names
    predicted: str
    rows_read: int
    rows_used: int
    metrics: Metrics
    patterns: Patterns
    views: Views
    actual_inferred: bool = False


@dataclass(frozen=True, eq=False)
class Diagnosis:
    source: str
    models: tuple[ModelResult, ...]
    notes: tuple[Note, ...]
    id_column: str | None
    comparison: Comparison | None = None  # with a baseline
    contrasts: tuple[Comparison, ...] = ()  # between the models of one table


def analyse_model(table: Table, model: Model) -> ModelResult:
    predictions = table.predictions(model)
    patterns = find_patterns(predictions)
    return ModelResult(
        name=model.name,
        actual=model.actual_name,
        predicted=model.predicted_name,
        rows_read=len(table),
        rows_used=len(predictions),
        metrics=measure(predictions.actual, predictions.predicted, patterns.correlation),
        patterns=patterns,
        views=make_views(predictions, patterns),
        actual_inferred=model.actual_inferred,
    )
