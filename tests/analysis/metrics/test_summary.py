import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from residlab.analysis.metrics.summary import METRICS, NOT_APPLICABLE
from tests.analysis.results import measured


def test_values_worked_by_hand():
    found = measured([2, 4, 6, 8], [1, 4, 9, 6])  # residuals 1, 0, -3, 2
    assert found.values == pytest.approx(
        {
            "mae": 1.5,
            "rmse": 3.5**0.5,
            "medae": 1.5,
            "r2": 0.3,
            "rae": 0.75,
            "mape": 0.3125,
            "bias": 0,
            "residual_sd": (14 / 3) ** 0.5,
            "worst_miss": 3,
            "rmse_to_mae": 3.5**0.5 / 1.5,
            "wape": 0.3,
            "rmsle": np.sqrt(np.mean(np.log([3 / 2, 1, 7 / 10, 9 / 7]) ** 2)),
            "ratio": 1,
        }
    )
    assert found.worst_residual == -3


@pytest.mark.parametrize(
    ("actual", "predicted", "reasons"),
    [
        ([0.3, 0.1 + 0.2], [1, 2], {"r2": "constant_actual", "rae": "constant_actual"}),
        ([0, 1], [1, 1], {"mape": "actual_not_positive"}),
        ([1, 2], [1, 2], {"rmse_to_mae": "no_error"}),
        ([1], [2], {"r2": "constant_actual", "rae": "constant_actual", "residual_sd": "one_row"}),
        ([1, 2], [1, 1e200], {"r2": "too_large"}),
        ([1, 2], [-1, 2], {"rmsle": "negative"}),
        ([1, 2], [0, 0], {"ratio": "nothing_predicted"}),
        (
            [-1, 2],
            [1, 2],
            {"mape": "actual_not_positive", "rmsle": "negative", "ratio": "negative"},
        ),
    ],
)
def test_undefined_metrics_have_a_reason(actual, predicted, reasons):
    found = measured(actual, predicted)
    assert {k: why for k, why in found.undefined.items() if why not in NOT_APPLICABLE} == reasons
    assert {name for name in METRICS if found.get(name) is None} == set(found.undefined)


def test_a_huge_offset_costs_no_digits():
    actual, predicted = np.random.default_rng(0).integers(0, 20, (2, 50_001)).astype(float)
    names = "r2", "rae", "rmse"
    near, far = measured(actual, predicted), measured(actual + 2.0**52, predicted + 2.0**52)
    assert [far[k] for k in names] == pytest.approx([near[k] for k in names], 1e-12)


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("rows", [50_000, 50_001])
def test_the_median_of_many_rows_is_exact(rows, decimals):
    actual = np.random.default_rng(0).normal(size=rows).round(decimals)
    assert measured(actual, np.zeros(rows))["medae"] == pytest.approx(np.median(abs(actual)), 1e-15)


number = st.floats(-8e307, 8e307) | st.sampled_from([0.0, 1.0, 5e-324])


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.tuples(number, number), min_size=1, max_size=20))
def test_any_finite_numbers_give_finite_results(pairs):
    found = measured(*zip(*pairs, strict=True))
    assert all(map(math.isfinite, found.values.values()))
    assert abs(found["bias"]) <= found["mae"] * (1 + 1e-12) + 5e-324
    assert found["mae"] <= found["rmse"] * (1 + 1e-12) + 5e-324
    for name, (low, high) in found.intervals.items():
        assert low <= found[name] <= high
