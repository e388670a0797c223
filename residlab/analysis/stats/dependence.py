"""How much less evidence rows hold when they move together. Everything that tests uses this.

Rows fall into clusters, such as days, and clusters into a sequence. Within a cluster the
variance of a sum is inflated by Moulton's factor, and along the sequence by that of an AR(1)
process. Each plausible clustering is tried, and the one that inflates most is believed.
"""

import math
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from residlab.analysis.stats.arrays import (
    TINY,
    is_sorted,
    mean_by,
    quantile,
    spread_positions,
    standardised,
    sum_by,
)
from residlab.table import Column, Floats, Ints, Mask, Predictions, Rows

EVIDENT = 2.5  # standard errors, before dependence is believed
FEWEST_CLUSTERS = 6
# However alike they are, rows count as this many, so that a huge effect can still be told.
FEWEST_INDEPENDENT = 6
MOST_CHAINED_ROWS = 100_000
MOST_CLUSTERED_ROWS = 400_000
# Stretches of time catch slow, faint waves that neighbours hardly show.
STRETCHES = 14, 60  # fewest and most
# No cluster counts for more than this many median ones, or one real shift would pass for
# dependence. Chance goes further once in 50.
LARGEST_CLUSTER = 12
MOST_SERIES_TRIED = 10
LEAST_SERIES_CORRELATION = 0.15
LONE_ROWS = 1.5  # in smaller clusters, most rows' neighbour is in the next
INHERITED = 0.4  # of an AR(1) series' inflation: squares keep half, and events a third
WINSORISED = 0.005  # the share of values drawn in at each end


def autocorrelation(series: Floats, lag: int = 1) -> float:
    """About zero."""
    return float(series[lag:] @ series[:-lag]) / max(float(series @ series), TINY)


@dataclass(frozen=True, eq=False)
class Clustering:
    column: str | None  # that orders the rows; None for the file's own order
    rows: Rows
    codes: Ints | None = None  # clusters, numbered in sequence; None if each row is its own
    thinning: float = 1.0  # how many rows each of these stands for
    is_stretches: bool = False

    def sums(self, values: Floats) -> Floats:
        return values if self.codes is None else sum_by(self.codes, values)

    def innovations(self, values: Floats) -> float:
        """The sum of squares that is left once each cluster is predicted from the one before."""
        means = self.sums(values[self.rows]) / np.sqrt(self.sizes)
        before, after = means[:-1], means[1:]
        # As Prais and Winsten have it. The plain autocorrelation is far too low near 1.
        memory = np.clip(after @ before / (before[1:] @ before[1:] + TINY), -1, 1)
        return float(np.sum((after - memory * before) ** 2) + (1 - memory**2) * means[0] ** 2)

    @cached_property
    def sizes(self) -> Floats:
        return np.ones(1) if self.codes is None else np.maximum(sum_by(self.codes, None), 1)

    @cached_property
    def size(self) -> float:
        """Of the cluster that a random row is in."""
        return float(self.sizes @ self.sizes / self.sizes.sum())


@dataclass(frozen=True, eq=False)
class Link:
    """Dependence that was found in one clustering."""

    clustering: Clustering
    within: float  # the correlation of two rows in a cluster
    between: float  # of one cluster's mean with the next's
    clusters: int

    @property
    def neighbour_correlation(self) -> float:
        return self.between if self.clustering.size < LONE_ROWS else self.within

    def inflation(self, contrast: Floats | None) -> float:
        clustering = self.clustering
        size = shared = clustering.size * clustering.thinning
        carried = self.between
        if contrast is not None:
            own = contrast[clustering.rows]
            sums = clustering.sums(own)
            shared = float(sums @ sums) / max(float(own @ own), TINY)
            carried *= max(autocorrelation(sums), 0)
        through_means = shared / size * (1 + self.within * (size - 1))
        return 1 + self.within * (shared - 1) + through_means * 2 * carried / (1 - carried)


@dataclass(frozen=True)
class Inflation:
    """Of a variance, with the degrees of freedom that are left to estimate it."""

    factor: float = 1.0
    freedom: float = math.inf


