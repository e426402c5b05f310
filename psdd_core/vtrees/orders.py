"""Orders the leaves of a right-linear vtree so that variables that depend on each other are close.

A circuit on such a vtree reads the variables in order, and its nodes must carry whatever the earlier ones
say about the later ones. The closer dependent variables are, the fewer nodes that takes. An *affinity* is a
symmetric matrix that says how strongly each pair depends on each other.
"""

from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.linalg import inv
from scipy.spatial.distance import squareform

from psdd_core.rows import Floats
from psdd_core.vtrees.spanning import centred, children_of, spanning_tree, top_down

Order = Literal["clusters", "direct", "tree", "columns"]
"""How to order: by clustering mutual information ("clusters") or partial correlations ("direct"), along the
Chow-Liu tree ("tree"), or as the table's columns stand ("columns")."""


def draw_order(affinity: Floats, noise: float, rng: np.random.Generator, *, along_tree: bool) -> list[int]:
    """Return an order by clustering, or with `along_tree`, by walking the maximum spanning tree.

    To vary the result, each affinity is first multiplied by a random factor between 1 and exp(2 × noise).
    """
    if (count := len(affinity)) < 2:
        return [0]
    jitter = rng.random((count, count), np.float32)
    affinity = affinity * np.exp(noise * (jitter + jitter.T))
    return _depth_first(affinity) if along_tree else _clustered(affinity)[:: rng.choice((1, -1))]


def partial_correlations(scatter: Floats) -> Floats:
    """Return each pair's correlation given all other variables, up to its sign, from a scatter matrix."""
    # Adding 1 to the diagonal keeps the matrix invertible if some columns are constant or collinear.
    precision: Floats = inv(scatter + np.eye(len(scatter)), check_finite=False)
    scale: Floats = np.sqrt(precision.diagonal())
    return precision / scale / scale[:, None]


def _clustered(affinity: Floats) -> list[int]:
    """Order the variables by agglomerative clustering with average linkage.

    Each cluster is an ordered run. Two runs can be joined end to end in four ways, and we take the one with
    the most affinity between variables that end up near each other.
    """
    runs = [[x] for x in range(len(affinity))]
    nearness = 1 / (2 + np.add.outer(*[np.arange(len(affinity))] * 2))
    for i, j in linkage(squareform(affinity.max() - affinity, checks=False), "average")[:, :2].astype(int):
        a, b = runs[i], runs[j]
        between, near = affinity[np.ix_(a, b)], nearness[: len(a), : len(b)]
        _, s, t = max((np.vdot(between[::-s, ::t], near), s, t) for s in (1, -1) for t in (1, -1))
        runs.append(a[::s] + b[::t])
    return runs[-1]


def _depth_first(affinity: Floats) -> list[int]:
    """Walk the maximum spanning tree depth first. Small subtrees go first, to stay near their parents."""
    parent = centred(spanning_tree(affinity))
    children, (root, *others) = children_of(parent), top_down(parent)
    sizes = np.ones(len(parent))
    for x in reversed(others):
        sizes[parent[x]] += sizes[x]
    order, stack = [], [root]
    while stack:
        order.append(x := stack.pop())
        stack += sorted(children[x], key=lambda child: -sizes[child])
    return order
