"""The top-down recursion, and how it spends its budget.

All that is pending at one vtree node is decomposed together. Every pending formula's skeleton is paid for
in advance, so the recursion can always finish exactly. What is left over, the spare, buys two things: more
primes than the fewest possible, and separate nodes for equal formulas.
"""

from collections.abc import Callable
from random import Random

from psdd_core.logic.bdd import MAX_NODES, TRUE
from psdd_core.sampling.choices import Chance, Choices, Chooser
from psdd_core.sampling.draft import SETTLED, SPENT, Draft, Record
from psdd_core.sampling.partition import Partitioner
from psdd_core.sampling.settings import DEFAULT_ELEMENTS
from psdd_core.sampling.skeleton import Compressed, OverBudgetError

Partition = tuple[Record, list[int], list[int]]
"""How it was made, and the formulas of its primes and of its subs."""

PRIME_COST = 12
"""About the most elements that one new prime adds below itself."""
NARROW = 3
"""A prime side this narrow has too few formulas to burden the BDDs."""
SMALL_EXAMPLE = 40
"""Over more variables than this, the slides' own recursion is not worth trying."""
OVERDRAFT = 4
"""What a node may spend beyond its share, so that a thin share still allows a choice."""


class Recursion:
    """Grows a draft by at most `spare` elements beyond what its skeleton has reserved.

    With `ration` off, no node is held back: OverBudgetError is raised instead.
    """

    def __init__(self, draft: Draft, spare: int, rng: Random, *, ration: bool) -> None:
        self.draft, self.spare, self.rng, self.ration = draft, spare, rng, ration
        self.skeleton, self.vtree = draft.skeleton, draft.skeleton.vtree
        self.chooser: Chooser = Chance(draft.settings, self.vtree.variables, rng)
        self.unvisited = sum(1 for held in self.skeleton.reserved.values() if held)
        # BDD nodes are rationed too: they bound the time lost on partitions that turn out too large.
        self._most_nodes = min(len(self.skeleton.bdds.supports) + 30_000 + spare, MAX_NODES // 2)
        # Near the leaves the same few partitions come up again and again.
        self._paid: dict[tuple[object, ...], Partition] = {}
        self._unpromised = spare + sum(
            len(e) for held in self.skeleton.reserved.values() for e in held.values()
        )
        self.request = 0
        """The position in its batch of the request in hand."""

    def grow(self, v: int, requests: list[int], depth: int = 0) -> list[int]:
        """A node at the vtree node v for each of the requested formulas."""
        if not self.vtree.children[v]:
            return self._leaves(v, requests)
        draft, (left, right) = self.draft, self.vtree.children[v]
        start, old = len(draft.primes), len(draft.formulas)
        nodes = self._decompose(v, requests, self._share(depth))
        draft.vnodes += [v] * (len(draft.formulas) - old)
        # Each new element holds its formulas until the nodes for them exist.
        new, copies = slice(start, len(draft.primes)), self._merged(old)
        primes, subs = draft.primes[new], draft.subs[new]
        draft.primes[new] = self.grow(left, primes, depth + 1)
        if copies:
            grown = iter(
                self.grow(right, [s for e, s in enumerate(subs, start) if e not in copies], depth + 1)
            )
            for e in range(new.start, new.stop):
                draft.subs[e] = draft.subs[copies[e]] if e in copies else next(grown)
        else:
            draft.subs[new] = self.grow(right, subs, depth + 1)
        return nodes

    def _share(self, depth: int) -> float:
        """An equal part of the spare, but more near the root, whose partitions are the ones looked at."""
        self.unvisited -= 1
        return max(
            self.spare / (self.unvisited + 1), min(self.spare, DEFAULT_ELEMENTS) / 3 ** min(depth + 1, 9)
        )

    def _decompose(self, v: int, requests: list[int], share: float) -> list[int]:
        draft, smallest = self.draft, self.skeleton.reserved[v]
        partitioner = Partitioner(self.skeleton, v, self.chooser)
        wanted = dict.fromkeys(requests)
        self.spare += sum(len(elements) for f, elements in smallest.items() if f not in wanted)
        settled = {f: self._settled(v, f, smallest[f]) for f in wanted}
        income = share / len(requests) if self.ration else self.spare
        credit, nodes = 0.0, []
        latest: dict[int, int] = {}
        for self.request, f in enumerate(requests):
            credit += income
            before = self.spare
            if f in latest:
                cost = len(smallest[f])
                if cost > credit or cost > before:
                    if not self.ration:
                        raise OverBudgetError
                    nodes.append(latest[f])
                    continue
                self.spare -= cost
            record, primes, subs = settled[f] or self._partition(partitioner, f, credit + self.spare - before)
            credit += self.spare - before
            latest[f] = node = draft.add(f, record, primes, subs)
            nodes.append(node)
        smallest.clear()
        return nodes

    def _settled(self, v: int, f: int, smallest: Compressed) -> Partition | None:
        """The partition of f if every ordering gives the same one and leaves nothing to choose."""
        bdds = self.skeleton.bdds
        relevant = (bdds.supports[f] & self.skeleton.prime_sides[v]).bit_count()
        primes = list(smallest.values())
        if v in self.skeleton.relaxed or not relevant:
            return None
        if relevant == 1 or (len(primes) == 1 and bdds.is_cube(primes[0])):
            return SETTLED, primes, list(smallest)
        return None

    def _partition(self, partitioner: Partitioner, f: int, credit: float) -> Partition:
        """As many primes as the credit promises to cover, and fewer if their skeletons turn out too large."""
        v, skeleton = partitioner.v, self.skeleton
        smallest, width = skeleton.reserved[v][f], len(partitioner.variables)
        cap, limit, relaxed = self.spare + 2, self.spare, v in skeleton.relaxed
        # With nothing shared, each further element brings at least a factorized circuit over its scope.
        element_cost = self.vtree.masks[v].bit_count() - 1
        if relaxed:
            cap = self.draft.settings.relax or cap
        elif not self.ration:
            cap = 2 + 2 * self._unpromised // element_cost
        else:
            allowance = int(credit) + OVERDRAFT
            cap = 1 + allowance // (len(smallest) * min(width, PRIME_COST)) if credit >= 0 else 0
            limit = min(limit, 2 * allowance)
        cap = min(cap, 1 << width)
        while cap > 1:
            made: Choices = {}
            if width > NARROW:
                nodes = len(skeleton.bdds.supports)
                if nodes > self._most_nodes and self.ration:
                    break
                partitioner.most_nodes = (nodes + self._most_nodes) / 2
            try:
                elements = partitioner.partition(f, cap, made)
                extra = len(elements) - len(smallest)
                if not (self.ration or relaxed):
                    self._unpromised -= (len(elements) - 1) * element_cost
                    if partitioner.was_cut or self._unpromised < 0:
                        raise OverBudgetError
                if extra > limit:
                    raise OverBudgetError
                key = (v, f, cap, *made.values())
                if key not in self._paid:
                    primes, subs = [e[1] for e in elements], [e[2] for e in elements]
                    left, right = self.vtree.children[v]
                    below = [(left, prime) for prime in primes] + [(right, sub) for sub in subs]
                    self.spare -= skeleton.reserve(below, limit - extra, effort=1_000 + 20 * limit)
                    self._paid[key] = (cap, made), primes, subs
                self.spare -= extra
                return self._paid[key]
            except OverBudgetError:
                if not self.ration:
                    raise
                cap //= 4
        return SPENT, list(smallest.values()), list(smallest)

    def _merged(self, old: int) -> dict[int, int]:
        """Among the nodes from `old` on, each element that shares the sub of an earlier one, and that one."""
        draft, copies = self.draft, {}
        for node in range(old, len(draft.formulas)) if draft.settings.merge else ():
            earliest: dict[int, int] = {}
            for e in range(draft.first[node], draft.first[node + 1]):
                original = earliest.setdefault(draft.subs[e], e)
                if original != e and self.rng.random() < draft.settings.merge:
                    copies[e] = original
        return copies

    def _leaves(self, v: int, requests: list[int]) -> list[int]:
        """A literal has no parameters and is shared. Each ⊤ gets a Bernoulli distribution of its own."""
        draft, old = self.draft, len(self.draft.formulas)
        for f in dict.fromkeys(requests):
            if f != TRUE and f not in draft.literals:
                draft.literals[f] = len(draft.formulas)
                draft.formulas.append(f)
        fresh = iter(range(len(draft.formulas), len(draft.formulas) + requests.count(TRUE)))
        draft.formulas += [TRUE] * requests.count(TRUE)
        count = len(draft.formulas) - old
        draft.vnodes += [v] * count
        draft.records += [SETTLED] * count
        draft.first += [len(draft.primes)] * count
        return [next(fresh) if f == TRUE else draft.literals[f] for f in requests]


Grower = Callable[[Draft, list[tuple[int, list[int]]], int, str], list[list[int]]]


def grow(draft: Draft, requests: list[tuple[int, list[int]]], spare: int, seed: str) -> list[list[int]]:
    """Nodes for reserved formulas at disjoint vtree nodes. The budget leaves small ones alone if they fit."""
    skeleton = draft.skeleton
    variables = sum(skeleton.vtree.masks[v].bit_count() for v, _ in requests)
    if variables <= SMALL_EXAMPLE:
        restore = draft.checkpoint()
        try:
            recursion = Recursion(draft, spare, Random(seed), ration=False)
            return [recursion.grow(v, formulas) if formulas else [] for v, formulas in requests]
        except OverBudgetError:
            restore()
    recursion = Recursion(draft, spare, Random(seed), ration=True)
    return [recursion.grow(v, formulas) if formulas else [] for v, formulas in requests]
