import numpy as np
import pytest
from residlab.analysis.patterns import find_patterns

from tests.tables import read_table


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def read():
    """The patterns in a frame with `actual` and `predicted`."""

    def patterns_of(frame):
        table = read_table(frame, actual="actual", predicted="predicted")
        return find_patterns(table.predictions(table.models[0]))

    return patterns_of
