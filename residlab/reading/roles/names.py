"""What a column's name alone says about it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from residlab.reading.limits import MAX_COLUMNS
from residlab.reading.vocabulary import fold, is_named, known, mentions, words

SURE, LIKELY, POSSIBLE = 3, 2, 1
ACTUAL_SUFFIX = " (actual)"  # for a target that has the same name in the file of actuals
Pair = tuple[str, str]  # the names of an actual and a predicted column
Side = Literal["actual", "predicted", ""]
_STRENGTHS: tuple[tuple[Side, int, str], ...] = (
    ("predicted", SURE, "predicted.sure"),
    ("actual", SURE, "actual.sure"),
    ("predicted", LIKELY, "predicted.likely"),
    ("actual", LIKELY, "actual.likely"),
    ("actual", LIKELY, "actual.doubtful"),
    ("actual", POSSIBLE, "actual.possible"),
)
ROLE_WORDS = (
    "predicted.sure",
    "predicted.likely",
    "actual.sure",
    "actual.likely",
    "actual.doubtful",
)
MODEL_WORDS = ("predicted.algorithms", "predicted.homonyms", "predicted.variants")
_UNNAMED = re.compile(r"Unnamed: \d+(\.\d+)?|\.\.\.1|_c0|__index_level_0__|level_0")
_OPERATOR = re.compile(r" - |[−/]|minus|[ _]vs?[ _.]", re.IGNORECASE)


@dataclass(frozen=True)
class Role:
    side: Side
    strength: int
    stem: frozenset[str]  # what is measured, or by which model: "price" in "price_pred"


@lru_cache(maxsize=2 * MAX_COLUMNS)
def role_of(name: str) -> Role:
    parts = words(name)
    stem = frozenset(parts) - known(*ROLE_WORDS, "names.filler")
    # "actual_lag_1" and "previous_forecast" are features; "predicted_last_price" is not.
    lagged = mentions(name, "names.earlier") and all(
        word in known("names.earlier") or word[0].isdigit() for word in stem
    )
    if lagged or name in known("derived.diagnostics"):
        return Role("", 0, stem)
    for side, degree, topic in _STRENGTHS:
        if mentions(name, topic) and not (degree < LIKELY and mentions(name, "predicted.possible")):
            return Role(side, degree, stem)
    return Role("", 0, stem)


def strength(name: str, side: str) -> int:
    """How surely a name stands for that side; 0 when it does not."""
    role = role_of(name)
    return role.strength if role.side == side else 0


def is_bare(name: str) -> bool:
    """A word for a role and nothing else, as in "y_true" and "forecast"."""
    return bool(role_of(name).side) and not role_of(name).stem


def hints_at_prediction(name: str) -> bool:
    """As "fit", "model_b" and "Scored Labels" do, and "credit_score" does not."""
    rest = role_of(name).stem - known("predicted.possible")
    return mentions(name, "predicted.possible") and all(len(word) == 1 for word in rest)


def is_from_tool(name: str) -> bool:
    return fold(name).replace(" ", "_") in known("predicted.tools")


def subject_of(name: str) -> frozenset[str]:
    """What a prediction says that it predicts: "price" in "xgb_price_pred_2"."""
    rest = role_of(name).stem - known(*MODEL_WORDS)
    return frozenset(word for word in rest if not word[0].isdigit())


def compares_sides(name: str) -> bool:
    """As "Actual - Predicted" and "pred/actual" do."""
    both = mentions(name, "actual.sure") and strength(name, "predicted") >= LIKELY
    return both and (not role_of(name).stem or bool(_OPERATOR.search(name)))


def is_about(name: str) -> bool:
    """As "forecast_horizon" is about a forecast."""
    return len(words(name)) > 1 and words(name)[-1] in known("names.about")


def is_index(name: str) -> bool:
    parts = set(words(name)) - {"number", "no", "num"}
    return bool(_UNNAMED.fullmatch(name)) or (bool(parts) and parts <= known("keys.index"))


def is_id(name: str) -> bool:
    parts = words(name)
    return bool(parts) and not known("keys.id").isdisjoint((parts[0], parts[-1]))


def is_code(name: str) -> bool:
    """Whether numbers under this name stand for things, and measure nothing."""
    parts = words(name)
    if not parts or counts_time(name):
        return False
    ends_as_code = parts[-1] in known("keys.code") and not is_cyclical(name)
    return is_id(name) or ends_as_code or (len(parts) == 1 and parts[0] in known("keys.group"))


def names_a_moment(name: str) -> bool:
    """As "order_date" and "timestamp_ms" do, and "day_sales" and "wait_time" do not."""
    parts = [word for word in words(name) if word not in known("time.scales", "time.counter")]
    if parts[-1:] == ["time"] and mentions(name, "time.durations"):
        return False
    return (bool(parts) and parts[-1] in known("time.date")) or is_named(name, "columns.cutoff")


def is_cyclical(name: str) -> bool:
    return mentions(name, "time.cyclical")


def counts_time(name: str) -> bool:
    parts = set(words(name)) - known("time.counter")
    # A capital T is a temperature more often than a time.
    return bool(parts) and parts <= known("time.count") and name != "T"
