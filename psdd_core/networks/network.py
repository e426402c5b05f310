"""A discrete Bayesian network."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from psdd_core.errors import PsddError
from psdd_core.rows import Floats


@dataclass(frozen=True, eq=False)
class NetworkVariable:
    name: str
    values: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats
    """The conditional probabilities, with an axis for each parent and a last axis for the variable itself."""


@dataclass(frozen=True, eq=False)
class Network:
    variables: tuple[NetworkVariable, ...]

    def __post_init__(self) -> None:
        try:
            TopologicalSorter({each.name: each.parents for each in self.variables}).prepare()
        except CycleError as error:
            cycle = " → ".join(error.args[1])
            raise PsddError(f"A Bayesian network cannot have a cycle, but this one has {cycle}.") from None
