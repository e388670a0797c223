"""Which column holds the actual values for a prediction."""

from __future__ import annotations

from collections.abc import Sequence

from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.names import (
    POSSIBLE,
    SURE,
    is_algorithm,
    is_from_tool,
    role_of,
    strength,
    subject_of,
)
from residlab.reading.vocabulary import known, mentions

# Misses, as multiples of those of always guessing the median.
_CLOSE = 0.5
_AS_GOOD_AS_GUESSING = 1.15


def namesake(candidates: Candidates, predicted: str) -> str | None:
    """The column that a prediction is named after: "demand" for "xgb_demand_pred"."""
    stem, values = role_of(predicted).stem, candidates.values

    def kinship(name: str) -> tuple[bool, int, int]:
        return strength(name, "actual") == SURE, len(role_of(name).stem), strength(name, "actual")

    kin = [name for name in candidates.truths if role_of(name).stem and role_of(name).stem <= stem]
    kin = [
        n
        for n in kin
        if candidates.measures([n]) or (role_of(n).stem == stem and values.is_numeric(n))
    ]
    if not kin:
        return None
    closest = [name for name in kin if kinship(name) == max(map(kinship, kin))]
    if len(closest) > 1:
        raise candidates.doubt("actual", closest)
    if not strength(closest[0], "actual"):
        # "pred_with_age" is a model of "actual", not of "age".
        bare = candidates.measures(filter(_is_bare, candidates.truths))
        if any(values.miss(n, predicted) < values.miss(closest[0], predicted) for n in bare):
            return None
    return closest[0]


def actual_for(
    candidates: Candidates, predictions: Sequence[str], namesakes: Sequence[str] = ()
) -> str:
    """The actual column for predictions that are not named after one."""
    numeric, values = candidates.measures(candidates.truths), candidates.values

    def tracked(name: str) -> bool:
        return any(values.tracks(name, guess) for guess in predictions)

    def plausible(name: str) -> bool:
        return any(values.shares_scale(name, guess) for guess in predictions)

    def credible(name: str) -> bool:
        """A word alone may mislead: "y" is a coordinate, and "real_income" a feature."""
        sure, bare = strength(name, "actual") == SURE, _is_bare(name)
        if (sure and bare) or tracked(name):
            return True
        # Off the scale, "actual_area" is no target for "predicted_price".
        unopposed = bare or not any(
            role_of(n).stem - known("predicted.algorithms") for n in predictions
        )
        backed = unopposed and (sure or bare or len(numeric) == 1)
        return (backed or plausible(name)) and not any(map(tracked, numeric))

    def claim(name: str) -> tuple[bool, int]:
        return _is_bare(name) and strength(name, "actual") > POSSIBLE, strength(name, "actual")

    surest = [n for n in candidates.truths if _is_bare(n) and strength(n, "actual") == SURE]
    free = [name for name in numeric if not mentions(name, "names.earlier")]
    named = [name for name in free if strength(name, "actual") and credible(name)]
    if surest and not set(surest) & set(named):
        return surest[0]  # not numbers: reading it will say so
    if best := [name for name in named if claim(name) == max(map(claim, named))]:
        if len(best) > 1:
            raise candidates.doubt("actual", best)
        return best[0]
    if len(set(namesakes)) == 1:
        return namesakes[0]
    if candidates.joined and len(free) == 1:
        return free[0]
    found = _by_residual(candidates, predictions[0], free) or _by_values(
        candidates, predictions, free
    )
    if len(found) != 1:
        raise candidates.doubt("actual", numeric)
    return candidates.infer(found[0], "actual")


def _is_bare(name: str) -> bool:
    """A word for the actual value and nothing else, as in "y_true"."""
    return bool(strength(name, "actual")) and not role_of(name).stem


def _by_residual(candidates: Candidates, predicted: str, free: list[str]) -> list[str]:
    """A saved residual gives the actual away."""
    values = candidates.values
    for name, kind in candidates.derived.items():
        saved = kind == "residual" and values.is_numeric(name)
        if saved and (found := [n for n in free if values.is_difference(name, n, predicted)]):
            return found
    return []


def _by_values(candidates: Candidates, predictions: Sequence[str], free: list[str]) -> list[str]:
    """The columns that the predictions follow. The less sure it is that the table holds the
    actual values at all, the more closely one must be followed.
    """
    values, first = candidates.values, predictions[0]
    misses = {name: min(values.miss(name, guess) for guess in predictions) for name in free}
    near = [name for name in free if misses[name] < _AS_GOOD_AS_GUESSING]
    before = candidates.columns[candidates.columns.index(first) - 1]
    if first == "prediction_label" and before in near:  # where PyCaret puts the target
        return [before]
    followed = [name for name in near if any(values.tracks(name, p) for p in predictions)]
    if candidates.joined:
        return followed or [name for name in free if values.shares_scale(name, first)]
    if is_from_tool(first):
        return followed or near
    if len(followed) > 1:
        return followed
    return [
        name
        for name in followed
        if not mentions(name, "names.intended") and not is_algorithm(name)
        # "area" may rise with "predicted_price", on much the same scale.
        if misses[name] < _CLOSE
        or (subject_of(first) <= role_of(name).stem and values.straddles(name, first))
    ]
