"""How a candidate differs from its baseline, as frozen facts. A change is new minus old."""

from dataclasses import dataclass, field
from typing import Literal

from residlab.analysis.checks.base import Finding
from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import Slice

# "same" says so when the rows cannot rule out a rise in loss of this share, and a gate does not
# pass one that is this far beyond the tolerance.
LARGE_RISE = 0.2

Verdict = Literal["better", "same", "worse"]
Basis = Literal["id", "position", "values", "columns"]
# In the order in which they are told. docs/comparison.md says what each means.
Reason = Literal[
    "revised", "reweighted", "lost", "dropped", "rmse", "mae", "deviance", "pinball", "manyfold",
    "group", "edited", "calibration", "rows", "wild", "intervals",
]  # fmt: skip
Predictor = Literal["baseline", "candidate", "mean", "own"]  # "own" is for unpaired rows
Status = Literal["new", "stronger", "gone", "weaker", "unchanged"]


@dataclass(frozen=True)
class Pairing:
    """Which rows were compared. Between different test sets, `by` is None."""

    by: Basis | None
    old_rows: int
    new_rows: int
    keys: tuple[str, ...] = ()  # the columns that rows were matched on, besides the actual
    lost: int = 0  # rows without a prediction; when paired, only those the baseline predicted
    dropped: int = 0  # rows that the baseline scored, now absent or without an actual
    added: int = 0  # rows that only the candidate scored
    revised: int = 0  # rows whose actual differs; both models are held to the new one
    # Rows whose actual moved in the candidate's favour or, unpaired, newly equals its prediction.
    flattered: int = 0
    reweighted: bool = False  # the weights changed, and by the baseline's the candidate is worse
    missing_mae: float | None = None  # the baseline's, on the lost and dropped rows
    missing_were_hard: bool = False
    missing_where: Slice | None = None
    missing_spans: tuple[float, ...] = field(default=(), repr=False)
    old_unpredicted: int = 0  # unpaired: the baseline's own rows without a prediction
    easier: bool = False  # unpaired: the new actuals vary clearly less, so errors do not compare


@dataclass(frozen=True)
class MetricChange:
    """One metric on the compared rows. A value is None where it is undefined."""

    name: str
    old: float | None
    new: float | None
    change: float | None = None
    low: float | None = None  # the change's 95% interval
    high: float | None = None
    verdict: Verdict | None = None  # for the metrics that decide
    slight: bool = False  # for those: the change is within the tolerance
    decides: bool = field(default=False, repr=False)  # it is the objective's loss

    @property
    def is_one_sided(self) -> bool:
        """Whether the 95% interval leaves out zero, which is less than a verdict takes."""
        return (self.low or 0) > 0 or (self.high or 0) < 0

    @property
    def relative(self) -> float | None:
        """The change as a share of the old value, where that means something."""
        if self.change is None or not self.old or self.name in ("r2", "bias", "ratio"):
            return None
        return self.change / self.old


@dataclass(frozen=True)
class GroupChange:
    """A slice whose loss, or whose actual over predicted, moved beyond chance and the floor."""

    slice: Slice
    spans: tuple[float, ...] = field(repr=False)  # how far each condition's column ranges
    rows: int  # the candidate's
    share: float
    metric: str
    old: float
    new: float
    low: float | None  # the change's 95% interval, which does not allow for the search
    high: float | None
    verdict: Verdict
    predictor: Predictor  # whose prediction a condition on the prediction is of
    stands_out: bool = True  # it is more than a share in an overall change


@dataclass(frozen=True)
class WildRows:
    """A few rows whose misses changed far more than any others did in the opposite direction."""

    verdict: Verdict
    rows: tuple[int, ...]  # data rows from 1, largest first; of the file with the large misses
    largest: float  # the largest of those misses


@dataclass(frozen=True)
class EditedRows:
    """The only rows whose predictions changed, with their loss."""

    rows: int
    old: float
    new: float
    slice: Slice | None  # where most of them lie
    spans: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True)
