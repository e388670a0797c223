import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.stattools import acf

from benchmarks.families import autoregression
from residlab import diagnose, metrics

START, STEPS, PAST = pd.Timestamp("2020-01-01"), 6, 30


def backtest(rng, series=1, windows=80, memory=0.8, stride=1):
    """The best forecasts of autoregressions of very different sizes, and their whole history."""
    length, parts, pasts = PAST + windows * stride + STEPS, [], []
    cutoff = (PAST + stride * np.arange(windows)).repeat(STEPS)
    step = np.tile(np.arange(1, STEPS + 1), windows)
    days = pd.date_range(START, periods=length)
    for number, size in enumerate(np.geomspace(1, 10_000, series)):
        away = autoregression(rng, length, memory)
        columns = {"unique_id": f"s{number}", "ds": days[cutoff + step], "cutoff": days[cutoff]}
        values = {"y": 10 + away[cutoff + step], "model": 10 + away[cutoff] * memory**step}
        parts.append(pd.DataFrame(columns | {name: size * v for name, v in values.items()}))
        pasts.append(pd.DataFrame({"unique_id": f"s{number}", "ds": days, "y": size * (10 + away)}))
    return pd.concat(parts, ignore_index=True), pd.concat(pasts, ignore_index=True)


def model_of(frame, **options):
    return diagnose(frame, **options).to_dict()["models"][0]


def horizon(frame):
    return (frame.ds - frame.cutoff).dt.days


@pytest.mark.parametrize(
    "layout",
    [
        {"memory": 0.95},
        {"series": 12, "windows": 30},
        {"series": 40, "windows": 3, "stride": STEPS, "memory": 0.9},
        {"series": 100, "windows": 1},
        {"series": 3, "windows": 30, "stride": 3},
    ],
    ids=str,
)
def test_the_best_forecast_has_no_flaw_and_no_headroom(rng, layout):
    models = [model_of(backtest(rng, **layout)[0]) for _ in range(12)]
    assert sum(bool(model["findings"]) for model in models) <= 1
    assert sum(model["headroom"]["gain"] > 0.02 for model in models if model["headroom"]) <= 1


def test_scores_by_horizon(rng):
    frame, _ = backtest(rng, 4, 20)
    misses = (frame.y - frame.model).groupby(horizon(frame))
    found = pd.DataFrame(model_of(frame)["forecast"]["horizons"]).set_index("horizon")
    assert found.bias.to_dict() == pytest.approx(misses.mean().to_dict())
    assert found.mae.to_dict() == pytest.approx(misses.agg(lambda m: m.abs().mean()).to_dict())


@pytest.mark.parametrize("has_history", [True, False])
def test_mase_is_the_mean_over_series(rng, has_history):
    frame, history = backtest(rng, 5, 10)
    known = history[history.ds <= frame.cutoff.min()] if has_history else frame
    known = known.drop_duplicates(["unique_id", "ds"]).sort_values("ds")
    scale = known.groupby("unique_id").y.agg(lambda y: y.diff().abs().mean())
    mae = (frame.y - frame.model).abs().groupby(frame.unique_id).mean()
    shuffled = frame.sample(frac=1, random_state=0)
    model = (
        model_of(shuffled.drop(columns="y"), actuals=history) if has_history else model_of(shuffled)
    )
    assert model["metrics"]["mase"] == pytest.approx((mae / scale).mean())
    assert model["forecast"]["mase_from_history"] == has_history


def with_naive(frame, history):
    last = history.rename(columns={"ds": "cutoff", "y": "last"})
    return frame.merge(last, how="left")["last"]


def test_skill_is_against_the_value_known_at_the_cutoff(rng):
    frame, history = backtest(rng, 20, 4, stride=STEPS)
    own, naive = (
        ((frame.y - each) ** 2).groupby(frame.unique_id).mean()
        for each in (frame.model, with_naive(frame, history))
    )
    skill = model_of(frame.drop(columns="y"), actuals=history)["forecast"]["skill"]
    assert (skill["beats"], skill["series"]) == ((own < naive).sum(), 20)
    assert skill["ratio"] == pytest.approx(np.exp(np.log(own / naive).mean() / 2))


def test_an_echo_of_the_last_value_is_no_better_than_naive(rng):
    frame, history = backtest(rng, 6, 40)
    assert model_of(frame)["notices"] == []
    model = model_of(
        frame.assign(model=with_naive(frame, history) * rng.normal(1, 0.01, len(frame)))
    )
    assert "no_better_than_naive" in [notice["code"] for notice in model["notices"]]
    assert model["forecast"]["skill"]["echoes"]


def test_the_smallest_series_is_named_when_it_is_halved(rng):
    frame, _ = backtest(rng, 12, 20)
    frame.loc[frame.unique_id == "s0", "model"] /= 2
    (drift,) = model_of(frame)["findings"]
    assert (drift["levels"], drift["factor"]) == (["s0"], pytest.approx(2, abs=0.15))


