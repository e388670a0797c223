"""Which column holds the actual values for a prediction."""

from collections.abc import Sequence

from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.likeness import CLOSE, GUESSING
from residlab.reading.roles.names import (
    POSSIBLE,
    SURE,
    hints_at_prediction,
    is_bare,
    is_from_tool,
    role_of,
    strength,
    subject_of,
)
from residlab.reading.vocabulary import mentions, words

_MOST_RESIDUALS = 4  # the plainest names are tried, as a wide table has many a "_diff"


def namesake(candidates: Candidates, predicted: str) -> str | None:
    """The column that a prediction is named after: "demand" for "xgb_demand_pred"."""
    stem, values = role_of(predicted).stem, candidates.values
    kin = [
        name
        for name in candidates.truths
        if (its := role_of(name).stem) and its <= stem
        if candidates.measures([name]) or (its == stem and values.is_numeric(name))
    ]

    def kinship(name: str) -> tuple[bool, int]:
        return strength(name, "actual") == SURE, len(role_of(name).stem)

    closest = [name for name in kin if kinship(name) == max(map(kinship, kin))]
    if len(closest) > 1:
        raise candidates.doubt("actual", closest)
    if not closest or strength(closest[0], "actual") == SURE:
        return closest[0] if closest else None
    if mentions(closest[0], "actual.doubtful"):
        return _unless_disputed(candidates, closest[0], [predicted])
    # "pred_with_age" is a model of "actual", not of "age".
    bare = candidates.measures(filter(is_bare, candidates.truths))
    if any(values.miss(name, predicted) < values.miss(closest[0], predicted) for name in bare):
        return None
    return closest[0]


def actual_for(
    candidates: Candidates, predictions: Sequence[str], namesakes: Sequence[str] = ()
) -> str:
    """The actual column for predictions that are not named after one."""
    values, first = candidates.values, predictions[0]
    surest = [n for n in candidates.truths if is_bare(n) and strength(n, "actual") == SURE]
    if len(surest) == 1:
        return surest[0]  # even if it is not numbers, which reading it will say
    numeric = candidates.measures(candidates.truths)
    free = [name for name in numeric if not mentions(name, "names.earlier")]
    if len(proved := _by_residual(candidates, predictions)) == 1:
        return proved[0]
    before = candidates.columns[candidates.columns.index(first) - 1]
    if first == "prediction_label" and before in free and values.shares_scale(before, first):
        return before  # where PyCaret puts the target

    def claim(name: str) -> tuple[bool, int]:
        return is_bare(name) and strength(name, "actual") > POSSIBLE, strength(name, "actual")

    # Off the scale, "actual_area" is no target for "predicted_price", nor "real_income" for any.
    named = [
        name
        for name in free
        if strength(name, "actual")
        if is_bare(name)
        or any(values.shares_scale(name, guess) for guess in predictions)
        or (not subject_of(first) and (strength(name, "actual") == SURE or len(free) == 1))
    ]
    if best := [name for name in named if claim(name) == max(map(claim, named))]:
        if len(best) > 1:
            raise candidates.doubt("actual", best)
        return _unless_disputed(candidates, best[0], predictions)
    if len(set(namesakes)) == 1:
        return namesakes[0]
    if candidates.joined and len(free) == 1:
        return free[0]
    found = _by_values(candidates, predictions, free)
    if len(found) != 1:
        raise candidates.doubt("actual", numeric)
    candidates.inferred[found[0]] = "actual"
    return found[0]


def _misses(
    candidates: Candidates, predictions: Sequence[str], free: list[str]
) -> dict[str, float]:
    return {name: min(candidates.values.miss(name, p) for p in predictions) for name in free}


def _unless_disputed(candidates: Candidates, named: str, predictions: Sequence[str]) -> str:
    """A word may mislead: a "target" may be a goal, and "y" a coordinate."""
    if len(proved := _by_residual(candidates, predictions)) == 1:
        return proved[0]
    others = [
        name
        for name in candidates.measures(candidates.truths)
        if name != named and not mentions(name, "names.earlier", "names.intended")
        if not hints_at_prediction(name) and not mentions(name, "predicted.rivals")
    ]
    misses = _misses(candidates, predictions, [named, *others])
    doubtful = mentions(named, "actual.doubtful") or ("test" in words(named) and not is_bare(named))
    echoed = any(set(words(named)) <= set(words(guess)) for guess in predictions)  # as in "y_hat"
    # Beside columns named after models, those that they follow best are other models.
    siblings = not any(strength(guess, "predicted") for guess in predictions)
    trusted = (is_bare(named) or siblings) and not doubtful and misses[named] < GUESSING
    if trusted or (echoed and is_bare(named)):
        return named
    if closer := [name for name in others if misses[name] < min(misses[named], GUESSING)]:
        raise candidates.doubt("actual", [named, *closer])
    return named


def _by_residual(candidates: Candidates, predictions: Sequence[str]) -> list[str]:
    """A saved residual gives the actual away."""
    saved = [name for name in candidates.columns if mentions(name, "derived.residual")]
    saved = sorted(saved, key=lambda name: len(words(name)))[:_MOST_RESIDUALS]
    is_difference = candidates.values.is_difference
    return [
        name
        for name in (candidates.truths if saved else ())
        if any(is_difference(residual, name, p) for residual in saved for p in predictions)
    ]


def _by_values(candidates: Candidates, predictions: Sequence[str], free: list[str]) -> list[str]:
    """The columns that the predictions follow. The less sure it is that the table holds the
    actual values at all, the more closely one must be followed.
    """
    values, first = candidates.values, predictions[0]
    misses = _misses(candidates, predictions, free)
    followed = [name for name in free if any(values.tracks(name, p) for p in predictions)]
    if candidates.joined:
        return followed or [name for name in free if values.shares_scale(name, first)]
    if is_from_tool(first):
        return followed or [name for name in free if misses[name] < GUESSING]
    if len(followed) > 1:
        return followed
    return [
        name
        for name in followed
        if not mentions(name, "names.intended", "predicted.rivals", "predicted.homonyms")
        # "area" may rise with "predicted_price", on much the same scale.
        if misses[name] < CLOSE
        or (subject_of(first) <= role_of(name).stem and values.straddles(name, first))
    ]
