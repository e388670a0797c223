"""Intervals and quantiles: which columns they are, and whose."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from residlab.reading.roles.likeness import Likeness
from residlab.reading.roles.names import ROLE_WORDS, Pair, role_of, strength
from residlab.reading.vocabulary import known, mentions, words

_QUANTILE = re.compile(
    r"(?:^| )(?:(?:p|q|ql|quantile|percentile) (0\.\d+|0?\d\d(?:\.\d)?|5|[1-9]\.\d)|median$)(?: |$)"
    r"|^(0\.\d+)$"
)
_SIDES = {"lower": ("bounds.lower", "bounds.low"), "upper": ("bounds.upper", "bounds.high")}
_GENERIC = (*ROLE_WORDS, "names.filler", "bounds.filler")
_LEAST_LEVEL = 0.2  # a smaller number in a bound's name counts something else


@dataclass(frozen=True)
class Bound:
    kind: str  # "lower", "upper", "quantile", or "loc" for a distribution's location
    family: tuple[str, ...]  # the rest of the name, which says whose it is
    level: float = 0.5  # a quantile's


@dataclass
class Extras:
    """One model's columns."""

    bands: list[tuple[float | None, str, str]] = field(default_factory=list)
    quantiles: dict[float, str] = field(default_factory=dict)
    own_level: float | None = None  # if the model's own column is a quantile

    @property
    def names(self) -> list[str]:
        return [*self.quantiles.values(), *(name for band in self.bands for name in band[1:])]


def find_bounds(columns: Collection[str]) -> dict[str, Bound]:
    """By their names alone."""
    found = {name: bound for name in columns if (bound := _parse(name, columns))}
    sides = {(bound.kind, _wording(bound.family)) for bound in found.values()}
    mates = {"lower": "upper", "upper": "lower"}
    return _numbered(columns) | {
        name: bound
        for name, bound in found.items()
        if (mates.get(bound.kind, bound.kind), _wording(bound.family)) in sides
    }


def _parse(name: str, columns: Collection[str]) -> Bound | None:
    parts = words(name)
    if name.endswith("-loc"):
        return Bound("loc", parts[:-1])
    for at, (kind, topics) in product(reversed(range(len(parts))), _SIDES.items()):
        if parts[at] in known(*topics):
            return Bound(kind, parts[:at] + parts[at + 1 :])
    # A "p10" beside "p1" or "p11" is the tenth of some features.
    if (match := _QUANTILE.search(" ".join(parts))) and not any(
        f"{name[0]}{n}" in columns for n in (1, 2, 11)
    ):
        family = tuple(_QUANTILE.sub(" ", " ".join(parts)).split())
        return Bound("quantile", family, _share(match[1] or match[2] or "50"))
    return None


def _numbered(columns: Collection[str]) -> dict[str, Bound]:
    """Names such as pred_10 and pred_90, or y_0.1 and y_0.9, which mirror each other."""
    families: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for name in columns:
        *family, last = words(name) or ("",)
        tuned = mentions(name, "predicted.algorithms", "predicted.homonyms")  # then a setting
        if not tuned and (last[:2] == "0." or (last.isdecimal() and strength(name, "predicted"))):
            families[tuple(family)][name] = _share(last)
    return {
        name: Bound("quantile", family, level)
        for family, levels in families.items()
        if len(levels) > 1 and np.isclose(min(levels.values()) + max(levels.values()), 1)
        for name, level in levels.items()
        if 0 < level < 1 and len(levels) < 100
    }


def _share(number: str) -> float:
    """Of "0.9", "90", "97.5", "975" or "025"."""
    per_mille = len(number) == 3 and number.isdecimal()
    return round(float(number) / (1 if number[:2] == "0." else 1000 if per_mille else 100), 9)


def _wording(parts: Sequence[str]) -> frozenset[str]:
    return frozenset(word for word in parts if not word[0].isdigit())


def could_own(model: Sequence[str], family: Sequence[str], target: Sequence[str]) -> bool:
    """Each as its words. A family names this model, or else none."""
    common = known(*_GENERIC).union(target)
    return _wording(family) - common in (set(), _wording(model) - common)


