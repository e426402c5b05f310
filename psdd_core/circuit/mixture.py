"""Weighted mixtures of circuits."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.engine import evaluation
from psdd_core.circuit.engine.schedule import TABLE_CELLS, Schedule
from psdd_core.circuit.notebook import DrawnInNotebooks
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.rows import Floats, Rows


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(DrawnInNotebooks):
    """A weighted sum of circuits over the same variables, in the same order. Each may have its own vtree."""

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
        """The number of elements in all the members together."""
        return sum(member.size for member in self.members)

    def log_likelihoods(self, rows: Rows) -> Floats:
        """The natural log of each row's probability, with missing cells summed out; -inf if impossible."""
        total = np.full(len(rows), -np.inf)
        for which in evaluation.chunks(np.arange(len(rows)), 1 + TABLE_CELLS // len(self.members)):
            total[which] = np.logaddexp.reduce(self.log_shares(rows[which]))
        return total

    def log_shares(self, rows: Rows) -> Floats:
        """For each of the `parts` and each row, the log of weight × probability."""
        shares: dict[Circuit, Floats] = {}
        for group in by_structure(self):
            logs = evaluation.log_likelihoods(
                group[0][0].schedule, [c.log_parameters for c, _ in group], rows
            )
            shares |= {circuit: log for (circuit, _), log in zip(group, logs, strict=True)}
        return np.array([shares[circuit] + np.log(weight) for circuit, weight in parts(self)])

    @cached_property
    def schedule(self) -> Schedule:
        """One schedule for the whole mixture. For a single row it is much quicker than a pass per member."""
        shared = {group[0][0].structure: group[0][0].schedule for group in by_structure(self)}
        return Schedule.joined([shared[circuit.structure] for circuit, _ in parts(self)])

    @cached_property
    def log_parameters(self) -> Floats:
        """The log parameters of each of the `parts` in turn, followed by the logs of their weights."""
        circuits, weights = zip(*parts(self), strict=True)
        return np.concatenate([*(circuit.log_parameters for circuit in circuits), np.log(weights)])

    def __getstate__(self) -> dict[str, object]:
        return {"members": self.members, "weights": self.weights}

    def __repr__(self) -> str:
        return (
            f"<Mixture: {len(self.members)} circuits, {self.size} elements, {len(self.variables)} variables>"
        )


Psdd: TypeAlias = Circuit | Mixture
"""A model that can be saved and queried, unlike the baselines."""


def members(model: Psdd) -> tuple[Circuit, ...]:
    """All of a mixture's circuits, or the one circuit. Users see them numbered in this order."""
    return model.members if isinstance(model, Mixture) else (model,)


def parts(model: Psdd) -> list[tuple[Circuit, float]]:
    """The terms of the model's weighted sum: the `members` whose weight is above 0, each with its weight.

    Use this to compute probabilities, and never to number the members.
    """
    if isinstance(model, Circuit):
        return [(model, 1.0)]
    return [(member, float(w)) for member, w in zip(model.members, model.weights, strict=True) if w > 0]


def by_structure(model: Psdd) -> list[list[tuple[Circuit, float]]]:
    """The `parts`, grouped so that those of a group differ in their weights only."""
    groups: dict[bytes, list[tuple[Circuit, float]]] = {}
    for circuit, weight in parts(model):
        groups.setdefault(circuit.structure, []).append((circuit, weight))
    return list(groups.values())
