"""What must hold for any input at all."""

import dataclasses
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from residlab import diagnose, metrics
from residlab.analysis.checks.fan import Fan
from residlab.analysis.model import analyse_model
from residlab.table import Column, Model, Roles, Table
from residlab.teaching.simulate import simulate
from tests.analysis.results import frame_of, patterns, read

PATTERNS = ("curve", "fan", "drift", "outliers")


def awkward_numbers(rng, n):
    values = [
        lambda: rng.normal(size=n),
        lambda: np.full(n, 3.0),
        lambda: rng.integers(0, 2, n).astype(float),
        lambda: rng.integers(0, 6, n).astype(float),
        lambda: rng.standard_cauchy(n),
        lambda: rng.lognormal(0, 4, n),
        lambda: (rng.random(n) < 0.05) * rng.exponential(size=n),
        lambda: np.arange(n, dtype=float),
        lambda: np.where(rng.random(n) < 0.1, -9999, rng.normal(size=n)),
    ][rng.integers(9)]()
    return values * rng.choice([1, 1, 1e-12, 1e12]) + rng.choice([0, 0, 1e9])


def awkward_table(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([10, 11, 16, 30, 90, 300]))
    predicted, noise = awkward_numbers(rng, n), awkward_numbers(rng, n)
    features = []
    for i in range(rng.integers(4)):
        kind = rng.choice(["number", "date", "category"])
        missing = rng.random(n) < rng.choice([0, 0, 0.3, 0.95, 1])
        if kind == "category":
            labels = [str(level) for level in range(rng.choice([1, 2, 5, n]))]
            values = np.where(missing, -1, rng.integers(len(labels), size=n))
        else:
            raw = rng.integers(0, 9e6, n) if kind == "date" else awkward_numbers(rng, n)
            labels, values = (), np.where(missing, np.nan, raw)
        features.append(Column(f"c{i}", kind, values, labels))
        if rng.random() < 0.5:
            noise = noise + 5 * noise.std() * (missing | (values > np.sort(values)[n // 2]))
    actual = noise + predicted * rng.choice([0, 1, 1, 1, -2])
    time = next((column for column in features if column.kind == "date"), None)
    model = Model("model", "actual", "predicted", actual, predicted)
    return Table("", (model,), tuple(features), Roles(time=time))


def numbers_in(value):
    if isinstance(value, Fan) and value.shape == "region":  # whose ends have no place
        yield from numbers_in((value.narrowest.y, value.widest.y, value.evidence))
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if field.name != "form":
                yield from numbers_in(getattr(value, field.name))
    elif isinstance(value, tuple | np.ndarray):
        for item in value:
            yield from numbers_in(item)
    elif isinstance(value, float):
        yield value


def check_well_formed(seed):
    table = awkward_table(seed)
    result = analyse_model(table, *table.models)
    told = result.findings, result.notices, result.headroom
    assert all(math.isfinite(number) for number in numbers_in(told))
    assert tuple(check.pattern for check in result.checks) == PATTERNS
    found = {check.pattern for check in result.checks if check.status == "found"}
    assert found == {finding.pattern for finding in result.findings}
    for finding in result.findings:
        assert 0 <= finding.p_value < 0.1
        assert finding.gain is None or 0 <= finding.gain <= 1
        assert set(finding.columns) <= set(result.screened.usable)
        assert 0 < getattr(finding, "row_count", 1) <= len(table)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 2**32))
def test_any_input_gives_a_well_formed_result(seed):
    check_well_formed(seed)


@pytest.mark.parametrize("pattern", ["healthy", *PATTERNS])
@settings(max_examples=5, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), power=st.integers(-30, 30), shift=st.floats(-1e6, 1e6))
def test_units_origin_sign_and_row_order_change_no_verdict(pattern, seed, power, shift):
    rng = np.random.default_rng(seed)
    table = simulate(pattern, rng, 1_500, 2).table.to_numpy()
    moved = (table[rng.permutation(len(table))] + shift) * rng.choice([-1, 1]) * 10.0**power
    before, after = (read(frame_of(*rows.T)).findings for rows in (table, moved))
    assert [f.pattern for f in after] == [f.pattern for f in before]
    assert [f.gain or 0 for f in after] == pytest.approx([f.gain or 0 for f in before], abs=0.02)


def rich_table(rng):
    zone, predicted = rng.choice(list("ABCD"), 600), rng.uniform(20, 80, 600)
    actual = rng.normal(predicted + 9 * (zone == "C"), predicted / 20)
    return frame_of(actual, predicted, lower_80=predicted - 2, upper_80=predicted + 2, zone=zone)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
@pytest.mark.parametrize("objective", ["mean", "gamma", "quantile:0.7"])
def test_extreme_units_change_no_finding(rng, scale, objective):
    frame = rich_table(rng)
    scaled = frame.assign(**frame.drop(columns="zone") * scale)
    one, other = (read(each, by="zone", objective=objective) for each in (frame, scaled))
    assert patterns(other) == patterns(one) != []
    assert other.headroom.gain == pytest.approx(one.headroom.gain, abs=0.01)
    assert other.metrics["rmse"] / scale == pytest.approx(one.metrics["rmse"])
    assert other.slices[0].rmse.value / scale == pytest.approx(one.slices[0].rmse.value)
    assert other.bands[0].score / scale == pytest.approx(one.bands[0].score)


@pytest.mark.parametrize("side", ["actual", "predicted"])
@pytest.mark.parametrize("value", [1e308, -1e308, 3.4e38])
def test_one_enormous_value_is_an_outlier_and_hides_nothing(rng, side, value):
    frame = rich_table(rng)
    frame.loc[6, side] = value
    report = diagnose(frame, by="zone")
    (model,) = json.loads(report.to_json())["models"]
    found = {finding["pattern"]: finding for finding in model["findings"]}
    assert (found["outliers"]["rows"], found["drift"]["levels"]) == ([7], ["C"])
    assert model["metrics"]["rmse"] == pytest.approx(abs(value) / 600**0.5)
    misses = (frame.actual - frame.predicted).abs().groupby(frame.zone).mean()
    assert report.slices.set_index("label").mae.to_dict() == pytest.approx(misses.to_dict())
    rest = frame.drop(6)
    for part in model["slices"]:
        if part["label"] != frame.zone[6]:
            own = rest[rest.zone == part["label"]]
            assert part["rmse"] == pytest.approx(metrics.rmse(own.actual, own.predicted))
    assert "row 7" in report.to_html().lower()
