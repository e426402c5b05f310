"""The walkthrough of a query: how its answer comes out of the circuit."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.checks import is_deterministic
from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.conditioning import conditioned, log_probability
from psdd_core.circuit.fitting import uniform
from psdd_core.drawing.circuit import LEGENDS, circuit_graph
from psdd_core.drawing.layout import svg
from psdd_core.drawing.passes import ANSWER, Stage, from_log
from psdd_core.drawing.question import Kind, Question, brief, members
from psdd_core.drawing.walkthrough import Action, Frame, View, Walkthrough
from psdd_core.logic import bdd
from psdd_core.logic.compilation import compile_formula
from psdd_core.logic.expression import TRUE, Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.rows import MISSING, Rows

CASES_SHOWN = 4

_DOWN = (
    "every world starts at the root",
    "element = its node × its weight; node = the sum of the elements above",
)
PSEUDOCODE: dict[Kind, tuple[str, str, str]] = {
    "probability": (
        "leaf = its probability of the value asked for, or 1 if none is",
        "node = the sum of weight × prime × sub",
        "answer = the root's value, divided by that for the evidence",
    ),
    "best": (
        "leaf = its probability of the value given, or else of its likelier value",
        "node = the largest weight × prime × sub",
        "follow the largest elements back down",
    ),
    "count": (
        "leaf = 1 for a literal, 2 for ⊤",
        "node = the sum of prime × sub",
        "answer = the root's value",
    ),
    "marginals": (*_DOWN, "Pr(X) = the sum over X's leaves of element × the leaf's Pr(X)"),
    "entropy": (
        *_DOWN,
        "entropy = the sum over nodes and leaves of their value × the entropy of their weights",
    ),
}


class QueryStory(NamedTuple):
    """Its actions are "edit", with an edge, and "open", with a node and the elements to pass over."""

    walkthrough: Walkthrough
    weights: dict[int, str]
    """The edges on stage that can be edited, with their names."""


def query_story(question: Question, member: int = 0, top: int | None = None, skip: int = 0) -> QueryStory:
    """Of a mixture, the story is one member's."""
    kind, given, circuit = question.kind, question.given, members(question.model)[member]
    shown: Circuit | None = circuit
    if kind in ("marginals", "entropy", "count") and given != TRUE:
        shown, _ = conditioned(uniform(circuit) if kind == "count" else circuit, given)
    drawn = shown or circuit
    stage = Stage(
        drawn, *((top, skip) if top in range(drawn.root + 1) and drawn.elements(top)[skip:] else ())
    )
    if shown is None or (kind != "count" and log_probability(circuit, given) == -np.inf):
        frames = [Frame("The evidence is impossible in this circuit, so there is nothing to pass along.")]
    elif kind in ("best", "entropy", "count") and not is_deterministic(circuit):
        frames = [Frame("This circuit's elements overlap, so no single pass answers the question.")]
    else:
        frames = list(_frames(replace(question, model=circuit), stage))
    title = "Circuit" if drawn is circuit else "The circuit with the evidence multiplied in"
    if circuit is not question.model:
        title += f": member {member + 1} of {len(members(question.model))}"
    editable = list(_editable(stage)) if drawn is circuit and kind != "count" else []
    weights = {edge: name for edge, name, _ in editable}
    clicks = {id: Action("Edit", "edit", edge) for edge, _, ids in editable for id in ids} | _ways_on(stage)
    legend = (
        LEGENDS["boxes"]
        + " Click a weight to edit it." * bool(weights)
        + " ⊞ opens more." * bool(stage.folded)
    )
    view = View(
        title, svg(circuit_graph(drawn, stage.part, captions=stage.numbers, weights=kind != "count")), legend
    )
    return QueryStory(
        Walkthrough("Query", {"circuit": view}, frames, PSEUDOCODE[kind], clicks=clicks, coarse="pass"),
        weights,
    )


