import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.families import autoregression
from residlab import metrics
from tests.analysis.results import frame_of, read


def banded(rng, rows=3_000, level=80, sd=1.0, claimed=1.0, **columns):
    predicted = rng.uniform(40, 80, rows)
    half = stats.norm.ppf(0.5 + level / 200) * claimed
    bounds = {f"lower_{level}": predicted - half, f"upper_{level}": predicted + half}
    return frame_of(rng.normal(predicted, sd), predicted, **bounds, **columns)


def coverages(frame, **options):
    return [f for f in read(frame, **options).findings if f.pattern == "coverage"]


def test_an_intervals_scores(rng):
    frame = banded(rng, claimed=rng.uniform(0.5, 1.5, 3_000))
    frame.loc[:99, "lower_80"] = np.nan
    (band,) = read(frame).bands
    actual, lower, upper = frame.dropna()[["actual", "lower_80", "upper_80"]].T.to_numpy()
    inside = stats.binomtest(int(((lower <= actual) & (actual <= upper)).sum()), 2_900)
    # The interval score is the two bounds' pinball losses, over the share that each leaves out.
    losses = metrics.pinball(actual, lower, alpha=0.1) + metrics.pinball(actual, upper, alpha=0.9)
    assert (band.level, band.rows) == (0.8, 2_900)
    assert (band.coverage, band.width) == pytest.approx((inside.statistic, np.mean(upper - lower)))
    assert band.score == pytest.approx(losses / 0.1)
    assert (band.low, band.high) == pytest.approx(inside.proportion_ci(method="wilson"))


def quantiled(rng, **moves):
    predicted = rng.uniform(40, 80, 3_000)
    columns = {
        f"pred_q{q}": predicted + stats.norm.ppf(q / 100) + moves.get(f"q{q}", 0) for q in (10, 90)
    }
    return frame_of(rng.normal(predicted), predicted, **columns)


def test_each_quantiles_scores(rng):
    frame = quantiled(rng)
    result = read(frame)
    assert ([each.level for each in result.quantiles], result.findings) == ([0.1, 0.9], ())
    for each in result.quantiles:
        bound = frame[each.column]
        assert each.below == pytest.approx((frame.actual <= bound).mean())
        assert each.pinball == pytest.approx(metrics.pinball(frame.actual, bound, alpha=each.level))


def test_the_side_at_fault_is_named(rng):
    (found,) = coverages(quantiled(rng, q90=-0.8))
    assert (found.side, found.falls_short) == ("upper", True)


def test_an_interval_that_is_off_centre_is_found_though_it_holds_its_level(rng):
    assert coverages(quantiled(rng, q10=stats.norm.ppf(0.01) + 1.2816, q90=0.878 - 1.2816))


@pytest.mark.parametrize("claimed", [0.1, 0.6, 1.8, 10])
def test_a_wrong_width_is_found_with_the_multiple_that_mends_it(rng, claimed):
    (found,) = coverages(banded(rng, claimed=claimed))
    assert (found.shape, found.confidence, found.falls_short) == ("overall", "clear", claimed < 1)
    assert found.widen == pytest.approx(1 / claimed, rel=0.06)


def test_a_group_that_is_left_uncovered(rng):
    zone = rng.choice(list("ABCDE"), 3_000)
    frame = banded(rng, sd=np.where(zone == "C", 2.5, 1), zone=zone)
    (found,) = coverages(frame)
    inside = frame.actual.between(frame.lower_80, frame.upper_80).groupby(zone == "C").mean()
    assert (found.levels, found.widen) == (("C",), pytest.approx(2.5, rel=0.1))
    assert (found.elsewhere, found.observed) == pytest.approx(tuple(inside))


def test_one_width_for_a_fan_is_uneven_along_the_prediction(rng):
    frame = banded(rng, claimed=2)
    frame["actual"] = rng.normal(frame.predicted, (frame.predicted - 35) / 12)
    assert [found.along.role for found in coverages(frame)] == ["prediction"]


def test_without_a_level_only_unevenness_counts(rng):
    zone, names = rng.choice(list("ABC"), 3_000), {"lower_80": "lwr", "upper_80": "upr"}
    even = read(banded(rng, claimed=0.3, zone=zone).rename(columns=names))
    assert (even.bands[0].level, even.bands[0].score, even.findings) == (None, None, ())
    uneven = banded(rng, sd=np.where(zone == "C", 3, 1), zone=zone).rename(columns=names)
    assert [found.levels for found in coverages(uneven)] == [("C",)]


def counts(rng, rows):
    rate = rng.lognormal(0, 1, rows)
    lower, upper = stats.poisson.interval(0.8, rate)
    return frame_of(rng.poisson(rate), rate, lower_80=lower, upper_80=upper)


def streaks(rng, rows):
    rows *= 5  # since it takes many such rows to tell as much as one
    frame = banded(rng, rows, date=pd.date_range("2020-01-01", periods=rows))
    return frame.assign(actual=frame.predicted + autoregression(rng, rows, 0.9))


@pytest.mark.parametrize(
    "make", [banded, counts, streaks, lambda rng, rows: banded(rng, rows, level=99)]
)
def test_honest_intervals_raise_no_alarm(rng, make):
    frames = [
        make(rng, n).assign(zone=lambda df: rng.choice(list("ABCD"), len(df)))
        for n in [20, 150, 2_000] * 7 + [20, 150] * 21
    ]
    assert np.mean([bool(coverages(frame)) for frame in frames]) < 0.05


def test_crossed_bounds_are_counted(rng):
    frame = banded(rng)
    frame.loc[:16, "lower_80"] += 5
    assert read(frame).notice("crossed").count == 17
