from dataclasses import replace
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest
from residlab.analysis.findings import Along, Check, Condition, Notice, SetAside

from residlab.rendering import wording
from residlab.rendering.environment import say
from tests.rendering.cases import FLAWS, HOSTILE, diagnose, diagnosis_of, flawed, healthy


def model_of(actual, predicted):
    return diagnose(pd.DataFrame({"actual": actual, "predicted": predicted})).models[0]


def notice_text(notice, model):
    return f"{say('notices.title', notice)}. {say('notices.detail', notice, model)}"


def run(code, frame):
    scope = {"df": frame, "print": lambda rows: None}
    exec(code, scope)
    return scope["df"]


@pytest.mark.parametrize("name", FLAWS)
def test_a_finding_is_located_in_words(name):
    model = diagnosis_of(name).models[0]
    finding = model.patterns.findings[0]
    _, pattern, words = FLAWS[name]
    assert finding.pattern == pattern
    assert words in f"{wording.title(finding, model)} {wording.detail(finding, model)}"
    for text in (
        wording.verdict(model),
        wording.detail(finding, model),
        wording.advice(finding, model),
    ):
        assert text[0].isupper() and text.endswith(".")
        assert not any(fault in text for fault in (" ,", " .", "..", "None", "delet", "drop"))


@pytest.mark.parametrize("name", FLAWS)
def test_following_the_snippet_removes_the_finding(name):
    model = diagnosis_of(name).models[0]
    finding = model.patterns.findings[0]
    frame = flawed(name)
    after = run(wording.snippet(finding, model), frame.copy())
    if "corrected" in after:
        frame["predicted"] = after.corrected
    elif "new_actual" in after:
        frame["actual"], frame["predicted"] = after.new_actual, after.new_predicted
    elif "spread" in after:
        frame["actual"] = frame.predicted + (frame.actual - frame.predicted) / after.spread
    else:
        frame = after
    left = diagnose(frame).models[0]
    assert left.rows_used >= model.rows_used - 4 * (name == "sentinel")
    assert finding.pattern not in [found.pattern for found in left.patterns.findings]


@pytest.mark.parametrize("name", ["arch", "log", "shrinks", "pair", "since", "trend", "decimals"])
def test_snippets_run_on_hostile_names_gaps_and_any_index(name):
    frame = flawed(name)
    frame.loc[[3, 9], "actual"] = np.nan
    frame.loc[11, "predicted"] = np.nan
    frame.loc[13, "date"] = pd.NaT
    frame.columns = [f"{column} {HOSTILE}\nimport os" for column in frame]
    frame.index = frame.index[::-1] * 3
    model = diagnose(frame, *frame.columns[:2]).models[0]
    code = wording.snippet(model.patterns.findings[0], model)
    assert "\x1b" not in code and "\nimport os" not in code
    assert not run(code, frame.copy()).equals(frame)


@pytest.mark.parametrize("name", ["u", "offset", "group", "wander", "shrinks"])
def test_a_correction_fitted_on_the_same_rows_says_so(name):
    model = diagnosis_of(name).models[0]
    assert "other rows" in wording.snippet(model.patterns.findings[0], model)


def test_gain_is_shown_as_the_rmse_it_would_leave():
    model = diagnosis_of("group").models[0]
    model = replace(model, metrics=replace(model.metrics, rmse=3.86))
    finding = model.patterns.findings[0]
    shown = [wording.gain(replace(finding, gain=gain), model) for gain in (0.2, 0.02, 0.0, None)]
    assert shown == ["RMSE 3.86 → about 3.1", "RMSE 3.86 → about 3.78", "RMSE stays near 3.86", ""]


def test_verdicts_without_findings_claim_no_more_than_was_checked():
    assert "plain noise" in wording.verdict(diagnose(healthy()).models[0])
    assert "only a strong one" in wording.verdict(diagnose(healthy(40)).models[0])
    assert "not checked" in wording.verdict(model_of([1, 2, 4], [1.2, 2.5, 3.9]))
    assert "copy of the target" in wording.verdict(model_of(range(60), range(60)))
    assert "no better than always guessing" in wording.verdict(model_of([1, 2, 6], [3, 3, 3]))
    assert "worse than always guessing" in wording.verdict(model_of([1, 2, 3], [3, 2, 0]))


def test_a_mix_up_leads_the_verdict():
    frame = healthy()
    model = model_of(frame.actual * 1000, frame.predicted)
    assert wording.verdict(model).startswith("The actual and predicted values look to be on diff")
    assert "actual are about 1,000 times" in notice_text(model.patterns.notices[0], model)


@pytest.mark.parametrize(
    ("notice", "words"),
    [
        (Notice("swapped"), "look swapped"),
        (Notice("factor", 0.01), "predicted are about 100 times those of actual"),
        (Notice("log_actual", np.e), "natural logarithm of predicted"),
        (Notice("log_predicted", 10.0), "base-10 logarithm of actual"),
        (Notice("correlated", 0.6, Along("date", "day")), "in order of day"),
        (Notice("correlated", 0.6, Along("row_order")), "in the file's order"),
    ],
)
def test_notices(notice, words):
    assert words in notice_text(notice, diagnosis_of("group").models[0])


