"""Joining two files' rows on keys. A key array holds the old file's rows, then the new file's."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from residlab.table import Column, Ints

Links = tuple[Ints, Ints]  # positions in the old file and in the new, pair by pair


def stack(old: Column, new: Column) -> Column:
    """The old values followed by the new; as labels, if the files disagree about the kind."""
    if old.kind == new.kind != "category":
        return replace(new, values=np.concatenate([old.values, new.values]))
    old, new = as_labels(old), as_labels(new)
    if _same_labels(old, new):
        return replace(new, values=np.concatenate([old.values, new.values]))
    codes, labels = pd.factorize(np.array([*new.labels, *old.labels], dtype=object))
    old_codes = np.concatenate([codes[len(new.labels) :], [-1]])[old.values]
    new_codes = np.concatenate([codes[: len(new.labels)], [-1]])[new.values]
    in_old = np.zeros(len(labels), np.intp)
    in_old[codes[len(new.labels) :]] = np.arange(len(old.labels))

    def stand_in(code: int) -> str:
        if code < len(new.labels):
            return new.stand_in(code) if new.stand_in else ""
        reference = old.stand_in(int(in_old[code])) if old.stand_in else ""
        return reference and f"{reference} of the baseline"

    values = np.concatenate([old_codes, new_codes])
    return replace(new, values=values, labels=labels.tolist(), stand_in=stand_in)


def stack_shared(old: Iterable[Column], new: Iterable[Column]) -> tuple[Column, ...]:
    """Each column that both files have, stacked."""
    by_name = {column.name: column for column in old}
    return tuple(stack(by_name[column.name], column) for column in new if column.name in by_name)


class Keys:
    """Rows numbered so that they share a number when they agree on every column so far."""

    def __init__(self, codes: Ints, old_rows: int) -> None:
        self.codes = codes
        self.old, self.new = codes[:old_rows], codes[old_rows:]
        self.distinct = int(codes.max(initial=-1)) + 1
        self.old_counts = np.bincount(self.old, minlength=self.distinct)
        self.new_counts = np.bincount(self.new, minlength=self.distinct)

    @classmethod
    def of(cls, values: np.typing.ArrayLike, old_rows: int) -> Keys:
        return cls(_number(values), old_rows)

    def refined(self, values: np.typing.ArrayLike) -> Keys:
        return Keys.of(_number(values) * self.distinct + self.codes, len(self.old))

    @property
    def matches(self) -> int:
        return int(np.minimum(self.old_counts, self.new_counts).sum())

    @property
    def unmatched(self) -> int:
        """Of the shorter file's rows."""
        return min(len(self.old), len(self.new)) - self.matches

    @property
    def coincidence(self) -> float:
        """The chance that a row of each file, picked at random, have the same key."""
        return float(self.old_counts @ self.new_counts) / max(len(self.old) * len(self.new), 1)

    @property
    def unique(self) -> bool:
        return bool((self.old_counts <= 1).all() and (self.new_counts <= 1).all())

    def shuffled(self) -> Keys:
        """The same rows dealt to the two files at random, as two fresh samples would be."""
        return Keys(np.random.default_rng(0).permutation(self.codes), len(self.old))

    def join(self) -> Links:
        """Rows with the same key; those that share one are paired in their files' order."""
        if self.unique:
            place = np.full(self.distinct, -1)
            place[self.old] = np.arange(len(self.old))
            old = place[self.new]
            return old[old >= 0], np.flatnonzero(old >= 0)
        turns = [_turn(self.old, self.old_counts), _turn(self.new, self.new_counts)]
        return self.refined(np.concatenate(turns)).join()

    def join_in_order(self) -> Links | None:
        """If the shorter file is the longer with some rows taken out, which rows stayed."""
        old_is_longer = len(self.old) >= len(self.new)
        longer, shorter = (self.old, self.new) if old_is_longer else (self.new, self.old)
        remaining = enumerate(longer.tolist())
        places = []
        for wanted in shorter.tolist():
            for place, key in remaining:
                if key == wanted:
                    places.append(place)
                    break
            else:
                return None
        links = np.array(places), np.arange(len(shorter))
        return links if old_is_longer else links[::-1]


def combined(columns: Iterable[np.typing.ArrayLike]) -> Ints:
    """Rows numbered in order of appearance, alike where they agree on every column."""
    codes, *others = (_small(np.asarray(column)) for column in columns)
    for other in others:
        codes = _number(codes * (other.max(initial=0) + 1) + other)
    return codes if others else _number(codes)


def _small(values: np.typing.NDArray[Any]) -> Ints:
    """As small whole numbers. Those that already are need no hashing."""
    if values.dtype.kind == "i" and np.abs(values).max(initial=0) < len(values):
        return values.astype(np.intp) - values.min()
    return _number(values)


def _number(values: np.typing.ArrayLike) -> Ints:
    return pd.factorize(np.asarray(values), use_na_sentinel=False)[0]


def _turn(codes: Ints, counts: Ints) -> Ints:
    """How many earlier rows have the same code."""
    turn = np.empty(len(codes), dtype=np.intp)
    first = np.repeat(np.cumsum(counts) - counts, counts)
    turn[np.argsort(codes, kind="stable")] = np.arange(len(codes)) - first
    return turn


def _same_labels(old: Column, new: Column) -> bool:
    """Millions of ids are compared as the bytes that reading keeps, where it does."""
    if hasattr(old.labels, "packed") and hasattr(new.labels, "packed"):
        return np.array_equal(old.labels.packed, new.labels.packed)
    return list(old.labels) == list(new.labels)


def as_labels(column: Column) -> Column:
    """Numbers or dates that only name groups."""
    if column.kind == "category":
        return column
    codes, values = pd.factorize(column.values, sort=True)
    labels = [column.text(value) for value in values.tolist()]
    return Column(column.name, "category", codes.astype(np.int32), labels)
