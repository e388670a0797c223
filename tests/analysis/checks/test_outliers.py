import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import Simulation
from tests.analysis.results import codes, frame_of, patterns, read


@pytest.fixture
def frame(rng):
    return Simulation(rng, 500).case().table


def test_rows_count_from_one_past_unusable_rows_furthest_first(frame):
    frame.loc[3, "actual"] = np.nan
    frame.loc[[10, 20], "actual"] += [15, -30]
    (outliers,) = read(frame).findings
    squares = ((frame.actual - frame.predicted) ** 2).dropna()
    without = squares.drop([10, 20]).mean() ** 0.5
    assert outliers.rows == (21, 11)
    assert outliers.squared_error_share == pytest.approx(squares[[10, 20]].sum() / squares.sum())
    assert outliers.rmse_without == pytest.approx(without)
    assert outliers.gain == pytest.approx(1 - without / squares.mean() ** 0.5)
    assert not outliers.suspects


@pytest.mark.parametrize("side", ["actual", "predicted"])
def test_a_sentinel_is_pointed_out(frame, side):
    frame.loc[[4, 5], side] = -9999
    ((suspect,),) = (finding.suspects for finding in read(frame).findings)
    assert (suspect.cause, suspect.side, suspect.value) == ("sentinel", side, -9999)
    assert set(suspect.rows) == {5, 6}


@pytest.mark.parametrize(
    ("side", "factor"), [("predicted", 10), ("predicted", 0.01), ("actual", 6), ("actual", 15)]
)
def test_only_an_actual_near_a_power_of_ten_is_called_a_slipped_decimal(frame, side, factor):
    frame.loc[7, side] *= factor
    (outliers,) = read(frame).findings
    assert (outliers.rows, outliers.suspects) == ((8,), ())
    assert outliers.wild_predictions == (side == "predicted")


@pytest.mark.parametrize("factor", [10, 0.01, 1_000])
def test_a_slipped_decimal_is_pointed_out(frame, factor):
    frame.loc[7, "actual"] *= factor
    ((suspect,),) = (finding.suspects for finding in read(frame).findings)
    assert (suspect.cause, suspect.side, suspect.value) == ("decimal", "actual", factor)


def test_one_wrong_row_in_an_exact_model(frame):
    frame["actual"] = frame.predicted + (frame.index == 41)
    assert [finding.rows for finding in read(frame).findings] == [(42,)]


def test_a_far_prediction_that_is_right_is_no_outlier(frame):
    frame.loc[0] += 5_000
    assert not read(frame).findings


def test_the_wide_end_of_a_very_wide_fan_holds_no_outliers(rng):
    predicted = rng.lognormal(0, 2, 5_000)
    frame = pd.DataFrame({"actual": rng.normal(predicted, predicted / 10), "predicted": predicted})
    assert [finding.pattern for finding in read(frame).findings] == ["fan"]


def test_a_fan_does_not_excuse_a_wild_prediction(rng):
    predicted = rng.lognormal(12, 0.35, 1_500)
    actual = predicted * rng.gamma(30, 1 / 30, 1_500)
    predicted[9] *= 8
    findings = read(pd.DataFrame({"actual": actual, "predicted": predicted})).findings
    assert [finding.rows for finding in findings if finding.pattern == "outliers"] == [(10,)]


def test_the_gaps_between_whole_number_misses_isolate_nothing(rng):
    model = Simulation(rng, 30_000)
    model.noise = rng.geometric(0.7, 30_000) - 1 / 0.7
    assert not read(model.case().table).findings


@pytest.mark.parametrize("sigma", [0.4, 0.8, 1.2])
@pytest.mark.parametrize("rows", [400, 5_000])
def test_the_tail_of_log_normal_noise_holds_no_outliers(rng, sigma, rows):
    def table():
        mean = rng.lognormal(5, 0.8, rows)
        return frame_of(mean * rng.lognormal(-(sigma**2) / 2, sigma, rows), mean)

    assert sum("outliers" in patterns(read(table())) for _ in range(10)) <= 1


@pytest.mark.parametrize("times", [4, 30])
def test_wild_predictions_among_prices_are_named(rng, times):
    predicted = rng.lognormal(12, 0.4, 1_400)
    actual = predicted * rng.lognormal(0, 0.12, 1_400)
    wild = np.argsort(predicted)[[1_000, 1_150, 1_300]]
    predicted[wild] *= times
    (outliers,) = (f for f in read(frame_of(actual, predicted)).findings if f.pattern != "fan")
    assert (set(outliers.rows), outliers.wild_predictions) == (set(wild + 1), True)


def test_a_few_rows_that_hold_most_of_the_error_are_always_mentioned(rng):
    mentioned = []
    for _ in range(25):
        mean = rng.lognormal(5, 1.5, 600)
        frame = frame_of(mean * rng.lognormal(0, 0.7, 600), mean)
        squares = np.sort((frame.actual - frame.predicted) ** 2)
        if squares[-3:].sum() > squares.sum() / 2:
            result = read(frame)
            mentioned.append("concentrated" in codes(result) or result.assessment.outliers_dominate)
    assert len(mentioned) > 10
    assert all(mentioned)
