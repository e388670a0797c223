import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import FANS, Simulation
from tests.analysis.results import frame_of, read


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


def with_spread(rng, spread, **columns):
    predicted = rng.uniform(50, 90, len(spread))
    return frame_of(rng.normal(predicted, spread), predicted, **columns)


def test_a_few_rows_that_are_unusually_precise_are_no_fan(rng):
    site = np.char.add("s", rng.integers(25, size=4_000).astype(str))
    assert read(with_spread(rng, np.where(site == "s1", 0.25, 1), site=site)).findings == ()


@pytest.mark.parametrize(
    ("ratio", "sites"), [(0.25, 3), (0.25, 12), (2.5, 3), (2.5, 25), (10, 3), (10, 25)]
)
def test_a_group_with_its_own_spread_is_named_with_the_observed_sds(rng, ratio, sites):
    site = np.char.add("s", rng.integers(sites, size=4_000).astype(str))
    frame = with_spread(rng, np.where(site == "s1", ratio, 1), site=site)
    (fan,) = read(frame).findings
    observed = (frame.actual - frame.predicted).groupby(site == "s1").std()
    assert (fan.pattern, fan.levels, fan.is_wider) == ("fan", ("s1",), ratio > 1)
    assert [fan.narrowest.y, fan.widest.y] == pytest.approx(sorted(observed))


def test_a_fan_along_a_column(rng):
    depth = rng.uniform(0, 10, 3_000)
    (fan,) = read(with_spread(rng, 1 + depth / 2, depth=depth, other=rng.random(3_000))).findings
    assert (fan.shape, fan.along.column) == ("grows", "depth")
    for point in (fan.narrowest, fan.widest):
        assert point.y == pytest.approx(1 + point.x / 2, rel=0.15)


@pytest.mark.parametrize("last", ["2025-08-31", None])
def test_a_noisy_period_is_dated(rng, last):
    day = pd.date_range("2025-01-01", periods=365).repeat(6)
    inside = (day >= "2025-06-01") & (day <= (last or day[-1]))
    (fan,) = read(with_spread(rng, 1 + 3 * inside, day=day)).findings
    (where,) = fan.slice.conditions
    ends = [
        end and pytest.approx(pd.Timestamp(end).timestamp(), abs=4 * 86_400)
        for end in ("2025-06-01", last)
    ]
    assert [where.low, where.high] == ends


def test_missing_values_may_be_the_noisy_group(rng):
    income = np.where(rng.random(2_000) < 0.2, np.nan, rng.normal(size=2_000))
    (fan,) = read(with_spread(rng, 1 + 2 * np.isnan(income), income=income)).findings
    assert fan.slice.conditions[0].missing


@pytest.mark.parametrize(("follows", "remedy"), [(True, "none"), (False, "log")])
def test_a_fan_that_the_intervals_follow_needs_no_remedy(rng, follows, remedy):
    mean = rng.uniform(10, 100, 3_000)
    half = 1.645 * (mean if follows else 55) / 10
    frame = frame_of(rng.normal(mean, mean / 10), mean, lower_90=mean - half, upper_90=mean + half)
    assert [f.remedy for f in read(frame).findings if f.pattern == "fan"] == [remedy]
