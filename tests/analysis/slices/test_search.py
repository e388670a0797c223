import numpy as np
import pytest

from residlab.analysis.slices.bins import column_bins
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.search import SliceSearch
from residlab.analysis.stats.dependence import Neighbours
from residlab.table import Column, Predictions

ROWS = 2_000


@pytest.fixture
def rows(rng):
    features = (
        Column("zone", "category", rng.integers(8, size=ROWS), list("abcdefgh")),
        Column("size", "number", rng.uniform(0, 10, ROWS)),
        Column("idle", "number", rng.normal(size=ROWS)),
    )
    return Predictions(*rng.normal(size=(2, ROWS)), features)


def best(rows, values, weights=None):
    axes = [axis for column in rows.features for axis in column_bins(column, rows, column)]
    score = Score(values, np.ones(ROWS) if weights is None else weights)
    return next(SliceSearch(axes, Neighbours(rows)).find([score]), None)


FORMS = {
    "line": lambda zone, size: size / 4,
    "bend": lambda zone, size: (size - 5) ** 2 / 8,
    "range": lambda zone, size: 2.0 * ((size > 3) & (size < 4.5)),
    "levels": lambda zone, size: 1.5 * (zone == 2),
    "groups": lambda zone, size: zone / 2,
    "pair": lambda zone, size: 3.0 * ((zone == 2) & (size > 6)),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_score_gives_up_its_form(rng, rows, form):
    truth = FORMS[form](*(column.values for column in rows.features[:2]))
    found = best(rows, rng.normal(truth))
    assert found.form == form
    assert np.corrcoef(found.fit, truth)[0, 1] > 0.98


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=ROWS),
        lambda rng: rng.exponential(size=ROWS),
        lambda rng: 1.0 * (rng.random(ROWS) < 0.05),
    ],
    ids=["normal", "skewed", "rare events"],
)
def test_noise_alone_seldom_gives_an_effect(rng, rows, draw):
    assert sum(best(rows, draw(rng)) is not None for _ in range(100)) <= 3


def test_rows_without_weight_have_no_say(rng, rows):
    inside = rows.features[0].values == 2
    assert best(rows, rng.normal(9 * inside), 1.0 * ~inside) is None
