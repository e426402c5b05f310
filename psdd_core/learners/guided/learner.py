"""`learn guided`: sample guided circuits under several recipes, and keep the best on the validation rows."""

import time
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.learners.guided.circuits import GuidedRun, guided_run, validated
from psdd_core.learners.guided.guide import LearnedGuide
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.recipes import ORDER_CHANGES, QUICK_WIDTH, WIDEST, Recipe, changes
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, Settings

QUICK_WORK = 40_000
"""Without a time limit, quick circuits are tried in further orders while their work stays below this. The
unit is the time that sampling one element takes."""
WIDE = 400
MOST_VARIABLES = 2_500
"""Without a time limit, a wider table gets the Chow-Liu circuit, since one guided circuit would take long."""
PATIENCE = 24
"""With a time limit, a search stops early after this many trials in a row that bring no gain."""


def learn(task: Task, vtree: str = "random") -> Circuit:
    """Learn one PSDD of exactly the task's formula. `vtree` is a shape or nested pairs, as in Settings.

    Without a time limit, the same task always gives the same circuit. With one, the Chow-Liu circuit is
    learned first, and is returned if there is no time to find a better circuit.
    """
    deadline = Deadline(task, inf)
    prepared, tree = prepare(task, deadline), None
    is_too_wide = task.seconds is None and len(prepared.column_of) > MOST_VARIABLES
    if vtree == "random" and (task.seconds or is_too_wide):
        deadline.report("Learning the Chow-Liu circuit")
        before = deadline.spent
        tree = validated(prepared.chow_liu, prepared)
        # A guided circuit takes at least twice as long.
        if is_too_wide or deadline.left < 2 * (deadline.spent - before):
            return tree.circuit
    settings, until = Settings(seed=task.seed, vtree=vtree), time.time() + deadline.left
    guide, best = _Search(task, prepared, deadline, settings).result()
    # The few rows that a small table sets aside would often choose the tree by luck.
    if tree and _is_gain(tree.scores - best.scores, prepared, errors=1 if prepared.refit else 0):
        return tree.circuit
    return guide.weighted(best.guided if guide is best.guide else guide.sample(settings, until), until)


def learn_guide(task: Task) -> LearnedGuide:
    """Only the search. `learn(task)` is `learn_guide(task).circuit(Settings(seed=task.seed))`."""
    deadline, settings = Deadline(task, inf), Settings(seed=task.seed)
    guide, _ = _Search(task, prepare(task, deadline), deadline, settings).result()
    if guide.regression is None:
        # The narrowest circuit shows the leaves' order, and so gives the regression to keep.
        narrow = replace(guide, recipe=replace(guide.recipe, width=1))
        guide = replace(guide, regression=narrow.sample(settings).regression)
    return guide


def sample_guided(formula: Formula, settings: Settings, rows: Rows, counts: Floats | None = None) -> Run:
    """Only the search. `learn` gives this guide's circuit for `Settings(seed=task.seed)`."""
    task = Task(formula, rows, seed=settings.seed, counts=counts)
    prepared = prepare(task, Deadline(task, inf))
    elements = settings.max_elements or DEFAULT_ELEMENTS
    width = min(max(elements // len(formula.variables), QUICK_WIDTH), WIDEST)
    recipe = replace(Recipe.quick(prepared).thorough(prepared), width=width, price=1.0, all_rows=True)
    rng = np.random.default_rng(settings.seed)
    return guided_run(prepared, recipe, rng, settings=settings).run


class _Trial(NamedTuple):
    """One circuit of a search."""

    guide: LearnedGuide
    guided: GuidedRun
    scores: Floats
    """The log-likelihood of each distinct validation row."""
    seconds: float


class _Search:
    """Hill climbing over recipes. Each trial makes one change to the best recipe so far."""

    def __init__(self, task: Task, prepared: PreparedRows, deadline: Deadline, settings: Settings) -> None:
        self._task, self._prepared, self._deadline, self._settings = task, prepared, deadline, settings
        self._trials = 0

    def result(self) -> tuple[LearnedGuide, _Trial]:
        """The guide of the final circuit, and the best trial.

        Quick circuits choose the order of the leaves. The final circuit is a thorough one in that order,
        which all the rows guide. Only with a time limit are other thorough recipes tried first.
        """
        prepared, is_timed = self._prepared, self._task.seconds is not None
        quick = self._try(replace(Recipe.quick(prepared), categories_first=True), draw=0)
        rows = prepared.train.rows
        work = quick.guided.run.circuit.size + 40 * rows.shape[1] + rows.size / 500
        for change in ORDER_CHANGES[:-1]:
            # A wide table always gets a second order, since its circuit can remember little.
            has_work_left = (self._trials == 1 and rows.shape[1] > WIDE) or (
                self._trials + 1
            ) * work < QUICK_WORK
            if self._has_time(5 * quick.seconds) if is_timed else has_work_left:
                quick = self._better(quick, self._try(change(quick.guide.recipe), self._trials))
        if not self._has_time(3 * quick.seconds):
            return quick.guide, quick
        best, guide = quick, LearnedGuide(prepared, quick.guide.recipe.thorough(prepared), quick.guide.seed)
        if is_timed:
            best = self._better(self._climb(self._try(guide.recipe, guide.seed[1])), quick, errors=2)
            guide = best.guide
            if not (prepared.refit and self._has_time(2 * best.seconds)):
                return guide, best
        return LearnedGuide(prepared, replace(guide.recipe, all_rows=True), guide.seed), best

    def _climb(self, best: _Trial) -> _Trial:
        options, turn, failures = changes(best.guide.recipe, self._prepared), 0, 0
        # Time is kept for the final circuit and its calibration.
        while failures < PATIENCE and self._has_time(3 * best.seconds):
            old = best.guide.recipe
            new = options[turn % len(options)](old)
            # A new setting is first tried on the best circuit's own order, so that luck does not hide it.
            same_order = new != old and new.order == old.order and failures < len(options)
            trial = self._try(new, best.guide.seed[1] if same_order else self._trials)
            best = self._better(best, trial)
            failures = 0 if best is trial else failures + 1
            # A change that helped is made again, unless it only switches the blur on or off.
            if not (best is trial and same_order and new.blur == old.blur):
                turn += 1
        return best

    def _try(self, recipe: Recipe, draw: int) -> _Trial:
        deadline, prepared, start = self._deadline, self._prepared, time.time()
        done = deadline.spent / deadline.seconds if self._task.seconds else self._trials / 10
        self._task.progress(min(done, 1), f"Sampling circuit {self._trials + 1}")
        guide = LearnedGuide(prepared, recipe, (self._task.seed, draw))
        guided = guide.sample(self._settings, start + deadline.left)
        scores = guided.validated().scores
        self._trials += 1
        return _Trial(replace(guide, regression=guided.regression), guided, scores, time.time() - start)

    def _has_time(self, seconds: float) -> bool:
        return self._deadline.left > seconds

    def _better(self, best: _Trial, trial: _Trial, errors: float = 0.5) -> _Trial:
        return trial if _is_gain(trial.scores - best.scores, self._prepared, errors) else best


def _is_gain(gains: Floats, prepared: PreparedRows, errors: float) -> bool:
    """Whether the validation rows' total gain is above some of its standard `errors`, and so hardly luck."""
    counts = prepared.valid.counts
    return bool(gains @ counts > errors * (2 + np.sqrt(gains**2 @ counts)))
