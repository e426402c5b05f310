"""LearnSPN (Gens and Domingos 2013), which learns a sum-product network by dividing the table recursively.

If a G-test finds groups of columns independent, they become the children of a product node. Otherwise the
rows are divided into two clusters, which become the children of a sum node.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, chdtri, expit

from psdd_core.learners.baseline import Baseline
from psdd_core.learners.chow_liu import column_information, pair_counts
from psdd_core.learners.coding import ColumnCoding
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.columns.column import Column
from psdd_core.rows import MISSING, Bools, Cases, Floats, Indices, Rows
from psdd_core.vtrees.spanning import NO_PARENT

DEFAULT_SECONDS = 30
THRESHOLDS = (19.51, 3.84)
"""Two binary columns count as dependent if their G statistic exceeds this. The two thresholds that are tried
are the significance levels 1e-5 and 0.05.
"""
PSEUDOCOUNTS = (0.25, 1.0, 4.0)
"""The pseudocounts that are tried."""
FOLDS = 5
ENOUGH_ROWS = 1_000
"""With this many cases or more, a single validation split replaces cross-validation."""
PATIENCE = 2
"""Growth stops after this many stages without a better validation score."""
EM_ROUNDS = 12
"""The rounds of expectation-maximisation that divide the rows into two clusters."""
CHUNK = 1_024
"""How many rows are scored at once."""


class Slice(NamedTuple):
    """A node of the network. It covers some rows and columns, and a leaf takes its columns as independent."""

    parent: int
    share: float | None
    """The node's weight if its parent is a sum, or None if its parent is a product."""
    variables: Indices
    counts: Floats
    """How many of its rows have a 0, and how many a 1, in each of its variables."""


@dataclass(frozen=True, eq=False, repr=False)
class SumProductNetwork(Baseline):
    variables: tuple[str, ...]
    coding: ColumnCoding
    slices: tuple[Slice, ...]
    """Parents come before their children."""
    pseudocount: float
    columns: tuple[Column, ...] = ()

    @cached_property
    def _leaves(self) -> list[int]:
        return sorted(set(range(len(self.slices))) - {part.parent for part in self.slices})

    @property
    def size(self) -> int:
        sums = [part.parent for part in self.slices if part.share is not None]
        parts = (self.coding.part(self.slices[leaf].variables) for leaf in self._leaves)
        return len(sums) - len(set(sums)) + sum(len(part.column) - len(part) for part in parts)

    def log_likelihoods(self, rows: Rows) -> Floats:
        logs, result = np.log(self._shares()[:, self.coding.truth, self.coding.variable]), np.empty(len(rows))
        for start in range(0, len(rows), CHUNK):
            at_leaves, impossible = _leaf_log_likelihoods(logs, self.coding, rows[start : start + CHUNK])
            values = dict(zip(self._leaves, at_leaves, strict=True))
            for node in reversed(range(len(self.slices))):
                parent, share, *_ = self.slices[node]
                value = values.pop(node) + np.log(share or 1)
                join = np.add if share is None else _log_add
                values[parent] = join(values[parent], value) if parent in values else value
            result[start : start + CHUNK] = np.where(impossible, -np.inf, values[NO_PARENT])
        return result

    def draw(self, count: int, rng: np.random.Generator) -> Rows:
        rows = np.empty((count, len(self.variables)), np.int8)
        reach = {NO_PARENT: np.arange(count)}
        unclaimed: dict[int, Indices] = {}
        for node, (parent, share, _, _) in enumerate(self.slices):
            if share is None:
                reach[node] = reach[parent]
            elif parent in unclaimed:  # a sum has two children, and the second takes what the first left
                reach[node] = unclaimed.pop(parent)
            else:
                first = rng.random(len(reach[parent])) < share
                reach[node], unclaimed[parent] = reach[parent][first], reach[parent][~first]
        for leaf, shares in zip(self._leaves, self._shares(), strict=True):
            part = self.coding.part(variables := self.slices[leaf].variables)
            # A column's values divide [0, 1) among them, with the last value's interval starting at 0.
            low = part.column + 1 - shares[part.truth, variables[part.variable]].cumsum()
            high = np.concatenate([[1], low[:-1]])
            high[part.starts], low[part.starts - 1] = 1, 0
            uniform = rng.random((len(reach[leaf]), len(part))).take(part.column_of, 1)
            rows[reach[leaf][:, None], variables] = (low[part.value_of] <= uniform) & (
                uniform < high[part.value_of]
            )
        return rows

    def _shares(self) -> Floats:
        """At [leaf, truth, variable], the leaf's probability of that value. 1 if it lacks the variable."""
        counts = np.zeros((len(self._leaves), 2, len(self.variables)))
        for table, leaf in zip(counts, self._leaves, strict=True):
            table[:, self.slices[leaf].variables] = self.slices[leaf].counts + self.pseudocount
        # The total needs a pseudocount for each of the column's values, and already includes two of them.
        totals = counts.sum(1, keepdims=True) + self.pseudocount * (
            self.coding.sizes[self.coding.column_of] - 2
        )
        shares: Floats = np.divide(counts, totals, out=np.ones_like(counts), where=counts > 0)
        return shares


