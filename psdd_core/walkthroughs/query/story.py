"""The walkthrough of a query: how its answer comes out of the circuit."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.checks import is_deterministic
from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.conditioning import conditioned, log_probability
from psdd_core.circuit.fitting import uniform
from psdd_core.drawing.circuit import LEGENDS, circuit_graph, ways_on
from psdd_core.drawing.layout import svg
from psdd_core.drawing.pictures import Picture
from psdd_core.logic.expression import TRUE
from psdd_core.walkthroughs.query.passes import DrawnPart
from psdd_core.walkthroughs.query.question import CircuitQuestion, members
from psdd_core.walkthroughs.query.reasoning import REASONINGS
from psdd_core.walkthroughs.walkthrough import Action, Frame, View, Walkthrough


class QueryStory(NamedTuple):
    """Its actions are "edit", with an edge, and "open", with a node and the elements to pass over."""

    walkthrough: Walkthrough
    weights: dict[int, str]
    """The edges on stage that can be edited, with their names."""

    def pointing_at(self, edge: int | None) -> Walkthrough:
        """With that weight highlighted in the last frame."""
        *frames, last = self.walkthrough.frames
        ids = [id for id, action in self.walkthrough.clicks.items() if action.value == edge]
        return replace(self.walkthrough, frames=[*frames, replace(last, focus=ids)])


def query_story(
    question: CircuitQuestion, member: int = 0, top: int = -1, skip: int = 0, picture: Picture | None = None
) -> QueryStory:
    """Of a mixture, the story is one member's. The drawing starts at `top`, after `skip` of its elements."""
    circuit, weighted = members(question.model)[member], question.kind != "count"
    drawn = _drawn(circuit, question)
    stage = DrawnPart(drawn, top, skip)
    frames = _frames(stage, replace(question, model=circuit))
    title = "Circuit" if drawn.root in stage.part else "A part of the circuit"
    title += ", with the evidence multiplied in" * (drawn is not circuit)
    if circuit is not question.model:
        title += f": member {member + 1} of {len(members(question.model))}"
        frames[-1] = replace(frames[-1], text=f"In this member alone. {frames[-1].text}")
    editable = list(_editable(stage)) if weighted and drawn is circuit else []
    clicks = {id: Action("Edit", "edit", edge) for edge, _, ids in editable for id in ids}
    clicks |= {id: Action("Open", "open", way) for id, way in ways_on(drawn, stage.part).items()}
    hints = ["Click a weight to edit it."] * bool(editable) + ["⊞ opens more."] * bool(stage.folded)
    graph = circuit_graph(drawn, stage.part, captions=stage.numbers, weights=weighted)
    graph.graph_attr["ranksep"] = "0.45"  # room for the numbers between an element and its nodes
    views = {"circuit": View(title, svg(graph), " ".join([LEGENDS["boxes"], *hints]))}
    pseudocode = REASONINGS[question.kind].pseudocode
    walkthrough = Walkthrough("Query", views, frames, pseudocode, clicks=clicks, coarse="pass")
    return QueryStory(walkthrough, {edge: name for edge, name, _ in editable})


def _drawn(circuit: Circuit, question: CircuitQuestion) -> Circuit:
    """Some passes take their evidence at the leaves. The others need it in the circuit."""
    if question.given == TRUE or question.kind in ("probability", "best"):
        return circuit
    product = conditioned(uniform(circuit) if question.kind == "count" else circuit, question.given)[0]
    return product if isinstance(product, Circuit) else circuit


def _frames(stage: DrawnPart, question: CircuitQuestion) -> list[Frame]:
    (circuit,) = members(question.model)
    if log_probability(stage.circuit, question.given) == -np.inf:
        return [Frame("The evidence is impossible, so there is nothing to pass along.")]
    if question.kind in ("best", "entropy", "count") and not is_deterministic(circuit):
        return [Frame("This circuit's elements overlap, so no single pass answers the question.")]
    return list(REASONINGS[question.kind].frames(stage, question, question.answer()))


def _editable(stage: DrawnPart) -> Iterator[tuple[int, str, list[str]]]:
    """Each edge that has a sibling, its name, and what stands for it in the drawing."""
    circuit = stage.circuit
    for node, elements in stage.part.items():
        for e in elements if len(circuit.elements(node)) > 1 else ():
            yield 2 * len(circuit.kind) + e, stage.element_name(node, e).capitalize(), [f"w{e}", f"e{e}"]
    for leaf, where in stage.leaves.items():
        if circuit.kind[leaf] == BERNOULLI:
            yield 2 * leaf + 1, f"{stage.variable(leaf)}{where}", [f"n{leaf}"]
