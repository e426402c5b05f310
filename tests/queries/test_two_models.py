"""Products and divergences, against the distributions worked out one world at a time."""

import math
from dataclasses import replace

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.checks import check
from psdd_core.circuit.fitting import estimate
from psdd_core.circuit.mixture import Mixture
from psdd_core.errors import PsddError
from psdd_core.queries.divergence import divergence
from psdd_core.queries.multiplication import multiply
from tests.circuit import brute


def reweighted(circuit, seed, zeros=False):
    rng = np.random.default_rng(seed)
    counts = rng.random(len(circuit.log_parameters))
    return estimate(circuit, counts * (counts > 0.15 * zeros), 0)


def on_one_vtree(seed):
    rng, names = np.random.default_rng(seed), [f"X{i}" for i in range(1, 6)]
    first = psdd.sample("X1 | ~X2 | X4" if seed % 2 else "true", variables=names, seed=seed)
    other = ["X1 | X3 | ~X2 | X4", "true", "X3 -> X5"][rng.integers(3)]
    second = psdd.sample(other, variables=names, vtree=first.vtree, seed=seed + 1)
    return reweighted(first, seed, zeros=seed % 3 == 0), reweighted(second, seed + 1, zeros=seed % 5 == 0)


def by_enumeration(p, q):
    return math.inf if ((p > 0) & (q == 0)).any() else float(p[p > 0] @ np.log(p[p > 0] / q[p > 0]))


@pytest.mark.parametrize("seed", range(25))
def test_a_product_is_the_normalised_product_of_the_worlds(seed):
    first, second = on_one_vtree(seed)
    if not (expected := brute.distribution(first) * brute.distribution(second)).any():
        with pytest.raises(PsddError, match="No world"):
            multiply(first, second)
        return
    product = multiply(first, second)
    assert brute.distribution(product) == pytest.approx(expected / expected.sum())
    assert all(check(product).values())


@pytest.mark.parametrize("seed", range(12))
def test_circuits_whose_elements_overlap_and_mixtures_multiply_too(seed):
    circuit = brute.random_circuit(seed, overlap=True, zeros=True)
    mixture = Mixture((reweighted(circuit, 1), reweighted(circuit, 2)), np.array([0.3, 0.7]))
    expected = brute.distribution(circuit) * brute.distribution(mixture)
    assert brute.distribution(multiply(circuit, mixture)) == pytest.approx(expected / expected.sum())


def test_variables_are_matched_by_name():
    first = reweighted(psdd.sample("A | B", variables="A, B, C", vtree="(A (B C))"), 0)
    second = reweighted(psdd.sample("B | C", variables="C, B, A", vtree="(A (B C))"), 1)
    turned = brute.distribution(second).reshape(2, 2, 2).T.ravel()
    expected = brute.distribution(first) * turned
    product = multiply(first, second)
    assert brute.distribution(product) == pytest.approx(expected / expected.sum())
    assert divergence(product, second).nats == pytest.approx(
        by_enumeration(expected / expected.sum(), turned)
    )


def test_other_vtrees_and_other_variables_are_refused():
    one, other = (psdd.sample("A | B | C", ordering=ordering) for ordering in ("A", "B"))
    with pytest.raises(PsddError, match="different vtrees"):
        multiply(one, other)
    with pytest.raises(PsddError, match="only one of them has C"):
        divergence(one, psdd.sample("A | B"))


@pytest.mark.parametrize("seed", range(40))
def test_divergence_agrees_with_enumeration(seed):
    for first, second in on_one_vtree(seed), (brute.random_model(4 * seed + 3), on_one_vtree(seed)[1]):
        expected = by_enumeration(brute.distribution(first), brute.distribution(second))
        assert divergence(first, second) == (pytest.approx(expected), True)


def test_many_worlds_are_exact_on_one_deep_vtree_and_estimated_on_two():
    def coins(count, heads):
        fair = brute.chain(count)
        return replace(fair, leaf_log_weight=np.log([[1 - heads, heads]] * count))

    each = 0.4 * math.log(0.4 / 0.5) + 0.6 * math.log(0.6 / 0.5)
    assert divergence(coins(1500, 0.4), coins(1500, 0.5)) == (pytest.approx(1500 * each), True)
    fair = psdd.sample("true", variables=30, marginalize=1, vtree="balanced")
    assert divergence(coins(30, 0.4), fair) == (pytest.approx(30 * each, abs=0.03), False)
