"""Leaves the weights or the subs of a drawing blank, for students to fill in.

The drawings are recognised by their conventions. An element is a cell in the primes' colour, followed by the
cell of its sub. A node that is a sub has the subs' colour. An edge with a weight has the class "weighted".
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from psdd_core.drawing.layout import PRIME, SUB
from psdd_core.drawing.static import StaticDrawing, has_class, own_elements

_LINE_TO_FILL = "__"
_WEIGHT = r"\d[\d.e+-]*$"
_EDGE_WEIGHT, _LEAF_WEIGHT = re.compile(_WEIGHT), re.compile(f"(?<=: ){_WEIGHT}")
_PERCENTAGE = re.compile(r"^[<>]?\d+%$")
_ELEMENT = re.compile(r"(?<!edg)(?<!nod)e\d+$")
"""The id of a circuit's element. Graphviz calls the nodes and edges that have no id "node1" and "edge1"."""
_STRUCTURE = "•", "⊞", "∨"
"""Labels that only say how the drawing goes on, and give nothing away."""


def has_weights(drawing: StaticDrawing) -> bool:
    return any(has_class(group, "weighted") for group in drawing.root.iter("g"))


def has_subs(drawing: StaticDrawing) -> bool:
    # Vtrees and BDDs use the subs' colour too, but they have no elements.
    cells = (cell for node in drawing.root.iter("g") if has_class(node, "node") for cell in node.findall("g"))
    has_elements = any(_fill(cell) == PRIME for cell in cells) or any(map(_ELEMENT.search, drawing.parts))
    return has_elements and any(_subs(drawing))


def blank_weights(drawing: StaticDrawing) -> None:
    """Remove the weights, and also the edges' widths and the pictures' bars, which would give them away."""
    for group in list(drawing.root.iter("g")):
        if has_class(group, "weighted"):
            for element in group:
                element.attrib.pop("stroke-width", None)
                _blank(element, _EDGE_WEIGHT)
        elif has_class(group, "figure"):
            for element in list(group.iter()):
                _blank(element, _PERCENTAGE)
                if element.tag == "rect" and element.get("opacity") == "0.2":  # the filled part of a bar
                    drawing.remove(element)
        else:
            for element in group:
                _blank(element, _LEAF_WEIGHT)


def blank_subs(drawing: StaticDrawing) -> None:
    """Empty the box of every sub. A sub that is ⊥ gets the colour of the others."""
    for part in list(_subs(drawing)):
        for element in list(part.iter()):
            is_label = element.tag == "text" and element.text not in _STRUCTURE
            if is_label or has_class(element, "figure"):
                drawing.remove(element)
        if (outline := _outline(part)) is not None:
            outline.set("fill", SUB)


def remove_tags(drawing: StaticDrawing) -> None:
    """Remove the tags of a tree of primes. They show the remaining formula, and so give the subs away."""
    for id, parts in list(drawing.parts.items()):
        if has_class(parts[0], "tag"):
            drawing.hide(id)


def _blank(element: Element, pattern: re.Pattern[str]) -> None:
    if element.tag == "text":
        element.text = pattern.sub(_LINE_TO_FILL, element.text or "")


def _subs(drawing: StaticDrawing) -> Iterator[Element]:
    """Yield the cells and nodes that show a sub."""
    for group in drawing.root.iter("g"):
        if _fill(group) == SUB:
            yield group
        if has_class(group, "node"):
            yield from (
                sub for prime, sub in pairwise(group) if (_fill(prime), _fill(sub)) == (PRIME, "white")
            )


def _outline(part: Element) -> Element | None:
    """Return the filled shape of a cell or a plain node. A node that holds several cells has none."""
    shapes = [
        each for each in own_elements(part) if each.get("fill", "none") != "none" and each.tag != "text"
    ]
    return shapes[0] if len(shapes) == 1 else None


def _fill(part: Element) -> str:
    outline = _outline(part)
    return "" if outline is None else outline.get("fill", "")
