"""Cutset networks: a decision tree over columns, with a Chow-Liu tree at each leaf."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from psdd_core.learners.baseline import Baseline
from psdd_core.learners.chow_liu import ChowLiuTree, column_information, pair_counts
from psdd_core.learners.coding import ColumnCoding
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.columns.column import Column
from psdd_core.rows import MISSING, Cases, Floats, Indices, Rows

DEFAULT_SECONDS = 30
CANDIDATES = 4
"""How many of a leaf's most informative columns are tried as its cut."""


@dataclass(frozen=True, eq=False)
class Leaf:
    """A leaf of the decision tree, with the Chow-Liu tree over the columns that remain."""

    path: dict[int, int]
    """The values that lead to this leaf, for the variables of every column that was cut on the way."""
    log_weight: float
    """The log-probability of that path."""
    variables: Indices
    """The variables that are not on the path. The tree is over these."""
    tree: ChowLiuTree


@dataclass(frozen=True, eq=False, repr=False)
class CutsetNetwork(Baseline):
    variables: tuple[str, ...]
    leaves: tuple[Leaf, ...]
    columns: tuple[Column, ...] = ()

    @property
    def size(self) -> int:
        return len(self.leaves) - 1 + sum(leaf.tree.size for leaf in self.leaves)

    def log_likelihoods(self, rows: Rows) -> Floats:
        result = np.full(len(rows), -np.inf)
        for leaf in self.leaves:
            reach = np.arange(len(rows))
            for x, value in leaf.path.items():
                reach = reach[rows[reach, x] != 1 - value]  # a missing cell goes both ways
            term = leaf.log_weight + leaf.tree.log_likelihoods(rows[reach][:, leaf.variables])
            result[reach] = np.logaddexp(result[reach], term)
        return result

    def draw(self, count: int, rng: np.random.Generator) -> Rows:
        rows = np.empty((count, len(self.variables)), np.int8)
        chosen = rng.choice(len(self.leaves), count, p=np.exp([leaf.log_weight for leaf in self.leaves]))
        for number, leaf in enumerate(self.leaves):
            reach = np.flatnonzero(chosen == number)[:, None]
            rows[reach, np.array(list(leaf.path), np.intp)] = list(leaf.path.values())
            rows[reach, leaf.variables] = leaf.tree.draw(len(reach), rng)
        return rows


def learn(task: Task) -> CutsetNetwork:
    """Learn a cutset network, ignoring the formula.

    Cutting a leaf on a column replaces it by one leaf for each value of that column. Leaves are cut, breadth
    first, for as long as that raises the Bayesian information criterion (BIC).
    """
    deadline, rng = Deadline(task, DEFAULT_SECONDS), np.random.default_rng(task.seed)
    variables = task.formula.variables
    coding = ColumnCoding.of(variables, task.formula.columns)
    train = Cases(coding.whole(task.train), task.counts).occurring()
    surplus = train.surplus
    # A cut sends a row with a missing cell down a random branch.
    train = train.divided(train.rows.min(axis=1) == MISSING)
    tree = ChowLiuTree.from_counts(variables, pair_counts(train.rows, train.counts), coding=coding)
    pending = deque([(Leaf({}, 0.0, np.arange(len(variables)), tree), train)])
    leaves: list[Leaf] = []
    while pending and deadline.left > 0:
        deadline.report(f"{len(leaves) + len(pending):,} Chow-Liu trees")
        leaf, cases = pending.popleft()
        if branches := _best_cut(leaf, cases, surplus, rng, deadline):
            pending.extend(branches)
        else:
            leaves.append(leaf)
    return CutsetNetwork(variables, (*leaves, *(leaf for leaf, _ in pending)))


def _best_cut(
    leaf: Leaf, cases: Cases, surplus: float, rng: np.random.Generator, deadline: Deadline
) -> list[tuple[Leaf, Cases]]:
    """The new leaves of the best cut, each with its cases. The list is empty if no cut raises the BIC.

    Cuts are judged as if every count were divided by `surplus`. See `Cases.surplus`.
    """
    coding = leaf.tree.coding
    if len(coding) < 3:  # a tree over two columns can be any distribution
        return []
    counts, places = pair_counts(cases.rows, cases.counts), coding.places(cases.rows)
    best: list[tuple[Leaf, Cases]] = []
    penalty = surplus * math.log(max(cases.total / surplus, 2)) / 2
    best_score = _bic(leaf.tree, counts, cases.total, penalty)
    promise = column_information(counts, coding).sum(0) / (coding.sizes - 1).clip(1)  # per added tree
    for cut in np.argsort(-promise, kind="stable")[:CANDIDATES].tolist():
        values, size = places[:, cut].copy(), int(coding.sizes[cut])
        seen, missing = values[values != MISSING], values == MISSING
        if deadline.left <= 0 or (seen == seen[:1]).all():
            continue
        shares = None if cases.counts is None else cases.counts[~missing] / cases.counts[~missing].sum()
        values[missing] = rng.choice(seen, missing.sum(), p=shares)
        own, rest = np.flatnonzero(coding.column_of == cut), np.flatnonzero(coding.column_of != cut)
        names, others = [leaf.tree.variables[x] for x in rest.tolist()], coding.part(rest)
        branches, score = [], 0.0
        for value, cells in enumerate(coding.part(own).rows(np.arange(size)[:, None]).tolist()):
            if deadline.left <= 0:
                return best
            some = cases.take(values == value).over(rest)
            some_counts = pair_counts(some.rows, some.counts)
            log_share = math.log((some.total + 1) / (cases.total + size))
            # Finding the centre takes time, and matters only for a tree that becomes a vtree.
            tree = ChowLiuTree.from_counts(names, some_counts, coding=others, centre=False)
            score += some.total * log_share + _bic(tree, some_counts, some.total, penalty)
            path = leaf.path | dict(zip(leaf.variables[own].tolist(), cells, strict=True))
            branches.append((Leaf(path, leaf.log_weight + log_share, leaf.variables[rest], tree), some))
        if score > best_score:
            best, best_score = branches, score
    return best


def _bic(tree: ChowLiuTree, counts: Floats, rows: float, penalty: float) -> float:
    """The BIC score of a tree that has this many `rows`: its log-likelihood, less `penalty` per parameter."""
    cells = tree.families.counts(counts)
    # Counts are turned into shares. Otherwise a pair of columns would score better for having more gaps.
    shares = cells / np.add.reduceat(cells, tree.families.offsets).clip(1e-300).repeat(tree.families.areas)
    return rows * float((shares * tree.log_table).sum()) - tree.size * penalty
