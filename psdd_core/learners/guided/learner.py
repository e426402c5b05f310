"""Guided sampling: the slides' sampler, with the rows that reach each node making its choices."""

import time
from dataclasses import replace
from itertools import count

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.learners.guided.circuits import Validated, guided_circuit
from psdd_core.learners.guided.guidance import RowGuide
from psdd_core.learners.guided.guide import LearnedGuide
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.recipes import FIRST_WIDTH, WIDEST, Recipe, changes
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, Settings

WORK = 150_000
"""How much a search without a time limit may do, in elements sampled."""
PATIENCE = 36
"""It stops early after this many circuits in a row that are no better."""


def sample_guided(formula: Formula, settings: Settings, rows: Rows, counts: Floats | None = None) -> Run:
    """One guided run, with uniform weights like any other. Its steps carry their evidence.

    Rows that break the formula are left out, and missing cells are drawn.
    """
    task = Task(formula, rows, rows[:1000], seed=settings.seed, counts=counts)
    prepared = prepare(task, Deadline(task, np.inf))
    width = (settings.max_elements or DEFAULT_ELEMENTS) // len(formula.variables)
    recipe = replace(Recipe.first(prepared), width=min(max(width, FIRST_WIDTH), WIDEST))
    guide = RowGuide.of(prepared, recipe, np.random.default_rng(settings.seed))
    return sample(formula, settings, guide=guide)


def learn(task: Task, vtree: str = "random") -> Circuit:
    """The guided circuit that suits the validation rows best."""
    return learn_guide(task).circuit(Settings(seed=task.seed, vtree=vtree))


def learn_guide(task: Task) -> LearnedGuide:
    """Search for the best recipe. Without a time limit, the result depends only on the task."""
    deadline = Deadline(task, np.inf)
    prepared = prepare(task, deadline)
    until = time.time() + deadline.left
    work = 0.0

    def timed(recipe: Recipe, draw: int) -> tuple[Validated, float]:
        nonlocal work
        start, rng = time.time(), np.random.default_rng((task.seed, draw))
        made = guided_circuit(prepared, recipe, rng, until, task.seed)
        work += made.circuit.size + len(prepared.column_of) * (20 + len(prepared.train.rows) / 500)
        return made, time.time() - start

    best, seconds = timed(recipe := Recipe.first(prepared), best_draw := 0)
    options, turn, failures = changes(recipe), 0, 0
    most_work = np.inf if task.seconds else min(WORK, 12 * work)
    for number in count(1):
        if failures == PATIENCE or deadline.left < 2.3 * seconds or work > most_work:
            break
        deadline.report(f"Sampling circuit {number + 1}")
        changed = options[turn % len(options)](recipe)
        # A new width or price is first tried on the best circuit's own order, so that luck does not hide it.
        resized = (changed.width, changed.price) != (recipe.width, recipe.price)
        trial, trial_seconds = timed(
            changed, draw := best_draw if resized and failures < len(options) else number
        )
        improved = _better(trial.valid - best.valid, prepared.valid.counts)
        turn, failures = turn + (not (improved and resized)), 0 if improved else failures + 1
        if improved:
            best, recipe, best_draw, seconds = trial, changed, draw, trial_seconds
    return LearnedGuide(prepared, recipe, (task.seed, best_draw))


def _better(gains: Floats, counts: Floats, errors: float = 0.5) -> bool:
    """Whether a total gain is over 1 plus some of its standard `errors`, so that luck seldom decides."""
    return bool(gains @ counts > 1 + errors * np.sqrt(gains**2 @ counts))
