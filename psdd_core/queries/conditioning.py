"""Conditioning a model on any formula, by multiplying the model's circuit with the formula.

An `Automaton` reads a world's variables from left to right along the vtree, and its state is what remains of
the formula. A node of the circuit covers a stretch of the variables. The product has a copy of that node
for each state in which the automaton can enter the stretch and each state in which it can leave. The copy
holds only those of the node's worlds that lead from the first state to the second.

Only the copies that the root reaches are made. Members of a mixture that differ only in their weights share
one product.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import BERNOULLI, Circuit, assemble, trim
from psdd_core.circuit.engine.schedule import TABLE_CELLS, spread
from psdd_core.circuit.mixture import Mixture, Psdd, by_structure
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.queries.automaton import Automaton, check_steps
from psdd_core.rows import Floats, Indices


def log_probability(model: Psdd, expr: Expr) -> float:
    """The log of the probability that the formula holds."""
    if expr == TRUE:
        return 0.0
    logs = [
        np.log(weights) + product.log_masses(log_parameters)[product.root]
        for product, batches in _products(model, expr)
        for log_parameters, weights in batches
    ]
    return float(np.logaddexp.reduce(np.concatenate([[-np.inf], *logs])))


def conditioned(model: Psdd, expr: Expr) -> tuple[Psdd | None, float]:
    """The model of Pr(· | expr) on the same vtrees, and log Pr(expr). The model is None if Pr(expr) is 0.

    The result allows the worlds that both the circuit and the formula allow, so an element of weight 0 stays.
    """
    if expr == TRUE:
        return model, 0.0
    members, logs, size = [], [], 0
    for product, batches in _products(model, expr):
        for log_parameters, weights in batches:
            check_steps(size := size + product.nodes * len(weights), limits.QUERY_STEPS)
            masses = product.log_masses(log_parameters)
            for member in np.flatnonzero(masses[product.root] > -np.inf):
                members.append(product.circuit(log_parameters[:, member], masses[:, member]))
                logs.append(np.log(weights[member]) + masses[product.root, member])
    total = float(np.logaddexp.reduce([-np.inf, *logs]))
    if len(members) > 1:
        return Mixture(tuple(members), np.exp(np.subtract(logs, total))), total
    return members[0] if members else None, total


def _products(model: Psdd, expr: Expr) -> Iterator[tuple["Product", Iterator[tuple[Floats, Floats]]]]:
    """For each of the model's structures that allows the formula: its product, and its members in batches.

    A batch is an array with one column of log parameters for each member, and the members' mixture weights.
    """

    def batches(group: list[tuple[Circuit, float]], size: int) -> Iterator[tuple[Floats, Floats]]:
        for start in range(0, len(group), size):
            members, weights = zip(*group[start : start + size], strict=True)
            yield np.stack([member.log_parameters for member in members], axis=1), np.array(weights)

    automaton = cache(lambda vtree: Automaton(expr, vtree, model.columns))
    for group in by_structure(model):
        circuit = group[0][0]
        if (product := Product(circuit, automaton(circuit.vtree))).root >= 0:
            yield product, batches(group, 1 + TABLE_CELLS // product.nodes)


class ProductLayer(NamedTuple):
    """The product's nodes at one inner vtree node."""

    vnode: int
    nodes: slice
    first: Indices
    """Node n has the elements first[n] to first[n + 1] - 1, as in a circuit."""
    element: Indices
    """For each element of the product, the element of the circuit that it copies."""
    prime: Indices
    sub: Indices


