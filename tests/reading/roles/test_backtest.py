import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from residlab.errors import InputError
from tests.reading.tables import feature, frame, names, texts
from tests.tables import read_table

DAYS = pd.date_range("2024-01-01", periods=40)


def history(times=DAYS):
    values = np.random.default_rng(0).normal(size=(2, len(times))).cumsum(axis=1) + 50
    index = pd.MultiIndex.from_product([["S1", "S2"], times], names=["unique_id", "ds"])
    return pd.DataFrame({"y": values.ravel()}, index).reset_index()


def backtest(times=DAYS, step=2):
    """With the right horizons, from 1 to 5."""
    past = history(times).y.to_numpy().reshape(2, -1)
    rows = [
        (f"S{s + 1}", times[at + h], times[at], past[s, at + h], past[s, at], h)
        for s in range(2)
        for at in range(10, len(times) - 5, step)
        for h in range(1, 6)
    ]
    made = pd.DataFrame(rows, columns=["unique_id", "ds", "cutoff", "y", "Mine", "h"])
    return made, made.pop("h")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    freq=st.sampled_from(["D", "B", "h", "15min", "W", "MS", "ME", "QS", "QE", "YS", "YE", 1, 5]),
    start=st.integers(0, 800),
    step=st.integers(1, 7),
)
def test_horizon_and_cutoff_each_follow_from_the_other(freq, start, step):
    if isinstance(freq, int):
        times = pd.Index(range(start, start + 40 * freq, freq))
    else:
        times = pd.date_range(DAYS[0] + pd.Timedelta(days=start), periods=40, freq=freq)
    made, horizons = backtest(times, step)
    kept = np.arange(len(made)) % 11 > 0
    roles = read_table(made[kept].reset_index(drop=True)).roles
    assert roles.horizon.values.tolist() == horizons[kept].tolist()
    derived = read_table(made.drop(columns="cutoff").assign(horizon=horizons)).roles.cutoff
    assert derived.values[kept].tolist() == roles.cutoff.values.tolist()


def test_nixtla():
    table = read_table(backtest()[0].assign(price=3.5 + np.arange(130) % 7), by="horizon")
    roles = table.roles
    assert (names(table.models), table.ids, table.by) == (["Mine"], None, (roles.horizon,))
    assert table.features == (roles.series, roles.time, feature(table, "price"), roles.horizon)
    assert (texts(roles.series)[0], texts(roles.cutoff)[0]) == ("S1", "2024-01-11")


def test_trading_days_are_counted_in_turn():
    made, horizons = backtest(pd.bdate_range("2024-01-01", periods=42).delete([15, 28]))
    assert read_table(made).roles.horizon.values.tolist() == horizons.tolist()


def test_prophet_s_cutoffs_may_fall_between_the_times():
    made, horizons = backtest(pd.date_range("2020-01-01", periods=40, freq="MS"))
    made = made[made.unique_id == "S1"].drop(columns="unique_id").rename(columns={"Mine": "yhat"})
    roles = read_table(made.assign(cutoff=made.cutoff + pd.Timedelta(days=12))).roles
    assert (roles.series, roles.horizon.values.tolist()) == (None, horizons[:65].tolist())


@pytest.mark.parametrize(
    "spell", [lambda h: h - 1, lambda h: pd.to_timedelta(h, "D"), lambda h: "t+" + h.astype(str)]
)
def test_a_horizon_counts_from_one_however_it_is_written(spell):
    made, horizons = backtest()
    table = read_table(made.drop(columns="cutoff").assign(horizon=spell(horizons)))
    assert table.roles.horizon.values.tolist() == horizons.tolist()


def test_autogluon_forecasts_from_the_end_of_each_series():
    past = history().set_axis(["item_id", "timestamp", "target"], axis=1)
    made = past[past.timestamp > DAYS[-4]].rename(columns={"target": "mean"})
    made = made.assign(**{"0.1": made["mean"] - 1, "0.9": made["mean"] + 1})
    table = read_table(made.set_index(["item_id", "timestamp"]), actuals=past)
    assert table.roles.horizon.values.tolist() == [1, 2, 3] * 2
    assert (table.roles.series.name, len(table.models[0].quantiles)) == ("item_id", 2)


def test_fable_stacks_models_and_numbers_its_windows():
    quarters = pd.period_range("2001Q1", periods=40, freq="Q").strftime("%Y Q%q")
    made, horizons = backtest(quarters)
    made = made.set_axis(["Region", "Quarter", ".id", "Trips", ".mean"], axis=1)
    made = made.assign(**{".id": pd.factorize(made[".id"])[0] + 1, "Trips": "N(50, 2)"})
    both = pd.concat([made.assign(**{".model": name}) for name in ("ets", "arima")])
    past = history(quarters).set_axis(["Region", "Quarter", "Trips"], axis=1)
    table = read_table(both.reset_index(drop=True), actuals=past)
    assert (names(table.models), names(table.features)) == (
        ["ets", "arima"],
        ["Region", "Quarter", "horizon"],
    )
    assert table.roles.horizon.values.tolist() == horizons.tolist()
    assert len(table.models[1].history.actual) == 80


def test_flags_name_unusual_columns():
    made, horizons = backtest(pd.RangeIndex(40))
    made = made.set_axis(["who", "when", "known", "actual", "predicted"], axis=1)
    made["who"] = made.who.str[1:].astype(int)
    roles = read_table(made, series="who", time="when", cutoff="known").roles
    assert (roles.series.labels, roles.time.counts_time) == (["1", "2"], True)
    assert roles.horizon.values.tolist() == horizons.tolist()
    with pytest.raises(InputError, match="Name it with time="):
        read_table(made, series="who")


@pytest.mark.parametrize(
    "columns",
    [
        {"store": list("abc"), "date": DAYS[:20].repeat(3)},
        {"item_id": range(20), "timestamp": pd.date_range("2024-01-01", periods=60)},
        {"h": range(24), "date": pd.date_range("2024-01-01", periods=60, freq="h")},
        {"lead": [3, 1, 7], "year": range(1960, 2020), "cutoff": [5]},
        {"origin": ["JFK", "LGA"], "birth_date": DAYS[::-1], "date": DAYS},
    ],
    ids=lambda columns: ",".join(columns),
)
def test_an_ordinary_table_has_only_a_time(columns):
    table = read_table(frame(**columns))
    assert not table.roles.is_backtest
    assert names(table.features) == list(columns)
    assert table.roles.time.name in ("date", "timestamp", "year")
    assert table.roles.time in table.features


def test_many_forecasts_join_one_actual_and_keep_the_history():
    made, past = backtest()[0], history()
    others = past[:5].assign(unique_id="S9")
    table = read_table(made.drop(columns="y")[::-1], actuals=pd.concat([others, past]))
    (model,) = table.models
    assert model.actual.tolist() == made.y[::-1].tolist()
    assert [table.roles.series.labels[s] for s in model.history.series] == past.unique_id.tolist()
    assert model.history.actual.tolist() == past.y.tolist()
    assert model.history.time.tolist() == [moment.timestamp() for moment in past.ds]
