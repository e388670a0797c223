"""Bugs that touch a few rows, or that the order of the rows could hide."""

import numpy as np
import pandas as pd
import pytest

from residlab import GateFailure, diagnose


def change_of(new, old, **options):
    return diagnose(new, baseline=old, **options).to_dict()["comparison"]["models"][0]


def table(rng, rows=600):
    predicted = rng.uniform(50, 150, rows)
    return pd.DataFrame({"actual": predicted + 20 * rng.normal(size=rows), "predicted": predicted})


def test_a_few_predictions_on_the_wrong_rows_fail_the_gate(rng):
    for _ in range(5):
        old = table(rng)
        new, at = old.copy(), rng.choice(len(old), 30, replace=False)
        new.loc[at, "predicted"] = old.predicted[np.roll(at, 1)].to_numpy()
        with pytest.raises(GateFailure, match="Worse"):
            diagnose(new, baseline=old).fail_on("worse")


def test_edited_rows_are_counted_and_their_loss_is_true(rng):
    old = table(rng, 60)
    new = old.copy()
    at = (old.actual - old.predicted).abs().nsmallest(4).index
    new.loc[at, "predicted"] += 35
    change = change_of(new, old)
    assert change["reasons"] == ["edited"]
    assert change["edited"]["rows"] == 4
    rmse = np.sqrt(np.mean((new.actual - new.predicted)[at] ** 2))
    assert change["edited"]["new"] == pytest.approx(rmse)


def test_a_harmless_edit_of_a_few_rows_passes(rng):
    old = table(rng)
    new = old.assign(predicted=old.predicted.clip(upper=148))
    assert change_of(new, old)["verdict"] == "same"


def test_bounds_that_some_rows_lost_are_counted(rng):
    old = table(rng).eval("lower_80 = predicted - 26").eval("upper_80 = predicted + 26")
    new = old.copy()
    new.loc[::2, ["lower_80", "upper_80"]] = np.nan
    with pytest.raises(GateFailure, match="80% interval is missing in 300 rows"):
        diagnose(new, baseline=old).fail_on("worse")


@pytest.mark.parametrize("is_sorted", [True, False])
def test_two_groups_moved_opposite_ways_are_worse_in_any_order(rng, is_sorted):
    age, sex = rng.uniform(50, 95, 4000), rng.choice(["f", "m"], 4000)
    age = np.sort(age) if is_sorted else age
    mean = np.exp((age - 95) / 10)
    old = pd.DataFrame({"age": age, "sex": sex, "actual": rng.poisson(mean), "predicted": mean})
    new = old.assign(predicted=mean * np.where(sex == "m", 0.5, 1.4))
    assert change_of(new, old, objective="poisson")["verdict"] == "worse"


def test_a_constant_can_be_compared_with_a_weighted_model(rng):
    x, exposure = rng.uniform(0, 1, 2000), rng.uniform(0.1, 1, 2000)
    rate = np.exp(3 * x - 2)
    model = pd.DataFrame({"x": x, "sample_weight": exposure, "predicted": rate})
    model["actual"] = rng.poisson(rate * exposure) / exposure
    constant = model.assign(predicted=rate.mean())
    assert change_of(constant, model, objective="poisson")["verdict"] == "worse"
    assert change_of(model, constant, objective="poisson")["verdict"] == "better"


def test_hard_rows_cannot_be_dropped_from_a_long_file_of_whole_numbers(rng):
    mean = rng.uniform(50, 200, 20_000)
    actual = np.round(mean + 4 * rng.normal(size=len(mean)))
    old, new = (
        pd.DataFrame({"actual": actual, "predicted": np.round(mean + rng.normal(size=len(mean)))})
        for _ in range(2)
    )
    miss = (new.actual - new.predicted).abs()
    assert change_of(new[miss < miss.quantile(0.95)], old)["reasons"][0] == "dropped"
