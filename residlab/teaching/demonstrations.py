"""The data behind the lesson's points about metrics. They are the same for every seed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pandas import DataFrame

from residlab.analysis.metrics.values import Scores
from residlab.table import Floats, Mask
from residlab.teaching.simulate import Simulation


@dataclass(frozen=True, eq=False)
class Fit:
    actual: Floats
    predicted: Floats

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.actual, self.predicted)

    @property
    def residual(self) -> Floats:
        return self.scores.residual


def guessing(guess: float, actual: Floats) -> Fit:
    return Fit(actual, np.full(len(actual), guess))


def nine_deliveries() -> Fit:
    """Few enough rows to follow one by one, in minutes."""
    actual = np.array([32.0, 31, 39, 49, 45, 51, 61, 57, 67])
    return Fit(actual, np.array([30.0, 34, 38, 43, 47, 52, 57, 61, 65]))


def with_one_miss(fit: Fit, row: int, residual: float) -> Fit:
    actual = fit.actual.copy()
    actual[row] = fit.predicted[row] + residual
    return Fit(actual, fit.predicted)


def same_mae(mae: float = 4.0, rows: int = 20) -> dict[str, Fit]:
    """One model that always misses by about as much, and one that is close but for two rows."""
    rng = np.random.default_rng(5)
    steady, erratic = rng.uniform(0.75, 1.25, (2, rows)) * rng.choice([-1, 1], (2, rows))
    erratic[[rows // 4, 2 * rows // 3]] = 30, -26
    predicted = np.linspace(40, 78, rows)
    return {
        name: Fit(predicted + misses * mae / np.abs(misses).mean(), predicted)
        for name, misses in (("steady", steady), ("erratic", erratic))
    }


def same_r2(r2: float = 0.8, rows: int = 160) -> dict[str, Fit]:
    """Four shapes of residuals over the same predictions, each scaled to give this R²."""

    def sound() -> Simulation:
        return Simulation(np.random.default_rng(8), rows)

    shapes = {
        "healthy": sound(),
        "curve": sound().curve(2.2),
        "fan": sound().fan(6),
        "outliers": sound().outliers(4, 5),
    }
    return {name: _with_r2(shape.case(20, 60).table, r2) for name, shape in shapes.items()}


def _with_r2(table: DataFrame, r2: float) -> Fit:
    predicted = table["predicted"].to_numpy()
    residual = table["actual"].to_numpy() - predicted
    for _ in range(30):
        residual = residual * np.sqrt(
            (1 - r2) / Scores(predicted + residual, predicted).unexplained
        )
    return Fit(predicted + residual, predicted)


def against_the_mean(fit: Fit, group: Mask) -> dict[str, Fit]:
    """A sound model, the mean, and the sound model fed a two-valued column the wrong way round."""
    gap = fit.predicted[group].mean() - fit.predicted[~group].mean()
    return {
        "fitted": fit,
        "mean": guessing(fit.actual.mean(), fit.actual),
        "miscoded": Fit(fit.actual, fit.predicted + np.where(group, -gap, gap)),
    }


def best_guesses(actual: Floats) -> dict[str, Fit]:
    """The one guess for all rows that each metric likes best."""
    ordered = np.sort(actual)
    # MAPE is MAE with each row weighted by 1 / actual, so its best guess is that weighted median.
    weight = np.cumsum(1 / ordered)
    return {
        "mape": guessing(ordered[np.searchsorted(weight, weight[-1] / 2)], actual),
        "mae": guessing(float(np.median(actual)), actual),
        "rmse": guessing(actual.mean(), actual),
    }


def nearing_zero(miss: float = 2.0) -> list[Fit]:
    """The same miss on ever smaller actual values."""
    return [guessing(actual + miss, np.array([actual])) for actual in (100.0, 10.0, 1.0, 0.1, 0.0)]


def flawless(rows: int = 400) -> Fit:
    """A model that predicts the true mean of every row."""
    rng = np.random.default_rng(8)
    predicted = rng.normal(60, 8, rows)
    return Fit(predicted + rng.normal(0, 8, rows), predicted)


@dataclass(frozen=True, eq=False)
class Line:
    """A least-squares line through its own rows."""

    x: Floats
    y: Floats

    def at(self, x: Floats) -> Floats:
        return self.y.mean() + self.slope * (x - self.x.mean())

    @property
    def slope(self) -> float:
        return slope(self.x, self.y)

    @property
    def fit(self) -> Fit:
        return Fit(self.y, self.at(self.x))

    @property
    def usual(self) -> int:
        """The row with the least leverage."""
        return int(np.abs(self.x - self.x.mean()).argmin())

    @property
    def far(self) -> int:
        """The row with the most."""
        return int(np.abs(self.x - self.x.mean()).argmax())

    @property
    def others(self) -> Mask:
        return ~np.isin(np.arange(len(self.x)), [self.usual, self.far])

    def moved(self, row: int, by: float) -> Line:
        return Line(self.x, self.y + by * (np.arange(len(self.y)) == row))


def far_row_in_line(line: Line) -> Line:
    """With the far row where the others would have it, to the nearest ten."""
    rest = np.arange(len(line.x)) != line.far
    expected = Line(line.x[rest], line.y[rest]).at(line.x)[line.far]
    return line.moved(line.far, round(expected, -1) - line.y[line.far])


def slope(x: Floats, y: Floats) -> float:
    return float(np.polyfit(x, y, 1)[0])
