"""Convert between rows of binary variables and rows of column values.

A column with several values is stored as several binary variables. The baselines treat it as one variable. A
value's *place* is its index among the values of its column.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.columns.column import Column, modelled
from psdd_core.rows import MISSING, Bools, Indices, Rows

Places = NDArray[np.signedinteger[Any]]
"""One row for each example. Each entry is the index of a column's value, or MISSING."""


@dataclass(frozen=True, eq=False)
class ColumnCoding:
    """Numbers the values of all the columns in one sequence, and gives the literal that stands for each.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> coding = ColumnCoding.of(["Wet", *sky.variables], [sky])
    >>> coding.sizes.tolist(), coding.variable.tolist(), coding.truth.tolist()
    ([2, 3], [0, 0, 1, 2, 3], [0, 1, 1, 1, 1])
    >>> coding.places(np.array([[1, 0, 0, 1], [0, -1, -1, -1]], np.int8)).tolist()
    [[1, 2], [0, -1]]
    """

    sizes: Indices
    """For each column, how many values it has."""
    variable: Indices
    """For each value, the variable of its literal."""
    truth: Rows
    """For each value, whether its literal is positive (1) or negative (0)."""

    @classmethod
    def of(cls, variables: Sequence[str], columns: Sequence[Column]) -> ColumnCoding:
        if all(len(column.variables) < len(column.values) for column in columns):
            return cls.binary(len(variables))
        index = {name: x for x, name in enumerate(variables)}
        literals = [column.literals for column in modelled(variables, columns)]
        names, truths = zip(*(literal for own in literals for literal in own), strict=True)
        sizes = np.array([len(own) for own in literals])
        return cls(sizes, np.array([index[name] for name in names]), np.array(truths, np.int8))

    @staticmethod
    @lru_cache
    def binary(width: int) -> ColumnCoding:
        return ColumnCoding(np.full(width, 2), np.arange(width).repeat(2), np.array([0, 1] * width, np.int8))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def is_binary(self) -> bool:
        """Whether each column is a single variable, so that `places` and `rows` change nothing."""
        return int(self.truth.sum()) * 2 == len(self.truth)

    @cached_property
    def starts(self) -> Indices:
        """For each column, the number of its first value."""
        starts: Indices = self.sizes.cumsum() - self.sizes
        return starts

    @cached_property
    def column(self) -> Indices:
        """For each value, its column."""
        return np.arange(len(self)).repeat(self.sizes)

    @cached_property
    def place(self) -> Indices:
        """For each value, its index within its column."""
        return np.arange(len(self.column)) - self.starts[self.column]

    @cached_property
    def value_of(self) -> Indices:
        """For each variable, the value that makes it true."""
        values = np.flatnonzero(self.truth)
        return values[self.variable[values].argsort()]

    @cached_property
    def column_of(self) -> Indices:
        """For each variable, its column."""
        return self.column[self.value_of]

    @cached_property
    def values(self) -> list[slice]:
        """For each column, the range of its values' numbers."""
        return list(map(slice, self.starts.tolist(), self.sizes.cumsum().tolist()))

    @cached_property
    def scopes(self) -> list[list[int]]:
        """For each column, its variables."""
        variable = self.variable.tolist()
        return [list(dict.fromkeys(variable[own])) for own in self.values]

    def totals(self, per_value: NDArray[Any], axis: int = -1) -> NDArray[Any]:
        """For each column, the sum over its values."""
        sums: NDArray[Any] = np.add.reduceat(per_value, self.starts, axis)
        return sums

    def part(self, variables: Indices) -> ColumnCoding:
        """The coding of `rows[:, variables]`. The variables must be sorted, and form whole columns."""
        if self.is_binary:
            return self.binary(len(variables))
        kept = np.isin(self.variable, variables)
        return ColumnCoding(
            self.sizes[kept[self.starts]], variables.searchsorted(self.variable[kept]), self.truth[kept]
        )

    def allowed(self, rows: Rows) -> Bools:
        """For each row and value, whether the row's cells are consistent with that value.

        If a row states two values of one column, no value of that column is allowed.
        """
        cells = rows[:, self.variable]
        allowed: Bools = cells != 1 - self.truth
        if not self.is_binary:
            stated = cells == self.truth
            allowed &= self.totals(stated)[:, self.column] == stated
        return allowed

    def places(self, rows: Rows) -> Places:
        """For each row and column, the index of its value, or MISSING unless exactly one value is allowed."""
        if self.is_binary:
            return rows
        places = np.empty((len(rows), len(self)), np.min_scalar_type(-self.sizes.max()))
        for start in range(0, len(rows), step := 1 + 2**20 // len(self.column)):
            allowed = self.allowed(rows[start : start + step])
            known = self.totals(allowed) == 1
            places[start : start + step] = np.where(known, self.totals(allowed * self.place), MISSING)
        return places

    def rows(self, places: Places) -> Rows:
        """The inverse of `places`."""
        if self.is_binary:
            return places.astype(np.int8, copy=False)
        spread = places[:, self.column_of]
        rows: Rows = (spread == self.place[self.value_of]).astype(np.int8) - (spread == MISSING)
        return rows

    def whole(self, rows: Rows) -> Rows:
        """The rows, with every partly known column made missing in all of its variables."""
        return self.rows(self.places(rows))
