import pickle
import tracemalloc

import numpy as np
import pytest

from psdd_core.circuit.engine import schedule
from psdd_core.circuit.mixture import Mixture
from psdd_core.circuit.scoring import score
from psdd_core.errors import PsddError
from tests.circuit.brute import chain, distribution, matches, random_circuit, random_rows, support, worlds


@pytest.mark.parametrize("seed", range(60))
def test_likelihoods_and_scores_agree_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr(schedule, "TABLE_CELLS", 1 if seed % 5 == 0 else schedule.TABLE_CELLS)
    circuit = random_circuit(seed, overlap=seed % 3 == 0, zeros=seed % 4 == 0)
    rows = random_rows(seed, 1 + 11 * seed, len(circuit.variables), missing=0.15 * (seed % 2))
    expected = matches(rows, worlds(len(circuit.variables))) @ distribution(circuit)
    assert np.exp(circuit.log_likelihoods(rows)) == pytest.approx(expected)
    result = score(circuit, rows)
    assert (result.rows, result.impossible_rows) == (len(rows), (expected == 0).sum())
    lawful = matches(rows, worlds(len(circuit.variables))) @ support(circuit)
    with np.errstate(divide="ignore"):
        assert result.log_likelihood == pytest.approx(np.log(expected[lawful]).sum())


def test_a_mixture_is_the_weighted_sum_of_its_members():
    mixture = Mixture(tuple(random_circuit(seed, 5) for seed in range(3)), np.array([0.3, 0, 0.7]))
    assert np.exp(mixture.log_likelihoods(worlds(5))) == pytest.approx(distribution(mixture))


def test_deep_circuits_do_not_underflow():
    rows = random_rows(0, 3, 1500)
    rows[0, :100] = -1
    assert chain(1500).log_likelihoods(rows) == pytest.approx(np.log(0.5) * np.array([1400, 1500, 1500]))


def test_memory_does_not_grow_with_the_rows():
    circuit, rows = chain(50), random_rows(0, 1000, 50, missing=0.001).repeat(500, 0)
    tracemalloc.start()
    circuit.log_likelihoods(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # a number for each node and row would take 400 MB


def test_no_rows_and_the_wrong_columns():
    assert score(chain(3), worlds(3)[:0]).rows == 0
    with pytest.raises(PsddError, match="3 values"):
        chain(3).log_likelihoods(worlds(2))


def test_a_pickled_circuit_leaves_its_caches_behind():
    circuit = random_circuit(1, 5)
    expected = circuit.log_likelihoods(worlds(5))
    sent = pickle.dumps(circuit)
    assert b"Schedule" not in sent
    assert (pickle.loads(sent).log_likelihoods(worlds(5)) == expected).all()
