import math

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core import limits
from psdd_core.circuit.checks import node_formulas
from psdd_core.circuit.fitting import estimate
from psdd_core.circuit.mixture import Mixture
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.expression import TRUE
from psdd_core.logic.truth import holds
from psdd_core.queries import likeliest
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import top_worlds
from tests.circuit.brute import chain, distribution, index, random_expr, random_model, worlds


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.parametrize("hurried", [False, True])
def test_the_top_worlds_agree_with_brute_force_as_far_as_they_claim(seed, hurried, monkeypatch):
    if hurried:
        monkeypatch.setattr(likeliest, "WORLDS_TRIED", 0)
        monkeypatch.setattr(likeliest, "PROPOSED_CELLS", 0)
    model, rng = random_model(seed), np.random.default_rng(seed)
    given, count = random_expr(rng, model.variables), int(rng.choice([1, 3, 10, 100]))
    joint = distribution(model) * holds(given, model.variables, worlds(len(model.variables)))
    if not joint.any():
        given, joint = TRUE, distribution(model)
    best = np.sort(joint[joint > 0])[::-1][:count] / joint.sum()
    rows, logs, sure, exact = top_worlds(Posterior(model, given), count)
    assert len(set(index(rows))) == len(rows) <= count
    assert np.exp(logs) == pytest.approx(joint[index(rows)] / joint.sum())
    assert (np.diff(logs) < 1e-9).all() and np.isfinite(logs).all()
    assert np.exp(logs[:sure]) == pytest.approx(best[:sure])
    assert exact or (hurried and seed % 4 > 1)
    assert not exact or sure == len(best)


def leaning(variables, odds):
    circuit = chain(variables)
    return estimate(circuit, np.append(np.tile([1, odds], variables), np.ones(circuit.size)), 0)


def test_a_wide_mixture_is_exact_where_its_members_bound_the_rest():
    mixture = Mixture((leaning(40, 3), leaning(40, 1 / 3)), np.array([0.6, 0.4]))
    rows, _, _, exact = top_worlds(Posterior(mixture), 2)
    assert rows.tolist() == [[1] * 40, [0] * 40] and exact


def test_a_wide_mixture_says_when_it_is_not_sure():
    mixture = Mixture((leaning(40, 1.01), leaning(40, 1 / 1.01)), np.array([0.5, 0.5]))
    assert not top_worlds(Posterior(mixture), 2).exact


def test_a_deep_circuit_whose_worlds_are_too_rare_for_a_float():
    rows, logs, _, exact = top_worlds(Posterior(leaning(3000, 2)), 3)
    assert rows.sum(1).tolist() == [3000, 2999, 2999] and exact
    assert logs[0] == pytest.approx(3000 * np.log(2 / 3))


def test_the_number_of_worlds_is_checked():
    with pytest.raises(PsddError, match="1 or more"):
        top_worlds(Posterior(chain(3)), 0)
    assert len(top_worlds(Posterior(chain(3)), 10**30).rows) == 8


def test_a_circuit_is_queried_exactly_though_its_own_bdd_would_not_fit(monkeypatch):
    pairs = "".join(f"((X{at}, X{at + 1}), " for at in range(1, 39, 2)) + "(X39, X40)" + ")" * 19
    circuit = psdd.sample("exactly(20, X1..X40)", vtree=pairs)
    monkeypatch.setattr(limits, "BDD_NODES", 300)
    with pytest.raises(TooLargeError):
        node_formulas(circuit)
    assert top_worlds(Posterior(circuit), 3).exact
    assert psdd.query(circuit).model_count() == math.comb(40, 20)
