"""The rounds that an ensemble keeps, and the ones that it tries next."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from psdd_core.learners.ensemble.rounds import Round, RoundMaker, RoundRecipe, blind_round, bulk, guided_round
from psdd_core.learners.ensemble.weighting import weigh
from psdd_core.learners.guided.recipes import Change, Recipe, changes
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats

FIRST_COPIES, MOST_COPIES = 32, 128
BULK, BULK_A_SECOND = 500_000, 10_000
"""How large a timed ensemble may grow, in elements, so that it stays quick to save and score."""
THOROUGH_NODES = 5_000
FEWEST_ROUNDS = 5
"""Several modest rounds mix better than one that takes all the room."""
ALIKE = 0.01
"""A timed ensemble keeps only the first of rounds whose rows' log-likelihoods differ by less."""
LARGEST_BATCH = 32
PATIENCE = 100
"""A timed ensemble stops early after this many rounds in a row that gain nothing."""

RoundChange = Callable[[RoundRecipe], RoundRecipe]


def _changes(first: Recipe, prepared: PreparedRows) -> list[RoundChange]:
    """They are tried in turn."""

    def of_circuit(change: Change) -> RoundChange:
        return lambda r: replace(r, circuit=change(r.circuit))

    return [
        lambda r: replace(r, strength=max(r.strength / 4, 0.5)),
        lambda r: r,
        lambda r: replace(r, copies=min(2 * r.copies, MOST_COPIES)),
        *map(of_circuit, changes(first, prepared)[:3]),
        lambda r: replace(r, strength=min(4 * r.strength, 2048)),
        lambda r: replace(r, passes=min(2 * r.passes, 24)),
        lambda r: replace(r, copies=max(r.copies // 2, 1)),
        *map(of_circuit, changes(first, prepared)[3:]),
    ]


class RoundJob(NamedTuple):
    make: RoundMaker
    recipe: RoundRecipe
    seed: tuple[int, int]
    seconds: float
    """How long it is likely to take; 0 for one that has to run."""


class Portfolio:
    """It is full at `members` members, if given. A round that is not `guided` makes one."""

    def __init__(
        self, prepared: PreparedRows, seed: int, seconds: float, members: int | None, *, guided: bool
    ) -> None:
        self.rounds: list[Round] = []
        self.weights = np.ones(0)
        """The rounds' mixture weights that suit the validation rows."""
        self._prepared, self._seed, self._rng = prepared, seed, np.random.default_rng(seed)
        self._make: RoundMaker = guided_round if guided else blind_round
        self._guided, self._tried_thorough = guided, False
        self._members = members or inf
        self._most_copies = max(1, self._members / FEWEST_ROUNDS) if guided else 1
        self._most_bulk = inf if members else BULK + BULK_A_SECOND * seconds
        self._patience = inf if members else PATIENCE
        self._started, self._without_gain, self._best = 0, 0, -inf

        copies = min(max(int(prepared.train.total) // 10, 2), FIRST_COPIES)
        circuit = Recipe.quick(prepared)
        if circuit.blur:  # on a small table, many narrow members predict a column better than a few wide ones
            circuit = replace(circuit, width=circuit.width // 4)
        self.first_recipe = RoundRecipe(circuit, copies, room=self._most_bulk / FEWEST_ROUNDS)
        self._changes = _changes(circuit, prepared)

    @property
    def members(self) -> int:
        return sum(len(made.mixture.members) for made in self.rounds)

    def seconds_to_fill(self) -> float:
        spent = sum(made.seconds for made in self.rounds)
        return spent * (self._members / self.members - 1) if spent else 0

    def next_jobs(self, seconds: float) -> list[RoundJob]:
        """A batch whose size depends on no machine. It is empty once the ensemble is finished."""
        room, jobs = max(self._members - self.members, not self._started), []
        batch = min(max(self._started // 2, 2), LARGEST_BATCH) if self._started else 1
        for _ in range(batch if self._without_gain < self._patience else 0):
            recipe, expected = self._next_recipe()
            if room and (expected < seconds or not self.rounds):
                recipe = replace(recipe, copies=int(min(recipe.copies, self._most_copies, room)))
                jobs.append(RoundJob(self._make, recipe, (self._seed, self._started), expected))
                room, self._started = room - recipe.copies, self._started + 1
        return jobs

    def add(self, made: Round) -> None:
        """Weigh all rounds again, and while there is too much, drop the lightest for its bulk."""
        # A tight formula leaves the rows little to choose, and many rounds then come out alike.
        if self._members < inf or all(abs(made.valid - kept.valid).mean() > ALIKE for kept in self.rounds):
            self.rounds.append(made)
        while True:
            valid = np.array([made.valid for made in self.rounds])
            self.weights = weigh("stacking", valid, self._prepared.valid.counts)
            bulks = np.array([sum(map(bulk, made.mixture.members)) for made in self.rounds])
            if (bulks.sum() <= self._most_bulk and self.members <= self._members) or len(bulks) == 1:
                break
            del self.rounds[(self.weights / (bulks if self._members == inf else 1)).argmin()]
        if (score := self.score(self.weights)) > self._best + 1e-4:
            self._best, self._without_gain = score, 0
        else:
            self._without_gain += 1

    def score(self, weights: Floats) -> float:
        """The mean log-likelihood of the validation rows, with these weights for the rounds."""
        mixed = logsumexp([made.valid for made in self.rounds], axis=0, b=weights[:, None])
        return float(np.average(mixed, weights=self._prepared.valid.counts))

    def _next_recipe(self) -> tuple[RoundRecipe, float]:
        """One change to the recipe of a round drawn by its weight, and the seconds that it may take."""
        # Without the weight that every round gets for free, which would swamp a few validation rows.
        earned = self.weights - 0.99 * self.weights.min(initial=1)
        chances = earned * [made.recipe is not None for made in self.rounds]
        if not chances.any():  # a guided round takes at least twice as long as the Chow-Liu circuit
            return self.first_recipe, 2 * sum(made.seconds for made in self.rounds)
        if self._guided and not self._tried_thorough:
            self._tried_thorough = True
            circuit = replace(self.first_recipe.circuit.thorough(self._prepared), nodes=THOROUGH_NODES)
            return replace(self.first_recipe, circuit=circuit), 8 * self.rounds[-1].seconds
        parent = self.rounds[self._rng.choice(len(chances), p=chances / chances.sum())]
        change = self._changes[(self._started - 1) % len(self._changes)]
        return change(parent.recipe or self.first_recipe), 1.2 * parent.seconds + 1e-3
