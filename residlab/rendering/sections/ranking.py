"""Several models side by side, best first."""

from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import Cell, Grid, Group, Mark, box, small
from residlab.rendering.escaping import short
from residlab.rendering.numbers import number, sentence
from residlab.rendering.phrases import checks, comparison, findings, metrics
from residlab.rendering.sections.comparison import pill
from residlab.rendering.sections.model import finding_anchor


def anchor_of(model: ModelResult, diagnosis: Diagnosis) -> str:
    return f"model-{diagnosis.models.index(model) + 1}"


def overview(diagnosis: Diagnosis) -> str:
    targets = len({model.actual for model in diagnosis.models})
    return comparison.overview(diagnosis.rankings, len(diagnosis.models), targets)


def table(diagnosis: Diagnosis, most: int | None = None) -> Group:
    rankings, models = diagnosis.rankings, diagnosis.best_first()
    ranked_by = {ranking.metric for ranking in rankings}
    lead = (
        ranked_by.pop()
        if len(ranked_by) == 1 and sum(len(r.models) for r in rankings) == len(models)
        else None
    )
    losses = {m: loss for r in rankings for m, loss in zip(r.models, r.losses, strict=True)}
    contrasts = {change.new: change for ranking in rankings for change in ranking.contrasts}
    changes = {c.new: c for c in diagnosis.comparison.changes} if diagnosis.comparison else {}
    shown = [
        name
        for name in dict.fromkeys(["rmse", *metrics.headline(models[0]), "bias"])
        if name != lead
    ]
    shown = [name for name in shown if name != "medae" and (name != "rmse" or not lead)]
    rows = []
    for model in models[:most]:
        anchor = anchor_of(model, diagnosis)
        marks = [Mark(short(model.name), link=anchor)]
        marks += [Mark("best", "good")] if any(model is r.models[0] for r in rankings) else []
        if change := changes.get(model):
            than = "as" if change.verdict == "same" else "than"
            marks.append(pill(change.verdict, f"{change.verdict} {than} the baseline"))
        found = [
            Mark(findings.tag(f), f.pattern, finding_anchor(anchor, i))
            for i, f in enumerate(model.findings, 1)
        ]
        rows.append(
            [
                Cell(
                    marks=marks,
                    aside=comparison.contrast(contrasts[model]) if model in contrasts else "",
                ),
                *([Cell(number(losses.get(model)), strong=True)] if lead else []),
                *(Cell(metrics.of(name, model)) for name in shown),
                Cell("" if found else checks.nothing(model), found),
            ]
        )
    names = [*filter(None, [lead]), *shown]
    remarks = sentence(
        *map(comparison.gaps, rankings),
        "Scaled errors put each series on its own scale, so that the largest do not decide alone."
        if any(m.views.scaled for m in models)
        else "",
        "MAE and MASE reward guessing zero where most actuals are zero, so they do not rank."
        if models[0].assessment.is_sparse
        else "",
        "A fit to these very rows is ranked by its leave-one-out errors."
        if any(m.influence is not None for m in models)
        else "",
    )
    return box(
        Grid(
            ["Model", *map(metrics.name, names), "Findings"],
            f"t{'#' * len(names)}n",
            rows,
            "models",
        ),
        small(remarks),
    )
