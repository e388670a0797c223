"""One model's rows and their account, which the checks share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from residlab.analysis.backtest.scales import rescaled, series_scales
from residlab.analysis.checks.base import Check, Finding
from residlab.analysis.checks.influence import Influence, find_influence
from residlab.analysis.fit.account import Account, fit_account
from residlab.analysis.fit.flaws import Flaw, mean_flaws
from residlab.analysis.fit.gain import Gains
from residlab.analysis.fit.headroom import Headroom, find_headroom
from residlab.analysis.fit.least_squares import InSample
from residlab.analysis.fit.rates import quantile_flaws
from residlab.analysis.fit.sizes import CLEAR_P, OVERWHELMING_P
from residlab.analysis.slices.effects import Smooth
from residlab.analysis.slices.score import Score
from residlab.analysis.stats.arrays import TINY, mean
from residlab.analysis.stats.distributions import log_tail
from residlab.table import Floats, Ints, Predictions

# A trend that buys less than this, and is not large as a share either, is not in plain view.
NEGLIGIBLE_GAIN = 0.005
CLEAR_GAIN = 0.06  # is what a clear trend buys in even noise
PROVEN_GAIN, ROWS_TO_PROVE = 0.15, 200  # out of sample, which is evidence of its own
SYMPTOM = 0.4
MISPLACED = 0.25  # the gain that it is worth to put the whole of a total in the wrong rows
FEWEST_OUTLIERS_TO_LEARN = 10
STILL_SHOWS = 0.02  # a p-value, of an effect that is known already


@dataclass(frozen=True, eq=False)
class Correctable:
    """A flaw in the mean, with what its correction buys."""

    account: Account
    flaw: Flaw
    correction: Floats
    gain: float
    is_clear: bool

    def facts(self) -> dict[str, Any]:
        """What any finding of it says alike."""
        sample, effect = self.account.sample, self.flaw.effect
        return {
            "confidence": "clear" if self.is_clear else "possible",
            "p_value": math.exp(self.flaw.log_p),
            "columns": sample.columns_of(effect.axes) if effect else (),
            "gain": self.gain,
            "worth": self._worth,
        }

    @property
    def _worth(self) -> float:
        """A column names a cause, where the prediction or the file's order only shows a symptom."""
        effect, aim = self.flaw.effect, self.account.whole.objective.quantile
        is_cause = self.flaw.relative or aim is not None
        if effect is not None:
            is_cause = bool(self.account.sample.columns_of(effect.axes))
        worth = max(self.gain, self.flaw.reach)
        sample, weights = self.account.sample, self.account.weights
        if sample.is_sparse and self.as_ratio:  # whose noise no correction can dent
            total = mean(sample.amount + sample.residual, weights)
            worth = max(
                worth, MISPLACED * mean(np.abs(self.correction), weights) / max(total, TINY)
            )
        return worth * (1 if is_cause else SYMPTOM)

    @property
    def as_ratio(self) -> bool:
        """Whether it is better told as a share of the prediction."""
        sample, size = self.account.sample, self.flaw.size
        is_share = self.flaw.relative or size.against_amount > size.against_noise
        aims_at_mean = sample.rows.objective.quantile is None
        is_factor = self.flaw.relative and self.flaw.effect is None
        return is_factor or (
            aims_at_mean and sample.has_ratios and (is_share or sample.has_many_series)
        )


