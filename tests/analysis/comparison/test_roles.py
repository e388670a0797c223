"""Comparisons of files that have weights, splits, series or intervals, and of in-sample fits."""

import numpy as np
import pandas as pd
import pytest

from tests.comparisons import compare, examine, misses, places, world


def test_whole_weights_give_the_figures_of_repeated_rows():
    w = world(400)
    w.rows["sample_weight"] = w.rng.integers(1, 5, w.n)
    pair = w.broken(w.rows.depot == "Elm", 4)
    repeated = (t.loc[t.index.repeat(t.sample_weight)].drop(columns="sample_weight") for t in pair)
    weighted, plain = compare(*pair), compare(*repeated)
    for name in ("rmse", "mae", "bias", "ratio"):
        assert weighted.metric(name).change == pytest.approx(plain.metric(name).change)
    assert weighted.losses[0].new == pytest.approx(plain.losses[0].new)


@pytest.mark.parametrize(("weight", "verdict"), [(50, "worse"), (1 / 50, "better")])
def test_the_heavy_rows_decide(weight, verdict):
    w = world(2000)
    marked = w.rng.random(w.n) < 0.5
    w.rows["sample_weight"] = np.where(marked, weight, 1)
    old, new = w.model(np.where(marked, 0.1, 1)), w.model(np.where(marked, 1, 0.1))
    assert compare(old, new).loss.verdict == verdict


def test_taking_the_weight_from_hard_rows_hides_nothing():
    w = world()
    w.rows["sample_weight"] = 1.0
    old, new = w.model(0.3), w.model(1.2)
    is_hard = misses(new) > misses(old)
    for light in (0, 0.01):
        assert (
            compare(old, new.assign(sample_weight=np.where(is_hard, light, 1))).verdict == "worse"
        )


def test_weights_that_only_the_candidate_has_hide_nothing_either():
    w = world()
    old, new = w.model(0.3), w.model(1.2)
    weights = np.where(misses(new) > misses(old), 0.01, 1)
    assert compare(old, new.assign(sample_weight=weights)).reasons == ("reweighted",)


@pytest.mark.parametrize("as_column", [True, False])
def test_weights_given_as_an_array_are_the_baselines_too(as_column):
    w = world(2000)
    marked = w.rng.random(w.n) < 0.2
    old, new = w.model(np.where(marked, 1.2, 0.1)), w.model(np.where(marked, 0.1, 1))
    baseline = old if as_column else old.predicted.to_numpy()
    assert compare(baseline, new, sample_weight=np.where(marked, 100, 1)).verdict == "better"


def split_models():
    w = world(2000)
    is_test = np.arange(w.n) % 4 == 0
    w.rows["split"] = np.where(is_test, "test", "train")
    overfitted = w.model(1.2)
    return overfitted.assign(
        predicted=overfitted.predicted.where(is_test, w.rows.actual)
    ), w.model()


def test_only_the_held_out_rows_decide():
    overfitted, sound = split_models()
    change = compare(overfitted, sound)
    assert (change.verdict, change.pairing.new_rows) == ("better", 500)
    assert compare(sound, overfitted).verdict == "worse"


def test_hard_rows_moved_to_the_training_set_are_dropped():
    _, old = split_models()
    is_hard = (old.actual - old.predicted).abs() > 5
    change = compare(old, old.assign(split=old.split.mask(is_hard, "train")))
    assert (change.verdict, change.reasons) == ("worse", ("dropped",))


def test_training_rows_passed_off_as_test_rows_win_nothing():
    overfitted, sound = split_models()
    assert compare(sound, overfitted.assign(split="test")).verdict == "worse"


