"""The columns that could be actual or predicted values, and how to ask when in doubt."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from residlab.errors import InputError
from residlab.reading.messages import listed
from residlab.reading.roles import names
from residlab.reading.roles.derived import derived_columns, is_forecast_table
from residlab.reading.roles.likeness import Likeness
from residlab.reading.roles.names import LIKELY, role_of, strength
from residlab.reading.sheet import Sheet, repeated_name
from residlab.reading.values.spelling import is_number
from residlab.table import Note


class Candidates:
    """`actual` and `predicted` are the user's choices; `joined` came from the file of actuals."""

    def __init__(
        self, sheet: Sheet, actual: Sequence[str], predicted: Sequence[str], joined: Collection[str]
    ) -> None:
        self.columns = [name for name in sheet.columns if name not in sheet.repeats]
        self._repeats = sheet.repeats
        self.joined = joined
        self.values = Likeness(sheet)
        self.derived = derived_columns(self.columns, ())
        self.inferred: dict[str, Note] = {}
        own = [name for name in self.columns if name not in joined and name not in actual]
        named = [name for name in own if strength(name, "predicted") >= LIKELY]
        self.unnamed = [name for name in own if name not in named]
        self.truths = [n for n in joined or self.columns if n not in named and n not in predicted]
        self.predictions = [name for name in named if self._is_prediction(name)]
        if is_forecast_table(self.columns) and "y" in self.columns and not self.predictions:
            self.predictions = self._forecasts()
        self.predictions += self._algorithms(actual)
        self.truths = [name for name in self.truths if name not in self.predictions]

    def measures(self, columns: Iterable[str]) -> list[str]:
        """Those that hold numbers and are not ids, counters or derived from a model."""
        return [
            name
            for name in columns
            if name not in self.derived
            and not (names.is_index(name) and not strength(name, "actual"))
            and not (names.is_code(name) or names.counts_time(name))
            and self.values.is_numeric(name)
        ]

    def infer(self, name: str, side: str) -> str:
        self.inferred[name] = Note("inferred", {"column": name, "side": side})
        return name

    def _is_prediction(self, name: str) -> bool:
        if names.compares_sides(name) or not self.values.is_numeric(name):
            return False
        if name not in self.derived and not names.is_about(name):
            return True
        # Beside "max_temp", the "max" in "pred_max_temp" belongs to the target and is no bound.
        twins = [other for other in self.truths if role_of(other).stem == role_of(name).stem]
        return any(strength(twin, "actual") >= LIKELY or self.measures([twin]) for twin in twins)

    def _forecasts(self) -> list[str]:
        """Nixtla names each column after its model alone."""
        found = self.measures(name for name in self.unnamed if name != "y")
        cross_validated = "cutoff" in self.columns
        return [name for name in found if cross_validated or self.values.shares_scale("y", name)]

    def _algorithms(self, actual: Sequence[str]) -> list[str]:
        """Columns named after a kind of model, if their values could be predictions."""
        found = [n for n in self.unnamed if names.is_algorithm(n) and n not in self.predictions]
        if not found:
            return []
        truths = actual or self.measures(n for n in self.truths if strength(n, "actual"))
        scale = self.values.shares_scale
        return [name for name in self.measures(found) if any(scale(t, name) for t in truths)]

    def doubt(self, side: str, candidates: Sequence[str]) -> InputError:
        """`side` is empty when neither column is known."""
        if len(self.columns) == 1 and self._repeats:
            return repeated_name(self.columns[0])
        if len(self.columns) == 1:
            return InputError(
                f"The table has one column, {listed(self.columns)}. It needs the actual and the "
                "predicted values; if the actual ones are in another file, give --actuals."
            )
        if not side and sum(map(is_number, self.columns)) > 1:
            return InputError(
                f"The first row ({listed(self.columns)}) does not say what the columns are. "
                "Add a header such as actual,predicted, or name them with --actual and --predicted."
            )
        numeric = listed(n for n in candidates if self.values.is_numeric(n) and n != "index")
        choice = (
            f"Candidates: {numeric}." if numeric else f"The columns are {listed(self.columns)}."
        )
        if not side:
            return InputError(
                "Cannot tell which columns hold the actual and the predicted values. "
                f"Name them with --actual and --predicted. {choice}"
            )
        remedy = f"Name it with --{side}"
        if side == "actual" and not self.joined:
            remedy += ", or give their file with --actuals"
        return InputError(f"Cannot tell which column holds the {side} values. {remedy}. {choice}")
