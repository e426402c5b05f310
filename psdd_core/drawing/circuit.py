"""A bounded part of a circuit as a graph, in either notation.

Ids: node n is `n{n}`, and a leaf is repeated wherever it is used. Element e is `e{e}`, the weighted edge into
it `w{e}`, and the edges to its prime and sub `p{e}` and `s{e}`. The elements left out of n are `m{n}`.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal

import graphviz

from psdd_core.circuit.circuit import NEGATIVE, POSITIVE, Circuit
from psdd_core.drawing.layout import MUTED, NEUTRAL, PRIME, SUB, cell, digraph, label, short_name, table
from psdd_core.figures import from_log

Notation = Literal["boxes", "gates"]
Part = Mapping[int, Sequence[int]]
"""The nodes to draw, top first, each with the elements to draw. A decision node with none is folded."""

LEGENDS: dict[Notation, str] = {
    "boxes": "A round node picks one of its elements. An element is a pair of boxes: prime, then sub.",
    "gates": "∨ picks one of its elements, by the weights. ∧ is an element: prime left, sub right.",
}


def visible_part(
    circuit: Circuit, root: int | None = None, limit: int = 60, widest: int = 12, skip: int = 0
) -> Part:
    """Breadth first from `root`: at most `limit` elements, `widest` a node, after the root's first `skip`."""
    top = circuit.root if root is None else root
    part: dict[int, Sequence[int]] = {top: ()}
    queue = deque([top])
    while queue:
        node = queue.popleft()
        elements = circuit.elements(node)[skip if node == top else 0 :][:widest]
        if len(elements) > limit and node != top:
            continue
        limit -= len(elements)
        part[node] = elements
        for element in elements:
            for child in (int(circuit.prime[element]), int(circuit.sub[element])):
                if child not in part and circuit.elements(child):
                    part[child] = ()
                    queue.append(child)
    return part


def ways_on(circuit: Circuit, part: Part) -> dict[str, tuple[int, int]]:
    """For the id of each ⊞, the `root` and `skip` of the part behind it.

    A folded node opens. A "more" box goes on to the next elements, and from the last back to the first.
    """
    ways = {}
    for node, shown in part.items():
        if len(shown) < len(elements := circuit.elements(node)):
            skip = (shown[-1] + 1 - elements.start) % len(elements) if shown else 0
            ways[f"{'m' if shown else 'n'}{node}"] = node, skip
    return ways


def leaf_text(circuit: Circuit, leaf: int, weights: bool = True) -> str:
    """X, ¬X, or for a Bernoulli leaf the probability of X."""
    name = short_name(circuit.variables[circuit.vnode[leaf]])
    if circuit.kind[leaf] in (NEGATIVE, POSITIVE):
        return name if circuit.kind[leaf] == POSITIVE else f"¬{name}"
    return f"{name}: {weight_text(circuit.leaf_log_weight[leaf, 1])}" if weights else "⊤"


def weight_text(log_weight: float) -> str:
    return from_log(log_weight, 2)


def circuit_graph(
    circuit: Circuit,
    part: Part | None = None,
    notation: Notation = "boxes",
    *,
    captions: Mapping[int, str] | None = None,
    weights: bool = True,
    prefix: str = "",
) -> graphviz.Digraph:
    """`captions` are written in decision nodes. `prefix` starts every id, to tell two drawings apart."""
    graph = digraph(ordering="out", nodesep="0.1", ranksep="0.28" if weights else "0.48")
    colours: dict[int, str] = {}

    def leaf(name: str, node: int, colour: str) -> None:
        text = label(leaf_text(circuit, node, weights))
        graph.node(name, text, id=f"{prefix}n{node}", shape="box", fillcolor=colour)

    def element(number: int) -> None:
        name, boxes = f"e{number}", []
        for port, child, colour in (("p", circuit.prime[number], PRIME), ("s", circuit.sub[number], SUB)):
            edge = f"{prefix}{port}{number}"
            if circuit.elements(child):
                colours.setdefault(int(child), colour)
                boxes.append(cell("•", port=port, bgcolor=colour, width="22"))
                tail = f"{name}:{port}:s" if notation == "boxes" else name
                graph.edge(tail, f"n{child}", id=edge)
            elif notation == "boxes":
                text = leaf_text(circuit, child, weights)
                boxes.append(cell(text, id=f"{prefix}n{child}", bgcolor=colour, width="22"))
            else:
                leaf(f"{port}{number}", child, colour)
                graph.edge(name, f"{port}{number}", id=edge)
        if notation == "boxes":
            graph.node(name, table(boxes), id=prefix + name, shape="plain", **{"class": "beneath"})
        else:
            graph.node(name, "∧", id=prefix + name, shape="square", margin="0", fillcolor=NEUTRAL)

    for node, elements in (visible_part(circuit) if part is None else part).items():
        name, hidden = f"n{node}", len(circuit.elements(node)) - len(elements)
        if not circuit.elements(node):
            leaf(name, node, "white")
            continue
        caption = (captions or {}).get(node, "∨" if notation == "gates" else "")
        shape = {"shape": "box", "style": "filled,rounded"} if captions else {"shape": "circle"}
        text = label(caption if elements else f"{caption} ⊞".strip())
        graph.node(name, text, id=prefix + name, fillcolor=colours.get(node, "white"), **shape)
        for number in elements:
            weight = f" {weight_text(circuit.log_weight[number])}" if weights else None
            graph.edge(name, f"e{number}:n", weight, id=f"{prefix}w{number}", arrowhead="none")
            element(number)
        if elements and hidden:
            graph.node(f"m{node}", f"{hidden:,} more ⊞", id=f"{prefix}m{node}", shape="box", color=MUTED)
            graph.edge(name, f"m{node}", id=f"{prefix}m{node}", style="dotted", arrowhead="none")
    return graph
