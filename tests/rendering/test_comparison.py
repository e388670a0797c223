import re

import numpy as np
import pandas as pd
import pytest

from residlab import load_sample
from residlab.rendering.html import render_html
from residlab.rendering.phrases.comparison import verdict
from residlab.rendering.terminal import render_text
from tests.comparisons import examine, world


def comparison_lines(diagnosis):
    return [line.strip() for line in render_text(diagnosis).split("\n\n")[0].splitlines()]


def missing_by(sizes):
    """400 rows in four zones, whose misses have these sizes and alternate in sign."""
    row = np.arange(400)
    actual = np.random.default_rng(0).uniform(100, 200, 400)
    miss = np.array(sizes)[row % 4] * (-1) ** (row // 4)
    zones = np.array(list("ABCD"))[row % 4]
    return pd.DataFrame({"id": row, "zone": zones, "actual": actual, "predicted": actual - miss})


@pytest.mark.parametrize(
    ("new", "sentence"),
    [
        (missing_by([4] * 4), "No change from the baseline: the predictions are identical."),
        (
            missing_by([4.04] * 4),
            "No real change from the baseline: RMSE rose 1%, from 4.00 to 4.04, "
            "which is within the tolerance.",
        ),
        (missing_by([5] * 4), "Worse than the baseline: RMSE rose 25%, from 4.00 to 5.00."),
        (missing_by([3] * 4), "Better than the baseline: RMSE fell 25%, from 4.00 to 3.00."),
        (
            missing_by([1, 1, 6, 1]),
            "Worse than the baseline where zone is C: RMSE rose from 4.00 to 6.00 there.",
        ),
        (
            missing_by([4] * 4).query("zone != 'B'"),
            "Worse than the baseline: 100 rows that the baseline scored are missing, "
            "where zone is B.",
        ),
        (
            missing_by([4] * 4).eval("actual = predicted"),
            "Not a fair test against the baseline: "
            "in 400 rows the actual moved towards the new prediction.",
        ),
        (
            missing_by([4] * 4)[1:],
            "Worse than the baseline: 1 row that the baseline scored is missing.",
        ),
    ],
)
def test_the_verdict_says_why(new, sentence):
    assert verdict(examine(new, missing_by([4] * 4)).comparison) == sentence


def test_a_rise_within_a_wide_tolerance_is_not_called_no_change():
    comparison = examine(missing_by([5] * 4), missing_by([4] * 4), tolerance=0.3).comparison
    assert verdict(comparison) == (
        "Close enough to the baseline: RMSE rose 25%, from 4.00 to 5.00, "
        "which is within the tolerance of 30%."
    )


def test_a_large_rise_without_proof_is_not_called_no_change():
    old = missing_by([4] * 4)[:12]
    new = old.assign(predicted=old.predicted - np.append([8, 0, 8], np.zeros(9)))
    assert verdict(examine(new, old).comparison) == (
        "Possibly worse than the baseline: RMSE rose 53%, from 4.00 to 6.11, "
        "and these rows cannot tell whether that is chance."
    )


def test_the_cause_is_named_and_the_other_rows_cleared():
    lines = comparison_lines(examine(missing_by([4, 4, 12, 4]), missing_by([4] * 4)))
    assert lines[1] == (
        "Where zone is C, RMSE rose from 4.00 to 12.0. Elsewhere the predictions are identical."
    )


def test_a_range_of_the_prediction_says_whose_it_is():
    old = world().model()
    capped = old.assign(predicted=old.predicted.clip(upper=80))
    assert "Where the baseline's prediction is" in comparison_lines(examine(capped, old))[1]


def test_a_sure_but_slight_difference_in_a_ranking_is_not_called_unclear():
    table = missing_by([4] * 4).rename(columns={"predicted": "pred_a"})
    assert comparison_lines(examine(table.assign(pred_b=missing_by([4.002] * 4).predicted))) == [
        "Of 2 models, pred_a has the lowest RMSE, 4.00, but pred_b is within 1.5% of it.",
        "pred_b: Within 1.5% of pred_a: RMSE 4.002 against 4.000.",
    ]


def test_a_long_name_is_not_repeated_for_each_rival():
    table = missing_by([4] * 4).rename(columns={"predicted": "pred_" + "boosted" * 5})
    lines = comparison_lines(examine(table.assign(pred_b=missing_by([5] * 4).predicted)))
    assert lines[1] == "pred_b: Worse than the best: RMSE 5.00 against 4.00."


def test_different_test_sets_are_said_to_be():
    w = world()
    assert "unpaired" in comparison_lines(examine(w.fresh().model(), w.model()))[-1]


def test_models_of_one_file_get_a_line_each():
    table = missing_by([4] * 4).rename(columns={"predicted": "pred_a"})
    assert comparison_lines(examine(table.assign(pred_b=missing_by([5, 5, 5, 2]).predicted))) == [
        "Of 2 models, pred_a has the lowest RMSE, 4.00.",
        "pred_b: Worse than pred_a: RMSE 4.44 against 4.00. But it does better where zone is D.",
    ]


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_shows_labels_as_text_and_both_plots_on_the_same_axes(open_page, width):
    label = "<img src=x>" + "W" * 25
    w = world()
    w.rows["depot"] = w.rows.depot.replace("Elm", label)
    old, new = w.broken(w.rows.depot == label, 5)
    page = open_page(render_html(examine(new, old)), width)
    assert re.match("Worse than the baseline", page.locator("h1").inner_text())
    assert label in page.locator("table.changes").last.inner_text()
    for axis in ("x", "y"):
        both = page.locator(f"#comparison .{axis}-ticks").all()
        before, after = (ticks.inner_html() for ticks in both)
        assert before == after
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_broken_group_leads_when_the_overall_metrics_cancel_out():
    old = load_sample("delivery")
    shift = 4 * (old.zone == "A") + 7 * ((old.zone == "C") & (old.weather == "rain"))
    diagnosis = examine(old.assign(predicted_minutes=old.predicted_minutes + shift), old)
    headline, detail, *_ = comparison_lines(diagnosis)
    assert headline.startswith("Worse than the baseline where zone is A")
    assert "the predictions are identical. Overall, RMSE fell" in detail
