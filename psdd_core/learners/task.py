"""The signature that every learner has: it takes a Task and returns a model."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import holds, nothing_to_learn
from psdd_core.progress import Progress, silent
from psdd_core.rows import MISSING, Cases, Floats, Rows, split_cases

VALID_SHARE = 0.1
"""The share of the training cases that is set aside if no validation rows are given."""


@dataclass(frozen=True)
class Task:
    """Everything that a learner may see. It never includes test rows."""

    formula: Formula
    """The variables and what is known about them. Its expression is ⊤ if nothing is known."""
    train: Rows
    valid: Rows | None = None
    seconds: float | None = None
    """The time limit. None leaves it to the learner's default."""
    seed: int = 0
    progress: Progress = silent
    counts: Floats | None = None
    """How many cases each training row stands for. None means one each."""
    valid_counts: Floats | None = None
    """The same for the validation rows."""

    def __post_init__(self) -> None:
        width = len(self.formula.variables)
        for name, rows in (("training", self.train), ("validation", self.valid)):
            if rows is not None and rows.shape[1:] != (width,):
                raise PsddError(f"The {name} rows need one column for each of the {width} variables.")
        if not self.train.size or not self.cases.total:
            raise PsddError("There are no training rows to learn from.")
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise PsddError(f"The time limit must be a positive number of seconds, but is {self.seconds}.")
        if self.seed < 0:
            raise PsddError(f"The seed cannot be negative, but is {self.seed}.")

    @property
    def cases(self) -> Cases:
        """The training rows with their counts."""
        return Cases(self.train, self.counts)

    @property
    def valid_cases(self) -> Cases | None:
        return None if self.valid is None else Cases(self.valid, self.valid_counts)

    def with_cases(self, train: Cases, valid: Cases | None = None) -> "Task":
        """The same task on other training and validation cases."""
        rows, counts = (None, None) if valid is None else (valid.rows, valid.counts)
        return replace(self, train=train.rows, counts=train.counts, valid=rows, valid_counts=counts)

    def obeying(self) -> "Task":
        """The task without the rows that break the formula, however their missing cells are filled in.

        Rows with a count of 0 are dropped too. So are blank rows, unless there are no others: they say
        nothing, and filling them in adds noise.
        """

        def kept(cases: Cases) -> Cases:
            cases = cases.occurring()
            keep = holds(self.formula.expr, self.formula.variables, cases.rows)
            if (informative := keep & (cases.rows.max(axis=1) > MISSING)).any():
                keep = informative
            return cases if keep.all() else cases.take(keep)

        if not (train := kept(self.cases)).total:
            raise nothing_to_learn(self.formula, "training row")
        valid = self.valid_cases
        return self.with_cases(train, None if valid is None else kept(valid))

    def split_cases(self) -> tuple[Cases, Cases]:
        """Cases to learn from and cases to validate on: as given, or else a seeded split of `cases`.

        Neither part is empty, so a single case serves as both. Rows keep their order.
        """
        cases, valid = self.cases.occurring(), self.valid_cases
        if valid is not None and valid.total:
            return cases, valid.occurring()
        if len(cases.rows) == 1 and cases.total <= 1:
            return cases, cases
        parts = split_cases(len(cases.rows), cases.counts, VALID_SHARE, self.seed)
        train, held = (Cases(cases.rows[which], counts).take(np.argsort(which)) for which, counts in parts)
        return train, held


class Deadline:
    """A task's time limit. The clock starts when the Deadline is made."""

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
        """Report the share of the time that is spent to the task's `progress`, at most ten times a second."""
        if (spent := self.spent) > self._reported + 0.1:
            self._reported = spent
            self._progress(min(spent / self.seconds, 1.0), message)


Learner = Callable[[Task], Model]
