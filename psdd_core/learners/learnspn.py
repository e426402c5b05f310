"""LearnSPN: split the columns where a G-test finds them independent, and otherwise cluster the rows."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from psdd_core.learners.chow_liu import mutual_information, pair_counts
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.columns import Column
from psdd_core.rows import Floats, Indices, Rows
from psdd_core.vtrees.spanning import NO_PARENT

DEFAULT_SECONDS = 30
THRESHOLDS = (19.51, 3.84)
"""Values of the G statistic past which two columns depend on each other: significance 1e-5 and 0.05."""
PSEUDOCOUNTS = (0.25, 1.0, 4.0)
FOLDS = 5
ENOUGH_ROWS = 1_000
"""From this many rows on, one fold is enough for cross-validation."""
PATIENCE = 2
EM_ROUNDS = 12
CHUNK = 1_024


class Slice(NamedTuple):
    """A node: some rows by some columns. Until it is split, its columns are independent."""

    parent: int
    share: float | None
    """Its weight under a sum; None under a product."""
    columns: Indices
    counts: Floats
    """How many of its rows have a 0, and how many a 1, in each of its columns."""


@dataclass(frozen=True, eq=False)
class SumProductNetwork:
    variables: tuple[str, ...]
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
        return len(sums) - len(set(sums)) + sum(len(self.slices[leaf].columns) for leaf in self._leaves)

    def log_likelihoods(self, rows: Rows) -> Floats:
        counts = np.zeros((len(self._leaves), 2, len(self.variables)))
        for table, leaf in zip(counts, self._leaves, strict=True):
            table[:, self.slices[leaf].columns] = self.slices[leaf].counts + self.pseudocount
        shares = np.divide(counts, counts.sum(1, keepdims=True), out=np.ones_like(counts), where=counts > 0)
        logs = np.log(shares).reshape(len(counts), -1)
        result = np.empty(len(rows))
        for start in range(0, len(rows), CHUNK):
            values = dict(zip(self._leaves, logs @ _indicators(rows[start : start + CHUNK]).T, strict=True))
            for node in reversed(range(len(self.slices))):
                parent, share, *_ = self.slices[node]
                value = values.pop(node) + np.log(share or 1)
                join = np.add if share is None else _log_add
                values[parent] = join(values[parent], value) if parent in values else value
            result[start : start + CHUNK] = values[NO_PARENT]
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
        for leaf in self._leaves:
            _, _, columns, counts = self.slices[leaf]
            ones = (counts[1] + self.pseudocount) / (counts.sum(0) + 2 * self.pseudocount)
            rows[reach[leaf][:, None], columns] = rng.random((len(reach[leaf]), len(columns))) < ones
        return rows


def learn(task: Task) -> SumProductNetwork:
    """Tuned on the task's validation rows, or without them by cross-validation. It ignores the formula.

    Tuning picks the G-test's threshold, how small a slice may still be split, and the pseudocount.
    """
    deadline, variables = Deadline(task, DEFAULT_SECONDS), task.formula.variables
    trains, valids = _folds(task)
    tried: list[tuple[float, tuple[Slice, ...], float]] = []
    for threshold in THRESHOLDS:
        bests = []
        for stage in zip(*(_grow(rows, threshold, task.seed, deadline) for rows in trains), strict=False):
            for pseudocount in PSEUDOCOUNTS:
                score = sum(
                    SumProductNetwork(variables, slices, pseudocount).log_likelihoods(valid).sum()
                    for slices, valid in zip(stage, valids, strict=False)
                )
                tried.append((score, stage[-1], pseudocount))
            bests.append(max(score for score, *_ in tried[-len(PSEUDOCOUNTS) :]))
            if len(bests) - np.argmax(bests) > PATIENCE:
                break
    _, slices, pseudocount = max(tried, key=lambda trial: trial[0])
    return SumProductNetwork(variables, slices, pseudocount)


def _folds(task: Task) -> tuple[list[Rows], list[Rows]]:
    """Rows to grow networks on, and rows to score each on. The last network is the one that is kept."""
    if task.valid is not None or not FOLDS <= len(task.train) < ENOUGH_ROWS:
        train, valid = task.split()
        return [train], [valid]
    fold = np.random.default_rng(task.seed).permutation(len(task.train)) % FOLDS
    trains = [task.train[fold != k] for k in range(FOLDS)]
    return [*trains, task.train], [task.train[fold == k] for k in range(FOLDS)]


def _log_add(a: Floats, b: Floats) -> Floats:
    """np.logaddexp for finite numbers, at several times its speed."""
    total: Floats = np.maximum(a, b) + np.log(1 + np.exp(-np.minimum(np.abs(a - b), 40)))
    return total


def _indicators(rows: Rows) -> Floats:
    """For each row, which cells are 0 and then which are 1. A missing cell is neither."""
    return np.hstack([rows == 0, rows == 1]).astype(float)


def _grow(rows: Rows, threshold: float, seed: int, deadline: Deadline) -> Iterator[tuple[Slice, ...]]:
    """Ever larger networks: before each, the least number of rows in a slice that may be split is halved."""
    rng = np.random.default_rng(seed)
    slices: list[Slice] = []
    pending: list[tuple[int, int, Rows]] = []  # a heap, with the most rows first

    def add(parent: int, share: float | None, columns: Indices, cells: Rows, divisible: bool = True) -> None:
        if divisible and len(columns) > 1:
            heapq.heappush(pending, (-len(cells), len(slices), cells))
        slices.append(Slice(parent, share, columns, np.stack([(cells == 0).sum(0), (cells == 1).sum(0)])))

    add(NO_PARENT, None, np.arange(rows.shape[1]), rows)
    yield tuple(slices)
    least = len(rows)
    while least > 1 and deadline.left > 0:
        while pending and -pending[0][0] >= least and deadline.left > 0:
            deadline.report(f"{len(slices):,} nodes")
            _, node, cells = heapq.heappop(pending)
            parent, share, columns, _ = slices[node]
            connected = share is None and parent != NO_PARENT  # the test that made it would find no more
            groups = np.zeros(len(columns), np.intp) if connected else _independent_groups(cells, threshold)
            if groups.min() < groups.max():
                for group in np.unique(groups):
                    add(node, None, columns[groups == group], cells[:, groups == group], group >= 0)
            elif groups[0] >= 0 and 0 < (second := _cluster(cells, rng)).sum() < len(cells):
                for cluster in (second, ~second):
                    add(node, cluster.mean(), columns, cells[cluster])
        yield tuple(slices)
        least //= 2


def _independent_groups(rows: Rows, threshold: float) -> Indices:
    """Number the columns so that no two groups depend on each other; -1 for those that depend on none."""
    counts = pair_counts(rows)
    dependent = 2 * counts.sum((0, 1)) * mutual_information(counts) > threshold
    groups = connected_components(csr_array(dependent), directed=False)[1] if dependent.any() else 0
    return np.where(dependent.any(0), groups, -1)


def _cluster(rows: Rows, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Which rows belong to the second of two naive Bayes components, fitted by EM."""
    shown = _indicators(rows).astype(np.float32)
    belief, second = np.empty((2, len(rows)), np.float32), rng.random(len(rows), np.float32)
    for _ in range(EM_ROUNDS):
        belief[0], belief[1] = 1 - second, second
        counts = (belief @ shown).reshape(2, 2, -1) + 0.1
        logs = np.log(counts / counts.sum(1, keepdims=True)).reshape(2, -1)
        priors = np.log(belief.sum(1) + 0.1)
        second = expit(shown @ (logs[1] - logs[0]) + priors[1] - priors[0])
    return second > 0.5
