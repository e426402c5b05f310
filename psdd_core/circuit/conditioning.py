"""A circuit times a formula.

Read along the vtree's leaves, the formula's BDD is an automaton: its *state* is what remains to be satisfied.
The product has a node for each node of the circuit, state on entering its variables, and state on leaving.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import BERNOULLI, Circuit, assemble, trim
from psdd_core.circuit.engine.schedule import spread
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import TooLargeError
from psdd_core.logic.bdd import FALSE, Bdds
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.rows import Floats, Indices

FAILED = -1


class Passages(NamedTuple):
    """The product's nodes at one vtree node, sorted by the circuit's node and then by state."""

    states: tuple[int, int]
    """How many there are on entering and on leaving."""
    source: Indices
    """The circuit's node, counted within the vtree node, × entry states + the state on entering."""
    exit: Indices
    log_mass: Floats
    number: Indices


class ProductEdges(NamedTuple):
    """The edges of the product's nodes at one vtree node. At a leaf, `prime` and `sub` are the value."""

    vnode: int
    nodes: Passages
    owner: Indices
    prime: Indices
    sub: Indices
    log_weight: Floats


def log_probability(circuit: Circuit, expr: Expr) -> float:
    if (moves := _automaton(circuit.vtree, expr)) is None:
        return -np.inf
    result = 0.0
    for edges in _Product(circuit, moves):
        result = float(
            edges.nodes.log_mass.max(initial=-np.inf)
        )  # the root comes last, with one node or none
    return result


def conditioned(circuit: Circuit, expr: Expr) -> tuple[Circuit | None, float]:
    """The circuit of Pr(· | expr) on the same vtree, and log Pr(expr). None if that is -inf."""
    if not (moves := _automaton(circuit.vtree, expr)):
        return (None, -np.inf) if moves is None else (circuit, 0.0)
    # The circuit's own nodes stay: they serve wherever the formula mentions none of their variables.
    vnodes, elements = [circuit.vnode], [(circuit.parent, circuit.prime, circuit.sub, circuit.log_weight)]
    leaves = [np.pad(circuit.leaf_log_weight, ((0, len(circuit.vnode) - len(circuit.kind)), (0, 0)))]
    for vnode, nodes, owner, prime, sub, log_weight in _Product(circuit, moves):
        vnodes.append(np.full(len(nodes.number), vnode))
        leaves.append(np.full((len(nodes.number), 2), -np.inf))
        if vnode in moves:
            leaves[-1][owner, prime] = log_weight
        else:
            elements.append((nodes.number[owner], prime, sub, log_weight))
        _check_size(sum(map(len, vnodes)), limits.CIRCUIT_ELEMENTS)
    if not len(nodes.number):
        return None, -np.inf
    leaf_log_weight = np.concatenate(leaves)
    kind = np.where(leaf_log_weight.min(1) > -np.inf, BERNOULLI, leaf_log_weight.argmax(1))
    parent, prime, sub, log_weight = map(np.concatenate, zip(*elements, strict=True))
    whole, number = assemble(
        circuit.vtree, np.concatenate(vnodes), kind, parent, prime, sub, log_weight, leaf_log_weight
    )
    return trim(whole, number[-1]).with_columns(circuit.columns), float(nodes.log_mass[0])


def _automaton(vtree: Vtree, expr: Expr) -> dict[int, Indices] | None:
    """For each variable that matters, the next state by state and value. None if `expr` has no models."""
    if expr == TRUE:
        return {}
    bdds = Bdds(vtree.variables, vtree.scope(vtree.root))
    if (f := bdds.compile(expr)) == FALSE:
        return None
    moves, states, size = {}, [f], 0
    for x in (x for x in bdds.order if bdds.supports[f] >> x & 1):
        _check_size(size := size + len(states), limits.CIRCUIT_ELEMENTS)
        after = [node[1:] if (node := bdds.node(g))[0] == x else (g, g) for g in states]
        states = list(dict.fromkeys(g for pair in after for g in pair if g != FALSE))
        numbers = {FALSE: FAILED} | {g: state for state, g in enumerate(states)}
        moves[x] = np.array([(numbers[low], numbers[high]) for low, high in after])
    return moves


