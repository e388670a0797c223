"""Any finding's words, from the module that is named after its pattern."""

import re
from importlib import import_module
from typing import Any, Protocol, cast

from residlab.analysis.checks.base import Finding, Located
from residlab.analysis.checks.drift import Drift
from residlab.analysis.checks.inspection import NEGLIGIBLE_GAIN
from residlab.analysis.checks.outliers import Outliers
from residlab.analysis.comparison.overall import SCALED
from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import CYCLES
from residlab.rendering.escaping import short
from residlab.rendering.numbers import agree, count, number, percent
from residlab.rendering.phrases import metrics
from residlab.rendering.phrases.places import Clause

_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd"}
_LARGE_GAIN = 0.1  # shows in two digits
_SLIGHT_GAIN = 0.02  # would make a wrong total sound harmless
_TAG_NAME = 24  # characters


class Phrases(Protocol):
    """A pattern without a gain also has a BENEFIT."""

    FINE: str
    HOW_TO_READ: str

    def title(self, finding: Any, model: ModelResult, /) -> str: ...
    def clause(self, finding: Any, model: ModelResult, /) -> Clause: ...
    def detail(self, finding: Any, model: ModelResult, /) -> str: ...
    def advice(self, finding: Any, model: ModelResult, /) -> str: ...
    def snippet(self, finding: Any, model: ModelResult, /) -> list[str]: ...


def phrases(pattern: str) -> Phrases:
    return cast(Phrases, import_module(f"residlab.rendering.phrases.{pattern}"))


def title(finding: Finding, model: ModelResult) -> str:
    """A heading, without a full stop."""
    return phrases(finding.pattern).title(finding, model)


def detail(finding: Finding, model: ModelResult) -> str:
    """Where the finding lies and how large it is."""
    said = phrases(finding.pattern).detail(finding, model)
    if _is_of_shortest_horizon(finding, model):
        said += f" That is among the {count(model.rows_searched)} forecasts of shortest horizon."
    return said


def _is_of_shortest_horizon(finding: Finding, model: ModelResult) -> bool:
    """Where windows overlap, only coverage and the horizon itself are judged on every row."""
    if not isinstance(finding, Located) or finding.pattern == "coverage":
        return False
    return model.rows_searched < model.rows_used and finding.along.role != "horizon"


def advice(finding: Finding, model: ModelResult) -> str:
    return phrases(finding.pattern).advice(finding, model)


def snippet(finding: Finding, model: ModelResult) -> str:
    """Lines of Python that act on the advice, given the user's table as `df`."""
    code = "\n".join(phrases(finding.pattern).snippet(finding, model))
    imports = [line for name, line in _IMPORTS.items() if re.search(rf"\b{name}\.", code)]
    return "\n".join([*imports, code]) if code else ""


def kind(finding: Finding) -> str:
    return finding.pattern if finding.is_clear else f"possible {finding.pattern}"


def confidence(finding: Finding) -> str:
    if finding.is_clear:
        return "clear"
    return "possible: " + (
        "beyond chance, but small" if finding.is_sure else "the evidence is slight"
    )


def tag(finding: Finding) -> str:
    """Its kind and what it lies along, in a word or three."""
    along = finding.along.role if isinstance(finding, Located) else ""
    names = [short(name, _TAG_NAME) for name in finding.columns]
    if along in (*CYCLES, "date") and not names[1:]:
        names = ["time" if along == "date" else along]
    return ": ".join(filter(None, [kind(finding), " × ".join(names)]))


def gain(finding: Finding, model: ModelResult) -> str:
    """Such as "RMSE 3.86 → about 3.1"; empty where no gain applies."""
    if finding.gain is None:
        return ""
    loss = "rmse" if isinstance(finding, Outliers) else model.objective.loss
    name, value = metrics.name(loss), model.metrics.get(loss)
    if isinstance(finding, Located) and not model.is_searched_as_it_is:
        name, value = metrics.name(SCALED + loss) if model.views.scaled else name, None
    if finding.gain < NEGLIGIBLE_GAIN:
        is_hidden = model.assessment.outliers_dominate and not isinstance(finding, Outliers)
        return f"{name} barely changes" + (" while the outliers dominate it" if is_hidden else "")
    if value is None:
        return f"{name} about {percent(finding.gain)} lower"
    digits = 2 if finding.gain > _LARGE_GAIN and not isinstance(finding, Outliers) else 3
    return f"{name} {number(value)} → about {number(value * (1 - finding.gain), digits)}"


def terms(finding: Finding, model: ModelResult) -> str:
    """On which the gain holds; or what the remedy is for, if it has none."""
    if finding.gain is None:
        return getattr(phrases(finding.pattern), "BENEFIT", "")
    if isinstance(finding, Drift) and finding.factor and finding.gain < _SLIGHT_GAIN:
        return "single rows stay about as noisy, but their total comes right"
    if finding.gain < NEGLIGIBLE_GAIN:
        return ""
    if isinstance(finding, Outliers):
        rows = agree(
            len(finding.rows),
            "this row turns out to be an error",
            "these rows turn out to be errors",
        )
        return f"{percent(finding.gain)} lower, if {rows}"
    if not model.is_searched_as_it_is:
        return f"{_basis(finding, model)}, estimated out of sample"
    return f"{percent(finding.gain)} lower, estimated out of sample"


def _basis(finding: Finding, model: ModelResult) -> str:
    parts = [
        "at the shortest horizon" if _is_of_shortest_horizon(finding, model) else "",
        "on each series' own scale" if model.views.scaled else "",
    ]
    return " and ".join(filter(None, parts)) or "over all horizons"
