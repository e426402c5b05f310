"""Predicts one column of a table from each row's other cells."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.worlds import ColumnValue, plain_values, positions, value_cells
from psdd_core.logic.expression import literal
from psdd_core.logic.names import counted, listed, match_names, nearest
from psdd_core.logic.printing.notation import text
from psdd_core.logic.rules import NewValues
from psdd_core.queries.calibration import CalibrationGroup, calibration
from psdd_core.rows import Bools, Floats, Indices, Rows
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.tally import UNSEEN, Tally
from psdd_core.tables.writing import spellings


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """One column's distribution in each row, given the row's other cells."""

    dataset: Dataset
    column: Column
    probabilities: Floats
    """A probability for each row and value. NaN where the model rules out the row's other cells."""
    truth: Rows
    """For each row, the index of its own value in the column, or a negative number if it has none."""
    broken: Bools
    """The rows that break the formula as they stand."""

    @property
    def values(self) -> tuple[str, ...]:
        return self.column.values

    @property
    def rows(self) -> int:
        return len(self.truth)

    @cached_property
    def places(self) -> Indices:
        """For each row, the index of its likeliest value, or -1 if there is no prediction."""
        return np.where(np.isnan(self.probabilities[:, 0]), -1, self.probabilities.argmax(axis=1))

    @property
    def predicted(self) -> list[ColumnValue]:
        """Each row's likeliest value, or None. Numbers are numbers, and a bin is its label."""
        return list(np.array([*self._typed_values(), None], object)[self.places].tolist())

    @property
    def expected(self) -> Floats | None:
        """For a number column, each row's expected value. NaN where there is no prediction."""
        return self.column.mean(self.probabilities) if self.column.has_mean else None

    @property
    def accuracy(self) -> float | None:
        """The share of right predictions among the cases that hold a value of their own, if any do."""
        return self._mean(self.places == self.truth, self.truth >= 0)

    @property
    def log_loss(self) -> float | None:
        """The mean of -log Pr(true value), over the cases that have a value and obey the formula."""
        with np.errstate(divide="ignore"):
            losses = 0.0 - np.log(np.nan_to_num(self.probabilities[np.arange(self.rows), self.truth.clip(0)]))
        loss = self._mean(losses, (self.truth >= 0) & ~self.broken)
        return math.inf if loss is None and self.accuracy is not None else loss

    @property
    def mean_error(self) -> float | None:
        """For a number column, the root mean square difference between `expected` and the rows' numbers."""
        if (expected := self.expected) is None or (place := self.dataset.located[self.column]) is None:
            return None
        tally = Tally.for_column(self.dataset.body, place, self.column, self.dataset.options)
        squares = (expected - tally.by_row(tally.numbers)) ** 2
        mean = self._mean(squares, ~np.isnan(squares) & tally.by_row(np.equal(*tally.bounds)) & ~self.broken)
        return None if mean is None else math.sqrt(mean)

    @property
    def confusion(self) -> NDArray[Any]:
        """How many cases have each true value (down) and predicted value (across)."""
        counts, both = np.zeros((len(self.values),) * 2), (self.truth >= 0) & (self.places >= 0)
        np.add.at(counts, (self.truth[both], self.places[both]), self.dataset.cases.weights[both])
        return counts if (counts % 1).any() else counts.astype(np.int64)

    @property
    def calibration(self) -> list[CalibrationGroup]:
        """The predictions grouped by their probability, with how often each group came true."""
        return calibration(self.probabilities, self.truth, self.dataset.counts)

    def _typed_values(self) -> Sequence[ColumnValue]:
        if self.column.kind == "number":
            return plain_values(self.column)
        if all(re.fullmatch("0|-?[1-9][0-9]{0,30}", value) for value in self.values):
            return [*map(int, self.values)]
        if self.values == ("False", "True") and not self.dataset.body.table.is_file:
            return [False, True]
        return self.values

    def _mean(self, values: NDArray[Any], among: Bools) -> float | None:
        """The mean over the cases of the rows `among`, or None if there are none."""
        cases = self.dataset.cases.take(among)
        return cases.mean(values[among]) if cases.total else None

    @cached_property
    def table(self) -> EditedTable:
        """The user's table, with columns added for the prediction and for each value's probability."""
        name = self.column.name
        spelled = self.values if self.column.cuts else spellings(self.dataset, self.column)
        added = {f"predicted {name}": np.array([*spelled, ""], object)[self.places].tolist()}
        if (expected := self.expected) is not None:
            added[f"expected {name}"] = expected.tolist()
        for place, chances in enumerate(self.probabilities.T):
            event = f"{name} = {self.values[place]}"
            if self.column.cuts:
                event = text(literal(*self.column.literals[place]), [self.column])
            added[f"Pr({event})"] = chances.tolist()
        return EditedTable(self.dataset.body, added=added)

    def __repr__(self) -> str:
        right = "" if self.accuracy is None else f", {self.accuracy:.1%} right"
        return f"<Prediction of {self.column.name}: {counted(self.rows, 'row')}{right}>"


def predict(model: Model, dataset: Dataset, name: str) -> Prediction:
    """Predict the column `name` from each row's other cells. `dataset` must have been read for the model."""
    columns = {column.name: column for column in dataset.located}
    if not (found := match_names([name], columns)):
        if match_names([name], [column.name for column in dataset.columns if not column.variables]):
            raise PsddError(f"{name} is carried along, not modelled. Set its kind, and learn anew.")
        raise PsddError(
            f"The model has no column {listed([name])}. The nearest is {listed([nearest(name, columns)])}."
        )
    column = columns[found[name]]
    others = dataset.without(column)
    joint = joint_log_likelihoods(model, others.rows, column, others.new_values)
    truth = dataset.places[:, list(dataset.located).index(column)]
    if column in dataset.open_ends:  # A cell such as 90+ does not say which of its bins is the true one.
        truth = np.where(dataset.open_ends[column], np.int8(UNSEEN), truth)
    with np.errstate(invalid="ignore"):
        total = np.logaddexp.reduce(joint, axis=1)
        probabilities = np.exp(joint - total[:, None])
    own = np.where(truth >= 0, joint[np.arange(len(truth)), truth.clip(0)], total)
    return Prediction(dataset, column, probabilities, truth, dataset.broken_for(model, own))


def joint_log_likelihoods(
    model: Model, rows: Rows, column: Column, new_values: NewValues | None = None
) -> Floats:
    """For each row and each of the column's values, the log-likelihood of the row with that value.

    It is -inf where that value breaks the formula, given the row's `new_values` in other columns.
    """
    rows, at = rows.copy(), positions(model.variables, [column])
    joint = np.empty((len(rows), len(column.values)))
    for place, cells in enumerate(value_cells(column)):
        rows[:, at] = cells
        joint[:, place] = model.log_likelihoods(rows)
    if new_values:
        joint[~new_values.allowed_values(model.variables, rows, column)] = -np.inf
    return joint
