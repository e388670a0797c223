"""Each direction of the search, cut into bins once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from residlab.analysis.slices.slice import CYCLES, Along, Condition, Role
from residlab.analysis.stats.arrays import sum_by
from residlab.analysis.stats.splines import Shape, shapes_for
from residlab.table import DAY, Column, Floats, Ints, Mask, Predictions

MOST_EXACT_BINS = 80  # with no more values than this, each has its own bin
EVEN_SHARES, EVEN_WIDTHS = 40, 20
READABLE_BINS = 4, 20  # fewest and most
ROWS_TO_PLACE_BINS = 5_000
FEW_VALUES = 12  # so few numbers may be labels, whole or not
ROWS_FOR_A_LABEL = 4  # whole numbers that repeat this often may be labels too
FURTHEST_PLACE = 1e6  # in widths of the bulk
# A cycle is searched if the dates span this many days, in steps shorter than so many.
_CYCLES: dict[Role, tuple[float, float]] = {
    "weekday": (21, 7),
    "hour": (3, 0.5),
    "month": (700, 93),
}
_FEWEST_MOMENTS = 14


@dataclass(eq=False)
class Bins:
    """The searched rows, each with the code of its bin. The last bin holds missing values."""

    along: Along
    values: NDArray[Any]
    codes: Ints
    size: int

    @property
    def subject(self) -> tuple[str | None, str]:
        """Bins with one subject are rival views of the same thing."""
        role = self.along.role
        is_main_view = role in ("number", "category", "date", "time", "horizon") and self.size > 2
        return self.along.column, "" if is_main_view else role

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """Room for others' work that depends on these bins alone."""
        return {}

    @cached_property
    def counts(self) -> Floats:
        return self.total(None)

    @property
    def held(self) -> int:
        """How many bins have a row."""
        return int(np.count_nonzero(self.counts))

    def total(self, values: Floats | Mask | None) -> Floats:
        return sum_by(self.codes, values, self.size)

    def read(self, rows: Predictions | None) -> NDArray[Any]:
        """The values of other rows, or else of the searched ones."""
        values = self.values if rows is None else self.along.read(rows)
        assert values is not None
        return values


@dataclass(eq=False)
class GroupBins(Bins):
    """Levels without an order: a category's codes, some numbers, or just known and missing."""

    keys: pd.Index | None = None  # each level's number

    @classmethod
    def of(cls, along: Along, rows: Predictions, levels: int, keys: Any = None) -> GroupBins:
        values = along.read(rows)
        assert values is not None
        bins = cls(along, values, values, levels + 1, None if keys is None else pd.Index(keys))
        bins.codes = bins.encode(rows)
        return bins

    def encode(self, rows: Predictions | None) -> Ints:
        if rows is None:
            return self.codes
        values = self.read(rows)
        if self.keys is not None:
            codes = self.keys.get_indexer(pd.Index(values, copy=False))
        elif self.along.role == "category":
            codes = values.astype(np.intp)
        else:
            codes = -np.isnan(values).astype(np.intp)
        codes[codes < 0] = self.size - 1
        return codes

    def condition(self, levels: Any) -> Condition:
        known = [int(level) for level in levels if level != self.size - 1]
        if self.keys is not None:
            known = self.keys[known].tolist()
        elif self.along.role != "category":
            known = []
        return Condition(self.along, tuple(known), missing=self.size - 1 in levels)


@dataclass(eq=False)
class RangeBins(Bins):
    """A number or a date. Fits work on places: values from the median, in widths of the bulk."""

    starts: Floats  # each bin's lowest value

    @classmethod
    def of(cls, along: Along, values: NDArray[Any]) -> RangeBins:
        values = values.astype(float, copy=False)
        starts = _starts(values, exact=along.role != "number")
        codes = _bin_of(values, starts)
        return cls(along, values, codes, len(starts) + 1, starts)

    @cached_property
    def ranks(self) -> Floats:
        """Each bin's place among the rows, from 0 to 1."""
        counts = self.counts[:-1]
        return (np.cumsum(counts) - counts / 2) / counts.sum()

    @cached_property
    def _scale(self) -> tuple[float, float]:
        at = np.minimum(np.searchsorted(self.ranks, [0.1, 0.5, 0.9]), self.size - 2)
        low, middle, high = self.starts[at]
        return middle, float((high - low) or np.ptp(self.starts) or 1)

    def place(self, values: Any) -> Floats:
        middle, width = self._scale
        with np.errstate(over="ignore"):
            return np.clip((values - middle) / width, -FURTHEST_PLACE, FURTHEST_PLACE)

    def value(self, places: Any) -> Any:
        middle, width = self._scale
        return places * width + middle

    def places(self, rows: Predictions | None = None) -> Floats:
        return self._places if rows is None else self.place(self.read(rows))

    @cached_property
    def _places(self) -> Floats:
        return self.place(self.values)

    @cached_property
    def centres(self) -> Floats:
        """The mean place in each bin."""
        return self.total(self._places)[:-1] / self.counts[:-1]

    @cached_property
    def coarse(self) -> Ints:
        """Each row's place among few enough bins to read; missing values come last."""
        wanted = int(np.clip(np.sqrt(len(self.codes)) / 1.5, *READABLE_BINS))
        if self.size - 1 <= 1.5 * wanted and self.counts[:-1].min() >= 3:
            return self.codes
        return np.append((self.ranks * wanted).astype(int), wanted)[self.codes]

    def quantile(self, share: Any) -> Any:
        """As a place."""
        return np.interp(share, self.ranks, self.centres)

    @cached_property
    def shapes(self) -> list[tuple[Shape, Floats]]:
        """The line and the bends that these rows can bear, each with its basis at the centres."""
        origin = None if self.along.is_time else float(self.place(0.0))
        shapes = shapes_for(self.centres, self.counts[:-1], origin)
        return [(shape, shape.basis(self.centres)) for shape in shapes]

    def condition(self, first: int, stop: int) -> Condition:
        """The bins from `first` up to `stop`, which is left out."""
        low = float(self.starts[first]) if first else None
        high = float(np.nextafter(self.starts[stop], -np.inf)) if stop < self.size - 1 else None
        return Condition(self.along, low=low, high=high)


