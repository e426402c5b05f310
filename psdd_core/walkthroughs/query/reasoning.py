"""For each kind of question, the passes over a circuit that answer it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from psdd_core.figures import fixed, from_log, probability
from psdd_core.logic.expression import TRUE, conjunction
from psdd_core.logic.printing.notation import label
from psdd_core.queries.basic import edge_probabilities
from psdd_core.queries.conditioning import log_probability
from psdd_core.walkthroughs.query.cases import Cases, case_name, case_of
from psdd_core.walkthroughs.query.passes import DIVISION, ROOT, DrawnPart
from psdd_core.walkthroughs.query.question import CircuitQuestion, QuestionKind, WordedAnswer
from psdd_core.walkthroughs.walkthrough import Card, Frame, Table

VARIABLES_SHOWN = 12
LONGEST_WORLD = 70
"""A world whose description has more characters than this is left out of the last sentence."""


class Reasoning(NamedTuple):
    """How one kind of question is answered: a function that makes the frames, and their pseudocode."""

    frames: Callable[[DrawnPart, CircuitQuestion, WordedAnswer], Iterator[Frame]]
    pseudocode: tuple[str, ...]
    """A fourth line divides by the probability of the evidence, and is shown only if there is evidence."""


def _probability(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    both = Cases(stage.circuit, conjunction([question.event, question.given]))
    if question.given == TRUE:
        yield from _passes(stage, both, "")
        yield _answer_frame(
            f"{answer.asked} = {answer.value}.{_which_case_is_drawn(both)}", _sum_table(both, drawn=True)
        )
        return
    given = Cases(stage.circuit, question.given)
    yield from _passes(stage, given, "First the evidence: ")
    yield from _passes(stage, both, "Now the event and the evidence together: ")
    text = f"{answer.asked} = {both.total} / {given.total} = {answer.value}.{_which_case_is_drawn(both)}"
    yield _answer_frame(text, _sum_table(both, drawn=True), _sum_table(given, drawn=False), line=DIVISION)


def _passes(stage: DrawnPart, cases: Cases, lead: str) -> Iterator[Frame]:
    """An upward pass for each case, and then their sum. The first sentence starts with `lead`."""
    if not cases.rows:
        why = "has too many cases to show, and" if cases.has_more else "is true in no world, so"
        yield stage.start(f"{lead}{cases.formula} {why} its probability is {cases.total}.", {})
        return
    if cases.has_several:
        listing = "; ".join(_elided(cases.names, cases.has_more))
        yield stage.start(f"{lead}{cases.formula} splits into cases that exclude each other: {listing}.", {})
        lead = ""
    for case, name in zip(cases.rows, cases.names, strict=True):
        rule = "Each leaf gets its probability of the value asked for. Leaves of other variables get 1."
        yield from stage.sums(case, f"{lead}Pr({name}). {rule}")
    if cases.has_several:
        terms = " + ".join(_elided(cases.figures, cases.has_more))
        yield Frame(f"The cases add up: Pr({cases.formula}) = {terms} = {cases.total}.", line=ROOT)


def _which_case_is_drawn(cases: Cases) -> str:
    return f" The drawing shows one case only: {cases.names[-1]}." if cases.has_several and cases.rows else ""


def _sum_table(cases: Cases, drawn: bool) -> Table:
    """The cases and their sum. If `drawn`, the case whose numbers are still in the drawing is marked."""
    terms = [*zip(cases.names, cases.figures, strict=True)] if cases.has_several else []
    if cases.has_more:
        terms.append(("…", ""))
    rows = [(f"+ {name}" if at else name, figure) for at, (name, figure) in enumerate(terms)]
    rows.append((f"= Pr({cases.formula})" if terms else f"Pr({cases.formula})", cases.total))
    return Table((), rows, [len(cases.rows) - 1] if drawn and cases.rows else [])


def _best(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    circuit, given, world = stage.circuit, question.given, answer.world
    assert world is not None
    case = case_of(circuit, given, world)
    name = case_name(circuit, case)
    opening = "Each leaf gets the probability of its likelier value"
    opening += "." if given == TRUE else f", unless {name} fixes the value."
    if given != TRUE and Cases(circuit, given).has_several:
        opening = f"Each case of the evidence takes a pass. This pass finds the best world. {opening}"
    yield from stage.maxima(case, opening)
    yield from stage.path(world)
    which = f": {answer.words}" if len(answer.words) <= LONGEST_WORLD else ""
    text = f"{answer.asked}{which}, with {answer.value.lower()}."
    if given == TRUE:
        yield _answer_frame(text)
        return
    joint, evidence = (
        from_log(circuit.log_likelihoods(world[None])[0]),
        from_log(log_probability(circuit, given)),
    )
    text += f" That is Pr(world) / Pr(evidence) = {joint} / {evidence}."
    yield _answer_frame(text, Table((), [("Pr(world)", joint), ("÷ Pr(evidence)", evidence)]), line=DIVISION)


def _count(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    yield from stage.counts("A literal has 1 model, and ⊤ has 2. Weights play no part.")
    yield _answer_frame(f"{answer.asked}: {answer.value}.")


def _marginals(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    yield from stage.flows(
        "A random world starts at the root. How likely is it to pass through each element?"
    )
    circuit = stage.circuit
    leaves = circuit.split(edge_probabilities(circuit))[1]
    rows = []
    for x in range(min(len(circuit.variables), VARIABLES_SHOWN)):
        own = np.flatnonzero((circuit.vnode[: len(leaves)] == x) & (leaves[:, 1] > 0))
        terms = [
            f"{probability(leaves[n].sum(), 2)} × {from_log(circuit.leaf_log_weight[n, 1], 2)}"
            for n in own[:3]
        ]
        name, total = label(circuit.variables[x], circuit.columns), probability(leaves[own, 1].sum())
        rows.append((name, " + ".join(_elided(terms, len(own) > 3)), total))
    if len(circuit.variables) > VARIABLES_SHOWN:
        rows.append(("…", "", ""))
    text = (
        "Pr(X) is a sum over the leaves of X: the probability of reaching the leaf, times the leaf's Pr(X)."
    )
    yield _answer_frame(text, Table(("X", "reached × leaf", "="), rows))


def _entropy(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    yield from stage.flows(
        "Each node makes a random choice. First find how likely each node is to be reached."
    )
    circuit, taken = stage.circuit, edge_probabilities(stage.circuit)
    reached = np.bincount(circuit.schedule.parent, taken)
    surprise = -np.nan_to_num(circuit.log_parameters, neginf=0) / np.log(2)
    bits = np.bincount(circuit.schedule.parent, taken * surprise)
    names = stage.numbers | {leaf: stage.variable(leaf) for leaf in stage.leaves}
    rows = [
        (name, probability(reached[n]), fixed(bits[n] / reached[n]), fixed(bits[n]))
        for n, name in names.items()
        if bits[n] > 0
    ]
    if (rest := bits.sum() - bits[list(names)].sum()) > 1e-9:
        rows.append(("not drawn", "", "", fixed(rest)))
    text = f"Add up each choice's entropy, times the probability of reaching it: {answer.value}."
    yield _answer_frame(text, Table(("choice", "reached", "× bits", "="), rows))


def _elided(terms: list[str], has_more: bool) -> list[str]:
    return [*terms, "…"] if has_more else terms


def _answer_frame(text: str, *tables: Table, line: int = ROOT) -> Frame:
    hint = "Press play, or step from the start, to watch the circuit compute this answer."
    return Frame(text, line=line, major=True, card=Card("The answer", [*tables, hint]), name="answer")


_DOWNWARD_LINES = "root = 1", "element = its node × its weight; node = the sum of the elements above"
REASONINGS: dict[QuestionKind, Reasoning] = {
    "probability": Reasoning(
        _probability,
        (
            "leaf = its probability of the value asked for, else 1",
            "node = the sum of weight × prime × sub",
            "Pr(formula) = the root, added up over its cases",
            "answer = Pr(event and evidence) / Pr(evidence)",
        ),
    ),
    "best": Reasoning(
        _best,
        (
            "leaf = its probability of the value given, or else of its likelier value",
            "node = the largest weight × prime × sub",
            "follow the largest elements back down",
            "the world's probability = the root / Pr(evidence)",
        ),
    ),
    "count": Reasoning(
        _count, ("leaf = 1, or 2 for ⊤", "node = the sum of prime × sub", "answer = the root")
    ),
    "marginals": Reasoning(
        _marginals, (*_DOWNWARD_LINES, "Pr(X) = the sum over X's leaves of reached × Pr(X)")
    ),
    "entropy": Reasoning(
        _entropy, (*_DOWNWARD_LINES, "answer = the sum of reached × the entropy of the weights")
    ),
}
