"""Shortcuts that make common partitions without running the algorithm.

They only save time. They use up the same random numbers as the algorithm, and give the same elements.
"""

from typing import Any

from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.sampling.choices import BRANCH, COIN, ORDERING, Chance, MadeChoice, MadeChoices
from psdd_core.sampling.draft import NO_ROOM, NOTHING_TO_CHOOSE, Draft, Partition, PartitionRecord
from psdd_core.sampling.tree import TreeOfPrimes

_BOTH_VALUES = "compression", "1*2"
"""The key of the choice whether to compress the two branches x and ¬x."""


def only_partition(draft: Draft, v: int, f: int) -> Partition | None:
    """Return f's partition if it can have only one, whatever the choices are. Otherwise return None."""
    skeleton = draft.skeleton
    prime_side = skeleton.prime_sides[v]
    relevant = skeleton.bdds.supports[f] & prime_side
    if not relevant or v in skeleton.relaxed:
        return None
    smallest = skeleton.reserved[v][f]
    primes = list(smallest.values())
    # One variable has one ordering, and forced values give one prime. Both rely on forgetting the rest.
    no_choice = relevant.bit_count() == 1 or (len(primes) == 1 and skeleton.bdds.is_cube(primes[0]))
    if no_choice and (draft.settings.forget or relevant == prime_side):
        return NOTHING_TO_CHOOSE, primes, list(smallest)
    return (NO_ROOM, primes, list(smallest)) if v in skeleton.fixed else None


class LoneVariable:
    """Makes the commonest partitions: those with a single prime variable, which the formula does not mention.

    There are only three: the variable is marginalized, or branched on, or branched on and compressed again.
    """

    def __init__(self, tree: TreeOfPrimes, chance: Chance) -> None:
        self._bdds, (self._x,) = tree.bdds, tree.prime_variables
        self._order, self._toss = chance.drawer(ORDERING, tree.prime_variables), chance.coin
        self._compress = chance.drawer(_BOTH_VALUES, tree.prime_variables)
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
    """Remembers partitions, since near the leaves of a large circuit the same few come up again and again.

    For one formula and cap, the answers so far determine the algorithm's next question, and in the end its
    result. So earlier runs form a decision tree, which `recall` follows by drawing answers. If an answer is
    new, the algorithm must run. Formulas that mention no prime variable all have the same primes, and so
    share one decision tree. This saves about a fifth of the time for a circuit of 200,000 elements.
    """

    def __init__(self, tree: TreeOfPrimes, chance: Chance) -> None:
        self._variables, self._chance = tree.prime_variables, chance
        self._supports, self._prime_side = tree.bdds.supports, tree.skeleton.prime_sides[tree.v]
        self._after: dict[Any, Any] = {}
        """The decision trees. Each answer maps to (next question's key, its drawer, the answers to it).

        After the last answer comes (None, None, the partition).
        """

    def recall(self, f: int, cap: int, made: MadeChoices) -> Partition | None:
        """Return a remembered partition, or None. The answers drawn go into `made`, for the algorithm."""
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
        """Add the partition to f's decision tree, at the end of the path that its choices spell."""
        (cap, made), after = partition[0], self._after
        answer: object = (f, cap) if self._supports[f] & self._prime_side else cap
        for key, choice in made.items():
            if answer not in after:
                after[answer] = key, self._chance.drawer(key, self._variables), {}
            after, answer = after[answer][2], choice
        after[answer] = None, None, partition
