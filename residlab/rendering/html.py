"""The report as one self-contained page."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace

from residlab.analysis.diagnosis import Diagnosis
from residlab.rendering.blocks import Block, Group, Text, box, present, section
from residlab.rendering.environment import render
from residlab.rendering.escaping import short
from residlab.rendering.figures.residuals import residual_image, residual_plot
from residlab.rendering.phrases import comparison as comparison_phrases
from residlab.rendering.phrases import notes, verdict
from residlab.rendering.sections import comparison, model, ranking


def render_html(diagnosis: Diagnosis, *, exercise: bool = False, framed: bool = False) -> str:
    """With `exercise`, the unmarked plot comes first and all else is folded away.

    `framed` is for a notebook's frame, whose links would otherwise lead to the notebook.
    """
    plots = (residual_plot(each, marked=False) for each in diagnosis.models if exercise)
    # A column's name could give the answer away.
    questions = [replace(plot, x=replace(plot.x, title="Predicted")) for plot in plots]
    return render(
        "report.html",
        source=short(diagnosis.source),
        compared=diagnosis.comparison,
        tone=diagnosis.comparison and comparison.pill(diagnosis.comparison.verdict),
        baseline=diagnosis.comparison and short(diagnosis.comparison.source),
        questions=questions,
        blocks=present(list(_blocks(diagnosis, exercise))),
        framed=framed,
    )


def render_notebook(diagnosis: Diagnosis) -> str:
    """The page in a frame, after what must still show where a viewer strips frames."""
    models, compared = diagnosis.best_first(), diagnosis.comparison
    openings = [comparison_phrases.verdict(compared)] if compared else []
    return render(
        "notebook.html",
        openings=[*openings, ranking.overview(diagnosis)] if models[1:] else openings,
        models=[
            (short(m.name) if models[1:] else "", verdict.verdict(m), model.stats(m).stats)
            for m in models
        ],
        pictured=short(models[0].name) if models[1:] else "",
        image=b64encode(residual_image(models[0])).decode(),
        page=render_html(diagnosis, framed=True),
    )


def _blocks(diagnosis: Diagnosis, exercise: bool) -> Iterator[Block | None]:
    compared, several = diagnosis.comparison, len(diagnosis.models) > 1

    def article(opening: str, body: Sequence[Block | None], anchor: str, is_first: bool) -> Group:
        headline = Text(opening, "title" if is_first and not exercise else "headline")
        return Group("article", [headline, *body], anchor=anchor)

    if compared:
        opening = comparison_phrases.verdict(compared)
        yield article(opening, comparison.body(compared), "comparison", True)
    if several:
        table = ranking.table(diagnosis)
        yield article(ranking.overview(diagnosis), [table], "models", not compared)
    for each in diagnosis.best_first():
        anchor, opening = ranking.anchor_of(each, diagnosis), verdict.headline(each)
        body = model.body(each, anchor, diagnosis.id_column)
        own = article(opening, body, anchor, not (compared or several))
        if several:
            yield Group("fold", [own], short(each.name), aside=verdict.verdict(each))
        else:
            yield replace(own, title="The new model on its own") if compared else own
    read = (Text(notes.note(note)) for note in diagnosis.notes)
    yield section("How the data was read", box(*read))
