"""Orders for a right-linear vtree that keep dependent variables close, so that little must be remembered."""

from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.linalg import inv
from scipy.spatial.distance import squareform

from psdd_core.rows import Floats
from psdd_core.vtrees.spanning import centred, children_of, spanning_tree, top_down

Order = Literal["clusters", "direct", "tree", "columns"]
"""By clusters of mutual information or partial correlation, along the Chow-Liu tree, or as in the table."""


def draw_order(affinity: Floats, noise: float, rng: np.random.Generator, *, along_tree: bool) -> list[int]:
    """By clusters, or along the spanning tree. `noise` is how far, in logs, each affinity is shaken."""
    if (count := len(affinity)) < 2:
        return [0]
    shake = rng.random((count, count), np.float32)
    affinity = affinity * np.exp(noise * (shake + shake.T))
    return _depth_first(affinity) if along_tree else _clustered(affinity)[:: rng.choice((1, -1))]


def partial_correlations(scatter: Floats) -> Floats:
    # One row's worth on the diagonal keeps constant and collinear columns invertible.
    precision: Floats = inv(scatter + np.eye(len(scatter)), check_finite=False)
    scale: Floats = np.sqrt(precision.diagonal())
    return precision / scale / scale[:, None]


def _clustered(affinity: Floats) -> list[int]:
    """Join runs of variables by average linkage, each time at the two ends that attract each other most."""
    runs = [[x] for x in range(len(affinity))]
    nearness = 1 / (2 + np.add.outer(*[np.arange(len(affinity))] * 2))
    for i, j in linkage(squareform(affinity.max() - affinity, checks=False), "average")[:, :2].astype(int):
        a, b = runs[i], runs[j]
        between, near = affinity[np.ix_(a, b)], nearness[: len(a), : len(b)]
        _, s, t = max((np.vdot(between[::-s, ::t], near), s, t) for s in (1, -1) for t in (1, -1))
        runs.append(a[::s] + b[::t])
    return runs[-1]


def _depth_first(affinity: Floats) -> list[int]:
    """The spanning tree with small subtrees first, so that few parents wait for a child at any time."""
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
