"""The snippets run on a user's table, and following them helps."""

import numpy as np
import pandas as pd
import pytest

from residlab.rendering.phrases import findings
from tests.rendering.cases import (
    FLAWS,
    HOSTILE,
    backtest,
    claims,
    diagnose,
    diagnosis_of,
    flawed,
    found_in,
    healthy,
    with_bounds,
)


def run(code, frame):
    scope = {"df": frame, "print": lambda rows: None}
    exec(code, scope)
    return scope["df"]


@pytest.mark.parametrize("name", FLAWS)
def test_following_the_snippet_removes_the_finding(name):
    model = diagnosis_of(name).models[0]
    finding = model.findings[0]
    frame = flawed(name)
    after = run(findings.snippet(finding, model), frame.copy())
    if "corrected" in after:
        frame["predicted"] = after.corrected
    elif "new_actual" in after:
        frame["actual"], frame["predicted"] = after.new_actual, after.new_predicted
    elif "spread" in after:
        frame["actual"] = frame.predicted + (frame.actual - frame.predicted) / after.spread
    else:
        frame = after
    left = diagnose(frame).models[0]
    assert left.rows_used >= model.rows_used - 4 * (name == "sentinel")
    assert finding.pattern not in [found.pattern for found in left.findings]


@pytest.mark.parametrize("name", ["arch", "log", "shrinks", "pair", "since", "trend", "decimals"])
def test_snippets_run_on_hostile_names_gaps_and_any_index(name):
    frame = flawed(name)
    frame.loc[[3, 9], "actual"] = np.nan
    frame.loc[11, "predicted"] = np.nan
    frame.loc[13, "date"] = pd.NaT
    frame.columns = [f"{column} {HOSTILE}\nimport os" for column in frame]
    frame.index = frame.index[::-1] * 3
    model = diagnose(frame, *frame.columns[:2]).models[0]
    code = findings.snippet(model.findings[0], model)
    assert "\x1b" not in code and "\nimport os" not in code
    assert not run(code, frame.copy()).equals(frame)


@pytest.mark.parametrize("name", ["u", "offset", "group", "wander", "shrinks"])
def test_a_correction_fitted_on_the_same_rows_says_so(name):
    model = diagnosis_of(name).models[0]
    assert "other rows" in findings.snippet(model.findings[0], model)


@pytest.mark.parametrize("name", ["u", "tilt", "group", "offset", "wander"])
def test_outliers_do_not_steer_a_snippet(name):
    frame, model = found_in("sentinel", name)
    (finding,) = (f for f in model.findings if f.pattern != "outliers")
    frame["predicted"] = run(findings.snippet(finding, model), frame.copy()).corrected
    assert [f.pattern for f in diagnose(frame).models[0].findings] == ["outliers"]


DATE_FORMS = {
    "iso": lambda day: day,
    "day first": lambda day: day.dt.strftime("%d/%m/%Y"),
    "month first": lambda day: day.dt.strftime("%m/%d/%Y"),
    "digits": lambda day: day.dt.strftime("%Y%m%d"),
    "unix": lambda day: (day - pd.Timestamp("1970-01-01")).dt.days * 86_400,
    "japanese": lambda day: day.dt.strftime("%Y年%m月%d日"),
    "changing offsets": lambda day: day.dt.tz_localize("Europe/Berlin").astype(str),
    "spreadsheet": lambda day: (day - pd.Timestamp("1899-12-30")).dt.days,
}


@pytest.mark.parametrize("name", ["since", "trend", "weekday"])
@pytest.mark.parametrize("form", DATE_FORMS)
def test_snippets_work_on_dates_as_pandas_reads_them(tmp_path, name, form):
    frame, path = flawed(name), tmp_path / "model.csv"
    frame["date"] = DATE_FORMS[form](frame.date.dt.normalize()).drop(5)
    frame.to_csv(path, index=False)
    model = diagnose(path).models[0]
    after = run(findings.snippet(model.findings[0], model), pd.read_csv(path))
    assert (after.actual - after.corrected).std() < 1.05


def follow(frame, pattern, **options):
    """The first finding of this pattern, and the table after its snippet."""
    model = diagnose(frame, **options).models[0]
    finding = next(f for f in model.findings if f.pattern == pattern)
    return finding, run(findings.snippet(finding, model), frame.copy())


def rmse(actual, predicted, weights=None):
    return np.average((actual - predicted) ** 2, weights=weights) ** 0.5


def test_a_snippet_reads_quarters():
    frame = healthy(400)[["actual", "predicted"]]
    frame["quarter"] = pd.period_range("1920Q1", periods=400, freq="Q").strftime("%Y Q%q")
    frame.loc[300:, "actual"] += 4
    _, after = follow(frame, "drift")
    assert rmse(after.actual, after.corrected) < 1.05


@pytest.mark.parametrize("name", ["u", "arch", "wave", "tilt", "group", "pair", "range", "wander"])
def test_a_correction_delivers_the_gain_that_was_promised(name):
    model = diagnosis_of(name).models[0]
    after = run(findings.snippet(model.findings[0], model), flawed(name))
    gain = 1 - rmse(after.actual, after.corrected) / model.metrics["rmse"]
    assert gain == pytest.approx(model.findings[0].gain, abs=0.03)


def test_a_factor_is_mended_by_scaling():
    finding, after = follow(healthy().assign(actual=lambda df: df.actual * 1.25), "drift")
    assert finding.shape == "factor"
    np.testing.assert_allclose(after.corrected / after.predicted, 1.25, atol=0.005)


def test_a_groups_total_comes_right():
    _, after = follow(claims(), "drift", objective="poisson")
    young = after[after.age < 26].sum()
    assert young.corrected == pytest.approx(young.actual, rel=0.01)


