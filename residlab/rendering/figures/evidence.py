"""Each finding's own plot, by the kind of evidence that it holds."""

import numpy as np

from residlab.analysis.checks.base import Finding, Located
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import CYCLES, Along, Condition
from residlab.analysis.views.clouds import span_of
from residlab.analysis.views.evidence import Group, Groups, Profile
from residlab.rendering.escaping import short
from residlab.rendering.figures.axis import (
    date_axis,
    number_axis,
    predicted_title,
    residual_title,
    row_axis,
    share_axis,
)
from residlab.rendering.figures.plot import Axis, Key, Layer, Plot, dots, line, segments
from residlab.rendering.figures.scatter import point_layers, shaded_range
from residlab.rendering.numbers import count, sentence, signed
from residlab.rendering.phrases import findings, places

_MOST_OUTLIERS = 8
_ROUNDING = 1e-6  # of an axis: the mean of equal values may differ from them by so much
_TITLES = {
    "ratio": "Actual / predicted",
    "sd": "SD of the residuals",
    "coverage": "Share of actuals held",
}
_NOT_A_NAME = ("yes", "no", "true", "false", "y", "n")


def evidence_plot(finding: Finding, model: ModelResult) -> Plot:
    alt = f"Plot of the evidence. {findings.title(finding, model)}."
    if isinstance(finding, Outliers):
        return Plot(*_outliers(finding), alt, "rows")
    assert isinstance(finding, Located)
    if isinstance(finding.evidence, Groups):
        return Plot(*_groups(finding, finding.evidence, model), alt, "rows")
    return Plot(*_profile(finding, finding.evidence, model), alt)


def _title(along: Along, model: ModelResult) -> str:
    if along.role == "prediction":
        return predicted_title(model)
    if along.role in (*CYCLES, "horizon"):
        return sentence(places.name(along).removeprefix("the "))
    return "Row" if along.role == "row_order" else places.name(along)


def _measure_axis(finding: Located, values: list[float], model: ModelResult) -> Axis:
    evidence = finding.evidence
    values = [*values, 0 if evidence.measure == "sd" else evidence.reference or 0]
    title = _TITLES.get(evidence.measure) or residual_title(model.views.scaled)
    if evidence.measure == "coverage":
        return share_axis(min(values), max(values), title, grid=True)
    return number_axis(
        min(values), max(values), title, grid=True, sign=evidence.measure == "residual"
    )


