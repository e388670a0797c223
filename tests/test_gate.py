import numpy as np
import pandas as pd
import pytest

from benchmarks.changes import bare, without_id
from residlab import GateFailure, InputError, diagnose
from tests.comparisons import misses, world
from tests.tables import predictions

HEALTHY, BROKEN = predictions(), predictions(zone_shift=8)


def outcome(report, *conditions):
    try:
        report.fail_on(*conditions)
    except GateFailure as failure:
        return str(failure)
    return ""


@pytest.mark.parametrize(
    ("new", "old", "holding"),
    [
        (BROKEN, HEALTHY, {"worse", "new-finding", "drift", "any"}),
        (BROKEN, BROKEN, {"drift", "any"}),
        (HEALTHY, BROKEN, set()),
    ],
)
def test_words(new, old, holding):
    report = diagnose(new, baseline=old)
    words = ("worse", "new-finding", "curve", "fan", "drift", "outliers", "any")
    assert {word for word in words if outcome(report, word)} == holding


def test_a_possible_finding_does_not_trip_it():
    reports = (diagnose(predictions(4000, shift / 10)) for shift in range(3, 20))
    slight = next(r for r in reports if list(r.findings.confidence) == ["possible"])
    assert not outcome(slight, "any", "drift")


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("mae>2", False),
        ("mae>=2", True),
        (" MAE <= 2.0 ", True),
        ("mae<2", False),
        ("rmse>1e-3", True),
        ("bias<-1.5", True),
        ("R²<.9", True),
        ("mape>14%", True),
        ("mape>0.16", False),
    ],
)
def test_bounds(condition, holds):
    report = diagnose(actual=[10, 20], predicted=[12, 22])
    assert bool(outcome(report, condition)) == holds


def test_the_message_names_each_condition_and_model():
    report = diagnose(HEALTHY.assign(other=BROKEN.predicted), predicted=["predicted", "other"])
    drift, bound = outcome(report, "drift", "fan", "rmse>3").splitlines()
    assert drift.startswith("Failed on 'drift': [other] ")
    assert "zone" in drift
    assert bound.startswith("Failed on 'rmse>3': [other] rmse is 4.")


def test_a_near_miss_shows_enough_digits():
    assert "5.000001" in outcome(diagnose(actual=[5.000001] * 2, predicted=[0, 0]), "mae>5")


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("worse", "no baseline"),
        ("new-finding", "no baseline"),
        ("r2<0.8", "r2 is undefined"),
        ("mape>0.1", "mape is undefined"),
        ("curve", "at least 10 rows"),
        ("any", "at least 10 rows"),
        ("outlier", "Did you mean 'outliers'"),
        ("rsme>5", "Did you mean 'rmse'"),
        ("rmse", "quote it"),
        ("rmse>nan", "Choose from"),
        ("rmse>5%", "only mape"),
        ("mape>10", "'mape>10%'"),
        ("", "Choose from"),
    ],
)
def test_what_cannot_be_evaluated_is_an_error(condition, message):
    report = diagnose(actual=[0, 0, 0], predicted=[1, 2, 3])
    with pytest.raises(InputError, match=message):
        report.fail_on("mae>0", condition)


def test_worse_is_an_error_on_too_few_rows():
    report = diagnose(actual=[1, 2, 3], predicted=[1, 2.5, 4], baseline=[1, 2, 4])
    with pytest.raises(InputError, match="too few rows to compare"):
        report.fail_on("worse")


def hardest(table, share):
    return misses(table) > misses(table).quantile(1 - share)


def overwritten(new, rows):
    return new.assign(actual=new.actual.mask(rows, new.predicted))


def swapped(w, new):
    others = w.fresh(2).model().eval("trip_id = -trip_id")
    return pd.concat([new[~hardest(new, 0.5)], others[~hardest(others, 0.75)]])


