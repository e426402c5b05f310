"""How the algorithm is kept within a number of elements.

The smallest circuit for every pending formula, its skeleton, is reserved in advance, so the recursion can
always finish exactly. The elements left over go to two things: more primes than the fewest possible, and
separate nodes for equal formulas.
"""

from collections.abc import Callable
from random import Random

from psdd_core.limits import BDD_NODES
from psdd_core.sampling.algorithm import Budget, Partitioner, decompose
from psdd_core.sampling.choices import Chance, Choices, Chooser, MadeChoices
from psdd_core.sampling.draft import NO_ROOM, Draft, Layer, Partition
from psdd_core.sampling.settings import DEFAULT_ELEMENTS
from psdd_core.sampling.shortcuts import KnownPartitions, LoneVariable, only_partition
from psdd_core.sampling.skeleton import OverBudgetError
from psdd_core.sampling.tree import TreeOfPrimes

Requests = list[tuple[int, list[int]]]
"""Vtree nodes with no variable in common, each with the reserved formulas that need a node there."""
Grower = Callable[[Draft, Requests, int, str], list[list[int]]]

PRIME_COST = 12
"""About the most elements that one new prime adds below itself."""
NARROW = 3
"""A prime side this narrow has too few formulas to burden the BDDs, and its partitions repeat."""
SMALL_EXAMPLE = 40
"""Over more variables than this, the slides' own recursion is not worth trying."""
BEYOND_SHARE = 4
"""The elements that a node may take beyond its share, so that a thin share still allows a choice."""


def grow(draft: Draft, requests: Requests, elements_left: int, seed: str) -> list[list[int]]:
    """A node for each requested formula. A small circuit is just as the slides make it, if that fits."""
    if sum(draft.vtree.masks[v].bit_count() for v, _ in requests) <= SMALL_EXAMPLE:
        restore = draft.checkpoint()
        try:
            return fulfil(requests, draft, ElementBudget(draft, elements_left, Random(seed), divided=False))
        except OverBudgetError:
            restore()
    return fulfil(requests, draft, ElementBudget(draft, elements_left, Random(seed)))


def fulfil(requests: Requests, draft: Draft, budget: Budget) -> list[list[int]]:
    return [decompose(formulas, v, draft, budget) if formulas else [] for v, formulas in requests]


