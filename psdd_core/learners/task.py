"""The one signature of every learner: a Task in, a model out."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import holds, nothing_to_learn
from psdd_core.rows import MISSING, Progress, Rows, silent, split

VALID_SHARE = 0.1
"""The share of the training rows that is set aside where no validation rows are given."""


@dataclass(frozen=True)
class Task:
    """All that a learner may see. Test rows are no part of it."""

    formula: Formula
    """Names the columns. Its expression is ⊤ where nothing is known."""
    train: Rows
    valid: Rows | None = None
    seconds: float | None = None
    """The time limit; None is the learner's own default."""
    seed: int = 0
    progress: Progress = silent

    def __post_init__(self) -> None:
        width = len(self.formula.variables)
        for name, rows in (("training", self.train), ("validation", self.valid)):
            if rows is not None and rows.shape[1:] != (width,):
                raise PsddError(f"The {name} rows need one column for each of the {width} variables.")
        if not self.train.size:
            raise PsddError("There are no training rows to learn from.")
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise PsddError(f"The time limit must be a positive number of seconds, but is {self.seconds}.")
        if self.seed < 0:
            raise PsddError(f"The seed cannot be negative, but is {self.seed}.")

    def lawful(self) -> "Task":
        """Without the rows that break the formula, however their missing cells are filled in.

        Blank rows go too, unless there are no others: they say nothing, and filling them in adds noise.
        """

        def kept(rows: Rows) -> Rows:
            keep = holds(self.formula.expr, self.formula.variables, rows)
            if (telling := keep & (rows.max(axis=1) > MISSING)).any():
                keep = telling
            return rows if keep.all() else rows[keep]

        if not len(train := kept(self.train)):
            raise nothing_to_learn(self.formula, "training row")
        return replace(self, train=train, valid=None if self.valid is None else kept(self.valid))

    def split(self) -> tuple[Rows, Rows]:
        """Rows to learn from and rows to validate on: as given, or else a seeded split of `train`.

        Neither is empty, so a single row serves as both.
        """
        if self.valid is not None and len(self.valid):
            return self.train, self.valid
        if len(self.train) == 1:
            return self.train, self.train
        kept, held = split(np.arange(len(self.train)), VALID_SHARE, self.seed)
        return self.train[np.sort(kept)], self.train[np.sort(held)]


def at_most(rows: Rows, limit: int, rng: np.random.Generator) -> Rows:
    """All the rows, or a random sample of `limit`."""
    return rows if len(rows) <= limit else rows[rng.choice(len(rows), limit, replace=False)]


class Deadline:
    """A task's time limit, running from now."""

    def __init__(self, task: Task, default: float) -> None:
        self.seconds = task.seconds or default
        self._progress = task.progress
        self._start = time.perf_counter()
        self._reported = -math.inf

    @property
    def spent(self) -> float:
        return time.perf_counter() - self._start

    @property
    def left(self) -> float:
        return self.seconds - self.spent

    def report(self, message: str) -> None:
        """Tell the task's Progress the share of time spent, ten times a second at most."""
        if (spent := self.spent) > self._reported + 0.1:
            self._reported = spent
            self._progress(min(spent / self.seconds, 1.0), message)


Learner = Callable[[Task], Model]
