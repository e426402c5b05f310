"""A circuit times a formula.

Read along the vtree's leaves, the formula's BDD is an automaton: its *state* is what remains to be satisfied.
The product has a node for each node of the circuit, state on entering its variables, and state on leaving.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import BERNOULLI, Circuit, assemble, trim
from psdd_core.circuit.schedule import spread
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


class Edges(NamedTuple):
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
    for edges in _product(circuit, moves):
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
    for vnode, nodes, owner, prime, sub, log_weight in _product(circuit, moves):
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
    return trim(whole, number[-1]), float(nodes.log_mass[0])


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


def _product(circuit: Circuit, moves: dict[int, Indices]) -> Iterator[Edges]:
    """Bottom-up, at each vtree node that has a variable of the formula below it."""
    starts = np.searchsorted(circuit.vnode, np.arange(circuit.vtree.root + 2))
    waiting: dict[int, Passages] = {}
    made, work = len(circuit.vnode), 0

    def passages(vnode: int, states: int) -> Passages:
        """Where the formula has no variable, each node leaves each state as it is."""
        if vnode in waiting:
            return waiting.pop(vnode)
        _check_size(work + (size := states * (starts[vnode + 1] - starts[vnode])), limits.QUERY_STEPS)
        node, state = np.divmod(source := np.arange(size), states)
        return Passages((states, states), source, state, np.zeros(size), starts[vnode] + node)

    def follow(table: Passages, sources: Indices) -> tuple[Indices, Indices]:
        """Every passage from each of `sources`, after the index of its source."""
        first = np.searchsorted(table.source, np.arange(sources.max(initial=0) + 2))
        _check_size(work + int(np.diff(first)[sources].sum()), limits.QUERY_STEPS)
        return spread(first, sources)

    for vnode, pair in enumerate(circuit.vtree.children):
        start, stop = starts[vnode], starts[vnode + 1]
        if vnode in moves:
            move, weights = moves[vnode], circuit.leaf_log_weight[start:stop]
            states = len(move), int(move.max()) + 1
            _check_size(work + len(weights) * move.size, limits.QUERY_STEPS)
            node, entry, value = np.nonzero((weights > -np.inf)[:, None] & (move != FAILED))
            source, exit_, log_mass = node * len(move) + entry, move[entry, value], weights[node, value]
            prime = sub = value
        elif any(child in waiting for child in pair):
            middle = waiting[pair[0]].states[1] if pair[0] in waiting else waiting[pair[1]].states[0]
            left, right = passages(pair[0], middle), passages(pair[1], middle)
            states, first = (left.states[0], right.states[1]), circuit.first[start]
            element = first + np.flatnonzero(circuit.log_weight[first : circuit.first[stop]] > -np.inf)
            by_node = left._replace(source=left.source // states[0])
            k, i = follow(by_node, circuit.prime[element] - starts[pair[0]])
            element = element[k]
            k, j = follow(right, (circuit.sub[element] - starts[pair[1]]) * middle + left.exit[i])
            source = ((circuit.parent[element] - start) * states[0] + left.source[i] % states[0])[k]
            log_mass = (circuit.log_weight[element] + left.log_mass[i])[k] + right.log_mass[j]
            exit_, prime, sub = right.exit[j], left.number[i][k], right.number[j]
        else:
            continue
        keys, owner = np.unique(source * states[1] + exit_, return_inverse=True)
        totals = _log_totals(log_mass, owner, len(keys))
        waiting[vnode] = Passages(states, *np.divmod(keys, states[1]), totals, made + np.arange(len(keys)))
        made, work = made + len(keys), work + len(owner)
        yield Edges(vnode, waiting[vnode], owner, prime, sub, log_mass - totals[owner])


def _log_totals(logs: Floats, owner: Indices, owners: int) -> Floats:
    top = np.full(owners, -np.inf)
    np.maximum.at(top, owner, logs)
    return top + np.log(np.bincount(owner, np.exp(logs - top[owner]), owners))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(
            f"This query outgrows the limit of {limit:,} steps: it ties together too many variables that lie "
            "far apart in the vtree. A formula over fewer variables would help."
        )
