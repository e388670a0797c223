"""Fit the sample, and hold every row against what was found."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.analysis.fit.noise import WINSOR, NoiseMeter
from residlab.analysis.fit.sample import Sample
from residlab.analysis.fit.spread_search import Unevenness, uneven_columns
from residlab.analysis.fit.stepwise import Fit, Stepwise
from residlab.analysis.slices.effects import Region
from residlab.analysis.slices.search import SliceSearch
from residlab.analysis.slices.slice import Role, Slice
from residlab.analysis.stats.arrays import blocks, mean
from residlab.analysis.stats.dependence import Dependence
from residlab.analysis.stats.tails import Fences
from residlab.table import Floats, Ints, Mask, Predictions

CHUNK_ROWS = 1 << 16


class Account:
    """`only` limits the search to the axes of one role."""

    def __init__(self, sample: Sample, only: Role | None = None) -> None:
        self.sample, self.whole = sample, sample.whole
        self.meter = NoiseMeter(sample)
        axes = [axis for axis in sample.axes if only in (None, axis.along.role)]
        self.search = SliceSearch(axes, sample.neighbours)
        stepwise = Stepwise(self.meter, self.search)
        fit = stepwise.run(Fit((), 0.0, self.meter.first_look()))
        self.uneven: list[Unevenness] = uneven_columns(self.meter, axes, fit)
        if self.uneven:
            self.meter.spread_axes += [each.axis for each in self.uneven]
            fit = stepwise.run(stepwise.refitted(fit.terms, fit.noise))
        if sample.row_order is not None:
            fit = stepwise.extended(fit, sample.row_order)
        self.fit, self.terms, self.noise = fit, fit.terms, fit.noise

    def chunks(self) -> Iterator[Predictions]:
        return map(self.whole.take, blocks(len(self.whole), CHUNK_ROWS))

    def count(self, where: Slice) -> int:
        """Its rows in the whole table."""
        return sum(int(np.count_nonzero(where.mask(rows))) for rows in self.chunks())

    def trend(self, rows: Predictions) -> Floats:
        trend = np.full(len(rows), self.fit.intercept)
        for term in self.terms:
            trend += term.effect.predict(rows) * self.sample.carrier(term.relative, rows)
        return trend

    @cached_property
    def weights(self) -> Floats:
        """How much each searched row counts in an observed mean. Outliers do not."""
        return self.sample.weights * ~self.outlying[self.sample.positions]

    @cached_property
    def dependence(self) -> Dependence:
        """Of the noise, once the effects are out."""
        return self.sample.neighbours.measure(self.noise.z.clip(-WINSOR, WINSOR))

    @cached_property
    def _distances(self) -> tuple[Floats, Floats | None]:
        """Every row's distance from the trend in local SDs, and the SDs if a grid needs them."""
        sample, noise = self.sample, self.noise
        if sample.rows is self.whole:
            return noise.z, noise.sd
        z: NDArray[Any] = np.empty(len(self.whole), dtype=np.float32)  # to halve the memory
        sds = np.empty_like(z) if self.meter.has_gaps(noise.sd) else None

        def fill(part: slice) -> None:
            rows = self.whole.take(part)
            sd = self.meter.sd_of(rows, noise)
            z[part] = (sample.residual_of(rows) - self.trend(rows)) / sd
            if sds is not None:
                sds[part] = sd

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(fill, blocks(len(z), CHUNK_ROWS)))
        return z, sds

    @property
    def z(self) -> Floats:
        return self._distances[0]

    @cached_property
    def _outliers(self) -> tuple[Mask, Fences]:
        outlying, fences = self.meter.outliers(self.whole, *self._distances)
        # Where the spread or the weight is tiny, a row can stand out and yet cost less than most.
        far = np.flatnonzero(outlying)
        rows, noise = self.whole.take(far), self.noise
        costs = (self.z[far] * self.meter.sd_of(rows, noise)) ** 2 * self.sample.importance_of(rows)
        outlying[far] = costs > mean(noise.squares, self.sample.weights * noise.inlier)
        return outlying, fences

    @property
    def outlying(self) -> Mask:
        """Which rows of the whole table are outliers."""
        return self._outliers[0]

    @property
    def fences(self) -> Fences:
        return self._outliers[1]


def fit_account(whole: Predictions, only: Role | None = None) -> Account:
    """A large table is searched again if its other rows show what the sample could not."""
    first = Account(Sample(whole), only)
    strata = [] if first.sample.rows is whole else _overlooked(first)
    return Account(Sample(whole, strata), only) if strata else first


def _overlooked(account: Account) -> list[Ints]:
    """Groups that are off but rare, and rows that may lie just across the edge of a range."""
    rare = account.sample.rare_groups(account.search.axes, account.z, account.dependence)
    strata: list[Ints] = [np.flatnonzero(where.mask(account.whole)) for where in rare]
    steps = (t.effect for t in account.terms if t.size.against_noise > WINSOR / 2)
    for region in (each for each in steps if isinstance(each, Region) and account.outlying.any()):
        for axis, where in zip(region.axes, region.conditions, strict=True):
            for edge in (edge for edge in (where.low, where.high) if edge is not None):
                values, seen = axis.read(account.whole), axis.values
                low, high = (
                    seen[seen < edge].max(initial=-np.inf),
                    seen[seen > edge].min(initial=np.inf),
                )
                strata.append(np.flatnonzero((values > low) & (values < high)))
    return strata
