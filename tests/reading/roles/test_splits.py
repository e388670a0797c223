import numpy as np
import pytest

from residlab.errors import InputError
from tests.reading.tables import frame, names, texts
from tests.tables import read_table


@pytest.mark.parametrize(
    ("name", "cells", "held_out", "training"),
    [
        ("split", ["train", "val", "test"], [0, 0, 1], [1, 0, 0]),
        ("anything", ["Training set", "Hold-out"], [0, 1], [1, 0]),
        ("set", ["TRAIN", "valid", None], [0, 1, 0], [1, 0, 0]),
        ("sample", ["in-sample", "out of sample"], [0, 1], [1, 0]),
        ("split", ["train", "gap", "test"], [0, 0, 1], [1, 0, 0]),
        ("is_test", [False, True], [0, 1], [1, 0]),
        ("isTrain", [1, 0], [0, 1], [1, 0]),
        ("subset", ["validation", "test"], [0, 1], None),
        ("split", ["test"], None, None),
        ("split", ["train", "Training"], None, None),
    ],
)
def test_usual_spellings(name, cells, held_out, training):
    table = read_table(frame(**{name: cells}))
    assert (table.roles.split.name, table.features) == (name, ())
    for mask, wanted in (table.held_out, held_out), (table.training, training):
        assert (mask if mask is None else mask[: len(cells)].tolist()) == wanted


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("mode", ["train", "bus"]),
        ("mode", ["train"]),
        ("group", ["test", "control"]),
        ("environment", ["dev", "test"]),
        ("is_valid", [True, False]),
        ("train", [0, 1]),
        ("test_score", [0, 1]),
        ("fold_change", [1, 2, 3]),
        ("split", [0.5, 2]),
    ],
)
def test_innocent_columns_stay_features(name, cells):
    table = read_table(frame(**{name: cells}))
    assert (table.roles.split, table.roles.fold, names(table.features)) == (None, None, [name])


def test_test_rows_without_actuals_leave_the_verdict_to_validation():
    data = frame(split=["train", "val", "test"])
    data.loc[data.split == "test", "actual"] = np.nan
    assert read_table(data).held_out[:3].tolist() == [False, True, False]


def test_a_named_split_needs_one_label_that_is_known():
    table = read_table(frame(era=["train", "later"]), split="era")
    assert table.held_out[:2].tolist() == [False, True]
    with pytest.raises(InputError, match="'A', 'B'"):
        read_table(frame(era=["A", "B"]), split="era")


@pytest.mark.parametrize(
    ("name", "cells"), [("fold", [0, 1]), ("CV Fold", [1, 2, 3]), ("id", ["Fold1", "Fold2"])]
)
def test_folds(name, cells):
    table = read_table(frame(**{name: cells}))
    assert texts(table.roles.fold)[:2] == [str(cell) for cell in cells[:2]]
    assert (table.features, table.held_out) == ((), None)


def test_by_keeps_each_column_as_a_feature_or_role():
    data = frame(id=range(60), shop=["a", "b"], split=["train", "test"], pred_std=[1.0, 2.0])
    table = read_table(data, by=["split", "ID", "shop", "pred_std"])
    assert table.by == (table.roles.split, *table.features)
    assert texts(table.by[1])[:2] == ["0", "1"]
    with pytest.raises(InputError, match="no column 'horizon'"):
        read_table(data, by="horizon")
