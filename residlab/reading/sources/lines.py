"""The slow, careful reading of lines that are not all plain data rows."""

from __future__ import annotations

import csv
import io
import re

from residlab.reading import limits
from residlab.reading.sources.header import Row, filled
from residlab.reading.sources.layout import Layout
from residlab.reading.values.spelling import is_number
from residlab.reading.vocabulary import is_missing, mentions

# How SQL clients end their output.
_ROW_COUNT = re.compile(r"\(?\d+ rows?( selected| affected| in set \([\d.]+ sec\))?[.)]?\s*")


class BadLine(Exception):
    """A fault whose line is counted from the start of its block."""

    def __init__(self, line: int, complaint: str) -> None:
        self.line, self.complaint = line, complaint


class OpenQuote(BadLine):
    def __init__(self, line: int) -> None:
        super().__init__(line, "opens a quote that is not closed. Close it, or remove it.")


def data_lines(block: bytes, layout: Layout) -> bytes:
    """Only the data rows, each with as many fields as there are names."""
    dialect, width = layout.dialect, len(layout.names)
    not_data = {_essence(row) for row in (layout.header, *layout.above)}
    header = set(_essence(layout.header))
    first_cells = {row[0] for row in not_data}
    lines = list(io.StringIO(block.decode().replace("\ufeff", ""), newline=""))
    reader = dialect.reader(lines)
    kept, end = [], 0
    try:
        for row in reader:
            start, end = end, reader.line_num
            if (end - start > 1 or end == len(lines)) and not _closes(lines[start:end], layout):
                raise OpenQuote(start + 1)
            length = filled(row)
            if not length or (row[0].strip().lower() in first_cells and _essence(row) in not_data):
                continue
            if row[0].strip().lower() in header and set(_essence(row)) == header:
                raise BadLine(
                    start + 1, "repeats the header in another order. Keep to one order of columns."
                )
            if _ROW_COUNT.fullmatch(lines[start]):
                continue
            if _is_complete(row, layout) and length <= width and not _is_comment(row):
                kept.append(row if len(row) == width else (row + [""] * width)[:width])
            elif not _is_remark(row, width):
                raise BadLine(start + 1, _ragged(max(length, min(len(row), width)), layout))
    except csv.Error:
        raise limits.cell_too_long() from None
    written = io.StringIO()
    csv.writer(written, delimiter=dialect.separator, escapechar=dialect.escape).writerows(kept)
    return written.getvalue().encode()


def _is_complete(row: Row, layout: Layout) -> bool:
    if len(row) >= filled(layout.names):
        return True
    last = len(layout.names) - layout.optional - 1
    return last < len(row) and (is_number(row[last]) or is_missing(row[last]))


def _essence(row: Row) -> tuple[str, ...]:
    return tuple(cell.strip().lower() for cell in row[: filled(row)])


def _closes(lines: list[str], layout: Layout) -> bool:
    """A stray quote would swallow the rows that follow it."""
    try:
        list(layout.dialect.reader([*lines[:-1], lines[-1].rstrip()], strict=True))
    except csv.Error as error:
        return len(lines) == 1 and "end of data" not in str(error)
    return True


def _is_comment(row: Row) -> bool:
    return row[0].startswith("# ") and not any(map(is_number, row))


def _is_remark(row: Row, width: int) -> bool:
    """A comment, a footer or a short row of totals, as against a data row that is broken."""
    if row[0].startswith(("# ", "##", "//")):
        return True
    if len(row) >= width:
        return False
    cut_short = len(row) == 1 and " " not in row[0] and any(char.isalnum() for char in row[0])
    wordy = not any(map(is_number, row)) and (row[0].startswith("#") or not cut_short)
    return wordy or row[0].endswith(":") or mentions(row[0], "rows.total", "rows.statistic")


def _ragged(fields: int, layout: Layout) -> str:
    named = filled(layout.names)
    remedy = (
        f"Put quotes around cells that hold {layout.dialect.separator!r}."
        if fields > named
        else "Complete the row, or remove it."
    )
    return f"has {fields} field{'s' * (fields != 1)}, but the header has {named}. {remedy}"
