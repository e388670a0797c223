"""The column of sample weights."""

from collections.abc import Sequence

import numpy as np

from residlab.errors import InputError
from residlab.reading.messages import listed, quoted
from residlab.reading.sheet import Sheet, cell_text
from residlab.reading.values.numbers import read_numbers
from residlab.reading.vocabulary import is_named
from residlab.table import Column, Model, Note


def find_weight(
    sheet: Sheet, named: Sequence[str], free: Sequence[str], models: list[Model], notes: list[Note]
) -> Column | None:
    names = named or [name for name in free if is_named(name, "columns.weight")]
    if len(names) > 1:
        raise InputError(
            f"{listed(names)} could each be the weights. Name one with --sample-weight."
        )
    if not names:
        return None
    name, cells = names[0], sheet.columns[names[0]]
    numbers = read_numbers(cells)
    used = np.logical_or.reduce([model.usable() for model in models])
    weights = np.where(np.isnan(numbers.values) & ~used, 0, numbers.values)
    otherwise = "" if named else f", or give --ignore {name}"
    if numbers.doubt or not (weights >= 0).all():
        row = int(np.argmin(weights >= 0))
        cell = numbers.doubt or cell_text(cells, row)
        where = "it" if numbers.doubt else f"row {row + 1:,}"
        raise InputError(
            f"The weights in {quoted(name)} must be plain numbers of 0 or more, but {where} has "
            f"{quoted(cell) if cell else 'none'}. Mend it{otherwise}."
        )
    if not weights[used].any():
        raise InputError(f"Every weight in {quoted(name)} is 0. Give some rows weight{otherwise}.")
    if not named:
        notes.append(Note("weights", {"column": name}))
    return Column(name, "number", weights)
