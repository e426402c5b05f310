"""Guided sampling: the slides' sampler, with the rows that reach each node making its choices."""

import time
from dataclasses import replace
from itertools import count

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.learners.guided.circuits import Validated, guided_circuit, validated
from psdd_core.learners.guided.guidance import RowGuide
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.recipes import FIRST_WIDTH, WIDEST, Recipe, changes
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, Settings

SECONDS = 5.0
PATIENCE = 36
"""It stops early after this many circuits in a row that are no better."""


def sample_guided(formula: Formula, settings: Settings, rows: Rows) -> Run:
    """One guided run, with uniform weights like any other. Its steps carry their evidence.

    Rows that break the formula are left out, and missing cells are drawn.
    """
    task = Task(formula, rows, rows[:1000], seed=settings.seed)
    prepared = prepare(task, Deadline(task, np.inf))
    width = (settings.max_elements or DEFAULT_ELEMENTS) // len(formula.variables)
    recipe = replace(Recipe.first(prepared), width=min(max(width, FIRST_WIDTH), WIDEST))
    guide = RowGuide.of(prepared, recipe, np.random.default_rng(settings.seed))
    return sample(formula, settings, guide=guide)


def learn(task: Task) -> Circuit:
    """Of the Chow-Liu circuit and the guided ones sampled in the time, the best on the validation rows."""
    deadline = Deadline(task, SECONDS)
    prepared = prepare(task, deadline)
    deadline.report("Learning the Chow-Liu circuit")
    before = deadline.spent
    tree, counts = validated(prepared.chow_liu, prepared), prepared.valid.counts
    if deadline.left < 2 * (deadline.spent - before):  # the least that a guided circuit takes
        return tree.circuit
    best = _search(prepared, task.seed, deadline)
    lead = tree.valid - best.valid
    # The few rows that a small table sets aside would often choose the tree by luck.
    wins = _better(lead, counts, errors=1) if prepared.refit else lead @ counts > 0
    return tree.circuit if wins else best.circuit


def _search(prepared: PreparedRows, seed: int, deadline: Deadline) -> Validated:
    """Each circuit has one change to the best recipe so far. A better width or price is pushed further."""
    until = time.time() + deadline.left

    def timed(recipe: Recipe, draw: int) -> tuple[Validated, float]:
        start, rng = time.time(), np.random.default_rng((seed, draw))
        return guided_circuit(prepared, recipe, rng, until), time.time() - start

    best, seconds = timed(recipe := Recipe.first(prepared), best_draw := 0)
    options, turn, failures = changes(recipe), 0, 0
    for number in count(1):
        if failures == PATIENCE or deadline.left < 1.3 * seconds:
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
    return best


def _better(gains: Floats, counts: Floats, errors: float = 0.5) -> bool:
    """Whether a total gain is over 1 plus some of its standard `errors`, so that luck seldom decides."""
    return bool(gains @ counts > 1 + errors * np.sqrt(gains**2 @ counts))
