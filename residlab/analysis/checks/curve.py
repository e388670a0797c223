"""A smooth bend in the mean residual."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from residlab.analysis.checks.base import Check, Located, Obstacle, Point, mean_score, too_dependent
from residlab.analysis.checks.inspection import Correctable, Inspection
from residlab.analysis.slices.bins import RangeBins
from residlab.analysis.slices.effects import Smooth
from residlab.analysis.stats.arrays import mean_by
from residlab.analysis.views.evidence import Observer, Profile
from residlab.table import Floats, Predictions

Shape = Literal["rising", "falling", "u", "arch", "s", "wave"]
LEAST_TURN = 0.15  # of the line's range


@dataclass(frozen=True, kw_only=True, eq=False)
class Curve(Located):
    """`columns` may name a column that the prediction follows, while `along` is the prediction."""

    pattern = "curve"
    shape: Shape  # of the line as drawn; "u" is highest at both ends
    highest: Point  # of the mean residual
    lowest: Point

    def score(self, rows: Predictions) -> Floats:
        return mean_score(rows)


def find(inspection: Inspection) -> list[Curve]:
    return [_describe(each) for each in inspection.correctables if each.flaw.is_curve]


def _describe(found: Correctable) -> Curve:
    effect, account = found.flaw.effect, found.account
    assert isinstance(effect, Smooth)
    evidence = Observer(account).profile(effect.axis, effect)
    highest, lowest = extremes(found, effect.axis, evidence)
    return Curve(
        **found.facts(),
        along=effect.axis.along,
        row_count=len(account.whole),
        share=1.0,
        scaled=account.sample.has_many_series,
        shape=shape_of(evidence.line_y),
        highest=highest,
        lowest=lowest,
        evidence=evidence,
        form=effect,
    )


def extremes(found: Correctable, axis: RangeBins, evidence: Profile) -> tuple[Point, Point]:
    """The highest and lowest point of the line or, as a share, of the bins."""
    if found.as_ratio and axis is not found.account.sample.prediction:
        observer = Observer(found.account)
        rows, values, _ = observer.summary(axis.coarse)
        known = axis.codes < axis.size - 1
        codes, weights = axis.coarse[known], observer.weights[known]
        x, amount = (
            mean_by(codes, v[known], weights) for v in (axis.places(), observer.sample.amount)
        )
        held = np.flatnonzero((rows[: len(x)] > 1) & (amount > 0))
        ratios = 1 + values[held] / (amount[held] * observer.unit)
        if len(held) > 1:
            high, low = (
                Point(float(axis.value(x[held[i]])), values[held[i]], ratios[i])
                for i in (ratios.argmax(), ratios.argmin())
            )
            return high, low
    x, y = evidence.line_x, evidence.line_y
    return Point(x[y.argmax()], y.max()), Point(x[y.argmin()], y.min())


def shape_of(line: Floats) -> Shape:
    """By how often the line turns back, by enough to see."""
    least, low, high = LEAST_TURN * np.ptp(line), line[0], line[0]
    moves: list[int] = []
    for y in line:
        low, high = min(low, y), max(high, y)
        move = 1 if y - low > least else -1 if high - y > least else 0
        if move and moves[-1:] != [move]:
            moves.append(move)
        if move:
            low = high = y
    if len(moves) <= 1:
        return "falling" if moves == [-1] else "rising"
    if len(moves) == 2:
        return "u" if moves[0] < 0 else "arch"
    return "s" if len(moves) == 3 else "wave"


def obstacle(inspection: Inspection) -> Obstacle | None:
    sample = inspection.account.sample
    if sample.prediction.size == 2:
        return "constant_prediction"
    return too_dependent(inspection) or (
        "few_values" if len(sample.prediction.shapes) == 1 else None
    )


CHECK = Check("curve", find, obstacle)
