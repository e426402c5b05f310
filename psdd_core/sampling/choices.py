"""The sampler's three choices, and chance's answers to them."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple, Protocol

from psdd_core.sampling.settings import Settings
from psdd_core.sampling.steps import Decider
from psdd_core.vtrees.candidates import shuffled
from psdd_core.vtrees.typed import indices


class Choice(NamedTuple):
    answer: tuple[int, ...]
    by: Decider
    evidence: str = ""


Question = tuple[str, str]
"""An Override's `choice` and `where`."""
Choices = dict[Question, Choice]
"""The choices made at one node: enough to make its partition again."""

ORDERING: Question = ("ordering", "")
MARGINALIZE, BRANCH = (1,), (0,)
"""A coin's two answers."""


def group_question(names: Sequence[str]) -> Question:
    """The size is part of it, so that an answer lapses when a flipped coin changes the group."""
    return "compression", f"{names[0]}*{len(names)}"


class Chooser(Protocol):
    def ordering(self, variables: tuple[int, ...]) -> Choice:
        """A permutation of a node's prime variables."""

    def coin(self, prime: int, sub: int, variable: int) -> Choice:
        """MARGINALIZE or BRANCH, on the branch that has this prime and sub so far."""

    def compression(self, primes: Sequence[int], sub: int) -> Choice:
        """Among primes with the same sub, the positions, ascending, of those to compress."""


class Chance:
    """The slides' random choices, wherever the settings leave them open.

    Only `random` and `getrandbits` are drawn on: Python keeps their streams, so a seed keeps its circuit.
    """

    def __init__(self, settings: Settings, variables: Sequence[str], rng: Random) -> None:
        self._rng, self._p, self._compress = rng, settings.marginalize, settings.compress
        given = tuple(indices(settings.ordering, variables, "prime ordering"))
        self._given, self._all_given = given, len(given) == len(variables)
        by: Decider = "chance" if 0 < self._p < 1 else "settings"
        self._sides = Choice(BRANCH, by), Choice(MARGINALIZE, by)

    def ordering(self, variables: tuple[int, ...]) -> Choice:
        if self._all_given:  # then the vtree's leaves stand in that order
            return Choice(variables, "settings")
        if len(variables) == len(self._given) and set(variables) == set(self._given):
            return Choice(self._given, "settings")
        return Choice(tuple(shuffled(variables, self._rng)), "chance")

    def coin(self, prime: int, sub: int, variable: int) -> Choice:
        return self._sides[self._rng.random() < self._p]

    def compression(self, primes: Sequence[int], sub: int) -> Choice:
        if self._compress == "random":
            return Choice(pascal_subset(len(primes), self._rng), "chance")
        return Choice(tuple(range(len(primes))) if self._compress == "all" else (0,), "settings")


def pascal_subset(n: int, rng: Random) -> tuple[int, ...]:
    """Draw k with probability C(n, k) / (2^n − 1), then k of n things uniformly.

    That makes every non-empty subset equally likely, so n fair bits that are not all 0 do both at once.
    """
    while not (bits := rng.getrandbits(n)):
        pass
    return tuple([i for i in range(n) if bits >> i & 1])
