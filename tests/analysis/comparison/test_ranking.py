import numpy as np
import pytest

from tests.comparisons import examine, several, world


def ranking(table, **options):
    (ranked,) = examine(table, **options).rankings
    return ranked


def names(ranked):
    return [model.name.removeprefix("pred_") for model in ranked.models]


def test_each_model_stands_against_the_best():
    table = several(world(), poor=1.5, good=0.3)
    table["pred_twin"] = table.actual - 1.001 * (table.actual - table.pred_good)
    assert [(c.old.name, c.new.name, c.verdict) for c in ranking(table).contrasts] == [
        ("pred_good", "pred_twin", "same"),
        ("pred_good", "pred_poor", "worse"),
    ]


def test_one_blank_does_not_dethrone_the_best():
    table = several(world(), weak=2, strong=0.2)
    table.loc[17, "pred_strong"] = np.nan
    ranked, shared = ranking(table), table.drop(index=17)
    assert (names(ranked), ranked.gaps, ranked.shared_rows) == (["strong", "weak"], (1, 0), 999)
    assert ranked.losses[1] == pytest.approx(
        ((shared.actual - shared.pred_weak) ** 2).mean() ** 0.5
    )


def test_skipping_the_hard_rows_wins_nothing():
    table = several(world(), picky=0.8, steady=0.2)
    miss = (table.actual - table.pred_picky).abs()
    table["pred_picky"] = table.pred_picky.where((table.actual - table.pred_steady).abs() < 3)
    assert miss[table.pred_picky.notna()].mean() < miss.mean()
    assert names(ranking(table)) == ["steady", "picky"]


def test_a_model_of_a_few_rows_comes_last_and_does_not_narrow_the_others():
    table = several(world(), rare=0, weak=2, fair=1)
    table.loc[100:, "pred_rare"] = np.nan
    ranked = ranking(table)
    assert (names(ranked), ranked.shared_rows) == (["fair", "weak", "rare"], 1000)
    assert ranked.losses[-1] is None


@pytest.mark.parametrize(("objective", "winner"), [("mean", "mean"), ("median", "median")])
def test_the_objective_picks_the_winner(objective, winner):
    w = world(3000)
    actual = w.best * w.rng.lognormal(0, 0.8, w.n)
    table = w.rows.assign(actual=actual, pred_median=w.best, pred_mean=w.best * np.exp(0.32))
    options = {"predicted": ["pred_median", "pred_mean"], "objective": objective}
    assert names(ranking(table, **options))[0] == winner


def test_a_large_file_is_searched_in_a_sample_but_its_figures_are_of_all_rows():
    w = world(40_000)
    elm = w.rows.depot == "Elm"
    table = w.rows.assign(pred_a=w.model(0, 2 * elm).predicted, pred_b=w.model(1.2).predicted)
    (change,) = ranking(table).contrasts
    (gain,) = change.gains
    assert (change.verdict, gain.rows) == ("worse", elm.sum())
    assert gain.old == pytest.approx(((table.actual - table.pred_a)[elm] ** 2).mean() ** 0.5)
    assert change.metric("mae").new == pytest.approx((table.actual - table.pred_b).abs().mean())
