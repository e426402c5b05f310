"""Chow-Liu trees: the maximum spanning tree of pairwise mutual information."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psdd_core import limits
from psdd_core.circuit.engine import bits
from psdd_core.learners.task import Task
from psdd_core.logic.columns import Column
from psdd_core.rows import MISSING, Floats, Indices, Rows
from psdd_core.vtrees.spanning import NO_PARENT, centred, spanning_tree, top_down

CHUNK = 2**14
"""Rows handled at once. It bounds memory, and keeps single-precision counts exact."""


def pair_counts(rows: Rows) -> Floats:
    """counts[a, b, i, j] is the number of rows with Xi = a and Xj = b. A missing cell counts for neither.

    >>> pair_counts(np.array([[1, 0], [1, 0], [1, -1]], np.int8))[:, :, 0, 1]
    array([[0., 0.],
           [2., 0.]])
    """
    width = rows.shape[1]
    limits.check(width, limits.PAIRED_VARIABLES, "A table to learn from", "columns")
    counts = np.zeros((2, 2, width, width))
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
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
    """In nats, for every pair of variables, after adding `pseudocount` to each count. The diagonal is 0."""
    joint = counts + max(pseudocount, 1e-30)
    joint /= joint.sum((0, 1))
    first, second = joint.sum(1), joint.sum(0)
    terms = (joint[a, b] * np.log(joint[a, b] / (first[a] * second[b])) for a in (0, 1) for b in (0, 1))
    information: Floats = np.maximum(sum(terms), 0)
    np.fill_diagonal(information, 0)
    return information


class PairInformation:
    """`mutual_information` with a pseudocount of 1, for one variable at a time, so that any width fits.

    >>> rows = np.array([[1, 0, 1], [1, -1, 1], [0, 1, 0]], np.int8)
    >>> line = PairInformation(rows)[0, np.array([1, 2])]
    >>> np.allclose(line, mutual_information(pair_counts(rows), 1)[0, 1:])
    True
    """

    def __init__(self, rows: Rows) -> None:
        gaps = rows.min(initial=0) == MISSING
        sets = [bits.pack(rows == 1), bits.pack(rows != MISSING)] if gaps else [bits.pack(rows)]
        self._sets, self._rows = np.array(sets).mT, len(rows)
        """The rows with a 1, and if some are missing those with a value: words by variables."""
        self._ones = bits.count(sets[0])
        self._others, self._other_sets = np.arange(0), self._sets[..., :0]
        counts = np.arange(len(rows) + 5.0)
        self._n_log_n = counts * np.log(counts.clip(1))

    def __len__(self) -> int:
        return len(self._ones)

    def counts(self, xs: Indices, others: Indices) -> Indices:
        """`pair_counts` of one variable with each of the `others`, or of several with one each."""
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

    def __getitem__(self, at: tuple[int, Indices]) -> Floats:
        joint, n_log_n = self.counts(np.array(at[:1]), at[1]) + 1, self._n_log_n.take
        first, second = joint.sum(1), joint.sum(0)
        total = first.sum(0)
        nats = n_log_n(joint).sum((0, 1)) + n_log_n(total) - n_log_n(first).sum(0) - n_log_n(second).sum(0)
        information: Floats = nats / total
        return information


def family_counts(counts: Floats, parent: Indices) -> Floats:
    """At [i, a, b], the count of Xi = b with its parent at a. Both of the root's rows hold its own counts."""
    families = counts[:, :, parent, np.arange(len(parent))].transpose(2, 0, 1)
    root = parent.argmin()
    families[root] = counts[:, :, root, root].diagonal()
    return families


@dataclass(frozen=True, eq=False)
class ChowLiuTree:
    """A Bayesian network in which no variable has more than one parent."""

    variables: tuple[str, ...]
    parent: Indices
    log_table: Floats
    """log_table[i, a, b] is log Pr(Xi = b | its parent = a). The root's two rows are equal."""
    columns: tuple[Column, ...] = ()

    @classmethod
    def from_counts(cls, variables: Sequence[str], counts: Floats, pseudocount: float = 1.0) -> ChowLiuTree:
        """The best tree for `pair_counts`, rooted at its Jordan centre."""
        parent = centred(spanning_tree(mutual_information(counts, pseudocount)))
        return cls.from_families(variables, parent, family_counts(counts, parent) + pseudocount)

    @classmethod
    def from_families(cls, variables: Sequence[str], parent: Indices, table: Floats) -> ChowLiuTree:
        """`table` holds smoothed `family_counts`."""
        table[table.sum(2) == 0] = 1  # a parent's value that no row shows says nothing
        with np.errstate(divide="ignore"):
            return cls(tuple(variables), parent, np.log(table / table.sum(2, keepdims=True)))

    @property
    def size(self) -> int:
        return 2 * len(self.variables) - 1

    def log_likelihoods(self, rows: Rows) -> Floats:
        result = np.empty(len(rows))
        offsets = 4 * np.arange(len(self.variables))
        for start in range(0, len(rows), CHUNK):
            chunk, out = rows[start : start + CHUNK], result[start : start + CHUNK]
            cells = offsets + (2 * chunk[:, self.parent] + chunk)
            out[:] = self.log_table.take(cells, mode="clip").sum(1)
            if (partial := (chunk == MISSING).any(1)).any():
                out[partial] = self._sum_out(chunk[partial])
        return result

    def draw(self, count: int, rng: np.random.Generator) -> Rows:
        columns = np.zeros((len(self.variables), count), np.int8)
        for node in top_down(self.parent):
            columns[node] = rng.random(count) < np.exp(self.log_table[node, :, 1])[columns[self.parent[node]]]
        return columns.T

    def _sum_out(self, rows: Rows) -> Floats:
        """Pass messages from the leaves up. below[i, b] is the log-probability of all under Xi = b."""
        below = np.where(np.stack([rows.T == 1, rows.T == 0], axis=1), -np.inf, 0.0)
        for node in reversed(top_down(self.parent)):
            terms = self.log_table[node, :, :, None] + below[node]
            message: Floats = np.logaddexp(terms[:, 0], terms[:, 1])
            if self.parent[node] != NO_PARENT:
                below[self.parent[node]] += message
        return message[0, :]


def learn(task: Task) -> ChowLiuTree:
    """One pass over the training rows, with nothing to tune. It ignores the formula."""
    pairs = PairInformation(task.train)
    parent = centred(spanning_tree(pairs))
    every, root = np.arange(len(parent)), parent.argmin()
    families = pairs.counts(np.where(every == root, root, parent), every).transpose(2, 0, 1)
    families[root] = families[root].diagonal().copy()
    return ChowLiuTree.from_families(task.formula.variables, parent, families.astype(float) + 1)
