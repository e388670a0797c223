"""Reads a regression model's residuals and says what is wrong, where, and what to try next."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from residlab.errors import InputError

if TYPE_CHECKING:
    from residlab import metrics
    from residlab.gate import GateFailure
    from residlab.report import Report, diagnose
    from residlab.teaching.samples import load_sample

__version__ = "0.2.0"
__all__ = ["GateFailure", "InputError", "Report", "diagnose", "load_sample", "metrics"]

# Loaded on first use, so that the command can answer --help without numpy and pandas.
_HOMES = {
    "GateFailure": "gate",
    "Report": "report",
    "diagnose": "report",
    "load_sample": "teaching.samples",
}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("residlab.metrics")
    if name in _HOMES:
        return getattr(import_module(f"residlab.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'residlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
