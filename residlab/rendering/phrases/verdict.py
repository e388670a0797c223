"""The verdict: how far off a model is, in what way, and whether more work would pay."""

from collections.abc import Sequence
from itertools import pairwise

from residlab.analysis.checks.base import Finding
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.model import ModelResult
from residlab.rendering.escaping import short
from residlab.rendering.numbers import (
    count,
    counted,
    level_percent,
    listed,
    percent,
    rough,
    sentence,
    versus,
)
from residlab.rendering.phrases import checks, influence, metrics, notices, outliers
from residlab.rendering.phrases.findings import phrases
from residlab.rendering.phrases.places import part_labels
from residlab.rendering.units import unit

MOST_CLAUSES, MOST_CHARACTERS = 3, 150  # of the sentence that tells the findings
_STANDINGS = {
    "worse": ", and worse than always guessing the mean",
    "worse_in_rmse": ", yet its RMSE is worse than that of always guessing the mean",
    "no_better": ", no better than always guessing the mean",
    "little_better": ", little better than always guessing the mean",
}
_VERBS = ("guesses ", "are ", "follow a curve ")
_SHARES = (
    (0.15, "little"),
    (0.29, "a quarter"),
    (0.42, "a third"),
    (0.58, "half"),
    (0.71, "two thirds"),
    (0.85, "three quarters"),
    (2, "nearly all"),
)


def verdict(model: ModelResult) -> str:
    """In two or three sentences."""
    return sentence(headline(model), headroom(model))


def headline(model: ModelResult) -> str:
    if mix_up := next((notice for notice in model.notices if notice.is_mix_up), None):
        return (
            f"{notices.title(mix_up, model)}. Check that first, as it would explain the rest. "
            f"As they stand, they typically differ by {rough(model.metrics['medae'])}."
        )
    return sentence(_size(model), patterns(model))


def _size(model: ModelResult) -> str:
    m, units, judged = model.metrics, unit(model.actual), model.assessment
    if not m["worst_miss"]:
        return "Every prediction equals its actual value."
    said = f"typically off by {rough(m['medae'])}{units}"
    if (level := model.objective.quantile) not in (None, 0.5):
        said = (
            f"aims at the {level_percent(level or 0)} quantile, and lies above {percent(m.below)} "
            "of the actuals"
        )
    elif judged.is_sparse and "ratio" in m.values:
        said = f"most actuals are zero, and their total is {versus(m['ratio'])} the predicted one"
    elif judged.is_sparse and m.undefined.get("ratio") == "nothing_predicted":
        return "Predicts nothing in total, which looks accurate only because most actuals are zero."
    elif model.views.scaled and "wape" in m.values:
        said = f"off by {percent(m['wape'])} on average (WAPE)"
    elif not m["medae"]:
        said = f"exact on most rows but off by {rough(m['mae'])}{units} on average"
    if held_out := held_out_rows(model):
        said = f"on the {held_out} rows, {said}"
    elif model.influence:
        said = f"in-sample, {said}"
    return f"{said}{_standing(model)}."


def _standing(model: ModelResult) -> str:
    judged, bias = model.assessment, model.metrics["bias"]
    if model.forecast and (skill := model.forecast.skill):
        naive = short(skill.benchmark) if skill.benchmark else "naive"
        if not (skill.benchmark or skill.knows_cutoff):
            naive = "the one-step naive forecast"
        if skill.is_benchmark and not skill.benchmark:
            return "; this is the naive forecast"
        if skill.series > 1:
            joint = "; the model" if judged.is_sparse else ", and"
            return f"{joint} beats {naive} on {count(skill.beats)} of {count(skill.series)} series"
        return f", with an RMSE {versus(skill.ratio)} that of {naive}"
    if model.notice("no_better_than_naive"):
        return ", and little more than an echo of the last actual"
    if model.notice("overfit"):
        return ", far more than in training"
    if model.forecast or (judged.is_sparse and judged.standing in ("no_better", "little_better")):
        return ""
    if judged.lean_is_untold and judged.standing in ("better", "little_better"):
        return f", and {rough(abs(bias))} too {'low' if bias > 0 else 'high'} on average"
    return _STANDINGS.get(judged.standing, "")


