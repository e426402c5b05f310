"""Chow-Liu trees (Chow and Liu 1968), and the pairwise statistics that other learners use too.

Among the Bayesian networks in which each variable has at most one parent, the most likely one is the maximum
spanning tree of the pairwise mutual information.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.circuit.engine import bits
from psdd_core.learners.baseline import Baseline
from psdd_core.learners.coding import ColumnCoding
from psdd_core.learners.task import Task
from psdd_core.logic.columns.column import Column
from psdd_core.rows import MISSING, Floats, Indices, Rows
from psdd_core.vtrees.spanning import NO_PARENT, centred, spanning_tree, top_down

CHUNK = 2**14
"""How many rows are handled at once. This bounds memory, and keeps single-precision counts exact."""
FEW_VARIABLES = 1_000
"""With at most this many variables, the weighted counts of all pairs are kept in memory."""


def pair_counts(rows: Rows, weights: Floats | None = None) -> Floats:
    """counts[a, b, i, j] is the number of rows with Xi = a and Xj = b. A missing cell counts for neither.

    Row r counts `weights[r]` times.

    >>> pair_counts(np.array([[1, 0], [1, 0], [1, -1]], np.int8))[:, :, 0, 1]
    array([[0., 0.],
           [2., 0.]])
    """
    width = rows.shape[1]
    limits.check(width, limits.PAIRED_VARIABLES, "A table to learn from", "columns")
    counts = np.zeros((2, 2, width, width))
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
        if weights is not None:
            # No subtraction here: its rounding errors would give a count to pairs that never occur.
            shown = np.array([chunk == 0, chunk == 1], float)
            counts += (shown.mT * weights[start : start + CHUNK])[:, None] @ shown
            continue
        ones = (chunk == 1).astype(np.float32)
        both = ones.T @ ones
        if chunk.min(initial=0) == MISSING:
            seen = (chunk != MISSING).astype(np.float32)
            first, total = ones.T @ seen, seen.T @ seen
        else:
            first, total = both.diagonal()[:, None], len(chunk)
        counts[1, 1] += both
        counts[1, 0] += first - both
        counts[0, 1] += first.T - both
        counts[0, 0] += total - first - first.T + both
    return counts


def mutual_information(counts: Floats, pseudocount: float = 0.0) -> Floats:
    """The mutual information of every pair of variables, in nats, from their `pair_counts`.

    The `pseudocount` is added to each count first. The diagonal is 0.
    """
    joint = counts + max(pseudocount, 1e-30)
    joint /= joint.sum((0, 1))
    first, second = joint.sum(1), joint.sum(0)
    terms = (joint[a, b] * np.log(joint[a, b] / (first[a] * second[b])) for a in (0, 1) for b in (0, 1))
    information: Floats = np.maximum(sum(terms), 0)
    np.fill_diagonal(information, 0)
    return information


class PairInformation:
    """`mutual_information` with a pseudocount of 1, computed for one variable at a time.

    Index it as [variable, others]. The whole matrix is never held, so a table of any width fits in memory.

    >>> rows = np.array([[1, 0, 1], [1, -1, 1], [0, 1, 0]], np.int8)
    >>> line = PairInformation(rows)[0, np.array([1, 2])]
    >>> np.allclose(line, mutual_information(pair_counts(rows), 1)[0, 1:])
    True
    """

    def __init__(self, rows: Rows, weights: Floats | None = None) -> None:
        self._width: int = rows.shape[1]
        self._counter = _BitCounter(rows) if weights is None else _WeightCounter(rows, weights)

    def __len__(self) -> int:
        return self._width

    def counts(self, xs: Indices, others: Indices) -> NDArray[Any]:
        """The `pair_counts` of one variable with each of the `others`, or of xs[i] with others[i]."""
        return self._counter.counts(xs, others)

    def __getitem__(self, at: tuple[int, Indices]) -> Floats:
        joint, n_log_n = self.counts(np.array(at[:1]), at[1]) + 1, self._counter.n_log_n
        first, second = joint.sum(1), joint.sum(0)
        total = first.sum(0)
        nats = n_log_n(joint).sum((0, 1)) + n_log_n(total) - n_log_n(first).sum(0) - n_log_n(second).sum(0)
        information: Floats = nats / total
        return information


class _BitCounter:
    """Counts pairs of values in rows that are one case each, 64 rows at a time."""

    def __init__(self, rows: Rows) -> None:
        gaps = rows.min(initial=0) == MISSING
        sets = [bits.pack(rows == 1), bits.pack(rows != MISSING)] if gaps else [bits.pack(rows)]
        self._sets, self._rows = np.array(sets).mT, len(rows)
        """At [0, word, variable], the rows with a 1. If cells are missing, [1] has the rows with a value."""
        self._ones = bits.count(sets[0])
        self._others, self._other_sets = np.arange(0), self._sets[..., :0]
        counts = np.arange(len(rows) + 5.0)
        self._n_log_n: Floats = counts * np.log(counts.clip(1))

    def n_log_n(self, counts: NDArray[Any]) -> Floats:
        return self._n_log_n.take(counts)

    def counts(self, xs: Indices, others: Indices) -> NDArray[Any]:
        if others is not self._others:
            tall = self._sets.shape[1] > len(others)  # the longer axis should be the contiguous one
            self._others = others
            self._other_sets = self._sets[..., others] if tall else self._sets.take(others, axis=2)
        common = self._sets[:, None, :, xs] & self._other_sets
        sizes = np.bitwise_count(common).sum(axis=2, dtype=np.uint32).astype(np.intp)
        if len(sizes) == 1:
            both, first, second, total = sizes[0, 0], self._ones[xs], self._ones[others], self._rows
        else:
            (both, first), (second, total) = sizes
        return np.array([[total - first - second + both, second - both], [first - both, both]])


class _WeightCounter:
    """Counts pairs of values in weighted rows: all pairs at once if they are few, and otherwise on demand."""

    def __init__(self, rows: Rows, weights: Floats) -> None:
        self._rows, self._weights = rows, weights
        self._all = pair_counts(rows, weights) if rows.shape[1] <= FEW_VARIABLES else None

    def n_log_n(self, counts: NDArray[Any]) -> Floats:
        products: Floats = counts * np.log(counts)
        return products

    def counts(self, xs: Indices, others: Indices) -> NDArray[Any]:
        if self._all is not None:
            return self._all[:, :, xs, others]
        values = np.array([0, 1], np.int8)[:, None, None]
        first = (self._rows[:, xs] == values) * self._weights[:, None]
        counts: Floats = np.einsum("ar...,br...->ab...", first, self._rows[:, others] == values)
        return counts


def column_information(counts: Floats, coding: ColumnCoding, pseudocount: float = 0.0) -> Floats:
    """`mutual_information` for every pair of columns, from the `pair_counts` of their variables."""
    if coding.is_binary:
        return mutual_information(counts, pseudocount)
    truth, variable = coding.truth, coding.variable
    joint = counts[truth[:, None], truth, variable[:, None], variable] + max(pseudocount, 1e-30)
    information = _block_information(joint, coding.starts, coding)
    np.fill_diagonal(information, 0)
    return information


class ColumnInformation:
    """`column_information` with a pseudocount of 1, for one column at a time."""

    def __init__(self, pairs: PairInformation, coding: ColumnCoding) -> None:
        self._pairs, self._coding, self._every = pairs, coding, np.arange(len(pairs))

    def __len__(self) -> int:
        return len(self._coding)

    def __getitem__(self, at: tuple[int, Indices]) -> Floats:
        coding, own = self._coding, self._coding.values[at[0]]
        joint = [
            self._pairs.counts(np.array([x]), self._every)[truth, coding.truth, coding.variable]
            for x, truth in zip(coding.variable[own], coding.truth[own], strict=True)
        ]
        return _block_information(np.array(joint) + 1.0, np.array([0]), coding).take(at[1])


def _block_information(joint: Floats, starts: Indices, coding: ColumnCoding) -> Floats:
    """The mutual information of some columns with every column.

    `joint[a, b]` counts the rows with the values a and b. `starts` has the position of each column's first
    value along the first axis.
    """
    first, second = coding.totals(joint), np.add.reduceat(joint, starts)
    total = coding.totals(second)
    within = np.add.reduceat(coding.totals(joint * np.log(joint)) - first * np.log(first), starts)
    nats = (within - coding.totals(second * np.log(second))) / total + np.log(total)
    information: Floats = nats.clip(0)
    return information


@dataclass(frozen=True, eq=False)
class Families:
    """The layout of a tree's conditional probability tables. A family is a column with its parent.

    Each column has a table, with one line for each value of its parent and one cell for each of its own
    values. The root's table has a single line. The cells of all the tables are numbered in one sequence.
    """

    coding: ColumnCoding
    parent: Indices
    """For each column, its parent, or NO_PARENT for the root."""

    @cached_property
    def lines(self) -> Indices:
        """For each column, the number of lines in its table."""
        return np.where(self.parent == NO_PARENT, 1, self.coding.sizes[self.parent])

    @cached_property
    def areas(self) -> Indices:
        """For each column, the number of cells in its table."""
        return self.lines * self.coding.sizes

    @cached_property
    def offsets(self) -> Indices:
        """For each column, the number of its table's first cell."""
        offsets: Indices = self.areas.cumsum() - self.areas
        return offsets

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        """For each cell, the parent's value and the column's own value. The root counts as its own parent."""
        column, starts = np.arange(len(self.parent)).repeat(self.areas), self.coding.starts
        line, place = np.divmod(np.arange(len(column)) - self.offsets[column], self.coding.sizes[column])
        own, above = starts[column] + place, self.parent[column]
        return np.where(above == NO_PARENT, own, starts[above] + line), own

    def counts(self, pair_counts: Floats) -> Floats:
        """For each cell, the number of rows that have both of its values."""
        (above, own), truth, variable = self.cells, self.coding.truth, self.coding.variable
        return pair_counts[truth[above], truth[own], variable[above], variable[own]]

    def log_table(self, counts: Floats) -> Floats:
        """Normalise each line of these smoothed counts, and take logarithms."""
        line = (self.coding.place[self.cells[1]] == 0).cumsum() - 1
        counts = counts + (np.bincount(line, counts) == 0)[line]  # a line with no counts becomes uniform
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(counts / np.bincount(line, counts)[line])
        return logs


