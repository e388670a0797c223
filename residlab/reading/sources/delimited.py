"""A text table, parsed in blocks on several cores: pandas' C parser releases the GIL."""

from __future__ import annotations

import io
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from residlab.errors import InputError
from residlab.reading.sheet import Cells, Sheet, cell_text
from residlab.reading.sources import blocks
from residlab.reading.sources.content import Stream
from residlab.reading.sources.growing import GrowingColumn
from residlab.reading.sources.layout import Layout, find_layout
from residlab.reading.sources.lines import BadLine, OpenQuote
from residlab.reading.sources.plan import Plan, make_plan, sampled_columns, text_dtype
from residlab.reading.values.text import Text
from residlab.table import Note

BLOCK_BYTES = 4 << 20
_FEWEST_BYTES_A_COLUMN = 40_000  # pandas has a cost for each column of each block
_ALLOCATOR_HINT = 24 << 20
_MOST_THREADS = 4
_MOST_REJOINED = 3
Pending = tuple[bytes, Callable[[], blocks.Parsed]]


def read_delimited(stream: Stream) -> Sheet:
    layout = find_layout(stream)
    if len(layout.names) == 1 and any(mark in layout.names[0] for mark in ",;\t"):
        stream = _cells_as_lines(stream, layout)
        layout = find_layout(stream)
    return _sheet(stream, layout)


def _sheet(stream: Stream, layout: Layout) -> Sheet:
    plan = make_plan(layout)
    while isinstance(columns := _read(stream, layout, plan), set):
        sampled = sampled_columns(layout)
        plan = replace(plan, text=plan.text | {i: text_dtype(sampled[i]) for i in columns})
    named = [(i, name) for i, name in enumerate(layout.names) if name or _holds_data(columns[i])]
    for i, name in named:
        if not name and i >= len(layout.header):
            _refuse_nameless(columns[i], layout)
    notes = (Note("lines_above", {"count": len(layout.above)}),) if layout.above else ()
    return Sheet.of(
        (
            (name, replace(cells, style=plan.style) if isinstance(cells, Text) else cells)
            for name, cells in ((name, columns[i]) for i, name in named)
        ),
        typed_by_hand=True,
        decimals={layout.names[i]: places for i, places in plan.decimals.items()},
        notes=notes,
    )


def _cells_as_lines(stream: Stream, layout: Layout) -> Stream:
    """A spreadsheet that expects another separator puts each whole line in one cell."""
    sheet = _sheet(stream, layout)
    ((header, cells),) = sheet.columns.items()
    lines = [header, *(cell_text(cells, row) for row in range(len(sheet)))]
    return io.BytesIO("\n".join(lines).encode())


def _read(stream: Stream, layout: Layout, plan: Plan) -> list[Cells] | set[int]:
    """The columns, or else those that were planned as numbers and must be read as text."""
    size = stream.seek(0, io.SEEK_END) - layout.start
    block_size = max(BLOCK_BYTES, min(len(layout.names) * _FEWEST_BYTES_A_COLUMN, 8 * BLOCK_BYTES))
    columns: list[GrowingColumn] = []
    misjudged: set[int] = set()
    for parsed in _parsed_blocks(stream, layout, plan, block_size, threaded=size > block_size):
        misjudged |= {i for i, cells in enumerate(parsed) if cells is None}
        for i, cells in enumerate(() if misjudged else parsed):
            assert cells is not None
            if i == len(columns):
                columns.append(GrowingColumn(len(cells) * (size // block_size + 1) * 5 // 4))
            columns[i].extend(cells)
    if not columns and not misjudged:
        raise InputError("The file has a header but no rows. It needs a row for each prediction.")
    return misjudged or [column.cells() for column in columns]


def _parsed_blocks(
    stream: Stream, layout: Layout, plan: Plan, block_size: int, threaded: bool
) -> Iterator[blocks.Parsed]:
    parse = partial(blocks.parse, layout=layout, plan=plan)
    pieces = blocks.split(stream, layout.start, block_size)
    offset = layout.start
    with closing(_ahead(pieces, parse, threaded)) as pending:
        for block, result in pending:
            for tries_left in range(_MOST_REJOINED, -1, -1):
                try:
                    parsed = result()
                    break
                except BadLine as bad:
                    # A quote left open may only mean that the block was cut inside a cell.
                    following = next(pending, None) if isinstance(bad, OpenQuote) else None
                    if following is None or not tries_left:
                        line = _lines_before(stream, offset) + bad.line
                        raise InputError(f"Line {line:,} {bad.complaint}") from None
                    block += following[0]
                    result = partial(parse, block)
            offset += len(block)
            yield parsed


def _ahead(
    pieces: Iterator[bytes], parse: Callable[[bytes], blocks.Parsed], threaded: bool
) -> Generator[Pending, None, None]:
    """Each block with a way to its result, while the next few are being parsed."""
    if not threaded:
        yield from ((block, partial(parse, block)) for block in pieces)
        return
    # Once glibc has freed something this large, it keeps the parser's buffers between blocks.
    # Otherwise it returns them to the system each time, which costs a third of the reading time.
    np.empty(_ALLOCATOR_HINT, np.uint8)
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        started = ((block, pool.submit(parse, block).result) for block in pieces)
        queue = deque(islice(started, threads + 1))
        while queue:
            yield queue.popleft()
            queue.extend(islice(started, 1))


def _lines_before(stream: Stream, offset: int) -> int:
    stream.seek(0)
    steps = range(0, offset, BLOCK_BYTES)
    return sum(stream.read(min(BLOCK_BYTES, offset - at)).count(b"\n") for at in steps)


def _holds_data(cells: Cells) -> bool:
    return not isinstance(cells, Text) or bool(cells.tidied().labels)


def _refuse_nameless(cells: Cells, layout: Layout) -> None:
    row = next(row for row in range(len(cells)) if cell_text(cells, row))
    raise InputError(
        f"Data row {row + 1:,} has more fields than the header's {len(layout.header)}. "
        f"Put quotes around cells that hold {layout.dialect.separator!r}."
    )
