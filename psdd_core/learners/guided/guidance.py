"""The recursion with rows travelling down it: they make its choices, and decide what shares a node."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from random import Random

import numpy as np

from psdd_core.learners.guided.evidence import Evidence
from psdd_core.learners.guided.forecast import Mask
from psdd_core.learners.guided.ordering import leaf_order
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.rows import Indices, Rows
from psdd_core.sampling.algorithm import Partitioner
from psdd_core.sampling.budget import BudgetShare, ElementBudget, Requests, fulfil
from psdd_core.sampling.choices import Choices
from psdd_core.sampling.draft import Draft, Layer, Partition

FIRST_COIN = ("coin", "")
ROWS_A_NODE = 64
"""The rows consulted for each node at a vtree node. More would cost time and change few choices."""
FEWEST_ROWS = 1_500


@dataclass(frozen=True)
class RowGuide:
    """What the sampler is told of the data."""

    prepared: PreparedRows
    order: Sequence[int]
    rows: Rows
    """The rows to consult: perhaps only some of the prepared ones."""
    recipe: Recipe
    until: float = inf
    """The time.time() after which the circuit is finished as the smallest that is exact."""

    @classmethod
    def of(
        cls, prepared: PreparedRows, recipe: Recipe, rng: np.random.Generator, until: float = inf
    ) -> "RowGuide":
        order = leaf_order(prepared, recipe, rng)
        train, most = prepared.train, max(FEWEST_ROWS, ROWS_A_NODE * recipe.width)
        whole = train.total <= most and train.counts.min() >= 1
        repeats = (
            train.counts.round().astype(int) if whole else rng.multinomial(most, train.counts / train.total)
        )
        rows = train.rows.repeat(repeats, axis=0)
        return cls(prepared, order, rows, recipe, until)

    def grow(self, draft: Draft, requests: Requests, elements_left: int, seed: str) -> list[list[int]]:
        """The requests are for the root, or else for new elements of the draft's last node."""
        guided = GuidedBudget(ElementBudget(draft, elements_left, Random(seed)), self)
        reached = np.zeros(len(self.rows), np.intp)
        if draft.formulas and (primes := requests[0][1]):
            reached[~_reaching_last(draft, guided.evidence)] = 1
            reached = guided.follow(reached, np.array([len(primes)]), primes)
        guided.reached = {v: reached for v, _ in requests}
        return fulfil(requests, draft, guided)


class GuidedBudget:
    """Spends a budget where the rows differ. Equal formulas share a node if their rows look alike."""

    def __init__(self, budget: ElementBudget, guide: RowGuide) -> None:
        self.budget, self.guide = budget, guide
        self.evidence = Evidence(budget.draft, budget.rng, guide.prepared, guide.rows, guide.recipe.price)
        budget.chooser = self.evidence
        self.reached: dict[int, Indices] = {}
        """At each pending vtree node, the request that each row has reached: one past the last for none."""
        self._after_coin: dict[tuple[int, ...], Partition] = {}

    def apply(self, partition: Partitioner, requests: list[int], v: int, /) -> Layer:
        draft, share, reached = self.budget.draft, self.budget.take_share(v, partition), self.reached.pop(v)
        smallest, children = draft.skeleton.reserved[v], draft.vtree.children
        distinct = set(requests)
        dearest = max(2, *(len(smallest[f]) for f in distinct))
        late = time.time() > self.guide.until
        room = 0 if late else min(self.guide.recipe.width - 1, int(share.elements / dearest))
        groups, sizes = self.evidence.alike(v, reached, requests, len(distinct) + room)
        formulas = np.empty(groups.max() + 1, np.intp)
        formulas[groups] = requests
        reached = np.append(groups, len(formulas))[reached]

        self.evidence.visit(v, reached, len(formulas))
        self._after_coin.clear()
        old = len(draft.formulas)
        nodes = np.array(share.nodes(formulas.tolist(), partial(self._partition, share, late)))
        owners = nodes[groups]
        parents, rows = np.bincount(owners - old), np.bincount(owners - old, sizes)
        for node in (parents > 1).nonzero()[0].tolist():
            draft.pooled[old + node] = int(parents[node]), int(rows[node])

        first = draft.first[old:]
        reached = np.append(nodes - old, len(first) - 1)[reached]
        elements = self.follow(reached, np.diff(first), draft.primes[first[0] :])
        self.reached |= {child: elements for child in children[v] if children[child]}
        return draft.layer(owners.tolist(), old, {})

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

    def _partition(self, share: BudgetShare, late: bool, f: int, allowed: float) -> Partition:
        self.evidence.node = share.position
        if late:
            return share.smallest_partition(f)
        if share.width > 1 or share.relaxed or allowed < 0:
            return share.largest_partition(f, allowed)
        # A lone free variable: one coin decides all, so each outcome's partition is made only once.
        coin = self.evidence.coin(TRUE, f, share.tree.prime_variables[0])
        if (key := (f, *coin.answer)) not in self._after_coin:
            share.tree.cap, made = 2, {FIRST_COIN: coin}
            elements = share.partition(f, share.tree, Choices(self.evidence, made))
            self._after_coin[key] = (2, made), [e.prime for e in elements], [e.sub for e in elements]
        (cap, made), primes, subs = self._after_coin[key]
        if len(primes) - 1 > self.budget.elements_left:
            return share.smallest_partition(f)
        self.budget.elements_left -= len(primes) - 1
        return (cap, made | {FIRST_COIN: coin}), primes, subs


def _reaching_last(draft: Draft, evidence: Evidence) -> Mask:
    """The rows that reach the draft's last node."""
    masks = draft.vtree.masks
    last = len(draft.formulas) - 1
    v, rows = draft.vtree.root, {draft.root: evidence.holds(TRUE)}
    while v != draft.vnodes[last]:
        left, right = draft.vtree.children[v]
        v, children = (left, draft.primes) if masks[left] & masks[draft.vnodes[last]] else (right, draft.subs)
        below: dict[int, Mask] = {}
        for node, here in rows.items():
            for e in range(draft.first[node], draft.first[node + 1]):
                flow = here & evidence.holds(draft.formulas[draft.primes[e]])
                below[children[e]] = flow | below.get(children[e], False)
        rows = below
    return rows[last]
