import numpy as np
import pytest
from scipy import stats

from residlab import InputError, diagnose
from tests.analysis.results import frame_of, patterns, read


def tweedie(rng, mean):
    """With a variance of 3 times the mean to the power 1.5."""
    return rng.gamma(rng.poisson(2 * mean**0.5 / 3), 1.5 * mean**0.5)


# Each gives actual values, and the prediction that is right for the objective.
SOUND = {
    "poisson": lambda rng, mean: (rng.poisson(mean), mean),
    "gamma": lambda rng, mean: (rng.gamma(3, mean / 3), mean),
    "tweedie:1.5": lambda rng, mean: (tweedie(rng, mean), mean),
    "median": lambda rng, mean: (mean + 4 * rng.exponential(size=len(mean)), mean + 4 * np.log(2)),
    "quantile:0.9": lambda rng, mean: (rng.gamma(3, mean), stats.gamma.ppf(0.9, 3) * mean),
    "quantile:0.05": lambda rng, mean: (rng.normal(mean, 2), mean - 2 * 1.645),
    "quantile:0.8": lambda rng, mean: (rng.poisson(mean), stats.poisson.ppf(0.8, mean)),
}


def table(rng, objective, rows):
    frame = frame_of(*SOUND[objective](rng, rng.lognormal(1.5, 0.7, rows)))
    return frame.assign(zone=rng.choice(list("ABCD"), rows), age=rng.integers(18, 80, rows))


@pytest.mark.parametrize("objective", SOUND)
def test_a_model_that_hits_its_aim_is_left_alone(rng, objective):
    results = [read(table(rng, objective, n), objective=objective) for n in [300, 3_000] * 6]
    assert sum(bool(e.findings or e.headroom.is_noteworthy) for e in results) <= 1
    assert not any(each.assessment.standing.startswith("worse") for each in results)


@pytest.mark.parametrize("objective", SOUND)
def test_a_group_that_is_off_is_named_and_priced_in_the_objectives_loss(rng, objective):
    right = table(rng, objective, 6_000)
    frame = right.assign(predicted=right.predicted * np.where(right.zone == "C", 0.45, 1))
    if objective == "quantile:0.05":
        frame["predicted"] = right.predicted + 3 * (right.zone == "C")
    result, best = read(frame, objective=objective), read(right, objective=objective)
    truth = 1 - best.metrics[result.objective.loss] / result.metrics[result.objective.loss]
    assert (result.findings[0].pattern, result.findings[0].levels) == ("drift", ("C",))
    assert 0.7 * truth < result.headroom.gain < truth + 0.03


def test_a_model_of_the_mean_is_too_low_for_a_high_quantile(rng):
    predicted = rng.uniform(40, 80, 2_000)
    (drift,) = read(frame_of(rng.normal(predicted), predicted), objective="quantile:0.9").findings
    assert (drift.shape, drift.shift) == ("offset", pytest.approx(1.28, abs=0.1))


def test_spread_beyond_the_objectives_is_still_a_fan(rng):
    assert patterns(read(table(rng, "gamma", 4_000), objective="poisson")) == ["fan"]


def test_a_lone_quantile_column_implies_its_objective(rng):
    frame = table(rng, "quantile:0.9", 1_000).rename(columns={"predicted": "pred_q90"})
    report = diagnose(frame)
    assert report.to_dict()["models"][0]["objective"] == "quantile:0.9"
    assert "guessing the mean" not in repr(report)


@pytest.mark.parametrize(("objective", "value"), [("poisson", -1), ("gamma", 0)])
def test_an_actual_outside_the_objective_is_refused_with_its_row(rng, objective, value):
    frame = table(rng, "gamma", 50)
    frame.loc[6, "actual"] = value
    with pytest.raises(InputError, match="Row 7 "):
        read(frame, objective=objective)
