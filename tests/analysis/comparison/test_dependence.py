import numpy as np
import pytest
from residlab.analysis.comparison.dependence import find_dependence

from residlab.table import Column
from tests.comparisons import world

ROWS = 6000


def test_a_series_counts_for_fewer_rows_even_when_shuffled():
    order = np.random.default_rng(0).permutation(ROWS)
    values, dates = world(ROWS).series(0.8)[order], Column("day", "date", order * 86_400.0)
    assert find_dependence(values, (dates,)).inflation == pytest.approx(1.8 / 0.2, rel=0.4)
    assert find_dependence(values, ()).inflation == 1


def test_one_break_is_no_correlation():
    values = np.random.default_rng(0).normal(size=ROWS) + 5 * (np.arange(ROWS) > 5100)
    assert find_dependence(values, ()).inflation == 1


@pytest.mark.parametrize(("inside", "outside"), [(1, 0), (0, 0), (0.3, 0.05)])
def test_one_shifted_group_is_no_correlation(inside, outside):
    rng = np.random.default_rng(0)
    zones = rng.integers(3, size=ROWS)
    values = 2 * (zones == 0) + np.where(zones == 0, inside, outside) * rng.normal(size=ROWS)
    dates = Column("day", "date", np.arange(ROWS) * 86_400.0)
    features = dates, Column("zone", "category", zones, ["a", "b", "c"])
    assert find_dependence(values, features).inflation == 1
