"""A model against its baseline."""

from functools import partial

from residlab.analysis.comparison.results import Comparison, ModelChange
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import (
    Block,
    Cell,
    Figure,
    Grid,
    Group,
    Mark,
    Row,
    Text,
    box,
    how_to_read,
    row,
    small,
)
from residlab.rendering.escaping import short
from residlab.rendering.figures.plot import Plot
from residlab.rendering.figures.residuals import frame_for, residual_plot
from residlab.rendering.numbers import counted, number, percent, sentence
from residlab.rendering.phrases import changes, metrics
from residlab.rendering.phrases import comparison as phrases
from residlab.rendering.phrases.coverage import claim

TONES = {
    "worse": "bad",
    "new": "bad",
    "stronger": "bad",
    "better": "good",
    "gone": "good",
    "weaker": "good",
}


def pill(word: str, text: str = "") -> Mark:
    return Mark(text or word, TONES.get(word, "muted"))


def body(comparison: Comparison) -> list[Block | None]:
    """All that follows the headline."""
    if comparison.is_single:
        return [*details(comparison.changes[0]), _both_plots(comparison.changes[0])]
    folds = (
        Group(
            "fold",
            [*details(c), _both_plots(c)],
            f"{short(c.new.name)}: {phrases.headline(c)}",
            is_open=c.verdict == "worse",
        )
        for c in comparison.changes
    )
    return [small(phrases.unmatched(comparison)), *folds]


def details(change: ModelChange) -> list[Block | None]:
    return [
        Text(phrases.support(change), "support"),
        Text(phrases.pairing(change), "small" if change.pairing.by else "notice"),
        box(_metrics(change), _bounds(change), how_to_read(phrases.HOW_TO_READ))
        if change.metrics
        else None,
        _groups(change),
        _findings(change),
    ]


def _metrics(change: ModelChange) -> Grid:
    rows: list[Row] = [
        [
            metrics.name(each.name),
            changes.value(each.name, each.old),
            Cell(changes.value(each.name, each.new), strong=True),
            changes.change(each),
            changes.interval(each),
            Cell(marks=[pill(each.verdict, changes.reading(each))] if each.verdict else []),
        ]
        for each in change.metrics
        if each.old is not None or each.new is not None
    ]
    return Grid(
        ["Metric", "Baseline", "New", "Change", "95% interval", "Reading"],
        "n####n",
        rows,
        "changes",
    )


def _bounds(change: ModelChange) -> Grid:
    rows: list[Row] = [
        [
            sentence(claim(each.kind, each.level)),
            f"{percent(each.old_coverage)} → {percent(each.new_coverage)}"
            if each.new is not None
            else "gone",
            f"{number(each.old)} → {number(each.new)}" if each.new is not None else "",
            Cell(marks=[pill(each.verdict)]),
        ]
        for each in change.bounds
    ]
    return Grid(["Bounds", "Actuals held", "Score", "Reading"], "n##n", rows, "changes")


def _groups(change: ModelChange) -> Group | None:
    rows: list[Row] = [
        [
            Cell(
                phrases.where(group, bare=True),
                aside=f"{counted(group.rows, 'row')}, {percent(group.share)}",
            ),
            metrics.name(group.metric),
            number(group.old),
            Cell(number(group.new), strong=True),
            Cell(changes.change(group), aside=changes.interval(group)),
            Cell(
                marks=[
                    pill(
                        group.verdict,
                        group.verdict + (", like the rest" if not group.stands_out else ""),
                    )
                ]
            ),
        ]
        for group in (*change.losses, *change.gains)
    ]
    columns = f" and {counted(change.searched, 'column')}" if change.searched else ""
    searched = f"The groups and ranges of the prediction{columns} were searched"
    if not rows:
        return (
            None
            if change.identical or not change.tested
            else box(small(f"{searched}. None stands out."))
        )
    grid = Grid(
        ["Where", "Measure", "Baseline", "New", "Change", "Reading"], "nn###n", rows, "changes"
    )
    remark = (
        f"{searched}. These moved beyond chance, allowing for that search, and by more than "
        "retraining explains."
    )
    return box(grid, small(remark), title="Where it lost and gained")


def _findings(change: ModelChange) -> Group:
    rows: list[Row] = [
        [
            Cell(marks=[pill(entry.status)]),
            Cell(phrases.finding(entry, change), aside=f"({phrases.finding_remark(entry)})"),
        ]
        for entry in change.findings
    ]
    return box(Grid([], "nt", rows, "statuses"), title="Findings, before and after")


def _both_plots(change: ModelChange) -> Group:
    def draw(model: ModelResult) -> Plot:
        frame = frame_for(
            change.old.views.residuals.rows,
            change.new.views.residuals.rows,
            scaled=model.views.scaled,
        )
        return residual_plot(model, numbered=False, frame=frame, size="medium")

    return box(
        row(
            Figure(partial(draw, change.old), "Baseline"),
            Figure(partial(draw, change.new), "New, on the same axes"),
        )
    )
