"""Which column names the rows."""

from __future__ import annotations

import re

import numpy as np

from residlab.reading.roles import names
from residlab.reading.values.columns import as_groups, is_whole
from residlab.reading.values.text import count_distinct
from residlab.reading.vocabulary import known, mentions, words
from residlab.table import Column

_NEARLY_ALL = 0.9
_HARMLESS_LABEL = re.compile(r"[^@\s]*\d[^@\s]*")


def sort_out_ids(columns: list[Column], wanted: str | None) -> tuple[Column | None, list[Column]]:
    """The id, and the columns that may explain the error, with numbered groups as categories."""
    ids: list[tuple[tuple[bool, ...], Column]] = []
    features = []
    for column in columns:
        name = column.name
        labelling = name == wanted or names.is_code(name) or names.is_index(name)
        if column.kind == "date" or column.counts_time or not labelling or not is_whole(column):
            features.append(column)
            continue
        share = _distinct_share(column)
        if share > _NEARLY_ALL or (names.is_index(name) and column.kind == "number"):
            if not _is_personal(column) and share > _NEARLY_ALL:
                merit = (
                    share == 1,
                    not names.is_index(name),
                    names.is_id(name),
                    len(words(name)) == 1,
                )
                ids.append((merit, column))
        else:
            features.append(as_groups(column) if column.kind == "number" else column)
    if wanted is not None:
        return next((column for column in columns if column.name == wanted), None), features
    return (max(ids, key=lambda entry: entry[0])[1] if ids else None), features


def _distinct_share(column: Column) -> float:
    values = column.values
    if column.kind == "category":
        return len(column.labels) / len(values)
    present = values[~np.isnan(values)] if values.dtype.kind == "f" else values
    return count_distinct(present) / len(values)


def _is_personal(column: Column) -> bool:
    """Reports get posted, so an id that names a person is shown only on request."""
    labels = column.labels[:20]
    if mentions(column.name, "keys.personal") or any("@" in label for label in labels):
        return True
    declared = names.is_id(column.name) or not known("keys.code").isdisjoint(words(column.name))
    return not declared and not all(map(_HARMLESS_LABEL.fullmatch, labels))
