"""The residuals' shape as numbers for a Mermaid xychart, which GitHub draws.

Mermaid spaces a line's points evenly and reads no exponents. No user's text goes in.
"""

from dataclasses import dataclass

import numpy as np

from residlab.analysis.views.trends import Trend
from residlab.rendering.numbers import exact, magnitude, scientific
from residlab.table import Floats


@dataclass(frozen=True)
class Scale:
    """Writes an axis's values as plain decimals."""

    low: float
    high: float

    @property
    def _power(self) -> int:
        power = magnitude(self.high / 2 - self.low / 2)
        return 0 if -3 <= power <= 5 else power // 3 * 3

    @property
    def _origin(self) -> float:
        """Taken off values whose labels would otherwise be too long to fit."""
        place = magnitude(self.high / 2 - self.low / 2)
        return round(self.low, -place - 2) if magnitude(self.low) > place + 3 else 0.0

    @property
    def unit(self) -> str:
        origin = f" {'less' if self._origin > 0 else 'plus'} {exact(abs(self._origin))}"
        power = f" (in units of {scientific(10.0**self._power, 1)})"
        return (origin if self._origin else "") + (power if self._power else "")

    def text(self, value: float) -> str:
        decimals = max(3 - magnitude(self.high / 2 - self.low / 2) + self._power, 0)
        scaled = round((value - self._origin) / 10.0**self._power, decimals)
        return np.format_float_positional(scaled + 0.0, trim="-")

    @property
    def range(self) -> str:
        return f"{self.text(self.low)} --> {self.text(self.high)}"


@dataclass(frozen=True)
class Chart:
    x: Scale
    y: Scale
    lines: tuple[str, ...]  # three for each band: low, high and mean; the baseline's come first


def chart(band: Trend | None, baseline: Trend | None = None) -> Chart | None:
    """None where there is no shape. The baseline is drawn if it covers most of the same range."""
    if band is None or not band.x[-1] > band.x[0]:
        return None
    low, high, bands = band.x[0], band.x[-1], [band]
    if baseline is not None:
        shared = max(low, baseline.x[0]), min(high, baseline.x[-1])
        if shared[1] - shared[0] > 0.7 * (high - low):
            (low, high), bands = shared, [baseline, band]
    x = np.linspace(low, high, len(band.x))
    lines: list[Floats] = [
        np.interp(x, each.x, each.mean + sds * each.sd) for each in bands for sds in (-2, 2, 0)
    ]
    reach = 1.1 * float(np.abs(lines).max())
    if not 0 < reach < np.inf:
        return None
    y = Scale(-reach, reach)
    texts = tuple(", ".join(map(y.text, line.tolist())) for line in lines)
    return Chart(Scale(float(low), float(high)), y, texts)
