"""Partitions that need no run of the algorithm. They only save time: it would give the same elements."""

from typing import Any

from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.sampling.choices import BRANCH, COIN, ORDERING, Chance, MadeChoice, MadeChoices
from psdd_core.sampling.draft import NO_ROOM, NOTHING_TO_CHOOSE, Partition, PartitionRecord
from psdd_core.sampling.skeleton import Skeleton
from psdd_core.sampling.tree import TreeOfPrimes

_BOTH_VALUES = "compression", "1*2"


def only_partition(skeleton: Skeleton, v: int, f: int) -> Partition | None:
    """The partition of f if every ordering gives the same one and leaves nothing to choose."""
    relevant = (skeleton.bdds.supports[f] & skeleton.prime_sides[v]).bit_count()
    if not relevant or v in skeleton.relaxed:
        return None
    smallest = skeleton.reserved[v][f]
    primes = list(smallest.values())
    if relevant == 1 or (len(primes) == 1 and skeleton.bdds.is_cube(primes[0])):
        return NOTHING_TO_CHOOSE, primes, list(smallest)
    return (NO_ROOM, primes, list(smallest)) if v in skeleton.fixed else None


class LoneVariable:
    """Most partitions have one prime variable, which their formula leaves free, and so one of three forms."""

    def __init__(self, tree: TreeOfPrimes, chance: Chance) -> None:
        self._bdds, (self._x,) = tree.bdds, tree.prime_variables
        self._order, self._toss = chance.drawing(ORDERING, tree.prime_variables), chance.coin
        self._compress = chance.drawing(_BOTH_VALUES, tree.prime_variables)
        self._forms: dict[MadeChoice | None, tuple[PartitionRecord, list[int]]] = {}

    def partition(self, f: int) -> Partition:
        self._order()
        coin = self._toss()
        compression = self._compress() if coin.answer == BRANCH else None
        if compression not in self._forms:
            made, primes = {(COIN, ""): coin}, [TRUE]
            if compression:
                made[_BOTH_VALUES] = compression
                values = [self._bdds.literal(self._x, True), self._bdds.literal(self._x, False)]
                primes = primes if compression.answer == (0, 1) else values
            self._forms[compression] = (2, made), primes
        record, primes = self._forms[compression]
        return record, primes, [f] * len(primes)


class KnownPartitions:
    """Near the leaves the same few partitions come up again and again.

    For one formula and cap, chance's answers so far decide the next question, and in the end the partition.
    So the questions of earlier runs are put to it again, until an answer is new. Formulas that mention no
    prime variable all have the same primes, and count as one.
    """

    def __init__(self, tree: TreeOfPrimes, chance: Chance) -> None:
        self._variables, self._chance = tree.prime_variables, chance
        self._supports, self._prime_side = tree.bdds.supports, tree.skeleton.prime_sides[tree.v]
        self._after: dict[Any, Any] = {}
        """For an answer: the next question's key, its drawing and its own such table, or None and the end."""

    def recall(self, f: int, cap: int, made: MadeChoices) -> Partition | None:
        """The answers go into `made`, where they stand if the algorithm has to run after all."""
        free = not self._supports[f] & self._prime_side
        known = self._after.get(cap if free else (f, cap))
        while known:
            key, draw, after = known
            if key is None:
                record, primes, subs = after
                return record, primes, [f] * len(primes) if free else subs
            made[key] = choice = draw()
            known = after.get(choice)
        return None

    def remember(self, f: int, partition: Partition) -> None:
        (cap, made), after = partition[0], self._after
        answer: object = (f, cap) if self._supports[f] & self._prime_side else cap
        for key, choice in made.items():
            if answer not in after:
                after[answer] = key, self._chance.drawing(key, self._variables), {}
            after, answer = after[answer][2], choice
        after[answer] = None, None, partition
