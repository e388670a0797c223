import numpy as np
import pandas as pd
import pytest

from tests.reading.tables import ACTUAL, PREDICTED, SHOPS, frame, names, notes, texts
from tests.tables import read_table


def stacked(data, name="model"):
    parts = [
        data.assign(**{name: label, "predicted": data.predicted + depth, "depth": depth})
        for label, depth in (("ridge", 1), ("forest", 2))
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("name", ["model", "Method", ".config", "model_name"])
def test_models_are_set_side_by_side(name):
    table = read_table(stacked(frame(id=range(60), shop=SHOPS), name))
    ridge, forest = table.models
    assert (names(table.models), len(table), table.ids.name) == (["ridge", "forest"], 60, "id")
    np.testing.assert_array_equal([ridge.actual, forest.predicted], [ACTUAL, PREDICTED + 2])
    assert forest.positions.tolist() == list(range(60, 120))
    assert (names(table.features), texts(table.features[0])) == (["shop"], SHOPS)
    assert notes(table)["left_out"] == {"kind": "varying", "columns": ["depth"]}


@pytest.mark.parametrize("seed", range(5))
def test_cases_meet_in_any_order_and_some_may_be_absent(seed):
    data = stacked(frame(id=range(60)).assign(actual=np.round(ACTUAL / 600)))
    data = data.sample(112, random_state=seed).reset_index(drop=True)
    table = read_table(data)
    for model in table.models:
        has = model.positions >= 0
        own = data.iloc[model.positions[has]]
        assert (set(own.model), len(own)) == ({model.name}, (data.model == model.name).sum())
        assert own.id.tolist() == table.ids.values[has].tolist()
        assert np.isnan(model.predicted[~has]).all()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "draw",
    [lambda r: r.normal(size=600), lambda r: r.integers(1, 6, 600), lambda r: r.poisson(0.05, 600)],
)
def test_models_of_car_are_a_group(draw, seed):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2024-01-01", periods=200).repeat(3)
    data = {"actual": draw(rng), "predicted": draw(rng), "model": list("ABC") * 200, "date": days}
    table = read_table(pd.DataFrame(data))
    assert (len(table.models), names(table.features)) == (1, ["model", "date"])


def test_by_keeps_the_labels_as_groups():
    assert len(read_table(stacked(frame()), by="model")) == 120
