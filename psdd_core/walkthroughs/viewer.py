"""Shows any fitted circuit: as much of it as is legible, its distribution, and a map if it is too large."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from psdd_core.circuit.checks import node_formulas
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.chances import node_chances
from psdd_core.drawing.circuit import LEGENDS, Notation, visible_part
from psdd_core.drawing.circuit_map import circuit_map
from psdd_core.drawing.column_leaves import DrawnCircuit, with_column_leaves
from psdd_core.drawing.excerpt import ABOVE_BARS, ABOVE_STRIP, STAGE, Excerpt, most_in, whole_in
from psdd_core.drawing.export import Format, render
from psdd_core.drawing.labels import NodeLabels
from psdd_core.drawing.layout import size_of
from psdd_core.drawing.map_figure import map_figure
from psdd_core.drawing.path import PathStyle
from psdd_core.drawing.pictures import Picture, general_picture
from psdd_core.drawing.shapes import caption
from psdd_core.errors import TooLargeError
from psdd_core.logic.expression import Expr
from psdd_core.logic.names import counted
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.phrasing import in_values
from psdd_core.rows import Cases
from psdd_core.sampling.draft import Address
from psdd_core.walkthroughs.following import Followed, FollowedPath
from psdd_core.walkthroughs.inspection import Facts, Inspection
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.overview import distribution_view, map_view
from psdd_core.walkthroughs.walkthrough import Action, Frame, View, Walkthrough

JUMP = Action("Open", "jump", ())
"""A click on the map. Its value is the drawn node and 0, which `Location.of` takes."""
_MOST_WITH_FORMULAS = 2_000
"""The formulas of a circuit with more elements are not worked out from its structure."""
_MOST_ON_A_PATH = 40


class Viewer:
    """Draws one circuit from one location. A click on a weight sends the action "weight" with its element."""

    def __init__(
        self,
        labels: NodeLabels,
        location: Location | None = None,
        notation: Notation = "boxes",
        followed: Followed | None = None,
    ) -> None:
        self.labels, self.circuit = replace(labels, notation=notation), labels.circuit
        self.path = FollowedPath(self.labels, followed) if followed else None
        self.top, self.location = (location or Location()).find(self.circuit)

    def walkthrough(
        self, title: str, sentence: str, facts: Facts | None = None, rows: Cases | None = None
    ) -> Walkthrough:
        """One frame. If `rows` are given, the distribution is drawn too, with their frequencies marked."""
        excerpt, path = self.readable(), self.path
        drawn = Inspection(self.labels, excerpt, self.location, facts or self._formula)
        views = {"circuit": self._view(drawn), "vtree": drawn.vtree_view()}
        if not excerpt.whole:
            views["map"] = map_view(self.circuit, drawn.addresses, JUMP, route=path.factors if path else None)
        if rows is not None and not path:
            width = 640 if "map" in views else 960
            views["distribution"] = distribution_view(
                self.labels.drawn.original, rows, self.labels.picture, width
            )
        frame = Frame(path.sentence(), marks=path.marks, card=path.card()) if path else Frame(sentence)
        clicks = drawn.clicks() | {
            f"w{element}": Action("Explain", "weight", element)
            for node, elements in excerpt.part.items()
            for element in elements
            if len(self.circuit.elements(node)) > 1
        }
        return Walkthrough(title, views, [frame], (), drawn.links(), drawn.details(), clicks)

    def readable(self) -> Excerpt:
        """The whole circuit if it fits. Otherwise a followed world's path, or else a page of the top node."""
        space = STAGE if self.path else ABOVE_BARS
        if self.location == Location() and (whole := whole_in(space, self.labels)):
            return whole
        if self.path and self.top in self.path.turns:
            return Excerpt(style := self.path.style, style.part(self.top, _MOST_ON_A_PATH))
        return most_in(ABOVE_STRIP, self.labels, self.top, self.location.skip)

    def top_elements(self, most: int) -> Excerpt:
        widest = most if self.circuit.size <= most else max(1, most // 5)
        return Excerpt(self.labels, visible_part(self.circuit, self.top, most, widest, self.location.skip))

    def file(self, format: Format, excerpt: Excerpt) -> bytes:
        """A picture file. If it leaves anything out, it says so, and has the map beneath it."""
        circuit, part = self.circuit, excerpt.part
        if format == "dot":
            return render(self.labels.graph(part, pictures=False), format)
        lines = [self.labels.picture.legend] if excerpt.pictured else []
        if self.path:
            lines.append(self.path.sentence())
        if excerpt.whole:
            return render(excerpt.graph, format, [*map(caption, lines)])
        size = counted(self.labels.drawn.original.size, "element")
        lines.insert(0, f"{excerpt.title}. This is a part of its {size}, and a ⊞ hides more.")
        lines.append(f"Map of all {size}. Each piece is a node, sized by its probability.")
        route = self.path.factors if self.path else {}
        width = min(2600, max(size_of(excerpt.svg)[0] - 20, 500, 32 * min(40, len(circuit.variables))))
        overview = map_figure(circuit_map(circuit, {*part, *route}), width, () if route else part, route)
        return render(excerpt.graph, format, [*map(caption, lines), overview])

    def _view(self, drawn: Inspection) -> View:
        if self.path and isinstance(drawn.excerpt.style, PathStyle):
            view = drawn.view("Only the elements that it takes are drawn, each with its prime above its sub.")
            hint = "Click a ⊞ to follow it further." if "⊞" in view.svg else ""
            return replace(view, title=f"Circuit: the path of {self.path.followed.name.lower()}", hint=hint)
        view = drawn.view(f"{LEGENDS[self.labels.notation]} “X: 0.4” means that X has probability 0.4.")
        return replace(view, hint=view.hint or "Click a weight to read what it means.")

    def _formula(self, node: int, address: Address) -> Sequence[tuple[str, str]]:
        formula = self.labels.formula(node, 2_000)
        return [("Formula", formula)] if formula else []


def circuit_labels(
    circuit: Circuit, picture: Picture | None = None, column_leaves: bool = True
) -> NodeLabels:
    """The labels of a circuit that comes without its formulas, such as a learned or an uploaded one."""
    describer, formulas = None, list[int]()
    if circuit.size <= _MOST_WITH_FORMULAS:
        with suppress(TooLargeError):
            bdds, formulas = node_formulas(circuit)
            describer = Describer(bdds, columns=circuit.columns)

    @cache
    def find_formula(node: int) -> Expr | None:
        expr = describer.describe(formulas[node]) if describer else None
        return expr and in_values(expr, circuit.columns)

    drawn = with_column_leaves(circuit) if column_leaves else DrawnCircuit.unchanged(circuit)
    picture = picture or general_picture(circuit.variables, circuit.columns)
    return NodeLabels(drawn, picture, find_formula, partial(node_chances, circuit), fitted=True)
