"""Questions on the logic of a partition, each read off a real run of the sampler.

Each function returns None if the run does not suit its kind of question, and the caller tries another run.
"""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from itertools import combinations
from random import Random

from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.expression import conjunction, disjunction, literal
from psdd_core.logic.printing import notation
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.logic.syntax.substitution import substitute
from psdd_core.sampling.run import Run
from psdd_core.sampling.steps import Branch, Dropped, Forgot, Partitioned
from psdd_core.teaching.problems import Problem
from psdd_core.walkthroughs.walkthrough import Table

Answer = str | tuple[str, ...]
"""What was typed, or the options that were chosen."""


@dataclass(frozen=True)
class Question:
    given: tuple[str, ...]
    """The paragraphs before the question."""
    asked: str
    answer: Answer
    reason: str
    gist: Hashable
    """Equal for two questions that differ only in how they are written, such as in the order of rows."""
    options: tuple[str, ...] = ()
    """Empty if the answer is typed."""
    table: Table | None = None
    picture: str = ""
    """An <svg> element."""
    rounded: str = ""
    """A number that is the answer, with as many decimals as the question asks for."""

    @property
    def solution(self) -> str:
        """The answer as a key prints it."""
        return self.rounded or (self.answer if isinstance(self.answer, str) else " and ".join(self.answer))


Posed = tuple[Question, Callable[[Answer], str]]
"""A question and its marker, which returns what is wrong with an answer, or an empty text if it is right."""


def forgotten(run: Run, problem: Problem, rng: Random) -> Posed | None:
    """Which variable no longer matters on a branch?"""
    bdds, ordering = run.bdds, run.settings.ordering
    steps = [s for s in run.steps(run.root) if isinstance(s, Forgot) and len(s.branch.name) == 1]
    if not steps or len(ordering) < 3:
        return None
    _, prime, rest = rng.choice(steps).branch
    # For each variable, the worlds in which changing that variable changes whether the formula is true.
    flips = {name: _differ(bdds, *bdds.cofactors(rest, bdds.variables.index(name))) for name in ordering[1:]}
    idle = [name for name, flip in flips.items() if flip == FALSE]
    if len(idle) != 1:
        return None

    def mark(answer: Answer) -> str:
        if answer == idle[0]:
            return ""
        world = _world(bdds, bdds.conjoin(prime, flips[str(answer)]), set(bdds.variables) - {answer})
        return f"{answer} still matters: if {world}, then changing {answer} changes whether φ is true."

    branch = formula_text(bdds, prime)
    question = Question(
        (_phi(run), f"{_sides(run)} The sampler is on the branch {branch}."),
        "Which of the primes' other variables no longer matters on this branch, and is forgotten?",
        idle[0],
        f"The branch leaves {formula_text(bdds, rest)}, which does not depend on {idle[0]}.",
        (_phi(run), branch, idle[0]),
        tuple(sorted(flips)),
    )
    return question, mark


def sub(run: Run, problem: Problem, rng: Random) -> Posed | None:
    """What is the sub of a prime?"""
    bdds = run.bdds
    _, prime, right = rng.choice(_elements(run))
    prime_matters = set(run.settings.ordering) & set(run.formula.expr.names())
    if not prime_matters or not _is_worth_asking(bdds, right, problem):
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
        return f"If {_world(bdds, extra or differ)}, your formula is {yours}, but the sub is {its}.{hint}"

    values, left = bdds.pick(prime), run.formula.expr
    for x, value in values.items():
        left = substitute(left, {bdds.variables[x]: value})
    known = _world(bdds, prime, {bdds.variables[x] for x in values})
    reason = f"With {known}, φ becomes {notation.text(left)}. Any equivalent formula is right."
    asked = f"What is the sub of the prime {formula_text(bdds, prime)}?"
    gist = _phi(run), frozenset(known.split(", "))
    return Question((_phi(run), _sides(run)), asked, formula_text(bdds, right), reason, gist), mark


