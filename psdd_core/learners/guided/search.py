"""The search for a recipe: sample guided circuits, and compare them on the validation rows."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from psdd_core.learners.guided.circuits import GuidedRun
from psdd_core.learners.guided.guide import LearnedGuide
from psdd_core.learners.guided.recipes import OTHER_ORDERS, Recipe, changes
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.task import Deadline, Task
from psdd_core.rows import Floats
from psdd_core.sampling.settings import Settings

ORDER_WORK = 40_000
"""Without a time limit, this much work may go into comparing orders. Sampling one element is one unit."""
WORK_PER_VARIABLE, WORK_PER_CELL = 40, 1 / 500
"""The work that a circuit takes besides its elements, for each variable and each training cell."""
WIDE = 400
"""A table with more variables always gets a second order, since its circuit can remember very little. Its
thorough circuit is also checked against its quick one."""
PATIENCE = 24
"""With a time limit, the search stops early after this many trials in a row that bring no gain."""
SMALLEST_ERROR = 2.0
"""This many nats are added to a gain's standard error, which few validation rows would underestimate."""


class Trial(NamedTuple):
    """One circuit of a search."""

    guide: LearnedGuide
    guided: GuidedRun
    scores: Floats
    """The log-likelihood of each distinct validation row."""
    seconds: float


class Search:
    """Hill climbing over recipes. Each trial makes one change to the best recipe so far."""

    def __init__(self, task: Task, prepared: PreparedRows, deadline: Deadline, settings: Settings) -> None:
        self._task, self._prepared, self._deadline, self._settings = task, prepared, deadline, settings
        self._trials = 0

    def result(self) -> tuple[LearnedGuide, Trial]:
        """The guide of the final circuit, and the best trial.

        Quick circuits choose the order of the leaves. The final circuit is a thorough one in that order,
        which all the rows guide. Other thorough recipes are tried only if the task has a time limit.
        """
        prepared = self._prepared
        best = quick = self._best_order()
        if self._deadline.left < 3 * quick.seconds:
            return quick.guide, quick
        recipe, draw = quick.guide.recipe.thorough(prepared), quick.guide.draw
        if self._task.seconds:
            best = self._better(self._climb(self._try(recipe, draw)), quick, standard_errors=2)
            recipe, draw = best.guide.recipe, best.guide.draw
            if not prepared.refit or self._deadline.left < 2 * best.seconds:
                return best.guide, best
        elif len(prepared.column_of) > WIDE:
            # With so many slopes, the logistic regression may fit more noise than the quick circuit does.
            best = self._better(self._try(recipe, draw), quick, standard_errors=2)
            return best.guide, best
        return LearnedGuide(prepared, replace(recipe, all_rows=True), self._task.seed, draw), best

    def _best_order(self) -> Trial:
        """Sample a quick circuit for each kind of order, as far as the time or the work allows."""
        best = self._try(replace(Recipe.quick(self._prepared), categories_first=True), draw=0)
        rows = self._prepared.train.rows
        work = best.guided.run.circuit.size + WORK_PER_VARIABLE * rows.shape[1] + WORK_PER_CELL * rows.size
        affordable = max(ORDER_WORK // work, 2 if rows.shape[1] > WIDE else 1)
        for change in OTHER_ORDERS:
            if self._deadline.left > 5 * best.seconds and (self._task.seconds or self._trials < affordable):
                best = self._better(best, self._try(change(best.guide.recipe), self._trials))
        return best

    def _climb(self, best: Trial) -> Trial:
        """Try changes in turn, and leave enough time for the final circuit and its calibration."""
        options, turn, failures = changes(best.guide.recipe, self._prepared), 0, 0
        while failures < PATIENCE and self._deadline.left > 3 * best.seconds:
            old = best.guide.recipe
            new = options[turn % len(options)](old)
            # A new setting is first tried on the best circuit's own order, so that luck does not hide it.
            same_order = new != old and new.order == old.order and failures < len(options)
            trial = self._try(new, best.guide.draw if same_order else self._trials)
            best = self._better(best, trial)
            failures = 0 if best is trial else failures + 1
            # A change that helped is made again, unless it only switches between two amounts of blur.
            if not (best is trial and same_order and new.blur == old.blur):
                turn += 1
        return best

    def _try(self, recipe: Recipe, draw: int) -> Trial:
        deadline, start = self._deadline, time.time()
        if self._task.seconds:
            done = min(deadline.spent / deadline.seconds, 1)
        else:  # The final circuit takes about as long as all the quick ones.
            done = self._trials / (2 * len(OTHER_ORDERS) + 2)
        self._task.progress(done, f"Sampling circuit {self._trials + 1}")
        guide = LearnedGuide(self._prepared, recipe, self._task.seed, draw)
        guided = guide.sample(self._settings, start + deadline.left)
        scores = guided.validated().scores
        self._trials += 1
        return Trial(replace(guide, regression=guided.regression), guided, scores, time.time() - start)

    def _better(self, best: Trial, trial: Trial, standard_errors: float = 0.5) -> Trial:
        """The `trial` if it clearly beats `best` on the validation rows, and otherwise `best`."""
        return trial if is_clear_gain(trial.scores - best.scores, self._prepared, standard_errors) else best


def is_clear_gain(gains: Floats, prepared: PreparedRows, standard_errors: float) -> bool:
    """Whether the total of the validation rows' `gains` is more than so many standard errors above 0."""
    counts = prepared.valid.counts
    return bool(gains @ counts > standard_errors * (SMALLEST_ERROR + np.sqrt(gains**2 @ counts)))
