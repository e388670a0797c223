import pandas as pd
import pytest

from residlab.analysis.slices.slice import Along, Condition
from tests.comparisons import compare, misses, places, rmse, world


@pytest.mark.parametrize(
    ("pick", "conditions"),
    [
        (lambda t: t.depot == "Fir", {"depot": ("Fir",)}),
        (lambda t: t.store == 117, {"store": ("117",)}),
        (lambda t: t.load.isna(), {"load": "missing"}),
        (lambda t: t.date.dt.day_of_week == 6, {"date": ("6",)}),
        (lambda t: (t.depot == "Oak") & (t.night == "no"), {"depot": ("Oak",), "night": ("no",)}),
    ],
)
def test_the_broken_group_is_named_once_with_its_own_figures(pick, conditions):
    w = world(4000)
    rows = pick(w.rows)
    old, new = w.broken(rows, 3)
    change = compare(old, w.shuffled(new))
    (group,) = change.losses
    assert places(group) == conditions
    assert (group.verdict, group.rows, group.share) == ("worse", rows.sum(), rows.mean())
    assert (group.old, group.new) == pytest.approx((rmse(old[rows]), rmse(new[rows])))
    assert 0 < group.low < group.new - group.old < group.high
    assert not change.correlated or "date" in conditions


def test_recent_dates_are_an_open_range():
    w = world(3000)
    (condition,) = compare(*w.broken(w.rows.date >= "2025-11-01")).losses[0].slice.conditions
    assert condition.high is None
    assert condition.low == pytest.approx(pd.Timestamp("2025-11-01").timestamp(), abs=7 * 86_400)


def test_the_last_rows_of_a_file_without_dates():
    w = world()
    old, new = (t[["actual", "predicted"]] for t in w.broken(w.rows.index >= 900))
    (group,) = compare(old, new).losses
    assert group.slice.conditions == (Condition(Along("row_order"), low=pytest.approx(901, abs=3)),)


def test_two_broken_groups_and_a_fixed_one_are_all_named():
    w = world(3000)
    depot = w.rows.depot
    change = compare(
        w.model(shift=3 * (depot == "Ash")), w.model(shift=3 * depot.isin(["Elm", "Oak"]))
    )
    assert {depot for g in change.losses for depot in places(g)["depot"]} == {"Elm", "Oak"}
    assert list(map(places, change.gains)) == [{"depot": ("Ash",)}]


def test_a_tiny_group_in_a_large_file():
    w = world(100_000)
    change = compare(*w.broken(w.rows.route == "line 7", 4))
    assert change.metric("rmse").verdict == "same"
    assert (change.reasons[0], places(change.losses[0])) == ("group", {"route": ("line 7",)})


@pytest.mark.parametrize("echo", [misses, lambda t: t.actual - t.predicted])
def test_a_column_computed_from_the_candidates_misses_is_not_searched(echo):
    old, new = world(5000).retrained()
    assert compare(old, new.assign(leftover=echo(new))).verdict == "same"


def test_a_file_sorted_by_its_misses_is_not_searched_by_row():
    old, new = (t.drop(columns="date") for t in world(5000).retrained())
    order = misses(new).argsort()
    assert compare(old.iloc[order], new.iloc[order]).verdict == "same"
