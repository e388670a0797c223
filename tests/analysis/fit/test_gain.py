import numpy as np
import pytest

from benchmarks.verdicts import cases, gain_error
from residlab.teaching.simulate import Simulation
from tests.analysis.results import read


@pytest.mark.parametrize("kind", ["curve", "drift"])
def test_gain_is_within_three_points_of_the_truth(kind):
    errors = [gain_error(case) for _, _, case in cases(0, 1, [2_000], only=f"{kind}_")]
    errors = [error for error in errors if error is not None]
    assert len(errors) >= 8
    assert np.abs(errors).max() < 0.03


def test_a_tilts_gain_includes_its_level(rng):
    model = Simulation(rng, 2_000)
    model.mean = 30 + 20 * model.x
    (tilt,) = read(model.case().table).findings
    assert tilt.gain == pytest.approx(1 - 1 / np.sqrt(1 + np.mean(model.mean**2)), abs=0.005)
