"""The best effects by group: a few levels off, or all of them varying."""

import math
from collections.abc import Iterator

import numpy as np

from residlab.analysis.slices.bins import GroupBins
from residlab.analysis.slices.effects import Levels
from residlab.analysis.slices.score import Candidate, Score, fewest_in_slice, merit
from residlab.analysis.stats.arrays import TINY

MOST_PICKED = 8
ROWS_A_GROUP = 3  # on average, for all groups to be tested together
EXTRA_CHOICE = 9  # the χ² that a further level or cut must earn, beyond its share of the search


def group_candidates(axis: GroupBins, score: Score) -> Iterator[Candidate]:
    weight, total = score.sums(axis)
    levels = int(np.count_nonzero(weight))
    both_forms = math.log(2) * (levels > 2)
    if 2 < levels <= score.rows / ROWS_A_GROUP:
        df = levels - 1
        statistic = score.statistic(float((total * total / np.maximum(weight, TINY)).sum()), df)
        # The shifts share one variance, so each pays less for its precision than it would alone.
        worth = statistic - df * (1 + math.log(max(statistic / df, 1))) - 2
        yield Candidate(Levels(axis), "groups", worth, statistic, df, both_forms)

    eligible = np.flatnonzero((axis.counts >= fewest_in_slice(score.rows)) & (weight > 0))
    # Levels that a sample lacks had their chance to be picked for it.
    choices = math.log(max(len(eligible) + int(np.count_nonzero(axis.counts[:-1] == 0)) - 1, 1))
    picked: list[int] = []
    shares: list[float] = []  # that each pick explains
    rest_weight, rest_total = weight.sum(), 0.0
    while len(eligible) and len(picked) < min(MOST_PICKED, levels - 1):
        own = weight[eligible]
        contrast = total[eligible] - own * rest_total / max(rest_weight, TINY)
        gains = contrast**2 / np.maximum(own * (1 - own / max(rest_weight, TINY)), 1e-9 * own)
        best, explained = int(gains.argmax()), sum(shares)
        more = score.statistic(explained + gains[best], 1) - score.statistic(explained, 1)
        if picked and more < 2 * choices + EXTRA_CHOICE:
            break
        picked.append(int(eligible[best]))
        shares.append(gains[best])
        rest_weight, rest_total = rest_weight - own[best], rest_total - total[eligible[best]]
        eligible = np.delete(eligible, best)
    # Where rows move together, further picks may be chance, and would sink the first with them.
    for df in {min(1, len(picked)), len(picked)} - {0}:
        statistic = score.statistic(sum(shares[:df]), df)
        worth = merit(statistic, df) - 2 * df * choices
        effect = Levels(axis, tuple(picked[:df]))
        yield Candidate(effect, "levels", worth, statistic, df, df * choices + both_forms)
