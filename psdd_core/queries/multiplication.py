"""The product of two PSDDs that follow one vtree (Shen, Choi and Darwiche 2016).

The product has a node for each pair of nodes, one from each circuit, at the same vtree node. The elements of
that node are the pairs of their elements which have a world in common. So the size of the product is at most
the product of the two sizes.
"""

from collections.abc import Generator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import BERNOULLI, Circuit, assemble, trim
from psdd_core.circuit.engine.schedule import spread
from psdd_core.circuit.mixture import Mixture, Psdd, parts
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError
from psdd_core.logic.names import listed
from psdd_core.rows import Bools, Floats, Indices

NO_NODE = -1
"""Stands for the product of two nodes that have no world in common."""

_Pairing: TypeAlias = "Generator[_Pairing, Indices, Indices]"
"""A recursive call that yields its own recursive calls, since a vtree can be too deep for Python's stack."""


def multiply(first: Psdd, second: Psdd) -> Psdd:
    """The model whose probabilities are proportional to the products of the two models' probabilities."""
    check_comparable(first, second)
    pairs = [(a, b, v * w) for a, v in parts(first) for b, w in parts(second)]
    limits.check(len(pairs), limits.MIXTURE_MEMBERS, "The product", "members")
    if not all(same_vtree(a.vtree, b.vtree) for a, b, _ in pairs):
        raise PsddError(
            "The two circuits follow different vtrees, and only circuits on one vtree can be multiplied. "
            "Sample or learn both with the same vtree."
        )
    members, log_masses = [], []
    for a, b, weight in pairs:
        if paired := pair(a, b):
            product, log_mass = normalised(paired.structure, paired.first_weights + paired.second_weights)
            members.append(product.with_columns(first.columns or second.columns))
            log_masses.append(np.log(weight) + log_mass)
            limits.check(
                sum(each.size for each in members), limits.CIRCUIT_ELEMENTS, "The product", "elements"
            )
    if not members:
        raise PsddError("No world has any probability in both models, so their product is no distribution.")
    weights = np.exp(log_masses - np.logaddexp.reduce(log_masses))
    return Mixture(tuple(members), weights) if len(members) > 1 else members[0]


def check_comparable(first: Psdd, second: Psdd) -> None:
    """Refuse two models whose worlds are not the same."""
    if unshared := sorted(set(first.variables) ^ set(second.variables)):
        raise PsddError(
            f"The two models must have the same variables, but only one of them has {listed(unshared, 5)}. "
            "Models of tables need the same columns, values and cut points."
        )
    values = {column.name: set(column.values) for column in first.columns if column.kind != "binary"}
    for column in second.columns:
        if column.kind != "binary" and values.get(column.name, own := set(column.values)) != own:
            raise PsddError(f"The column {listed([column.name])} has different values in the two models.")


def same_vtree(first: Vtree, second: Vtree) -> bool:
    """Whether the trees have the same shape and names, however they number their variables."""
    pending = [(first.root, second.root)]
    for v, w in pending:
        if len(first.children[v]) != len(second.children[w]):
            return False
        if not first.children[v] and first.variables[v] != second.variables[w]:
            return False
        pending.extend(zip(first.children[v], second.children[w], strict=True))
    return True


class Paired(NamedTuple):
    """A product's structure, and for each of its edges the log weights of the two edges that it pairs."""

    structure: Circuit
    first_weights: Floats
    second_weights: Floats


def pair(first: Circuit, second: Circuit) -> Paired | None:
    """Pair two circuits on one vtree. None if no world has any probability in both."""
    return _Pairs(first, second).finish()


def normalised(structure: Circuit, log_weights: Floats) -> tuple[Circuit, float]:
    """Normalise each node's weights, keeping the ratios between worlds. Also returns the log total mass."""
    of_elements, of_leaves = structure.split(log_weights.copy())
    masses = np.zeros(len(structure.vnode))
    masses[: len(of_leaves)] = np.logaddexp.reduce(of_leaves, axis=1)
    of_leaves -= masses[: len(of_leaves), None]
    heights = np.array(structure.vtree.heights)[structure.vnode]
    starts = heights.searchsorted(np.arange(1, heights[-1] + 2))
    for start, stop in pairwise(starts):
        own = slice(structure.first[start], structure.first[stop])
        terms = of_elements[own] + masses[structure.prime[own]] + masses[structure.sub[own]]
        masses[start:stop] = np.logaddexp.reduceat(terms, structure.first[start:stop] - own.start)
        of_elements[own] = terms - masses[structure.parent[own]]
    return structure.with_parameters(np.concatenate([of_leaves.ravel(), of_elements])), float(masses[-1])


