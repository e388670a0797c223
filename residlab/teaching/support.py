"""Which values a target can take, so that a made-up actual is one that could have happened.

Whole numbers draw stripes on a residual plot, and a floor or a ceiling cuts a slanted edge.
Neither is the model's fault, so a lineup's decoys must have them too.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from residlab.table import Floats, Mask

ROWS_PER_VALUE = 4  # with this many rows to each distinct value, the target is few-valued
PILE_SHARE = 0.02  # of the rows, on one value
CROSSINGS = 4.0  # rows past an extreme; about one is usual when nothing stops them
STRAY_SHARE = 0.03  # of the predictions, past an extreme


@dataclass(frozen=True, eq=False)
class Support:
    values: Floats  # distinct and sorted
    step: float  # of the grid that they lie on; 0 when there is none
    few_valued: bool
    lumpy: bool  # gaps or piles that rounding alone would not give
    piled: bool  # many rows share some value
    unsigned: bool  # neither the target nor the model goes below zero
    floor: float  # infinite where the target is open
    ceiling: float
    reach: float  # how far from a bound it is still felt

    def shaped(self, values: Floats) -> Mask:
        """Which of these lie where the support, rather than the noise, shapes the plot."""
        near_bound = (values < self.floor + self.reach) | (values > self.ceiling - self.reach)
        return near_bound | self.lumpy

    def on_grid(self, values: Floats) -> bool:
        return self.step > 0 and _whole((values - self.values[0]) / self.step)

    def make(self, mean: Floats, noise: Floats) -> Floats:
        """Actual values with this mean, where the support hardly matters."""
        return self.nearest(self.within(mean) + noise)

    def within(self, mean: Floats) -> Floats:
        """A prediction may lie past a bound, but the mean of possible values cannot."""
        floor = max(self.floor, 0) if self.unsigned else self.floor
        return np.clip(mean, floor, self.ceiling)

    def nearest(self, wanted: Floats) -> Floats:
        """The possible values that are closest to these."""
        # Where the real rows do not pile up, values bounce off a bound so as not to pile either.
        if not self.piled:
            wanted = 2 * np.clip(wanted, self.floor, self.ceiling) - wanted
        wanted = np.clip(wanted, self.floor, self.ceiling)
        if self.unsigned:
            wanted = np.abs(wanted)
        if self.step:
            return self.values[0] + np.round((wanted - self.values[0]) / self.step) * self.step
        if self.few_valued:
            return self.values[np.searchsorted((self.values[1:] + self.values[:-1]) / 2, wanted)]
        return wanted


def find_support(actual: Floats, predicted: Floats, unbounded: Floats, noise_sd: float) -> Support:
    """`unbounded` has rows of values that the target might have had, were nothing in its way."""
    values, counts = np.unique(actual, return_counts=True)
    step = _grid_step(values)
    few_valued = len(values) * ROWS_PER_VALUE <= len(actual)
    piles = counts >= max(4, PILE_SHARE * len(actual))
    beside = np.pad(counts, 1, mode="reflect")
    spikes = piles & (counts > 2 * (beside[:-2] + beside[2:]))

    def stops(beyond: Callable[[Floats], Mask]) -> bool:
        """A model that often predicts past a mere edge has a flaw, which decoys must not share."""
        crossed = beyond(unbounded).sum(axis=1).mean() > CROSSINGS
        return bool(crossed and beyond(predicted).mean() < STRAY_SHARE)

    has_floor = piles[0] or stops(lambda wanted: wanted < values[0] - step / 2)
    has_ceiling = piles[-1] or stops(lambda wanted: wanted > values[-1] + step / 2)
    return Support(
        values=values,
        step=step,
        few_valued=few_valued,
        lumpy=bool(spikes.any()) or (few_valued and not 0 < step < noise_sd),
        piled=bool(piles.any()),
        unsigned=bool(min(values[0], predicted.min()) >= 0),
        floor=values[0] if has_floor else -np.inf,
        ceiling=values[-1] if has_ceiling else np.inf,
        reach=2 * noise_sd,
    )


def _grid_step(values: Floats) -> float:
    gaps = np.diff(values)
    if len(gaps) == 0 or gaps.max() > 1e6 * gaps.min():
        return 0.0
    return float(gaps.min()) if _whole(gaps / gaps.min()) else 0.0


def _whole(values: Floats) -> bool:
    return bool(np.abs(values - np.round(values)).max() < 1e-3)
