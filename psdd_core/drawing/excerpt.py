"""Fits a circuit to the screen: the whole of it if that is legible, and otherwise as much as is."""

from functools import cached_property
from itertools import product
from typing import NamedTuple, Protocol

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Part, position_text, visible_part
from psdd_core.drawing.layout import DotGraph, size_of, svg

MOST_ELEMENTS = 60
"""No larger circuit is drawn whole."""
_MOST_ON_A_PAGE = 12
_LEVEL_HEIGHT = 90
"""The least height, in points, that another level of nodes adds to a drawing."""


class Space(NamedTuple):
    """The size of a drawing, in points, that a laptop shows with its smallest type at 11 pixels."""

    width: float
    height: float

    def holds(self, drawn: str) -> bool:
        width, height = size_of(drawn)
        return width <= self.width and height <= self.height


STAGE = Space(1290, 450)
ABOVE_STRIP = Space(1290, 298)
"""What is left of the stage above the map and the bars."""
ABOVE_BARS = Space(1290, 365)
"""A whole circuit needs no map, and is worth slightly smaller type."""


class CircuitStyle(Protocol):
    """A circuit, and a way to draw any part of it."""

    @property
    def circuit(self) -> Circuit: ...

    def graph(self, part: Part, /) -> DotGraph: ...


class Excerpt:
    """A part of a circuit, laid out."""

    def __init__(self, style: CircuitStyle, part: Part) -> None:
        self.style, self.circuit, self.part = style, style.circuit, part
        self.top = next(iter(part))
        self.drawn = sum(map(len, part.values()))
        """The number of elements that are drawn."""
        self.whole = self.drawn == self.circuit.size

    @cached_property
    def graph(self) -> DotGraph:
        return self.style.graph(self.part)

    @cached_property
    def svg(self) -> str:
        return svg(self.graph)

    @property
    def sideways(self) -> bool:
        return bool(self.graph.graph_attr.get("rankdir") == "LR")

    @property
    def pictured(self) -> bool:
        """Whether any node shows a picture."""
        return 'class="figure"' in self.svg

    @property
    def title(self) -> str:
        if self.whole:
            return "Circuit"
        which = "Circuit, the top" if self.top == self.circuit.root else "Circuit, a part"
        elements = self.circuit.elements(self.top)
        if len(self.part[self.top]) < len(elements):
            return f"{which}: {position_text(elements, self.part[self.top])} at this node"
        return which


def whole_in(space: Space, style: CircuitStyle) -> Excerpt | None:
    """The whole circuit, or None if it does not fit."""
    circuit = style.circuit
    if circuit.size > MOST_ELEMENTS:
        return None
    whole = Excerpt(style, visible_part(circuit, None, MOST_ELEMENTS, MOST_ELEMENTS))
    return whole if space.holds(whole.svg) or not circuit.size else None


def page_in(space: Space, style: CircuitStyle, top: int, skip: int = 0) -> Excerpt:
    """The node `top`, with as many of its elements after the first `skip` as fit."""
    count = min(_MOST_ON_A_PAGE, len(style.circuit.elements(top)) - skip)
    while True:
        page = Excerpt(style, visible_part(style.circuit, top, count, count, skip))
        width, height = size_of(page.svg)
        # Fewer elements make a drawing lower only if they are stacked.
        share = min(space.width / width, space.height / height if page.sideways else 1)
        if share >= 1 or count <= 1:
            return page
        count = max(1, min(count - 1, int(count * share)))


def page_before(space: Space, style: CircuitStyle, top: int, skip: int) -> int:
    """The `skip` of a page that reaches up to the page at `skip`. Pages differ in how many elements fit."""
    start = max(0, skip - _MOST_ON_A_PAGE)
    while start + (count := page_in(space, style, top, start).drawn) < skip:
        start = skip - count
    return start


def most_in(space: Space, style: CircuitStyle, top: int, skip: int = 0) -> Excerpt:
    """A page of the node `top` and, if that leaves space, some of the nodes below it."""
    page = page_in(space, style, top, skip)
    width, height = size_of(page.svg)
    if width > 0.65 * space.width or page.drawn < len(page.circuit.elements(top)):
        return page
    most_levels = 3 if page.sideways else 1 + int((space.height - height) // _LEVEL_HEIGHT)
    tried = [page.part]
    for levels, more in product(range(min(3, most_levels), 1, -1), (16, 8, 4)):
        part = visible_part(page.circuit, top, page.drawn + more, _MOST_ON_A_PAGE, levels=levels)
        if part not in tried:
            tried.append(part)
            if space.holds((deeper := Excerpt(style, part)).svg):
                return deeper
    return page
