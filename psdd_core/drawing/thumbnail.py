"""A circuit in miniature, to show its shape at a glance.

It uses the paired boxes of the full drawings, but is laid out as a tree, so a shared node appears once for
each use. Graphviz would be too slow for a page of these, and its labels would shrink past reading.
"""

from functools import cache
from math import exp

from psdd_core.circuit.circuit import BERNOULLI, NEGATIVE, Circuit
from psdd_core.drawing.shapes import Figure, Point, box, disc, line, text, text_width

_PRIME, _SUB = "#4d9bff", "#ffa826"
"""These are drawn translucent, so they suit both themes."""
_WIDEST, _DEEPEST = 40, 4
"""The most elements side by side, and the most levels of elements."""
_CELL_WIDTH, _CELL_HEIGHT = 27, 15
_SMALLEST_TYPE, _LARGEST_TYPE = 10, 12
"""If a leaf's label would have to be smaller, no leaf is labelled."""


def thumbnail(circuit: Circuit, width: float, height: float) -> Figure:
    """Draw as many of the circuit's top levels as fit. Thicker edges have greater weights."""

    @cache
    def columns(node: int, levels: int) -> int:
        """How many elements stand side by side at or below the node, if so many levels are drawn."""
        return sum(span(element, levels) for element in circuit.elements(node)[:_WIDEST]) if levels else 0

    def children(element: int) -> tuple[int, int]:
        return int(circuit.prime[element]), int(circuit.sub[element])

    def span(element: int, levels: int) -> int:
        return max(1, sum(columns(child, levels - 1) for child in children(element)))

    all_levels = circuit.vtree.heights[-1]
    if not all_levels:
        return Figure(width, height, text(width / 2, height / 2, _leaf_label(circuit, circuit.root)))
    depths = range(1, min(all_levels, _DEEPEST) + 1)
    levels = max(depth for depth in depths if columns(circuit.root, depth) <= _WIDEST)
    count = columns(circuit.root, levels)
    slot, pitch = min(width / count, 2 * _CELL_WIDTH + 24), min(height / levels, 56)
    cell_width, cell_height = min(_CELL_WIDTH, 0.46 * slot), min(_CELL_HEIGHT, 0.55 * pitch)
    labels = [_leaf_label(circuit, leaf) for leaf in range(len(circuit.kind))]
    type_size = min(_LARGEST_TYPE, (cell_width + 2) / max(text_width(label, 1) for label in labels))

    def draw(node: int, left: float, top: float, levels: int, origin: Point) -> str:
        """Draw the node's elements in the room that starts at (left, top), with edges from `origin`."""
        body, box_top = "", top + pitch - cell_height - 1
        for element in circuit.elements(node)[:_WIDEST]:
            room = slot * span(element, levels)
            middle, thickness = left + room / 2, 0.5 + min(2.5, slot / 8) * exp(circuit.log_weight[element])
            is_choice = len(circuit.elements(node)) > 1
            body += line([origin, (middle, box_top)], thickness if is_choice else 1, opacity=0.5)
            below = left
            for child, cell_left, colour in zip(
                children(element), (middle - cell_width, middle), (_PRIME, _SUB), strict=True
            ):
                centre = cell_left + cell_width / 2, box_top + cell_height / 2
                body += box(cell_left, box_top, cell_width, cell_height, fill=colour, fill_opacity=0.35)
                if not circuit.elements(child):
                    if type_size >= _SMALLEST_TYPE:
                        body += text(centre[0], centre[1] - 1, labels[child], font_size=type_size)
                    continue
                body += disc(*centre, min(2, cell_width / 4))
                if levels > 1:
                    body += draw(child, below, top + pitch, levels - 1, (centre[0], box_top + cell_height))
                    below += slot * columns(child, levels - 1)
                else:
                    body += line([centre, (centre[0], top + pitch + 3)], 1, stroke_dasharray="1 2")
            left += room
        return body

    top = (height - pitch * levels) / 2
    root = width / 2, top + 3
    body = draw(circuit.root, (width - slot * count) / 2, top, levels, root)
    return Figure(width, height, body + disc(*root, 3))


def _leaf_label(circuit: Circuit, leaf: int) -> str:
    """X, ¬X, or X? for a leaf that allows both values. A name is cut to its initial if no other has that."""
    name = circuit.variables[circuit.vnode[leaf]]
    if len(circuit.variables) <= _WIDEST and [other[0] for other in circuit.variables].count(name[0]) == 1:
        name = name[0]
    return {NEGATIVE: f"¬{name}", BERNOULLI: f"{name}?"}.get(int(circuit.kind[leaf]), name)
