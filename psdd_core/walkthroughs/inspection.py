"""An excerpt of a circuit on stage: its view, its vtree, and what its nodes do when pointed at or clicked."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing import vtree
from psdd_core.drawing.circuit import LEGENDS, ways_on
from psdd_core.drawing.excerpt import CORNER, Excerpt
from psdd_core.drawing.layout import svg
from psdd_core.drawing.names import scope_text
from psdd_core.drawing.pictures import picture_svg
from psdd_core.logic.names import counted
from psdd_core.sampling.draft import Address
from psdd_core.walkthroughs.place import Place, addresses
from psdd_core.walkthroughs.walkthrough import Action, Card, Table, View, Worlds

Facts = Callable[[int, Address], Sequence[tuple[str, str]]]
"""The lines of a node's card that only the caller knows, such as its formula."""


class Inspection:
    """Its actions are named "open", and hold the Place to go to."""

    def __init__(self, excerpt: Excerpt, place: Place, facts: Facts) -> None:
        self.excerpt, self.place, self.facts = excerpt, place, facts
        self.circuit, self.part = excerpt.circuit, excerpt.part
        self.addresses = addresses(self.circuit, self.part, place.address)

    def view(self, legend: str = "", width: float = 1) -> View:
        excerpt, meanings = self.excerpt, self.excerpt.meanings
        if excerpt.pictured:
            legend = meanings.picture.legend + " A wider edge weighs more." * meanings.fitted
        up = [("↑ Up", self.place.address[:-1]), ("Top", ())][: len(self.place.address)]
        return View(
            excerpt.title,
            excerpt.svg,
            legend or LEGENDS[excerpt.notation],
            width,
            hint="Click a ⊞ to look inside." if ways_on(self.circuit, self.part) else "",
            actions=[Action(label, "open", Place(address)) for label, address in up],
        )

    def vtree_view(self) -> View:
        return corner_vtree(self.circuit, self.excerpt.top)

    def links(self) -> defaultdict[str, list[str]]:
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
        """Those of the paging boxes. A folded node opens from its card."""
        return {
            id: Action("More", "open", Place(self.addresses[node], skip))
            for id, (node, skip) in ways_on(self.circuit, self.part).items()
            if self.part[node]
        }

    def details(self) -> dict[str, Card]:
        meanings = self.excerpt.meanings
        if pictured := self.excerpt.pictured or meanings.fitted:
            meanings.chances(list(self.part))  # one pass serves them all
        cards = {f"n{node}": self._card(node, pictured) for node in self.addresses}
        for e in chain(*self.part.values()):
            sides = ("Prime", int(self.circuit.prime[e])), ("Sub", int(self.circuit.sub[e]))
            if lines := [(name, said) for name, node in sides if (said := meanings.say(node, 400))]:
                cards[f"e{e}"] = Card("Element", [Table((), lines)])
        return cards

    def _card(self, node: int, pictured: bool) -> Card:
        circuit, meanings, address = self.circuit, self.excerpt.meanings, self.addresses[node]
        scope = scope_text(circuit.vtree, circuit.vnode[node], 24, circuit.columns)
        table = Table((), [*self.facts(node, address), ("Scope", scope)])
        if not (elements := circuit.elements(node)):
            return Card("Leaf", [table])
        opens = [Action("Open this node", "open", Place(address))] * (address != self.place.address)
        found = meanings.chances([node]) if pictured else []
        pictures = [Worlds([(picture_svg(meanings.picture, chances, large=True), "")]) for chances in found]
        return Card(f"Decision node with {counted(len(elements), 'element')}", [*opens, table, *pictures])


def corner_vtree(circuit: Circuit, node: int) -> View:
    """Whole if it can be read so, and otherwise from this node's vtree node down."""
    tree, top = circuit.vtree, int(circuit.vnode[node])
    tries = [(tree.root, 12)] * (len(tree.variables) <= 12) + [(top, limit) for limit in (7, 5, 3, 2, 1)]
    for root, limit in tries:
        if CORNER.holds(drawn := svg(vtree.vtree_graph(tree, root, limit, circuit.columns))):
            break
    whole = root == tree.root and limit >= len(tree.inner)
    return View("Vtree" if whole else "Vtree, in part", drawn, vtree.LEGEND, width=0)
