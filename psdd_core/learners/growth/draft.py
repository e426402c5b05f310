"""A circuit that can change, in which each element knows the rows that flow through it.

A set of rows is an integer with a bit for each row: the training rows, then the validation rows. A row passes
through exactly one element at each vtree node, so the likelihood is a sum over nodes, and a change to a few
nodes is scored without visiting the others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from psdd_core import limits
from psdd_core.circuit.builder import CircuitBuilder
from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.engine import bits
from psdd_core.circuit.fitting import flows
from psdd_core.learners.chow_liu import mutual_information, pair_counts
from psdd_core.rows import Cases, Floats, Indices


@dataclass(eq=False, slots=True, repr=False)
class GrowingNode:
    """A decision node or a leaf of a `GrowingCircuit`."""

    vnode: int
    bans: int
    """The set of literals that are false in all of the node's models. See `GrowingCircuit.literal`."""
    free: int
    """The set of variables, as bits, that take both values among the node's models."""
    elements: tuple[GrowingElement, ...] = ()
    parents: dict[GrowingElement, None] = field(default_factory=dict)
    count: float = 0
    """How many training cases reach the node."""
    train: float = 0.0
    """The node's term in the log-likelihood of the training cases."""
    valid: float = 0.0
    """The same for the validation cases."""


@dataclass(eq=False, slots=True, repr=False)
class GrowingElement:
    """A prime and a sub. Each value of a leaf counts as an element too, with no children."""

    node: GrowingNode
    children: tuple[GrowingNode, ...]
    bans: int
    rows: int
    """The set of rows that flow through the element."""
    count: float = 0
    """The number of training cases in those rows."""
    held: float = 0
    """The number of validation cases in those rows."""


Parts = tuple[tuple[GrowingNode, ...], int, int]
"""The `children`, `bans` and `rows` from which an element is made."""


def log_likelihood(counts: Sequence[float], seen: Sequence[float]) -> float:
    """One node's term in the log-likelihood, if `seen[i]` cases flow through its element i.

    The node's weights are fitted to `counts`, with a pseudocount of 1.
    """
    if len(counts) < 2:
        return 0.0
    weighted = sum([n * log(count + 1) for count, n in zip(counts, seen, strict=True) if n])
    return weighted - sum(seen) * log(sum(counts) + len(counts))


