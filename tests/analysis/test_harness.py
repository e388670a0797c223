"""A quick, seeded slice of the verdict harness."""

import pytest

from benchmarks.verdicts import run


@pytest.fixture(scope="module")
def results():
    return run(seed=0, repeats=2, sizes=(25, 200, 2_000))


def test_verdicts_are_right(results):
    assert results.right.mean() >= 0.96, results[~results.right]


def test_healthy_tables_raise_few_alarms(results):
    healthy = results[results.kind == "healthy"]
    assert healthy.right.mean() >= 0.96, healthy[~healthy.right]


def test_no_family_is_always_wrong(results):
    assert results.groupby("family").right.mean().min() >= 0.5
