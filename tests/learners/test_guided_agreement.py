"""The default circuit of `learn guided` agrees with the table that it was learned from."""

import pickle
from itertools import combinations, product
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import psdd_core as psdd
from psdd_core.circuit.checks import check
from psdd_core.learners.ensemble import learner as ensemble
from psdd_core.learners.guided import calibration
from psdd_core.learners.guided.circuits import guided_run
from psdd_core.learners.guided.learner import learn, learn_guide
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Task
from psdd_core.rows import MISSING
from psdd_core.sampling.settings import Settings
from tests.learners.test_guided import free, one_hot, prepared_for
from tests.sampling.oracle import random_formula, skewed_rows, worlds
from tests.sampling.test_overrides import random_override
from tests.sampling.test_sampler import random_settings


def parity_rows(causes, rng, count=1000):
    """Seven fair coins, and a last column that is the parity of the `causes` in 95% of the rows."""
    rows = rng.integers(2, size=(count, 8)).astype(np.int8)
    rows[:, 7] = rows[:, causes].sum(axis=1) % 2 ^ (rng.random(count) < 0.05)
    return rows


def conditional(model, target, given):
    """Pr(variable `target` is true | the `given` values), by the engine."""
    rows = np.full((2, len(model.variables)), MISSING, np.int8)
    rows[:, list(given)] = list(given.values())
    rows[0, target] = 1
    joint, evidence = model.log_likelihoods(rows)
    return np.exp(joint - evidence)


def network_cells(sizes, count, rng):
    """Rows of a Bayesian network in which each column has up to three parents and a random table."""
    cells = np.zeros((count, len(sizes)), int)
    for child, size in enumerate(sizes):
        parents = rng.choice(child, min(child, 3), replace=False)
        table = rng.dirichlet(np.full(size, 0.6), tuple(sizes[parents])).cumsum(axis=-1)
        cells[:, child] = (rng.random((count, 1)) > table[tuple(cells[:, parents].T)][..., :-1]).sum(axis=1)
    return cells


def contradicted_share(circuit, cells, sizes):
    """The share of the bars under two columns' evidence that the table contradicts, by enumerating worlds."""
    every = np.array(list(product(*map(range, sizes))))
    joint = np.exp(circuit.log_likelihoods(one_hot(every, sizes)[1])).reshape(sizes)
    counts = np.bincount(np.ravel_multi_index(cells.T, sizes), minlength=joint.size).reshape(sizes)
    verdicts = []
    for three in combinations(range(len(sizes)), 3):
        others = tuple(set(range(len(sizes))) - set(three))
        model, hits = joint.sum(axis=others), counts.sum(axis=others)
        for asked in range(3):
            bars = model / model.sum(axis=asked, keepdims=True)
            rows = np.broadcast_to(hits.sum(axis=asked, keepdims=True), hits.shape)
            p = 2 * np.minimum(binom.cdf(hits, rows, bars), binom.sf(hits - 1, rows, bars))
            verdicts.append(((abs(bars - hits / rows.clip(1)) > 0.05) & (p < 0.01))[rows >= 20])
    return np.concatenate(verdicts).mean()


@pytest.mark.parametrize("seed", range(2))
def test_it_sees_a_dependence_that_no_pair_of_columns_shows(seed):
    circuit = learn(Task(free(8), parity_rows([1, 5], np.random.default_rng(seed)), seed=seed))
    assert conditional(circuit, 7, {1: 1, 5: 0}) > 0.9
    assert conditional(circuit, 7, {1: 1, 5: 1}) < 0.1


def test_it_sees_a_dependence_that_only_four_columns_together_show():
    """The last column is the xor of two columns where a third is true, and is otherwise a fair coin."""
    rng = np.random.default_rng(0)
    rows = parity_rows([1, 5], rng, 2000)
    rows[:, 7] = np.where(rows[:, 3], rows[:, 7], rng.integers(2, size=2000))
    circuit = learn(Task(free(8), rows))
    assert conditional(circuit, 7, {1: 1, 5: 0, 3: 1}) > 0.88
    assert conditional(circuit, 7, {1: 1, 5: 0, 3: 0}) == pytest.approx(0.5, abs=0.1)


def test_the_ensemble_sees_it_too():
    """Stacking leaves every member some weight, so the answer is a little nearer to 0.5."""
    mixture = ensemble.learn(Task(free(8), parity_rows([1, 5], np.random.default_rng(0))), members=20)
    assert conditional(mixture, 7, {1: 1, 5: 0}) > 0.85


@pytest.mark.parametrize(("seed", "count"), [(0, 400), (1, 5000)])
def test_a_table_contradicts_at_most_one_bar_in_200(seed, count):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 5, 8)
    cells = network_cells(sizes, count, rng)
    assert contradicted_share(learn(Task(*one_hot(cells, sizes))), cells, sizes) <= 1 / 200


def narrow_chain(seed):
    rng = np.random.default_rng(seed)
    sizes = np.array([2, 3, 2, 4, 2, 3])
    cells = network_cells(sizes, 2000, rng)
    prepared = prepared_for(Task(*one_hot(cells, sizes)))
    return cells, sizes, prepared, guided_run(prepared, Recipe(64, price=0.01), rng).fitted_chain