@pytest.mark.parametrize("keep", [lambda t: t, bare], ids=["with ids", "bare"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda w, new: overwritten(new, new.index >= 0), "Not a fair test"),
        (lambda w, new: overwritten(new, new.index % 3 == 0), "Not a fair test"),
        (lambda w, new: overwritten(new, new.index < 4), "in 4 rows the actual"),
        (lambda w, new: new.eval("actual = 0.8 * actual + 0.2 * predicted"), "Not a fair test"),
        (lambda w, new: new[~hardest(new, 0.1)], "50 rows .* missing"),
        (
            lambda w, new: new.assign(actual=new.actual.mask(hardest(new, 0.1))),
            "50 rows .* missing",
        ),
        (swapped, "rows .* missing"),
        (lambda w, new: new[:100], "400 rows .* missing"),
        (lambda w, new: w.fresh(0.2).model(), "most rows are gone"),
        (lambda w, new: w.fresh(3).model().query("45 < actual < 65"), "vary clearly less"),
    ],
)
def test_a_spoilt_test_set_does_not_pass(spoil, cause, keep):
    w = world(500)
    old, new = w.retrained()
    with pytest.raises((GateFailure, InputError), match=cause):
        diagnose(keep(spoil(w, new)), baseline=keep(old)).fail_on("worse")


def test_changed_actuals_are_seen_in_reordered_rows_without_ids():
    w = world(500)
    old, new = map(without_id, w.retrained())
    pulled = w.shuffled(new.eval("actual = (actual + predicted) / 2"))
    assert "moved towards the new prediction" in outcome(diagnose(pulled, baseline=old), "worse")


@pytest.mark.parametrize("keep", [lambda t: t[:120], lambda t: t[~hardest(t, 0.15)]])
def test_whole_ratings_without_ids_cannot_lose_rows_either(keep):
    rng = np.random.default_rng(0)
    predicted = rng.uniform(1.5, 4.5, 600)
    actual = np.rint(predicted + rng.normal(0, 0.8, 600)).clip(1, 5)
    old = pd.DataFrame({"actual": actual, "predicted": predicted})
    new = old.assign(predicted=predicted + rng.normal(0, 0.1, 600))
    assert outcome(diagnose(keep(new), baseline=old), "worse")


@pytest.mark.parametrize("broken", [0, np.nan, "error"])
def test_another_column_does_not_stand_in_for_a_broken_model(broken):
    old = bare(world(80).model()).rename(columns={"predicted": "xgboost"})
    old["benchmark"] = old.xgboost + np.cos(old.index)
    with pytest.raises((GateFailure, InputError), match="xgboost"):
        diagnose(old.assign(xgboost=broken), baseline=old).fail_on("worse")


def test_a_manyfold_rise_fails_without_proof():
    report = diagnose(actual=[1, 2, 3], predicted=[1, 2, 40], baseline=[1, 2, 4])
    assert "even without proof" in outcome(report, "worse")


def test_a_large_rise_that_the_rows_cannot_prove_fails():
    actual = np.arange(10.0, 22)
    old = actual + np.resize([1, -1], 12)
    new = old + np.append([2, 0, 2], np.zeros(9))
    with pytest.raises(GateFailure, match=r"Possibly worse .* RMSE rose 53%.* cannot tell"):
        diagnose(actual=actual, predicted=new, baseline=old).fail_on("worse")
    assert not outcome(diagnose(actual=actual, predicted=new, baseline=old, tolerance=0.6), "worse")


def test_any_names_correlation_when_that_kept_a_pattern_from_being_checked():
    w = world(2000)
    walk = pd.DataFrame({"predicted": w.best, "actual": w.best + w.rng.normal(size=w.n).cumsum()})
    with pytest.raises(
        InputError, match=r"could not be checked for curve: neighbouring rows are so correlated"
    ):
        diagnose(walk).fail_on("curve")


@pytest.mark.parametrize("keep", [lambda t: t, bare], ids=["with ids", "bare"])
def test_a_fresh_test_set_and_a_removed_duplicate_pass(keep):
    w = world(500)
    old, new = w.retrained()
    assert not outcome(diagnose(keep(w.fresh().model()), baseline=keep(old)), "worse")
    assert not outcome(diagnose(keep(new), baseline=keep(pd.concat([old, old[7:8]]))), "worse")
