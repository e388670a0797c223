"""The best line and the best bend along a number or a date."""

import math
from collections.abc import Iterator

import numpy as np

from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Smooth
from residlab.analysis.slices.score import Candidate, Score, merit
from residlab.analysis.stats.arrays import TINY
from residlab.analysis.stats.splines import LINE, least_squares


def trend_candidates(axis: RangeBins, score: Score) -> Iterator[Candidate]:
    weight, total = score.known_sums(axis)
    if np.count_nonzero(weight) < 3:
        return
    means = total / np.maximum(weight, TINY)
    fits = {
        shape: score.statistic(float(basis @ least_squares(basis, means, weight) @ total), shape.df)
        for shape, basis in axis.shapes
    }
    line = fits.pop(LINE)
    yield Candidate(Smooth(axis, LINE), "line", merit(line, 1), line, 1, 0.0)
    if fits:
        # Rows that move together lend a chance wiggle more weight than it has.
        shape = max(fits, key=lambda shape: merit(fits[shape] / score.inflation, shape.df))
        worth = max(merit(statistic, shape.df) for shape, statistic in fits.items())
        # Most of the false alarms allowed go to the plainest bends, which are the commonest.
        tries = math.log(1.6 if shape.df == 2 else 3 * shape.df)
        yield Candidate(Smooth(axis, shape), "bend", worth, fits[shape] - line, shape.df - 1, tries)
