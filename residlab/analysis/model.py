"""Everything that analysis has to say about one model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from residlab.analysis.assessment import Assessment, assess
from residlab.analysis.backtest.actuals import SharedActuals
from residlab.analysis.checks import impediment, run_checks
from residlab.analysis.checks.base import Finding, Outcome
from residlab.analysis.checks.influence import Influence
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.checks.notices import Notice, find_notices
from residlab.analysis.fit.account import Account
from residlab.analysis.fit.design import rebuild_design
from residlab.analysis.fit.headroom import Headroom
from residlab.analysis.fit.least_squares import InSample
from residlab.analysis.fit.noise import WINSOR
from residlab.analysis.fit.screening import Screened
from residlab.analysis.metrics.bands import BandScore, QuantileScore
from residlab.analysis.metrics.values import Scores
from residlab.analysis.parallel import helper
from residlab.analysis.scoring import Scoring, score_model
from residlab.analysis.stats.dependence import Dependence, Neighbours
from residlab.analysis.views.plots import Views, make_views
from residlab.analysis.views.worst import concentration
from residlab.errors import InputError
from residlab.options import Objective
from residlab.table import Mask, Model, Predictions, Roles, Table


@dataclass(frozen=True, eq=False)
class ModelResult(Scoring):
    name: str
    actual: str  # the two columns' names
    predicted: str
    actual_inferred: bool
    is_stacked: bool
    objective: Objective
    roles: Roles  # without their rows
    derived: tuple[str, ...]  # the roles that the source has no column for
    rows_read: int
    rows_used: int
    rows_unusable: int
    rows_searched: int  # fewer than were used, if windows overlap
    findings: tuple[Finding, ...]  # most important first
    checks: tuple[Outcome, ...]
    notices: tuple[Notice, ...]
    screened: Screened
    headroom: Headroom | None
    assessment: Assessment
    influence: Influence | None  # only for a fit to these very rows
    views: Views

    @property
    def is_searched_as_it_is(self) -> bool:
        """Whether a gain is a share of the very loss that the metrics give."""
        return not self.views.scaled and self.rows_searched == self.rows_used

    @property
    def is_part_of_its_file(self) -> bool:
        """Whether other rows of the source are another split's, or another model's."""
        return self.is_stacked or self.rows_used + self.rows_unusable < self.rows_read

    def notice(self, code: str) -> Notice | None:
        return next((notice for notice in self.notices if notice.code == code), None)


def analyse_model(table: Table, model: Model, shared: SharedActuals | None = None) -> ModelResult:
    judged = table.judged(model)
    rows = table.predictions(model, judged)
    _require_judgeable(rows, model)
    scores, impeded = Scores.of(rows), impediment(rows)
    in_sample = None if impeded == "no_error" else _in_sample(rows, model, judged)
    actuals = (shared or SharedActuals()).of(model, judged, rows)
    inspection = Inspection(rows, in_sample, actuals.shortest if actuals else None)
    # Several models are analysed side by side already.
    with helper(0 if table.models[1:] else len(rows)) as aside:
        scored = aside(
            lambda: score_model(table, model, judged, rows, scores, inspection.scaled, actuals)
        )
        findings, checks = run_checks(inspection, impeded)
        account = None if impeded else inspection.account
        headroom = aside(lambda: inspection.headroom() if account else None)
        scoring, neighbours, largest = scored()
        views = make_views(inspection, account, findings, largest, scores)
        notices = (
            [*find_notices(inspection, _dependence(account, rows, neighbours))] if account else []
        )
    roles = rows.roles.map(lambda column: column.take(largest[:0]))
    read = len(table) if model.positions is None else int((model.positions >= 0).sum())
    usable = len(rows) if table.held_out is None else int(table.scored(model).sum())
    result = ModelResult(
        **vars(scoring),
        name=model.name,
        actual=model.actual_name,
        predicted=model.predicted_name,
        actual_inferred=model.actual_inferred,
        is_stacked=model.positions is not None,
        objective=model.objective,
        roles=roles,
        derived=tuple(role for role, c in vars(roles).items() if c and c.name not in table.columns),
        rows_read=read,
        rows_used=len(rows),
        rows_unusable=read - usable,
        rows_searched=len(account.whole if account else rows),
        findings=findings,
        checks=checks,
        notices=(),
        screened=account.sample.screened if account else Screened(),
        headroom=headroom(),
        assessment=assess(scoring.metrics, findings, rows),
        influence=inspection.influence,
        views=views,
    )
    return replace(result, notices=(*notices, *_cautions(result, concentration(scores, largest))))


def _dependence(account: Account, rows: Predictions, neighbours: Neighbours) -> Dependence:
    """Of all the rows' noise: those of a sample are seldom neighbours."""
    if account.sample.rows is rows or account.whole is not rows:
        return account.dependence
    return neighbours.measure(lambda at: account.z[at].clip(-WINSOR, WINSOR).astype(float))


def _require_judgeable(rows: Predictions, model: Model) -> None:
    if not len(rows):
        raise InputError(
            f"{model.name!r} has no row to judge: none that is held out and has a weight also "
            "has an actual and a predicted value."
        )
    objective, lowest = rows.objective, rows.actual.min()
    if objective.power and (lowest < 0 or (lowest == 0 and objective.power == 2)):
        row = rows.row_numbers()[rows.actual.argmin()]
        need = (
            "above zero; with zeros, use tweedie:1.5" if objective.power == 2 else "of zero or more"
        )
        raise InputError(
            f"Row {row:,} of {model.actual_name!r} is {lowest:g}, but the objective {objective} "
            f"needs actual values {need}."
        )


def _in_sample(rows: Predictions, model: Model, judged: Mask) -> InSample | None:
    fit = model.fit and model.fit.take(judged)
    if fit is None and not rows.roles.is_backtest and rows.objective == Objective():
        fit = rebuild_design(rows)
    return InSample(rows, fit) if fit else None


def _cautions(result: ModelResult, few: tuple[int, float] | None) -> Iterator[Notice]:
    """What the scores and tables themselves call for."""
    if result.splits and result.splits.overfitting:
        yield Notice("overfit", result.splits.overfitting)
    if result.folds and result.folds.odd is not None:
        yield Notice(
            "odd_fold", result.folds.table.mae.value[result.folds.odd] / result.folds.others
        )
    skill = result.forecast and result.forecast.skill
    if skill and skill.is_lacking:
        yield Notice("no_better_than_naive", skill.ratio)
    if result.influence and result.influence.collinear:
        yield Notice("collinear", result.influence.vif)
    if result.influence and result.influence.overdispersion:
        yield Notice("overdispersed", result.influence.overdispersion)
    bounds: list[BandScore | QuantileScore] = [*result.bands, *result.quantiles]
    if crossed := max((each.crossed for each in bounds), default=0):
        yield Notice("crossed", count=crossed)
    # Across series of different sizes, that would only say which are large.
    if few and not result.assessment.outliers_dominate and not result.views.scaled:
        yield Notice("concentrated", few[1], count=few[0])
