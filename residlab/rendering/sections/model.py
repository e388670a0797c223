"""One model: its verdict, its findings, its metrics and what was checked."""

from __future__ import annotations

from functools import partial
from itertools import groupby

from residlab.analysis.checks.base import Finding
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import (
    Block,
    Card,
    Cell,
    Facts,
    Figure,
    Grid,
    Group,
    Mark,
    Stat,
    Stats,
    Text,
    box,
    how_to_read,
    section,
    small,
)
from residlab.rendering.escaping import short
from residlab.rendering.figures import closer_look
from residlab.rendering.figures.evidence import evidence_plot
from residlab.rendering.figures.residuals import residual_plot
from residlab.rendering.numbers import aligned, listed, sentence
from residlab.rendering.phrases import checks, findings, metrics, notices, verdict
from residlab.rendering.sections import bands, forecast, influence, tables

_GLOSSES = {"medae": "typical miss", "mae": "average miss"}
_RESIDUAL_PLOT = (
    "Each dot is a row. Above the zero line the model guessed too low, and below it too high. A "
    "healthy plot is a level band of even height around zero. Residuals go against the "
    "prediction, because against the actual value even a flawless model shows a slope."
)


def finding_anchor(anchor: str, number: int) -> str:
    return f"{anchor}-finding-{number}"


def body(model: ModelResult, anchor: str, id_column: str | None) -> list[Block | None]:
    """All that follows the headline."""
    return [
        Text(verdict.headroom(model), "support"),
        small(verdict.columns(model)),
        *notice_boxes(model),
        _overview(model),
        finding_cards(model, anchor),
        *extras(model),
        section("How large the misses are", box(metric_table(model), small(_metrics_basis(model)))),
        _closer_look(model),
        _worst_rows(model),
        section("What was checked", box(check_table(model, anchor), used(model, id_column))),
    ]


def extras(model: ModelResult) -> list[Block | None]:
    return [
        *forecast.sections(model),
        bands.bands(model),
        influence.in_sample(model),
        *tables.sections(model),
    ]


def notice_boxes(model: ModelResult) -> list[Text]:
    """A mix-up's title is the headline already."""
    return [
        Text(notices.detail(n, model), "alarm")
        if n.is_mix_up
        else Text(notices.detail(n, model), "notice", f"{notices.title(n, model)}.")
        for n in notices.shown(model)
    ]


def stats(model: ModelResult) -> Stats:
    return Stats(
        [
            Stat(
                metrics.name(m),
                _GLOSSES.get(m, ""),
                metrics.of(m, model),
                metrics.interval(m, model),
            )
            for m in metrics.headline(model)
        ]
    )


def _overview(model: ModelResult) -> Group:
    stripes = (
        f"The stripes are no flaw: {short(model.actual)} takes only {model.views.stripes} values "
        "here, and each makes one."
    )
    return box(
        stats(model),
        Figure(partial(residual_plot, model)),
        small(stripes * bool(model.views.stripes)),
        how_to_read(_RESIDUAL_PLOT),
    )


def _card(finding: Finding, number: int, model: ModelResult, anchor: str) -> Card:
    return Card(
        anchor=finding_anchor(anchor, number),
        colour=finding.pattern,
        number=str(number),
        pattern=finding.pattern,
        confidence="clear" if finding.is_clear else "possible: the evidence is slight",
        title=findings.title(finding, model),
        detail=findings.detail(finding, model),
        advice=findings.advice(finding, model),
        gain=findings.gain(finding, model),
        terms=findings.terms(finding, model),
        figure=Figure(partial(evidence_plot, finding, model)),
        code=findings.snippet(finding, model),
        help=findings.phrases(finding.pattern).HOW_TO_READ,
    )


def finding_cards(model: ModelResult, anchor: str) -> Group:
    cards = [_card(finding, i, model, anchor) for i, finding in enumerate(model.findings, 1)]
    whose = (
        f"the {verdict.held_out_rows(model) or 'model’s own'} rows of " * model.is_part_of_its_file
    )
    remarks = sentence(
        f"In the code, df is {whose}your table as a pandas DataFrame, with its numbers parsed."
        * any(c.code for c in cards),
        "Each gain is estimated on its own, so they do not add up."
        * (sum(bool(c.gain) for c in cards) > 1),
    )
    is_mixed_up = any(notice.is_mix_up for notice in model.notices)
    rest = "" if is_mixed_up else verdict.rest_of_headroom(model)
    return section(
        "If the two columns are right as they stand"
        if is_mixed_up
        else "What is wrong, and what to try",
        *cards,
        influence.card(model, anchor),
        box(Text(f"{verdict.headroom(model)} {rest}"), title="What else there is to gain")
        if rest
        else None,
        small(remarks),
    )


