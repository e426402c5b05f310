"""A table with counts gives what the same table gives with each row written out that many times."""

import re
from dataclasses import replace

import numpy as np
import pytest

from psdd_core.circuit.contrast import Contrast
from psdd_core.circuit.fitting import fit
from psdd_core.circuit.scoring import score
from psdd_core.errors import PsddError
from psdd_core.experiments import comparison, curves, sweeps
from psdd_core.experiments.ensembles import ensemble_history
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners import chow_liu
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from psdd_core.parallel import workers
from psdd_core.rows import MISSING, Cases, split
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.grow.story import watch
from tests.sampling.oracle import worlds

FREE = parse("true", variables=tuple("ABCDE"))
WORLDS = worlds(5).astype(np.int8)
LEARNERS = ["guided", "clt", "cnet", "learnspn", "learnpsdd", "strudel"]


def counted(seed, total=2_000, gaps=0.0):
    """All the worlds with skewed counts, some of which are 0."""
    rng = np.random.default_rng(seed)
    shares = np.random.default_rng(0).dirichlet(np.full(len(WORLDS), 0.4))
    rows = np.where(rng.random(WORLDS.shape) < gaps, MISSING, WORLDS).astype(np.int8)
    return Cases(rows, rng.multinomial(total, shares).astype(float))


def expanded(cases):
    return Cases(cases.rows.repeat(cases.counts.astype(int), axis=0))


def task_of(train, valid=None):
    return Task(FREE, train.rows).with_cases(train, valid)


@pytest.mark.parametrize("counts", [None, np.ones(32)])
def test_single_cases_are_split_as_plain_rows_are(counts):
    for part, rows in zip(Cases(WORLDS, counts).split(0.3, 7), split(WORLDS, 0.3, 7), strict=True):
        assert np.array_equal(part.rows, rows)


@pytest.mark.parametrize("counts", [[900, 0, 90, 10], [900.5, 0, 0.25, 99.25], [9e11, 0, 9e10, 1e10]])
def test_a_split_divides_the_cases_of_each_row(counts):
    cases = Cases(np.arange(4)[:, None], np.array(counts, float))
    train, held = cases.split(0.2, seed=1)
    both = train + held
    assert np.bincount(both.rows[:, 0], both.counts).tolist() == counts
    assert both.counts.all()
    assert held.total / cases.total == pytest.approx(0.2, abs=0.002)
    assert held.counts[0] / counts[0] == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("counts", [[-1, 1], [np.nan, 1], [np.inf, 1], [1], [0, 0]])
def test_bad_counts_are_refused(counts):
    with pytest.raises(PsddError):
        Task(FREE, WORLDS[:2], counts=np.array(counts, float))


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_fitting_and_scoring(gaps):
    cases, circuit = (
        counted(1, 200, gaps),
        sample(parse("A | B", variables=FREE.variables), Settings()).circuit,
    )
    fitted, expected = fit(circuit, cases.rows, weights=cases.counts), fit(circuit, expanded(cases).rows)
    assert np.allclose(np.exp(fitted.log_parameters), np.exp(expected.log_parameters))
    found = score(fitted, cases)
    assert found.broken_rows
    assert vars(found) == pytest.approx(vars(score(fitted, expanded(cases).rows)))


def test_a_row_that_never_occurs_cannot_make_a_score_infinite():
    cases = counted(1, 50)
    circuit = sample(FREE, Settings(marginalize=0, compress="none")).circuit
    circuit = fit(circuit, cases.rows, 0, cases.counts)
    assert circuit.log_likelihoods(cases.rows).min() == -np.inf
    assert np.isfinite(score(circuit, cases).log_likelihood)


@pytest.mark.parametrize("few", [0, 1_000])
def test_pair_statistics(few, monkeypatch):
    monkeypatch.setattr(chow_liu, "FEW_VARIABLES", few)
    cases, others = counted(2, gaps=0.2), np.arange(5)
    weighted, plain = (
        chow_liu.PairInformation(cases.rows, cases.counts),
        chow_liu.PairInformation(expanded(cases).rows),
    )
    assert np.allclose(weighted[1, others], plain[1, others])
    assert np.array_equal(weighted.counts(others[::-1], others), plain.counts(others[::-1], others))