class GrowingCircuit:
    """A changeable copy of a circuit, with the rows routed through it.

    The circuit must be deterministic and allow every row, and no cell may be missing. `column_of` gives
    each variable's column. By default each variable is a column of its own.
    """

    def __init__(
        self, circuit: Circuit, train: Cases, valid: Cases, column_of: Indices | None = None
    ) -> None:
        self.column_of = np.arange(len(circuit.variables)) if column_of is None else column_of
        rows = np.concatenate([train.rows, valid.rows])
        self.vtree = circuit.vtree
        self.size = circuit.size
        self.columns = _integers(bits.pack(rows))
        """For each variable, the rows where it is 1."""
        self.training = (1 << len(train.rows)) - 1
        """The training rows."""
        self.train = self.valid = 0.0
        """The log-likelihoods, summed over the rows."""
        self.count_training = _counter(train)
        """The number of cases in a set of training rows."""
        self._count_validation = _counter(valid)
        self._cells, self._weights = np.ascontiguousarray(train.rows.T), train.counts
        self._kept: dict[GrowingNode, tuple[GrowingElement, ...]] = {}

        flow = flows(circuit, rows)
        nodes: list[GrowingNode] = []
        for number, vnode in enumerate(circuit.vnode.tolist()):
            if span := circuit.elements(number):
                pairs = [(nodes[circuit.prime[e]], nodes[circuit.sub[e]]) for e in span]
                sets = _integers(flow.elements[span.start : span.stop])
                parts: list[Parts] = [
                    ((p, s), p.bans | s.bans, r) for (p, s), r in zip(pairs, sets, strict=True)
                ]
            else:
                values = (0, 1) if circuit.kind[number] == BERNOULLI else (int(circuit.kind[number]),)
                sets = _integers(flow.leaves[number])
                parts = [((), self.literal(vnode, 1 - value), sets[value]) for value in values]
            nodes.append(self.node(vnode, parts))
        self.root = nodes[-1]
        self.rescore(nodes)

    def literal(self, variable: int, value: int) -> int:
        """The set that holds only the literal "variable = value". Negative literals have the low bits."""
        return 1 << variable + value * len(self.columns)

    def node(self, vnode: int, elements: Iterable[Parts]) -> GrowingNode:
        """A new node, which has no parents yet."""
        node = GrowingNode(vnode, bans=-1, free=0)
        node.elements = tuple([self.element(node, *parts) for parts in elements])
        for element in node.elements:
            node.bans &= element.bans
        node.free = self.vtree.masks[vnode] & ~(node.bans | node.bans >> len(self.columns))
        return node

    def element(
        self, node: GrowingNode, children: tuple[GrowingNode, ...], bans: int, rows: int
    ) -> GrowingElement:
        element = GrowingElement(node, children, bans, 0)
        self.route(element, rows)
        for child in children:
            child.parents[element] = None
        return element

    def route(self, element: GrowingElement, rows: int) -> None:
        """Set the rows that flow through an element."""
        element.rows = rows
        element.count = self.count_training(rows & self.training)
        element.held = self._count_validation(rows >> self._cells.shape[1])

    def replace(self, old: GrowingElement, new: Sequence[GrowingElement]) -> None:
        """Replace an element by new ones. The node's elements at the last `keep` are remembered."""
        elements = old.node.elements
        self._kept.setdefault(old.node, elements)
        at = elements.index(old)
        old.node.elements = (*elements[:at], *new, *elements[at + 1 :])
        self.release(old)

    def release(self, element: GrowingElement) -> None:
        """Disconnect an element that is no longer part of the circuit."""
        self.route(element, 0)
        for child in element.children:
            del child.parents[element]

    def rescore(self, nodes: Iterable[GrowingNode]) -> None:
        """Bring the log-likelihoods up to date with the rows now at `nodes`."""
        for node in nodes:
            counts = [element.count for element in node.elements]
            train = log_likelihood(counts, counts)
            valid = log_likelihood(counts, [element.held for element in node.elements])
            self.train += train - node.train
            self.valid += valid - node.valid
            node.count, node.train, node.valid = sum(counts), train, valid

    def information(self, element: GrowingElement) -> tuple[Indices, Floats]:
        """The element's variables that vary among its training rows, and their mutual information.

        Two values of one column count as sharing none, since the circuit knows that they exclude each other.
        """
        free = members(sum(child.free for child in element.children))
        rows = members(element.rows & self.training)
        cells = self._cells.take(free, 0).take(rows, 1)
        varies = np.flatnonzero(cells.any(1) & ~cells.all(1))
        if len(varies) > limits.PAIRED_VARIABLES:  # too many pairs: keep the variables that vary most
            varies = np.sort(varies[np.argsort(-cells[varies].var(1))[: limits.PAIRED_VARIABLES // 3]])
        weights = None if self._weights is None else self._weights[rows]
        information, columns = (
            mutual_information(pair_counts(cells[varies].T, weights)),
            self.column_of[free[varies]],
        )
        information[columns[:, None] == columns] = 0
        return free[varies], information

    def spans_columns(self, variables: Indices) -> bool:
        """Whether these variables belong to more than one column."""
        return bool((self.column_of[variables] != self.column_of[variables[:1]]).any())

    def nodes(self, *, kept: bool = False) -> dict[GrowingNode, tuple[GrowingElement, ...]]:
        """Every node with its elements, from the root down. If `kept`, as they were at the last `keep`."""
        earlier = self._kept if kept else {}
        found, queue = {self.root: earlier.get(self.root, self.root.elements)}, [self.root]
        for node in queue:
            for element in found[node]:
                for child in element.children:
                    if child not in found:
                        found[child] = earlier.get(child, child.elements)
                        queue.append(child)
        return found

    def keep(self) -> None:
        """Make the present circuit the one that `circuit(kept=True)` returns after further changes."""
        self._kept.clear()

    def circuit(self, *, kept: bool = False) -> tuple[Circuit, dict[GrowingNode, int]]:
        """The structure as a `Circuit` with uniform weights, and each node's number in that circuit.

        Leaves that are the same literal become one node.
        """
        nodes = self.nodes(kept=kept)
        builder = CircuitBuilder(self.vtree)
        ids = {
            node: builder.literal(node.vnode, node.bans == self.literal(node.vnode, 0))
            if node.vnode < len(self.columns) and not node.free
            else builder.node(node.vnode)
            for node in nodes
        }
        for node, elements in nodes.items():
            for element in elements:
                if element.children:
                    builder.element(ids[node], ids[element.children[0]], ids[element.children[1]])
        circuit, numbers = builder.finish()
        return circuit, dict(zip(nodes, numbers[list(ids.values())].tolist(), strict=True))


def _counter(cases: Cases) -> Callable[[int], float]:
    """A function from a set of these rows to the number of cases in it."""
    if cases.counts is None:
        return int.bit_count
    # Multiples of 2⁻¹⁶ add up without rounding errors, so a node's count equals that of its only parent.
    counts = np.pad(np.ceil(cases.counts * 2**16) / 2**16, (0, -len(cases.counts) % 8)).reshape(-1, 8)
    # For each byte of the set and each of its 256 values, the total count of the rows in that byte.
    totals = (counts @ (np.arange(256) >> np.arange(8)[:, None] & 1)).ravel()
    starts = 256 * np.arange(len(counts))

    def count(rows: int) -> float:
        if not rows:
            return 0
        return float(totals[starts + np.frombuffer(rows.to_bytes(len(starts), "little"), np.uint8)].sum())

    return count


def _integers(sets: bits.Bits) -> list[int]:
    return [int.from_bytes(words.tobytes(), "little") for words in sets]


def members(bitset: int) -> Indices:
    """The positions of the bits that are 1.

    >>> members(0b1010).tolist()
    [1, 3]
    """
    length = bitset.bit_length()
    words = np.frombuffer(bitset.to_bytes(-(-length // 64) * 8, "little"), np.uint64)
    return np.flatnonzero(bits.unpack(words, length))
