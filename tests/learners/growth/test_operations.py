from random import Random

import numpy as np
import pytest

from psdd_core.circuit.fitting import fit
from psdd_core.learners.growth.draft import GrowingCircuit, members
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.rows import Cases
from psdd_core.sampling.sampler import compile_circuit, sample
from psdd_core.sampling.settings import Settings
from tests.learners.growth.cases import random_case
from tests.sampling.oracle import node_values, support_of_psdd, worlds


def random_operation(draft, rng, primes_only):
    depth, nodes = rng.randint(1, 3), draft.nodes()
    splits = [
        Split(draft, element, x, depth)
        for elements in nodes.values()
        for element in elements
        for child in element.children[: 1 if primes_only else 2]
        for x in members(child.free).tolist()
    ]
    clones = [
        Clone(draft, node, rng.sample(list(node.parents), rng.randrange(1, len(node.parents))), depth)
        for node in nodes
        if node.free and len(node.parents) > 1
    ]
    kinds = [kind for kind in (splits, clones) if kind]
    return rng.choice(rng.choice(kinds)) if kinds else None


def deterministic_support(circuit):
    values = np.array(node_values(circuit, worlds(len(circuit.variables)))) > 0
    for node in range(len(circuit.kind), len(circuit.vnode)):
        elements = circuit.elements(node)
        assert (values[circuit.prime[elements]] & values[circuit.sub[elements]]).sum(0).max() == 1
    return values[-1]


def total(circuit, train, rows, pseudocount):
    return fit(circuit, train, pseudocount).log_likelihoods(rows).sum()


@pytest.mark.parametrize("seed", range(60))
def test_operations_keep_the_psdd_and_predict_their_effect(seed):
    formula, table, rows = random_case(seed)
    train, valid, primes_only, rng = rows[:150], rows[150:], seed % 2, Random(seed)
    circuit = compile_circuit(formula) if seed % 3 else sample(formula, Settings(seed=seed)).circuit
    draft = GrowingCircuit(circuit, Cases(train), Cases(valid))
    assert draft.train == pytest.approx(total(circuit, train, train, 1))
    for _ in range(6):
        if (operation := random_operation(draft, rng, primes_only)) is None:
            break
        unsmoothed = total(circuit, train, train, 0)
        size, likelihood = circuit.size + operation.size_change(), draft.train + operation.gain()
        operation.apply()
        circuit = draft.circuit()[0]

        assert np.array_equal(deterministic_support(circuit), table)
        if primes_only:
            assert np.array_equal(support_of_psdd(circuit), table)
        assert total(circuit, train, train, 0) >= unsmoothed - 1e-9
        assert circuit.size == draft.size == size
        assert [draft.train, likelihood] == pytest.approx([total(circuit, train, train, 1)] * 2)
        assert draft.valid == pytest.approx(total(circuit, train, valid, 1))


@pytest.mark.parametrize("seed", range(20))
def test_the_kept_circuit_outlasts_later_operations(seed):
    formula, _, rows = random_case(seed)
    draft, rng = GrowingCircuit(compile_circuit(formula), Cases(rows[:150]), Cases(rows[150:])), Random(seed)
    for step in range(8):
        if step == 3:
            draft.keep()
            expected = draft.size, draft.train
        if operation := random_operation(draft, rng, primes_only=False):
            operation.apply()
    kept = draft.circuit(kept=True)[0]
    assert (kept.size, total(kept, rows[:150], rows[:150], 1)) == pytest.approx(expected)
