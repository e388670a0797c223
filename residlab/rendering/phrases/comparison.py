"""How a model differs from its baseline, or from another model of its file."""

from __future__ import annotations

from residlab.analysis.comparison.policy import UNRULED_RISE
from residlab.analysis.comparison.results import (
    BoundChange,
    Comparison,
    FindingChange,
    GroupChange,
    MetricChange,
    ModelChange,
    Ranking,
    Reason,
)
from residlab.rendering.escaping import short
from residlab.rendering.numbers import (
    agree,
    count,
    counted,
    listed,
    number,
    percent,
    rough,
    sentence,
    times,
)
from residlab.rendering.phrases import findings, metrics, places
from residlab.rendering.phrases.coverage import claim
from residlab.rendering.phrases.outliers import row_list

HOW_TO_READ = (
    "Worse means that the model's loss rose, or its totals moved away from the actuals', beyond "
    "both chance and the tolerance: overall, or in a group or range. So does losing rows or "
    "predictions. One broken group makes a change worse even if it helps everywhere else. The "
    "rows with a reading decide; the others are for context. The test is stricter than the 95% "
    "interval, so that an honest retrain seldom fails."
)
_OPENINGS = {"worse": "Worse than", "better": "Better than", "same": "No clear change from"}


def verdict(comparison: Comparison) -> str:
    """The verdict and its main reason, in one sentence."""
    if comparison.is_single:
        return headline(comparison.changes[0])
    gone = comparison.missing_models
    parts = [
        f"{listed(map(short, gone), limit=3)} {agree(len(gone), 'is', 'are')} no longer in the file"
    ] * bool(gone)
    for said, words in (
        ("worse", "got worse"),
        ("better", "got better"),
        ("same", "did not clearly change"),
    ):
        if names := [short(c.new.name) for c in comparison.changes if c.verdict == said]:
            parts.append(f"{listed(names, limit=3)} {words}")
    return f"{_OPENINGS[comparison.verdict]} the baseline: {'; '.join(parts)}."


def headline(change: ModelChange) -> str:
    if change.reasons[:1] == ("revised",):
        return f"Not a fair test against the baseline: {_clause('revised', change)}."
    if change.reasons[:1] == ("group",):
        group = _leading_group(change)
        return f"{_OPENINGS[change.verdict]} the baseline {where(group)}: {_moved(group)} there."
    if change.reasons:
        return f"{_OPENINGS[change.verdict]} the baseline: {_clause(change.reasons[0], change)}."
    if change.identical:
        return "No change from the baseline: the predictions are identical."
    if not change.tested:
        return f"Too few rows to tell a change from the baseline: {_drift(change.loss)}."
    return f"No {'real' if change.loss.slight else 'clear'} change from the baseline: {_drift(change.loss)}."


def support(change: ModelChange) -> str:
    """What the headline leaves out."""
    said = [f"{_clause(reason, change)}." for reason in change.reasons[1:]]
    if not change.metrics or change.identical:
        return sentence(*said)
    pairing, loss = change.pairing, change.loss
    if pairing.missing_were_hard:
        said.append(
            f"The missing rows were hard ones: the baseline missed them by {number(pairing.missing_mae)} "
            f"on average, against {number(change.metric('mae').old)} for the rest."
        )
    if change.reasons and not {"manyfold", "wild", "rows", change.new.objective.loss} & {
        *change.reasons
    }:
        is_part = pairing.by and (pairing.lost or pairing.dropped)
        said.append(f"{'On the rows that remain' if is_part else 'Overall'}, {_drift(loss)}.")
    if (
        change.verdict == "same"
        and not loss.slight
        and loss.old
        and (loss.high or 0) > UNRULED_RISE * loss.old
    ):
        said.append(
            f"These rows cannot rule out a rise of up to {percent((loss.high or 0) / loss.old)}."
        )
    return sentence(*said)


