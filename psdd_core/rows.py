"""How data is held everywhere below the file readers."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int8]
"""One row per example and one column per variable, in the variables' order: 0, 1 or MISSING."""

MISSING = -1

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

Progress = Callable[[float, str], None]
"""Hears the fraction done and a few words on the work in hand."""


def silent(fraction: float, message: str) -> None:
    """The Progress that nobody watches."""
