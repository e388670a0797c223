"""The checks, each in a module of its own. This is the only list of them."""

import numpy as np

from residlab.analysis.checks import coverage, curve, drift, fan, outliers
from residlab.analysis.checks.base import FEWEST_ROWS, Check, Finding, Obstacle, Outcome
from residlab.analysis.checks.inspection import Inspection
from residlab.analysis.stats.arrays import blocks
from residlab.table import Predictions

CHECKS = (curve.CHECK, fan.CHECK, drift.CHECK, outliers.CHECK, coverage.CHECK)
PATTERNS = tuple(check.pattern for check in CHECKS)

# Misses within this share of the largest actual are the dust of double or single precision.
DUST, SINGLE_DUST = 1e-14, 1e-6


def impediment(rows: Predictions) -> Obstacle | None:
    """Why nothing at all can be checked."""
    if len(rows) < FEWEST_ROWS:
        return "too_few_rows"
    for part in map(rows.take, blocks(len(rows))):
        miss, size = np.abs(part.residual).max(), np.abs(part.actual).max()
        if miss > SINGLE_DUST * size:
            return None
        with np.errstate(all="ignore"):
            pairs = (part.actual, part.predicted), (part.predicted, part.actual)
            was_cast = any(np.array_equal(one.astype(np.float32), other) for one, other in pairs)
        if miss > DUST * size and not was_cast:
            return None
    return "no_error"


def run_checks(
    inspection: Inspection, impeded: Obstacle | None
) -> tuple[tuple[Finding, ...], tuple[Outcome, ...]]:
    """The findings, most important first, and how each check that applies ended."""
    findings: list[Finding] = []
    outcomes = []
    for check in (check for check in CHECKS if check.applies(inspection.rows)):
        found, obstacle = _run(check, inspection, impeded)
        findings += found
        if found or not obstacle:
            outcomes.append(Outcome(check.pattern, "found" if found else "fine"))
        else:
            needed = check.fewest_rows if obstacle == "too_few_rows" else None
            outcomes.append(Outcome(check.pattern, "not_checked", obstacle, needed))
    findings.sort(key=lambda finding: (finding.is_clear, finding.worth), reverse=True)
    return tuple(findings), tuple(outcomes)


def _run(
    check: Check, inspection: Inspection, impeded: Obstacle | None
) -> tuple[list[Finding], Obstacle | None]:
    if impeded or len(inspection.rows) < check.fewest_rows:
        return [], impeded or "too_few_rows"
    return list(inspection.findings(check)), check.obstacle(inspection)
