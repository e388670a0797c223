"""Finds an installed font for text that matplotlib's own would draw as boxes."""

from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams


def font_for(text: str) -> dict[str, Any]:
    """Properties for a matplotlib text; none if the usual font will do, or no other would."""
    usual = font_manager.findfont(font_manager.FontProperties())
    lacking = frozenset(c for c in text if c.isprintable() and not _has(usual, c))
    # Labels may mix scripts that no one font has, and matplotlib tries each family in turn.
    whole = _family_with(lacking) if lacking else None
    families = {whole} if whole else {_family_with(frozenset(c)) for c in lacking}
    found = sorted(filter(None, families))
    return {"family": [*rcParams["font.family"], *found]} if found else {}


def _has(path: str, character: str) -> bool:
    with suppress(OSError, RuntimeError):  # a font that was removed, or is damaged
        return bool(font_manager.get_font(path).get_char_index(ord(character)))
    return False


@cache
def _family_with(characters: frozenset[str]) -> str | None:
    fonts = (f for f in font_manager.fontManager.ttflist if "Last Resort" not in f.name)
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        if all(_has(font.fname, character) for character in characters):
            return font.name
    return None
