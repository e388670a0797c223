import numpy as np
import pandas as pd
import pytest

from residlab.analysis.views.plots import SAMPLE_ROWS
from tests.analysis.results import frame_of, read


def views_of(residual, predicted=None):
    predicted = np.arange(len(residual)) % 1000.0 if predicted is None else predicted
    return read(frame_of(predicted + residual, predicted)).views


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


REGIONS = {
    "group": lambda df: df.zone == "C",
    "number": lambda df: df.floor == 3,
    "range": lambda df: df.age >= 75,
    "pair": lambda df: (df.zone == "C") & (df.age >= 60),
    "missing": lambda df: df.income.isna(),
    "since": lambda df: df.date >= "2026-08-04",
    "weekday": lambda df: df.date.dt.day_of_week == 6,
    "hour": lambda df: df.date.dt.hour == 8,
}


@pytest.mark.parametrize("name", REGIONS)
def test_the_highlighted_rows_are_those_of_the_finding(rng, name):
    rows = 1_500
    frame = frame_of(
        rng.normal(size=rows),
        rng.uniform(20, 80, rows),
        zone=rng.choice(list("ABCDE"), rows),
        floor=rng.integers(0, 6, rows),
        age=rng.integers(18, 95, rows),
        income=np.where(rng.random(rows) < 0.15, np.nan, rng.normal(50, 9, rows)),
        date=pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 7_200, rows), "h"),
    )
    inside = REGIONS[name](frame)
    frame["actual"] += frame.predicted + 5 * inside
    marked = read(frame).views.marked
    assert sorted(marked.rows.x) == sorted(frame.predicted[inside])
    assert marked.drift.row_count == inside.sum()
    assert marked.rows.y.mean() == pytest.approx(marked.drift.shift)


def test_a_long_tail_does_not_squeeze_the_histogram():
    residual = np.random.default_rng(0).standard_t(2, 5000)
    view = views_of(residual).distribution
    assert view.counts.max() < 0.3 * len(residual)
    assert view.counts.sum() + view.beyond == len(residual)
