"""Questions on the weights of a small circuit.

As in `questions.py`, each function returns None if the run does not suit its kind of question.
"""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from random import Random

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import edge_counts, estimate
from psdd_core.drawing.circuit import circuit_graph
from psdd_core.drawing.layout import svg
from psdd_core.errors import PsddError
from psdd_core.figures import amount
from psdd_core.logic.expression import conjunction, literal
from psdd_core.logic.printing import notation
from psdd_core.logic.truth import holds
from psdd_core.queries import basic
from psdd_core.rows import Cases, Floats
from psdd_core.sampling.run import Run
from psdd_core.teaching.problems import Problem
from psdd_core.teaching.questions import Answer, Posed, Question, formula_text
from psdd_core.walkthroughs.counting import factors, models
from psdd_core.walkthroughs.query.weights import as_conditional
from psdd_core.walkthroughs.walkthrough import Table

_TOLERANCE = 0.00501
"""An answer that is rounded to two decimals is right, even if a half was rounded down."""
_LARGEST_OWN_CIRCUIT, _MOST_OWN_WORLDS = 10, 4
"""The most elements, and the most worlds to add up, in a question on the user's own formula."""


def probability(run: Run, problem: Problem, rng: Random) -> Posed | None:
    """What is the probability that one or two variables have these values?"""
    variables, size = run.formula.variables, run.circuit.size
    circuit = _in_tenths(run.circuit, problem.cases, rng)
    asked_about = sorted(rng.sample(variables, min(2, len(variables) - 1)))
    event = conjunction(literal(name, rng.random() < 0.6) for name in asked_about)
    worlds = models(run.formula)[::-1]
    worlds = worlds[holds(event, variables, worlds)]
    right = basic.probability(circuit, event)
    if problem.is_own:
        suits = 2 <= len(worlds) <= _MOST_OWN_WORLDS and size <= _LARGEST_OWN_CIRCUIT and 0.05 < right < 0.95
    else:
        suits = len(worlds) == 2 and 4 <= size <= 7 and 0.1 < right < 0.9
    if not suits:
        return None
    names = [notation.text(conjunction(map(literal, variables, world))) for world in worlds]
    terms = [
        f"{name} has probability {factors(circuit, row)}" for name, row in zip(names, worlds, strict=True)
    ]
    given = [
        "A world's probability is the product of the weights of the elements that it satisfies. "
        "A leaf such as “X:\u00a00.3” gives the factor 0.3 if X is true, and 0.7 if X is false."
    ]
    if problem.cases is not None:
        given.append("The weights were fitted to the table, and rounded to tenths.")
    question = Question(
        tuple(given),
        f"What is Pr({notation.text(event)}), to two decimals?",
        f"{right:.4g}",
        f"{', and '.join(terms)}. Their sum is {right:.4g}.",
        (notation.text(run.formula.expr), variables, notation.text(event)),
        picture=svg(circuit_graph(circuit)),
        rounded=_two_decimals(right),
    )
    return question, _marker(
        right, f"Add up the {len(worlds)} possible worlds that fit. For example, {terms[0]}."
    )


def weight(run: Run, problem: Problem, rng: Random) -> Posed | None:
    """Which weight does a table of counts give to one element?"""
    circuit, variables, worlds = run.circuit, run.formula.variables, models(run.formula)[::-1]
    if problem.cases is None:
        counts = np.array([float(int(20 * rng.random() ** 2)) for _ in worlds])
    else:
        rows, weights = problem.cases.rows, problem.cases.weights
        counts = np.array([weights[(rows == world).all(axis=1)].sum() for world in worlds]).round(2)
    choices = [e for e in range(circuit.size) if len(circuit.elements(int(circuit.parent[e]))) > 1]
    if not choices or circuit.size > _LARGEST_OWN_CIRCUIT:
        return None
    element, pseudocount = rng.choice(choices), rng.randrange(2)
    siblings = circuit.elements(int(circuit.parent[element]))
    flows, _ = circuit.split(edge_counts(circuit, worlds, counts))
    taken, reaching = float(flows[element]), float(flows[siblings].sum())
    conditional = as_conditional(circuit, 2 * len(circuit.kind) + element)
    if not 0 < taken < reaching or conditional is None:
        return None
    right = (taken + pseudocount) / (reaching + pseudocount * len(siblings))
    prime, context = (formula_text(conditional.bdds, f) for f in (conditional.event, conditional.context))
    reach = (
        "All the rows reach this element's node"
        if context == "⊤"
        else f"The rows with {context} reach this element's node"
    )
    division = f"{amount(taken)} / {amount(reaching)}"
    if pseudocount:
        division = f"({amount(taken)} + 1) / ({amount(reaching)} + {len(siblings)})"
    lines = [(*map(str, world), amount(count)) for world, count in zip(worlds, counts, strict=True)]
    smoothing = "a pseudocount of 1 for each element" if pseudocount else "no smoothing"
    question = Question(
        (f"The circuit is fitted to these rows, with {smoothing}.",),
        f"The element marked “?” has the prime {prime}. What is its weight, to two decimals?",
        f"{right:.4g}",
        f"{reach}. There are {amount(reaching)}, and {amount(taken)} of them satisfy {prime}. "
        f"So the weight is {division}.",
        (tuple(lines), prime, context),
        table=Table((*variables, "Rows"), lines),
        picture=svg(circuit_graph(circuit, weights=False, notes={element: "?"})),
        rounded=_two_decimals(right),
    )
    return question, _marker(right, f"{reach}. Count how many of them satisfy {prime}.")


def _marker(right: float, hint: str) -> Callable[[Answer], str]:
    def mark(answer: Answer) -> str:
        if abs((theirs := _number(str(answer))) - right) < _TOLERANCE:
            return ""
        return f"Too {'high' if theirs > right else 'low'}. {hint}"

    return mark


def _two_decimals(number: float) -> str:
    """Round a half up, as one does by hand.

    >>> _two_decimals(0.125), _two_decimals(0.3)
    ('0.13', '0.30')
    """
    return str(Decimal(f"{number:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def _in_tenths(circuit: Circuit, cases: Cases | None, rng: Random) -> Circuit:
    """Give the circuit weights that are easy to multiply by hand: near those of the cases, or else random."""
    parents = circuit.schedule.parent
    counts = None if cases is None else edge_counts(circuit, cases.rows, cases.counts)
    tenths = np.ones(len(parents))
    for node in range(circuit.root + 1):
        edges = np.flatnonzero(parents == node)
        if counts is None:
            tenths[edges] = np.diff([0, *sorted(rng.sample(range(1, 10), len(edges) - 1)), 10])
        else:
            tenths[edges] = _apportioned(counts[edges] + 1e-9)
    return estimate(circuit, tenths, 0)


def _apportioned(counts: Floats) -> Floats:
    """Share out ten tenths in proportion to the counts, with at least one for each.

    >>> _apportioned(np.array([97.0, 3])).tolist(), _apportioned(np.array([38.0, 62])).tolist()
    ([9.0, 1.0], [4.0, 6.0])
    """
    tenths = np.ones(len(counts))
    for _ in range(10 - len(counts)):
        tenths[np.argmax(10 * counts / counts.sum() - tenths)] += 1
    return tenths


def _number(typed: str) -> float:
    numeral = r"(\d*\.?\d+)"
    match = re.fullmatch(rf"{numeral}(?:(%)|/{numeral})?", typed.replace(" ", "").replace(",", ".")[:40])
    if not match or not (divisor := 100 if match[2] else float(match[3] or 1)):
        raise PsddError("Give a number, such as 0.25, 1/4 or 25%.")
    return float(match[1]) / divisor
