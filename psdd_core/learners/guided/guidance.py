"""The recursion with rows travelling down it: they make its choices, and decide what shares a node."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from random import Random

import numpy as np

from psdd_core.learners.guided.evidence import Evidence
from psdd_core.learners.guided.forecast import Mask
from psdd_core.logic.bdd import TRUE
from psdd_core.rows import Floats, Indices, Rows
from psdd_core.sampling.draft import SPENT, Draft
from psdd_core.sampling.partition import Partitioner
from psdd_core.sampling.recursion import Partition, Recursion

FIRST_COIN = ("coin", "")


@dataclass(frozen=True)
class RowGuide:
    """What the sampler is told of the data."""

    order: Sequence[int]
    rows: Rows
    """The rows to consult: complete, all models of the formula, and perhaps only some of the `total`."""
    scatter: Floats
    """The covariance matrix of all the rows, times their number."""
    total: int
    price: float
    """The nats of likelihood, over all the rows, that a branch or a separate node must promise."""
    width: int
    """The most nodes at one vtree node, beyond the first for each formula."""
    until: float = inf
    """The time.time() after which the circuit is finished as the smallest that is exact."""

    def grow(
        self, draft: Draft, requests: list[tuple[int, list[int]]], spare: int, seed: str
    ) -> list[list[int]]:
        """The requests are for the root, or else for new elements of the draft's last node."""
        recursion = GuidedRecursion(draft, spare, Random(seed), self)
        reached = np.zeros(len(self.rows), np.intp)
        if draft.formulas and (primes := requests[0][1]):
            reached[~_reaching_last(recursion)] = 1
            reached = recursion.follow(reached, np.array([len(primes)]), primes)
        recursion.reached = {v: reached for v, _ in requests}
        return [recursion.grow(v, formulas) if formulas else [] for v, formulas in requests]


class GuidedRecursion(Recursion):
    def __init__(self, draft: Draft, spare: int, rng: Random, guide: RowGuide) -> None:
        super().__init__(draft, spare, rng, ration=True)
        self.guide = guide
        self.chooser = self.evidence = Evidence(
            draft, rng, guide.rows, guide.scatter, guide.total, guide.price
        )
        self.reached: dict[int, Indices] = {}
        """At each pending vtree node, the request that each row has reached: one past the last for none."""
        self._made: dict[tuple[int, ...], Partition] = {}
        self._late = False

    def _decompose(self, v: int, requests: list[int], share: float) -> list[int]:
        draft, smallest, reached = self.draft, self.skeleton.reserved[v], self.reached.pop(v)
        distinct = set(requests)
        dearest = max(2, *(len(smallest[f]) for f in distinct))
        self._late = time.time() > self.guide.until
        room = 0 if self._late else min(self.guide.width - 1, int(share / dearest))
        groups, sizes = self.evidence.alike(v, reached, requests, len(distinct) + room)
        formulas = np.empty(groups.max() + 1, np.intp)
        formulas[groups] = requests
        reached = np.append(groups, len(formulas))[reached]

        self.evidence.visit(v, reached, len(formulas))
        self._made.clear()
        old = len(draft.formulas)
        nodes = np.array(super()._decompose(v, formulas.tolist(), share))
        owners = nodes[groups]
        parents, rows = np.bincount(owners - old), np.bincount(owners - old, sizes)
        for node in np.flatnonzero(parents > 1).tolist():
            draft.pooled[old + node] = int(parents[node]), int(rows[node])

        first = draft.first[old:]
        reached = np.append(nodes - old, len(first) - 1)[reached]
        elements = self.follow(reached, np.diff(first), draft.primes[first[0] :])
        self.reached |= {child: elements for child in self.vtree.children[v] if self.vtree.children[child]}
        return list(owners.tolist())

    def follow(self, reached: Indices, sizes: Indices, primes: list[int]) -> Indices:
        """From each row's node to its element, given the nodes' `sizes` and their primes in a row."""
        distinct = {prime: i for i, prime in enumerate(dict.fromkeys(primes))}
        table = np.full((len(distinct), len(sizes) + 1), len(primes))
        table[[distinct[prime] for prime in primes], np.arange(len(sizes)).repeat(sizes)] = range(len(primes))
        # At most one of a node's primes is true, and every other entry is past the last element.
        elements = np.full(len(reached), len(primes))
        for prime, element in zip(distinct, table - len(primes), strict=True):
            elements += element[reached] * self.evidence.holds(prime)
        return elements

    def _partition(self, partitioner: Partitioner, f: int, credit: float) -> Partition:
        self.evidence.node = self.request
        if self._late:
            smallest = self.skeleton.reserved[partitioner.v][f]
            return SPENT, list(smallest.values()), list(smallest)
        if len(partitioner.variables) > 1 or partitioner.v in self.skeleton.relaxed or credit < 0:
            return super()._partition(partitioner, f, credit)
        # A lone free variable: one coin decides all, so each outcome's partition is made only once.
        coin = self.evidence.coin(TRUE, f, partitioner.variables[0])
        if (key := (f, *coin.answer)) not in self._made:
            made = {FIRST_COIN: coin}
            _, primes, subs = map(list, zip(*partitioner.partition(f, 2, made), strict=True))
            self._made[key] = (2, made), primes, subs
        (cap, made), primes, subs = self._made[key]
        if len(primes) - 1 > self.spare:
            return SPENT, [TRUE], [f]
        self.spare -= len(primes) - 1
        return (cap, made | {FIRST_COIN: coin}), primes, subs

    def _merged(self, old: int) -> dict[int, int]:
        """Nothing merges by chance: the rows decide what is shared."""
        return {}


def _reaching_last(recursion: GuidedRecursion) -> Mask:
    """The rows that reach the draft's last node."""
    draft, masks = recursion.draft, recursion.vtree.masks
    last = len(draft.formulas) - 1
    v, rows = recursion.vtree.root, {draft.root: recursion.evidence.holds(TRUE)}
    while v != draft.vnodes[last]:
        left, right = recursion.vtree.children[v]
        v, children = (left, draft.primes) if masks[left] & masks[draft.vnodes[last]] else (right, draft.subs)
        below: dict[int, Mask] = {}
        for node, here in rows.items():
            for e in range(draft.first[node], draft.first[node + 1]):
                flow = here & recursion.evidence.holds(draft.formulas[draft.primes[e]])
                below[children[e]] = flow | below.get(children[e], False)
        rows = below
    return rows[last]
