import math

import numpy as np
import pytest

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.generators import bits
from psdd_core.experiments import sweeps
from psdd_core.experiments.curves import formula_alone, learning_curves, without_formula
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.experiments.sweeps import Trial
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from psdd_core.parallel import workers
from psdd_core.queries.basic import model_count
from psdd_core.sampling.settings import Settings


@pytest.fixture(autouse=True)
def one_worker():
    with workers(1):
        yield


def split_of(name, train=200, test=200):
    rows = EXAMPLES[name].data(train + test)
    return TrainTestSplit.of(EXAMPLES[name].formula, rows[:train], rows[train:])


def test_rows_that_break_the_formula_are_counted_and_left_out():
    split = TrainTestSplit.of(parse("A | B"), bits(["00", "10", "00"]), np.array([[0, 0], [0, -1]], np.int8))
    assert (split.train.tolist(), split.test.tolist()) == ([[1, 0]], [[0, -1]])
    assert (split.broken_train, split.broken_test) == (2, 1)


def test_a_row_is_broken_if_no_way_to_fill_it_in_works():
    rows = np.array([[-1, 0], [-1, 1]], np.int8)
    assert TrainTestSplit.of(parse("(A | B) & (~A | B)"), rows, rows).test.tolist() == [[-1, 1]]


def test_a_split_needs_rows_on_both_sides():
    with pytest.raises(PsddError, match="Every held-out row breaks"):
        TrainTestSplit.of(parse("A | B"), bits(["10"]), bits(["00"]))
    with pytest.raises(PsddError, match="no held-out rows"):
        TrainTestSplit.of(parse("A | B"), bits(["10"]), bits(["00"])[:0])


@pytest.mark.parametrize(("ordering", "total"), [("KL", -150.0126), ("LK", -151.2500)])
def test_the_enrolment_likelihoods(ordering, total):
    rows = EXAMPLES["enrolment"].data()
    sampler = Sampler(Settings(tuple(ordering), marginalize=0, compress="none"), pseudocount=0)
    trial = sweeps.trial(TrainTestSplit.of(EXAMPLES["enrolment"].formula, rows, rows), sampler)
    assert 100 * trial.train == pytest.approx(total, abs=1e-4)


def test_an_unsmoothed_circuit_cannot_drop_the_rows_that_it_rules_out():
    split = TrainTestSplit.of(parse("A | B"), bits(["10", "11"]), bits(["10", "01"]))
    trial = sweeps.trial(split, Sampler(Settings(), pseudocount=0))
    assert (trial.train, trial.test) == (pytest.approx(math.log(0.5)), -math.inf)


def test_a_trial_can_be_made_again_from_its_settings():
    split = split_of("phi1")
    trials = sweeps.trials(split, [Sampler(Settings()).reseeded(seed) for seed in range(4)])
    assert len({trial.test for trial in trials}) == 4
    assert sweeps.trial(split, Sampler(trials[2].settings)) == trials[2]


def test_the_summary_shows_both_averages():
    split = TrainTestSplit.of(parse("A | B"), bits(["10"]), bits(["10", "11"]))
    summary = sweeps.summary([Trial(Settings(), 1, -1, -3), Trial(Settings(), 1, -2, -1)], split)
    assert (summary["Best"], summary["Worst"], summary["Average"]) == ((-2, -1), (-1, -3), (-1.5, -2))
    expected = math.log((math.exp(-6) + math.exp(-2)) / 2) / 2
    assert summary["Log of the mean likelihood"][1] == pytest.approx(expected)


def test_marginalizing_everything_leaves_independent_columns():
    rows = EXAMPLES["phi1"].data(300)[:, :5]
    split = TrainTestSplit.of(parse("true", tuple("ABCDE")), rows[:200], rows[200:])
    _, test, size = sweeps.against_p(sweeps.trials(split, sweeps.across_p(Sampler(Settings()), 2)))
    ones = (split.train.sum(0) + 1) / 202
    assert test.y[-1] == pytest.approx(np.log(np.where(split.test, ones, 1 - ones)).sum(1).mean())
    assert size.y[0] > size.y[-1] == 4


def test_without_the_formula_each_column_still_has_one_value():
    split = split_of("titanic")
    blind = without_formula(Sampler(Settings()))(Task(split.formula, split.train))
    assert (model_count(blind), blind.columns) == (4 * 2 * 2 * 2, split.formula.columns)
    assert split.formula.unconstrained.says_nothing
    assert not split.formula.says_nothing


def test_the_formula_is_worth_most_where_rows_are_few():
    split, sampler = split_of("phi8", 400), Sampler(Settings())
    learners = {"with": sampler, "without": without_formula(sampler), "tree": METHODS["clt"]}
    known, blind, tree = learning_curves(split, learners, repeats=2)
    assert (known.x[0], known.x[-1]) == (10, 400)
    assert (known.y > blind.y).all()
    assert known.y[0] - tree.y[0] > known.y[-1] - tree.y[-1]
    assert formula_alone(split) == pytest.approx(-math.log(1280))


def test_all_learners_of_a_curve_see_the_same_rows():
    first, second = learning_curves(split_of("phi1"), {"a": METHODS["clt"], "b": METHODS["clt"]}, repeats=3)
    assert np.array_equal(first.y, second.y)
    assert first.low[0] < first.high[0]


def test_a_circuit_is_listed_at_its_rank_even_among_ties():
    tests = [-1, -2 + 1e-12, -2, -2 - 1e-12, -3]
    others = [Trial(Settings(seed=seed), 5, -1, test) for seed, test in enumerate(tests, 1)]
    circuits, rank = sweeps.ranking(mine := Trial(Settings(), 7, -1, -2), others)
    assert (rank, circuits.index(mine) + 1, len(circuits)) == (2, 2, 6)
