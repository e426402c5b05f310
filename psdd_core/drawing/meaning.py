"""The numbers behind pictures and maps: how likely each variable is under a node, and where a world goes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.rows import Floats, Indices, Rows

MOST_BDD_NODES = 3_000
_NEARLY = 1e-12
"""Keeps what is merely very likely or unlikely from rounding to what is forced."""


def reach(circuit: Circuit, tops: Sequence[int]) -> Floats:
    """For each node and each of `tops`, the probability that a world drawn from that top passes the node."""
    reached = np.zeros((len(circuit.vnode), len(tops)))
    reached[tops, range(len(tops))] = 1
    weights = np.exp(circuit.log_weight)
    for layer in reversed(list(_layers(circuit))):
        # Few elements lie under more than one top, so only those that are reached are passed on.
        above = reached[circuit.parent[layer]]
        elements, top = above.nonzero()
        flows = above[elements, top] * weights[layer][elements]
        for side in circuit.prime, circuit.sub:
            np.add.at(reached.ravel(), side[layer][elements] * len(tops) + top, flows)
    return reached


def node_chances(circuit: Circuit, nodes: Sequence[int]) -> list[dict[str, float]]:
    """For each node, Pr(X) under its own distribution, for each X in its scope."""
    leaves, found = len(circuit.kind), []
    for node, reached in zip(nodes, reach(circuit, nodes).T, strict=True):
        masses = reached[:leaves, None] * np.exp(circuit.leaf_log_weight)
        false, true = (np.bincount(circuit.vnode[:leaves], mass) for mass in masses.T)
        scope = sorted(circuit.vtree.scope(circuit.vnode[node]))
        found.append({circuit.variables[x]: _chance(false[x], true[x]) for x in scope})
    return found


def formula_chances(bdds: Bdds, formula: int, scope: Sequence[int]) -> dict[str, float] | None:
    """For each X in scope, the share of a formula's models in which it is true; None if its BDD is large.

    >>> bdds = Bdds("ABC")
    >>> formula_chances(bdds, bdds.conjoin(bdds.literal(0, False), bdds.literal(2, True)), [0, 1, 2])
    {'A': 0.0, 'B': 0.5, 'C': 1.0}
    """
    below, stack = {formula}, [formula]
    while stack:
        new = set(bdds.node(stack.pop())[1:]) - below
        below |= new
        stack += new
        if len(below) > MOST_BDD_NODES:
            return None
    # Whole numbers, so that forced is exact: `ways` counts the worlds that lead to a node.
    everything = bdds.count(TRUE)
    ways, excess = dict.fromkeys(below, 0) | {formula: everything}, dict.fromkeys(scope, 0)
    for node in sorted(below - {FALSE, TRUE}, key=lambda node: bdds.levels[bdds.node(node)[0]]):
        (x, low, high), half = bdds.node(node), ways[node] // 2
        ways[low] += half
        ways[high] += half
        excess[x] = excess.get(x, 0) + half * (bdds.count(high) - bdds.count(low))
    models = everything * bdds.count(formula)
    return {bdds.variables[x]: _chance(models - excess[x], models + excess[x]) for x in sorted(scope)}


class Turn(NamedTuple):
    node: int
    element: int | None
    """None at a leaf."""
    log_factor: float


def route(circuit: Circuit, world: Rows) -> list[Turn]:
    """The way of a complete world from the root down, one node for each vtree node; empty if it has none.

    The factors multiply to its probability. Of several ways, where elements overlap, this is the likeliest.
    """
    leaves = len(circuit.kind)
    values = np.full(len(circuit.vnode), -np.inf)
    # A weight of 0 is still a way, so that the reader can see where the 0 comes from.
    factors = circuit.leaf_log_weight[range(leaves), world[circuit.vnode[:leaves]]]
    allowed = circuit.kind != 1 - world[circuit.vnode[:leaves]]
    values[:leaves] = np.where(allowed, factors.clip(-1e9), -np.inf)
    terms = circuit.log_weight.clip(-1e9)
    for layer in _layers(circuit):
        terms[layer] += values[circuit.prime[layer]] + values[circuit.sub[layer]]
        np.maximum.at(values, circuit.parent[layer], terms[layer])
    turns, queue = [], [circuit.root] if values[-1] > -np.inf else []
    for node in queue:
        if elements := circuit.elements(node):
            best = elements.start + int(terms[elements.start : elements.stop].argmax())
            turns.append(Turn(node, best, float(circuit.log_weight[best])))
            queue += int(circuit.prime[best]), int(circuit.sub[best])
        else:
            turns.append(Turn(node, None, float(factors[node])))
    return turns


def _layers(circuit: Circuit) -> Iterator[slice]:
    """The elements by the height of their node, lowest first."""
    heights: Indices = np.array(circuit.vtree.heights)[circuit.vnode[circuit.parent]]
    cuts = [0, *(np.flatnonzero(np.diff(heights)) + 1).tolist(), circuit.size]
    return map(slice, cuts, cuts[1:])


def _chance(false: float, true: float) -> float:
    return (
        min(max(float(true / (false + true)), _NEARLY), 1 - _NEARLY) if false and true else float(not false)
    )
