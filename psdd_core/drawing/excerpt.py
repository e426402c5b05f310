"""As much of a circuit as can be read in a given room."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from psdd_core.drawing.circuit import Notation, Part, circuit_graph, position_text, visible_part
from psdd_core.drawing.faces import WHOLE, Meanings
from psdd_core.drawing.layout import DotGraph, size_of, svg
from psdd_core.drawing.shapes import Figure
from psdd_core.logic.names import counted

_PAGE, _LEVEL = 12, 105
"""The most elements of one node that are tried, and the least height that a further level takes."""


class Room(NamedTuple):
    """In points. A laptop's player shows this much with the smallest type at 11 pixels."""

    width: float
    height: float

    def holds(self, drawn: str) -> bool:
        width, height = size_of(drawn)
        return width <= self.width and height <= self.height


STAGE, OVER_MAP, CORNER = Room(1290, 450), Room(1290, 300), Room(365, 200)


class Excerpt:
    def __init__(self, meanings: Meanings, part: Part, notation: Notation = "boxes") -> None:
        self.meanings, self.circuit, self.part, self.notation = meanings, meanings.circuit, part, notation
        self.top = next(iter(part))
        self.drawn = sum(map(len, part.values()))
        self.whole = self.drawn == self.circuit.size

    def graph(self, pictures: bool = True) -> DotGraph:
        faces = self.meanings.faces(self.part)
        if self.notation == "gates":
            faces = {node: face for node, face in faces.items() if not self.part[node]}
        if not pictures:
            faces = {
                n: self.meanings.say(n, 130) or "" if isinstance(f, Figure) else f for n, f in faces.items()
            }
        notes = {} if self.whole else self.meanings.cases(self.part[self.top])
        graph = circuit_graph(
            self.circuit,
            self.part,
            self.notation,
            captions=faces,
            weights=self.meanings.fitted,
            inline=True,
            notes=notes,
        )
        graph.graph_attr.update(pad="0.06", ranksep="0.2" if self.meanings.fitted or notes else "0.38")
        return graph

    @cached_property
    def svg(self) -> str:
        return svg(self.graph())

    @property
    def pictured(self) -> bool:
        return 'class="figure"' in self.svg

    @property
    def title(self) -> str:
        """Says what is left out."""
        if self.whole:
            return "Circuit"
        which = "Circuit, the top" if self.top == self.circuit.root else "Circuit, a part"
        elements = self.circuit.elements(self.top)
        if len(self.part[self.top]) < len(elements):
            return f"{which}: {position_text(elements, self.part[self.top])} at this node"
        return f"{which}: {self.drawn} of its {counted(self.circuit.size, 'element')}"


def whole_in(room: Room, meanings: Meanings, notation: Notation = "boxes") -> Excerpt | None:
    circuit = meanings.circuit
    if circuit.size > WHOLE:
        return None
    whole = Excerpt(meanings, visible_part(circuit, None, WHOLE, WHOLE), notation)
    return whole if room.holds(whole.svg) or not circuit.size else None


def page_in(room: Room, meanings: Meanings, top: int, skip: int = 0, notation: Notation = "boxes") -> Excerpt:
    """The node `top`, and as many of its elements after the first `skip` as stand side by side."""
    count = min(_PAGE, len(meanings.circuit.elements(top)) - skip)
    while True:
        page = Excerpt(meanings, visible_part(meanings.circuit, top, count, count, skip), notation)
        width = size_of(page.svg)[0]
        if width <= room.width or count <= 1:
            return page
        count = max(1, min(count - 1, round(count * room.width / width)))


def most_in(room: Room, meanings: Meanings, top: int, skip: int = 0, notation: Notation = "boxes") -> Excerpt:
    """A page, and where it leaves room, some of what lies below."""
    page = page_in(room, meanings, top, skip, notation)
    return next((deeper for deeper in _deeper(page, room) if room.holds(deeper.svg)), page)


def _deeper(page: Excerpt, room: Room) -> Iterator[Excerpt]:
    half = Room(0.5 * room.width, room.height - _LEVEL)
    if page.drawn == len(page.circuit.elements(page.top)) and half.holds(page.svg):
        tried = [page.part]
        for more in 12, 8, 4:
            part = visible_part(page.circuit, page.top, page.drawn + more, _PAGE)
            if part not in tried:
                tried.append(part)
                yield Excerpt(page.meanings, part, page.notation)
