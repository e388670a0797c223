"""Scores by split, by fold, and by the columns that the user chose."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import numpy as np

from residlab.analysis.metrics.tables import Estimate, ScoreTable
from residlab.analysis.model import ModelResult
from residlab.rendering.blocks import Cell, Figure, Grid, Group, Mark, box, section, small
from residlab.rendering.escaping import short
from residlab.rendering.figures.scores import slice_plot
from residlab.rendering.numbers import count
from residlab.rendering.phrases import metrics
from residlab.rendering.phrases.places import part_labels

MOST_SHOWN, WORST_SHOWN, FOLDS_SHOWN = 12, 8, 20
_DUST = 0.001  # of the MAE: a bias beyond its last digit
_INTERVALS = "The small figures are 95% intervals."
_WORST, _BEST = Mark("worst", "bad"), Mark("best", "good")


def sections(model: ModelResult) -> Iterator[Group]:
    if model.splits:
        marks = {part: Mark("gives the verdict", "muted") for part in model.splits.held_out}
        yield section(
            "Scores by split", box(_grid(model.splits.table, marks=marks), small(_INTERVALS))
        )
    if folds := model.folds:
        marks = {} if folds.odd is None else {folds.odd: Mark("unlike the others", "bad")}
        parts = sorted({*_shown(folds.table, FOLDS_SHOWN), *marks})
        yield section(
            "Scores by fold",
            box(_grid(folds.table, parts, marks), small(_remark(folds.table, parts))),
        )
    for table in model.slices:
        parts = _shown(table, MOST_SHOWN)
        ends = {part: _WORST if i < WORST_SHOWN else _BEST for i, part in enumerate(parts)}
        grid = _grid(table, parts, ends if len(parts) < len(table) else None)
        figure = Figure(partial(slice_plot, table, parts))
        yield section(
            f"Scores by {short(table.column)}", box(grid, small(_remark(table, parts)), figure)
        )


def _shown(table: ScoreTable, most: int) -> list[int]:
    """All of a few parts, in their own order if they have one; of many, the worst and the best."""
    if len(table) <= most and table.parts.along.role != "category":
        return list(range(len(table)))
    order = table.worst_first().tolist()
    return order if len(order) <= most else order[:WORST_SHOWN] + order[WORST_SHOWN - most :]


def _remark(table: ScoreTable, parts: Collection[int]) -> str:
    if len(parts) == len(table):
        return _INTERVALS
    return (
        f"{_INTERVALS} Of {count(len(table))} groups, these have the highest and the lowest MAE, "
        "allowing for their size. The JSON holds them all."
    )


def _cell(metric: str, estimate: Estimate, part: int, mae: float) -> Cell:
    value, low, high = (float(each[part]) for each in (estimate.value, estimate.low, estimate.high))
    is_dust = metric == "bias" and 0 < abs(value) < _DUST * mae
    has_interval = np.isfinite([low, high]).all() and low < high
    interval = metrics.apart(metric, low, "to", high) if has_interval else ""
    return Cell("≈ 0" if is_dust else metrics.value(metric, value), aside=interval)


def _grid(
    table: ScoreTable, parts: Sequence[int] | None = None, marks: dict[int, Mark] | None = None
) -> Grid:
    parts = range(len(table)) if parts is None else parts
    scores = {
        name: each for name in ("mae", "rmse", "bias", "ratio") if (each := getattr(table, name))
    }
    rows = [
        [
            Cell(short(label), [marks[part]] if marks and part in marks else []),
            Cell(count(table.rows[part])),
            *(
                _cell(name, estimate, part, table.mae.value[part])
                for name, estimate in scores.items()
            ),
        ]
        for part, label in zip(parts, part_labels(table.parts.take(parts)), strict=True)
    ]
    return Grid(
        [short(table.column), "Rows", *map(metrics.name, scores)],
        "n#" + "#" * len(scores),
        rows,
        "scores",
    )
