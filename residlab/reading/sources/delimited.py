"""A text table, parsed by pandas. Only a file that shows signs of trouble is read line by line."""

import io
import re
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.sheet import Cells, Sheet, cell_text
from residlab.reading.sources.content import Stream, blocks
from residlab.reading.sources.layout import Layout, find_layout
from residlab.reading.sources.lines import data_lines
from residlab.reading.values.shapes import shape_of
from residlab.reading.values.spelling import spelling
from residlab.reading.values.text import Style, Text, byte_matrix, padded
from residlab.reading.vocabulary import as_written
from residlab.table import Note

_MISSING = frozenset(("", *as_written("cells.missing")))
_NO_MARK = "\x01"  # so that a mark further down leaves its column as text
_LEADING_ZERO = re.compile(r"^0\d+$", re.MULTILINE)
_WIDEST_BYTES = 48  # pandas fills bytes fastest, but each cell takes the room of the longest


def read_delimited(stream: Stream, stack: ExitStack) -> Sheet:
    layout = find_layout(stream)
    parser = _Parser(stream, layout)
    columns = parser.columns()
    if not _is_plain(columns, layout) and (tidied := data_lines(stream, layout, stack)):
        parser.stream = tidied
        columns = parser.columns()
    if not columns:
        raise InputError("The file has a header but no rows. It needs a row for each prediction.")
    cells = parser.completed(columns)
    if len(cells) == 1 and any(mark in layout.names[0] for mark in ",;\t"):
        # A spreadsheet that expects another separator puts each whole line in one cell.
        lines = [layout.names[0], *(cell_text(cells[0], row) for row in range(len(cells[0])))]
        inner = io.BytesIO("\n".join(lines).encode())
        if len(find_layout(inner).names) > 1:
            return read_delimited(inner, stack)
    named = []
    for at, (name, column) in enumerate(zip(layout.names, cells, strict=True)):
        if not name and _is_empty(column):
            continue  # a separator ends or starts each line
        if not name and at >= len(layout.header):
            row = next(row for row in range(len(column)) if cell_text(column, row))
            raise InputError(
                f"Data row {row + 1:,} has more fields than the header's {len(layout.header)}. "
                f"Put quotes around cells that hold {layout.dialect.separator!r}."
            )
        named.append((name, column))
    notes = (Note("lines_above", {"count": len(layout.above)}),) if layout.above else ()
    return Sheet.of(named, typed_by_hand=True, decimals=parser.decimals, notes=notes)


