"""A column that is filled block by block, without holding two copies of it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from residlab.reading.sources.blocks import Cells
from residlab.reading.values.text import PackedLabels, Text

_INT32_LIMIT = 2**31 - 1


class GrowingArray:
    def __init__(self, expected: int) -> None:
        self._expected = expected
        self._length = 0
        self._room: NDArray[Any] = np.empty(0, np.int32)

    def extend(self, values: NDArray[Any]) -> None:
        end = self._length + len(values)
        dtype = values.dtype
        if dtype.kind == "i" and values.min() > -_INT32_LIMIT and values.max() < _INT32_LIMIT:
            dtype = np.dtype(np.int32)
        if self._length:
            dtype = np.promote_types(self._room.dtype, dtype)
        if end > len(self._room) or dtype != self._room.dtype:
            # Room that is never written to takes no memory.
            room = np.empty(max(self._expected, end * 3 // 2), dtype)
            room[: self._length] = self.array()
            self._room = room
        self._room[self._length : end] = values
        self._length = end

    def array(self) -> NDArray[Any]:
        return self._room[: self._length]


class GrowingColumn:
    def __init__(self, expected: int) -> None:
        self._expected = expected
        self._values = GrowingArray(expected)
        self._codes: dict[str, int] | None = None  # None for numbers and packed text

    def extend(self, cells: Cells) -> None:
        if not isinstance(cells, Text):
            self._values.extend(cells)
        elif isinstance(cells.labels, PackedLabels) and self._codes is None:
            self._values.extend(cells.packed())
        else:
            if self._codes is None:
                earlier, self._values, self._codes = self.cells(), GrowingArray(self._expected), {}
                if len(earlier):
                    self.extend(earlier)
            codes = self._codes
            recoded = [codes.setdefault(label, len(codes)) for label in cells.labels]
            self._values.extend(cells.spread(np.array(recoded, np.int32), -1))

    def cells(self) -> Cells:
        values = self._values.array()
        if self._codes is not None:
            return Text(values, list(self._codes))
        return Text.of_packed(values) if values.dtype.kind == "S" else values
