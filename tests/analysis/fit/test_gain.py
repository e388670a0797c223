import numpy as np
import pytest

from benchmarks.verdicts import cases, gain_error


@pytest.mark.parametrize("kind", ["curve", "drift"])
def test_gain_is_within_three_points_of_the_truth(kind):
    errors = [gain_error(case) for _, _, case in cases(0, 1, [2_000], only=f"{kind}_")]
    errors = [error for error in errors if error is not None]
    assert len(errors) >= 8
    assert np.abs(errors).max() < 0.03
