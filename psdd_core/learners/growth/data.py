"""The rows that choose the structure during growth, and the final fit to all of a task's rows."""

import numpy as np

from psdd_core import limits
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.fitting import fit
from psdd_core.learners.chow_liu import ColumnInformation, PairInformation, column_information, pair_counts
from psdd_core.learners.coding import ColumnCoding
from psdd_core.learners.growth.starts import chow_liu_circuit
from psdd_core.learners.task import Deadline, Task
from psdd_core.rows import MISSING, Cases, Floats, Indices, row_or_case
from psdd_core.vtrees.spanning import PairWeights

SECONDS = 60
MAX_TRAIN, MAX_VALID = 50_000, 10_000
"""With more training or validation rows than these, a sample of the rows chooses the structure."""


class GrowthRows:
    """A task's rows, prepared for growth.

    The cases in `train` and `valid` satisfy the formula and have no missing cells, so each row has a single
    path through the circuit.
    """

    def __init__(self, task: Task) -> None:
        self.formula = task.formula
        self.deadline = Deadline(task, SECONDS)
        task = task.obeying()
        self._all, (train, valid) = task.cases, task.split_cases()
        rng = np.random.default_rng(task.seed)
        self.train, self.valid = train.at_most(MAX_TRAIN, rng), valid.at_most(MAX_VALID, rng)
        self.price = (task.cases.surplus - 1) * self.valid.total / task.cases.total
        """The gain in validation log-likelihood that each added element must bring. It is usually 0."""
        rules = set(self.formula.constraints)
        whole = [each for each in self.formula.columns if len(each.variables) < 2 or each.rule in rules]
        self.coding = ColumnCoding.of(self.formula.variables, whole)
        """The columns. One that has several values counts as one variable in the tree and in the vtree."""
        self.information: Floats | None = None
        """The mutual information of every two columns, or None if the table is too wide to hold that."""
        if task.train.shape[1] <= limits.PAIRED_VARIABLES:
            counts = pair_counts(self.coding.whole(self.train.rows), self.train.counts)
            self.information = column_information(counts, self.coding, 1)
        if min(self.train.rows.min(), self.valid.rows.min()) == MISSING:
            # Missing cells are drawn at random: their most probable values would create false dependencies.
            tree = self._fitted(self.chow_liu_circuit()[1], self.train, share=0.25)
            self.train, self.valid = _completed(self.train, tree, rng), _completed(self.valid, tree, rng)

    def chow_liu_circuit(self) -> tuple[Indices | None, Circuit]:
        coding = self.coding
        information: PairWeights | None = self.information
        if information is None:
            pairs = PairInformation(coding.whole(self.train.rows), self.train.counts)
            information = pairs if coding.is_binary else ColumnInformation(pairs, coding)
        return chow_liu_circuit(self.formula, information, coding.scopes)

    @property
    def unit(self) -> str:
        """What messages call one observation: a "case" if the table has counts, and otherwise a "row"."""
        return row_or_case(self._all.counts)

    @property
    def may_grow(self) -> bool:
        """Whether there is time for another operation. The last fifth of the time is kept for fitting."""
        return self.deadline.left > self.deadline.seconds / 5

    def fit(self, circuit: Circuit) -> Circuit:
        """Fit the weights to all the task's training rows, with their missing cells.

        If time runs out first, the weights are those fitted to `train`.
        """
        return self._fitted(fit(circuit, self.train.rows, weights=self.train.counts), self._all, share=0.95)

    def _fitted(self, circuit: Circuit, cases: Cases, share: float) -> Circuit:
        """Fit the circuit to the cases. EM on missing cells stops once `share` of the time limit is spent."""
        deadline = self.deadline
        return fit(
            circuit,
            cases.rows,
            weights=cases.counts,
            progress=lambda _, message: deadline.report(message),
            out_of_time=lambda: deadline.spent > share * deadline.seconds,
        )


def _completed(cases: Cases, circuit: Circuit, rng: np.random.Generator) -> Cases:
    """The cases with their missing cells drawn from the circuit."""
    cases = cases.divided(cases.rows.min(axis=1) == MISSING)
    rows, incomplete = cases.rows.copy(), cases.rows.min(axis=1) == MISSING
    if incomplete.any():
        rows[incomplete] = drawn_paths(circuit, rows[incomplete], rng)
    return Cases(rows, cases.counts)
