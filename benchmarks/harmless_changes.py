"""Changes that leave a model as good as it was. Sizes are in SDs of the noise."""

import numpy as np
import pandas as pd

from benchmarks.changes import bare, change, counts, in_time, rounded, without_id


@change("same")
def retrained(w):
    return w.retrained()


@change("same", spread="vast")
def retrained_on_a_vast_scale(w):
    return w.retrained()


@change("same")
def retrained_on_whole_counts(w):
    model = counts(w)
    return tuple(rounded(model(0.15), 0) for _ in "ab")


@change("same")
def identical(w):
    return (w.model(),) * 2


@change("same")
def negligibly_worse(w):
    old = w.model()
    return old, old.assign(predicted=old.predicted + w.scale * w.rng.normal(0.03, 0.05, w.n))


@change("same")
def own_errors_heavy_tailed(w):
    return tuple(w.model(0, 0.25 * w.rng.standard_t(3, w.n)) for _ in "ab")


@change("same")
def unsteady_in_some_routes(w):
    error = 0.3 * np.exp(w.per_level("route", 0.8))
    return w.model(error), w.model(error)


@change("same", 1000)
def own_effect_for_each_route(w):
    return tuple(w.model(0.3, w.per_level("route", 0.15)) for _ in "ab")


@change("same")
def flaws_kept(w):
    flaw = 2.0 * (w.rows.depot == "Elm") + (w.best / 55 - 1) ** 2
    return w.model(shift=flaw), w.model(shift=flaw)


@change("same")
def bad_actuals_in_both(w):
    w.rows.loc[: w.n // 200, "actual"] = -9999.0
    return w.retrained()


@change("same")
def gaps_in_both(w):
    known = w.rng.random(w.n) > 0.05
    return tuple(t.assign(predicted=t.predicted.where(known)) for t in w.retrained())


@change("same", 300)
def correlated_in_time(w):
    model = in_time(w)
    return model(0.4), model(0.4)


@change("same", 1000)
def interleaved_series(w):
    model = in_time(w, 5)
    return model(0.4), w.shuffled(model(0.4))


@change("same")
def reordered_rounded_no_id(w):
    old, new = w.retrained()
    return rounded(without_id(old), 4), rounded(rounded(w.shuffled(without_id(new)), 4), 2)


@change("same")
def reordered_bare_float32(w):
    old, new = w.retrained()
    return bare(old), w.shuffled(bare(new)).astype("float32")


@change("same")
def reordered_and_renumbered(w):
    old, new = w.retrained()
    return old.assign(trip_id=np.arange(w.n)), w.shuffled(new).assign(trip_id=np.arange(w.n))


@change("same")
def repeated_ids(w):
    w.rows["trip_id"] //= 7
    old, new = w.retrained()
    return old, w.shuffled(new)


@change("same")
def rows_added(w):
    old, new = w.retrained()
    return old[: w.n * 3 // 4], new


@change("same")
def some_wrong_actuals_mended(w):
    old, new = w.retrained()
    return old.assign(actual=old.actual + 40 * w.scale * (w.rng.random(w.n) < 0.03)), new


@change("same")
def actuals_slightly_revised(w):
    old, new = w.retrained()
    revision = w.scale * w.rng.normal(0, 0.1, w.n) * (w.rng.random(w.n) < 0.2)
    return old, new.assign(actual=new.actual + revision)


@change("same")
def a_duplicate_row_removed(w):
    old, new = (without_id(table) for table in w.retrained())
    return pd.concat([old, old[:1]]), new


@change("same", 300)
def retrained_with_weights(w):
    w.rows["sample_weight"] = w.rng.lognormal(0, 0.7, w.n)
    return w.retrained()


@change("same")
def fresh_test_set(w):
    return w.model(), w.fresh(w.rng.choice([0.5, 1, 1.5])).model()


@change("same")
def fresh_whole_numbers(w):
    return bare(w.model()).round(), bare(w.fresh(w.rng.choice([0.9, 1])).model()).round()


@change("same")
def another_split(w):
    return tuple(w.shuffled(table)[: w.n * 2 // 5] for table in w.retrained())
