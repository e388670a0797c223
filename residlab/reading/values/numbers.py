"""Numbers from a column of text, with the decimal mark settled by the whole column."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.reading.sheet import Cells
from residlab.reading.values.dates import Dates
from residlab.reading.values.shapes import Alike, by_shape, whole_numbers
from residlab.reading.values.spelling import Spelling, is_currency, same_unit, spelling
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import known
from residlab.table import Floats, Mask

_EXACT_DIGITS = 15
_TYPOS = 0.01  # the share of cells that may end in stray letters
_OTHER_MARK = {".": ",", ",": "."}
Spelt = list[tuple[Alike, Spelling]]


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats  # NaN where missing or unreadable
    unreadable: Mask  # the rows that hold something else
    unit: str = ""  # the one that was read; cells in other units are unreadable
    mixed_units: tuple[str, ...] = ()  # if the others are too many to be typos
    decimal: str = ""  # the mark, where the column itself settles it
    doubt: str = ""  # a cell that could be read in two ways
    assumed: bool = False  # the mark was read by the custom of files like this one
    code_like: bool = False  # has leading zeros, or more digits than a float holds


def read_numbers(cells: Cells) -> Numbers:
    if isinstance(cells, Text):
        return _from_text(cells)
    if isinstance(cells, Dates):
        return Numbers(np.full(len(cells), np.nan), np.ones(len(cells), bool))
    values = finite(cells.astype(np.float64, copy=False))
    return Numbers(values, np.zeros(len(values), bool))


def finite(values: NDArray[Any]) -> NDArray[Any]:
    """With NaN for infinity; the same array if there is none."""
    infinite = values.dtype.kind == "f" and np.isinf(values).any()
    return np.where(np.isinf(values), np.nan, values) if infinite else values


def _from_text(text: Text) -> Numbers:
    style = text.style
    values = np.full(len(text.labels), np.nan)
    unreadable = np.zeros(len(values), bool)
    spelt: Spelt = []
    units: Counter[str] = Counter()
    for alike in by_shape(text):
        unreadable[alike.positions] = True
        if spelled := spelling(alike.shape):
            spelt.append((alike, spelled))
            if spelled.unit or alike.digits.any():  # zero is the same in any unit
                units[spelled.unit] += len(alike.positions)
    unit = min(units, key=lambda unit: (not is_currency(unit), -units[unit]), default="")
    spelt = [
        (a, spelled) for a, spelled in spelt if not spelled.unit or same_unit(spelled.unit, unit)
    ]
    others = [other for other in units if other and not same_unit(other, unit)]
    scaling = {"%", *known("cells.multipliers")}
    mixed = (
        sum(units[other] for other in others) > max(1, _TYPOS * units.total())
        or any(other in scaling or is_currency(other) for other in others)
        or (unit in scaling and "" in units)
    )

    proved = _proved_marks(spelt)
    decimal = settled = next(iter(proved)) if len(proved) == 1 else ""
    doubt, assumed = "", False
    if ambiguous := next(((a, s) for a, s in spelt if s.ambiguous), None):
        example, mark = text.labels[ambiguous[0].positions[0]].strip(), ambiguous[1].mark
        if not proved:
            decimal = style.decimal
        if not proved and not decimal:
            settled = _mark_by_neighbours(mark, spelt, unit, style.separator)
            decimal = settled or _customary_mark(mark, unit, style.separator)
            assumed = bool(decimal) and "," in (mark, decimal)
        doubt = "" if decimal else example
    for alike, spelled in spelt:
        values[alike.positions] = _values(alike, spelled, spelled.decimal or decimal or ".")
        unreadable[alike.positions] = False
    values[np.isinf(values)] = np.nan
    code_like = any(_is_code(alike, spelled) for alike, spelled in spelt)
    by_row = text.spread(values, np.nan), text.spread(unreadable, False)
    return Numbers(*by_row, unit, tuple(units) if mixed else (), settled, doubt, assumed, code_like)


def _proved_marks(spelt: Spelt) -> set[str]:
    marks = {spelled.decimal for _, spelled in spelt}
    # No thousands mark follows a zero.
    marks |= {s.mark for alike, s in spelt if s.ambiguous and not alike.digits[:, 0].all()}
    return marks - {""}


def _mark_by_neighbours(mark: str, spelt: Spelt, unit: str, separator: str) -> str:
    """When every marked cell looks like 1,234, those without a mark may tell what it is."""
    bare = {len(spelled.body) for _, spelled in spelt if not spelled.mark}
    if mark == "." and separator == "," and not is_currency(unit):
        return "."
    if max(bare, default=0) > 3:  # a number that would have had a thousands mark has none
        return mark
    return _OTHER_MARK[mark] if 3 in bare else ""  # 987 beside 1,234


def _customary_mark(mark: str, unit: str, separator: str) -> str:
    """Empty when in real doubt."""
    if unit in ("$", "£", "¥", "₹") or (mark == "," and separator in (",", "")):
        return "."
    if not separator:  # text in a workbook
        return ""
    return mark if (mark == ",") == (separator == ";") and not is_currency(unit) else ""


def _values(alike: Alike, spelled: Spelling, decimal: str) -> Floats:
    count, places = spelled.body.count("0"), spelled.places[decimal]
    digits = alike.digits[:, spelled.first_digit :]
    if count <= _EXACT_DIGITS and not spelled.exponent:
        values = whole_numbers(digits[:, :count]) / 10.0**places
    else:
        plain = f"{'0' * (count - places)}.{'0' * places}e{spelled.exponent or '0'}"
        written = np.tile(np.frombuffer(plain.encode(), np.uint8), (len(digits), 1))
        slots = np.flatnonzero(written[0] == ord("0"))[: count + spelled.exponent.count("0")]
        written[:, slots] += digits[:, : len(slots)]
        with np.errstate(over="ignore"):
            values = written.view(f"S{len(plain)}").ravel().astype(np.float64)
    return -values if spelled.negative else values


def _is_code(alike: Alike, spelled: Spelling) -> bool:
    if spelled.mark or spelled.exponent or spelled.first_digit or len(spelled.body) < 2:
        return False
    return len(spelled.body) > _EXACT_DIGITS or not alike.digits[:, 0].all()
