"""A circuit under construction, whose nodes still know their formulas and choices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any, NamedTuple

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, NEGATIVE, POSITIVE, Circuit, assemble
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.rows import Indices
from psdd_core.sampling.choices import Chance, MadeChoices
from psdd_core.sampling.columns import ColumnFormulas, ColumnVariables, later_variables
from psdd_core.sampling.settings import Settings
from psdd_core.sampling.skeleton import Skeleton

Address = tuple[int, ...]
"""The path from the root to a node: 2i leads to the prime of element i, and 2i + 1 to its sub."""
PartitionRecord = tuple[int, MadeChoices]
"""What is needed to make a node's partition again: the most primes that it may have, and its choices."""
Partition = tuple[PartitionRecord, list[int], list[int]]
"""A partition's record, the formulas of its primes, and the formulas of its subs."""

NOTHING_TO_CHOOSE: PartitionRecord = (2, {})
"""The record of a leaf, or of a node whose partition no choice could change."""
NO_ROOM: PartitionRecord = (0, {})
"""The record of a node for which the budget allowed only the smallest partition."""


class Layer(NamedTuple):
    """The decision nodes of one vtree node, before their children exist."""

    nodes: list[int]
    """One for each formula that was asked for."""
    primes: list[int]
    """The formulas of the new elements' primes."""
    subs: list[int]
    """The formulas of their subs, except for the merged elements."""
    elements: range
    """The indices of the new elements in the draft."""
    merged: dict[int, int]
    """Maps each element that shares the sub's node of an earlier element to that earlier element."""


