"""A small table to save in many ways, and ways to look at what was read."""

import numpy as np
import pandas as pd

_rng = np.random.default_rng(7)
PREDICTED = _rng.uniform(500, 3000, 60).round(2)
ACTUAL = (PREDICTED + _rng.normal(0, 90, 60)).round(2)
SHOPS = ["north", "south", "old town"] * 20
HEADER = "actual,predicted,shop"


def lines(header=HEADER, row="{a},{p},{s}"):
    """`row` is a format or a function of a, p, s and the position i."""
    write = row.format if isinstance(row, str) else row
    cells = enumerate(zip(ACTUAL.tolist(), PREDICTED.tolist(), SHOPS, strict=True))
    return header + "\n" + "".join(write(a=a, p=p, s=s, i=i) + "\n" for i, (a, p, s) in cells)


PLAIN = lines()


def assert_same_numbers(table):
    (model,) = table.models
    np.testing.assert_array_equal(model.actual, ACTUAL)
    np.testing.assert_array_equal(model.predicted, PREDICTED)


def feature(table, name):
    return {column.name: column for column in table.features}[name]


def texts(column):
    return [column.text(value) for value in column.values]


def labels(column):
    return [column.labels[code] if code >= 0 else "" for code in column.values]


def notes(table):
    return {note.code: note.facts for note in table.notes}


def with_column(name, cells):
    """The table with one more column, whose cells repeat to fill it."""
    return lines(
        f"actual,predicted,{name}", lambda a, p, s, i: f'{a},{p},"{cells[i % len(cells)]}"'
    )


def frame(**columns):
    """The table in memory, with more columns, whose cells repeat to fill it."""
    filled = {name: [cells[i % len(cells)] for i in range(60)] for name, cells in columns.items()}
    return pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTED, **filled})


def names(items):
    return [item.name for item in items]
