"""Whether two tables hold the same test set, and what became of the baseline's rows."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from residlab.analysis.comparison.compared_rows import ComparedRows, spans
from residlab.analysis.comparison.edits import place_of
from residlab.analysis.comparison.matching import Match
from residlab.analysis.comparison.overall import judge_loss
from residlab.analysis.comparison.policy import ALPHA, beyond_chance
from residlab.analysis.comparison.results import Pairing, Reason
from residlab.analysis.metrics.values import Scores
from residlab.analysis.stats.arrays import glance, in_units, quantile, typical_size
from residlab.analysis.stats.losses import loss_ratio
from residlab.options import Options
from residlab.table import Floats, Ints, Mask, Model, Predictions, Table

# With more of its rows swapped for others than this, the test set is a different one.
MOST_REPLACED = 0.1
FEWEST_KEPT = 0.5  # of the baseline's number of rows, for another test set to stand in
HARDER = 1.25  # times the MAE of the rows that stayed
EASIER = 0.85  # of the spread of the baseline's actuals
MOSTLY = 0.8
EXACT = 1e-4  # of the baseline's typical miss
# An actual whose miss was this many times the 90th percentile's may be mended without suspicion.
PLAINLY_WRONG = 3


def pair(
    old: Table,
    new: Table,
    old_model: Model,
    new_model: Model,
    match: Match | None,
    options: Options,
) -> tuple[Pairing, ComparedRows]:
    if match is None:
        return _unpaired(old, new, old_model, new_model)
    was_judged, is_judged = old.judged(old_model), new.judged(new_model)
    was_scored = was_judged[match.old]
    both = was_scored & is_judged[match.new]
    old_rows, new_rows = match.old[both], match.new[both]
    missing = was_judged.copy()
    missing[old_rows] = False
    is_lost = was_scored & np.isfinite(new_model.actual)[match.new] & ~new_model.usable()[match.new]
    if missing.sum() > is_lost.sum():
        copies = _copies(old_model, missing, old_rows)
        missing &= ~copies | np.isin(np.arange(len(old)), match.old[is_lost])
    lost = int(is_lost.sum())
    dropped, added = int(missing.sum()) - lost, int(is_judged.sum()) - len(new_rows)
    were_hard = bool(missing.any() and len(old_rows)) and _were_harder(old_model, missing, old_rows)
    if dropped > MOST_REPLACED * was_judged.sum() and added >= dropped / 2 and not were_hard:
        return _unpaired(old, new, old_model, new_model)

    candidate, baseline = _take(new, new_model, new_rows), _take(old, old_model, old_rows)
    names = {column.name for column in candidate.features}
    features = candidate.features + tuple(c for c in baseline.features if c.name not in names)
    shared = {"features": features, "roles": candidate.roles, "objective": candidate.objective}
    sides = ComparedRows(
        replace(baseline, actual=candidate.actual, **shared),  # type: ignore[arg-type]
        replace(candidate, features=features),
        paired=True,
    )
    revised, tolerance = match.revised[both], options.tolerance
    # Weights that the user gave hold for a baseline that has none. A column that crept in does not.
    is_told = options.sample_weight is not None and baseline.weights is None
    scored = old.predictions(old_model) if missing.any() else baseline
    where = place_of(scored, missing[was_judged])
    pairing = Pairing(
        by=match.by,
        keys=match.keys,
        old_rows=len(old_rows),
        new_rows=len(new_rows),
        lost=lost,
        dropped=dropped,
        added=added,
        revised=int(revised.sum()),
        flattered=_flattered(baseline, sides, revised, tolerance) if revised.any() else 0,
        reweighted=not is_told and _is_hidden_by_weights(baseline, sides, tolerance),
        missing_mae=_mae(old_model, missing),
        missing_were_hard=were_hard,
        missing_where=where,
        missing_spans=spans(where, scored) if where else (),
    )
    return pairing, sides


def faults(pairing: Pairing) -> tuple[Reason, ...]:
    """What makes a change worse whatever its errors are."""
    found: dict[Reason, object] = {
        "revised": pairing.flattered,
        "reweighted": pairing.reweighted,
        "lost": _lost_predictions(pairing),
        "dropped": pairing.dropped,
    }
    return tuple(reason for reason, holds in found.items() if holds)


def _lost_predictions(pairing: Pairing) -> bool:
    """Any at all on the same rows; on other rows, a larger share than chance explains."""
    if pairing.by is not None or not pairing.lost:
        return pairing.lost > 0
    old, new = pairing.old_rows + pairing.old_unpredicted, pairing.new_rows + pairing.lost
    share = (pairing.lost + pairing.old_unpredicted) / (old + new)
    rise = pairing.lost / new - pairing.old_unpredicted / old
    error = math.sqrt(share * (1 - share) * (1 / old + 1 / new))
    return beyond_chance(rise, error, math.inf) == "worse"


def _unpaired(
    old: Table, new: Table, old_model: Model, new_model: Model
) -> tuple[Pairing, ComparedRows]:
    baseline = replace(old.predictions(old_model), objective=new_model.objective)
    sides = ComparedRows(baseline, new.predictions(new_model), paired=False)
    before, after = len(sides.old), len(sides.new)
    lost = _unpredicted(new, new_model)
    near = EXACT * typical_size(baseline.residual)
    exact = [np.abs(scores.residual) <= near for scores in sides.scores]
    hits = sides.difference(exact[0].astype(float), exact[1].astype(float))
    is_copied = beyond_chance(hits.new - hits.old, hits.error, hits.freedom) == "worse"
    # A model of whole numbers may well hit more of them, but none hits an unrounded value.
    is_copied &= hits.old < hits.new / 10
    unit = typical_size(baseline.actual)
    spreads = [np.abs(in_units(s.actual - np.median(glance(s.actual)), unit)) for s in sides.scores]
    spread = sides.difference(spreads[0], spreads[1])
    is_narrower = beyond_chance(spread.new - spread.old, spread.error, spread.freedom) == "better"
    pairing = Pairing(
        by=None,
        old_rows=before,
        new_rows=after,
        lost=lost,
        dropped=(before - after - lost) * (after + lost < FEWEST_KEPT * before),
        flattered=int(exact[1].sum()) * is_copied,
        old_unpredicted=_unpredicted(old, old_model),
        easier=is_narrower and spread.new < EASIER * spread.old,
    )
    return pairing, sides


def _unpredicted(table: Table, model: Model) -> int:
    lacking = np.isfinite(model.actual) & ~model.usable()
    return int(np.count_nonzero(lacking if table.held_out is None else lacking & table.held_out))


def _mae(model: Model, rows: Mask) -> float | None:
    return Scores(model.actual[rows], model.predicted[rows]).mae if rows.any() else None


def _is_hidden_by_weights(baseline: Predictions, sides: ComparedRows, tolerance: float) -> bool:
    """Whether the baseline's own weights show a rise in loss that the candidate's do not."""
    before, after = baseline.weights, sides.new.weights
    is_unchanged = before is after or np.array_equal(np.asarray(before), np.asarray(after))
    if is_unchanged or not len(baseline):
        return False
    roles = replace(sides.new.roles, weight=baseline.roles.weight)
    as_before = ComparedRows(replace(sides.old, roles=roles), replace(sides.new, roles=roles), True)
    then, now = (judge_loss(s, s.loss_difference(), tolerance) for s in (as_before, sides))
    return then == "worse" != now


def _take(table: Table, model: Model, rows: Ints) -> Predictions:
    unchanged = len(rows) == len(table) and np.array_equal(rows, np.arange(len(rows)))
    return table.predictions(model, np.ones(len(rows), bool) if unchanged else rows)


def _copies(model: Model, gone: Mask, stayed: Ints) -> Mask:
    """Rows that left while a copy stayed. Where few pairs are possible, repeats are no copies."""
    pairs = pd.Index(model.actual + 1j * model.predicted)
    kept = pairs[stayed]
    return gone & pairs.isin(kept) & (kept.nunique() > MOSTLY * len(kept))


def _were_harder(model: Model, gone: Mask, stayed: Ints) -> bool:
    """Whether the baseline's hard rows were picked out, rather than the test set moved on."""
    left, kept = (np.abs(model.actual[at] - model.predicted[at]) for at in (gone, stayed))
    ordered = np.sort(kept)
    ranks = (
        (np.searchsorted(ordered, left) + np.searchsorted(ordered, left, "right")) / 2 / len(kept)
    )
    error = math.sqrt((1 / len(left) + 1 / len(kept)) / 12)  # Mann and Whitney's
    is_sure = beyond_chance(ranks.mean() - 0.5, error, math.inf) == "worse"
    return is_sure and bool((left / len(left)).sum() > HARDER * (kept / len(kept)).sum())


