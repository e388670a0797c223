"""Tables that are already in memory: pandas, polars, pyarrow, and dicts of columns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.sheet import Cells, Sheet
from residlab.reading.values.dates import Dates
from residlab.reading.values.text import Text

Named = tuple[str, Cells]


def library_of(value: object) -> str:
    """Known by its type's module, so that polars and pyarrow need not be imported."""
    return type(value).__module__.partition(".")[0]


def is_table(value: object) -> bool:
    if library_of(value) == "polars":
        return hasattr(value, "collect_schema") or hasattr(value, "columns")
    return isinstance(value, pd.DataFrame | Mapping) or hasattr(value, "column_names")


def read_frame(table: Any) -> Sheet:
    if not is_table(table):
        raise InputError(
            f"The {type(table).__name__} given is not a table. Give a path or a DataFrame, "
            "or give arrays by name: actual=..., predicted=..."
        )
    if library_of(table) == "polars":
        table = table.lazy().collect()
        limits.check_columns(table.width)
        return Sheet.of((series.name, cells_of(series)) for series in table.get_columns())
    frame = as_pandas(table)
    columns = columns_of(frame)
    return Sheet.of([*columns, *index_columns(frame.index, {name for name, _ in columns})])


def as_pandas(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if not isinstance(table, Mapping):
        limits.check_columns(len(table.column_names))
        return table.to_pandas(date_as_object=False)
    shared_index(table)
    try:
        return pd.DataFrame(dict(table))
    except ValueError:
        raise InputError("The columns must be flat, and all of one length.") from None


def shared_index(values: Mapping[Any, Any]) -> pd.Index[Any] | None:
    """Rows pair by position, so pandas objects whose labels disagree are refused."""
    indexed = {k: v.index for k, v in values.items() if isinstance(v, pd.Series | pd.DataFrame)}
    first = next(iter(indexed), None)
    for key, index in indexed.items():
        if len(index) == len(indexed[first]) and not index.equals(indexed[first]):
            raise InputError(
                f"The indexes of {first} and {key} differ, so their rows may not correspond. "
                f"To pair by label, pass {key}.loc[{first}.index]. "
                "To pair by position, give both the same index, or pass .to_numpy()."
            )
    return indexed.get(first)


def columns_of(frame: pd.DataFrame) -> list[Named]:
    limits.check_columns(frame.shape[1])
    return [(name_of(label), cells_of(series)) for label, series in frame.items()]


def name_of(label: object) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def index_columns(index: pd.Index[Any], taken: set[str]) -> Iterator[Named]:
    """The levels of an index, unless it only counts the rows."""
    if index.names == [None] and index.equals(pd.RangeIndex(len(index))):
        return
    for level, label in enumerate(index.names):
        values = index.get_level_values(level)
        dated = isinstance(values, pd.DatetimeIndex | pd.PeriodIndex)
        unnamed = "date" if dated else f"level_{level}" if index.nlevels > 1 else "index"
        if (name := unnamed if label is None else name_of(label)) not in taken:
            yield name, cells_of(values)


def cells_of(values: Any) -> Cells:
    """One flat column. Numbers are shared with the caller and never written to."""
    if library_of(values) == "polars":
        return _polars_cells(values)
    series = values if isinstance(values, pd.Series) else pd.Series(values, copy=False)
    dtype = series.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return replace(Dates.of(pd.DatetimeIndex(series.dt.to_timestamp())), form="period")
    if dtype.kind == "M":
        return Dates.of(pd.DatetimeIndex(series))
    if dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
    if dtype.kind in "iu" and not series.hasnans:
        whole = np.asarray(series.to_numpy(getattr(dtype, "numpy_dtype", None)))
        if whole.dtype in (np.int32, np.int64):
            return whole
        if whole.max(initial=0) < 2**63:
            return whole.astype(np.int64)
    elif dtype == np.float64:
        return series.to_numpy()
    elif _fits_floats(series):
        return series.to_numpy(np.float64, na_value=np.nan)
    try:
        codes, labels = series.factorize()
    except TypeError, NotImplementedError:  # lists and arrays cannot be hashed
        codes, labels = pd.Series(map(_printed, series), dtype=object).factorize()
    categorical = isinstance(dtype, pd.CategoricalDtype)
    return Text(codes.astype(np.int32), list(map(str, labels.tolist())), categorical)


def _fits_floats(series: pd.Series[Any]) -> bool:
    if series.dtype.kind in "iu":
        return not (series.abs() > 2**53).any()
    of_objects = series.dtype == object and "float" in pd.api.types.infer_dtype(series)
    return series.dtype.kind == "f" or of_objects


def _printed(cell: Any) -> str | None:
    if cell is None or cell is pd.NA:
        return None
    return str(cell.tolist() if hasattr(cell, "tolist") else cell)


def _polars_cells(series: Any) -> Cells:
    if zone := getattr(series.dtype, "time_zone", None):
        return Dates.of(pd.DatetimeIndex(series.to_numpy(), tz="UTC").tz_convert(zone))
    exact = series.dtype.is_integer() and series.null_count()  # would become floats
    huge = "128" in str(series.dtype) or (exact and (series.abs() > 2**53).any())
    if series.dtype.is_nested() or huge:
        return cells_of(pd.Series(series.to_list(), dtype=object))
    return cells_of(series.to_numpy())