@pytest.mark.parametrize("name", ["u", "group", "offset"])
def test_a_correction_follows_the_weights(name):
    frame = flawed(name).assign(sample_weight=np.resize([9, 1], 1500))
    frame.loc[1::2, "actual"] -= 1
    _, after = follow(frame, FLAWS[name][1])
    left = np.average(after.actual - after.corrected, weights=after.sample_weight)
    assert abs(left) < 0.02


@pytest.mark.parametrize("name", ["u", "group", "offset"])
def test_a_quantile_model_is_corrected_to_its_quantile(name):
    frame = flawed(name).assign(predicted=lambda df: df.predicted + 1.28)
    _, after = follow(frame, FLAWS[name][1], objective="quantile:0.9")
    assert (after.actual <= after.corrected).mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("remedy", ["log", "sqrt"])
def test_the_way_back_from_a_transform_keeps_the_total(remedy):
    rng = np.random.default_rng(0)
    mean = rng.lognormal(2, 0.8, 4000)
    actual = mean * rng.lognormal(-0.125, 0.5, 4000) if remedy == "log" else rng.poisson(mean)
    frame = pd.DataFrame({"actual": actual, "predicted": mean})
    model = diagnose(frame).models[0]
    (fan,) = model.findings
    assert fan.remedy == remedy
    there, back = findings.snippet(fan, model).split("residual = ")
    after = run(there, frame.copy())
    after["new_predicted"] = np.polyval(
        np.polyfit(after.new_predicted, after.new_actual, 1), after.new_predicted
    )
    after = run(f"import numpy as np\nresidual = {back}", after)
    undone = np.exp(after.new_predicted) if remedy == "log" else after.new_predicted**2
    assert undone.sum() < 0.98 * actual.sum()
    assert after.back.sum() == pytest.approx(actual.sum(), rel=0.015)


UNEVEN = {
    "everywhere": lambda df: 2,
    "in a group": lambda df: np.where(df.zone == "B", 2.5, 1),
    "along a column": lambda df: df.age / 50,
}


@pytest.mark.parametrize("where", UNEVEN)
def test_conformal_widening_holds_the_level_everywhere(where):
    frame = with_bounds(1.28)
    frame["actual"] = frame.predicted + (frame.actual - frame.predicted) * UNEVEN[where](frame)
    _, after = follow(frame, "coverage")
    held = after.actual.between(after.lower, after.upper)
    for groups in (after.zone, after.age // 25):
        np.testing.assert_allclose(held.groupby(groups).mean(), 0.8, atol=0.07)


def test_conformal_widening_holds_at_every_horizon():
    frame = backtest(series=1, windows=300)
    horizon = frame.index % 6 + 1
    frame["Model"] = frame.y + (frame.Model - frame.y) * horizon
    frame = frame.assign(**{"Model-lo-80": frame.Model - 2.5, "Model-hi-80": frame.Model + 2.5})
    _, after = follow(frame, "coverage")
    held = after.y.between(after.lower, after.upper)
    np.testing.assert_allclose(held.groupby(horizon).mean(), 0.8, atol=0.01)


def test_a_quantile_is_moved_to_its_level():
    frame = healthy().assign(q90=lambda df: df.predicted + 0.3)
    _, after = follow(frame, "coverage")
    assert (after.actual <= after["quantile"]).mean() == pytest.approx(0.9, abs=0.005)


def test_a_series_is_corrected_on_its_own_scale():
    _, after = follow(backtest(), "drift")
    totals = after.groupby("unique_id")[["y", "corrected"]].sum()
    np.testing.assert_allclose(totals.y, totals.corrected, rtol=0.01)


def test_a_bias_by_horizon_is_corrected_without_a_column_for_it():
    frame = backtest(series=1, windows=40)
    frame["Model"] -= np.resize(np.arange(6), len(frame))
    _, after = follow(frame, "drift")
    assert rmse(after.y, after.corrected) < 0.75


def with_horizon(spell):
    def change(frame):
        steps = frame.groupby(["unique_id", "cutoff"]).cumcount() + 1
        return frame.drop(columns="cutoff").assign(horizon=steps.map(spell))

    return change


def as_fable(frame):
    """Two keys name a series, and a number its window."""
    codes = pd.factorize(frame.unique_id)[0]
    keys = {
        "State": np.where(codes < 3, "North", "South"),
        "Shop": np.array(list("abc"))[codes % 3],
    }
    named = {".id": pd.factorize(frame.cutoff)[0] + 1, ".mean": frame.Model, "Month": frame.ds}
    return pd.DataFrame(keys | named | {"y": frame.y})


LAYOUTS = {
    "cutoffs": lambda frame: frame,
    "horizons": with_horizon(int),
    "horizons from 0": with_horizon(lambda step: step - 1),
    "horizons as labels": with_horizon("h{}".format),
    "fable": as_fable,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("fault", ["series", "last horizons"])
def test_a_backtests_snippet_works_in_any_layout(layout, fault):
    frame = backtest(windows=20)
    size, is_halved = 3 ** pd.factorize(frame.unique_id)[0], frame.unique_id == "shop 5"
    if fault == "last horizons":
        frame["Model"] = frame.Model * (1 + is_halved) - 3 * size * (frame.index % 6 >= 4)
    finding, after = follow(LAYOUTS[layout](frame), "drift")
    assert (finding.along.role == "horizon") == (fault == "last horizons")
    assert rmse(after.y / size, after.corrected / size) < 0.8


def test_outliers_are_found_among_the_held_out_rows():
    frame = flawed("decimal").assign(split=np.resize(["train", "test"], 1500))
    model, test = diagnose(frame).models[0], frame[frame.split == "test"].copy()
    after = run(findings.snippet(model.findings[0], model), test)
    assert rmse(after.actual, after.predicted) < 1.1
