"""Files too large to search whole."""

import numpy as np
import pytest

from residlab.teaching.simulate import Simulation
from tests.analysis.results import read

ROWS = 1_000_000


def test_no_outlier_is_lost_to_sampling(rng):
    case = Simulation(rng, ROWS, "lopsided").curve(1).fan(3).outliers(7, 9).case()
    findings = {finding.pattern: finding for finding in read(case.table).findings}
    assert set(findings) == {"curve", "fan", "outliers"}
    assert set(findings["outliers"].rows) == case.rows


@pytest.mark.parametrize("size", [2, 30])
@pytest.mark.parametrize("named", [True, False], ids=["labels", "numbers"])
def test_a_group_too_small_for_the_sample_is_found(rng, size, named):
    model, shop = Simulation(rng, ROWS), rng.integers(1, 300, ROWS)
    shop[rng.choice(ROWS, 40, replace=False)] = 0
    model.features["shop"] = np.char.add("s", shop.astype("U3")) if named else shop
    (drift,) = read(model.drift(size, shop == 0).case().table).findings
    assert (drift.levels, drift.row_count) == (("s0" if named else "0",), 40)


def test_the_edge_of_a_large_step_leaves_no_outliers(rng):
    model = Simulation(rng, ROWS)
    (drift,) = read(model.drift(20, model.x > 0.7).case().table).findings
    assert drift.share == pytest.approx(0.3, abs=0.002)


def test_a_step_in_whole_numbers_is_a_range_and_no_list_of_labels(rng):
    model, age = Simulation(rng, 300_000).curve(0.5), rng.integers(0, 110, 300_000)
    model.features["age"] = age
    findings = read(model.drift(3, age > 70).case().table).findings
    assert [(c.low, c.levels) for c in findings[0].slice.conditions] == [(71, ())]
