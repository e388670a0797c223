"""The columns that the user's options name."""

from collections import Counter
from typing import Any

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading.messages import quoted
from residlab.reading.sheet import Sheet

BACKTEST = ("series", "time", "cutoff", "horizon")
ROLES = ("sample_weight", "split", "lower", "upper", *BACKTEST)
_NEEDED = ("actual", "predicted", "by", *ROLES)
DERIVED_HORIZON = "horizon"  # a back-test may gain this column


class Choices(dict[str, list[str]]):
    """Names of columns, for each option."""

    @classmethod
    def as_written(cls, options: Options) -> Choices:
        return cls({o: _several(getattr(options, o)) for o in (*_NEEDED, "id", "show", "ignore")})

    def of(self, *options: str) -> list[str]:
        return list(dict.fromkeys(name for option in options for name in self.get(option, ())))

    def found_in(self, sheet: Sheet, lenient: bool) -> Choices:
        """As the sheet spells them, without any to ignore. If `lenient`, it may lack some."""
        ignored = [name for written in self["ignore"] for name in sheet.spellings(written)]
        found = Choices(ignore=ignored)
        for option in (*_NEEDED, "id", "show"):
            found[option] = []
            for written in self[option]:
                name = sheet.match(written)
                if name is None and option in ("by", "show") and written == DERIVED_HORIZON:
                    name = written
                elif name is None and not lenient:
                    raise InputError(sheet.refusal(written, f"--{option.replace('_', '-')}"))
                if name in ignored and option in _NEEDED:
                    raise InputError(
                        f"{quoted(name)} is needed, so it cannot be given to --ignore."
                    )
                if name is not None and name not in ignored:
                    found[option].append(name)
        roles = Counter([*found.of("actual", "predicted"), *(n for o in ROLES for n in found[o])])
        if twice := [name for name, count in roles.items() if count > 1]:
            raise InputError(f"{quoted(twice[0])} is given two roles. Name another column for one.")
        return found


def _several(names: Any) -> list[Any]:
    if names is None:
        return []
    return [names] if isinstance(names, str | int) else list(names)
