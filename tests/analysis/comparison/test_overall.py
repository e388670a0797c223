import numpy as np
import pytest

from residlab import metrics
from residlab.analysis.comparison.compared_rows import ComparedRows
from residlab.analysis.comparison.overall import compare_metrics
from residlab.table import Predictions
from tests.comparisons import compare, world


def changes(rng, rows, paired):
    def test_set():
        best = rng.uniform(20, 40, rows)
        return best, best + rng.normal(0, 3, rows)

    first = test_set()
    old, new = (
        Predictions(actual, best + rng.normal(shift, error, rows))
        for (best, actual), shift, error in ((first, 0, 1), (first if paired else test_set(), 1, 2))
    )
    return compare_metrics(ComparedRows(old, new, paired), 0.015)[0]


@pytest.mark.parametrize("paired", [True, False])
def test_each_interval_holds_the_true_change_95_times_in_100(paired):
    rng = np.random.default_rng(0)
    whole = changes(rng, 400_000, paired)
    names, truth = [m.name for m in whole], np.array([m.change for m in whole])
    ends = np.array([[(m.low, m.high) for m in changes(rng, 400, paired)] for _ in range(400)])
    covered = ((ends[..., 0] <= truth) & (truth <= ends[..., 1])).mean(axis=0)
    assert dict(zip(names, covered, strict=True)) == pytest.approx(
        dict.fromkeys(names, 0.95), abs=0.035
    )


def test_values_are_those_of_the_shared_rows():
    old, new = world(300).retrained()
    change = compare(old[:250], new[::-1])
    for name in ("mae", "rmse", "medae", "r2", "rae", "mape"):
        before, after = (
            getattr(metrics, name)(t.actual[:250], t.predicted[:250]) for t in (old, new)
        )
        found = change.metric(name)
        assert (found.old, found.new, found.change) == pytest.approx(
            (before, after, after - before)
        )


def test_an_undefined_metric_has_no_change():
    old, new = (t.assign(actual=t.actual - 50) for t in world(100).retrained())
    mape = compare(old, new).metric("mape")
    assert (mape.old, mape.new, mape.change, mape.low) == (None,) * 4


def test_a_sure_but_tiny_rise_is_below_the_floor():
    old = world().model()
    change = compare(old, old.assign(predicted=old.actual - 1.01 * (old.actual - old.predicted)))
    assert change.metric("rmse").low > 0
    assert (change.verdict, change.metric("rmse").slight) == ("same", True)


def test_arithmetic_noise_on_exact_predictions_is_no_change():
    old = world(200).model().eval("predicted = actual")
    assert compare(old, old.assign(predicted=np.nextafter(old.actual, 0))).verdict == "same"


def test_too_few_rows_are_not_tested():
    w = world(4)
    assert not compare(w.model(), w.model(50)).tested
