"""Drawn and most probable worlds, found by choosing an edge at the root and then in its prime and sub."""

from collections.abc import Callable
from functools import partial

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.engine.evaluation import chunks, inputs
from psdd_core.circuit.engine.schedule import BLOCK_CELLS, LOG_MAX, LOG_SUM, Semiring, spread
from psdd_core.rows import Floats, Indices, Rows

EdgePicker = Callable[[Indices, Indices], Indices]
"""Takes some nodes and the row that has reached each node, and returns the edge that each row takes."""


def draw(circuit: Circuit, count: int, rng: np.random.Generator) -> Rows:
    """Draw `count` independent worlds from the circuit's distribution."""
    edges, first = _edges(circuit)
    # Each node's weights add up to 1, so the running totals of node n's edges lie between n and n + 1.
    ends = np.exp(circuit.log_parameters[edges]).cumsum()

    def choose(node: Indices, row: Indices) -> Indices:
        chosen, last = first[node], first[node + 1] - 1
        open_ = np.flatnonzero(chosen < last)
        drawn = np.searchsorted(ends, node[open_] + rng.random(len(open_)))
        chosen[open_] = drawn.clip(chosen[open_], last[open_])
        return edges[chosen]

    rows = np.empty((count, len(circuit.variables)), np.int8)
    breadth = rows.shape[1] // (1 + circuit.vtree.heights[-1])  # nodes that a row meets at each step down
    for which in chunks(np.arange(count), BLOCK_CELLS // (1 + breadth)):
        rows[which] = _descend(circuit, len(which), choose)
    return rows


def best_paths(circuit: Circuit, rows: Rows) -> Rows:
    """The world on each row's likeliest path. In a deterministic circuit, no completion is likelier."""
    return _paths(circuit, rows, LOG_MAX, np.zeros)


def drawn_paths(circuit: Circuit, rows: Rows, rng: np.random.Generator) -> Rows:
    """Fill each row's missing cells with a draw, given its other cells. The rows must be possible."""
    # Adding Gumbel noise to log probabilities and taking the greatest draws from those probabilities.
    return _paths(circuit, rows, LOG_SUM, lambda count: rng.gumbel(size=count))


def _paths(circuit: Circuit, rows: Rows, ring: Semiring, noise: Callable[[int], Floats]) -> Rows:
    """Pass each row up the circuit in `ring`, then go down the edges with the greatest value plus noise."""
    schedule, (edges, first) = circuit.schedule, _edges(circuit)
    weights = schedule.lines(circuit.log_parameters, 0)
    line, degree = schedule.edges(np.arange(len(weights)))[edges], np.diff(first)

    def choose(terms: Floats, node: Indices, row: Indices) -> Indices:
        chosen = first[node]
        if len(open_ := np.flatnonzero(degree[node] > 1)):
            (owner, option), sizes = spread(first, node[open_]), degree[node[open_]]
            scores = terms[line[option], row[open_][owner]] + noise(len(option))
            best = np.flatnonzero(scores == np.maximum.reduceat(scores, sizes.cumsum() - sizes)[owner])
            earliest = best[np.diff(owner[best], prepend=-1) > 0]
            chosen[open_] = option[earliest]
        return edges[chosen]

    worlds = np.empty_like(rows)
    for which in chunks(np.arange(len(rows)), schedule.columns):
        literals = inputs(ring, rows[which])
        terms = schedule.table(literals)
        schedule.upward(ring, literals, weights, terms)
        worlds[which] = _descend(circuit, len(which), partial(choose, terms))
    return worlds


def _edges(circuit: Circuit) -> tuple[Indices, Indices]:
    """The edges whose weight is above 0, and for each node the position of its first edge among them."""
    edges = np.flatnonzero(circuit.log_parameters > -np.inf)
    return edges, np.searchsorted(circuit.schedule.parent[edges], np.arange(len(circuit.vnode) + 1))


def _descend(circuit: Circuit, count: int, choose: EdgePicker) -> Rows:
    """Take `count` rows from the root to the leaves, all at once, and return the values that they reach."""
    worlds = np.empty((count, len(circuit.variables)), np.int8)
    node, row = np.full(count, circuit.root), np.arange(count)
    while len(node):
        edge = choose(node, row)
        leaf, inner = np.flatnonzero(node < len(circuit.kind)), np.flatnonzero(node >= len(circuit.kind))
        worlds[row[leaf], circuit.vnode[node[leaf]]] = edge[leaf] & 1
        element = edge[inner] - 2 * len(circuit.kind)
        node, row = np.concatenate([circuit.prime[element], circuit.sub[element]]), np.tile(row[inner], 2)
    return worlds
