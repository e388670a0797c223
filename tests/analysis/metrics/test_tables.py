import numpy as np
import pandas as pd
import pytest
from scipy import stats

from residlab import diagnose
from tests.analysis.results import frame_of, read


@pytest.fixture
def frame(rng):
    predicted = rng.uniform(40, 80, 1_000)
    return frame_of(
        rng.normal(predicted, 3),
        predicted,
        shop=rng.choice([f"shop {i}" for i in range(80)], 1_000),
        zone=rng.choice(["A", "B", None], 1_000),
        size=np.where(rng.random(1_000) < 0.1, np.nan, rng.lognormal(size=1_000)),
        date=pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 200, 1_000), "D"),
    )


def test_every_group_has_the_scores_that_pandas_gives(frame):
    table = diagnose(frame, by="shop").slices.set_index("label").sort_index()
    groups = frame.assign(miss=frame.actual - frame.predicted).groupby("shop")
    expected = {
        "rows": groups.size(),
        "mae": groups.miss.agg(lambda miss: miss.abs().mean()),
        "rmse": groups.miss.agg(lambda miss: (miss**2).mean() ** 0.5),
        "bias": groups.miss.mean(),
        "ratio": groups.actual.sum() / groups.predicted.sum(),
        "bias_high": groups.miss.mean() + stats.t.ppf(0.975, groups.size() - 1) * groups.miss.sem(),
    }
    for name, values in expected.items():
        assert table[name].to_dict() == pytest.approx(values.to_dict()), name


@pytest.mark.parametrize(("column", "parts"), [("zone", 3), ("size", 6), ("date", 5)])
def test_the_parts_hold_every_row_once_missing_values_too(frame, column, parts):
    report = diagnose(frame, by=column)
    table = report.slices
    assert (table.label.nunique(), table.rows.sum()) == (parts, 1_000)
    assert table.mae @ table.rows / 1_000 == pytest.approx(report.metrics.mae.iloc[0])
    assert [part["label"] for part in report.to_dict()["models"][0]["slices"]] == list(table.label)


def test_a_split_leaves_only_held_out_rows_in_the_table(frame):
    frame["split"] = np.where(frame.index < 700, "train", "test")
    assert diagnose(frame, by=["zone", "size"]).slices.groupby("column").rows.sum().eq(300).all()


def test_a_groups_interval_allows_for_shared_days(rng):
    held = []
    for _ in range(25):
        day, predicted = np.arange(60).repeat(30), rng.uniform(40, 80, 1_800)
        frame = frame_of(
            rng.normal(predicted + 0.5 * rng.normal(size=60)[day]),
            predicted,
            date=pd.Timestamp("2026-01-01") + pd.to_timedelta(day, "D"),
            zone=rng.choice(list("AB"), 1_800),
        )
        for table in read(frame, by=["zone", "date"]).slices:
            held.append(np.mean((table.bias.low < 0) & (table.bias.high > 0)))
    assert min(np.mean(held[::2]), np.mean(held[1::2])) > 0.85
