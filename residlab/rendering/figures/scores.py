"""Plots of tables of scores."""

from collections.abc import Sequence

import numpy as np

from residlab.analysis.metrics.tables import ScoreTable
from residlab.analysis.model import ModelResult
from residlab.rendering.escaping import short
from residlab.rendering.figures.axis import number_axis, row_axis, share_axis
from residlab.rendering.figures.plot import Key, Layer, Plot, dots, line, segments
from residlab.rendering.numbers import count
from residlab.rendering.phrases.places import part_labels

_APART = 0.16  # of a row's height


def slice_plot(table: ScoreTable, parts: Sequence[int]) -> Plot:
    at, rows = list(parts), -np.arange(len(parts))
    layers: list[Layer] = []
    ends = [0.0]
    reach = 1.5 * table.mae.value[at].max()  # a tiny group's interval must not set the scale
    for estimate, colour, name, lift in (
        (table.mae, "ink", "MAE", _APART),
        (table.bias, "drift", "Bias", -_APART),
    ):
        value, low, high = estimate.value[at], estimate.low[at], estimate.high[at]
        ends += [*value, *np.nan_to_num(np.r_[low, high]).clip(-reach, reach)]
        layers += [
            segments(low, rows + lift, high, rows + lift, colour, 1.5),
            dots(value, rows + lift, colour, 8),
        ]
        layers.append(Key("dots", colour, f"{name}, with its 95% interval"))
    x = number_axis(min(ends), max(ends), grid=True)
    names = part_labels(table.parts.take(parts))
    y = row_axis(names, [count(rows) for rows in table.rows[at]], f"{short(table.column)} (rows)")
    zero = segments(0, y.low, 0, y.high, "ink", 1, 0.7)
    return Plot(
        x, y, (zero, *layers), f"Plot of the MAE and the bias by {short(table.column)}.", "rows"
    )


def claims_plot(model: ModelResult) -> Plot:
    kinds = (
        (
            [(b.level, b.coverage, b.low, b.high) for b in model.bands if b.level],
            "coverage",
            "Intervals",
        ),
        ([(q.level, q.below, q.low, q.high) for q in model.quantiles], "ink", "Quantiles"),
    )
    shares = np.array([share for points, _, _ in kinds for point in points for share in point])
    least = max(shares.min() - 0.1, 0)
    x, y = share_axis(least, 1, "Claimed"), share_axis(least, 1, "Observed", grid=True)
    layers: list[Layer] = [line([0, 1], [0, 1], "ink", 1, 0.7)]
    for points, colour, name in (kind for kind in kinds if kind[0]):
        claimed, observed, low, high = np.array(points).T
        layers += [
            segments(claimed, low, claimed, high, colour, 1.5),
            dots(claimed, observed, colour, 9),
        ]
        layers.append(Key("dots", colour, name))
    layers.append(Key("text", "muted", "Bars: what chance allows, 95 times in 100"))
    return Plot(x, y, tuple(layers), "The share of actuals observed against the share claimed.")
