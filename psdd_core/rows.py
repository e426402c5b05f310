"""How data is held everywhere below the file readers."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from psdd_core.errors import PsddError

Rows = NDArray[np.int8]
"""One row per example and one column per variable, in the variables' order: 0, 1 or MISSING."""

MISSING = -1

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

Progress = Callable[[float, str], None]
"""Hears the fraction done and a few words on the work in hand."""


_Array = TypeVar("_Array", bound=NDArray[Any])


def split(rows: _Array, share: float = 0.2, seed: int = 0) -> tuple[_Array, _Array]:
    """Training rows and a seeded `share` of held-out rows, at least one of each. Links depend on its draws.

    >>> [part.tolist() for part in split(np.arange(5))]
    [[4, 3, 0, 1], [2]]
    """
    if len(rows) < 2:
        raise PsddError("The data needs at least two rows: one to learn from and one to hold out.")
    shuffled: Any = rows[np.random.default_rng(seed).permutation(len(rows))]
    held = min(max(round(share * len(rows)), 1), len(rows) - 1)
    return shuffled[held:], shuffled[:held]


def silent(fraction: float, message: str) -> None:
    """The Progress that nobody watches."""
