"""SPLIT and CLONE. Each is planned first, so that it can be scored without touching the circuit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from math import log

from psdd_core.learners.growth.draft import GrowingCircuit, GrowingElement, GrowingNode, Parts, log_likelihood

Copies = dict[GrowingNode, Sequence[GrowingElement]]
"""The nodes to copy, parents first, each with the elements that its copy keeps."""
RowsAndCopies = tuple[int, Copies]
"""One branch of an operation: a set of rows, and the copies that those rows will flow through."""


class Operation(ABC):
    """Replace each of the `elements` by one version for each branch. A split has two, a clone has one.

    Each branch gets its own copy of the nodes down to `depth` levels below. The plan is valid only until
    the draft changes.
    """

    def __init__(self, draft: GrowingCircuit, elements: Sequence[GrowingElement], depth: int) -> None:
        self.draft, self.elements, self.depth = draft, elements, depth

    @cached_property
    def branches(self) -> list[RowsAndCopies]:
        return self._plan()

    @abstractmethod
    def _plan(self) -> list[RowsAndCopies]: ...

    def score(self) -> float:
        """The slides' score: the gain in log-likelihood for each element added."""
        return self.gain() / max(self.size_change(), 1)

    def size_change(self) -> int:
        """How many elements the circuit gains."""
        leaves = len(self.draft.columns)
        added = [
            len(kept) for _, copies in self.branches for node, kept in copies.items() if node.vnode >= leaves
        ]
        removed = [len(node.elements) for node in self._orphans() if node.vnode >= leaves]
        return len(self.branches) - 1 + sum(added) - sum(removed)

    def gain(self) -> float:
        """The change in the log-likelihood of the training rows, with the weights fitted anew."""
        gain, count_training = 0.0, self.draft.count_training
        moved: dict[GrowingElement, float] = {}
        touched: dict[GrowingNode, None] = {}
        for rows, copies in self.branches:
            rows &= self.draft.training
            for node, kept in copies.items():
                if len(node.elements) > 1 and node.count:
                    counts = [count_training(element.rows & rows) for element in kept]
                    gain += log_likelihood(counts, counts)
                    touched[node] = None
                    for element, count in zip(kept, counts, strict=True):
                        moved[element] = moved.get(element, 0) + count
        for node in touched:
            counts = [element.count - moved.get(element, 0) for element in node.elements]
            gain += log_likelihood(counts, counts) - node.train
        return gain

    def apply(self) -> list[GrowingElement]:
        """Change the draft. Returns the new elements."""
        draft, orphans = self.draft, self._orphans()
        draft.size += self.size_change()
        changed = dict.fromkeys(element.node for element in self.elements)
        versions: dict[GrowingElement, list[GrowingElement]] = {element: [] for element in self.elements}
        born: list[GrowingElement] = []
        for rows, copies in self.branches:
            twins: dict[GrowingNode, GrowingNode] = {}
            for node, kept in reversed(copies.items()):
                twins[node] = twin = draft.node(node.vnode, [_version(old, twins, rows) for old in kept])
                for old, new in zip(kept, twin.elements, strict=True):
                    if new.rows:
                        draft.route(old, old.rows ^ new.rows)
                changed[node] = changed[twin] = None
                born += twin.elements
            for old, replacements in versions.items():
                replacements.append(draft.element(old.node, *_version(old, twins, rows)))
        for old, replacements in versions.items():
            draft.replace(old, replacements)
            born += replacements
        for node in orphans:
            for element in node.elements:
                draft.release(element)
        draft.rescore(changed)
        return [element for element in born if element.children]

    def _orphans(self) -> list[GrowingNode]:
        """The copied nodes that are left with no parent once their copies are in place."""
        copied = {node: None for _, copies in self.branches for node in copies}
        gone, orphans = set(self.elements), []
        for node in sorted(copied, key=lambda node: -node.vnode):
            if len(node.parents) <= len(gone) and gone.issuperset(node.parents):
                gone.update(node.elements)
                orphans.append(node)
        return orphans


class Split(Operation):
    """Replace an element by two, one conditioned on a variable and one on its negation.

    The element must allow both values. Below `depth`, only the nodes that conditioning changes are copied.
    """

    verb = "split"

    def __init__(self, draft: GrowingCircuit, element: GrowingElement, variable: int, depth: int) -> None:
        super().__init__(draft, [element], depth)
        self.element, self.node, self.variable = element, element.node, variable

    def _plan(self) -> list[RowsAndCopies]:
        x, element = self.variable, self.element
        ones = element.rows & self.draft.columns[x]
        return [
            (rows, _copies(element.children, self.depth, 1 << x, self.draft.literal(x, value)))
            for value, rows in ((1, ones), (0, element.rows ^ ones))
        ]

    def gain(self) -> float:
        # The split node may have thousands of elements, so only the terms that change are worked out.
        whole, node = self.element.count, self.node
        ones = self.draft.count_training(self.branches[0][0] & self.draft.training)
        halves = ones * log(ones + 1) + (whole - ones) * log(whole - ones + 1) - whole * log(whole + 1)
        return super().gain() + halves - node.count * log(1 + 1 / (node.count + len(node.elements)))


class Clone(Operation):
    """Give some of a node's parents their own copy of it."""

    verb = "clone"

    def __init__(
        self, draft: GrowingCircuit, node: GrowingNode, parents: Sequence[GrowingElement], depth: int
    ) -> None:
        super().__init__(draft, parents, depth)
        self.node = node

    def _plan(self) -> list[RowsAndCopies]:
        return [(sum(parent.rows for parent in self.elements), _copies([self.node], self.depth))]


def _copies(level: Sequence[GrowingNode], depth: int, variable: int = 0, literal: int = 0) -> Copies:
    """The nodes to copy, from the nodes `level` down to `depth` levels.

    For a split, `variable` and `literal` are bit masks of its variable and of the branch's literal. Elements
    that rule out the literal are dropped, and nodes that leave the variable free are copied at any depth.
    """
    copies: Copies = {}
    while level:
        below: list[GrowingNode] = []
        for node in level:
            # A node with a single model has nothing to learn, so it stays shared.
            if (node.free if depth > 0 else node.free & variable) and node not in copies:
                kept: Sequence[GrowingElement] = node.elements
                if node.free & variable:
                    kept = [element for element in kept if not element.bans & literal]
                copies[node] = kept
                for element in kept:
                    below += element.children
        level, depth = below, depth - 1
    return copies


def _version(element: GrowingElement, twins: dict[GrowingNode, GrowingNode], rows: int) -> Parts:
    """The element's version in one branch. Its children are their copies in `twins`, and it keeps `rows`."""
    if not element.children:
        return (), element.bans, element.rows & rows
    prime, sub = element.children
    prime, sub = twins.get(prime, prime), twins.get(sub, sub)
    return (prime, sub), prime.bans | sub.bans, element.rows & rows
