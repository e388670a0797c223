"""A change that touches only some rows, and where such rows lie."""

import numpy as np

from residlab.analysis.comparison.compared_rows import ComparedRows, spans
from residlab.analysis.comparison.overall import metric_of
from residlab.analysis.comparison.results import EditedRows
from residlab.analysis.fit.sample import Sample
from residlab.analysis.slices.score import Score
from residlab.analysis.slices.search import SliceSearch, slices_of
from residlab.analysis.slices.slice import Slice
from residlab.analysis.stats.arrays import glance
from residlab.table import Mask, Predictions

MOST_EDITED = 0.5  # of the rows
FEWEST_DISTINCT = 20  # with fewer values, predictions stay the same by rounding alone
HARMED = 1.5  # times the baseline's loss in the edited rows
MOSTLY, FEWEST_TO_PLACE = 0.8, 3


def find_harmful_edit(sides: ComparedRows, tolerance: float) -> EditedRows | None:
    """Retraining moves nearly every prediction. If most stayed, the others were edited.

    Such rows are no sample, so their loss needs no test to count.
    """
    old, new = sides.old.predicted, sides.new.predicted
    if not sides.paired or not 0 < (edited := old != new).mean() <= MOST_EDITED:
        return None
    if len(np.unique(glance(new[~edited]))) < FEWEST_DISTINCT:
        return None
    before, after = (metric_of(sides, mean) for mean in sides.means(*sides.losses, edited))
    if after <= (HARMED + tolerance) * before:
        return None
    where = place_of(sides.old, edited)
    ranges = spans(where, sides.old) if where else ()
    return EditedRows(int(edited.sum()), before, after, where, ranges)


def place_of(rows: Predictions, marked: Mask) -> Slice | None:
    """A slice that is mostly marked, and that most of the marked rows are in."""
    if marked.sum() < FEWEST_TO_PLACE or marked.all():
        return None
    sample = Sample(rows, [np.flatnonzero(marked)])
    axes = [*sample.axes, *filter(None, [sample.row_order])]
    search = SliceSearch(axes, sample.neighbours.ignored(), trends=False)
    score = Score(marked[sample.positions].astype(float), np.ones(len(sample.positions)))
    for found in search.find([score]):
        for lead in slices_of(found):
            for where in (*(Slice((condition,)) for condition in lead.conditions), lead):
                inside = where.mask(rows)
                if (inside & marked).sum() >= MOSTLY * max(inside.sum(), marked.sum()):
                    return where
    return None
