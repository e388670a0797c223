"""Keeps users' text as text, wherever it is shown. Jinja does the escaping for HTML."""

import json
import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from unicodedata import east_asian_width

# Control characters, line separators, overrides of text direction and lone surrogates.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_BLANKS = re.compile(r"[ \t\r\n]+")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$!#]")
# Entities also hold in raw HTML such as <summary>, where a backslash escapes nothing.
# GitHub finds mathematics after it has undone escapes, so it asks for a span around a dollar.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "$": "<span>&dollar;</span>"}
# GitHub finds mentions, references, addresses and emoji after it has undone backslash escapes.
_LINK_START = re.compile(
    r"(?<=[@#:])(?=[\w/+-])(?!(?<=\d:)\d\d)|(?<=www)(?=\.)|(?<=gh)(?=-\d)", re.I
)
_LONGEST_NAME = 160  # pages wrap, so only what no one would read is cut
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufeff\U00010800-\U00010fff]")
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"
_WORD_JOINER = "\u2060"


def _spell_out(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(text: object) -> str:
    """One line, in which any character that could steer a terminal is spelled out."""
    return _spell_out(_BLANKS.sub(" ", str(text)).strip())


def short(text: object, limit: int = _LONGEST_NAME) -> str:
    """A user's name or label, fit for a sentence. Right-to-left text cannot reorder the rest."""
    line = printable(text)
    if len(line) > limit:
        end = limit // 3
        line = f"{line[: limit - end - 1]}…{line[-end:]}"
    return f"{_ISOLATE}{line}{_END_ISOLATE}" if _RIGHT_TO_LEFT.search(line) else line


def distinct(labels: Sequence[str], room: int) -> list[str]:
    """Labels in about this many columns. Long ones first lose the words that they all share.

    If any two would then read the same, all are left whole.
    """
    lines = [printable(without_isolates(label)) for label in labels]
    long = {line for line in lines if width(line) > room}
    start, end = _shared_start(long), _shared_start({line[::-1] for line in long})

    def cut(line: str) -> str:
        if line not in long:
            return short(line)
        if start + end < len(line):
            line = ("…" if start else "") + line[start : len(line) - end] + ("…" if end else "")
        return short(line, room * len(line) // width(line))

    cuts = [cut(line) for line in lines]
    return cuts if len(set(cuts)) == len(set(lines)) else [short(line) for line in lines]


def _shared_start(lines: Collection[str]) -> int:
    """How many characters all begin with, up to a break between words."""
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*lines, strict=False))
    start = "".join(column[0] for column in shared) if len(lines) > 1 else ""
    breaks = (i + 1 for i, c in enumerate(start) if c in " _-/" or width(c) == 2)
    return max(breaks, default=0)


def without_isolates(text: str) -> str:
    return text.replace(_ISOLATE, "").replace(_END_ISOLATE, "")


def width(text: str) -> int:
    """In columns: Chinese and Japanese characters take two."""
    return sum(
        2 if east_asian_width(character) in "WF" else 1 for character in without_isolates(text)
    )


def markdown(text: object) -> str:
    """Text that cannot format, link, mention anyone, become mathematics or break a table."""
    parts = re.split(f"([{_ISOLATE}{_END_ISOLATE}])", _BLANKS.sub(" ", str(text)).strip())
    line = "".join(part if i % 2 else _spell_out(part) for i, part in enumerate(parts))
    unlinked = _LINK_START.sub(_WORD_JOINER, line)
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), unlinked)


def literal(text: str) -> str:
    """A Python string literal, on one line."""
    return _spell_out(json.dumps(text, ensure_ascii=False))