class _Parser:
    """Judges from the first rows which columns pandas can take as numbers."""

    def __init__(self, stream: Stream, layout: Layout) -> None:
        self.stream, self.layout = stream, layout
        separator = layout.dialect.separator
        rows = [row for row in layout.sample if row != layout.header]
        sampled: list[Sequence[str]] = [*zip(*rows, strict=True)] or [()] * len(layout.names)
        joined = ["\n".join(cell for cell in cells if cell not in _MISSING) for cells in sampled]
        shapes = [set(shape_of(cells).split("\n")) for cells in joined]
        marks = set().union(*map(_proved_marks, shapes, joined, strict=True))
        self.style = Style(separator, marks.pop() if len(marks) == 1 else "")
        # Where nothing settles the mark, 1.234 may be a thousand; the whole column must decide.
        mark = self.style.decimal or ("." if separator == "," else _NO_MARK)
        self.mark = _NO_MARK if mark == separator else mark
        point = re.escape(self.mark)
        plain = re.compile(rf"[-+]?(0{{1,15}}|0*{point}0+|0+{point})([eE][-+]?0+)? *")
        # pandas spends long on each word for a missing number, so it gets the likely ones.
        self.missing = {"", "NA", "NaN", "nan", "null", "NULL", "#N/A"}.union(
            *(_MISSING.intersection(cells) for cells in sampled)
        )
        self.is_padded = _is_padded(stream, layout)
        self.text: dict[int, Any] = {}
        self.decimals = {}
        for i, cells in enumerate(joined):
            if not all(map(plain.fullmatch, shapes[i])) or _LEADING_ZERO.search(cells):
                width = padded(max(len(cell.encode()) for cell in ("", *sampled[i])) + 3)
                self.text[i] = f"S{width}" if width <= _WIDEST_BYTES else str
            elif whole := re.search(r"\.(0+)$", cells, re.MULTILINE):
                self.decimals[layout.names[i]] = len(whole[1])

    def columns(self) -> list[Cells | None]:
        """None for one that is not what its first rows promised; no columns if the rows clash."""
        numeric = {i: self.missing for i in range(len(self.layout.names)) if i not in self.text}
        try:
            frame = self._frame(dtype=self.text, na_values=numeric)
        except pd.errors.ParserError, pd.errors.EmptyDataError:
            return []
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(self._cells, *zip(*frame.items(), strict=True)))

    def completed(self, columns: list[Cells | None]) -> list[Cells]:
        """With the columns that were misjudged, or lost leading zeros, read again as text."""
        again = [i for i, cells in enumerate(columns) if cells is None]
        whole = [i for i, cells in enumerate(columns) if _may_be_codes(cells)]
        if whole and any(map(self._has_leading_zero, blocks(self.stream, self.layout.start))):
            for i, starts in self._frame(usecols=whole, dtype="S2", na_filter=False).items():
                first, second = byte_matrix(np.asarray(starts, "S2")).T
                zeros = (first == ord("0")) & (second - np.uint8(ord("0")) < 10)
                again += [int(str(i))] if zeros.any() else []
        texts = self._frame(usecols=again, dtype=str, na_filter=False) if again else pd.DataFrame()
        return [
            self._labelled(texts[i]) if i in again or cells is None else cells
            for i, cells in enumerate(columns)
        ]

    def _frame(self, **options: Any) -> pd.DataFrame:
        source: Any = self.stream
        source.seek(self.layout.start)
        # pandas parses on several cores only when it opens the file itself.
        if isinstance(source, io.BufferedReader) and self.layout.header_is_first_line:
            source, options["skiprows"] = source.name, 1
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            return pd.read_csv(
                source,
                sep=self.layout.dialect.separator,
                escapechar=self.layout.dialect.escape,
                decimal=self.mark,
                skipinitialspace=self.is_padded,
                header=None,
                keep_default_na=False,
                compression=None,
                **options,
            )

    def _cells(self, i: int, series: pd.Series[Any]) -> Cells | None:
        if i not in self.text:
            return _narrowed(series.to_numpy()) if series.dtype.kind in "if" else None
        if (dtype := self.text[i]) is str:
            return self._labelled(series)
        packed = np.ascontiguousarray(series, dtype)
        cut_short = byte_matrix(packed)[:, -1].any()
        return None if cut_short else replace(Text.of_packed(packed), style=self.style)

    def _labelled(self, series: pd.Series[Any]) -> Text:
        codes, distinct = series.factorize()
        labels: list[Any] = distinct.tolist()
        if max(map(len, labels), default=0) > limits.MAX_CELL:
            raise limits.cell_too_long()
        return Text(codes.astype(np.int32), labels, style=self.style)

    def _has_leading_zero(self, block: bytes) -> bool:
        """Whether any field starts like 01067."""
        codes = np.frombuffer(b"\n" + block, np.uint8)
        before = codes[:-2]
        found = (before == ord(self.style.separator)) | (before == ord("\n")) | (before == ord('"'))
        found &= codes[1:-1] == ord("0")
        found &= codes[2:] - np.uint8(ord("0")) < 10
        return bool(found.any())


def _is_padded(stream: Stream, layout: Layout) -> bool:
    """Whether pandas must skip spaces before cells, which halves its speed.

    A stray one further down is stripped later, unless it hides a cell's opening quote.
    """
    separator, parts = layout.dialect.separator.encode(), blocks(stream, layout.start)
    head = next(parts, b"")
    if separator == b" " or separator + b" " in head or b' "' in head:
        return True
    return any(b'"' in block and b' "' in block for block in parts)


def _proved_marks(shapes: set[str], cells: str) -> set[str]:
    spellings = [spelling(shape) for shape in shapes]
    if not all(spellings):
        return set()
    after_zero = re.search(r"^-?0([.,])\d", cells, re.MULTILINE)
    proved = {spelled.decimal for spelled in spellings if spelled}
    return (proved | {after_zero[1] if after_zero else ""}) - {""}


def _narrowed(values: np.typing.NDArray[Any]) -> np.typing.NDArray[Any]:
    small = values.dtype.kind == "i" and values.min() > -(2**31) and values.max() < 2**31 - 1
    return values.astype(np.int32) if small else values


def _is_plain(columns: list[Cells | None], layout: Layout) -> bool:
    """Whether every line was surely a data row. pandas fills short rows without a word."""
    if len(columns) != len(layout.names) or any(cells is None for cells in columns):
        return False
    texts = [cells for cells in columns if isinstance(cells, Text)]
    # A column of numbers trips over a repeated header, a comment or a footer.
    if len(texts) == len(columns) or any(text.holds("\n") for text in texts):
        return False
    last = columns[-1]
    if isinstance(last, Text):
        return bool((last.codes >= 0).all() and byte_matrix(last.packed())[:, 0].all())
    return isinstance(last, np.ndarray) and not np.isnan(last).any()


def _may_be_codes(cells: Cells | None) -> bool:
    """Whether numbers may have lost leading zeros that the first rows did not show."""
    if not isinstance(cells, np.ndarray):
        return False
    if cells.dtype.kind == "f":
        return not (np.modf(cells[:50])[0] != 0).any()
    # A rising column has its smallest numbers, and so any zeros, in the first rows.
    return bool(cells.max() >= 10 and not (cells[1:] > cells[:-1]).all())


def _is_empty(cells: Cells) -> bool:
    if isinstance(cells, Text):
        return not cells.tidied().labels
    return isinstance(cells, np.ndarray) and bool(np.isnan(cells).all())
