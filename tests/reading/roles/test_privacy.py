import pandas as pd
import pytest

import residlab
from residlab.keys import stack
from tests.reading.tables import feature, frame, texts
from tests.tables import read_table


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("owner", ["a@example.org", "b@example.org"]),
        ("x", ["+44 7700 900123", "(555) 010-4477"]),
        ("x", ["07700900123", "call 555-010-4477"]),
        ("x", ["DE89370400440532013000", "4111 1111 1111 1111"]),
        ("x", ["She rang twice and asked us to leave it with a neighbour", "It was left outside."]),
        ("comment", ["late again today", "wrong flat number"]),
        ("handled_by", ["Maria Okafor", "Tunde Bakare"]),
        ("driver", ["Tunde Bakare", "Ilse de Wit"]),
        ("customerName", ["Bakare", "Wit"]),
        ("x", ["alice", "bob"]),
        ("user_id", [17, 18]),
        ("phone", [5550101, 5550102]),
        ("氏名", ["山田太郎", "佐藤花子"]),
    ],
)
def test_private_labels_are_shown_as_their_row_unless_the_column_is_named(name, cells):
    data, written = frame(**{name: cells}), [str(cell) for cell in cells]
    column = feature(read_table(data), name)
    assert texts(column)[2:4] == ["the value in row 1", "the value in row 2"]
    assert list(column.labels) == written
    for option in ("show", "by"):
        assert texts(feature(read_table(data, **{option: name}), name))[:2] == written


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("store_id", ["S3", "M199", "CEU0500000001", "17"]),
        ("driver", ["young", "old"]),
        ("owner", ["First Owner", "Second Owner"]),
        ("store_name", ["Distribution Centre East Warehouse", "New York"]),
        ("customer_segment", ["Small Business", "Home Office"]),
        ("band", ["10000-19999", "2023/2024", "2024-01-31", "01067", "0.1234567", "U.S.A."]),
        ("address_type", ["home", "work"]),
    ],
)
def test_ordinary_labels_stay_visible(name, cells):
    assert texts(feature(read_table(frame(**{name: cells})), name))[: len(cells)] == cells


def test_two_files_labels_stay_private_when_stacked():
    old, new = (read_table(frame(to=cells)).features[0] for cells in (["a@x", "b@x"], ["c", "a@x"]))
    shown = texts(stack(old, new))
    assert shown[:2] == ["the value in row 2", "the value in row 2 of the baseline"]
    assert shown[60] == "c"


def test_no_output_holds_an_id_a_private_label_or_a_stray_cell():
    data = pd.concat([frame(to=["a@x.org", "b@x.org", "c@x.org"])] * 5, ignore_index=True)
    data["actual"] = (data.actual + 400 * (data.to == "a@x.org")).astype(object)
    data.loc[3, "actual"], data["user_id"] = "d@x.org", [f"0770090{n:04}" for n in range(300)]
    report = residlab.diagnose(data)
    published = report.to_html() + report.to_markdown() + report.to_json() + str(report)
    assert "the value in row 1" in published
    assert "x.org" not in published
    assert "0770090" not in published