@pytest.mark.parametrize("method", ["clt", "cnet", "learnpsdd", "strudel"])
def test_a_learner_that_draws_nothing_learns_the_same_model(method):
    train, valid = counted(3), counted(4, 300)
    ours, theirs = (
        METHODS[method](task_of(*parts)) for parts in [(train, valid), map(expanded, (train, valid))]
    )
    assert ours.size == theirs.size
    assert np.allclose(ours.log_likelihoods(WORLDS), theirs.log_likelihoods(WORLDS))


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize(("total", "gaps"), [(400, 0), (3_000, 0.1)])
def test_every_learner_does_as_well_as_on_the_expanded_table(method, total, gaps):
    cases = counted(5, total, gaps)
    ours, theirs = (METHODS[method](task_of(train)) for train in (cases, expanded(cases)))
    assert cases.mean(ours.log_likelihoods(cases.rows) - theirs.log_likelihoods(cases.rows)) > -0.12


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("scale", [1e9, 0.37])
def test_huge_and_fractional_counts_give_the_tables_frequencies(method, scale):
    cases = counted(6, 5_000)
    model = METHODS[method](task_of(replace(cases, counts=cases.counts * scale)))
    assert np.allclose(
        np.exp(model.log_likelihoods(WORLDS)) @ WORLDS, cases.counts @ WORLDS / 5_000, atol=0.02
    )


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("counts", [[0.3, 0], [0.2, 0.1], [7, 0]])
def test_very_few_cases_still_give_a_distribution(method, counts):
    model = METHODS[method](task_of(Cases(WORLDS[:2], np.array(counts, float))))
    assert np.exp(model.log_likelihoods(WORLDS)).sum() == pytest.approx(1)


def test_experiments_report_cases():
    formula, parts = parse("A | B", variables=FREE.variables), (counted(7), counted(8, 500))
    ours, theirs = TrainTestSplit.of(formula, *parts), TrainTestSplit.of(formula, *map(expanded, parts))
    assert (ours.broken_train, ours.test_cases.total) == (theirs.broken_train, len(theirs.test))
    with workers(1):
        records = [comparison.standings(comparison.compare(each, ["clt", "cnet"])) for each in (ours, theirs)]
        lines = [curves.learning_curves(each, {"tree": METHODS["clt"]}, 2)[0] for each in (ours, theirs)]
    for record, expected in zip(*records, strict=True):
        assert record | {"seconds": 0} == pytest.approx(expected | {"seconds": 0})
    assert list(lines[0].x) == list(lines[1].x)
    circuits = [fit(sample(formula, Settings(seed=seed)).circuit, theirs.train) for seed in (0, 1)]
    trials = [sweeps.trial_by_row(each, Settings(), circuits[0])[0] for each in (ours, theirs)]
    assert trials[0][1:] == pytest.approx(trials[1][1:])
    assert Contrast.of(circuits, ours.test_cases).gain(1) == pytest.approx(
        Contrast.of(circuits, theirs.test).gain(1)
    )


def test_an_ensembles_history_is_over_cases():
    parts = counted(7), counted(8, 500)
    with workers(1):
        history = ensemble_history(TrainTestSplit.of(FREE, *parts), 2, "stacking", guided=True, seed=0)
    assert history.test[-1] == pytest.approx(history.mixture.log_likelihoods(expanded(parts[1]).rows).mean())
    assert history.test[-1] > np.log(1 / len(WORLDS)) + 0.3


def test_grow_tells_the_same_story():
    parts = counted(9), counted(10, 300), counted(11, 300)
    ours, theirs = (
        watch("strudel", task_of(train, valid), test, steps=2).walkthrough.frames
        for train, valid, test in (parts, map(expanded, parts))
    )
    assert repr(ours).replace("case", "row").replace("Case", "Row") == repr(theirs)
    assert not re.search(r"\brows?\b", " ".join(frame.text for frame in ours))


@pytest.mark.parametrize("method", ["cnet", "learnpsdd", "strudel"])
def test_huge_counts_do_not_make_a_learner_memorise_its_lines(method):
    formula, rng = parse("true", variables=tuple("ABCDEFGH")), np.random.default_rng(0)
    rows = worlds(8).astype(np.int8)
    counts = 1e7 * rng.uniform(0.99, 1.01, len(rows)).round(4)
    counts[rows[:, 0] ^ rows[:, 1] == 1] /= 10
    model = METHODS[method](Task(formula, rows, counts=counts))
    assert model.size < 40
    assert np.exp(model.log_likelihoods(rows)) == pytest.approx(counts / counts.sum(), rel=0.02)
