"""One block of whole lines, through pandas' C parser."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from residlab.reading import limits
from residlab.reading.sources.content import Stream
from residlab.reading.sources.layout import Layout
from residlab.reading.sources.lines import BadLine, data_lines
from residlab.reading.sources.plan import MISSING, Plan
from residlab.reading.values.text import Text, byte_matrix
from residlab.table import Ints

Cells = np.typing.NDArray[Any] | Text
# A column is None when it was planned as numbers and holds something else.
Parsed = list[Cells | None]
_LONGEST_QUOTED_LINES = 200


def split(stream: Stream, start: int, size: int) -> Iterator[bytes]:
    """Blocks that end at a line end; outside quotes, if counting them can tell."""
    stream.seek(start)
    while block := stream.read(size):
        rest = stream.readline(limits.MAX_LINE)
        if len(rest) == limits.MAX_LINE:
            raise limits.cell_too_long()
        pieces = [block, rest]
        quotes = _count(block, '"') + rest.count(b'"')
        while quotes % 2 and len(pieces) < _LONGEST_QUOTED_LINES:
            pieces.append(stream.readline(limits.MAX_LINE))
            quotes += pieces[-1].count(b'"')
        yield b"".join(pieces)


def parse(block: bytes, layout: Layout, plan: Plan) -> Parsed:
    """Empty when the block holds no data rows."""
    block = block.replace(b"\0", b"") if b"\0" in block else block
    try:
        # pandas spends long on each missing word of each column, so few are tried first.
        columns = _read(block, layout, plan, plan.missing)
        if any(cells is None for cells in columns):
            columns = _read(block, layout, plan, MISSING)
    except pd.errors.ParserError:
        columns = []
    if not _is_plain(block, columns, layout):
        block = data_lines(block, layout)
        try:
            columns = _read(block, layout, plan, MISSING)
        except pd.errors.ParserError:
            raise BadLine(1, "starts lines that are not a table. Save it again as CSV.") from None
    whole = [i for i, cells in enumerate(columns) if _may_be_codes(cells)]
    if whole and _has_leading_zero(block, layout.dialect.separator):
        starts = _frame(block, plan, usecols=whole, dtype="S2", na_filter=False)
        for i in whole:
            first, second = byte_matrix(np.asarray(starts[i], "S2")).T
            if ((first == ord("0")) & (second >= ord("0")) & (second <= ord("9"))).any():
                columns[i] = None
    return columns


def _frame(block: bytes, plan: Plan, **options: Any) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(block), **plan.options, **options)


def _read(block: bytes, layout: Layout, plan: Plan, missing: frozenset[str]) -> Parsed:
    na_values = {i: () if i in plan.text else missing for i in range(len(layout.names))}
    try:
        frame = _frame(block, plan, dtype=plan.text, na_values=na_values)
    except pd.errors.EmptyDataError:
        return []
    columns: Parsed = []
    for i, (_, series) in enumerate(frame.items()):
        if i not in plan.text:
            columns.append(series.to_numpy() if series.dtype.kind in "if" else None)
            continue
        text = _text(series, plan.text[i])
        if text is None:
            again = _frame(block, plan, usecols=[i], dtype=object, na_filter=False)
            text = _labelled(*pd.factorize(again[i]))
        columns.append(text)
    return columns


def _text(series: pd.Series[Any], dtype: str) -> Text | None:
    """None when that dtype did not keep the cells as written."""
    if dtype == "category":
        categories = series.array.categories
        as_written = categories.inferred_type == "string"  # newer pandas turns 007 into 7
        return _labelled(series.array.codes, categories) if as_written else None
    packed = np.ascontiguousarray(series, dtype)
    return None if byte_matrix(packed)[:, -1].any() else Text.of_packed(packed)


def _labelled(codes: Ints, distinct: pd.Index[Any]) -> Text:
    labels = distinct.tolist()
    if max(map(len, labels), default=0) > limits.MAX_CELL:
        raise limits.cell_too_long()
    return Text(codes, labels)


def _is_plain(block: bytes, columns: Parsed, layout: Layout) -> bool:
    """Whether every line was a data row. pandas fills short rows without a word."""
    parsed = [cells for cells in columns if cells is not None]
    if len(columns) != len(layout.names) or len(parsed) < len(columns):
        return False
    rows, separator = len(parsed[0]), layout.dialect.separator
    quoted = b'"' in block
    if quoted and _count(block, "\n") + (not block.endswith(b"\n")) != rows:
        return False
    if all(isinstance(cells, Text) for cells in parsed):
        # No column of numbers is there to trip over a repeated header, a comment or a footer.
        name = max(layout.header, key=len).encode()
        if name in block or b"# " in block or b" rows" in block[-100:]:
            return False
    if not _has_gaps(parsed[-1]):
        return True
    outside_quotes = b"".join(block.split(b'"')[::2]) if quoted else block
    if separator == " " or _count(outside_quotes, separator) != rows * (len(columns) - 1):
        return False
    empty_row = rb'\n[ "%s]+\r?(?:\n|$)' % re.escape(separator).encode()
    return not (_has_gaps(parsed[0]) and re.search(empty_row, b"\n" + block))


def _count(block: bytes, char: str) -> int:
    if char.encode() not in block:
        return 0
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(char)))


def _has_gaps(cells: Cells) -> bool:
    if not isinstance(cells, Text):
        return cells.dtype.kind == "f" and bool(np.isnan(cells).any())
    if isinstance(cells.labels, list):
        return "" in cells.labels or bool((cells.codes < 0).any())
    return not byte_matrix(cells.packed())[:, 0].all()


def _may_be_codes(cells: Cells | None) -> bool:
    """Whether numbers may have lost leading zeros that the first rows did not show."""
    if cells is None or isinstance(cells, Text):
        return False
    if cells.dtype.kind == "f":
        return not (np.modf(cells[:50])[0] > 0).any()
    # A rising column has its smallest numbers, and so any zeros, in the first rows.
    return bool(cells.max() >= 10 and not (cells[1:] > cells[:-1]).all())


def _has_leading_zero(block: bytes, separator: str) -> bool:
    """Whether any field starts like 01067."""
    codes = np.frombuffer(block, np.uint8)
    before = codes[:-2]
    found = before == ord(separator)
    found |= before == ord("\n")
    if b'"' in block:
        found |= before == ord('"')
    found &= codes[1:-1] == ord("0")
    found &= codes[2:] - np.uint8(ord("0")) < 10
    return bool(found.any() or re.match(rb"0\d", block))
