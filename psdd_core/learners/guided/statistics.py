"""What guided circuits need to know of the rows, worked out once for all of them."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.chow_liu import PairInformation, mutual_information, pair_counts
from psdd_core.learners.chow_liu import learn as learn_tree
from psdd_core.learners.growth.starts import chow_liu_circuit, compile_tree
from psdd_core.learners.task import Task
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Indices, Rows

KEPT_PAIRS = 1_200
"""Up to this many variables, the statistics of all pairs are kept. Beyond, they are made as needed."""


class DistinctRows(NamedTuple):
    """Each row once, and how often it occurs."""

    rows: Rows
    counts: Floats

    @classmethod
    def of(cls, rows: Rows, rng: np.random.Generator) -> DistinctRows:
        """In random order, so that any stretch is a fair sample."""
        packed = np.ascontiguousarray(np.packbits(rows == 1, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, earliest, counts = np.unique(keys, return_index=True, return_counts=True)
        order = rng.permutation(len(counts))
        return cls(rows[earliest[order]], counts[order].astype(float))


class PairStatistics(NamedTuple):
    """A matrix each, over some variables."""

    information: Floats
    scatter: Floats
    """The covariances, times the number of rows. A one-hot column's variables count as independent.

    Then the column is no longer collinear, and a regression's distances are χ², as they are for categories.
    """


@dataclass(frozen=True, eq=False)
class PreparedRows:
    """All its rows are complete models of the formula."""

    formula: Formula
    rows: Rows
    train: DistinctRows
    valid: DistinctRows
    refit: bool
    """Whether the validation rows came from the training rows, and so count in the final weights."""

    @classmethod
    def of(
        cls, formula: Formula, train: Rows, valid: Rows, refit: bool, rng: np.random.Generator
    ) -> PreparedRows:
        # With nothing to validate on, a training row of next to no weight leaves every default in place.
        held = DistinctRows.of(valid, rng) if len(valid) else DistinctRows(train[:1], np.array([1e-9]))
        return cls(formula, train, DistinctRows.of(train, rng), held, refit)

    def __getstate__(self) -> dict[str, object]:
        """Cached statistics stay out of a pickle, so that equal rows always give equal bytes."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def columns(self) -> list[Indices]:
        """Each column's variables: numbers in their order, and categories from the commonest."""
        index, columns = {name: x for x, name in enumerate(self.formula.variables)}, []
        ones = self.rows.sum(axis=0)
        for column in modelled(self.formula.variables, self.formula.columns):
            xs = np.array([index[name] for name in column.variables])
            columns.append(xs if column.kind == "number" else xs[np.argsort(-ones[xs], kind="stable")])
        return columns

    @cached_property
    def is_ordered(self) -> NDArray[np.bool_]:
        """For each column, whether it holds bins, or numbers that are more than codes for categories."""
        described = zip(modelled(self.formula.variables, self.formula.columns), self.columns, strict=True)
        return np.array(
            [c.kind == "number" and (bool(c.cuts) or self._neighbours_alike(xs)) for c, xs in described]
        )

    def _neighbours_alike(self, xs: Indices) -> bool:
        """Whether, in the other columns, the rows of neighbouring values stray the same way from the mean."""
        values, others = (
            part.astype(np.float32) for part in (self.rows[:1000, xs], self.rows[:1000, :KEPT_PAIRS])
        )
        others -= others.mean(axis=0)
        others[:, xs[xs < KEPT_PAIRS]] = 0
        strays = values.T @ others / np.sqrt(values.sum(axis=0) + 1)[:, None]
        return bool((strays[1:] * strays[:-1]).sum() > 0)

    @cached_property
    def column_of(self) -> Indices:
        """For each variable."""
        owners = np.arange(len(self.columns)).repeat([len(xs) for xs in self.columns])
        return owners[np.concatenate(self.columns).argsort()]

    @cached_property
    def chow_liu(self) -> Circuit:
        """The Chow-Liu circuit, fitted. Its tree joins whole columns, if the formula only describes those."""
        formula = self.formula
        rules = {column.rule for column in formula.columns} - {TRUE}
        if rules and set(formula.constraints) == rules:
            return compile_tree(learn_tree(Task(formula, self.rows)))
        return fit(chow_liu_circuit(formula, PairInformation(self.rows))[1], self.rows)

    def pairs(self, variables: Indices) -> PairStatistics:
        if len(self.column_of) > KEPT_PAIRS:
            return self._pairs(variables)
        return PairStatistics(*(matrix[variables][:, variables] for matrix in self._all_pairs))

    @cached_property
    def _all_pairs(self) -> PairStatistics:
        return self._pairs(np.arange(len(self.column_of)))

    def _pairs(self, variables: Indices) -> PairStatistics:
        counts, columns = pair_counts(self.rows.take(variables, axis=1)), self.column_of[variables]
        ones = counts[1, 1].diagonal()
        one_hot = (columns[:, None] == columns) & (np.bincount(self.column_of)[columns] > 1)
        scatter = counts[1, 1] - np.outer(ones, ones / len(self.rows)) * ~one_hot
        return PairStatistics(mutual_information(counts.astype(np.float32), 0.1), scatter)
