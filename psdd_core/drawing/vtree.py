"""A vtree as a graph. Vtree node v has the id `v{v}`, and the edge above it `u{v}`."""

from collections import deque
from collections.abc import Container

import graphviz

from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.layout import PRIME, SUB, digraph, label, short_name

LEGEND = "Left: the primes' variables. Right: the subs'."


def vtree_graph(
    vtree: Vtree, root: int | None = None, opened: Container[int] | None = None, limit: int = 40
) -> graphviz.Digraph:
    """The top `limit` inner nodes under `root`, or those of them in `opened`. The others are folded."""
    graph = digraph(ordering="out", ranksep="0.18", nodesep="0.1")
    queue = deque([(vtree.root if root is None else root, "white")])
    while queue:
        node, colour = queue.popleft()
        name = f"v{node}"
        if not vtree.children[node] or not limit or (opened is not None and node not in opened):
            shape = {"shape": "box", "style": "filled,rounded", "width": "0.36", "height": "0.36"}
            graph.node(name, label(scope_text(vtree, node, 3)), id=name, fillcolor=colour, **shape)
            continue
        limit -= 1
        graph.node(name, "", id=name, shape="circle", width="0.22", height="0.22", fillcolor=colour)
        for child, side in zip(vtree.children[node], (PRIME, SUB), strict=True):
            graph.edge(name, f"v{child}", id=f"u{child}", arrowhead="none")
            queue.append((child, side))
    return graph


def scope_text(vtree: Vtree, node: int, most: int = 12) -> str:
    """
    >>> vtree = Vtree.from_nested("ABCD", ((0, 1), (2, 3)))
    >>> scope_text(vtree, vtree.root), scope_text(vtree, vtree.root, most=3)
    ('A, B, C, D', 'A +3')
    """
    names = [short_name(vtree.variables[variable]) for variable in vtree.scope(node)]
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 2])} +{len(names) - most + 2}"
