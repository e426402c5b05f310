"""From a task's rows, which may break the formula or have missing cells, to rows that can guide."""

import time
from dataclasses import replace

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.fitting import fit
from psdd_core.learners.guided.circuits import guided_circuit
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.statistics import DistinctRows, PreparedRows
from psdd_core.learners.task import Deadline, Task, at_most
from psdd_core.rows import MISSING, Rows
from psdd_core.sampling.sampler import compile_circuit

FEW_CELLS, MOST_CELLS = 2_000_000, 40_000_000
"""A table of few cells is always used whole. Of one larger than time or memory allows, a random share is."""
REDRAWS = 6
FEW_ROWS, MANY_ROWS = 2_000, 10_000
"""Missing cells are redrawn in few rows first, and then in ever more while time allows. Fewer rows drawn
well beat many drawn badly."""


def prepare(task: Task, deadline: Deadline) -> PreparedRows:
    """Rows that break the formula are left out."""
    rng, formula, task = np.random.default_rng(task.seed), task.formula, task.lawful()
    most = _most_rows(task.train, deadline.seconds)
    train = at_most(task.train, most, rng)
    valid = train[:0] if task.valid is None else at_most(task.valid, most, rng)
    refit = not len(valid)
    if refit and len(train) > 1:
        train, valid = replace(task, train=train, valid=None).split()

    if min(train.min(initial=0), valid.min(initial=0)) > MISSING:
        return PreparedRows.of(formula, train, valid, refit, rng)

    def completed(circuit: Circuit, count: int) -> PreparedRows:
        parts = [at_most(rows, count, rng).copy() for rows in (train, valid)]
        for rows in parts:
            gaps = rows.min(axis=1) == MISSING
            rows[gaps] = drawn_paths(circuit, rows[gaps], rng)
        return PreparedRows.of(formula, parts[0], parts[1], refit, rng)

    def refitted(prepared: PreparedRows) -> Circuit:
        deadline.report("Filling in missing cells")
        until = time.time() + deadline.left / 2
        return guided_circuit(replace(prepared, refit=False), Recipe.first(prepared), rng, until).circuit

    def late(share: float = 0.15) -> bool:
        return deadline.spent > share * deadline.seconds

    # Stochastic EM: missing cells are drawn from the columns' frequencies, then from a fit to the last draw.
    circuit = fit(compile_circuit(formula), at_most(train, FEW_ROWS // 2, rng), out_of_time=late)
    for _ in range(REDRAWS):
        if not late():
            circuit = refitted(completed(circuit, FEW_ROWS))
    prepared = completed(circuit, count := MANY_ROWS)
    while count < len(train) + MANY_ROWS and not late(0.3):
        prepared = completed(refitted(prepared), count := 4 * count)
    return prepared


def _most_rows(rows: Rows, seconds: float) -> int:
    """As many as this machine can sort in a twentieth of the time."""
    few, most = (max(100, cells // rows.shape[1]) for cells in (FEW_CELLS, MOST_CELLS))
    if len(rows) <= few:
        return few
    start = time.perf_counter()
    DistinctRows.of(rows[:few], np.random.default_rng(0))
    return int(np.clip(few * seconds / 20 / (time.perf_counter() - start), few, most))
