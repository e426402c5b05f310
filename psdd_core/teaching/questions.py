"""One question of each kind, read off a real run of the sampler. None means: draw another formula."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, product
from random import Random

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import estimate
from psdd_core.drawing.circuit import circuit_graph
from psdd_core.drawing.layout import svg
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.expression import conjunction, literal
from psdd_core.logic.printing import notation
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.logic.syntax.substitution import substitute
from psdd_core.logic.truth import holds
from psdd_core.queries.basic import probability
from psdd_core.rows import Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.steps import Branch, Dropped, Forgot, Partitioned
from psdd_core.walkthroughs.counting import factors
from psdd_core.walkthroughs.walkthrough import Table

Answer = str | tuple[str, ...]
"""What was typed, or the options that were chosen."""


@dataclass(frozen=True)
class Question:
    given: tuple[str, ...]
    asked: str
    answer: Answer
    reason: str
    options: tuple[str, ...] = ()
    """Empty where the answer is typed."""
    table: Table | None = None
    picture: str = ""

    @property
    def solution(self) -> str:
        return self.answer if isinstance(self.answer, str) else " and ".join(self.answer)


Posed = tuple[Question, Callable[[Answer], str]]
"""With its marker, which says what is wrong with an answer, or nothing if it is right."""


def forgotten(run: Run, rng: Random) -> Posed | None:
    bdds, ordering = run.bdds, run.settings.ordering
    steps = [s for s in run.steps(run.root) if isinstance(s, Forgot) and len(s.branch.name) == 1]
    if not steps:
        return None
    _, prime, rest = rng.choice(steps).branch
    flips = {name: _differ(bdds, *bdds.cofactors(rest, bdds.variables.index(name))) for name in ordering[1:]}
    idle = [name for name, flip in flips.items() if flip == FALSE]
    if len(idle) != 1:
        return None

    def mark(answer: Answer) -> str:
        if answer == idle[0]:
            return ""
        world = _world(bdds, bdds.conjoin(prime, flips[str(answer)]), set(bdds.variables) - {answer})
        return f"{answer} still matters: where {world}, changing {answer} changes whether φ is true."

    question = Question(
        (_phi(run), f"{_sides(run)} The sampler is on the branch {_say(bdds, prime)}."),
        "Which of the primes' other variables no longer matters there, and is forgotten?",
        idle[0],
        f"The branch leaves {_say(bdds, rest)}, which does not depend on {idle[0]}.",
        tuple(sorted(flips)),
    )
    return question, mark


def sub(run: Run, rng: Random) -> Posed | None:
    bdds = run.bdds
    _, prime, right = rng.choice(_elements(run))
    if bdds.supports[right].bit_count() < 2:
        return None

    def mark(answer: Answer) -> str:
        theirs = bdds.compile(parse_over(str(answer), bdds.variables))
        if theirs == right:
            return ""
        differ = _differ(bdds, theirs, right)
        if (here := bdds.conjoin(prime, differ)) == FALSE:
            hint = f" A sub does not mention {' or '.join(run.settings.ordering)}: put in their values."
        else:
            differ, hint = here, ""
        extra = bdds.conjoin(differ, theirs)
        yours, its = ("true", "false") if extra != FALSE else ("false", "true")
        return f"Where {_world(bdds, extra or differ)}, your formula is {yours}, but the sub is {its}.{hint}"

    values, left = bdds.pick(prime), run.formula.expr
    for x, value in values.items():
        left = substitute(left, {bdds.variables[x]: value})
    known = _world(bdds, prime, {bdds.variables[x] for x in values})
    reason = f"With {known}, φ becomes {notation.text(left)}. Any equivalent formula is right."
    asked = f"What is the sub of the prime {_say(bdds, prime)}?"
    return Question((_phi(run), _sides(run)), asked, _say(bdds, right), reason), mark


def compression(run: Run, rng: Random) -> Posed | None:
    bdds = run.bdds
    elements = {f"e{number}": element for number, element in enumerate(_elements(run), 1)}
    subs = [element.sub for element in elements.values()]
    group = tuple(name for name, element in elements.items() if subs.count(element.sub) > 1)
    shared = {elements[name].sub for name in group}
    if len(shared) != 1 or len(elements) < 4 or bdds.supports[equal := shared.pop()].bit_count() < 2:
        return None

    def written(name: str) -> str:
        """Equal subs must not look alike, or there would be nothing to work out."""
        negated = group.index(name) % 2 if name in group else rng.random() < 0.4
        f = elements[name].sub
        disguised = negated and bdds.supports[f].bit_count() > 1
        return f"¬({_say(bdds, bdds.negate(f))})" if disguised else _say(bdds, f)

    def mark(answer: Answer) -> str:
        for one, other in combinations(answer, 2):
            if (differ := _differ(bdds, elements[one].sub, elements[other].sub)) != FALSE:
                world = _world(bdds, differ, set(bdds.variables) - set(run.settings.ordering))
                return f"The subs of {one} and {other} differ where {world}."
        if len(answer) < 2:
            return "It takes at least two elements to compress."
        return "" if set(answer) == set(group) else "Those can be compressed, but so can another with them."

    prime = _say(bdds, bdds.disjoin(*(elements[name].prime for name in group)))
    question = Question(
        ("These elements belong to one partition. Those whose sub is ⊥ have been dropped.",),
        "Which can be compressed into one? Choose all of them.",
        group,
        f"Their subs are all equivalent to {_say(bdds, equal)}. The compressed prime is {prime}.",
        tuple(elements),
        Table(
            ("Element", "Prime", "Sub"), [(e, _say(bdds, elements[e].prime), written(e)) for e in elements]
        ),
    )
    return question, mark


def partition(run: Run, rng: Random) -> Posed | None:
    bdds, names = run.bdds, set(run.settings.ordering)
    dropped = [step.branch for step in run.steps(run.root) if isinstance(step, Dropped)]
    primes = [branch.prime for branch in (*_elements(run), *dropped)]
    if not 4 <= len(primes) <= 6:
        return None
    rng.shuffle(primes)
    widened = bdds.forget(primes[0], [rng.choice(sorted(bdds.pick(primes[0])))])
    primes[:1] = rng.choice([primes[:1], [], [widened]])
    if TRUE in primes:
        return None
    rng.shuffle(primes)
    yes, overlap, gap = "Yes", "No, two primes overlap", "No, a case is left out"
    right, reason = yes, "Every world satisfies exactly one prime."
    if (uncovered := bdds.negate(bdds.disjoin(*primes))) != FALSE:
        right, reason = gap, f"No prime holds where {_world(bdds, uncovered, names)}."
    for (i, one), (j, other) in combinations(enumerate(primes, 1), 2):
        if (both := bdds.conjoin(one, other)) != FALSE:
            right, reason = overlap, f"Both p{i} and p{j} hold where {_world(bdds, both, names)}."

    def mark(answer: Answer) -> str:
        if answer == right:
            return ""
        if answer == yes:
            return reason
        return (
            "No world satisfies two of them." if answer == overlap else "Every world satisfies one of them."
        )

    table = Table(("Prime", "Formula"), [(f"p{i}", _say(bdds, prime)) for i, prime in enumerate(primes, 1)])
    given = f"These are all the primes of a node over {', '.join(sorted(names))}, even those whose sub is ⊥."
    return Question((given,), "Do they form a partition?", right, reason, (yes, overlap, gap), table), mark


def chance(run: Run, rng: Random) -> Posed | None:
    circuit, variables = _in_tenths(run.circuit, rng), run.formula.variables
    event = conjunction(literal(name, rng.random() < 0.6) for name in sorted(rng.sample(variables, 2)))
    worlds: Rows = np.array(list(product((1, 0), repeat=len(variables))), np.int8)
    worlds = worlds[holds(conjunction((event, run.formula.expr)), variables, worlds)]
    right = probability(circuit, event)
    if len(worlds) != 2 or not 4 <= circuit.size <= 7 or not 0.1 < right < 0.9:
        return None
    names = [notation.text(conjunction(map(literal, variables, world))) for world in worlds]
    sums = [
        f"{name} has probability {factors(circuit, world)}" for name, world in zip(names, worlds, strict=True)
    ]

    def mark(answer: Answer) -> str:
        if abs((theirs := _number(str(answer))) - right) < 0.00501:
            return ""
        return f"Too {'high' if theirs > right else 'low'}. Two possible worlds fit. One of them: {sums[0]}."

    question = Question(
        (
            "A world's probability is the product of the weights of the elements that it satisfies. "
            "A leaf such as “B: 0.3” gives the factor 0.3 if B is true, and 0.7 if it is false.",
        ),
        f"What is Pr({notation.text(event)}), to two decimals?",
        f"{right:.4g}",
        f"{sums[0]}, and {sums[1]}. Add the two.",
        picture=svg(circuit_graph(circuit)),
    )
    return question, mark


def _in_tenths(circuit: Circuit, rng: Random) -> Circuit:
    """Random weights that are easy to multiply by hand."""
    parents = circuit.schedule.parent
    counts = np.ones(len(parents))
    for node in range(circuit.root + 1):
        edges = np.flatnonzero(parents == node)
        counts[edges] = np.diff([0, *sorted(rng.sample(range(1, 10), len(edges) - 1)), 10])
    return estimate(circuit, counts, 0)


def _number(typed: str) -> float:
    numeral = r"(\d*\.?\d+)"
    match = re.fullmatch(rf"{numeral}(?:(%)|/{numeral})?", typed.replace(" ", "").replace(",", ".")[:40])
    if not match or not (divisor := 100 if match[2] else float(match[3] or 1)):
        raise PsddError("Give a number, such as 0.25, 1/4 or 25%.")
    return float(match[1]) / divisor


def _elements(run: Run) -> tuple[Branch, ...]:
    return next(step.elements for step in run.steps(run.root) if isinstance(step, Partitioned))


def _phi(run: Run) -> str:
    return f"φ = {notation.text(run.formula.expr)}"


def _sides(run: Run) -> str:
    subs = [name for name in run.formula.variables if name not in run.settings.ordering]
    return f"The primes take {', '.join(sorted(run.settings.ordering))}, and the subs {', '.join(subs)}."


def _say(bdds: Bdds, f: int) -> str:
    expr = Describer(bdds).describe(f)
    assert expr, "a formula over five variables has a short form"
    return notation.text(expr)


def _differ(bdds: Bdds, f: int, g: int) -> int:
    return bdds.ite(f, bdds.negate(g), g)


def _world(bdds: Bdds, f: int, names: set[str] | None = None) -> str:
    """One model of f, as values of `names` or else of all the variables."""
    values = bdds.pick(f)
    named = ((name, values.get(x, False)) for x, name in enumerate(bdds.variables))
    return ", ".join(f"{name} = {value:d}" for name, value in named if names is None or name in names)
