"""Keeps users' text as text, wherever it is shown. Jinja does the escaping for HTML."""

from __future__ import annotations

import json
import re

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
_WORD_JOINER = "\u2060"


def _spell_out(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(text: object) -> str:
    """One line, in which any character that could steer a terminal is spelled out."""
    return _spell_out(_BLANKS.sub(" ", str(text)).strip())


def short(text: object, limit: int = 40) -> str:
    """A name or label, cut to fit. Long names often differ only at the end, so that stays."""
    line = printable(text)
    end = limit // 3
    return line if len(line) <= limit else f"{line[: limit - end - 1]}…{line[-end:]}"


def markdown(text: object) -> str:
    """Text that cannot format, link, mention anyone, become mathematics or break a table."""
    unlinked = _LINK_START.sub(_WORD_JOINER, printable(text))
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), unlinked)


def literal(text: str) -> str:
    """A Python string literal, on one line."""
    return _spell_out(json.dumps(text, ensure_ascii=False))
