import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import FANS, Simulation
from tests.analysis.results import read


@pytest.mark.parametrize("shape", FANS)
def test_the_shape_is_named(rng, shape):
    (fan,) = read(Simulation(rng, 3_000).fan(4, shape).case().table).findings
    assert (fan.pattern, fan.shape, fan.gain) == ("fan", shape, None)


@pytest.mark.parametrize(
    ("draw", "power", "remedy"),
    [
        (lambda rng, mean: mean * rng.gamma(30, 1 / 30, len(mean)), 0, "log"),
        (lambda rng, mean: rng.poisson(mean), 0.5, "sqrt"),
        (lambda rng, mean: mean * rng.normal(1, 0.7, len(mean)), 0, "weights"),
    ],
    ids=["amounts", "counts", "some below zero"],
)
def test_the_remedy_is_one_that_the_target_allows(rng, draw, power, remedy):
    mean = np.exp(rng.uniform(1, 5, 4_000))
    (fan,) = read(pd.DataFrame({"actual": draw(rng, mean), "predicted": mean})).findings
    assert (fan.power, fan.remedy) == (pytest.approx(power, abs=0.1), remedy)


def test_the_spread_is_in_the_targets_units(rng):
    mean = rng.uniform(100, 1_000, 20_000)
    (fan,) = read(pd.DataFrame({"actual": rng.normal(mean, mean / 10), "predicted": mean})).findings
    for point in (fan.narrowest, fan.widest):
        assert point.y == pytest.approx(point.x / 10, rel=0.06)


def test_a_column_that_accounts_for_the_spread_is_named(rng):
    trade = rng.random(3_000) < 0.5
    predicted = rng.normal(50 + 10 * trade, 8)
    actual = rng.normal(predicted, 1 + 4 * trade)
    (fan,) = read(pd.DataFrame({"actual": actual, "predicted": predicted, "trade": trade})).findings
    assert fan.columns == ("trade",)


def test_single_precision_is_no_error(rng):
    actual = rng.uniform(1, 1_000, 500)
    result = read(pd.DataFrame({"actual": actual, "predicted": actual.astype(np.float32)}))
    assert {check.reason for check in result.checks} == {"no_error"}
