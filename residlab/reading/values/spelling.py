"""How one shape of cell spells a number: its marks, sign, exponent and unit."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from residlab.reading.values.shapes import shape_of
from residlab.reading.vocabulary import known

# What is printed for one number in a list, an array, a tensor or a Decimal.
_WRAPPED = re.compile(
    r"(?P<before>\[*[a-z][\w.]*\([\[ ']*|[\[{][\[ ]*|\((?=.*,\))"
    r"|<tf\.tensor: .*numpy=(?:array\(\[+)?)"
    r"(?P<number>[-+]?[0.]+(?:e[-+]?0+)?)"
    r"[\]} ']*(?:,\)|(?:, *[a-z_]+=.*)?\)\]*)?>?"
)
_NUMBER = re.compile(
    r"(?P<before>[^0]*?)(?P<body>[.,]?0(?:[0.,' ]*0)?\.?)(?:e(?P<exponent>[-+]?0{1,3}))?"
    r"(?P<after>[^0]*)"
)
_BODIES = {
    ".": re.compile(r"(?:0*|0{1,3}([,' ])(?:000\1)*000|0{1,2}(?:,00)+,000)(?:\.(?P<fraction>0*))?"),
    ",": re.compile(r"(?:0*|0{1,3}([.' ])(?:000\1)*000)(?:,(?P<fraction>0+))?"),
}
_UNIT = re.compile(r"(?:[^\W\d_]|[%‰°/]){1,12}[23]?\.?")
_PLAIN_MARKS = str.maketrans("−–’", "--'", "\u200b\u200e\u200f\ufeff")
_LONGEST = 120


@dataclass(frozen=True)
class Spelling:
    places: dict[str, int]  # digits after the decimal mark, for each mark under which it is valid
    body: str
    first_digit: int = 0  # digits before it belong to a wrapper, as in "np.float64("
    exponent: str = ""
    negative: bool = False
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        """As "1,234" is."""
        return len(set(self.places.values())) > 1

    @property
    def decimal(self) -> str:
        """The decimal mark that this spelling proves, if any."""
        return next(iter(self.places)) if len(self.places) == 1 else ""

    @property
    def mark(self) -> str:
        return self.body.strip("0")


def is_currency(unit: str) -> bool:
    symbols = [char for char in unit if unicodedata.category(char) == "Sc"]
    return unit.rstrip(".") in known("cells.currencies") or (len(symbols) == 1 and len(unit) <= 4)


def same_unit(one: str, other: str) -> bool:
    return one == other or not known("cells.signs").isdisjoint({f"{one}={other}", f"{other}={one}"})


@lru_cache(maxsize=4096)
def spelling(shape: str) -> Spelling | None:
    """None when the shape is not that of a number."""
    if len(shape) > _LONGEST:
        return None
    shape = unicodedata.normalize("NFKC", shape).translate(_PLAIN_MARKS).strip().lower()
    shape = shape.removeprefix("=").removeprefix("'").strip('"')  # ways to keep text in Excel
    first_digit = 0
    if wrapped := _WRAPPED.fullmatch(shape):
        shape, first_digit = wrapped["number"], wrapped["before"].count("0")
    if not (match := _NUMBER.fullmatch(re.sub(r"^([a-z]+)\.(?=0)", r"\1 ", shape))):
        # Accounting formats write zero as a dash beside the currency.
        unit = shape.replace("-", "", 1).strip()
        return (
            Spelling({".": 0, ",": 0}, "", unit=unit)
            if "-" in shape and is_currency(unit)
            else None
        )
    fits = {mark: pattern.fullmatch(match["body"]) for mark, pattern in _BODIES.items()}
    places = {mark: len(fit["fraction"] or "") for mark, fit in fits.items() if fit}
    if (wrapped or match["exponent"]) and len(set(places.values())) > 1:
        places = {max(places, key=places.__getitem__): 3}
    signs = "".join(re.findall(r"[-+()]", match["before"] + match["after"]))
    before, after = (match[side].strip("-+() ") for side in ("before", "after"))
    if not places or signs not in ("", "-", "+", "()") or (before and after):
        return None
    if "+" in match["after"] or "(" in match["after"]:  # "65+" is a label
        return None
    if match["before"].isalpha() and not match["body"].strip("0"):  # "R7" is no price
        return None
    if before not in ("", "%") and not is_currency(before):
        return None
    if after and not (is_currency(after) or _UNIT.fullmatch(after)):
        return None
    exponent, negative = match["exponent"] or "", signs in ("-", "()")
    return Spelling(places, match["body"], first_digit, exponent, negative, before or after)


def is_number(cell: str) -> bool:
    return spelling(shape_of(cell)) is not None
