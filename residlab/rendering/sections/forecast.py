"""A back-test: by horizon, by series, and against the naive forecast."""

from collections.abc import Iterator, Sequence
from functools import partial

from residlab.analysis.backtest.forecast import Autocorrelation, Forecast, SeriesScore, Skill
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import Figure, Grid, Group, Text, box, row, section, small
from residlab.rendering.escaping import short
from residlab.rendering.figures.forecast import autocorrelation_plot, course_plot, horizon_plot
from residlab.rendering.numbers import count, counted, number, percent, sentence, signed, versus
from residlab.rendering.phrases.places import part_labels

MOST_HORIZONS = 30  # in a table


def sections(model: ModelResult) -> Iterator[Group]:
    if (forecast := model.forecast) is None:
        return
    by_horizon = memory = numbers = None
    if forecast.horizons and len(forecast.horizons) > 1:
        caption = "Error is expected to grow with the horizon. Bias is not."
        by_horizon = Figure(partial(horizon_plot, forecast), "Error and bias by horizon", caption)
        numbers = Group("fold", [box(*_horizons(forecast))], "Scores at each horizon")
    if lags := forecast.autocorrelation:
        title = "Autocorrelation of the residuals"
        memory = Figure(partial(autocorrelation_plot, lags), title, _lags(lags))
    plots = row(box(by_horizon), box(memory))
    yield section("The back-test", Text(_skill(forecast.skill)), plots, numbers)
    yield _series(forecast, overlaps=model.rows_searched < model.rows_used)


def _series(forecast: Forecast, overlaps: bool) -> Group:
    skill, several = forecast.skill, forecast.series > 1
    rival = _rival(skill) if skill and not _is_naive(skill) else ""

    def course(series: SeriesScore) -> Figure | None:
        if series.course is None:
            return None
        said = f"{percent(series.share)} of the squared error." if several else ""
        if several and rival and series.against_naive is not None:
            said += f" Its RMSE is {versus(series.against_naive)} that of {rival}."
        said += " Each time shows the forecast of shortest horizon." if overlaps else ""
        draw = partial(course_plot, series.course, forecast.is_date)
        return Figure(draw, short(series.label) if several else "", said.strip())

    courses = Group("panels", [course(each) for each in (*forecast.costliest, *forecast.losing)])
    if not several:
        return section("Actual and forecast over time", courses)
    tables = row(
        box(_grid(forecast.costliest, rival), title="Those that cost most"),
        box(_grid(forecast.losing, rival), title=f"Those that lose to {rival}") if rival else None,
    )
    return section("Series by series", tables, courses)


def _is_naive(skill: Skill) -> bool:
    return skill.is_benchmark and not skill.benchmark


def _rival(skill: Skill) -> str:
    return short(skill.benchmark or "naive")


def _skill(skill: Skill | None) -> str:
    if skill is None:
        return (
            "The file holds no actual from before a cutoff, so there is no naive forecast to beat. "
            "Give the history with --actuals."
        )
    if _is_naive(skill):
        return "This is the naive forecast, which repeats the last value known at the cutoff."
    said = f"its RMSE is {versus(skill.ratio)} that of {_rival(skill)}."
    if skill.series > 1:
        beats = f"It beats {_rival(skill)} on {count(skill.beats)} of {count(skill.series)} series."
        said = f"{beats} On the typical series {said}"
    known = "the last value known at the cutoff"
    if not skill.knows_cutoff:
        known = "the actual before, which this model may not have had"
    naive = f"Naive repeats {known}; the file gives that for {counted(skill.rows, 'row')}."
    return sentence(said, None if skill.benchmark else naive)


def _lags(lags: Autocorrelation) -> str:
    return sentence(
        "A bar beyond the band means that one miss foretells a later one.",
        f"Up to lag {lags.expected_lags} that is expected, since they may share a cutoff."
        if lags.expected_lags
        else "",
        f"The peak at lag {lags.season} is a season that the model misses."
        if lags.has_season
        else "",
    )


def _horizons(forecast: Forecast) -> tuple[Grid, Text]:
    table = forecast.horizons
    assert table is not None
    step = -(-len(table) // MOST_HORIZONS)
    parts = range(0, len(table), step)
    rows = [
        [label, count(table.rows[i]), number(table.mae.value[i]), signed(table.bias.value[i])]
        for i, label in zip(parts, part_labels(table.parts.take(parts)), strict=True)
    ]
    remark = f"One horizon in {step} is shown. The JSON holds them all." if step > 1 else ""
    return Grid(["Periods ahead", "Rows", "MAE", "Bias"], "n###", rows, "scores"), small(remark)


def _grid(series: Sequence[SeriesScore], rival: str) -> Grid:
    headers = ["Series", "MAE", "Bias", "Share of squared error"]
    rows = [[short(s.label), number(s.mae), signed(s.bias), percent(s.share)] for s in series]
    if rival:
        headers.append(f"RMSE against {rival}")
        for cells, each in zip(rows, series, strict=True):
            cells.append("" if each.against_naive is None else versus(each.against_naive))
    return Grid(headers, "n####", rows, "scores")
