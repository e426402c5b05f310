"""A circuit under construction, whose nodes still know their formulas and choices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, NEGATIVE, POSITIVE, Circuit, assemble
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.rows import Indices
from psdd_core.sampling.choices import MadeChoices
from psdd_core.sampling.settings import Settings
from psdd_core.sampling.skeleton import Skeleton

Address = tuple[int, ...]
PartitionRecord = tuple[int, MadeChoices]
"""The cap and the choices with which a node's partition was made."""
Partition = tuple[PartitionRecord, list[int], list[int]]
"""How it was made, and the formulas of its primes and of its subs."""

NOTHING_TO_CHOOSE: PartitionRecord = (2, {})
"""For a leaf, or a node whose partition no choice could change."""
NO_ROOM: PartitionRecord = (0, {})
"""For a node that the budget left no choice."""


class Layer(NamedTuple):
    """The decision nodes of one vtree node, before their children exist."""

    nodes: list[int]
    """One for each formula that was asked for."""
    primes: list[int]
    """The formulas of the new elements' primes."""
    subs: list[int]
    """Those of their subs, except the merged ones."""
    elements: range
    merged: dict[int, int]
    """Each element that shares the sub of an earlier one, and that one."""


class Draft:
    """Parallel lists that only grow: one entry for each node, or in `primes` and `subs` for each element."""

    def __init__(self, skeleton: Skeleton, settings: Settings) -> None:
        self.skeleton, self.vtree, self.settings = skeleton, skeleton.vtree, settings
        self.vnodes: list[int] = []
        self.formulas: list[int] = []
        self.records: list[PartitionRecord] = []
        self.first = [0]
        self.primes: list[int] = []
        self.subs: list[int] = []
        self.literals: dict[int, int] = {}
        """The one leaf of each literal."""
        self.pooled: dict[int, tuple[int, int]] = {}
        """For each node that the data chose to share: its numbers of parent elements and of rows."""
        self.merged: set[int] = set()
        """The subs that merging gave to several elements."""
        self.root = 0

    def add(self, v: int, formulas: list[int], partitions: list[Partition]) -> None:
        """New decision nodes. Their elements hold formulas until `connect` puts nodes in their place."""
        self.vnodes += [v] * len(formulas)
        self.formulas += formulas
        for record, primes, subs in partitions:
            self.records.append(record)
            self.primes += primes
            self.subs += subs
            self.first.append(len(self.primes))

    def layer(self, nodes: list[int], start: int, merged: dict[int, int]) -> Layer:
        """Of the nodes from `start` on."""
        elements = range(self.first[start], len(self.primes))
        subs = [self.subs[e] for e in elements if e not in merged] if merged else self.subs[elements.start :]
        return Layer(nodes, self.primes[elements.start :], subs, elements, merged)

    def connect(self, layer: Layer, primes: list[int], subs: list[int]) -> list[int]:
        """Give the layer's elements their children. Returns its nodes."""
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
        """A literal has no parameters and is shared. Each ⊤ gets a Bernoulli distribution of its own."""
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
        """A function that undoes all growth from now on."""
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
        """Every node once, depth first, with the first path that reaches it."""
        stack: list[tuple[Address, DraftNode]] = [((), DraftNode(self, self.root))]
        seen = set()
        while stack:
            address, node = stack.pop()
            if node.index not in seen:
                seen.add(node.index)
                yield address, node
                stack += reversed([((*address, slot), child) for slot, child in enumerate(node.children)])

    def reachable(self) -> Indices:
        """The nodes that no override has replaced or orphaned."""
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
        """The circuit, with uniform weights, and the number in it of each reachable node."""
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
