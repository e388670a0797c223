import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import Simulation
from tests.analysis.results import read


@pytest.mark.parametrize(
    ("shape", "bend"),
    [
        ("u", lambda x: x**2),
        ("arch", lambda x: -(x**2)),
        ("s", lambda x: 3 * x**3 - 2 * x),
        ("wave", lambda x: np.sin(9 * x)),
    ],
)
def test_the_shape_is_named(rng, shape, bend):
    model = Simulation(rng, 2_000)
    model.mean = 4 * bend(2 * model.x - 1)
    (curve,) = read(model.case().table).findings
    assert (curve.pattern, curve.shape, curve.confidence) == ("curve", shape, "clear")


def test_eleven_rows_can_show_a_curve_and_its_column():
    length = np.arange(1.0, 12)
    actual = length**2
    predicted = np.polyval(np.polyfit(length, actual, 1), length)
    frame = pd.DataFrame({"actual": actual, "predicted": predicted, "length": length})
    (curve,) = read(frame).findings
    assert (curve.pattern, curve.columns) == ("curve", ("length",))
    assert (curve.lowest.y, curve.highest.y) == pytest.approx((-10, 15), abs=0.1)


def test_too_few_rows_are_not_checked(rng):
    result = read(Simulation(rng, 9).curve(50).case().table)
    assert not result.findings
    assert {(c.status, c.reason) for c in result.checks} == {("not_checked", "too_few_rows")}


def test_a_constant_prediction_cannot_show_a_curve_or_a_fan(rng):
    checks = read(Simulation(rng, 200).case(width=0).table).checks
    assert [c.reason for c in checks] == ["constant_prediction", "constant_prediction", None, None]


def test_a_bend_far_out_in_a_long_tail_is_one_curve(rng):
    case = Simulation(rng, 30_000, "long_tail").curve(0.6).case()
    assert [finding.pattern for finding in read(case.table).findings] == ["curve"]
