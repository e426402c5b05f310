import numpy as np
import pytest

from psdd_core.circuit.checks import check
from psdd_core.circuit.fitting import fit
from psdd_core.learners.chow_liu import ChowLiuTree, mutual_information, pair_counts
from psdd_core.learners.growth import starts
from psdd_core.learners.growth.starts import balanced_circuit, chow_liu_circuit, compile_tree
from psdd_core.logic.syntax.parser import parse
from psdd_core.queries.basic import model_count
from tests.learners.growth.cases import random_case
from tests.sampling.oracle import support_of_psdd, worlds

STARTS = [balanced_circuit, lambda formula, information: chow_liu_circuit(formula, information)[1]]


@pytest.mark.parametrize("seed", range(25))
def test_the_compiled_chow_liu_circuit_equals_its_tree(seed):
    formula, _, rows = random_case(seed, most=9)
    names, counts = formula.variables, pair_counts(rows)
    tree = ChowLiuTree.from_counts(names, counts)
    parent, circuit = chow_liu_circuit(parse("true", names), mutual_information(counts, 1))
    assert np.array_equal(parent, tree.parent)
    table = worlds(len(names))
    assert fit(circuit, rows).log_likelihoods(table) == pytest.approx(tree.log_likelihoods(table))


@pytest.mark.parametrize("seed", range(25))
def test_a_tree_compiles_with_its_own_weights(seed):
    rng, names = np.random.default_rng(seed), "ABCDEFGHI"[: 1 + seed % 9]
    tree = ChowLiuTree.from_counts(names, pair_counts(rng.integers(-1, 2, (30, len(names)), np.int8)))
    circuit, table = compile_tree(tree), worlds(len(names))
    assert all(check(circuit).values())
    assert circuit.log_likelihoods(table) == pytest.approx(tree.log_likelihoods(table), abs=1e-12)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("allowance", [starts.ALLOWANCE, 0])
def test_a_start_keeps_the_formula_on_the_learned_vtree_or_off_it(start, allowance, monkeypatch):
    monkeypatch.setattr(starts, "ALLOWANCE", allowance)
    for seed in range(25):
        formula, table, rows = random_case(seed)
        assert np.array_equal(support_of_psdd(start(formula, mutual_information(pair_counts(rows)))), table)


def test_the_balanced_vtree_keeps_dependent_variables_together():
    columns = np.random.default_rng(0).integers(0, 2, (300, 4), dtype=np.int8)
    information = mutual_information(pair_counts(np.hstack([columns, columns])))
    circuit = balanced_circuit(parse("true", "ABCDEFGH"), information)
    assert circuit.size == 7
    assert circuit.vtree.heights[-1] == 3
    assert {(0, 4), (1, 5), (2, 6), (3, 7)} <= set(circuit.vtree.children)


@pytest.mark.parametrize("start", STARTS)
def test_constraints_stay_small_when_the_data_pulls_them_apart(start):
    formula = parse("\n".join(f"X{i} <-> Y{i}" for i in range(20)))
    circuit = start(formula, np.kron(np.eye(2), np.full((20, 20), 0.5)) - np.eye(40) / 2)
    assert circuit.size < 200
    assert model_count(circuit) == 2**20
