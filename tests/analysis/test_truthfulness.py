"""Every number, line and sentence is true of the table, over the harness's plain families."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeRegressor

from benchmarks.families import FAMILIES
from benchmarks.verdicts import cases
from residlab.rendering.phrases.findings import advice
from residlab.rendering.phrases.verdict import verdict
from tests.analysis.results import frame_of, has_headroom, read

REACHES = (5, 12, 25, 45, 120, 300)  # rows on either side of a place, that may count as near it


def fitted_tables(rng):
    """Models that miss much of a skewed target, so that several flaws overlap."""
    rows = 3_000
    columns = pd.DataFrame({"size": rng.lognormal(0, 0.6, rows), "age": rng.uniform(0, 9, rows)})
    columns["grade"] = rng.integers(1, 6, rows)
    price = 50 * columns["size"] ** 2 * 1.3**columns.grade * rng.lognormal(0, 0.25, rows)
    for name, actual in {"prices": price, "sales": rng.poisson(price / 200)}.items():
        for model in (LinearRegression(), DecisionTreeRegressor(max_depth=2)):
            predicted = cross_val_predict(model, columns, actual, cv=3)
            yield f"{model} of {name}", frame_of(actual, predicted, **columns)
            broken = np.where(columns.grade == 2, predicted / 5, predicted)
            yield f"broken {model} of {name}", frame_of(actual, broken, **columns)


@pytest.fixture(scope="module")
def harness():
    """Each case's name, its rows but for the outliers, and its result."""
    every = cases(1, 1, (100, 1_000))
    simulated = [(f"{name}, {n} rows", case.table) for name, n, case in every if name in FAMILIES]
    found = []
    for name, table in [*simulated, *fitted_tables(np.random.default_rng(1))]:
        result = read(table)
        far = [row - 1 for f in result.findings if f.pattern == "outliers" for row in f.rows]
        found.append((name, table.assign(miss=table.actual - table.predicted).drop(far), result))
    return found


def findings(harness, *wanted):
    found = [
        (name, table, finding)
        for name, table, result in harness
        for finding in result.findings
        if finding.pattern in wanted
    ]
    assert len(found) >= 10
    return found


def values_along(table, along):
    if along.role == "row_order":
        return pd.Series(table.index + 1, table.index)
    values = table[along.column or "predicted"]
    if along.role in ("month", "weekday"):
        return values.dt.month if along.role == "month" else values.dt.day_of_week
    return (values - pd.Timestamp(0)).dt.total_seconds() if along.role == "date" else values


def inside(table, finding):
    """The rows that a reader would pick by the finding's words."""
    picked = pd.Series(True, table.index)
    for where in finding.slice.conditions:
        values = values_along(table, where.along)
        if where.is_range:
            low, high = (-np.inf if where.low is None else where.low), where.high
            picked &= values.between(low, np.inf if high is None else high)
        else:
            labels = values.astype(str).str.lower()
            picked &= labels.isin(map(str.lower, where.levels)) | (values.isna() & where.missing)
    return picked


def test_a_quoted_spread_is_observed(harness):
    for name, table, fan in findings(harness, "fan"):
        if fan.net:
            continue
        if fan.shape == "region":
            observed = sorted(table.miss.groupby(inside(table, fan)).std())
            assert [fan.narrowest.y, fan.widest.y] == pytest.approx(observed, rel=0.01), name
            continue
        for point in (fan.narrowest, fan.widest):
            places = values_along(table, fan.along)
            ordered = np.sort(places.dropna())
            at, steps = ordered.searchsorted(point.x), np.array(REACHES)
            lows, highs = (ordered.take(at + side * steps, mode="clip") for side in (-1, 1))
            sds = [table.miss[places.between(low, high)].std() for low in lows for high in highs]
            assert 0.9 * min(sds) <= point.y <= 1.1 * max(sds), name


def test_a_quoted_shift_is_that_of_the_rows_named(harness):
    for name, table, drift in findings(harness, "drift"):
        rows = table[inside(table, drift)]
        assert drift.shift == pytest.approx(rows.miss.mean(), abs=1e-6 * table.miss.std()), name
        if drift.factor is not None and table.actual.min() >= 0:
            assert drift.factor == pytest.approx(rows.actual.sum() / rows.predicted.sum()), name


