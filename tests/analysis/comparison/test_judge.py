import numpy as np
import pandas as pd
import pytest

from tests.comparisons import compare, places, world


def claims(rows=20_000, seed=0):
    """Rare counts, and a model that knows each policy's rate."""
    rng = np.random.default_rng(seed)
    region = rng.choice(["north", "south", "east", "west"], rows)
    rate = rng.gamma(4, 0.03, rows) * np.where(region == "north", 2, 1)
    return pd.DataFrame(
        {"id": np.arange(rows), "region": region, "actual": rng.poisson(rate), "predicted": rate}
    )


@pytest.mark.parametrize("objective", ["mean", "poisson"])
def test_predicting_nothing_is_worse_though_mae_falls(objective):
    old = claims()
    change = compare(old, old.assign(predicted=0.0), objective=objective)
    assert change.metric("mae").high < 0
    assert (change.verdict, change.metric("mae").verdict) == ("worse", None)


def test_predicting_nothing_is_worse_where_one_huge_claim_hides_it():
    old = claims(300)
    old.loc[0, "actual"] = 10
    change = compare(old, old.assign(predicted=0.0))
    assert (change.verdict, "calibration" in change.reasons) == ("worse", True)


def test_halving_one_group_is_worse_and_named():
    old = claims()
    change = compare(old, old.assign(predicted=old.predicted / (1 + (old.region == "north"))))
    assert change.metric("mae").high < 0
    assert (change.verdict, change.confined) == ("worse", True)
    assert places(change.losses[0]) == {"region": ("north",)}


def test_mending_a_shortfall_is_better_though_mae_rises():
    new = claims()
    change = compare(new.assign(predicted=0.7 * new.predicted), new)
    assert change.metric("mae").low > 0
    assert (change.verdict, "calibration" in change.reasons) == ("better", True)


@pytest.mark.parametrize(
    ("objective", "best", "loss"),
    [
        ("mean", np.exp(0.32), "rmse"),
        ("gamma", np.exp(0.32), "deviance"),
        ("median", 1, "mae"),
        ("quantile:0.9", np.exp(0.8 * 1.2816), "pinball"),
    ],
)
def test_each_objective_prefers_what_it_aims_at(objective, best, loss):
    w = world(6000)
    rows = w.rows[["trip_id"]].assign(actual=w.best * w.rng.lognormal(0, 0.8, w.n))
    aimed = rows.assign(predicted=w.best * best)
    for other in {1, np.exp(0.32), np.exp(0.8 * 1.2816)} - {best}:
        change = compare(aimed, rows.assign(predicted=w.best * other), objective=objective)
        assert (change.verdict, change.reasons[0], change.loss.name) == ("worse", loss, loss)


@pytest.mark.parametrize(
    ("tolerance", "verdict"), [(None, "worse"), ("2%", "worse"), (0.05, "same")]
)
def test_the_tolerance_is_the_rise_that_passes(tolerance, verdict):
    old = world().model()
    new = old.assign(predicted=old.actual - 1.04 * (old.actual - old.predicted))
    assert compare(old, new, tolerance=tolerance).verdict == verdict


def test_no_tolerance_excuses_a_lost_prediction():
    old, new = world(200).retrained()
    new.loc[3, "predicted"] = np.nan
    assert compare(old, new, tolerance="500%").reasons == ("lost",)


def test_a_group_named_with_by_need_not_stand_out_from_retraining():
    w = world(12_000)
    old, new = w.model(0.9), w.model(0.9, 0.8 * (w.rows.depot == "Fir"))
    assert not compare(old, new).losses
    change = compare(old, new, by="depot")
    assert ("group" in change.reasons, places(change.losses[0])) == (True, {"depot": ("Fir",)})


def test_groups_named_with_by_pass_a_retrain():
    assert compare(*world(4000).retrained(), by=["depot", "route", "load"]).verdict == "same"


@pytest.mark.parametrize("seed", range(5))
def test_retrains_that_differ_by_route_as_trees_do_are_the_same(seed):
    w = world(8000, seed)
    old, new = (w.model(0.1, w.per_level("route", 0.2) + w.per_level("store", 0.2)) for _ in "ab")
    assert not compare(old, new).losses


def test_a_broken_group_outweighs_a_larger_gain_everywhere_else():
    w = world(2000)
    change = compare(w.model(2), w.model(0.1, 3.2 * (w.rows.depot == "Elm")))
    assert change.metric("rmse").verdict == "better"
    assert (change.verdict, change.reasons) == ("worse", ("group",))


def test_a_broken_group_is_found_inside_one_that_gained():
    w = world(6000)
    night, elm = w.rows.night == "yes", w.rows.depot == "Elm"
    old = w.model(shift=2.0 * night)
    change = compare(old, old.assign(predicted=old.predicted - 6 * night - 9 * (night & elm)))
    assert change.verdict == "worse"
    assert places(change.losses[0])["depot"] == ("Elm",)


def test_mending_a_shortfall_is_not_blamed_where_the_actuals_happen_to_be_low():
    w = world(3000)
    w.rows["actual"] -= 2.4 * (w.rows.store == 110)
    new = w.model(1)
    assert compare(new.assign(predicted=new.predicted - 3), new).verdict == "better"


def test_a_gain_in_one_group_does_not_make_a_rise_in_loss_better():
    w = world(2000)
    old = w.model(0.3, 1.2 * (w.rows.depot == "Elm"))
    new = old.assign(predicted=old.predicted - 3.6 * (old.depot == "Elm"))
    others = old.index[old.depot != "Elm"][::300]
    new.loc[others[:3], "predicted"] += [55, 65, 75]
    old.loc[others[3], "predicted"] += 60
    change = compare(old, new)
    assert change.gains
    assert change.loss.relative > 0.015
    assert change.verdict != "better"
