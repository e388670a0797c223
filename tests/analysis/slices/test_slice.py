import numpy as np
import pandas as pd
import pytest

from residlab.analysis.slices.slice import Along, Condition, Slice
from residlab.table import Column, Predictions

NUMBERS = Column("x", "number", np.array([1, 2, np.nan, 3]))
LABELS = Column("x", "category", np.array([1, 0, -1, 1]), ["a", "b"])


def rows_with(column):
    return Predictions(*np.zeros((2, len(column.values))), (column,))


def test_cycles_agree_with_pandas_before_1970_too():
    seconds = np.random.default_rng(0).integers(-(10**9), 2 * 10**9, 500)
    moments = pd.to_datetime(seconds, unit="s")
    column = Column("when", "date", seconds.astype(float))
    expected = {"weekday": moments.day_of_week, "hour": moments.hour, "month": moments.month}
    for cycle, places in expected.items():
        assert np.array_equal(Along.of(cycle, column).read(rows_with(column)), places)


@pytest.mark.parametrize(
    ("column", "facts", "rows"),
    [
        (NUMBERS, {"low": 2}, [1, 3]),
        (NUMBERS, {"low": 1, "high": 2}, [0, 1]),
        (NUMBERS, {"values": (3,), "missing": True}, [2, 3]),
        (NUMBERS, {}, [0, 1, 3]),
        (LABELS, {"values": (1,)}, [0, 3]),
        (LABELS, {"missing": True}, [2]),
    ],
)
def test_rows_that_meet_a_condition(column, facts, rows):
    where = Slice((Condition(Along.of(column.kind, column), **facts),))
    assert np.flatnonzero(where.mask(rows_with(column))).tolist() == rows


def test_a_label_is_found_in_a_table_that_numbers_its_labels_otherwise():
    where = Slice((Condition(Along.of("category", LABELS), (1,)),))
    other = Column("x", "category", np.array([0, 1, 2, -1]), ["b", "c", "a"])
    assert where.mask(rows_with(other)).tolist() == [True, False, False, False]
    assert not where.mask(rows_with(Column("y", "number", np.ones(4)))).any()
