"""Before each operation: the learner's best candidates, and what the user may do instead."""

from dataclasses import replace
from itertools import islice

from psdd_core.drawing.circuit import Part
from psdd_core.figures import fixed
from psdd_core.learners.growth.draft import GrowingElement, members
from psdd_core.learners.growth.loop import SHORTLIST, Ranking
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.learners.growth.snapshot import Move, Snapshot
from psdd_core.learners.strudel import FlowSearch
from psdd_core.logic.names import counted
from psdd_core.walkthroughs.grow.views import NodeNames
from psdd_core.walkthroughs.walkthrough import Action, Card, Event, Frame, Table

OFFERS = 6
"""The most variables offered for a split by hand."""


class MovesOnOffer:
    """The frames and cards for the choice of one operation.

    `part` is the part of the circuit that is drawn. `key` names its view, and is the prefix of its ids.
    """

    def __init__(self, now: Snapshot, names: NodeNames, part: Part, key: str) -> None:
        self.now, self.names, self.part, self.key = now, names, part, key
        self.unit = now.search.data.unit
        self.drawn = [e for e, number in now.elements.items() if number in part.get(now.nodes[e.node], ())]

    def frames(self, ranking: Ranking, line: int) -> list[Frame]:
        """The frames that explain the learner's choice. The first highlights this `line` of pseudocode."""
        if not ranking:
            return [
                Frame(
                    "The learner finds nothing more to try. You can still choose an operation yourself.",
                    [self.key],
                    line=line,
                )
            ]
        strudel = isinstance(self.now.search, FlowSearch)
        frames = [self._flows(ranking), self._variables(ranking)] if strudel else [self._scores(ranking)]
        best = ranking[0][1]
        focus = [self._id(best.elements[0]), f"{self.key}n{self.now.nodes[best.elements[0].node]}"]
        if isinstance(best, Clone):
            focus.append(f"{self.key}n{self.now.nodes[best.node]}")
        return [
            replace(frame, views=[self.key], focus=focus, line=line + i) for i, frame in enumerate(frames)
        ]

    def _flows(self, ranking: Ranking) -> Frame:
        best, draft = ranking[0][1].elements[0], self.now.search.draft
        by_flow = sorted(self.now.elements, key=lambda element: (element is not best, -element.count))
        busiest = islice((e for e in by_flow if draft.spans_columns(draft.information(e)[0])), SHORTLIST)
        rows = [(self.names.element(element), f"{element.count:,.0f}") for element in busiest]
        return Frame(
            f"Choose the element that the most training {self.unit}s flow through, among those in which two "
            f"variables still vary (the eFLOW rule). It is {rows[0][0]}, with {rows[0][1]} {self.unit}s.",
            badges={self._id(element): f"{element.count:,.0f}" for element in self.drawn},
            card=Card("The busiest elements", [Table(("Element", f"{self.unit.capitalize()}s"), rows, [0])]),
        )

    def _variables(self, ranking: Ranking) -> Frame:
        rows = [(self.names.variables[o.variable], fixed(s)) for s, o in ranking if isinstance(o, Split)]
        return Frame(
            f"Split on whatever tells the most about the element's other variables, among those {self.unit}s "
            f"(the vMI rule). That is {rows[0][0]}, whose mutual information with them sums to {rows[0][1]}.",
            badges={self._id(element): "" for element in self.drawn},
            card=Card("The most informative splits", [Table(("Split on", "Information"), rows, [0])]),
        )

    def _scores(self, ranking: Ranking) -> Frame:
        rows = [(f"{o.verb.capitalize()} {self.names.operation(o)}", fixed(s, 2)) for s, o in ranking]
        best = ranking[0][1]
        added = best.size_change()
        cost = f"for {counted(added, 'more element')}" if added > 0 else "and no element is added"
        return Frame(
            f"The best operation is to {best.verb} {self.names.operation(best)}. The log-likelihood of the "
            f"training {self.unit}s rises by {fixed(best.gain(), 2)} {cost}. Its score is {rows[0][1]}.",
            card=Card("Score: gain per element added", [Table((), rows, [0])]),
        )

    def cards(self, step: int, frame: int) -> dict[str, Card]:
        """The card that opens on a click, for each drawn element and shared node.

        `move_of` turns a card's action into a move. The frame number `frame` will show the move's result.
        """
        now, names, search = self.now, self.names, self.now.search

        def action(label: str, operation: Split | Clone) -> Action:
            target = operation.variable if isinstance(operation, Split) else now.nodes[operation.node]
            return Action(
                label, operation.verb, (step, target, [now.elements[e] for e in operation.elements], frame)
            )

        cards = {}
        for element in self.drawn:
            actions = [
                action(f"{words} (score {fixed(o.score(), 2)})", o) for words, o in self._offers(element)
            ]
            flow = f"Training {self.unit}s that flow through this element: {element.count:,.0f}."
            if not actions:
                flow += " It has no variable to split on, and no shared node to clone."
            cards[self._id(element)] = Card(f"Element {names.element(element)}", [flow, *actions])
        for node, number in now.nodes.items():
            if self.part.get(number) and node.free and len(parents := list(node.parents)) > 1:
                options = [
                    f"{names.element(parent)}: {counted(round(parent.count), self.unit)}"
                    for parent in parents
                ]
                clone = action("Clone", Clone(search.draft, node, parents, search.depth))
                clone = replace(clone, options=options, ticked=[])
                hint = "Tick the parents that get their own copy of this node."
                cards[f"{self.key}n{number}"] = Card(f"Node {names.node(node)}", [hint, clone])
        return cards

    def _offers(self, element: GrowingElement) -> list[tuple[str, Split | Clone]]:
        """The operations that the user may make on an element, each with its label."""
        search, names = self.now.search, self.names
        variables = members(search.splittable(element)).tolist()
        if len(variables) > OFFERS:
            varying, information = search.draft.information(element)
            telling = dict(zip(varying.tolist(), information.sum(1), strict=True))
            variables.sort(key=lambda x: -telling.get(x, 0))
        splits = [Split(search.draft, element, x, search.depth) for x in variables[:OFFERS]]
        shared = [child for child in element.children if child.free and len(child.parents) > 1]
        return [
            *((f"Split on {names.variables[split.variable]}", split) for split in splits),
            *((f"Clone {names.node(c)}", Clone(search.draft, c, [element], search.depth)) for c in shared),
        ]

    def _id(self, element: GrowingElement) -> str:
        return f"{self.key}e{self.now.elements[element]}"


def move_of(event: Event) -> tuple[Move, int]:
    """The move that an action asks for, and the frame that will show it."""
    step, target, elements, frame = event.value
    chosen = [elements[position] for position in event.chosen] if len(elements) > 1 else elements
    return Move(step, event.name, target, tuple(chosen)), frame
