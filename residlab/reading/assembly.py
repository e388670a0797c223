"""The steps from a source to a table, in order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from residlab import table
from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.messages import quoted
from residlab.reading.roles.ids import sort_out_ids
from residlab.reading.roles.joining import join
from residlab.reading.roles.models import make_models, target_numbers
from residlab.reading.roles.names import ACTUAL_SUFFIX
from residlab.reading.roles.pairs import Roles, find_roles
from residlab.reading.sheet import Sheet
from residlab.reading.sources.arrays import are_names, attach_arrays
from residlab.reading.sources.files import read_source, source_name
from residlab.reading.values.columns import make_column
from residlab.reading.values.numbers import Numbers
from residlab.reading.values.summaries import summary_rows
from residlab.table import Note, Table

Choices = dict[str, list[str]]  # column names, for each option


def read_table(
    source: Any = None,
    options: Options = Options(),  # noqa: B008 - it is frozen
    *,
    lenient: bool = False,
    compared: bool = False,
) -> Table:
    """Read predictions from a path, "-", an open file, a table in memory, or arrays.

    `lenient` suits a baseline, which gets the options meant for a newer table: names that it
    lacks are passed over, and so is `actuals` if it has actual values of its own.
    `compared` suits that newer table: a name to ignore may be the baseline's alone.
    """
    actual, predicted, features = options.actual, options.predicted, options.features
    actuals, encoding = options.actuals, options.encoding
    with _options_as_keywords(not source_name(source)):
        sheet = None if source is None else read_source(source, encoding)
        if (
            sheet is None
            or features is not None
            or not (are_names(actual) and are_names(predicted))
        ):
            sheet, actual, predicted = attach_arrays(sheet, source, actual, predicted, features)
        sheet = _with_rows(sheet)
        given = {"actual": actual, "predicted": predicted}
        given |= {"id": options.id, "show": options.show, "ignore": options.ignore}
        chosen = {option: _several(names) for option, names in given.items()}
        joined: list[str] = []
        if actuals is not None and not (lenient and _has_own_actuals(sheet, chosen)):
            other = _read_actuals(actuals, encoding)
            sheet, joined = join(sheet, other, chosen["id"], source_name(actuals))
            renamed = {name.removesuffix(ACTUAL_SUFFIX): name for name in joined}
            chosen["actual"] = [renamed.get(name, name) for name in chosen["actual"]]
        ignored = {name: sheet.spellings(name) for name in chosen["ignore"]}
        lacking = {n: sheet.refusal(n, "--ignore") for n, found in ignored.items() if not found}
        if lacking and not (lenient or compared):
            raise InputError(next(iter(lacking.values())))
        chosen["ignore"] = [name for found in ignored.values() for name in found]
        made = _table(source_name(source), sheet, _found(sheet, chosen, lenient), joined)
        return replace(made, lacking=lacking)


def _found(sheet: Sheet, chosen: Choices, lenient: bool) -> Choices:
    """The columns that the user's names stand for."""
    return {
        option: [sheet.find(n, f"--{option}") for n in names if not lenient or sheet.match(n)]
        for option, names in chosen.items()
    }


def _has_own_actuals(sheet: Sheet, chosen: Choices) -> bool:
    found = _found(sheet, chosen, lenient=True)
    try:
        return not find_roles(sheet, found["actual"], found["predicted"]).notes
    except InputError:
        return False


def _read_actuals(source: Any, encoding: str | None) -> Sheet:
    try:
        return _with_rows(read_source(source, encoding))
    except InputError as error:
        raise InputError(f"In the actuals: {error}") from None


def _with_rows(sheet: Sheet) -> Sheet:
    if not len(sheet):
        raise InputError("The table has no rows. It needs a row for each prediction.")
    return sheet


def _table(source: str, sheet: Sheet, found: Choices, joined: list[str]) -> Table:
    ignored = set(found["ignore"])
    if needed := ignored.intersection(found["actual"] + found["predicted"]):
        raise InputError(f"{quoted(min(needed))} is needed, so it cannot be given to --ignore.")
    sheet = sheet.without(ignored)
    joined = [name for name in joined if name in sheet.columns]
    roles = find_roles(sheet, found["actual"], found["predicted"], joined)
    sheet, numbers = _data_rows(sheet, roles)
    notes = [*(_hiding(note, ignored) for note in sheet.notes), *roles.notes]
    models = make_models(sheet, roles.pairs, numbers, notes)
    for kind in dict.fromkeys(roles.left_out.values()):
        left_out = [name for name, its_kind in roles.left_out.items() if its_kind == kind]
        notes.append(Note("left_out", {"kind": kind, "columns": left_out}))
    others = sheet.without([*numbers, *roles.left_out]).columns
    columns = {name: make_column(sheet, name, notes) for name in others}
    wanted_id = found["id"][0] if len(found["id"]) == 1 else None
    ids, features = sort_out_ids(list(columns.values()), wanted_id)
    shown = [
        columns.get(name) or make_column(sheet, name, [])
        for name in dict.fromkeys(found["id"] + found["show"])
        if name not in ignored and name not in numbers
    ]
    clocks = (column for column in features if column.kind == "date" or column.counts_time)
    return Table(
        source,
        models,
        tuple(features),
        table.Roles(time=next(clocks, None)),
        ids,
        tuple(shown),
        notes=tuple(notes),
        columns=tuple(sheet.columns),
    )


def _data_rows(sheet: Sheet, roles: Roles) -> tuple[Sheet, dict[str, Numbers]]:
    numbers = target_numbers(sheet, roles.pairs)
    if summaries := summary_rows(sheet, list(numbers.values())):
        kept = len(sheet) - len(summaries)
        rows = slice(kept) if summaries[0] == kept else np.delete(np.arange(len(sheet)), summaries)
        sheet = sheet.take(rows).noting(Note("summary_rows", {"count": len(summaries)}))
        numbers = target_numbers(sheet, roles.pairs)
    return sheet, numbers


def _hiding(note: Note, ignored: set[str]) -> Note:
    """An ignored column may still be the key of a join, but no output names it."""
    if note.code != "joined":
        return note
    keys = [key for key in note.facts["keys"] if key not in ignored]
    return replace(note, facts={**note.facts, "keys": keys})


def _several(names: Any) -> list[Any]:
    if names is None:
        return []
    return [names] if isinstance(names, str | int) else list(names)


@contextmanager
def _options_as_keywords(in_python: bool) -> Iterator[None]:
    """Data in memory came through Python, where `--actual` is written `actual=`."""
    try:
        yield
    except InputError as error:
        if in_python:
            options = r"(?<= )--(actuals?|predicted|id|show|ignore|encoding)\b"
            error.args = (re.sub(options, r"\1=", str(error)),)
        raise
