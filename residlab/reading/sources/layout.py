"""The separator and the header row of a text table, from a look at its head."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.sources.content import Stream, peek
from residlab.reading.sources.header import (
    Body,
    Row,
    are_row_names,
    count_roles,
    fewest_fields,
    filled,
    names_from,
)

_SEPARATORS = ",;\t| "
_HEAD_BYTES = 1 << 16
_HEAD_ROWS = 200
_MOST_COMMENTS = 5000


@dataclass(frozen=True)
class Dialect:
    separator: str
    escape: str | None = None

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        if csv.field_size_limit() < limits.MAX_CELL:
            csv.field_size_limit(limits.MAX_CELL)
        options: dict[str, Any] = {"delimiter": self.separator, "escapechar": self.escape}
        return csv.reader(lines, skipinitialspace=True, strict=strict, **options)


@dataclass(frozen=True, eq=False)
class Layout:
    dialect: Dialect
    names: Row  # one for each field of a data row; empty where the header gives none
    header: Row  # as written
    above: list[Row]  # titles and comments
    sample: list[Row]  # the first data rows
    start: int  # the byte after the header
    fit: tuple[float, ...]  # how well this reading suits the head; larger is better
    optional: int = 0  # how many of the last fields a row may leave out
    header_is_first_line: bool = False


def find_layout(stream: Stream) -> Layout:
    lines = _head(stream)
    # Of the comments that open a file, only the last may be its header.
    comments = next((n for n, line in enumerate(lines) if not _is_comment(line)), 0)
    lines = lines[: comments + _HEAD_ROWS]
    texts = [line.replace("\0", "").lstrip("\ufeff") for line in lines]
    texts[: max(comments - 1, 0)] = ["#\n"] * (comments - 1)
    whole = "".join(texts)
    if not whole.strip(' \t\r\n,;"'):
        raise InputError("The file is empty. It needs a header and a row for each prediction.")
    separators: Iterable[str] = [mark for mark in _SEPARATORS if mark in whole] or ","
    if hint := re.match(r'"?sep=([ -~\t])"?[,;\t]*\s*$', texts[0], re.IGNORECASE):
        separators, texts[0] = hint[1], "\n"
    # Spark writes a quote inside a cell as \" where others write "".
    escape = "\\" if re.search(r'\\"[^,;\t|"\r\n]', whole) else None
    best = None
    for separator in separators:
        if separator != " " or best is None or not best.fit[0]:
            layout = _lay_out(Dialect(separator, escape), texts, lines)
            if layout and (best is None or layout.fit > best.fit):
                best = layout
    if best is None:
        raise limits.cell_too_long()
    limits.check_columns(len(best.names))
    return best


def _head(stream: Stream) -> list[str]:
    size = _HEAD_BYTES
    head = peek(stream, size)
    while len(head) == size < limits.MAX_LINE and _uncommented_lines(head) < _HEAD_ROWS // 4:
        size *= 8
        head = peek(stream, size)
    if len(head) == size:
        head = head[: head.rfind(b"\n") + 1]
        if not head:
            raise limits.cell_too_long()
    return list(islice(io.StringIO(head.decode(), newline=""), _MOST_COMMENTS))


def _uncommented_lines(head: bytes) -> int:
    return head.count(b"\n") - head.count(b"\n# ")


def _is_comment(line: str) -> bool:
    return line.startswith(("# ", "#\n", "#\r", "##"))


def _lay_out(dialect: Dialect, texts: list[str], lines: list[str]) -> Layout | None:
    reader = dialect.reader(texts)
    try:
        records = [(row, reader.line_num) for row in reader if filled(row)]
    except csv.Error:
        return None
    rows = [row for row, _ in records]
    if not rows:
        return None
    uncommented = [row for row in rows if row != ["#"]] or rows
    later = [row for row in uncommented[len(uncommented) // 2 :] if len(row) > 1] or uncommented
    width = Counter(map(len, later)).most_common(1)[0][0]
    if width > limits.MAX_COLUMNS:
        return Layout(dialect, [""] * width, [], [], [], 0, (True,))
    typical = [row for row in later if len(row) == width]
    body = Body(typical)
    at = body.find_header(rows)
    below = rows[at + 1 :]
    fewest = fewest_fields(below, len(rows[at]))
    if fewest < len(rows[at]):
        width = len(rows[at])
        below = [row + [""] * (width - len(row)) for row in below if len(row) >= fewest]
    sample = [row for row in below if len(row) == width]
    header_lines = records[at][1]
    names = names_from(rows[at], rows[at - 1] if at else [], dialect.separator)
    quoted = "".join(texts[header_lines:]).lstrip().startswith('"')
    if 1 < len(names) == body.needed - 1 and are_row_names([row[0] for row in sample], quoted):
        names = ["", *names]
    suits = width > 1 and filled(names) <= width and len(names) >= body.needed
    if suits:
        names = (names + [""] * width)[:width]
    start = len("".join(lines[:header_lines]).encode())
    numeric = len(body.numeric) / width
    usable = suits and (numeric > 0 or dialect.separator != " ")
    covered = (len(sample) + 1) / len(uncommented)
    fit = (usable and numeric > 0, usable, min(count_roles(names), 2), numeric * covered, covered)
    optional = len(rows[at]) - fewest
    sample = sample if suits else []
    return Layout(
        dialect, names, rows[at], rows[:at], sample, start, fit, optional, header_lines == 1
    )
