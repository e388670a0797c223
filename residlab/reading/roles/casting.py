"""Gives each column of a sheet its role, in order, and makes the table."""

from dataclasses import replace

import numpy as np

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.choices import BACKTEST, ROLES, Choices
from residlab.reading.messages import quoted
from residlab.reading.roles import splits
from residlab.reading.roles.backtest import FABLE_WINDOW, find_backtest
from residlab.reading.roles.bounds import name_interval
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.ids import sort_out_ids
from residlab.reading.roles.joining import Joined
from residlab.reading.roles.models import make_models, model_numbers, without_empty_bounds
from residlab.reading.roles.pairs import find_pairs
from residlab.reading.roles.privacy import guarded
from residlab.reading.roles.stacking import unstack
from residlab.reading.roles.weights import find_weight
from residlab.reading.sheet import Sheet
from residlab.reading.values.columns import make_column
from residlab.reading.values.summaries import summary_rows
from residlab.table import Column, Ints, Model, Note, Table


def make_table(sheet: Sheet, found: Choices, options: Options, joined: Joined | None) -> Table:
    reserved = found.of(*ROLES, "features")
    candidates = Candidates(sheet, joined.added if joined else (), reserved)
    notes: list[Note] = []
    sheet, models, aside = _models(sheet, candidates, found, options, notes)
    wanted = [name for name in sheet.columns if name not in aside or name in found.of("by", "show")]
    free = [name for name in wanted if name not in aside and name not in reserved]
    weight = find_weight(sheet, found["sample_weight"], free, models, notes)
    columns = {name: make_column(sheet, name, notes) for name in wanted}
    split = splits.find_split(columns, found["split"], free)
    described = {role: c for role, c in {"weight": weight, "split": split}.items() if c}
    columns |= {column.name: column for column in described.values()}

    apart = [column.name for column in described.values()]
    models, columns, rows = unstack(models, columns, found.of("by", "id") + reserved, apart, notes)
    described = {role: columns[column.name] for role, column in described.items()}
    if fold := splits.find_fold(columns[n] for n in free if n in columns and n not in apart):
        described["fold"] = fold
    taken = (aside - set(found["by"])) | {column.name for column in described.values()}
    inputs = {name: column for name, column in columns.items() if name not in taken}

    given = {role: name for role in BACKTEST for name in found[role] if name in inputs}
    roles, parts = find_backtest(
        inputs, given, [model.predicted_name for model in models], bool(joined)
    )
    if joined and roles.is_backtest:
        models = [replace(model, history=joined.history(model, roles, parts)) for model in models]
    table = Table(
        "",
        tuple(map(without_empty_bounds, models)),
        roles=replace(roles, **described),
        notes=(*sheet.notes, *notes),
        columns=tuple(sheet.columns),
    )
    return _with_held_out(_with_columns(table, inputs, columns, found, rows))


def _models(
    sheet: Sheet, candidates: Candidates, found: Choices, options: Options, notes: list[Note]
) -> tuple[Sheet, list[Model], set[str]]:
    """With the sheet's data rows, and the names of the columns that cannot explain the error."""
    pairing = find_pairs(candidates, found["actual"], found["predicted"])
    name_interval(pairing.extras, found.of("lower", "upper"), options.level, candidates.values)
    numbers = model_numbers(sheet, pairing)
    compared = [numbers[name] for name in dict.fromkeys(n for pair in pairing.pairs for n in pair)]
    if sheet.typed_by_hand and (summaries := summary_rows(sheet, compared)):
        kept = len(sheet) - len(summaries)
        rows = slice(kept) if summaries[0] == kept else np.delete(np.arange(len(sheet)), summaries)
        sheet = sheet.take(rows).noting(Note("summary_rows", {"count": len(summaries)}))
        numbers = model_numbers(sheet, pairing)
    notes += pairing.notes
    models = make_models(sheet, pairing, numbers, options.objective, notes)
    left_out = [name for name in pairing.left_out if name not in (*numbers, *found["by"])]
    for kind in dict.fromkeys(pairing.left_out[name] for name in left_out):
        names = [name for name in left_out if pairing.left_out[name] == kind]
        notes.append(Note("left_out", {"kind": kind, "columns": names}))
    return sheet, models, {*numbers, *left_out}


def _with_columns(
    table: Table,
    inputs: dict[str, Column],
    every: dict[str, Column],
    found: Choices,
    rows: Ints | None,
) -> Table:
    """The features and the id. Each is one object wherever used, guarded unless it was named."""
    roles = table.roles
    in_roles = {column.name: column for column in vars(roles).values() if column}
    searched = {c.name: c for c in (roles.series, roles.time, roles.horizon) if c}
    gone = {*in_roles, FABLE_WINDOW} if roles.cutoff else set(in_roles)
    plain = [c for name, c in inputs.items() if name not in gone]
    ids, others = sort_out_ids(plain, found["id"], found["by"])
    if len(found["id"]) == 1 and not roles.is_backtest:
        ids = searched.get(found["id"][0], ids)
    features = {column.name: column for column in others} | searched
    public = found.of("id", "show", "by", "series", "split")
    final = every | {
        name: column if name in public else guarded(column, rows, ordinary=name in in_roles)
        for name, column in (features | in_roles).items()
    }
    compared = {
        name for model in table.models for name in (model.actual_name, model.predicted_name)
    }
    return replace(
        table,
        features=tuple(final[name] for name in inputs | searched if name in features),
        roles=roles.map(lambda column: final[column.name]),
        ids=ids,
        shown=tuple(final[n] for n in found.of("id", "show") if n in final and n not in compared),
        by=tuple(final[name] for name in found["by"] if name in features | in_roles),
    )


def _with_held_out(table: Table) -> Table:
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
