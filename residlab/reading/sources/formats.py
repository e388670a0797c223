"""JSON, Excel and Parquet."""

from __future__ import annotations

import codecs
import csv
import importlib
import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.roles.names import role_of
from residlab.reading.sheet import Sheet
from residlab.reading.sources.content import Stream
from residlab.reading.sources.delimited import read_delimited
from residlab.reading.sources.frames import read_frame
from residlab.table import Note

_JSON_BLOCK = 8 << 20


def _extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {extra.title()} needs a package that is not installed. "
            f'Run: pip install "residlab[{extra}]"'
        ) from None


def read_json(stream: Stream) -> Sheet:
    """JSON Lines, a list of records, or an object of columns."""
    stream.seek(0)
    first = next(line for line in stream if _holds_json(line)).strip().removeprefix(codecs.BOM_UTF8)
    more = bool(stream.read(1 << 12).strip())
    stream.seek(0)
    if first.startswith(b"{") and first.rstrip(b",").endswith(b"}") and more:
        parts, lines_before = [], 0
        while lines := stream.readlines(_JSON_BLOCK):
            parts.append(_frame(_records(lines, lines_before)))
            lines_before += len(lines)
        return read_frame(pd.concat(parts, ignore_index=True))
    document = _loaded(stream.read(), 0)
    if isinstance(document, list):
        return read_frame(_frame(document))
    if "columns" in document and "data" in document:  # pandas' "split" form
        return read_frame(pd.DataFrame(document["data"], columns=document["columns"]))
    lists = [value for value in document.values() if isinstance(value, list)]
    if len(lists) == 1 and lists[0] and isinstance(lists[0][0], dict):
        return read_frame(_frame(lists[0]))
    if all(isinstance(value, dict) for value in document.values()):
        if all(key[:1].isdigit() for key in document):  # pandas' "index" form
            return read_frame(_frame(list(document.values())))
        return read_frame(pd.DataFrame(document).reset_index(drop=True))
    return read_frame(_columns(document, max(map(len, lists))) if lists else _frame([document]))


def _columns(document: dict[str, Any], rows: int) -> dict[str, Any]:
    """Without the settings and scores saved beside them."""
    return {
        name: value
        for name, value in document.items()
        if isinstance(value, list) and (len(value) == rows or role_of(name).side)
    }


def _holds_json(line: bytes) -> bool:
    return line.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in b"#/`"


def _records(lines: list[bytes], lines_before: int) -> list[Any]:
    try:
        return json.loads(b"[%s]" % b",".join(x for x in lines if _holds_json(x)))
    except (json.JSONDecodeError, RecursionError):
        numbered = enumerate(lines, lines_before)
        return [_loaded(line.rstrip(), at) for at, line in numbered if _holds_json(line)]


def _loaded(text: bytes, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        line = lines_before + getattr(error, "lineno", 1)
        raise InputError(f"Line {line:,} is not valid JSON. Mend it, or remove it.") from None


def _frame(records: list[Any]) -> pd.DataFrame:
    if not all(isinstance(record, dict) for record in records):
        raise InputError('Each JSON record must be an object, such as {"actual": 1, "pred": 2}.')
    limits.check_columns(len(set().union(*records)))
    nested = records and any(isinstance(value, dict) for value in records[0].values())
    return pd.json_normalize(records) if nested else pd.DataFrame(records)


def read_workbook(stream: Stream) -> Sheet:
    """The first sheet that looks like predictions. Its cells take the same path as a CSV's."""
    calamine = _extra("python_calamine", "excel")
    stream.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        tables: dict[str, Sheet] = {}
        refusals = []
        for name in book.sheet_names:
            try:
                tables[name] = _read_worksheet(book, name)
            except InputError as refusal:
                refusals.append(refusal)
                continue
            if _promise(tables[name])[0]:
                break
    except calamine.CalamineError:
        raise InputError(
            "The workbook is damaged or has a password. Save it again, or save it as CSV."
        ) from None
    if not tables:
        raise refusals[0] if refusals else InputError("The workbook is empty.")
    name = max(tables, key=lambda name: _promise(tables[name]))
    notes = [Note("worksheet", {"name": name})] if len(book.sheet_names) > 1 else []
    return tables[name].noting(*notes)


def _read_worksheet(book: Any, name: str) -> Sheet:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about merged cells, not used here
        rows = book.get_sheet_by_name(name).to_python()
    text = io.StringIO("sep=,\n")
    text.seek(0, io.SEEK_END)
    csv.writer(text).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return read_delimited(io.BytesIO(text.getvalue().encode()))


def _promise(sheet: Sheet) -> tuple[bool, int]:
    roles = {role_of(name).side for name in sheet.columns}
    numbers = sum(isinstance(cells, np.ndarray) for cells in sheet.columns.values())
    return {"actual", "predicted"} <= roles, numbers * len(sheet)


def read_parquet(source: Path | Stream) -> Sheet:
    """One file, or a folder of parts with any partitions as columns."""
    arrow, parquet = _extra("pyarrow", "parquet"), _extra("pyarrow.parquet", "parquet")
    try:
        if isinstance(source, Path):
            dataset = parquet.ParquetDataset(source)
            footers = [fragment.metadata for fragment in dataset.fragments]
            size = sum(Path(file).stat().st_size for file in dataset.files)
        else:
            dataset = parquet.ParquetFile(source)
            footers, size = [dataset.metadata], source.seek(0, io.SEEK_END)
        limits.check_columns(max(footer.num_columns for footer in footers))
        limits.check_unpacked(sum(footer.num_rows * footer.num_columns for footer in footers), size)
        return read_frame(dataset.read())
    except (arrow.ArrowException, OSError):
        raise InputError(
            "The Parquet data is damaged, or mixed with other files. Write it again."
        ) from None
