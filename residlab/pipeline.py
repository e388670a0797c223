"""The one path from inputs to results, which the command and `diagnose` share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from residlab.analysis.backtest.actuals import SharedActuals
from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.model import ModelResult, analyse_model
from residlab.analysis.parallel import for_each
from residlab.options import Options
from residlab.reading import read_tables
from residlab.table import Table
from residlab.threads import one_blas_thread
lazy from residlab.analysis.comparison.compare import compare_tables
lazy from residlab.analysis.comparison.ranking import rank_models

Announce = Callable[[str], None]


@one_blas_thread
def examine(
    source: Any, baseline: Any, options: Options, announce: Announce = lambda step: None
) -> Diagnosis:
    """Read and analyse. The options apply to the baseline too."""
    announce("Reading the predictions")
    table, old = read_tables(source, baseline, options)
    results = _analyse(table, "model", announce)
    id_column = None if table.ids is None else table.ids.name
    diagnosis = Diagnosis(table.source, results, table.notes, id_column)
    if old is not None:
        old_results = _analyse(old, "baseline", announce)
        announce("Comparing with the baseline")
        comparison = compare_tables(table, old, results, old_results, options)
        diagnosis = replace(diagnosis, comparison=comparison)
    if len(results) == 1:
        return diagnosis
    announce("Comparing the models")
    return replace(diagnosis, rankings=rank_models(table, results, options.tolerance))


def _analyse(table: Table, kind: str, announce: Announce) -> tuple[ModelResult, ...]:
    results = []
    analysed = for_each(
        partial(analyse_model, table, shared=SharedActuals()), table.models, len(table)
    )
    for number in range(1, len(table.models) + 1):
        which = f"{kind} {number} of {len(table.models)}" if table.models[1:] else f"the {kind}"
        announce(f"Searching {len(table):,} rows of {which}")
        results.append(next(analysed))
    return tuple(results)
