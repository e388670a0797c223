"""The rows that are searched, and what is known of them before any fit."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from residlab.analysis.fit.screening import Screened, screen
from residlab.analysis.parallel import for_each
from residlab.analysis.slices.bins import (
    Bins,
    GroupBins,
    RangeBins,
    column_bins,
    without_repeated_cycles,
)
from residlab.analysis.slices.slice import Along, Slice
from residlab.analysis.stats.arrays import (
    glance,
    in_units,
    mean,
    quantile,
    spread_positions,
    sum_by,
    typical_size,
    unit_for,
)
from residlab.analysis.stats.dependence import Dependence, Neighbours
from residlab.table import Floats, Ints, Predictions

SAMPLE_ROWS = 30_000  # enough to show a shift of half an SD in a hundredth of the rows
MOST_UNSAMPLED = 60_000
SCARCE_ROWS, MOST_OF_A_STRATUM = 200, 1_000
FEWEST_SERIES_DRAWN = 30  # with longer series than that allows, rows are drawn singly
LEAST_AMOUNT = 0.05  # of the typical prediction; less would make a ratio meaningless
RARE_GROUPS, FURTHEST_Z, LEAST_SHIFT = 20, 3, 0.35
SUSPICIOUS = 14  # the χ², beyond what the search explains, that earns a rare group a second look
MOSTLY = 0.95
SPARSE = 0.2  # the share of zeros from which a target's tail is its signal


class Sample:
    """Residuals and amounts are in multiples of `unit`, so that their powers stay finite."""

    def __init__(
        self, whole: Predictions, strata: Sequence[Ints] = (), screened: Screened | None = None
    ) -> None:
        self.whole = whole
        self.positions, self.stands_for = self._drawn(strata)
        self.rows = rows = whole if len(whole) <= MOST_UNSAMPLED else whole.take(self.positions)
        self.unit = unit_for(typical_size(rows.residual))
        self.residual = self.residual_of(rows)
        self.amount = in_units(rows.predicted, self.unit)
        # The user's weights, with a mean of 1; and those times how many rows each stands for.
        self.importance = self.importance_of(rows)
        self.weights = self.stands_for * self.importance
        self.neighbours = Neighbours(rows)
        self.screened = screened or screen(rows, self.neighbours.sorted_by_outcome)
        self.prediction = RangeBins.of(Along("prediction"), rows.predicted)
        pairs = zip(rows.features, whole.features, strict=True)
        usable = [pair for pair in pairs if pair[0].name in self.screened.usable]
        binned = for_each(lambda pair: [*column_bins(pair[0], rows, pair[1])], usable, len(rows))
        self.columns = without_repeated_cycles([axis for axes in binned for axis in axes])

    def _drawn(self, strata: Sequence[Ints]) -> tuple[Ints, Floats]:
        """With some rows of each stratum, which an even draw would miss or barely touch."""
        whole, count = self.whole, len(self.whole)
        if count <= MOST_UNSAMPLED:
            return np.arange(count), np.ones(count)
        positions = even_draw(whole)
        seen = whole.predicted[positions]
        extremes = np.flatnonzero((whole.predicted < seen.min()) | (whole.predicted > seen.max()))
        stands_for = np.full(len(positions), count / len(positions))
        for stratum in filter(len, [extremes, *strata] if not self.has_many_series else strata):
            taken = stratum[:: -(-len(stratum) // MOST_OF_A_STRATUM)]
            others = ~np.isin(positions, stratum)
            positions = np.concatenate([positions[others], taken])
            stands_for = np.append(stands_for[others], [len(stratum) / len(taken)] * len(taken))
        order = np.argsort(positions)
        return positions[order], stands_for[order]

    def residual_of(self, rows: Predictions) -> Floats:
        return in_units(rows.residual, self.unit)

    def importance_of(self, rows: Predictions) -> Floats:
        return np.ones(len(rows)) if rows.weights is None else rows.weights / self._mean_weight

    @cached_property
    def _mean_weight(self) -> float:
        assert self.rows.weights is not None
        largest = self.rows.weights.max()
        return mean(self.rows.weights / largest, self.stands_for) * largest

    @cached_property
    def has_many_series(self) -> bool:
        series = self.whole.roles.series
        return series is not None and bool(np.ptp(series.values))

    @cached_property
    def is_amount(self) -> bool:
        """Whether the target is never negative, so that actual over predicted means something."""
        return bool(self.whole.actual.min() >= 0 < self.rows.actual.max())

    @cached_property
    def is_sparse(self) -> bool:
        return self.is_amount and bool(np.mean(self.rows.actual == 0) > SPARSE)

    @cached_property
    def has_ratios(self) -> bool:
        """Whether an effect may be a share of the prediction."""
        return self.is_amount and bool(quantile(glance(self.amount), 1 - MOSTLY) > 0)

    @cached_property
    def least_amount(self) -> float:
        return LEAST_AMOUNT * typical_size(self.amount)

    def carrier(self, relative: bool, rows: Predictions | None = None) -> Floats | float:
        """What an effect is multiplied by: the prediction, if it is a share of that."""
        if not relative:
            return 1.0
        amount = self.amount if rows is None else in_units(rows.predicted, self.unit)
        return np.maximum(amount, self.least_amount)

    @cached_property
    def follower(self) -> RangeBins | None:
        """The column that the prediction follows. To search both would be to search one twice."""
        name = None if self.has_many_series else self.screened.follower
        twins = (axis for axis in self.columns if axis.subject == (name, ""))
        return next((axis for axis in twins if isinstance(axis, RangeBins)), None)

    @cached_property
    def axes(self) -> list[Bins]:
        """Across series of different sizes, the prediction would only stand for the series."""
        twin = self.follower and self.follower.subject
        varies = self.prediction.size > 2 and not self.has_many_series
        return [self.prediction] * varies + [a for a in self.columns if a.subject != twin]

    @cached_property
    def row_order(self) -> RangeBins | None:
        """Where nothing else tells time, the order of the file may."""
        roles = self.rows.roles
        if not self.neighbours.in_own_order or roles.time is not None or roles.is_backtest:
            return None
        return RangeBins.of(Along("row_order"), self.rows.row_numbers())

    def rare_groups(self, axes: Sequence[Bins], z: Floats, dependence: Dependence) -> list[Slice]:
        """That the sample holds few of, and that the whole table's z scores show to be off."""
        suspects, clipped = [], None
        for axis in axes:
            scarce = axis.counts < SCARCE_ROWS
            if not isinstance(axis, GroupBins) or (axis.size > 2 and not scarce[:-1].any()):
                continue
            clipped = z.clip(-FURTHEST_Z, FURTHEST_Z) if clipped is None else clipped
            codes = axis.encode(self.whole)
            counts = sum_by(codes, None, axis.size)
            means = sum_by(codes, clipped, axis.size) / np.maximum(counts, 1)
            means -= mean(means, counts)
            evidence = means**2 * counts / dependence.among(axis.codes).factor
            evidence *= scarce & (np.abs(means) > LEAST_SHIFT)
            for level in np.argsort(-evidence)[:RARE_GROUPS]:
                if evidence[level] > 2 * np.log(axis.size) + SUSPICIOUS:
                    suspects.append((evidence[level], Slice((axis.condition([level]),))))
        return [where for _, where in sorted(suspects, key=lambda pair: -pair[0])[:RARE_GROUPS]]

    def columns_of(self, axes: Sequence[Bins]) -> tuple[str, ...]:
        """The columns involved. One that the prediction follows stands in for the prediction."""
        named = (self.follower if axis is self.prediction else axis for axis in axes)
        return tuple(dict.fromkeys(a.along.column for a in named if a and a.along.column))


def even_draw(whole: Predictions, most: int = SAMPLE_ROWS) -> Ints:
    """A back-test gives whole series, so that their rows keep their neighbours."""
    series = whole.roles.series
    if series is not None:
        count = int(series.values.max()) + 2
        drawn = count * most // len(whole)
        if drawn >= FEWEST_SERIES_DRAWN:
            chosen = np.zeros(count, bool)
            chosen[spread_positions(count, drawn)] = True
            if 0 < len(positions := np.flatnonzero(chosen[series.values])) <= 2 * most:
                return positions
    return spread_positions(len(whole), most)