def _clause(reason: Reason, change: ModelChange) -> str:
    p, gone = change.pairing, change.pairing.missing_where
    place = f", {places.where(gone, {})}" if gone else ""
    match reason:
        case "revised":
            how = "moved towards the new predictions" if p.by else "equal their predictions"
            return f"the actuals of {counted(p.flattered, 'row')} {how}"
        case "lost" if p.by:
            return f"{counted(p.lost, 'row')} that the baseline predicted {agree(p.lost, 'has', 'have')} no prediction{place}"
        case "lost":
            before = f"{count(p.old_unpredicted)} of {count(p.old_unpredicted + p.old_rows)}"
            return f"{count(p.lost)} of {counted(p.lost + p.new_rows, 'row')} have no prediction, against {before} before"
        case "dropped" if p.by:
            return f"{counted(p.dropped, 'row')} that the baseline scored {agree(p.dropped, 'is', 'are')} missing{place}"
        case "dropped":
            return f"most rows are gone, leaving {count(p.new_rows)} of {count(p.old_rows)}"
        case "manyfold":
            return f"{_drift(change.loss, False)}, and these rows cannot show that to be chance"
        case "calibration":
            ratio = change.metric("ratio")
            return f"{_totals(ratio.new)}, where before {_totals(ratio.old, again=True)}"
        case "rows":
            more = "more" if change.verdict == "worse" else "less"
            return f"most rows are missed by {more}, and {_drift(change.loss, False)}"
        case "wild" if wild := change.wild:
            n, size = len(wild.rows), f"{'up to ' * bool(wild.rows[1:])}{rough(wild.largest)}"
            said = f"{row_list(wild.rows)} {agree(n, 'is', 'are')} missed wildly, by {size}"
            if wild.verdict == "better":
                said = f"{count(n)} wild {agree(n, 'miss', 'misses')} of {size} {agree(n, 'is', 'are')} gone"
            return (
                said
                if change.loss.verdict == change.verdict
                else f"{said}; {_drift(change.loss, False)}"
            )
        case "group":
            return f"{where(_leading_group(change))}, {_moved(_leading_group(change))}"
        case "intervals":
            return bound(next(each for each in change.bounds if each.verdict == change.verdict))
        case _:
            return ("on leave-one-out errors, " if change.left_out else "") + _drift(change.loss)


def _totals(ratio: float | None, again: bool = False) -> str:
    if ratio is None:
        return "it predicted nothing at all" if again else "it predicts nothing at all"
    return (
        f"they were {times(ratio)} them"
        if again
        else f"the actuals total {times(ratio)} the predictions"
    )


def bound(change: BoundChange) -> str:
    name = f"the {claim(change.kind, change.level)}"
    if change.new is None:
        return f"{name} is no longer in the file"
    return (
        f"{name} {'holds' if change.kind == 'interval' else 'lies above'} {percent(change.new_coverage)} of the actuals against "
        f"{percent(change.old_coverage)} before, and its {'score' if change.kind == 'interval' else 'pinball loss'} {_went(change.old, change.new)}"
    )


def _leading_group(change: ModelChange) -> GroupChange:
    groups = change.losses if change.verdict == "worse" else change.gains
    return next((group for group in groups if group.stands_out), groups[0])


def where(group: GroupChange, bare: bool = False) -> str:
    spans = {
        c.along.column: span for c, span in zip(group.slice.conditions, group.spans, strict=True)
    }
    return places.where(group.slice, spans, bare)


def _moved(group: GroupChange) -> str:
    name = "actual over predicted" if group.metric == "ratio" else metrics.name(group.metric, True)
    return f"{name} {_went(group.old, group.new)}"


def _went(old: float, new: float, by: str = "") -> str:
    if number(old) == number(new):
        return f"stayed at {number(new)}"
    return f"{'rose' if new > old else 'fell'} {by}from {number(old)} to {number(new)}"


def _drift(metric: MetricChange, excuse: bool = True) -> str:
    """As in "RMSE rose 17%, from 1.04 to 1.22", and why that does not count if it does not."""
    old, new, relative = metric.old or 0, metric.new or 0, metric.relative
    said = _went(
        old, new, f"{percent(abs(relative))}, " if relative is not None and relative < 1 else ""
    )
    if excuse and metric.verdict == "same" and number(old) != number(new):
        said += ", which is within the tolerance" if metric.slight else ", which could be chance"
    return f"{metrics.name(metric.name, True)} {said}"


