"""Models stacked in one column, set side by side with a row for each case."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from residlab.keys import as_labels, combined
from residlab.reading.values.columns import is_whole, missing
from residlab.reading.values.text import count_distinct
from residlab.reading.vocabulary import is_named
from residlab.table import Column, Floats, Ints, Model, Note

_MOST_MODELS = 1000
_SHARED = 0.8  # of the other labels' cases, the share that the commonest label must have too
_NEARLY_ALL = 0.9


def unstack(
    models: list[Model],
    columns: dict[str, Column],
    groups: Collection[str],
    apart: Collection[str],
    notes: list[Note],
) -> tuple[list[Model], dict[str, Column], Ints | None]:
    """With each case's first data row; unchanged unless the same cases repeat under each label.

    The user wants `groups` as they are. Rows that differ in one of `apart` are different cases.
    """
    named = [
        as_labels(column)
        for name, column in columns.items()
        if is_named(name, "columns.model") and name not in groups
        if is_whole(column) and not missing(column).any()
    ]
    # A workflow and its settings may name a model together, or one of them may be a group.
    together = [c for n, c in enumerate(named) if _count(named[: n + 1]) > _count(named[:n])]
    for choice in [together, *([column] for column in named if [column] != together)]:
        if not 1 < _count(choice) <= _MOST_MODELS:
            continue
        labels = combined(column.values for column in choice)
        others = {name: c for name, c in columns.items() if name not in {c.name for c in choice}}
        if (cases := _cases(labels, models[0].actual, list(others.values()))) is None:
            continue
        cases = combined([cases, *(others[name].values for name in apart)])
        first = np.unique(cases, return_index=True)[1]
        positions = np.full((labels.max() + 1, len(first)), -1)
        positions[labels, cases] = np.arange(len(cases))
        placed = [
            _placed(m, at, first, choice, len(models) > 1) for m in models for at in positions
        ]
        kept = {n: by_case for n, c in others.items() if (by_case := _by_case(c, cases, first))}
        notes.append(
            Note("stacked", {"columns": [c.name for c in choice], "count": len(positions)})
        )
        if varying := [name for name in others if name not in kept]:
            notes.append(Note("left_out", {"kind": "varying", "columns": varying}))
        return placed, kept, first
    return models, columns, None


def _count(columns: list[Column]) -> int:
    return int(combined(column.values for column in columns).max()) + 1 if columns else 1


def _cases(labels: Ints, actual: Floats, columns: list[Column]) -> Ints | None:
    """Rows are one case if they agree on the actual, and on each column that the labels share."""
    sizes = np.bincount(labels)
    commonest = labels == sizes.argmax()
    keys = combined([actual])
    # Rows with the commonest actual, such as 0, agree whether or not they are one case.
    telling = ~commonest & (keys != np.bincount(keys).argmax())

    def shared(keys: Ints) -> float:
        found = np.bincount(keys[commonest], minlength=keys.max() + 1)[keys[telling]]
        return np.count_nonzero(found) / max(len(found), 1)

    def distinct(keys: Ints) -> float:
        return count_distinct(keys * len(sizes) + labels) / len(keys)

    if shared(keys) < _SHARED or sizes.max() < 3:
        return None
    for column in columns:
        if distinct(keys) == 1:
            break
        finer = combined([keys, column.values])
        keys = finer if shared(finer) >= max(_SHARED, _NEARLY_ALL * shared(keys)) else keys
    cases = combined([keys, pd.Series(keys).groupby(keys * len(sizes) + labels).cumcount()])
    # A few whole-number ratings repeat under any labels, but not equally often under each.
    complete = (cases.max() + 1) * len(sizes) == len(cases)
    return cases if complete or distinct(keys) > _NEARLY_ALL else None


def _by_case(column: Column, cases: Ints, first: Ints) -> Column | None:
    """None for what differs from model to model, as a setting does."""
    present = np.flatnonzero(~missing(column))
    source = first.copy()
    source[cases[present]] = present
    agreeing = np.count_nonzero(column.values[source][cases[present]] == column.values[present])
    return column.take(source) if agreeing >= _NEARLY_ALL * len(present) else None


def _placed(model: Model, at: Ints, first: Ints, named: list[Column], several: bool) -> Model:
    label = " ".join(column.text(column.values[at.max()]) for column in named)

    def own(values: Floats) -> Floats:
        return np.where(at >= 0, values[at], np.nan)

    return replace(
        model,
        name=f"{label} {model.name}" if several else label,
        actual=model.actual[first],
        predicted=own(model.predicted),
        bands=tuple(replace(b, lower=own(b.lower), upper=own(b.upper)) for b in model.bands),
        quantiles=tuple(replace(q, values=own(q.values)) for q in model.quantiles),
        positions=at,
    )
