"""How a few circuits differ from the first of them: in size, on held-out rows, and world by world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from psdd_core.circuit.checks import path_counts
from psdd_core.circuit.circuit import NEGATIVE, POSITIVE, Circuit
from psdd_core.rows import Floats, Rows

FEW_WORLDS = 4_096
"""More are not listed."""
NOTICEABLE = 0.05
"""Smoothing alone moves most probabilities, but by a smaller share than this."""


@dataclass(frozen=True)
class Contrast:
    sizes: tuple[int, ...]
    row_logs: Floats
    """For each circuit, the log-likelihood of each held-out row."""
    worlds: Rows
    """All that any of the circuits allows, or none if they are many."""
    world_logs: Floats

    @classmethod
    def of(cls, circuits: Sequence[Circuit], held_out: Rows) -> "Contrast":
        """The circuits have the same variables, in any order. Rows and worlds are in the first one's."""
        variables, worlds = circuits[0].variables, held_out[:0]
        if all(path_counts(circuit)[-1] <= FEW_WORLDS for circuit in circuits):
            allowed = set[int]().union(*(_worlds(circuit, variables) for circuit in circuits))
            digits = "".join(f"{world:0{len(variables)}b}" for world in sorted(allowed, reverse=True))
            worlds = (np.frombuffer(digits.encode(), np.int8) - ord("0")).reshape(-1, len(variables))
        rows, place = np.concatenate([held_out, worlds]), {name: x for x, name in enumerate(variables)}
        logs = np.array([c.log_likelihoods(rows[:, [place[name] for name in c.variables]]) for c in circuits])
        return cls(
            tuple(c.size for c in circuits), logs[:, : len(held_out)], worlds, logs[:, len(held_out) :]
        )

    def gain(self, which: int) -> float:
        """In mean held-out log-likelihood, over the first circuit. Not a number if both have −∞."""
        return float(self.row_logs[which].mean()) - float(self.row_logs[0].mean())

    def is_clear(self, which: int) -> bool:
        """Whether the gain is more than two standard errors from 0, so that other rows would show it too."""
        if not np.isfinite(gain := self.gain(which)):
            return True
        gains = self.row_logs[which] - self.row_logs[0]
        return len(gains) > 1 and abs(gain) > 2 * float(gains.std(ddof=1)) / len(gains) ** 0.5


def changes(logs: Floats, share: float = NOTICEABLE) -> Floats:
    """For each circuit and row: 1 if it is likelier than in the first circuit, −1 if less so, or else 0."""
    return np.where(logs > logs[0] + math.log1p(share), 1.0, -1.0 * (logs < logs[0] + math.log1p(-share)))


def _worlds(circuit: Circuit, variables: Sequence[str]) -> list[int]:
    """The circuit's models as binary numbers, with a digit for each of the variables."""
    digit = {name: 1 << place for place, name in enumerate(reversed(variables))}
    primes, subs = circuit.prime.tolist(), circuit.sub.tolist()

    @cache
    def models(node: int) -> list[int]:
        if node < len(circuit.kind):
            true = digit[circuit.variables[circuit.vnode[node]]]
            return {NEGATIVE: [0], POSITIVE: [true]}.get(circuit.kind[node], [0, true])
        return [p | s for e in circuit.elements(node) for p in models(primes[e]) for s in models(subs[e])]

    # Children come first, so that a deep vtree needs no deep recursion.
    return [models(node) for node in range(circuit.root + 1)][-1]
