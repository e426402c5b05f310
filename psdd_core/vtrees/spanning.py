"""Spanning trees over the variables, each held as an array of parents."""

import networkx as nx
import numpy as np

from psdd_core.rows import Floats, Indices

NO_PARENT = -1


def spanning_tree(weights: Floats) -> Indices:
    """Each node's parent in a maximum spanning tree rooted at node 0.

    Prim's algorithm: on a full matrix it beats SciPy's, which sorts every edge.
    """
    weights = weights.copy()
    parent = np.full(len(weights), NO_PARENT)
    best = np.full(len(weights), -np.inf)
    node = 0
    for _ in range(len(weights) - 1):
        weights[:, node] = best[node] = -np.inf
        parent[weights[node] > best] = node
        node = int(np.maximum(best, weights[node], out=best).argmax())
    return parent


def children_of(parent: Indices) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in parent]
    for node, above in enumerate(parent.tolist()):
        if above != NO_PARENT:
            children[above].append(node)
    return children


def top_down(parent: Indices) -> list[int]:
    """The nodes by depth, the root first."""
    children, order = children_of(parent), [int(parent.argmin())]
    for node in order:
        order.extend(children[node])
    return order


def centred(parent: Indices) -> Indices:
    """The same tree, rooted at its Jordan centre: the node nearest to its farthest node.

    >>> centred(np.array([-1, 0, 1, 2, 3])).tolist()
    [1, 2, -1, 2, 3]
    """
    tree = nx.from_dict_of_lists(dict(enumerate(children_of(parent))))
    centres = nx.tree.center(tree)
    root = max(centres, key=lambda node: parent[node] in centres)  # of two, the lower
    above = dict(nx.bfs_predecessors(tree, root))
    return np.array([above.get(node, NO_PARENT) for node in range(len(parent))])
