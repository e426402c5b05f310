"""Turn a task's rows, which may break the formula or have missing cells, into rows that can guide."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil, log

import numpy as np

from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.fitting import fit
from psdd_core.learners.guided.circuits import guided_run
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.statistics import DistinctRows, PreparedRows
from psdd_core.learners.task import Deadline, Task
from psdd_core.rows import MISSING, Cases, Rows
from psdd_core.sampling.sampler import compile_circuit

FEW_CELLS, MOST_CELLS = 2_000_000, 40_000_000
"""A table of few cells is always used whole. If time or memory is short for a larger one, it is sampled."""
SMALL_CELLS, DRAWS = 200_000, 4
"""In a table of at most this many cells, each missing cell is drawn this many times."""
MOST_REDRAWS = 6
FEW_ROWS, MANY_ROWS = 2_000, 10_000
"""Missing cells are redrawn in few rows first, and then in more and more rows while time allows."""

Filler = Callable[[Rows, np.random.Generator], Rows]
"""Draws each row's missing cells from some circuit, given the row's other cells."""


def prepare(task: Task, deadline: Deadline) -> PreparedRows:
    """Drop the rows that break the formula, set validation rows aside, and draw the missing cells."""
    rng, task = np.random.default_rng(task.seed), task.obeying()
    most = _most_rows(task.train, deadline.seconds)
    train = task.cases.at_most(most, rng)
    valid = (task.valid_cases or train.take(slice(0))).at_most(most, rng)
    refit = not len(valid.rows)
    if refit and train.total > 1:
        train, valid = task.with_cases(train).split_cases()
    if min(train.rows.min(initial=0), valid.rows.min(initial=0)) > MISSING:
        return PreparedRows.of(task.formula, train, valid, refit, rng)

    # A small table is cheap to learn well, and each of its rows matters more.
    is_small = len(train.rows) <= FEW_ROWS and train.rows.size <= SMALL_CELLS

    def completed(fill: Filler, most_rows: int) -> PreparedRows:
        draws = DRAWS if is_small else 1
        parts = [_with_drawn_cells(each.at_most(most_rows, rng), fill, draws, rng) for each in (train, valid)]
        return PreparedRows.of(task.formula, parts[0], parts[1], refit, rng)

    def learned_from(prepared: PreparedRows, thorough: bool) -> Filler:
        deadline.report("Filling in missing cells")
        until, recipe = time.time() + deadline.left / 2, Recipe.quick(prepared)
        if thorough:
            recipe = replace(recipe.thorough(prepared), width=64)
        return guided_run(replace(prepared, refit=False), recipe, rng, until).drawn

    def is_late(share: float = 0.15) -> bool:
        return deadline.spent > share * deadline.seconds

    # Stochastic EM: the missing cells are first drawn from their columns' frequencies, and then repeatedly
    # from a circuit that was learned from the previous draw.
    first = train.at_most(FEW_ROWS // 2, rng)
    circuit = fit(compile_circuit(task.formula), first.rows, weights=first.counts, out_of_time=is_late)
    fill: Filler = partial(drawn_paths, circuit)
    for remaining in reversed(range(_redraws(first) + is_small)):
        if not is_late():
            fill = learned_from(completed(fill, FEW_ROWS), thorough=is_small and remaining < 2)
    most_rows = MANY_ROWS
    while not is_small and most_rows < len(train.rows) + MANY_ROWS and not is_late(0.3):
        fill = learned_from(completed(fill, most_rows), thorough=False)
        most_rows *= 5
        # If few cells are missing, a further round would hardly change the draws.
        if most_rows >= len(train.rows) and _redraws(first) <= 1:
            break
    return completed(fill, most_rows)


def _with_drawn_cells(cases: Cases, fill: Filler, draws: int, rng: np.random.Generator) -> Cases:
    """Draw each case's missing cells several times. The `draws` share the case's count."""
    cases = Cases(cases.rows, draws * cases.weights).divided(cases.rows.min(axis=1) == MISSING, FEW_ROWS)
    rows = cases.rows.copy()
    incomplete = rows.min(axis=1) == MISSING
    rows[incomplete] = fill(rows[incomplete], rng)
    return Cases(rows, cases.weights / draws)


def _redraws(cases: Cases) -> int:
    """How many redraws leave little trace of the first draw, which ignores all dependence.

    Each redraw shrinks that trace by about the chance that one of two cells is missing.
    """
    most_missing = np.average(cases.rows == MISSING, axis=0, weights=cases.weights).max()
    return min(ceil(log(0.05) / log(np.clip(2 * most_missing, 0.01, 0.99))) - 1, MOST_REDRAWS)


def _most_rows(rows: Rows, seconds: float) -> int:
    """How many rows this machine can sort in a twentieth of the time limit."""
    few, most = (max(100, cells // rows.shape[1]) for cells in (FEW_CELLS, MOST_CELLS))
    if len(rows) <= few or seconds == np.inf:
        return most
    start = time.perf_counter()
    DistinctRows.of(Cases(rows[:few]), np.random.default_rng(0))
    return int(np.clip(few * seconds / 20 / (time.perf_counter() - start), few, most))
