"""Which of a text table's first rows is its header, and the names that it gives."""

import re
from collections.abc import Iterable

from residlab.reading.roles.names import ROLE_WORDS
from residlab.reading.values.spelling import is_number
from residlab.reading.vocabulary import is_missing, mentions

Row = list[str]
_JUDGED_ROWS = 12
_HABIT = 5  # rows


def filled(row: Row) -> int:
    """A row's length without the empty cells at its end."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length


class Body:
    """What the data rows look like, from some that have the usual number of fields."""

    def __init__(self, typical: list[Row]) -> None:
        judged = typical[:: len(typical) // _JUDGED_ROWS + 1]
        columns = list(zip(*judged, strict=True))
        self.width = len(columns)
        self.needed = max(map(filled, judged))  # the names that a header must give
        self.numeric = [i for i, cells in enumerate(columns) if _mostly_numbers(cells)]

    def find_header(self, rows: list[Row]) -> int:
        """The row with the most words above columns of numbers."""
        best, merits, data_rows = 0, [], 0
        for at, row in enumerate(rows):
            merits.append(self._merit(row))
            best = at if merits[at] > merits[best] else best
            data_rows = data_rows + 1 if len(row) >= self.width and not merits[at][0] else 0
            if merits[best][0] and data_rows > _JUDGED_ROWS:
                break
        below = rows[best + 1] if best + 1 < len(rows) else []
        if _heads_groups(rows[best], below) and self._merit(below)[0]:
            return best + 1
        return best

    def _merit(self, row: Row) -> tuple[int, ...]:
        spans = len(row) >= self.needed - 1 and filled(row) <= self.width + (row[0] == "#")
        cells = [row[i] for i in self.numeric[:: len(self.numeric) // 20 + 1] if i < len(row)]
        wordy = sum(not is_number(cell) and not is_missing(cell) for cell in cells)
        if not wordy or filled(row) < min(2, self.width):
            return (0, 0, spans and filled(row) > 1)
        plain = not row[0].startswith("#")
        return (1, spans, min(count_roles(row), 2) * plain, wordy, len(set(row) - {""}), plain)


def _mostly_numbers(cells: Iterable[str]) -> bool:
    verdicts = [is_number(cell) for cell in cells if not is_missing(cell)]
    return 2 * sum(verdicts) >= max(len(verdicts), 1)


def count_roles(row: Row) -> int:
    return sum(mentions(cell, *ROLE_WORDS) for cell in set(row[:200]))


def _heads_groups(upper: Row, lower: Row) -> bool:
    """Whether one row names groups of the columns that the next names."""
    if len(upper) != len(lower) or filled(upper) < 2 or any(map(is_number, lower)):
        return False
    over = [name for name, below in zip(upper[1:], lower[1:], strict=True) if below.strip()]
    return "" in over or len(set(upper) - {""}) < sum(map(bool, upper))


def names_from(header: Row, above: Row, separator: str) -> Row:
    names = [name.strip() for name in header]
    if names[0] == "#" and separator == " ":
        return names[1:]
    if not re.match(r"# of\b", names[0]):
        names[0] = re.sub(r"^# +", "", names[0])  # as numpy.savetxt writes a header
    given = [name for name in names if name]
    enough = len(set(given)) == len(given) and (count_roles(names) or count_roles(above) < 2)
    if enough or not _heads_groups(above, header):
        return names
    joined, group = [], ""
    for over, name in zip(above, names, strict=True):
        group = over.strip() or group  # a merged cell names only its first column
        joined.append(f"{group} {name}".strip() if name or over else "")
    return joined


def are_row_names(cells: Row, quoted: bool) -> bool:
    """R's write.table and a printed DataFrame give the first column no place in the header."""
    if len(set(cells)) < max(len(cells), 3):
        return False
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1))
    return quoted or not any(map(is_number, cells)) or cells in counts


def fewest_fields(rows: list[Row], width: int) -> int:
    """Some writers leave out the empty cells that end a row.

    That is believed where many rows do it, and only of the text after the last column of numbers:
    a field lost further left then shows, as text in that column.
    """
    full = [row for row in rows if len(row) == width]
    short = [row for row in rows if 1 < len(row) < width and any(map(is_number, row))]
    numeric = Body(full).numeric if full and len(short) >= _HABIT else []
    return numeric[-1] + 1 if numeric else width
