"""A task's rows in the form that guided circuits need, with statistics that all those circuits share."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.chow_liu import PairInformation, mutual_information
from psdd_core.learners.chow_liu import learn as learn_tree
from psdd_core.learners.growth.starts import chow_liu_circuit, compile_tree
from psdd_core.learners.task import Task
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.rows import Cases, Floats, Indices, Rows

KEPT_PAIRS = 1_200
"""Up to this many variables, the statistics of all pairs are computed once. Beyond, they are not stored."""
BLOCK_ROWS = 1_024
"""Long tables are processed in blocks of this many rows, which stay in the processor's cache."""


class DistinctRows(NamedTuple):
    """Each different row once, with the number of cases that it stands for."""

    rows: Rows
    counts: Floats

    @classmethod
    def of(cls, cases: Cases, rng: np.random.Generator) -> DistinctRows:
        """Merge equal complete rows. They are shuffled, so that any slice of them is a fair sample."""
        packed = np.ascontiguousarray(np.packbits(cases.rows == 1, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, distinct = np.unique(keys, return_index=True, return_inverse=True)
        order = rng.permutation(len(first))
        return cls(cases.rows[first[order]], np.bincount(distinct, cases.weights)[order].astype(float))

    @property
    def total(self) -> float:
        """The number of cases."""
        return float(self.counts.sum())

    @property
    def cases(self) -> Cases:
        return Cases(self.rows, self.counts)


class PairStatistics(NamedTuple):
    """Two matrices with an entry for each pair of variables."""

    information: Floats
    """The mutual information, in nats."""
    scatter: Floats
    """The covariance, times the number of cases.

    The variables of a one-hot column are treated as if they were uncorrelated. The column is then no longer
    collinear, and a regression measures χ² distances, which suit categories.
    """


@dataclass(frozen=True, eq=False)
class PreparedRows:
    """Training and validation rows that have no missing cells and that all satisfy the formula."""

    formula: Formula
    train: DistinctRows
    valid: DistinctRows
    refit: bool
    """Whether the validation rows were taken from the training rows, and so count in the final weights."""

    @classmethod
    def of(
        cls, formula: Formula, train: Cases, valid: Cases, refit: bool, rng: np.random.Generator
    ) -> PreparedRows:
        if not len(valid.rows):
            # A validation row of almost no weight leaves every setting at its default.
            valid = Cases(train.rows[:1], np.array([1e-9]))
        return cls(formula, DistinctRows.of(train, rng), DistinctRows.of(valid, rng), refit)

    def __getstate__(self) -> dict[str, object]:
        """Cached statistics stay out of a pickle, so that equal rows always give equal bytes."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def final_cases(self) -> Cases:
        """All the cases that count in the final weights."""
        return self.train.cases + self.valid.cases if self.refit else self.train.cases

    @cached_property
    def unsplit(self) -> PreparedRows:
        """These rows, with all the cases that count in the final weights as training cases."""
        if not self.refit:
            return self
        return replace(self, train=DistinctRows.of(self.final_cases, np.random.default_rng(0)), refit=False)

    @cached_property
    def means(self) -> Floats:
        """For each variable, the share of the training cases in which it is true."""
        means: Floats = np.einsum("r,rx->x", self.train.counts, self.train.rows) / self.train.total
        return means

    @cached_property
    def columns(self) -> list[Indices]:
        """The variables of each column. Numbers are in increasing order, and categories commonest first."""
        index = {name: x for x, name in enumerate(self.formula.variables)}
        columns = []
        for column in modelled(self.formula.variables, self.formula.columns):
            variables = np.array([index[name] for name in column.variables])
            if column.kind != "number":
                variables = variables[np.argsort(-self.means[variables], kind="stable")]
            columns.append(variables)
        return columns

    @cached_property
    def column_of(self) -> Indices:
        """For each variable, the index of its column."""
        owners = np.arange(len(self.columns)).repeat([len(variables) for variables in self.columns])
        return owners[np.concatenate(self.columns).argsort()]

    @cached_property
    def is_binned(self) -> NDArray[np.bool_]:
        """For each column, whether its values are bins of numbers."""
        return np.array([bool(c.cuts) for c in modelled(self.formula.variables, self.formula.columns)])

    @cached_property
    def is_ordered(self) -> NDArray[np.bool_]:
        """For each column, whether it holds bins, or numbers that are more than codes for categories."""
        described = zip(modelled(self.formula.variables, self.formula.columns), self.columns, strict=True)
        has_order: NDArray[np.bool_] = np.array(
            [
                column.kind == "number" and not column.cuts and self._neighbours_are_alike(variables)
                for column, variables in described
            ]
        )
        return self.is_binned | has_order

    def _neighbours_are_alike(self, variables: Indices) -> bool:
        """Whether neighbouring values of this column shift the other columns in the same direction."""
        rows, counts = self.train.rows[:1000], self.train.counts[:1000]
        values = rows[:, variables] * counts[:, None]
        others = rows[:, :KEPT_PAIRS] - np.average(rows[:, :KEPT_PAIRS], axis=0, weights=counts)
        others[:, variables[variables < KEPT_PAIRS]] = 0
        shifts = values.T @ others / np.sqrt(values.sum(axis=0) + 1)[:, None]
        return bool((shifts[1:] * shifts[:-1]).sum() > 0)

    @cached_property
    def chow_liu(self) -> Circuit:
        """The fitted Chow-Liu circuit. Its tree joins whole columns, unless the formula has further rules."""
        formula, (rows, counts) = self.formula, self.train
        weights = None if (counts == 1).all() else counts  # Rows without weights are counted faster.
        column_rules = {column.rule for column in formula.columns} - {TRUE}
        if column_rules and set(formula.constraints) == column_rules:
            return compile_tree(learn_tree(Task(formula, rows, counts=weights)))
        return fit(chow_liu_circuit(formula, PairInformation(rows, weights))[1], rows, weights=weights)

    def pairs(self, variables: Indices) -> PairStatistics:
        """The statistics of the training rows for all pairs of these variables."""
        if len(self.column_of) > KEPT_PAIRS:
            return self._computed_pairs(variables)
        return PairStatistics(*(matrix[variables][:, variables] for matrix in self._all_pairs))

    @cached_property
    def _all_pairs(self) -> PairStatistics:
        return self._computed_pairs(np.arange(len(self.column_of)))

    def _computed_pairs(self, variables: Indices) -> PairStatistics:
        # No cell is missing, so the cases in which both variables are true give the other three counts.
        (rows, weights), both = self.train, np.zeros((len(variables),) * 2)
        for start in range(0, len(rows), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            scaled = rows[block].take(variables, axis=1) * np.sqrt(weights[block, None])
            both += scaled.T @ scaled
        ones, columns = both.diagonal(), self.column_of[variables]
        second_only = ones - both
        neither = self.train.total - ones[:, None] - second_only
        counts = np.array([[neither, second_only], [second_only.T, both]], np.float32).clip(0)
        one_hot = (columns[:, None] == columns) & (np.bincount(self.column_of)[columns] > 1)
        scatter = both - np.outer(ones, ones / self.train.total) * ~one_hot
        return PairStatistics(mutual_information(counts, 0.1), scatter)
