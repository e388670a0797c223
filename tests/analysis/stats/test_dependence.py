import numpy as np
import pandas as pd
import pytest

from benchmarks.families import autoregression
from residlab.analysis.stats.dependence import Neighbours
from residlab.table import Column, Predictions, Roles
from residlab.teaching.simulate import Simulation
from tests.analysis.results import read


def test_copies_of_rows_are_no_evidence(rng):
    frames = (Simulation(rng, 60).case().table for _ in range(20))
    copied = (pd.concat([frame] * 5).sample(frac=1, random_state=0) for frame in frames)
    assert sum(bool(read(frame.reset_index(drop=True)).findings) for frame in copied) <= 2


def test_series_that_interleave_are_followed_one_by_one(rng):
    def panel():
        model, echo = Simulation(rng, 1_000), 0.8 ** np.arange(40)
        courses = [np.convolve(rng.normal(size=139), echo, "valid") for _ in range(10)]
        model.noise = np.column_stack(courses).ravel()
        model.features["shop"] = np.tile(list("abcdefghij"), 100)
        model.features["day"] = pd.date_range("2026-01-01", periods=100).repeat(10)
        return read(model.case().table)

    results = [panel() for _ in range(10)]
    assert all(0.7 < result.notice("correlated").value < 0.85 for result in results)
    assert sum(bool(result.findings) for result in results) <= 1


def test_a_random_walk_is_not_called_fine(rng):
    model = Simulation(rng, 2_000)
    model.noise = rng.normal(size=2_000).cumsum()
    statuses = {check.pattern: check.status for check in read(model.case().table).checks}
    assert statuses["curve"] == "not_checked"


def inflation(values, contrast=None, day=None):
    time = None if day is None else Column("day", "date", day * 86_400.0)
    predicted = np.random.default_rng(0).uniform(0, 50, len(values))
    rows = Predictions(predicted + values, predicted, roles=Roles(time=time))
    return Neighbours(rows).measure(values).inflation(contrast).factor


def test_the_inflation_of_an_autoregression(rng):
    echoing = autoregression(rng, 20_000, 0.6)
    assert inflation(echoing) == pytest.approx(1.6 / 0.4, rel=0.25)
    assert inflation(rng.normal(size=20_000)) == pytest.approx(1, abs=0.05)
    assert inflation(echoing, rng.normal(size=20_000)) == pytest.approx(1, abs=0.1)


def test_shared_days_inflate_by_moultons_factor(rng):
    day = rng.permutation(np.arange(400).repeat(25))
    values = 0.2**0.5 * rng.normal(size=400)[day] + 0.8**0.5 * rng.normal(size=10_000)
    assert inflation(values, day=day) == pytest.approx(1 + 0.2 * 24, rel=0.2)
    assert inflation(values, rng.normal(size=10_000), day) == pytest.approx(1, abs=0.1)
