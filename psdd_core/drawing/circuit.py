"""A bounded part of a circuit as a graph, in either notation.

Ids: node n is `n{n}`, and a leaf is repeated wherever it is used. Element e is `e{e}`, the weighted edge into
it `w{e}`, and the edges to its prime and sub `p{e}` and `s{e}`. The elements left out of n are `b{n}`,
before those drawn, and `m{n}`, after them.
"""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal

from psdd_core.circuit.circuit import NEGATIVE, POSITIVE, Circuit
from psdd_core.drawing.layout import (
    MUTED,
    NEUTRAL,
    PRIME,
    SUB,
    DotGraph,
    Face,
    cell,
    digraph,
    label,
    table,
)
from psdd_core.drawing.names import literal_text
from psdd_core.figures import from_log

Notation = Literal["boxes", "gates"]
Part = Mapping[int, Sequence[int]]
"""The nodes to draw, top first, each with the elements to draw. A decision node with none is folded."""

LEGENDS: dict[Notation, str] = {
    "boxes": "A round node picks one of its elements. An element is a pair of boxes: prime, then sub.",
    "gates": "∨ picks one of its elements, by the weights. ∧ is an element: prime left, sub right.",
}


def visible_part(
    circuit: Circuit,
    root: int | None = None,
    limit: int = 60,
    widest: int = 12,
    skip: int = 0,
    levels: float = math.inf,
) -> Part:
    """Breadth first from `root`: at most `limit` elements, `widest` a node, after the root's first `skip`."""
    top = circuit.root if root is None else root
    part: dict[int, Sequence[int]] = {top: ()}
    queue = deque([(top, 1)])
    while queue:
        node, level = queue.popleft()
        elements = circuit.elements(node)[skip if node == top else 0 :][:widest]
        if node != top and (len(elements) > limit or level > levels):
            continue
        limit -= len(elements)
        part[node] = elements
        for element in elements:
            for child in (int(circuit.prime[element]), int(circuit.sub[element])):
                if child not in part and circuit.elements(child):
                    part[child] = ()
                    queue.append((child, level + 1))
    return part


def ways_on(circuit: Circuit, part: Part) -> dict[str, tuple[int, int]]:
    """For the id of each ⊞, the `root` and `skip` of the part behind it."""
    ways = {}
    for node, shown in part.items():
        elements = circuit.elements(node)
        if elements and not shown:
            ways[f"n{node}"] = node, 0
        for side, left_out in _left_out(elements, shown).items():
            start = max(elements.start, min(shown) - len(shown)) if side == "b" else left_out[0]
            ways[f"{side}{node}"] = node, start - elements.start
    return ways


def _left_out(elements: range, shown: Sequence[int]) -> dict[str, Sequence[int]]:
    if not shown:
        return {}
    after = sorted(set(range(min(shown), elements.stop)) - set(shown))
    return {side: some for side, some in (("b", range(elements.start, min(shown))), ("m", after)) if some}


def position_text(elements: range, some: Sequence[int]) -> str:
    """
    >>> position_text(range(100, 124), range(108, 112)), position_text(range(100, 124), [123])
    ('elements 9 to 12 of 24', 'element 24 of 24')
    """
    first, last = (f"{element - elements.start + 1:,}" for element in (some[0], some[-1]))
    return f"{f'elements {first} to {last}' if some[1:] else f'element {first}'} of {len(elements):,}"


def leaf_text(circuit: Circuit, leaf: int, weights: bool = True) -> str:
    """X, ¬X, or for a Bernoulli leaf the probability of X."""
    variable, kind = circuit.variables[circuit.vnode[leaf]], circuit.kind[leaf]
    if kind in (NEGATIVE, POSITIVE):
        return literal_text(variable, kind == POSITIVE, circuit.columns)
    chance = weight_text(circuit.leaf_log_weight[leaf, 1])
    return f"{literal_text(variable, True, circuit.columns)}: {chance}" if weights else "⊤"


def weight_text(log_weight: float) -> str:
    return from_log(log_weight, 2)


def circuit_graph(
    circuit: Circuit,
    part: Part | None = None,
    notation: Notation = "boxes",
    *,
    captions: Mapping[int, Face] | None = None,
    weights: bool = True,
    prefix: str = "",
    inline: bool = False,
    notes: Mapping[int, str] | None = None,
) -> DotGraph:
    """`captions` stand in decision nodes. `prefix` starts every id, to tell two drawings apart.

    With `inline`, a folded node is drawn in its element's box, as a leaf is. `notes` go beside elements.
    """
    graph = digraph(ordering="out", nodesep="0.1", ranksep="0.28" if weights else "0.48")
    part, faces = visible_part(circuit) if part is None else part, captions or {}
    inline = inline and notation == "boxes"
    colours: dict[int, str] = {}

    def leaf(name: str, node: int, colour: str) -> None:
        text = label(leaf_text(circuit, node, weights))
        graph.node(name, text, id=f"{prefix}n{node}", shape="box", fillcolor=colour)

    def element(number: int) -> None:
        name, boxes = f"e{number}", []
        for port, side, colour in ("p", circuit.prime, PRIME), ("s", circuit.sub, SUB):
            edge, child = f"{prefix}{port}{number}", int(side[number])
            if circuit.elements(child) and inline and not part[child]:
                boxes.append(graph.face_cell(faces.get(child, ""), f"{prefix}n{child}", "⊞", bgcolor=colour))
            elif circuit.elements(child):
                colours.setdefault(child, colour)
                boxes.append(cell("•", port=port, bgcolor=colour, width="22"))
                graph.edge(f"{name}:{port}:s" if notation == "boxes" else name, f"n{child}", id=edge)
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

    def paging(node: int, side: str) -> None:
        if left_out := _left_out(circuit.elements(node), part[node]).get(side):
            name, words = f"{side}{node}", f"{len(left_out):,}\n{'before' if side == 'b' else 'more'}\n⊞"
            graph.node(name, label(words), id=prefix + name, shape="box", color=MUTED, fontsize="14")
            graph.edge(f"n{node}", f"{name}:n", id=prefix + name, style="dotted", arrowhead="none")

    for at, (node, elements) in enumerate(part.items()):
        name = f"n{node}"
        if not circuit.elements(node):
            leaf(name, node, "white")
        elif elements or not inline or not at:
            shape = {"shape": "box", "style": "filled,rounded"} if node in faces else {"shape": "circle"}
            face, mark = faces.get(node, "∨" if notation == "gates" else ""), "" if elements else "⊞"
            graph.face_node(name, face, prefix + name, mark, fillcolor=colours.get(node, "white"), **shape)
        paging(node, "b")
        for number in elements:
            looks = _weighted(circuit.log_weight[number]) if weights else {}
            words = [
                weight_text(circuit.log_weight[number]) if weights else "",
                (notes or {}).get(number, ""),
            ]
            text = label(f"  {': '.join(filter(None, words[::-1]))}") if any(words) else None
            graph.edge(name, f"e{number}:n", text, id=f"{prefix}w{number}", arrowhead="none", **looks)
            element(number)
        paging(node, "m")
    return graph


def _weighted(log_weight: float) -> dict[str, str]:
    width = f"{0.7 + 7 * math.exp(log_weight):.2f}"
    return {"penwidth": width, "color": "#9aa5b1", "class": "weighted"}
