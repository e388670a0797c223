import math

import numpy as np
import pytest
from residlab.analysis.patterns.chance import chi2_log_tail, normal_log_tail, repetition, unskewed


@pytest.mark.parametrize(
    ("statistic", "df", "chance"),
    [
        (3.841, 1, 0.05),
        (10.828, 1, 0.001),
        (9.210, 2, 0.01),
        (20.515, 5, 0.001),
        (45.315, 20, 0.001),
    ],
)
def test_chi2_tail_matches_the_tables(statistic, df, chance):
    assert math.exp(chi2_log_tail(statistic, df)) == pytest.approx(chance, rel=0.12)


def test_normal_tail_is_continuous_where_it_would_underflow():
    assert normal_log_tail(30 - 1e-9) == pytest.approx(normal_log_tail(30), rel=1e-5)


def test_skew_discounts_only_its_long_side():
    assert unskewed(16, -0.5) == 16
    # The mean of 16 exponentials has skew 0.5, and 4 standard errors up is a normal's 3.2.
    assert math.sqrt(unskewed(16, 0.5)) == pytest.approx(3.2, abs=0.05)


def test_repetition_is_the_variance_inflation_of_an_autoregression(rng):
    noise = rng.normal(size=20_000)
    echoing = np.convolve(noise, 0.6 ** np.arange(50))[: len(noise)]
    level, in_order = np.ones(len(noise)), (slice(None),)
    assert repetition(level, echoing, in_order) == pytest.approx(1.6 / 0.4, rel=0.25)
    assert repetition(level, noise, in_order) == pytest.approx(1, abs=0.05)
    assert repetition(rng.normal(size=len(noise)), echoing, in_order) == pytest.approx(1, abs=0.1)
