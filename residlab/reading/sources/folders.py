"""The parts of one table in a folder, as Spark, Dask, polars and pandas write them."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from residlab.errors import InputError
from residlab.reading.messages import quoted
from residlab.reading.sheet import Sheet
from residlab.reading.sources import content
from residlab.reading.sources.content import Stream
from residlab.reading.sources.parquet import read_parquet
from residlab.reading.values.text import Text

# Such a table keeps the files of its earlier versions beside the present ones.
_VERSIONED = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
_PARQUET = (".parquet", ".parq", ".pq")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_folder(folder: Path, read_text: Callable[[Stream], Sheet], stack: ExitStack) -> Sheet:
    for kind, sign in _VERSIONED.items():
        inner = folder.name == "data" or "=" in folder.name
        if any(folder.glob(sign)) or (inner and any(folder.parent.glob(sign))):
            raise InputError(
                f"{quoted(folder.name)} is in {kind} format, whose files include stale rows. "
                "Load it with its own library and pass the frame, or export it as Parquet."
            )
    files = sorted(_files(folder), key=_natural_order)
    if parts := [file for file in files if file.suffix in _PARQUET]:
        sheet, rows = read_parquet(parts)
    elif parts := [file for file in files if re.match(r"part[-._]?\d|\d+\.part", file.name)]:
        whole, rows = _concatenated(parts, stack)
        sheet = read_text(whole)
    else:
        raise InputError(
            f"{quoted(folder.resolve().name)} is a folder without Parquet or part-* files. "
            "Name a file in it."
        )
    places = [dict(map(_partition, part.relative_to(folder).parts[:-1])) for part in parts]
    for key in dict.fromkeys(key for place in places for key in place):
        if key in sheet.columns:
            continue
        if sum(rows) != len(sheet):
            raise InputError("The parts hold lines that are not rows. Save them as one file.")
        codes = np.repeat(np.arange(len(parts), dtype=np.int32), rows)
        partition = Text(codes, [place.get(key, "") for place in places])
        sheet = replace(sheet, columns=sheet.columns | {key: partition})
    return sheet


def _files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_dir() and "=" in path.name and not path.is_symlink():
            yield from _files(path)
        elif path.is_file() and not path.name.startswith((".", "_")):
            yield path


def _natural_order(path: Path) -> list[str]:
    """With part.2 before part.10."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def _partition(name: str) -> tuple[str, str]:
    key, _, value = map(unquote, name.partition("="))
    return key, "" if value == _NULL_PARTITION else value


def _concatenated(parts: list[Path], stack: ExitStack) -> tuple[Stream, list[int]]:
    """Under one header, and how many rows each part has."""
    whole, header, rows = content.scratch(stack), b"", []
    for path in parts:
        with ExitStack() as inner:
            part = content.unpacked(content.opened(path, inner), inner)
            first = content.peek(part, content.CHUNK).partition(b"\n")[0]
            start = 0 if not first or content.JSON_START.match(first) else len(first) + 1
            if start and not header:
                whole.write((header := first.strip()) + b"\n")
            elif start and first.strip() != header:
                raise InputError(
                    f"{quoted(path.name)} has another header than the parts before it."
                )
            rows.append(0)
            for block in content.blocks(part, start):
                whole.write(lines := block.removesuffix(b"\n") + b"\n")
                rows[-1] += lines.count(b"\n")
    return whole, rows
