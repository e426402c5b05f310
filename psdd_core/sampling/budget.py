"""Keeps the algorithm within a number of elements.

The smallest circuit for every pending formula, its skeleton, is reserved in advance, so the recursion can
always finish exactly. The elements left over go to two things: more primes than the fewest possible, and
separate nodes for equal formulas.

A small formula is first decomposed with no limit on any node, exactly as in the slides. If the result does
not fit, or the formula is large, the spare elements are divided. `ElementBudget` gives each vtree node a
`BudgetShare`, which divides its share among the formulas at that vtree node. It turns each formula's part
into a *cap*: the most branches that the formula's tree of primes may have.
"""

from collections.abc import Callable, Collection
from random import Random

from psdd_core.limits import BDD_NODES
from psdd_core.sampling.algorithm import Budget, Partitioner, decompose
from psdd_core.sampling.choices import Chance, Choices, Chooser, MadeChoices
from psdd_core.sampling.columns import later_variables
from psdd_core.sampling.draft import NO_ROOM, Draft, Layer, Partition
from psdd_core.sampling.settings import DEFAULT_ELEMENTS
from psdd_core.sampling.shortcuts import KnownPartitions, LoneVariable, only_partition
from psdd_core.sampling.skeleton import OverBudgetError
from psdd_core.sampling.tree import TreeOfPrimes

Requests = list[tuple[int, list[int]]]
"""Vtree nodes with no variable in common, each with the reserved formulas that need a node there."""
Grower = Callable[[Draft, Requests, int, str], list[list[int]]]
"""A function like `grow`. Guided sampling has its own."""

PRIME_COST = 12
"""An estimate of the most elements that one further prime adds below itself."""
NARROW = 3
"""A prime side of at most this many variables adds few BDD nodes, and its partitions often repeat."""
MANY_FORMULAS = 200
"""Remembering partitions saves time only at a vtree node with at least this many formulas."""
SMALL_EXAMPLE = 40
"""With more variables than this, decomposing with no limit on any node is not tried."""
MAX_COLUMN_WORK = 4_000
"""A node gets its smallest partition if its prime side's columns, times its variables, exceed this.

Each column that is decided can copy the formula's BDD, which would leave no BDD nodes for the nodes below.
"""
BEYOND_SHARE = 4
"""The elements that a node may take beyond its share, so that a small share still allows a choice."""


def grow(draft: Draft, requests: Requests, elements_left: int, seed: str) -> list[list[int]]:
    """Decompose the requested formulas with up to `elements_left` spare elements. Return their nodes."""
    if sum(draft.vtree.masks[v].bit_count() for v, _ in requests) <= SMALL_EXAMPLE:
        restore = draft.checkpoint()
        try:
            return fulfil(requests, draft, ElementBudget(draft, elements_left, Random(seed), divided=False))
        except OverBudgetError:
            restore()
    return fulfil(requests, draft, ElementBudget(draft, elements_left, Random(seed)))


def fulfil(requests: Requests, draft: Draft, budget: Budget) -> list[list[int]]:
    """Run the algorithm on each request, and return a node for each formula."""
    return [decompose(formulas, v, draft, budget) if formulas else [] for v, formulas in requests]


