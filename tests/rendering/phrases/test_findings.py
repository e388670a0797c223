import re
from dataclasses import replace

import pandas as pd
import pytest

import residlab
from residlab.options import Options
from residlab.rendering.numbers import number, times
from residlab.rendering.phrases import findings
from residlab.rendering.phrases.verdict import verdict
from tests.rendering.cases import (
    FLAWS,
    backtest,
    claims,
    diagnose,
    diagnosis_of,
    flawed,
    found_in,
    healthy,
)


@pytest.mark.parametrize("name", FLAWS)
def test_a_finding_is_located_in_words(name):
    model = diagnosis_of(name).models[0]
    finding = model.findings[0]
    _, pattern, words = FLAWS[name]
    assert finding.pattern == pattern
    assert words in f"{findings.title(finding, model)} {findings.detail(finding, model)}"
    for text in (
        verdict(model),
        findings.detail(finding, model),
        findings.advice(finding, model),
    ):
        assert text[0].isupper() and text.endswith(".")
        assert not any(fault in text for fault in (" ,", " .", "..", "None", "delet", "drop"))


def test_gain_is_shown_as_the_rmse_it_would_leave():
    model = diagnosis_of("group").models[0]
    model = replace(model, metrics=replace(model.metrics, values={"rmse": 3.86}))
    shown = [findings.gain(replace(model.findings[0], gain=g), model) for g in (0.2, 0.02, 0, None)]
    assert shown == ["RMSE 3.86 → about 3.1", "RMSE 3.86 → about 3.78", "RMSE barely changes", ""]


def test_a_gain_that_outliers_hide_says_so():
    _, model = found_in("sentinel", "group")
    assert findings.gain(model.findings[1], model).endswith("the outliers dominate it")


def test_a_groups_card_quotes_what_its_rows_hold():
    frame, model = flawed("group"), diagnosis_of("group").models[0]
    misses = (frame.actual - frame.predicted)[frame.zone == "C"]
    said = f"{misses.mean():.1f} too low where zone is C ({len(misses)} rows,"
    assert said in findings.detail(model.findings[0], model)


def test_counts_are_told_as_totals():
    frame = claims()
    model, young = diagnose(frame).models[0], frame[frame.age < 26].sum()
    (drift,) = (f for f in model.findings if f.pattern == "drift")
    totals = f"{number(young.actual)} against {number(young.predicted)} predicted where age is 25"
    assert totals in findings.detail(drift, model)
    assert f"{times(young.actual / young.predicted)} the predictions where age" in verdict(model)
    assert "total comes right" in findings.terms(drift, model)


def test_a_curve_is_sent_to_splines_before_squares():
    model = diagnosis_of("arch").models[0]
    advice = findings.advice(model.findings[0], model)
    assert advice.index("spline") < advice.index("square")


def test_a_transform_comes_with_its_way_back():
    model = diagnosis_of("log").models[0]
    advice = findings.advice(model.findings[0], model)
    assert "harms intervals, not the predictions" in advice
    assert "on the way back" in advice and "power" not in advice
    assert "--objective gamma" in advice
    declared = replace(model, objective=Options.of(objective="gamma").objective)
    assert "--objective" not in findings.advice(model.findings[0], declared)


def test_a_fan_of_rates_is_sent_to_the_poisson_objective():
    model = diagnose(residlab.load_sample("claims")).models[0]
    (fan,) = (f for f in model.findings if f.pattern == "fan")
    assert "--objective poisson" in findings.advice(fan, model)


def test_a_pinch_is_placed_where_the_misses_are_smallest():
    frame = healthy()
    frame["actual"] += (frame.actual - frame.predicted) * abs(frame.predicted - 45) / 4
    model = diagnose(frame).models[0]
    title = findings.title(model.findings[0], model)
    assert re.fullmatch(r"Misses are smallest at predictions near 4[2-8](\.\d)?", title)


def test_a_gain_across_series_is_called_scaled():
    model = diagnose(backtest()).models[0]
    assert findings.gain(model.findings[0], model).startswith("Scaled RMSE about")


def test_a_card_says_when_its_figures_are_of_the_shortest_horizon():
    first = backtest(series=1, windows=20)
    first["Model"] -= 6 * (first.ds.dt.month == 7)
    windows = [first.assign(cutoff=first.ds - pd.DateOffset(months=h)) for h in (1, 2, 3)]
    model = diagnose(pd.concat(windows, ignore_index=True)).models[0]
    said = findings.detail(model.findings[0], model)
    assert "in July (10 rows" in said and said.endswith("the 120 forecasts of shortest horizon.")
