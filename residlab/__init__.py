"""Reads a regression model's residuals and says what is wrong, where, and what to try next."""

from residlab.errors import InputError

# So that the command can answer --help without numpy and pandas.
lazy from residlab import metrics
lazy from residlab.gate import GateFailure
lazy from residlab.report import Report, diagnose
lazy from residlab.teaching.samples import load_sample

__version__ = "0.2.0"
__all__ = ["GateFailure", "InputError", "Report", "diagnose", "load_sample", "metrics"]