def test_the_drawn_trend_follows_the_observed_means(harness):
    for name, table, result in harness:
        trend = result.views.trend
        if trend is None or "sample_weight" in table:
            continue
        off = table.miss - np.interp(table.predicted, trend.x, trend.mean)
        fifths = off.groupby(pd.qcut(table.predicted.rank(method="first"), 5, labels=False))
        leeway = 3.5 * np.maximum(fifths.std(), off.std()) / np.sqrt(fifths.size())
        assert (fifths.mean().abs() <= leeway).all(), name


def test_a_curves_name_matches_its_line(harness):
    for name, table, curve in findings(harness, "curve"):
        ends = values_along(table, curve.along).quantile([0.02, 0.98])
        line = np.interp(np.linspace(*ends, 200), curve.evidence.line_x, curve.evidence.line_y)
        line = (line - line.min()) / np.ptp(line)
        climbs, falls = np.diff(line).clip(0).sum(), -np.diff(line).clip(max=0).sum()
        matches = {
            "rising": line[-1] - line[0] > 0.6,
            "falling": line[0] - line[-1] > 0.6,
            "u": min(line[0], line[-1]) > 0.1 and max(line[0], line[-1]) > 0.8,
            "arch": max(line[0], line[-1]) < 0.9 and min(line[0], line[-1]) < 0.2,
            "s": min(climbs, falls) > 0.1,
            "wave": min(climbs, falls) > 0.1,
        }
        assert matches[curve.shape], name


def test_a_fans_name_matches_its_rows(harness):
    for name, table, fan in findings(harness, "fan"):
        if fan.shape != "region" and not fan.net:
            fifths = pd.qcut(values_along(table, fan.along).rank(method="first"), 5, labels=False)
            first, _, middle, _, last = table.miss.groupby(fifths).std()
            matches = {
                "grows": last > first,
                "shrinks": last < first,
                "pinches": middle < max(first, last),
                "bulges": middle > min(first, last),
            }
            assert matches[fan.shape], name


def test_cards_agree_with_the_bias_and_with_each_other(harness):
    for name, table, result in harness:
        levels = [f for f in result.findings if getattr(f, "shape", "") in ("offset", "factor")]
        assert len(levels) <= 1, name
        for drift in levels:
            assert drift.shift * table.miss.mean() > 0, name
            if drift.factor is not None and table.predicted.min() > 0:
                assert (drift.factor - 1) * drift.shift > 0, name
        places = [
            (f.pattern == "fan", f.along)
            for f in result.findings
            if f.pattern != "outliers" and f not in levels and len(f.slice.conditions) < 2
        ]
        assert len(places) == len(set(places)), name
        if result.headroom:
            gains = [f.gain for f in result.findings if f.pattern in ("curve", "drift")]
            assert max(gains, default=0) <= result.headroom.by_findings <= result.headroom.gain, (
                name
            )


def test_no_advice_gives_a_model_its_own_prediction(harness):
    as_a_feature = re.compile(
        r"(give the model|add|combination of|bend in)[^.:]*\bthe prediction\b", re.I
    )
    for name, _, result in harness:
        for finding in result.findings:
            assert not as_a_feature.search(advice(finding, result)), name


def test_plain_noise_is_said_only_when_there_is_nothing_to_gain(rng, harness):
    columns = rng.normal(size=(4_000, 30))
    predicted = rng.uniform(40, 80, 4_000)
    frame = frame_of(rng.normal(predicted + 0.1 * columns.sum(axis=1)), predicted)
    diffuse = read(frame.join(pd.DataFrame(columns).add_prefix("x")))
    assert (diffuse.findings, diffuse.headroom.is_noteworthy) == ((), True)
    results = [diffuse, *(result for _, _, result in harness)]
    plain = [result for result in results if "plain noise" in verdict(result)]
    assert len(plain) > 20
    assert not any(each.findings or has_headroom(each) for each in plain)


def test_a_tiny_group_that_buys_nothing_stays_out_of_the_verdict(rng):
    predicted, shop = rng.uniform(40, 80, 20_000), rng.choice(["large", "other"], 20_000)
    shop[rng.choice(20_000, 7, replace=False)] = "kiosk"
    result = read(frame_of(rng.normal(predicted + 3.5 * (shop == "kiosk")), predicted, shop=shop))
    assert [finding.levels for finding in result.findings] == [("kiosk",)]
    assert "kiosk" not in verdict(result)
