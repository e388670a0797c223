"""One model: its verdict, its findings, its metrics and what was checked."""

from dataclasses import replace
from functools import partial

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
    Row,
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
from residlab.rendering.sections import bands, forecast, influence, scores

_GLOSSES = {
    "medae": "typical miss",
    "mae": "average miss",
    "wape": "miss ÷ actuals",
    "mase": "miss ÷ one-step change",
    "deviance": "the model's loss",
    "pinball": "the model's loss",
}
_RESIDUAL_PLOT = (
    "Each dot is a row. Above the zero line the model guessed too low, and below it too high. A "
    "healthy plot is a level band of even height around zero. Residuals go against the "
    "prediction, because against the actual value even a flawless model shows a slope."
)


def finding_anchor(anchor: str, number: int) -> str:
    return f"{anchor}-finding-{number}"


def body(model: ModelResult, anchor: str, id_column: str | None) -> list[Block | None]:
    """All that follows the headline."""
    main, others = _figures(model)
    return [
        Text(verdict.headroom(model), "support"),
        small(verdict.columns(model)),
        *notice_boxes(model),
        box(stats(model), *main),
        finding_cards(model, anchor),
        *extras(model),
        section("How large the misses are", box(metric_table(model), small(_metrics_basis(model)))),
        section("A closer look", Group("panels", others)),
        _worst_rows(model),
        section("What was checked", box(check_table(model, anchor), used(model, id_column))),
    ]


def extras(model: ModelResult) -> list[Block | None]:
    return [
        *forecast.sections(model),
        bands.bands(model),
        influence.in_sample(model),
        *scores.sections(model),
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


def _card(finding: Finding, number: int, model: ModelResult, anchor: str) -> Card:
    whose = "this model's" if model.is_stacked else "the"
    rows = f"only {whose} {'held-out ' if model.splits else ''}rows"
    return Card(
        anchor=finding_anchor(anchor, number),
        colour=finding.pattern,
        number=str(number),
        pattern=finding.pattern,
        confidence=findings.confidence(finding),
        title=findings.title(finding, model),
        detail=findings.detail(finding, model),
        advice=findings.advice(finding, model),
        gain=findings.gain(finding, model),
        terms=findings.terms(finding, model),
        figure=Figure(partial(evidence_plot, finding, model)),
        help=findings.phrases(finding.pattern).HOW_TO_READ,
        code=findings.snippet(finding, model),
        code_title=(
            f"Code to try it, with {rows if model.is_part_of_its_file else 'your table'} as df"
        ),
    )


def finding_cards(model: ModelResult, anchor: str) -> Group:
    cards = [_card(finding, i, model, anchor) for i, finding in enumerate(model.findings, 1)]
    several = sum(bool(card.gain) for card in cards) > 1
    remarks = sentence(
        checks.OWN_SCALE if cards and model.views.scaled else "",
        "Each gain is estimated on its own, so they do not add up." if several else "",
    )
    title, rest = "What is wrong, and what to try", verdict.rest_of_headroom(model)
    if any(notice.is_mix_up for notice in model.notices):
        title, rest = "If the two columns are right as they stand", ""
    gain = box(Text(rest), title=f"What {'else ' if cards else ''}there is to gain")
    return section(title, *influence.with_card(cards, model, anchor), gain, small(remarks))


def _figures(model: ModelResult) -> tuple[list[Block], list[Block]]:
    """What leads the page, and the smaller plots that suit this target.

    Many series' residuals fall into one column for each series, and those of a target that is
    mostly zero into a line for each count. Time, or totals, then tell more.
    """
    views, is_sparse = model.views, model.assessment.is_sparse
    timeline = calibration = None
    if views.timeline:
        draw = partial(closer_look.timeline_plot, views.timeline, views.scaled)
        # The median lies off zero where most actuals are zero, and for a model of a quantile.
        is_centred = not is_sparse and model.objective.quantile in (None, 0.5)
        caption = f"A steady model stays level{', around zero' if is_centred else ''}."
        timeline = Figure(draw, "Residuals over time", caption)
    if views.calibration and (is_sparse or not views.scaled):
        draw = partial(closer_look.calibration_plot, model, views.calibration)
        calibration = Figure(draw, "Calibration", "Totals that are right lie on the diagonal.")
    residuals = Figure(
        partial(residual_plot, model, size="medium"),
        "Residuals against the prediction",
        "The zeros make a stripe, which is no flaw."
        if is_sparse
        else "A healthy plot is a level band around zero.",
    )
    agreement = Figure(
        partial(closer_look.agreement_plot, model),
        "Actual against predicted",
        "A perfect model lies on the diagonal.",
    )
    histogram = Figure(
        partial(closer_look.histogram_plot, views.distribution, views.scaled),
        "Distribution of residuals",
        "Look for a lean, a long tail or two humps.",
    )
    normality = Figure(
        partial(closer_look.quantile_plot, views.distribution, views.scaled),
        "Q-Q plot",
        "Normal noise follows the line.",
    )
    main = timeline if views.scaled else calibration if is_sparse else None
    others = [residuals if main else agreement, calibration, timeline, histogram]
    others += [] if is_sparse else [normality]
    panels: list[Block] = [figure for figure in others if figure and figure is not main]
    if main:
        return [replace(main, draw=lambda: replace(main.draw(), size="large"))], panels
    stripes = (
        f"The stripes are no flaw: {short(model.actual)} takes only {views.stripes} values here, "
        "and each makes one."
    )
    plot = Figure(partial(residual_plot, model))
    return [plot, small(stripes if views.stripes else ""), how_to_read(_RESIDUAL_PLOT)], panels


def metric_table(model: ModelResult) -> Grid:
    rows: list[Row] = [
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


def _worst_rows(model: ModelResult) -> Group | None:
    worst, names = model.views.worst, model.views.worst_columns
    if not worst:
        return None
    values = [value for row in worst for value in (row.actual, row.predicted, row.residual)]
    texts = aligned(values, min(abs(row.residual) for row in worst))
    rows: list[Row] = [
        [
            Cell(str(row.row), [Mark("outlier", "outliers")] if row.outlier else []),
            *texts[3 * i : 3 * i + 2],
            Cell(("+" if row.residual > 0 else "") + texts[3 * i + 2], strong=True),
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
    order = "They are ordered by weighted squared error." if model.roles.weight else ""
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
    # The horizon has a search of its own, over all the rows.
    horizon = model.roles.horizon and model.roles.horizon.name
    set_aside: dict[str, list[str]] = {}
    for each in model.screened.set_aside:
        if each.column != horizon:
            set_aside.setdefault(checks.SET_ASIDE[each.reason], []).append(short(each.column))
    basis = checks.basis(model)
    facts = [
        ("Actual", short(model.actual)),
        ("Predicted", short(model.predicted)),
        ("Id", short(id_column or "")),
        ("Searched", searched),
        *(
            ("Not searched", f"{listed(names, limit=20)}: {why}")
            for why, names in set_aside.items()
        ),
        ("Used", verdict.rows(model) + (f". {basis}" if basis else "")),
    ]
    return Facts([(name, text) for name, text in facts if text])
