import numpy as np
import pandas as pd
import pytest

from benchmarks.families import autoregression
from tests.analysis.results import codes, frame_of, read


@pytest.fixture
def sound(rng):
    predicted = rng.lognormal(5, 0.4, 2_000)
    return predicted * rng.gamma(25, 1 / 25, 2_000), predicted


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda a, p: (a, p), []),
        (lambda a, p: (p, a), [("swapped", None)]),
        (lambda a, p: (a, np.log(p)), [("log_predicted", np.e)]),
        (lambda a, p: (np.log10(a), p), [("log_actual", 10)]),
        (lambda a, p: (a * 1_000, p), [("factor", 1_000)]),
        (lambda a, p: (a, p * 100), [("factor", 0.01)]),
        (lambda a, p: (a, p * 1.3), []),
        (lambda a, p: (a, p + 60), []),
    ],
)
def test_mix_ups(sound, spoil, expected):
    actual, predicted = spoil(*sound)
    notices = read(pd.DataFrame({"actual": actual, "predicted": predicted})).notices
    assert [(notice.code, notice.value) for notice in notices] == expected


def test_correlation_in_time_is_a_notice_and_no_finding(rng):
    echoing = np.convolve(rng.normal(size=3_000), 0.8 ** np.arange(60))[:3_000]
    predicted, when = rng.uniform(0, 50, 3_000), pd.date_range("2020-01-01", periods=3_000)
    frame = pd.DataFrame({"actual": predicted + echoing, "predicted": predicted, "when": when})
    result = read(frame.sample(frac=1, random_state=0))
    (notice,) = result.notices
    assert (notice.code, notice.along.column, result.findings) == ("correlated", "when", ())
    assert notice.value == pytest.approx(0.8, abs=0.03)


def test_a_file_in_order_of_time_is_correlated_along_its_date(rng):
    predicted, when = rng.uniform(0, 50, 900), pd.date_range("2020-01-01", periods=900)
    frame = frame_of(predicted + autoregression(rng, 900, 0.6), predicted, when=when)
    assert read(frame).notice("correlated").along.column == "when"


@pytest.mark.parametrize("step", [1, -1])
def test_predictions_one_row_out_of_step(sound, step):
    actual, predicted = sound
    (notice,) = read(frame_of(actual, np.roll(predicted, step))).notices
    assert (notice.code, notice.value) == ("shifted", step)


def test_shuffled_predictions_are_unrelated(rng, sound):
    assert codes(read(frame_of(sound[0], rng.permutation(sound[1])))) == ["unrelated"]


@pytest.mark.parametrize("share", [0.04, 0.3])
def test_a_ceiling(sound, share):
    actual, predicted = sound
    top = np.quantile(actual, 1 - share).round()
    notice = read(frame_of(actual.clip(max=top), predicted)).notice("ceiling")
    assert (notice.value, notice.count) == (top, (actual >= top).sum())


def test_predictions_below_zero_that_no_actual_is(rng):
    linear = rng.normal(6, 4, 1_000)
    notice = read(frame_of(rng.poisson(np.logaddexp(0, linear)), linear)).notice("floor")
    assert (notice.value, notice.count) == (0, (linear < 0).sum())


def test_two_bands_are_told_unless_a_column_explains_them(rng):
    predicted, side = rng.uniform(20, 80, 1_000), rng.choice([-3, 3], 1_000)
    frame = frame_of(rng.normal(predicted + side), predicted)
    assert read(frame).notice("two_peaks").value == pytest.approx(6, rel=0.1)
    assert not read(frame.assign(side=np.where(side > 0, "left", "right"))).notices


ORDINARY = {
    "ratings": lambda rng, x: rng.normal(1.5 + 3 * x, 0.7).round().clip(1, 5),
    "yes or no": lambda rng, x: rng.random(len(x)) < 0.3 + 0.4 * x,
    "small counts": lambda rng, x: rng.poisson(0.5 + x),
    "even noise": lambda rng, x: 10 * x + rng.uniform(-1, 1, len(x)),
    "rounded to tens": lambda rng, x: rng.normal(100 + 60 * x, 4).round(-1),
    "zero or an amount": lambda rng, x: (rng.random(len(x)) < 0.5) * rng.gamma(9, 1 + 3 * x),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_targets_get_no_notice(rng, kind):
    x = np.linspace(0, 1, 300).repeat(2_000)
    draws = ORDINARY[kind](rng, x).reshape(300, -1).astype(float)
    frame = frame_of(draws[:, :5].ravel(), draws.mean(axis=1).repeat(5))
    assert codes(read(frame.sample(frac=1, random_state=0))) == []


def test_a_forecast_that_echoes_the_last_value(rng):
    walk, day = 100 + rng.normal(size=501).cumsum(), pd.date_range("2024-01-01", periods=500)
    frame = frame_of(walk[1:], rng.normal(walk[:-1], 0.1), date=day)
    assert read(frame).notice("no_better_than_naive").value == pytest.approx(1, abs=0.03)


def test_a_model_of_the_median_is_recognised(rng):
    predicted = rng.uniform(50, 90, 2_000)
    frame = frame_of(predicted + 5 * (rng.exponential(size=2_000) - np.log(2)), predicted)
    assert "median" in codes(read(frame))
    told = read(frame, objective="median")
    assert (told.notices, told.findings) == ((), ())


@pytest.mark.parametrize("memory", [0.5, 0.7, 0.8, 0.95])
@pytest.mark.parametrize("dated", [True, False])
def test_the_best_one_step_forecast_is_not_out_of_step(rng, memory, dated):
    """It follows the last actual more closely than its own, and rightly so."""
    away = 5 * autoregression(rng, 1_001, memory)
    frame = frame_of(50 + away[1:], 50 + memory * away[:-1])
    found = codes(
        read(frame.assign(date=pd.date_range("2022-01-01", periods=1_000)) if dated else frame)
    )
    assert set(found) <= ({"no_better_than_naive"} if memory > 0.9 else set())
