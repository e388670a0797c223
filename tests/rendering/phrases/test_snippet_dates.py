import io

import numpy as np
import pandas as pd
import pytest

from residlab.rendering.phrases.snippet_dates import parse_dates
from tests.tables import read_table

MOMENTS = pd.date_range("2023-09-20 00:30", periods=60, freq="127h")
QUARTERS = pd.period_range("1920Q1", periods=60, freq="Q")
BERLIN = MOMENTS.tz_localize("UTC").tz_convert("Europe/Berlin")
SPELLINGS = """%Y-%m-%d|%Y/%m/%d|%d/%m/%Y|%m/%d/%y|%d.%m.%y|%y/%m/%d|%d-%b-%y|%d %B %Y|%d%b%Y|%Y%m%d
%A, %B %d, %Y|%Y年%m月%d日|%Y년 %m월 %d일|%Y-%m|%b %y|%Y %b|%m/%Y|%Y-%m-%dT%H:%M:%S.%fZ
%d.%m.%Y %H:%M|%m/%d/%Y %I:%M:%S %p|%a %b %d %H:%M:%S UTC %Y|%Y-%m-%d %H:%M:%S,%f
%d/%m/%Y at %H:%M"""
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
FRENCH = "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."
COLUMNS = {
    **{form: MOMENTS.strftime(form) for form in SPELLINGS.replace("\n", "|").split("|")},
    **{form: QUARTERS.strftime(form) for form in ("%Y Q%q", "%YQ%q", "Q%q %Y", "%Y-q%q")},
    **{form: BERLIN.strftime(form) for form in ("%F %T%z", "%F %T %Z", "%a %b %d %T %z %Y")},
    "changing offsets": BERLIN.astype(str),
    "German": [f"{t.day}. {GERMAN.split()[t.month - 1]} {t.year}" for t in MOMENTS],
    "French": [f"{t.day} {FRENCH.split()[t.month - 1]} {t.year}" for t in MOMENTS],
    "ordinals": ["March 1st, 2024", "March 22nd, 2024", "May 3rd, 2024", "June 14th, 2024"] * 15,
    "mixed": ["2024-01-02", " 2024-01-02 10:30 ", "13/1/2024", "1/2/2024 9:05 p.m."] * 15,
    "seconds": [int(t.timestamp()) for t in MOMENTS],
    "milliseconds": [int(t.timestamp()) * 1000 for t in MOMENTS],
    "spreadsheet": 45000 + np.arange(60) / 3,
}


def assert_code_gives_what_was_read(source, df):
    (column,) = read_table(source).features
    assert column.kind == "date"
    got = eval(parse_dates('df["date"]', column.date_form), {"pd": pd, "df": df})
    np.testing.assert_allclose((got - pd.Timestamp(0)).dt.total_seconds(), column.values, 1e-14)


def table(dates):
    dates = pd.Series(dates).mask(np.arange(60) == 5)
    return pd.DataFrame({"actual": range(60), "predicted": 1, "date": dates})


@pytest.mark.parametrize("spelling", COLUMNS)
def test_dates_in_a_file(spelling):
    text = table(pd.Series(COLUMNS[spelling], dtype=object)).to_csv(index=False)
    assert_code_gives_what_was_read(io.StringIO(text), pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize(
    "dates",
    [
        *(MOMENTS, BERLIN, MOMENTS.date, QUARTERS, MOMENTS.to_period("W")),
        pd.Categorical(MOMENTS.strftime("%d/%m/%Y")),
    ],
)
def test_dates_in_a_frame(dates):
    assert_code_gives_what_was_read(table(dates), table(dates))
