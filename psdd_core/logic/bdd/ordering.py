"""Variable orders under which a formula's BDD is small.

They are found from the syntax alone, so that both of dd's back ends get the same one.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import log2

import numpy as np
from networkx.utils import UnionFind

from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices

NARROW = 3
"""An estimated width that is not worth improving."""
GROWTH_WORK = 2e8
"""Variables times literals. Past this, searching for an order would take longer than refusing."""


@dataclass(frozen=True)
class Component:
    """Variables that constraints tie together, in a good order."""

    order: tuple[int, ...]
    roles: tuple[int, ...]
    """Positions with the same role can trade variables at no cost."""
    width: float
    """An estimate of the BDD's mean number of nodes for each variable."""
    reversible: bool = True
    """Whether the order is as good backwards."""


@lru_cache(maxsize=16)
def components(formula: Formula) -> tuple[Component, ...]:
    """The formula's independent parts. A variable that it does not mention is a part on its own."""
    indices = {name: x for x, name in enumerate(formula.variables)}
    ties = [_ties(constraint, indices) for constraint in formula.constraints]
    joined = UnionFind(indices.values())
    for tie in ties:
        for members in tie:
            joined.union(*members)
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
    return [x for component in components(formula) for x in component.order]


def _ties(constraint: Expr, indices: dict[str, int]) -> dict[tuple[int, ...], float]:
    """For each subexpression, its variables and the bits that a BDD must remember when halfway through it."""
    ties = {}
    for expr in constraint.walk():
        if len(expr.args) > 1 and len(names := expr.names()) > 1:
            states = 2 + max(0, min(expr.k, len(expr.args) - expr.k))
            ties[tuple(sorted(indices[name] for name in names))] = log2(states)
    return ties


def _arrange(variables: list[int], ties: dict[tuple[int, ...], float]) -> Component:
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
    """One component's ties, as parallel arrays of (tie, member). Members count from 0 in reading order."""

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
        best = min(np.arange(self.n), self.declared, key=self.width)
        start = int(best[0])
        for recency in 0, 0, 1, 0, 1:
            if self.width(best) <= NARROW or not 8 < self.n < GROWTH_WORK / len(self.members):
                return best
            grown = self._grow(start, recency)
            best, start = min(best, grown, key=self.width), int(grown[-1])
        return self._shake(best)

    def width(self, order: Indices) -> float:
        return self._width_at(np.argsort(order))

    def _width_at(self, position: Indices) -> float:
        """A cut remembers no more than the ties that cross it, or their variables on either side."""
        n, places = self.n, position[self.members]
        first, last = np.minimum.reduceat(places, self.starts), np.maximum.reduceat(places, self.starts)
        since, until = position.copy(), position.copy()
        np.minimum.at(since, self.members, first[self.ties])
        np.maximum.at(until, self.members, last[self.ties])
        ties = (np.bincount(first, self.bits, n) - np.bincount(last, self.bits, n)).cumsum()
        before, after = (1 - np.bincount(until, None, n)).cumsum(), (np.bincount(since, None, n) - 1).cumsum()
        return float(np.exp2(np.minimum(np.minimum(before, after), np.minimum(ties, 900))).sum() / n)

    def _grow(self, start: int, recency: float) -> Indices:
        """Always take next the variable that does most to close the open ties and opens the fewest.

        A large `recency` favours the ties touched last, which walks tree-like formulas depth first.
        """
        order, left = [start], self.sizes.copy()
        taken, urgency = np.zeros(self.n), self.bits.copy()
        while len(order) < self.n:
            taken[order[-1]] = np.inf
            touched = self.ties[self.members == order[-1]]
            left[touched] -= 1
            urgency[touched] = self.bits[touched] * (1 + recency * len(order))
            gain = np.where(left < self.sizes, urgency / np.maximum(left, 1), -0.25 / self.sizes)
            order.append(int(np.argmax(np.bincount(self.members, gain[self.ties], self.n) - taken)))
        return np.array(order)

    def _shake(self, order: Indices) -> Indices:
        """Move single variables while that does not hurt, for longer the larger the BDD promises to be."""
        width = self.width(order)
        moves = int(min(width * self.n / 20, 200 * self.n, 1e7 / (500 + len(self.members))))
        position = np.argsort(order)
        # The legacy generator's stream is frozen, so the order is the same on every release of NumPy.
        for source, target in np.random.RandomState(0).randint(self.n, size=(moves, 2)).tolist():
            places = np.arange(self.n)
            places[source:] -= 1
            places[target + (source < target) :] += 1
            places[source] = target
            if (moved_width := self._width_at(moved := places[position])) <= width:
                position, width = moved, moved_width
        return np.argsort(position)
