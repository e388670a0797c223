import json

import numpy as np
import pandas as pd
import pytest

import residlab
from benchmarks import comparison_harness
from residlab.errors import InputError
from tests.comparisons import compare, examine, several, world


def test_a_seeded_slice_of_the_harness():
    results = comparison_harness.run(seed=0, repeats=1, sizes=[1000])
    assert len(results) > 50
    assert results.right.mean() >= 0.96
    assert results[results.deserved == "same"].new_finding.sum() <= 1


def test_models_meet_by_name_and_any_worse_is_worse():
    w = world()
    old, new = several(w, a=0.4, b=1.5, c=0.4), several(w, c=1.5, d=0.4, b=0.4, a=0.4)
    comparison = examine(new, old).comparison
    assert [(c.old.name, c.new.name, c.verdict) for c in comparison.changes] == [
        ("pred_c", "pred_c", "worse"),
        ("pred_b", "pred_b", "better"),
        ("pred_a", "pred_a", "same"),
    ]
    assert (comparison.verdict, comparison.added_models) == ("worse", ("pred_d",))


def test_a_model_that_left_the_file_is_a_loss():
    old = several(world(200), a=0.4, b=0.4)
    comparison = examine(old.drop(columns="pred_b"), old).comparison
    assert (comparison.verdict, comparison.missing_models) == ("worse", ("pred_b",))


def test_a_lone_baseline_stands_against_every_candidate():
    w = world()
    comparison = examine(several(w, a=0.1, b=1), w.model(1)).comparison
    assert [change.verdict for change in comparison.changes] == ["better", "same"]


def test_models_without_a_counterpart_are_refused():
    w = world(50)
    with pytest.raises(InputError, match="same name"):
        examine(several(w, a=1, b=1), several(w, c=1, d=1))


@pytest.mark.parametrize(
    ("rescale", "fresh"), [(np.log, False), (lambda v: v * 1.8 + 32, False), (np.log, True)]
)
def test_a_target_in_other_units_is_refused(rescale, fresh):
    w = world(300)
    new = (w.fresh() if fresh else w).model()
    with pytest.raises(InputError, match="same units"):
        examine(new.assign(actual=rescale(new.actual), predicted=rescale(new.predicted)), w.model())


@pytest.mark.parametrize(("factor", "offset"), [(1e-100, 0), (1e100, 0), (-1, 0), (1, 1e9)])
def test_the_units_do_not_matter(factor, offset):
    w = world()
    pair = w.broken(w.rows.depot == "Elm")
    moved = (t.assign(**{c: t[c] * factor + offset for c in ("actual", "predicted")}) for t in pair)
    plain, scaled = compare(*pair), compare(*moved)
    assert (scaled.reasons, scaled.losses[0].slice) == (plain.reasons, plain.losses[0].slice)
    assert scaled.metric("rmse").high - scaled.metric("rmse").low == pytest.approx(
        abs(factor) * (plain.metric("rmse").high - plain.metric("rmse").low), rel=1e-4, abs=0
    )


@pytest.mark.parametrize("seed", range(60))
def test_degenerate_pairs_give_a_verdict_in_every_form(seed):
    rng = np.random.default_rng(seed)

    def one_of(*options):
        return options[rng.integers(len(options))]

    n = one_of(1, 2, 5, 9, 50, 200)

    def table():
        return pd.DataFrame(
            {
                "actual": one_of(rng.normal(size=n), rng.integers(0, 2, n), np.zeros(n)),
                "group": one_of(rng.choice(["a", "b", None], n), rng.integers(0, 3, n)),
                "size": one_of(rng.normal(size=n), np.full(n, np.nan), rng.random(n) < 0.5),
            }
        )

    def model(rows):
        miss = one_of(0, 1, rng.standard_cauchy(n), 9 * (rng.random(n) < 0.05), -rows.actual)
        return rows.assign(predicted=rows.actual + miss)

    rows = table()
    report = residlab.diagnose(model(one_of(rows, table())), baseline=model(rows))
    comparison = json.loads(json.dumps(report.to_dict(), allow_nan=False))["comparison"]
    openings = {
        "worse": ("Worse", "Not a fair"),
        "better": "Better",
        "same": ("No ", "Too few", "Close", "Possibly"),
    }
    assert report.to_markdown()[6:].startswith(openings[comparison["verdict"]])
