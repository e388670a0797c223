"""Reports get posted, so a private label is shown as a reference to its first row."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from residlab.reading.roles import names
from residlab.reading.vocabulary import known, mentions, words
from residlab.table import Column, Ints

_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4} ?[-/] ?\d{4}")
_CONTACT = re.compile(
    r"\S@\S|https?://"
    r"|^\+?\(?\d([ ()./-]{0,2}\d){6,}$"  # a phone or account number
    r"|(?<![\w.])\+?\d([ ().-]{0,2}\d){8,}|\d{12}"  # one inside other text
)
_AMOUNT = re.compile(r"\d+00 ?- ?\d+(00|99)|\d+\.\d+")  # such as 10000-19999
_SENTENCE_WORDS = 8
_SENTENCE_LENGTH = 100  # for scripts without spaces too
_PROBED_LABELS = 200
_NAMES_SHARE = 0.3  # a short list of common names knows only so many of any group of people


def guarded(column: Column, rows: Ints | None, ordinary: bool = False) -> Column:
    """`rows` are the data rows, if not all. An `ordinary` column's name is no cause to hide it."""
    if column.kind != "category":
        return column
    return replace(column, stand_in=_StandIn(column, rows, ordinary))


@dataclass(frozen=True, eq=False)
class _StandIn:
    """Decides nothing until a label is shown, as few of a column's labels ever are."""

    column: Column
    rows: Ints | None
    ordinary: bool

    def __call__(self, code: int) -> str:
        if self._all_private or _is_private(self.column.labels[code], self.column.name):
            return f"the value in row {self._first_rows[code] + 1:,}"
        return ""

    @cached_property
    def _first_rows(self) -> Ints:
        codes = self.column.values
        first = np.zeros(len(self.column.labels) + 1, np.intp)
        first[codes[::-1]] = (np.arange(len(codes)) if self.rows is None else self.rows)[::-1]
        return first

    @cached_property
    def _all_private(self) -> bool:
        name, labels = self.column.name, self.column.labels
        parts = set(words(name))
        of_people = mentions(name, "private.people")
        if mentions(name, "private.always") and not mentions(name, "private.kinds"):
            return True
        if of_people and mentions(name, "private.name") and not mentions(name, "private.kinds"):
            return True
        numbered = names.is_id(name) or not parts.isdisjoint({"no", "nr", "number"})
        if not self.ordinary and numbered and (of_people or parts <= known("keys.id")):
            return True
        probed = list(labels[:: len(labels) // _PROBED_LABELS + 1])
        suspect = bool(parts) and words(name)[-1] in known("private.people", "private.name")
        suspect = suspect and (of_people or len(parts) == 1)
        return sum(_is_person(label, parts, suspect) for label in probed) > _NAMES_SHARE * len(
            probed
        )


def _is_private(label: str, column: str) -> bool:
    length = len(re.findall(r"\w+", label))
    if length >= (3 if mentions(column, "private.remarks") else _SENTENCE_WORDS):
        return True
    if len(label) > _SENTENCE_LENGTH or (
        length > 3 and re.search(r"[a-z]{4}[.!?]$|[。！？]", label)
    ):
        return True
    return bool(_CONTACT.search(_DATE.sub("", label))) and not _AMOUNT.fullmatch(label)


def _is_person(label: str, header: set[str], suspect: bool) -> bool:
    """By a common name in it, or under a header such as "owner" by its form."""
    parts = re.split(r"[\s,._]+", label.strip(" ."))
    if len(parts) > 4 or not all(re.fullmatch(r"[^\W\d]+(['’-][^\W\d]+)*", p) for p in parts):
        return False
    if any(word in known("private.names") for word in words(f"{parts[0]} {parts[-1]}")):
        return True
    capitalised = " " in label and parts[0][0].isupper() and parts[-1][0].isupper()
    return suspect and capitalised and header.isdisjoint(words(label))
