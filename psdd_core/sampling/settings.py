"""Everything besides the formula that determines a run of the sampler."""

from dataclasses import dataclass
from typing import Literal, get_args

from psdd_core.errors import PsddError

Compression = Literal["random", "none", "all"]

DEFAULT_ELEMENTS = 2_000
"""The default budget, in elements. It grows if the formula needs more."""
DEFAULT_LIMIT = 200_000
"""The most that the default budget grows to, unless even the smallest circuit needs more."""
MAX_ELEMENTS = 5_000_000


@dataclass(frozen=True)
class Override:
    """The user's answer to one of the sampler's choices. The functions in `overrides.py` make these."""

    address: tuple[int, ...]
    """The path from the root to the node: 2i leads to the prime of element i, and 2i + 1 to its sub."""
    choice: Literal["ordering", "coin", "compression"]
    where: str
    """Which coin or which group, by the name of a branch; empty for the ordering."""
    answer: tuple[int, ...]


@dataclass(frozen=True)
class Settings:
    ordering: tuple[str, ...] = ()
    """A list of some variables is the root's prime side. A list of all is the vtree's leaves, in order."""
    marginalize: float = 0.5
    """The probability p of skipping a variable that the formula leaves free."""
    compress: Compression = "random"
    vtree: str = "random"
    """One of SHAPES, or a typed vtree such as `((B, C), (A, D))`."""
    max_elements: int | None = None
    """The budget: the most elements that the circuit may have."""
    seed: int = 0
    merge: float = 0.0
    """The probability that equal subs, left uncompressed, share one subcircuit."""
    relax: int | None = None
    """Stop at this many primes and forget the remaining prime variables from the subs, gaining models."""
    overrides: tuple[Override, ...] = ()
    """Choices made by hand. They are applied in order, each to the circuit that the earlier ones left."""
    forget: bool = True
    """Whether to skip a variable where both its values leave the same sub. Without that, the tree of primes
    branches on every variable, and so grows exponentially."""
    whole_columns: bool = True
    """Whether a variable with several values is treated as one: its binary variables stay together in the
    vtree, and the tree of primes branches on all its values in one step."""

    def __post_init__(self) -> None:
        for name, value in (("marginalization", self.marginalize), ("merge", self.merge)):
            if not 0 <= value <= 1:
                raise PsddError(f"The {name} probability must lie between 0 and 1, but is {value}.")
        if self.compress not in get_args(Compression):
            raise PsddError(f"Compression is random, none or all, but not {self.compress}.")
        if self.max_elements is not None and not 1 <= self.max_elements <= MAX_ELEMENTS:
            raise PsddError(f"The budget must lie between 1 and {MAX_ELEMENTS:,} elements.")
        if self.relax is not None and self.relax < 1:
            raise PsddError("Relaxation needs at least 1 prime a node.")
        if self.seed < 0:
            raise PsddError(f"The seed cannot be negative, but is {self.seed}.")
