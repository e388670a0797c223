import re

import pytest

from residlab.rendering.html import render_html
from residlab.rendering.markdown import render_markdown
from residlab.rendering.numbers import number, percent, signed
from tests.rendering.cases import (
    backtest,
    diagnose,
    words,
)


def test_series_are_scored_against_naive_and_the_worst_are_drawn():
    frame = backtest()
    diagnosis = diagnose(frame)
    page, miss = render_html(diagnosis), (frame.y - frame.Model)[frame.unique_id == "shop 5"]
    wape = percent((frame.y - frame.Model).abs().sum() / frame.y.sum())
    assert f"Off by {wape} on average (WAPE), and beats naive on 5 of 6 series." in words(page)
    assert re.search(
        rf"lose to naive .*? shop 5 {number(miss.abs().mean())} \{signed(miss.mean())} ",
        words(page),
    )
    assert "<h3>shop 5</h3>" in page
    assert page.index("Residuals over time") < page.index("What is wrong")
    assert "Residual unique_id ds" in words(page)


def test_markdown_has_the_scores_at_each_horizon_and_no_empty_part():
    frame = backtest(series=1)
    text, third = render_markdown(diagnose(frame)), (frame.y - frame.Model)[2::6]
    assert f"| 3 | 8 | {number(third.abs().mean())} | {signed(third.mean())} |" in text
    assert "over time" not in text


def test_the_naive_forecast_is_not_set_against_itself():
    frame = backtest()
    frame["Model"] = (
        frame.groupby("unique_id")
        .y.shift()
        .groupby([frame.unique_id, frame.cutoff])
        .transform(lambda known: known.iloc[0])
    )
    said = words(render_html(diagnose(frame.fillna({"Model": frame.y}))))
    assert "this is the naive forecast" in said
    assert "RMSE against naive" not in said and "Those that lose to" not in said


@pytest.mark.parametrize("season", [0, 3])
def test_a_season_is_named_only_if_it_is_missed(season):
    said = words(render_html(diagnose(backtest(series=1, windows=30, season=season))))
    assert ("lag 12 is a season that the model misses" in said) == bool(season)