def pairing(change: ModelChange) -> str:
    p, keys = change.pairing, [short(key) for key in change.pairing.keys]
    if not p.by:
        said = [
            f"The two files do not hold the same test rows, so they are compared unpaired: {counted(p.new_rows, 'row')} "
            f"against the baseline's {count(p.old_rows)}. That shows only larger changes.",
            "The new actuals vary clearly less, so these rows may simply be easier." * p.easier,
        ]
    elif not p.new_rows:
        return "No row has a prediction in both."
    else:
        by = {"id": keys, "position": ["position"], "values": ["the actual value", *keys]}[p.by]
        said = [
            f"{counted(p.new_rows, 'row')} paired by {listed(by)}.",
            f"{counted(p.added, 'more row')} with no baseline prediction {agree(p.added, 'is', 'are')} not compared."
            * bool(p.added),
            f"The actual value changed in {counted(p.revised, 'row')}; both models are held to the new one."
            * bool(p.revised),
        ]
    return sentence(
        *said,
        "A fit to these very rows is judged by its leave-one-out errors." * change.left_out,
        "Neighbouring rows move together, which the intervals allow for." * change.correlated,
    )


def unmatched(comparison: Comparison) -> str:
    names = listed(map(short, comparison.added_models))
    return names and f"Not compared, for want of a baseline of the same name: {names}."


def finding(entry: FindingChange, change: ModelChange) -> str:
    return findings.title(
        entry.finding, change.old if entry.reported_for == "baseline" else change.new
    )


def finding_remark(entry: FindingChange) -> str:
    remarks = {
        "baseline": ", no longer reported, but not clearly smaller",
        "candidate": ", not reported for the baseline, but not clearly smaller there",
    }
    return findings.kind(entry.finding) + remarks.get(entry.reported_for, "") * (
        entry.status == "unchanged"
    )


def contrast(change: ModelChange) -> str:
    """Against the best model of the same file."""
    rival = short(change.old.name)

    def against(pair: MetricChange | GroupChange, name: str) -> str:
        return f"{metrics.name(name, True)} {number(pair.new)} against {number(pair.old)}"

    if not change.metrics:
        return f"It shares no row with {rival}."
    first = change.reasons[0] if change.reasons else None
    if first == "group":
        group = _leading_group(change)
        said = (
            f"{_OPENINGS[change.verdict]} {rival} {where(group)}: {against(group, group.metric)}."
        )
    elif first == "calibration":
        said = f"{_OPENINGS[change.verdict]} {rival}: {_totals(change.metric('ratio').new)}."
    elif change.identical:
        said = f"The same predictions as {rival}."
    else:
        same = "No clear difference from" if change.tested else "Too few rows to tell it from"
        said = f"{_OPENINGS[change.verdict] if first else same} {rival}: {against(change.loss, change.loss.name)}."
    if change.verdict == "worse" and change.gains:
        said += f" But it does better {where(change.gains[0])}."
    return said


def winner(ranking: Ranking) -> str:
    best, loss = ranking.models[0], metrics.name(ranking.metric, True)
    close = [short(c.new.name) for c in ranking.contrasts if c.verdict != "worse" and c.metrics]
    lowest = f"{short(best.name)} has the lowest {loss}, {number(ranking.losses[0])}"
    if ranking.demoted:
        lowest += ", among those that get the total about right"
    tie = (
        f", but {listed(close, limit=3)} {agree(len(close), 'is', 'are')} not clearly worse"
        * bool(close)
    )
    return f"Of {len(ranking.models)} models, {lowest}{tie}."


def overview(rankings: tuple[Ranking, ...], models: int, targets: int) -> str:
    if len(rankings) == 1 and len(rankings[0].models) == models:
        return winner(rankings[0])
    return f"{models} sets of predictions, for {counted(targets, 'target')}."


def gaps(ranking: Ranking) -> str:
    pairs = zip(ranking.models, ranking.gaps, strict=True)
    lacking = [f"{short(model.name)} lacks {counted(gap, 'row')}" for model, gap in pairs if gap]
    return (
        f"Ranked on the {counted(ranking.shared_rows, 'row')} that they share: {listed(lacking, limit=3)}."
        * bool(lacking)
    )
