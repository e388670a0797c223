"""Models stacked in one column, set side by side with a row for each case."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from residlab.keys import as_labels, combined
from residlab.reading.values.columns import is_whole, missing
from residlab.reading.vocabulary import is_named
from residlab.table import Column, Floats, Ints, Model, Note

_MOST_MODELS = 1000
_SHARED = 0.8  # of the other labels' cases, the share that the commonest label must have too
_NEARLY_ALL = 0.9


def unstack(
    models: list[Model], columns: dict[str, Column], groups: Collection[str], apart: Collection[str]
) -> tuple[list[Model], dict[str, Column], Ints, list[Note]] | None:
    """With each case's first data row. None unless the same cases repeat under each label.

    The user wants `groups` as they are. Rows that differ in one of `apart` are different cases.
    """
    named = [
        as_labels(column)
        for name, column in columns.items()
        if is_named(name, "columns.model") and name not in groups and is_whole(column)
    ]
    named = [c for c in named if 1 < len(c.labels) <= _MOST_MODELS and not missing(c).any()]
    for choice in [named, *([column] for column in named)] if named[1:] else [named] * len(named):
        choice = [
            c for n, c in enumerate(choice) if not n or _count(choice[: n + 1]) > _count(choice[:n])
        ]
        labels = combined([column.values for column in choice])
        others = {name: c for name, c in columns.items() if name not in {c.name for c in choice}}
        cases = _cases(labels, models[0].actual, list(others.values()))
        if cases is not None and labels.max() < _MOST_MODELS:
            cases = combined([cases, *(others[name].values for name in apart)])
            return _side_by_side(models, others, choice, labels, cases)
    return None


def _count(columns: list[Column]) -> int:
    return int(combined([column.values for column in columns]).max())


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
        return (int(combined([keys, labels]).max()) + 1) / len(keys)

    if shared(keys) < _SHARED or sizes.max() < 3:
        return None
    for column in columns:
        if distinct(keys) == 1:
            break
        finer = combined([keys, column.values])
        keys = finer if shared(finer) >= max(_SHARED, _NEARLY_ALL * shared(keys)) else keys
    cases = combined([keys, pd.Series(keys).groupby(combined([keys, labels])).cumcount()])
    # A few whole-number ratings repeat under any labels, but not equally often under each.
    complete = (cases.max() + 1) * len(sizes) == len(cases)
    return cases if complete or distinct(keys) > _NEARLY_ALL else None


def _side_by_side(
    models: list[Model], columns: dict[str, Column], named: list[Column], labels: Ints, cases: Ints
) -> tuple[list[Model], dict[str, Column], Ints, list[Note]]:
    rows = np.arange(len(cases))
    first = np.unique(cases, return_index=True)[1]
    positions = np.full((labels.max() + 1, len(first)), -1)
    positions[labels, cases] = rows
    placed = [
        _placed(model, at, first, " ".join([*(c.text(c.values[at.max()]) for c in named), *whose]))
        for model in models
        for whose in [[model.name] if models[1:] else []]
        for at in positions
    ]
    kept = {}
    for name, column in columns.items():
        present = rows[~missing(column)]
        source = first.copy()
        source[cases[present]] = present
        # What differs from model to model, such as a setting, describes no case.
        if (
            np.mean(column.values[source][cases[present]] == column.values[present]) > _NEARLY_ALL
            if len(present)
            else False
        ):
            kept[name] = column.take(source)
    notes = [Note("stacked", {"columns": [c.name for c in named], "count": len(positions)})]
    if differing := [name for name in columns if name not in kept]:
        notes.append(Note("left_out", {"kind": "varying", "columns": differing}))
    return placed, kept, first, notes


def _placed(model: Model, at: Ints, first: Ints, name: str) -> Model:
    def own(values: Floats) -> Floats:
        return np.where(at >= 0, values[at], np.nan)

    return replace(
        model,
        name=name,
        actual=model.actual[first],
        predicted=own(model.predicted),
        bands=tuple(replace(b, lower=own(b.lower), upper=own(b.upper)) for b in model.bands),
        quantiles=tuple(replace(q, values=own(q.values)) for q in model.quantiles),
        positions=at,
    )
