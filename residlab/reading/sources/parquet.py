"""Parquet."""

import io
from collections.abc import Sequence
from pathlib import Path

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.sheet import Sheet
from residlab.reading.sources.content import Stream, extra
from residlab.reading.sources.frames import read_frame

MAGIC = b"PAR1\x15"


def read_parquet(parts: Sequence[Path | Stream]) -> tuple[Sheet, list[int]]:
    """The parts of one table, and how many rows each has."""
    arrow, parquet = extra("pyarrow", "parquet"), extra("pyarrow.parquet", "parquet")
    size = sum(p.stat().st_size if isinstance(p, Path) else p.seek(0, io.SEEK_END) for p in parts)
    try:
        footers = [parquet.read_metadata(part) for part in parts]
        limits.check_columns(max(footer.num_columns for footer in footers))
        limits.check_unpacked(sum(footer.num_rows * footer.num_columns for footer in footers), size)
        tables = [parquet.ParquetFile(part).read() for part in parts]
        whole = arrow.concat_tables(tables, promote_options="permissive")
        return read_frame(whole), [len(table) for table in tables]
    except arrow.ArrowException, OSError:
        raise InputError(
            "The Parquet data is damaged, or its parts do not fit together. Write it again."
        ) from None
