"""Users' text inside error messages: short, quoted, and on one line."""

from collections.abc import Iterable

LONGEST = 60
MOST_LISTED = 12


def quoted(text: str) -> str:
    return repr(text if len(text) <= LONGEST else text[: LONGEST - 1] + "…")


def listed(texts: Iterable[str]) -> str:
    every = list(texts)
    rest = f" and {len(every) - MOST_LISTED:,} more" if len(every) > MOST_LISTED else ""
    return ", ".join(map(quoted, every[:MOST_LISTED])) + rest
