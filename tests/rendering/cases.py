"""Simulated tables that each hold one kind of finding, and a way to diagnose them."""

import html
import re
from functools import cache

import numpy as np
import pandas as pd

from residlab import pipeline
from residlab.options import Options

ROWS = 1500
HOSTILE = "</style><img src=x onerror=alert(1)> \"a\" 'b' \\ {{ 7 }} $x^$ @me \x1b[31m\u202e区"


def diagnose(frame, actual=None, predicted=None, baseline=None, **options):
    return pipeline.examine(
        frame, baseline, Options.of(actual=actual, predicted=predicted, **options)
    )


def model_of(actual, predicted):
    return diagnose(pd.DataFrame({"actual": actual, "predicted": predicted})).models[0]


def words(page):
    """What a reader would see of some HTML, with every fold open."""
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", page)).split())


def healthy(rows=ROWS, seed=0):
    rng = np.random.default_rng(seed)
    predicted = rng.uniform(20, 80, rows)
    hours = rng.integers(0, 24 * 300, rows)
    return pd.DataFrame(
        {
            "actual": predicted + rng.normal(size=rows),
            "predicted": predicted,
            "zone": rng.choice(list("ABCDE"), rows),
            "sky": rng.choice(["dry", "rain"], rows),
            "age": rng.integers(18, 95, rows),
            "floor": rng.integers(0, 6, rows),
            "income": np.where(rng.random(rows) < 0.15, np.nan, rng.normal(50, 9, rows)),
            "date": pd.Timestamp("2026-01-01") + pd.to_timedelta(hours, unit="h"),
        }
    )


def _days(df):
    return (df.date - df.date.min()).dt.days


def _noise(df):
    return df.actual - df.predicted


# What is added to the actual, the pattern that it makes, and words that locate it.
FLAWS = {
    "u": (lambda df: ((df.predicted - 50) / 14) ** 2 - 1.5, "curve", "U-shaped"),
    "arch": (lambda df: 1.5 - ((df.age - 56) / 18) ** 2, "curve", "arch along age"),
    "wave": (lambda df: 2 * np.sin(df.predicted / 4), "curve", "along the prediction"),
    "log": (lambda df: _noise(df) * (df.predicted / 12 - 1), "fan", "grow with"),
    "shrinks": (lambda df: _noise(df) * (80 - df.predicted) / 15, "fan", "shrink"),
    "offset": (lambda df: 2, "drift", "too low across the board"),
    "tilt": (lambda df: (df.predicted - 50) / 10, "drift", "vary too little"),
    "slope": (lambda df: (df.income.fillna(50) - 50) / 6, "drift", "tilt with income"),
    "group": (lambda df: 3 * (df.zone == "C"), "drift", "too low where zone is C"),
    "number": (lambda df: -3 * (df.floor == 3), "drift", "too high where floor is 3"),
    "groups": (lambda df: 3 * (df.zone == "C") - 3 * (df.zone == "A"), "drift", "where it is A"),
    "range": (lambda df: 4 * (df.age >= 75), "drift", "age is 75 or more"),
    "band": (lambda df: 5 * df.predicted.between(40, 50), "drift", "prediction is between"),
    "pair": (lambda df: 5 * ((df.zone == "C") & (df.sky == "rain")), "drift", "sky is rain"),
    "missing": (lambda df: 3 * df.income.isna(), "drift", "income is missing"),
    "since": (lambda df: 4 * (df.date >= "2026-08-04"), "drift", "since 2026-08-04"),
    "trend": (lambda df: _days(df) / 50 - 3, "drift", "drift over time"),
    "wander": (lambda df: 2 * np.sin(_days(df) / 25), "drift", "wander over time"),
    "weekday": (lambda df: 3 * (df.date.dt.day_of_week == 6), "drift", "on Sundays"),
    "hour": (lambda df: 5 * (df.date.dt.hour == 8), "drift", "08:00 and 08:59"),
    "sentinel": (lambda df: (-9999 - df.actual) * (df.index % 400 == 7), "outliers", "−9999"),
    "decimal": (lambda df: 9 * df.actual * (df.index % 400 == 7), "outliers", "10 times too large"),
    "decimals": (lambda df: 9 * df.actual * (df.index % 70 == 7), "outliers", "and 17 more"),
}


def flawed(name):
    frame = healthy()
    frame["actual"] = (frame.actual + FLAWS[name][0](frame)).round(6)
    return frame


@cache
def diagnosis_of(name):
    return diagnose(flawed(name))


def found_in(*names):
    frame = healthy()
    frame["actual"] += sum(FLAWS[name][0](frame) for name in names)
    return frame, diagnose(frame).models[0]


def backtest(series=6, windows=8, season=0.0):
    """Monthly random walks of many sizes, six months a window. The last series is halved."""
    rng, parts = np.random.default_rng(0), []
    months = pd.date_range("2015-01-01", periods=1 + 6 * windows, freq="MS")
    for number in range(series):
        level = 100 + rng.normal(size=len(months)).cumsum()
        actual = (level + season * np.sin(months.month.to_numpy() * np.pi / 6)) * 3**number
        cutoffs = np.arange(len(months) - 1) // 6 * 6
        forecast = (level[1:] + rng.normal(0, 0.7, len(cutoffs))) * 3**number
        columns = {"unique_id": f"shop {number}", "ds": months[1:], "cutoff": months[cutoffs]}
        parts.append(pd.DataFrame(columns | {"y": actual[1:], "Model": forecast}))
    parts[-1]["Model"] /= 2 if series > 1 and not season else 1
    return pd.concat(parts, ignore_index=True)


def claims(rows=20_000):
    """Mostly zeros, and twice as many as predicted among the young."""
    rng = np.random.default_rng(0)
    age, predicted = rng.integers(18, 80, rows), rng.lognormal(-2.3, 0.5, rows)
    actual = rng.poisson(predicted * np.where(age < 26, 2, 1))
    return pd.DataFrame({"age": age, "actual": actual, "predicted": predicted})


def with_bounds(half_width, **others):
    """An interval that claims 80%, which takes a half-width of 1.28."""
    frame = healthy(3000).assign(**others)
    return frame.assign(
        lower_80=frame.predicted - half_width, upper_80=frame.predicted + half_width
    )
