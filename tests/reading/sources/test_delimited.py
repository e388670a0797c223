import csv
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from residlab.errors import InputError
from tests.reading.tables import feature, labels, notes, texts

pytestmark = pytest.mark.usefixtures("small_blocks")
ROWS = 900


def long_table(cell):
    rows = "".join(f"{i % 50}.5,{i % 40}.25,{cell(i)}\n" for i in range(ROWS))
    return "actual,predicted,extra\n" + rows


@pytest.mark.parametrize(
    "cell",
    [
        lambda i: "01067" if i == 850 else str(10115 + i % 7),
        lambda i: f"A{i % 5}" if i > 600 else str(i % 5),
        lambda i: f"label{i}" + "x" * 300 * (i == 700),
        lambda i: "" if i < 800 else "late",
        lambda i: "True" if i > 500 else str(i % 2),
        lambda i: f"ü{i % 300}",
    ],
    ids=["leading zero", "letters", "long cell", "empty at first", "booleans", "many labels"],
)
def test_what_the_first_rows_did_not_show_is_kept_as_written(read, cell):
    assert labels(feature(read(long_table(cell)), "extra")) == [cell(i) for i in range(ROWS)]


def test_whole_numbers_may_turn_large_fractional_or_missing(read):
    late = {500: "9000000000", 700: "0.5", 800: "#N/A"}
    values = feature(read(long_table(lambda i: late.get(i, i))), "extra").values
    np.testing.assert_array_equal(values[[1, 500, 700, 800, 899]], [1, 9e9, 0.5, np.nan, 899])


def test_a_late_word_among_the_targets_is_counted(read):
    table = read(long_table(str) + "failed,3,1\n2,3,1\n")
    assert notes(table)["unreadable"] == {
        "column": "actual",
        "count": 1,
        "row": 901,
    }


def test_blocks_are_not_cut_inside_quotes_even_beside_stray_ones(read):
    table = read(long_table(lambda i: '5" pipe' if i % 97 == 0 else '"a\n1,2,b\nc"'))
    assert len(table) == ROWS
    assert sorted(table.features[0].labels) == ['5" pipe', "a\n1,2,b\nc"]


def test_a_fault_in_a_late_block_has_its_line_number(read):
    with pytest.raises(InputError, match="Line 802 has 4 fields"):
        read(long_table(lambda i: "a,b" if i == 800 else "a"))


def test_tiny_numbers_keep_their_digits(read):
    table = read("actual,predicted\n0.00000000000000000012345,1\n0.000000012345678901234,2\n")
    assert table.models[0].actual.tolist() == [1.2345e-19, 1.2345678901234e-8]


SPELLINGS = {
    "plain": "{:.2f}".format,
    "exponent": "{:.12e}".format,
    "thousands": "{:,.2f}".format,
    "dollars": lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}",
    "comma": lambda x: f"{x:.2f}".replace(".", ","),
    "euros": lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", "."),
    "spaces": lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "\u202f"),
    "percent": "{:.2f}%".format,
    "tensor": "tensor([{}])".format,
}
cents = st.integers(-(10**9), 10**9).map(lambda count: count / 100)
tags = st.sampled_from(["NA", "None", "007", "$", "a,b", "a;b", 'a "b"', "a\nb", "東京", "<i>", ""])


@settings(
    max_examples=200,
    report_multiple_bugs=False,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    rows=st.lists(st.tuples(cents, cents, tags), min_size=1, max_size=80),
    spelling=st.sampled_from(list(SPELLINGS)),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from(["", "Weekly export\n\n", "# made by train.py\n"]),
    order=st.permutations([0, 1, 2]),
)
def test_any_supported_form_reads_back_the_same(
    read, rows, spelling, separator, line_end, quoting, encoding, above, order
):
    rows = [(1.0, 2.0, "first"), *rows]
    spell, text = SPELLINGS[spelling], io.StringIO()
    cells = [("actual", "predicted", "tag"), *((spell(a), spell(p), tag) for a, p, tag in rows)]
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([row[i] for i in order] for row in cells)
    table = read((above + text.getvalue()).encode(encoding))
    (model,), (tag,) = table.models, table.features
    assert list(zip(model.actual, model.predicted, texts(tag), strict=True)) == rows


def test_thousands_marks_that_start_late_are_not_taken_for_decimals(read):
    rows = "".join(f"{n:_};{n + 1:_}\n" for n in range(100, 1200)).replace("_", ".")
    assert read("actual;predicted\n" + rows).models[0].actual.tolist() == list(range(100, 1200))


@pytest.mark.parametrize("late", [" 3, 4, a", '3,4, "a"', "3,4,a "])
def test_spaces_that_first_come_far_down_the_file_change_nothing(read, late):
    table = read("actual,predicted,shop\n" + "1,2,a\n5,5,b\n" * 40_000 + f"{late}\n")
    assert (table.models[0].actual[-1], table.models[0].predicted[-1]) == (3, 4)
    assert sorted(table.features[0].labels) == ["a", "b"]
