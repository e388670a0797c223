"""Columns of text, held without one Python string for each row."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from residlab.table import Ints, Rows

Packed = NDArray[np.bytes_]  # UTF-8, padded to a multiple of 8 bytes
WIDEST_PACKED = 128
_CACHED_ROWS = 1 << 14  # as many as fit in a processor's cache
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class PackedLabels(Sequence[str]):
    """Labels that are decoded only when asked for, as a column of ids has millions."""

    def __init__(self, packed: Packed) -> None:
        self.packed = packed

    def __len__(self) -> int:
        return len(self.packed)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> PackedLabels: ...
    def __getitem__(self, index: int | slice) -> str | PackedLabels:
        if isinstance(index, slice):
            return PackedLabels(self.packed[index])
        return self.packed[index].decode()

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self.packed.tolist())


@dataclass(frozen=True)
class Style:
    """What a file as a whole says about how it writes numbers."""

    separator: str = ","
    decimal: str = ""  # empty when no column settles it


@dataclass(frozen=True, eq=False)
class Text:
    """Each row's code into `labels`; -1 is an empty cell. Only packed labels never repeat."""

    codes: Ints
    labels: Sequence[str]
    categorical: bool = False  # the source says so, even if the labels are numbers
    style: Style = Style()

    @staticmethod
    def of_packed(packed: Packed) -> Text:
        codes, distinct = factorize(packed)
        return Text(codes, PackedLabels(distinct))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows) -> Text:
        return replace(self, codes=self.codes[rows])

    def cell(self, row: int) -> str:
        code = int(self.codes[row])
        return self.labels[code] if code >= 0 else ""

    def holds(self, part: str) -> bool:
        """Whether any label has this in it."""
        if isinstance(self.labels, PackedLabels):
            return part.encode() in self.labels.packed.tobytes()
        return part in "".join(self.labels)

    def spread(self, for_each_label: NDArray[Any], empty: Any) -> NDArray[Any]:
        """One value for each row, from one for each label."""
        return np.append(for_each_label, np.array(empty, for_each_label.dtype))[self.codes]

    def packed(self) -> Packed:
        """The labels as bytes. Those too long to be a number or a date are cut short."""
        if isinstance(self.labels, PackedLabels):
            return self.labels.packed
        cut = [label[:WIDEST_PACKED].encode(errors="replace") for label in self.labels]
        return np.array(cut, dtype=f"S{padded(max(map(len, cut), default=0))}")

    def tidied(self) -> Text:
        """With each label once, trimmed and in use, so that cells that look alike are alike."""
        used = np.zeros(len(self.labels) + 1, bool)
        used[self.codes] = True
        labels: Sequence[str]
        packed = self.labels.packed if isinstance(self.labels, PackedLabels) else None
        # Viewed as signed, spaces and bytes beyond ASCII come first.
        if (
            packed is not None
            and not ((packed.view(np.int8) <= 32) & (packed.view(np.int8) != 0)).any()
        ):
            kept = used[:-1] & (packed != b"")
            codes, labels = np.where(kept, np.cumsum(kept) - 1, -1), PackedLabels(packed[kept])
        else:
            seen: dict[str, int] = {}
            trimmed = (unicodedata.normalize("NFC", label.strip()) for label in self.labels)
            pairs = zip(trimmed, used.tolist(), strict=False)
            codes = np.array(
                [seen.setdefault(x, len(seen)) if x and use else -1 for x, use in pairs]
            )
            labels = list(seen)
        if len(labels) == len(codes) and self.codes.dtype == np.int32:
            return replace(self, labels=labels)
        return replace(self, codes=self.spread(codes.astype(np.int32), -1), labels=labels)


def padded(width: int) -> int:
    """The next multiple of 8 above a width."""
    return width // 8 * 8 + 8


def byte_matrix(packed: Packed) -> NDArray[np.uint8]:
    return packed.view(np.uint8).reshape(len(packed), packed.itemsize)


def factorize(packed: Packed) -> tuple[Ints, Packed]:
    """Codes and distinct values, in order of appearance. Hashing is far quicker than sorting."""
    words = byte_matrix(packed).view(np.uint64)
    hashes = np.zeros(len(packed), np.uint64)
    parts = [slice(at, at + _CACHED_ROWS) for at in range(0, len(packed), _CACHED_ROWS)]
    for part in parts:
        for word in words[part].T:
            mixed = (hashes[part] ^ word) * _MIXER
            hashes[part] = mixed ^ (mixed >> np.uint64(32))
    if all_differ(hashes[:5000]) and all_differ(hashes):
        return np.arange(len(packed), dtype=np.int32), packed
    codes, distinct = pd.factorize(hashes, size_hint=_CACHED_ROWS)
    del hashes
    values = np.empty(len(distinct), packed.dtype)
    values[codes] = packed
    if words.shape[1] > 1 and any(values[codes[p]].tobytes() != packed[p].tobytes() for p in parts):
        values, codes = np.unique(packed, return_inverse=True)  # two labels share a hash
    return codes.astype(np.int32), values


def count_distinct(values: NDArray[Any]) -> int:
    if (values[1:] > values[:-1]).all():
        return len(values)
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1


def all_differ(values: NDArray[Any]) -> bool:
    return count_distinct(values) == len(values)
