"""Which columns are the actual and the predicted values. In doubt it stops; it does not guess."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from residlab.errors import InputError
from residlab.reading.messages import quoted
from residlab.reading.roles import names
from residlab.reading.roles.actual import actual_for, namesake
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.derived import derived_columns, medians
from residlab.reading.roles.models import Pair
from residlab.reading.roles.names import ACTUAL_SUFFIX, LIKELY, SURE, role_of, strength
from residlab.reading.sheet import Sheet
from residlab.reading.vocabulary import mentions, words
from residlab.table import Note


@dataclass(frozen=True)
class Roles:
    pairs: list[Pair]
    left_out: dict[str, str]  # columns that explain nothing, each with its kind
    notes: list[Note]


def find_roles(
    sheet: Sheet, actual: Sequence[str], predicted: Sequence[str], joined: Collection[str] = ()
) -> Roles:
    if len(actual) > 1 and len(actual) != len(predicted):
        raise InputError("Give one --actual, or one for each --predicted.")
    candidates = Candidates(sheet, actual, predicted, joined)
    if actual and predicted:
        pairs = list(zip(list(actual) * len(predicted), predicted, strict=False))
    elif predicted:
        pairs = [
            (namesake(candidates, n) or actual_for(candidates, predicted), n) for n in predicted
        ]
    else:
        pairs = _pairs(candidates, actual[0] if actual else None)
    for truth, guess in pairs:
        if truth == guess:
            raise InputError(f"{quoted(truth)} cannot be both --actual and --predicted.")
    pairs = list(dict.fromkeys(pairs))
    return Roles(pairs, _left_out(candidates, pairs), list(candidates.inferred.values()))


def _pairs(candidates: Candidates, actual: str | None) -> list[Pair]:
    found = candidates.predictions or _lesser_predictions(candidates, actual)
    found = sorted(found, key=candidates.columns.index)
    candidates.truths = [name for name in candidates.truths if name not in found]
    targets = {name: truth for name in found if (truth := namesake(candidates, name))}
    loose = [name for name in found if name not in targets]
    unmistakable = [name for name in loose if _is_unmistakable(name)]
    if actual:
        truth, further = actual, []
    elif targets and not unmistakable:
        further, truth = list(targets), next(iter(targets.values()))
        loose = loose if len(set(targets.values())) == 1 else []
    else:
        truth = actual_for(candidates, unmistakable or loose, list(targets.values()))
        # Beside "actual" and "predicted", "rain" and "rain_forecast" are features.
        further = [n for n, t in targets.items() if _is_unmistakable(n) or strength(t, "actual")]
    own = [name for name, target in targets.items() if target == truth]
    models = _models(candidates, truth, own, loose) or ([] if further else found)
    return [
        (truth if name in models else targets[name], name)
        for name in found
        if name in models or name in further
    ]


def _is_unmistakable(name: str) -> bool:
    return role_of(name).strength == SURE or not role_of(name).stem


def _models(candidates: Candidates, actual: str, own: list[str], loose: list[str]) -> list[str]:
    """The predictions of this target, without those of other things, such as "estimated_age"."""
    plain = own + [name for name in loose if not role_of(name).stem]
    plain = plain or [name for name in loose if role_of(name).strength == SURE]
    return own + [
        name
        for name in loose
        if not plain
        or name in plain
        or candidates.values.tracks(actual, name)
        or (role_of(name).strength != LIKELY and candidates.values.shares_scale(actual, name))
        # However far off they are, these are models.
        or mentions(name, "predicted.algorithms", "predicted.variants")
        or all(word[0].isdigit() for word in role_of(name).stem)
    ]


def _lesser_predictions(candidates: Candidates, actual: str | None) -> list[str]:
    """Where no name says "prediction"."""
    values = candidates.values
    truths = [actual] if actual else [n for n in candidates.truths if strength(n, "actual")]
    truths = [name for name in truths if not names.hints_at_prediction(name)] or truths
    free = candidates.measures(name for name in candidates.unnamed if name not in truths)
    hinted = [name for name in medians(candidates.columns) if name in candidates.derived]
    hinted += [name for name in free if names.hints_at_prediction(name)]
    truths = [name for name in truths if values.is_numeric(name)]
    twins = [name for name in free if name + ACTUAL_SUFFIX in candidates.joined]
    if twins or (candidates.joined and len(free) == 1):
        return twins or free
    if found := [n for n in hinted if any(values.shares_scale(truth, n) for truth in truths)]:
        return [name for name in found if name not in candidates.derived] or found
    if found := [*filter(names.is_from_tool, free), *_medians_of_columns(candidates)]:
        return found
    # Older PyCaret calls its prediction "Label", so that word is not enough to go by.
    sure = [name for name in truths if name == actual or "label" not in words(name)]
    # Nor is the suffix that a pandas merge adds.
    sure = [n for n in sure if n == actual or f"{n.removesuffix('_y')}_x" not in candidates.columns]
    if len(sure) == len(free) == 1 and values.tracks(sure[0], free[0]):
        return [candidates.infer(free[0], "predicted")]
    worded = [n for n in candidates.columns if strength(n, "predicted") == SURE and n != actual]
    if worded := [n for n in worded if n not in candidates.derived and not names.is_about(n)]:
        return worded  # not numbers: reading them will say so
    raise candidates.doubt("predicted" if sure else "", free if sure else candidates.columns)


def _medians_of_columns(candidates: Candidates) -> list[str]:
    """As "demand_p50" is of "demand". A "demand_median" is more often a feature."""
    return [
        name
        for name in medians(candidates.columns)
        if "median" not in words(name)
        and name.rpartition("_")[0] in candidates.columns
        and candidates.values.is_numeric(name)
    ]


def _left_out(candidates: Candidates, pairs: list[Pair]) -> dict[str, str]:
    used = {name for pair in pairs for name in pair}
    values = candidates.values
    # A forecast of something else, on another scale, is an input that may explain the error.
    rivals = [
        name
        for name in candidates.predictions
        if name not in used
        and (_is_unmistakable(name) or any(values.shares_scale(truth, name) for truth, _ in pairs))
    ]
    derived = derived_columns(candidates.columns, [*used, *rivals])
    return {
        name: kind
        for name, kind in (dict.fromkeys(rivals, "prediction") | derived).items()
        if name not in used and (kind == "component" or name[0] == "." or values.is_numeric(name))
    }
