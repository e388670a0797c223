"""Simulated changes to a model, each with the verdict that it deserves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from residlab.table import Floats, Mask

Pair = tuple[pd.DataFrame, pd.DataFrame]  # the baseline, then the candidate
NOISES: dict[str, Callable[[Generator, int], Floats]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "heavy": lambda rng, n: rng.standard_t(3, n) * 0.7,
    "skewed": lambda rng, n: (rng.lognormal(0, 0.7, n) - 1.28) / 1.02,
    "flat": lambda rng, n: rng.uniform(-1.7, 1.7, n),
}


class World:
    """A test set: trips with their features, and the best prediction for each."""

    def __init__(self, rng: Generator, n: int, noise: str = "", spread: str = "") -> None:
        self.rng, self.n = rng, n
        self.noise = noise or str(rng.choice(list(NOISES)))
        self.spread = spread or str(rng.choice(["even", "even", "fan"]))
        self.best = rng.lognormal(4, 1.2 if self.spread == "vast" else 0.35, n)
        self.scale = np.full(n, 3.0) if self.spread == "even" else self.best / 18
        self.rows = pd.DataFrame(
            {
                "trip_id": rng.permutation(n) + 5000,
                "depot": rng.choice(["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"], n),
                "route": np.char.add("line ", rng.integers(0, max(n // 40, 3), n).astype(str)),
                "store": rng.integers(100, 100 + min(max(n // 40, 3), 300), n),
                "night": rng.choice(["yes", "no"], n, p=[0.4, 0.6]),
                "load": np.where(rng.random(n) < 0.1, np.nan, rng.gamma(3, 2, n)),
                "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 365, n), "D"),
                "actual": self.best + self.scale * NOISES[self.noise](rng, n),
            }
        )

    def model(self, error: Floats | float = 0.4, shift: Floats | float = 0.0) -> pd.DataFrame:
        """Predictions with their own error and a shift, both in SDs of the noise."""
        own = error * self.rng.normal(size=self.n) + shift
        return self.rows.assign(predicted=self.best + self.scale * own)

    def retrained(self) -> Pair:
        return self.model(), self.model()

    def fresh(self, share: float = 1.0) -> World:
        """Another test set from the same source, whose ids overlap by accident."""
        return World(self.rng, int(self.n * share), self.noise, self.spread)

    def per_level(self, column: str, size: float) -> Floats:
        codes = pd.factorize(self.rows[column])[0]
        return self.rng.normal(0, size, codes.max() + 1)[codes]

    def series(self, correlation: float) -> Floats:
        shocks = pd.Series(self.rng.normal(size=self.n + 300))
        walk = shocks.ewm(alpha=1 - correlation, adjust=False).mean().to_numpy()[300:]
        return walk * np.sqrt((1 + correlation) / (1 - correlation))

    def broken(self, where: Mask | pd.Series, by: float = 2.5) -> Pair:
        return self.model(), self.model(shift=by * self.rng.choice([-1, 1]) * np.asarray(where))

    def shuffled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.iloc[self.rng.permutation(len(table))].reset_index(drop=True)


@dataclass(frozen=True)
class Change:
    verdict: str
    make: Callable[[World], Pair]
    fewest: int  # rows at which a careful person could tell
    spread: str


CHANGES: dict[str, Change] = {}


def change(verdict: str, fewest: int = 0, spread: str = "") -> Callable[..., None]:
    def register(make: Callable[[World], Pair]) -> None:
        CHANGES[make.__name__] = Change(verdict, make, fewest, spread)

    return register


def bare(table):
    return table[["actual", "predicted"]]


def without_id(table):
    return table.drop(columns="trip_id")


def rounded(table, decimals):
    return table.round(dict.fromkeys(["load", "actual", "predicted"], decimals))


def easiest(table, share):
    miss = (table.actual - table.predicted).abs()
    return miss <= miss.quantile(share)


def counts(world):
    """Makes the actuals small counts, mostly zero."""
    rate = (world.best / 70) ** 3
    rows = world.rows.assign(actual=world.rng.poisson(rate))
    return lambda error: rows.assign(predicted=rate * world.rng.lognormal(0, error, world.n))


def in_time(world, series=1):
    """Makes the rows one or more interleaved daily series with correlated noise."""
    place = np.arange(world.n)
    order = np.argsort(np.argsort(place % series, kind="stable"))
    world.rows["date"] = pd.Timestamp("1990-01-01") + pd.to_timedelta(place // series, "D")
    world.rows["depot"] = np.char.add("D", (place % series).astype(str))
    world.rows["actual"] = world.best + world.scale * world.series(0.85)[order]
    return lambda error: world.model(0, error * world.series(0.85)[order])


def wild(world, rows):
    shift = np.zeros(world.n)
    shift[world.rng.choice(world.n, rows, replace=False)] = world.rng.uniform(30, 60, rows)
    return world.model(shift=shift)
