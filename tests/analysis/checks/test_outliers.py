import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import Simulation
from tests.analysis.results import read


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
