"""Cutset networks: a decision tree over variables, with a Chow-Liu tree at each leaf."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from psdd_core.learners.chow_liu import ChowLiuTree, family_counts, mutual_information, pair_counts
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.columns import Column
from psdd_core.rows import MISSING, Floats, Indices, Rows

DEFAULT_SECONDS = 30
CANDIDATES = 4
"""How many of a leaf's most informative variables are tried as its cut."""


@dataclass(frozen=True, eq=False)
class Leaf:
    path: dict[int, int]
    """The value of each column that was cut on the way here."""
    log_weight: float
    columns: Indices
    """The other columns, which are the tree's."""
    tree: ChowLiuTree


@dataclass(frozen=True, eq=False)
class CutsetNetwork:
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
            for column, value in leaf.path.items():
                reach = reach[rows[reach, column] != 1 - value]  # a missing cell goes both ways
            term = leaf.log_weight + leaf.tree.log_likelihoods(rows[reach][:, leaf.columns])
            result[reach] = np.logaddexp(result[reach], term)
        return result

    def draw(self, count: int, rng: np.random.Generator) -> Rows:
        rows = np.empty((count, len(self.variables)), np.int8)
        chosen = rng.choice(len(self.leaves), count, p=np.exp([leaf.log_weight for leaf in self.leaves]))
        for number, leaf in enumerate(self.leaves):
            reach = np.flatnonzero(chosen == number)[:, None]
            rows[reach, np.array(list(leaf.path), np.intp)] = list(leaf.path.values())
            rows[reach, leaf.columns] = leaf.tree.draw(len(reach), rng)
        return rows


def learn(task: Task) -> CutsetNetwork:
    """Cut leaves, breadth first, for as long as that raises the BIC score. It ignores the formula."""
    deadline, rng = Deadline(task, DEFAULT_SECONDS), np.random.default_rng(task.seed)
    variables = task.formula.variables
    tree = ChowLiuTree.from_counts(variables, pair_counts(task.train))
    pending = deque([(Leaf({}, 0.0, np.arange(len(variables)), tree), task.train)])
    leaves: list[Leaf] = []
    while pending and deadline.left > 0:
        deadline.report(f"{len(leaves) + len(pending):,} Chow-Liu trees")
        leaf, rows = pending.popleft()
        if halves := _best_cut(leaf, rows, rng, deadline):
            pending.extend(halves)
        else:
            leaves.append(leaf)
    return CutsetNetwork(variables, (*leaves, *(leaf for leaf, _ in pending)))


def _best_cut(
    leaf: Leaf, rows: Rows, rng: np.random.Generator, deadline: Deadline
) -> list[tuple[Leaf, Rows]]:
    """The two halves of the best cut, each with its rows over its columns; none if no cut pays."""
    if len(leaf.columns) < 3:  # a tree over two variables can be any distribution
        return []
    counts = pair_counts(rows)
    best, best_score = [], _bic(leaf.tree, counts, len(rows), len(rows))
    for cut in np.argsort(-mutual_information(counts).sum(0), kind="stable")[:CANDIDATES].tolist():
        values = rows[:, cut].copy()
        seen, missing = values[values != MISSING], values == MISSING
        if deadline.left <= 0 or not 0 < seen.sum() < len(seen):
            continue
        values[missing] = rng.choice(seen, missing.sum())
        rest = np.delete(np.arange(len(leaf.columns)), cut)
        names = leaf.tree.variables[:cut] + leaf.tree.variables[cut + 1 :]
        halves, score = [], 0.0
        for value in (0, 1):
            half = rows[values == value][:, rest]
            half_counts, log_share = pair_counts(half), math.log((len(half) + 1) / (len(rows) + 2))
            tree = ChowLiuTree.from_counts(names, half_counts)
            score += len(half) * log_share + _bic(tree, half_counts, len(half), len(rows))
            path = leaf.path | {int(leaf.columns[cut]): value}
            halves.append((Leaf(path, leaf.log_weight + log_share, leaf.columns[rest], tree), half))
        if score > best_score:
            best, best_score = halves, score
    return best


def _bic(tree: ChowLiuTree, counts: Floats, rows: int, among: int) -> float:
    """The log-likelihood of the tree's `rows`, less the price of its parameters in a sample of `among`."""
    families = family_counts(counts, tree.parent)
    # Shares, not counts: otherwise a pair of variables would score better for being missing more often.
    shares = families / np.maximum(families.sum((1, 2), keepdims=True), 1)
    return rows * float((shares * tree.log_table).sum()) - tree.size * math.log(among) / 2
