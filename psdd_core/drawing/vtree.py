"""Draws a vtree. Vtree node v has the id `v{v}`, and the edge above it has the id `u{v}`."""

import textwrap
from collections import deque
from collections.abc import Sequence

from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.layout import PRIME, SUB, DotGraph, digraph, label
from psdd_core.drawing.names import scope_text
from psdd_core.logic.columns.column import Column

LEGEND = "Primes test the variables on the left, and subs those on the right."


def vtree_graph(
    vtree: Vtree, root: int | None = None, limit: int = 40, columns: Sequence[Column] = ()
) -> DotGraph:
    """Draw the top `limit` inner nodes under `root`. Each other subtree is one box that names its variables.

    A subtree that holds exactly one column is always one box.
    """
    graph = digraph(ordering="out", ranksep="0.18", nodesep="0.08", pad="0.06")
    root = vtree.root if root is None else root
    opened, queue = _opened(vtree, root, limit, columns), deque([(root, "white")])
    while queue:
        node, colour = queue.popleft()
        name = f"v{node}"
        if node not in opened:
            shape = {"shape": "box", "style": "filled,rounded", "width": "0.36", "height": "0.36"}
            names = scope_text(vtree, node, 3, columns).replace(" more", "\N{NO-BREAK SPACE}more")
            lines = textwrap.fill(names, 12, break_on_hyphens=False, break_long_words=False)
            graph.node(name, label(lines), id=name, fillcolor=colour, **shape)
            continue
        graph.node(name, "", id=name, shape="circle", width="0.22", height="0.22", fillcolor=colour)
        for child, side in zip(vtree.children[node], (PRIME, SUB), strict=True):
            graph.edge(name, f"v{child}", id=f"u{child}", arrowhead="none")
            queue.append((child, side))
    return graph


def vtree_description(vtree: Vtree, root: int, limit: int, columns: Sequence[Column] = ()) -> str:
    """What `vtree_graph` draws, in sentences for a screen reader.

    >>> vtree_description(Vtree.from_nested("ABC", (0, (1, 2))), 4, 2)
    'A vtree. Its top node separates A on the left from B, C on the right. The next separates B from C.'
    """
    splits = [
        [scope_text(vtree, child, 6, columns) for child in vtree.children[node]]
        for node in _opened(vtree, root, limit, columns)
    ]
    if not splits:
        return f"A vtree with one leaf, {scope_text(vtree, root, 6, columns)}."
    (left, right), *others = splits
    first = f"A vtree. Its top node separates {left} on the left from {right} on the right."
    return " ".join([first, *(f"The next separates {left} from {right}." for left, right in others)])


def _opened(vtree: Vtree, root: int, limit: int, columns: Sequence[Column]) -> list[int]:
    """The first `limit` inner nodes, breadth first, that hold more than one column."""
    position = {name: x for x, name in enumerate(vtree.variables)} if columns else {}
    masks = {sum(1 << position[name] for name in each.variables if name in position) for each in columns}
    opened, queue = list[int](), deque([root])
    while queue and len(opened) < limit:
        if vtree.children[node := queue.popleft()] and vtree.masks[node] not in masks:
            opened.append(node)
            queue += vtree.children[node]
    return opened
