"""The features that the logistic regressions use: each variable, and smooth summaries of ordered columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from psdd_core.learners.guided.regression import Float32s
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Indices

STEP_QUANTILES = 0.05, 0.2, 0.5, 0.8, 0.95
"""An ordered column has a feature "at most this quantile" for each of these."""
BIN_PENALTY = 1.7
"""How many times harder a single bin is penalised, so that the smooth features explain what they can."""


@dataclass(frozen=True, eq=False)
class Features:
    """The first features are the variables, in the leaves' order. The others are weighted sums of those."""

    column: Indices
    """The column of each variable, by its position among the vtree's leaves."""
    sums: Float32s
    """Entry [i, s] is the weight of position i in sum s. Each sum stays within one column."""
    first: Indices
    last: Indices
    """For each feature, the first and the last position that it depends on."""
    is_bin: NDArray[np.bool_]
    """For each feature, whether it is a single bin of a number column."""

    @classmethod
    def of(cls, prepared: PreparedRows, order: Indices) -> Features:
        position_of, count = order.argsort(), len(order)
        sums, first, last = [], list(range(count)), list(range(count))
        is_bin = np.zeros(count, bool)
        for index in np.flatnonzero(prepared.is_ordered):
            if len(variables := prepared.columns[index]) <= 3:
                continue
            positions, shares = position_of[variables], prepared.means[variables]
            is_bin[positions] = prepared.is_binned[index]
            ranks = np.arange(len(variables))
            steps = np.unique(shares.cumsum().searchsorted(STEP_QUANTILES).clip(max=len(variables) - 2))
            trend = 2 * (shares.cumsum() - shares / 2) - 1
            for weights in np.ones(len(ranks)), trend, *(ranks <= step for step in steps):
                sums.append(np.bincount(positions, weights, count))
                first.append(positions.min())
                last.append(positions.max())
        matrix = np.array(sums, np.float32).reshape(-1, count).T
        return cls(
            prepared.column_of[order], matrix, np.array(first), np.array(last), np.pad(is_bin, (0, len(sums)))
        )

    @property
    def may_interact(self) -> NDArray[np.bool_]:
        """A single bin has too few rows to show an interaction, so the column's sums stand in for it."""
        return ~self.is_bin

    @property
    def penalties(self) -> Float32s:
        return np.where(self.is_bin, BIN_PENALTY, 1).astype(np.float32)

    def values(self, variables: Float32s) -> Float32s:
        """Every feature's value, from the variables' values along the last axis."""
        return np.concatenate([variables, variables @ self.sums], axis=-1) if self.sums.size else variables

    def variances(self, variables: Float32s) -> Float32s:
        """Every feature's variance, from the variances of uncorrelated variables."""
        return np.concatenate([variables, variables @ self.sums**2], axis=-1)

    def spread(self, features: Float32s) -> Float32s:
        """Turn amounts on the features into the same amounts on the variables: the transpose of `values`."""
        count = len(self.column)
        return features[:, :count] + features[:, count:] @ self.sums.T if self.sums.size else features

    def open_cells(self, rows: Float32s) -> NDArray[np.bool_]:
        """The cells that the earlier cells of their one-hot column do not already determine."""
        is_open = np.ones(rows.shape[::-1], bool)
        for column in np.flatnonzero(np.bincount(self.column) > 1):
            positions = np.flatnonzero(self.column == column)
            is_open[positions] = np.arange(len(positions))[:, None] <= rows.take(positions, 1).argmax(axis=1)
            is_open[positions[-1]] = False
        return np.ascontiguousarray(is_open.T)
