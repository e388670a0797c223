"""Samples of a column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def sample(values: NDArray[Any], most: int = 4096) -> NDArray[Any]:
    """Values spread through the whole array, at places that follow no period."""
    if len(values) <= most:
        return values
    return values[np.random.default_rng(0).integers(len(values), size=most)]
