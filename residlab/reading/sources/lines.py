"""The slow, careful reading of lines that are not all plain data rows."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain

import numpy as np

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.sources.content import CHUNK, Stream, blocks, scratch
from residlab.reading.sources.header import Row, filled
from residlab.reading.sources.layout import Layout
from residlab.reading.values.spelling import is_number
from residlab.reading.vocabulary import is_missing, mentions

# How SQL clients end their output.
_ROW_COUNT = re.compile(r"\(?\d+ rows?( selected| affected| in set \([\d.]+ sec\))?[.)]?\s*")


def data_lines(stream: Stream, layout: Layout, stack: ExitStack) -> Stream | None:
    """A copy with only the data rows under the header, each of full width; None if that is all."""
    start = layout.start
    for block in blocks(stream, start):
        if not _is_regular(block, layout):
            break
        start += len(block)
    else:
        return None
    copy, lines_before = scratch(stack), 0
    stream.seek(0)
    while block := stream.read(min(CHUNK, start - copy.tell())):
        copy.write(block)
        lines_before += block.count(b"\n")
    remaining = blocks(stream, start)
    for block in remaining:
        if _is_regular(block, layout):
            copy.write(block)
            lines_before += block.count(b"\n")
        else:
            lines: list[str] = []
            written, dialect = io.StringIO(), layout.dialect
            writer = csv.writer(written, delimiter=dialect.separator, escapechar=dialect.escape)
            writer.writerows(_rows(chain([block], remaining), lines, layout, lines_before))
            copy.write(written.getvalue().encode())
            lines_before += len(lines)
    return copy


def _is_regular(block: bytes, layout: Layout) -> bool:
    """Whether each line has all its fields, and none could be a header, a comment or empty."""
    separator = layout.dialect.separator
    codes = np.frombuffer(block.removesuffix(b"\n") + b"\n", np.uint8)
    ends, marks = codes == ord("\n"), codes == ord(separator)
    if b'"' in block:
        quoted = np.logical_xor.accumulate(codes == ord('"'))
        if (ends & quoted).any():
            return False
        marks &= ~quoted
    fields = np.diff(np.flatnonzero(ends[ends | marks]), prepend=-1)
    if separator == " " or (fields != len(layout.names)).any():
        return False
    not_data = {max(row, key=len).strip().encode() for row in (layout.header, *layout.above)}
    if any(sign in block for sign in (b"# ", b"\0", *not_data)) or b" rows" in block[-100:]:
        return False
    return not re.search(
        rb'\n[ "%s]*\r?\n' % re.escape(separator).encode(), b"\n" + codes.tobytes()
    )


def _rows(source: Iterator[bytes], lines: list[str], layout: Layout, before: int) -> Iterator[Row]:
    """The data rows of one block, and of the next while a quote is open. Fills `lines`."""
    width, header = len(layout.names), set(_essence(layout.header))
    not_data = {_essence(row) for row in (layout.header, *layout.above)}
    first_cells = {row[0] for row in not_data}

    def feed() -> Iterator[str]:
        for block in source:
            text = block.decode().replace("\ufeff", "").replace("\0", "")
            lines.extend(fresh := list(io.StringIO(text, newline="")))
            yield from fresh

    def refusal(complaint: str) -> InputError:
        return InputError(f"Line {before + start + 1:,} {complaint}")

    reader, end = layout.dialect.reader(feed()), 0
    while not lines or end < len(lines):
        try:
            row = next(reader, None)
        except csv.Error:
            raise limits.cell_too_long() from None
        if row is None:
            return
        start, end = end, reader.line_num
        if (end - start > 1 or end == len(lines)) and not _closes(lines[start:end], layout):
            raise refusal("opens a quote that is not closed. Close it, or remove it.")
        length, first = filled(row), row[0].strip().lower() if row else ""
        if (
            not length
            or (first in first_cells and _essence(row) in not_data)
            or _ROW_COUNT.fullmatch(lines[start])
        ):
            continue
        if first in header and set(_essence(row)) == header:
            raise refusal("repeats the header in another order. Keep to one order of columns.")
        if _is_complete(row, layout) and length <= width and not _is_comment(row):
            yield row if len(row) == width else (row + [""] * width)[:width]
        elif not _is_remark(row, width):
            raise refusal(_ragged(max(length, min(len(row), width)), layout))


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
