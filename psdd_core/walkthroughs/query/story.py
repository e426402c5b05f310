"""The walkthrough of a query: how the circuit computes the answer, one node at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.checks import is_deterministic
from psdd_core.circuit.circuit import BERNOULLI, Circuit, trim
from psdd_core.circuit.fitting import uniform
from psdd_core.circuit.mixture import members
from psdd_core.drawing.pictures import Picture
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.queries.conditioning import conditioned, log_probability
from psdd_core.queries.evidence import Posterior
from psdd_core.walkthroughs.overview import map_view, with_strip
from psdd_core.walkthroughs.query.passes import DrawnPart
from psdd_core.walkthroughs.query.question import CircuitQuestion
from psdd_core.walkthroughs.query.reasoning import REASONINGS
from psdd_core.walkthroughs.query.views import at_a_glance, node_views, whole_view
from psdd_core.walkthroughs.walkthrough import Action, Card, Frame, Walkthrough


class QueryStory(NamedTuple):
    """A walkthrough, and the weights that the user can edit in it.

    A click in the walkthrough sends one of two events. "edit" carries the edge of a weight. "open" carries
    the node to draw next, and the number of that node's elements to skip.
    """

    walkthrough: Walkthrough
    weights: dict[int, str]
    """The name of each drawn edge whose weight can be edited."""

    def pointing_at(self, edge: int | None, meaning: Card | None = None) -> Walkthrough:
        """The walkthrough with `edge` highlighted in its last frame, whose card starts with `meaning`."""
        *frames, last = self.walkthrough.frames
        if meaning:
            last = replace(last, card=replace(meaning, blocks=[*meaning.blocks, *filter(None, [last.card])]))
        ids = [id for id, action in self.walkthrough.clicks.items() if action == Action("Edit", "edit", edge)]
        holders = [
            key for key, view in self.walkthrough.views.items() if ids and f'id="{ids[0]}"' in view.svg
        ]
        views = [*holders[:1], *last.views[1:]] if holders and last.views else last.views
        return replace(self.walkthrough, frames=[*frames, replace(last, focus=ids, views=views)])


def query_story(
    question: CircuitQuestion, member: int = 0, top: int = -1, skip: int = 0, picture: Picture | None = None
) -> QueryStory:
    """The walkthrough of `question`. If the model is a mixture, it shows only the circuit at index `member`.

    The drawing starts at the node `top`, the root by default, without that node's first `skip` elements.
    """
    circuit, weighted = members(question.model)[member], question.kind != "count"
    drawn = drawn_circuit(circuit, question)
    stage = DrawnPart(drawn, top, skip)
    *frames, last = _frames(stage, replace(question, model=circuit))
    remark = "" if drawn is circuit else ", conditioned on the evidence"
    if circuit is not question.model:
        remark += f": member {member + 1} of {len(members(question.model))}"
        last = replace(last, text=f"This is the answer of one member, not of the whole mixture. {last.text}")
    if last.card and weighted:
        sections = at_a_glance(Posterior(circuit, question.given), picture)
        last = replace(last, card=replace(last.card, blocks=[*last.card.blocks, *sections]))
    frames.append(replace(last, views=["circuit"]))

    editable = list(_editable(stage)) if weighted and drawn is circuit else []
    clicks = {id: Action("Edit", "edit", edge) for edge, _, ids in editable for id in ids}
    # The fourth line divides by the probability of the evidence.
    pseudocode = REASONINGS[question.kind].pseudocode[: 3 if question.given == TRUE else 4]
    hint = "Click a weight to read what it means, or to edit it." if editable else ""
    if whole := whole_view(stage, weighted):
        views = {"circuit": replace(whole, title=whole.title + remark, hint=hint)}
        frames = [replace(frame, views=()) for frame in frames]
        walkthrough = Walkthrough("Query", views, frames, pseudocode, clicks=clicks, coarse="pass")
    else:
        views = {}
        for key, view, targets in node_views(stage, weighted, picture):
            views[key] = replace(view, title=view.title + remark, hint=f"{hint} {view.hint}".strip())
            clicks |= {id: Action("Open", "open", target) for id, target in targets.items()}
        frames[0] = replace(frames[0], views=["circuit"])
        walkthrough = Walkthrough("Query", views, frames, pseudocode, clicks=clicks, coarse="pass")
        walkthrough = with_strip(walkthrough, "map", map_view(drawn, stage.part))
    return QueryStory(walkthrough, {edge: name for edge, name, _ in editable})


def drawn_circuit(circuit: Circuit, question: CircuitQuestion) -> Circuit:
    """The circuit that the walkthrough draws.

    The passes for a probability and for the most probable world take the evidence at the leaves, so they use
    the circuit as it is. The other passes need the circuit conditioned on the evidence.
    """
    if question.given == TRUE or question.kind in ("probability", "best"):
        return circuit
    product = conditioned(uniform(circuit) if question.kind == "count" else circuit, question.given)[0]
    return _without_dead_ends(product, question.given) if isinstance(product, Circuit) else circuit


def _without_dead_ends(product: Circuit, given: Expr) -> Circuit:
    """Drop the elements of weight 0 from the nodes whose variables the evidence mentions.

    Conditioning divides by 0 below such an element, so the weights there would be meaningless.
    """
    names = given.names()
    mentioned = sum(1 << x for x, name in enumerate(product.variables) if name in names)
    touched = np.array([bool(mask & mentioned) for mask in product.vtree.masks])[product.vnode]
    return trim(product, product.root, (product.log_weight > -np.inf) | ~touched[product.parent])


def _frames(stage: DrawnPart, question: CircuitQuestion) -> list[Frame]:
    (circuit,) = members(question.model)
    if log_probability(stage.circuit, question.given) == -np.inf:
        # With equal weights, only the logic can give a world probability 0.
        if log_probability(uniform(circuit), question.given) == -np.inf:
            return [Frame("The evidence is impossible, so there is nothing to compute.")]
        why = "The rules allow this evidence, but a weight of 0 gives it probability 0"
        return [Frame(f"{why}, so there is nothing to divide by. Smoothing would prevent that.")]
    if question.kind in ("best", "entropy", "count") and not is_deterministic(circuit):
        return [Frame("This circuit is not deterministic, so no single pass answers the question.")]
    return list(REASONINGS[question.kind].frames(stage, question, question.answer()))


def _editable(stage: DrawnPart) -> Iterator[tuple[int, str, list[str]]]:
    """Each drawn edge whose weight can be other than 1, with its name and its ids in the drawing.

    Edges are numbered as in `Circuit.log_parameters`: two for each leaf, then one for each element.
    """
    circuit = stage.circuit
    for node, elements in stage.part.items():
        for e in elements if len(circuit.elements(node)) > 1 else ():
            yield 2 * len(circuit.kind) + e, f"N{stage.element_name(node, e)[1:]}", [f"w{e}", f"e{e}"]
    for leaf, where in stage.leaves.items():
        if circuit.kind[leaf] == BERNOULLI:
            yield 2 * leaf + 1, f"{stage.variable(leaf)}{where}", [f"n{leaf}"]
