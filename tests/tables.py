"""Small prediction tables with known flaws, for the tests of the front doors."""

import numpy as np
import pandas as pd

from residlab import reading
from residlab.options import Options


def read_table(source=None, *, lenient=False, compared=False, **options):
    return reading.read_table(source, Options.of(**options), lenient=lenient, compared=compared)


def predictions(rows=400, zone_shift=0.0, noise=2.0):
    """Healthy unless zone C is shifted. The actuals are the same whatever the flaws."""
    rng = np.random.default_rng(0)
    truth, zone = rng.uniform(40, 90, rows), rng.choice(list("ABCD"), rows)
    actual = truth + rng.normal(0, noise, rows)
    predicted = truth - zone_shift * (zone == "C")
    ids = [f"order-{row}" for row in range(rows)]
    return pd.DataFrame({"id": ids, "zone": zone, "actual": actual, "predicted": predicted})