class Product:
    """The structure of a circuit times a formula, without weights. Its nodes are numbered in three parts.

    1. The circuit's own nodes, which serve wherever the formula mentions none of a node's variables.
    2. Two literals for each leaf, which replace a Bernoulli leaf whose values lead to different states.
    3. The copies of decision nodes, in one `ProductLayer` for each vtree node.
    """

    def __init__(self, circuit: Circuit, automaton: Automaton) -> None:
        self._circuit, self._automaton, self._steps = circuit, automaton, 0
        self._layers: list[ProductLayer] = []
        self._literals = slice(len(circuit.vnode), len(circuit.vnode) + 2 * len(circuit.kind))
        self.nodes = self._literals.stop
        start = np.zeros(0 if automaton.is_false else 1, np.intp)
        self.root = int(self._copies(circuit.vtree.root, start + circuit.root, start)[2].max(initial=-1))
        """The root is -1 if the circuit and the formula have no world in common."""

    def log_masses(self, log_parameters: Floats) -> Floats:
        """For each node and column of parameters, the log probability of the worlds that the node kept."""
        masses = np.zeros((self.nodes, log_parameters.shape[1]))
        masses[self._literals] = log_parameters[: 2 * len(self._circuit.kind)]
        log_weight = self._circuit.split(log_parameters)[0]
        for _, nodes, first, element, prime, sub in self._layers:
            terms = log_weight.take(element, 0) + masses.take(prime, 0) + masses.take(sub, 0)
            # Most nodes have one element.
            masses[nodes] = terms.take(first[:-1], 0)
            if len(wide := np.flatnonzero(first[1:] - first[:-1] > 1)):
                owner, own = spread(first, wide)
                starts = owner.searchsorted(np.arange(len(wide)))
                masses[nodes.start + wide] = np.logaddexp.reduceat(terms.take(own, 0), starts)
        return masses

    def circuit(self, log_parameters: Floats, log_masses: Floats) -> Circuit:
        """The product as a PSDD, from the circuit's parameters and the `log_masses` that they give."""
        parent, element, prime, sub = self._elements
        log_masses = log_masses.copy()  # Indexing is quicker in a contiguous array.
        terms = self._circuit.split(log_parameters)[0][element] + log_masses[prime] + log_masses[sub]
        if (unreached := log_masses[parent] == -np.inf).any():  # These nodes get uniform weights.
            terms[unreached], log_masses[parent[unreached]] = (
                -np.log(np.bincount(parent)[parent[unreached]]),
                0,
            )
        weights = np.concatenate([log_parameters, terms - log_masses[parent], [0, -np.inf]])
        return self._structure.with_parameters(weights[self._structure.log_parameters.astype(np.intp)])

    @cached_property
    def _elements(self) -> Indices:
        """Four rows: each element's node, the circuit's element that it copies, its prime and its sub."""
        layers = [
            [np.arange(nodes.start, nodes.stop).repeat(np.diff(first)), *rest]
            for _, nodes, first, *rest in self._layers
        ]
        return np.concatenate([np.zeros((4, 0), np.intp), *layers], axis=1)

    @cached_property
    def _structure(self) -> Circuit:
        """The product as a circuit that holds, in place of each weight, an index into `circuit`'s weights.

        Sorting and trimming the nodes is then done once for all the members of a mixture.
        """
        circuit, leaves, (parent, _, prime, sub) = self._circuit, len(self._circuit.kind), self._elements
        vnodes = [np.full(nodes.stop - nodes.start, vnode) for vnode, nodes, *_ in self._layers]
        kinds, indices = np.zeros(self.nodes, np.int8), np.zeros((self.nodes, 2))
        kinds[:leaves], kinds[self._literals] = circuit.kind, np.tile([0, 1], leaves)
        one = len(circuit.log_parameters) + len(parent)
        indices[:leaves] = np.arange(2 * leaves).reshape(-1, 2)
        indices[self._literals] = np.tile([[one, one + 1], [one + 1, one]], (leaves, 1))
        whole, number = assemble(
            circuit.vtree,
            np.concatenate([circuit.vnode, circuit.vnode[:leaves].repeat(2), *vnodes]),
            kinds,
            np.append(circuit.parent, parent),
            np.append(circuit.prime, prime),
            np.append(circuit.sub, sub),
            np.arange(2 * leaves, one),
            indices,
        )
        return trim(whole, number[self.root]).with_columns(circuit.columns)

    def _copies(self, vnode: int, node: Indices, entry: Indices) -> tuple[Indices, Indices, Indices]:
        """Copy the circuit's nodes `node[i]`, each of which the automaton enters in the state `entry[i]`.

        Each pair gets one copy for each state in which the automaton can leave the node. Returns three arrays
        with an entry for each copy: the index i of its pair, its exit state, and its number in the product.
        """
        circuit = self._circuit
        if not (len(node) and circuit.vtree.masks[vnode] & self._automaton.variables):
            return np.arange(len(node)), entry, node
        if not circuit.vtree.children[vnode]:
            return self._leaf_copies(vnode, node, entry)
        left, right = circuit.vtree.children[vnode]
        # Equal pairs are copied once. `asked` leads from each pair to its entry among the `different` ones.
        order, starts = _sorted_pairs(node, entry, "quicksort")
        different, asked = order[starts[:-1]], np.empty_like(order)
        asked[order] = np.arange(len(different)).repeat(starts[1:] - starts[:-1])

        # The automaton reads each element's prime, and goes on into the sub from the state that it reached.
        source, element = self._spread(circuit.first, node[different])
        way, middle, prime = self._copies(left, circuit.prime[element], entry[different][source])
        source, element = source[way], element[way]
        way, exit, sub = self._copies(right, circuit.sub[element], middle)

        # The elements that come from one pair and end in one state make up one copy.
        order, first = _sorted_pairs(source[way], exit, "stable")
        way, exit = way[order], exit[order[first[:-1]]]
        nodes = slice(self.nodes, self.nodes + len(exit))
        self._layers.append(ProductLayer(vnode, nodes, first, element[way], prime[way], sub[order]))
        self.nodes = nodes.stop
        pair, copy = self._spread(
            np.bincount(source[way[first[:-1]]] + 1, minlength=len(different) + 1).cumsum(), asked
        )
        return pair, exit[copy], nodes.start + copy

    def _leaf_copies(self, x: int, leaf: Indices, entry: Indices) -> tuple[Indices, Indices, Indices]:
        """`_copies` for leaves of the variable x."""
        kind = self._circuit.kind[leaf]
        pair, exit, node = np.arange(len(leaf)), self._automaton.step(x, entry, kind & 1), leaf.copy()
        if len(free := (kind == BERNOULLI).nonzero()[0]):
            if_true = self._automaton.step(x, entry[free], 1)
            free, if_true = free[differ := if_true != exit[free]], if_true[differ]
            node[free] = self._literals.start + 2 * leaf[free]
            # A leaf's two literals go in the order of their exits, so that elements keep the circuit's order.
            at = free + (if_true > exit[free])
            pair, exit, node = (
                np.insert(pair, at, free),
                np.insert(exit, at, if_true),
                np.insert(node, at, node[free] + 1),
            )
        (alive,) = (exit >= 0).nonzero()
        return pair[alive], exit[alive], node[alive]

    def _spread(self, first: Indices, owners: Indices) -> tuple[Indices, Indices]:
        """`spread`, after a check that its result stays within the limits."""
        steps = int((first[1:][owners] - first[owners]).sum())
        self._steps += steps
        check_steps(steps, limits.CIRCUIT_ELEMENTS)  # Each step takes an entry in several arrays.
        check_steps(self._steps, limits.QUERY_STEPS)
        return spread(first, owners)


def _sorted_pairs(
    numbers: Indices, states: Indices, kind: Literal["quicksort", "stable"]
) -> tuple[Indices, Indices]:
    """The order that sorts the pairs, and the positions in that order where runs of equal pairs begin."""
    if int(numbers.max(initial=0)).bit_length() + int(states.max(initial=0)).bit_length() > 62:
        states = np.unique(states, return_inverse=True)[1]
    keys = numbers * (states.max(initial=0) + 1) + states
    keys = keys[order := keys.argsort(kind=kind)]
    begins = np.ones(len(keys) + 1, bool)
    begins[1:-1] = keys[1:] != keys[:-1]
    return order, begins.nonzero()[0]
