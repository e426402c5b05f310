"""Compiling, against truth tables and against counts that arithmetic gives."""

from math import comb
from random import Random

import numpy as np
import pytest

import psdd_core as psdd
from benchmarks.formulas import INKALA, colourings, grid, pairs, queens, rankings, sudoku
from psdd_core.circuit.checks import check
from psdd_core.circuit.descent import drawn_paths
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.bdd.compilation import compilation, compile_in, count_models
from psdd_core.logic.bdd.elimination import elimination_layout, min_fill
from psdd_core.logic.bdd.propagation import propagated
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.names import numbered
from psdd_core.logic.syntax.parser import parse
from psdd_core.logic.truth import holds
from tests.logic.test_bdd import evaluate
from tests.sampling.oracle import truth, worlds

N = 17
"""Enough variables for the methods that serve large formulas, and few enough for a truth table."""
NAMES, WORLDS = numbered(N), worlds(N)


def sparse(seed):
    """Constraints of all kinds along a random tree, and their truth table."""
    rng, lines = Random(seed), []
    names = rng.sample(NAMES, N)
    for i in range(2, N):
        a, b, c = (rng.choice(["", "", "~"]) + names[j] for j in (i, i // 2, rng.choice([i // 2 - 1, i - 1])))
        forms = f"{a} | {b} | {c}", f"{a} -> {b}", f"exactly(1, {a}, {b}, {c})", f"atmost(1, {a}, {b}, {c})"
        lines.append(rng.choices([*forms, f"{a} xor {b} & {c}", a, "true"], [6, 6, 2, 3, 3, 1, 2])[0])
    formula = parse("\n".join(lines), NAMES)
    return formula, truth(formula.expr, NAMES, WORLDS)


def assert_has_truth_table(bdds, f, table):
    assert bdds.count(f) == table.sum()
    some = [*np.flatnonzero(table)[::97][:100], *range(0, len(table), 1_301)]
    assert [evaluate(bdds, f, WORLDS[at]) for at in some] == table[some].tolist()


def test_a_formula_has_one_bdd_however_it_is_written(backend):
    for seed in range(10):
        formula, table = sparse(seed)
        bdds = Bdds(NAMES, Random(seed).sample(range(N), N))
        f = bdds.compile(formula.expr)
        assert_has_truth_table(bdds, f, table)
        one_is_broken = Expr("or", tuple(Expr("not", (part,)) for part in formula.constraints))
        assert bdds.compile(one_is_broken) == bdds.compile(Expr("not", (formula.expr,))) == bdds.negate(f)
        assert bdds.compile(Expr("not", (one_is_broken,))) == f


@pytest.mark.parametrize("search", [False, True])
def test_propagation_keeps_the_models(search):
    for seed in range(25):
        formula, table = sparse(seed)
        simpler = conjunction(propagated(formula.constraints, search=search))
        assert np.array_equal(truth(simpler, NAMES, WORLDS), table)


def test_the_layout_of_an_elimination_keeps_the_models(backend):
    split = 0
    for seed in range(20):
        formula, table = sparse(seed)
        cliques = [sum(1 << NAMES.index(name) for name in part.names()) for part in formula.constraints]
        compiled = compile_in(formula, elimination_layout(list(min_fill(range(N), cliques)), {}))
        assert_has_truth_table(*compiled.load(formula), table)
        split += bool(compiled.splits)
    assert split >= 15


@pytest.fixture(scope="module")
def tree_colouring():
    """Seven colours for a tree of 63 nodes. An ordinary BDD must remember the colours of many ancestors."""
    formula = colourings([(node, (node - 1) // 2) for node in range(1, 63)], 7)
    assert compilation(formula).splits
    return formula


def test_a_formula_with_conjunction_nodes_is_counted_sampled_and_checked(tree_colouring):
    formula, models = tree_colouring, 7 * 6**62
    assert count_models(formula) == models
    circuit = psdd.sample(formula)
    assert psdd.query(circuit).model_count() == models and all(check(circuit, formula).values())
    assert psdd.query(psdd.sample(formula, vtree=circuit.vtree)).model_count() == models
    rows = np.full((3, len(formula.variables)), -1, np.int8)
    at = [formula.variables.index(f"X{number}") for number in range(1, 22)]
    rows[1, [at[0], at[7]]] = 1  # The root and its child have one colour.
    rows[2, at[1:7]], rows[2, at[8:14]] = 0, 0  # So they do here, though no single constraint is broken.
    assert holds(formula.expr, formula.variables, rows).tolist() == [True, False, False]


@pytest.mark.parametrize("method", ["guided", "strudel", "learnpsdd"])
def test_learners_keep_a_formula_with_conjunction_nodes(method, tree_colouring):
    blank = np.full((60, len(tree_colouring.variables)), -1, np.int8)
    rows = drawn_paths(psdd.sample(tree_colouring), blank, np.random.default_rng(0))
    learned = psdd.learn(method, rows, tree_colouring, seconds=0.3)
    assert psdd.query(learned).model_count() == 7 * 6**62


def test_a_dense_formula_with_a_poor_declared_order_compiles():
    """No elimination helps, the declared order needs 2^260 nodes, and the good one more than 50,000."""
    lines = ["exactly(130, X1..X260)", "exactly(130, Y1..Y260)", *(f"X{i} <-> Y{i}" for i in range(1, 261))]
    assert count_models(parse("\n".join(lines))) == comb(260, 130)


def test_both_engines_count_the_solutions_of_eight_queens(backend):
    assert count_models(queens(8)) == 92


def test_a_comparison_without_values_is_refused():
    with pytest.raises(PsddError, match="needs the values of age"):
        count_models(parse("age < 18 -> ~drives"))


@pytest.mark.parametrize(
    ("make", "models"),
    [
        (lambda: sudoku(INKALA), 1),
        (lambda: colourings(grid(4), 3), 7_812),
        (lambda: rankings(10), 3_628_800),
    ],
)
def test_counts_from_arithmetic_and_the_literature(make, models):
    assert count_models(make()) == models


def test_the_advice_in_a_refusal_is_true():
    formula = pairs(20)
    with pytest.raises(TooLargeError, match="Leave the ordering and the vtree open"):
        psdd.sample(formula, ordering="X1..X20")
    with pytest.raises(TooLargeError, match="would do") as refusal:
        psdd.sample(formula, max_elements=10)
    budget = int(str(refusal.value).split()[-3].replace(",", ""))
    assert psdd.sample(formula, max_elements=budget).size <= budget
