"""From bytes in any encoding to UTF-8."""

import codecs
import io
import re
import shutil
from contextlib import ExitStack

lazy from charset_normalizer import from_bytes

from residlab.errors import InputError
from residlab.reading.messages import quoted
from residlab.reading.sources.content import Stream, blocks, peek, scratch

# Of the code pages for Latin letters only the commonest, as a few labels cannot tell them apart.
_ENCODINGS = (
    "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 cp1253 cp1255 cp1256 cp874 cp932 "
    "gb18030 cp949 big5"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HEAD = 1 << 16


def as_utf8(stream: Stream, given: str | None, stack: ExitStack) -> tuple[Stream, str]:
    """The text as UTF-8 with line feeds, and the encoding that it had."""
    try:
        encoding = codecs.lookup(given or _detect(stream)).name
        head = peek(stream, _HEAD).decode(encoding, errors="replace")
    except LookupError:
        raise InputError(
            f"There is no encoding {quoted(str(given))}. Give --encoding a name such as "
            "utf-8, cp1252 or shift_jis."
        ) from None
    if len(_CONTROL.findall(head.replace("\0", "", len(head) // 4))) > len(head) / 50:
        raise InputError(
            "The file is binary, and not a table that residlab reads. "
            "Save it as CSV, JSON Lines, Excel or Parquet."
        )
    if encoding == "utf-8" and not given and not re.search("\r[^\n]", head):
        return stream, encoding
    copy = scratch(stack)
    text = io.TextIOWrapper(stream, encoding)
    stack.callback(text.detach)
    shutil.copyfileobj(text, codecs.getwriter("utf-8")(copy))
    return copy, encoding


def _detect(stream: Stream) -> str:
    head = peek(stream, _HEAD)
    sample = head if b"\0" in head else next(filter(_is_not_utf8, blocks(stream)), None)
    if sample is None:
        return "utf-8"
    best = from_bytes(sample, 1, len(sample), cp_isolation=_ENCODINGS.split()).best()
    return best.encoding if best else "utf-8"


def _is_not_utf8(block: bytes) -> bool:
    return not block.isascii() and block.decode(errors="ignore").encode() != block
