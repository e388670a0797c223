"""Named columns as a source gave them, before any has a role."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.errors import InputError
from residlab.reading.messages import listed, quoted
from residlab.reading.values.dates import Dates
from residlab.reading.values.text import Text
from residlab.reading.vocabulary import fold, words
from residlab.table import Note, Rows

Cells = NDArray[Any] | Text | Dates


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: dict[str, Cells]
    typed_by_hand: bool = False  # text or a workbook, where rows may be totals or remarks
    decimals: dict[str, int] = field(default_factory=dict)  # as in `Column.decimals`
    repeats: dict[str, str] = field(default_factory=dict)  # a name made up -> the one it repeats
    notes: tuple[Note, ...] = ()

    @staticmethod
    def of(named: Iterable[tuple[str, Cells]], **rest: Any) -> Sheet:
        """Trim the names, and make up names where they are absent or repeated."""
        columns: dict[str, Cells] = {}
        repeats = {}
        for position, (written, cells) in enumerate(named):
            name = first = written.strip() or (f"column {position + 1}" if position else "index")
            if name in columns:
                name = f"{first} (column {position + 1})"
                repeats[name] = first
            columns[name] = cells
        return Sheet(columns, repeats=repeats, **rest)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def take(self, rows: Rows) -> Sheet:
        return replace(self, columns={name: cells[rows] for name, cells in self.columns.items()})

    def without(self, names: Iterable[str]) -> Sheet:
        gone = set(names)
        gone |= {name for name, first in self.repeats.items() if first in gone}
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in gone})

    def noting(self, *notes: Note) -> Sheet:
        return replace(self, notes=self.notes + notes)

    def match(self, wanted: object) -> str | None:
        """The column that a user means, forgiving case and outer spaces."""
        name = str(wanted).strip()
        if name in self.columns:
            return name
        alike = [column for column in self.columns if fold(column) == fold(name)]
        return alike[0] if len(alike) == 1 else None

    def find(self, wanted: object, option: str) -> str:
        if (name := self.match(wanted)) is not None:
            return name
        raise InputError(self.refusal(wanted, option))

    def spellings(self, wanted: object) -> list[str]:
        """The column that a user means, or else all that differ from it only in form."""
        if (name := self.match(wanted)) is not None:
            return [name]
        letters = "".join(words(str(wanted)))
        return [column for column in self.columns if letters and "".join(words(column)) == letters]

    def refusal(self, wanted: object, option: str) -> str:
        folded = {fold(column): column for column in self.columns}
        close = difflib.get_close_matches(fold(str(wanted)), folded, n=1)
        hint = f"Did you mean {quoted(folded[close[0]])}? " if close else ""
        return (
            f"There is no column {quoted(str(wanted))} for {option}. "
            f"{hint}The columns are {listed(self.columns)}."
        )


def repeated_name(name: str) -> InputError:
    return InputError(f"More than one column is called {quoted(name)}. Rename or remove one.")


def cell_text(cells: Cells, row: int) -> str:
    """One cell; empty when it is missing."""
    if isinstance(cells, Text):
        return cells.cell(row).strip()
    value = cells.seconds[row] if isinstance(cells, Dates) else cells[row]
    return "" if np.isnan(value) else str(value)
