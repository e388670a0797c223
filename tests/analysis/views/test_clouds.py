import numpy as np
import pytest

from residlab.analysis.views.clouds import make_cloud, span_of


@pytest.mark.parametrize(("rows", "wild"), [(11, 1), (200, 3), (5000, 200)])
def test_sentinels_are_left_off_the_scale(rows, wild):
    values = np.random.default_rng(0).normal(size=rows)
    values[:wild] = -9999
    assert span_of(values) == (values[wild:].min(), values[wild:].max())


def test_a_natural_tail_stays_on_the_scale():
    values = np.random.default_rng(0).lognormal(size=5000)
    assert span_of(values) == (values.min(), values.max())


@pytest.mark.parametrize("seed", range(5))
def test_many_rows_become_few_dots_and_lone_rows_stay(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 50_000))
    x[7], y[7] = 3, -9
    cloud = make_cloud(x, y, 1000)
    assert len(cloud.x) <= 1000
    assert np.isin(cloud.x, x).all()
    assert list(cloud.shade[cloud.y == -9]) == [0]
    assert cloud.shade[np.argmin(np.hypot(cloud.x, cloud.y))] == cloud.shade.max()


def test_a_value_is_drawn_if_one_as_far_out_on_the_other_side_is():
    values = np.r_[np.linspace(-1, 1, 200), 4, 11, -9, -500]
    assert span_of(values) == (-9, 11)
