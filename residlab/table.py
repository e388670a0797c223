"""Validated predictions: what reading hands to analysis."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from residlab.options import Objective

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Rows = Ints | Mask | slice
DAY = 86_400  # dates are held in seconds


@dataclass(frozen=True, eq=False)
class Column:
    """A column other than the actual and the predicted values.

    number: integers, or floats in which NaN is missing; never infinite.
    date: float seconds since 1970-01-01 on the file's own clock; NaN is missing.
    category: integer codes into `labels`; -1 is missing.
    """

    name: str
    kind: Literal["number", "date", "category"]
    values: NDArray[Any]
    labels: Sequence[str] = ()
    counts_time: bool = False  # a number such as a year or a step
    decimals: int = 0  # how a number column writes its whole numbers: 1 for "4.0"
    # How the source wrote a date column: "s", "ms", "us" or "ns" for Unix times, "spreadsheet",
    # "yyyymmdd", "period", a format for each spelling on a line of its own, or "" for real dates.
    date_form: str = ""
    # From a label's code to what outputs show instead of it; empty if the label is not private.
    stand_in: Callable[[int], str] | None = None
    parts: tuple[str, ...] = ()  # the source's columns that tell its values apart, if it is made up

    def take(self, rows: Rows) -> Column:
        return replace(self, values=self.values[rows])

    def text(self, value: float) -> str:
        """One of this column's values as outputs may show it; empty when it is missing."""
        if self.kind == "category":
            if value < 0:
                return ""
            return (self.stand_in and self.stand_in(int(value))) or self.labels[int(value)]
        if value != value:
            return ""
        if self.kind == "date":
            return str(np.datetime64(int(value), "s")).removesuffix("T00:00:00").replace("T", " ")
        if value == int(value):
            return f"{value:.{self.decimals}f}" if self.decimals else str(int(value))
        return str(value)


@dataclass(frozen=True, eq=False)
class Band:
    """A prediction interval for each row; NaN where a row has none."""

    level: float | None  # the coverage that it claims, if the file says
    lower: Floats
    upper: Floats
    names: tuple[str, str]

    def take(self, rows: Rows) -> Band:
        return replace(self, lower=self.lower[rows], upper=self.upper[rows])


@dataclass(frozen=True, eq=False)
class Quantile:
    """A predicted quantile for each row; NaN where a row has none."""

    level: float
    values: Floats
    name: str

    def take(self, rows: Rows) -> Quantile:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class History:
    """A back-test's actual values from a second file, whether or not a forecast meets them."""

    series: Ints  # codes of the series column; all 0 where there is none
    time: Floats  # in the units of the time column
    actual: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """What a fitted model knows of its own fit. Each array has NaN in the rows that it dropped."""

    design: Floats  # a row for each data row, and a column for each name
    names: tuple[str, ...]
    weights: Floats | None = None  # those of weighted least squares, or a GLM's working weights
    pearson: Floats | None = None  # a GLM's Pearson residuals
    dispersion: float | None = None  # a GLM's scale

    def take(self, rows: Rows) -> Fit:
        weights, pearson = (None if v is None else v[rows] for v in (self.weights, self.pearson))
        return replace(self, design=self.design[rows], weights=weights, pearson=pearson)


@dataclass(frozen=True, eq=False)
class Model:
    """One prediction column and its target, over every data row; unusable cells are NaN."""

    name: str
    actual_name: str
    predicted_name: str
    actual: Floats
    predicted: Floats
    bands: tuple[Band, ...] = ()
    quantiles: tuple[Quantile, ...] = ()
    objective: Objective = field(default_factory=Objective)
    history: History | None = None
    actual_inferred: bool = False  # from its values alone, which is too little to gate on
    # Models stacked in one column are set side by side, and each case then has a data row of its
    # own for each model: this one's position, or -1 where it lacks the case.
    positions: Ints | None = None
    fit: Fit | None = None

    def usable(self) -> Mask:
        return np.isfinite(self.actual) & np.isfinite(self.predicted)