def test_bias_that_grows_with_the_horizon_is_one_drift(rng):
    frame, _ = backtest(rng, 12, 30)
    frame["model"] *= 1 - 0.025 * (horizon(frame) - 1)
    (drift,) = model_of(frame)["findings"]
    assert (drift["pattern"], drift["along"]["role"]) == ("drift", "horizon")


def test_a_break_is_dated_despite_overlapping_windows(rng):
    frame, _ = backtest(rng, 1, 150, memory=0.5)
    frame.loc[frame.ds >= "2020-05-10", "y"] -= 3
    (drift,) = model_of(frame)["findings"]
    assert abs(pd.Timestamp(drift["conditions"][0]["low"]) - pd.Timestamp("2020-05-10")).days <= 2


def test_a_spoilt_actual_is_found_in_a_small_series(rng):
    frame, _ = backtest(rng, 8, 30)
    spoilt = (frame.unique_id == "s1") & (frame.ds == "2020-02-15")
    frame.loc[spoilt, "y"] *= 10
    (outliers,) = model_of(frame)["findings"]
    assert outliers["pattern"] == "outliers"
    assert set(outliers["rows"]) <= set(frame.index[spoilt] + 1)


@pytest.mark.parametrize("widens", [True, False])
def test_intervals_must_widen_with_the_horizon(rng, widens):
    frame, _ = backtest(rng, 15, 40, memory=0.9)
    size = np.geomspace(1, 10_000, 15).repeat(40 * STEPS)
    half = 1.2816 * size * np.sqrt(1 - 0.81 ** (horizon(frame) if widens else 1))
    frame["model-lo-80"], frame["model-hi-80"] = frame.model - half, frame.model + half
    found = [(f["pattern"], f["along"]["role"]) for f in model_of(frame)["findings"]]
    assert found == ([] if widens else [("coverage", "horizon")])


def test_on_intermittent_demand_zero_does_not_win(rng):
    frame, _ = backtest(rng, 30, 5, stride=STEPS)
    rate = rng.uniform(0.05, 0.4, 30).repeat(5 * STEPS)
    frame = frame.assign(y=rng.poisson(rate), model=rate, zero=0.0)
    (ranking,) = diagnose(frame, predicted=["zero", "model"]).to_dict()["rankings"]
    assert ranking["models"][0]["name"] == "model"


def test_random_walks_that_stray_in_their_one_window_are_seldom_a_drift(rng):
    def table():
        frame, _ = backtest(rng, 50, 1)
        walks = rng.normal(size=(50, STEPS)).cumsum(axis=1) * rng.lognormal(size=(50, 1))
        start = rng.uniform(100, 200, 50).repeat(STEPS)
        return frame.assign(y=start + walks.ravel(), model=start)

    assert np.mean([bool(model_of(table())["findings"]) for _ in range(40)]) <= 0.05


def test_a_share_that_every_series_falls_short_by_is_a_factor(rng):
    for _ in range(4):
        frame, _ = backtest(rng, 30, 5, stride=STEPS)
        (drift,) = model_of(frame.assign(model=0.85 * frame.model))["findings"]
        assert (drift["shape"], drift["factor"]) == ("factor", pytest.approx(1 / 0.85, abs=0.03))


@pytest.mark.parametrize(
    ("rivals", "benchmark"), [(["Naive"], "Naive"), (["Naive", "SeasonalNaive"], "SeasonalNaive")]
)
def test_skill_is_against_the_files_own_naive_forecast(rng, rivals, benchmark):
    frame, _ = backtest(rng, 6, 10, stride=STEPS)
    frame = frame.assign(**{name: frame.model * rng.normal(1, 0.1, len(frame)) for name in rivals})
    ratios = [
        metrics.rmse(rows.y, rows.model) / metrics.rmse(rows.y, rows[benchmark])
        for _, rows in frame.groupby("unique_id")
    ]
    skill = model_of(frame, predicted=["model", *rivals])["forecast"]["skill"]
    assert (skill["benchmark"], skill["beats"]) == (benchmark, np.sum(np.less(ratios, 1)))
    assert skill["ratio"] == pytest.approx(stats.gmean(ratios))


def test_the_autocorrelation_is_statsmodels_and_shows_a_missed_week(rng):
    frame, _ = backtest(rng, 1, 100, memory=0, stride=STEPS)
    frame["y"] += 3 * (frame.ds.dt.day_of_week == 5)
    found = model_of(frame)["forecast"]["autocorrelation"]
    assert found["season"] == np.argmax(found["values"][:10]) + 1 == 7
    assert found["values"] == pytest.approx(acf(frame.y - frame.model, nlags=14)[1:], abs=0.01)


def test_a_large_back_test_keeps_exact_scores_and_finds_a_series_outside_its_sample(rng):
    frame, _ = backtest(rng, 600, 30, stride=STEPS)
    assert model_of(frame)["findings"] == []
    frame.loc[frame.unique_id == "s301", "model"] *= 0.7
    model = model_of(frame)
    assert [finding["levels"] for finding in model["findings"]] == [["s301"]]
    by_horizon = (frame.y - frame.model).abs().groupby(horizon(frame)).mean()
    assert [each["mae"] for each in model["forecast"]["horizons"]] == pytest.approx(
        list(by_horizon)
    )
