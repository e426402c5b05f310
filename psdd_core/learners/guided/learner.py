"""Guided sampling: the slides' sampler, with the rows that reach each node making its choices."""

import time
from dataclasses import replace
from itertools import count

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.guided.preparation import prepare, too_wide
from psdd_core.learners.guided.recipes import CIRCUIT_CHANGES, FIRST_WIDTH, WIDEST, Recipe
from psdd_core.learners.guided.rounds import Round, guided_round, tree_round
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import compile_circuit, sample
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, Settings

SECONDS = 5.0
PATIENCE = 4 * len(CIRCUIT_CHANGES)
"""It stops early after this many circuits in a row that are no better."""


def sample_guided(formula: Formula, settings: Settings, rows: Rows) -> Run:
    """One guided run, with uniform weights like any other. Its steps carry their evidence.

    Rows that break the formula are left out, and missing cells are drawn.
    """
    task = Task(formula, rows, rows[:1000], seed=settings.seed)
    prepared = prepare(task, Deadline(task, np.inf))
    width = (settings.max_elements or DEFAULT_ELEMENTS) // len(formula.variables)
    recipe = replace(Recipe.first(len(prepared.rows), 1), width=min(max(width, FIRST_WIDTH), WIDEST))
    return sample(formula, settings, guide=prepared.guide(recipe, np.random.default_rng(settings.seed)))


def learn(task: Task) -> Circuit:
    """The guided circuit that suits the validation rows best, of those sampled in the time.

    On a wide table it has to beat the Chow-Liu circuit.
    """
    deadline = Deadline(task, SECONDS)
    if too_wide(task):
        return fit(compile_circuit(task.formula), task.train)
    prepared = prepare(task, deadline)
    width = prepared.width(deadline.left) if prepared.wide else FIRST_WIDTH
    first = replace(Recipe.first(len(prepared.rows), 1), width=width)
    rivals = [tree_round(prepared, first, (task.seed, 0))] if prepared.wide else []
    if not rivals or deadline.left > prepared.seconds:
        rivals.append(_search(prepared, first, task.seed, deadline))
    return max(rivals, key=lambda made: made.valid @ prepared.valid.counts).mixture.members[0]


def _search(prepared: PreparedRows, first: Recipe, seed: int, deadline: Deadline) -> Round:
    """Each circuit has one change to the settings of the best so far. A change that helps is made again."""
    until = time.time() + deadline.left
    best = guided_round(prepared, first, (seed, 0), until)
    turn = failures = 0
    for number in count(1):
        recipe = CIRCUIT_CHANGES[turn % len(CIRCUIT_CHANGES)](best.recipe)
        if failures == PATIENCE or deadline.left < 1.3 * best.seconds:
            break
        deadline.report(f"Sampling circuit {number + 1}")
        trial = guided_round(prepared, recipe, (seed, number), until)
        improved = _better(trial.valid - best.valid, prepared.valid.counts)
        turn += not improved or recipe.order != best.recipe.order or recipe == best.recipe
        best, failures = (trial, 0) if improved else (best, failures + 1)
    return best


def _better(gains: Floats, counts: Floats) -> bool:
    """Whether a total gain is over 1 plus half its standard error, so that luck seldom decides."""
    return bool(gains @ counts > 1 + np.sqrt(gains**2 @ counts) / 2)
