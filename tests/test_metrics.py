import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression

from residlab import InputError, diagnose, metrics

PEERS = {
    "mae": sk.mean_absolute_error,
    "rmse": sk.root_mean_squared_error,
    "medae": sk.median_absolute_error,
    "r2": sk.r2_score,
    "mape": sk.mean_absolute_percentage_error,
    "rmsle": sk.root_mean_squared_log_error,
    "pinball": sk.mean_pinball_loss,
}
UNITLESS = {"r2", "rae", "mape", "rmse_to_mae", "wape", "ratio"}
# These depend on where zero is, and the last two also on the units.
FROM_ZERO, IN_NO_UNITS = {"mape", "wape", "ratio", "rmsle", "deviance"}, {"rmsle", "deviance"}
METRICS = metrics.__all__
every_metric = pytest.mark.parametrize("name", METRICS)


def draw(shape, seed=0):
    rng = np.random.default_rng(seed)
    actual = rng.gamma(9, 4, shape)
    return actual, actual + rng.normal(1, 3, shape)


def test_reference_values():
    assert metrics.rae([3, -0.5, 2, 7], [2.5, 0, 2, 8]) == pytest.approx(0.235294117647)
    actual, predicted = [[0.5, 1], [-1, 1], [7, -6]], [[0, 2], [-1, 2], [8, -5]]
    each = metrics.rae(actual, predicted, multioutput="raw_values")
    assert each == pytest.approx([0.155172413793, 0.321428571429])
    assert metrics.rae(actual, predicted) == pytest.approx(each.mean())


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("multioutput", ["raw_values", "uniform_average", [1, 0, 3]])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [2, 101, 40_000])
def test_agrees_with_scikit_learn(name, multioutput, weighted, rows):
    actual, predicted = draw((rows, 3))
    weights = np.random.default_rng(1).exponential(size=rows) if weighted else None
    options = {"multioutput": multioutput, "sample_weight": weights}
    expected = PEERS[name](actual, predicted, **options)
    assert getattr(metrics, name)(actual, predicted, **options) == pytest.approx(expected, 1e-10)


def test_r2_can_weigh_outputs_by_their_variance():
    actual, predicted = (values * [1, 20] for values in draw((50, 2)))
    options = {"multioutput": "variance_weighted"}
    expected = sk.r2_score(actual, predicted, **options)
    assert metrics.r2(actual, predicted, **options) == pytest.approx(expected)


