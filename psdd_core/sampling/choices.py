"""The sampler's three random choices: a prime ordering, a coin for marginalizing, and what to compress.

A `Chooser` answers them: `Chance` here, or the data in guided sampling. `Choices` records the answers at a
node, so that the node's partition can be made again, with or without changes by the user.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from random import Random
from typing import NamedTuple, Protocol

from psdd_core.sampling.settings import Settings
from psdd_core.sampling.steps import Branch, Decider
from psdd_core.vtrees.typed import indices


class MadeChoice(NamedTuple):
    """An answer, who gave it, and for the data's answers, a sentence that says why."""

    answer: tuple[int, ...]
    by: Decider
    evidence: str = ""


ChoiceKey = tuple[str, str]
"""Identifies a choice within a partition: its kind, and where it is made. An Override holds the same two."""
MadeChoices = dict[ChoiceKey, MadeChoice]
"""The choices made at one node: enough to make its partition again."""

ORDERING: ChoiceKey = ("ordering", "")
COIN = "coin"
"""The key of a coin is (COIN, the name of its branch)."""
MARGINALIZE, BRANCH = (1,), (0,)
"""A coin's two answers."""


def group_key(group: Sequence[Branch]) -> ChoiceKey:
    """A compression's key. It includes the group's size, so an old answer is ignored if the size changes."""
    return "compression", f"{group[0].name}*{len(group)}"


def group_size(key: ChoiceKey) -> int:
    """The size of the group that `group_key` made this key for."""
    return int(key[1].rpartition("*")[2])


def shuffled(items: Sequence[int], rng: Random) -> list[int]:
    """Return the items in a random order. Unlike `Random.shuffle`, this is the same in every Python."""
    return sorted(items, key=lambda _: rng.random())


class Chooser(Protocol):
    """Answers the algorithm's questions."""

    def ordering(self, variables: tuple[int, ...]) -> MadeChoice:
        """A permutation of a node's prime variables."""

    def coin(self, prime: int, sub: int, variable: int) -> MadeChoice:
        """MARGINALIZE or BRANCH, on the branch that has this prime and sub so far."""

    def compression(self, primes: Sequence[int], sub: int) -> MadeChoice:
        """Among primes with the same sub, the positions, ascending, of those to compress."""


class Choices:
    """One partition's choices. An answer in `made` is reused. Others come from `chooser`, and are added."""

    def __init__(self, chooser: Chooser, made: MadeChoices) -> None:
        self.chooser, self.made = chooser, made

    def ordering(self, variables: tuple[int, ...]) -> tuple[int, ...]:
        if ORDERING not in self.made:
            self.made[ORDERING] = self.chooser.ordering(variables)
        return self.made[ORDERING].answer

    def marginalize(self, branch: Branch, x: int) -> bool:
        name, prime, sub = branch
        if not (coin := self.made.get(key := (COIN, name))):
            coin = self.made[key] = self.chooser.coin(prime, sub, x)
        return coin.answer == MARGINALIZE

    def compression(self, group: list[Branch]) -> list[Branch]:
        """Choose which of these elements with one sub to compress. Choosing one changes nothing."""
        if (key := group_key(group)) not in self.made:
            self.made[key] = self.chooser.compression([element.prime for element in group], group[0].sub)
        return [group[position] for position in self.made[key].answer]


class Chance:
    """The slides' random choices, wherever the settings leave them open.

    It uses only the generator's `random` and `getrandbits`, whose results do not change between versions of
    Python. So a seed keeps its circuit. `unordered` are the variables that no ordering lists, because their
    column's first variable stands for them.
    """

    def __init__(
        self, settings: Settings, variables: Sequence[str], rng: Random, unordered: Collection[int] = ()
    ) -> None:
        self._rng, self._p, self._compress = rng, settings.marginalize, settings.compress
        given = tuple(indices(settings.ordering, variables, "prime ordering"))
        self._given = tuple(x for x in given if x not in unordered)
        self._all_given = len(given) == len(variables)
        by: Decider = "chance" if 0 < self._p < 1 else "settings"
        self._sides = MadeChoice(BRANCH, by), MadeChoice(MARGINALIZE, by)
        self._subsets: dict[int, MadeChoice] = {}

    def ordering(self, variables: tuple[int, ...]) -> MadeChoice:
        if self._given and (given := self._given_ordering(variables)):
            return given
        return MadeChoice(tuple(shuffled(variables, self._rng)), "chance")

    def coin(self, prime: int = 0, sub: int = 0, variable: int = 0) -> MadeChoice:
        return self._sides[self._rng.random() < self._p]

    def compression(self, primes: Sequence[int], sub: int) -> MadeChoice:
        return self._subset(len(primes))

    def drawer(self, key: ChoiceKey, variables: tuple[int, ...]) -> Callable[[], MadeChoice]:
        """Return a function that makes this choice at any node with these prime variables."""
        if key != ORDERING:
            return self.coin if key[0] == COIN else partial(self._subset, group_size(key))
        return partial(self.ordering, variables)

    def _given_ordering(self, variables: tuple[int, ...]) -> MadeChoice | None:
        if self._all_given:  # Then the vtree's leaves are in the given order already.
            return MadeChoice(variables, "settings")
        if len(variables) == len(self._given) and set(variables) == set(self._given):
            return MadeChoice(self._given, "settings")
        return None

    def _subset(self, n: int) -> MadeChoice:
        """The slides draw k with probability C(n, k) / (2^n − 1), then k of the n uniformly.

        That makes every non-empty subset equally likely, so n fair bits that are not all 0 do both at once.
        """
        if self._compress != "random":
            return MadeChoice(tuple(range(n)) if self._compress == "all" else (0,), "settings")
        while not (bits := self._rng.getrandbits(n)):
            pass
        if bits not in self._subsets:
            self._subsets[bits] = MadeChoice(tuple([i for i in range(n) if bits >> i & 1]), "chance")
        return self._subsets[bits]
