import numpy as np
import pytest

from residlab.errors import InputError
from residlab.reading.values.numbers import read_numbers
from residlab.reading.values.text import Text
from tests.reading.tables import notes


def numbers(*cells):
    return read_numbers(Text(np.arange(len(cells)), list(cells)))


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        (1234.5, ["1,234.5", "1.234,5", "1 234,5", "1\xa0234,50", "1'234.5", "1’234.5", "+1234.5"]),
        (1234.5, ["$1,234.50", "R$ 1.234,50", "1234,5 €", "USD 1234.5", "Rs.1234.5", "1234,5 zł"]),
        (1234.5, ["1.2345e3", "1,2345E+03", "１２３４．５", "1234.5 kg", "1234.5m²", '="1234.5"']),
        (
            -12.5,
            ["−12.5", "(12.5)", "12.5-", "-$12.50", "$-12.50", "($12.50)", "-12,5 %", "-%12,5"],
        ),
        (-12.5, ["[-12.5]", "[[ -12.5 ]]", "np.float64(-12.5)", "array([-12.5], dtype=float32)"]),
        (-12.5, ["tensor(-12.5000, device='cuda:0', grad_fn=<SelectBackward0>)", "(-12.5,)"]),
        (-12.5, ["Decimal('-12.50')", "[np.float32(-12.5)]", "[tensor(-12.5)]", "{-12.5}"]),
        (-12.5, ["<tf.Tensor: shape=(), dtype=float32, numpy=-12.5>"]),
        (-12.5, ["<tf.Tensor: shape=(1,), dtype=float32, numpy=array([-12.5], dtype=float32)>"]),
        (12.0, ["[12.]", "tf.Tensor(12.0, shape=(), dtype=float32)", "tensor([1.2000e+01])"]),
        (1234567.0, ["1,234,567", "1.234.567", "12,34,567"]),
        (0.125, ["0,125", ".125", "[0.125]", "1.250e-01"]),
        (0.1234567890123456789, ["[0.1234567890123456789]"]),
        (0.0, ["$ -", "$0"]),
    ],
)
def test_spellings(value, cells):
    assert {cell: numbers(cell).values[0] for cell in cells} == dict.fromkeys(cells, value)


@pytest.mark.parametrize(
    "cell",
    [
        "[1.5, 2.5]",
        "[1,2]",
        "[1 2]",
        "1,2,3",
        "1.2.3",
        "12-15",
        "2024-01-31",
        "<5",
        "65+",
        "A12",
        "1/2",
        "12:30",
    ],
)
def test_what_is_not_one_number_is_unreadable(cell):
    found = numbers("1", cell)
    assert np.isnan(found.values[1])
    assert found.unreadable.tolist() == [False, True]


def test_missing_words_are_not_unreadable():
    found = numbers("1", "", " n/a ", "#DIV/0!", "NULL", "-", "inf", "1e999")
    assert np.isnan(found.values[1:]).all()
    assert not found.unreadable.any()


@pytest.mark.parametrize(
    ("body", "first"),
    [
        ("1,234;2,5\n2,345;3,5", 1.234),
        ("1.234;2,5\n2.345;3,5", 1234),
        ("1.234;2.5\n2.345;3.5", 1.234),
        ("1,234;1,300.5\n2,345;2,200.5", 1234),
        ("1.234;1.300\n987;950", 1234),
        ("1,234;1,300\n2,345;2,200", 1.234),
        ("1.234;1.300\n987;1.050", 1234),
        ("1.234;1.300\n0.987;1.050", 1.234),
        ("$1,234;$1,300\n$2,345;$2,200", 1234),
        ("1.234;1.300\n" * 300 + "1.234.567;1.300.000", 1234),
        ("1.234;1.300\n" * 300 + "1.5;1.300", 1.234),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_the_whole_file_settles_the_mark(read, body, first):
    model = read("actual;predicted\n" + body).models[0]
    assert model.actual[0] == first
    assert 0.3 < model.predicted[0] / first < 3 or model.predicted[0] < 5


def test_quoted_commas_in_a_comma_file_are_thousands_and_say_so(read):
    table = read('actual,predicted\n"208,500","217,289"\n"181,500","169,154"\n')
    assert table.models[0].actual.tolist() == [208500, 181500]
    assert notes(table)["mark_assumed"]["thousands"]


def test_fractions_beside_percentages_are_brought_to_their_scale(read):
    table = read("actual,predicted\n12.5%,0.125\n50%,0.25\n")
    assert table.models[0].predicted.tolist() == [12.5, 25]
    assert "made_percent" in notes(table)
    assert read("actual,predicted\n12.5%,11\n50%,45\n").models[0].predicted.tolist() == [11, 45]


def test_small_numbers_beside_percentages_are_not_always_fractions(read):
    for body, wanted in ("12.5%,0.001\n50%,0.002", [0.001, 0.002]), ("0.5%,0.4\n1%,1", [0.4, 1]):
        assert read("actual,predicted\n" + body).models[0].predicted.tolist() == wanted


def test_a_sign_and_its_code_are_one_currency(read):
    assert read("actual,predicted\n$1,2 USD\n3 USD,$4").models[0].actual.tolist() == [1, 3]


def test_a_typo_is_not_a_unit(read):
    table = read("actual,predicted\n1,1\n2,2\n1O,10\n4,4\n")
    assert np.isnan(table.models[0].actual[2])
    assert notes(table)["unreadable"] == {"column": "actual", "count": 1, "row": 3}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1.234;1.300\n2.345;2.200", "'1.234' could have a decimal mark or a thousands mark"),
        ("1 kg;1\n2 kg;2\n3 kg;3\n400 g;1\n500 g;1", "mixes units"),
        ("1.2k;1100\n950;900\n1.5k;1400\n800;850", "mixes units"),
        ("1.2k;1100\n1.5k;1400", "one unit"),
        ("$1;1 €\n$2;2 €", "one unit"),
        ("$1;1 EUR\n$2;2 EUR", "one unit"),
        ("$1;1\n$2;2\n3 EUR;3", "mixes units"),
        ("1.2k;1.1k\n1.5k;1.4k\n950;0.9k", "mixes units"),
        ("1200;1100\n1500;1400\n1.2k;900", "mixes units"),
        ("cat;dog\ndog;dog\ncat;cat", "must hold numbers"),
        ("True;0.3\nFalse;0.2", "must hold numbers"),
        ("1;\n2;", "No row has a number in both"),
    ],
)
def test_doubt_is_refused(read, body, message):
    with pytest.raises(InputError, match=message):
        read("actual;predicted\n" + body)
