"""Axes with round ticks and short labels, at any scale."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

lazy from matplotlib import dates, rc_context
lazy from matplotlib.ticker import MaxNLocator

from residlab.rendering.escaping import distinct, short
from residlab.rendering.figures.plot import Axis
from residlab.rendering.numbers import fixed, magnitude, scientific
from residlab.table import DAY

if TYPE_CHECKING:
    from residlab.analysis.model import ModelResult

_MARGIN = 0.045
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k"))
_LONGEST_LABEL = 9
_MOST_STEPS = 8
_FURTHEST = 8e307  # so that an axis's range is a float too
_ROW_NAME = 48  # columns: two lines on a phone
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DATES = (-6.1e10, 2.5e11)  # the seconds that datetime can hold


def _padded(low: float, high: float) -> tuple[float, float]:
    low, high = (min(max(float(end), -_FURTHEST), _FURTHEST) for end in (low, high))
    # Ticks need a range that floats can still divide.
    too_narrow = high - low <= 1e-14 * max(abs(low), abs(high))
    margin = (abs(low) * 0.1 or 1.0) if too_narrow else (high - low) * _MARGIN
    return float(low - margin), float(high + margin)


def _tick_labels(ticks: Sequence[float], step: float, sign: bool) -> list[str]:
    largest = max(map(abs, ticks))
    if not 1e-3 <= largest < 1e15:
        digits = magnitude(largest) - magnitude(step) + 1
        labels = [scientific(tick, digits) for tick in ticks]
    else:
        fitting = (pair for pair in _SUFFIXES if largest >= pair[0] and step >= pair[0] / 20)
        size, suffix = next(fitting, (1.0, ""))
        size = 1e3 if suffix == "k" else size
        decimals = max(0, -magnitude(step / size * 1.001))
        labels = [fixed(tick / size, decimals) + suffix for tick in ticks]
        if largest < 3000 and step < 100:  # years
            labels = [label.replace(",", "") for label in labels]
    return [
        "0" if abs(tick) < step / 1e3 else "+" + label if sign and tick > 0 else label
        for tick, label in zip(ticks, labels, strict=True)
    ]


def _round_values(low: float, high: float, whole: bool) -> tuple[list[float], float]:
    """The ticks, and the step between them."""
    unit = 10.0 ** magnitude(high - low)
    locator = MaxNLocator(_MOST_STEPS, steps=[1, 2, 5, 10], integer=whole and unit <= 1)
    with rc_context({"axes.autolimit_mode": "data"}):  # the user's style must not change a page
        values = locator.tick_values(low / unit, high / unit)
    step = float(f"{(values[1] - values[0]) * unit:.0e}")
    ticks = (round(value * unit / step) * step for value in map(float, values[:-1]))
    return [tick for tick in (*ticks, float(values[-1]) * unit) if low <= tick <= high], step


def number_axis(
    low: float,
    high: float,
    title: str = "",
    *,
    grid: bool = False,
    sign: bool = False,
    whole: bool = False,
) -> Axis:
    """An axis that holds `low` to `high` with a margin. `sign` writes a plus above zero."""
    low, high = _padded(low, high)
    ticks, step = _round_values(low, high, whole)
    labels = _tick_labels(ticks, step, sign)
    if max(map(len, labels)) > _LONGEST_LABEL:
        origin = ticks[0]
        title = f"{title}, counted from {fixed(origin, -magnitude(step * 1.1))}".lstrip(", ")
        labels = _tick_labels([index * step for index in range(len(ticks))], step, sign=True)
    return Axis(low, high, title, tuple(zip(ticks, labels, strict=True)), grid)


def residual_axis(low: float, high: float, title: str = "Residual (actual − predicted)") -> Axis:
    """An upright axis that always holds zero."""
    return number_axis(min(low, 0), max(high, 0), title, grid=True, sign=True)


def share_axis(low: float, high: float, title: str, *, grid: bool = False) -> Axis:
    percents = number_axis(low * 100, high * 100)
    ticks = tuple((tick / 100, f"{label}%") for tick, label in percents.ticks if 0 <= tick <= 100)
    return Axis(percents.low / 100, percents.high / 100, title, ticks, grid)


def date_axis(low: float, high: float, title: str = "") -> Axis:
    """An axis of seconds since 1970, with ticks on round dates."""
    low, high = _padded(low, high) if high - low > _MOST_STEPS else (low - DAY, high + DAY)
    ends = (_EPOCH + timedelta(seconds=min(max(end, _DATES[0]), _DATES[1])) for end in (low, high))
    locator = dates.AutoDateLocator(UTC, minticks=3, maxticks=7, interval_multiples=True)
    moments = {
        (dates.num2date(v, UTC) - _EPOCH).total_seconds(): v for v in locator.tick_values(*ends)
    }
    moments = {seconds: value for seconds, value in moments.items() if low <= seconds <= high}
    formatter = dates.ConciseDateFormatter(locator, UTC, usetex=False)
    labels = formatter.format_ticks(list(moments.values())) if moments else []
    title = f"{title} ({offset})".strip() if (offset := formatter.get_offset()) else title
    return Axis(low, high, title, tuple(zip(moments, labels, strict=True)))


def row_axis(names: Sequence[str], figures: Sequence[str], title: str) -> Axis:
    """An upright axis of named rows: the first is on top, at 0, the next at −1."""
    pairs = zip(distinct(names, _ROW_NAME), figures, strict=True)
    ticks = tuple((-float(i), f"{name} ({figure})") for i, (name, figure) in enumerate(pairs))
    return Axis(0.4 - len(ticks), 0.6, title, ticks, grid=True)


def predicted_title(model: ModelResult) -> str:
    return "Predicted" + (
        f" ({short(model.predicted)})" if model.predicted.lower() != "predicted" else ""
    )


def residual_title(scaled: bool) -> str:
    return "Residual ÷ its series' usual miss" if scaled else "Residual"
