"""From bytes in any encoding to UTF-8."""

from __future__ import annotations

import codecs
import io
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack

from residlab.errors import InputError
from residlab.reading.messages import quoted
from residlab.reading.sources.content import CHUNK, Stream, peek, scratch

_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp874 cp932 gb18030 cp949 big5 "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257"
)
# A word or two fits several code pages about equally, and this one is by far the commonest.
_PRIOR = {"cp1252": 1.6}
_CELL_END = re.compile(rb'[,;\t\r\n"]')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def as_utf8(stream: Stream, encoding: str | None, stack: ExitStack) -> tuple[Stream, str]:
    """The text as UTF-8 with line feeds, and the encoding that it had."""
    try:
        encoding = codecs.lookup(encoding or _detect(stream)).name
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f"There is no encoding {quoted(str(encoding))}. Give --encoding a name such as "
            "utf-8, cp1252 or shift_jis."
        ) from None
    head = peek(stream, 1 << 16).decode(encoding, errors="replace")
    if len(_CONTROL.findall(head.replace("\0", "", len(head) // 4))) > len(head) / 50:
        raise _binary()
    if encoding in ("utf-8", "utf-8-sig") and not re.search("\r[^\r\n]", head):
        return stream, encoding
    copy = scratch(stack)
    text = io.TextIOWrapper(stream, encoding)
    stack.callback(text.detach)
    shutil.copyfileobj(text, codecs.getwriter("utf-8")(copy))
    return copy, encoding


def _detect(stream: Stream) -> str:
    chunk = next((c for c in _whole_lines(stream) if not c.isascii() or b"\0" in c), None)
    if chunk is None:
        return "utf-8"
    import chardet

    sample = chunk if b"\0" in chunk else _telling_cells(peek(stream, 500), chunk)
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_ENCODINGS.split(), compat_names=False
    )
    best = max(guesses, key=lambda g: g["confidence"] * _PRIOR.get(g["encoding"] or "", 1))
    if best["encoding"] is None:
        raise _binary()
    return best["encoding"]


def _telling_cells(head: bytes, chunk: bytes) -> bytes:
    """The header and the cells beyond ASCII. Digits and repeats would drown their few letters."""
    header = _CELL_END.split(head.splitlines(keepends=True)[0])[:-1]
    lines = (line for line in chunk.splitlines() if not line.isascii())
    cells = (cell for line in lines for cell in _CELL_END.split(line) if not cell.isascii())
    return b" ".join(filter(None, dict.fromkeys([*header, *cells])))


def _whole_lines(stream: Stream) -> Iterator[bytes]:
    stream.seek(0)
    while chunk := stream.read(CHUNK):
        yield chunk if chunk[-4:].isascii() else chunk + stream.readline(CHUNK)


def _binary() -> InputError:
    return InputError(
        "The file is binary, and not a table that residlab reads. "
        "Save it as CSV, JSON Lines, Excel or Parquet."
    )
