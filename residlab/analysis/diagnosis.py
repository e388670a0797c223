"""All that a report is made from."""

from dataclasses import dataclass

from residlab.analysis.comparison.results import Comparison, Ranking
from residlab.analysis.model import ModelResult
from residlab.table import Note


@dataclass(frozen=True, eq=False)
class Diagnosis:
    source: str
    models: tuple[ModelResult, ...]
    notes: tuple[Note, ...]
    id_column: str | None
    comparison: Comparison | None = None  # with a baseline
    rankings: tuple[Ranking, ...] = ()  # one for each target that has several models

    def best_first(self) -> list[ModelResult]:
        """Target by target."""
        ranked = {model: ranking.models for ranking in self.rankings for model in ranking.models}
        return list(dict.fromkeys(m for model in self.models for m in ranked.get(model, [model])))
