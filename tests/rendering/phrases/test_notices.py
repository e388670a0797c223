import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from residlab.analysis.checks.notices import Code, Notice
from residlab.analysis.slices.slice import Along
from residlab.rendering.phrases import findings, notices
from residlab.rendering.phrases.verdict import verdict
from tests.rendering.cases import (
    diagnosis_of,
)


@pytest.mark.parametrize(
    ("notice", "said"),
    [
        (Notice("factor", 0.01), "predicted are about 100 times those of actual"),
        (Notice("log_actual", np.e), "natural logarithm of predicted"),
        (Notice("log_predicted", 10.0), "base-10 logarithm of actual"),
        (Notice("correlated", 0.6, Along("date", "day")), "in order of day"),
        (Notice("correlated", 0.6, Along("row_order")), "in the file's order"),
        (Notice("shifted", -1), "the row after"),
        (Notice("ceiling", 50, count=16), "16 rows have exactly 50"),
        (Notice("floor", 0, count=1), "1 prediction is below 0"),
        (Notice("concentrated", 0.6, count=1), "1 row of 1,500 holds 60%"),
        (Notice("overfit", 2.0), "is twice that on the training rows"),
        (Notice("crossed", count=3), "In 3 rows, a lower bound"),
    ],
)
def test_a_notice_gives_its_facts(notice, said):
    assert said in notices.detail(notice, diagnosis_of("group").models[0])


def test_every_notice_but_a_swap_is_shown_under_a_title_of_its_own():
    every = tuple(map(Notice, get_args(Code)))
    model = replace(diagnosis_of("group").models[0], notices=every)
    assert len({notices.title(n, model) for n in notices.shown(model)}) == len(every) - 1


def test_a_swap_is_one_cause_on_the_card_and_never_the_verdict():
    model = replace(diagnosis_of("tilt").models[0], notices=(Notice("swapped"),))
    assert "exchanging actual and predicted" in findings.advice(model.findings[0], model)
    assert not re.search("swap|exchang", verdict(model))