def _frames(question: Question, stage: Stage) -> Iterator[Frame]:
    circuit, given, answer = stage.circuit, question.given, question.answer()
    result = f"{answer.asked}: {answer.value}."
    match question.kind:
        case "probability":
            both = conjunction([question.event, given])
            if given != TRUE:
                yield from _probability(stage, given, "First the evidence: ")
            yield from _probability(
                stage, both, "" if given == TRUE else "Now the event and the evidence together: "
            )
            ratio = " / ".join(from_log(log_probability(circuit, expr)) for expr in (both, given))
            result = f"{answer.asked} = {'' if given == TRUE else f'{ratio} = '}{answer.value}."
        case "best":
            assert answer.world is not None
            case = next(_cases(circuit, given, answer.world))
            opening = "Each leaf takes its likelier value, and shows that value's probability."
            if given != TRUE:
                opening = f"Leaves get their best probability that agrees with {_name(circuit, case)}."
            yield from stage.maxima(case, opening)
            yield from stage.path(answer.world)
            result = f"{answer.asked}: {_name(circuit, answer.world)}, with {answer.value.lower()}."
        case "count":
            yield from stage.counts("A literal has 1 model, and ⊤ has 2. Weights play no part.")
        case "marginals":
            yield from stage.flows(
                "A drawn world starts at the root. How likely is it to pass through each element?"
            )
            result = "Pr(X) adds up X's leaves: the probability of reaching each, times its own Pr(X)."
        case "entropy":
            yield from stage.flows(
                "Each node is a random choice, and counts as often as a drawn world reaches it."
            )
            result = (
                f"Add up the entropy of every choice, each times the probability of reaching it. {result}"
            )
    yield Frame(result, line=ANSWER, major=True)


def _probability(stage: Stage, expr: Expr, lead: str) -> Iterator[Frame]:
    """A pass gives the probability of a conjunction of literals. Any formula is a sum of those."""
    circuit, asked = stage.circuit, f"Pr({brief(expr)})"
    cases = list(islice(_cases(circuit, expr), CASES_SHOWN + 1))
    shown, total = cases[:CASES_SHOWN], from_log(log_probability(circuit, expr))
    logs = circuit.log_likelihoods(np.array(shown, np.int8).reshape(-1, len(circuit.variables)))
    order = np.argsort(logs, kind="stable")  # the numbers of the likeliest case stay on screen
    shown, logs = [shown[i] for i in order], logs[order]
    names = [_name(circuit, case) for case in shown]
    if len(cases) > 1:
        listing = "; ".join(names) + "; and more" * (len(cases) > len(shown))
        yield Frame(f"{lead}{brief(expr)} splits into cases that exclude each other: {listing}.", major=True)
        lead = ""
    for case, name in zip(shown, names, strict=True):
        rule = (
            "A leaf gets its probability of the value asked for; all that has none of these variables is 1."
        )
        yield from stage.sums(case, f"{lead}Pr({name}). {rule}")
    if not cases:
        yield Frame(f"{lead}{brief(expr)} is true in no world, so its probability is 0.", major=True)
    elif len(cases) > 1:
        terms = [*map(from_log, logs), *["…"] * (len(cases) > len(shown))]
        yield Frame(f"The cases add up: {asked} = {' + '.join(terms)} = {total}.", line=ANSWER)


def _cases(circuit: Circuit, expr: Expr, world: Rows | None = None) -> Iterator[Rows]:
    """The paths of the formula's BDD as rows with missing cells; only the one of `world`, if given."""
    bdds, root = compile_formula(Formula(expr, expr.names()))
    columns = [circuit.variables.index(name) for name in bdds.variables]
    stack = [(root, np.full(len(circuit.variables), MISSING, np.int8))]
    while stack:
        f, row = stack.pop()
        if f == bdd.TRUE:
            yield row
        elif f != bdd.FALSE:
            x, *branches = bdds.node(f)
            for value in (0, 1) if world is None else (world[columns[x]],):
                stack.append((branches[value], row := row.copy()))
                row[columns[x]] = value


def _name(circuit: Circuit, case: Rows) -> str:
    return brief(
        conjunction(literal(circuit.variables[x], bool(case[x])) for x in np.flatnonzero(case != MISSING))
    )


def _editable(stage: Stage) -> Iterator[tuple[int, str, list[str]]]:
    """Each edge that has a sibling, its name, and what stands for it in the drawing."""
    circuit = stage.circuit
    for node, elements in stage.part.items():
        for e in elements if len(circuit.elements(node)) > 1 else ():
            yield 2 * len(circuit.kind) + e, stage.element_name(node, e).capitalize(), [f"w{e}", f"e{e}"]
    for leaf, where in stage.leaves.items():
        if circuit.kind[leaf] == BERNOULLI:
            yield 2 * leaf + 1, f"{stage.variable(leaf)}{where}", [f"n{leaf}"]


def _ways_on(stage: Stage) -> dict[str, Action]:
    """A folded node opens. A "more" box goes on to the next elements, and from the last back to the first."""
    clicks = {f"n{node}": Action("Open", "open", (node, 0)) for node in stage.folded}
    for node in stage.opened:
        elements = stage.circuit.elements(node)
        skip = (stage.part[node][-1] + 1 - elements.start) % len(elements)
        clicks[f"m{node}"] = Action("More", "open", (node, skip))
    return clicks