class _Product:
    """Yields its edges bottom-up, at each vtree node that has a variable of the formula below it."""

    def __init__(self, circuit: Circuit, moves: dict[int, Indices]) -> None:
        self.circuit, self.moves = circuit, moves
        self.starts = np.searchsorted(circuit.vnode, np.arange(circuit.vtree.root + 2))
        self.waiting: dict[int, Passages] = {}
        self.nodes, self.steps = len(circuit.vnode), 0

    def __iter__(self) -> Iterator[ProductEdges]:
        for vnode, pair in enumerate(self.circuit.vtree.children):
            if vnode in self.moves:
                yield self._at_leaf(vnode)
            elif any(child in self.waiting for child in pair):
                yield self._at_inner(vnode, *pair)

    def _at_leaf(self, x: int) -> ProductEdges:
        move, weights = self.moves[x], self.circuit.leaf_log_weight[self.starts[x] : self.starts[x + 1]]
        self._afford(len(weights) * move.size)
        node, entry, value = np.nonzero((weights > -np.inf)[:, None] & (move != FAILED))
        states, source = (len(move), int(move.max()) + 1), node * len(move) + entry
        return self._gather(x, states, source, move[entry, value], weights[node, value], (value, value))

    def _at_inner(self, vnode: int, left: int, right: int) -> ProductEdges:
        """Each element, with each passage of its prime, and each of its sub from the state that leaves."""
        circuit, starts, waiting = self.circuit, self.starts, self.waiting
        middle = waiting[left].states[1] if left in waiting else waiting[right].states[0]
        primes, subs = self._passages(left, middle), self._passages(right, middle)
        states = entries, _ = primes.states[0], subs.states[1]
        element = np.arange(*circuit.first[starts[vnode : vnode + 2]])
        element = element[circuit.log_weight[element] > -np.inf]
        k, p = self._matches(primes.source // entries, circuit.prime[element] - starts[left])
        element = element[k]
        k, s = self._matches(subs.source, (circuit.sub[element] - starts[right]) * middle + primes.exit[p])
        source = ((circuit.parent[element] - starts[vnode]) * entries + primes.source[p] % entries)[k]
        log_mass = (circuit.log_weight[element] + primes.log_mass[p])[k] + subs.log_mass[s]
        return self._gather(
            vnode, states, source, subs.exit[s], log_mass, (primes.number[p][k], subs.number[s])
        )

    def _gather(
        self,
        vnode: int,
        states: tuple[int, int],
        source: Indices,
        exit: Indices,
        log_mass: Floats,
        sides: tuple[Indices, Indices],
    ) -> ProductEdges:
        """ProductEdges with the same source and exit make one node."""
        keys, owner = np.unique(source * states[1] + exit, return_inverse=True)
        totals, numbers = _log_totals(log_mass, owner, len(keys)), self.nodes + np.arange(len(keys))
        self.waiting[vnode] = Passages(states, keys // states[1], keys % states[1], totals, numbers)
        self.nodes += len(keys)
        self.steps += len(owner)
        return ProductEdges(vnode, self.waiting[vnode], owner, *sides, log_mass - totals[owner])

    def _passages(self, vnode: int, states: int) -> Passages:
        """Where the formula has no variable, each node leaves each state as it is."""
        if vnode in self.waiting:
            return self.waiting.pop(vnode)
        self._afford(size := states * (self.starts[vnode + 1] - self.starts[vnode]))
        node, state = np.divmod(source := np.arange(size), states)
        return Passages((states, states), source, state, np.zeros(size), self.starts[vnode] + node)

    def _matches(self, keys: Indices, wanted: Indices) -> tuple[Indices, Indices]:
        """Every i and j with wanted[i] == keys[j]. The keys are sorted."""
        self._afford(last := wanted.max(initial=0))
        first = np.searchsorted(keys, np.arange(last + 2))
        self._afford(np.diff(first)[wanted].sum())
        return spread(first, wanted)

    def _afford(self, steps: int) -> None:
        _check_size(steps, limits.CIRCUIT_ELEMENTS)  # these are in memory at once
        _check_size(self.steps + steps, limits.QUERY_STEPS)


def _log_totals(logs: Floats, owner: Indices, owners: int) -> Floats:
    top = np.full(owners, -np.inf)
    np.maximum.at(top, owner, logs)
    top += np.log(np.bincount(owner, np.exp(logs - top[owner]), owners))
    return top


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(
            f"This query outgrows the limit of {limit:,} steps: it ties together too many variables that lie "
            "far apart in the vtree. A formula over fewer variables would help."
        )
