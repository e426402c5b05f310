"""The rounds that an ensemble keeps, and the ones that it tries next."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from psdd_core.learners.ensemble.rounds import (
    Round,
    RoundMaker,
    RoundRecipe,
    charged_size,
    guided_round,
    thorough_round,
    unguided_round,
)
from psdd_core.learners.ensemble.weighting import weigh
from psdd_core.learners.guided.recipes import Change, Recipe, changes
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats

FIRST_COPIES, MOST_COPIES = 32, 128
ELEMENTS, ELEMENTS_PER_SECOND = 500_000, 10_000
"""A timed ensemble may have the first number of elements, plus the second for each second of its limit.
That keeps it quick to save and to score."""
FEWEST_ROUNDS = 5
"""No round may take more than its share among this many, since several modest rounds mix better."""
ALIKE = 0.01
"""Rounds whose log-likelihoods differ by less than this per row are alike. A timed ensemble keeps one."""
FEW_CASES, NUMBER_PASSES = 1_000, 12
"""From this many cases on, a table of numbers starts with more passes, since EM finds its clusters slowly."""
LARGEST_BATCH = 32
PATIENCE = 100
"""A timed ensemble stops early after this many rounds in a row that gain nothing."""

RoundChange = Callable[[RoundRecipe], RoundRecipe]


def _changes(first: Recipe, prepared: PreparedRows) -> list[RoundChange]:
    """The changes to a round's recipe, in the order in which they are tried."""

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
    """A round that a worker is to make."""

    make: RoundMaker
    recipe: RoundRecipe
    seed: tuple[int, int]
    seconds: float
    """How long the round is likely to take, or 0 if it must run however little time is left."""


class Portfolio:
    """The rounds kept so far. It is full at `members` members, if that is given.

    If the rounds are not `guided`, each has a single member.
    """

    def __init__(
        self, prepared: PreparedRows, seed: int, seconds: float, members: int | None, *, guided: bool
    ) -> None:
        self.rounds: list[Round] = []
        self.weights = np.ones(0)
        """The rounds' mixture weights that suit the validation rows."""
        self._prepared, self._seed, self._rng = prepared, seed, np.random.default_rng(seed)
        self._make: RoundMaker = guided_round if guided else unguided_round
        self._guided = guided
        self._members = members or inf
        self._most_copies = max(1, self._members / FEWEST_ROUNDS) if guided else 1
        self._most_elements = inf if members else ELEMENTS + ELEMENTS_PER_SECOND * seconds
        self._patience = inf if members else PATIENCE
        self._started, self._without_gain, self._best = 0, 0, -inf

        copies = min(max(int(prepared.train.total) // 10, 2), FIRST_COPIES)
        circuit, passes = Recipe.quick(prepared), RoundRecipe.passes
        if circuit.blur and prepared.train.total < FEW_CASES:
            # On a small table, many narrow members predict better than a few wide ones.
            circuit = replace(circuit, width=circuit.width // 4)
        elif circuit.blur:
            passes = NUMBER_PASSES
        share = self._most_elements / FEWEST_ROUNDS
        self.first_recipe = RoundRecipe(circuit, copies, passes=passes, most_elements=share)
        self._changes = _changes(circuit, prepared)

    @property
    def members(self) -> int:
        return sum(len(made.mixture.members) for made in self.rounds)

    def seconds_to_fill(self) -> float:
        """About how much more work it takes to reach the number of members that was asked for."""
        spent = sum(made.seconds for made in self.rounds)
        return spent * (self._members / self.members - 1) if spent else 0

    def next_jobs(self, seconds: float) -> list[RoundJob]:
        """The next rounds, given the `seconds` left, or none if the ensemble is finished.

        Their number does not depend on the number of workers, so that the result does not either.
        """
        room, jobs = self._members - self.members, []
        if not self._started:
            room = max(room, 1)
        batch = min(max(self._started // 2, 2), LARGEST_BATCH) if self._started else 1
        if self._without_gain >= self._patience:
            return []
        for _ in range(batch):
            make, (recipe, expected) = self._make, self._next_recipe()
            # The thorough round comes once two others have shown how long rounds take.
            if self._guided and self._started == 2 and 8 * expected < seconds:
                make, recipe, expected = thorough_round, replace(recipe, copies=1), 8 * expected
            if room and (expected < seconds or not self.rounds):
                recipe = replace(recipe, copies=int(min(recipe.copies, self._most_copies, room)))
                jobs.append(RoundJob(make, recipe, (self._seed, self._started), expected))
                room, self._started = room - recipe.copies, self._started + 1
        return jobs

    def add(self, made: Round) -> None:
        """Add a round and weigh all rounds again. While the ensemble is too large, drop the least useful."""
        # A tight formula leaves the rows little to choose, and many rounds then come out alike.
        if self._members < inf or all(abs(made.valid - kept.valid).mean() > ALIKE for kept in self.rounds):
            self.rounds.append(made)
        while True:
            valid = np.array([made.valid for made in self.rounds])
            self.weights = weigh("stacking", valid, self._prepared.valid.counts)
            sizes = np.array([sum(map(charged_size, made.mixture.members)) for made in self.rounds])
            if (sizes.sum() <= self._most_elements and self.members <= self._members) or len(sizes) == 1:
                break
            del self.rounds[(self.weights / (sizes if self._members == inf else 1)).argmin()]
        if (score := self.score(self.weights)) > self._best + 1e-4:
            self._best, self._without_gain = score, 0
        else:
            self._without_gain += 1

    def score(self, weights: Floats) -> float:
        """The mean log-likelihood of the validation rows, with these weights for the rounds."""
        mixed = logsumexp([made.valid for made in self.rounds], axis=0, b=weights[:, None])
        return float(np.average(mixed, weights=self._prepared.valid.counts))

    def _next_recipe(self) -> tuple[RoundRecipe, float]:
        """Draw a round by its weight and change its recipe once. Also estimate the new round's seconds."""
        # Every round has some weight from the pseudocount, which would hide what few validation rows say.
        earned = self.weights - 0.99 * self.weights.min(initial=1)
        chances = earned * [made.recipe is not None for made in self.rounds]
        if not chances.any():  # A guided round takes at least twice as long as the Chow-Liu circuit.
            return self.first_recipe, 2 * sum(made.seconds for made in self.rounds)
        parent = self.rounds[self._rng.choice(len(chances), p=chances / chances.sum())]
        change = self._changes[(self._started - 1) % len(self._changes)]
        return change(parent.recipe or self.first_recipe), 1.2 * parent.seconds + 1e-3
