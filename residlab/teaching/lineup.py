"""A lineup: the real residual plot, hidden among decoys in which no pattern holds."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from residlab.analysis.checks.base import Finding
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.model import analyse_model
from residlab.analysis.stats.arrays import unit_for
from residlab.analysis.views.clouds import Cloud, span_of
from residlab.errors import InputError
from residlab.rendering.environment import render
from residlab.rendering.figures.plot import Axis, Plot
from residlab.rendering.figures.residuals import frame_for, residual_plot, scatter_plot
from residlab.rendering.figures.scatter import OFF_SCALE
from residlab.rendering.phrases.notes import note
from residlab.rendering.phrases.verdict import verdict
from residlab.table import Floats, Ints, Mask, Predictions, Table
from residlab.teaching.decoys import make_decoys

PANELS = 20
FEWEST_ROWS = 8
MOST_ROWS = 600  # more would blot a small panel
FURTHEST_OUTLIERS = 3  # these join any sample of the rows


@dataclass(frozen=True, eq=False)
class Lineup:
    predicted: Floats
    residuals: Floats  # a row for each panel
    answer: int  # the real panel, counted from 1
    has_outliers: bool  # which the decoys were not given


def make_lineup(predictions: Predictions, findings: Sequence[Finding], seed: int) -> Lineup:
    if len(predictions) < FEWEST_ROWS:
        raise InputError(
            f"A lineup needs at least {FEWEST_ROWS} rows with both values, and there are "
            f"{len(predictions)}. Give it more rows."
        )
    # The data join the seed, so that one seed does not put every file in the same place.
    rng = np.random.default_rng([seed, zlib.crc32(predictions.actual[:100].tobytes())])
    shown, wild = _rows_to_show(len(predictions), _clear_outliers(findings), rng)
    actual, predicted = predictions.actual[shown], predictions.predicted[shown]
    residual = actual - predicted
    if np.ptp(predicted) == 0 or np.ptp(residual) == 0:
        same = "residual" if np.ptp(predicted) else "prediction"
        raise InputError(
            f"Every {same} is the same, so there is nothing to shuffle into a lineup. "
            "Use `residlab report` for this model."
        )
    unit = unit_for(np.abs(residual).max())  # keeps squares within range
    decoys = unit * make_decoys(actual / unit, predicted / unit, wild, PANELS - 1, rng)
    place = int(rng.integers(PANELS))
    return Lineup(
        predicted, np.insert(decoys, place, residual, axis=0), place + 1, wild.any().item()
    )


def render_lineup(table: Table, seed: int) -> str:
    """The page for the table's first model."""
    model = analyse_model(table, table.models[0])
    lineup = make_lineup(table.predictions(table.models[0]), model.findings, seed)
    x, y = _shared_axes(lineup)
    return render(
        "teaching/lineup.html",
        table=table,
        model=model,
        lineup=lineup,
        verdict=verdict(model),
        off_scale=OFF_SCALE,
        sentence=note,
        seed=seed,
        x=x,
        y=y,
        panels=_panels(lineup, x, y),
        marked=residual_plot(model, numbered=False),
    )


def _clear_outliers(findings: Sequence[Finding]) -> Ints:
    clear = (f for f in findings if isinstance(f, Outliers) and f.confidence == "clear")
    return next((finding.evidence.positions for finding in clear), np.empty(0, dtype=np.intp))


def _rows_to_show(rows: int, outliers: Ints, rng: Generator) -> tuple[Ints, Mask]:
    """The sample comes before the decoys, so that each panel holds the very same residuals."""
    sample = rng.choice(rows, min(rows, MOST_ROWS), replace=False)
    furthest = outliers[:FURTHEST_OUTLIERS]
    shown = np.concatenate([furthest, sample[~np.isin(sample, furthest)]])[:MOST_ROWS]
    return shown, np.isin(shown, outliers)


def _shared_axes(lineup: Lineup) -> tuple[Axis, Axis]:
    """Set by all the panels together, so they fit the real one no better than any other."""
    x, every = lineup.predicted, lineup.residuals.ravel()
    return frame_for(Cloud(x, every, None, len(x), span_of(x), span_of(every)))


def _panels(lineup: Lineup, x: Axis, y: Axis) -> list[Plot]:
    bare = Axis(x.low, x.high), Axis(y.low, y.high)
    panels = []
    for residual in lineup.residuals:
        order = np.lexsort((residual, lineup.predicted))  # the file's own order could tell
        panels.append(
            scatter_plot(lineup.predicted[order], residual[order], frame=bare, size="small")
        )
    return panels
