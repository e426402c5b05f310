"""The kinds of exercise. A kind and a seed fix a question, and the real algorithm marks the answer."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.teaching import questions, weight_questions
from psdd_core.teaching.problems import Material, Problem, random_problem
from psdd_core.teaching.questions import Answer, Posed, Question

_TRIES_OF_THE_WHOLE, _TRIES_OF_PARTS = 30, 90
"""How often the user's whole formula is tried for a question, and then how often a part of it is."""
_LARGEST_BY_HAND = 8
"""The most variables that a question on the logic of the user's whole formula may have."""


class Kind(NamedTuple):
    title: str
    pose: Callable[[Run, Problem, Random], Posed | None]
    variables: int
    prime_variables: int
    """How many of the question's `variables` are in the prime ordering."""
    terms: tuple[str, ...]
    """What the glossary should explain beside the question."""
    needs: str
    """What a user's formula must have for such a question."""
    has_weights: bool = False


KINDS = {
    "sub": Kind(
        "Find the sub", questions.sub, 5, 2, ("prime", "sub", "equivalent"),
        "a rule that links two or more variables",
    ),
    "partition": Kind(
        "Is it a partition?", questions.partition, 4, 3, ("prime", "partition", "world"),
        "at least three variables",
    ),
    "forgetting": Kind(
        "What is forgotten?", questions.forgotten, 5, 4, ("prime", "sampler", "forgetting"),
        "four variables, of which one stops mattering once another is known",
    ),
    "compression": Kind(
        "What compresses?", questions.compression, 5, 3, ("element", "compression"),
        "rules under which some cases, but not all, have the same sub",
    ),
    "probability": Kind(
        "Find the probability", weight_questions.probability, 3, 1, ("world", "weight", "Bernoulli"),
        "two variables that the rules leave some freedom", has_weights=True,
    ),
    "weight": Kind(
        "Fit a weight", weight_questions.weight, 3, 1, ("weight", "fitting", "pseudocount"),
        "two variables that the rules leave some freedom, and rows with their values", has_weights=True,
    ),
}  # fmt: skip


class UnsuitableError(PsddError):
    """The user's formula gives no question of some kind."""


class Exercise(NamedTuple):
    question: Question
    formula: Formula
    settings: Settings
    """Sampling `formula` with these settings gives the run that the question is about."""


def exercise(kind: str, seed: int | str, material: Material | None = None) -> Exercise:
    """Return a question about the user's `material`, or else about a random formula."""
    run, (question, _) = _pose(kind, seed, material)
    return Exercise(question, run.formula, run.settings)


def mark(kind: str, seed: int | str, answer: Answer, material: Material | None = None) -> str:
    """Return what is wrong with the answer, or an empty text if it is right.

    Raises PsddError if the answer is empty or cannot be read.

    >>> mark("sub", 1, exercise("sub", 1).question.answer)
    ''
    """
    if not "".join(answer).strip():
        raise PsddError("Give an answer first.")
    _, (_, marker) = _pose(kind, seed, material)
    return marker(answer)


def _pose(name: str, seed: int | str, material: Material | None) -> tuple[Run, Posed]:
    kind, rng = KINDS[name], Random(f"{name} {seed}")
    candidates = _own_problems(kind, material, rng) if material else _random_problems(kind, rng)
    for problem, ordering in candidates:
        settings = Settings(ordering, compress="none", seed=rng.randrange(100))
        # A question on a table needs a circuit that tells the table's cases apart.
        if problem.is_own or name == "weight":
            settings = replace(settings, marginalize=0)
        run = sample(problem.formula, settings)
        if posed := kind.pose(run, problem, rng):
            question, marker = posed
            return run, (replace(question, given=(*problem.introduction, *question.given)), marker)
    raise UnsuitableError(f"“{kind.title}” needs {kind.needs}, and your formula gave no such question.")


def _random_problems(kind: Kind, rng: Random) -> Iterator[tuple[Problem, tuple[str, ...]]]:
    """Yield problems without end, each with a prime ordering. Links rely on the order of these draws."""
    while True:
        problem = random_problem(kind.variables, rng)
        primes = problem.formula.variables[: kind.prime_variables]
        ordering = tuple(rng.sample(primes, len(primes)))
        if len(problem.formula.expr.names()) == kind.variables:
            yield problem, ordering


def _own_problems(kind: Kind, material: Material, rng: Random) -> Iterator[tuple[Problem, tuple[str, ...]]]:
    """Yield the whole formula under several orderings if it is small enough, and then parts of it."""
    whole = material.whole(kind.variables + 1 if kind.has_weights else _LARGEST_BY_HAND)
    for attempt in range(-_TRIES_OF_THE_WHOLE if whole else 0, _TRIES_OF_PARTS):
        # The rows obey a part of the formula only if no variable was fixed.
        fixing = attempt % 2 == 1 and not kind.has_weights
        problem = whole if attempt < 0 else material.part(kind.variables, rng, fixing=fixing)
        if problem and len(variables := problem.formula.variables) > 1:
            count = max(1, min(kind.prime_variables - rng.randrange(2), len(variables) - 1))
            yield problem, tuple(rng.sample(variables, count))