def compression(run: Run, problem: Problem, rng: Random) -> Posed | None:
    """Which elements have equal subs?"""
    bdds = run.bdds
    elements = {f"e{number}": element for number, element in enumerate(_elements(run), 1)}
    subs = [element.sub for element in elements.values()]
    group = tuple(name for name, element in elements.items() if subs.count(element.sub) > 1)
    shared = {elements[name].sub for name in group}
    if len(shared) != 1 or not _is_worth_asking(bdds, equal := shared.pop(), problem):
        return None
    is_too_easy = len(group) == len(elements) if problem.is_own else len(elements) < 4
    if is_too_easy:
        return None

    def written(name: str) -> str:
        """Equal subs must not look alike, or there would be nothing to work out."""
        negated = group.index(name) % 2 if name in group else rng.random() < 0.4
        f = elements[name].sub
        if negated and bdds.supports[f].bit_count() > 1:
            return f"¬({formula_text(bdds, bdds.negate(f))})"
        return formula_text(bdds, f)

    def mark(answer: Answer) -> str:
        for one, other in combinations(answer, 2):
            if (differ := _differ(bdds, elements[one].sub, elements[other].sub)) != FALSE:
                world = _world(bdds, differ, set(bdds.variables) - set(run.settings.ordering))
                return f"The subs of {one} and {other} differ if {world}."
        if len(answer) < 2:
            return "It takes at least two elements to compress."
        return "" if set(answer) == set(group) else "Those have equal subs, but so has another element."

    prime = formula_text(bdds, bdds.disjoin(*(elements[name].prime for name in group)))
    rows = [(name, formula_text(bdds, element.prime), written(name)) for name, element in elements.items()]
    question = Question(
        ("These elements belong to one partition. The elements whose sub is ⊥ have been dropped.",),
        "Which elements can be compressed into one? Choose all of them.",
        group,
        f"Their subs are all equivalent to {formula_text(bdds, equal)}. The compressed prime is {prime}.",
        frozenset(
            (formula_text(bdds, each.prime), formula_text(bdds, each.sub)) for each in elements.values()
        ),
        tuple(elements),
        Table(("Element", "Prime", "Sub"), rows),
    )
    return question, mark


def partition(run: Run, problem: Problem, rng: Random) -> Posed | None:
    """Do some primes form a partition? Two times in three, one prime has been removed or widened."""
    bdds, names = run.bdds, set(run.settings.ordering)
    dropped = [step.branch for step in run.steps(run.root) if isinstance(step, Dropped)]
    primes = [branch.prime for branch in (*_elements(run), *dropped)]
    if not (3 if problem.is_own else 4) <= len(primes) <= 6:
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
        right, reason = gap, f"No prime holds if {_world(bdds, uncovered, names)}."
    for (i, one), (j, other) in combinations(enumerate(primes, 1), 2):
        if (both := bdds.conjoin(one, other)) != FALSE:
            right, reason = overlap, f"Both p{i} and p{j} hold if {_world(bdds, both, names)}."

    def mark(answer: Answer) -> str:
        if answer == right:
            return ""
        if answer == yes:
            return reason
        if answer == overlap:
            return "No world satisfies two of the primes."
        return "Every world satisfies at least one of the primes."

    formulas = [formula_text(bdds, prime) for prime in primes]
    question = Question(
        (f"These are all the primes of a node over {', '.join(sorted(names))}, even those whose sub is ⊥.",),
        "Do these primes form a partition?",
        right,
        reason,
        frozenset(formulas),
        (yes, overlap, gap),
        Table(("Prime", "Formula"), [(f"p{i}", formula) for i, formula in enumerate(formulas, 1)]),
    )
    return question, mark


def formula_text(bdds: Bdds, f: int) -> str:
    """Write out a formula over few variables. If no short form is found, list its paths in the BDD."""
    expr = Describer(bdds).describe(f) or disjunction(
        conjunction(literal(bdds.variables[x], value) for x, value in path.items()) for path in bdds.paths(f)
    )
    return notation.text(expr)


def _is_worth_asking(bdds: Bdds, sub: int, problem: Problem) -> bool:
    return bdds.supports[sub].bit_count() >= (1 if problem.is_own else 2)


def _elements(run: Run) -> tuple[Branch, ...]:
    """Return the elements of the root."""
    return next(step.elements for step in run.steps(run.root) if isinstance(step, Partitioned))


def _phi(run: Run) -> str:
    return f"φ = {notation.text(run.formula.expr)}"


def _sides(run: Run) -> str:
    primes = ", ".join(sorted(run.settings.ordering))
    subs = ", ".join(name for name in run.formula.variables if name not in run.settings.ordering)
    return f"The primes are about {primes}, and the subs are about {subs}."


def _differ(bdds: Bdds, f: int, g: int) -> int:
    return bdds.ite(f, bdds.negate(g), g)


def _world(bdds: Bdds, f: int, names: Collection[str] | None = None) -> str:
    """Write one model of f, as values of `names` or else of all the variables."""
    values = bdds.pick(f)
    named = ((name, values.get(x, False)) for x, name in enumerate(bdds.variables))
    return ", ".join(f"{name} = {value:d}" for name, value in named if names is None or name in names)