class _Pairs:
    """Builds the product's nodes, all those of one vtree node at once."""

    def __init__(self, first: Circuit, second: Circuit) -> None:
        self._first, self._second = first, second
        self._count = self._tried = 0
        self._nodes: list[Indices] = []
        """Blocks of four rows: each node's vtree node and kind, and the two nodes that it pairs."""
        self._elements: list[Indices] = [np.zeros((5, 0), np.intp)]
        """Blocks of five rows: each element's node, prime and sub, and the two elements that it pairs."""

    def finish(self) -> Paired | None:
        first, second = self._first, self._second
        (root,) = _run(self._products(first.vtree.root, np.array([first.root]), np.array([second.root])))
        if root == NO_NODE:
            return None
        vnode, kind, *nodes = np.concatenate(self._nodes, axis=1)
        parent, prime, sub, *elements = np.concatenate(self._elements, axis=1)

        def weighted_as(circuit: Circuit, own_nodes: Indices, own_elements: Indices) -> Circuit:
            # Only the leaves' entries are used, so any entry does for a decision node.
            of_leaves = circuit.leaf_log_weight.take(own_nodes, axis=0, mode="clip")
            of_leaves[kind[:, None] == [1, 0]] = -np.inf
            of_elements = circuit.log_weight[own_elements]
            whole, number = assemble(first.vtree, vnode, kind, parent, prime, sub, of_elements, of_leaves)
            return trim(whole, number[root])

        as_first, as_second = map(weighted_as, (first, second), nodes, elements)
        return Paired(as_first, as_first.log_parameters, as_second.log_parameters)

    def _products(self, vnode: int, a: Indices, b: Indices) -> _Pairing:
        """For each pair of nodes a[i] and b[i] at this vtree node, the number of their product."""
        first, second = self._first, self._second
        keys, asked = np.unique(a * len(second.vnode) + b, return_inverse=True)
        a, b = np.divmod(keys, len(second.vnode))
        if not first.vtree.children[vnode]:
            allowed = first.leaf_log_weight[a] + second.leaf_log_weight[b] > -np.inf
            kinds = np.where(allowed.all(axis=1), BERNOULLI, allowed[:, 1])
            return self._add_nodes(vnode, kinds, a, b, allowed[:, 0] | allowed[:, 1])[asked]

        self._tried += int(np.diff(first.first)[a] @ np.diff(second.first)[b])
        limits.check(self._tried, 4 * limits.CIRCUIT_ELEMENTS, "The product", "pairs of elements")
        node, of_a = spread(first.first, a)
        which, of_b = spread(second.first, b[node])
        node, of_a = node[which], of_a[which]
        left, right = first.vtree.children[vnode]
        prime = yield self._products(left, first.prime[of_a], second.prime[of_b])
        kept = (prime != NO_NODE) & (first.log_weight[of_a] + second.log_weight[of_b] > -np.inf)
        node, prime, of_a, of_b = node[kept], prime[kept], of_a[kept], of_b[kept]
        sub = yield self._products(right, first.sub[of_a], second.sub[of_b])
        has_element = np.bincount(node[sub != NO_NODE], minlength=len(a)) > 0
        numbers = self._add_nodes(vnode, np.full(len(a), BERNOULLI), a, b, has_element)
        self._elements.append(np.array([numbers[node], prime, sub, of_a, of_b])[:, sub != NO_NODE])
        return numbers[asked]

    def _add_nodes(self, vnode: int, kinds: Indices, a: Indices, b: Indices, exists: Bools) -> Indices:
        self._nodes.append(np.array([np.full(len(a), vnode), kinds, a, b])[:, exists])
        numbers = np.where(exists, self._count + exists.cumsum() - 1, NO_NODE)
        self._count += int(exists.sum())
        return numbers


def _run(call: _Pairing) -> Indices:
    """Run a recursive generator on an explicit stack, sending each call's result back to its caller."""
    stack, result = [call], None
    while True:
        try:
            stack.append(next(stack[-1]) if result is None else stack[-1].send(result))
            result = None
        except StopIteration as returned:
            stack.pop()
            result = np.asarray(returned.value)
            if not stack:
                return result