def _clauses(findings: Sequence[Finding], model: ModelResult) -> str:
    subjects: dict[str, list[str]] = {}
    for finding in findings:
        subject, predicate = phrases(finding.pattern).clause(finding, model)
        if "the actuals" in subjects:  # after which "it" would point at nothing
            subject = "the model" if subject == "it" else subject.replace("its ", "the ", 1)
        subjects.setdefault(subject, []).append(predicate)
    parts = [f"{subject} {_joined(predicates)}" for subject, predicates in subjects.items()]
    return ("; " if len(parts) < len(findings) or parts[2:] else ", and ").join(parts)


def _joined(predicates: Sequence[str]) -> str:
    """A verb that one shares with the one before is not said again."""
    said = [predicates[0]]
    for before, predicate in pairwise(predicates):
        shared = next((verb for verb in _VERBS if before.startswith(verb)), "")
        said.append(predicate.removeprefix(shared))
    return ", and ".join(said)


def patterns(model: ModelResult) -> str:
    told = model.assessment.headline
    if told and told[0].is_clear:
        shown = told if len(told) <= MOST_CLAUSES else told[: MOST_CLAUSES - 1]
        while shown[1:] and len(_clauses(shown, model)) > MOST_CHARACTERS:
            shown = shown[:-1]
        more = (
            f" ({counted(len(told) - len(shown), 'more finding')} below)" if shown != told else ""
        )
        return sentence(f"{_clauses(shown, model)}{_steering(shown, model)}{more}.")
    unchecked = [check for check in model.checks if check.status == "not_checked"]
    reasons = {check.reason for check in unchecked}
    if model.influence and model.influence.rows:
        return sentence(f"{influence.clause(model.influence)}.")
    if [c.pattern for c in unchecked if c.reason == "correlated"] == ["coverage"] and not told:
        return _unproven_coverage(model)
    if "correlated" in reasons and told:
        return (
            "Its misses run in long streaks, which hide most patterns, but there are signs that "
            f"{_clauses(told[:1], model)}."
        )
    if "correlated" in reasons:
        return "Its misses run in such long streaks that no other pattern can be told from chance."
    if told:
        return (
            "No clear pattern, though there are signs that "
            f"{_clauses(told[:2], model)}{_caveat(model)}."
        )
    if not model.metrics["worst_miss"]:
        return "Check that the predictions are not a copy of the target."
    if len(unchecked) == len(model.checks):
        return f"Patterns were not checked: {checks.reason(unchecked[0], model)}."
    if "constant_prediction" in reasons:
        return "Every row has the same prediction."
    if unchecked:
        few = "rows" if "too_few_rows" in reasons else "distinct predictions"
        return (
            f"No pattern was found, but there are too few {few} to check for a "
            f"{listed((c.pattern for c in unchecked), 'or')}{_caveat(model)}."
        )
    if model.findings:
        return "No pattern shows in the misses, apart from a small group that costs little."
    return _no_findings(model)


def _unproven_coverage(model: ModelResult) -> str:
    streaks = "its misses run in such long streaks that"
    stated = [band for band in model.bands if band.level]
    if not stated:
        return f"No pattern was found, but {streaks} coverage cannot be judged."
    band = max(stated, key=lambda band: abs(band.coverage - (band.level or 0)))
    return (
        f"Its {level_percent(band.level or 0)} interval holds {percent(band.coverage)} of the "
        f"actuals, but {streaks} this could be chance."
    )


def _steering(shown: Sequence[Finding], model: ModelResult) -> str:
    """Rows that steer a fit may be what causes its findings, so they are always told."""
    is_told = any(isinstance(f, Outliers) and outliers.steers(f, model) for f in shown)
    if is_told or not (model.influence and model.influence.rows):
        return ""
    return f"; {influence.clause(model.influence)}"


def _caveat(model: ModelResult) -> str:
    return (
        f"; {model.rows_used} rows would reveal only a strong pattern"
        if model.assessment.has_few_rows
        else ""
    )


