"""Textbook pictures of BDDs: round tests, square constants, and a dashed edge for false.

Ids: node n is `{prefix}{n}`, together with the edges that leave it.
"""

from itertools import groupby

import graphviz

from psdd_core.drawing.layout import NEUTRAL, PRIME, digraph, label, shorten
from psdd_core.walkthroughs.bdd.operations import Diagram, Trace

LEGEND = "Solid edge: the variable is true. Dashed: false."


def bdd_graph(bdd: Diagram, order: tuple[str, ...], prefix: str) -> graphviz.Digraph:
    """Draw the BDD, with a row of nodes for each variable."""
    graph = digraph(nodesep="0.4", ranksep="0.35")
    nodes = sorted(bdd.reachable(), key=lambda node: bdd.nodes[node].level)
    rows: dict[int, int] = {}
    for row, (_, alike) in enumerate(groupby(nodes, key=lambda node: bdd.nodes[node].level)):
        with graph.subgraph(graph_attr={"rank": "same"}) as rank:
            for node in alike:
                rows[node] = row
                _node(rank, bdd, node, order, prefix)
    for node in nodes:
        for child, style in _edges(bdd, node):
            length = str(rows[child] - rows[node])
            graph.edge(str(node), str(child), id=f"{prefix}{node}", style=style, minlen=length)
    return graph


def survivors(reduction: Trace) -> dict[int, int]:
    """For each node of a decision tree, the one that stands for it after REDUCE: itself, or an earlier one.

    Equal leaves are not merged, since leading every edge to the same two leaves would tangle the picture.
    """
    (tree,), first, stand_ins = reduction.inputs, dict[int, int](), dict[int, int]()
    for (node,), answer in reduction.answers.items():
        if tree.is_constant(node):
            stand_ins[node] = node
        elif reduction.output.is_constant(answer):
            stand_ins[node] = stand_ins[tree.nodes[node].low]
        else:
            stand_ins[node] = first.setdefault(answer, node)
    return stand_ins


def shrinking_graph(reduction: Trace, order: tuple[str, ...], prefix: str) -> graphviz.Digraph:
    """The decision tree, and every edge that REDUCE will redirect, so that it shrinks in place.

    The edge into node n is `{prefix}into{n}`, and the one that replaces it `{prefix}past{n}`.
    """
    (tree,), stand_ins = reduction.inputs, survivors(reduction)
    graph = digraph(splines="line", nodesep="0.3", outputorder="edgesfirst")
    graph.engine = "neato"
    leaves = (node for node in tree.reachable() if tree.is_constant(node))
    columns = {leaf: 0.6 * column for column, leaf in enumerate(leaves)}
    drop = max(0.9, 0.05 * len(columns))
    for node in tree.reachable():
        level, low, high = tree.nodes[node]
        if not tree.is_constant(node):
            columns[node] = (columns[low] + columns[high]) / 2
        _node(graph, tree, node, order, prefix, pos=f"{columns[node]},{-drop * level}!")
        for child, style in _edges(tree, node):
            graph.edge(str(node), str(child), id=f"{prefix}into{child}", style=style)
            if stand_ins[child] != child:
                graph.edge(str(node), str(stand_ins[child]), id=f"{prefix}past{child}", style=style)
    return graph


def _node(
    graph: graphviz.Digraph, bdd: Diagram, node: int, order: tuple[str, ...], prefix: str, **attributes: str
) -> None:
    level, low, _ = bdd.nodes[node]
    if bdd.is_constant(node):
        text, shape, colour = "⊥⊤"[low], "square", NEUTRAL
    else:
        text, colour = shorten(order[level], 16), PRIME
        shape = "circle" if len(text) <= 3 else "ellipse"
    graph.node(str(node), label(text), id=f"{prefix}{node}", shape=shape, fillcolor=colour, **attributes)


def _edges(bdd: Diagram, node: int) -> list[tuple[int, str]]:
    _, low, high = bdd.nodes[node]
    return [] if bdd.is_constant(node) else [(low, "dashed"), (high, "solid")]
