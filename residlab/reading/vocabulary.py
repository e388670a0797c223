"""The known words, and how a name is split into words."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from residlab.reading.limits import MAX_COLUMNS

_VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile(r"(?<=[a-zß-ÿа-я])(?=[A-ZÀ-ÞА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"\d+(?:\.\d+)?|(?:[^\W\d_]|[\u0900-\u097f])+")
_FIRST_UNSPACED_LETTER = "\u3040"
# Long enough to be found in "predictedprice" without being found by accident.
_GLUED = re.compile(
    r"^(predicted|observed|actual(?!s$|l?y$|i[sztd]))"
    r"|(predicted|prediction|forecast|prognose|vorhersage|(?<!f)actual)$"
)


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).replace("y\u0302", "yhat"))
    return unicodedata.normalize("NFC", plain).casefold()


def as_written(topic: str) -> list[str]:
    section, entry = topic.split(".")
    return _VOCABULARY[section][entry].split()


@cache
def known(*topics: str) -> frozenset[str]:
    """The folded words of some entries, each given as "section.entry"."""
    return frozenset(fold(word) for topic in topics for word in as_written(topic))


@cache
def months() -> dict[str, int]:
    spellings = enumerate(_VOCABULARY["time"]["months"], 1)
    return {fold(word): number for number, words in spellings for word in words.split()}


@cache
def _unspaced_words() -> re.Pattern[str]:
    entries = (str(entry) for section in _VOCABULARY.values() for entry in section.values())
    found = {w for e in entries for w in e.split() if len(w) > 1 and w >= _FIRST_UNSPACED_LETTER}
    return re.compile("|".join(sorted(found, key=lambda word: (-len(word), word))))


@lru_cache(maxsize=2 * MAX_COLUMNS)
def words(name: str) -> tuple[str, ...]:
    """The folded words of a name: "ActualPrice_2" gives actual, price and 2."""
    spaced = fold(_CAMEL_HUMP.sub(" ", name))
    if not spaced.isascii():
        spaced = _unspaced_words().sub(r" \g<0> ", spaced)
    return tuple(part for word in _WORD.findall(spaced) for part in _GLUED.split(word) if part)


def mentions(name: str, *topics: str) -> bool:
    return not known(*topics).isdisjoint(words(name))


@cache
def _whole_names(topic: str) -> frozenset[str]:
    return frozenset("".join(words(name)) for name in as_written(topic))


def is_named(name: str, *topics: str) -> bool:
    """Whether the whole name is in an entry: "Sample Weight" is "sample_weight"."""
    return any("".join(words(name)) in _whole_names(topic) for topic in topics)


def is_missing(cell: str) -> bool:
    """Whether a cell says that a number or a date is absent."""
    cell = cell.strip().lower()
    return not cell or cell in known("cells.missing")