def _flattered(baseline: Predictions, sides: ComparedRows, revised: Mask, tolerance: float) -> int:
    """How many actuals moved towards the candidate, if together that spares it a real loss.

    Mending an actual that both models missed by far is the one change that is no favour.
    """
    as_before = ComparedRows(baseline, replace(sides.new, actual=baseline.actual), paired=True)
    misses: Floats = np.minimum(*(np.abs(scores.residual) for scores in as_before.scores))
    counted = ~revised | (misses <= PLAINLY_WRONG * quantile(glance(misses), 0.9))
    revision = ComparedRows(as_before.new, sides.new, paired=True)
    change = revision.difference(*revision.losses, counted)
    closer = revised & counted & (revision.losses[1] < revision.losses[0])
    is_spared = loss_ratio(sides.new.objective, change.old, change.new) > 1 + max(tolerance, 1e-6)
    is_sure = beyond_chance(change.new - change.old, change.error, change.freedom) == "better"
    is_one_way = closer.sum() > MOSTLY * (revised & counted).sum()
    if is_spared and (is_sure or is_one_way):
        return int(closer.sum())
    return _copied(sides, revised, baseline)


def _copied(sides: ComparedRows, revised: Mask, baseline: Predictions) -> int:
    """How many revised actuals equal their prediction, where that is otherwise most unusual."""
    near = EXACT * typical_size(baseline.residual)
    copies = int(np.sum(revised & (np.abs(sides.scores[1].residual) <= near)))
    misses = (baseline.residual, baseline.actual - sides.new.predicted)
    usual = max(float(np.mean(np.abs(each) <= near)) for each in misses)
    by_chance = (usual + 1 / len(baseline)) * int(revised.sum())
    return copies if copies and pdtrc(copies - 1, by_chance) < ALPHA else 0