def _ends(
    evidence: Profile | Groups, value: np.ndarray, margin: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    margin = np.nan_to_num(margin, posinf=0)
    least, most = (
        -np.inf if evidence.measure == "residual" else 0,
        1 if evidence.measure == "coverage" else np.inf,
    )
    return np.maximum(value - margin, least), np.minimum(value + margin, most)


def _what(finding: Located, model: ModelResult) -> str:
    centre = "Mean" if model.objective.quantile is None else "Quantile"
    return {"residual": centre, "sd": "SD", "ratio": "Ratio", "coverage": "Share"}[
        finding.evidence.measure
    ] + " with 95% interval"


def _profile(
    finding: Located, profile: Profile, model: ModelResult
) -> tuple[Axis, Axis, tuple[Layer, ...]]:
    low, high = _ends(profile, profile.value, profile.margin)
    has_rows = len(profile.points_x) > 0
    across = np.r_[profile.x, span_of(profile.points_x) if has_rows else ()]
    # The line goes no further than what is drawn to hold it up.
    slack = np.ptp(across) * _ROUNDING
    shown = (profile.line_x >= min(across) - slack) & (profile.line_x <= max(across) + slack)
    up = np.r_[low, high, profile.line_y[shown], span_of(profile.points_y) if has_rows else ()]
    title = _title(profile.along, model)
    if profile.along.role == "date":
        x = date_axis(min(across), max(across), title)
    else:
        x = number_axis(min(across), max(across), title, whole=profile.along.role == "horizon")
    y = _measure_axis(finding, up.tolist(), model)
    layers: list[Layer] = [*point_layers(profile.points_x, profile.points_y, x, y, 4.5, 0.25)]
    if profile.reference is not None:
        layers.append(line([x.low, x.high], [profile.reference] * 2, "ink", 1, 0.7))
    for condition in finding.slice.conditions:
        layers += shaded_range(condition, x, y, finding.pattern)
    layers += [
        line(profile.line_x[shown], profile.line_y[shown], finding.pattern, 2.5),
        segments(profile.x, low, profile.x, high, "ink", 1.25, 0.8),
        dots(profile.x, profile.value, "ink", 5.5),
        Key("dots", "ink", _what(finding, model)),
        Key("line", finding.pattern, "Fitted pattern"),
    ]
    return x, y, tuple(layers)


def _side(condition: Condition) -> str:
    """One side of a meeting of two conditions, in a word."""
    label = condition.levels[0] if len(condition.values) == 1 and not condition.missing else ""
    is_name = (
        condition.along.role == "category"
        and label[:1].isalpha()
        and label.lower() not in _NOT_A_NAME
    )
    return short(label) if is_name else places.name(condition.along).removeprefix("the ")


def _groups(
    finding: Located, evidence: Groups, model: ModelResult
) -> tuple[Axis, Axis, tuple[Layer, ...]]:
    sides = [_side(condition) for condition in finding.slice.conditions]

    def name(group: Group) -> str:
        if not group.meets:
            return places.level(group.label, finding.along)
        met = [side for side, meets in zip(sides, group.meets, strict=True) if meets]
        return "both" if met[1:] else f"{met[0]} only" if met else "neither"

    groups = list(evidence.groups)
    if finding.along.role in CYCLES and not sides[1:]:
        groups.sort(key=lambda group: float(group.label or "inf"))
    values, margins, off = (
        np.array([getattr(g, f) for g in groups]) for f in ("value", "margin", "off")
    )
    (low, high), rows = _ends(evidence, values, margins), -np.arange(len(groups))
    x = _measure_axis(finding, [*low, *high], model)
    title = " and ".join(sides) if sides[1:] else _title(finding.along, model)
    y = row_axis(
        [name(group) for group in groups],
        [count(group.rows) for group in groups],
        f"{title} (rows)",
    )
    layers: list[Layer] = []
    if evidence.reference is not None:
        layers.append(
            segments(evidence.reference, y.low, evidence.reference, y.high, "ink", 1, 0.7)
        )
    for chosen, colour, size in ((~off, "dot", 8), (off, finding.pattern, 11)):
        layers.append(segments(low[chosen], rows[chosen], high[chosen], rows[chosen], colour, 2))
        layers.append(dots(values[chosen], rows[chosen], colour, size))
    layers.append(Key("dots", "dot", _what(finding, model)))
    if evidence.total > len(groups):
        layers.append(
            Key("text", "muted", f"{len(groups)} of {count(evidence.total)} groups shown")
        )
    return x, y, tuple(layers)


def _outliers(finding: Outliers) -> tuple[Axis, Axis, tuple[Layer, ...]]:
    far, shown = finding.evidence, slice(_MOST_OUTLIERS)
    residual, low, high = far.residual[shown], far.usual_low[shown], far.usual_high[shown]
    rows = -np.arange(len(residual))
    x = number_axis(
        min(*residual, *low, 0), max(*residual, *high, 0), "Residual", grid=True, sign=True
    )
    y = row_axis(
        [f"row {row}" for row in finding.rows[shown]],
        [signed(v) for v in residual],
        "Furthest rows (residual)",
    )
    layers = (
        segments(0, y.low, 0, y.high, "ink", 1, 0.7),
        segments(np.clip(residual, low, high), rows, residual, rows, "outliers", 1.5, 0.6),
        segments(low, rows, high, rows, "dot", 10, 0.35),
        dots(residual, rows, "outliers", 11),
        Key("area", "dot", "Usual range for such a row, ±2 SD"),
    )
    return x, y, layers
