import numpy as np
import pandas as pd
import pytest

from tests.analysis.results import read


@pytest.fixture
def sound(rng):
    predicted = rng.lognormal(5, 0.4, 2_000)
    return predicted * rng.gamma(25, 1 / 25, 2_000), predicted


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda a, p: (a, p), []),
        (lambda a, p: (p, a), [("swapped", None)]),
        (lambda a, p: (a, np.log(p)), [("log_predicted", np.e)]),
        (lambda a, p: (np.log10(a), p), [("log_actual", 10)]),
        (lambda a, p: (a * 1_000, p), [("factor", 1_000)]),
        (lambda a, p: (a, p * 100), [("factor", 0.01)]),
        (lambda a, p: (a, p * 1.3), []),
        (lambda a, p: (a, p + 60), []),
    ],
)
def test_mix_ups(sound, spoil, expected):
    actual, predicted = spoil(*sound)
    notices = read(pd.DataFrame({"actual": actual, "predicted": predicted})).notices
    assert [(notice.code, notice.value) for notice in notices] == expected
