"""Which columns hold predictions."""

from collections import defaultdict
from collections.abc import Sequence

from residlab.reading.roles import names
from residlab.reading.roles.bounds import could_own
from residlab.reading.roles.byproducts import ASIDE_WORDS
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.likeness import GUESSING, TRACKING
from residlab.reading.roles.names import ACTUAL_SUFFIX, LIKELY, SURE, role_of, strength, subject_of
from residlab.reading.vocabulary import mentions, words

_NEARLY_AS_WELL = 1.25  # a miss, as a multiple of the worst recognised model's


def recognised(candidates: Candidates, actual: Sequence[str]) -> list[str]:
    """The columns whose names mark them as predictions, whatever state they are in."""
    values = candidates.values
    aside = {*actual, *candidates.byproducts, *candidates.bounds, *candidates.about}
    own = [name for name in candidates.own if name not in aside]
    truths = actual or candidates.measures(n for n in candidates.truths if strength(n, "actual"))
    truths = [name for name in truths if not names.hints_at_prediction(name)] or truths
    unnamed = {name for name in own if name not in truths and strength(name, "predicted") < LIKELY}
    free = [name for name in candidates.measures(unnamed) if not mentions(name, *ASIDE_WORDS)]
    scaled = {name for name in free if any(values.shares_scale(t, name) for t in truths)}
    stems = {role_of(name).stem for name in candidates.truths}

    certain = any(strength(name, "predicted") == SURE for name in own)

    def is_model(name: str) -> bool:
        if name in unnamed and not mentions(name, "predicted.algorithms"):
            homonym = mentions(name, "predicted.homonyms") and name in scaled
            return homonym and (not subject_of(name) or any(values.tracks(t, name) for t in truths))
        if name in scaled or (name not in unnamed and values.is_numeric(name)):
            return True
        # Broken or not, a model stays one. But "predicted_segment" and "sim" may be labels.
        of_target = not subject_of(name) or (name not in unnamed and role_of(name).stem in stems)
        trusted = strength(name, "predicted") == SURE or not certain or values.is_numeric(name)
        return of_target and (trusted or values.is_flat(name))

    found = [name for name in own if name not in truths and is_model(name)]
    if {"unique_id", "ds", "y"} <= set(candidates.columns) and set(found) <= unnamed:
        # Nixtla names a column after its model's class, and cross-validation writes no others.
        classes = [n for n in free if any(map(str.isupper, n[1:])) or values.is_flat(n)]
        found += [*scaled, *(classes if "cutoff" in candidates.columns else ())]
    if set(found) <= unnamed:
        hinted = [name for name in free if names.hints_at_prediction(name) and name in scaled]
        found += hinted or filter(names.is_from_tool, free)
    found += _central_quantiles(candidates, found, truths)
    return [name for name in candidates.own if name in found]


def _central_quantiles(
    candidates: Candidates, found: list[str], truths: Sequence[str]
) -> list[str]:
    """Where a model gives no point forecast, the column nearest to one."""
    families = defaultdict(list)
    for name, bound in candidates.bounds.items():
        if bound.kind in ("quantile", "loc") and candidates.values.is_numeric(name):
            families[bound.family].append(name)
    centres = []
    for family, members in families.items():
        namesakes = [name for name in candidates.truths if words(name) == family]
        worded = mentions(members[0], "predicted.sure", "predicted.likely")
        points = [words(name) for name in found if strength(name, "predicted") or not worded]
        if any(could_own(point, family, family if namesakes else ()) for point in points):
            continue
        centre = min(members, key=lambda name: abs(candidates.bounds[name].level - 0.5))
        if strength(centre, "predicted") or centre.endswith(("-median", "-loc")):
            centres.append(centre)
        elif members != [centre] or not family or "median" not in words(centre):
            scale = candidates.values.shares_scale
            centres += [centre] if any(scale(t, centre) for t in (*truths, *namesakes)) else []
    return centres


def by_elimination(candidates: Candidates, actual: str | None) -> list[str]:
    """Where no name says "prediction"."""
    values = candidates.values
    truths = [actual] if actual else [n for n in candidates.truths if strength(n, "actual")]
    free = candidates.measures(name for name in candidates.own if name not in truths)
    twins = [name for name in free if name + ACTUAL_SUFFIX in candidates.joined]
    if twins or (candidates.joined and len(free) == 1):
        return twins or free
    worded = [n for n in candidates.own if strength(n, "predicted") == SURE and n != actual]
    if len(worded) == 1 and worded[0] not in candidates.about and not free:
        return worded  # such as "predicted_max", or not numbers, which reading them will say
    # Older PyCaret calls its prediction "Label", and a pandas merge adds "_y".
    sure = [
        name
        for name in filter(values.is_numeric, truths)
        if name == actual
        or not ("label" in words(name) or f"{name.removesuffix('_y')}_x" in candidates.columns)
    ]
    if len(sure) == len(free) == 1 and values.tracks(sure[0], free[0]):
        candidates.inferred[free[0]] = "predicted"
        return free
    raise candidates.doubt(
        "predicted" if sure else "", free + worded if sure else candidates.columns
    )


def followers(candidates: Candidates, actual: str, models: list[str], free: list[str]) -> list[str]:
    """Other columns that follow the actual about as well as these models do."""
    values = candidates.values
    worst = max(values.miss(actual, name) for name in models)
    limit = max(TRACKING, min(_NEARLY_AS_WELL * worst, GUESSING))
    return [
        name
        for name in free
        if not role_of(name).side
        and not mentions(name, "names.earlier", "names.intended", *ASIDE_WORDS)
        and 0 < values.miss(actual, name) < limit
    ]