def learn(task: Task) -> SumProductNetwork:
    """Learn a sum-product network, ignoring the formula.

    The G-test's threshold, the smallest slice that may still be divided, and the pseudocount are tuned on the
    task's validation rows, or by cross-validation if there are none.
    """
    deadline, variables = Deadline(task, DEFAULT_SECONDS), task.formula.variables
    coding, (trains, valids) = ColumnCoding.of(variables, task.formula.columns), _folds(task)
    trains = [Cases(coding.whole(cases.rows), cases.counts) for cases in trains]
    tried: list[tuple[float, tuple[Slice, ...], float]] = []
    for threshold in THRESHOLDS:
        bests = []
        for stage in zip(
            *(_grow(cases, coding, threshold, task.seed, deadline) for cases in trains), strict=False
        ):
            for pseudocount in PSEUDOCOUNTS:
                score = sum(
                    valid.sum(
                        SumProductNetwork(variables, coding, slices, pseudocount).log_likelihoods(valid.rows)
                    )
                    for slices, valid in zip(stage, valids, strict=False)
                )
                tried.append((score, stage[-1], pseudocount))
            bests.append(max(score for score, *_ in tried[-len(PSEUDOCOUNTS) :]))
            if len(bests) - np.argmax(bests) > PATIENCE:
                break
    _, slices, pseudocount = max(tried, key=lambda trial: trial[0])
    return SumProductNetwork(variables, coding, slices, pseudocount)


def _folds(task: Task) -> tuple[list[Cases], list[Cases]]:
    """Cases to grow networks on, and cases to score each on. The last network is the one that is kept."""
    cases = task.cases.occurring()
    if task.valid is not None or not FOLDS <= np.ceil(cases.weights).sum() < ENOUGH_ROWS:
        train, valid = task.split_cases()
        return [train], [valid]
    cases = cases.divided(cases.weights > 1)  # the folds divide cases, not rows
    fold = np.random.default_rng(task.seed).permutation(len(cases.rows)) % FOLDS
    trains = [cases.take(fold != k) for k in range(FOLDS)]
    return [*trains, cases], [cases.take(fold == k) for k in range(FOLDS)]


def _log_add(a: Floats, b: Floats) -> Floats:
    """np.logaddexp for finite numbers, at several times its speed."""
    total: Floats = np.maximum(a, b) + np.log(1 + np.exp(-np.minimum(np.abs(a - b), 40)))
    return total


def _leaf_log_likelihoods(logs: Floats, coding: ColumnCoding, rows: Rows) -> tuple[Floats, Bools]:
    """The log-likelihood of each row at each leaf, and a mask of the rows that leave a column no value."""
    places = coding.places(rows)
    at_leaves = logs @ (places[:, coding.column] == coding.place).astype(float).T
    impossible = np.zeros(len(rows), bool)
    if not coding.is_binary:  # a row may rule out some of a column's values without naming one
        gaps = np.flatnonzero((places == MISSING).any(1))
        allowed = coding.allowed(rows[gaps])
        left = coding.totals(allowed)
        impossible[gaps], narrowed = (left == 0).any(1), (left > 1) & (left < coding.sizes)
        for column in np.flatnonzero(narrowed.any(0)):
            own, some = coding.values[column], narrowed[:, column]
            # A leaf without the column has shares of 1, and must stay as it is.
            at_leaves[:, gaps[some]] += np.log(np.exp(logs[:, own]) @ allowed[some, own].T).clip(max=0)
    return at_leaves, impossible


