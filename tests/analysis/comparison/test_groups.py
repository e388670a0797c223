import numpy as np
import pandas as pd
import pytest
from residlab.analysis.comparison.cuts import ranges
from residlab.analysis.findings import Along, Condition

from residlab.table import Column
from tests.comparisons import compare, misses, world

DEPOT, NIGHT = Along("category", "depot"), Along("category", "night")


@pytest.mark.parametrize(
    ("pick", "conditions"),
    [
        (lambda t: t.depot == "Fir", {Condition(DEPOT, ("Fir",))}),
        (lambda t: t.store == 117, {Condition(Along("category", "store"), ("117",))}),
        (lambda t: t.load.isna(), {Condition(Along("number", "load"), missing=True)}),
        (lambda t: t.date.dt.day_of_week == 6, {Condition(Along("weekday", "date"), ("6",))}),
        (
            lambda t: (t.depot == "Oak") & (t.night == "no"),
            {Condition(DEPOT, ("Oak",)), Condition(NIGHT, ("no",))},
        ),
    ],
)
def test_the_broken_group_is_named_once_with_its_own_figures(pick, conditions):
    w = world(4000)
    rows = pick(w.rows)
    old, new = w.broken(rows, 3)
    change = compare(old, w.shuffled(new))
    (group,) = change.losses
    assert set(group.conditions) == conditions
    assert (group.verdict, group.rows, group.share) == ("worse", rows.sum(), rows.mean())
    assert (group.old, group.new) == pytest.approx(
        (misses(old)[rows].mean(), misses(new)[rows].mean())
    )
    assert 0 < group.low < group.new - group.old < group.high
    assert not change.correlated or "weekday" in str(conditions)


def test_recent_dates_are_an_open_range():
    w = world(3000)
    (condition,) = compare(*w.broken(w.rows.date >= "2025-11-01")).losses[0].conditions
    assert condition.high is None
    assert condition.low == pytest.approx(pd.Timestamp("2025-11-01").timestamp(), abs=7 * 86_400)


def test_the_last_rows_of_a_file_without_dates():
    w = world()
    old, new = (t[["actual", "predicted"]] for t in w.broken(w.rows.index >= 900))
    assert compare(old, new).losses[0].conditions == (Condition(Along("row_order"), low=901),)


def test_two_broken_groups_and_a_fixed_one_are_all_named():
    w = world(3000)
    depot = w.rows.depot
    change = compare(
        w.model(shift=3 * (depot == "Ash")), w.model(shift=3 * depot.isin(["Elm", "Oak"]))
    )
    assert {g.conditions[0].levels for g in change.losses} == {("Elm",), ("Oak",)}
    assert [g.conditions[0].levels for g in change.gains] == [("Ash",)]


def test_a_tiny_group_in_a_large_file():
    w = world(100_000)
    change = compare(*w.broken(w.rows.route == "line 7", 4))
    assert change.metric("rmse").verdict == "same"
    assert (change.reasons[0], change.losses[0].conditions[0].levels) == ("group", ("line 7",))


@pytest.mark.parametrize("echo", [misses, lambda t: t.actual - t.predicted])
def test_a_column_computed_from_the_candidates_misses_is_not_searched(echo):
    old, new = world(5000).retrained()
    assert compare(old, new.assign(leftover=echo(new))).verdict == "same"


def test_a_file_sorted_by_its_misses_is_not_searched_by_row():
    old, new = (t.drop(columns="date") for t in world(5000).retrained())
    order = misses(new).argsort()
    assert compare(old.iloc[order], new.iloc[order]).verdict == "same"


@pytest.mark.parametrize("seed", range(20))
def test_the_words_for_a_range_pick_exactly_its_rows(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, 2, 500).round(seed % 3) * (rng.random(500) < 0.7)
    values[rng.random(500) < 0.1] = np.nan
    cut = ranges(Along("time", "x"), Column("x", "number", values))
    span = tuple(sorted(rng.choice(np.arange(1, cut.cells + 1), 2, replace=False)))
    said = cut.condition(span)
    low, high = said.low or 0, np.inf if said.high is None else said.high
    assert np.array_equal(cut.mask(span), (values >= low) & (values <= high))
