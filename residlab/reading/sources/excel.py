"""Workbooks."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.roles.names import role_of
from residlab.reading.sheet import Cells, Sheet
from residlab.reading.sources.content import Stream, extra
from residlab.reading.sources.frames import cells_of
from residlab.reading.sources.header import Body, names_from
from residlab.reading.values.text import Style, Text
from residlab.table import Note

_HEAD_ROWS = 200


def read_workbook(stream: Stream) -> Sheet:
    """The first visible sheet that names both sides, or else the one with the most numbers."""
    calamine = extra("python_calamine", "excel")
    stream.seek(0)
    tables: dict[str, Sheet] = {}
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        for about in book.sheets_metadata:
            if about.visible == calamine.SheetVisibleEnum.Visible and (
                rows := _rows(book, about.name)
            ):
                tables[about.name] = _sheet(rows)
                if _promise(tables[about.name])[0]:
                    break
    except calamine.CalamineError:
        raise InputError(
            "The workbook is damaged or has a password. Save it again, or save it as CSV."
        ) from None
    if not tables:
        raise InputError("The workbook is empty, apart from any hidden sheets.")
    name = max(tables, key=lambda name: _promise(tables[name]))
    notes = [Note("worksheet", {"name": name})] if len(book.sheet_names) > 1 else []
    return tables[name].noting(*notes)


def _rows(book: Any, name: str) -> list[list[Any]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about merged cells, not used here
        rows = book.get_sheet_by_name(name).to_python()
    return [row for row in rows if row.count("") < len(row)]


def _sheet(rows: list[list[Any]]) -> Sheet:
    limits.check_columns(len(rows[0]))
    head = [[str(_tidy(cell, "")) for cell in row] for row in rows[:_HEAD_ROWS]]
    at = Body(head[len(head) // 2 :]).find_header(head)
    names = names_from(head[at], head[at - 1] if at else [], "")
    body = [row for row in rows[at + 1 :] if row not in rows[: at + 1]]
    columns = (pd.Series(list(map(_tidy, cells))) for cells in zip(*body, strict=True))
    named = [(n, _cells(c)) for n, c in zip(names, columns, strict=False) if n or c.count()]
    notes = (Note("lines_above", {"count": at}),) if at else ()
    return Sheet.of(named, typed_by_hand=True, notes=notes)


def _cells(column: pd.Series[Any]) -> Cells:
    """Numbers typed as text follow no file's custom: 1.234 beside 987 is over a thousand."""
    cells = cells_of(column)
    if isinstance(cells, Text) and pd.api.types.infer_dtype(column) == "string":
        return replace(cells, style=Style(separator=""))
    return cells


def _tidy(cell: Any, empty: str | None = None) -> Any:
    """A workbook holds every number as a float."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    return empty if cell == "" else cell


def _promise(sheet: Sheet) -> tuple[bool, int]:
    roles = {role_of(name).side for name in sheet.columns}
    numbers = sum(isinstance(cells, np.ndarray) for cells in sheet.columns.values())
    return {"actual", "predicted"} <= roles, numbers * len(sheet)
