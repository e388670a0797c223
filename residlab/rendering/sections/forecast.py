"""A back-test: by horizon, by series, and against the naive forecast."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from residlab.analysis.backtest.forecast import Forecast, SeriesScore, Skill
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import Figure, Grid, Group, Text, box, row, section, small
from residlab.rendering.escaping import short
from residlab.rendering.figures.forecast import autocorrelation_plot, course_plot, horizon_plot
from residlab.rendering.numbers import count, counted, number, percent, sentence, signed, times


def sections(model: ModelResult) -> Iterator[Group]:
    if (forecast := model.forecast) is None:
        return
    lags = forecast.autocorrelation
    by_horizon = (
        forecast.horizons
        and len(forecast.horizons) > 1
        and Figure(
            partial(horizon_plot, forecast),
            "Error and bias by horizon",
            "Error is expected to grow with the horizon. Bias is not.",
        )
    )
    memory = lags and Figure(
        partial(autocorrelation_plot, lags), "Autocorrelation of the residuals", _lags(forecast)
    )
    yield section(
        "The back-test",
        Text(_skill(forecast.skill)),
        row(box(by_horizon or None), box(memory)),
    )
    many = forecast.series > 1
    courses = [
        Figure(
            partial(course_plot, each.course, forecast.is_date),
            short(each.label),
            _course(each) * many,
        )
        for each in (*forecast.costliest, *forecast.losing)
        if each.course
    ]
    rival = _rival(forecast.skill)
    yield section(
        "The series that need a look" if many else "Actual and forecast over time",
        row(
            box(_grid(forecast.costliest, rival), title="Those that cost most") if many else None,
            box(_grid(forecast.losing, rival), title=f"Those that lose to {rival}")
            if many
            else None,
        ),
        Group("panels", courses),
        small(
            "Where windows overlap, each time shows the forecast of shortest horizon."
            * (model.rows_searched < model.rows_used)
        ),
    )


def _rival(skill: Skill | None) -> str:
    return short(skill.benchmark) if skill and skill.benchmark else "naive"


def _skill(skill: Skill | None) -> str:
    if skill is None:
        return (
            "The file holds no actual from before a cutoff, so there is no naive forecast to "
            "beat. Give the history with --actuals."
        )
    if skill.is_benchmark and not skill.benchmark:
        return "This is the naive forecast, which repeats the last value known at the cutoff."
    size = f"{times(skill.ratio)} that of {_rival(skill)}"
    said = f"Its RMSE is {size}."
    if skill.series > 1:
        said = (
            f"It beats {_rival(skill)} on {count(skill.beats)} of {count(skill.series)} series. "
            f"On the typical series its RMSE is {size}."
        )
    known = (
        "last value known at the cutoff"
        if skill.knows_cutoff
        else "actual before, which this model may not have had"
    )
    naive = (
        f"The naive forecast repeats the {known}; there is one for {counted(skill.rows, 'row')}."
    )
    return sentence(said, None if skill.benchmark else naive)


def _lags(forecast: Forecast) -> str:
    lags = forecast.autocorrelation
    assert lags is not None
    shared = (
        "Forecasts of one window share their errors, so bars are expected up to lag "
        f"{lags.expected_lags}."
    )
    return sentence(
        "A bar beyond the band is memory that the model missed.",
        shared if lags.expected_lags else None,
        f"One at lag {lags.season} is a season." if lags.season else None,
    )


def _course(series: SeriesScore) -> str:
    return f"MAE {number(series.mae)}, and {percent(series.share)} of the squared error."


def _grid(series: Sequence[SeriesScore], rival: str) -> Grid:
    rows = [
        [
            short(each.label),
            number(each.mae),
            signed(each.bias),
            percent(each.share),
            "" if each.against_naive is None else f"×{number(each.against_naive, 2)}",
        ]
        for each in series
    ]
    return Grid(
        ["Series", "MAE", "Bias", "Squared error", f"RMSE against {rival}"], "n####", rows, "scores"
    )
