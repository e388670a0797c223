"""Which column names the rows."""

from collections.abc import Collection, Iterable

from residlab.keys import as_labels
from residlab.reading.roles import names
from residlab.reading.values.columns import is_whole, missing
from residlab.reading.values.text import count_distinct
from residlab.reading.vocabulary import words
from residlab.table import Column

_NEARLY_ALL = 0.9


def sort_out_ids(
    columns: Iterable[Column], wanted: Collection[str], kept: Collection[str]
) -> tuple[Column | None, list[Column]]:
    """The id, and the columns that may explain the error, with numbered groups as categories.

    The user named `wanted` as the id, and `kept` as features.
    """
    ids: dict[Column, tuple[bool, ...]] = {}
    features = []
    for column in columns:
        name = column.name
        index = names.is_index(name)
        if [name] == list(wanted):
            ids[column] = (True,)
        labelling = name in wanted or index or names.is_code(name)
        if column.kind == "date" or column.counts_time or not labelling or not is_whole(column):
            features.append(column)
            continue
        share = _distinct_share(column)
        if share > _NEARLY_ALL:
            merit = False, share == 1, not index, names.is_id(name), len(words(name)) == 1
            ids.setdefault(column, merit)
        if name in kept or not (share > _NEARLY_ALL or (index and column.kind == "number")):
            features.append(as_labels(column))
    return max(ids, key=ids.__getitem__, default=None), features


def _distinct_share(column: Column) -> float:
    if column.kind == "category":
        return len(column.labels) / len(column.values)
    values = column.values
    present = values[~missing(column)] if values.dtype.kind == "f" else values
    return count_distinct(present) / len(values)
