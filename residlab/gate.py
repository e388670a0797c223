"""Conditions that fail a build: `--fail-on` and `Report.fail_on`."""

import difflib
import math
import operator
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from residlab.analysis.checks import PATTERNS
from residlab.analysis.checks.base import Finding
from residlab.analysis.comparison.results import Comparison
from residlab.analysis.diagnosis import Diagnosis
from residlab.analysis.metrics.summary import METRICS, SHARES
from residlab.analysis.model import ModelResult
from residlab.errors import InputError
from residlab.rendering.escaping import short
from residlab.rendering.phrases.checks import reason
from residlab.rendering.phrases.comparison import headline, verdict
from residlab.rendering.phrases.findings import title
from residlab.rendering.phrases.metrics import reading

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
        if percent and metric not in SHARES:
            raise InputError(
                f"In {text!r}, give a plain number: only {' and '.join(SHARES)} take a percentage."
            )
        if metric in SHARES and not percent and float(number) > 1:
            raise InputError(
                f"In {text!r}, {metric} is a fraction. Write '{metric}{sign}{number}%' for "
                f"{number} percent, or '{metric}{sign}{float(number) * 100:g}%' if you do "
                "mean that."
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
    for model in diagnosis.models:
        if model.actual_inferred:
            why = f"Only its values suggest that {model.actual!r} is the actual"
            raise _cannot(rule, f"{why}. Name the actual column with --actual or actual=")
    if diagnosis.comparison is not None and rule.subject == "worse":
        yield from _worse(rule, diagnosis.comparison)
        return
    for model in diagnosis.models:
        whose = f"[{short(model.name)}] " if len(diagnosis.models) > 1 else ""
        if rule.operator:
            reasons = _out_of_bounds(rule, model)
        else:
            reasons = _found(rule, model, diagnosis.comparison)
        yield from (whose + reason for reason in reasons)


def _worse(rule: Rule, comparison: Comparison) -> Iterator[str]:
    if comparison.verdict == "worse":
        yield verdict(comparison)
        return
    for change in comparison.changes:
        if change.verdict == "same" and not (change.tested or change.identical):
            why = f"{change.new.name!r} has too few rows to compare. Fail on a bound instead"
            raise _cannot(rule, why)
        if change.doubtful:
            whose = "" if comparison.is_single else f"[{short(change.new.name)}] "
            yield whose + headline(change)
        if change.pairing.easier:
            raise _cannot(
                rule,
                "The files share no rows, and the new actuals vary clearly less, so easier rows "
                "could hide a worse model. Have both models predict the same rows",
            )


def _out_of_bounds(rule: Rule, model: ModelResult) -> Iterator[str]:
    value = model.metrics.get(rule.subject)
    if value is None:
        why = reading(rule.subject, model)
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
    patterns = (rule.subject,) if rule.subject in PATTERNS else PATTERNS
    findings: Iterable[Finding] = model.findings
    if comparison is not None and rule.subject == "new-finding":
        for change in comparison.changes:
            if change.new is model:
                findings = change.new_findings
    clear = [f for f in findings if f.is_clear and f.pattern in patterns]
    if not clear:
        _require_checked(rule, model, patterns)
    return (f"{title(finding, model)}." for finding in clear)


def _require_checked(rule: Rule, model: ModelResult, patterns: tuple[str, ...]) -> None:
    checks = [check for check in model.checks if check.pattern in patterns]
    if not checks:
        raise _cannot(
            rule,
            f"{model.name!r} has no intervals or quantiles. Name them with --lower and --upper",
        )
    for check in (check for check in checks if check.status == "not_checked"):
        why = f"{model.name!r} could not be checked for {check.pattern}: {reason(check, model)}"
        raise _cannot(rule, f"{why}. Fail on other patterns, or on a bound")


def _cannot(rule: Rule, why: str) -> InputError:
    return InputError(f"Cannot evaluate {rule.text!r}. {why.rstrip('.')}.")
