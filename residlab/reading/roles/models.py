"""The actual and predicted columns as models of float64, or the reason why they cannot be."""

from dataclasses import replace
from itertools import chain

import numpy as np

from residlab.errors import InputError
from residlab.options import Objective
from residlab.reading.messages import listed, quoted
from residlab.reading.roles.pairs import Pairing
from residlab.reading.sheet import Sheet, cell_text, repeated_name
from residlab.reading.values.numbers import Numbers, read_numbers
from residlab.reading.values.spelling import same_unit
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import known
from residlab.table import Band, Floats, Model, Note, Quantile

_FRACTION_OF_PERCENT = (1 / 300, 1 / 30)  # a hundredth, give or take a poor model's miss


def model_numbers(sheet: Sheet, pairing: Pairing) -> dict[str, Numbers]:
    """Columns that are compared write their numbers alike, so one may settle another's mark."""
    names = chain(*pairing.pairs, *(extras.names for extras in pairing.extras.values()))
    numbers = {name: read_numbers(sheet.columns[name]) for name in dict.fromkeys(names)}
    marks = {found.decimal for found in numbers.values()} - {""}
    for name, found in numbers.items():
        cells = sheet.columns[name]
        if len(marks) == 1 and not found.decimal and isinstance(cells, Text):
            style = replace(cells.style, decimal=min(marks))
            numbers[name] = read_numbers(replace(cells, style=style))
    return numbers


def make_models(
    sheet: Sheet,
    pairing: Pairing,
    numbers: dict[str, Numbers],
    objective: Objective | None,
    notes: list[Note],
) -> list[Model]:
    for name, found in numbers.items():
        notes += _checked(sheet, name, found)
    models = []
    for actual, predicted in pairing.pairs:
        extras = pairing.extras[predicted]
        values = _in_one_unit(
            {name: numbers[name] for name in (actual, predicted, *extras.names)}, notes
        )
        model = Model(
            predicted,
            actual,
            predicted,
            values[actual],
            values[predicted],
            tuple(Band(level, values[lo], values[hi], (lo, hi)) for level, lo, hi in extras.bands),
            tuple(Quantile(level, values[n], n) for level, n in extras.quantiles.items()),
            objective or Objective(extras.own_level),
            actual_inferred=actual in pairing.inferred,
        )
        if not model.usable().any():
            raise InputError(
                f"No row has a number in both {quoted(actual)} and {quoted(predicted)}. "
                "Fill them in, or name other columns with --actual and --predicted."
            )
        models.append(model)
    return models


def without_empty_bounds(model: Model) -> Model:
    return replace(
        model,
        bands=tuple(b for b in model.bands if (np.isfinite(b.lower) & np.isfinite(b.upper)).any()),
        quantiles=tuple(q for q in model.quantiles if np.isfinite(q.values).any()),
    )


def _checked(sheet: Sheet, name: str, numbers: Numbers) -> list[Note]:
    if name in sheet.repeats.values():
        raise repeated_name(name)
    if numbers.doubt:
        raise InputError(
            f"In {quoted(name)}, {quoted(numbers.doubt)} could have a decimal mark or a thousands "
            "mark. Save the numbers without thousands marks, or with other than three decimals."
        )
    if numbers.mixed_units:
        raise InputError(
            f"{quoted(name)} mixes units: {listed(u or 'none' for u in numbers.mixed_units)}. "
            "Write all its numbers in one unit."
        )
    notes = []
    if count := int(np.count_nonzero(numbers.unreadable)):
        row = int(numbers.unreadable.argmax())
        if count > np.count_nonzero(~np.isnan(numbers.values)):
            raise InputError(
                f"{quoted(name)} must hold numbers, but row {row + 1:,} has "
                f"{quoted(cell_text(sheet.columns[name], row))}. "
                "residlab is for regression; name other columns with --actual and --predicted."
            )
        notes.append(Note("unreadable", {"column": name, "count": count, "row": row + 1}))
    if numbers.assumed:
        thousands = bool(np.nansum(numbers.values % 1) == 0)
        notes.append(Note("mark_assumed", {"column": name, "thousands": thousands}))
    return notes


def _in_one_unit(numbers: dict[str, Numbers], notes: list[Note]) -> dict[str, Floats]:
    """Percentages stay as written, so fractions beside them become percentages too."""
    values = {name: found.values for name, found in numbers.items()}
    marked = next((name for name, found in numbers.items() if found.unit), "")
    for name, found in numbers.items() if marked else ():
        unit = numbers[marked].unit
        if unit == "%" and not found.unit:
            ratio = _size(found.values) / _size(values[marked])
            if _FRACTION_OF_PERCENT[0] < ratio < _FRACTION_OF_PERCENT[1]:
                values[name] = found.values * 100
                notes.append(Note("made_percent", {"column": name}))
        # Not "m": beside bare numbers it is metres far more often than millions.
        elif not same_unit(unit, found.unit) and (
            found.unit or unit in known("cells.multipliers") - {"m", "mm"}
        ):
            raise InputError(
                f"{quoted(marked)} is in {quoted(unit)} and {quoted(name)} in "
                f"{quoted(found.unit or 'no unit')}. Write both in one unit."
            )
    return values


def _size(values: Floats) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, 0.75, method="lower")) if len(sizes) else np.nan