class BoundChange:
    """An interval's score or a quantile's pinball loss. `new` is None if its bounds are gone."""

    kind: Literal["interval", "quantile"]
    level: float | None
    old: float
    new: float | None
    old_coverage: float
    new_coverage: float | None
    verdict: Verdict
    lost: int = 0  # rows that have lost these bounds


@dataclass(frozen=True, eq=False)
class FindingChange:
    status: Status
    finding: Finding  # the baseline's if it alone has it, else the candidate's
    reported_for: Literal["baseline", "candidate", "both"]


@dataclass(frozen=True, eq=False)
class ModelChange:
    """One model beside the one that it is judged against."""

    old: ModelResult
    new: ModelResult
    verdict: Verdict
    reasons: tuple[Reason, ...]  # for the verdict; empty when it is "same"
    pairing: Pairing
    tolerance: float
    metrics: tuple[MetricChange, ...] = ()  # those that decide come first
    losses: tuple[GroupChange, ...] = ()  # largest first
    gains: tuple[GroupChange, ...] = ()
    searched: int = 0  # columns
    wild: WildRows | None = None
    edited: EditedRows | None = None  # if they decide
    bounds: tuple[BoundChange, ...] = ()
    findings: tuple[FindingChange, ...] = ()
    identical: bool = False  # on the compared rows, and there are no others
    confined: bool = False  # the predictions are identical outside the losses and gains
    correlated: bool = False  # rows move together, so the intervals were widened
    floored: int = 0  # the candidate's predictions that are too low for a deviance to have a value
    left_out: bool = False  # a fit to these very rows is judged by its leave-one-out errors

    def metric(self, name: str) -> MetricChange:
        return next(metric for metric in self.metrics if metric.name == name)

    @property
    def deciding(self) -> tuple[MetricChange, ...]:
        """The objective's loss; in a back-test, on each series' own scale first."""
        return tuple(metric for metric in self.metrics if metric.decides)

    @property
    def loss(self) -> MetricChange:
        """The deciding metric that agrees with the verdict, or is in doubt, or else the first."""
        agreeing = (m for m in self.deciding if m.verdict == self.verdict != "same")
        return next(agreeing, self.doubtful or self.metrics[0])

    @property
    def tested(self) -> bool:
        """False when the rows were too few to tell a change from chance."""
        return any(metric.verdict for metric in self.metrics)

    def is_large_rise(self, share: float | None) -> bool:
        return (share or 0) > LARGE_RISE + self.tolerance

    @property
    def doubtful(self) -> MetricChange | None:
        """A loss that rose far on the same rows, though they are too few to prove it."""
        risen = (m for m in self.deciding if self.is_large_rise(m.relative))
        is_open = self.pairing.by and self.verdict != "worse"
        return next((metric for metric in risen if is_open and not metric.slight), None)

    @property
    def new_findings(self) -> tuple[Finding, ...]:
        return tuple(c.finding for c in self.findings if c.status in ("new", "stronger"))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Some models beside a baseline file."""

    changes: tuple[ModelChange, ...]
    source: str = ""  # the baseline file's name
    missing_models: tuple[str, ...] = ()  # in the baseline alone
    added_models: tuple[str, ...] = ()  # with nothing to be compared with

    @property
    def is_single(self) -> bool:
        """Whether one change tells the whole story."""
        return len(self.changes) == 1 and not self.missing_models and not self.added_models

    @property
    def verdict(self) -> Verdict:
        verdicts = {change.verdict for change in self.changes}
        if self.missing_models or "worse" in verdicts:
            return "worse"
        return "better" if "better" in verdicts else "same"


@dataclass(frozen=True, eq=False)
class Ranking:
    """The models of one target, best first, by their loss on the rows that they share."""

    models: tuple[ModelResult, ...]
    metric: str
    losses: tuple[float | None, ...]  # None for a model with too few of the rows
    shared_rows: int
    gaps: tuple[int, ...]  # for each model, the rows that another predicts and it does not
    demoted: tuple[ModelResult, ...]  # for predicting a far smaller or larger total
    contrasts: tuple[ModelChange, ...]  # each of the others against the first
