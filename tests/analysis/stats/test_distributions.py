import math

import pytest
from scipy import stats

from residlab.analysis.stats.distributions import log_tail, poisson_tail, t_quantile, unskewed


@pytest.mark.parametrize(
    ("statistic", "df", "chance"),
    [(3.841, 1, 0.05), (10.828, 1, 0.001), (9.210, 2, 0.01), (20.515, 5, 0.001), (19.511, 1, 1e-5)],
)
def test_the_chi_square_tail_matches_the_tables(statistic, df, chance):
    assert math.exp(log_tail(statistic, df)) == pytest.approx(chance, rel=1e-3)


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (2, 4.303), (10, 2.228), (math.inf, 1.96)])
def test_students_t_matches_the_tables(freedom, t):
    assert t_quantile(freedom) == pytest.approx(t, abs=1e-3)


def test_a_variance_from_few_rows_makes_it_the_f_test():
    assert math.exp(log_tail(3.0**2, 1, 7)) == pytest.approx(2 * stats.t.sf(3, 7))
    assert math.exp(log_tail(20, 4, 12)) == pytest.approx(stats.f.sf(5, 4, 12))


def test_tails_keep_their_order_where_they_would_underflow():
    tails = [log_tail(statistic, 1) for statistic in (0, 900, 1_300, 1_600, 10**6)]
    assert tails == sorted(set(tails), reverse=True)
    assert tails[-1] == pytest.approx(stats.norm.logsf(1_000), rel=1e-4)


def test_the_poisson_tail_includes_the_count_itself():
    assert poisson_tail(3, 0.4) == pytest.approx(stats.poisson.sf(2, 0.4))


def test_skew_discounts_only_its_long_side():
    assert unskewed(16, -0.5) == 16
    # The mean of 16 exponentials has skew 0.5, and 4 standard errors up is a normal's 3.2.
    assert math.sqrt(unskewed(16, 0.5)) == pytest.approx(3.2, abs=0.05)
