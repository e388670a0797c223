"""A fit to its own rows: what its errors leave out, and the rows that steer it."""

from dataclasses import replace
from functools import partial

from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import Card, Figure, Group, Text, box, row, section
from residlab.rendering.figures.leverage import leverage_plot
from residlab.rendering.numbers import sentence
from residlab.rendering.phrases import influence as phrases
from residlab.rendering.phrases import outliers


def with_card(cards: list[Card], model: ModelResult, anchor: str) -> list[Card]:
    """The findings' cards, and one for influential rows: the outliers' own, if they are those."""
    influence = model.influence
    if influence is None or not influence.rows:
        return cards
    own = Card(
        anchor=f"{anchor}-influence",
        colour="outliers",
        pattern="influence",
        title=sentence(phrases.clause(influence)),
        detail=sentence(phrases.pull(influence), phrases.refit(influence, model)),
        advice=phrases.advice(influence),
        figure=Figure(partial(leverage_plot, influence)),
        help=phrases.HOW_TO_READ,
    )
    for place, (finding, card) in enumerate(zip(model.findings, cards, strict=True)):
        if isinstance(finding, Outliers) and outliers.steers(finding, model):
            detail = sentence(card.detail, phrases.pull(influence))
            shared = replace(card, detail=detail, figure=own.figure, help=own.help)
            return [*cards[:place], shared, *cards[place + 1 :]]
    return [*cards, own]


def in_sample(model: ModelResult) -> Group | None:
    influence = model.influence
    if influence is None:
        return None
    figure = Figure(
        partial(leverage_plot, influence),
        "Residuals against leverage",
        "A row beyond a dashed line would pull the fit hard.",
    )
    summary = box(Text(phrases.in_sample(influence, model)))
    return section("A fit to its own rows", row(summary, None if influence.rows else box(figure)))
