"""For each kind of question, the passes over a circuit that answer it."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.conditioning import log_probability
from psdd_core.circuit.queries import edge_probabilities
from psdd_core.figures import from_log
from psdd_core.logic import bdd
from psdd_core.logic.compilation import compile_formula
from psdd_core.logic.expression import TRUE, Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.rows import MISSING, Rows
from psdd_core.walkthroughs.query.passes import ANSWER, DrawnPart
from psdd_core.walkthroughs.query.question import CircuitQuestion, QuestionKind, WordedAnswer, brief
from psdd_core.walkthroughs.walkthrough import Card, Frame, Table

CASES_SHOWN = 4


class Reasoning(NamedTuple):
    frames: Callable[[DrawnPart, CircuitQuestion, WordedAnswer], Iterator[Frame]]
    pseudocode: tuple[str, str, str]


def _probability(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    given, both = question.given, conjunction([question.event, question.given])
    if given == TRUE:
        yield from _passes(stage, both, "")
        yield _last(f"{answer.asked} = {answer.value}.")
        return
    yield from _passes(stage, given, "First the evidence: ")
    yield from _passes(stage, both, "Now the event and the evidence together: ")
    rows = [
        (f"Pr({brief(expr, stage.circuit.columns)})", from_log(log_probability(stage.circuit, expr)))
        for expr in (both, given)
    ]
    yield _last(f"{answer.asked} = {rows[0][1]} / {rows[1][1]} = {answer.value}.", Table((), rows))


def _best(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    circuit, given, world = stage.circuit, question.given, answer.world
    assert world is not None
    case = next(_cases(circuit, given, world))
    agreeing = "" if given == TRUE else f", of those that agree with {_name(circuit, case)}"
    yield from stage.maxima(case, f"Each leaf gets the probability of its best value{agreeing}.")
    yield from stage.path(world)
    joint = from_log(circuit.log_likelihoods(world[None])[0])
    rows = [("Pr(world)", joint), ("÷ Pr(evidence)", from_log(log_probability(circuit, given)))]
    text = f"{answer.asked}: {_name(circuit, world)}, with {answer.value.lower()}."
    text += f" That is Pr(world) / Pr(evidence) = {joint} / {rows[1][1]}." * (given != TRUE)
    yield _last(text, *[Table((), rows)] * (given != TRUE))


def _count(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    yield from stage.counts("A literal has 1 model, and ⊤ has 2. Weights play no part.")
    yield _last(f"{answer.asked}: {answer.value}.")


def _marginals(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    yield from stage.flows("A drawn world starts at the root. How likely is it to pass through each element?")
    circuit = stage.circuit
    leaves = circuit.split(edge_probabilities(circuit))[1]
    rows = []
    for x in range(min(len(circuit.variables), 12)):
        own = np.flatnonzero((circuit.vnode[: len(leaves)] == x) & (leaves[:, 1] > 0))
        terms = [f"{leaves[n].sum():.2g} × {from_log(circuit.leaf_log_weight[n, 1], 2)}" for n in own[:3]]
        terms += ["…"] * (len(own) > 3)
        rows.append((circuit.variables[x], " + ".join(terms), f"{leaves[own, 1].sum():.3g}"))
    text = "Pr(X) adds up X's leaves: the probability of reaching each, times its own Pr(X)."
    yield _last(text, Table(("X", "reached × leaf", "="), rows))


def _entropy(stage: DrawnPart, question: CircuitQuestion, answer: WordedAnswer) -> Iterator[Frame]:
    yield from stage.flows("Each node is a random choice, and counts as often as a drawn world reaches it.")
    circuit, taken = stage.circuit, edge_probabilities(stage.circuit)
    reached = np.bincount(circuit.schedule.parent, taken)
    surprise = -np.nan_to_num(circuit.log_parameters, neginf=0) / np.log(2)
    bits = np.bincount(circuit.schedule.parent, taken * surprise)
    names = stage.numbers | {leaf: stage.variable(leaf) for leaf in stage.leaves}
    rows = [
        (name, f"{reached[n]:.3g}", f"{bits[n] / reached[n]:.3g}", f"{bits[n]:.3g}")
        for n, name in names.items()
        if bits[n] > 0
    ]
    if (rest := bits.sum() - bits[list(names)].sum()) > 1e-9:
        rows.append(("not drawn", "", "", f"{rest:.3g}"))
    text = f"Add up each choice's entropy, times the probability of reaching it: {answer.value}."
    yield _last(text, Table(("choice", "reached", "× bits", "="), rows))


def _last(text: str, *tables: Table) -> Frame:
    hint = "Press play, or step from the start, to watch the numbers travel."
    return Frame(text, line=ANSWER, major=True, card=Card("The answer", [*tables, hint]), name="answer")


def _passes(stage: DrawnPart, expr: Expr, lead: str) -> Iterator[Frame]:
    """One pass gives the probability of a conjunction of literals. Any formula is a sum of those."""
    circuit = stage.circuit
    if not (found := list(islice(_cases(circuit, expr), CASES_SHOWN + 1))):
        yield Frame(
            f"{lead}{brief(expr, stage.circuit.columns)} is true in no world, so its probability is 0.",
            major=True,
        )
        return
    cases, more = np.array(found[:CASES_SHOWN]), ["…"] * (len(found) > CASES_SHOWN)
    logs = circuit.log_likelihoods(cases)
    order = np.argsort(logs, kind="stable")  # the likeliest comes last, and its numbers stay on screen
    names = [_name(circuit, case) for case in cases[order]]
    if len(found) > 1:
        listing = "; ".join(names + more)
        yield Frame(
            f"{lead}{brief(expr, stage.circuit.columns)} splits into cases that exclude each other: {listing}.",
            major=True,
        )
        lead = ""
    for case, name in zip(cases[order], names, strict=True):
        rule = "Leaves get their probability of the value asked for. Whatever is not asked about sums to 1."
        yield from stage.sums(case, f"{lead}Pr({name}). {rule}")
    if len(found) > 1:
        terms, total = [*map(from_log, logs[order]), *more], from_log(log_probability(circuit, expr))
        yield Frame(
            f"The cases add up: Pr({brief(expr, stage.circuit.columns)}) = {' + '.join(terms)} = {total}.",
            line=ANSWER,
        )


def _cases(circuit: Circuit, expr: Expr, world: Rows | None = None) -> Iterator[Rows]:
    """The paths of the formula's BDD, as rows with missing cells; only that of `world`, if given."""
    bdds, root = compile_formula(Formula(expr, expr.names()))
    columns = {name: column for column, name in enumerate(circuit.variables)}
    stack = [(root, np.full(len(columns), MISSING, np.int8))]
    while stack:
        f, row = stack.pop()
        if f == bdd.TRUE:
            yield row
        elif f != bdd.FALSE:
            x, *branches = bdds.node(f)
            column = columns[bdds.variables[x]]
            for value in (0, 1) if world is None else (world[column],):
                row[column] = value
                stack.append((branches[value], row.copy()))


def _name(circuit: Circuit, case: Rows) -> str:
    known = np.flatnonzero(case != MISSING)
    return brief(conjunction(literal(circuit.variables[x], bool(case[x])) for x in known), circuit.columns)


_DOWN = "root = 1", "element = its node × its weight; node = the sum of the elements above"
REASONINGS: dict[QuestionKind, Reasoning] = {
    "probability": Reasoning(
        _probability,
        (
            "leaf = its probability of the value asked for, or 1 if none is",
            "node = the sum of weight × prime × sub",
            "answer = the root, divided by Pr(evidence)",
        ),
    ),
    "best": Reasoning(
        _best,
        (
            "leaf = its probability of the value given, or else of its likelier value",
            "node = the largest weight × prime × sub",
            "follow the largest elements back down",
        ),
    ),
    "count": Reasoning(
        _count, ("leaf = 1, or 2 for ⊤", "node = the sum of prime × sub", "answer = the root")
    ),
    "marginals": Reasoning(_marginals, (*_DOWN, "Pr(X) = the sum over X's leaves of reached × Pr(X)")),
    "entropy": Reasoning(_entropy, (*_DOWN, "answer = the sum of reached × the entropy of the weights")),
}
