import numpy as np
import pytest

from residlab.analysis.slices.slice import Along, Condition, Slice
from residlab.rendering.phrases import places
from residlab.table import Column

LABELS = Along.of("category", Column("k", "category", np.arange(8), [*"abcdefg", "NA"]))
HOURS = Along.of("number", Column("hr", "number", np.arange(24)))
PRIVATE = Along.of(
    "category", Column("id", "category", np.arange(3), stand_in="the value in row {},000".format)
)


@pytest.mark.parametrize(
    ("condition", "phrase"),
    [
        (Condition(Along("row_order"), low=1200, high=1400), "in rows 1,200 to 1,400"),
        (Condition(Along("row_order"), low=1200), "from row 1,200 on"),
        (Condition(Along("row_order"), high=90), "up to row 90"),
        (Condition(Along("time", "year"), high=1898), "where year is 1898 or earlier"),
        (Condition(Along("date", "day"), high=86400 * 365), "up to 1971-01-01"),
        (Condition(Along("weekday", "day"), (6, 5)), "on Saturdays and Sundays"),
        (Condition(Along("month", "day"), (8, 7)), "in July and August"),
        (Condition(Along("hour", "day"), (17, 8, 7)), "between 07:00 and 08:59 or 17:00 and 17:59"),
        (Condition(LABELS, (7,), missing=True), "where k is NA or missing"),
        (Condition(LABELS, tuple(range(7))), "where k is a, b, c, d or 3 other values"),
        (Condition(HOURS, (17, 8, 18, 16, 7, 12, 9)), "where hr is 7 to 9, 12 or 16 to 18"),
        (Condition(HOURS, (18, 17)), "where hr is 17 or 18"),
        (Condition(HOURS, (12, 2, 4, 6, 8, 10)), "where hr is 12, 2, 4, 6 or 2 other values"),
        (Condition(PRIVATE, (2, 1)), "where id is the value in row 2000 or 1000"),
        (Condition(Along("number", "n")), "where n is not missing"),
        (Condition(Along("number", "n"), low=0, high=0), "where n is 0"),
    ],
)
def test_conditions(condition, phrase):
    assert places.where(Slice((condition,)), {}) == phrase
