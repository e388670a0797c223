from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from residlab.errors import InputError
from tests.reading.tables import ACTUAL, PREDICTED, SHOPS, assert_same_numbers, feature, texts
from tests.tables import read_table

DAYS = pd.date_range("2024-01-01", periods=60)
FRAME = pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTED, "shop": SHOPS, "day": DAYS})


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(str),
        lambda frame: frame.astype("category"),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.set_index(["shop", "day"]),
        lambda frame: frame.assign(day=DAYS.tz_localize("Asia/Tokyo")),
        lambda frame: frame.assign(day=DAYS.to_period("D")),
        lambda frame: frame.assign(day=DAYS.date),
        lambda frame: frame.assign(actual=[Decimal(str(value)) for value in ACTUAL]),
        lambda frame: frame.assign(predicted=list(PREDICTED[:, None])),
        lambda frame: frame.to_dict("list"),
        pl.from_pandas,
        lambda frame: (
            pl.from_pandas(frame).lazy().with_columns(pl.col("shop").cast(pl.Categorical))
        ),
        lambda frame: pl.from_pandas(frame.assign(day=DAYS.tz_localize("Asia/Tokyo"))),
        pa.Table.from_pandas,
    ],
)
def test_tables_in_memory(convert):
    table = read_table(convert(FRAME))
    assert_same_numbers(table)
    assert texts(feature(table, "shop")) == SHOPS
    assert texts(feature(table, "day"))[1] == "2024-01-02"


def test_the_frame_is_neither_changed_nor_copied():
    frame = FRAME.assign(
        x=np.inf, flag=pd.array([True, None, False] * 20), n=pd.array([1, None] * 30)
    )
    before = frame.copy()
    table = read_table(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert np.shares_memory(table.models[0].actual, frame["actual"].to_numpy())
    assert texts(feature(table, "flag"))[:3] == ["True", "", "False"]
    assert texts(feature(table, "n"))[:2] == ["1", ""]


def test_an_index_serves_as_date_or_id():
    assert feature(read_table(FRAME.set_index(DAYS)), "date").kind == "date"
    assert texts(read_table(FRAME[::-1]).ids)[0] == "59"
    assert read_table(FRAME).ids is None


@pytest.mark.parametrize(
    "convert",
    [list, tuple, pd.Series, pl.Series, pa.array, np.ma.array, pd.DataFrame, lambda x: x[:, None]],
)
def test_arrays(convert):
    assert_same_numbers(read_table(actual=convert(ACTUAL), predicted=convert(PREDICTED)))


def test_small_integers_and_masks_become_floats():
    table = read_table(actual=np.uint8([1, 2]), predicted=np.ma.array([200, 5], mask=[0, 1]))
    (model,) = table.models
    np.testing.assert_array_equal(model.actual - model.predicted, [-199, np.nan])


def test_several_models_and_several_outputs():
    table = read_table(actual=ACTUAL, predicted={"old": PREDICTED, "new": ACTUAL})
    assert [model.name for model in table.models] == ["old", "new"]
    truth = pd.DataFrame({"heat": ACTUAL, "power": -ACTUAL})
    for guess in (truth.to_numpy(), truth[["power", "heat"]]):
        models = read_table(actual=truth, predicted=guess).models
        assert [(m.actual_name, (m.actual == m.predicted).all()) for m in models] == [
            ("heat", True),
            ("power", True),
        ]


def test_features_and_arrays_beside_a_frame():
    table = read_table(actual=ACTUAL, predicted=PREDICTED, features=np.ones((60, 2)))
    assert [column.name for column in table.features] == ["x0", "x1"]
    assert_same_numbers(read_table(FRAME.drop(columns="predicted"), predicted=PREDICTED))


def test_features_that_hold_the_target_do_not_repeat_it():
    table = read_table(actual=FRAME["actual"], predicted=FRAME["predicted"], features=FRAME)
    assert [column.name for column in table.features] == ["shop", "day"]


def test_values_given_as_arrays_are_all_data():
    assert len(read_table(actual=[1, 2, 3, 4, 10], predicted=[1, 2, 3, 4, 10])) == 5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"actual": FRAME["actual"][::-1], "predicted": FRAME["predicted"]},
            "indexes of actual and predicted",
        ),
        ({"actual": FRAME["actual"], "predicted": PREDICTED, "features": FRAME[::-1]}, "indexes"),
        ({"actual": ACTUAL, "predicted": PREDICTED[1:]}, "60 in actual, 59 in predicted"),
        ({"actual": np.ones((60, 2)), "predicted": PREDICTED}, "2 columns"),
        ({"actual": np.ones((4, 2, 2)), "predicted": np.ones((4, 2, 2))}, "dense array"),
        ({"actual": [], "predicted": []}, "empty"),
        ({"actual": ACTUAL}, "both"),
        ({"source": ACTUAL}, "not a table"),
        ({"source": FRAME[:0]}, "no rows"),
        ({"source": FRAME, "actual": "day"}, "must hold numbers"),
    ],
)
def test_arrays_that_cannot_be_paired_safely_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        read_table(**given)


def test_numbers_declared_as_categories_stay_groups():
    table = read_table(FRAME.assign(grade=pd.Categorical([1, 2, 3] * 20)))
    assert feature(table, "grade").labels == ["1", "2", "3"]


def test_intervals_and_wide_integers():
    cut = pd.cut(ACTUAL, [0, 1500, 9000])
    table = read_table(FRAME.assign(band=cut, span=pd.IntervalIndex(cut)))
    assert set(feature(table, "band").labels) == set(feature(table, "span").labels)
    assert "(0, 1500]" in feature(table, "band").labels
    wide = pl.from_pandas(FRAME).with_columns(pl.col("actual").cast(pl.Int128), n=pl.lit(2**99))
    assert read_table(wide).models[0].actual.tolist() == ACTUAL.astype(int).tolist()


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_extreme_values_raise_no_warning(read, scale):
    data = pd.DataFrame({"price": ACTUAL, "prediction": PREDICTED, "error": ACTUAL - PREDICTED})
    data *= scale
    data.loc[[7, 59], "prediction"] = 1e308, -1e308
    (model,) = read(data.to_csv(index=False)).models
    np.testing.assert_allclose(model.predicted, data.prediction, rtol=1e-14)


def test_a_frame_has_no_totals():
    totals = pd.DataFrame({"actual": [ACTUAL.sum()], "predicted": PREDICTED.sum(), "shop": "Total"})
    assert len(read_table(pd.concat([FRAME.drop(columns="day"), totals]))) == 61
