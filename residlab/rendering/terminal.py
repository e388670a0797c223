"""The report in a few plain lines."""

from __future__ import annotations

from collections.abc import Iterator

from residlab.analysis.model import Diagnosis, ModelResult
from residlab.rendering import wording
from residlab.rendering.comparison import comparison_lines
from residlab.rendering.environment import say
from residlab.rendering.escaping import short
from residlab.rendering.phrases import notes
from residlab.table import Note

_HEADLINE_METRICS = ("mae", "rmse", "r2")


def render_text(diagnosis: Diagnosis) -> str:
    """The verdicts, the columns used and how the data was read. It has no final line break."""
    several = len(diagnosis.models) > 1
    blocks = [
        [say("verdict.overview", diagnosis.models)] if several and not diagnosis.comparison else [],
        comparison_lines(diagnosis),
        *(list(_model_lines(model, several)) for model in diagnosis.models),
        [f"Note: {notes.note(note)}" for note in diagnosis.notes if _may_mislead(note)],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _may_mislead(note: Note) -> bool:
    """Columns that plainly explain nothing are listed only on the page."""
    return note.code != "left_out" or note.facts["kind"] == "prediction"


def _model_lines(model: ModelResult, named: bool) -> Iterator[str]:
    yield (f"{short(model.name)}: " if named else "") + wording.verdict(model)
    for notice in model.patterns.notices:
        yield f"  {say('notices.brief', notice, model)}"
    for number, finding in enumerate(model.patterns.findings, 1):
        gain = wording.gain(finding, model)
        kind = f"{finding.pattern}, {finding.confidence}"
        yield f"  {number}. {wording.title(finding, model)} ({kind})" + (gain and f": {gain}")
    yield "  " + " · ".join(
        f"{say('metrics.name', name)} {say('metrics.of', name, model.metrics)}"
        for name in _HEADLINE_METRICS
    )
    yield f"  {say('verdict.columns', model)}"
