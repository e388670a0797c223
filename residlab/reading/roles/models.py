"""The actual and predicted columns as float64, or the reason why they cannot be."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import chain

import numpy as np

from residlab.errors import InputError
from residlab.reading.messages import listed, quoted
from residlab.reading.sheet import Sheet, cell_text, repeated_name
from residlab.reading.values.numbers import Numbers, read_numbers
from residlab.reading.values.spelling import is_currency
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import known
from residlab.table import Floats, Model, Note

Pair = tuple[str, str]  # the names of an actual and a predicted column
_TYPOS = 0.01  # the share of cells in another unit that may be passed over


def numbers_in(sheet: Sheet, name: str) -> Numbers:
    cells = sheet.columns[name]
    if isinstance(cells, Text):
        return read_numbers(cells, sheet.style)
    if cells.dtype.kind == "M":
        return Numbers(np.full(len(cells), np.nan), np.ones(len(cells), bool), Counter())
    values = cells.astype(np.float64, copy=False)
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    return Numbers(values, np.zeros(len(values), bool), Counter())


def target_numbers(sheet: Sheet, pairs: list[Pair]) -> dict[str, Numbers]:
    """Columns that are compared write their numbers alike, so one may settle another's mark."""
    numbers = {name: numbers_in(sheet, name) for name in dict.fromkeys(chain(*pairs))}
    marks = {found.decimal for found in numbers.values()} - {""}
    unsettled = [name for name, found in numbers.items() if not found.decimal]
    if len(marks) == 1 and (mark := marks.pop()) != sheet.style.decimal:
        sheet = replace(sheet, style=replace(sheet.style, decimal=mark))
        numbers |= {name: numbers_in(sheet, name) for name in unsettled}
    return numbers


def make_models(
    sheet: Sheet, pairs: list[Pair], numbers: dict[str, Numbers], notes: list[Note]
) -> tuple[Model, ...]:
    for name, found in numbers.items():
        notes += _checked(sheet, name, found)
    models = []
    for actual, predicted in pairs:
        model = Model(
            predicted, actual, predicted, numbers[actual].values, numbers[predicted].values
        )
        model = _in_one_unit(model, numbers[actual].unit, numbers[predicted].unit, notes)
        if not model.usable().any():
            raise InputError(
                f"No row has a number in both {quoted(actual)} and {quoted(predicted)}. "
                "Fill them in, or name other columns with --actual and --predicted."
            )
        models.append(model)
    return tuple(models)


def _checked(sheet: Sheet, name: str, numbers: Numbers) -> list[Note]:
    if name in sheet.repeats.values():
        raise repeated_name(name)
    if numbers.doubt:
        raise InputError(
            f"In {quoted(name)}, {quoted(numbers.doubt)} could have a decimal mark or a thousands "
            "mark. Save the numbers without thousands marks, or with other than three decimals."
        )
    units, unit = numbers.units, numbers.unit
    others = sum(count for other, count in units.items() if other not in ("", unit))
    scaled = unit == "%" or unit in known("cells.multipliers")
    if others > max(1, _TYPOS * units.total()) or (scaled and units[""] > 1):
        raise InputError(
            f"{quoted(name)} mixes units: {listed(unit or 'none' for unit in units)}. "
            "Write all its numbers in one unit."
        )
    notes = []
    if count := int(np.count_nonzero(numbers.unreadable)):
        row = int(numbers.unreadable.argmax())
        example = cell_text(sheet.columns[name], row)
        if count > np.count_nonzero(~np.isnan(numbers.values)):
            raise InputError(
                f"{quoted(name)} must hold numbers, but row {row + 1:,} has {quoted(example)}. "
                "residlab is for regression; name other columns with --actual and --predicted."
            )
        facts = {"column": name, "count": count, "row": row + 1, "example": example[:40]}
        notes.append(Note("unreadable", facts))
    if numbers.assumed:
        thousands = bool(np.nansum(numbers.values % 1) == 0)
        facts = {"column": name, "example": numbers.assumed, "thousands": thousands}
        notes.append(Note("mark_assumed", facts))
    return notes


def _in_one_unit(model: Model, actual_unit: str, predicted_unit: str, notes: list[Note]) -> Model:
    """Percentages stay as written, so the other side may need to become percentages too."""
    units = {actual_unit, predicted_unit}
    named = units - {""}
    # Not "m": beside bare numbers it is metres far more often than millions.
    scaled = len(units) == 2 and named & known("cells.multipliers") - {"m", "mm"}
    if scaled or (len(named) == 2 and not (all(map(is_currency, units)) and _same_money(*units))):
        raise InputError(
            f"{quoted(model.actual_name)} is in {quoted(actual_unit or 'no unit')} and "
            f"{quoted(model.predicted_name)} in {quoted(predicted_unit or 'no unit')}. "
            "Write both in one unit."
        )
    if units != {"%", ""}:
        return model
    percent, bare = (model.actual, model.predicted)[:: 1 if actual_unit else -1]
    if _size(bare) * 10 > _size(percent):
        return model
    name = model.predicted_name if actual_unit else model.actual_name
    notes.append(Note("made_percent", {"column": name}))
    return (
        replace(model, predicted=bare * 100) if actual_unit else replace(model, actual=bare * 100)
    )


def _same_money(one: str, other: str) -> bool:
    """A symbol beside a code, such as $ and USD, is taken to agree."""
    return one.isalpha() != other.isalpha()


def _size(values: Floats) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, 0.5, method="lower")) if len(sizes) else 0.0