def backtest(seed=0):
    """Thirty series whose sizes differ ten-thousandfold, and a way to forecast them."""
    rng = np.random.default_rng(seed)
    series, day = (axis.ravel() for axis in np.mgrid[:30, :60])
    size, days = np.geomspace(10, 1e5, 30)[series], pd.date_range("2026-01-01", periods=61)
    rows = pd.DataFrame({"unique_id": [f"s{each}" for each in series], "ds": days[day + 1]})
    rows = rows.assign(cutoff=days[day // 6 * 6], y=size * rng.normal(1, 0.1, len(day)))
    return rows, size, lambda error: size * rng.normal(1, error, len(day))


def test_hurting_the_smaller_series_is_worse_though_rmse_does_not_move():
    rows, size, forecast = backtest()
    old = rows.assign(model=forecast(0.02))
    change = compare(old, rows.assign(model=np.where(size < 500, forecast(0.12), old.model)))
    assert change.metric("rmse").slight
    assert (change.verdict, change.loss.name) == ("worse", "scaled_rmse")


def test_one_small_series_that_is_halved_is_named():
    rows, _, forecast = backtest()
    old = rows.assign(model=forecast(0.02))
    change = compare(old, old.assign(model=old.model / (1 + (old.unique_id == "s2"))))
    assert (change.verdict, places(change.losses[0])) == ("worse", {"unique_id": ("s2",)})


def test_a_retrained_forecast_pairs_in_any_order_and_passes():
    rows, _, forecast = backtest()
    change = compare(rows.assign(model=forecast(0.03)), rows.assign(model=forecast(0.03))[::-1])
    assert (change.verdict, change.pairing.by, change.pairing.new_rows) == ("same", "id", 1800)


def test_a_ranking_and_its_contrasts_give_one_figure_for_each_model():
    rows, _, forecast = backtest()
    table = rows.assign(ETS=forecast(0.02), ARIMA=forecast(0.06), Theta=forecast(0.2))
    table.loc[5, "Theta"] = np.nan
    (ranking,) = examine(table).rankings
    for change, loss in zip(ranking.contrasts, ranking.losses[1:], strict=True):
        assert change.loss.name == ranking.metric == "scaled_rmse"
        assert (change.loss.old, change.loss.new) == pytest.approx((ranking.losses[0], loss))


def with_interval(table, half_width):
    return table.assign(
        lower_90=table.predicted - half_width, upper_90=table.predicted + half_width
    )


@pytest.mark.parametrize(("half_width", "verdict"), [(2.5, "worse"), (12, "worse"), (5.05, "same")])
def test_an_interval_is_judged_by_its_score(half_width, verdict):
    table = world().model(0.1)
    change = compare(with_interval(table, 5), with_interval(table, half_width))
    assert (change.verdict, change.bounds[0].verdict, change.identical) == (verdict, verdict, False)


def test_an_interval_that_was_mended_is_better():
    table = world().model(0.1)
    assert compare(with_interval(table, 2), with_interval(table, 5)).reasons == ("intervals",)


def test_bounds_that_go_missing_are_worse():
    table = world().model(0.1)
    old = with_interval(table, 5)
    assert compare(old, table).reasons == ("intervals",)
    held = old.lower_90.where(old.actual.between(old.lower_90, old.upper_90))
    assert compare(old, old.assign(lower_90=held)).reasons == ("intervals",)


def fitted(table, predictors):
    design = np.column_stack([np.ones(len(table)), table[predictors]])
    fit = design @ np.linalg.lstsq(design, table.actual, rcond=None)[0]
    return table[[*predictors, "actual"]].assign(predicted=fit)


def test_noise_predictors_do_not_improve_a_fit_to_its_own_rows():
    rng = np.random.default_rng(0)
    names = [f"x{i}" for i in range(24)]
    table = pd.DataFrame(rng.normal(size=(32, 24)), columns=names)
    table["actual"] = 3 * table.x0 + rng.normal(size=32)
    change = compare(fitted(table, names[:1]), fitted(table, names))
    assert change.new.metrics["rmse"] < 0.7 * change.old.metrics["rmse"]
    assert change.left_out
    assert change.verdict == "worse" or change.doubtful
    assert change.loss.new == pytest.approx(change.new.influence.loo_rmse)


def test_a_real_predictor_does():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100, 2)), columns=["x0", "x1"])
    table["actual"] = 3 * table.x0 + 2 * table.x1 + rng.normal(size=100)
    assert compare(fitted(table, ["x0"]), fitted(table, ["x0", "x1"])).verdict == "better"
