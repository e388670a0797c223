"""Actual and predicted values given as arrays, paired by position."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading import limits
from residlab.reading.messages import listed
from residlab.reading.sheet import Cells, Sheet
from residlab.reading.sources import frames
from residlab.reading.sources.frames import Named


def are_names(value: Any) -> bool:
    """Whether an argument names columns, as against holding values."""
    if isinstance(value, list | tuple | pd.Index):
        return all(isinstance(item, str) for item in value)
    return value is None or isinstance(value, str | int)


def with_arrays(sheet: Sheet | None, source: Any, options: Options) -> tuple[Sheet, Options]:
    """A sheet that holds the options' arrays too, and options that name them instead."""
    given = {"actual": options.actual, "predicted": options.predicted}
    predicted, features = options.predicted, options.features
    if sheet is None and any(v is None or isinstance(v, str) for v in given.values()):
        raise InputError(
            "Give a file or a DataFrame, or else arrays for both actual= and predicted=."
        )
    arrays = {role: value for role, value in given.items() if sheet is None or not are_names(value)}
    if not are_names(options.sample_weight):
        arrays["sample_weight"] = options.sample_weight
    if sheet is not None and not arrays and features is None:
        return sheet, options
    members = predicted if isinstance(predicted, Mapping) else {}
    index = frames.shared_index(
        {"frame": source, **arrays, "features": features}
        | {f"predicted[{key!r}]": value for key, value in members.items()}
    )
    groups = {role: _columns(value, role) for role, value in arrays.items()}
    if set(given) <= set(groups):
        _match_outputs(groups, [frames.is_table(value) for value in given.values()])
    if len(weights := groups.get("sample_weight", [])) > 1:
        raise InputError("sample_weight= must have one value for each row.")
    if weights:
        groups["sample_weight"] = [("sample_weight", weights[0][1])]
    others = [] if sheet is None else list(sheet.columns.items())
    others += [] if features is None else _columns(features, "x")
    lengths = {(role, len(cells)) for role, group in groups.items() for _, cells in group}
    lengths |= {("the other columns", len(cells)) for _, cells in others}
    if len({length for _, length in lengths}) > 1:
        counts = ", ".join(f"{length:,} in {role}" for role, length in sorted(lengths))
        raise InputError(f"The numbers of rows differ: {counts}. Give one value for each row.")
    named = [column for group in groups.values() for column in group]
    taken = dict(named)
    named += [
        (f"{name} (feature)" if name in taken else name, cells)
        for name, cells in others
        if not _are_same(cells, taken.get(name))
    ]
    if index is not None and sheet is None:
        named += frames.index_columns(index, {name for name, _ in named})
    names: dict[str, Any] = {role: [name for name, _ in group] for role, group in groups.items()}
    whole = Sheet.of(named)
    if sheet is not None:
        whole = replace(sheet, columns=whole.columns, repeats=sheet.repeats | whole.repeats)
    return whole, replace(options, **names)


def _are_same(one: Cells, other: Cells | None) -> bool:
    if not isinstance(one, np.ndarray) or not isinstance(other, np.ndarray):
        return False
    return pd.Index(one).equals(pd.Index(other))


def _columns(value: Any, role: str) -> list[Named]:
    if isinstance(value, Mapping):
        columns = [(str(key), _columns(member, role)) for key, member in value.items()]
        if any(len(group) != 1 for _, group in columns):
            raise InputError("Each entry of a dict must be one flat array.")
        return [(key, group[0][1]) for key, group in columns]
    if frames.is_table(value):
        if frames.library_of(value) == "polars":
            return list(frames.read_frame(value).columns.items())
        return frames.columns_of(frames.as_pandas(value))
    if isinstance(value, pd.Series | pd.Index) or frames.library_of(value) == "polars":
        name = value.name if isinstance(value.name, str) and value.name.strip() else role
        return [(name.strip(), frames.cells_of(value))]
    array = _array(value, "features" if role == "x" else role)
    if array.shape[1] == 1 and role != "x":
        return [(role, frames.cells_of(array[:, 0]))]
    limits.check_columns(array.shape[1])
    return [(f"{role}{i}", frames.cells_of(column)) for i, column in enumerate(array.T)]


def _array(value: Any, role: str) -> np.ndarray[Any, Any]:
    """As rows by columns."""
    if hasattr(value, "detach"):  # a tensor, perhaps on another device
        value = value.detach().cpu()
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    try:
        array = np.asarray(value)
    except TypeError, ValueError:
        array = np.empty(())
    if array.ndim == 0 or sum(size > 1 for size in array.shape[1:]) > 1 or array.dtype.names:
        raise InputError(
            f"{role}= must be a dense array with one value, or one row of values, "
            "for each prediction."
        )
    if not array.size:
        raise InputError(f"{role}= is empty. It needs a value for each prediction.")
    return array.reshape(len(array), -1)


def _match_outputs(groups: dict[str, list[Named]], labelled: list[bool]) -> None:
    """Pair outputs by name where both sides have the same names, and keep the names apart."""
    actual, predicted = groups["actual"], groups["predicted"]
    truths = [name for name, _ in actual]
    if all(labelled) and sorted(truths) == sorted(name for name, _ in predicted):
        predicted = sorted(predicted, key=lambda column: truths.index(column[0]))
    if not actual or not predicted or len(actual) not in (1, len(predicted)):
        raise InputError(
            f"actual= has {len(actual)} columns ({listed(truths)}) and predicted= has "
            f"{len(predicted)}. Give one actual column, or one for each predicted column."
        )
    groups["predicted"] = [(f"{n} (predicted)" if n in truths else n, c) for n, c in predicted]
