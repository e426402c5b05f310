from itertools import pairwise
from random import Random

import numpy as np
import pytest
from scipy.special import logsumexp

from psdd_core.circuit.checks import check
from psdd_core.errors import PsddError
from psdd_core.learners.ensemble import portfolio
from psdd_core.learners.ensemble.copies import Batch, CopyFitter, around_random_rows, steps
from psdd_core.learners.ensemble.learner import grow_ensemble, learn
from psdd_core.learners.ensemble.weighting import PSEUDOCOUNT, WEIGHTINGS, em_steps, weigh
from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.circuits import guided_run
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.task import Task
from psdd_core.parallel import workers
from tests.learners.test_guided import AMPLE, free, prepared_for
from tests.sampling.oracle import random_formula, skewed_rows, worlds

MEANS = np.random.default_rng(0).beta(0.5, 0.5, (6, 14))


def hidden_classes(count, seed=0):
    """Rows from a mixture of 6 products over 14 variables."""
    rng = np.random.default_rng(seed)
    return (rng.random((count, 14)) < MEANS[rng.integers(6, size=count)]).astype(np.int8)


TASK = Task(free(14), hidden_classes(1000))
TEST = hidden_classes(2000, seed=1)


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_mixtures_sum_to_1_and_give_nothing_outside_the_formula(weighting, guided):
    rng = Random(weighting)
    for members in 1, 3, 9:
        formula, table = random_formula(rng)
        mixture = learn(Task(formula, skewed_rows(rng, table, 600)), members, weighting, guided)
        probabilities = np.exp(mixture.log_likelihoods(worlds(len(formula.variables))))
        assert len(mixture.members) == members
        assert probabilities.sum() == pytest.approx(1, abs=1e-12)
        assert ((probabilities > 0) == table).all()
        assert all(check(mixture.members[-1], formula).values())


def test_em_on_mixture_weights_never_lowers_its_objective():
    rng = np.random.default_rng(0)
    scores, counts = rng.normal(-20, 3, (7, 50)), rng.integers(1, 5, 50)
    objective = [
        logsumexp(scores, axis=0, b=weights[:, None]) @ counts + PSEUDOCOUNT * np.log(weights).sum()
        for weights in em_steps(scores, counts)
    ]
    assert objective[0] < objective[-1]
    assert all(after > before - 1e-9 for before, after in pairwise(objective))


def test_em_on_copies_finds_the_hidden_classes():
    prepared, rng = prepared_for(TASK), np.random.default_rng(0)
    chain, (rows, counts) = Chain(guided_run(prepared, Recipe(2), rng).run), prepared.train
    batch = Batch(chain.matrix(chain.moves(rows)), counts[:, None])
    *_, (_, copies) = steps(
        [batch], around_random_rows(rows, 12, rng), CopyFitter(chain, chain.uniform, 32), 20
    )
    scores = [
        chain.weighted(table).log_likelihoods(TEST) for table in copies.probabilities.transpose(2, 0, 1)
    ]
    truth = logsumexp(TEST @ np.log(MEANS.T) + (1 - TEST) @ np.log1p(-MEANS.T), axis=1) - np.log(6)
    assert logsumexp(scores, axis=0, b=copies.weights[:, None]).mean() == pytest.approx(
        truth.mean(), abs=0.15
    )


@pytest.mark.parametrize("weighting", ["em", "bmc"])
def test_fitted_weights_find_the_true_shares(weighting):
    components = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
    shares = np.array([0.6, 0.3, 0.1])
    assert weigh(weighting, np.log(components), 1000 * shares @ components) == pytest.approx(shares, abs=0.04)


def test_likelihood_weights_differ_and_follow_the_members_likelihoods():
    mixture = learn(Task(TASK.formula, TASK.train, TEST), 5, "likelihood", guided=False)
    likelihoods = np.exp([member.log_likelihoods(TASK.train).mean() for member in mixture.members])
    assert len(set(mixture.weights.round(6))) == 5
    assert mixture.weights == pytest.approx(likelihoods / likelihoods.sum())


def test_the_history_improves_and_guided_members_beat_blind_ones():
    ensemble, blind = grow_ensemble(TASK, 24), grow_ensemble(TASK, 24, guided=False)
    curve = ensemble.curve(TEST)
    assert curve == pytest.approx([stage.mixture.log_likelihoods(TEST).mean() for stage in ensemble.history])
    assert curve[-1] > max(curve[0], blind.curve(TEST)[-1])
    assert all(a.members < b.members and a.seconds <= b.seconds for a, b in pairwise(ensemble.history))


def test_a_timed_ensemble_stays_within_its_size(monkeypatch):
    for name, value in ("ELEMENTS", 3_000), ("ELEMENTS_PER_SECOND", 0), ("PATIENCE", 10):
        monkeypatch.setattr(portfolio, name, value)
    with workers(1):
        ensemble = grow_ensemble(Task(TASK.formula, TASK.train, seconds=AMPLE))
    assert len(ensemble.history) > 10
    assert ensemble.history[1].members > 2  # the Chow-Liu circuit, and several copies of the next
    assert max(stage.mixture.size for stage in ensemble.history) <= 3_000


def test_a_timed_ensemble_keeps_no_round_twice(monkeypatch):
    monkeypatch.setattr(portfolio, "PATIENCE", 20)
    with workers(1):
        mixture = learn(Task(free(1), TASK.train[:, :1], seconds=AMPLE))
    assert len(mixture.members) == 1


def scores_with(**where):
    with workers(**where):
        return learn(TASK, members=20).log_likelihoods(TEST)


def test_the_number_of_workers_changes_nothing():
    assert (scores_with(count=2) == scores_with(count=1)).all()


def test_a_dask_cluster_does_the_work_and_changes_nothing():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        assert (scores_with(scheduler=cluster.scheduler_address) == scores_with(count=1)).all()
        assert cluster.scheduler.n_tasks >= 4


@pytest.mark.parametrize(
    ("options", "cause"), [({"members": 0}, "1 member"), ({"weighting": "best"}, "best")]
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(PsddError, match=cause):
        learn(TASK, **options)
