"""Conditions that fail a build: `--fail-on` and `Report.fail_on`."""

from __future__ import annotations

import difflib
import math
import operator
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from residlab.analysis.findings import PATTERNS, Finding
from residlab.analysis.metrics import METRICS
from residlab.errors import InputError

if TYPE_CHECKING:
    from residlab.analysis.comparison import Comparison
    from residlab.analysis.model import Diagnosis, ModelResult

_NEED_BASELINE = ("worse", "new-finding")
_WORDS = (*_NEED_BASELINE, *PATTERNS, "any")
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_BOUND = re.compile(r"(\w+)\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(%?)")


class GateFailure(AssertionError):
    """A condition given to `Report.fail_on` holds."""


@dataclass(frozen=True)
class Rule:
    text: str  # as it was written
    subject: str  # one of the words, or a metric
    operator: str = ""
    limit: float = math.nan


def parse(conditions: Iterable[str], *, has_baseline: bool) -> list[Rule]:
    rules = [_rule(text) for text in dict.fromkeys(map(str, conditions))]
    for rule in rules:
        if rule.subject in _NEED_BASELINE and not has_baseline:
            raise _cannot(rule, "There is no baseline. Give one with --baseline or baseline=")
    return rules


def failures(rules: Iterable[Rule], diagnosis: Diagnosis) -> list[str]:
    """A line for each way in which a condition holds, for any model."""
    return [f"Failed on '{rule.text}': {why}" for rule in rules for why in _holds(rule, diagnosis)]


def _rule(text: str) -> Rule:
    plain = text.strip().lower().replace("r²", "r2")
    if plain in _WORDS:
        return Rule(text, plain)
    bound = _BOUND.fullmatch(plain)
    if bound and bound[1] in METRICS:
        metric, sign, number, percent = bound.groups()
        if percent and metric != "mape":
            raise InputError(f"In {text!r}, give a plain number: only mape takes a percentage.")
        if metric == "mape" and not percent and float(number) > 1:
            raise InputError(
                f"In {text!r}, mape is a fraction. Write 'mape{sign}{number}%' for {number} "
                f"percent, or 'mape{sign}{float(number) * 100:g}%' if you do mean that."
            )
        return Rule(text, metric, sign, float(number) / (100 if percent else 1))
    if plain in METRICS:
        raise InputError(
            f"{text!r} needs a bound, such as '{plain}>5'. "
            "In a shell, quote it, or > and < redirect to a file."
        )
    near = difflib.get_close_matches(bound[1] if bound else plain, METRICS if bound else _WORDS, 1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(
        f"Cannot fail on {text!r}.{hint} Choose from {', '.join(_WORDS)}, "
        f"or a bound such as 'rmse>5' on {', '.join(METRICS)}."
    )


def _holds(rule: Rule, diagnosis: Diagnosis) -> Iterator[str]:
    from residlab.rendering.escaping import printable

    for model in diagnosis.models:
        if model.actual_inferred:
            why = f"Only its values suggest that {model.actual!r} is the actual"
            raise _cannot(rule, f"{why}. Name the actual column with --actual or actual=")
    if diagnosis.comparison is not None and rule.subject == "worse":
        yield from _worse(rule, diagnosis.comparison)
        return
    for model in diagnosis.models:
        whose = f"[{printable(model.name)}] " if len(diagnosis.models) > 1 else ""
        if rule.operator:
            reasons = _out_of_bounds(rule, model)
        else:
            reasons = _found(rule, model, diagnosis.comparison)
        yield from (whose + reason for reason in reasons)


def _worse(rule: Rule, comparison: Comparison) -> Iterator[str]:
    from residlab.rendering.comparison import verdict

    if comparison.verdict == "worse":
        yield verdict(comparison)
        return
    for change in comparison.changes:
        if change.verdict == "same" and not (change.tested or change.identical):
            why = f"{change.new.name!r} has too few rows to compare. Fail on a bound instead"
            raise _cannot(rule, why)


def _out_of_bounds(rule: Rule, model: ModelResult) -> Iterator[str]:
    from residlab.rendering.environment import say

    value = getattr(model.metrics, rule.subject)
    if value is None:
        why = say("metrics.reading", rule.subject, model.metrics)
        raise _cannot(rule, f"{rule.subject} is undefined for {model.name!r}. {why}")
    if _OPERATORS[rule.operator](value, rule.limit):
        yield f"{rule.subject} is {_apart(value, rule.limit)}."


def _apart(value: float, limit: float) -> str:
    """Enough digits to show which side of the limit the value is on."""
    texts = (f"{value:.{digits}g}" for digits in range(4, 18))
    return next(
        text
        for text in texts
        if (float(text) > limit, float(text) < limit) == (value > limit, value < limit)
    )


def _found(rule: Rule, model: ModelResult, comparison: Comparison | None) -> Iterator[str]:
    from residlab.rendering.wording import title

    patterns = (rule.subject,) if rule.subject in PATTERNS else PATTERNS
    findings: Iterable[Finding] = model.patterns.findings
    if comparison is not None and rule.subject == "new-finding":
        for change in comparison.changes:
            if change.new is model:
                findings = change.new_findings
    clear = [f for f in findings if f.confidence == "clear" and f.pattern in patterns]
    if not clear:
        _require_checked(rule, model, patterns)
    return (f"{title(finding, model)}." for finding in clear)


def _require_checked(rule: Rule, model: ModelResult, patterns: tuple[str, ...]) -> None:
    for check in model.patterns.checks:
        if check.status != "not_checked" or check.pattern not in patterns:
            continue
        if check.reason == "too_few_rows":
            why = f"needs {check.rows_needed} rows, and {model.name!r} has {model.rows_used}"
        elif check.reason != "no_error" and len(patterns) == 1:
            why = f"needs more distinct predictions than {model.name!r} has"
        else:
            continue  # no such pattern can exist here
        raise _cannot(rule, f"The check for {check.pattern} {why}. Fail on a bound instead")


def _cannot(rule: Rule, why: str) -> InputError:
    return InputError(f"Cannot evaluate {rule.text!r}. {why.rstrip('.')}.")