def _no_findings(model: ModelResult) -> str:
    judged = model.assessment
    if season := checks.missed_season(model):
        return f"Its misses repeat every {season} periods, so it lacks a season."
    if remark := next(filter(None, (notices.remark(notice) for notice in model.notices)), None):
        return f"No single pattern was found, but {remark}{_caveat(model)}."
    if judged.has_few_rows:
        return (
            f"No pattern shows in the misses, though {model.rows_used} rows would reveal only a "
            "strong one."
        )
    if model.headroom and model.headroom.is_noteworthy:
        return "No single pattern stands out, but the misses are not just noise."
    if judged.tail == "dominated" and not model.views.scaled and not judged.is_sparse:
        return "No pattern was found, but the misses have a long tail."
    if judged.lean_is_untold or judged.standing not in ("better", "little_better"):
        return "No pattern was found in the misses."
    return (
        "The misses look like plain noise: no "
        f"{listed((check.pattern for check in model.checks if check.pattern != 'coverage'), 'or')}."
    )


def headroom(model: ModelResult) -> str:
    room, told = model.headroom, model.assessment.headline
    if room is None or any(notice.is_mix_up for notice in model.notices):
        return ""
    if not room.is_noteworthy:
        if any(f.gain is not None and f.is_clear for f in told) or not model.screened.usable:
            return ""
        about = "For the predictions themselves, there is " if any(f.is_clear for f in told) else ""
        return sentence(f"{about}nothing more to gain from these columns.")
    error = _error(model) + (
        " at the shortest horizon" if model.rows_searched < model.rows_used else ""
    )
    source = "with these columns" if model.screened.usable else "by a correction"
    said = f"About {percent(room.gain)} of the {error} can be removed {source}"
    if not room.by_findings:
        return f"{said}."
    share = next(words for most, words in _SHARES if room.by_findings / room.gain < most)
    return f"{said}; the findings account for {share} of that."


def _error(model: ModelResult) -> str:
    loss = model.objective.loss
    return "error" if loss == "rmse" else metrics.name(loss, inside=True)


def rest_of_headroom(model: ModelResult) -> str:
    """Where the part that no finding accounts for lies, and how to get it."""
    room, time = model.headroom, model.roles.time
    if room is None or not room.has_rest:
        return ""
    names = (" × ".join(short(n) if n else "the prediction" for n in s) for s in room.sources)
    features = [short(name) for name in room.source_columns if not (time and name == time.name)]
    remedy = "Recalibrate the predictions with a curve."
    if time and time.name in room.sources[0]:
        remedy = "Give the model the season or a trend, or retrain it more often."
    elif features:
        remedy = f"Try a boosted-tree model that sees {listed(features)}."
    beyond = "Beyond the findings, another" if room.by_findings else "That"
    rest = percent(room.gain - room.by_findings)
    return f"{beyond} {rest} of the {_error(model)} lies mostly in {listed(names)}. {remedy}"


def held_out_rows(model: ModelResult) -> str:
    """The labels of the split that gives the verdict."""
    if model.splits is None:
        return ""
    labels = part_labels(model.splits.table.parts)
    names = [labels[part] for part in model.splits.held_out]
    is_word = all(name[:1].isalpha() and name.lower() not in ("true", "false") for name in names)
    return listed(map(short, names)) if is_word else "held-out"


def rows(model: ModelResult) -> str:
    said = counted(
        model.rows_used, f"{held_out} row" if (held_out := held_out_rows(model)) else "row"
    )
    if model.rows_used < model.rows_read:
        said += f" of {count(model.rows_read)}"
    if model.rows_unusable:
        said += f"; {count(model.rows_unusable)} left out for a missing or unusable value" + (
            " or a weight of 0" if model.roles.weight else ""
        )
    return said


def columns(model: ModelResult) -> str:
    parts = [f"Actual: {short(model.actual)}", f"Predicted: {short(model.predicted)}"]
    parts += [f"Weights: {short(model.roles.weight.name)}"] if model.roles.weight else []
    parts += [f"Objective: {model.objective}"] if model.objective.loss != "rmse" else []
    return " · ".join([*parts, rows(model)])