@dataclass(frozen=True, eq=False)
class Dependence:
    rows: int
    links: tuple[Link, ...] = ()

    def inherited(self, contrast: Floats | None = None) -> Inflation:
        """The same for the values' sizes, or for whether they pass a bound."""
        own = self.inflation(contrast)
        factor = INHERITED * own.factor
        return Inflation(factor, own.freedom) if factor > 1 else Inflation()

    def among(self, groups: Ints) -> Inflation:
        """For a typical difference between these groups."""
        return self.inflation(any_contrast(groups)) if self.links else Inflation()

    def inflation(self, contrast: Floats | None = None) -> Inflation:
        """For the sum of the values times a contrast, or else for their mean."""
        factors = [link.inflation(contrast) for link in self.links]
        if not factors or max(factors) <= 1:
            return Inflation()
        factor, link = max(factors), self.links[int(np.argmax(factors))]
        freedom = max(link.clusters * (1 - link.between) / (1 + link.between), FEWEST_INDEPENDENT)
        # Only the share of the variance that dependence adds is so poorly known (Satterthwaite).
        freedom /= (1 - 1 / factor) ** 2
        return Inflation(min(factor, max(self.rows / FEWEST_INDEPENDENT, 1)), freedom)

    @property
    def is_one_series(self) -> bool:
        """Whether each row follows the one before, and that is all."""
        return bool(self.links) and all(
            e.clustering.size < LONE_ROWS and e.between for e in self.links
        )

    @property
    def independent_rows(self) -> float:
        return self.rows / max((link.inflation(None) for link in self.links), default=1.0)


@dataclass(frozen=True, eq=False)
class Windows:
    """Each series' forecasts from one cutoff, whose errors start afresh and then build up."""

    series: str
    chain: Ints
    follows: Mask  # the row before it in the chain is of the same window

    @classmethod
    def of(cls, rows: Predictions) -> Windows | None:
        series, time, cutoff = rows.roles.series, rows.roles.time, rows.roles.cutoff
        if series is None or time is None or len(rows) > MOST_CHAINED_ROWS:
            return None
        keys = [column.values for column in (cutoff, series) if column]
        chain = np.lexsort([time.values, *keys])
        follows = np.logical_and.reduce([key[chain[1:]] == key[chain[:-1]] for key in keys])
        return cls(series.name, chain, follows)

    def innovations(self, values: Floats) -> Floats:
        """What is left of each row once it is predicted from the one before."""
        before = np.zeros(len(values))
        before[self.chain[1:]] = values[self.chain[:-1]] * self.follows
        return values - before * max(float(values @ before), 0) / (before @ before + TINY)


class Neighbours:
    """The ways in which some rows may depend on each other."""

    def __init__(self, rows: Predictions) -> None:
        self.count = len(rows)
        head = rows.take(slice(MOST_CHAINED_ROWS))
        residual = head.residual
        # Sorting after predicting makes neighbours alike, and tells nothing of the rows.
        self.sorted_by_outcome = any(map(is_sorted, (head.actual, residual, np.abs(residual))))
        self.in_own_order = not (self.sorted_by_outcome or is_sorted(head.predicted))
        self.windows = Windows.of(rows)
        self.clusterings = [*_in_time(rows), *_copies(head)]
        if not self.sorted_by_outcome and not rows.roles.is_backtest:
            self.clusterings.append(Clustering(None, slice(len(head))))
        if self.in_own_order and rows.roles.time is None:
            self.clusterings += _stretches(Clustering(None, slice(len(head)), np.arange(len(head))))

    def ignored(self) -> Neighbours:
        """For a question about these very rows, which chance does not enter."""
        alone = copy(self)
        alone.clusterings, alone.windows = [], None
        return alone

    def finest(self) -> Neighbours:
        """Without the stretches, in which any smooth trend looks like dependence."""
        finest = copy(self)
        finest.clusterings = [each for each in self.clusterings if not each.is_stretches]
        return finest

    def measure(self, values: Floats | Callable[[Rows], Floats], fitted: int = 0) -> Dependence:
        """In these values, from which `fitted` coefficients were taken besides the mean."""
        read = values if callable(values) else values.__getitem__
        links = (_link(each, _centred(read(each.rows)), fitted) for each in self.clusterings)
        return Dependence(self.count, tuple(filter(None, links)))


def any_contrast(groups: Ints) -> Floats:
    """Values that are alike within a group, and as good as unrelated between neighbouring ones."""
    return np.cos(np.arange(groups.max(initial=0) + 1.0) ** 2)[groups]


