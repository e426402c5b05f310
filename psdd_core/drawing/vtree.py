"""A vtree as a graph. Vtree node v has the id `v{v}`, and the edge above it `u{v}`."""

import textwrap
from collections import deque
from collections.abc import Sequence

from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.layout import PRIME, SUB, DotGraph, digraph, label
from psdd_core.drawing.names import scope_text
from psdd_core.logic.columns.column import Column

LEGEND = "Left: the primes' variables. Right: the subs'."


def vtree_graph(
    vtree: Vtree, root: int | None = None, limit: int = 40, columns: Sequence[Column] = ()
) -> DotGraph:
    """The top `limit` inner nodes under `root`. The others are folded."""
    graph = digraph(ordering="out", ranksep="0.18", nodesep="0.08", pad="0.06")
    queue = deque([(vtree.root if root is None else root, "white")])
    while queue:
        node, colour = queue.popleft()
        name = f"v{node}"
        if not vtree.children[node] or not limit:
            shape = {"shape": "box", "style": "filled,rounded", "width": "0.36", "height": "0.36"}
            lines = textwrap.fill(
                scope_text(vtree, node, 3, columns), 12, break_on_hyphens=False, break_long_words=False
            )
            graph.node(name, label(lines), id=name, fillcolor=colour, **shape)
            continue
        limit -= 1
        graph.node(name, "", id=name, shape="circle", width="0.22", height="0.22", fillcolor=colour)
        for child, side in zip(vtree.children[node], (PRIME, SUB), strict=True):
            graph.edge(name, f"v{child}", id=f"u{child}", arrowhead="none")
            queue.append((child, side))
    return graph
