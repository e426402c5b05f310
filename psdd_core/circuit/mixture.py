"""Weighted mixtures of circuits."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.logic.columns import Column
from psdd_core.rows import Floats, Rows


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """Each member may have its own vtree. All have the same variables, in the same order."""

    members: tuple[Circuit, ...]
    weights: Floats

    def __post_init__(self) -> None:
        if not self.members or len(self.members) != len(self.weights):
            raise PsddError("A mixture needs at least one member, and a weight for each.")
        if any(member.variables != self.variables for member in self.members):
            raise PsddError("The members of a mixture must have the same variables.")
        if not (np.min(self.weights) >= 0 and abs(np.sum(self.weights) - 1) < 1e-6):
            raise PsddError("The weights of a mixture must be 0 or more and add up to 1.")

    @property
    def variables(self) -> tuple[str, ...]:
        return self.members[0].variables

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.members[0].columns

    def with_columns(self, columns: tuple[Column, ...]) -> "Mixture":
        return Mixture(tuple(member.with_columns(columns) for member in self.members), self.weights)

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members)

    def log_likelihoods(self, rows: Rows) -> Floats:
        total = np.full(len(rows), -np.inf)
        for member, weight in parts(self):
            np.logaddexp(total, np.log(weight) + member.log_likelihoods(rows), out=total)
        return total

    def __repr__(self) -> str:
        return (
            f"<Mixture: {len(self.members)} circuits, {self.size} elements, {len(self.variables)} variables>"
        )


Psdd: TypeAlias = Circuit | Mixture
"""What can be saved and queried."""


def parts(model: Psdd) -> list[tuple[Circuit, float]]:
    """The circuits that have any weight, with their weights. A circuit is a mixture of one."""
    if isinstance(model, Circuit):
        return [(model, 1.0)]
    return [(member, float(w)) for member, w in zip(model.members, model.weights, strict=True) if w > 0]
