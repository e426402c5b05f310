from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.stats import entropy

from psdd_core.errors import TooLargeError
from psdd_core.learners import chow_liu
from psdd_core.learners.chow_liu import ChowLiuTree, mutual_information, pair_counts
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from psdd_core.vtrees.spanning import centred, spanning_tree


@pytest.mark.parametrize("values", [(0, 1), (-1, 0, 1)])
def test_pair_counts_count_pairs(values, monkeypatch):
    monkeypatch.setattr(chow_liu, "CHUNK", 16)
    rng = np.random.default_rng(0)
    rows = rng.choice(values, (50, 4)).astype(np.int8)
    counts, pairs = pair_counts(rows), chow_liu.PairInformation(rows)
    for a, b, i, j in np.ndindex(counts.shape):
        assert (
            counts[a, b, i, j]
            == pairs.counts(np.array([i]), np.arange(4))[a, b, j]
            == ((rows[:, i] == a) & (rows[:, j] == b)).sum()
        )


def test_mutual_information_is_the_entropy_saved():
    rows = (np.random.default_rng(1).random((30, 4)) < [0, 0.3, 0.5, 0.9]).astype(np.int8)
    counts = pair_counts(rows)
    for i, j in combinations(range(4), 2):
        joint = counts[:, :, i, j]
        saved = entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())
        assert mutual_information(counts)[i, j] == pytest.approx(saved, abs=1e-12)


@pytest.mark.parametrize("nodes", [1, 2, 3, 8, 30])
def test_the_tree_is_maximal_and_rooted_at_its_centre(nodes):
    weights = np.random.default_rng(nodes).random((nodes, nodes))
    weights += weights.T
    parent = centred(spanning_tree(weights))
    edges = np.zeros_like(weights)
    edges[parent[parent >= 0], np.flatnonzero(parent >= 0)] = 1
    assert (edges * weights).sum() == pytest.approx(-minimum_spanning_tree(-np.triu(weights, 1)).sum())
    farthest = shortest_path(edges, directed=False).max(1)
    assert farthest[parent.argmin()] == farthest.min() < np.inf


def test_an_unsmoothed_tree_over_two_variables_gives_the_frequencies():
    rows = np.array([[1, 0], [1, 1], [1, 1], [0, 1]], np.int8)
    tree = ChowLiuTree.from_counts("AB", pair_counts(rows), pseudocount=0)
    worlds = np.array(list(product((0, 1), repeat=2)), np.int8)
    assert np.exp(tree.log_likelihoods(worlds)) == pytest.approx([0, 0.25, 0.25, 0.5])


@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_tree_learned_line_by_line_is_that_of_the_whole_matrix(missing):
    rng = np.random.default_rng(2)
    rows = ((rng.random((300, 12)) < 0.2).cumsum(axis=1) % 2).astype(np.int8)
    rows[rng.random(rows.shape) < missing] = -1
    formula = parse("true", "ABCDEFGHIJKL")
    ours, whole = (
        chow_liu.learn(Task(formula, rows)),
        ChowLiuTree.from_counts(formula.variables, pair_counts(rows)),
    )
    assert (ours.parent == whole.parent).all()
    assert ours.log_table == pytest.approx(whole.log_table)


def test_too_many_columns_are_refused_before_memory_runs_out():
    with pytest.raises(TooLargeError, match="more than 3,000 columns"):
        pair_counts(np.zeros((2, 10_000), np.int8))
