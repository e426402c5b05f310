"""How often a model's likeliest value for a column is the true one, on the held-out rows."""

import math

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.experiments.estimates import Estimate, mean_of
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.logic.columns import Column, modelled
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import listed, match_names
from psdd_core.rows import Indices, Rows
from psdd_core.tables.answers import joint_log_likelihoods


def column_named(formula: Formula, name: str) -> Column:
    columns = {column.name: column for column in modelled(formula.variables, formula.columns)}
    if not (found := match_names([name], columns)):
        raise PsddError(f"No modelled column is named {listed([name])}. They are {listed(list(columns))}.")
    return columns[found[name]]


def likely_target(columns: tuple[Column, ...]) -> Column:
    """The column to offer first: of those with the fewest values the last, and a truth value if one is."""
    return min(reversed(columns), key=lambda c: (len(c.values) < 2, len(c.values), c.kind != "binary"))


def accuracy(model: Model, split: TrainTestSplit, column: Column) -> Estimate:
    """Over the held-out rows that hold the truth. NaN if none does."""
    truth = _places(split.formula, split.test, column)
    if not (known := truth >= 0).any():
        return Estimate(math.nan, math.inf)
    joint = joint_log_likelihoods(model, split.test[known], column)
    return mean_of((joint.argmax(axis=1) == truth[known]) & (joint.max(axis=1) > -np.inf))


def most_common(split: TrainTestSplit, column: Column) -> tuple[str, Estimate]:
    """The training rows' most common value, and the accuracy of always answering it."""
    seen, truth = (_places(split.formula, rows, column) for rows in (split.train, split.test))
    place = int(np.bincount(seen[seen >= 0], minlength=1).argmax())
    right = truth[truth >= 0] == place
    return column.values[place], mean_of(right) if len(right) else Estimate(math.nan, math.inf)


def _places(formula: Formula, rows: Rows, column: Column) -> Indices:
    """Of each row's value, or -1."""
    has = np.array([rows[:, formula.variables.index(name)] == truth for name, truth in column.literals])
    return np.where(has.any(axis=0), has.argmax(axis=0), -1)
