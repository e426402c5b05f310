from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.stats import entropy

from psdd_core.errors import TooLargeError
from psdd_core.learners import chow_liu
from psdd_core.learners.chow_liu import ChowLiuTree, mutual_information, pair_counts
from psdd_core.vtrees.spanning import centred, spanning_tree


@pytest.mark.parametrize("values", [(0, 1), (-1, 0, 1)])
@pytest.mark.parametrize("weighted", [False, True])
def test_pair_counts_count_pairs(values, weighted, monkeypatch):
    monkeypatch.setattr(chow_liu, "CHUNK", 16)
    rng = np.random.default_rng(0)
    rows = rng.choice(values, (50, 4)).astype(np.int8)
    weights = rng.random(50) if weighted else np.ones(50)
    counts = pair_counts(rows, weights if weighted else None)
    for a, b, i, j in np.ndindex(counts.shape):
        assert counts[a, b, i, j] == pytest.approx(weights[(rows[:, i] == a) & (rows[:, j] == b)].sum())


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


def test_too_many_columns_are_refused_before_memory_runs_out():
    with pytest.raises(TooLargeError, match="more than 3,000 columns"):
        pair_counts(np.zeros((2, 10_000), np.int8))