def metric_table(model: ModelResult) -> Grid:
    rows = [
        [
            metrics.name(metric),
            Cell(metrics.of(metric, model), strong=True),
            metrics.interval(metric, model),
            Cell(metrics.reading(metric, model), help=metrics.how_to_read(metric)),
        ]
        for metric in metrics.shown(model)
    ]
    return Grid(["Metric", "Value", "95% interval", "Reading"], "n##t", rows, "metrics")


def _metrics_basis(model: ModelResult) -> str:
    weighted = f", weighted by {short(model.roles.weight.name)}" if model.roles.weight else ""
    return (
        f"From {verdict.rows(model)}{weighted}. Misses are in the units of {short(model.actual)}."
    )


def _closer_look(model: ModelResult) -> Group:
    views = model.views
    totals = "In each bin of the predictions, the mean actual should lie on the diagonal."
    panels = [
        Figure(
            partial(closer_look.agreement_plot, model),
            "Predicted against actual",
            "A perfect model lies on the diagonal.",
        ),
        views.calibration
        and Figure(
            partial(closer_look.calibration_plot, model, views.calibration), "Calibration", totals
        ),
        views.timeline
        and Figure(
            partial(closer_look.timeline_plot, views.timeline, views.scaled),
            "Residuals over time",
            "A steady model stays level, around zero.",
        ),
        Figure(
            partial(closer_look.histogram_plot, views.distribution, views.scaled),
            "Distribution of residuals",
            "Look for a lean, a long tail or two humps.",
        ),
        Figure(
            partial(closer_look.quantile_plot, views.distribution, views.scaled),
            "Q-Q plot",
            "Normal noise follows the line, within the band.",
        ),
    ]
    return section("A closer look", Group("panels", panels))


def _worst_rows(model: ModelResult) -> Group | None:
    worst, names = model.views.worst, model.views.worst_columns
    if not worst:
        return None
    values = [value for row in worst for value in (row.actual, row.predicted, row.residual)]
    texts = aligned(values, min(abs(row.residual) for row in worst))
    rows = [
        [
            Cell(str(row.row), [Mark("outlier", "outliers")] * row.outlier),
            *texts[3 * i : 3 * i + 2],
            Cell("+" * (row.residual > 0) + texts[3 * i + 2], strong=True),
            *map(short, row.cells),
        ]
        for i, row in enumerate(worst)
    ]
    grid = Grid(
        ["Row", "Actual", "Predicted", "Residual", *map(short, names)],
        "n###" + "n" * len(names),
        rows,
        "worst",
    )
    order = "They are ordered by weighted squared error." * bool(model.roles.weight)
    return section(
        "The worst rows",
        box(grid, small(sentence("Rows are counted from 1, without the header.", order))),
    )


def check_table(model: ModelResult, anchor: str) -> Grid:
    rows = []
    for check in model.checks:
        if check.status == "found":
            found = ((i, f) for i, f in enumerate(model.findings, 1) if f.pattern == check.pattern)
            links = [
                Mark(f"{findings.title(f, model)}.", link=finding_anchor(anchor, i))
                for i, f in found
            ]
            cells = [Cell(marks=[Mark("found", check.pattern)]), Cell(marks=links)]
        else:
            status = Mark("✓ fine" if check.status == "fine" else "not checked", "muted")
            how = findings.phrases(check.pattern).HOW_TO_READ
            cells = [Cell(marks=[status]), Cell(checks.outcome(check, model), help=how)]
        rows.append([Cell(check.pattern.capitalize()), *cells])
    return Grid([], "nnt", rows, "checks")


def used(model: ModelResult, id_column: str | None) -> Facts:
    searched = listed(map(short, model.screened.usable), limit=40) or (
        "No other columns. With features, groups or dates in the table, the report can say where "
        "the model goes wrong."
    )
    set_aside = groupby(
        sorted(model.screened.set_aside, key=lambda e: e.reason), lambda e: e.reason
    )
    facts = [
        ("Actual", short(model.actual)),
        ("Predicted", short(model.predicted)),
        ("Id", short(id_column or "")),
        ("Searched", searched),
        *(
            (
                "Not searched",
                f"{listed((short(each.column) for each in columns), limit=20)}: "
                f"{checks.SET_ASIDE[why]}",
            )
            for why, columns in set_aside
        ),
        (
            "Used",
            sentence(verdict.rows(model) + "." * bool(checks.basis(model)), checks.basis(model)),
        ),
    ]
    return Facts([(name, text) for name, text in facts if text])