@dataclass(frozen=True, eq=False, repr=False)
class ChowLiuTree(Baseline):
    """A Bayesian network in which no column has more than one parent."""

    variables: tuple[str, ...]
    families: Families
    log_table: Floats
    """For each of the families' cells, the log-probability of the column's value given its parent's."""
    columns: tuple[Column, ...] = ()

    @classmethod
    def from_counts(
        cls,
        variables: Sequence[str],
        counts: Floats,
        pseudocount: float = 1.0,
        coding: ColumnCoding | None = None,
        centre: bool = True,
    ) -> ChowLiuTree:
        """The most likely tree for these `pair_counts`. Without a `coding`, each variable is a column.

        If `centre` is true, the root is the tree's Jordan centre: the column with the smallest greatest
        distance to any other column.
        """
        coding = coding or ColumnCoding.binary(len(variables))
        parent = spanning_tree(column_information(counts, coding, pseudocount))
        families = Families(coding, centred(parent) if centre else parent)
        return cls(tuple(variables), families, families.log_table(families.counts(counts) + pseudocount))

    @property
    def parent(self) -> Indices:
        return self.families.parent

    @property
    def coding(self) -> ColumnCoding:
        return self.families.coding

    @property
    def size(self) -> int:
        return int(self.families.lines @ (self.coding.sizes - 1))

    @cached_property
    def tables(self) -> list[Floats]:
        """For each column, at [a, b], Pr(the column = b | its parent = a)."""
        cells, families = np.exp(self.log_table), self.families
        shapes = zip(families.offsets.tolist(), families.areas.tolist(), families.lines.tolist(), strict=True)
        return [cells[start : start + area].reshape(lines, -1) for start, area, lines in shapes]

    def log_likelihoods(self, rows: Rows) -> Floats:
        result, narrow = np.empty(len(rows)), np.min_scalar_type(-self.families.areas.max() - 1)
        strides = (self.coding.sizes * (self.parent != NO_PARENT)).astype(narrow)
        for start in range(0, len(rows), CHUNK):
            chunk, out = rows[start : start + CHUNK], result[start : start + CHUNK]
            places = self.coding.places(chunk)
            cells = self.families.offsets + (strides * places[:, self.parent] + places)
            out[:] = self.log_table.take(cells, mode="clip").sum(1)
            if (partial := (places == MISSING).any(1)).any():
                out[partial] = self._sum_out(chunk[partial])
        return result

    def draw(self, count: int, rng: np.random.Generator) -> Rows:
        places = np.zeros((len(self.parent), count), np.min_scalar_type(-self.coding.sizes.max()))
        for node in top_down(self.parent):  # the root comes first, and so reads a line of zeros
            at_least = self.tables[node][:, :0:-1].cumsum(1).T
            places[node] = (rng.random(count) < at_least.take(places[self.parent[node]], 1)).sum(
                0, places.dtype
            )
        return self.coding.rows(places.T)

    def _sum_out(self, rows: Rows) -> Floats:
        """The log-likelihoods of rows with missing cells, by passing messages from the leaves to the root.

        For each value of a column, `below` holds the log-probability of the evidence in the column's subtree.
        """
        below = np.where(np.ascontiguousarray(self.coding.allowed(rows).T), 0.0, -np.inf)
        values, least = self.coding.values, np.finfo(float).min
        with np.errstate(divide="ignore"):
            for node in reversed(top_down(self.parent)):
                scale = (own := below[values[node]]).max(0, initial=least)
                message: Floats = np.log(self.tables[node] @ np.exp(own - scale)) + scale
                if self.parent[node] != NO_PARENT:
                    below[values[self.parent[node]]] += message
        return message[0, :]


def learn(task: Task) -> ChowLiuTree:
    """Learn a Chow-Liu tree from the training rows. It has nothing to tune, and it ignores the formula."""
    coding = ColumnCoding.of(task.formula.variables, task.formula.columns)
    pairs = PairInformation(coding.whole(task.train), task.counts)
    parent = centred(spanning_tree(pairs if coding.is_binary else ColumnInformation(pairs, coding)))
    families, every = Families(coding, parent), np.arange(len(pairs))
    # Count each variable with its parent's first value, then with its second, and so on.
    heads = np.where(parent == NO_PARENT, np.arange(len(parent)), parent)[coding.column_of]
    values = coding.starts[heads] + np.arange(coding.sizes.max())[:, None].clip(max=coding.sizes[heads] - 1)
    by_place = np.array([pairs.counts(xs, every) for xs in coding.variable[values]])
    above, own = families.cells
    counts = by_place[coding.place[above], coding.truth[above], coding.truth[own], coding.variable[own]]
    return ChowLiuTree(task.formula.variables, families, families.log_table(counts + 1.0))
