import pytest

from residlab import GateFailure, InputError, diagnose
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
