import numpy as np
import pytest

from benchmarks.families import autoregression
from tests.analysis.results import measured

NOISES = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "skewed": lambda rng, rows: rng.exponential(size=rows) - 1,
    "heavy": lambda rng, rows: rng.standard_t(5, rows),
}


def coverage(noise, rows, repeats=600):
    """How often each metric's interval holds the value that a million rows give."""
    rng = np.random.default_rng(0)

    def sample(rows):
        predicted = 60 + rng.gamma(3, 1.5, rows)
        return measured(predicted + noise(rng, rows), predicted)

    truth = sample(1_000_000)
    found = [each for _ in range(repeats) if (each := sample(rows).intervals)]
    assert len(found) > 0.95 * repeats
    return {
        name: np.mean([each[name].low <= truth[name] <= each[name].high for each in found])
        for name in truth.intervals
    }


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("rows", "least"), [(50, 0.90), (300, 0.925)])
def test_intervals_cover_the_truth(noise, rows, least):
    shares = coverage(NOISES[noise], rows)
    assert len(shares) == 10
    assert least <= min(shares.values()) <= max(shares.values()) <= 0.985, shares


def test_correlation_is_not_taken_for_evidence():
    shares = coverage(lambda rng, rows: 1.4 * autoregression(rng, rows, 0.7), 300)
    assert min(shares.values()) >= 0.925, shares


def test_too_few_independent_rows_give_no_intervals(rng):
    actual, predicted = rng.normal(size=(2, 50))
    assert measured(actual[:8], predicted[:8]).intervals
    assert not measured(actual[:7], predicted[:7]).intervals
    assert not measured(9 * predicted + np.sin(np.arange(50) / 10), 9 * predicted).intervals


@pytest.mark.parametrize(("days", "per_day", "shock"), [(30, 100, 0.3), (200, 5, 1), (12, 50, 0.5)])
def test_the_bias_allows_for_shocks_that_a_days_rows_share(rng, days, per_day, shock):
    def holds():
        day = rng.permutation(np.arange(days).repeat(per_day))
        predicted = rng.uniform(40, 80, len(day))
        actual = rng.normal(predicted + shock * rng.normal(size=days)[day])
        ends = measured(actual, predicted, day).intervals.get("bias")
        return ends is None or ends.low < 0 < ends.high

    assert 0.91 <= np.mean([holds() for _ in range(200)]) <= 0.99


SKEWED = {
    "log-normal": lambda rng, mean: mean * rng.lognormal(-0.5, 1, len(mean)),
    "claims": lambda rng, mean: rng.gamma(rng.poisson(mean / 10), 10),
    "close": lambda rng, mean: mean * rng.lognormal(0, 0.2, len(mean)),
}


@pytest.mark.parametrize("kind", SKEWED)
def test_r2_on_a_skewed_target_is_covered_and_about_as_wide_as_a_bootstraps(rng, kind):
    def sample(rows):
        mean = rng.lognormal(0, 0.5, rows)
        return SKEWED[kind](rng, mean), mean

    def bootstrap_width(actual, predicted):
        at = rng.integers(len(actual), size=(200, len(actual)))
        unexplained = ((actual - predicted)[at] ** 2).mean(axis=1) / actual[at].var(axis=1)
        return np.ptp(np.quantile(unexplained, [0.025, 0.975]))

    truth, samples = measured(*sample(1_000_000))["r2"], [sample(2_000) for _ in range(200)]
    ends = np.array([measured(*each).intervals["r2"] for each in samples])
    assert np.mean((ends[:, 0] < truth) & (truth < ends[:, 1])) >= 0.91
    widths = np.ptp(ends[:40], axis=1) / [bootstrap_width(*each) for each in samples[:40]]
    assert 0.9 < np.median(widths) < 1.5
    assert widths.max() < 3
