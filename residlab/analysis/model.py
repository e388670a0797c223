"""Everything that analysis has to say about one model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from residlab.analysis.assessment import Assessment, assess
from residlab.analysis.backtest.actuals import SharedActuals
from residlab.analysis.backtest.forecast import Forecast, score_forecast
from residlab.analysis.checks import impediment, run_checks
from residlab.analysis.checks.base import Finding, Outcome
from residlab.analysis.checks.influence import Influence
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.checks.notices import Notice, find_notices
from residlab.analysis.fit.design import rebuild_design
from residlab.analysis.fit.headroom import Headroom
from residlab.analysis.fit.least_squares import InSample
from residlab.analysis.fit.noise import WINSOR
from residlab.analysis.fit.screening import Screened
from residlab.analysis.metrics.bands import BandScore, QuantileScore, score_bands, score_quantiles
from residlab.analysis.metrics.splits import Folds, Splits, score_folds, score_splits
from residlab.analysis.metrics.summary import Metrics, measure
from residlab.analysis.metrics.tables import Partition, ScoreTable, dependence_of, score_table
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.dependence import Neighbours
from residlab.analysis.views.plots import Views, make_views
from residlab.analysis.views.worst import concentration, largest_misses
from residlab.errors import InputError
from residlab.options import Objective
from residlab.table import Floats, Mask, Model, Predictions, Roles, Table

LARGEST_MISSES = 500
_SEASONAL_NAIVE = re.compile(r"s(easonal)?[\W_]*naive", re.IGNORECASE)
_NAIVE = re.compile(r"naive|persistence", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class ModelResult:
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
    metrics: Metrics
    findings: tuple[Finding, ...]  # most important first
    checks: tuple[Outcome, ...]
    notices: tuple[Notice, ...]
    screened: Screened
    headroom: Headroom | None
    assessment: Assessment
    slices: tuple[ScoreTable, ...]
    splits: Splits | None
    folds: Folds | None
    forecast: Forecast | None
    bands: tuple[BandScore, ...]
    quantiles: tuple[QuantileScore, ...]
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
    findings, checks = run_checks(inspection, impeded)
    account = None if impeded else inspection.account
    is_sampled = account is None or account.sample.rows is not rows
    neighbours = account.sample.neighbours if account and not is_sampled else Neighbours(rows)
    largest = largest_misses(rows, LARGEST_MISSES)

    forecast = None
    if actuals:
        benchmark = _benchmark(table, model, judged)
        forecast = score_forecast(actuals, rows, scores, inspection.scaled, benchmark)
    metrics = measure(scores, neighbours, largest, forecast.mase if forecast else None)
    dependence = dependence_of(scores, neighbours) if table.by else []
    roles = rows.roles.map(lambda column: column.take(largest[:0]))
    read = len(table) if model.positions is None else int((model.positions >= 0).sum())
    usable = len(rows) if table.held_out is None else int(table.scored(model).sum())
    result = ModelResult(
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
        metrics=metrics,
        findings=findings,
        checks=checks,
        notices=(),
        screened=account.sample.screened if account else Screened(),
        headroom=inspection.headroom() if account else None,
        assessment=assess(metrics, findings, rows),
        slices=tuple(
            score_table(Partition.of(c.take(judged)), scores, dependence) for c in table.by
        ),
        splits=score_splits(table, model, metrics),
        folds=score_folds(rows, scores),
        forecast=forecast,
        bands=score_bands(rows, neighbours),
        quantiles=score_quantiles(rows, neighbours),
        influence=inspection.influence,
        views=make_views(inspection, account, findings, largest, scores),
    )
    notices: list[Notice] = []
    if account is not None:
        noise = account.dependence
        if is_sampled and account.whole is rows:
            noise = neighbours.measure(lambda at: account.z[at].clip(-WINSOR, WINSOR).astype(float))
        notices += find_notices(inspection, noise)
    notices += _cautions(result, concentration(scores, largest))
    return replace(result, notices=tuple(notices))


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


def _benchmark(table: Table, model: Model, judged: Mask) -> tuple[str, Floats] | None:
    """A seasonal naive forecast in the file, or else a plain one."""
    rivals = [m for m in table.models if m is not model and m.actual_name == model.actual_name]
    for pattern in (_SEASONAL_NAIVE, _NAIVE):
        if pattern.search(model.name):
            continue
        if rival := next((m for m in rivals if pattern.search(m.name)), None):
            return rival.name, rival.predicted[judged]
    return None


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