class Draft:
    """A circuit as parallel lists, to which nodes are only ever added.

    `vnodes`, `formulas` and `records` have an entry for each node. `primes` and `subs` have an entry for each
    element. The elements of node n are those from `first[n]` up to `first[n + 1]`.
    """

    def __init__(self, skeleton: Skeleton, settings: Settings, columns: ColumnVariables) -> None:
        self.skeleton, self.vtree, self.settings = skeleton, skeleton.vtree, settings
        self.columns, self.column_formulas = columns, ColumnFormulas(skeleton.bdds, columns)
        self.vnodes: list[int] = []
        self.formulas: list[int] = []
        self.records: list[PartitionRecord] = []
        self.first = [0]
        self.primes: list[int] = []
        self.subs: list[int] = []
        self.literals: dict[int, int] = {}
        """The node of each literal, by its formula."""
        self.pooled: dict[int, tuple[int, int]] = {}
        """For each node that guided sampling shares: how many elements point to it, and how many rows."""
        self.merged: set[int] = set()
        """The nodes that merging made the sub of several elements."""
        self.root = 0

    def columns_in(self, v: int) -> ColumnVariables:
        """Return the whole columns that have all their variables under the vtree node v."""
        scope, masks = self.vtree.masks[v], self.column_formulas.masks
        return {x: self.columns[x] for x, mask in masks.items() if mask & scope == mask}

    def is_within_a_column(self, v: int) -> bool:
        """Whether all the variables under the vtree node v belong to one whole column."""
        scope, masks = self.vtree.masks[v], self.column_formulas.masks
        return any(mask & scope == scope for mask in masks.values())

    def chance(self, rng: Random) -> Chance:
        """Return the chooser that makes this draft's random choices from `rng`."""
        return Chance(self.settings, self.vtree.variables, rng, later_variables(self.columns))

    def add(self, v: int, formulas: list[int], partitions: list[Partition]) -> None:
        """Add decision nodes. Their elements hold formulas until `connect` puts nodes in their place."""
        self.vnodes += [v] * len(formulas)
        self.formulas += formulas
        for record, primes, subs in partitions:
            self.records.append(record)
            self.primes += primes
            self.subs += subs
            self.first.append(len(self.primes))

    def layer(self, nodes: list[int], start: int, merged: dict[int, int]) -> Layer:
        """Return the Layer whose new nodes are those from the index `start` on."""
        elements = range(self.first[start], len(self.primes))
        subs = [self.subs[e] for e in elements if e not in merged] if merged else self.subs[elements.start :]
        return Layer(nodes, self.primes[elements.start :], subs, elements, merged)

    def connect(self, layer: Layer, primes: list[int], subs: list[int]) -> list[int]:
        """Give the layer's elements their prime and sub nodes, and return the layer's nodes."""
        span = slice(layer.elements.start, layer.elements.stop)
        self.primes[span] = primes
        if layer.merged:
            fresh = iter(subs)
            for e in layer.elements:
                self.subs[e] = self.subs[layer.merged[e]] if e in layer.merged else next(fresh)
            self.merged |= {self.subs[e] for e in layer.merged}
        else:
            self.subs[span] = subs
        return layer.nodes

    def leaves(self, formulas: list[int], v: int) -> list[int]:
        """Return a leaf for each formula. A literal is shared, but each ⊤ gets its own Bernoulli leaf."""
        start = len(self.formulas)
        for f in dict.fromkeys(formulas):
            if f != TRUE and f not in self.literals:
                self.literals[f] = len(self.formulas)
                self.formulas.append(f)
        bernoullis = count(len(self.formulas))
        self.formulas += [TRUE] * formulas.count(TRUE)
        new = len(self.formulas) - start
        self.vnodes += [v] * new
        self.records += [NOTHING_TO_CHOOSE] * new
        self.first += [len(self.primes)] * new
        return [next(bernoullis) if f == TRUE else self.literals[f] for f in formulas]

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that undoes everything that is added from now on."""
        lists: list[list[Any]] = [
            self.vnodes,
            self.formulas,
            self.records,
            self.first,
            self.primes,
            self.subs,
        ]
        lengths, literals, merged = [len(items) for items in lists], dict(self.literals), set(self.merged)
        reserved = {v: dict(held) for v, held in self.skeleton.reserved.items()}

        def restore() -> None:
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
            self.literals, self.merged, self.skeleton.reserved = literals, merged, reserved

        return restore

    def at(self, address: Address) -> DraftNode:
        node = DraftNode(self, self.root)
        for slot in address:
            if not 0 <= slot < len(node.children):
                raise PsddError("A choice made by hand belongs to a node that this circuit does not have.")
            node = node.children[slot]
        return node

    def walk(self) -> Iterator[tuple[Address, DraftNode]]:
        """Yield every node once, depth first, with the first address that reaches it."""
        stack: list[tuple[Address, DraftNode]] = [((), DraftNode(self, self.root))]
        seen = set()
        while stack:
            address, node = stack.pop()
            if node.index not in seen:
                seen.add(node.index)
                yield address, node
                stack += reversed([((*address, slot), child) for slot, child in enumerate(node.children)])

    def reachable(self) -> Indices:
        """Return the nodes that the root reaches. Nodes that an override replaced are left out."""
        if not self.settings.overrides:
            return np.arange(len(self.vnodes))
        seen, stack = {self.root}, [self.root]
        while stack:
            node = stack.pop()
            span = slice(self.first[node], self.first[node + 1])
            stack += (new := {*self.primes[span], *self.subs[span]} - seen)
            seen |= new
        return np.array(sorted(seen))

    def size(self) -> int:
        return int(np.diff(self.first)[self.reachable()].sum())

    def finish(self) -> tuple[Circuit, Indices]:
        """Return the circuit, with uniform weights, and each reachable node's index in that circuit."""
        vnodes, kinds = np.array(self.vnodes, np.intp), np.full(len(self.vnodes), BERNOULLI, np.int8)
        for f, leaf in self.literals.items():
            kinds[leaf] = POSITIVE if self.skeleton.bdds.node(f)[2] == TRUE else NEGATIVE
        first, children = np.array(self.first, np.intp), np.array([self.primes, self.subs], np.intp)
        sizes = first[1:] - first[:-1]
        if not self.settings.overrides:
            return assemble(self.vtree, vnodes, kinds, np.arange(len(vnodes)).repeat(sizes), *children)
        kept, index = self.reachable(), np.full(len(vnodes), -1)
        index[kept] = np.arange(len(kept))
        elements = (parents := index.repeat(sizes)) >= 0
        primes, subs = index[children[:, elements]]
        circuit, number = assemble(self.vtree, vnodes[kept], kinds[kept], parents[elements], primes, subs)
        return circuit, number[index]


@dataclass(frozen=True)
class DraftNode:
    """A node of a draft. Two paths that lead to equal DraftNodes share one subcircuit."""

    draft: Draft = field(repr=False)
    index: int

    @property
    def vnode(self) -> int:
        return self.draft.vnodes[self.index]

    @property
    def formula(self) -> int:
        return self.draft.formulas[self.index]

    @property
    def children(self) -> tuple[DraftNode, ...]:
        """The prime and then the sub of each element."""
        draft = self.draft
        elements = range(draft.first[self.index], draft.first[self.index + 1])
        return tuple(DraftNode(draft, side[e]) for e in elements for side in (draft.primes, draft.subs))

    @property
    def elements(self) -> list[tuple[DraftNode, DraftNode]]:
        children = self.children
        return list(zip(children[::2], children[1::2], strict=True))
