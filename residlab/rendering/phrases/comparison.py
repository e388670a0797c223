"""How a model differs from its baseline, or from another model of its file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from residlab.analysis.comparison.policy import FAR_OFF
from residlab.analysis.comparison.results import (
    BoundChange,
    Comparison,
    FindingChange,
    GroupChange,
    MetricChange,
    ModelChange,
    Pairing,
    Ranking,
    Reason,
    WildRows,
)
from residlab.analysis.slices.slice import Along, Slice
from residlab.options import DEFAULT_TOLERANCE
from residlab.rendering.escaping import short
from residlab.rendering.numbers import (
    agree,
    count,
    counted,
    level_percent,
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
LONGEST_RIVAL = 24  # characters, for a name that every row of a ranking repeats
_BASELINES = "the baseline's prediction"
_PREDICTIONS = {
    "baseline": _BASELINES,
    "candidate": "the new prediction",
    "mean": "the mean of the two predictions",
    "own": "the prediction",
}
_RIVALS = _PREDICTIONS | {"baseline": "the best model's prediction", "candidate": "its prediction"}
_OPENINGS = {"worse": "Worse than", "better": "Better than", "same": "No clear change from"}


def verdict(comparison: Comparison) -> str:
    """The verdict and its main reason, in one sentence."""
    if comparison.is_single:
        return headline(comparison.changes[0])
    gone = comparison.missing_models
    parts = []
    if gone:
        names = listed(map(short, gone), limit=3)
        parts.append(f"{names} {agree(len(gone), 'is', 'are')} no longer in the file")
    for said, words in (
        ("worse", "got worse"),
        ("better", "got better"),
        ("same", "did not clearly change"),
    ):
        if models := [short(c.new.name) for c in comparison.changes if c.verdict == said]:
            parts.append(f"{listed(models, limit=3)} {words}")
    return f"{_OPENINGS[comparison.verdict]} the baseline: {'; '.join(parts)}."


def headline(change: ModelChange) -> str:
    if change.reasons[:1] in (("revised",), ("reweighted",)):
        return f"Not a fair test against the baseline: {_clause(change.reasons[0], change)}."
    if change.reasons[:1] == ("group",):
        group = _leading_group(change)
        if _has_risen_far(change):
            return f"Worse than the baseline: {_drift(change.loss, False)}."
        return f"{_OPENINGS[change.verdict]} the baseline {where(group)}: {_moved(group)} there."
    if change.reasons:
        return f"{_OPENINGS[change.verdict]} the baseline: {_clause(change.reasons[0], change)}."
    if change.identical:
        return "No change from the baseline: the predictions are identical."
    if not change.tested:
        return f"Too few rows to tell a change from the baseline: {_drift(change.loss)}."
    if change.doubtful:
        risen = _drift(change.doubtful, False)
        doubt = "and these rows cannot tell whether that is chance"
        return f"Possibly worse than the baseline: {risen}, {doubt}."
    loss = change.loss
    if loss.slight and abs(loss.relative or 0) > DEFAULT_TOLERANCE:
        within = f"which is within the tolerance of {level_percent(change.tolerance)}"
        return f"Close enough to the baseline: {_drift(loss, False)}, {within}."
    kind = "real" if loss.slight and not _unruled_rise(change) else "clear"
    return f"No {kind} change from the baseline: {_drift(loss)}."


def _has_risen_far(change: ModelChange) -> bool:
    """Then to name only the group that proves it would make too little of it."""
    return change.verdict == "worse" and change.is_large_rise(change.loss.relative)


def _unruled_rise(change: ModelChange) -> float:
    """The largest rise in loss that the rows allow, if that is large."""
    loss = change.loss
    rise = (loss.high or 0) / loss.old if loss.old else 0
    return rise if change.is_large_rise(rise) else 0


def support(change: ModelChange) -> str:
    """What the headline leaves out."""
    is_led_by_the_loss = change.reasons[:1] == ("group",) and _has_risen_far(change)
    untold = change.reasons if is_led_by_the_loss else change.reasons[1:]
    said = [f"{_clause(reason, change)}." for reason in untold]
    if not change.metrics or change.identical:
        return sentence(*said)
    pairing, loss = change.pairing, change.loss
    if change.confined and "group" in change.reasons:
        several = len(change.losses) + len(change.gains) > 1
        place = "Outside the groups that lost or gained," if several else "Elsewhere"
        after = change.reasons.index("group") + is_led_by_the_loss
        said.insert(after, f"{place} the predictions are identical.")
    if pairing.missing_were_hard:
        said.append(
            "The missing rows were hard ones: the baseline missed them by "
            f"{number(pairing.missing_mae)} on average, against "
            f"{number(change.metric('mae').old)} for the rest."
        )
    tell_the_loss = {"manyfold", "wild", "rows", change.new.objective.loss}
    if change.reasons and tell_the_loss.isdisjoint(change.reasons) and not is_led_by_the_loss:
        overall = _drift(loss, excuse=not change.edited)
        is_part = pairing.by and (pairing.lost or pairing.dropped)
        said.append(f"{'On the rows that remain' if is_part else 'Overall'}, {overall}.")
    if change.floored:
        said.append(
            f"Deviance has no value for {counted(change.floored, 'new prediction')} of zero or "
            f"less, so {agree(change.floored, 'it counts', 'they count')} as just above zero."
        )
    if change.verdict == "same" and (rise := _unruled_rise(change)):
        said.append(f"These rows cannot rule out a rise of up to {percent(rise)}.")
    return sentence(*said)


def _clause(reason: Reason, change: ModelChange) -> str:
    match reason:
        case "revised" | "lost" | "dropped":
            return _fault(reason, change.pairing)
        case "reweighted":
            return "the weights changed, and by the baseline's weights the new model is worse"
        case "manyfold":
            return f"{_drift(change.loss, False)}, too far to pass even without proof"
        case "calibration":
            ratio = change.metric("ratio")
            if ratio.old is None:
                return f"{_totals(ratio.new)}, where the baseline's totalled zero or less"
            before = f", against {times(ratio.old)} before" if ratio.new else ""
            return _totals(ratio.new) + before
        case "rows":
            is_worse = change.verdict == "worse"
            link = "and" if ((change.loss.change or 0) > 0) == is_worse else "though"
            grew = "grew" if is_worse else "shrank"
            return f"the typical miss {grew}, {link} {_drift(change.loss, False)}"
        case "wild" if change.wild:
            is_told = change.loss.verdict == change.verdict or "rows" in change.reasons
            return _wild(change.wild) + ("" if is_told else f"; {_drift(change.loss, False)}")
        case "edited" if edited := change.edited:
            place = f" ({_place(edited.slice, edited.spans, _BASELINES)})" if edited.slice else ""
            loss = metrics.name(change.new.objective.loss, True)
            return (
                f"only {counted(edited.rows, 'prediction')} changed{place}, "
                f"and there {loss} {_went(edited.old, edited.new)}"
            )
        case "group":
            return f"{where(_leading_group(change))}, {_moved(_leading_group(change))}"
        case "intervals":
            return bound(next(each for each in change.bounds if each.verdict == change.verdict))
        case _:
            return ("on leave-one-out errors, " if change.left_out else "") + _drift(change.loss)


def _fault(reason: Reason, p: Pairing) -> str:
    """What is wrong with the test set itself."""
    place = f", {_place(p.missing_where, p.missing_spans, _BASELINES)}" if p.missing_where else ""
    if reason == "revised":
        how = "moved towards the new prediction" if p.by else "equals the prediction"
        return f"in {counted(p.flattered, 'row')} the actual {how}"
    if reason == "lost" and p.by:
        rows, has = counted(p.lost, "row"), agree(p.lost, "has", "have")
        return f"{rows} that the baseline predicted {has} no prediction{place}"
    if reason == "lost":
        now = f"{count(p.lost)} of {counted(p.lost + p.new_rows, 'row')}"
        before = f"{count(p.old_unpredicted)} of {count(p.old_unpredicted + p.old_rows)}"
        return f"{now} have no prediction, against {before} before"
    if p.by:
        rows, are = counted(p.dropped, "row"), agree(p.dropped, "is", "are")
        return f"{rows} that the baseline scored {are} missing{place}"
    return f"most rows are gone, leaving {count(p.new_rows)} of {count(p.old_rows)}"


def _wild(wild: WildRows) -> str:
    n = len(wild.rows)
    size, are = agree(n, "", "up to ") + rough(wild.largest), agree(n, "is", "are")
    if wild.verdict == "worse":
        return f"{row_list(wild.rows)} {are} missed wildly, by {size}"
    return f"{count(n)} wild {agree(n, 'miss', 'misses')} of {size} {are} gone"


def _totals(ratio: float | None) -> str:
    if ratio is None:
        return "its predictions total zero or less"
    return f"the actuals total {times(ratio)} the predictions"


def bound(change: BoundChange) -> str:
    name = f"the {claim(change.kind, change.level)}"
    if change.new is None:
        return f"{name} is no longer in the file"
    if change.lost:
        return f"{name} is missing in {counted(change.lost, 'row')}"
    is_interval = change.kind == "interval"
    holds, score = ("holds", "interval score") if is_interval else ("lies above", "pinball loss")
    return (
        f"{name} {holds} {percent(change.new_coverage)} of the actuals against "
        f"{percent(change.old_coverage)} before, and its {score} {_went(change.old, change.new)}"
    )


def _leading_group(change: ModelChange) -> GroupChange:
    groups = change.losses if change.verdict == "worse" else change.gains
    return next((group for group in groups if group.stands_out), groups[0])


def where(group: GroupChange, bare: bool = False) -> str:
    return _place(group.slice, group.spans, _PREDICTIONS[group.predictor], bare)


def _among_rivals(group: GroupChange) -> str:
    return _place(group.slice, group.spans, _RIVALS[group.predictor])


def _place(rows: Slice, spans: Sequence[float], prediction: str, bare: bool = False) -> str:
    """With two models in view, "the prediction" would not say whose."""
    conditions = tuple(
        replace(c, along=Along("number", prediction)) if c.along.role == "prediction" else c
        for c in rows.conditions
    )
    extents = {c.along.column: span for c, span in zip(conditions, spans, strict=True)}
    return places.where(Slice(conditions), extents, bare)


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
        said += f", which {_excuse(metric)}"
    return f"{metrics.name(metric.name, True)} {said}"


def _excuse(metric: MetricChange) -> str:
    if metric.slight:
        return "is within the tolerance"
    return "is too uncertain to count" if metric.is_one_sided else "could be chance"


def pairing(change: ModelChange) -> str:
    p = change.pairing
    if p.by and not p.new_rows:
        return "No row has a prediction in both."
    said = list(_paired(p) if p.by else _unpaired(p))
    if change.left_out:
        said.append("A fit to these very rows is judged by its leave-one-out errors.")
    if change.correlated:
        said.append("Neighbouring rows move together, which the intervals allow for.")
    return sentence(*said)


def _paired(p: Pairing) -> Iterator[str]:
    basis = {"position": ["position"], "values": ["the actual value"]}.get(p.by or "", [])
    yield f"{counted(p.new_rows, 'row')} paired by {listed([*basis, *map(short, p.keys)])}."
    if p.added:
        rows, are = counted(p.added, "more row"), agree(p.added, "is", "are")
        yield f"{rows} with no baseline prediction {are} not compared."
    if p.revised:
        rows = counted(p.revised, "row")
        yield f"The actual value changed in {rows}; both models are held to the new one."


def _unpaired(p: Pairing) -> Iterator[str]:
    yield (
        "The two files do not hold the same test rows, so they are compared unpaired: "
        f"{counted(p.new_rows, 'row')} against the baseline's {count(p.old_rows)}. "
        "That shows only larger changes, and assumes that both sets were drawn alike."
    )
    if p.easier:
        yield "The new actuals vary clearly less, so these rows may simply be easier."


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
    remark = remarks.get(entry.reported_for, "") if entry.status == "unchanged" else ""
    return findings.kind(entry.finding) + remark


def contrast(change: ModelChange) -> str:
    """Against the best model of the same file."""
    rival = short(change.old.name) if len(change.old.name) <= LONGEST_RIVAL else "the best"
    if not change.metrics:
        return f"It shares no row with {rival}."
    if change.identical:
        return f"The same predictions as {rival}."
    opening, first = _OPENINGS[change.verdict], change.reasons[0] if change.reasons else None
    loss = _against(change.loss, change.loss.name)
    if first == "group" and not _has_risen_far(change):
        group = _leading_group(change)
        said = f"{opening} {rival} {_among_rivals(group)}: {_against(group, group.metric)}."
    elif first == "calibration":
        said = f"{opening} {rival}: {_totals(change.metric('ratio').new)}."
    elif first:
        said = f"{opening} {rival}: {loss}."
    elif change.doubtful and change.tested:
        said = f"Possibly worse than {rival}: {loss}, which these rows cannot prove."
    elif change.loss.slight:
        said = f"Within {level_percent(change.tolerance)} of {rival}: {loss}."
    else:
        same = "No clear difference from" if change.tested else "Too few rows to tell it from"
        said = f"{same} {rival}: {loss}."
    if change.verdict == "worse" and change.gains:
        said += f" But it does better {_among_rivals(change.gains[0])}."
    return said


def _against(pair: MetricChange | GroupChange, name: str) -> str:
    old, new = _told_apart(pair.old, pair.new)
    return f"{metrics.name(name, True)} {new} against {old}"


def _told_apart(old: float | None, new: float | None) -> tuple[str, str]:
    """With a digit or two more than usual, if that shows a difference."""
    texts = [(number(old, digits), number(new, digits)) for digits in (3, 4, 5)]
    return next((pair for pair in texts if pair[0] != pair[1]), texts[0])


def winner(ranking: Ranking) -> str:
    best, loss = ranking.models[0], ranking.losses[0]
    said = f"{short(best.name)} has the lowest {metrics.name(ranking.metric, True)}, {number(loss)}"
    pairs = zip(ranking.models, ranking.losses, strict=True)
    if any(own is not None and own < (loss or 0) for m, own in pairs if m in ranking.demoted):
        said += f", of those whose total is within a factor of {FAR_OFF:g} of the actuals'"
    close = [change for change in ranking.contrasts if change.verdict != "worse" and change.metrics]
    ties = []
    for slight in (True, False):
        if alike := [c for c in close if c.loss.slight == slight]:
            names = listed([short(change.new.name) for change in alike], limit=3)
            within = f"within {level_percent(alike[0].tolerance)} of it"
            ties.append(
                f"{names} {agree(len(alike), 'is', 'are')} "
                + (within if slight else "not clearly worse")
            )
    said += f", but {', and '.join(ties)}" if ties else ""
    return f"Of {len(ranking.models)} models, {said}."


def overview(rankings: tuple[Ranking, ...], models: int, targets: int) -> str:
    if len(rankings) == 1 and len(rankings[0].models) == models:
        return winner(rankings[0])
    return f"{models} sets of predictions, for {counted(targets, 'target')}."


def gaps(ranking: Ranking) -> str:
    pairs = zip(ranking.models, ranking.gaps, strict=True)
    lacking = [f"{short(model.name)} lacks {counted(gap, 'row')}" for model, gap in pairs if gap]
    shared = counted(ranking.shared_rows, "row")
    return f"Ranked on the {shared} that they share: {listed(lacking, limit=3)}." if lacking else ""
