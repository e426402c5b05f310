"""Ensembles: mixtures of sampled circuits that grow round by round."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from psdd_core.circuit.fitting import fit
from psdd_core.circuit.mixture import Mixture
from psdd_core.circuit.scoring import Score
from psdd_core.errors import PsddError
from psdd_core.learners.preparation import prepare, too_wide
from psdd_core.learners.recipes import CIRCUIT_CHANGES, MIXTURE_CHANGES, Recipe
from psdd_core.learners.rounds import Round, Seed, blind_round, guided_round
from psdd_core.learners.study import Study
from psdd_core.learners.task import Deadline, Task
from psdd_core.learners.weighting import WEIGHTINGS, Weighting, weigh
from psdd_core.parallel import parallel_map
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.sampler import compile_circuit

SECONDS = 30.0
FIRST_COPIES = 16
BULK, BULK_A_SECOND = 400_000, 10_000
"""How large the mixture may grow, in elements, so that it stays quick to save and score."""
LARGEST_BATCH = 32
WORKERS_PAY = 4.0
"""The seconds of work from which it pays to start other processes."""
PATIENCE = 100
"""It stops early after this many rounds in a row that gain nothing."""


class Stage(NamedTuple):
    """The ensemble as it stood after one round."""

    members: int
    seconds: float
    mixture: Mixture


@dataclass(frozen=True)
class Ensemble:
    history: tuple[Stage, ...]

    @property
    def mixture(self) -> Mixture:
        return self.history[-1].mixture

    def curve(self, rows: Rows) -> Floats:
        """Each stage's mean log-likelihood of the possible rows. A member is scored only once."""
        scores: dict[int, Floats] = {}
        means = []
        for mixture in (stage.mixture for stage in self.history):
            scores = {
                id(m): scores[id(m)] if id(m) in scores else m.log_likelihoods(rows) for m in mixture.members
            }
            mixed = logsumexp([scores[id(m)] for m in mixture.members], axis=0, b=mixture.weights[:, None])
            means.append(Score.of(mixed).mean_log_likelihood)
        return np.array(means)


def learn(
    task: Task, members: int | None = None, weighting: Weighting = "stacking", guided: bool = True
) -> Mixture:
    return grow_ensemble(task, members, weighting, guided).mixture


def grow_ensemble(
    task: Task, members: int | None = None, weighting: Weighting = "stacking", guided: bool = True
) -> Ensemble:
    """Add rounds until the time is up, or until there are `members` members.

    Each round varies the settings of an earlier one, drawn by its worth on the validation rows. With a number
    of members and no time limit, the result does not depend on the machine or its workers.
    """
    if weighting not in WEIGHTINGS:
        raise PsddError(f"The weighting is one of {', '.join(WEIGHTINGS)}, but not {weighting}.")
    if members is not None and members < 1:
        raise PsddError(f"An ensemble needs at least 1 member, not {members}.")
    deadline = Deadline(task, inf if members else SECONDS)
    if too_wide(task, deadline):
        mixture = Mixture((fit(compile_circuit(task.formula), task.train),), np.ones(1))
        return Ensemble((Stage(1, deadline.spent, mixture),))
    study = prepare(task, deadline)
    pool = _Pool(study, weighting, members, task.seed, guided, deadline.seconds)
    work = partial(
        _work, guided_round if guided else blind_round, study, weighting, time.time() + deadline.left
    )
    history: list[Stage] = []
    parallel = False
    while jobs := pool.next_jobs(deadline.left):
        parallel = parallel or min(deadline.left, pool.seconds_needed()) > WORKERS_PAY
        for result in parallel_map(work, jobs, worthwhile=parallel):
            if result:
                mixture = pool.add(*result)
                history.append(Stage(len(mixture.members), deadline.spent, mixture))
                done = max(deadline.spent / deadline.seconds, history[-1].members / (members or inf))
                task.progress(min(done, 1), f"Round {len(history)}: {history[-1].members} members")
    return Ensemble(tuple(history))


class Job(NamedTuple):
    recipe: Recipe
    seed: Seed
    seconds: float
    """How long it is likely to take; 0 for the first, which has to run."""


