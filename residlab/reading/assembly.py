"""The steps from a source to a table, in order."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.choices import DERIVED_HORIZON, Choices
from residlab.reading.roles.candidates import Candidates
from residlab.reading.roles.casting import make_table
from residlab.reading.roles.joining import join
from residlab.reading.roles.names import ACTUAL_SUFFIX
from residlab.reading.roles.pairs import find_pairs
from residlab.reading.sheet import Sheet
from residlab.reading.sources.arrays import with_arrays
from residlab.reading.sources.files import read_source, source_name
from residlab.reading.sources.fitted import from_model, is_model
from residlab.table import Table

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
        fit = None
        if is_model(source):
            source, options, fit = from_model(source, options)
        given = None if source is None else read_source(source, options.encoding)
        sheet, options = with_arrays(given, source, options)
        sheet = _with_rows(sheet)
        chosen, joined = Choices.as_written(options), None
        if options.actuals is not None and not (lenient and _has_own_actuals(sheet, chosen)):
            joined = join(sheet, _read_actuals(options), source_name(options.actuals), chosen)
            sheet = joined.sheet
            renamed = {name.removesuffix(ACTUAL_SUFFIX): name for name in joined.added}
            chosen["actual"] = [renamed.get(name, name) for name in chosen["actual"]]
        absent = [name for name in chosen["ignore"] if not sheet.spellings(name)]
        lacking = {name: sheet.refusal(name, "--ignore") for name in absent}
        if lacking and not (lenient or compared):
            raise InputError(lacking[absent[0]])
        found = chosen.found_in(sheet, lenient)
        if fit:  # its predictors are just that, whatever they are called
            found["features"] = [
                n for n in sheet.columns if n not in found.of("actual", "predicted")
            ]
        table = make_table(sheet.without(found["ignore"]), found, options, joined)
        if not lenient:
            _refuse_idle_options(table, sheet, found, options)
        models = tuple(replace(model, fit=fit) for model in table.models)
        return replace(table, source=source_name(source), models=models, lacking=lacking)


def _refuse_idle_options(table: Table, sheet: Sheet, found: Choices, options: Options) -> None:
    if options.level and not any(model.bands for model in table.models):
        raise InputError("--level needs an interval. Name its columns with --lower and --upper.")
    for option in ("by", "show"):
        if DERIVED_HORIZON in set(found[option]) - set(sheet.columns) and not table.roles.horizon:
            raise InputError(sheet.refusal(DERIVED_HORIZON, f"--{option}"))


def _has_own_actuals(sheet: Sheet, chosen: Choices) -> bool:
    found, candidates = chosen.found_in(sheet, lenient=True), Candidates(sheet, (), ())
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
