"""Gives each column of a sheet its role, in order, and makes the table."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.messages import quoted
from residlab.reading.roles import splits
from residlab.reading.roles.backtest import FABLE_WINDOW, find_backtest
from residlab.reading.roles.bounds import name_interval
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.ids import sort_out_ids
from residlab.reading.roles.joining import Joined
from residlab.reading.roles.models import make_models, model_numbers
from residlab.reading.roles.pairs import find_pairs
from residlab.reading.roles.privacy import guarded
from residlab.reading.roles.stacking import unstack
from residlab.reading.roles.weights import find_weight
from residlab.reading.sheet import Sheet
from residlab.reading.values.columns import make_column
from residlab.reading.values.summaries import summary_rows
from residlab.table import Column, Ints, Model, Note, Table

Choices = dict[str, list[str]]  # column names, for each option
_BACKTEST = ("series", "time", "cutoff", "horizon")
ROLES = ("sample_weight", "split", *_BACKTEST)


def make_table(
    sheet: Sheet, found: Choices, options: Options, joined: Joined | None, lenient: bool
) -> Table:
    def named(*given: str) -> list[str]:
        return list(dict.fromkeys(name for option in given for name in found[option]))

    added = [name for name in joined.added if name in sheet.columns] if joined else []
    reserved = named(*ROLES, "lower", "upper")
    if twice := set(reserved).intersection(named("actual", "predicted")):
        raise InputError(f"{quoted(min(twice))} is given two roles. Name another column for one.")
    sheet, models, aside, notes = _models(sheet, Candidates(sheet, added, reserved), found, options)
    if options.level and not lenient and not any(model.bands for model in models):
        raise InputError("--level needs an interval. Name its columns with --lower and --upper.")
    free = [name for name in sheet.columns if name not in aside or name in named("by", "show")]
    weight = find_weight(
        sheet, found["sample_weight"], [n for n in free if n not in aside], models, notes
    )
    columns = {name: make_column(sheet, name, notes) for name in free}
    if found["split"]:
        split: Column | None = splits.named_split(columns[found["split"][0]])
    else:
        split = splits.find_split(c for name, c in columns.items() if name not in reserved)
    columns |= {column.name: column for column in (weight, split) if column}
    apart = [column.name for column in (weight, split) if column]

    rows = None
    if stacked := unstack(models, columns, named("by", "id", *ROLES), apart):
        models, columns, rows, more_notes = stacked
        notes += more_notes
    taken = {name: columns.pop(name) for name in apart}
    fold = splits.find_fold(c for name, c in columns.items() if name not in reserved)
    if fold:
        taken[fold.name] = fold
        del columns[fold.name]
    inputs = {n: c for n, c in columns.items() if n not in aside or n in found["by"]}
    given = {role: name for role in _BACKTEST for name in found[role] if name in inputs}
    roles, parts = find_backtest(inputs, given, [model.predicted_name for model in models])
    roles = replace(
        roles, weight=weight and taken[weight.name], split=split and taken[split.name], fold=fold
    )
    if joined and roles.time and roles.is_backtest:
        time = roles.time
        models = [replace(m, history=joined.history(m, time, roles.series, parts)) for m in models]
    table = Table(
        "", tuple(map(_with_known_bounds, models)), roles=roles, columns=tuple(sheet.columns)
    )
    table = _with_columns(table, inputs, columns | taken, found, rows)
    known = {*sheet.columns, *(column.name for column in table.features)}
    if (unknown := set(named("by", "show")) - known) and not lenient:
        raise InputError(sheet.refusal(min(unknown), "--by or --show"))
    return _with_split(replace(table, notes=tuple(notes)))


def _models(
    sheet: Sheet, candidates: Candidates, found: Choices, options: Options
) -> tuple[Sheet, list[Model], set[str], list[Note]]:
    """With the sheet's data rows, and the names of the columns that cannot explain the error."""
    pairing = find_pairs(candidates, found["actual"], found["predicted"])
    edges = [*found["lower"], *found["upper"]]
    name_interval(pairing.extras, edges, options.level, candidates.values)
    numbers = model_numbers(sheet, pairing)
    compared = [numbers[name] for name in dict.fromkeys(n for pair in pairing.pairs for n in pair)]
    if sheet.typed_by_hand and (summaries := summary_rows(sheet, compared)):
        kept = len(sheet) - len(summaries)
        rows = slice(kept) if summaries[0] == kept else np.delete(np.arange(len(sheet)), summaries)
        sheet = sheet.take(rows).noting(Note("summary_rows", {"count": len(summaries)}))
        numbers = model_numbers(sheet, pairing)
    notes = [*sheet.notes, *pairing.notes]
    models = [
        replace(
            model,
            objective=options.objective or model.objective,
            actual_inferred=model.actual_name in candidates.inferred,
        )
        for model in make_models(sheet, pairing, numbers, candidates.bounds, notes)
    ]
    left_out = {
        n: kind for n, kind in pairing.left_out.items() if n not in (*numbers, *found["by"])
    }
    for kind in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == kind]
        notes.append(Note("left_out", {"kind": kind, "columns": names}))
    return sheet, models, {*numbers, *left_out}, notes


def _with_known_bounds(model: Model) -> Model:
    return replace(
        model,
        bands=tuple(b for b in model.bands if (np.isfinite(b.lower) & np.isfinite(b.upper)).any()),
        quantiles=tuple(q for q in model.quantiles if np.isfinite(q.values).any()),
    )


def _with_columns(
    table: Table,
    inputs: dict[str, Column],
    every: dict[str, Column],
    found: Choices,
    rows: Ints | None,
) -> Table:
    """The features and the id. Each is one object wherever used, guarded unless it was named."""
    roles = table.roles
    searched = {c.name: c for c in (roles.series, roles.time, roles.horizon) if c}
    gone = {roles.cutoff.name, FABLE_WINDOW} if roles.cutoff else set()
    plain = [c for name, c in inputs.items() if name not in searched and name not in gone]
    ids, features = sort_out_ids(plain, found["id"], found["by"])
    if len(found["id"]) == 1 and ids is None and not roles.is_backtest:
        ids = searched.get(found["id"][0])
    settled = {c.name: c for c in features} | searched
    settled = {name: settled[name] for name in (*inputs, *searched) if name in settled}
    in_roles = {c.name: c for c in vars(roles).values() if c}
    public = {name for option in ("id", "show", "by", "series", "split") for name in found[option]}
    final = {
        name: column if name in public else guarded(column, rows, ordinary=name in in_roles)
        for name, column in (settled | in_roles).items()
    }
    compared = {name for m in table.models for name in (m.actual_name, m.predicted_name)}
    shown = [name for name in dict.fromkeys(found["id"] + found["show"]) if name not in compared]
    every = every | final
    return replace(
        table,
        features=tuple(final[name] for name in settled),
        roles=roles.map(lambda column: final[column.name]),
        ids=ids,
        shown=tuple(every[name] for name in shown if name in every),
        by=tuple(final[name] for name in found["by"] if name in final),
    )


def _with_split(table: Table) -> Table:
    if split := table.roles.split:
        scored = np.logical_or.reduce([table.scored(model) for model in table.models])
        held_out, training = splits.held_out_and_training(split, scored)
        table = replace(table, held_out=held_out, training=training)
    for model in table.models:
        if not table.judged(model).any():
            raise InputError(
                f"{quoted(model.name)} has no prediction for any row that counts. "
                "Fill them in, or remove that model."
            )
    return table
