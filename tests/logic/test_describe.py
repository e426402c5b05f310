from random import Random

import pytest

from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.bdd.compilation import compile_formula
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.notation import text
from psdd_core.logic.syntax.parser import parse
from tests.sampling.oracle import random_formula, truth, worlds


def described(typed, hint="true", ordering=()):
    formula = parse(typed, parse(hint).variables)
    bdds, f = compile_formula(formula)
    expr = Describer(bdds, parse(hint).expr).describe(f, ordering)
    return expr and text(expr)


def test_a_description_has_the_same_truth_table(backend):
    rng, found = Random(0), 0
    for _ in range(300):
        formula = random_formula(rng)[0]
        names, rows = formula.variables, worlds(len(formula.variables))
        bdds = Bdds(names, rng.sample(range(len(names)), len(names)))
        if expr := Describer(bdds, formula.expr).describe(bdds.compile(formula.expr)):
            assert (truth(expr, names, rows) == truth(formula.expr, names, rows)).all()
            found += 1
    assert found > 280


@pytest.mark.parametrize(
    ("typed", "short"),
    [
        ("!(D -> E) & (A | !A)", "D ∧ ¬E"),
        ("A & C | A & D | B & C | B & D", "(A ∨ B) ∧ (C ∨ D)"),
        ("(A | C) & (A | D) & (B | C) & (B | D)", "(A ∧ B) ∨ (C ∧ D)"),
        ("A & B | B & C | A & C", "atleast(2, A, B, C)"),
        ("(A <-> B) <-> C", "A ⊕ B ⊕ C"),
        ("exactly(10, X1..X100)", "exactly(10, X1..X100)"),
    ],
)
def test_descriptions_are_short(typed, short):
    assert described(typed) == short


def test_counts_are_recognised_among_the_variables_that_remain():
    remaining = "exactly(1, A1..A4) & exactly(1, B1..B4)"
    assert described(remaining, "exactly(1, A1..A5) & exactly(2, B1..B6)") == remaining.replace("&", "∧")


def test_independent_parts_are_described_however_many():
    triples = " ∧ ".join(f"atmost(1, X{i}, X{i + 1}, X{i + 2})" for i in range(1, 180, 3))
    assert described(triples) == triples


def test_a_prime_follows_its_ordering():
    assert described("A & B & !C", ordering=(1, 2, 0)) == "B ∧ ¬C ∧ A"


def test_a_formula_with_no_short_form_is_given_up():
    assert described(" ^ ".join(f"(X{i} & Y{i})" for i in range(15))) is None
