"""The entry points of guided sampling: `learn guided`, its search alone, and a single guided run."""

import time
from dataclasses import replace
from math import inf

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.learners.guided.circuits import guided_run, validated
from psdd_core.learners.guided.guide import LearnedGuide
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.recipes import QUICK_WIDTH, WIDEST, Recipe
from psdd_core.learners.guided.search import Search, is_clear_gain
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, Settings

MOST_VARIABLES = 2_500
"""Without a time limit, a wider table gets the Chow-Liu circuit, since one guided circuit would take long."""


def learn(task: Task, vtree: str = "random") -> Circuit:
    """Learn one PSDD of exactly the task's formula. `vtree` is a shape or nested pairs, as in Settings.

    Without a time limit, the same task always gives the same circuit. With one, the Chow-Liu circuit is
    learned first, and is returned if there is no time to find a better circuit.
    """
    deadline = Deadline(task, inf)
    prepared, chow_liu = prepare(task, deadline), None
    is_too_wide = task.seconds is None and len(prepared.column_of) > MOST_VARIABLES
    if vtree == "random" and (task.seconds or is_too_wide):
        deadline.report("Learning the Chow-Liu circuit")
        before = deadline.spent
        chow_liu = validated(prepared.chow_liu, prepared)
        # A guided circuit takes at least twice as long as the Chow-Liu circuit did.
        if is_too_wide or deadline.left < 2 * (deadline.spent - before):
            return chow_liu.circuit
    settings, until = Settings(seed=task.seed, vtree=vtree), time.time() + deadline.left
    guide, best = Search(task, prepared, deadline, settings).result()
    # The few rows that a small table sets aside would often choose the Chow-Liu circuit by luck.
    standard_errors = 1 if prepared.refit else 0
    if chow_liu and is_clear_gain(chow_liu.scores - best.scores, prepared, standard_errors):
        return chow_liu.circuit
    return guide.weighted(best.guided if guide is best.guide else guide.sample(settings, until), until)


def learn_guide(task: Task) -> LearnedGuide:
    """Do only the search of `learn`, which gives this guide's circuit for `Settings(seed=task.seed)`."""
    deadline, settings = Deadline(task, inf), Settings(seed=task.seed)
    guide, _ = Search(task, prepare(task, deadline), deadline, settings).result()
    if guide.regression is None:
        # The regression depends on the leaves' final order, which the narrowest circuit shows soonest.
        narrow = replace(guide, recipe=replace(guide.recipe, width=1))
        guide = replace(guide, regression=narrow.sample(settings).regression)
    return guide


def sample_guided(formula: Formula, settings: Settings, rows: Rows, counts: Floats | None = None) -> Run:
    """Run the sampler once, with the rows making its choices, and without any search.

    The circuit keeps to the settings' budget and is not fitted yet. The run's steps carry their evidence.
    """
    task = Task(formula, rows, seed=settings.seed, counts=counts)
    prepared = prepare(task, Deadline(task, inf))
    elements = settings.max_elements or DEFAULT_ELEMENTS
    width = min(max(elements // len(formula.variables), QUICK_WIDTH), WIDEST)
    recipe = replace(Recipe.quick(prepared).thorough(prepared), width=width, price=1.0, all_rows=True)
    return guided_run(prepared, recipe, np.random.default_rng(settings.seed), settings=settings).run
