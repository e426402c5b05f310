"""Each way to compile against truth tables, with the thresholds lowered so that small formulas take it."""

from random import Random

import numpy as np
import pytest

import psdd_core as psdd
from benchmarks.formulas import INKALA, colourings, forget_compilations, grid, pairs, queens, rankings, sudoku
from psdd_core import limits
from psdd_core.circuit.checks import check
from psdd_core.errors import TooLargeError
from psdd_core.learners.growth import starts
from psdd_core.logic.bdd import bdds as bdd
from psdd_core.logic.bdd import compilation, conjoining, layout, manager
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.bdd.compilation import compile_formula, count_models
from psdd_core.logic.bdd.propagation import propagated
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.names import numbered
from psdd_core.logic.syntax.parser import parse
from psdd_core.logic.truth import holds
from psdd_core.sampling import plan
from tests.logic.test_bdd import evaluate
from tests.sampling.oracle import support_of_psdd, truth, worlds

N = 11
NAMES, WORLDS = numbered(N), worlds(N)


@pytest.fixture(autouse=True)
def fresh():
    forget_compilations()
    yield
    forget_compilations()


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


@pytest.mark.parametrize("trial", [0, 300_000])
def test_products_give_the_bdd_that_dd_does(trial, backend, monkeypatch):
    monkeypatch.setattr(conjoining, "CLUSTER", 4)
    monkeypatch.setattr(conjoining, "TRIAL_STATES", trial)
    for seed in range(15):
        formula, table = sparse(seed)
        for expr in formula.expr, *negations(formula):
            order = Random(seed).sample(range(N), N)
            monkeypatch.setattr(bdd, "SMALL", 0)
            f = (bdds := Bdds(NAMES, order)).compile(expr)
            nodes = len(bdds.supports)
            monkeypatch.setattr(bdd, "SMALL", N)
            assert bdds.compile(expr) == f
            assert f < 2 or len(bdds.supports) == nodes == f + 1
        assert bdds.count(f) == table.sum()


def negations(formula):
    """Its negation in two spellings, and then a third spelling of itself."""
    either = Expr("or", tuple(Expr("not", (part,)) for part in formula.constraints))
    return Expr("not", (formula.expr,)), either, Expr("not", (either,))


@pytest.mark.parametrize("search", [False, True])
def test_propagation_keeps_the_models(search):
    for seed in range(60):
        formula, table = sparse(seed)
        simpler = conjunction(propagated(formula.constraints, search=search))
        assert np.array_equal(truth(simpler, NAMES, WORLDS), table)


@pytest.fixture
def splitting(monkeypatch):
    """As if no plain BDD were modest, and no vtree that the seed draws fitted."""
    monkeypatch.setattr(compilation, "MODEST", 1)
    monkeypatch.setattr(compilation, "WORTH_A_CHANGE", 0.1)
    monkeypatch.setattr(starts, "ALLOWANCE", 0)
    monkeypatch.setattr(bdd, "SMALL", 0)
    monkeypatch.setattr(layout, "PLAIN", 1)
    monkeypatch.setattr(plan, "_drawn", lambda *_: None)


def test_a_formula_in_halves_serves_everything(splitting):
    split = 0
    for seed in range(20):
        formula, table = sparse(seed)
        bdds, f = compile_formula(formula)
        split += bool(bdds.halves)
        assert bdds.count(f) == table.sum()
        assert [evaluate(bdds, f, world) for world in WORLDS[::7]] == table[::7].tolist()
        rows = np.random.default_rng(seed).integers(-1, 2, (30, N), np.int8)
        possible = [((WORLDS[table] == row) | (row < 0)).all(axis=1).any() for row in rows]
        assert holds(formula.expr, NAMES, rows).tolist() == possible
        if table.any():
            circuit = psdd.sample(formula, seed=seed)
            assert all(check(circuit, formula).values())
            assert not check(circuit, sparse(seed + 1)[0])["equivalent"]
            for settings in {}, {"vtree": circuit.vtree}, {"vtree": "balanced"}, {"ordering": "X3, X1"}:
                assert np.array_equal(support_of_psdd(psdd.sample(formula, seed=seed, **settings)), table)
    assert split >= 15


@pytest.mark.parametrize("method", ["guided", "strudel", "learnpsdd"])
def test_learners_keep_a_formula_in_halves(method, splitting):
    formula, table = sparse(1)
    assert compilation.compilation(formula).splits
    circuit = psdd.learn(method, WORLDS[table][:60], formula, seconds=0.3)
    assert np.array_equal(circuit.log_likelihoods(WORLDS) > -np.inf, table)


def test_both_engines_accept_the_same_formulas(backend, monkeypatch):
    """Eight queens has 2,451 nodes, and building it makes many times as many."""
    monkeypatch.setattr(limits, "BDD_NODES", 30_000)
    monkeypatch.setattr(manager, "GARBAGE", 500)
    assert count_models(queens(8)) == 92


def test_garbage_does_not_count(monkeypatch):
    monkeypatch.setenv("PSDD_BDD", "python")
    monkeypatch.setattr(limits, "BDD_NODES", 1_000)
    monkeypatch.setattr(manager, "GARBAGE", 200)
    # Each term is put in at the bottom, which copies all the nodes above it.
    terms = " xor ".join(f"(X1 & X{i})" for i in range(2, 120))
    assert count_models(parse(terms)) == 2**117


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
