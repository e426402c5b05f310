"""The rows that steer growth, and the fitting of the result to all of a task's rows."""

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.fitting import fit
from psdd_core.learners.chow_liu import PairInformation, mutual_information, pair_counts
from psdd_core.learners.growth.starts import chow_liu_circuit
from psdd_core.learners.task import Deadline, Task, at_most
from psdd_core.rows import MISSING, Indices, Rows

SECONDS = 60
MAX_TRAIN, MAX_VALID = 50_000, 10_000
"""Beyond these, a sample of the rows chooses the structure."""


class GrowthRows:
    """`train` and `valid` satisfy the formula and have no missing cells, so each row has a single path."""

    def __init__(self, task: Task) -> None:
        self.formula = task.formula
        self.deadline = Deadline(task, SECONDS)
        task = task.lawful()
        self._all, (train, valid) = task.train, task.split()
        rng = np.random.default_rng(task.seed)
        self.train, self.valid = at_most(train, MAX_TRAIN, rng), at_most(valid, MAX_VALID, rng)
        wide = self.train.shape[1] > limits.PAIRED_VARIABLES
        self.information = None if wide else mutual_information(pair_counts(self.train), 1)
        """Between every two variables, unless the table is too wide to hold that."""
        if min(self.train.min(), self.valid.min()) == MISSING:
            # Drawn, since the most probable values would show dependencies that are not there.
            tree = self._fitted(self.chow_liu_circuit()[1], self.train, share=0.25)
            self.train, self.valid = drawn_paths(tree, self.train, rng), drawn_paths(tree, self.valid, rng)

    def chow_liu_circuit(self) -> tuple[Indices, Circuit]:
        pairs = PairInformation(self.train) if self.information is None else self.information
        return chow_liu_circuit(self.formula, pairs)

    @property
    def may_grow(self) -> bool:
        """The last fifth of the time is for fitting."""
        return self.deadline.left > self.deadline.seconds / 5

    def fit(self, circuit: Circuit) -> Circuit:
        """Weights from all the task's training rows as they were given, or from `train` if time runs out."""
        return self._fitted(fit(circuit, self.train), self._all, share=0.95)

    def _fitted(self, circuit: Circuit, rows: Rows, share: float) -> Circuit:
        """EM on missing cells ends once `share` of the time is spent."""
        deadline = self.deadline
        return fit(
            circuit,
            rows,
            progress=lambda _, message: deadline.report(message),
            out_of_time=lambda: deadline.spent > share * deadline.seconds,
        )
