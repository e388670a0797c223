"""What the user asked for. The front doors make one `Options`, and every layer reads that."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal

from residlab.errors import InputError

# The smallest change in loss that a comparison counts: a huge file makes any change significant.
DEFAULT_TOLERANCE = 0.015

_OBJECTIVES = "mean, median, quantile:0.9, poisson, gamma or tweedie:1.5"


@dataclass(frozen=True)
class Objective:
    """What a model aims at: a quantile, or else the mean."""

    quantile: float | None = None
    power: float = 0.0  # the variance is expected to go as the mean to this power (Tweedie's)

    @classmethod
    def parse(cls, text: object) -> Objective:
        name, _, given = (part.strip() for part in str(text).lower().partition(":"))
        plain = {"mean": cls(), "median": cls(0.5), "poisson": cls(power=1), "gamma": cls(power=2)}
        if name in plain and not given:
            return plain[name]
        if name == "quantile" and given:
            return cls(share(given, "A quantile"))
        if name == "tweedie" and 1 <= _number(given) <= 2:
            return cls(power=_number(given))
        hint = " Tweedie's power runs from 1 to 2." if name == "tweedie" else ""
        raise InputError(f"Unknown objective {text!r}. Give {_OBJECTIVES}.{hint}")

    @property
    def loss(self) -> Literal["rmse", "mae", "pinball", "deviance"]:
        """The metric that such a model minimises."""
        if self.quantile is not None:
            return "mae" if self.quantile == 0.5 else "pinball"
        return "deviance" if self.power else "rmse"

    def __str__(self) -> str:
        if self.quantile is not None:
            return "median" if self.quantile == 0.5 else f"quantile:{self.quantile:g}"
        return {0.0: "mean", 1.0: "poisson", 2.0: "gamma"}.get(
            self.power, f"tweedie:{self.power:g}"
        )


@dataclass(frozen=True, eq=False)
class Options:
    """Each field is a flag of the command, with `-` for `_`, and a keyword of `diagnose`."""

    # In Python these three may hold the values themselves, rather than names of columns.
    actual: Any = None
    predicted: Any = None
    sample_weight: Any = None
    features: Any = None
    actuals: Any = None
    id: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    split: str | None = None
    series: str | None = None
    time: str | None = None
    cutoff: str | None = None
    horizon: str | None = None
    lower: str | None = None
    upper: str | None = None
    level: float | None = None
    objective: Objective | None = None  # None leaves it to the data, and else to the mean
    tolerance: float = DEFAULT_TOLERANCE
    encoding: str | None = None

    @classmethod
    def of(cls, **given: Any) -> Options:
        """From values as a user writes them. None is the default, and other names are ignored."""
        values = {f.name: given[f.name] for f in fields(cls) if given.get(f.name) is not None}
        for name in values.keys() & {"id", "show", "ignore", "by"}:
            names = values[name]
            several = not isinstance(names, str) and hasattr(names, "__iter__")
            values[name] = tuple(dict.fromkeys(map(str, names if several else [names])))
        if "objective" in values:
            values["objective"] = Objective.parse(values["objective"])
        if "level" in values:
            values["level"] = share(values["level"], "An interval's level")
        if "tolerance" in values:
            values["tolerance"] = _tolerance(values["tolerance"])
        if ("lower" in values) != ("upper" in values):
            raise InputError("An interval needs both bounds. Name its lower and its upper column.")
        return cls(**values)


def share(given: object, what: str) -> float:
    value = _number(given)
    if not 0 < value < 1:
        raise InputError(
            f"{what} lies between 0 and 1, as 0.9 or 90% does, and {given!r} does not."
        )
    return value


def _tolerance(given: object) -> float:
    value = _number(given)
    # A bare 5 could mean 5% or 500%.
    if not 0 <= value < (math.inf if "%" in str(given) else 1):
        raise InputError(f"The tolerance is a share, such as 0.05 or 5%, and {given!r} is not.")
    return value


def _number(given: object) -> float:
    """NaN unless it is a number or a percentage."""
    text = str(given).strip()
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan
