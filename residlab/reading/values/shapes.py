"""Cells grouped by shape: their text with every digit written as 0.

A million prices or timestamps have a handful of shapes. Each shape is understood once, in Python,
and the digits of all its cells are then read at once, in numpy.
"""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from residlab.reading.values.text import Text, byte_matrix, factorize
from residlab.reading.vocabulary import is_missing
from residlab.table import Ints

Digits = NDArray[np.uint8]
_ZEROS = str.maketrans("123456789", "0" * 9)
_BYTE_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_FULL_WIDTH = b"\xef\xbc"  # how the UTF-8 of a digit typed on an East Asian keyboard starts
_PROBED_LABELS = 24


@dataclass(frozen=True, eq=False)
class Alike:
    """The labels of one shape."""

    shape: str
    positions: Ints  # among the labels
    digits: Digits  # a row for each label, a column for each digit


def shape_of(cell: str) -> str:
    return cell.translate(_ZEROS)


def by_shape(text: Text) -> Iterator[Alike]:
    """The labels that are not missing."""
    packed = text.packed()
    if _FULL_WIDTH in packed.tobytes():
        packed = Text(text.codes, [unicodedata.normalize("NFKC", x) for x in text.labels]).packed()
    zeroed = np.frombuffer(packed.tobytes().translate(_BYTE_ZEROS), packed.dtype)
    codes, shapes = factorize(zeroed)
    order = np.argsort(codes.astype(np.min_scalar_type(len(shapes))), kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(codes))[:-1])
    for shape, positions in zip(shapes.tolist(), groups, strict=False):
        if not is_missing(text.labels[positions[0]]):
            places = [place for place, byte in enumerate(shape) if byte == ord("0")]
            digits = byte_matrix(packed[positions])[:, places] - np.uint8(ord("0"))
            yield Alike(shape.decode(), positions, digits)


def whole_numbers(digits: Digits) -> Ints:
    total = np.zeros(len(digits), np.int64)
    for place in digits.T:
        total *= 10
        total += place
    return total


def seems(text: Text, understood: Callable[[str], object]) -> bool:
    """A quick look at a few labels, to spare free text the full reading."""
    probed = text.labels[:: len(text.labels) // _PROBED_LABELS + 1]
    verdicts = [bool(understood(shape_of(cell))) for cell in probed if not is_missing(cell)]
    return 2 * sum(verdicts) >= len(verdicts)
