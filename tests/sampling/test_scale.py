"""Formulas too large for a truth table: count the circuit's models, and check rows drawn from it."""

from random import Random

import numpy as np
import pytest

from benchmarks.formulas import CNF_MODELS, PHI_MODELS, hard_formulas, pairs
from psdd_core.circuit.circuit import BERNOULLI
from psdd_core.errors import TooLargeError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.formula import read_formula
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.names import numbered
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, Settings
from tests.sampling.oracle import truth

HARD = hard_formulas()


def assert_exact(run, models):
    circuit, rng = run.circuit, Random(0)
    counts = [2 if kind == BERNOULLI else 1 for kind in circuit.kind]
    for node in range(len(counts), len(circuit.vnode)):
        counts.append(sum(counts[circuit.prime[e]] * counts[circuit.sub[e]] for e in circuit.elements(node)))
    assert counts[-1] == run.models == models
    assert circuit.size <= run.budget
    rows = np.zeros((10, len(circuit.variables)), np.int8)
    for row in rows:
        stack = [circuit.root]
        for node in stack:
            if node < len(circuit.kind):
                row[circuit.vnode[node]] = rng.randrange(2) if counts[node] == 2 else circuit.kind[node]
            else:
                element = rng.choice(circuit.elements(node))
                stack += circuit.prime[element], circuit.sub[element]
    assert truth(run.formula.expr, circuit.variables, rows).all()


@pytest.mark.parametrize("number", range(1, 9))
def test_the_slides_formulas(number, backend):
    for seed in range(3):
        run = sample(EXAMPLES[f"phi{number}"].formula, Settings(seed=seed))
        assert_exact(run, PHI_MODELS[number - 1])
        assert run.budget == DEFAULT_ELEMENTS


@pytest.mark.parametrize("name", HARD)
def test_hard_formulas(name, backend):
    formula, models = HARD[name]
    assert_exact(sample(formula), models)


@pytest.mark.parametrize("name", CNF_MODELS)
def test_published_cnfs(name, shared):
    assert_exact(sample(read_formula(shared / "cnf" / f"{name}.cnf")), CNF_MODELS[name])


def test_a_large_sparse_cnf():
    rng = Random(3)
    clauses = [" | ".join(rng.choice(["", "~"]) + x for x in rng.sample(numbered(90), 3)) for _ in range(54)]
    formula = parse("\n".join(clauses))
    assert_exact(sample(formula), count_models(formula))


@pytest.mark.parametrize("name", ["phi6", "phi7"])
@pytest.mark.parametrize("budget", [300, 2_000, 20_000])
def test_the_budget_is_a_ceiling_that_is_well_used(name, budget):
    assert (
        0.85 * budget <= sample(EXAMPLES[name].formula, Settings(max_elements=budget)).circuit.size <= budget
    )


def test_a_vtree_as_deep_as_it_has_variables():
    formula, models = HARD["⊤ over 1,500"]
    assert_exact(sample(formula, Settings(vtree="right-linear")), models)


def test_samples_of_a_hard_formula_differ():
    assert len({sample(pairs(20), Settings(seed=seed)).vtree for seed in range(5)}) == 5


def test_an_ordering_that_tears_every_pair_apart_is_refused():
    with pytest.raises(TooLargeError, match=r"With this prime ordering.*same side"):
        sample(pairs(20), Settings(ordering=numbered(20)))
