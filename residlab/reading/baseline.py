"""A table and its baseline, read with one set of options."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.assembly import read_table
from residlab.reading.sources.arrays import are_names
from residlab.reading.sources.fitted import from_model, is_model
from residlab.table import Table


def read_tables(source: Any, baseline: Any, options: Options) -> tuple[Table, Table | None]:
    table = read_table(source, options, compared=baseline is not None)
    if baseline is None:
        return table, None
    old = _read_baseline(baseline, source, options, table)
    for name, refusal in table.lacking.items():
        if name in old.lacking:
            raise InputError(refusal)
    return table, old


def _read_baseline(baseline: Any, source: Any, options: Options, new: Table) -> Table:
    try:
        if is_model(baseline):
            if options.features is not None and (is_model(source) or source is None):
                return read_table(baseline, replace(options, predicted=None), compared=True)
        elif _is_values(baseline, options.predicted):
            if is_model(source):
                source, options, _ = from_model(source, options)
            old = read_table(source, replace(options, predicted=baseline), compared=True)
            # Any bounds beside the values are the new model's, and so is the aim that they imply.
            aim = new.models[0].objective
            bare = (replace(m, bands=(), quantiles=(), objective=aim) for m in old.models)
            return replace(old, models=tuple(bare))
        # Options that hold arrays describe the new rows, not this table's.
        given = ("actual", "predicted", "sample_weight")
        arrays = [name for name in given if not are_names(getattr(options, name))]
        unset: dict[str, Any] = dict.fromkeys([*arrays, "features"])
        return read_table(baseline, replace(options, **unset), lenient=True)
    except InputError as error:
        raise InputError(f"In the baseline: {error}") from error


def _is_values(baseline: Any, predicted: Any) -> bool:
    """Bare predictions for the same rows, as opposed to a table of their own."""
    if isinstance(baseline, np.ndarray | list | tuple):
        return True
    if isinstance(baseline, dict | pd.DataFrame) and isinstance(predicted, dict | pd.DataFrame):
        return set(baseline) <= set(predicted)
    shape = getattr(baseline, "shape", ())
    return len(shape) == 1 or shape[1:] == (1,)
