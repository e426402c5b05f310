"""A PSDD, held as immutable arrays that list its nodes from the leaves up to the root."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from psdd_core.circuit.engine import evaluation
from psdd_core.circuit.engine.schedule import Lines, Schedule
from psdd_core.circuit.notebook import DrawnInNotebooks
from psdd_core.circuit.vtree import Vtree
from psdd_core.logic.columns.column import Column
from psdd_core.rows import Bools, Floats, Indices, Rows

NEGATIVE, POSITIVE, BERNOULLI = 0, 1, 2
"""The kinds of leaf: ¬X, X, and a distribution over both values."""


@dataclass(frozen=True, eq=False, repr=False)
class Circuit(DrawnInNotebooks):
    """A PSDD. Nodes are sorted by vtree node: leaves first, children before parents, the root last.

    An element's prime belongs to the left child of its node's vtree node, and its sub to the right child.
    The weights of each node add up to 1.
    """

    vtree: Vtree
    vnode: Indices
    """For each node, its vtree node. For a leaf that is also the index of its variable."""
    kind: NDArray[np.int8]
    """For each leaf: NEGATIVE, POSITIVE or BERNOULLI."""
    leaf_log_weight: Floats
    """For each leaf, the logs of Pr(¬X) and Pr(X)."""
    first: Indices
    """Node n has the elements first[n] to first[n + 1] - 1; a leaf has none."""
    prime: Indices
    """For each element, the node that is its prime."""
    sub: Indices
    """For each element, the node that is its sub."""
    log_weight: Floats
    """For each element, the natural log of its weight."""
    columns: tuple[Column, ...] = ()
    """The columns that the variables encode. Probabilities are computed without them."""

    @property
    def variables(self) -> tuple[str, ...]:
        return self.vtree.variables

    @property
    def size(self) -> int:
        """The number of elements."""
        return len(self.prime)

    @property
    def root(self) -> int:
        return len(self.vnode) - 1

    def elements(self, node: int) -> range:
        return range(self.first[node], self.first[node + 1])

    @cached_property
    def parent(self) -> Indices:
        """For each element, its node."""
        return np.arange(len(self.vnode)).repeat(np.diff(self.first))

    @cached_property
    def log_parameters(self) -> Floats:
        """The log weight of each edge: two for each leaf, then one for each element."""
        return np.concatenate([self.leaf_log_weight.ravel(), self.log_weight])

    @cached_property
    def structure(self) -> bytes:
        """A checksum that is the same for circuits that differ only in their weights."""
        digest = sha256()  # These arrays also determine the vtree.
        for array in self.vnode, self.kind, self.first, self.prime, self.sub:
            digest.update(array.tobytes())
        return digest.digest()

    def split(self, per_edge: Lines) -> tuple[Lines, Lines]:
        """Split an array with an entry for each edge into the elements' entries and a pair for each leaf."""
        leaves = len(self.kind)
        return per_edge[2 * leaves :], per_edge[: 2 * leaves].reshape(leaves, 2, *per_edge.shape[1:])

    def with_parameters(self, log_parameters: Floats) -> Circuit:
        """The same structure with other weights, given in the order of `log_parameters`."""
        log_weight, leaf_log_weight = self.split(log_parameters)
        circuit = replace(self, log_weight=log_weight, leaf_log_weight=leaf_log_weight)
        vars(circuit)["schedule"] = self.schedule  # The structure is the same, so the schedule is too.
        return circuit

    def with_columns(self, columns: tuple[Column, ...]) -> Circuit:
        return self if columns == self.columns else replace(self, columns=columns)

    @cached_property
    def schedule(self) -> Schedule:
        """The circuit's sums and products, arranged in layers for the engine to evaluate."""
        nodes, variables = len(self.vnode), len(self.variables)
        leaf, value = np.divmod(np.arange(2 * len(self.kind)), 2)
        return Schedule(
            variables,
            self.vnode,
            np.array(self.vtree.heights)[self.vnode],
            parent=np.concatenate([leaf, self.parent]),
            left=np.concatenate([nodes + 2 * self.vnode[leaf] + value, self.prime]),
            right=np.concatenate([np.full(len(leaf), nodes + 2 * variables), self.sub]),
            live=np.concatenate([self.kind[leaf] != 1 - value, np.ones(self.size, bool)]).nonzero()[0],
        )

    def log_likelihoods(self, rows: Rows) -> Floats:
        """The natural log of each row's probability, with missing cells summed out; -inf if impossible."""
        return evaluation.log_likelihoods(self.schedule, [self.log_parameters], rows).ravel()

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cached properties, which are quicker to compute again than to send to a worker."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return f"<Circuit: {self.size} elements over {len(self.variables)} variables>"


