import numpy as np
import pandas as pd
import pytest

from residlab.analysis.comparison.matching import Matcher
from tests.comparisons import world
from tests.tables import read_table

BARE = ["actual", "predicted"]


def match(old, new):
    old, new = read_table(old), read_table(new)
    return Matcher(old, new, old.models[0], new.models[0]).match()


def assert_true_pairs(found, old, new, rows):
    """The frames' indexes hold each row's true identity."""
    assert len(found.new) == rows
    assert (old.index[found.old] == new.index[found.new]).all()
    assert not found.revised.any()


def as_printed(values, spec):
    return [float(format(value, spec)) for value in values]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("prepare", "by"),
    [
        (lambda t: t, "id"),
        (lambda t: t.assign(trip_id="trip-" + t.trip_id.astype(str)), "id"),
        (lambda t: t.assign(trip_id=t.trip_id + 2**60), "id"),
        (lambda t: t.assign(trip_id=np.arange(len(t))), "values"),
        (lambda t: t.assign(trip_id=t.trip_id // 50), "values"),
        (lambda t: t[BARE], "values"),
        (lambda t: t.drop(columns="trip_id").round({"actual": 0}), "values"),
    ],
)
def test_reordered_rows_with_some_taken_out_find_their_partners(prepare, by, seed):
    old, new = world(500, seed).retrained()
    old, new = prepare(old), prepare(new.sample(450, random_state=seed))
    found = match(old, new)
    assert found.by == by
    assert_true_pairs(found, old, new, 450)


@pytest.mark.parametrize("reorder", [False, True])
@pytest.mark.parametrize(
    "shorten",
    [
        lambda a: a.round(2),
        lambda a: a.astype("float32"),
        lambda a: as_printed(a.astype("float32"), ".8g"),
        lambda a: as_printed(a, ".6g"),
        lambda a: np.nextafter(a, np.inf),
    ],
)
def test_fewer_digits_are_the_same_actuals(shorten, reorder):
    old, new = (t[["depot", "route", "date", *BARE]] for t in world(600).retrained())
    new = new.assign(actual=shorten(new.actual))
    new = new.sample(frac=1, random_state=0) if reorder else new
    assert_true_pairs(match(old, new), old, new, 600)


def test_an_id_that_repeats_is_joined_by_the_date():
    old = world(300).model()[BARE]
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(old.index // 3, "D")
    old = old.assign(unique_id=old.index % 3, date=days)
    new = old.sample(frac=1, random_state=0)
    assert_true_pairs(match(old, new), old, new, 300)


def test_an_id_read_as_a_number_meets_the_same_id_read_as_text():
    old, new = world(100).retrained()
    new = new.astype({"trip_id": str})
    new.loc[0, "trip_id"] = "unknown"
    found = match(old, new[::-1])
    assert found.by == "id"
    assert_true_pairs(found, old, new[::-1], 99)


def test_files_sorted_by_a_tied_actual_are_not_paired_by_position():
    old, new = (t.drop(columns="trip_id").round({"actual": 0}) for t in world(400).retrained())
    old, new = old.sort_values(["actual", "predicted"]), new.sort_values(["actual", "predicted"])
    assert_true_pairs(match(old, new), old, new, 400)


def test_revised_actuals_are_marked_and_stay_paired():
    old, new = world(200).retrained()
    new.loc[[3, 7], "actual"] += 5
    found = match(old, new)
    assert found.by == "id"
    assert found.new[found.revised].tolist() == [3, 7]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("share", [0.1, 0.9, 1])
@pytest.mark.parametrize(
    "coarsen",
    [lambda a: a, lambda a: a.round(1), lambda a: a // 25, lambda a: a.where(a > 95, 0).round()],
)
def test_fresh_rows_are_never_paired(coarsen, share, seed):
    first = world(1000, seed)
    tables = first.model(), first.fresh(share).model()
    old, new = (t[BARE].assign(actual=coarsen(t.actual), id=t.index) for t in tables)
    assert match(old, new) is None
