"""Finds a variable order under which a formula's BDD is likely to be small.

The order comes from the formula's syntax alone, so that both of dd's engines get the same one. Each
subexpression *ties* its variables together: a BDD that has read only some of them must remember something
about them. At each point of an order, the ties that are open there give an estimate of the BDD's *width*,
its number of nodes at that level. We look for an order of low mean width: first greedily, then by local
search.

These orders decide which circuit a seed gives, so they must not change. See sampling/seeded.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import log2

import numpy as np

from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices

NARROW = 3
"""An order whose estimated width is at most this is not improved further."""
MAX_GREEDY_WORK = 2e8
"""The greedy search takes time in proportion to variables times tie members. Past this, it is skipped."""


@dataclass(frozen=True)
class Component:
    """Variables that are connected through constraints, and so are independent of all the others."""

    order: tuple[int, ...]
    """The variables, in a good order."""
    roles: tuple[int, ...]
    """A label for each position of `order`. Variables with one label have the same ties, and can swap."""
    width: float
    """An estimate of the BDD's mean number of nodes for each variable."""
    reversible: bool = True
    """Whether the order is as good backwards."""


@lru_cache(maxsize=16)
def components(formula: Formula) -> tuple[Component, ...]:
    """Return the formula's independent parts. A variable that it does not mention is a part on its own."""
    from networkx.utils import UnionFind  # NetworkX is slow to import.

    indices = {name: x for x, name in enumerate(formula.variables)}
    ties = [_ties(constraint, indices) for constraint in formula.constraints]
    joined = UnionFind(indices.values())
    for tie in ties:
        for members in tie:
            joined.union(*members)
    # For each component: its variables in reading order, and its ties.
    parts: dict[int, tuple[list[int], dict[tuple[int, ...], float]]] = {}
    for name in dict.fromkeys(formula.expr.names() + formula.variables):
        parts.setdefault(joined[indices[name]], ([], {}))[0].append(indices[name])
    for tie in ties:
        for members, bits in tie.items():
            parts[joined[members[0]]][1][members] = bits
    # A formula that came as a BDD has its good order already.
    settled = {
        joined[indices[name]] for part in formula.expr.walk() if part.op == "bdd" for name in part.names()
    }
    return tuple(
        Component(tuple(part[0]), tuple(range(len(part[0]))), NARROW, False)
        if key in settled
        else _arrange(*part)
        for key, part in parts.items()
    )


def good_order(formula: Formula) -> list[int]:
    """Return all the formula's variables: one component after another, each in its good order."""
    return [x for component in components(formula) for x in component.order]


def _ties(constraint: Expr, indices: dict[str, int]) -> dict[tuple[int, ...], float]:
    """Map each subexpression's variables to the bits that a BDD must remember when halfway through it."""
    ties = {}
    for expr in constraint.walk():
        if len(expr.args) > 1 and len(names := expr.names()) > 1:
            # An ordinary operator has two states, and a count such as exactly(k, …) has about k more.
            states = 2 + max(0, min(expr.k, len(expr.args) - expr.k))
            ties[tuple(sorted(indices[name] for name in names))] = log2(states)
    return ties


def _arrange(variables: list[int], ties: dict[tuple[int, ...], float]) -> Component:
    """Order one component."""
    # A tie over everything costs the same under every order.
    overall = 2 ** ties.pop(tuple(sorted(variables)), 0)
    if not ties:
        return Component(tuple(variables), (0,) * len(variables), overall)
    graph = _Hypergraph(variables, ties)
    order = graph.best_order()
    memberships: list[list[int]] = [[] for _ in variables]
    for member, tie in zip(graph.members.tolist(), graph.ties.tolist(), strict=True):
        memberships[member].append(tie)
    roles: dict[tuple[int, ...], int] = {}
    return Component(
        tuple(variables[i] for i in order),
        tuple(roles.setdefault(tuple(memberships[i]), len(roles)) for i in order),
        overall * graph.width(order),
    )


