"""From a task's rows, which may break the formula or have missing cells, to a PreparedRows."""

from dataclasses import replace

import numpy as np

from psdd_core import limits
from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.rounds import sample_chain
from psdd_core.learners.guided.shrinkage import shrunk
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.task import Deadline, Task, at_most
from psdd_core.rows import MISSING, Floats
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

CELLS_A_SECOND = 15_000_000
MOST_CELLS = 40_000_000
"""Of a table larger than time or memory allows, a random share of the rows is used."""
REDRAWS = 8
FIRST_DRAW = 10_000
"""The rows whose missing cells are drawn at first. Fewer rows drawn well beat many drawn badly."""


def too_wide(task: Task) -> bool:
    """Whether there is no room to compare every pair of columns."""
    return len(task.formula.variables) > limits.PAIRED_VARIABLES


def prepare(task: Task, deadline: Deadline) -> PreparedRows:
    """Rows that break the formula are left out."""
    rng, formula = np.random.default_rng(task.seed), task.formula
    most = max(100, int(min(CELLS_A_SECOND * deadline.seconds, MOST_CELLS)) // len(formula.variables))

    task = task.lawful()
    train = at_most(task.train, most, rng)
    valid = train[:0] if task.valid is None else at_most(task.valid, most, rng)
    borrowed = not len(valid)
    if borrowed and len(train) > 1:
        train, valid = replace(task, train=train, valid=None).split()

    if min(train.min(initial=0), valid.min(initial=0)) > MISSING:
        return PreparedRows.of(formula, train, valid, borrowed, rng)

    def redrawn(chain: Chain, probabilities: Floats, count: int) -> PreparedRows:
        drawn = (chain.complete(probabilities, at_most(rows, count, rng), rng) for rows in (train, valid))
        return PreparedRows.of(formula, next(drawn), next(drawn), borrowed, rng)

    # Stochastic EM: missing cells are drawn from the columns' frequencies, then from a fit to the last draw.
    chain = Chain(sample(formula, Settings(marginalize=1, vtree="right-linear")))
    seen = np.stack([(train == value).sum(axis=0) + 1 for value in (0, 1)], axis=1)
    counts = seen[chain.order[chain.place]] * chain.allowed
    prepared = redrawn(chain, counts / counts.sum(axis=1, keepdims=True), FIRST_DRAW)
    for draw in range(1, REDRAWS + 1):
        if deadline.spent > deadline.seconds / 4:
            break
        deadline.report("Filling in missing cells")
        chain = sample_chain(prepared, Recipe.first(len(prepared.rows), 1), rng)
        probabilities, _ = shrunk(
            chain, prepared, chain.moves(prepared.train.rows), chain.moves(prepared.valid.rows)
        )
        prepared = redrawn(chain, probabilities, FIRST_DRAW * 2**draw)
    return prepared
