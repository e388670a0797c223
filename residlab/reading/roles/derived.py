"""Columns that come from a model: they are neither models nor causes of error."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from residlab.reading.roles.names import LIKELY, ROLE_WORDS, compares_sides, quantile_of, role_of
from residlab.reading.vocabulary import known, mentions, words

_DERIVED_WORDS = ("derived.residual", "derived.bound", "derived.extreme", "derived.qualifier")


def is_forecast_table(columns: Collection[str]) -> bool:
    """As Prophet and Nixtla write them."""
    return "ds" in columns and any(name in columns for name in ("yhat", "yhat1", "unique_id"))


def derived_columns(columns: Collection[str], subjects: Iterable[str]) -> dict[str, str]:
    """Each such column with its kind: "residual", "bound" or "component".

    `subjects` are the actual and predicted columns, as far as they are known. Words beyond theirs
    make a name a feature's: "price_error" is a residual of "price", but "residual sugar" is not.
    """
    own = known(*ROLE_WORDS, "names.filler", *_DERIVED_WORDS).union(
        *map(words, subjects), ("p", "q", "median")
    )
    levels = _numbered_quantiles(columns)
    forecast = is_forecast_table(columns)
    found = {}
    for name in columns:
        role = role_of(name)
        of_prediction = role.side == "predicted" and role.strength >= LIKELY
        familiar = of_prediction or all(word in own or word[0].isdigit() for word in words(name))
        if (
            name in known("derived.diagnostics")
            or (familiar and mentions(name, "derived.residual"))
            or compares_sides(name)
        ):
            found[name] = "residual"
        elif forecast and _is_component(name, columns):
            found[name] = "component"
        elif name in levels or _is_bound(name, familiar, of_prediction, columns):
            found[name] = "bound"
        elif len(words(name)) > 1 and words(name)[0] in known("derived.explanation"):
            found[name] = "component"
    return found


def _is_bound(name: str, familiar: bool, of_prediction: bool, columns: Collection[str]) -> bool:
    if any(name.partition(tag)[0] in columns for tag in ("-lo-", "-hi-", "-median") if tag in name):
        return True
    if of_prediction and mentions(name, "derived.extreme"):
        return True
    if quantile_of(name) is not None:
        # A lone "p10" is as likely the tenth of some features.
        return familiar and not any(f"{name[0]}{n}" in columns for n in (1, 2, 11))
    # A lone "PI" or "var_3" is a feature.
    wordy = of_prediction or len(set(words(name)) - {"var", "pi", "ci", "sd", "se", "lb"}) > 0
    numbered = not of_prediction and words(name)[:1] == ("var",)
    return familiar and wordy and not numbered and mentions(name, "derived.bound")


def _is_component(name: str, columns: Collection[str]) -> bool:
    base = name.removesuffix("_lower").removesuffix("_upper")
    if role_of(base).side == "predicted" and role_of(base).strength >= LIKELY:
        return False
    if f"{base}_lower" in columns and f"{base}_upper" in columns:
        return True
    return name == "cutoff" or ("trend" in columns and mentions(name, "derived.component"))


def _numbered_quantiles(columns: Collection[str]) -> dict[str, float]:
    """Names such as pred_10, pred_50 and pred_90, whose numbers mirror each other about a half."""
    families: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for name in columns:
        tuned = mentions(name, "predicted.algorithms")  # the number is then a setting
        if role_of(name).side == "predicted" and words(name)[-1][0].isdigit() and not tuned:
            level = float(words(name)[-1])
            families[words(name)[:-1]][name] = level if level < 1 else level / 100
    return {
        name: level
        for family in families.values()
        if len(family) > 1 and abs(min(family.values()) + max(family.values()) - 1) < 1e-9
        for name, level in family.items()
    }


def medians(columns: Collection[str]) -> list[str]:
    """The central quantiles, which stand for the model in a file of quantiles alone."""
    levels = _numbered_quantiles(columns)
    return [name for name in columns if 0.5 in (levels.get(name), quantile_of(name))]
