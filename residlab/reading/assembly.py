"""From a source and the user's options to one sheet, and the names chosen in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.messages import quoted
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.casting import ROLES, Choices, make_table
from residlab.reading.roles.joining import join
from residlab.reading.roles.names import ACTUAL_SUFFIX
from residlab.reading.roles.pairs import find_pairs
from residlab.reading.sheet import Sheet
from residlab.reading.sources.arrays import with_arrays
from residlab.reading.sources.files import read_source, source_name
from residlab.table import Table

_NEEDED = ("actual", "predicted", "by", "lower", "upper", *ROLES)
_FLAGS = "|".join(field.name.replace("_", "-") for field in fields(Options))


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
    with _options_as_keywords(not source_name(source)):
        given = None if source is None else read_source(source, options.encoding)
        sheet, options = with_arrays(given, source, options)
        sheet = _with_rows(sheet)
        chosen = {o: _several(getattr(options, o)) for o in (*_NEEDED, "id", "show", "ignore")}
        joined = None
        if options.actuals is not None and not (lenient and _has_own_actuals(sheet, chosen)):
            joined = join(sheet, _read_actuals(options), source_name(options.actuals), chosen)
            sheet = joined.sheet
            renamed = {name.removesuffix(ACTUAL_SUFFIX): name for name in joined.added}
            chosen["actual"] = [renamed.get(name, name) for name in chosen["actual"]]
        spellings = {name: sheet.spellings(name) for name in chosen.pop("ignore")}
        lacking = {n: sheet.refusal(n, "--ignore") for n, found in spellings.items() if not found}
        if lacking and not (lenient or compared):
            raise InputError(next(iter(lacking.values())))
        ignored = {name for found in spellings.values() for name in found}
        found = _found(sheet, chosen, lenient)
        if needed := ignored.intersection(name for option in _NEEDED for name in found[option]):
            raise InputError(f"{quoted(min(needed))} is needed, so it cannot be given to --ignore.")
        found = {option: [n for n in names if n not in ignored] for option, names in found.items()}
        table = make_table(sheet.without(ignored), found, options, joined, lenient)
        return replace(table, source=source_name(source), lacking=lacking)


def _found(sheet: Sheet, chosen: Choices, lenient: bool) -> Choices:
    """The columns that the user's names stand for. A back-test's horizon may be still to come."""
    return {
        option: [
            sheet.match(name)
            or (name if to_come else sheet.find(name, f"--{option.replace('_', '-')}"))
            for name in names
            if (to_come := option in ("by", "show") and name == "horizon")
            or not lenient
            or sheet.match(name)
        ]
        for option, names in chosen.items()
    }


def _has_own_actuals(sheet: Sheet, chosen: Choices) -> bool:
    found, candidates = _found(sheet, chosen, lenient=True), Candidates(sheet, (), ())
    try:
        pairs = find_pairs(candidates, found["actual"], found["predicted"]).pairs
    except InputError:
        return False
    return not candidates.inferred and not candidates.values.is_flat(pairs[0][0])


def _read_actuals(options: Options) -> Sheet:
    try:
        return _with_rows(read_source(options.actuals, options.encoding))
    except InputError as error:
        raise InputError(f"In the actuals: {error}") from None


def _with_rows(sheet: Sheet) -> Sheet:
    if not len(sheet):
        raise InputError("The table has no rows. It needs a row for each prediction.")
    return sheet


def _several(names: Any) -> list[Any]:
    if names is None:
        return []
    return [names] if isinstance(names, str | int) else list(names)


@contextmanager
def _options_as_keywords(in_python: bool) -> Iterator[None]:
    """Data in memory came through Python, where `--sample-weight` is written `sample_weight=`."""
    try:
        yield
    except InputError as error:
        if in_python:
            flag = rf"(?<!\S)--({_FLAGS})\b"
            error.args = (re.sub(flag, lambda m: m[1].replace("-", "_") + "=", str(error)),)
        raise
