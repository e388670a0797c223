"""Sets each of a table's models against its counterpart in a baseline."""

from collections.abc import Sequence
from dataclasses import replace

from residlab.analysis.comparison.judge import judge
from residlab.analysis.comparison.matching import Match, Matcher
from residlab.analysis.comparison.pairing import pair
from residlab.analysis.comparison.results import Comparison
from residlab.analysis.comparison.scale import require_one_scale
from residlab.analysis.model import ModelResult
from residlab.errors import InputError
from residlab.options import Options
from residlab.table import Model, Table


def compare_tables(
    new: Table,
    old: Table,
    new_results: Sequence[ModelResult],
    old_results: Sequence[ModelResult],
    options: Options,
) -> Comparison:
    """Results are in the order of the models."""
    partners, tolerance = _partners(new, old, options.predicted is not None), options.tolerance
    matches: dict[tuple[str, str], Match | None] = {}
    changes = []
    for i, j in partners.items():
        after, before = new.models[i], old.models[j]
        target = before.actual_name, after.actual_name
        if target not in matches:
            matches[target] = Matcher(old, new, before, after).match()
        match = matches[target]
        if match is None or match.revised.mean() > 0.5:
            require_one_scale(before, after)
        after, before = (
            out_of_sample(new, after, new_results[i]),
            out_of_sample(old, before, old_results[j]),
        )
        pairing, sides = pair(old, new, before, after, match, options)
        changes.append(judge(old_results[j], new_results[i], pairing, sides, new.by, tolerance))
    return Comparison(
        changes=tuple(changes),
        source=old.source,
        missing_models=tuple(
            m.name for j, m in enumerate(old.models) if j not in partners.values()
        ),
        added_models=tuple(m.name for i, m in enumerate(new.models) if i not in partners),
    )


def out_of_sample(table: Table, model: Model, result: ModelResult) -> Model:
    """A fit to its own rows gains from any predictor, so its leave-one-out predictions stand in."""
    if result.influence is None:
        return model
    predicted = model.predicted.copy()
    predicted[table.judged(model)] = result.influence.left_out
    return replace(model, predicted=predicted)


def _partners(new: Table, old: Table, is_named: bool) -> dict[int, int]:
    """For each new model's index, its baseline's: by name, else the only one for its target."""
    by_name = {model.name: j for j, model in enumerate(old.models)}
    partners = {i: by_name[m.name] for i, m in enumerate(new.models) if m.name in by_name}
    named = set(partners.values())
    for i, model in enumerate(new.models):
        is_alone = len(new.models) == len(old.models) == 1
        rivals = [
            j for j, m in enumerate(old.models) if is_alone or m.actual_name == model.actual_name
        ]
        if i not in partners and len(rivals) == 1 and rivals[0] not in named:
            _require_no_stand_in(new, old, model, old.models[rivals[0]], is_named)
            partners[i] = rivals[0]
    if not partners:
        names = [", ".join(repr(m.name) for m in table.models) for table in (new, old)]
        raise InputError(
            f"No model has a counterpart in the baseline: this has {names[0]}, and the baseline "
            f"has {names[1]}. Give the columns to compare the same name in both."
        )
    return dict(sorted(partners.items()))


def _require_no_stand_in(
    new: Table, old: Table, after: Model, before: Model, is_named: bool
) -> None:
    """A model may be renamed, but a column that was there beside it is not its new name."""
    was, now = before.predicted_name, after.predicted_name
    if was != now and (was in new.columns or now in old.columns) and not is_named:
        raise InputError(
            f"The baseline's model is {was!r}, but here {now!r} was taken for the model. Check "
            f"that {was!r} holds predictions, or name the model with --predicted."
        )
