import numpy as np
import pytest

from residlab.analysis.views.trends import binned_trend


def test_bins_follow_the_mean_and_the_spread_and_ignore_rows_off_the_scale():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(10, 20, 50_000)
    residual = predicted - 15 + rng.normal(0, predicted / 5)
    residual[0] = 1e9
    band = binned_trend(predicted, residual, np.ones(50_000), (-30, 30))
    assert len(band.x) == 16
    assert band.mean == pytest.approx(band.x - 15, abs=0.25)
    assert band.sd == pytest.approx(band.x / 5, rel=0.05)


@pytest.mark.parametrize("predicted", [np.arange(8.0), np.ones(500)])
def test_no_band_without_two_full_bins(predicted):
    rows = len(predicted)
    assert binned_trend(predicted, np.cos(np.arange(rows)), np.ones(rows), (-1, 1)) is None
