"""The sampler's three choices, and chance's answers to them."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple, Protocol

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
MARGINALIZE, BRANCH = (1,), (0,)
"""A coin's two answers."""


def coin_key(branch: Branch) -> ChoiceKey:
    return "coin", branch.name


def group_key(group: Sequence[Branch]) -> ChoiceKey:
    """The size is part of it, so that an answer lapses when a flipped coin changes the group."""
    return "compression", f"{group[0].name}*{len(group)}"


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
        self.asked: list[tuple[ChoiceKey, Callable[..., MadeChoice], tuple[Any, ...]]] = []

    def ordering(self, variables: tuple[int, ...]) -> tuple[int, ...]:
        return self._answer(ORDERING, self.chooser.ordering, variables)

    def marginalize(self, branch: Branch, x: int) -> bool:
        return self._answer(coin_key(branch), self.chooser.coin, branch.prime, branch.sub, x) == MARGINALIZE

    def compression(self, group: list[Branch]) -> list[Branch]:
        """Which of these elements with one sub to compress. One alone stays as it is."""
        primes = [element.prime for element in group]
        return [
            group[i] for i in self._answer(group_key(group), self.chooser.compression, primes, group[0].sub)
        ]

    def _answer(self, key: ChoiceKey, ask: Callable[..., MadeChoice], *about: Any) -> tuple[int, ...]:
        self.asked.append((key, ask, about))
        if key not in self.made:
            self.made[key] = ask(*about)
        return self.made[key].answer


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

    def ordering(self, variables: tuple[int, ...]) -> MadeChoice:
        if self._all_given:  # then the vtree's leaves stand in that order
            return MadeChoice(variables, "settings")
        if len(variables) == len(self._given) and set(variables) == set(self._given):
            return MadeChoice(self._given, "settings")
        return MadeChoice(tuple(shuffled(variables, self._rng)), "chance")

    def coin(self, prime: int, sub: int, variable: int) -> MadeChoice:
        return self._sides[self._rng.random() < self._p]

    def compression(self, primes: Sequence[int], sub: int) -> MadeChoice:
        if self._compress == "random":
            return MadeChoice(pascal_subset(len(primes), self._rng), "chance")
        return MadeChoice(tuple(range(len(primes))) if self._compress == "all" else (0,), "settings")


def pascal_subset(n: int, rng: Random) -> tuple[int, ...]:
    """Draw k with probability C(n, k) / (2^n − 1), then k of n things uniformly.

    That makes every non-empty subset equally likely, so n fair bits that are not all 0 do both at once.
    """
    while not (bits := rng.getrandbits(n)):
        pass
    return tuple([i for i in range(n) if bits >> i & 1])
