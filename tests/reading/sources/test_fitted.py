import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading import read_tables
from tests.reading.tables import SHOPS, feature, names, texts
from tests.tables import read_table

_rng = np.random.default_rng(0)
DATA = pd.DataFrame({"size": _rng.uniform(1, 5, 60), "shop": SHOPS, "log": 1, "w": 1.0})
DATA = DATA.assign(sold=_rng.poisson(4 * DATA["size"]) + 1, w=_rng.uniform(1, 3, 60))
GAPPY = DATA.assign(size=DATA["size"].mask(DATA.index.isin([2, 9])))


def leverage(fit):
    used = ~np.isnan(fit.design[:, 0])
    design = fit.design[used] * np.sqrt(1 if fit.weights is None else fit.weights[used, None])
    return np.diag(design @ np.linalg.pinv(design))


@pytest.mark.parametrize("index", [range(60), range(60, 0, -1), [0] * 60])
def test_a_formula_keeps_its_own_columns_and_row_numbers(index):
    results = smf.ols("np.log(sold) ~ np.log(size) + C(shop)", GAPPY.set_axis(index)).fit()
    table = read_table(results)
    (model,) = table.models
    assert (model.actual_name, names(table.features)) == ("np.log(sold)", ["size", "shop"])
    assert texts(feature(table, "shop")) == SHOPS
    assert np.flatnonzero(~model.usable()).tolist() == [2, 9]
    np.testing.assert_allclose(table.predictions(model).residual, results.resid)
    np.testing.assert_allclose(leverage(model.fit), results.get_influence().hat_matrix_diag)
    assert model.fit.names == tuple(results.model.exog_names)


def test_weighted_least_squares_without_a_formula():
    design = sm.add_constant(GAPPY[["size"]].to_numpy())
    table = read_table(sm.WLS(DATA.sold.to_numpy(), design, DATA.w.to_numpy(), "drop").fit())
    assert (len(table), names(table.features)) == (60, ["x1"])
    wanted = DATA.w.mask(GAPPY["size"].isna())
    np.testing.assert_array_equal(table.models[0].fit.weights, wanted)
    np.testing.assert_array_equal(table.roles.weight.values, wanted.fillna(0))


@pytest.mark.parametrize(
    ("family", "objective"),
    [
        (sm.families.Poisson(), "poisson"),
        (sm.families.Gamma(sm.families.links.Log()), "gamma"),
        (sm.families.Tweedie(var_power=1.5), "tweedie:1.5"),
        (sm.families.Gaussian(), "mean"),
    ],
)
def test_a_glm_s_family_sets_the_objective(family, objective):
    results = smf.glm("sold ~ size", DATA, family=family).fit()
    (model,) = read_table(results).models
    assert (str(model.objective), model.fit.dispersion) == (objective, results.scale)
    np.testing.assert_allclose(model.fit.pearson, results.resid_pearson)
    np.testing.assert_allclose(leverage(model.fit), results.get_hat_matrix_diag(observed=False))


def test_other_columns_of_the_data_serve_options():
    table = read_table(smf.ols("sold ~ size", DATA).fit(), by="shop")
    assert (names(table.by), names(table.features)) == (["shop"], ["size", "shop"])


def test_predictors_take_no_role_from_their_names():
    data = DATA.rename(columns={"size": "forecast", "w": "sample_weight"})
    table = read_table(smf.ols("sold ~ forecast + sample_weight", data).fit())
    assert (table.roles.weight, names(table.features)) == (None, ["forecast", "sample_weight"])


def test_an_estimator_predicts_from_the_columns_that_it_knows():
    estimator = LinearRegression().fit(DATA[["w", "size"]], DATA.sold)
    options = Options.of(features=DATA[["size", "shop", "w"]], actual=DATA.sold)
    dummy = DummyRegressor().fit(DATA[["size"]], DATA.sold)
    for baseline in (dummy, np.full(60, DATA.sold.mean())):
        table, old = read_tables(estimator, baseline, options)
        assert table.models[0].predicted.tolist() == estimator.predict(DATA[["w", "size"]]).tolist()
        assert (names(table.features), table.models[0].fit) == (["size", "shop", "w"], None)
        np.testing.assert_allclose(old.models[0].predicted, DATA.sold.mean())


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (lambda: smf.ols("sold ~ size", DATA), {}, "not fitted"),
        (lambda: smf.rlm("sold ~ size", DATA).fit(), {}, "this is RLM"),
        (LinearRegression, {"actual": DATA.sold}, "give features="),
        (LinearRegression, {"actual": DATA.sold, "features": DATA[["w"]]}, "could not predict"),
    ],
)
def test_what_cannot_be_read_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        read_table(model(), **options)