def _bin_of(values: Floats, starts: Floats) -> Ints:
    """Counting the starts that a value has passed is several times as fast as a binary search."""
    passed = np.zeros(len(values), np.uint8)
    for start in starts[1:]:
        passed += (values >= start).view(np.uint8)
    passed[np.isnan(values)] = len(starts)
    return passed.astype(np.intp)


def differs_from_last(ordered: Floats) -> Mask:
    """For each value but the first. A model's equal predictions may differ in their last digits."""
    return ordered[1:] - 1e-14 * np.abs(ordered[1:]) > ordered[:-1]


def _starts(values: Floats, exact: bool) -> Floats:
    """Even shares of the rows, split further where they are sparse, so that tails keep detail."""
    missing = np.isnan(values)
    present = values[~missing] if missing.any() else values
    if not exact and len(present) > ROWS_TO_PLACE_BINS:
        stride = len(present) // ROWS_TO_PLACE_BINS + 1
        present = np.concatenate([present[::stride], [present.min(), present.max()]])
    ordered = np.sort(present)
    distinct = ordered[np.append(True, differs_from_last(ordered))]
    if len(distinct) <= MOST_EXACT_BINS:
        return distinct
    n = len(ordered)
    tail = np.array([1, 2, 4, 8, n // 500, n // 200, n // 80])
    shares = np.concatenate([np.arange(EVEN_SHARES) * n // EVEN_SHARES, tail, n - tail.clip(1)])
    steps = np.linspace(0, 1, EVEN_WIDTHS)
    widths = np.searchsorted(ordered, ordered[2] * (1 - steps) + ordered[-3] * steps)
    # A value that fills a share or more, as a default or a floor does, gets a bin of its own.
    even = ordered[shares[:EVEN_SHARES]]
    after_heaps = np.searchsorted(ordered, even[1:][even[1:] == even[:-1]], side="right")
    return np.unique(ordered[np.concatenate([shares, widths, after_heaps]).clip(max=n - 1)])


def role_of(column: Column, rows: Predictions) -> Role:
    if rows.roles.horizon is not None and column.name == rows.roles.horizon.name:
        return "horizon"
    return "time" if column.kind == "number" and column.counts_time else column.kind


def column_bins(column: Column, rows: Predictions, whole: Column) -> Iterator[Bins]:
    """Every way in which a feature is searched. `column` is all or a sample of `whole`."""
    along = Along.of(role_of(column, rows), column)
    if column.kind == "category":
        yield GroupBins.of(along, rows, len(column.labels))
        return
    if np.isnan(column.values).all():
        return
    ranges = RangeBins.of(along, column.values)
    if ranges.size > (3 if along.role == "number" else 2):
        yield ranges
    if along.role == "number" and _may_be_labels(ranges):
        keys = pd.Index(np.sort(pd.unique(whole.values))).dropna()
        yield GroupBins.of(Along.of("category", column), rows, len(keys), keys)
    elif ranges.counts[-1]:
        yield GroupBins.of(along, rows, 1)
    if along.role == "date":
        for cycle in _cycles(column.values):
            places = np.arange(1.0, 13) if cycle == "month" else np.arange(24.0)
            places = places[:7] if cycle == "weekday" else places
            yield GroupBins.of(Along.of(cycle, column), rows, len(places), places)


def without_repeated_cycles(axes: list[Bins]) -> list[Bins]:
    """A date's hour, say, is not searched if a column already holds it."""

    def is_repeated(cycle: Bins) -> bool:
        alike = (a for a in axes if a.along.role == "category" and a.held == cycle.held)
        return any(len(pd.unique(a.codes * cycle.size + cycle.codes)) == a.held for a in alike)

    return [axis for axis in axes if axis.along.role not in CYCLES or not is_repeated(axis)]


def _may_be_labels(ranges: RangeBins) -> bool:
    if ranges.size - 1 <= FEW_VALUES:
        return True
    is_whole = (ranges.starts == np.round(ranges.starts)).all()
    return bool(is_whole) and len(pd.unique(ranges.values)) * ROWS_FOR_A_LABEL <= len(ranges.codes)


def _cycles(seconds: Floats) -> list[Role]:
    days = np.sort(pd.unique(seconds[~np.isnan(seconds)])) / DAY
    if len(days) < _FEWEST_MOMENTS:
        return []
    span, step = days[-1] - days[0], np.median(np.diff(days))
    return [cycle for cycle, (least, most) in _CYCLES.items() if span >= least and step < most]
