"""A circuit under construction, whose nodes still know their formulas and choices."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, NEGATIVE, POSITIVE, Circuit, assemble
from psdd_core.errors import PsddError
from psdd_core.logic.bdd import TRUE
from psdd_core.rows import Indices
from psdd_core.sampling.choices import Chance, Choices
from psdd_core.sampling.partition import Partitioner
from psdd_core.sampling.settings import Settings
from psdd_core.sampling.skeleton import Skeleton
from psdd_core.sampling.steps import Step

Address = tuple[int, ...]
Record = tuple[int, Choices]
"""The cap and the choices with which a node's partition was made."""

SETTLED: Record = (2, {})
"""For a leaf, or a node whose partition no choice could change."""
SPENT: Record = (0, {})
"""For a node that the budget left no choice."""


class Draft:
    """Parallel lists that only grow: one entry for each node, or in `primes` and `subs` for each element."""

    def __init__(self, skeleton: Skeleton, settings: Settings) -> None:
        self.skeleton, self.settings = skeleton, settings
        self.vnodes: list[int] = []
        self.formulas: list[int] = []
        self.records: list[Record] = []
        self.first = [0]
        self.primes: list[int] = []
        self.subs: list[int] = []
        self.literals: dict[int, int] = {}
        """The one leaf of each literal."""
        self.pooled: dict[int, tuple[int, int]] = {}
        """For each node that the data chose to share: its numbers of parent elements and of rows."""
        self.root = 0

    def add(self, f: int, record: Record, primes: list[int], subs: list[int]) -> int:
        """A new decision node. The caller adds its vtree node."""
        self.formulas.append(f)
        self.records.append(record)
        self.primes += primes
        self.subs += subs
        self.first.append(len(self.primes))
        return len(self.formulas) - 1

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
        lengths, literals = [len(items) for items in lists], dict(self.literals)
        reserved = {v: dict(held) for v, held in self.skeleton.reserved.items()}

        def restore() -> None:
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
            self.literals, self.skeleton.reserved = literals, reserved

        return restore

    def at(self, address: Address) -> Node:
        node = Node(self, self.root)
        for slot in address:
            if not 0 <= slot < len(node.children):
                raise PsddError("A choice made by hand belongs to a node that this circuit does not have.")
            node = node.children[slot]
        return node

    def walk(self) -> Iterator[tuple[Address, Node]]:
        """Every node once, depth first, with the first path that reaches it."""
        stack: list[tuple[Address, Node]] = [((), Node(self, self.root))]
        seen = set()
        while stack:
            address, node = stack.pop()
            if node.index not in seen:
                seen.add(node.index)
                yield address, node
                stack += reversed([((*address, slot), child) for slot, child in enumerate(node.children)])

    def replay(self, node: Node) -> tuple[list[Step], Choices]:
        """Make a decision node's partition again, observed."""
        cap, recorded = self.records[node.index]
        made = dict(recorded)
        steps: list[Step] = []
        # Only an ordering that cannot matter goes unrecorded, and is drawn here.
        chance = Chance(self.settings, self.skeleton.vtree.variables, Random(node.index))
        Partitioner(self.skeleton, node.vnode, chance, steps.append).partition(node.formula, cap, made)
        return steps, made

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
        kept = self.reachable()
        index = np.full(len(self.vnodes), -1)
        index[kept] = np.arange(len(kept))
        kinds = np.full(len(self.vnodes), BERNOULLI)
        for f, leaf in self.literals.items():
            kinds[leaf] = POSITIVE if self.skeleton.bdds.node(f)[2] == TRUE else NEGATIVE
        parents = np.repeat(index, np.diff(self.first))
        elements = parents >= 0
        primes, subs = index[np.array([self.primes, self.subs], np.intp)[:, elements]]
        vnodes = np.array(self.vnodes)[kept]
        circuit, number = assemble(self.skeleton.vtree, vnodes, kinds[kept], parents[elements], primes, subs)
        return circuit, number[index]


@dataclass(frozen=True)
class Node:
    """A node of a draft. Two paths that lead to equal Nodes share one subcircuit."""

    draft: Draft = field(repr=False)
    index: int

    @property
    def vnode(self) -> int:
        return self.draft.vnodes[self.index]

    @property
    def formula(self) -> int:
        return self.draft.formulas[self.index]

    @property
    def children(self) -> tuple[Node, ...]:
        """The prime and then the sub of each element."""
        draft = self.draft
        elements = range(draft.first[self.index], draft.first[self.index + 1])
        return tuple(Node(draft, side[e]) for e in elements for side in (draft.primes, draft.subs))
