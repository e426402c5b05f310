"""Any fitted circuit, sampled, learned or uploaded: a part to read, over a map of the whole."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from psdd_core.circuit.checks import node_formulas
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import LEGENDS, Notation, visible_part
from psdd_core.drawing.circuit_map import circuit_map
from psdd_core.drawing.excerpt import OVER_MAP, STAGE, Excerpt, most_in, whole_in
from psdd_core.drawing.export import Format, render
from psdd_core.drawing.faces import Meanings
from psdd_core.drawing.layout import size_of
from psdd_core.drawing.map_figure import map_figure
from psdd_core.drawing.meaning import node_chances
from psdd_core.drawing.pictures import Picture, general_picture
from psdd_core.drawing.shapes import caption
from psdd_core.errors import TooLargeError
from psdd_core.logic.names import counted
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.notation import text
from psdd_core.sampling.draft import Address
from psdd_core.walkthroughs.following import Followed, FollowedWay
from psdd_core.walkthroughs.inspection import Facts, Inspection
from psdd_core.walkthroughs.overview import map_view
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.walkthrough import Action, Frame, Walkthrough

JUMP = Action("Open", "jump", ())
"""A click on the map. `Place.of` takes its value."""
WITH_FORMULAS = 2_000
"""The formulas of a larger circuit are not worked out from its elements."""


class Viewer:
    """With no `place` it shows the top, at the page that a followed world passes."""

    def __init__(
        self,
        meanings: Meanings,
        place: Place | None = None,
        notation: Notation = "boxes",
        followed: Followed | None = None,
    ) -> None:
        self.meanings, self.circuit, self.notation = meanings, meanings.circuit, notation
        self.way = FollowedWay(self.circuit, followed) if followed else None
        self.top, self.place = (place or Place()).find(self.circuit)
        self._free = place is None

    def walkthrough(self, title: str, sentence: str, facts: Facts | None = None) -> Walkthrough:
        excerpt, way = self.readable(), self.way
        seen = Inspection(excerpt, self.place, facts or self._formula)
        legend = f"{LEGENDS[self.notation]} “X: 0.4” means Pr(X) = 0.4."
        overview = map_view(self.circuit, seen.addresses, JUMP, route=way.factors if way else None)
        if excerpt.whole and not way:
            overview = replace(overview, title="Map", beneath=False, width=0)
        views = {"circuit": seen.view(legend), "map": overview, "vtree": seen.vtree_view()}
        frame = Frame(sentence)
        if way:
            frame = Frame(way.sentence(), marks=way.marks, card=way.card(self.meanings))
        return Walkthrough(title, views, [frame], (), seen.links(), seen.details(), seen.clicks())

    def top_elements(self, most: int) -> Excerpt:
        widest = most if self.circuit.size <= most else max(1, most // 5)
        return Excerpt(
            self.meanings, visible_part(self.circuit, self.top, most, widest, self.place.skip), self.notation
        )

    def file(self, format: Format, excerpt: Excerpt) -> bytes:
        """A picture that says what it leaves out, with the map beneath."""
        circuit, way = self.circuit, self.way
        part = excerpt.part
        if format == "dot":
            return render(excerpt.graph(pictures=False), format)
        route = way.factors if way else {}
        width = min(2600, max(size_of(excerpt.svg)[0] - 20, 500, 32 * min(40, len(circuit.variables))))
        lines = [] if excerpt.whole else [f"{excerpt.title}. ⊞: more inside."]
        lines += [self.meanings.picture.legend] * excerpt.pictured + ([way.sentence()] if way else [])
        lines.append(
            f"Map of all {counted(circuit.size, 'element')}: a piece is a node, as large as it is likely."
        )
        overview = map_figure(
            circuit_map(circuit, {*part, *route}), width, () if excerpt.whole or way else part, route
        )
        return render(excerpt.graph(), format, [*map(caption, lines), overview])

    def readable(self) -> Excerpt:
        room = OVER_MAP if self.way else STAGE
        if self.place == Place() and (whole := whole_in(room, self.meanings, self.notation)):
            return whole
        excerpt = most_in(OVER_MAP, self.meanings, self.top, self.place.skip, self.notation)
        taken = self.way.turns[0].element if self._free and self.way and self.way.turns else None
        if taken is None or taken in excerpt.part[self.top]:
            return excerpt
        self.place = Place((), taken - self.circuit.elements(self.top).start)
        return most_in(OVER_MAP, self.meanings, self.top, self.place.skip, self.notation)

    def _formula(self, node: int, address: Address) -> Sequence[tuple[str, str]]:
        formula = self.meanings.say(node, 2_000)
        return [("Formula", formula)] if formula else []


def circuit_meanings(circuit: Circuit, picture: Picture | None = None) -> Meanings:
    """For a circuit that comes without its formulas."""
    describer, formulas = None, list[int]()
    if circuit.size <= WITH_FORMULAS:
        with suppress(TooLargeError):
            bdds, formulas = node_formulas(circuit)
            describer = Describer(bdds, columns=circuit.columns)

    @cache
    def say(node: int, length: int) -> str | None:
        expr = describer.describe(formulas[node]) if describer else None
        return said if expr and len(said := text(expr, circuit.columns)) <= length else None

    picture = picture or general_picture(circuit.variables, circuit.columns)
    return Meanings(circuit, picture, say, partial(node_chances, circuit), fitted=True)
