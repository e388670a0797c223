import numpy as np
import pandas as pd
import pytest
from residlab.analysis.findings import Along, Condition
from residlab.analysis.places import calendar, meets

from residlab.table import Column

NUMBERS = Column("x", "number", np.array([1, 2, np.nan, 3]))
LABELS = Column("x", "category", np.array([1, 0, -1, 1]), ["a", "b"])


def test_weekdays_and_hours_agree_with_pandas_before_1970_too():
    seconds = np.random.default_rng(0).integers(-(10**9), 2 * 10**9, 500)
    moments = pd.to_datetime(seconds, unit="s")
    assert np.array_equal(calendar(seconds, Along("weekday")), moments.day_of_week)
    assert np.array_equal(calendar(seconds, Along("hour")), moments.hour)


@pytest.mark.parametrize(
    ("column", "facts", "rows"),
    [
        (NUMBERS, {"low": 2}, [1, 3]),
        (NUMBERS, {"low": 1, "high": 2}, [0, 1]),
        (NUMBERS, {"levels": ("3",), "missing": True}, [2, 3]),
        (NUMBERS, {}, [0, 1, 3]),
        (LABELS, {"levels": ("b",)}, [0, 3]),
        (LABELS, {"missing": True}, [2]),
    ],
)
def test_rows_that_meet_a_condition(column, facts, rows):
    assert np.flatnonzero(meets(column, Condition(Along("number", "x"), **facts))).tolist() == rows
