import numpy as np
import pytest

from benchmarks.changes import rounded
from tests.comparisons import compare, misses, world


def test_every_row_is_accounted_for():
    old, new = world(200).retrained()
    old.loc[:2, "predicted"] = np.nan  # only the candidate predicts these 3
    new.loc[10:13, "predicted"] = np.nan  # 4 lost
    new.loc[20, "actual"] = np.nan  # 1 dropped, and 5 more below
    new.loc[40, "actual"] += 1
    change = compare(old[:-7], new.drop(index=range(30, 35)))
    pairing = change.pairing
    assert (pairing.lost, pairing.dropped, pairing.added, pairing.revised) == (4, 6, 10, 1)
    assert pairing.old_rows == pairing.new_rows == 180
    assert pairing.missing_mae == pytest.approx(misses(old)[np.r_[10:14, 20, 30:35]].mean())
    assert (change.verdict, change.reasons[:2]) == ("worse", ("lost", "dropped"))


def test_one_lost_prediction_outweighs_any_gain():
    w = world()
    new = w.model(0.1)
    new.loc[5, "predicted"] = np.inf
    change = compare(w.model(1.5), new)
    assert (change.verdict, change.reasons) == ("worse", ("lost",))
    assert change.metric("rmse").verdict == "better"


def test_no_row_predicted_by_both():
    old, new = world(40).retrained()
    old.loc[:19, "predicted"] = new.loc[20:, "predicted"] = np.nan
    change = compare(old, new)
    assert (change.verdict, change.metrics, change.pairing.lost) == ("worse", (), 20)


def test_a_window_that_moved_on_is_another_test_set():
    old, new = world().retrained()
    change = compare(old[:700], new[300:])
    assert (change.pairing.by, change.pairing.dropped, change.verdict) == (None, 0, "same")


@pytest.mark.parametrize(("gaps", "verdict"), [(12, "same"), (60, "worse")])
def test_on_other_rows_the_share_without_a_prediction_counts(gaps, verdict):
    w = world()
    old, new = w.model(), w.fresh().model()
    old.loc[:9, "predicted"] = new.loc[: gaps - 1, "predicted"] = np.nan
    change = compare(old, new)
    assert (change.pairing.lost, change.pairing.old_unpredicted) == (gaps, 10)
    assert change.verdict == verdict


def test_rows_that_only_the_candidate_predicts_are_not_identical():
    table = world(200).model()
    assert compare(table, table).identical
    assert not compare(table[:150], table).identical


def test_the_group_that_lost_its_predictions_is_named():
    old, new = world().retrained()
    change = compare(old, new.assign(predicted=new.predicted.mask(new.depot == "Elm")))
    (condition,) = change.pairing.missing_where.conditions
    assert (condition.along.column, condition.levels) == ("depot", ("Elm",))


def test_a_whole_number_that_is_revised_to_the_prediction_by_chance_is_no_copy():
    old, new = (rounded(table, 0) for table in world().retrained())
    row = new.index[misses(new) == 1][0]
    new.loc[row, "actual"] = new.predicted[row]
    assert compare(old, new).verdict == "same"
