"""Columns that cannot explain the error, because they repeat it or say nothing."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from residlab.analysis.slices.bins import FEW_VALUES, differs_from_last
from residlab.analysis.stats.arrays import TINY, correlation, is_sorted, standardised
from residlab.table import Column, Floats, Ints, Predictions

Reason = Literal["constant", "unique", "from_actual", "from_residual"]

ROWS_LOOKED_AT = 1_500
FEWEST_ROWS = 10
# Rounding after a column was computed shuffles near neighbours.
SAME_ORDER = 0.9995  # rank correlation
# Bands cut from one quantity meet in the thick of it, where real groups thin out towards each
# other. A border this many times sparser than its sides is a real one. Groups that truly differ in
# their actuals are common, so there the valley must be deeper.
DEEPEST_VALLEY: dict[Reason, float] = {"from_actual": 3, "from_residual": 1.5}
REBUILT_WITHIN = 0.02  # of the typical miss


@dataclass(frozen=True)
class SetAside:
    """A column that was not searched."""

    column: str
    reason: Reason


@dataclass(frozen=True)
class Screened:
    usable: tuple[str, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    follower: str | None = None  # a column that the prediction is a monotone function of


def screen(rows: Predictions, sorted_by_outcome: bool) -> Screened:
    few = rows.take(slice(None, None, -(-len(rows) // ROWS_LOOKED_AT)))
    outcomes = [(why, np.argsort(o, kind="stable"), o) for why, o in _outcomes(few) if few.features]
    by_prediction = np.argsort(few.predicted, kind="stable")
    sorted_afterwards = sorted_by_outcome and not is_sorted(few.predicted)
    has_role = {column.name for column in vars(rows.roles).values() if column}
    reasons: dict[str, Reason] = {}
    follower = None
    for whole, column in zip(rows.features, few.features, strict=True):
        if _is_constant(whole):
            reasons[column.name] = "constant"
        elif column.kind == "category" and _is_unique(whole):
            reasons[column.name] = "unique"
        elif _is_complete(whole) and _follows(column.values, few.predicted, by_prediction):
            follower = follower or column.name
        elif sorted_afterwards and _is_counter(column):
            reasons[column.name] = "from_actual"
        elif column.kind != "date" and not column.counts_time and column.name not in has_role:
            for why, order, outcome in outcomes:
                if _computed_from(column, outcome, order, DEEPEST_VALLEY[why]):
                    reasons[column.name] = why
                    break
    remaining = [c for c in few.features if c.kind == "number" and c.name not in reasons]
    reasons |= dict.fromkeys(_parts_of_actual(few, remaining), "from_actual")
    usable = tuple(column.name for column in rows.features if column.name not in reasons)
    set_aside = tuple(SetAside(name, why) for name, why in reasons.items())
    return Screened(usable, set_aside, follower if follower in usable else None)


def _outcomes(rows: Predictions) -> list[tuple[Reason, Floats]]:
    """The quantities that people compute a column from after predicting."""
    actual, predicted = rows.actual, rows.predicted
    with np.errstate(all="ignore"):
        bases = 1, actual, predicted, np.abs(actual) + np.abs(predicted), np.sqrt(predicted)
        errors = [
            np.nan_to_num(rows.residual / b, posinf=np.nan, neginf=np.nan, nan=np.nan)
            for b in bases
        ]
    errors += [np.abs(error) for error in errors]
    return [("from_actual", actual), *(("from_residual", error) for error in errors)]


def _is_constant(column: Column) -> bool:
    first = column.values[0]
    return bool((column.values == first).all() if first == first else np.isnan(column.values).all())


def _is_complete(column: Column) -> bool:
    """A number or a date in every row, as one must be to stand in for the prediction."""
    return column.kind != "category" and not np.isnan(column.values).any()


def _is_unique(column: Column) -> bool:
    present = column.values[column.values >= 0]
    return len(present) > len(column.values) / 2 and np.bincount(present).max() == 1


def _is_counter(column: Column) -> bool:
    moves = np.count_nonzero(np.diff(column.values)) > len(column.values) / 2
    return column.kind == "number" and bool(moves) and is_sorted(column.values)


def _is_monotone(ordered: Floats, slack: float = 1e-6) -> bool:
    """Whether values only rise or only fall, but for backward steps of `slack` of their range."""
    steps = np.diff(ordered / len(ordered))
    net, travelled = abs(steps.sum()), np.abs(steps).sum()
    return bool(0 < travelled <= (1 + 2 * slack) * net)


def _follows(values: Floats, predicted: Floats, order: Ints) -> bool:
    ordered = values[order].astype(float)
    if not _is_monotone(ordered):
        return False
    distinct = [differs_from_last(np.sort(side)).sum() for side in (ordered, predicted)]
    return bool(min(distinct) >= max(0.9 * max(distinct), 4))


def _computed_from(column: Column, outcome: Floats, order: Ints, deepest_valley: float) -> bool:
    probe = column.values[order[:: max(len(order) // FEWEST_ROWS, 1)]]
    if len(set(probe.tolist())) > FEWEST_ROWS - 2 and not _is_monotone(probe[probe == probe], 0.2):
        return False  # which spares ranking the many columns that are plainly unrelated
    values, outcome = column.values[order].astype(float), outcome[order]
    present = ~np.isnan(outcome) & (values >= 0 if column.kind == "category" else values == values)
    values, outcome = values[present], outcome[present]
    if len(values) < FEWEST_ROWS:
        return False
    distinct = np.unique(values)
    if column.kind == "number" and len(distinct) > FEW_VALUES:
        ranks = np.argsort(np.argsort(values, kind="stable")).astype(float)
        agreement = abs(correlation(ranks, np.arange(len(ranks), dtype=float)))
        return agreement > SAME_ORDER or _is_monotone(values)
    borders = np.count_nonzero(np.diff(values))
    if not 0 < borders <= min(len(distinct) - 1 + len(values) // 200, len(values) / 4):
        return False
    outcome = standardised(outcome)
    bands = sorted((outcome[values == value] for value in distinct), key=np.median)
    if max(map(len, bands)) > len(outcome) - 3:
        return False
    if np.count_nonzero(np.diff(outcome) > 1e-9) < len(outcome) / 10:
        return True  # a few values, each with its own label
    return bool(np.median([_valley(*pair) for pair in pairwise(bands)]) < deepest_valley)


def _valley(below: Floats, above: Floats) -> float:
    """How much sparser values are where two bands meet than within the sparser of them."""
    reach = int(np.clip(min(len(below), len(above)) // 5, 2, 30))
    border = np.concatenate([below[-reach:], above[:reach]])
    middles = (band[len(band) // 5 : len(band) - len(band) // 5] for band in (below, above))
    spacing = [float(np.ptp(part)) / max(len(part) - 1, 1) for part in (border, *middles)]
    return spacing[0] / max(*spacing[1:], TINY)


def _parts_of_actual(rows: Predictions, columns: list[Column]) -> list[str]:
    """Columns such as price per area: with one other column, they give the actual back."""
    if len(columns) < 2:
        return []
    values = np.array([column.values for column in columns], dtype=float)
    complete = np.flatnonzero(np.isfinite(values).all(axis=0) & (rows.actual != 0))
    if len(complete) < FEWEST_ROWS:
        return []
    probe = complete[np.linspace(0, len(complete) - 1, FEWEST_ROWS).astype(int)]
    actual, probed, residual = rows.actual[probe], values[:, probe], rows.residual[complete]
    tolerance = REBUILT_WITHIN * np.median(np.abs(residual))
    found: set[int] = set()
    with np.errstate(all="ignore"):
        for i, own in enumerate(probed):
            rebuilt = np.stack([own + probed, own - probed, own * probed, own / probed])
            for j in np.flatnonzero((np.abs(rebuilt - actual) < tolerance).all(axis=2).any(axis=0)):
                leaks = {k: abs(correlation(values[k, complete], residual)) for k in (i, int(j))}
                found.update(k for k, leak in leaks.items() if leak > max(leaks.values()) / 2)
    return [columns[k].name for k in sorted(found)]