class ElementBudget:
    """Lets a draft grow by at most `elements_left` beyond what its skeleton has reserved.

    If `divided`, those elements are shared out among the vtree's nodes. Otherwise no node is limited, and
    OverBudgetError is raised as soon as the elements run short.
    """

    def __init__(self, draft: Draft, elements_left: int, rng: Random, *, divided: bool = True) -> None:
        self.draft, self.elements_left, self.rng, self.divided = draft, elements_left, rng, divided
        self.chooser: Chooser = draft.chance(rng)
        reserved = draft.skeleton.reserved.values()
        # Limiting BDD nodes too bounds the time that is lost on partitions that turn out too large.
        self.max_bdd_nodes = min(len(draft.skeleton.bdds.supports) + 30_000 + elements_left, BDD_NODES // 2)
        self.left_if_unshared = elements_left + sum(len(e) for held in reserved for e in held.values())
        """An upper bound on the elements left at the end if no node is shared. Below 0, we give up."""
        self._vnodes_to_come = sum(map(bool, reserved))
        self._depths: dict[int, int] = {}

    def apply(self, partition: Partitioner, formulas: list[int], v: int) -> Layer:
        share, start = self.take_share(v, partition), len(self.draft.formulas)
        nodes = share.nodes(formulas, share.largest_partition)
        return self.draft.layer(nodes, start, self._merged_subs(start))

    def take_share(self, v: int, partition: Partitioner) -> "BudgetShare":
        """Give v an equal part of what is left. Nodes near the root get more, since users look at those."""
        depth = self._depths.get(v, 0) + 1
        left, right = self.draft.vtree.children[v]
        self._depths[left] = self._depths[right] = depth
        equal = self.elements_left / self._vnodes_to_come
        self._vnodes_to_come -= 1
        near_root = min(self.elements_left, DEFAULT_ELEMENTS) / 3 ** min(depth, 9)
        return BudgetShare(self, v, max(equal, near_root), partition)

    def _merged_subs(self, start: int) -> dict[int, int]:
        """Draw which elements of the nodes from `start` on are merged. See `Layer.merged`."""
        if not self.draft.settings.merge:
            return {}
        draft, merged = self.draft, {}
        for node in range(start, len(draft.formulas)):
            earliest: dict[int, int] = {}
            for e in range(draft.first[node], draft.first[node + 1]):
                original = earliest.setdefault(draft.subs[e], e)
                if original != e and self.rng.random() < draft.settings.merge:
                    merged[e] = original
        return merged


class BudgetShare:
    """Makes the partitions at the vtree node v, which together may add `elements` beyond their skeletons."""

    def __init__(self, budget: ElementBudget, v: int, elements: float, partition: Partitioner) -> None:
        self.budget, self.v, self.elements, self.partition = budget, v, elements, partition
        self.skeleton = skeleton = budget.draft.skeleton
        self.tree = TreeOfPrimes(budget.draft, v)
        self.width = skeleton.prime_sides[v].bit_count()
        """The number of binary variables on the prime side."""
        self.relaxed = v in skeleton.relaxed
        self.position = 0
        """The position of the current formula in the list that was given to `nodes`."""
        self._reserved = skeleton.reserved[v]
        self._too_many_columns = (
            len(self.tree.columns) * skeleton.vtree.masks[v].bit_count() > MAX_COLUMN_WORK
        )
        self._lone: LoneVariable | None = None
        self._known: KnownPartitions | None = None
        if isinstance(budget.chooser, Chance) and self.width == 1 and not self.relaxed:
            self._lone = LoneVariable(self.tree, budget.chooser)
        self._max_branches, self._prime_cost = 1 << self.width, min(self.width, PRIME_COST)
        # With nothing shared, each further element brings at least a factorized circuit over its scope.
        self._unshared_cost = skeleton.vtree.masks[v].bit_count() - 1
        if budget.draft.columns:  # The nodes that say which value a column has are shared even then.
            shared = len(later_variables(budget.draft.columns_in(v)))
            self._unshared_cost = max(1, self._unshared_cost - shared)

    def nodes(self, formulas: list[int], make: Callable[[int, float], Partition]) -> list[int]:
        """Return a node for each formula: a new one if there is room, else the last one of an equal formula.

        `make` returns a formula's partition, given the elements that it may add. Elements that one formula
        leaves unused pass on to the next.
        """
        budget, reserved, v = self.budget, self._reserved, self.v
        repeats = self.width <= NARROW and len(formulas) >= MANY_FORMULAS
        if repeats and not self._lone and isinstance(budget.chooser, Chance):
            self._known = KnownPartitions(self.tree, budget.chooser)
        only = {f: only_partition(budget.draft, v, f) for f in dict.fromkeys(formulas)}
        # A single value of a column has no weights, so its node is shared, just as a literal is.
        always_shared: Collection[int] = ()
        if budget.draft.columns and budget.draft.is_within_a_column(v):
            always_shared = set(filter(self._has_one_model, only))
        # Release the reserved formulas that are not needed, because a partition above was not the smallest.
        budget.elements_left += sum(len(smallest) for f, smallest in reserved.items() if f not in only)
        each = self.elements / len(formulas) if budget.divided else budget.elements_left
        allowed, nodes, start = 0.0, [], len(budget.draft.formulas)
        new: list[int] = []
        partitions: list[Partition] = []
        latest: dict[int, int] = {}
        for self.position, f in enumerate(formulas):
            allowed += each
            before = budget.elements_left
            if f in latest:  # Only a formula's first node was reserved, so a second must be paid for.
                if f in always_shared:
                    nodes.append(latest[f])
                    continue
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
        """Run the algorithm with a cap worth about `allowed` elements, lowered until the result fits."""
        budget = self.budget
        if self._lone and budget.divided and allowed >= 0 and budget.elements_left > 0:
            # The commonest case adds at most one element, which is sure to fit, so it skips the checks below.
            partition = self._lone.partition(f)
            budget.elements_left -= len(partition[1]) - 1
            return partition
        if self._too_many_columns:
            return self.smallest_partition(f)
        cap, limit = self._cap_and_limit(f, allowed)
        while cap > 1:
            if self.width > NARROW:
                bdd_nodes = len(self.skeleton.bdds.supports)
                if bdd_nodes > budget.max_bdd_nodes and budget.divided:
                    break
                self.tree.max_bdd_nodes = (bdd_nodes + budget.max_bdd_nodes) / 2
            try:
                return self._paid_partition(f, cap, limit)
            except OverBudgetError:
                if not budget.divided:
                    raise
                cap //= 4
        return self.smallest_partition(f)

    def _has_one_model(self, f: int) -> bool:
        return self.skeleton.bdds.count(f, self.skeleton.vtree.masks[self.v]) == 1

    def _cap_and_limit(self, f: int, allowed: float) -> tuple[int, int]:
        """Return the cap for f's tree of primes, and the most elements that f may add, here and below."""
        budget, limit = self.budget, self.budget.elements_left
        if self.relaxed:
            cap = budget.draft.settings.relax or limit + 2
        elif not budget.divided:
            cap = 2 + 2 * budget.left_if_unshared // self._unshared_cost
        else:
            most = int(allowed) + BEYOND_SHARE
            cap = 1 + most // (len(self._reserved[f]) * self._prime_cost) if allowed >= 0 else 0
            limit = min(limit, 2 * most)
        return min(cap, self._max_branches), limit

    def _paid_partition(self, f: int, cap: int, limit: int) -> Partition:
        """Make a partition, and pay for its further elements and for the skeletons of its primes and subs."""
        budget, known = self.budget, None
        made: MadeChoices = {}
        if self._lone:
            known = self._lone.partition(f)
        elif self._known:
            known = self._known.recall(f, cap, made)
        if known:  # The skeletons of its primes and subs are reserved already.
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
        """Return the elements beyond the smallest partition's. Raise OverBudgetError if they are too many."""
        budget, extra = self.budget, elements - len(self._reserved[f])
        if not (budget.divided or self.relaxed):
            budget.left_if_unshared -= (elements - 1) * self._unshared_cost
            if self.tree.was_cut or budget.left_if_unshared < 0:
                raise OverBudgetError
        if extra > limit:
            raise OverBudgetError
        return extra
