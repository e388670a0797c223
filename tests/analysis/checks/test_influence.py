import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from residlab import diagnose, metrics


def data(rng, rows=40):
    frame = pd.DataFrame({"a": rng.normal(10, 2, rows), "b": rng.uniform(1, 9, rows)})
    frame["kind"] = rng.choice(list("uvw"), rows)
    frame["y"] = rng.normal(3 + frame.a + frame.b / 2 + 2 * (frame.kind == "v"))
    return frame


def influence_of(source):
    return diagnose(source).to_dict()["models"][0]["influence"]


def assert_matches(report, expected, tolerance=1e-6):
    columns = {
        "leverage": expected.hat_matrix_diag,
        "studentized": getattr(expected, "resid_studentized_external", expected.resid_studentized),
        "cooks_distance": expected.cooks_distance[0],
    }
    for name, values in columns.items():
        assert report.influence[name].to_numpy() == pytest.approx(np.asarray(values), abs=tolerance)


FORMULAS = [
    "y ~ a",
    "y ~ a + b + kind",
    "y ~ a + b - 1",
    "y ~ a * b",
    "y ~ a + I(a**2) + np.log(b)",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_fit_and_its_plain_file_both_match_statsmodels(rng, formula):
    fit = smf.ols(formula, frame := data(rng)).fit()
    assert_matches(diagnose(fit), fit.get_influence())
    saved = frame.assign(fitted=fit.fittedvalues.round(4))
    assert_matches(diagnose(saved, "y", "fitted"), fit.get_influence(), 1e-3)


def test_weighted_least_squares_is_the_plain_fit_of_scaled_rows(rng):
    frame, weights = data(rng), rng.uniform(0.2, 5, 40)
    fit = smf.wls("y ~ a + b", frame, weights=weights).fit()
    assert_matches(diagnose(fit), sm.OLS(fit.model.wendog, fit.model.wexog).fit().get_influence())


@pytest.mark.parametrize(
    "family", [sm.families.Poisson(), sm.families.Gamma(sm.families.links.Log())]
)
def test_a_glm_matches_statsmodels(rng, family):
    frame = data(rng, 80).assign(y=lambda df: 1 + rng.poisson(np.exp(df.a / 5)))
    fit = smf.glm("y ~ a + kind", frame, family=family).fit(tol=1e-12)
    report = diagnose(fit)
    assert_matches(report, fit.get_influence(observed=False))
    assert report.metrics.deviance.iloc[0] == pytest.approx(fit.deviance / 80)


def test_leave_one_out_errors_are_those_of_refitting(rng):
    frame = data(rng, 25)
    fit, found = (fit := smf.ols("y ~ a + b", frame).fit()), influence_of(fit)
    left_out = [smf.ols("y ~ a + b", frame.drop(i)).fit().predict(frame)[i] for i in frame.index]
    assert found["loo_rmse"] == pytest.approx(metrics.rmse(frame.y, left_out))
    assert found["loo_mae"] == pytest.approx(metrics.mae(frame.y, left_out))
    assert found["residual_standard_error"] == pytest.approx(fit.scale**0.5)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_far_rows_are_named_though_they_mask_each_other_and_the_fit_is_redone(rng, count):
    frame = data(rng, 50)
    frame.loc[0, "y"] = np.nan
    far = range(10, 10 + count)
    frame.loc[far, ["a", "y"]] = rng.normal([22, 8], 0.2, (count, 2))
    found = influence_of(smf.ols("y ~ a", frame).fit())
    assert set(found["rows"]) == {row + 1 for row in far}
    assert found["r2_without"] == pytest.approx(smf.ols("y ~ a", frame.drop(far)).fit().rsquared)


def test_the_one_row_that_sets_a_slope(rng):
    frame = pd.DataFrame({"a": [5.0] * 11 + [14], "y": np.append(rng.normal(6, 1, 11), 13)})
    found = influence_of(smf.ols("y ~ a", frame).fit())
    assert (found["rows"], found["sets_the_fit"]) == ([12], True)


def test_the_only_row_of_a_category_steers_nothing(rng):
    frame = data(rng)
    frame.loc[3, "kind"] = "lone"
    assert influence_of(smf.ols("y ~ a + kind", frame).fit())["rows"] == []


def test_sound_fits_seldom_get_a_card(rng):
    def fit(rows, draw):
        design = sm.add_constant(draw(size=(rows, 2)))
        return sm.OLS(rng.normal(design @ [1, 2, 3]), design).fit()

    fits = [fit(rows, draw) for rows in [15, 40, 200] * 25 for draw in (rng.normal, rng.lognormal)]
    assert np.mean([bool(influence_of(each)["rows"]) for each in fits]) < 0.08


def test_an_outlier_in_a_small_fit_is_judged_by_a_refit(rng):
    frame = data(rng, 30)
    frame.loc[5, "y"] += 9
    (outliers,) = diagnose(smf.ols("y ~ a + b + kind", frame).fit()).to_dict()["models"][0][
        "findings"
    ]
    again = smf.ols("y ~ a + b + kind", frame.drop(5)).fit()
    assert (outliers["rows"], outliers["r2_without"]) == ([6], pytest.approx(again.rsquared))


def test_collinear_predictors_are_named_with_their_variance_inflation(rng):
    frame = data(rng).assign(twin=lambda df: rng.normal(df.a, 0.1))
    (model,) = diagnose(smf.ols("y ~ a + b + twin", frame).fit()).to_dict()["models"]
    worst = max(
        1 / (1 - smf.ols(f, frame).fit().rsquared) for f in ("a ~ b + twin", "twin ~ a + b")
    )
    assert {n["code"]: n["value"] for n in model["notices"]}["collinear"] == pytest.approx(worst)
    assert model["influence"]["collinear"] == ["a", "twin"]


@pytest.mark.parametrize("rows", [30, 3_000])
def test_predictions_for_other_rows_are_not_in_sample(rng, rows):
    frame = data(rng, rows)
    held_out = smf.ols("y ~ a + b", data(rng, rows)).fit().predict(frame)
    fit = smf.ols("y ~ a + b", frame).fit()
    for predicted in (held_out, frame.y - fit.get_influence().resid_press):
        assert diagnose(frame.assign(predicted=predicted), "y").influence is None


def test_a_glms_figures_without_a_row_are_close_to_a_refits(rng):
    frame = data(rng, 60).assign(y=lambda df: rng.poisson(np.exp(df.a / 4)))
    frame.loc[7, ["a", "y"]] = 17, 25
    fit, again = (
        smf.glm("y ~ a", rows, family=sm.families.Poisson()).fit()
        for rows in (frame, frame.drop(7))
    )
    found = influence_of(fit)
    assert found["rows"] == [8]
    assert found["rmse_without"] == pytest.approx(metrics.rmse(again.model.endog, again.mu), 0.03)
    assert found["largest_move"] == pytest.approx(abs(again.mu - np.delete(fit.mu, 7)).max(), 0.25)