def _centred(values: Floats) -> Floats:
    values = standardised(values)
    some = values[:: len(values) // 2_000 + 1]
    values = np.clip(values, *quantile(some, [WINSORISED, 1 - WINSORISED]))
    return values - values.mean()


def _link(clustering: Clustering, values: Floats, fitted: int) -> Link | None:
    means = clustering.sums(values) / np.sqrt(clustering.sizes)
    count, within = len(means), 0.0
    if count < FEWEST_CLUSTERS or not values.any():
        return None
    if clustering.size > 1:
        squares, sizes = means * means, clustering.sizes
        usual = quantile(squares / sizes, 0.5, sizes) * np.maximum(sizes, clustering.size)
        squares = np.minimum(squares, LARGEST_CLUSTER * usual)
        excess = float(squares @ sizes / (values @ values)) * count / max(count - 1 - fitted, 1)
        pairs = float(sizes @ (sizes - 1))
        if excess > 1 + EVIDENT * math.sqrt(2 * pairs) / len(values):
            within = min((excess - 1) / (clustering.size - 1), 1)
    between = autocorrelation(means)
    if between < EVIDENT / math.sqrt(count) - 1 / count:
        return Link(clustering, within, 0.0, count) if within else None
    # Fitting hides some of the correlation (Marriott and Pope).
    between += (1 + fitted) * (1 + 3 * between) / count
    return Link(clustering, within, min(between, 1 - 1 / count), count)


def _in_time(rows: Predictions) -> Iterator[Clustering]:
    roles = rows.roles
    if roles.time is None:
        return
    some = spread_positions(len(rows), MOST_CLUSTERED_ROWS)
    thinning = len(rows) / len(some)
    moments = Clustering(roles.time.name, some, _numbered(roles.time.values[some]), thinning)
    yield moments
    yield from _stretches(moments)
    if roles.cutoff is not None:
        origins = _numbered(roles.cutoff.values[some])
        yield Clustering(roles.time.name, some, origins, thinning)
    series = roles.series or _series(rows, roles.time)
    if series is not None:
        chain = _chain(series, roles.time)
        yield Clustering(roles.time.name, chain)
        if roles.cutoff is not None:
            origins = _numbered(roles.cutoff.values[chain])
            windows = _numbered(series.values[chain].astype(np.int64) * len(chain) + origins)
            yield Clustering(roles.time.name, chain, windows)


def _numbered(values: Floats | Ints) -> Ints:
    return pd.factorize(values, sort=True, use_na_sentinel=False)[0]


def _stretches(moments: Clustering) -> Iterator[Clustering]:
    assert moments.codes is not None
    fewest, most = STRETCHES
    count, steps = min(math.isqrt(len(moments.codes)), most), len(moments.sizes)
    if fewest <= count <= steps / 2:
        codes = moments.codes * count // steps
        yield Clustering(moments.column, moments.rows, codes, moments.thinning, is_stretches=True)


def _chain(series: Column, time: Column) -> Ints:
    """Rows by series and then by time: of a large table, the first series' or their beginnings."""
    codes, rows = series.values, np.arange(len(time.values))
    if len(rows) > MOST_CHAINED_ROWS:
        last = quantile(codes[spread_positions(len(rows), 4096)], MOST_CHAINED_ROWS / len(rows))
        rows = np.flatnonzero(codes <= last)[: 2 * MOST_CHAINED_ROWS]
    return rows[np.lexsort((time.values[rows], codes[rows]))]


def _series(rows: Predictions, time: Column) -> Column | None:
    """A category whose groups each take their own course in time, as a panel's do."""
    head = slice(MOST_CHAINED_ROWS)
    groups = [column for column in rows.features if column.kind == "category"][:MOST_SERIES_TRIED]
    if not groups:
        return None
    in_time = np.argsort(time.values[head], kind="stable")
    residual = _centred(rows.take(head).residual)[in_time]

    def added_correlation(column: Column) -> float:
        codes = column.values[head][in_time].astype(np.int32) + 1
        own = residual - mean_by(codes, residual, np.ones(len(codes)))[codes]
        order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
        return autocorrelation(own[order]) - max(autocorrelation(own), 0)

    added = [added_correlation(column) for column in groups]
    return groups[int(np.argmax(added))] if max(added) > LEAST_SERIES_CORRELATION else None


def _copies(rows: Predictions) -> Iterator[Clustering]:
    """Copies of a row, as a careless merge leaves them. Rounded values repeat only singly."""
    some = rows.take(slice(5_000))
    actual, predicted, both = (
        len(np.unique(side)) for side in (some.actual, some.predicted, some.residual)
    )
    if 10 <= both < min(0.8 * len(some), 1.1 * min(actual, predicted)):
        yield Clustering(None, slice(len(rows)), _numbered(rows.predicted))
