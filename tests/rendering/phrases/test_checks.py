from typing import get_args

from residlab.analysis.checks.base import Obstacle, Outcome
from residlab.analysis.fit.screening import Reason
from residlab.rendering.phrases import checks
from tests.rendering.cases import (
    diagnose,
    diagnosis_of,
    healthy,
)


def test_every_reason_has_words_of_its_own():
    model, obstacles = diagnosis_of("group").models[0], get_args(Obstacle)
    said = {checks.reason(Outcome("fan", "not_checked", why, 20), model) for why in obstacles}
    assert len(said) == len(obstacles)
    assert set(checks.SET_ASIDE) == set(get_args(Reason))


def test_outliers_are_blamed_for_the_bias_that_they_cause():
    frame, fine = healthy(), Outcome("drift", "fine")
    assert "bias" not in checks.outcome(fine, diagnose(frame).models[0])
    frame.loc[:200:20, "actual"] = -9999
    assert "comes mostly from the outliers" in checks.outcome(fine, diagnose(frame[:200]).models[0])
