"""The lesson: gathers its data and figures. The words are in templates/teaching/lesson."""

from dataclasses import dataclass

from residlab.analysis.model import ModelResult, analyse_model
from residlab.reading import read_table
from residlab.rendering.environment import render
from residlab.rendering.figures.leverage import leverage_plot
from residlab.rendering.phrases import findings, verdict
from residlab.table import Table
from residlab.teaching import demonstrations, figures
from residlab.teaching.demonstrations import Fit, Line
from residlab.teaching.quiz import ANSWERS, make_quiz
from residlab.teaching.samples import sample_path

PATTERNS = ("curve", "fan", "drift", "outliers")
SHOWN = ("healthy", "leverage", *PATTERNS, *(f"{pattern}-fixed" for pattern in PATTERNS))


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table
    fit: Fit
    model: ModelResult


def render_lesson(seed: int = 0) -> str:
    """The seed changes the quiz and nothing else, so a class can still read along together."""
    samples = {name: _sample(name) for name in SHOWN}
    heights, prices = samples["healthy"], samples["fan"]
    sex = next(column for column in heights.table.features if column.name == "sex")
    (area,) = samples["leverage"].table.features
    houses = Line(area.values.astype(float), samples["leverage"].fit.actual)
    return render(
        "teaching/lesson.html",
        seed=seed,
        draw=figures,
        wording=findings,
        verdict=verdict,
        deliveries=demonstrations.nine_deliveries(),
        one_miss=demonstrations.with_one_miss,
        samples={name: sample.model for name, sample in samples.items()},
        fits={name: sample.fit for name, sample in samples.items()},
        houses=demonstrations.far_row_in_line(houses),
        sold_for=houses.y[houses.far],
        leverage_plot=leverage_plot,
        same_mae=demonstrations.same_mae(),
        same_r2=demonstrations.same_r2(),
        against_mean=demonstrations.against_the_mean(heights.fit, sex.values == sex.values[0]),
        best_guesses=demonstrations.best_guesses(prices.fit.actual),
        nearing_zero=demonstrations.nearing_zero(),
        flawless=demonstrations.flawless(),
        slope=demonstrations.slope,
        answers=ANSWERS,
        quiz=make_quiz(seed),
    )


def _sample(name: str) -> Sample:
    table = read_table(sample_path(name))
    columns = table.models[0]
    return Sample(table, Fit(columns.actual, columns.predicted), analyse_model(table, columns))
