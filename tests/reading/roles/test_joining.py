import numpy as np
import pandas as pd
import pytest

from residlab.errors import InputError
from tests.reading.tables import ACTUAL, PLAIN, PREDICTED, assert_same_numbers, lines, notes, texts
from tests.tables import read_table


@pytest.fixture
def join(save):
    def read(predictions, actuals, **options):
        header, *rows = actuals.splitlines(True)
        backwards = save(header + "".join(reversed(rows)), "truth.csv")
        return read_table(save(predictions), actuals=backwards, **options)

    return read


def day(i):
    return np.datetime64("2024-01-10") + np.timedelta64(i, "D")


@pytest.mark.parametrize(
    ("predictions", "actuals"),
    [
        (lines("id,pred", "{i},{p}"), lines("ID,price", "{i}.0,{a}")),
        (
            lines("id,pred", "k{i},{p}"),
            lines("id;actual", lambda a, p, s, i: f"k{i};{a}".replace(".", ",")),
        ),
        (lines("Id,Price", "{i},{p}"), lines("Id,Price", "{i},{a}")),
        (lines("key,pred", "{i:02},{p}"), lines("key,y", "{i},{a}")),
        (lines("Id,target", "{i},{p}"), lines("Id,target,Usage", "{i},{a},Public")),
        (lines("id,x,pred", "{i},{i},{p}"), lines("id,x,price", "{i},{i},{a}")),
        (lines("id,actual,pred", "{i},,{p}"), lines("id,actual", "{i},{a}")),
        (lines("town,pred", "t{i},{p}"), lines("town,actual", "t{i},{a}")),
        (
            lines(",sku,pred", "{i},{i},{p}"),
            lines(",sku,y", lambda a, p, s, i: f"{59 - i},{i},{a}"),
        ),
        (
            lines("unique_id,ds,yhat", lambda a, p, s, i: f"{s},{day(i // 3)},{p}"),
            lines("unique_id,ds,y", lambda a, p, s, i: f"{s},{day(i // 3).item():%d/%m/%Y},{a}"),
        ),
    ],
    ids=lambda content: content.split("\n")[0],
)
def test_the_evident_key_is_found(join, predictions, actuals):
    assert_same_numbers(join(predictions, actuals))


def test_one_name_for_both_sides(join):
    files = lines("Id,Price", "{i},{p}"), lines("Id,Price", "{i},{a}")
    assert_same_numbers(join(*files, actual="Price", predicted="Price", id="Id"))


def test_unmatched_rows_are_counted(join):
    table = join(lines("id,pred", "{i},{p}") + "70,1\n,1\n", lines("id,y", "{i},{a}") + "80,1\n")
    np.testing.assert_array_equal(table.models[0].actual, [*ACTUAL, np.nan, np.nan])
    counts = {"matched": 60, "without_actual": 2, "without_prediction": 1}
    assert notes(table)["joined"] == {"source": "truth.csv", "keys": ["id"], **counts}


def test_totals_in_both_files_are_not_matched_as_a_row(join):
    table = join(
        lines("id,pred", "{i},{p}") + f"Total,{PREDICTED.sum()}\n",
        lines("id,y", "{i},{a}") + f"Total,{ACTUAL.sum()}\n",
    )
    assert_same_numbers(table)


def test_an_ignored_key_joins_and_is_named_nowhere(join):
    table = join(
        lines("email,pred", "u{i}@x,{p}"), lines("email,y", "u{i}@x,{a}"), ignore=["email"]
    )
    assert_same_numbers(table)
    assert "email" not in repr(table)


def test_a_baseline_keeps_actuals_of_its_own(join):
    assert_same_numbers(join(PLAIN, lines("id,y", "{i},0"), id="id", lenient=True))


@pytest.mark.parametrize(
    ("predictions", "actuals", "message"),
    [
        (
            lines("id,pred", "{i},{p}"),
            lines("id,y", "{i},{a}") + "7,1\n",
            "repeated in the actuals.*'7'",
        ),
        (
            lines("id,pred", "{i},{p}") + "7,1\n",
            lines("id,y", "{i},{a}"),
            "repeated in the predictions",
        ),
        (lines("id,pred", "a{i},{p}"), lines("id,y", "b{i},{a}"), "No 'id' is in both"),
        (lines("pred", "{p}"), lines("y", "{a}"), "--id"),
        (lines(",pred", "{i},{p}"), lines(",y", "{i},{a}"), "--id"),
        (lines("id,pred", "{i},{p}"), "id,y\n", "In the actuals: .* no rows"),
    ],
    ids=lambda text: text[:20],
)
def test_unsafe_joins_are_refused(join, predictions, actuals, message):
    with pytest.raises(InputError, match=message):
        join(predictions, actuals)


def test_a_useless_model_still_finds_the_actuals_on_its_scale():
    guesses = pd.DataFrame({"id": range(60), "pred": PREDICTED[::-1]})
    truths = pd.DataFrame({"id": range(60), "rooms": [2, 3] * 30, "price": ACTUAL})
    assert read_table(guesses, actuals=truths).models[0].actual_name == "price"


@pytest.mark.parametrize("spell", [lambda times: times, lambda times: times.astype(str)])
def test_times_with_offsets_join_as_instants_and_keep_their_clock(spell):
    times = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Berlin")
    guesses = pd.DataFrame({"time": spell(times), "predicted": PREDICTED})
    truths = pd.DataFrame({"time": spell(times.tz_convert("Asia/Kolkata")), "actual": ACTUAL})
    table = read_table(guesses, actuals=truths)
    assert_same_numbers(table)
    assert texts(table.roles.time)[1] == "2024-10-26 01:00:00"


@pytest.mark.parametrize("order", ["%d/%m/%Y", "%m/%d/%Y"])
def test_both_files_share_one_order_of_day_and_month(order):
    days = pd.date_range("2024-01-01", "2024-12-31")
    truths = pd.DataFrame({"date": days.strftime(order), "actual": days.day_of_year})
    for wanted in (days.day == 2, (days.month == 2) & (days.day < 13)):
        guesses = truths[wanted].rename(columns={"actual": "predicted"})
        table = read_table(guesses, actuals=truths)
        assert table.models[0].actual.tolist() == guesses.predicted.tolist()
        assert "date_order" not in notes(table)


def test_ids_do_not_join_across_dates(join):
    files = lines("id,date,pred", "{i},2024-02-01,{p}"), lines("id,date,y", "{i},2024-01-01,{a}")
    with pytest.raises(InputError, match="disagree about 'date'"):
        join(*files)
    assert_same_numbers(join(*files, ignore="date"))
