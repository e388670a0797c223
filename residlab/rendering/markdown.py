"""The report as a summary for a pull request, in GitHub's Markdown."""

import re
from collections.abc import Iterator, Sequence

from residlab.analysis.comparison.results import ModelChange
from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import (
    Block,
    Card,
    Cell,
    Facts,
    Grid,
    Group,
    Mark,
    Text,
    present,
    small,
)
from residlab.rendering.environment import render
from residlab.rendering.escaping import markdown, short
from residlab.rendering.mermaid import chart
from residlab.rendering.numbers import counted
from residlab.rendering.phrases import comparison as comparison_phrases
from residlab.rendering.phrases import notes, verdict
from residlab.rendering.sections import comparison, model, ranking

# A comment holds 65,536 characters, and whoever posts this adds a few lines. Counting bytes
# is safe however characters are counted.
MOST_BYTES = 60_000
MOST_MODELS, MOST_CODE, LONGEST_NOTE = 20, 2000, 1000
_CUT_SHORT = "The rest does not fit in a comment. It is in the full report."
_MARKS = {"worse": "❌", "better": "✅", "same": "➖"}
_STYLES = {"notice": "> {}", "alarm": "> {}", "small": "<sub>{}</sub>"}
_ALIGNMENTS = {"n": ":--", "t": ":--", "#": "--:"}


def render_markdown(diagnosis: Diagnosis) -> str:
    """Whole parts are left off the end until it fits, so no table or fold is cut open."""
    parts, room = [], MOST_BYTES - len(_CUT_SHORT) - 2
    for part in filter(None, _parts(diagnosis)):
        room -= len(part.encode()) + 2
        if room < 0:
            parts.append(_CUT_SHORT)
            break
        parts.append(part)
    return "\n\n".join(parts) + "\n"


def _parts(diagnosis: Diagnosis) -> Iterator[str]:
    """The opening, and then the models: any that got worse first."""
    compared, models = diagnosis.comparison, diagnosis.best_first()
    if compared:
        yield f"### {_MARKS[compared.verdict]} {markdown(comparison_phrases.verdict(compared))}"
        yield markdown(comparison_phrases.unmatched(compared))
    else:
        opening = ranking.overview(diagnosis) if models[1:] else verdict.headline(models[0])
        yield f"### {markdown(opening)}"
    if models[1:]:
        yield _write([ranking.table(diagnosis, MOST_MODELS)])
    if more := models[MOST_MODELS:]:
        yield f"The full report has {counted(len(more), 'more model')}."
    changes = {change.new: change for change in compared.changes} if compared else {}
    for each in sorted(models, key=lambda m: m not in changes or changes[m].verdict != "worse"):
        yield _model(each, changes.get(each), diagnosis)
    read = [f"- {markdown(notes.note(note)[:LONGEST_NOTE])}" for note in diagnosis.notes]
    yield _fold("How the data was read", "\n".join(read))


def _model(result: ModelResult, change: ModelChange | None, diagnosis: Diagnosis) -> str:
    body = _body(result, change, diagnosis)
    if len(diagnosis.models) == 1:
        return body
    said = comparison_phrases.headline(change) if change else verdict.verdict(result)
    fold = _fold("Details", body, is_open=change is not None and change.verdict == "worse")
    return f"#### {markdown(short(result.name))}\n\n{markdown(said)}\n\n{fold}"


def _body(result: ModelResult, change: ModelChange | None, diagnosis: Diagnosis) -> str:
    blocks: list[Block | None] = [*model.notice_boxes(result)]
    if change:
        blocks[:0] = *comparison.details(change), Text(verdict.verdict(result), lead="On its own:")
    else:
        stats = model.stats(result).stats
        blocks.insert(0, Text(verdict.headroom(result) if len(diagnosis.models) == 1 else ""))
        blocks.append(Grid([s.name for s in stats], "#" * len(stats), [[s.value for s in stats]]))
    is_about_the_mean = result.objective.quantile in (None, 0.5)
    shape = chart(result.views.bins, change.old.views.bins if change else None)
    checked: list[Block | None] = [
        model.metric_table(result),
        model.check_table(result, ""),
        model.used(result, None),
    ]
    baseline = diagnosis.comparison.source if change and diagnosis.comparison else ""
    files = {"File": diagnosis.source, "Baseline": baseline}
    footer = [f"{what}: {short(name)}" for what, name in files.items() if name]
    parts = [
        _write([*blocks, *model.finding_cards(result, "").contents]),
        # Across many series, the prediction's size tells only which series a row is from.
        render("chart.md", shape=shape).strip()
        if shape and is_about_the_mean and not result.views.scaled
        else "",
        _write(model.extras(result)),
        _fold("All metrics, and what was checked", _write(checked)),
        _write([small(" · ".join([*footer, verdict.columns(result)]))]),
    ]
    return "\n\n".join(filter(None, parts))


def _fold(summary: str, body: str, is_open: bool = False) -> str:
    """The summary is raw HTML, so it never holds a user's text."""
    opening = "<details open>" if is_open else "<details>"
    return body and f"{opening}<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _write(blocks: Sequence[Block | None]) -> str:
    return "\n\n".join(filter(None, map(_block, present(blocks))))


def _block(block: Block) -> str:
    """Plots, and help on reading them, are left to the page."""
    match block:
        case Text(text, style, lead):
            line = (f"**{markdown(lead)}** " if lead else "") + markdown(text)
            return _STYLES.get(style, "{}").format(line)
        case Grid():
            return _grid(block)
        case Facts(facts):
            return "\n".join(f"- **{name}:** {markdown(text)}" for name, text in facts)
        case Card():
            return _card(block)
        case Group("fold", blocks, title):
            return _fold(markdown(title), _write(blocks))
        case Group(layout, blocks, title) if layout != "help" and (body := _write(blocks)):
            heading = f"#### {markdown(title)}" if layout == "section" else f"**{markdown(title)}**"
            return f"{heading}\n\n{body}" if title else body
    return ""


def _cell(cell: Cell) -> str:
    def pill(mark: Mark) -> str:
        style = "**{}**" if mark.colour in ("good", "bad") else "({})" if cell.text else "{}"
        return style.format(markdown(mark.text))

    is_list = all(mark.colour and mark.link for mark in cell.marks)
    parts = [
        markdown(cell.text),
        (", " if is_list else " ").join(map(pill, cell.marks)),
        cell.aside and f"<sub>{markdown(cell.aside)}</sub>",
    ]
    return " ".join(filter(None, parts))


def _grid(grid: Grid) -> str:
    rows = [[_cell(cell) for cell in row] for row in grid.cells]
    if not grid.headers:
        return "\n".join(f"- {first}: {'. '.join(rest)}" for first, *rest in rows)
    lines = [list(map(markdown, grid.headers)), [_ALIGNMENTS[c] for c in grid.columns], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _card(card: Card) -> str:
    kind = ", ".join(filter(None, [card.pattern.capitalize(), card.confidence.partition(":")[0]]))
    buys = markdown(f"{card.gain} ({card.terms})" if card.terms else card.gain)
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", card.code)])))
    code = f"{fence}python\n{card.code}\n{fence}" if 0 < len(card.code) <= MOST_CODE else ""
    parts = [
        f"#### {card.number and f'{card.number}. '}{markdown(card.title)}",
        f"*{kind}.* {markdown(card.detail)}",
        f"**What to try:** {markdown(card.advice)}"
        + (f" **What it would buy:** {buys}." if card.gain else ""),
        _fold(card.code_title, code),
    ]
    return "\n\n".join(filter(None, parts))
