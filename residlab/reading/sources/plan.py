"""How to parse each column of a text table, judged from its first rows."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from residlab.reading.sources.layout import Layout
from residlab.reading.values.shapes import shape_of
from residlab.reading.values.spelling import is_number, spelling
from residlab.reading.values.text import WIDEST_PACKED, Style, padded
from residlab.reading.vocabulary import as_written

MISSING = frozenset(("", *as_written("cells.missing")))
_NO_MARK = "\x01"  # so that a mark further down sends its column to the careful reading
_LEADING_ZERO = re.compile(r"^0\d+$", re.MULTILINE)


@dataclass(frozen=True)
class Plan:
    text: dict[int, str]  # the dtype of each column that is read as text; the rest are numbers
    style: Style
    decimals: dict[int, int]
    missing: frozenset[str]  # the words for a missing number that the first rows use
    options: dict[str, Any]  # for pandas.read_csv


def make_plan(layout: Layout) -> Plan:
    separator = layout.dialect.separator
    columns = sampled_columns(layout)
    joined = ["\n".join(cell for cell in cells if cell not in MISSING) for cells in columns]
    shapes = [set(shape_of(cells).split("\n")) for cells in joined]
    marks = set().union(*map(_proved_marks, shapes, joined))
    decimal = marks.pop() if len(marks) == 1 else ""
    mark = re.escape(decimal or ".")
    plain = re.compile(rf"[-+]?(0{{1,15}}|0*{mark}0+|0+{mark})([eE][-+]?0+)? *")
    text, decimals = {}, {}
    for i, cells in enumerate(columns):
        parsable = all(map(plain.fullmatch, shapes[i])) and not _LEADING_ZERO.search(joined[i])
        # Where nothing settles the mark, 1.234 may be a thousand; the whole column must decide.
        unsettled = not decimal and separator != "," and "." in joined[i]
        if not parsable or unsettled or (decimal == separator and decimal in joined[i]):
            text[i] = text_dtype(cells)
        elif whole := re.search(r"\.(0+)$", joined[i], re.MULTILINE):
            decimals[i] = len(whole[1])
    options: dict[str, Any] = {
        "sep": separator,
        "escapechar": layout.dialect.escape,
        "decimal": decimal or ("." if separator == "," else _NO_MARK),
        "skipinitialspace": True,
        "header": None,
        "keep_default_na": False,
        "low_memory": False,
    }
    if decimal == separator:
        options["decimal"] = _NO_MARK
    if any(re.search(r"0[.,]0{6}0*[1-9]", cells) for cells in joined) and _drops_small_digits():
        options["float_precision"] = "round_trip"
    missing = MISSING.intersection(cell for cells in columns for cell in cells) | {""}
    return Plan(text, Style(separator, decimal), decimals, missing, options)


def sampled_columns(layout: Layout) -> list[Sequence[str]]:
    rows = [row for row in layout.sample if row != layout.header]
    return list(zip(*rows, strict=True)) or [() for _ in layout.names]


def text_dtype(cells: Sequence[str]) -> str:
    """Categories suit labels that repeat; bytes suit ids, timestamps and dressed-up numbers."""
    width = max((len(cell.encode()) for cell in cells), default=0)
    worded = any(
        cell and cell.lower() not in ("true", "false") and not is_number(cell) for cell in cells
    )
    repeating = worded and len(set(cells)) <= 0.85 * len(cells)
    return "category" if repeating or width > WIDEST_PACKED - 16 else f"S{padded(width + 3)}"


def _proved_marks(shapes: set[str], cells: str) -> set[str]:
    spellings = [spelling(shape) for shape in shapes]
    if not all(spellings):
        return set()
    after_zero = re.search(r"^-?0([.,])\d", cells, re.MULTILINE)
    proved = {spelled.decimal for spelled in spellings if spelled}
    return (proved | {after_zero[1] if after_zero else ""}) - {""}


def _drops_small_digits() -> bool:
    """Older pandas stops after 17 digits, and counts the zeros that lead a small number."""
    return not pd.read_csv(io.StringIO(f"x\n0.{'0' * 20}1")).to_numpy().any()
