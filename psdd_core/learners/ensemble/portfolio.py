"""The rounds that an ensemble keeps, and the ones that it tries next."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from psdd_core.learners.guided.recipes import MIXTURE_CHANGES, Recipe
from psdd_core.learners.guided.rounds import Round, Seed
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.guided.weighting import weigh

FIRST_COPIES = 32
BULK, BULK_A_SECOND = 500_000, 5_000
"""How large a timed ensemble may grow, in elements, so that it stays quick to save and score."""
LARGEST_BATCH = 32
PATIENCE = 100
"""A timed ensemble stops early after this many rounds in a row that gain nothing."""


class RoundJob(NamedTuple):
    recipe: Recipe
    seed: Seed
    seconds: float
    """How long it is likely to take; 0 for the first, which has to run."""


class Portfolio:
    """It is full at `members` members, if given. Without `copies`, each round makes one."""

    def __init__(
        self, prepared: PreparedRows, seed: int, seconds: float, members: int | None, *, copies: bool
    ) -> None:
        self.rounds: list[Round] = []
        self.worth = np.ones(0)
        """The rounds' mixture weights that suit the validation rows."""
        self.first_recipe = Recipe.first(len(prepared.rows), FIRST_COPIES)
        if prepared.wide:
            self.first_recipe = replace(self.first_recipe, width=prepared.width(seconds / 5))
        self._prepared, self._seed, self._rng = prepared, seed, np.random.default_rng(seed)
        self._members = members or inf
        self._most_copies = max(1, self._members / 4) if copies else 1
        self._most_bulk = inf if members else BULK + BULK_A_SECOND * seconds
        self._patience = inf if members else PATIENCE
        self._started, self._stale, self._best = 0, 0, -inf

    @property
    def members(self) -> int:
        return sum(len(made.mixture.members) for made in self.rounds)

    def seconds_to_fill(self) -> float:
        return (
            (self._members / self.members - 1) * sum(made.seconds for made in self.rounds)
            if self.rounds
            else 0
        )

    def next_jobs(self, seconds: float) -> list[RoundJob]:
        """A batch whose size depends on no machine. It is empty once the ensemble is finished."""
        room, jobs = self._members - self.members, []
        for _ in range(min(max(self._started // 2, 1), LARGEST_BATCH) if self._stale < self._patience else 0):
            recipe, expected = self._next_recipe()
            if room and (expected < seconds or not self.rounds):
                recipe = replace(recipe, copies=int(min(recipe.copies, self._most_copies, room)))
                jobs.append(RoundJob(recipe, (self._seed, self._started), expected))
                room, self._started = room - recipe.copies, self._started + 1
        return jobs

    def add(self, made: Round) -> None:
        """Weigh all rounds again, and while there is too much, drop the one worth least for its bulk."""
        self.rounds.append(made)
        counts = self._prepared.valid.counts
        while True:
            valid = np.array([made.valid for made in self.rounds])
            self.worth = weigh("stacking", valid, counts)
            bulk = np.array([_bulk(made) for made in self.rounds])
            if bulk.sum() <= self._most_bulk or len(bulk) == 1:
                break
            del self.rounds[(self.worth / bulk).argmin()]
        score = logsumexp(valid, axis=0, b=self.worth[:, None]) @ counts / counts.sum()
        self._best, self._stale = (score, 0) if score > self._best + 1e-4 else (self._best, self._stale + 1)

    def _next_recipe(self) -> tuple[Recipe, float]:
        """One change to the recipe of a round drawn by its worth, and the seconds that it may take."""
        if not self._started:
            return self.first_recipe, self._prepared.seconds if self.rounds else 0
        parent = self.rounds[self._rng.choice(len(self.rounds), p=self.worth)]
        recipe = MIXTURE_CHANGES[(self._started - 1) % len(MIXTURE_CHANGES)](parent.recipe)
        growth = recipe.width * recipe.copies / (parent.recipe.width * parent.recipe.copies)
        # Several modest rounds mix better than one that takes all the room.
        if growth > 1 and growth * _bulk(parent) > self._most_bulk / 6:
            recipe = parent.recipe
        return recipe, 1.2 * parent.seconds + 1e-3


def _bulk(made: Round) -> int:
    """Its elements, and a charge for each vtree, since many tiny members are slow too."""
    return made.mixture.size + 8 * len(made.mixture.members) * len(made.mixture.variables)