def _work(
    make: Callable[[Study, Recipe, Seed, float], Round],
    study: Study,
    weighting: Weighting,
    until: float,
    job: Job,
) -> tuple[Round, Floats] | None:
    """The round and the log-likelihoods that will weigh it, unless its turn has come too late."""
    if job.seconds and time.time() + job.seconds > until:
        return None
    made = make(study, job.recipe, job.seed, until)
    return made, made.valid if weighting in HELD_OUT else made.mixture.log_likelihoods(study.train.rows)


class _Pool:
    """The rounds kept so far."""

    def __init__(
        self, study: Study, weighting: Weighting, members: int | None, seed: int, guided: bool, seconds: float
    ) -> None:
        self.study, self.weighting, self.members, self.seed = study, weighting, members, seed
        self.most_copies = max(1, (members or 10**6) // 4) if guided else 1
        self.most_bulk = inf if members else BULK + BULK_A_SECOND * seconds
        self.rng = np.random.default_rng(seed)
        self.rounds: list[tuple[Round, Floats]] = []
        self.worth = np.ones(0)
        self.started, self.stale, self.best = 0, 0, -inf

    def next_jobs(self, seconds: float) -> list[Job]:
        """A batch whose size depends on no machine. It is empty once the ensemble is finished."""
        room, jobs = self._room(), []
        for _ in range(min(max(self.started // 2, 1), LARGEST_BATCH) if self.stale < PATIENCE else 0):
            recipe, expected = self._recipe()
            recipe = replace(recipe, copies=int(min(recipe.copies, self.most_copies, room)))
            if room and (expected < seconds or not self.started):
                jobs.append(Job(recipe, (self.seed, self.started), expected))
                room, self.started = room - recipe.copies, self.started + 1
        return jobs

    def seconds_needed(self) -> float:
        made = [made for made, _ in self.rounds]
        return (
            made
            and self._room() * sum(m.seconds for m in made) / sum(len(m.mixture.members) for m in made)
            or 0
        )

    def add(self, made: Round, scores: Floats) -> Mixture:
        """Weigh all rounds again, and drop those worth least for their bulk while there is too much."""
        self.rounds.append((made, scores))
        counts = self.study.valid.counts
        while True:
            valid = np.array([made.valid for made, _ in self.rounds])
            self.worth = weigh("stacking", valid, counts)
            bulk = np.array([_bulk(made.mixture) for made, _ in self.rounds])
            if bulk.sum() <= self.most_bulk or len(bulk) == 1:
                break
            del self.rounds[(self.worth / bulk).argmin()]
        score = float(np.average(logsumexp(valid, axis=0, b=self.worth[:, None]), weights=counts))
        self.best, self.stale = (
            (score, 0) if score > self.best + 1e-4 or self.members else (self.best, self.stale + 1)
        )
        weights = self.worth
        if self.weighting != "stacking":
            table = np.array([scores for _, scores in self.rounds])
            weights = weigh(
                self.weighting,
                table,
                counts if self.weighting in HELD_OUT else self.study.train.counts,
                self.seed,
            )
        parts = [made.mixture for made, _ in self.rounds]
        inner = [weight * part.weights for weight, part in zip(weights, parts, strict=True)]
        return Mixture(tuple(member for part in parts for member in part.members), np.concatenate(inner))

    def _room(self) -> float:
        return (self.members or inf) - sum(len(made.mixture.members) for made, _ in self.rounds)

    def _recipe(self) -> tuple[Recipe, float]:
        """The next recipe, and the seconds that it may take."""
        if not self.rounds:
            return Recipe.first(len(self.study.rows), FIRST_COPIES), 0
        parent, _ = self.rounds[self.rng.choice(len(self.rounds), p=self.worth)]
        recipe = CHANGES[(self.started - 1) % len(CHANGES)](parent.recipe)
        growth = recipe.width * recipe.copies / (parent.recipe.width * parent.recipe.copies)
        if growth > 1 and growth * _bulk(parent.mixture) > self.most_bulk / 6:
            recipe = parent.recipe
        return recipe, 1.2 * parent.seconds + 1e-3


def _bulk(mixture: Mixture) -> int:
    """Its elements, and a charge for each vtree, since many tiny members are slow too."""
    return mixture.size + 8 * len(mixture.members) * len(mixture.variables)


HELD_OUT = ("stacking", "uniform")
CHANGES = MIXTURE_CHANGES[:3] + CIRCUIT_CHANGES[:1] + MIXTURE_CHANGES[3:] + CIRCUIT_CHANGES[1:]
