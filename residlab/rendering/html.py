"""The report as one self-contained page."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from residlab.analysis.diagnosis import Diagnosis
from residlab.rendering.blocks import Block, Figure, Group, Text, box, present, section, small
from residlab.rendering.environment import render
from residlab.rendering.escaping import short
from residlab.rendering.figures.residuals import residual_plot
from residlab.rendering.phrases import comparison as comparison_phrases
from residlab.rendering.phrases import notes, verdict
from residlab.rendering.sections import comparison, model, ranking


def render_html(diagnosis: Diagnosis, *, exercise: bool = False, framed: bool = False) -> str:
    """With `exercise`, the unmarked plot comes first and all else is folded away.

    `framed` is for a notebook's frame, whose links would otherwise lead to the notebook.
    """
    questions = [
        box(small(verdict.columns(each)), Figure(partial(residual_plot, each, marked=False)))
        for each in diagnosis.models
        if exercise
    ]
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
    models = diagnosis.best_first()
    return render(
        "notebook.html",
        compared=diagnosis.comparison and comparison_phrases.verdict(diagnosis.comparison),
        models=[
            (short(m.name) * bool(models[1:]), verdict.verdict(m), model.stats(m).stats)
            for m in models
        ],
        page=render_html(diagnosis, framed=True),
    )


def _blocks(diagnosis: Diagnosis, exercise: bool) -> Iterator[Block | None]:
    styles = iter(["headline" if exercise else "title"])

    def headline(text: str) -> Text:
        return Text(text, next(styles, "headline"))  # type: ignore[arg-type]

    if diagnosis.comparison:
        opening = headline(comparison_phrases.verdict(diagnosis.comparison))
        yield Group(
            "article", [opening, *comparison.body(diagnosis.comparison)], anchor="comparison"
        )
    if diagnosis.models[1:]:
        yield Group(
            "article",
            [headline(ranking.overview(diagnosis)), ranking.table(diagnosis)],
            anchor="models",
        )
    for each in diagnosis.best_first():
        anchor = ranking.anchor_of(each, diagnosis)
        body = [headline(verdict.headline(each)), *model.body(each, anchor, diagnosis.id_column)]
        if diagnosis.models[1:]:
            yield Group("fold", [Group("article", body, anchor=anchor)], short(each.name))
        else:
            yield Group(
                "article", body, "The new model on its own" * bool(diagnosis.comparison), anchor
            )
    yield section(
        "How the data was read", box(*(Text(notes.note(note)) for note in diagnosis.notes))
    )
