"""What a model's metrics amount to. Rendering words these judgements, and makes none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from residlab.analysis.checks.base import Finding, Located
from residlab.analysis.checks.curve import Curve
from residlab.analysis.checks.drift import Drift
from residlab.analysis.checks.inspection import NEGLIGIBLE_GAIN
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.metrics.summary import Metrics
from residlab.analysis.stats.arrays import glance
from residlab.table import Column, Predictions

Standing = Literal["worse", "worse_in_rmse", "no_better", "little_better", "better"]
Lean = Literal["dust", "none", "chance", "slight", "plain"]
Excuse = Literal["outliers", "chance", "curve", "small", "short"]
Tail = Literal["even", "normal", "uneven", "dominated"]

TIE = 0.005  # of R² or RAE
# R² under the first with RAE over the second is no better than the mean, or little better.
NO_BETTER, LITTLE_BETTER = (0.02, 0.97), (0.3, 0.85)
# The bias, as a share of RMSE.
DUST, NO_LEAN, SLIGHT_LEAN, NOTICEABLE_LEAN, SMALL_LEAN, LARGE_LEAN = (
    1e-4,
    0.005,
    0.1,
    0.2,
    0.3,
    0.4,
)
TAILS: dict[Tail, float] = {"even": 1.15, "normal": 1.35, "uneven": 2.0}  # RMSE / MAE below these
SKEWED_MISSES = 0.65  # MedAE / MAE, which is 0.85 for normal noise
FEW_ROWS = 50  # reveal only a strong pattern
SMALL_GROUP = 30


@dataclass(frozen=True)
class Assessment:
    standing: Standing  # against always guessing the mean
    lean: Lean
    lean_is_untold: bool  # it is large, and no finding states it or accounts for it
    excuse: Excuse | None  # why a lean that a reader would notice is no drift
    tail: Tail
    has_skewed_misses: bool
    outliers_dominate: bool
    has_few_rows: bool
    is_sparse: bool  # most actuals are zero, so that a typical miss says nothing
    headline: tuple[Finding, ...]  # the findings that belong in the verdict


def assess(m: Metrics, findings: Sequence[Finding], predictions: Predictions) -> Assessment:
    rows, aims_at_mean = len(predictions), predictions.objective.quantile is None
    bias, interval = m["bias"], m.intervals.get("bias")
    size = abs(bias) / m["rmse"] if m["rmse"] else 0.0
    is_sure = interval is not None and not interval.low <= 0 <= interval.high
    outliers = next((f for f in findings if isinstance(f, Outliers)), None)
    is_told = any(
        isinstance(f, Drift) and not f.highest and (f.scaled or f.shift * f.share / bias > 0.5)
        for f in findings
        if bias
    )
    lean: Lean = "plain" if size >= SLIGHT_LEAN else "slight"
    if size <= NO_LEAN:
        lean = "dust" if 0 < size < DUST else "none"
    elif interval is not None and not is_sure:
        lean = "chance"

    excuse: Excuse | None = None
    if aims_at_mean and size > (SLIGHT_LEAN if is_sure else NOTICEABLE_LEAN):
        excuse = "small" if size < SMALL_LEAN else "short"
        if outliers and (outliers.evidence.residual / rows).sum() / bias > 0.5:
            excuse = "outliers"
        elif not is_sure:
            excuse = "chance"
        elif any(isinstance(f, Curve) for f in findings):
            excuse = "curve"

    ratio = m.get("rmse_to_mae") or 0.0
    weighty = [f for f in findings if not _is_trifling(f, predictions.roles.series)]
    return Assessment(
        standing=_standing(m) if aims_at_mean else "better",
        lean=lean,
        lean_is_untold=bool(aims_at_mean and is_sure and size > LARGE_LEAN and not is_told),
        excuse=excuse,
        tail=next((tail for tail, most in TAILS.items() if ratio < most), "dominated"),
        has_skewed_misses=0 < m["medae"] < SKEWED_MISSES * m["mae"],
        outliers_dominate=outliers is not None and outliers.squared_error_share > 0.5,
        is_sparse=aims_at_mean and bool(np.mean(glance(predictions.actual) == 0) > 0.5),
        has_few_rows=rows < FEW_ROWS,
        headline=tuple([f for f in weighty if f.is_clear] or weighty),
    )


def _standing(m: Metrics) -> Standing:
    r2, rae = m.get("r2"), m.get("rae")
    if r2 is None or rae is None:
        return "better"
    if r2 < -TIE:
        return "worse_in_rmse" if rae < 1 else "worse"
    if r2 < NO_BETTER[0] and rae > NO_BETTER[1]:
        return "no_better"
    return "little_better" if r2 < LITTLE_BETTER[0] and rae > LITTLE_BETTER[1] else "better"


def _is_trifling(finding: Finding, series: Column | None) -> bool:
    """A handful of rows, whose correction buys nothing. A whole series is no handful."""
    if not isinstance(finding, Located) or (series and finding.columns == (series.name,)):
        return False
    is_small = finding.row_count < SMALL_GROUP and finding.share < 1
    return is_small and finding.gain is not None and finding.gain < NEGLIGIBLE_GAIN
