"""How often each value occurs among the rows of a table that match some evidence.

The Query page shows these frequencies beside the model's probabilities, so that a finding of the model can
be told from a guess.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.truth import holds
from psdd_core.rows import MISSING, Bools, Floats, Rows, row_or_case
from psdd_core.tables.dataset import Dataset

FEW_ROWS = 20
"""A frequency among fewer rows than this says little: its 95% interval can be wider than ±0.2."""


class Matches(NamedTuple):
    """The rows that match the evidence. A row with a count stands for that many rows."""

    rows: float
    value_counts: dict[str, Floats]
    """For each column's name, how many of the matching rows have each value. Missing cells are left out."""


@dataclass(frozen=True, eq=False)
class CountedRows:
    """A table's rows without their texts, which keeps them small enough to send along with every click."""

    columns: tuple[Column, ...]
    value_indices: Rows
    """For each row and column, the index of the cell's value. It is negative if the cell is missing."""
    counts: Floats
    """How many cases each row stands for."""
    unit: str
    """The word for what is counted."""

    @classmethod
    def of(cls, dataset: Dataset) -> CountedRows:
        return cls(
            tuple(dataset.located),
            np.asfortranarray(dataset.places),
            dataset.cases.weights,
            row_or_case(dataset.counts),
        )

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    def matching(self, evidence: Expr) -> Matches:
        """Count the rows in which the evidence is true, whatever their missing cells might hold."""
        counts = self.counts if evidence == TRUE else self.counts * self._satisfy(evidence)
        rows = np.flatnonzero(counts)
        counts, value_counts = counts[rows], {}
        for column, indices in zip(self.columns, self.value_indices.T, strict=True):
            # The first total is that of the missing cells.
            totals = np.bincount(
                indices[rows].clip(MISSING).astype(np.intp) + 1, counts, len(column.values) + 1
            )
            value_counts[column.name] = totals[1:].astype(float)
        return Matches(float(counts.sum()), value_counts)

    def _satisfy(self, evidence: Expr) -> Bools:
        """For each row, whether no way to fill its missing cells makes the evidence false."""
        named, cells = set(evidence.names()), {}
        for column, indices in zip(self.columns, self.value_indices.T, strict=True):
            for index, (variable, truth) in enumerate(column.literals):
                if truth and variable in named:
                    cells[variable] = np.where(indices < 0, MISSING, indices == index)
        rows = np.array([*cells.values()], np.int8).reshape(len(cells), len(self.counts)).T
        return ~holds(Expr("not", (evidence,)), list(cells), rows)
