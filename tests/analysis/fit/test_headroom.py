import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_predict

from benchmarks.families import autoregression
from tests.analysis.results import frame_of, has_headroom, read

NOTHING = 0.02


def sound(rng, rows, columns=4):
    predicted = rng.uniform(20, 60, rows)
    features = {f"x{i}": rng.normal(size=rows) for i in range(columns)}
    return frame_of(rng.normal(predicted), predicted, **features)


def true_gain(frame, missed):
    residual = frame.actual - frame.predicted
    return 1 - np.sqrt(((residual - missed) ** 2).sum() / (residual**2).sum())


IDLE = {
    "many numbers": lambda rng, df: {f"z{i}": rng.normal(size=len(df)) for i in range(60)},
    "ids": lambda rng, df: {
        "ticket": rng.permutation(len(df)),
        "buyer": [f"b{i}" for i in rng.integers(len(df) // 2, size=len(df))],
    },
    "derived": lambda rng, df: {
        "a": (df.actual - df.predicted).round(2),
        "b": np.log(df.actual),
        "c": (df.actual / df.predicted).round(4),
        "d": pd.qcut(df.actual, 5, labels=list("vwxyz")),
    },
    "rounded actual": lambda rng, df: {"whole": df.actual.round()},
    "derived from the prediction": lambda rng, df: {"low": df.predicted - 2, "p": df.predicted**2},
}


@pytest.mark.parametrize("kind", IDLE)
@pytest.mark.parametrize("rows", [150, 2_000])
def test_a_sound_model_has_none(rng, kind, rows):
    frames = [sound(rng, rows) for _ in range(4)]
    gains = [read(df.assign(**IDLE[kind](rng, df))).headroom.gain for df in frames]
    assert max(gains) < NOTHING


@pytest.mark.parametrize("order", ["in order", "shuffled"])
@pytest.mark.parametrize("per_day", [1, 20])
def test_neighbours_in_time_lend_none(rng, order, per_day):
    gains = []
    for _ in range(5):
        frame, day = sound(rng, 2_000), np.arange(2_000) // per_day
        frame["actual"] += 1.5 * autoregression(rng, day[-1] + 1, 0.85 if per_day == 1 else 0)[day]
        frame["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
        gains.append(
            read(
                frame.sample(frac=1, random_state=0) if order == "shuffled" else frame
            ).headroom.gain
        )
    assert max(gains) < NOTHING


def test_copies_of_rows_lend_none(rng):
    frames = (pd.concat([sound(rng, 400)] * 5).sample(frac=1, random_state=0) for _ in range(4))
    assert max(read(df.reset_index(drop=True)).headroom.gain for df in frames) < NOTHING


MISSED = {
    "product": lambda df: 1.5 * df.x0 * df.x1,
    "chequers": lambda df: 1.2 * np.sign(df.x0) * np.sign(df.x1),
    "many slight slopes": lambda df: 0.15 * df.filter(like="x").sum(axis=1),
    "a bend and a step": lambda df: np.abs(df.x0) * 2 - 1.6 + (df.x1 > 1),
}


@pytest.mark.parametrize("kind", MISSED)
def test_it_comes_close_to_the_truth_and_never_exceeds_it(rng, kind):
    frame = sound(rng, 5_000, 20 if "many" in kind else 4)
    frame["actual"] += (missed := MISSED[kind](frame))
    room, truth = read(frame).headroom, true_gain(frame, missed)
    assert 0.7 * truth < room.gain < truth + 0.03
    assert room.by_findings <= room.gain


def test_it_matches_a_boosted_model_and_names_the_pair(rng):
    frame = sound(rng, 4_000)
    frame["actual"] += 2 * np.sin(2 * frame.x2) * frame.x3
    trees = HistGradientBoostingRegressor(max_iter=60, random_state=0)
    residual = frame.actual - frame.predicted
    peer = true_gain(frame, cross_val_predict(trees, frame.drop(columns="actual"), residual, cv=3))
    room = read(frame).headroom
    assert room.gain > 0.75 * peer
    assert set(room.columns) == {"x2", "x3"}


def test_one_plain_finding_accounts_for_all_of_it(rng):
    frame = sound(rng, 3_000)
    frame["actual"] += 3 * (frame.x1 > 0.5)
    result = read(frame)
    assert result.headroom.by_findings == pytest.approx(result.findings[0].gain, abs=0.005)
    assert not result.headroom.has_rest


def test_a_short_series_with_long_streaks_lends_none(rng):
    def table():
        frame = sound(rng, 150, 0).assign(date=pd.date_range("2020-01-01", periods=150))
        return frame.assign(actual=frame.predicted + autoregression(rng, 150, 0.9))

    assert sum(has_headroom(read(table())) for _ in range(60)) <= 3
