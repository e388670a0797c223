"""The columns that mark training and held-out rows, and folds of a cross-validation."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from residlab.errors import InputError
from residlab.keys import as_labels
from residlab.reading.messages import listed, quoted
from residlab.reading.values.columns import is_whole
from residlab.reading.vocabulary import is_named, known, words
from residlab.table import Column, Mask

_KINDS = ("training", "validation", "test")
_DERIVED = ("columns.cutoff", "columns.horizon")  # a back-test may gain columns of these names
_MOST_LABELS = 12
_MOST_FOLDS = 100
_FOLD_LABEL = re.compile(r"(?i)(repeat\d+\W*)?(fold|resample|bootstrap|slice)\W?_?\d+(\.rep\d+)?")
_TRUTHS = {"true": 1, "yes": 1, "t": 1, "y": 1, "1": 1, "false": 0, "no": 0, "f": 0, "n": 0, "0": 0}


def find_split(columns: Mapping[str, Column], named: list[str], free: list[str]) -> Column | None:
    if named:
        return _named_split(columns[named[0]])
    found = []
    for column in (columns[name] for name in free if not is_named(name, *_DERIVED)):
        # "is_valid" and a bare "train" say other things more often than they mark a split.
        parts = words(column.name)
        flags = len(parts) > 1 and "valid" not in parts
        if flags and (labelled := _from_flags(column)):
            found.append(labelled)
        elif column.kind == "category" and 0 < len(column.labels) <= _MOST_LABELS:
            kinds = set(map(_kind, column.labels))
            spans = "training" in kinds and bool(kinds & {"validation", "test"})
            if is_named(column.name, "columns.split"):
                found += [column] if spans or "" not in kinds else []
            elif "" not in kinds and (
                spans or {*map(str.lower, column.labels)} == {"validation", "test"}
            ):
                found.append(column)
    # Of "is_train", "is_val" and "is_test", the last says which rows to judge.
    return max(found, key=lambda c: max(_rank(label) for label in c.labels), default=None)


def _named_split(column: Column) -> Column:
    split = _from_flags(column) or as_labels(column)
    if not any(map(_kind, split.labels[:_MOST_FOLDS])):
        raise InputError(
            f"{quoted(column.name)} holds {listed(split.labels)}, which do not say which rows are "
            "held out. Label them train, validation or test, or give the column to --by instead."
        )
    return split


def held_out_and_training(split: Column, scored: Mask) -> tuple[Mask | None, Mask | None]:
    """Test rows are held out, or else validation rows, or else all that are not for training."""
    kinds = np.array([*map(_kind, split.labels), "missing"])
    rows = {kind: (kinds == kind)[split.values] for kind in (*_KINDS, "")}
    present = [kind for kind in ("test", "validation", "") if (rows[kind] & scored).any()]
    training = rows["training" if "training" in kinds else ""]
    if not present or not (scored & ~rows[present[0]]).any():
        return None, None
    return rows[present[0]], training if (training & scored).any() else None


def find_fold(columns: Iterable[Column]) -> Column | None:
    for column in columns:
        if column.kind == "category":
            labels = column.labels if len(column.labels) <= _MOST_FOLDS else ()
            named = is_named(column.name, "columns.fold")
            numbered = named and all(label[-1].isdigit() for label in labels)
            if len(labels) > 1 and (numbered or all(map(_FOLD_LABEL.fullmatch, labels))):
                return column
        elif is_named(column.name, "columns.fold") and column.kind == "number" and is_whole(column):
            first, last = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
            # A "split" of two numbers is as likely to mark training and test rows.
            if first <= 1 and ("fold" not in column.name.lower()) < last - first < _MOST_FOLDS:
                return as_labels(column)
    return None


def _kind(label: str) -> str:
    """Empty unless the label names a split."""
    parts = [word for word in words(label) if not word[0].isdigit()]
    readings = (
        " ".join(parts),
        " ".join(w for w in parts if w not in known("splits.filler") | {"in"}),
    )
    return next((k for k in _KINDS for text in readings if is_named(text, f"splits.{k}")), "")


def _rank(label: str) -> int:
    return ("", *_KINDS).index(_kind(label))


def _from_flags(column: Column) -> Column | None:
    """A column such as "is_test", with the labels of the splits."""
    kind = _kind(column.name)
    if not kind or column.kind == "date" or not is_whole(column):
        return None
    flags = as_labels(column)
    truths = [_TRUTHS.get(label.lower().removesuffix(".0")) for label in flags.labels[:3]]
    if None in truths or not 0 < len(flags.labels) <= 2:
        return None
    labels = ["test", "train"] if kind == "training" else ["train", kind]
    return Column(column.name, "category", np.array([*truths, -1], np.int32)[flags.values], labels)
