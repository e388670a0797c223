"""One cause gives one finding, and rows that merely move together give none."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.families import autoregression
from residlab import diagnose
from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Region
from residlab.analysis.slices.ranges import sharpened
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.slice import Along
from residlab.table import Column


def model_of(frame, **options):
    return diagnose(frame, **options).to_dict()["models"][0]


def kinds(model):
    return [(finding["pattern"], *finding["columns"]) for finding in model["findings"]]


def table(rng, residual, **columns):
    predicted = rng.uniform(50, 150, len(residual))
    return pd.DataFrame({"actual": predicted + residual, "predicted": predicted, **columns})


def daily(rng, residual):
    return table(rng, residual, date=pd.date_range("2020", periods=len(residual)))


@pytest.mark.parametrize("memory", [0.7, 0.9])
def test_a_short_series_that_wanders_has_no_drift(rng, memory):
    runs = (model_of(daily(rng, autoregression(rng, 100, memory))) for _ in range(20))
    assert sum(bool(model["findings"]) for model in runs) <= 2


def test_a_wave_in_a_short_series_is_still_a_drift(rng):
    wave = 1.5 * np.sin(np.linspace(0, 9, 100))
    for _ in range(5):
        assert ("drift", "date") in kinds(model_of(daily(rng, wave + rng.normal(size=100))))


def test_a_panel_s_groups_are_found_though_their_gaps_close_over_time(rng):
    country, year = (axis.ravel() for axis in np.mgrid[:150, :20])
    gaps = 6 * rng.normal(size=150)[country] * (1 - year / 40)
    wander = np.concatenate([autoregression(rng, 20, 0.8) for _ in range(150)]) / 2
    frame = table(rng, gaps + wander, country=[f"c{c}" for c in country], year=2000 + year)
    assert kinds(model_of(frame))[0] == ("drift", "country")


def test_a_series_that_is_off_in_its_only_window_is_in_the_verdict(rng):
    series, step = (axis.ravel() for axis in np.mgrid[:30, :24])
    size, cutoff = np.geomspace(1, 100, 30)[series], pd.Timestamp("2020")
    frame = pd.DataFrame({"unique_id": [f"s{s}" for s in series], "cutoff": cutoff})
    frame = frame.assign(
        ds=cutoff + pd.to_timedelta(step + 1, "D"),
        y=size * rng.normal(1, 0.05, len(size)),
        model=size * np.where(series == 3, 0.5, 1),
    )
    report = diagnose(frame)
    assert "unique_id is s3" in repr(report).splitlines()[0]
    assert report.findings.gain[0] > 0.3


def test_groups_that_are_off_both_ways_are_not_averaged(rng):
    shop = rng.integers(60, size=6000)
    offsets = np.where(shop < 20, 6, np.where(shop < 40, -4, 0))
    frame = table(rng, offsets + rng.normal(size=6000), shop=[f"s{s}" for s in shop])
    assert model_of(frame)["findings"][0]["shape"] == "groups"


def test_a_few_precise_rows_are_no_fan(rng):
    site = rng.integers(50, size=5000)
    noise = rng.normal(size=5000) * np.where(site == 7, 0.2, 1)
    assert kinds(model_of(table(rng, noise, site=[f"s{s}" for s in site]))) == []


@pytest.mark.parametrize("objective", ["poisson", None])
def test_a_group_with_more_counts_than_predicted_is_no_fan_as_well(rng, objective):
    predicted, group = rng.uniform(2, 30, 4000), rng.choice(list("abcde"), 4000)
    actual = rng.poisson(predicted * np.where(group == "c", 3, 1))
    frame = pd.DataFrame({"actual": actual, "predicted": predicted, "group": group})
    found = kinds(model_of(frame, objective=objective))
    assert ("drift", "group") in found
    assert ("fan", "group") not in found


def test_a_region_s_gain_for_a_quantile_is_that_of_moving_it_alone(rng):
    group = rng.choice(list("abcdefgh"), 3000)
    frame = table(rng, rng.normal(size=3000) + 6 * (group == "c"), group=group)
    findings = model_of(frame, objective="quantile:0.9")["findings"]

    def pinball(residual):
        return np.mean(residual * (0.9 - (residual < 0)))

    residual = frame.actual - frame.predicted
    truth = 1 - pinball(residual - 6 * (group == "c")) / pinball(residual)
    (region,) = [finding for finding in findings if finding["columns"] == ["group"]]
    assert region["gain"] == pytest.approx(truth, abs=0.05)


def test_headroom_names_the_findings_columns_too(rng):
    group = rng.choice(list("abc"), 1000)
    frame = table(rng, rng.normal(size=1000) + 3 * (group == "c"), group=group)
    assert model_of(frame)["headroom"]["columns"][:1] == ["group"]


def test_a_weak_model_that_beats_the_mean_is_not_called_unrelated(rng):
    for _ in range(30):
        x = rng.normal(size=35)
        actual = 0.4 * x + rng.normal(size=35)
        model = model_of(pd.DataFrame({"actual": actual, "predicted": 0.4 * x}))
        if model["metrics"]["r2"] > 0.02:
            assert "unrelated" not in [notice["code"] for notice in model["notices"]]


def test_a_large_step_in_few_rows_is_a_drift_for_the_median_too(rng):
    for _ in range(5):
        frame = daily(rng, rng.normal(size=60) + 6 * (np.arange(60) >= 44))
        assert ("drift", "date") in kinds(model_of(frame, objective="median"))


def test_a_range_never_swallows_every_known_value(rng):
    score = rng.integers(0, 10, 2000).astype(float)
    score[rng.random(2000) < 0.3] = np.nan
    residual = 3 * ~np.isnan(score) + rng.normal(size=2000)
    axis = RangeBins.of(Along.of("number", Column("score", "number", score)), score)
    region = sharpened(Region((axis,), (axis.condition(1, 10),)), Score(residual, np.ones(2000)))
    assert 0 < region.holds().sum() < np.count_nonzero(~np.isnan(score))


def test_a_column_with_a_gap_does_not_stand_in_for_the_prediction(rng):
    x = rng.integers(0, 100, 6000).astype(float)
    frame = pd.DataFrame({"x": x, "predicted": 2 * x})
    frame["actual"] = frame.predicted + 3 * ((x > 30) & (x < 60)) + rng.normal(size=6000)
    frame.loc[frame.index[(x == 45) & (frame.index % 4 > 0)][0], "x"] = np.nan
    assert model_of(frame)["findings"][0]["shape"] == "region"
