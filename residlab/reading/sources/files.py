"""A path, a folder, an open file or standard input, told apart by content."""

import lzma
import os
import re
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from residlab.errors import InputError
from residlab.reading.messages import quoted
from residlab.reading.sheet import Sheet
from residlab.reading.sources import content, parquet
from residlab.reading.sources.decoding import as_utf8
from residlab.reading.sources.delimited import read_delimited
from residlab.reading.sources.excel import read_workbook
from residlab.reading.sources.folders import read_folder
from residlab.reading.sources.frames import read_frame
from residlab.reading.sources.json_text import read_json
from residlab.table import Note

_MISTAKEN_FOR_TABLES = {
    rb"version https://git-lfs": "a Git LFS pointer, without its data. Run: git lfs pull",
    rb"(?i)\s*<(!doctype )?html": "a web page. Download the table itself, and name it.",
    rb"\x80[\x04\x05]\x95": "a pickle, which is not safe to open. Save the table as CSV.",
    rb"\x28\xb5\x2f\xfd": "packed with Zstandard. Unpack it, or use gzip, bzip2, xz or zip.",
}
_DAMAGE = (EOFError, NotImplementedError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def source_name(source: Any) -> str:
    """Never a full path, as reports get posted."""
    if not isinstance(source, str | os.PathLike):
        return ""
    if source == "-":
        return "standard input"
    return os.fsencode(Path(os.path.abspath(source)).name).decode(errors="replace")


def read_source(source: Any, encoding: str | None) -> Sheet:
    if isinstance(source, str | os.PathLike):
        if re.match(r"[a-z][a-z0-9]+://", str(source)):
            raise InputError("residlab makes no network requests. Download the file, and name it.")
        place = None if source == "-" else Path(os.path.expanduser(source))
    elif callable(getattr(type(source), "read", None)):
        place = source
    else:
        return read_frame(source)
    name = quoted(source_name(source) or "the file")
    try:
        with ExitStack() as stack:
            if isinstance(place, Path) and place.is_dir():
                return read_folder(place, lambda text: _read_stream(text, encoding, stack), stack)
            return _read_stream(content.opened(place, stack), encoding, stack)
    except FileNotFoundError:
        raise InputError(f"There is no file {name}. Check its name and its folder.") from None
    except UnicodeError as error:
        raise InputError(
            f"Some of {name} is not valid {getattr(error, 'encoding', 'text')}. "
            "Name its encoding with --encoding, or save it as UTF-8."
        ) from None
    except (OSError, *_DAMAGE) as error:
        cause = getattr(error, "strerror", None) or "It is damaged or cut short"
        raise InputError(f"Could not read {name}. {cause}.") from None


def _read_stream(stream: content.Stream, encoding: str | None, stack: ExitStack) -> Sheet:
    stream = content.unpacked(stream, stack)
    for opening, what in _MISTAKEN_FOR_TABLES.items():
        if re.match(opening, content.peek(stream, 100)):
            raise InputError(f"The file is {what}")
    if content.peek(stream, 5) == parquet.MAGIC:
        return parquet.read_parquet([stream])[0]
    if content.is_workbook(stream):
        return read_workbook(stream)
    stream, found = as_utf8(stream, encoding, stack)
    is_json = content.JSON_START.match(content.peek(stream, 1 << 10))
    sheet = read_json(stream) if is_json else read_delimited(stream, stack)
    guessed = not encoding and not found.startswith("utf")
    return sheet.noting(Note("encoding", {"name": found})) if guessed else sheet
