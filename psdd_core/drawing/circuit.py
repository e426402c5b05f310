"""Draws a part of a circuit as a graph, with paired boxes or with AND and OR gates.

These are the ids by which a walkthrough highlights the parts of the drawing:

    n{n}        node n. A leaf is drawn again wherever it is used.
    e{e}        element e
    w{e}        the edge into element e, which carries its weight
    p{e}, s{e}  the edges from element e to its prime and to its sub
    b{n}, m{n}  the boxes that stand for the elements of node n before, and after, those that are drawn
"""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from psdd_core.circuit.circuit import NEGATIVE, POSITIVE, Circuit
from psdd_core.drawing.layout import (
    MUTED,
    NEUTRAL,
    PRIME,
    SUB,
    BoxContent,
    DotGraph,
    cell,
    digraph,
    label,
    table,
)
from psdd_core.drawing.names import literal_text
from psdd_core.drawing.shapes import text_width
from psdd_core.figures import from_log

Notation = Literal["boxes", "gates"]
Part = Mapping[int, Sequence[int]]
"""The nodes to draw, top first, each with its elements to draw. A node with none is folded, and marked ⊞."""

LEGENDS: dict[Notation, str] = {
    "boxes": "A rounded node chooses one of its elements. An element is a blue prime and an orange sub.",
    "gates": "∨ chooses one of its elements. ∧ is an element, with a blue prime and an orange sub.",
}


def visible_part(
    circuit: Circuit,
    root: int | None = None,
    limit: int = 60,
    widest: int = 12,
    skip: int = 0,
    levels: float = math.inf,
) -> Part:
    """Open nodes breadth first from `root`, until `limit` elements or so many `levels` are drawn.

    At most `widest` elements of each node are drawn. The first `skip` elements of `root` are left out.
    """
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


def parts_behind_marks(circuit: Circuit, part: Part) -> dict[str, tuple[int, int]]:
    """For the id of each ⊞, the `root` and `skip` for `visible_part` that show what it hides."""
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
    """X or ¬X. A Bernoulli leaf shows the probability of X, or ⊤ if weights are not shown."""
    variable, kind = circuit.variables[circuit.vnode[leaf]], circuit.kind[leaf]
    if kind in (NEGATIVE, POSITIVE):
        return literal_text(variable, kind == POSITIVE, circuit.columns)
    chance = weight_text(circuit.leaf_log_weight[leaf, 1])
    return f"{literal_text(variable, True, circuit.columns)}: {chance}" if weights else "⊤"


def weight_text(log_weight: float) -> str:
    return from_log(log_weight, 2)


def cell_width(texts: Iterable[str]) -> str:
    """A width that holds any of these texts, in whichever of the fonts the browser picks."""
    widths = (text_width(line, 16) + 8 for text in texts for line in text.split("\n"))
    return str(round(max([22, *widths])))


def circuit_graph(
    circuit: Circuit,
    part: Part | None = None,
    notation: Notation = "boxes",
    *,
    captions: Mapping[int, BoxContent] | None = None,
    weights: bool = True,
    prefix: str = "",
    inline: bool = False,
    notes: Mapping[int, str] | None = None,
    sideways: bool = False,
) -> DotGraph:
    """
    Args:
        circuit: The circuit.
        part: What to draw of it. By default, as much as `visible_part` gives.
        notation: Paired boxes, or gates.
        captions: The label of each node that has one. A leaf without one shows its literal.
        weights: Whether to draw the weights.
        prefix: Starts every id, to tell two drawings apart.
        inline: Whether a folded node is drawn inside its element's box, as a leaf is.
        notes: A few words for the edges into some elements.
        sideways: Whether the circuit grows to the right, so that a node's elements are the rows of a table.
    """
    graph = digraph(ordering="out", nodesep="0.1", ranksep="0.28" if weights else "0.48")
    part, labels = visible_part(circuit) if part is None else part, captions or {}
    inline = inline and notation == "boxes"
    colours: dict[int, str] = {}
    entry, exits = ("w", {"p": "n", "s": "e"}) if sideways else ("n", {"p": "s", "s": "s"})
    if sideways:
        graph.graph_attr.update(rankdir="LR", nodesep="0.06")

    def leaf_label(node: int) -> str:
        caption = labels.get(node)
        return caption if isinstance(caption, str) else leaf_text(circuit, node, weights)

    def leaf(name: str, node: int, colour: str) -> None:
        text = label(leaf_label(node))
        graph.node(name, text, id=f"{prefix}n{node}", shape="box", fillcolor=colour)

    def cell_label(child: int) -> BoxContent:
        if not circuit.elements(child):
            return leaf_label(child)
        return labels.get(child, "") if inline and not part[child] else "•"

    def width_for(children: Iterable[int]) -> str:
        texts = {child: content for child in children if isinstance(content := cell_label(child), str)}
        return cell_width(
            f"{text} ⊞" if child in part and not part[child] else text for child, text in texts.items()
        )

    def element(number: int, siblings: Sequence[int]) -> None:
        name, boxes = f"e{number}", []
        for port, side, colour in ("p", circuit.prime, PRIME), ("s", circuit.sub, SUB):
            edge, child = f"{prefix}{port}{number}", int(side[number])
            looks = {"bgcolor": colour, "width": width_for(side[list(siblings)].tolist())}
            if circuit.elements(child) and inline and not part[child]:
                boxes.append(graph.content_cell(cell_label(child), f"{prefix}n{child}", "⊞", **looks))
            elif circuit.elements(child):
                colours.setdefault(child, colour)
                boxes.append(cell("•", port=port, **looks))
                start = f"{name}:{port}:{exits[port]}" if notation == "boxes" else name
                graph.edge(start, f"n{child}", id=edge)
            elif notation == "boxes":
                boxes.append(cell(leaf_label(child), id=f"{prefix}n{child}", **looks))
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
            if sideways:
                words = words.replace("\n", " ")
            graph.node(name, label(words), id=prefix + name, shape="box", color=MUTED)
            graph.edge(f"n{node}", f"{name}:{entry}", id=prefix + name, style="dotted", arrowhead="none")

    for at, (node, elements) in enumerate(part.items()):
        name = f"n{node}"
        if not circuit.elements(node):
            leaf(name, node, "white")
        elif elements or not inline or not at:
            shape = {"shape": "box", "style": "filled,rounded"} if labels.get(node) else {"shape": "circle"}
            content, mark = labels.get(node, "∨" if notation == "gates" else ""), "" if elements else "⊞"
            graph.content_node(
                name, content, prefix + name, mark, fillcolor=colours.get(node, "white"), **shape
            )
        paging(node, "b")
        for number in elements:
            words, looks = [notes[number]] if notes and number in notes else [], {}
            # A node's only element always has the weight 1.
            if weights and len(circuit.elements(node)) > 1:
                words.append(weight_text(circuit.log_weight[number]))
                looks = _weighted(circuit.log_weight[number], 3.5 if sideways else 7)
            text = label(f"  {': '.join(words)}") if words else None
            graph.edge(name, f"e{number}:{entry}", text, id=f"{prefix}w{number}", arrowhead="none", **looks)
            element(number, elements if sideways else [number])
        paging(node, "m")
    return graph


def _weighted(log_weight: float, widest: float) -> dict[str, str]:
    width = f"{0.7 + widest * math.exp(log_weight):.2f}"
    return {"penwidth": width, "color": "#9aa5b1", "class": "weighted"}
