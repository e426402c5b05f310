"""A divergence that is estimated from drawn worlds must agree with the exact one."""

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.fitting import uniform
from psdd_core.circuit.mixture import Mixture
from psdd_core.queries.divergence import divergence


def test_the_estimate_includes_bins_that_hold_no_training_number():
    rng = np.random.default_rng(0)
    coins = {f"coin{number}": rng.integers(2, size=400) for number in range(18)}
    table = {"age": rng.integers(20, 60, 400), "drives": rng.integers(2, size=400), **coins}
    fitted = psdd.sample("age < 18 -> ~drives", train=table, marginalize=1)
    model = uniform(fitted)
    exact = divergence(model, fitted)
    # A mixture of two copies has the same distribution, but no exact method applies to it.
    estimated = divergence(Mixture((model, model), np.array([0.5, 0.5])), fitted)
    assert exact.exact and not estimated.exact
    assert estimated.nats == pytest.approx(exact.nats, abs=0.05)