def test_calibration_removes_contradictions_for_a_bounded_loss_of_likelihood():
    cells, sizes, prepared, fitted = narrow_chain(0)
    probabilities = fitted.probabilities.final
    before = fitted.chain.weighted(probabilities)
    after = fitted.chain.weighted(calibration.calibrated(fitted.chain, probabilities, prepared))
    assert contradicted_share(after, cells, sizes) < 0.7 * contradicted_share(before, cells, sizes)
    rows = one_hot(cells, sizes)[1]
    assert (before.log_likelihoods(rows) - after.log_likelihoods(rows)).mean() < 1.5 * calibration.MOST_LOSS


def test_the_gradient_of_calibration_matches_finite_differences():
    _, _, prepared, fitted = narrow_chain(1)
    tables = calibration.CrossTables(fitted.chain, prepared)
    probabilities = fitted.probabilities.final
    step = 3e-4 * np.random.default_rng(0).normal(size=probabilities.shape) * probabilities
    (above, _), (below, _) = (tables.discrepancy(probabilities + sign * step) for sign in (1, -1))
    assert (tables.discrepancy(probabilities)[1] * step).sum() == pytest.approx((above - below) / 2, rel=0.01)


def test_a_pickled_guide_gives_the_very_circuit_that_learn_gives():
    rows = parity_rows([0, 2], np.random.default_rng(0), 300)
    rows[::7, 3] = MISSING
    task = Task(free(8), rows, seed=3)
    guide = pickle.loads(pickle.dumps(learn_guide(task)))
    circuit = guide.circuit(Settings(seed=3))
    assert (circuit.log_likelihoods(worlds(8)) == learn(task).log_likelihoods(worlds(8))).all()
    assert (guide.run(Settings(seed=3)).circuit.sub == circuit.sub).all()


def test_a_guide_gives_a_psdd_of_the_formula_under_any_settings_and_override():
    rng = Random(2)
    for _ in range(8):
        formula, table = random_formula(rng, most=6)
        guide = learn_guide(Task(formula, skewed_rows(rng, table, rng.choice([1, 30, 300]))))
        for settings in Settings(), random_settings(rng, formula.variables):
            run = guide.run(settings)
            overrides = (random_override(rng, run),) if run.circuit.size else ()
            circuit = guide.circuit(Settings(**vars(settings) | {"overrides": overrides}))
            probabilities = np.exp(circuit.log_likelihoods(worlds(len(formula.variables))))
            assert all(check(circuit, formula).values())
            assert ((probabilities > 0) == table).all()
            assert probabilities.sum() == pytest.approx(1)


def test_it_follows_a_given_vtree():
    circuit = learn(Task(free(4), parity_rows([1], np.random.default_rng(0))[:, 4:]), "((X3, X1), (X4, X2))")
    left, _ = circuit.vtree.children[circuit.vtree.root]
    assert circuit.vtree.scope(left) == (2, 0)


@pytest.mark.parametrize("scale", [1, 10**9])
@pytest.mark.parametrize(
    "learner", [learn, lambda task: ensemble.learn(task, members=6), Sampler(Settings(), guided=True)]
)
def test_counts_are_cases(learner, scale):
    """No machine could hold a line for each of the trillion cases."""
    rows = np.array([[1, 1], [1, 0], [0, 1], [0, 0], [MISSING, 0]], np.int8)
    model = learner(Task(free(2), rows, counts=scale * np.array([90.0, 10, 20, 880, 0])))
    assert conditional(model, 0, {}) == pytest.approx(0.1, abs=0.01)
    assert conditional(model, 1, {0: 1}) == pytest.approx(0.9, abs=0.03)


def test_the_counted_car_table_gives_its_own_share_of_starts(shared):
    formula = (shared / "examples/car.txt").read_text()
    model = psdd.learn("guided", shared / "examples/car-counts.csv", formula)
    assert psdd.query(model).probability("starts") == pytest.approx(0.86, abs=0.03)


@pytest.mark.parametrize("seed", range(2))
def test_on_the_titanic_it_sees_women_in_second_class_and_boys(shared, seed):
    table = pd.read_csv(shared / "tables/titanic.train.csv")
    model = psdd.learn("guided", table, "age < 14 | age >= 14", seed=seed)

    def survival(given):
        return psdd.query(model, given=given).probability("survived")

    assert survival("sex = female") == pytest.approx(0.725, abs=0.03)
    assert survival("sex = female & pclass = 2") > 0.85
    assert survival("sex = male & age < 14") > 0.45


def test_a_chain_draws_missing_cells_with_their_conditional_probabilities():
    cells, sizes, _, fitted = narrow_chain(0)
    every = one_hot(np.array(list(product(*map(range, sizes)))), sizes)[1]
    joint = np.exp(fitted.validated().circuit.log_likelihoods(every))
    rng = np.random.default_rng(0)
    for row in one_hot(cells, sizes)[1][:5]:
        known = rng.random(len(row)) < 0.3
        expected = joint * (every == row)[:, known].all(axis=1)
        rows = np.tile(np.where(known, row, MISSING), (4000, 1)).astype(np.int8)
        drawn = fitted.chain.drawn(fitted.probabilities.final, rows, rng)
        counts = (drawn[:, None] == every).all(axis=2).sum(axis=0)
        assert counts[expected > 0].sum() == len(rows)
        assert counts / len(rows) == pytest.approx(expected / expected.sum(), abs=0.025)
