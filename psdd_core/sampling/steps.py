"""What the sampler reports while it makes one partition.

Branches form the tree of primes. A branch's name spells its path, one character per variable of the
ordering: 1 or 0 for the value taken, - where the variable was forgotten or marginalized. The root is "".
Variables are indices into the formula's variables, and formulas are numbers in the run's `Bdds`.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Decider = Literal["chance", "settings", "user", "data"]
"""Who made a choice. "settings" is the user's ordering, p of 0 or 1, or compression none or all."""


class Branch(NamedTuple):
    name: str
    prime: int
    sub: int


@dataclass(frozen=True)
class Ordered:
    """The first step: the prime ordering is chosen."""

    ordering: tuple[int, ...]
    root: Branch
    by: Decider
    evidence: str = ""


@dataclass(frozen=True)
class Expanded:
    """The variable matters to the sub, so the branch forks."""

    branch: Branch
    variable: int
    high: Branch
    low: Branch


@dataclass(frozen=True)
class Forgot:
    """Both values of each of these consecutive variables leave the same sub."""

    branch: Branch
    variables: tuple[int, ...]
    result: Branch


@dataclass(frozen=True)
class Tossed:
    """The coin for a free variable: one result if it is marginalized, else (high, low)."""

    branch: Branch
    variable: int
    results: tuple[Branch, ...]
    by: Decider
    evidence: str = ""


CutCause = Literal["budget", "relaxation", "forced values"]


@dataclass(frozen=True)
class Cut:
    """Expansion stops at this branch, before `variables`.

    The budget gives it one result for each distinct sub, which marginalizes and compresses all that is left.
    Relaxation gives it one result, whose sub has forgotten those variables. Results are named name/0, name/1…
    """

    branch: Branch
    variables: tuple[int, ...]
    results: tuple[Branch, ...]
    by: CutCause


@dataclass(frozen=True)
class Dropped:
    """The sub is ⊥."""

    branch: Branch


@dataclass(frozen=True)
class Compressed:
    """Of a group with equal subs, those at the positions `chosen` become `result`; one alone stays as it is.

    The result takes the name and place of the first of them.
    """

    group: tuple[Branch, ...]
    chosen: tuple[int, ...]
    result: Branch
    by: Decider
    evidence: str = ""


@dataclass(frozen=True)
class Partitioned:
    """The last step: the node's elements, in the circuit's order."""

    elements: tuple[Branch, ...]


SamplerStep = Ordered | Expanded | Forgot | Tossed | Cut | Dropped | Compressed | Partitioned
