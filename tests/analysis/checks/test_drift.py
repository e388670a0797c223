import numpy as np
import pandas as pd
import pytest

from residlab.teaching.simulate import Simulation
from tests.analysis.results import frame_of, patterns, read


def table(rng, shift, **features):
    model = Simulation(rng, len(shift))
    model.mean, model.features = np.asarray(shift, dtype=float), features
    return model.case().table


def test_a_group_is_named_with_its_exact_rows_and_shift(rng):
    zone = rng.choice(list("ABCD"), 2_000)
    frame = table(rng, 2 * (zone == "C"), zone=zone)
    (drift,) = read(frame).findings
    assert (drift.columns, drift.levels, drift.confidence) == (("zone",), ("C",), "clear")
    assert drift.row_count == (zone == "C").sum()
    assert drift.shift == pytest.approx((frame.actual - frame.predicted)[zone == "C"].mean())


def test_the_groups_that_are_off_are_named_and_not_the_one_that_is_right(rng):
    zone = rng.choice(list("ABC"), 2_000)
    (drift,) = read(table(rng, 2 * (zone != "C"), zone=zone)).findings
    assert set(drift.levels) == {"A", "B"}


@pytest.mark.parametrize("first", [30, 76])
def test_a_step_in_a_column_is_placed_exactly(rng, first):
    age = rng.integers(18, 95, 5_000)
    (drift,) = read(table(rng, 3 * (age >= first), age=age)).findings
    (condition,) = drift.slice.conditions
    assert (condition.along.column, condition.low, condition.high) == ("age", first, None)


def test_a_staircase_is_drift_and_no_curve(rng):
    age = rng.uniform(18, 95, 5_000)
    findings = read(table(rng, 2.0 * (age > 40) + 2 * (age > 70), age=age)).findings
    assert {(f.pattern, f.columns) for f in findings} == {("drift", ("age",))}


def test_a_change_in_time_gives_its_date(rng):
    day = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 120, 3_000), "D")
    (drift,) = read(table(rng, -2 * (day >= "2026-03-04"), day=day)).findings
    assert drift.slice.conditions[0].low == pd.Timestamp("2026-03-04").timestamp()


def test_weekdays_are_searched(rng):
    day = pd.date_range("2026-01-01", periods=700)
    (drift,) = read(table(rng, 2 * (day.day_name() == "Saturday"), day=day)).findings
    assert (drift.slice.conditions[0].along.role, drift.slice.conditions[0].levels) == (
        "weekday",
        ("5",),
    )


def test_missing_values_are_a_group(rng):
    income = np.where(rng.random(1_000) < 0.2, np.nan, rng.normal(size=1_000))
    (drift,) = read(table(rng, 2 * np.isnan(income), income=income)).findings
    assert drift.slice.conditions[0].missing
    assert drift.row_count == np.isnan(income).sum()


def test_where_two_columns_meet_is_one_finding(rng):
    zone, rain = rng.choice(list("ABCD"), 3_000), rng.choice(["dry", "wet"], 3_000)
    inside = (zone == "B") & (rain == "wet")
    (drift,) = read(table(rng, 2 * inside, zone=zone, rain=rain)).findings
    assert (set(drift.levels), drift.row_count) == ({"B", "wet"}, inside.sum())


def test_a_curve_and_a_change_in_time_are_not_taken_for_their_meeting(rng):
    model, year = Simulation(rng, 20_000).curve(0.6), rng.integers(1950, 2026, 20_000)
    model.features["year"] = year
    findings = read(model.drift(1.2, year > 2000).case().table).findings
    assert {(f.pattern, f.columns) for f in findings} == {("curve", ()), ("drift", ("year",))}


def test_the_lean_that_a_fit_takes_to_make_up_for_a_group_is_no_second_finding(rng):
    member = rng.random(3_000) < 0.4
    spend = rng.normal(size=3_000) + 1.5 * member
    actual = 2 * spend + 2.5 * member + rng.normal(size=3_000)
    predicted = np.polyval(np.polyfit(spend, actual, 1), spend)
    frame = pd.DataFrame({"actual": actual, "predicted": predicted, "member": member})
    assert [finding.columns for finding in read(frame).findings] == [("member",)]


def test_row_order_is_searched_when_there_is_no_date(rng):
    (drift,) = read(table(rng, 4 * (np.arange(1_000) >= 700))).findings
    assert (drift.along.role, drift.slice.conditions[0].low, drift.columns) == (
        "row_order",
        701,
        (),
    )


def test_a_step_under_a_trend_model_is_told_by_its_date(rng):
    day = pd.date_range("2026-01-01", periods=400)
    predicted = 500 - 0.5 * np.arange(400)
    actual = rng.normal(predicted + 6 * (day >= "2026-10-01"))
    (drift,) = read(pd.DataFrame({"actual": actual, "predicted": predicted, "day": day})).findings
    (condition,) = drift.slice.conditions
    assert (condition.along.column, condition.high) == ("day", None)
    assert condition.low == pd.Timestamp("2026-10-01").timestamp()


