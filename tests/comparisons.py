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


def compare(old, new):
    (change,) = examine(new, old).comparison.changes
    return change


def misses(table):
    return (table.actual - table.predicted).abs()
