from dataclasses import replace

import numpy as np
import pytest

from residlab.analysis.comparison.compare import compare_tables
from residlab.analysis.model import analyse_model
from residlab.options import Options
from residlab.teaching.simulate import simulate
from tests.comparisons import compare, world
from tests.tables import read_table

PATTERNS = ["curve", "fan", "drift", "outliers"]


def statuses(change):
    return sorted((entry.status, entry.finding.pattern) for entry in change.findings)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_flaw_that_comes_and_goes(pattern):
    rng = np.random.default_rng(1)
    flawed, sound = (simulate(kind, rng, 1500, 3).table for kind in (pattern, "healthy"))
    assert statuses(compare(sound, flawed)) == [("new", pattern)]
    assert statuses(compare(flawed, sound)) == [("gone", pattern)]
    assert statuses(compare(flawed, flawed)) == [("unchanged", pattern)]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_finding_that_only_crossed_a_threshold_is_neither_new_nor_gone(pattern):
    table = read_table(simulate(pattern, np.random.default_rng(1), 1500, 2).table)
    seen = analyse_model(table, table.models[0])
    unseen = replace(seen, findings=())
    for new, old in ((seen, unseen), (unseen, seen)):
        comparison = compare_tables(table, table, [new], [old], Options())
        assert statuses(comparison.changes[0]) == [("unchanged", pattern)]
        assert comparison.changes[0].new_findings == ()


def test_a_flaw_that_moves_to_another_group_is_new():
    w = world(2000)
    change = compare(*(w.model(shift=2 * (w.rows.depot == depot)) for depot in ("Ash", "Oak")))
    assert [(c.status, c.finding.levels) for c in change.findings] == [
        ("new", ("Oak",)),
        ("gone", ("Ash",)),
    ]


def test_a_flaw_that_triples_counts_as_new():
    w = world(2000)
    slight, gross = (w.model(shift=size * (w.rows.depot == "Ash")) for size in (1, 3))
    change = compare(slight, gross)
    assert statuses(change) == [("stronger", "drift")]
    assert change.new_findings == change.new.findings
    assert statuses(compare(gross, slight)) == [("weaker", "drift")]
