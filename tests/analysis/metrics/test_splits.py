import numpy as np
import pandas as pd
import pytest

from residlab import diagnose
from tests.analysis.results import codes, frame_of, read


def parts(rng, column, **sds):
    label = rng.choice(list(sds), 3_000)
    predicted = rng.uniform(40, 80, 3_000)
    return frame_of(rng.normal(predicted, pd.Series(label).map(sds)), predicted, **{column: label})


@pytest.mark.parametrize(
    ("labels", "judged"), [(["train", "val", "test"], "test"), (["train", "val"], "val")]
)
def test_the_held_out_rows_give_the_verdict_and_each_split_its_scores(rng, labels, judged):
    frame = parts(rng, "split", **dict(zip(labels, [0.2, 2, 3], strict=False)))
    (model,) = diagnose(frame).to_dict()["models"]
    residuals = dict(list((frame.actual - frame.predicted).groupby(frame.split)))
    assert model["findings"] == []
    assert model["metrics"]["mae"] == pytest.approx(residuals[judged].abs().mean())
    assert {part["label"]: (part["rows"], part["bias"]) for part in model["splits"]} == {
        label: (len(each), pytest.approx(each.mean())) for label, each in residuals.items()
    }
    (notice,) = model["notices"]
    gap = residuals[judged].abs().mean() / residuals["train"].abs().mean()
    assert (notice["code"], notice["value"]) == ("overfit", pytest.approx(gap))


def test_a_slight_gap_is_no_overfitting(rng):
    assert not read(parts(rng, "split", train=1, test=1.1)).notices


def test_outliers_keep_their_rows_in_the_whole_file(rng):
    frame = parts(rng, "split", train=1, test=1)
    wild = [frame.index[frame.split == label][50] for label in ("test", "train")]
    frame.loc[wild, "actual"] += 30
    assert [finding.rows for finding in read(frame).findings] == [(wild[0] + 1,)]


@pytest.mark.parametrize("odd", [0.3, 1, 2.5])
def test_a_fold_unlike_the_others_is_pointed_out(rng, odd):
    result = read(parts(rng, "fold", Fold1=1, Fold2=1, Fold3=odd, Fold4=1, Fold5=1))
    assert (len(result.folds.table), result.findings) == (5, ())
    expected = [] if odd == 1 else [("odd_fold", pytest.approx(odd, rel=0.12))]
    assert [(n.code, n.value) for n in result.notices if n.code != "concentrated"] == expected


def test_small_folds_with_long_tails_are_not_odd(rng):
    def table():
        predicted = rng.uniform(40, 80, 200)
        return frame_of(predicted + rng.standard_t(3, 200), predicted, fold=np.arange(200) % 10)

    assert sum("odd_fold" in codes(read(table())) for _ in range(30)) <= 1
