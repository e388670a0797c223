"""JSON Lines, a list of records, or an object of columns."""

import codecs
import json
from typing import Any

import pandas as pd

from residlab.errors import InputError
from residlab.reading import limits
from residlab.reading.roles.names import role_of
from residlab.reading.sheet import Sheet
from residlab.reading.sources.content import Stream
from residlab.reading.sources.frames import read_frame

_JSON_BLOCK = 8 << 20


def read_json(stream: Stream) -> Sheet:
    stream.seek(0)
    first = next(line for line in stream if _holds_json(line)).strip().removeprefix(codecs.BOM_UTF8)
    more = bool(stream.read(1 << 12).strip())
    stream.seek(0)
    if first.startswith(b"{") and first.rstrip(b",").endswith(b"}") and more:
        parts, lines_before = [], 0
        while lines := stream.readlines(_JSON_BLOCK):
            parts.append(_frame(_records(lines, lines_before)))
            lines_before += len(lines)
        return read_frame(pd.concat(parts, ignore_index=True))
    document = _loaded(stream.read(), 0)
    if isinstance(document, list):
        return read_frame(_frame(document))
    if "columns" in document and "data" in document:  # pandas' "split" form
        return read_frame(pd.DataFrame(document["data"], columns=document["columns"]))
    lists = [value for value in document.values() if isinstance(value, list)]
    if len(lists) == 1 and lists[0] and isinstance(lists[0][0], dict):
        return read_frame(_frame(lists[0]))
    if all(isinstance(value, dict) for value in document.values()):
        if all(key[:1].isdigit() for key in document):  # pandas' "index" form
            return read_frame(_frame(list(document.values())))
        return read_frame(pd.DataFrame(document).reset_index(drop=True))
    return read_frame(_columns(document, max(map(len, lists))) if lists else _frame([document]))


def _columns(document: dict[str, Any], rows: int) -> dict[str, Any]:
    """Without the settings and scores saved beside them."""
    return {
        name: value
        for name, value in document.items()
        if isinstance(value, list) and (len(value) == rows or role_of(name).side)
    }


def _holds_json(line: bytes) -> bool:
    return line.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in b"#/`"


def _records(lines: list[bytes], lines_before: int) -> list[Any]:
    try:
        return json.loads(b"[%s]" % b",".join(x for x in lines if _holds_json(x)))
    except json.JSONDecodeError, RecursionError:
        numbered = enumerate(lines, lines_before)
        return [_loaded(line.rstrip(), at) for at, line in numbered if _holds_json(line)]


def _loaded(text: bytes, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        line = lines_before + getattr(error, "lineno", 1)
        raise InputError(f"Line {line:,} is not valid JSON. Mend it, or remove it.") from None


def _frame(records: list[Any]) -> pd.DataFrame:
    if not all(isinstance(record, dict) for record in records):
        raise InputError('Each JSON record must be an object, such as {"actual": 1, "pred": 2}.')
    limits.check_columns(len(set().union(*records)))
    nested = records and any(isinstance(value, dict) for value in records[0].values())
    return pd.json_normalize(records) if nested else pd.DataFrame(records)
