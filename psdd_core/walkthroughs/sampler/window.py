"""The bounded part of a sampled circuit that is on screen, and what its nodes say when clicked."""

from collections import defaultdict
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

import graphviz

from psdd_core.circuit.checks import path_counts
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing import vtree
from psdd_core.drawing.circuit import Notation, circuit_graph, visible_part, ways_on
from psdd_core.drawing.layout import svg, wrap
from psdd_core.errors import PsddError
from psdd_core.logic.names import counted
from psdd_core.sampling.draft import Address, DraftNode
from psdd_core.sampling.run import Run
from psdd_core.walkthroughs.sampler.wording import Words
from psdd_core.walkthroughs.walkthrough import Action, Card, Table, View

WHOLE = 60
"""A circuit of up to this many elements, or three windows' worth, is drawn whole."""


class Place(NamedTuple):
    """The node at the top of the picture, and how many of its elements are passed over."""

    address: Address = ()
    skip: int = 0


class Window:
    """Its actions are named "open", and hold the Place to go to."""

    def __init__(self, run: Run, place: Place, room: int = 28) -> None:
        """A large circuit is drawn `room` elements at a time."""
        self.run, self.words, circuit = run, Words(run), run.circuit
        try:
            self.top = run.at(place.address)
        except PsddError:  # the way there was remade by an override
            self.top, place = run.root, Place()
        self.place = Place(place.address, place.skip if 0 <= place.skip < len(self.top.children) // 2 else 0)
        small = circuit.size <= max(WHOLE, 3 * room)
        limit, widest = (circuit.size, circuit.size) if small else (room, max(4, room // 4))
        self.part = visible_part(circuit, run.number(self.top), limit, widest, self.place.skip)
        self.nodes: dict[int, tuple[Address, DraftNode]] = {}
        """All that is drawn, leaves too, in the order of the recursion."""
        self._visit(place.address, self.top)
        self.drawn = sum(map(len, self.part.values()))
        self.whole = self.drawn == circuit.size

    def _visit(self, address: Address, node: DraftNode) -> None:
        number = self.run.number(node)
        if number not in self.nodes:
            self.nodes[number] = address, node
            children, first = node.children, self.run.circuit.elements(number).start
            for element in self.part.get(number, ()):
                for slot in 2 * (element - first), 2 * (element - first) + 1:
                    self._visit((*address, slot), children[slot])

    def formula(self, number: int, length: int) -> str:
        return self.words.formula(self.nodes[number][1].formula, length)

    def graph(
        self, circuit: Circuit, notation: Notation, *, formulas: bool, weights: bool
    ) -> graphviz.Digraph:
        """`circuit` is the run's, with any weights."""
        top = self.run.number(self.top)
        captions = {
            number: self.formula(number, 72) if number == top else wrap(self.formula(number, 44), 16)
            for number in (self.part if formulas else ())
        }
        return circuit_graph(circuit, self.part, notation, captions=captions, weights=weights)

    def vtree_view(self) -> View:
        tree = self.run.vtree
        opened = {self.nodes[number][1].vnode for number, elements in self.part.items() if elements}
        small = len(tree.variables) <= 10
        graph = vtree.vtree_graph(tree) if small else vtree.vtree_graph(tree, self.top.vnode, opened)
        return View("Vtree", svg(graph), vtree.LEGEND, width=0)

    def links(self) -> defaultdict[str, list[str]]:
        circuit, links = self.run.circuit, defaultdict[str, list[str]](list)
        for number, (_, node) in self.nodes.items():
            links[f"n{number}"].append(f"v{node.vnode}")
            links[f"v{node.vnode}"].append(f"n{number}")
            for e in self.part.get(number, ()):
                inner = [f"n{child}" for child in (circuit.prime[e], circuit.sub[e]) if child in self.part]
                sides = [f"v{side}" for side in self.run.vtree.children[node.vnode]]
                links[f"e{e}"] += [f"p{e}", f"s{e}", *inner, *sides]
        return links

    def details(self) -> dict[str, Card]:
        models = path_counts(self.run.circuit)
        cards = {f"n{number}": self._card(number, models[number]) for number in self.nodes}
        for e in chain(*self.part.values()):
            prime, sub = (
                self.nodes[side[e]][1].formula for side in (self.run.circuit.prime, self.run.circuit.sub)
            )
            cards[f"e{e}"] = self.words.element(prime, sub)
        return cards

    def clicks(self) -> dict[str, Action]:
        """Those of the "more" boxes. A folded node opens from its card."""
        ways = ways_on(self.run.circuit, self.part).items()
        return {
            id: Action("More", "open", Place(self.nodes[number][0], skip))
            for id, (number, skip) in ways
            if self.part[number]
        }

    def _card(self, number: int, models: int) -> Card:
        (address, node), run = self.nodes[number], self.run
        elements = len(run.circuit.elements(number))
        formula = self.formula(number, 600)
        rows = [
            ("Formula", formula + ", a name for a formula with no short form" * formula.startswith("ψ")),
            ("Scope", vtree.scope_text(run.vtree, node.vnode, 24)),
            ("Models", f"{Decimal(models):,}"),
        ]
        if models > run.bdds.count(node.formula, run.vtree.masks[node.vnode]):
            rows[0] = ("Relaxes", formula)
        if not elements:
            return Card("Leaf", [Table((), rows)])
        opens = [Action("Open this node", "open", Place(address))] * (node != self.top)
        evidence = filter(None, [run.evidence(node)])
        return Card(
            f"Decision node with {counted(elements, 'element')}", [Table((), rows), *evidence, *opens]
        )
