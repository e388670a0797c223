import numpy as np
import pytest

import residlab
from residlab.teaching.quiz import ANSWERS, make_quiz


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 2027, 10**30])
def test_every_answer_is_what_a_report_says_of_its_plot(seed):
    quiz = make_quiz(seed)
    examples = [example for level in quiz.values() for example in level]
    for example in examples:
        report = residlab.diagnose(actual=example.fit.actual, predicted=example.fit.predicted)
        assert (list(report.findings["pattern"]) or ["healthy"]) == [example.answer]
        assert example.reach > max(
            np.abs(example.fit.residual).max(), *2 * example.model.views.trend.sd
        )
    answers = [example.answer for example in examples]
    assert all(2 <= answers.count(answer) <= 3 for answer in ANSWERS)
    subtle = [example.answer for example in quiz["subtle"]]
    assert "healthy" in subtle and "outliers" not in subtle


def test_seeds_differ_and_levels_get_harder():
    quizzes = [make_quiz(seed) for seed in range(6)]
    keys = {tuple(e.answer for level in quiz.values() for e in level) for quiz in quizzes}
    assert len(keys) == len(quizzes)

    def mean_gain(level):
        found = [f for quiz in quizzes for e in quiz[level] for f in e.model.findings]
        return np.mean([finding.gain for finding in found if finding.pattern in ("curve", "drift")])

    assert mean_gain("easy") > mean_gain("medium") > mean_gain("subtle")
