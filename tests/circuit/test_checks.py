from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from psdd_core.circuit import checks
from psdd_core.logic.expression import conjunction, disjunction, literal
from psdd_core.logic.formula import Formula
from tests.circuit.brute import chain, node_values, random_circuit, worlds


@pytest.mark.parametrize("seed", range(40))
def test_checks_and_counts_agree_with_truth_tables(seed, backend):
    circuit = random_circuit(seed, overlap=seed % 2 == 0)
    table = worlds(len(circuit.variables))
    true = np.array([node_values(circuit, world) for world in table]).T > 0
    primes, whole = true[circuit.prime], true[circuit.prime] & true[circuit.sub]
    pairs = [pair for node in range(circuit.root + 1) for pair in combinations(circuit.elements(node), 2)]
    cubes = [conjunction(map(literal, circuit.variables, world)) for world in table[true[-1]]]
    assert checks.check(circuit, Formula(disjunction(cubes), circuit.variables)) == {
        "smooth": True,
        "structured": True,
        "deterministic": not any((whole[a] & whole[b]).any() for a, b in pairs),
        "exclusive primes": not any((primes[a] & primes[b]).any() for a, b in pairs),
        "equivalent": True,
    }
    assert checks.is_deterministic(circuit) == checks.check(circuit)["deterministic"]
    assert not checks.check(circuit, Formula(disjunction(cubes[1:]), circuit.variables))["equivalent"]
    outside = [len(circuit.variables) - len(circuit.vtree.scope(v)) for v in circuit.vnode]
    models, (bdds, formulas) = (true.sum(1) >> outside).tolist(), checks.node_formulas(circuit)
    assert [
        bdds.count(f, circuit.vtree.masks[v]) for f, v in zip(formulas, circuit.vnode, strict=True)
    ] == models
    assert (checks.path_counts(circuit) == models) == checks.is_deterministic(circuit)


def test_a_misplaced_prime_is_neither_smooth_nor_structured():
    circuit = random_circuit(5, 6)
    element = circuit.first[np.diff(circuit.first).argmax()]
    prime = circuit.prime.copy()
    prime[element] = circuit.sub[element]
    assert not checks.is_smooth(replace(circuit, prime=prime))
    assert not checks.is_structured(replace(circuit, prime=prime))


def test_counts_are_exact_on_deep_circuits():
    assert checks.path_counts(chain(1100))[-1] == 2**1100