class _Hypergraph:
    """One component's ties. Its variables are renumbered from 0, in the order that the formula names them.

    `ties` and `members` are parallel arrays, with an entry for each variable of each tie. `bits`, `sizes` and
    `starts` have an entry for each tie.
    """

    def __init__(self, variables: list[int], ties: dict[tuple[int, ...], float]) -> None:
        local = {x: i for i, x in enumerate(variables)}
        self.n = len(variables)
        self.declared = np.argsort(variables)
        self.bits = np.array(list(ties.values()))
        self.sizes = np.array([len(tie) for tie in ties])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.ties = np.repeat(np.arange(len(ties)), self.sizes)
        self.members = np.array([local[x] for tie in ties for x in tie])

    def best_order(self) -> Indices:
        """Start from reading order or declared order, try some greedy orders, and improve the best."""
        best = min(np.arange(self.n), self.declared, key=self.width)
        start = int(best[0])
        for recency in 0, 0, 1, 0, 1:
            if self.width(best) <= NARROW or not 8 < self.n < MAX_GREEDY_WORK / len(self.members):
                return best
            greedy = self._greedy_order(start, recency)
            best, start = min(best, greedy, key=self.width), int(greedy[-1])
        return self._local_search(best)

    def width(self, order: Indices) -> float:
        return self._width_at(np.argsort(order))

    def _width_at(self, position: Indices) -> float:
        """Estimate the mean width, given each variable's position.

        At a cut between two positions, the BDD remembers at most the least of three numbers of bits: those of
        the ties that cross the cut, their variables before the cut, and their variables after it.
        """
        n, positions = self.n, position[self.members]
        first, last = np.minimum.reduceat(positions, self.starts), np.maximum.reduceat(positions, self.starts)
        since, until = position.copy(), position.copy()
        np.minimum.at(since, self.members, first[self.ties])
        np.maximum.at(until, self.members, last[self.ties])
        ties = (np.bincount(first, self.bits, n) - np.bincount(last, self.bits, n)).cumsum()
        before, after = (1 - np.bincount(until, None, n)).cumsum(), (np.bincount(since, None, n) - 1).cumsum()
        # The cap of 900 bits keeps the sum within the range of a float.
        return float(np.exp2(np.minimum(np.minimum(before, after), np.minimum(ties, 900))).sum() / n)

    def _greedy_order(self, start: int, recency: float) -> Indices:
        """From `start`, keep adding the variable that does most to close open ties and opens the fewest.

        A large `recency` favours the ties touched last, which walks tree-like formulas depth first.
        """
        order, left = [start], self.sizes.copy()  # `left` counts each tie's variables that are not yet placed
        taken, urgency = np.zeros(self.n), self.bits.copy()
        while len(order) < self.n:
            taken[order[-1]] = np.inf
            touched = self.ties[self.members == order[-1]]
            left[touched] -= 1
            urgency[touched] = self.bits[touched] * (1 + recency * len(order))
            gain = np.where(left < self.sizes, urgency / np.maximum(left, 1), -0.25 / self.sizes)
            order.append(int(np.argmax(np.bincount(self.members, gain[self.ties], self.n) - taken)))
        return np.array(order)

    def _local_search(self, order: Indices) -> Indices:
        """Move single variables at random, and keep each move that does not increase the width.

        A larger BDD gets more moves.
        """
        width = self.width(order)
        moves = int(min(width * self.n / 20, 200 * self.n, 1e7 / (500 + len(self.members))))
        position = np.argsort(order)
        # The legacy generator's stream is frozen, so the order is the same on every release of NumPy.
        for source, target in np.random.RandomState(0).randint(self.n, size=(moves, 2)).tolist():
            positions = np.arange(self.n)
            positions[source:] -= 1
            positions[target + (source < target) :] += 1
            positions[source] = target
            if (moved_width := self._width_at(moved := positions[position])) <= width:
                position, width = moved, moved_width
        return np.argsort(position)
