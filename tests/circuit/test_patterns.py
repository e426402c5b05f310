"""Evaluating the lower part of a circuit once for each pattern of cells changes no result."""

import numpy as np
import pytest

from psdd_core.circuit.engine import patterns
from psdd_core.circuit.engine.patterns import CutSchedule
from psdd_core.circuit.fitting import edge_counts
from psdd_core.rows import MISSING
from tests.circuit.brute import chain, distribution, matches, random_circuit, random_rows, worlds
from tests.circuit.test_fitting import edge_flows


@pytest.mark.parametrize("most", [3, 9, 30, 256])
@pytest.mark.parametrize("seed", range(12))
def test_likelihoods_and_counts_agree_with_brute_force_wherever_the_cut_is(seed, most, monkeypatch):
    monkeypatch.setattr(patterns, "FEWEST_PATTERNS", 3)
    monkeypatch.setattr(patterns, "MOST_PATTERNS", most)
    circuit = random_circuit(seed, 2 + seed % 6, overlap=seed % 3 == 0, zeros=seed % 2 == 0)
    table = worlds(len(circuit.variables))
    rows = random_rows(seed, 4_000, len(circuit.variables), missing=0.4)
    rows = rows[(rows == MISSING).any(1)]  # Complete rows are traced, and need no cut.
    weights = np.random.default_rng(seed).random(len(rows))
    assert CutSchedule.of(circuit.schedule, rows, len(rows))

    joint = matches(rows, table) * distribution(circuit)
    assert np.exp(circuit.log_likelihoods(rows)) == pytest.approx(joint.sum(1))
    posterior = joint / np.maximum(joint.sum(1, keepdims=True), 1e-300)
    expected = weights @ posterior @ [edge_flows(circuit, world) for world in table]
    assert edge_counts(circuit, rows, weights) == pytest.approx(expected)


def test_rows_whose_probability_underflows_are_still_exact():
    coins = chain(1_000)
    rows = random_rows(0, 200, 1_000, missing=0.01)
    rows[::2, 100:] = MISSING
    assert CutSchedule.of(coins.schedule, rows, len(rows))
    assert coins.log_likelihoods(rows) == pytest.approx((rows != MISSING).sum(1) * np.log(0.5))
    heads = coins.split(edge_counts(coins, rows))[1][:, 1]
    assert heads == pytest.approx((rows == 1).sum(0) + (rows == MISSING).sum(0) / 2)
