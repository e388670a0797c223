import pandas as pd
import pytest

from tests.reading.tables import feature, notes, texts, with_column

MOMENTS = pd.date_range("2023-12-20 00:30", periods=60, freq="31h")


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d-%m-%Y"],
        *["%m/%d/%y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y", "%Y%m%d"],
        *["%Y年%m月%d日", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S+05:30"],
        *["%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%a %b %d %H:%M:%S UTC %Y"],
    ],
)
def test_spellings(read, spelling):
    table = read(with_column("date", list(MOMENTS.strftime(spelling))))
    expected = MOMENTS if "%M" in spelling else MOMENTS.normalize()
    assert feature(table, "date").values.tolist() == [moment.timestamp() for moment in expected]
    assert not table.notes


@pytest.mark.parametrize(
    ("name", "cell", "date"),
    [
        ("month", "2024-03", "2024-03-01"),
        ("when", "Mar 2024", "2024-03-01"),
        ("when", "2024Q3", "2024-07-01"),
        ("when", "3. März 2024", "2024-03-03"),
        ("when", "3 de marzo de 2024", "2024-03-03"),
        ("when", "March 3rd, 2024", "2024-03-03"),
        ("when", "1850-01-01", "1850-01-01"),
        ("date", "45354", "2024-03-03"),
        ("timestamp", "1709424000", "2024-03-03"),
        ("timestamp", "1709424000000", "2024-03-03"),
        ("timestamp", "1709424000000000000", "2024-03-03"),
    ],
)
def test_other_kinds_of_date(read, name, cell, date):
    assert texts(feature(read(with_column(name, [cell, "", "NA"])), name))[:3] == [date, "", ""]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("age", "18-25"),
        ("v", "1.2.10"),
        ("at", "12:30"),
        ("m", "March"),
        ("part", "1234-56"),
        ("day_sales", "45354"),
    ],
)
def test_look_alikes_are_not_dates(read, name, cell):
    assert feature(read(with_column(name, [cell])), name).kind != "date"


def test_one_late_cell_settles_the_order(read):
    table = read(with_column("date", ["01/02/2024"] * 59 + ["13/02/2024"]))
    assert texts(table.features[0])[0] == "2024-02-01"
    assert not table.notes


@pytest.mark.parametrize(("spelling", "order"), [("%d/%m/%Y", "dmy"), ("%m/%d/%Y", "mdy")])
def test_an_ambiguous_order_is_chosen_by_regularity_and_told(read, spelling, order):
    months = pd.date_range("2020-01-01", periods=60, freq="MS")
    table = read(with_column("date", list(months.strftime(spelling))))
    assert texts(table.features[0])[1] == "2020-02-01"
    assert notes(table)["date_order"]["order"] == order


def test_days_in_a_row_are_likelier_than_the_ninth_of_each_month(read):
    table = read(with_column("date", [f"0{day}/09/2025" for day in range(1, 6)]))
    assert texts(table.features[0])[1] == "2025-09-02"
    assert "date_order" in notes(table)


def test_dates_in_both_orders_are_not_misread(read):
    cells = [f"{day}/01/2024" for day in range(13, 29)] + [
        f"01/{day}/2024" for day in range(13, 29)
    ]
    table = read(with_column("date", cells))
    assert table.features[0].kind == "category"
    assert "dates_unread" in notes(table)


@pytest.mark.parametrize("name", ["latency_time", "job_time"])
def test_a_duration_is_no_date(read, name):
    assert feature(read(with_column(name, [1_200_000_000, 2_900_000_000])), name).kind == "number"
