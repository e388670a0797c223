"""Simulated predictions with known flaws. The lesson's quiz and the verdict harness share it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

from residlab.table import Floats, Mask

Draw = Callable[[Generator, int], Floats]


def _zero_to_one(values: Floats) -> Floats:
    return (values - values.min()) / np.ptp(values)


def _lognormal(rng: Generator, n: int, sigma: float) -> Floats:
    mean = np.exp(sigma**2 / 2)
    return (rng.lognormal(0, sigma, n) - mean) / (mean * np.sqrt(np.expm1(sigma**2)))


# Where the predictions fall, from 0 to 1.
LAYOUTS: dict[str, Draw] = {
    "even": lambda rng, n: rng.random(n),
    "bell": lambda rng, n: _zero_to_one(rng.normal(size=n)),
    "lopsided": lambda rng, n: _zero_to_one(rng.gamma(3, size=n)),
    "long_tail": lambda rng, n: _zero_to_one(rng.lognormal(0, 1, n)),
    "clusters": lambda rng, n: _zero_to_one(rng.choice([0, 3, 8], n) + rng.normal(0, 0.4, n)),
    "few_values": lambda rng, n: rng.choice(np.linspace(0, 1, rng.integers(2, 9)) ** 1.3, n),
}

# Noise with mean 0 and SD 1.
NOISES: dict[str, Draw] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "bounded": lambda rng, n: rng.uniform(-1, 1, n) * 3**0.5,
    "two_humps": lambda rng, n: rng.choice([-0.9, 0.9], n) + rng.normal(0, 0.19**0.5, n),
    "discrete": lambda rng, n: (rng.poisson(2, n) - 2) / 2**0.5,
    "skewed": lambda rng, n: (rng.gamma(3, size=n) - 3) / 3**0.5,
    "exponential": lambda rng, n: 1 - rng.exponential(size=n),
    "lognormal": lambda rng, n: _lognormal(rng, n, 0.6),
    "laplace": lambda rng, n: rng.laplace(size=n) / 2**0.5,
    "student": lambda rng, n: rng.standard_t(5, n) * 0.6**0.5,
}

BENDS: dict[str, Callable[[Floats], Floats]] = {
    "u": lambda x: x * x,
    "s": lambda x: np.tanh(5 * (x - 0.5)),
    "levelling": lambda x: np.sqrt(x + 0.02),
    "rising": lambda x: np.exp(3 * x),
    "kink": lambda x: np.abs(x - np.median(x)),
    "wave": lambda x: np.sin(11 * x),
}

# How wide the noise is, from 0 to 1, at each rank of the prediction.
FANS: dict[str, Callable[[Floats], Floats]] = {
    "grows": lambda rank: rank,
    "shrinks": lambda rank: 1 - rank,
    "pinches": lambda rank: np.abs(2 * rank - 1),
    "bulges": lambda rank: np.sin(np.pi * rank),
}


def ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(pct=True), dtype=np.float64)


@dataclass
class Case:
    """A table with `actual` and `predicted`, and what was planted in it."""

    table: pd.DataFrame
    patterns: set[str] = field(default_factory=set)
    columns: set[str] = field(default_factory=set)
    rows: set[int] = field(default_factory=set)  # outlying or influential, counted from 1
    correction: Floats | None = None  # the true mean residual
    options: dict[str, str] = field(default_factory=dict)  # to diagnose it with
    optional: set[str] = field(default_factory=set)  # patterns and columns that follow from it


class Simulation:
    """A sound model, to which flaws are added. Sizes are in SDs of the noise."""

    def __init__(
        self, rng: Generator, rows: int, layout: str = "even", noise: str = "normal"
    ) -> None:
        self.rng, self.rows = rng, rows
        self.x = LAYOUTS[layout](rng, rows)
        self.noise = NOISES[noise](rng, rows)
        self.mean, self.spread = np.zeros(rows), np.ones(rows)
        self.features: dict[str, Any] = {}
        self.patterns: set[str] = set()
        self.columns: set[str] = set()
        self.wild: set[int] = set()

    def _either_way(self, size: float) -> float:
        return size * self.rng.choice([-1, 1])

    def _plant(self, pattern: str, mean: Floats, columns: tuple[str, ...]) -> Simulation:
        self.mean = self.mean + mean
        self.patterns.add(pattern)
        self.columns.update(columns)
        return self

    def curve(self, size: float, bend: str = "u", column: str | None = None) -> Simulation:
        """What a straight line leaves of a bend, with this root mean square."""
        x = self.x if column is None else _zero_to_one(self.features[column])
        shape = BENDS[bend](x)
        shape = shape - np.polyval(np.polyfit(x, shape, 1), x)
        named = () if column is None else (column,)
        return self._plant("curve", self._either_way(size) * shape / shape.std(), named)

    def fan(self, ratio: float, shape: str = "grows") -> Simulation:
        spread = ratio ** FANS[shape](ranks(self.x))
        self.spread = spread / np.sqrt(np.mean(spread**2))
        self.patterns.add("fan")
        return self

    def drift(self, size: float, where: Floats | Mask, *columns: str) -> Simulation:
        """Shift the rows of a mask, or every row by its share of the size."""
        return self._plant("drift", self._either_way(size) * where.astype(np.float64), columns)

    def tilt(self, size: float, column: str | None = None) -> Simulation:
        x = self.x if column is None else self.features[column]
        return self.drift(size, (x - x.mean()) / x.std(), *(() if column is None else (column,)))

    def outliers(self, count: int, size: float) -> Simulation:
        """Rows from `size` to twice that many local SDs out."""
        at = self.rng.choice(self.rows, count, replace=False)
        self.noise[at] = size * self.rng.uniform(1, 2, count) * self.rng.choice([-1, 1], count)
        return self.mark_wild(at)

    def mark_wild(self, positions: Any) -> Simulation:
        self.wild.update(int(position) + 1 for position in positions)
        self.patterns.add("outliers")
        return self

    def case(self, low: float = 40, width: float = 40, unit: float = 1) -> Case:
        """Predictions from `low` to `low + width` noise SDs, in which an SD is `unit`."""
        predicted = (low + width * self.x) * unit
        actual = predicted + (self.mean + self.spread * self.noise) * unit
        table = pd.DataFrame({"actual": actual, "predicted": predicted, **self.features})
        return Case(table, self.patterns, self.columns, self.wild, self.mean * unit)


def simulate(
    pattern: Literal["healthy", "curve", "fan", "drift", "outliers"],
    rng: Generator,
    rows: int,
    strength: float,
) -> Case:
    """One plain example of a pattern: subtle at strength 1, blatant at 3."""
    model = Simulation(rng, rows, layout=str(rng.choice(["even", "even", "bell"])))
    size = strength * max(0.45, 6 / np.sqrt(rows))
    if pattern == "curve":
        model.curve(size, str(rng.choice(["u", "u", "s", "levelling"])))
    elif pattern == "fan":
        model.fan(1.5 + 2 * strength**1.5, str(rng.choice(["grows", "grows", "shrinks"])))
    elif pattern == "drift":
        model.tilt(size) if rng.random() < 0.5 else model.drift(size, np.ones(rows))
    elif pattern == "outliers":
        model.outliers(int(rng.integers(1, 4)), 4 + 2 * strength)
    return model.case()