def owners(bounds: dict[str, Bound], pairs: list[Pair], values: Likeness) -> dict[str, Pair]:
    """The model of each bound that has one: by name, or else the one nearest to its family."""
    kin: dict[tuple[frozenset[str], tuple[Pair, ...]], list[str]] = defaultdict(list)
    for name, bound in bounds.items():
        shared = {
            pair: len(set(bound.family) & set(own))
            for pair in pairs
            if could_own(own := _own_words(pair[1], bounds), bound.family, words(pair[0]))
            and _is_credible(name, bound, pair, values)
        }
        if best := tuple(pair for pair in shared if shared[pair] == max(shared.values())):
            kin[_wording(bound.family), best].append(name)

    return {
        name: owner
        for (_, best), members in kin.items()
        for owner in [min(best, key=lambda pair: _distance(pair[1], members, values))]
        for name in members
    }


def _own_words(model: str, bounds: dict[str, Bound]) -> tuple[str, ...]:
    return bounds[model].family if model in bounds else words(model)


def _is_credible(name: str, bound: Bound, pair: Pair, values: Likeness) -> bool:
    """A name that does not mention the prediction, such as "upper" or "p90", may be a feature's."""
    own = set(words(pair[1])) - set(words(pair[0])) - known("names.filler")
    if name == pair[1] or role_of(name).side == "predicted" or _wording(bound.family) & own:
        return values.is_numeric(name) or values.is_flat(name)
    everyday = mentions(name, "bounds.low", "bounds.high") and not mentions(name, "bounds.filler")
    if everyday or (bound.family and "median" in words(name)):
        return False
    guess, edge = values.complete(pair[1], name)
    if len(guess) < 2 or not (np.ptp(guess) and np.ptp(edge)):
        return values.is_numeric(name)
    return (
        values.shares_scale(pair[0], name)
        or pd.Series(guess).rank().corr(pd.Series(edge).rank()) > 0.5
    )


def extras_of(model: str, members: list[str], bounds: dict[str, Bound], values: Likeness) -> Extras:
    extras, own = Extras(), _own_words(model, bounds)
    quantiles = {bounds[n].level: n for n in members if bounds[n].kind == "quantile"}
    if model in bounds and bounds[model].kind == "quantile":
        extras.own_level = bounds[model].level
    if set(quantiles.values()) != {model} and set(quantiles) != {0.5}:
        extras.quantiles = dict(sorted(quantiles.items()))
    lowers, uppers = ([n for n in members if bounds[n].kind == side] for side in _SIDES)
    widest: dict[float | None, tuple[float, str, str]] = {}
    for lower, upper in product(lowers, uppers):
        low, high = (stated_level(bounds[name].family, own) for name in (lower, upper))
        mirrored = low is not None and high is not None and low < high and np.isclose(low + high, 1)
        alike = _wording(bounds[lower].family) == _wording(bounds[upper].family)
        if alike and (mirrored or low == high):
            level = round(2 * high - 1, 9) if mirrored and high else high
            level = level if level and _LEAST_LEVEL <= level < 1 else None
            # statsmodels writes the mean's interval beside the wider one for an observation.
            width = float(np.abs(np.subtract(*values.complete(lower, upper))).sum())
            widest[level] = max(widest.get(level, (-1, "", "")), (width, lower, upper))
    for level in sorted(widest, key=lambda level: level or 0):
        extras.bands.append((level, *widest[level][1:]))
    return extras


def stated_level(family: Sequence[str], model: Sequence[str]) -> float | None:
    numbers = [word for word in family if word[0].isdigit()]
    for word in set(numbers).intersection(model):
        numbers.remove(word)
    return _share(numbers[-1]) if numbers else None


def name_interval(
    extras: dict[str, Extras], edges: list[str], level: float | None, values: Likeness
) -> None:
    """Apply the user's choice of an interval's two columns, and of the level that it claims."""
    if len(edges) == 2:
        owner = min(extras, key=lambda model: _distance(model, edges, values))
        low, high = (_parse(name, ()) for name in edges)
        stated = None
        if low and high and low.kind == high.kind == "quantile":
            stated = round(high.level - low.level, 9)
        elif high:
            stated = stated_level(high.family, words(owner))
        level = level or (stated if stated and _LEAST_LEVEL <= stated < 1 else None)
        others = [band for band in extras[owner].bands if band[0] not in (None, level)]
        extras[owner].bands = [*others, (level, edges[0], edges[1])]
    elif level:
        for own in extras.values():
            own.bands = [(stated or level, lower, upper) for stated, lower, upper in own.bands]


def _distance(model: str, edges: list[str], values: Likeness) -> float:
    guess, *sides = values.complete(model, *edges)
    return float(np.abs(guess - np.median(sides, axis=0)).mean()) if len(guess) else np.inf
