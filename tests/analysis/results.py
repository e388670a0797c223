"""Short ways from a table to what analysis makes of it."""

import numpy as np
import pandas as pd

from residlab.analysis.metrics.summary import measure
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.dependence import Neighbours
from residlab.options import Options
from residlab.pipeline import examine
from residlab.table import DAY, Column, Predictions, Roles


def frame_of(actual, predicted, **columns):
    return pd.DataFrame({"actual": actual, "predicted": predicted, **columns})


def read(frame, **options):
    """The result for a frame with `actual` and `predicted`."""
    options = Options.of(**{"actual": "actual", "predicted": "predicted"} | options)
    return examine(frame, None, options).models[0]


def patterns(result):
    return [finding.pattern for finding in result.findings]


def codes(result):
    return [notice.code for notice in result.notices]


def has_headroom(result):
    return result.headroom is not None and result.headroom.gain >= 0.02


def measured(actual, predicted, day=None):
    """The metrics alone, which is far quicker than `read`."""
    roles = Roles(time=None if day is None else Column("day", "date", day * float(DAY)))
    rows = Predictions(np.array(actual, float), np.array(predicted, float), roles=roles)
    scores = Scores.of(rows)
    return measure(scores, Neighbours(rows), np.argsort(-np.abs(scores.residual))[:500], None)
