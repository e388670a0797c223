"""Shapes that real models' tables have, and plain simulations lack."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from benchmarks.families import autoregression
from residlab import diagnose


def model_of(source, **options):
    return diagnose(source, **options).to_dict()["models"][0]


def test_deaths_that_cut_their_own_exposure_short_do_not_hide_a_drift(rng):
    age, marker = rng.uniform(50, 95, 4000), rng.uniform(size=4000)
    rate = np.exp((age - 110) / 10)
    lifetime = rng.exponential(1 / (rate * np.where(marker > 0.85, 2.5, 0.8)))
    exposure = np.minimum(lifetime, 10)
    frame = pd.DataFrame({"age": age, "marker": marker, "sample_weight": exposure})
    frame = frame.assign(actual=(lifetime < 10) / exposure, predicted=rate)
    assert ["marker"] in [f["columns"] for f in model_of(frame, objective="poisson")["findings"]]


def test_totals_left_low_by_a_logarithm_are_a_clear_factor_beside_a_curve(rng):
    x, predicted = rng.uniform(-1, 1, 5000), rng.lognormal(6, 0.3, 5000)
    actual = predicted * rng.lognormal(0.5 * (1 / 3 - x**2), 0.55)
    findings = model_of(pd.DataFrame({"x": x, "actual": actual, "predicted": predicted}))[
        "findings"
    ]
    (factor,) = [f for f in findings if f.get("shape") == "factor"]
    assert factor["confidence"] == "clear"
    assert factor["factor"] == pytest.approx(actual.sum() / predicted.sum(), abs=0.02)


def test_one_forecast_for_each_series_can_be_short_by_a_factor(rng):
    size = rng.lognormal(5, 1, 30)
    frame = pd.DataFrame({"unique_id": [f"s{i}" for i in range(30)], "ds": pd.Timestamp("2024")})
    (drift,) = model_of(frame.assign(y=size * rng.normal(1.15, 0.03, 30), ETS=size))["findings"]
    assert (drift["shape"], drift["factor"]) == ("factor", pytest.approx(1.15, abs=0.03))
    assert drift["gain"] > 0.6


def test_a_hold_out_is_held_to_the_last_value_of_its_history(rng):
    series, day = (axis.ravel() for axis in np.mgrid[:10, :40])
    y = 100 + rng.normal(size=(10, 40)).cumsum(axis=1)
    history = pd.DataFrame({"unique_id": [f"s{s}" for s in series], "y": y.ravel()})
    history["ds"] = pd.Timestamp("2024") + pd.to_timedelta(day, "D")
    halfway = (y[:, 30:] + y[:, 29:30]) / 2
    forecasts = history[day >= 30].drop(columns="y").assign(ETS=halfway.ravel())
    assert model_of(forecasts, actuals=history)["forecast"]["skill"]["ratio"] == pytest.approx(0.5)


def test_weights_that_mend_a_fan_leave_none(rng):
    x = rng.lognormal(0, 0.7, 300)
    frame = pd.DataFrame({"x": x, "y": x * rng.normal(2, 0.2, 300)})
    assert model_of(smf.ols("y ~ x", frame).fit())["findings"][0]["pattern"] == "fan"
    assert model_of(smf.wls("y ~ x", frame, weights=x**-2).fit())["findings"] == []


@pytest.mark.parametrize("shape", [1, 10_000])
def test_overdispersion_is_named_and_makes_no_row_influential(rng, shape):
    group = rng.integers(4, size=150)
    frame = pd.DataFrame({"g": group, "y": rng.poisson(rng.gamma(shape, (9 + group) / shape))})
    fit = smf.glm("y ~ C(g)", frame, family=sm.families.Poisson()).fit()
    model = model_of(fit)
    found = [notice["value"] for notice in model["notices"] if notice["code"] == "overdispersed"]
    assert found == ([pytest.approx(fit.pearson_chi2 / fit.df_resid)] if shape == 1 else [])
    assert model["influence"]["rows"] == []


def test_one_negative_prediction_promises_no_gain_in_deviance(rng):
    predicted, group = rng.uniform(100, 900, 3000), rng.choice(list("abc"), 3000)
    actual = rng.gamma(4, predicted / 4)
    predicted[7] = -4
    frame = pd.DataFrame({"group": group, "actual": actual, "predicted": predicted})
    model = model_of(frame, objective="gamma")
    assert model["headroom"]["gain"] < 0.05
    assert "floor" in [notice["code"] for notice in model["notices"]]


def test_coverage_that_is_far_off_is_never_fine_however_long_the_streaks(rng):
    for _ in range(10):
        predicted, miss = rng.uniform(50, 60, 150), autoregression(rng, 150, 0.9)
        frame = pd.DataFrame({"date": pd.date_range("2024", periods=150), "predicted": predicted})
        half = np.quantile(np.abs(miss), 0.7)
        bounds = {"lower_90": predicted - half, "upper_90": predicted + half}
        checks = model_of(frame.assign(actual=predicted + miss, **bounds))["checks"]
        assert [c["status"] for c in checks if c["pattern"] == "coverage"] != ["fine"]


def test_the_held_out_rows_have_one_interval_for_each_metric(rng):
    predicted = rng.uniform(50, 60, 800)
    frame = pd.DataFrame({"actual": predicted + autoregression(rng, 800, 0.8)})
    frame = frame.assign(predicted=predicted, split=rng.choice(["train", "test"], 800))
    result = diagnose(frame)._diagnosis.models[0]
    (held_out,), mae = result.splits.held_out, result.splits.table.mae
    assert (mae.low[held_out], mae.high[held_out]) == result.metrics.intervals["mae"]
