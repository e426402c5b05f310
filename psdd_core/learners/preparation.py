"""From a task's rows, which may break the formula or have missing cells, to a Study."""

import numpy as np

from psdd_core.errors import PsddError
from psdd_core.learners.chain import Chain
from psdd_core.learners.recipes import Recipe
from psdd_core.learners.rounds import sample_chain
from psdd_core.learners.shrinkage import shrunk
from psdd_core.learners.study import Study
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.bdd import new_manager
from psdd_core.logic.truth import holds
from psdd_core.rows import MISSING, Floats, Rows
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

CELLS_A_SECOND = 15_000_000
MOST_CELLS = 40_000_000
"""Of a table larger than time or memory allows, a random share of the rows is used."""
PAIRS_A_SECOND = 1_500_000
"""About how many pairs of variables the first guided circuit gets through."""
REDRAWS = 6

new_manager()  # dd loads on first use, which takes longer than a short time limit


def too_wide(task: Task, deadline: Deadline) -> bool:
    """Whether there is no time even to compare every pair of columns."""
    return len(task.formula.variables) ** 2 > PAIRS_A_SECOND * max(deadline.seconds, 0.1)


def prepare(task: Task, deadline: Deadline) -> Study:
    """Missing cells are drawn, again and again, each time from a circuit that fits the last draw."""
    rng, formula = np.random.default_rng(task.seed), task.formula
    borrowed = (task.valid is None or not len(task.valid)) and len(task.train) > 1
    most = max(100, int(min(CELLS_A_SECOND * deadline.seconds, MOST_CELLS)) // len(formula.variables))
    parts = [_at_most(rows, count, rng) for rows, count in zip(task.split(), (most, most // 4), strict=True)]
    parts = [rows[holds(formula.expr, formula.variables, rows)] for rows in parts]

    def study_of(train: Rows, valid: Rows) -> Study:
        if not len(train) and not (borrowed and len(valid)):
            raise PsddError("Every training row breaks the formula, so there is nothing to learn from.")
        both = bool(len(train) and len(valid))
        return Study.of(
            formula, train if len(train) else valid, valid if len(valid) else train, borrowed and both, rng
        )

    def redrawn(chain: Chain, probabilities: Floats) -> Study:
        return study_of(*(chain.complete(probabilities, rows, rng) for rows in parts))

    if all(rows.min(initial=0) > MISSING for rows in parts):
        return study_of(*parts)
    chain = Chain(sample(formula, Settings(marginalize=1, vtree="right-linear")))
    seen = np.stack([(parts[0] == value).sum(axis=0) + 1 for value in (0, 1)], axis=1)
    counts = seen[chain.order[chain.place]] * chain.allowed
    study = redrawn(chain, counts / counts.sum(axis=1, keepdims=True))
    for _ in range(REDRAWS):
        if deadline.spent > deadline.seconds / 5:
            break
        deadline.report("Filling in missing cells")
        chain = sample_chain(study, Recipe.first(len(study.rows), 1), rng)
        study = redrawn(
            chain, shrunk(chain, study, *(chain.moves(t.rows) for t in (study.train, study.valid)))[0]
        )
    return study


def _at_most(rows: Rows, count: int, rng: np.random.Generator) -> Rows:
    return rows if len(rows) <= count else rows[rng.choice(len(rows), count, replace=False)]
