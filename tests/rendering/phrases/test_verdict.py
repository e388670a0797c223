import re
from dataclasses import replace

import pytest

from residlab.analysis.checks.base import Outcome
from residlab.rendering.numbers import percent
from residlab.rendering.phrases import checks, findings, notices
from residlab.rendering.phrases.verdict import headline, rest_of_headroom, verdict
from tests.rendering.cases import (
    FLAWS,
    claims,
    diagnose,
    diagnosis_of,
    flawed,
    found_in,
    healthy,
    model_of,
)


def test_verdicts_without_findings_claim_no_more_than_was_checked():
    assert "plain noise" in verdict(diagnose(healthy()).models[0])
    assert "only a strong one" in verdict(diagnose(healthy(40)).models[0])
    assert "not checked" in verdict(model_of([1, 2, 4], [1.2, 2.5, 3.9]))
    assert "copy of the target" in verdict(model_of(range(60), range(60)))
    assert "no better than always guessing" in verdict(model_of([1, 2, 6], [3, 3, 3]))
    assert "worse than always guessing" in verdict(model_of([1, 2, 3], [3, 2, 0]))


def test_a_verdict_names_each_subject_once_and_gives_a_known_unit():
    frame, model = found_in("u", "log")
    assert verdict(model).count("ts misses") == 1
    frame = flawed("group").rename(columns={"actual": "actual_minutes"})
    text = verdict(diagnose(frame, "actual_minutes").models[0])
    assert text.count(" minutes") == 2


def sentences(text):
    return re.split(r"(?<=\.) (?=[A-Z])", text)


@pytest.mark.parametrize("name", FLAWS)
def test_a_verdict_is_two_or_three_sentences(name):
    assert 2 <= len(sentences(verdict(diagnosis_of(name).models[0]))) <= 3


def test_many_findings_do_not_lengthen_the_verdict():
    _, model = found_in("u", "log", "pair", "since", "range")
    assert len(model.findings) > 3
    assert re.search(r"\(\d more findings? below\)\.$", headline(model))
    assert len(headline(model)) < 200


def test_a_mix_up_leads_the_verdict():
    frame = healthy()
    model = model_of(frame.actual * 1000, frame.predicted)
    assert verdict(model).startswith("The actual and predicted values look to be on different")
    assert "actual are about 1,000 times" in notices.detail(model.notices[0], model)


def test_a_curve_has_the_same_column_in_its_title_and_in_the_verdict():
    model = diagnosis_of("u").models[0]
    curve = replace(model.findings[0], columns=("speed",))
    model = replace(model, assessment=replace(model.assessment, headline=(curve,)))
    assert findings.title(curve, model).endswith("along speed")
    assert headline(model).endswith("along speed.")


def test_long_streaks_are_not_called_healthy():
    outcomes = [Outcome(p, "not_checked", "correlated") for p in ("curve", "fan", "drift")]
    model = replace(diagnose(healthy()).models[0], checks=(*outcomes, Outcome("outliers", "fine")))
    assert "long streaks" in verdict(model)
    assert checks.nothing(model) == "not all checked"


def test_groups_that_are_off_both_ways_are_given_their_sizes():
    said = verdict(diagnosis_of("groups").models[0])
    assert re.search(r"from (2.9|3.[01]) too high to (2.9|3.[01]) too low, depending on zone", said)


def test_headroom_is_told_with_the_findings_part_in_it():
    model = diagnosis_of("group").models[0]
    said = f"About {percent(model.headroom.gain)} of the error can be removed with these columns"
    assert verdict(model).endswith(f"{said}; the findings account for nearly all of that.")
    assert verdict(diagnose(healthy()).models[0]).endswith(
        "Nothing more to gain from these columns."
    )


@pytest.mark.parametrize(
    ("sources", "said"),
    [
        ((("age", "zone"),), "in age × zone. Try a boosted-tree model that sees age and zone."),
        (((None,), ("age",)), "the prediction and age. Try a boosted-tree model that sees age."),
        (((None,),), "in the prediction. Recalibrate"),
        ((("date",),), "in date. Give the model the season"),
    ],
)
def test_headroom_without_findings_is_not_noise_and_has_a_fitting_remedy(sources, said):
    model = diagnose(healthy()).models[0]
    model = replace(model, headroom=replace(model.headroom, gain=0.2, sources=sources))
    assert "plain noise" not in verdict(model) and "About 20%" in verdict(model)
    assert said in rest_of_headroom(model)


def test_a_quantile_model_is_judged_by_the_share_below():
    frame = healthy().assign(predicted=lambda df: df.predicted + 1.28)
    said = verdict(diagnose(frame, objective="quantile:0.9").models[0])
    below = percent((frame.actual <= frame.predicted).mean())
    assert said.startswith(f"Aims at the 90% quantile, and lies above {below} of the actuals.")


def test_a_shared_verb_is_said_once():
    assert verdict(found_in("group", "since")[1]).count("guesses") == 1


def test_long_streaks_do_not_hide_a_possible_finding():
    model = diagnosis_of("offset").models[0]
    model = replace(
        model,
        checks=(Outcome("curve", "not_checked", "correlated"),),
        assessment=replace(
            model.assessment, headline=(replace(model.findings[0], confidence="possible"),)
        ),
    )
    assert re.search(r"long streaks.* signs that it guesses 2.0 too low", verdict(model))


def test_a_sparse_target_is_judged_by_its_total_and_zero_is_not_praised():
    frame = claims()
    above = percent(frame.actual.sum() / frame.predicted.sum() - 1)
    said = verdict(diagnose(frame).models[0])
    assert said.startswith(f"Most actuals are zero, and their total is {above} above")
    assert verdict(model_of(frame.actual, 0)).startswith("Predicts nothing in total")


def test_a_drift_in_row_order_is_not_sent_to_recalibration():
    frame = healthy()
    said = verdict(model_of(frame.actual + frame.index / 300 - 2.5, frame.predicted))
    assert "row order" in said and "can be removed" in said and "calibrat" not in said
