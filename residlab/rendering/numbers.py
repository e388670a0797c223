"""Numbers and dates as a person would write them, at any scale."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from residlab.table import DAY

MINUS = "−"
_LARGE = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"))


def magnitude(value: float) -> int:
    """The power of ten of the leading digit."""
    return math.floor(math.log10(abs(value))) if value else 0


def fixed(value: float, decimals: int) -> str:
    """Rounded to a decimal place, which is negative for tens, hundreds and so on."""
    return f"{round(float(value), decimals) + 0.0:,.{max(decimals, 0)}f}".replace("-", MINUS)


def scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{int(exponent)}".replace("-", MINUS)


def number(value: float | None, digits: int = 3) -> str:
    """A size, to so many significant digits: 3.86, 12,400, 1.25 million, 4.2e−9."""
    if value is None or math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if value == 0:
        return "0"
    rounded = float(f"{value:.{digits - 1}e}")
    if not 1e-4 <= abs(rounded) < 1e15:
        return scientific(value, digits)
    for size, word in _LARGE:
        if abs(rounded) >= size:
            return number(rounded / size, digits) + word
    return fixed(rounded, digits - 1 - magnitude(rounded))


def rough(value: float | None) -> str:
    """A size for a sentence: two digits, but 126 rather than 130."""
    return number(value, 3 if value and 100 <= abs(value) < 1000 else 2)


def signed(value: float | None, digits: int = 3) -> str:
    return ("+" if value is not None and value > 0 else "") + number(value, digits)


def position(value: float, span: float) -> str:
    """A place on a scale whose values range over `span`: enough digits to tell places apart."""
    if not value or not span > 0 or not math.isfinite(span):
        return exact(value)
    digits = min(max(magnitude(value) - magnitude(span) + 3, 2), 15)
    if not 1e-4 <= abs(value) < 1e15:
        return "0" if abs(value) < span * 1e-9 else scientific(value, digits)
    if abs(value) >= 1e6 and digits <= 4:
        return number(value, digits)
    text = fixed(value, digits - 1 - magnitude(value))
    text = text.rstrip("0").rstrip(".") if "." in text else text
    # Years and the like read better without a comma.
    return text.replace(",", "") if 1000 <= value < 3000 and span < 500 else text


def exact(value: float) -> str:
    """A value as its file would have it, so that it can be searched for."""
    return f"{value:.15g}".replace("-", MINUS)


def aligned(values: Sequence[float], smallest: float) -> list[str]:
    """A table's cells with equal decimals: their own, or enough for three digits of `smallest`."""
    most = max(2 - magnitude(smallest), 0)
    if most > 6 or max(map(abs, values)) >= 1e15:
        return [position(value, abs(smallest)) for value in values]
    texts = [f"{value:.{most}f}".partition(".")[2].rstrip("0") for value in values]
    return [fixed(value, max(map(len, texts))) for value in values]


def score(value: float | None, extra: int = 0, beside: float | None = None) -> str:
    """A ratio such as R², which never rounds to a perfect 1 unless it is one.

    It gets `extra` more decimals than it needs, and no fewer than the value `beside` it.
    """
    if value is None or not abs(value) < 10:
        return number(value, 3 + extra)
    if 0.999_999 < value < 1:
        return "> 0.999999"
    gaps = [1 - ratio for ratio in (value, beside or 0) if 0.95 < ratio < 1]
    return fixed(value, extra + (min(max(3, -magnitude(min(gaps))), 6) if gaps else 2))


def percent(share: float | None, extra: int = 0) -> str:
    """A fraction as a percentage, which is 0% or 100% only when it is exactly that."""
    if share is None or not math.isfinite(share):
        return "undefined"
    if extra:
        return number(share * 100, 2 + extra) + "%"
    if 0.995 <= share < 1:
        return "over 99%"
    size = abs(share) * 100
    if size == 0 or 9.95 <= size < 1000:
        return fixed(share * 100, 0) + "%"
    return number(share * 100, 2).removesuffix(".0") + "%"


def moment(seconds: float, span: float = math.inf) -> str:
    """A date, with the time of day when the dates range over a short `span`."""
    unit = "D" if span > 10 * DAY else "m" if span > 600 else "s"
    text = str(np.datetime64(int(seconds), "s").astype(f"datetime64[{unit}]"))
    return text.removesuffix("T00:00").replace("T", " ")


def count(value: int) -> str:
    return f"{value:,}"


def counted(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def listed(items: Iterable[object], word: str = "and", limit: int = 6, rest: str = "more") -> str:
    """As in "A, B and C". A long list ends in how many more there are."""
    names = [str(item) for item in items]
    if len(names) > limit + 1:
        names[limit:] = [f"{len(names) - limit:,} {rest}"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def times(ratio: float) -> str:
    """A ratio in words that can go before "the": "twice", "half", "1.25 times"."""
    text = fixed(ratio, 2) if 0.1 <= ratio < 1.95 else number(ratio, 2).removesuffix(".0")
    return {"2": "twice", "0.50": "half"}.get(text, f"{text} times")


def versus(ratio: float) -> str:
    """A ratio in words that can go before "that of": "19% below", "3.1 times"."""
    if ratio >= 2:
        return times(ratio)
    return (
        f"{percent(abs(1 - ratio))} {'below' if ratio < 1 else 'above'}"
        if ratio != 1
        else "equal to"
    )


def sentence(*parts: str | None) -> str:
    """Sentences, of which some may be missing, as one text."""
    return " ".join(part[0].upper() + part[1:] for part in parts if part)


def agree(value: int, one: str, several: str) -> str:
    return one if value == 1 else several


def level_percent(level: float) -> str:
    """A claimed level, with all of its digits: 97.5%."""
    return f"{level * 100:.6g}%"
