"""The cells of a comparison's tables."""

from residlab.analysis.comparison.results import GroupChange, MetricChange
from residlab.analysis.metrics.summary import SHARES
from residlab.rendering.numbers import fixed, magnitude, number, percent, rough, signed
from residlab.rendering.phrases import metrics


def value(metric: str, x: float | None) -> str:
    """With a digit more than elsewhere, to show two values apart."""
    if x is not None and metric in SHARES:
        return f"{number(x * 100)}%"
    if x is not None and metric == "r2" and -10 < x <= 0.99:
        return fixed(x, 3)
    if x is not None and metric == "bias":
        return signed(x)
    return number(x) if metric in ("rae", "ratio") else metrics.value(metric, x)


def _step(x: float, change: MetricChange | GroupChange, scale: float, fewest: int = 0) -> str:
    """To the decimal place that the interval's width earns, and `fewest` digits at least."""
    width, x = ((change.high or 0) - (change.low or 0)) * scale, x * scale
    if not (0 < width < float("inf") and x):
        return signed(x, 2)
    decimals = max(1 - magnitude(width), fewest - 1 - magnitude(x) if fewest else -400)
    x = round(x, decimals)
    return signed(x, min(max(magnitude(x) + decimals + 1, 1), 4))


def _name(change: MetricChange | GroupChange) -> str:
    return change.name if isinstance(change, MetricChange) else change.metric


def change(moved: MetricChange | GroupChange) -> str:
    if moved.old is None or moved.new is None:
        return ""
    name, difference = _name(moved), moved.new - moved.old
    if name in SHARES:
        return _step(difference, moved, 100, 2) + (" points" if difference else "")
    share = difference / moved.old if moved.old and name not in ("r2", "bias", "ratio") else 0
    return _step(difference, moved, 1, 2) + (
        f" ({_relative(share)})" if abs(share) >= 0.0005 else ""
    )


def _relative(share: float) -> str:
    if share >= 2:
        return f"×{rough(share + 1)}"
    if 0.995 <= abs(share) < 1:
        return "+100%" if share > 0 else "almost −100%"
    return ("+" if share > 0 else "") + percent(share)


def interval(moved: MetricChange | GroupChange) -> str:
    if (
        moved.low is None
        or moved.high is None
        or not moved.high - moved.low > 1e-9 * abs(moved.low)
    ):
        return ""
    scale = 100 if _name(moved) in SHARES else 1
    return f"{_step(moved.low, moved, scale)} to {_step(moved.high, moved, scale)}"


def reading(metric: MetricChange) -> str:
    if metric.verdict != "same":
        return metric.verdict or ""
    if metric.old == metric.new:
        return "no change"
    if metric.slight:
        return "too small to matter"
    return "too uncertain to count" if metric.is_one_sided else "could be chance"
