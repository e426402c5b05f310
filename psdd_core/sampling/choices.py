"""The sampler's three choices, and chance's answers to them."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple, Protocol

from psdd_core.sampling.settings import Settings
from psdd_core.sampling.steps import Branch, Decider
from psdd_core.vtrees.candidates import shuffled
from psdd_core.vtrees.typed import indices


class MadeChoice(NamedTuple):
    answer: tuple[int, ...]
    by: Decider
    evidence: str = ""


ChoiceKey = tuple[str, str]
"""An Override's `choice` and `where`."""
MadeChoices = dict[ChoiceKey, MadeChoice]
"""The choices made at one node: enough to make its partition again."""

ORDERING: ChoiceKey = ("ordering", "")
COIN = "coin"
"""With the name of its branch, a coin's key."""
MARGINALIZE, BRANCH = (1,), (0,)
"""A coin's two answers."""


def group_key(group: Sequence[Branch]) -> ChoiceKey:
    """The size is part of it, so that an answer lapses when a flipped coin changes the group."""
    return "compression", f"{group[0].name}*{len(group)}"


def group_size(key: ChoiceKey) -> int:
    return int(key[1].rpartition("*")[2])


class Chooser(Protocol):
    def ordering(self, variables: tuple[int, ...]) -> MadeChoice:
        """A permutation of a node's prime variables."""

    def coin(self, prime: int, sub: int, variable: int) -> MadeChoice:
        """MARGINALIZE or BRANCH, on the branch that has this prime and sub so far."""

    def compression(self, primes: Sequence[int], sub: int) -> MadeChoice:
        """Among primes with the same sub, the positions, ascending, of those to compress."""


class Choices:
    """Those of one partition. One that is in `made` stands. Any other is left to `chooser`, and put there."""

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
        """Which of these elements with one sub to compress. One alone stays as it is."""
        if (key := group_key(group)) not in self.made:
            self.made[key] = self.chooser.compression([element.prime for element in group], group[0].sub)
        return [group[place] for place in self.made[key].answer]


class Chance:
    """The slides' random choices, wherever the settings leave them open.

    Only `random` and `getrandbits` are drawn on: Python keeps their streams, so a seed keeps its circuit.
    """

    def __init__(self, settings: Settings, variables: Sequence[str], rng: Random) -> None:
        self._rng, self._p, self._compress = rng, settings.marginalize, settings.compress
        given = tuple(indices(settings.ordering, variables, "prime ordering"))
        self._given, self._all_given = given, len(given) == len(variables)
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

    def drawing(self, key: ChoiceKey, variables: tuple[int, ...]) -> Callable[[], MadeChoice]:
        """Makes that choice at any node with these prime variables: chance never looks at a formula."""
        if key != ORDERING:
            return self.coin if key[0] == COIN else partial(self._subset, group_size(key))
        if variables[1:] or self._given_ordering(variables):
            return partial(self.ordering, variables)
        only, random = MadeChoice(variables, "chance"), self._rng.random
        return lambda: (random(), only)[1]  # shuffling one variable uses up a number too

    def _given_ordering(self, variables: tuple[int, ...]) -> MadeChoice | None:
        if self._all_given:  # then the vtree's leaves stand in that order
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
