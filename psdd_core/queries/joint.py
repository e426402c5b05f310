"""The joint distribution of a few columns. Its likeliest cell is their marginal MAP assignment."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.circuit.engine.evaluation import soft_flows, summed_out
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.columns.worlds import ColumnValue, plain_values
from psdd_core.logic.names import distinct, listed, match_names, nearest
from psdd_core.queries.evidence import Posterior
from psdd_core.rows import MISSING, Floats


class JointCell(NamedTuple):
    assignment: dict[str, ColumnValue]
    probability: float


class JointTable(NamedTuple):
    columns: tuple[Column, ...]
    probabilities: Floats
    """An array with one axis for each column, and along that axis an entry for each value."""

    def cells(self) -> list[JointCell]:
        """Every combination of values with its probability, the likeliest first."""
        values = [plain_values(column) for column in self.columns]
        order = np.argsort(-self.probabilities, axis=None, kind="stable")
        return [
            JointCell(
                {column.name: own[i] for column, own, i in zip(self.columns, values, cell, strict=True)},
                float(self.probabilities[cell]),
            )
            for cell in zip(*np.unravel_index(order, self.probabilities.shape), strict=True)
        ]


def columns_named(posterior: Posterior, names: Sequence[str]) -> tuple[Column, ...]:
    """The model's columns with these names, in any letter case."""
    known = {c.name: c for c in modelled(posterior.model.variables, posterior.model.columns)}
    spelled = match_names(names, known)
    for name in names:
        if name not in spelled:
            raise PsddError(
                f"The model has no column {listed([name])}. The nearest is {listed([nearest(name, known)])}."
            )
    return tuple(known[name] for name in distinct((spelled[name] for name in names), "The list of columns"))


def joint_table(posterior: Posterior, names: Sequence[str]) -> JointTable:
    """The distribution of the named columns under the evidence, with all other columns summed out."""
    if not (columns := columns_named(posterior, names)):
        raise PsddError("A joint table needs at least one column.")
    cells = math.prod(len(column.values) for column in columns)
    limits.check(cells, limits.JOINT_CELLS, f"The joint table of {listed(list(names))}", "cells")
    # One pass gives all the values of one column, so the column with the most values is left to the pass.
    axis = int(np.argmax([len(column.values) for column in columns]))
    (table,) = joint_with_each(posterior, columns[:axis] + columns[axis + 1 :], [columns[axis]])
    return JointTable(columns, np.moveaxis(table, -1, axis))


def joint_with_each(posterior: Posterior, fixed: Sequence[Column], others: Sequence[Column]) -> list[Floats]:
    """For each of the `others`, its joint table with the `fixed` columns. Its own axis comes last.

    Each combination of values of the fixed columns takes one pass up the circuit and one pass down.
    """
    index = {name: x for x, name in enumerate(posterior.model.variables)}
    shape = tuple(len(column.values) for column in fixed)
    rows = np.tile(posterior.row, (math.prod(shape), 1))
    agrees_with_evidence = np.ones(len(rows), bool)
    for column, values in zip(fixed, np.indices(shape).reshape(len(fixed), len(rows)), strict=True):
        own = [index[name] for name in column.variables]
        encoded = [[truth and name == other for other in column.variables] for name, truth in column.literals]
        cells = np.array(encoded)[values]
        agrees_with_evidence &= ((rows[:, own] == MISSING) | (rows[:, own] == cells)).all(axis=1)
        rows[:, own] = cells

    with_literal = np.zeros((len(rows), len(index), 2))
    for piece, log_weight in posterior.pieces:
        logs = summed_out(piece.schedule, piece.log_parameters, rows) + log_weight - posterior.log_evidence
        possible = np.flatnonzero(agrees_with_evidence & (logs > -np.inf))
        for chunk, flows in soft_flows(piece.schedule, piece.log_parameters, rows[possible]):
            for row, flow in zip(possible[chunk], flows.T, strict=True):
                with_literal[row] += np.exp(logs[row]) * piece.schedule.at_inputs(flow)

    def table(column: Column) -> Floats:
        variables, truths = zip(*((index[name], int(truth)) for name, truth in column.literals), strict=True)
        return with_literal[:, variables, truths].reshape(*shape, -1)

    return [table(column) for column in others]
