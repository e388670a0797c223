"""From a path to bytes that can be read more than once, unpacked if need be."""

import bz2
import gzip
import importlib
import lzma
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.messages import listed

Stream = IO[bytes]
CHUNK = 1 << 18
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:(?:#|//|```)[^\n]*\n\s*)*(?:\[\s*)?\{\s*"')
_KEPT_IN_MEMORY = 32 << 20
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def peek(stream: Stream, size: int) -> bytes:
    stream.seek(0)
    head = stream.read(size)
    stream.seek(0)
    return head


def blocks(stream: Stream, start: int = 0) -> Iterator[bytes]:
    """Whole lines, about a chunk at a time."""
    stream.seek(start)
    while block := stream.read(CHUNK):
        rest = stream.readline(limits.MAX_LINE)
        if len(rest) == limits.MAX_LINE:
            raise limits.cell_too_long()
        yield block + rest


def extra(module: str, name: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {name.title()} needs a package that is not installed. "
            f'Run: pip install "residlab[{name}]"'
        ) from None


def scratch(stack: ExitStack) -> Stream:
    """A file that has no name on disk and goes when the stack closes."""
    return stack.enter_context(tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY))


def opened(source: Path | IO[Any] | None, stack: ExitStack) -> Stream:
    """A path, an open file, or standard input for None."""
    if source is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        source = getattr(sys.stdin, "buffer", sys.stdin)
    stream: Any = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
    if isinstance(source, Path) and source.is_file():
        return stream
    copy = scratch(stack)
    while chunk := stream.read(CHUNK):
        copy.write(chunk.encode() if isinstance(chunk, str) else chunk)
        if copy.tell() > limits.MAX_UNPACKED:
            limits.check_unpacked(copy.tell(), copy.tell())
    return copy


def is_workbook(stream: Stream) -> bool:
    if peek(stream, 4) != b"PK\x03\x04":
        return peek(stream, 4) == b"\xd0\xcf\x11\xe0"
    members = zipfile.ZipFile(stream).infolist()
    limits.check_unpacked(sum(m.file_size for m in members), sum(m.compress_size for m in members))
    return any(m.filename.startswith(("xl/workbook.", "content.xml")) for m in members)


def unpacked(stream: Stream, stack: ExitStack) -> Stream:
    """The content of a gzip, bzip2, xz or one-file zip stream; any other stream as it is."""
    head = peek(stream, 6)
    unpack = next((way for magic, way in _UNPACKERS.items() if head.startswith(magic)), None)
    if head.startswith(b"PK\x03\x04") and not is_workbook(stream):
        unpack = _only_member
    if unpack is None:
        return stream
    copy = scratch(stack)
    with unpack(stream) as content:
        while chunk := content.read(CHUNK):
            copy.write(chunk)
            limits.check_unpacked(copy.tell(), stream.tell())
    return copy


def _only_member(stream: Stream) -> Stream:
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.|__MACOSX", name)]
    if len(names) != 1:
        shown = listed(Path(name).name for name in names)
        raise InputError(f"The archive holds {len(names)} files ({shown}). Unpack it and name one.")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise InputError("The archive has a password. Unpack it and name the file inside.")
    return archive.open(names[0])
