import numpy as np
import pytest
from residlab.analysis.findings import Patterns

from residlab.analysis.views import SAMPLE_ROWS, make_views
from residlab.table import Predictions
from tests.rendering.cases import diagnosis_of


def views_of(residual, predicted=None):
    predicted = np.arange(len(residual)) % 1000.0 if predicted is None else predicted
    return make_views(Predictions(predicted + residual, predicted), Patterns((), ()))


@pytest.mark.parametrize("rows", [3, 1000, 3 * SAMPLE_ROWS])
def test_worst_rows_are_exact_and_always_plotted(rows):
    residual = np.random.default_rng(rows).standard_t(5, rows).round(1)
    views = views_of(residual, np.zeros(rows))
    expected = np.argsort(-np.abs(residual), kind="stable")[:10]
    assert [row.row - 1 for row in views.worst] == list(expected)
    assert residual.max() in views.distribution.quantiles
    assert views.residuals.rows.y.max() > 0.9 * residual.max()
    assert len(views.residuals.rows.x) <= 4000


def test_a_sample_keeps_the_distribution_true_into_the_tails():
    rows = 5 * SAMPLE_ROWS
    view = views_of(np.random.default_rng(0).normal(size=rows)).distribution
    assert view.counts.sum() + view.beyond == pytest.approx(rows, abs=1)
    assert np.abs(view.quantiles - view.scores)[np.abs(view.scores) < 4].max() < 0.15
    assert view.sd == pytest.approx(1, abs=0.02)


def test_whole_number_residuals_get_a_bar_each():
    view = views_of(np.repeat([-1.0, 0, 1, 2], [200, 500, 250, 50])).distribution
    assert list(view.counts) == [200, 500, 250, 50]


@pytest.mark.parametrize(
    "name", ["group", "number", "range", "pair", "missing", "since", "weekday", "hour"]
)
def test_the_highlighted_rows_are_those_of_the_finding(name):
    region = diagnosis_of(name).models[0].views.region
    assert len(region.rows.y) == region.drift.row_count
    assert region.rows.y.mean() == pytest.approx(region.drift.shift)


def test_a_long_tail_does_not_squeeze_the_histogram():
    residual = np.random.default_rng(0).standard_t(2, 5000)
    view = views_of(residual).distribution
    assert view.counts.max() < 0.3 * len(residual)
    assert view.counts.sum() + view.beyond == len(residual)
