"""Ensembles: mixtures of sampled circuits that grow round by round."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture
from psdd_core.errors import PsddError
from psdd_core.learners.ensemble.portfolio import Portfolio, RoundJob
from psdd_core.learners.ensemble.rounds import Round, tree_round
from psdd_core.learners.ensemble.weighting import WEIGHTINGS, Weighting, weigh
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.names import counted
from psdd_core.parallel import parallel_map
from psdd_core.rows import Cases, Floats, Rows

SECONDS = 30.0
PARALLEL_SECONDS = 4.0
"""Other processes are started only if at least this many seconds of work remain."""
BY_TRAINING_ROWS = ("likelihood", "em", "bmc")


class EnsembleStage(NamedTuple):
    """The ensemble as it stood after one round."""

    members: int
    seconds: float
    mixture: Mixture


@dataclass(frozen=True)
class Ensemble:
    """A mixture together with the stages through which it grew."""

    history: tuple[EnsembleStage, ...]

    @property
    def mixture(self) -> Mixture:
        return self.history[-1].mixture

    def curve(self, rows: Rows, counts: Floats | None = None) -> Floats:
        """Each stage's mean log-likelihood of the rows. A member of several stages is scored only once."""
        scores: dict[Circuit, Floats] = {}
        means = []
        for mixture in (stage.mixture for stage in self.history):
            if new := tuple(member for member in mixture.members if member not in scores):
                together = Mixture(new, np.full(len(new), 1 / len(new)))
                scores.update(zip(new, together.log_shares(rows) + np.log(len(new)), strict=True))
            scores = {member: scores[member] for member in mixture.members}
            means.append(
                Cases(rows, counts).mean(logsumexp(list(scores.values()), axis=0, b=mixture.weights[:, None]))
            )
        return np.array(means)


def learn(
    task: Task, members: int | None = None, weighting: Weighting = "stacking", guided: bool = True
) -> Mixture:
    """Learn a mixture of PSDDs, each of exactly the task's formula.

    It grows until it has `members` members, or else until the time limit. `weighting` chooses the weights
    between rounds. If `guided` is false, the members come from the slides' sampler, which ignores the rows.
    """
    # Only the last stage is kept, so that members which were dropped can be freed.
    return deque(_stages(task, members, weighting, guided), maxlen=1)[0].mixture


def grow_ensemble(
    task: Task, members: int | None = None, weighting: Weighting = "stacking", guided: bool = True
) -> Ensemble:
    """Like `learn`, but keep every stage."""
    return Ensemble(tuple(_stages(task, members, weighting, guided)))


def _stages(task: Task, members: int | None, weighting: Weighting, guided: bool) -> Iterator[EnsembleStage]:
    """Add rounds until the time is up, or until there are `members` members.

    Each round varies the recipe of an earlier round. With a number of members and no time limit, the result
    does not depend on the machine or on the number of workers.
    """
    if weighting not in WEIGHTINGS:
        raise PsddError(f"The weighting is one of {', '.join(WEIGHTINGS)}, but not {weighting}.")
    if members is not None and members < 1:
        raise PsddError(f"An ensemble needs at least 1 member, not {members}.")
    deadline = Deadline(task, inf if members else SECONDS)
    prepared = prepare(task, deadline)
    portfolio = Portfolio(prepared, task.seed, deadline.seconds, members, guided=guided)
    work = partial(_work, prepared, weighting, time.time() + deadline.left)
    tree = work(RoundJob(tree_round, portfolio.first_recipe, (task.seed, 0), 0)) if guided else None

    def rounds() -> Iterator[Round | None]:
        yield tree
        parallel = False
        while jobs := portfolio.next_jobs(deadline.left):
            parallel = parallel or min(deadline.left, portfolio.seconds_to_fill()) > PARALLEL_SECONDS
            yield from parallel_map(work, jobs, worthwhile=parallel)

    for number, made in enumerate(filter(None, rounds()), 1):
        portfolio.add(made)
        done = max(deadline.spent / deadline.seconds, portfolio.members / (members or inf))
        task.progress(min(done, 1), f"Round {number}: {counted(portfolio.members, 'member')}")
        yield EnsembleStage(
            portfolio.members, deadline.spent, _mixed(portfolio, prepared, weighting, task.seed, tree)
        )


def _work(prepared: PreparedRows, weighting: Weighting, until: float, job: RoundJob) -> Round | None:
    """Make the job's round, or return None if the round would not end by the time.time() `until`."""
    if job.seconds and time.time() + job.seconds > until:
        return None
    start = time.time()
    made = job.make(prepared, job.recipe, np.random.default_rng(job.seed), until)
    train = made.mixture.log_likelihoods(prepared.train.rows) if weighting in BY_TRAINING_ROWS else None
    return made._replace(train=train, seconds=time.time() - start)


def _mixed(
    portfolio: Portfolio, prepared: PreparedRows, weighting: Weighting, seed: int, tree: Round | None
) -> Mixture:
    """Mix the rounds by the `weighting`. Within a round, the copies keep the weights that EM gave them."""
    rounds, weights = portfolio.rounds, portfolio.weights
    if weighting != "stacking":
        weights = weigh(weighting, np.array([made.train for made in rounds]), prepared.train.counts, seed)
    members = tuple(member for made in rounds for member in made.mixture.members)
    # Stacking leaves every round some weight, so the Chow-Liu circuit alone may do better on validation rows
    # that the user gave.
    may_fall_back = weighting == "stacking" and not prepared.refit
    if (
        tree
        and may_fall_back
        and np.average(tree.valid, weights=prepared.valid.counts) > portfolio.score(weights)
    ):
        return Mixture((*tree.mixture.members, *members[1:]), np.eye(1, len(members))[0])
    shares = [weight * made.mixture.weights for weight, made in zip(weights, rounds, strict=True)]
    return Mixture(members, np.concatenate(shares))
