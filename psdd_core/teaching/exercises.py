"""Exercises: a kind and a seed fix the question, and the real algorithm marks the answer."""

from collections.abc import Callable
from itertools import combinations
from random import Random
from typing import NamedTuple

from psdd_core.errors import PsddError
from psdd_core.logic.expression import conjunction, disjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.teaching import questions
from psdd_core.teaching.questions import Answer, Posed, Question


class Kind(NamedTuple):
    title: str
    pose: Callable[[Run, Random], Posed | None]
    variables: str
    prime_variables: int
    terms: tuple[str, ...]
    """What the glossary should explain beside it."""


KINDS = {
    "sub": Kind("Find the sub", questions.sub, "ABCDE", 2, ("prime", "sub", "equivalent")),
    "partition": Kind("Is it a partition?", questions.partition, "ABCD", 3, ("prime", "partition", "world")),
    "forgetting": Kind(
        "What is forgotten?", questions.forgotten, "ABCDE", 4, ("prime", "sampler", "forgetting")
    ),
    "compression": Kind("What compresses?", questions.compression, "ABCDE", 3, ("element", "compression")),
    "probability": Kind("Find the probability", questions.chance, "ABC", 1, ("world", "weight", "Bernoulli")),
}


class Exercise(NamedTuple):
    question: Question
    formula: Formula
    settings: Settings
    """With the formula, the run that the question is about."""


def exercise(kind: str, seed: int | str) -> Exercise:
    run, (question, _) = _pose(kind, seed)
    return Exercise(question, run.formula, run.settings)


def mark(kind: str, seed: int | str, answer: Answer) -> str:
    """What is wrong with the answer, or nothing if it is right.

    Raises PsddError if it cannot be read as an answer at all.

    >>> mark("sub", 1, exercise("sub", 1).question.answer)
    ''
    """
    if not "".join(answer).strip():
        raise PsddError("Give an answer first.")
    _, (_, marker) = _pose(kind, seed)
    return marker(answer)


def _pose(name: str, seed: int | str) -> tuple[Run, Posed]:
    kind, rng = KINDS[name], Random(f"{name} {seed}")
    while True:
        formula = _random_formula(kind.variables, rng)
        ordering = tuple(rng.sample(kind.variables[: kind.prime_variables], kind.prime_variables))
        if len(formula.expr.names()) == len(kind.variables):
            run = sample(formula, Settings(ordering, compress="none", seed=rng.randrange(100)))
            if posed := kind.pose(run, rng):
                return run, posed


def _random_formula(variables: str, rng: Random) -> Formula:
    """Three terms or three clauses of two or three literals, which always have a model."""
    outer, inner = rng.sample([conjunction, disjunction], 2)
    groups = rng.sample([*combinations(variables, 2), *combinations(variables, 3)], 3)
    return Formula(
        outer(inner(literal(x, rng.random() < 0.6) for x in group) for group in groups), tuple(variables)
    )