@pytest.mark.parametrize("power", [1, 1.01, 1.5, 1.99, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_deviance_agrees_with_scikit_learn(power, weighted):
    actual, predicted = draw(300)
    actual[:100] *= power == 2  # only the gamma deviance forbids zeros
    options = {"power": power, "sample_weight": np.arange(300) if weighted else None}
    expected = sk.mean_tweedie_deviance(actual, predicted, **options)
    assert metrics.deviance(actual, predicted, **options) == pytest.approx(expected, 1e-9)


@pytest.mark.parametrize("alpha", [0.01, 0.3, 0.9])
def test_pinball_agrees_with_scikit_learn(alpha):
    actual, predicted = draw(300)
    expected = sk.mean_pinball_loss(actual, predicted, alpha=alpha)
    assert metrics.pinball(actual, predicted, alpha=alpha) == pytest.approx(expected, 1e-12)


def test_wape_copes_with_zeros_and_signs():
    assert metrics.wape([0, 4, -6], [1, 2, -3]) == pytest.approx(6 / 10)
    assert metrics.wape([0, 4, 6], [1, 2, 3], sample_weight=[4, 1, 0]) == pytest.approx(6 / 4)


@pytest.mark.parametrize(
    ("objective", "name", "options"),
    [("tweedie:1.3", "deviance", {"power": 1.3}), ("quantile:0.8", "pinball", {"alpha": 0.8})],
)
def test_each_equals_the_reports_value(objective, name, options):
    actual, predicted = draw(200)
    report = diagnose(actual=actual, predicted=predicted, objective=objective)
    values = report.metrics.iloc[0].dropna().to_dict()
    assert values.pop(name) == getattr(metrics, name)(actual, predicted, **options)
    assert values == {each: getattr(metrics, each)(actual, predicted) for each in values}
    assert set(values) == set(METRICS) - {"deviance", "pinball"}


@every_metric
@pytest.mark.parametrize("seed", range(3))
def test_invariants(name, seed):
    metric = getattr(metrics, name)
    actual, predicted = draw(60, seed)
    value = metric(actual, predicted)
    order = np.random.default_rng(seed).permutation(60)
    assert metric(actual[order], predicted[order]) == pytest.approx(value)
    assert metric(actual[:, None], pd.Series(predicted)) == value
    assert metric(actual, predicted, sample_weight=np.full(60, 0.1)) == pytest.approx(value)
    for scale in () if name in IN_NO_UNITS else (1e-300, 1e-9, 7, 1e300):
        scaled = metric(actual * scale, predicted * scale)
        assert scaled / (1 if name in UNITLESS else scale) == pytest.approx(value)
    if name not in FROM_ZERO:
        assert metric(actual - 1e6, predicted - 1e6) == pytest.approx(value)


@every_metric
def test_whole_weights_repeat_rows(name):
    metric = getattr(metrics, name)
    for seed in range(10):
        actual, predicted = draw(12, seed)
        times = np.random.default_rng(seed).integers(0, 4, 12)
        repeated = metric(actual.repeat(times), predicted.repeat(times))
        assert metric(actual, predicted, sample_weight=times) == pytest.approx(repeated)


def test_undefined_is_nan():
    assert math.isnan(metrics.r2([2, 2], [2, 2]))
    assert math.isnan(metrics.rae([0.1] * 3, [1, 2, 3]))
    assert math.isnan(metrics.mape([0, 1], [1, 1]))
    assert math.isnan(metrics.wape([0, 0], [1, 1]))
    assert math.isnan(metrics.rmsle([1, 1], [1, -0.5]))
    assert math.isnan(metrics.deviance([1, 1], [1, 0]))
    assert math.isnan(metrics.deviance([0, 1], [1, 1], power=2))
    each = metrics.r2([[1, 5], [2, 5]], [[1, 4], [2, 6]], multioutput="raw_values")
    np.testing.assert_equal(each, [1, np.nan])


def test_small_integers_do_not_wrap():
    assert metrics.mae(np.uint8([1, 200]), np.uint8([3, 100])) == 51


@pytest.mark.parametrize(
    ("actual", "predicted", "options", "message"),
    [
        ([1, 2], [1, 2, 3], {}, "shape"),
        ([[1, 2], [3, 4]], [1, 2], {}, "shape"),
        (pd.Series([1, 2]), pd.Series([1, 2])[::-1], {}, "indexes"),
        ([], [], {}, "one or more rows"),
        ([1, np.nan], [1, 2], {}, "y_true holds missing"),
        ([1, 2], np.ma.array([1, 2], mask=[0, 1]), {}, "y_pred holds missing"),
        (["a", "b"], [1, 2], {}, "real numbers"),
        ([1j, 2], [1, 2], {}, "real numbers"),
        ([1e308], [-1e308], {}, "too far apart"),
        ([1, 2], [1, 2], {"multioutput": "variance_weighted"}, "raw_values"),
        ([1, 2], [1, 2], {"sample_weight": [1, -1]}, "none negative"),
        ([1, 2], [1, 2], {"sample_weight": [1]}, "2 weights"),
    ],
)
def test_bad_input(actual, predicted, options, message):
    with pytest.raises(InputError, match=message):
        metrics.mae(actual, predicted, **options)


def test_serves_as_a_scorer_that_can_be_pickled():
    actual, predicted = draw(30)
    fit = LinearRegression().fit(predicted[:, None], actual)
    scorer = pickle.loads(pickle.dumps(sk.make_scorer(metrics.rae, greater_is_better=False)))
    expected = -metrics.rae(actual, fit.predict(predicted[:, None]))
    assert scorer(fit, predicted[:, None], actual) == expected
