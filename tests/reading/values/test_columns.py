import pytest

from residlab.errors import InputError
from tests.reading.tables import feature, labels, lines, notes, texts, with_column


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "null", "nan", "EU"],
        ["01067", "10115"],
        ["$", "$$"],
        ["$5", "$10"],
        ["1", "2", "3 or more"],
        ["1A", "2A"],
        [f"R{n}" for n in range(30)],
        ["TRUE", "FALSE"],
        ["<b>x</b>", "القاهرة", "#1", "🙂"],
        ["12345678901234567891", "12345678901234567892"],
        ["NA", "N/A", "None"],
    ],
    ids=str,
)
def test_labels_stay_as_written(read, cells):
    column = feature(read(with_column("tag", cells)), "tag")
    assert column.kind == "category"
    assert labels(column)[: len(cells)] == cells


def test_labels_that_look_alike_are_one(read):
    assert feature(read(with_column("tag", ["é", "e\u0301", " é ", ""])), "tag").labels == ["é"]


def test_numbers_with_gaps_or_units_are_numbers(read):
    assert texts(feature(read(with_column("x", ["1.5", "NA", "inf"])), "x"))[:3] == ["1.5", "", ""]
    table = read(with_column("x", [*(f"${n},000.50" for n in range(1, 60)), "ask"]))
    assert feature(table, "x").values[1] == 2000.5
    assert notes(table)["unreadable_feature"]["count"] == 1


def test_whole_numbers_keep_their_spelling(read):
    assert texts(feature(read(with_column("rooms", ["4.0", "2.0"])), "rooms"))[:2] == ["4.0", "2.0"]


@pytest.mark.parametrize(
    ("name", "kind", "counts_time"),
    [
        *(
            (name, "category", False)
            for name in ("store_id", "StoreID", "zip", "product code", "store")
        ),
        *((name, "number", True) for name in ("Year", "step", "t", "epoch", "week_number")),
        *(
            (name, "number", False)
            for name in ("month", "hour", "day_of_year", "year_built", "paid", "number of rooms")
        ),
    ],
)
def test_a_name_says_what_repeated_numbers_are(read, name, kind, counts_time):
    column = feature(read(with_column(name, ["3", "10", "7"])), name)
    assert (column.kind, column.counts_time) == (kind, counts_time)
    assert texts(column)[:3] == ["3", "10", "7"]


@pytest.mark.parametrize(
    "name", ["id", "OrderID", "order number", "Unnamed: 0", "", ".row", "uuid"]
)
def test_an_id_is_not_a_feature(read, name):
    table = read(lines(f"{name},actual,predicted", "{i},{a},{p}"))
    assert texts(table.ids)[:2] == ["0", "1"]
    assert not table.features


def test_a_named_id_beats_the_index_and_keeps_its_zeros(read):
    table = read(lines(",order_id,actual,predicted", "{i},{i:04},{a},{p}"))
    assert (table.ids.name, texts(table.ids)[7], table.features) == ("order_id", "0007", ())


def test_an_id_is_shown_only_on_request(read):
    content = lines("user_id,actual,predicted", "u{i}@x.org,{a},{p}")
    assert (read(content).ids.name, read(content).shown) == ("user_id", ())
    assert texts(read(content, id="user_id").shown[0])[0] == "u0@x.org"


def test_show_and_ignore(read):
    content = lines("id,actual,predicted,shop,Shop2,pred_error", "{i},{a},{p},{s},{s},{a}")
    table = read(content, show=["pred_error", "shop", "Shop2"], ignore=["shop2", "id"])
    assert [column.name for column in table.shown] == ["pred_error", "shop"]
    assert [column.name for column in table.features] == ["shop"]
    assert table.ids is None
    with pytest.raises(InputError, match="Did you mean 'shop'"):
        read(content, ignore=["shpo"])


def test_ignoring_a_repeated_name_ignores_every_copy(read):
    content = lines("actual,predicted,note,note", "{a},{p},{s},{s}")
    assert len(read(content).features) == 2
    assert not read(content, ignore=["note"]).features


def test_a_baseline_may_lack_the_names(read):
    table = read(lines(), predicted=["pred_new"], id="id", ignore=["email"], lenient=True)
    assert table.models[0].predicted_name == "predicted"
