import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import Simulation
from tests.analysis.results import read


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda a, p: p - a, "from_residual"),
        (lambda a, p: (100 * (a - p).abs() / a).round(1), "from_residual"),
        (lambda a, p: a > p, "from_residual"),
        (lambda a, p: np.log(a), "from_actual"),
        (lambda a, p: pd.qcut(a, 4, labels=list("wxyz")), "from_actual"),
        (lambda a, p: a * 0, "constant"),
    ],
)
def test_a_column_that_repeats_the_error_is_set_aside(rng, compute, reason):
    frame = Simulation(rng, 1_000).case(width=5).table
    result = read(frame.assign(extra=compute(frame.actual, frame.predicted)))
    assert [(s.column, s.reason) for s in result.screened.set_aside] == [("extra", reason)]
    assert not result.findings


@pytest.mark.parametrize("size", [4, 6, 12])
@pytest.mark.parametrize("rows", [80, 5_000])
def test_a_real_group_is_searched_however_far_off(rng, size, rows):
    model = Simulation(rng, rows)
    model.features["member"] = member = rng.random(rows) < 0.4
    (drift,) = read(model.drift(size, member).case().table).findings
    assert drift.columns == ("member",)


def test_a_counter_in_a_file_sorted_by_the_actual_explains_nothing(rng):
    frame = Simulation(rng, 1_000).case(width=3).table.assign(team=rng.choice(list("abc"), 1_000))
    frame = frame.sort_values(["team", "actual"], ignore_index=True)
    result = read(frame.assign(place=frame.groupby("team").cumcount()))
    assert ([s.column for s in result.screened.set_aside], result.findings) == (["place"], ())


@pytest.mark.parametrize("labels", [300, 50_000])
def test_a_column_of_many_labels_is_searched(rng, labels):
    model = Simulation(rng, 20_000, noise="discrete")
    model.features["shop"] = np.char.add("s", rng.integers(labels, size=20_000).astype(str))
    assert read(model.case().table).screened.usable == ("shop",)
