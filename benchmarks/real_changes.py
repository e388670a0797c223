"""Changes that make a model worse or better. Sizes are in SDs of the noise."""

import numpy as np
import pandas as pd

from benchmarks.changes import bare, change, counts, easiest, in_time, rounded, wild, without_id


@change("worse", 300)
def noisier(w):
    return w.model(0.3), w.model(0.8)


@change("worse", 5000)
def slightly_noisier(w):
    return w.model(0.3), w.model(0.5)


@change("worse", 300, spread="vast")
def noisier_on_a_vast_scale(w):
    return w.model(0.3), w.model(0.9)


@change("worse")
def far_noisier(w):
    return w.model(0.3), w.model(3)


@change("worse", 1000)
def noisier_beside_bad_actuals(w):
    w.rows.loc[: w.n // 200, "actual"] = -99_999.0
    return w.model(0.3), w.model(0.8)


@change("worse", 1000)
def one_depot_broken_beside_bad_actuals(w):
    w.rows.loc[: w.n // 200, "actual"] = -99_999.0
    return w.broken(w.rows.depot == "Fir")


@change("worse", 300)
def bias_added(w):
    return w.model(), w.model(shift=0.8)


@change("worse", 100)
def wild_predictions(w):
    return w.model(), wild(w, 2 + w.n // 2000)


@change("worse", 300)
def one_depot_broken(w):
    return w.broken(w.rows.depot == "Fir")


@change("worse", 1000)
def one_depot_noisy_the_rest_better(w):
    return w.model(0.8), w.model(np.where(w.rows.depot == "Fir", 2.2, 0.1))


@change("worse", 300)
def one_of_many_routes_broken(w):
    return w.broken(w.rows.route == "line 1", 3.5)


@change("worse", 300)
def one_numbered_store_broken(w):
    return w.broken(w.rows.store == 102, 3.5)


@change("worse", 300)
def range_broken(w):
    return w.broken(w.rows.load.between(5, 6.5))


@change("worse", 300)
def missing_values_mishandled(w):
    return w.broken(w.rows.load.isna())


@change("worse", 300)
def recent_dates_broken(w):
    return w.broken(w.rows.date > "2025-11-20")


@change("worse", 300)
def sundays_broken(w):
    return w.broken(w.rows.date.dt.day_of_week == 6)


@change("worse", 1000)
def top_capped_the_rest_better(w):
    new = w.model(0.1)
    return w.model(0.7), new.assign(predicted=new.predicted.clip(upper=np.quantile(w.best, 0.94)))


@change("worse", 1000)
def crossing_broken_the_rest_better(w):
    where = (w.rows.depot == "Oak") & (w.rows.night == "yes")
    return w.model(0.9), w.model(0.1, 2.5 * where)


@change("worse", 1000)
def end_of_a_series_broken(w):
    model = in_time(w)
    old, new = model(0.4), model(0.4)
    return old, new.assign(predicted=new.predicted + 4 * w.scale * (new.index > 0.85 * w.n))


@change("worse")
def predictions_lost(w):
    old, new = w.retrained()
    return old, new.assign(predicted=new.predicted.where(easiest(new, 0.98)))


@change("worse")
def hard_rows_dropped(w):
    old, new = w.retrained()
    return old, new[easiest(new, 0.95)]


@change("worse", 100)
def hard_rows_dropped_bare_whole_numbers(w):
    old, new = w.retrained()
    return bare(old).round(), bare(new[easiest(new, 0.95)]).round()


@change("worse")
def hard_rows_dropped_reordered_no_id(w):
    old, new = w.retrained()
    return tuple(rounded(without_id(t), 2) for t in (old, w.shuffled(new[easiest(new, 0.9)])))


@change("worse", 100)
def hard_rows_swapped_for_others(w):
    old, new = w.retrained()
    others = w.fresh(0.2).model()
    return old, pd.concat([new[easiest(new, 0.8)], others.assign(trip_id=-others.trip_id)])


@change("worse", 100)
def some_actuals_overwritten(w):
    old, new = w.retrained()
    return old, new.assign(actual=new.actual.mask(new.index % 20 == 0, new.predicted))


@change("worse")
def actuals_pulled_towards_the_predictions(w):
    old, new = w.retrained()
    return old, new.assign(actual=(new.actual + new.predicted) / 2)


@change("worse", 100)
def counts_predicted_as_zero(w):
    old = counts(w)(0.3)
    return old, old.assign(predicted=0.0)


@change("worse", 5000)
def counts_halved_in_one_depot(w):
    old = counts(w)(0.3)
    return old, old.assign(predicted=old.predicted / np.where(old.depot == "Fir", 2, 1))


@change("worse", 1000)
def shift_mends_the_rest_and_breaks_one_depot(w):
    flaw = 2.0 * (w.rows.depot != "Fir")
    return w.model(shift=flaw), w.model(shift=flaw - 2)


@change("better", 5000)
def shortfall_of_counts_mended(w):
    new = counts(w)(0.2)
    return new.assign(predicted=0.7 * new.predicted), new


@change("worse", 300)
def fresh_and_noisier(w):
    return w.model(0.3), w.fresh().model(1.3)


@change("worse", 1000)
def fresh_and_one_depot_broken(w):
    other = w.fresh()
    return w.model(0.8), other.model(0.1, 2.5 * (other.rows.depot == "Fir"))


@change("better", 300)
def steadier(w):
    return w.model(0.8), w.model(0.3)


@change("better", 1000)
def steadier_on_counts(w):
    model = counts(w)
    return model(0.6), model(0.1)


@change("better", 300)
def bias_removed(w):
    return w.model(shift=1.0), w.model()


@change("better", 300)
def one_depot_fixed(w):
    return w.broken(w.rows.depot == "Fir")[::-1]


@change("better", 300)
def curve_fixed(w):
    bend = (2 * np.argsort(np.argsort(w.best)) / w.n - 1) ** 2
    return w.model(shift=4 * (bend - bend.mean())), w.model()


@change("better", 100)
def wild_predictions_fixed(w):
    return wild(w, 2 + w.n // 2000), w.model()


@change("better", 300)
def steadier_with_gaps_filled(w):
    old = w.model(0.9)
    return old.assign(predicted=old.predicted.where(w.rng.random(w.n) > 0.1)), w.model(0.3)


@change("better", 1000)
def steadier_series(w):
    model = in_time(w)
    return model(1.3), model(0.2)


@change("better", 300)
def fresh_and_steadier(w):
    return w.model(1.3), w.fresh().model(0.3)
