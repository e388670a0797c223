"""Pairs of prediction tables, and their comparison, for the tests that need one."""

import numpy as np

from benchmarks.changes import World
from residlab import pipeline
from residlab.options import Options


def world(rows=1000, seed=0, noise="normal", spread="even"):
    """Its noise has an SD of 3."""
    return World(np.random.default_rng(seed), rows, noise, spread)


def examine(new, old=None, **options):
    return pipeline.examine(new, old, Options.of(**options))


def several(w, **errors):
    models = {f"pred_{name}": w.model(error).predicted for name, error in errors.items()}
    return w.rows.assign(**models)


def compare(old, new, **options):
    (change,) = examine(new, old, **options).comparison.changes
    return change


def rmse(table):
    return np.sqrt(np.mean((table.actual - table.predicted) ** 2))


def places(group):
    """A group's conditions, as {column: labels}."""
    return {c.along.column: "missing" if c.missing else c.levels for c in group.slice.conditions}


def misses(table):
    return (table.actual - table.predicted).abs()
