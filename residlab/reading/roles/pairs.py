"""Each prediction with its actual column. In doubt it stops; it does not guess."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from residlab.errors import InputError
from residlab.reading.messages import listed, quoted
from residlab.reading.roles import bounds
from residlab.reading.roles.actual import actual_for, namesake
from residlab.reading.roles.byproducts import kind_beside
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.likeness import TRACKING
from residlab.reading.roles.names import LIKELY, SURE, Pair, role_of, strength, subject_of
from residlab.reading.roles.predicted import by_elimination, followers, recognised
from residlab.reading.vocabulary import mentions
from residlab.table import Note

_AS_CLOSE = 1.5  # times the worst model's miss


@dataclass
class Pairing:
    pairs: list[Pair] = field(default_factory=list)
    extras: dict[str, bounds.Extras] = field(default_factory=dict)  # by predicted column
    left_out: dict[str, str] = field(default_factory=dict)  # what explains nothing, and its kind
    notes: list[Note] = field(default_factory=list)
    inferred: Collection[str] = ()


def find_pairs(candidates: Candidates, actual: Sequence[str], predicted: Sequence[str]) -> Pairing:
    if len(actual) > 1 and len(actual) != len(predicted):
        raise InputError("Give one --actual, or one for each --predicted.")
    found, notes = recognised(candidates, actual), list[Note]()
    if not (found or predicted):
        found = by_elimination(candidates, actual[0] if actual else None)
    candidates.truths = [n for n in candidates.truths if n not in found and n not in predicted]
    if actual and predicted:
        pairs = list(zip(list(actual) * len(predicted), predicted, strict=False))
    elif predicted:
        pairs = [
            (namesake(candidates, n) or actual_for(candidates, predicted), n) for n in predicted
        ]
    else:
        pairs = _pairs(candidates, found, actual[0] if actual else None)
        pairs = _with_followers(candidates, pairs, notes)
    for truth, guess in pairs:
        if truth == guess:
            raise InputError(f"{quoted(truth)} cannot be both --actual and --predicted.")
    for name, side in candidates.inferred.items():
        notes.append(Note("inferred", {"column": name, "side": side}))
    pairing = Pairing(list(dict.fromkeys(pairs)), notes=notes, inferred=candidates.inferred)
    return _with_the_rest(candidates, pairing, found)


def _pairs(candidates: Candidates, found: list[str], actual: str | None) -> list[Pair]:
    targets = {}
    for name in found:
        with suppress(*([InputError] if actual else [])):  # the user has settled any doubt
            if truth := namesake(candidates, name):
                targets[name] = truth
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
    values = candidates.values
    plain = own + [name for name in loose if not role_of(name).stem]
    plain = plain or [name for name in loose if role_of(name).strength == SURE]
    return own + [
        name
        for name in loose
        if not plain
        or name in plain
        or not subject_of(name)  # a model, however far off it is
        or values.tracks(actual, name)
        or (
            strength(name, "predicted") != LIKELY
            and (values.shares_scale(actual, name) or values.is_flat(name))
        )
    ]


def _with_followers(candidates: Candidates, pairs: list[Pair], notes: list[Note]) -> list[Pair]:
    """No model is passed over for want of a known name."""
    actual, models = pairs[0][0], [name for _, name in pairs]
    if any(truth != actual for truth, _ in pairs) or candidates.inferred:
        return pairs
    free = candidates.measures(n for n in candidates.own if n != actual and n not in models)
    others = followers(candidates, actual, models, free)
    rivals = [name for name in others if mentions(name, "predicted.rivals")]
    # Beside a column called the prediction, one that follows the actual is more often an input.
    subjects = (role_of(name).stem for name in models if strength(name, "predicted"))
    is_the_prediction = any(stem <= role_of(actual).stem for stem in subjects)
    added = others if others == free and len(others) > is_the_prediction else rivals
    if unsure := [name for name in others if name not in added]:
        if not is_the_prediction:
            raise InputError(
                f"{listed(unsure)} may be models too, like {listed(models)}, as they follow "
                f"{quoted(actual)} as well. Name each model with --predicted."
            )
        worst = max(candidates.values.miss(actual, name) for name in models)
        limit = min(_AS_CLOSE * worst, TRACKING)
        if close := [name for name in unsure if candidates.values.miss(actual, name) < limit]:
            notes.append(Note("not_scored", {"columns": close}))
    if added:
        notes.append(Note("followers", {"columns": added}))
    return [(actual, name) for name in candidates.own if name in models or name in added]


def _with_the_rest(candidates: Candidates, pairing: Pairing, found: list[str]) -> Pairing:
    """Give each model its bounds, and leave out whatever else comes from a model."""
    pairs, values = pairing.pairs, candidates.values
    used = {name for pair in pairs for name in pair}
    # A forecast of something else, on another scale, is an input that may explain the error.
    rivals = [
        name
        for name in found
        if name not in used and name not in candidates.bounds
        if _is_unmistakable(name)
        or not role_of(name).side
        or any(values.shares_scale(t, name) for t, _ in pairs)
    ]
    everyone = pairs + [(pairs[0][0], name) for name in rivals]
    owners = bounds.owners(candidates.bounds, everyone, values)
    for pair in pairs:
        members = [n for n in owners if n == pair[1] or (owners[n] == pair and n not in used)]
        pairing.extras[pair[1]] = bounds.extras_of(pair[1], members, candidates.bounds, values)
    for name in candidates.free:
        if name in rivals:
            kind = "prediction"
        elif name in owners or (name in candidates.bounds and ("-" in name or name in found)):
            kind = "bound"
        else:
            kind = candidates.byproducts.get(name) or kind_beside(name, everyone, values)
        if kind and name not in used and (kind == "component" or values.is_numeric(name)):
            pairing.left_out[name] = kind
    return pairing
