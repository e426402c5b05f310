"""How often a model's likeliest value for a column is the true one, on the held-out rows."""

import math

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.experiments.estimates import Estimate, mean_of
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import listed, match_names
from psdd_core.rows import Indices, Rows
from psdd_core.tables.prediction import joint_log_likelihoods


def column_named(formula: Formula, name: str) -> Column:
    """The formula's column with this name. Raises an error that lists the columns if there is none."""
    columns = {column.name: column for column in modelled(formula.variables, formula.columns)}
    if not (found := match_names([name], columns)):
        raise PsddError(f"No modelled column is named {listed([name])}. They are {listed(list(columns))}.")
    return columns[found[name]]


def likely_target(columns: tuple[Column, ...]) -> Column:
    """The column that the user most likely wants to predict.

    It is the column with the fewest values, but at least two. Among those, a yes/no column is preferred, and
    then the last one.
    """
    return min(reversed(columns), key=lambda c: (len(c.values) < 2, len(c.values), c.kind != "binary"))


def accuracy(model: Model, split: TrainTestSplit, column: Column) -> Estimate:
    """The share of right predictions among the held-out cases that have a value in the column, or NaN."""
    truth = _value_indices(split.formula, split.test, column)
    if not (known := truth >= 0).any():
        return Estimate(math.nan, math.inf)
    joint = joint_log_likelihoods(model, split.test[known], column)
    right = (joint.argmax(axis=1) == truth[known]) & (joint.max(axis=1) > -np.inf)
    return mean_of(right, split.test_cases.take(known).counts)


def most_common(split: TrainTestSplit, column: Column) -> tuple[str, Estimate]:
    """The training rows' most common value, and the accuracy of always answering it."""
    seen, truth = (_value_indices(split.formula, rows, column) for rows in (split.train, split.test))
    index = int(np.bincount(seen[seen >= 0], split.train_cases.weights[seen >= 0], minlength=1).argmax())
    if not (known := truth >= 0).any():
        return column.values[index], Estimate(math.nan, math.inf)
    return column.values[index], mean_of(truth[known] == index, split.test_cases.take(known).counts)


def _value_indices(formula: Formula, rows: Rows, column: Column) -> Indices:
    """For each row, the index of its value in the column, or -1 if the value is missing."""
    has = np.array([rows[:, formula.variables.index(name)] == truth for name, truth in column.literals])
    return np.where(has.any(axis=0), has.argmax(axis=0), -1)
