"""The steps by which the sampler makes one partition. Walkthroughs turn these into frames.

Branches form the tree of primes. A branch's name spells its path, one character per variable of the
ordering: 1 or 0 for the value taken, a, b, c, … for a column's values, and - where the variable was forgotten
or marginalized. The root is "".

Variables are indices into the formula's variables, and formulas are numbers in the run's `Bdds`. A whole
column is represented by its first variable: `Ordered.columns` says which variables stand for columns.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from psdd_core.sampling.columns import ColumnVariables

Decider = Literal["chance", "settings", "user", "data"]
"""Who made a choice. "settings" is the user's ordering, p of 0 or 1, or compression none or all."""


class Branch(NamedTuple):
    """A path in the tree of primes. Its prime is the path's tests, and its sub is what remains of φ."""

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
    """If data made the choice, a sentence that says why. The same holds for the other steps."""
    columns: ColumnVariables = field(default_factory=dict, compare=False)
    """The entries of `ordering` that stand for whole columns, each with all its variables."""


@dataclass(frozen=True)
class Expanded:
    """The branch forks on a binary variable. Only with forgetting off can the two subs be equal."""

    branch: Branch
    variable: int
    high: Branch
    low: Branch


@dataclass(frozen=True)
class ExpandedColumn:
    """The branch forks on a whole column, with one result for each of the column's values."""

    branch: Branch
    variable: int
    results: tuple[Branch, ...]


@dataclass(frozen=True)
class Forgot:
    """These consecutive variables are skipped, because all their values leave the same sub."""

    branch: Branch
    variables: tuple[int, ...]
    result: Branch


@dataclass(frozen=True)
class Tossed:
    """A coin is tossed for a free variable. There is one result if it is marginalized, else one per value."""

    branch: Branch
    variable: int
    results: tuple[Branch, ...]
    by: Decider
    evidence: str = ""


CutCause = Literal["budget", "relaxation", "forced values"]


@dataclass(frozen=True)
class Cut:
    """Expansion stops at this branch, before `variables`.

    A cut by the budget has one result for each distinct sub, as if all that is left were marginalized and
    compressed. A cut by relaxation has one result, whose sub has forgotten those variables. The results'
    names are the branch's name followed by /0, /1 and so on.
    """

    branch: Branch
    variables: tuple[int, ...]
    results: tuple[Branch, ...]
    by: CutCause


@dataclass(frozen=True)
class Dropped:
    """The branch gives no element, because its sub is ⊥."""

    branch: Branch


@dataclass(frozen=True)
class Compressed:
    """In a group of elements with equal subs, those at the positions `chosen` are joined into `result`.

    The result takes the name and position of the first chosen element. Choosing only one changes nothing.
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


SamplerStep = Ordered | Expanded | ExpandedColumn | Forgot | Tossed | Cut | Dropped | Compressed | Partitioned
