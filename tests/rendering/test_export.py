import json

import numpy as np
import pandas as pd
import pytest

from residlab import diagnose, load_sample
from residlab.teaching.samples import SAMPLES
from tests.tables import predictions


@pytest.mark.parametrize("name", SAMPLES)
def test_the_contract_holds_in_strict_json(name):
    result = diagnose(load_sample(name), baseline=load_sample(name)).to_dict()
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert (result["schema_version"], result["comparison"]["verdict"]) == (1, "same")
    (model,) = result["models"]
    sample = load_sample(name)
    scored = sample[sample.split == "test"] if "split" in sample else sample
    assert model["rows"] == {"read": len(sample), "used": len(scored)}
    assert {"mae", "rmse", "medae", "r2", "rae", "mape", "bias"} <= set(model["metrics"])
    for finding in model["findings"]:
        assert {"pattern", "confidence", "columns", "levels", "rows", "gain"} <= set(finding)


def test_undefined_metrics_are_null_with_a_reason():
    result = diagnose(actual=[0, 0, 0], predicted=[1, 2, np.nan]).to_dict()
    (model,) = result["models"]
    assert model["rows"] == {"read": 3, "used": 2}
    assert (model["metrics"]["r2"], model["undefined"]["r2"]) == (None, "constant_actual")
    assert "comparison" not in result


def test_dates_are_written_as_dates():
    frame = predictions().assign(date=pd.date_range("2025-01-01", periods=400))
    frame.loc[frame.date >= "2025-10-01", "predicted"] -= 20
    (finding,) = diagnose(frame).to_dict()["models"][0]["findings"]
    (condition,) = finding["conditions"]
    assert (condition["column"], condition["high"]) == ("date", None)
    assert "2025-09-25" < condition["low"] < "2025-10-07"


def test_no_row_values_or_local_paths(tmp_path):
    frame = predictions().assign(email=[f"person{row}@example.com" for row in range(400)])
    frame.loc[6, "predicted"] = 4321.987
    frame["actual"] = frame.actual.astype(str).mask(frame.index == 9, "ask a@example.com")
    frame.to_csv(path := tmp_path / "model.csv", index=False)
    report = diagnose(path, baseline=path)
    assert report.to_dict()["models"][0]["findings"][0]["rows"] == [7]
    for private in (tmp_path.name, "@example.com", "order-6", "4321.987"):
        assert private not in report.to_json()
