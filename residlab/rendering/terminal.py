"""The report in a few plain lines."""

from collections.abc import Iterator

from residlab.analysis.comparison.results import Comparison, ModelChange, Ranking
from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.model import ModelResult
from residlab.rendering.escaping import short
from residlab.rendering.numbers import number, sentence
from residlab.rendering.phrases import (
    comparison,
    findings,
    influence,
    metrics,
    notes,
    notices,
    verdict,
)
from residlab.table import Note


def render_text(diagnosis: Diagnosis) -> str:
    """The verdicts, the columns used and how the data was read. It has no final line break."""
    several = len(diagnosis.models) > 1
    blocks = [
        list(_against_baseline(diagnosis.comparison)) if diagnosis.comparison else [],
        *(list(_ranking(ranking)) for ranking in diagnosis.rankings),
        *(list(_model(model, several)) for model in diagnosis.best_first()),
        [f"Note: {notes.note(note)}" for note in diagnosis.notes if _may_mislead(note)],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _may_mislead(note: Note) -> bool:
    """Columns that plainly explain nothing are listed only on the page."""
    return note.code != "left_out" or note.facts["kind"] == "prediction"


def _model(model: ModelResult, named: bool) -> Iterator[str]:
    yield (f"{short(model.name)}: " if named else "") + verdict.verdict(model)
    for notice in notices.shown(model):
        yield "  " + sentence(
            f"{notices.title(notice, model)}." if not notice.is_mix_up else "",
            notices.detail(notice, model),
        )
    for place, finding in enumerate(model.findings, 1):
        gain, kind = findings.gain(finding, model), f"{finding.pattern}, {finding.confidence}"
        yield f"  {place}. {findings.title(finding, model)} ({kind})" + (gain and f": {gain}")
    if model.influence and model.influence.rows:
        yield f"  {influence.refit(model.influence, model)}"
    scores = [
        f"{metrics.name(m)} {metrics.of(m, model)}" for m in metrics.headline(model) if m != "medae"
    ]
    scores += [f"leave-one-out RMSE {number(model.influence.loo_rmse)}"] if model.influence else []
    yield "  " + " · ".join(scores)
    yield f"  {verdict.columns(model)}"


def _ranking(ranking: Ranking) -> Iterator[str]:
    yield sentence(comparison.winner(ranking), comparison.gaps(ranking))
    yield from (f"  {short(c.new.name)}: {comparison.contrast(c)}" for c in ranking.contrasts)


def _against_baseline(compared: Comparison) -> Iterator[str]:
    yield comparison.verdict(compared)
    for change in compared.changes:
        indent = "  " if compared.is_single else "    "
        if not compared.is_single:
            yield f"  {short(change.new.name)}: {comparison.headline(change)}"
        yield from (indent + line for line in _details(change) if line)
    if compared.added_models:
        yield f"  {comparison.unmatched(compared)}"


def _details(change: ModelChange) -> Iterator[str]:
    yield comparison.support(change)
    for entry in (entry for entry in change.findings if entry.status != "unchanged"):
        doubt = "" if entry.finding.is_clear else " (possible)"
        yield f"{entry.status.capitalize()}: {comparison.finding(entry, change)}{doubt}"
    yield comparison.pairing(change)