class Inspection:
    def __init__(
        self, rows: Predictions, in_sample: InSample | None = None, shortest: Ints | None = None
    ) -> None:
        """`shortest` holds the rows with independent evidence, if windows overlap."""
        self.rows, self.in_sample = rows, in_sample
        self.scales = series_scales(rows) if rows.roles.is_backtest else None
        self.scaled = rescaled(rows, self.scales)
        self.shortest = shortest
        self._found: dict[str, Sequence[Finding]] = {}

    def findings(self, check: Check) -> Sequence[Finding]:
        if check.pattern not in self._found:
            self._found[check.pattern] = check.find(self) if check.applies(self.rows) else ()
        return self._found[check.pattern]

    @cached_property
    def account(self) -> Account:
        """Of the rows that carry independent evidence, each series on its own scale."""
        return fit_account(
            self.scaled if self.shortest is None else self.scaled.take(self.shortest)
        )

    @cached_property
    def influence(self) -> Influence | None:
        return find_influence(self.in_sample) if self.in_sample else None

    @cached_property
    def all_horizons(self) -> Account:
        return self.account if self.shortest is None else fit_account(self.scaled, only="horizon")

    def positions(self, in_account: Ints) -> Ints:
        """Among all the rows."""
        return in_account if self.shortest is None else self.shortest[in_account]

    def unscaled(self, account: Account) -> Predictions:
        """An account's rows, as the table has them."""
        is_all = account is self.all_horizons or self.shortest is None
        return (
            self.rows if is_all else self.rows.take(self.positions(np.arange(len(account.whole))))
        )

    @cached_property
    def _gains(self) -> Gains:
        return Gains(self.account)

    @cached_property
    def correctables(self) -> list[Correctable]:
        flaws = _flaws(self.account)
        flaws = [flaw for flaw in flaws if self._survives_a_refit(flaw)]
        if self.all_horizons is self.account:
            return _priced(self._gains, flaws)
        by_horizon = [flaw for flaw in _flaws(self.all_horizons) if flaw.effect]
        if by_horizon:  # which says where the mean sits, at the shortest horizon too
            flaws = [f for f in flaws if f.effect and f.effect.axes[0].along.role != "horizon"]
        return _priced(self._gains, flaws) + _priced(Gains(self.all_horizons), by_horizon)

    @cached_property
    def _refitted(self) -> Score | None:
        """The searched rows' residuals, from a fit without the rows that steer this one."""
        if self.in_sample is None or self.influence is None or self.influence.rmse_without is None:
            return None
        sample, kept = self.account.sample, np.ones(len(self.rows), bool)
        kept[self.influence.positions] = False
        residual = (self.rows.actual - self.in_sample.refitted(kept)) / sample.unit
        return Score(residual[sample.positions], self.account.weights * kept[sample.positions])

    def _survives_a_refit(self, flaw: Flaw) -> bool:
        """Rows that steer a fit leave the others tilted, or bent, which a refit undoes."""
        if (score := self._refitted) is None:
            return True
        if (effect := flaw.effect) is None:
            return False
        explained = float(effect.fitted(score.values, score.weights).predict() @ score.weighted)
        df = effect.shape.df if isinstance(effect, Smooth) else 1
        return log_tail(score.statistic(explained, df), df) < math.log(STILL_SHOWS)

    def headroom(self) -> Headroom | None:
        if self._refitted is not None and not self.correctables:
            return None  # all that it would find is the lean that those rows cause
        own = [each.correction for each in self.correctables if each.account is self.account]
        largest = max((each.gain for each in self.correctables), default=0.0)
        together = self._gains.together(own) if own else None
        room = find_headroom(self._gains, together, largest)
        # Rows can be far out for a reason that the columns show.
        if room and np.count_nonzero(self.account.weights == 0) >= FEWEST_OUTLIERS_TO_LEARN:
            with_them = find_headroom(
                Gains(self.account, with_outliers=True), together, room.by_findings
            )
            room = max(room, with_them or room, key=lambda each: each.gain)
        if room is None:
            return None
        named = [name for each in self.correctables for name in each.facts()["columns"]]
        return replace(room, columns=tuple(dict.fromkeys([*named, *room.source_columns])))


def _flaws(account: Account) -> list[Flaw]:
    level = account.whole.objective.quantile
    return mean_flaws(account) if level is None else quantile_flaws(account, level)


def _priced(gains: Gains, flaws: list[Flaw]) -> list[Correctable]:
    priced = []
    for flaw, correction in zip(flaws, gains.corrections(flaws), strict=True):
        of_sound_rows = gains.saved(correction).sum() / max(gains.loss_of(slice(None)), TINY) / 2
        is_faint = (
            isinstance(flaw.effect, Smooth)
            and of_sound_rows < NEGLIGIBLE_GAIN
            and flaw.size.against_noise > flaw.size.against_amount
        )
        gain = gains.gain(correction)
        is_proven = gain >= PROVEN_GAIN and len(correction) >= ROWS_TO_PROVE
        is_sure = flaw.log_p < math.log(OVERWHELMING_P if is_proven else CLEAR_P)
        # Amounts are noisiest where a factor is furthest off, which dilutes its gain.
        least = CLEAR_GAIN / (2 if flaw.relative and flaw.effect is None else 1)
        buys_much = max(gain, of_sound_rows, flaw.reach) >= least and is_sure
        is_clear = (flaw.is_clear and not is_faint) or buys_much
        priced.append(Correctable(gains.account, flaw, correction, gain, is_clear))
    return priced
