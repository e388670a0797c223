"""Rows that steer a fit to its own rows, alone or by masking each other; and collinearity."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from residlab.analysis.fit.least_squares import FULL_LEVERAGE, InSample
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import TINY
from residlab.analysis.stats.distributions import t_tail
from residlab.table import Floats, Ints

# Cook's distance, with the row left out of the variance. At 0.5 the coefficients move to about
# the edge of their 50% confidence region.
INFLUENTIAL = 0.5
PLAINLY_INFLUENTIAL, FAR_ROWS = 1.0, 6  # few rows of any design lie far enough out to reach that
ALPHA = 0.06  # that a sound fit of this design gives any row so large a distance
MOST_SHARE, MOST_ROWS = 0.1, 10
NEGLIGIBLE = 0.02  # not even a group of such rows steers the fit
FEWEST_SPARE_ROWS = 3
COLLINEAR = 30  # a variance inflation factor; 10 is the usual warning, and this is past doubt


@dataclass(frozen=True, eq=False)
class Influence:
    rows: tuple[int, ...]  # the influential data rows, from 1
    masked: bool  # some show only once others are left out
    sets_the_fit: bool  # the fit goes through the first of them, whatever its value
    parameters: int
    residual_standard_error: float | None
    loo_rmse: float  # with each row predicted by a fit to the others
    loo_mae: float
    # From fitting again without those rows.
    rmse_without: float | None
    r2_without: float | None
    largest_move: float | None  # of any other row's prediction
    vif: float | None  # the largest variance inflation factor
    collinear: tuple[str, ...]
    overdispersion: float | None = field(repr=False)
    row_numbers: Ints = field(repr=False)
    positions: Ints = field(repr=False)  # of the influential rows
    leverage: Floats = field(repr=False)
    studentized: Floats = field(repr=False)
    standardised: Floats = field(repr=False)
    cooks_distance: Floats = field(repr=False)
    left_out: Floats = field(repr=False)


def find_influence(fit: InSample) -> Influence:
    rows, pinned = fit.rows, _pinned(fit)
    path = [] if len(pinned) else list(_deletions(fit))
    last = max(
        (i for i, (_, distance, p) in enumerate(path) if distance > INFLUENTIAL and p < ALPHA),
        default=-1,
    )
    while 0 <= last < len(path) - 1 and path[last + 1][1] > INFLUENTIAL:
        last += 1
    at = np.array([*pinned, *(row for row, _, _ in path[: last + 1])], dtype=np.intp)
    rmse = r2 = move = None
    if len(at) and not len(pinned):
        kept = ~np.isin(np.arange(len(rows)), at)
        again = fit.refitted(kept)[kept]
        scores = Scores(
            rows.actual[kept], again, None if rows.weights is None else rows.weights[kept]
        )
        rmse, r2 = scores.rmse, scores.r2 if math.isfinite(scores.r2) else None
        move = float(np.abs(again - rows.predicted[kept]).max())
    left_out = Scores(rows.actual, fit.left_out, rows.weights)
    factors = _variance_inflation(fit)
    return Influence(
        rows=tuple(rows.row_numbers(at).tolist()),
        masked=bool(len(at) > 1 and np.nanmin(fit.cooks_distance[at], initial=1) < INFLUENTIAL),
        sets_the_fit=bool(len(pinned)),
        parameters=fit.parameters,
        residual_standard_error=fit.residual_standard_error,
        loo_rmse=left_out.rmse,
        loo_mae=left_out.mae,
        rmse_without=rmse,
        r2_without=r2,
        largest_move=move,
        vif=max(factors.values(), default=None),
        collinear=tuple(name for name, factor in factors.items() if factor > COLLINEAR),
        overdispersion=fit.overdispersion,
        row_numbers=rows.row_numbers(),
        positions=at,
        leverage=fit.leverage,
        studentized=fit.studentized,
        standardised=fit.standardised,
        cooks_distance=fit.cooks_distance,
        left_out=fit.left_out,
    )


def _pinned(fit: InSample) -> Ints:
    """Rows that the fit must go through. The only row of a category is meant to be one."""
    design, rows = fit.fit.design, np.flatnonzero(fit.leverage > FULL_LEVERAGE)
    is_level = [_is_level(name) for name in fit.fit.names]
    if not len(rows) or fit.freedom < FEWEST_SPARE_ROWS:
        return rows[:0]
    levels = design[:, is_level]
    if not levels.size:
        return rows
    basis = np.column_stack([np.ones(len(design)), levels])
    alone = np.einsum("ij,ji->i", basis[rows], np.linalg.pinv(basis)[:, rows]) > FULL_LEVERAGE
    return rows[~alone]


def _is_level(name: str) -> bool:
    return "[" in name


def _deletions(fit: InSample) -> Iterator[tuple[int, float, float]]:
    """Leave out the most influential row, again and again: its distance, and the chance of it."""
    basis, residual, leverage = fit.basis, fit.residual.copy(), fit.leverage.copy()
    inverse, kept = np.eye(fit.parameters), leverage < FULL_LEVERAGE
    steps = min(math.ceil(MOST_SHARE * len(residual)), MOST_ROWS, fit.freedom - FEWEST_SPARE_ROWS)
    for step in range(steps):
        freedom, room = fit.freedom - step - 1, np.maximum(1 - leverage, 1e-12)
        own = residual**2 / room * kept
        # Against a variance that the family fixes too low, every row would seem to steer.
        variance = np.maximum((residual @ residual - own) / freedom, fit.fit.dispersion or TINY)
        reach = np.maximum(leverage / room / fit.parameters, 1e-12)
        distance = own / variance * reach
        row = int(distance.argmax())
        if distance[row] < NEGLIGIBLE:
            return
        chance = 1.0
        if distance[row] > INFLUENTIAL:
            each = 2 * t_tail(np.sqrt(distance[row] / reach), freedom)
            # A row that is plainly off is not excused by what another, far out, might have done.
            is_plain = distance[row] > PLAINLY_INFLUENTIAL and not step
            chance = min(each[kept].sum(), each[row] * FAR_ROWS if is_plain else 1)
        yield row, float(distance[row]), float(chance) * (step + 1) ** 2
        direction = inverse @ basis[row]
        cross = basis @ direction
        residual += cross * residual[row] / room[row]
        leverage += cross**2 / room[row]
        inverse += np.outer(direction, direction) / room[row]
        kept[row] = False
        kept &= leverage < FULL_LEVERAGE
        residual[~kept] = 0


def _variance_inflation(fit: InSample) -> dict[str, float]:
    """Among the plain predictors: a column's square or its levels go with it by construction."""
    names = fit.fit.names
    plain = [
        i
        for i, name in enumerate(names)
        if not any(c in name for c in "[(:") and np.ptp(fit.fit.design[:, i])
    ]
    if len(plain) < 2:
        return {}
    inverse = np.linalg.inv(np.corrcoef(fit.fit.design[:, plain].T) + 1e-12 * np.eye(len(plain)))
    return {names[i]: float(factor) for i, factor in zip(plain, np.diag(inverse), strict=True)}