@pytest.mark.parametrize("factor", [0.6, 1.1, 1.25, 3])
@pytest.mark.parametrize("noise", ["a share", "even"])
def test_a_factor_is_told_as_one(rng, factor, noise):
    predicted = rng.lognormal(4, 0.6, 2_000)
    sd = 0.1 * factor * predicted if noise == "a share" else 1
    frame = frame_of(rng.normal(factor * predicted, sd), predicted)
    (drift,) = (finding for finding in read(frame).findings if finding.pattern != "fan")
    assert (drift.shape, drift.factor) == ("factor", pytest.approx(factor, rel=0.015))


def test_an_offset_is_no_factor(rng):
    predicted = rng.lognormal(4, 0.6, 2_000)
    (drift,) = read(frame_of(rng.normal(predicted + 12, 3), predicted)).findings
    assert (drift.shape, drift.factor) == ("offset", None)


@pytest.mark.parametrize("objective", ["mean", "poisson"])
@pytest.mark.parametrize("factor", [2, 0.4])
def test_rare_counts_are_judged_by_their_totals(rng, objective, factor):
    rate, fleet = rng.gamma(4, 0.015, 30_000), rng.choice(["van", "bus", "cab", "car"], 30_000)
    counts = rng.poisson(rate * np.where(fleet == "cab", factor, 1))
    result = read(frame_of(counts, rate, fleet=fleet), objective=objective)
    (drift,) = (finding for finding in result.findings if finding.pattern != "fan")
    totals = counts[fleet == "cab"].sum(), rate[fleet == "cab"].sum()
    assert (drift.levels, drift.confidence) == (("cab",), "clear")
    assert (drift.actual_total, drift.predicted_total) == pytest.approx(totals)
    assert drift.factor == pytest.approx(totals[0] / totals[1])


@pytest.mark.parametrize("rate", [0.01, 0.1, 2])
def test_sound_counts_in_many_groups_show_no_drift(rng, rate):
    def table():
        mean = rate * rng.gamma(3, 1 / 3, 4_000)
        depot = [f"d{i}" for i in rng.zipf(1.5, 4_000) % 60]
        return frame_of(rng.poisson(mean), mean, depot=depot, age=rng.integers(18, 80, 4_000))

    assert sum(bool(read(table(), objective="poisson").findings) for _ in range(12)) <= 1


@pytest.mark.parametrize("step", ["D", "W"])
def test_a_month_that_is_off_each_year_is_named(rng, step):
    day = pd.date_range("2019-01-01", "2024-12-31", freq=step)
    (drift,) = read(table(rng, 2.5 * (day.month == 12), day=day)).findings
    assert (drift.along.role, drift.slice.conditions[0].levels) == ("month", ("12",))


def test_one_bad_december_is_a_period_and_no_season(rng):
    day = pd.date_range("2019-01-01", "2023-10-31")
    inside = (day.month == 12) & (day.year == 2021)
    (drift,) = read(table(rng, 4 * inside, day=day)).findings
    assert (drift.along.role, drift.row_count) == ("date", pytest.approx(31, abs=2))


def test_a_few_years_in_other_units_are_a_closed_range(rng):
    year = np.arange(1980, 2004)
    actual = rng.normal(0.3 * (year - 1975), 0.3) * np.where((year > 1993) & (year < 2000), 9, 1)
    frame = frame_of(actual, np.polyval(np.polyfit(year, actual, 1), year), year=year)
    (where,) = read(frame).findings[0].slice.conditions
    assert (where.low, where.high) == (1994, 1999)


def test_a_change_of_units_with_an_offset_is_no_factor(rng):
    celsius = rng.uniform(40, 80, 2_000)
    (drift,) = read(frame_of(rng.normal(celsius) * 1.8 + 32, celsius)).findings
    assert drift.shape == "tilt"


RARE = {
    "events": lambda rng, size: (rng.random(len(size)) < size / 100, size / 100),
    "counts": lambda rng, size: (rng.poisson(size / 50), size / 50),
    "claims": lambda rng, size: (
        (rng.random(len(size)) < 0.05) * 20 * size * rng.lognormal(-0.72, 1.2, len(size)),
        size,
    ),
}


@pytest.mark.parametrize("kind", RARE)
def test_a_sound_model_of_something_rare_has_no_flaw_in_its_mean(rng, kind):
    tables = (frame_of(*RARE[kind](rng, rng.gamma(2, 0.5, 4_000))).astype(float) for _ in range(30))
    assert sum(bool({"curve", "drift"} & {*patterns(read(each))}) for each in tables) <= 2
