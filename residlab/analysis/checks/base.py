"""What a check is, and what every finding has.

Sizes are in the target's units. A positive residual means that the model guessed low. Positions
along a date are seconds since 1970. Fields that are kept out of `repr` are kept out of the JSON.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from residlab.analysis.fit.sizes import CLEAR_P
from residlab.analysis.fit.spread import GroupSpread, Spread, SpreadCurve
from residlab.analysis.slices.effects import Effect
from residlab.analysis.slices.slice import CYCLES, Along, Slice
from residlab.analysis.views.evidence import Groups, Profile
from residlab.table import Floats, Predictions

if TYPE_CHECKING:
    from residlab.analysis.checks.inspection import Inspection

FEWEST_ROWS = 10
FEWEST_INDEPENDENT_ROWS = 15

Obstacle = Literal["too_few_rows", "constant_prediction", "few_values", "no_error", "correlated"]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    ratio: float | None = None  # of actual to predicted there, where that is the way to say it


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    pattern: ClassVar[str]
    confidence: Literal["clear", "possible"]
    p_value: float  # after allowing for all that was searched; 0.0 when too small to hold
    columns: tuple[str, ...] = ()
    gain: float | None = None  # the share of the loss that correcting it removes, out of sample
    worth: float = field(repr=False)  # like a gain, to rank findings of equal confidence

    @property
    def is_clear(self) -> bool:
        return self.confidence == "clear"

    @property
    def is_sure(self) -> bool:
        """Whether its evidence would do for a clear one, whatever its size."""
        return self.p_value < CLEAR_P

    @property
    def levels(self) -> tuple[str, ...]:
        return ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Located(Finding):
    """A finding that the slice search made. Without conditions, it runs along all the rows."""

    along: Along
    slice: Slice = field(default_factory=Slice)
    row_count: int
    share: float  # of the rows that were searched
    scaled: bool = False  # its sizes are multiples of each series' usual miss
    evidence: Profile | Groups = field(repr=False)
    form: Effect | Spread | Slice = field(repr=False)

    @property
    def levels(self) -> tuple[str, ...]:
        named = (where for where in self.slice.conditions if where.along.role not in CYCLES)
        return tuple(level for where in named for level in where.levels)

    def score(self, rows: Predictions) -> Floats | None:
        """What the finding is a pattern in, for any rows that have it."""
        raise NotImplementedError

    def expected(self, rows: Predictions) -> Floats | None:
        """What it leads one to expect of that score, up to a multiple; None without its columns."""
        form = self.form
        if isinstance(form, Slice):
            alongs = [where.along for where in form.conditions]
        else:
            is_spread = isinstance(form, SpreadCurve | GroupSpread)
            alongs = [axis.along for axis in ([form.axis] if is_spread else form.axes)]  # type: ignore[union-attr]
        if any(along.read(rows.take(slice(1))) is None for along in alongs):
            return None
        if isinstance(form, Slice):
            return form.mask(rows).astype(float)
        shape = form.at(rows) if isinstance(form, SpreadCurve | GroupSpread) else form.predict(rows)
        return shape - shape.mean()


def mean_score(rows: Predictions) -> Floats:
    """Zero on average when the model hits what it aims at."""
    level = rows.objective.quantile
    return rows.residual if level is None else level - np.less_equal(rows.actual, rows.predicted)


@dataclass(frozen=True)
class Check:
    """One pattern, and how to look for it."""

    pattern: str
    find: Callable[[Inspection], Sequence[Finding]]
    # Why finding nothing would mean nothing, if so.
    obstacle: Callable[[Inspection], Obstacle | None] = lambda inspection: None
    applies: Callable[[Predictions], bool] = lambda rows: True
    fewest_rows: int = FEWEST_ROWS


@dataclass(frozen=True)
class Outcome:
    """How a check ended."""

    pattern: str
    status: Literal["found", "fine", "not_checked"]
    reason: Obstacle | None = None
    rows_needed: int | None = None


def too_dependent(inspection: Inspection) -> Obstacle | None:
    dependence = inspection.account.dependence
    is_few = dependence.links and dependence.independent_rows < FEWEST_INDEPENDENT_ROWS
    return "correlated" if is_few else None
