"""An excerpt of a circuit in the player: its view, its vtree, and what pointing and clicking do."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing import vtree
from psdd_core.drawing.circuit import LEGENDS, parts_behind_marks
from psdd_core.drawing.excerpt import ABOVE_STRIP, Excerpt, Space, page_before
from psdd_core.drawing.labels import NodeLabels
from psdd_core.drawing.layout import svg
from psdd_core.drawing.names import scope_text
from psdd_core.drawing.pictures import picture_svg
from psdd_core.logic.names import counted
from psdd_core.sampling.draft import Address
from psdd_core.walkthroughs.location import Location, addresses
from psdd_core.walkthroughs.walkthrough import Action, Card, Table, View, Worlds

Facts = Callable[[int, Address], Sequence[tuple[str, str]]]
"""Gives the lines of a node's card that only the caller knows, such as the number of its models."""
_CORNER = Space(365, 200)
_WHOLE_VTREE = 12
"""A vtree with more variables is never drawn whole in the corner."""


class Inspection:
    """The views, highlights and cards of one excerpt.

    Each action holds the Location to go to. It is named "up" if it leads to an ancestor, and else "open".
    """

    def __init__(self, labels: NodeLabels, excerpt: Excerpt, location: Location, facts: Facts) -> None:
        self.labels, self.excerpt, self.location, self.facts = labels, excerpt, location, facts
        self.circuit, self.part = excerpt.circuit, excerpt.part
        self.addresses = addresses(self.circuit, self.part, location.address)

    def view(self, legend: str = "") -> View:
        labels, excerpt, address = self.labels, self.excerpt, self.location.address
        legend = legend or LEGENDS[labels.notation]
        if excerpt.pictured:
            legend = labels.picture.legend
            if not labels.fitted:
                legend += " Here every model counts as equally likely."
        elif "ψ" in excerpt.svg:
            legend += " Each ψ names a formula that is too long to write."
        ways_up = [Action("↑ Up", "up", Location.above(address))] if address else []
        if address[1:]:
            ways_up.append(Action("Top", "up", Location.above(address[:1])))
        hint = "Click a ⊞ to look inside." if parts_behind_marks(self.circuit, self.part) else ""
        return View(excerpt.title, excerpt.svg, legend, hint=hint, actions=ways_up)

    def vtree_view(self) -> View:
        return corner_vtree(self.circuit, self.excerpt.top)

    def links(self) -> defaultdict[str, list[str]]:
        """A node lights up its vtree node, and an element lights up its prime and sub."""
        circuit, links = self.circuit, defaultdict[str, list[str]](list)
        for node in self.addresses:
            vnode = circuit.vnode[node]
            links[f"n{node}"].append(f"v{vnode}")
            links[f"v{vnode}"].append(f"n{node}")
            for e in self.part.get(node, ()):
                inner = [f"n{child}" for child in (circuit.prime[e], circuit.sub[e]) if child in self.part]
                links[f"e{e}"] += [
                    f"p{e}",
                    f"s{e}",
                    *inner,
                    *(f"v{v}" for v in circuit.vtree.children[vnode]),
                ]
        return links

    def clicks(self) -> dict[str, Action]:
        """The actions of the boxes that lead to a node's other elements. A node opens from its card."""
        ways = parts_behind_marks(self.circuit, self.part)
        if self.location.skip and (before := f"b{self.excerpt.top}") in ways:
            ways[before] = (
                self.excerpt.top,
                page_before(ABOVE_STRIP, self.labels, self.excerpt.top, self.location.skip),
            )
        return {
            id: Action("More", "open", Location(self.addresses[node], skip))
            for id, (node, skip) in ways.items()
            if self.part[node]
        }

    def details(self) -> dict[str, Card]:
        """The card of each node and element."""
        pictured = self.excerpt.pictured or self.labels.fitted
        if pictured:
            self.labels.chances(
                [*self.part, *(self.addresses.keys() & self.labels.drawn.leaves)]
            )  # In one pass.
        cards = {f"n{node}": self._card(node, pictured) for node in self.addresses}
        for e in chain(*self.part.values()):
            sides = ("Prime", int(self.circuit.prime[e])), ("Sub", int(self.circuit.sub[e]))
            if lines := [
                (name, formula) for name, node in sides if (formula := self.labels.formula(node, 400))
            ]:
                cards[f"e{e}"] = Card("Element", [Table((), lines)])
        return cards

    def _card(self, node: int, pictured: bool) -> Card:
        circuit, labels, address = self.circuit, self.labels, self.addresses[node]
        scope = scope_text(circuit.vtree, circuit.vnode[node], 24, circuit.columns)
        blocks: list[str | Table | Worlds | Action] = [
            Table((), [*self.facts(node, address), ("Scope", scope)])
        ]
        elements = circuit.elements(node)
        if elements and address != self.location.address:
            blocks.insert(0, Action("Open this node", "open", Location(address)))
        if pictured and (elements or node in labels.drawn.leaves):
            if labels.fitted:
                blocks.append("Probabilities among the worlds that pass through this node:")
            blocks.append(Worlds([(picture_svg(labels.picture, labels.chances([node])[0], large=True), "")]))
        return Card(f"Decision node with {counted(len(elements), 'element')}" if elements else "Leaf", blocks)


def corner_vtree(circuit: Circuit, node: int) -> View:
    """The whole vtree if it is legible in the corner, and otherwise the top of the part under this node."""
    tree, top = circuit.vtree, int(circuit.vnode[node])
    tries = [(top, limit) for limit in (5, 3, 2, 1)]
    if len(tree.variables) <= _WHOLE_VTREE:
        tries.insert(0, (tree.root, _WHOLE_VTREE))
    for root, limit in tries:
        if _CORNER.holds(drawn := svg(vtree.vtree_graph(tree, root, limit, circuit.columns))):
            break
    title = "Vtree" if root == tree.root and limit >= len(tree.inner) else "Vtree, in part"
    description = vtree.vtree_description(tree, root, limit, circuit.columns)
    return View(title, drawn, vtree.LEGEND, width=0, description=description)