@pytest.mark.parametrize(
    ("condition", "phrase"),
    [
        (Condition(Along("row_order"), low=1200, high=1400), "in rows 1,200 to 1,400"),
        (Condition(Along("time", "year"), high=1898), "where year is 1898 or earlier"),
        (Condition(Along("date", "day"), high=86400 * 365), "up to 1971-01-01"),
        (Condition(Along("weekday", "day"), ("6", "5")), "on Saturdays and Sundays"),
        (Condition(Along("category", "k"), ("NA",), missing=True), "where k is NA or missing"),
        (
            Condition(Along("category", "k"), tuple("abcdefg")),
            "where k is a, b, c, d or 3 other values",
        ),
        (Condition(Along("number", "n")), "where n is not missing"),
        (Condition(Along("number", "n"), low=0, high=0), "where n is 0"),
    ],
)
def test_conditions(condition, phrase):
    assert say("places.condition", condition, diagnosis_of("group").models[0]) == phrase


def test_every_reason_has_words_of_its_own():
    model = diagnosis_of("group").models[0]
    reasons = get_args(get_args(get_type_hints(Check)["reason"])[0])
    said = {say("checks.reason", Check("fan", "not_checked", reason), model) for reason in reasons}
    assert len(said) == len(reasons)
    assert all(say("checks.set_aside", r) for r in get_args(get_type_hints(SetAside)["reason"]))


def found_in(*names):
    frame = healthy()
    frame["actual"] += sum(FLAWS[name][0](frame) for name in names)
    return frame, diagnose(frame).models[0]


def test_a_verdict_names_each_subject_once_and_gives_a_known_unit():
    frame, model = found_in("u", "log")
    assert wording.verdict(model).count("ts misses") == 1
    assert wording.verdict(model).count("the prediction") == 1
    frame = flawed("group").rename(columns={"actual": "actual_minutes"})
    text = wording.verdict(diagnose(frame, "actual_minutes").models[0])
    assert text.count(" minutes") == 2


def test_a_curve_has_the_same_column_in_its_title_and_in_the_verdict():
    model = diagnosis_of("u").models[0]
    curve = replace(model.patterns.findings[0], columns=("speed",))
    model = replace(model, patterns=replace(model.patterns, findings=(curve,)))
    assert wording.title(curve, model).endswith("along speed")
    assert wording.verdict(model).endswith("along speed.")


def test_long_streaks_are_not_called_healthy():
    frame = healthy()
    model = model_of(frame.predicted + (frame.actual - frame.predicted).cumsum(), frame.predicted)
    checks = tuple(Check(p, "not_checked", "correlated") for p in ("curve", "fan", "drift"))
    checks += (Check("outliers", "fine"),)
    model = replace(model, patterns=replace(model.patterns, findings=(), checks=checks))
    assert "long streaks" in wording.verdict(model)
    assert say("checks.nothing", model) == "not all checked"


def test_outliers_are_blamed_for_the_bias_and_for_a_gain_that_does_not_show():
    model = diagnosis_of("sentinel").models[0]
    fine = Check("drift", "fine")
    assert "comes mostly from the outliers" in say("checks.outcome", fine, model)
    assert "bias" not in say("checks.outcome", fine, diagnose(healthy()).models[0])
    _, model = found_in("sentinel", "group")
    assert wording.gain(model.patterns.findings[1], model).endswith("the outliers dominate it")


@pytest.mark.parametrize("name", ["u", "tilt", "group", "offset", "wander"])
def test_outliers_do_not_steer_a_snippet(name):
    frame, model = found_in("sentinel", name)
    (finding,) = (f for f in model.patterns.findings if f.pattern != "outliers")
    frame["predicted"] = run(wording.snippet(finding, model), frame.copy()).corrected
    assert [f.pattern for f in diagnose(frame).models[0].patterns.findings] == ["outliers"]


DATE_FORMS = {
    "iso": lambda day: day,
    "day first": lambda day: day.dt.strftime("%d/%m/%Y"),
    "month first": lambda day: day.dt.strftime("%m/%d/%Y"),
    "digits": lambda day: day.dt.strftime("%Y%m%d"),
    "unix": lambda day: (day - pd.Timestamp("1970-01-01")).dt.days * 86_400,
    "spreadsheet": lambda day: (day - pd.Timestamp("1899-12-30")).dt.days,
}


@pytest.mark.parametrize("name", ["since", "trend", "weekday"])
@pytest.mark.parametrize("form", DATE_FORMS)
def test_snippets_work_on_dates_as_pandas_reads_them(tmp_path, name, form):
    frame, path = flawed(name), tmp_path / "model.csv"
    frame["date"] = DATE_FORMS[form](frame.date.dt.normalize()).drop(5)
    frame.to_csv(path, index=False)
    model = diagnose(path).models[0]
    after = run(wording.snippet(model.patterns.findings[0], model), pd.read_csv(path))
    assert (after.actual - after.corrected).std() < 1.05
