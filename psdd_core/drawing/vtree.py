"""A vtree as a graph. Vtree node v has the id `v{v}`, and the edge above it `u{v}`."""

import textwrap
from collections import deque
from collections.abc import Sequence

from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.layout import PRIME, SUB, Diagram, digraph, label, short_name
from psdd_core.logic import notation
from psdd_core.logic.columns import Column

LEGEND = "Left: the primes' variables. Right: the subs'."


def vtree_graph(
    vtree: Vtree, root: int | None = None, limit: int = 40, columns: Sequence[Column] = ()
) -> Diagram:
    """The top `limit` inner nodes under `root`. The others are folded."""
    graph = digraph(ordering="out", ranksep="0.18", nodesep="0.08", pad="0.06")
    queue = deque([(vtree.root if root is None else root, "white")])
    while queue:
        node, colour = queue.popleft()
        name = f"v{node}"
        if not vtree.children[node] or not limit:
            shape = {"shape": "box", "style": "filled,rounded", "width": "0.36", "height": "0.36"}
            text = scope_text(vtree, node, 3, columns)
            parts = text.split(", ") if " = " in text else [text]
            lines = "\n".join(
                textwrap.fill(part, 11, break_long_words=False, break_on_hyphens=False) for part in parts
            )
            graph.node(name, label(lines), id=name, fillcolor=colour, **shape)
            continue
        limit -= 1
        graph.node(name, "", id=name, shape="circle", width="0.22", height="0.22", fillcolor=colour)
        for child, side in zip(vtree.children[node], (PRIME, SUB), strict=True):
            graph.edge(name, f"v{child}", id=f"u{child}", arrowhead="none")
            queue.append((child, side))
    return graph


def scope_text(vtree: Vtree, node: int, most: int = 12, columns: Sequence[Column] = ()) -> str:
    """A column that lies wholly under the node is named once.

    >>> vtree = Vtree.from_nested("ABCD", ((0, 1), (2, 3)))
    >>> scope_text(vtree, vtree.root), scope_text(vtree, vtree.root, most=3)
    ('A, B, C, D', 'A +3')
    """
    scope = dict.fromkeys(vtree.variables[variable] for variable in vtree.scope(node))
    inside = (column for column in columns if column.variables[1:] and scope.keys() >= set(column.variables))
    owners = {variable: column.name for column in inside for variable in column.variables}
    found = list(dict.fromkeys(owners.get(variable, variable) for variable in scope))
    names = [
        short_name(name if name not in scope else notation.label(name, columns)) for name in found[:most]
    ]
    if len(found) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 2])} +{len(found) - most + 2}"
