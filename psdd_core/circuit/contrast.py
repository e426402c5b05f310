"""How a few circuits differ from the first of them: in size, on held-out rows, and world by world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psdd_core.circuit.checks import path_counts
from psdd_core.circuit.circuit import NEGATIVE, POSITIVE, Circuit
from psdd_core.rows import MISSING, Cases, Floats, Rows

FEW_WORLDS = 4_096
"""The circuits are compared world by world only if none of them allows more worlds than this."""
FEW_PAIRS = 1_000
"""Otherwise they are compared on at most about this many pairs of variables."""
NOTICEABLE = 0.05
"""A probability counts as changed if it moves by this share. Smoothing alone moves it by less."""


@dataclass(frozen=True)
class Contrast:
    """The figures of several circuits side by side. The first circuit is the reference."""

    sizes: tuple[int, ...]
    row_logs: Floats
    """For each circuit, the log-likelihood of each held-out row."""
    cases: Rows
    """The events to compare: every world that one of the circuits allows, or, if there are too many worlds,
    pairs of variables that are both true.
    """
    case_logs: Floats
    """For each circuit, the log-probability of each of those events."""
    of_worlds: bool
    """Whether the events are worlds."""
    held_out: Cases

    @classmethod
    def of(
        cls, circuits: Sequence[Circuit], held_out: Rows | Cases, paired: Sequence[int] = ()
    ) -> "Contrast":
        """Compare circuits over the same variables. Rows have the first circuit's order of variables.

        If pairs are compared, each pair includes one of the variables `paired`, or any variable by default.
        """
        variables, held_out = circuits[0].variables, Cases.of(held_out)
        of_worlds = all(path_counts(circuit)[-1] <= FEW_WORLDS for circuit in circuits)
        cases = (
            _all_worlds(circuits) if of_worlds else _pairs(len(variables), paired or range(len(variables)))
        )
        rows, place = np.concatenate([held_out.rows, cases]), {name: x for x, name in enumerate(variables)}
        logs = np.array([c.log_likelihoods(rows[:, [place[name] for name in c.variables]]) for c in circuits])
        row_logs, case_logs = np.split(logs, [len(held_out.rows)], axis=1)
        return cls(
            tuple(circuit.size for circuit in circuits), row_logs, cases, case_logs, of_worlds, held_out
        )

    def gain(self, which: int) -> float:
        """A circuit's mean held-out log-likelihood minus the first circuit's. NaN if both are −∞."""
        return self.held_out.mean(self.row_logs[which]) - self.held_out.mean(self.row_logs[0])

    def is_clear(self, which: int) -> bool:
        """Whether the gain is more than two standard errors from 0, so that other rows would show it too."""
        if not np.isfinite(gain := self.gain(which)):
            return True
        gains = self.row_logs[which] - self.row_logs[0]
        size = self.held_out.total
        return size > 1 and abs(gain) > 2 * math.sqrt(self.held_out.mean((gains - gain) ** 2) / (size - 1))


def changes(logs: Floats, share: float = NOTICEABLE) -> Floats:
    """For each circuit and row: 1 if it is likelier than in the first circuit, −1 if less so, or else 0."""
    return np.where(logs > logs[0] + math.log1p(share), 1.0, -1.0 * (logs < logs[0] + math.log1p(-share)))


def _pairs(variables: int, paired: Sequence[int]) -> Rows:
    """A row for each pair of variables, with both true and all the others missing.

    Each pair includes one of the variables `paired`. If that would give more than FEW_PAIRS pairs, only the
    first few of those variables are used.
    """
    firsts = paired[: FEW_PAIRS // variables]
    pairs = sorted({(min(x, y), max(x, y)) for x in firsts for y in range(variables) if x != y})
    rows = np.full((len(pairs), variables), MISSING, np.int8)
    np.put_along_axis(rows, np.array(pairs, np.intp).reshape(-1, 2), 1, axis=1)
    return rows


def _all_worlds(circuits: Sequence[Circuit]) -> Rows:
    """Every world that at least one of the circuits allows."""
    variables = circuits[0].variables
    allowed = set[int]().union(*(_worlds(circuit, variables) for circuit in circuits))
    digits = "".join(f"{world:0{len(variables)}b}" for world in sorted(allowed, reverse=True))
    return (np.frombuffer(digits.encode(), np.int8) - ord("0")).reshape(-1, len(variables))


def _worlds(circuit: Circuit, variables: Sequence[str]) -> list[int]:
    """The circuit's models as binary numbers, with a digit for each of the variables."""
    digit = {name: 1 << place for place, name in enumerate(reversed(variables))}
    primes, subs = circuit.prime.tolist(), circuit.sub.tolist()

    found: list[list[int]] = []

    def models(node: int) -> list[int]:
        if node < len(circuit.kind):
            true = digit[circuit.variables[circuit.vnode[node]]]
            return {NEGATIVE: [0], POSITIVE: [true]}.get(circuit.kind[node], [0, true])
        return [p | s for e in circuit.elements(node) for p in found[primes[e]] for s in found[subs[e]]]

    for node in range(circuit.root + 1):
        found.append(models(node))
    return found[-1]
