"""Partitions that need no run of the algorithm. They only save time: it would give the same elements."""

from collections.abc import Callable
from typing import Any, NamedTuple

from psdd_core.sampling.choices import ChoiceKey, Choices, MadeChoice, MadeChoices
from psdd_core.sampling.draft import NOTHING_TO_CHOOSE, Partition
from psdd_core.sampling.skeleton import Skeleton


def only_partition(skeleton: Skeleton, v: int, f: int) -> Partition | None:
    """The partition of f if every ordering gives the same one and leaves nothing to choose."""
    relevant = (skeleton.bdds.supports[f] & skeleton.prime_sides[v]).bit_count()
    if not relevant or v in skeleton.relaxed:
        return None
    smallest = skeleton.reserved[v][f]
    primes = list(smallest.values())
    if relevant == 1 or (len(primes) == 1 and skeleton.bdds.is_cube(primes[0])):
        return NOTHING_TO_CHOOSE, primes, list(smallest)
    return None


class _NextChoice(NamedTuple):
    key: ChoiceKey
    ask: Callable[..., MadeChoice]
    about: tuple[Any, ...]
    after: dict[MadeChoice, "_NextChoice | Partition"]


class KnownPartitions:
    """Near the leaves the same few partitions come up again and again.

    For one formula and cap, the answers so far decide the next question, and in the end the partition. So the
    questions of earlier runs are put to the chooser again, until an answer is new.
    """

    def __init__(self) -> None:
        self._first: dict[tuple[int, int], _NextChoice] = {}

    def recall(self, f: int, cap: int, made: MadeChoices) -> Partition | None:
        """The answers go into `made`, where they stand if the algorithm has to run after all."""
        known: _NextChoice | Partition | None = self._first.get((f, cap))
        while isinstance(known, _NextChoice):
            key, ask, about, after = known
            made[key] = choice = ask(*about)
            known = after.get(choice)
        return known

    def remember(self, f: int, cap: int, choices: Choices, partition: Partition) -> None:
        after: dict[Any, Any] = self._first
        answer: object = f, cap
        for key, ask, about in choices.asked:
            if answer not in after:
                after[answer] = _NextChoice(key, ask, about, {})
            after, answer = after[answer].after, choices.made[key]
        after[answer] = partition
