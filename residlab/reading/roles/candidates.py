"""The columns that could be actual or predicted values, and how to ask when in doubt."""

from collections.abc import Collection, Iterable, Sequence

from residlab.errors import InputError
from residlab.reading.messages import listed
from residlab.reading.roles import names
from residlab.reading.roles.bounds import find_bounds
from residlab.reading.roles.byproducts import named_kind
from residlab.reading.roles.likeness import Likeness
from residlab.reading.roles.names import LIKELY, SURE, role_of, strength
from residlab.reading.sheet import Sheet, repeated_name
from residlab.reading.values.spelling import is_number
from residlab.reading.vocabulary import is_named, mentions

_DESCRIBE_ROWS = tuple(
    f"columns.{role}" for role in ("weight", "fold", "cutoff", "horizon", "ahead")
)


class Candidates:
    """`joined` came from the file of actuals, and the user gave `reserved` other roles."""

    def __init__(self, sheet: Sheet, joined: Collection[str], reserved: Collection[str]) -> None:
        self.columns = [name for name in sheet.columns if name not in sheet.repeats]
        self._repeats = sheet.repeats
        self.joined = joined
        reserved = set(reserved)
        self.values = Likeness(sheet)
        self.free = free = [name for name in self.columns if name not in reserved]
        self.own = [n for n in free if n not in joined and not is_named(n, *_DESCRIBE_ROWS)]
        self.truths = [
            n for n in free if (n in joined or not joined) and strength(n, "predicted") < LIKELY
        ]
        kinds = {name: named_kind(name, sheet.columns) for name in free}
        bounds = find_bounds([name for name in self.own if kinds[name] != "component"])
        # Beside "max_temp", the "max" in "pred_max_temp" belongs to the target.
        stems = {role_of(name).stem for name in self.truths if self.values.is_numeric(name)}
        targets = {
            name
            for name in free
            if not names.compares_sides(name)
            and (
                strength(name, "actual") == SURE
                or (strength(name, "predicted") and role_of(name).stem in stems - {frozenset()})
            )
        }
        self.bounds = {name: bound for name, bound in bounds.items() if name not in targets}
        self.byproducts = {n: kind for n, kind in kinds.items() if kind and n not in targets}
        self.about = {name for name in free if names.is_about(name) and name not in targets}
        self.inferred: dict[str, str] = {}  # the side of each column that only its values mark

    def measures(self, columns: Iterable[str]) -> list[str]:
        """Those that hold numbers and are not ids, counters or derived from a model."""
        return [
            name
            for name in columns
            if name not in self.byproducts
            and name not in self.bounds
            and not (names.is_index(name) and not strength(name, "actual"))
            and not (names.is_code(name) or names.counts_time(name))
            and not mentions(name, "bounds.lower", "bounds.upper")
            and self.values.is_numeric(name)
        ]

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