def _grow(
    cases: Cases, coding: ColumnCoding, threshold: float, seed: int, deadline: Deadline
) -> Iterator[tuple[Slice, ...]]:
    """Yield ever larger networks. Each stage halves the number of cases that a slice needs to be divided."""
    rng = np.random.default_rng(seed)
    slices: list[Slice] = []
    pending: list[tuple[float, int, Cases]] = []  # a heap, with the most rows first

    def add(
        parent: int, share: float | None, variables: Indices, cells: Cases, divisible: bool = True
    ) -> None:
        if divisible and len(coding.part(variables)) > 1:
            heapq.heappush(pending, (-cells.total, len(slices), cells))
        shown = np.array([cells.rows == 0, cells.rows == 1])
        counts = shown.sum(1) if cells.counts is None else cells.counts @ shown
        slices.append(Slice(parent, share, variables, counts))

    add(NO_PARENT, None, np.arange(cases.rows.shape[1]), cases)
    yield tuple(slices)
    least = cases.total
    while least > 1 and deadline.left > 0:
        while pending and -pending[0][0] >= least and deadline.left > 0:
            deadline.report(f"{len(slices):,} nodes")
            _, node, cells = heapq.heappop(pending)
            parent, share, variables, _ = slices[node]
            part = coding.part(variables)
            connected = share is None and parent != NO_PARENT  # the G-test has already made this group
            groups = (
                np.zeros(len(variables), np.intp)
                if connected
                else _independent_groups(cells, part, threshold)
            )
            if groups.min() < groups.max():
                for group in np.unique(groups):
                    add(node, None, variables[groups == group], cells.over(groups == group), group >= 0)
            elif groups[0] >= 0 and 0 < (second := _cluster(cells, part, rng)).sum() < len(second):
                for cluster in (second, ~second):
                    add(node, cells.mean(cluster), variables, cells.take(cluster))
        yield tuple(slices)
        least //= 2


def _independent_groups(cases: Cases, coding: ColumnCoding, threshold: float) -> Indices:
    """For each variable, the number of its column's group. Columns in different groups are independent.

    A column that depends on no other column gets -1.
    """
    counts = pair_counts(cases.rows, cases.counts)
    shown, limit = counts.sum((0, 1)), np.array(threshold)
    if not coding.is_binary:  # the same significance, at the degrees of freedom of the values that occur
        xs = coding.variable[coding.starts]
        occurs = counts[coding.truth, coding.truth, coding.variable, coding.variable] > 0
        freedoms, which = np.unique((coding.totals(occurs) - 1).clip(1), return_inverse=True)
        shown = shown[np.ix_(xs, xs)]
        limit = chdtri(np.outer(freedoms, freedoms), chdtrc(1, threshold))[np.ix_(which, which)]
    dependent = 2 * shown * column_information(counts, coding) > limit
    groups = connected_components(csr_array(dependent), directed=False)[1] if dependent.any() else 0
    return np.where(dependent.any(0), groups, -1)[coding.column_of]


def _cluster(cases: Cases, coding: ColumnCoding, rng: np.random.Generator) -> Bools:
    """Which rows belong to the second of two naive Bayes components, fitted by EM."""
    rows = cases.rows
    shown = np.hstack([rows == 0, rows == 1]).astype(np.float32)
    is_value = np.zeros(shown.shape[1], np.float32)  # the 0s of a one-hot column are redundant
    is_value[coding.truth * np.intp(rows.shape[1]) + coding.variable] = 1
    belief, second = np.empty((2, len(rows)), np.float32), rng.random(len(rows), np.float32)
    for _ in range(EM_ROUNDS):
        belief[0], belief[1] = 1 - second, second
        if cases.counts is not None:
            belief *= cases.counts
        counts = (belief @ shown).reshape(2, 2, -1) + 0.1
        logs = np.log(counts / counts.sum(1, keepdims=True)).reshape(2, -1)
        priors = np.log(belief.sum(1) + 0.1)
        second = expit(shown @ ((logs[1] - logs[0]) * is_value) + priors[1] - priors[0])
    return second > 0.5