@dataclass(frozen=True)
class Note:
    """Something that reading decided or left out, which the user should be told."""

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Roles:
    """The columns that describe the rows. Reading settles them, and nothing later guesses."""

    weight: Column | None = None  # finite, and never negative
    split: Column | None = None  # a category
    fold: Column | None = None  # a category
    time: Column | None = None  # a date, or a number that counts time; any table may have one
    # Only a back-test has these three.
    series: Column | None = None  # a category
    cutoff: Column | None = None  # in the units of `time`
    horizon: Column | None = None  # whole periods, from 1

    @property
    def is_backtest(self) -> bool:
        return self.series is not None or self.horizon is not None

    def map(self, change: Callable[[Column], Column]) -> Roles:
        return Roles(**{role: column and change(column) for role, column in vars(self).items()})


@dataclass(frozen=True, eq=False)
class Predictions:
    """Some of one model's rows, each with two finite numbers. Every array is aligned."""

    actual: Floats
    predicted: Floats
    features: tuple[Column, ...] = ()
    roles: Roles = field(default_factory=Roles)
    bands: tuple[Band, ...] = ()
    quantiles: tuple[Quantile, ...] = ()
    objective: Objective = field(default_factory=Objective)
    shown: tuple[Column, ...] = ()
    kept: Ints | None = None  # positions among the data rows; None when all were kept

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def residual(self) -> Floats:
        return self.actual - self.predicted

    @property
    def weights(self) -> Floats | None:
        return None if self.roles.weight is None else self.roles.weight.values

    def feature(self, name: str | None) -> Column | None:
        return next((column for column in self.features if column.name == name), None)

    def row_numbers(self, positions: Rows = slice(None)) -> Ints:
        """The data rows at these positions, counted from 1."""
        if self.kept is not None:
            return self.kept[positions] + 1
        if isinstance(positions, slice):
            return np.arange(*positions.indices(len(self))) + 1
        return (np.flatnonzero(positions) if positions.dtype == bool else positions) + 1

    def take(self, rows: Rows) -> Predictions:
        taken = {column: column.take(rows) for column in self.features}
        return replace(
            self,
            actual=self.actual[rows],
            predicted=self.predicted[rows],
            features=tuple(taken.values()),
            roles=self.roles.map(lambda column: taken.get(column) or column.take(rows)),
            bands=tuple(band.take(rows) for band in self.bands),
            quantiles=tuple(quantile.take(rows) for quantile in self.quantiles),
            shown=tuple(taken.get(column) or column.take(rows) for column in self.shown),
            kept=self.row_numbers(rows) - 1,
        )


@dataclass(frozen=True, eq=False)
class Table:
    """A whole file or frame. Every array has one entry for each data row."""

    source: str  # a file's name without its folder; empty for data in memory
    models: tuple[Model, ...]
    # Columns that may explain the error, among them the series, the time and the horizon.
    features: tuple[Column, ...] = ()
    roles: Roles = field(default_factory=Roles)
    ids: Column | None = None  # pairs rows, and is shown only if it is also in `shown`
    shown: tuple[Column, ...] = ()  # columns asked for in the worst-rows table
    by: tuple[Column, ...] = ()  # columns to give scores by; each is also a feature or a role
    held_out: Mask | None = None  # with a split: the test rows, or else the validation rows
    training: Mask | None = None
    notes: tuple[Note, ...] = ()
    columns: tuple[str, ...] = ()  # every name in the source but those to ignore
    # Names to ignore that this table lacks, each with the refusal due if no other has it either.
    lacking: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.models[0].actual)

    def scored(self, model: Model) -> Mask:
        """The rows that count for a model: usable, and of some weight."""
        usable, weight = model.usable(), self.roles.weight
        return usable if weight is None else usable & (weight.values > 0)

    def judged(self, model: Model) -> Mask:
        """The rows that give a model's verdict."""
        scored = self.scored(model)
        return scored if self.held_out is None else scored & self.held_out

    def predictions(self, model: Model, rows: Mask | Ints | None = None) -> Predictions:
        """These rows, or else those that give the verdict."""
        every_row = Predictions(
            model.actual,
            model.predicted,
            self.features,
            self.roles,
            model.bands,
            model.quantiles,
            model.objective,
            self.shown,
            model.positions,
        )
        rows = self.judged(model) if rows is None else rows
        if rows.dtype == bool:
            return every_row if rows.all() else every_row.take(np.flatnonzero(rows))
        return every_row.take(rows)