def assemble(
    vtree: Vtree,
    vnode: ArrayLike,
    kind: ArrayLike,
    parent: ArrayLike,
    prime: ArrayLike,
    sub: ArrayLike,
    log_weight: ArrayLike | None = None,
    leaf_log_weight: ArrayLike | None = None,
) -> tuple[Circuit, Indices]:
    """Make a circuit from nodes and elements that are given in any order.

    `vnode`, `kind` and `leaf_log_weight` have an entry for each node; the last two matter for leaves only.
    `parent`, `prime`, `sub` and `log_weight` have one for each element. Weights default to uniform.
    Every node must be reachable from the root. Returns the circuit and the new number of each node.
    """
    vnodes, parents = np.asarray(vnode, np.intp), np.asarray(parent, np.intp)
    nodes = np.argsort(vnodes, kind="stable")
    number = np.empty_like(nodes)
    number[nodes] = np.arange(len(nodes))
    elements = np.argsort(number[parents], kind="stable")
    sizes = np.bincount(parents, minlength=len(nodes))
    leaves = nodes[: np.count_nonzero(vnodes < len(vtree.variables))]
    kinds = np.asarray(kind, np.int8)[leaves]
    uniform_leaves = np.array([[0, -np.inf], [-np.inf, 0], np.log([0.5, 0.5])])
    circuit = Circuit(
        vtree,
        vnodes[nodes],
        kinds,
        uniform_leaves[kinds] if leaf_log_weight is None else np.asarray(leaf_log_weight, float)[leaves],
        np.concatenate([[0], np.cumsum(sizes[nodes])]),
        number[np.asarray(prime, np.intp)[elements]],
        number[np.asarray(sub, np.intp)[elements]],
        (-np.log(sizes[parents]) if log_weight is None else np.asarray(log_weight, float))[elements],
    )
    return circuit, number


def trim(circuit: Circuit, root: int, through: Bools | None = None) -> Circuit:
    """The circuit below the node `root`. The mask `through` may limit which elements are kept."""
    kept = np.ones(circuit.size, bool) if through is None else through.copy()
    reached = np.zeros(len(circuit.vnode), bool)
    reached[root] = True
    heights = np.array(circuit.vtree.heights)[circuit.vnode[circuit.parent]]
    for layer in np.split(np.arange(circuit.size), np.flatnonzero(np.diff(heights)) + 1)[::-1]:
        kept[layer] &= reached[circuit.parent[layer]]
        used = layer[kept[layer]]
        reached[circuit.prime[used]] = reached[circuit.sub[used]] = True
    number, leaves = reached.cumsum() - 1, reached[: len(circuit.kind)]
    return Circuit(
        circuit.vtree,
        circuit.vnode[reached],
        circuit.kind[leaves],
        circuit.leaf_log_weight[leaves],
        np.concatenate([[0], np.bincount(circuit.parent[kept], minlength=len(reached))[reached].cumsum()]),
        number[circuit.prime[kept]],
        number[circuit.sub[kept]],
        circuit.log_weight[kept],
        circuit.columns,
    )
