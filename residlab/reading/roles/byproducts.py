"""Columns that come from a model: they are neither models nor causes of error."""

import re
from collections.abc import Collection

from residlab.reading.roles.likeness import Likeness
from residlab.reading.roles.names import LIKELY, ROLE_WORDS, Pair, compares_sides, strength
from residlab.reading.vocabulary import known, mentions, words

_SIDES = ("bounds.lower", "bounds.upper", "bounds.low", "bounds.high")
ASIDE_WORDS = ("derived.residual", "derived.spread", *_SIDES)


def named_kind(name: str, columns: Collection[str]) -> str:
    """The kind of by-product that a name leaves no doubt of: "residual", "bound" or "component"."""
    parts = words(name)
    if name in known("derived.diagnostics") or compares_sides(name):
        return "residual" if mentions(name, "derived.residual", "actual.sure") else "component"
    if len(parts) > 1 and parts[0] in known("derived.explanation"):
        return "component"
    if strength(name, "predicted") >= LIKELY or re.search(r"-(scale|(lo|hi)-[\d.]+)$", name):
        if mentions(name, "derived.residual"):
            return "residual"
        return "bound" if mentions(name, *ASIDE_WORDS) else ""
    if "ds" in columns and ("yhat" in columns or "yhat1" in columns):  # as Prophet writes them
        base = name.removesuffix("_lower").removesuffix("_upper")
        bounded = f"{base}_lower" in columns and f"{base}_upper" in columns
        if bounded or ("trend" in columns and mentions(name, "derived.component")):
            return "component"
    return ""


def kind_beside(name: str, pairs: list[Pair], values: Likeness) -> str:
    """The kind of by-product of these models, for a name such as "diff" or "xgb_std"."""
    if not mentions(name, *ASIDE_WORDS) or not values.is_numeric(name):
        return ""
    if mentions(name, "derived.residual") and any(values.is_error_of(name, *p) for p in pairs):
        return "residual"
    if mentions(name, *_SIDES[:2]) and set(words(name)) <= known(
        *_SIDES, *ROLE_WORDS, "bounds.filler"
    ):
        return "bound" if any(values.shares_scale(actual, name) for actual, _ in pairs) else ""
    whose = set(words(name)) - known(*ASIDE_WORDS, "derived.qualifier") or set(words(name)[:-1])
    named_after = whose and any(whose <= set(words(predicted)) for _, predicted in pairs)
    of_target = any(whose <= set(words(actual)) for actual, _ in pairs)
    return "bound" if named_after and not of_target else ""
