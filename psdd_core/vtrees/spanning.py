"""Maximum spanning trees over the variables. With mutual information as weights, one is a Chow-Liu tree.

A tree is an array that holds each node's parent.
"""

from typing import Protocol

import numpy as np

from psdd_core.rows import Floats, Indices

NO_PARENT = -1


class PairWeights(Protocol):
    """A symmetric matrix, or an object that works out a node's weights to some others when asked."""

    def __len__(self) -> int: ...

    def __getitem__(self, at: tuple[int, Indices], /) -> Floats: ...


def spanning_tree(weights: PairWeights) -> Indices:
    """Return each node's parent in a maximum spanning tree rooted at node 0.

    This is Prim's algorithm. It needs one row of the matrix at a time, whereas SciPy's sorts all the edges.
    """
    parent, others = np.full(len(weights), NO_PARENT), np.arange(len(weights))
    # For each of `others`: its heaviest link to the tree so far, and whether it is still outside the tree.
    position, best, outside = 0, np.full(len(weights), -np.inf), np.ones(len(weights), bool)
    for remaining in reversed(range(1, len(weights))):
        node, outside[position], best[position] = int(others[position]), False, -np.inf
        if remaining < 0.9 * len(others):  # Now and then, drop the nodes that are in the tree.
            others, best, outside = others[outside], best[outside], outside[outside]
        row = weights[node, others]
        closer = outside & (row > best)
        parent[others[closer]], best[closer] = node, row[closer]
        position = int(best.argmax())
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
    import networkx as nx  # NetworkX is slow to import.

    tree = nx.from_dict_of_lists(dict(enumerate(children_of(parent))))
    centres = nx.tree.center(tree)
    root = max(centres, key=lambda node: parent[node] in centres)  # of two centres, the child
    above = dict(nx.bfs_predecessors(tree, root))
    return np.array([above.get(node, NO_PARENT) for node in range(len(parent))])
