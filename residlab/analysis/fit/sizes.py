"""Whether an effect is large: against the noise or, for an amount, against the prediction."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from residlab.analysis.fit.sample import Sample
from residlab.analysis.slices.effects import Region
from residlab.analysis.slices.score import Form
from residlab.analysis.slices.search import Found
from residlab.analysis.stats.arrays import TINY, mean, mean_by, quantile, sum_by
from residlab.table import Floats

# The least size of a finding, and of a clear one, in SDs of the noise that is left. For a shift
# it is the shift itself, and for the other forms the root mean square.
THRESHOLDS: dict[Form | Literal["level"], tuple[float, float]] = {
    "level": (0.2, 0.35),
    "line": (0.18, 0.35),
    "bend": (0.18, 0.35),
    "groups": (0.18, 0.3),
    "levels": (0.35, 0.7),
    "range": (0.45, 0.7),
    "pair": (0.6, 0.7),
}
SHIFTS = ("levels", "range", "pair")
# However noisy an amount is, half of it counts as one SD: so a group is off at 1.2 times the
# prediction, and clearly at 1.5.
SHARE_AS_SD = 0.5
# A bend that few rows share still counts where it goes this many SDs, for this share and number.
PEAKS = ((0.6, 0.02, 60), (2.0, 0.0005, 8))
CLEAR_P = 1e-5
# An effect that dwarfs the noise needs less evidence to be clear, or few rows could never show one.
OVERWHELMING = {"level": 1.0, "line": 1.5, "bend": 1.5, "groups": 1.5}
OVERWHELMING_AMOUNT = 1.5  # four times the prediction, or a quarter of it
OVERWHELMING_P = 1e-3


@dataclass(frozen=True)
class Size:
    form: Form | Literal["level"]
    against_noise: float
    against_amount: float = 0.0

    @property
    def value(self) -> float:
        return max(self.against_noise, self.against_amount)

    @property
    def is_large(self) -> bool:
        return self.value >= THRESHOLDS[self.form][0]

    def is_clear(self, log_p: float) -> bool:
        dwarfs = self.against_noise >= OVERWHELMING.get(self.form, math.inf)
        dwarfs |= self.against_amount >= OVERWHELMING_AMOUNT
        is_sure = log_p < math.log(OVERWHELMING_P if dwarfs else CLEAR_P)
        least, clear = THRESHOLDS[self.form]
        spoils_the_total = self.form == "level" and self.against_amount >= least
        return bool(is_sure and (self.value >= clear or spoils_the_total))


def effect_size(sample: Sample, found: Found, carrier: Floats | float) -> Size:
    score, effect = found.score, found.effect
    left = score.values - found.fit + mean(found.fit, score.weights)
    variance = max(float(score.weights @ (left * left)) / score.rows, TINY)
    precision = score.weights / (1.0 if score.importance is None else score.importance) / variance
    weights = sample.importance * (score.weights > 0)
    cells = effect.cells()
    if found.form in SHIFTS and cells is not None:
        shift = effect.shift * cells.astype(float) if isinstance(effect, Region) else found.fit
        shift = shift - quantile(shift, 0.5)  # of the few against the many
        against_noise = math.sqrt(mean_by(cells, shift * shift * precision, weights).max())
        off, predicted = (sum_by(cells, weights * v) for v in (shift * carrier, sample.amount))
        larger = np.maximum(np.maximum(predicted, predicted + off), np.abs(off) + TINY)
        share = float(np.max(np.abs(off) / larger))
    else:
        z = found.tested * np.sqrt(precision)
        by_chance = found.df / score.rows * (found.form == "bend")
        against_noise = math.sqrt(max(mean(z * z, weights) - by_chance, 0))
        for sds, least_share, fewest in PEAKS if found.form == "bend" else ():
            if np.count_nonzero(np.abs(z) >= sds) >= max(least_share * score.rows, fewest):
                against_noise = max(against_noise, THRESHOLDS["bend"][0])
        # As a root mean square would be for normal values, but not led by the largest amounts.
        usual = mean(np.abs(found.tested * carrier), weights) * math.sqrt(math.pi / 2)
        share = usual / max(mean(sample.amount, weights), usual, TINY)
    return Size(found.form, against_noise, share / SHARE_AS_SD * sample.is_amount)
