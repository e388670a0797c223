"""A set of rows that can be named: a group, a range, or where two of those meet."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from residlab.table import DAY, Column, Floats, Mask, Predictions

# "time" is a number that counts time. The last three are cycles of a date column.
Role = Literal[
    "prediction", "row_order", "weight", "number", "category", "date", "time", "horizon",
    "weekday", "hour", "month",
]  # fmt: skip
CYCLES: tuple[Role, ...] = ("weekday", "hour", "month")
_UNKNOWN_LABEL = -2


@dataclass(frozen=True)
class Along:
    """Something that places each row: a column, a cycle of one, the prediction or the order."""

    role: Role
    column: str | None = None
    source: Column | None = field(default=None, compare=False, repr=False)  # without its rows

    @classmethod
    def of(cls, role: Role, column: Column) -> Along:
        return cls(role, column.name, column.take(np.zeros(0, int)))

    @property
    def is_time(self) -> bool:
        return self.role in ("date", "time", "row_order")

    def read(self, rows: Predictions) -> NDArray[Any] | None:
        """Each row's value, or code of a label; None if these rows have no such column."""
        if self.source is None:
            if self.role == "row_order":
                return rows.row_numbers()
            return rows.weights if self.role == "weight" else rows.predicted
        column = rows.feature(self.column)
        if column is None or column.kind != self.source.kind:
            return None
        if self.role in CYCLES:
            return _place_in_cycle(column.values, self.role)
        if column.kind != "category" or column.labels is self.source.labels:
            return column.values
        codes = pd.Index(list(self.source.labels)).get_indexer(pd.Index(list(column.labels)))
        return np.append(np.where(codes < 0, _UNKNOWN_LABEL, codes), -1)[column.values]

    def is_missing(self, values: NDArray[Any]) -> Mask:
        return values == -1 if self.source and self.source.kind == "category" else np.isnan(values)

    def label(self, value: float) -> str:
        """Weekdays run from 0, Monday, and months from 1."""
        plain = self.source is None or self.role in CYCLES
        return self.source.text(value) if self.source and not plain else str(int(value))


def _place_in_cycle(seconds: Floats, cycle: Role) -> Floats:
    if cycle == "month":
        codes, days = pd.factorize(np.floor(seconds / DAY))
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 + 1
        return np.append(months, np.nan)[codes]
    length, period, start = (DAY, 7, 3) if cycle == "weekday" else (3600, 24, 0)  # from a Thursday
    steps = np.floor(seconds / length) + start
    return steps - period * np.floor(steps / period)


@dataclass(frozen=True)
class Condition:
    """Rows picked along one thing: by some values, by a closed range, or by a missing value."""

    along: Along
    values: tuple[float, ...] = ()  # furthest off first
    low: float | None = None  # None where the range is open
    high: float | None = None
    missing: bool = False  # may come together with values

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(map(self.along.label, self.values))

    @property
    def is_range(self) -> bool:
        return self.low is not None or self.high is not None

    def holds(self, values: NDArray[Any]) -> Mask:
        if self.values or self.missing:
            picked = np.isin(values, self.values, kind="sort")
            return picked | self.along.is_missing(values) if self.missing else picked
        inside = ~self.along.is_missing(values) if self.low is None else values >= self.low
        return inside if self.high is None else inside & (values <= self.high)


@dataclass(frozen=True)
class Slice:
    """The rows that meet every condition."""

    conditions: tuple[Condition, ...] = ()

    def mask(self, rows: Predictions) -> Mask:
        """No row is in a slice of a column that it lacks."""
        inside = np.ones(len(rows), bool)
        for condition in self.conditions:
            values = condition.along.read(rows)
            inside &= values is not None and condition.holds(values)
        return inside

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(c.along.column for c in self.conditions if c.along.column))
