import numpy as np
import pytest

from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.table import DAY, Column, Predictions, Roles
from tests.comparisons import compare, world

ROWS = 6000


def difference(values, day=None, weights=None):
    """Of these values from zero, on paired rows."""
    predicted = np.random.default_rng(1).uniform(0, 50, len(values))
    roles = Roles(
        time=None if day is None else Column("day", "date", day * float(DAY)),
        weight=None if weights is None else Column("w", "number", weights),
    )
    rows = Predictions(predicted + values, predicted, roles=roles)
    return ComparedRows(rows, rows, paired=True).difference(np.zeros(len(values)), values)


def test_independent_rows_give_the_textbook_standard_error():
    values = np.random.default_rng(0).normal(size=ROWS)
    found = difference(values)
    assert (found.new, found.error) == pytest.approx(
        (values.mean(), values.std(ddof=1) / ROWS**0.5)
    )


def test_a_series_counts_for_fewer_rows_even_when_shuffled():
    order = np.random.default_rng(0).permutation(ROWS)
    values = world(ROWS).series(0.8)[order]
    assert difference(values, order).inflation.factor == pytest.approx(1.8 / 0.2, rel=0.4)
    assert difference(values).inflation.factor == 1


def test_rows_of_next_to_no_weight_add_no_evidence():
    values = np.random.default_rng(0).normal(size=ROWS)
    weighted = difference(values, weights=np.where(np.arange(ROWS) % 60, 1e-9, 1))
    assert weighted.error == pytest.approx(difference(values[::60]).error, rel=0.01)


def test_one_break_in_time_is_not_explained_away_as_correlation():
    w = world(ROWS)
    assert compare(*w.broken(w.rows.date > "2025-11-05", 5)).losses


@pytest.mark.parametrize(("inside", "outside"), [(1, 0), (0, 0), (0.3, 0.05)])
def test_one_shifted_group_is_no_correlation(inside, outside):
    rng = np.random.default_rng(0)
    zones = rng.integers(3, size=ROWS)
    values = 2 * (zones == 0) + np.where(zones == 0, inside, outside) * rng.normal(size=ROWS)
    assert difference(values, np.arange(ROWS)).inflation.factor == 1