class ElementBudget:
    """Lets a draft grow by at most `elements_left` beyond what its skeleton has reserved.

    They are `divided` among the vtree's nodes. If not, no node is held back, and OverBudgetError is raised
    as soon as one would have to be.
    """

    def __init__(self, draft: Draft, elements_left: int, rng: Random, *, divided: bool = True) -> None:
        self.draft, self.elements_left, self.rng, self.divided = draft, elements_left, rng, divided
        self.chooser: Chooser = Chance(draft.settings, draft.vtree.variables, rng)
        reserved = draft.skeleton.reserved.values()
        # BDD nodes are limited too: they bound the time lost on partitions that turn out too large.
        self.most_bdd_nodes = min(len(draft.skeleton.bdds.supports) + 30_000 + elements_left, BDD_NODES // 2)
        self.left_if_unshared = elements_left + sum(len(e) for held in reserved for e in held.values())
        """The most that can be left in the end if no node is shared."""
        self._vnodes_to_come = sum(map(bool, reserved))
        self._depths: dict[int, int] = {}

    def apply(self, partition: Partitioner, formulas: list[int], v: int) -> Layer:
        share, start = self.take_share(v, partition), len(self.draft.formulas)
        nodes = share.nodes(formulas, share.largest_partition)
        return self.draft.layer(nodes, start, self._merged_subs(start))

    def take_share(self, v: int, partition: Partitioner) -> "BudgetShare":
        """An equal part of what is left, but more near the root, whose partitions are the ones looked at."""
        depth = self._depths.get(v, 0) + 1
        left, right = self.draft.vtree.children[v]
        self._depths[left] = self._depths[right] = depth
        equal = self.elements_left / self._vnodes_to_come
        self._vnodes_to_come -= 1
        near_root = min(self.elements_left, DEFAULT_ELEMENTS) / 3 ** min(depth, 9)
        return BudgetShare(self, v, max(equal, near_root), partition)

    def _merged_subs(self, start: int) -> dict[int, int]:
        """A Layer's `merged`, drawn for the nodes from `start` on."""
        draft, merged = self.draft, {}
        for node in range(start, len(draft.formulas)) if draft.settings.merge else ():
            earliest: dict[int, int] = {}
            for e in range(draft.first[node], draft.first[node + 1]):
                original = earliest.setdefault(draft.subs[e], e)
                if original != e and self.rng.random() < draft.settings.merge:
                    merged[e] = original
        return merged


class BudgetShare:
    """The `elements` that the formulas at the vtree node v may add between them."""

    def __init__(self, budget: ElementBudget, v: int, elements: float, partition: Partitioner) -> None:
        self.budget, self.v, self.elements, self.partition = budget, v, elements, partition
        self.skeleton = skeleton = budget.draft.skeleton
        self.tree = TreeOfPrimes(skeleton, v)
        self.width, self.relaxed = len(self.tree.prime_variables), v in skeleton.relaxed
        self.position = 0
        """That of the formula in hand, among those given to `nodes`."""
        self._reserved, self._lone, self._known = skeleton.reserved[v], None, None
        if isinstance(budget.chooser, Chance) and self.width == 1 and not self.relaxed:
            self._lone = LoneVariable(self.tree, budget.chooser)
        elif isinstance(budget.chooser, Chance) and self.width <= NARROW:
            self._known = KnownPartitions(self.tree, budget.chooser)
        self._most_branches, self._prime_cost = 1 << self.width, min(self.width, PRIME_COST)
        # With nothing shared, each further element brings at least a factorized circuit over its scope.
        self._unshared_cost = skeleton.vtree.masks[v].bit_count() - 1

    def nodes(self, formulas: list[int], make: Callable[[int, float], Partition]) -> list[int]:
        """A new node for each formula, or where that is too dear, the last one made for an equal formula.

        `make` is given a formula, and the elements that it may add. What one does not use, the next may.
        """
        budget, reserved, v = self.budget, self._reserved, self.v
        only = {f: only_partition(self.skeleton, v, f) for f in dict.fromkeys(formulas)}
        budget.elements_left += sum(len(smallest) for f, smallest in reserved.items() if f not in only)
        each = self.elements / len(formulas) if budget.divided else budget.elements_left
        allowed, nodes, start = 0.0, [], len(budget.draft.formulas)
        new: list[int] = []
        partitions: list[Partition] = []
        latest: dict[int, int] = {}
        for self.position, f in enumerate(formulas):
            allowed += each
            before = budget.elements_left
            if f in latest:  # only the first node of a formula is reserved
                cost = len(reserved[f])
                if cost > allowed or cost > before:
                    if not budget.divided:
                        raise OverBudgetError
                    nodes.append(latest[f])
                    continue
                budget.elements_left -= cost
            partitions.append(only[f] or make(f, allowed + budget.elements_left - before))
            allowed += budget.elements_left - before
            latest[f] = node = start + len(new)
            new.append(f)
            nodes.append(node)
        budget.draft.add(v, new, partitions)
        reserved.clear()
        return nodes

    def smallest_partition(self, f: int) -> Partition:
        return NO_ROOM, list(self._reserved[f].values()), list(self._reserved[f])

    def largest_partition(self, f: int, allowed: float) -> Partition:
        """With as many primes as `allowed` promises to cover, and fewer if their skeletons are too large."""
        budget = self.budget
        cap, limit = self._cap_and_limit(f, allowed)
        while cap > 1:
            if self.width > NARROW:
                bdd_nodes = len(self.skeleton.bdds.supports)
                if bdd_nodes > budget.most_bdd_nodes and budget.divided:
                    break
                self.tree.most_bdd_nodes = (bdd_nodes + budget.most_bdd_nodes) / 2
            try:
                return self._paid_partition(f, cap, limit)
            except OverBudgetError:
                if not budget.divided:
                    raise
                cap //= 4
        return self.smallest_partition(f)

    def _cap_and_limit(self, f: int, allowed: float) -> tuple[int, int]:
        """The most branches for f's tree of primes, and the most elements that it may add, here and below."""
        budget, limit = self.budget, self.budget.elements_left
        if self.relaxed:
            cap = budget.draft.settings.relax or limit + 2
        elif not budget.divided:
            cap = 2 + 2 * budget.left_if_unshared // self._unshared_cost
        else:
            most = int(allowed) + BEYOND_SHARE
            cap = 1 + most // (len(self._reserved[f]) * self._prime_cost) if allowed >= 0 else 0
            limit = limit if limit < 2 * most else 2 * most
        return cap if cap < self._most_branches else self._most_branches, limit

    def _paid_partition(self, f: int, cap: int, limit: int) -> Partition:
        budget = self.budget
        made: MadeChoices = {}
        if (
            known := self._lone.partition(f)
            if self._lone
            else self._known and self._known.recall(f, cap, made)
        ):
            budget.elements_left -= self._extra_elements(f, len(known[1]), limit)
            return known
        self.tree.cap = cap
        elements = self.partition(f, self.tree, Choices(budget.chooser, made))
        extra = self._extra_elements(f, len(elements), limit)
        primes, subs = [element.prime for element in elements], [element.sub for element in elements]
        left, right = self.skeleton.vtree.children[self.v]
        below = [(left, prime) for prime in primes] + [(right, sub) for sub in subs]
        budget.elements_left -= extra + self.skeleton.reserve(below, limit - extra, effort=1_000 + 20 * limit)
        partition = (cap, made), primes, subs
        if self._known:
            self._known.remember(f, partition)
        return partition

    def _extra_elements(self, f: int, elements: int, limit: int) -> int:
        """Those beyond the smallest partition's. Raises OverBudgetError if they are too many."""
        budget, extra = self.budget, elements - len(self._reserved[f])
        if not (budget.divided or self.relaxed):
            budget.left_if_unshared -= (elements - 1) * self._unshared_cost
            if self.tree.was_cut or budget.left_if_unshared < 0:
                raise OverBudgetError
        if extra > limit:
            raise OverBudgetError
        return extra
