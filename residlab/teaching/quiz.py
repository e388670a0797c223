"""Unlabelled residual plots whose answers residlab's own analysis has confirmed."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.random import Generator

from residlab.analysis.checks.base import Finding
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.model import ModelResult, analyse_model
from residlab.analysis.views.trends import Trend
from residlab.table import Model, Table
from residlab.teaching.demonstrations import Fit
from residlab.teaching.simulate import simulate

Answer = Literal["healthy", "curve", "fan", "drift", "outliers"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)
PLOTS_PER_LEVEL = 4
MOST_DRAWS = 200
# What a viewer would notice: in the line, as a share of the SD; and as the ratio of two SDs.
VISIBLE_BEND, VISIBLE_LEAN, VISIBLE_FAN = 0.05, 0.2, 1.2


@dataclass(frozen=True)
class Level:
    rows: int
    strength: float
    clear: bool  # whether the analysis must call the pattern clear, or only find it
    furthest: float = np.inf  # how many SDs out an outlier may lie


LEVELS = {
    "easy": Level(200, 3.0, clear=True),
    "medium": Level(150, 1.5, clear=True, furthest=9),
    "subtle": Level(120, 0.8, clear=False),
}


@dataclass(frozen=True, eq=False)
class Example:
    answer: Answer
    fit: Fit
    model: ModelResult

    @property
    def reach(self) -> float:
        """Of the plot from zero: past every point, and past the shading that the answer quotes."""
        trend = self.model.views.trend
        shading = 0.0 if trend is None else float((np.abs(trend.mean) + 2 * trend.sd).max())
        return 1.1 * max(self.fit.scores.worst_miss, shading)


def draw_example(answer: Answer, rng: Generator, level: Level) -> Example:
    """Luck can hide the planted pattern or add another, so draw until the analysis agrees."""
    expected = [] if answer == "healthy" else [answer]
    # A lone dot is far easier to see than a bend of equal strength.
    strength = level.strength / (2 if answer == "outliers" else 1)
    for _ in range(MOST_DRAWS):
        drawn = simulate(answer, rng, level.rows, strength).table
        fit = Fit(drawn["actual"].to_numpy(), drawn["predicted"].to_numpy())
        column = Model("predicted", "actual", "predicted", fit.actual, fit.predicted)
        model = analyse_model(Table("", (column,)), column)
        findings = model.findings
        agrees = [finding.pattern for finding in findings] == expected
        is_plain = not model.notices and _is_drawn_as_told(answer, model.views.trend)
        if agrees and is_plain and all(_suits(f, level) for f in findings):
            return Example(answer, fit, model)
    raise RuntimeError(f"The analysis never read a simulated {answer} plot as one.")


def _suits(finding: Finding, level: Level) -> bool:
    if isinstance(finding, Outliers):
        far = finding.evidence
        sd = (far.usual_high - far.usual_low) / 4
        if np.max(np.abs(far.residual) / sd) > level.furthest:
            return False
    return finding.is_clear or not level.clear


def _is_drawn_as_told(answer: Answer, trend: Trend | None) -> bool:
    """Whether the line and the shading show the answer's own flaw, and no other."""
    if trend is None:
        return False
    straight = np.polyval(np.polyfit(trend.x, trend.mean, 1), trend.x)
    bend, lean = (np.abs(off).max() / trend.sd.mean() for off in (trend.mean - straight, straight))
    shown = {
        "curve": bend > VISIBLE_BEND,
        "drift": lean > VISIBLE_LEAN and answer != "curve",
        "fan": trend.sd.max() > VISIBLE_FAN * trend.sd.min(),
    }
    return all(shows == (pattern == answer) for pattern, shows in shown.items())


def make_quiz(seed: int) -> dict[str, list[Example]]:
    rng = np.random.default_rng(seed)
    return {
        name: [draw_example(answer, rng, level) for answer in answers]
        for (name, level), answers in zip(LEVELS.items(), _deal(rng), strict=True)
    }


def _deal(rng: Generator) -> list[list[Answer]]:
    """Every answer comes at least twice, and may repeat in a level: elimination does not work."""
    spare = len(LEVELS) * PLOTS_PER_LEVEL - 2 * len(ANSWERS)
    extra = [ANSWERS[index] for index in rng.choice(len(ANSWERS), spare, replace=False)]
    deck = [*ANSWERS, *ANSWERS, *extra]
    while True:
        order = rng.permutation(len(deck)).reshape(len(LEVELS), PLOTS_PER_LEVEL)
        hands = [[deck[index] for index in hand] for hand in order]
        # Healthy plots teach most among the subtle ones, and a true outlier is never subtle.
        subtle = "healthy" in hands[-1] and "outliers" not in hands[-1]
        if subtle and all(len(set(hand)) >= len(hand) - 1 for hand in hands):
            return hands
