from random import Random

import numpy as np
import pytest

from psdd_core import limits
from psdd_core.circuit.checks import check
from psdd_core.circuit.mixture import parts
from psdd_core.errors import PsddError
from psdd_core.learners.ensemble import learner as ensemble
from psdd_core.learners.guided import learner as guided
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.recipes import CIRCUIT_CHANGES, Recipe
from psdd_core.learners.guided.rounds import guided_round, sample_chain
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.logic.parser import parse
from psdd_core.rows import MISSING
from tests.sampling.oracle import random_formula, skewed_rows, truth, worlds

AMPLE = 600
"""Seconds. Every task here runs out of patience first, so that no result depends on the machine."""


def prepared_for(task):
    return prepare(task, Deadline(task, AMPLE))


def free(count):
    return Formula(TRUE, tuple(f"X{i + 1}" for i in range(count)))


def noisy_copies(count, rng):
    """A Markov chain over 8 shuffled columns, and the log-likelihood of its rows."""
    flips = rng.random((count, 8)) < [0.5] + [0.1] * 7
    best = np.log(0.5) + np.log(np.where(flips[:, 1:], 0.1, 0.9)).sum(axis=1).mean()
    return (flips.cumsum(axis=1) % 2).astype(np.int8)[:, [5, 0, 7, 2, 4, 1, 6, 3]], best


def test_any_recipe_gives_a_psdd_of_exactly_the_formula_that_scores_as_the_engine_does(backend):
    rng = Random(1)
    for seed in range(40):
        formula, table = random_formula(rng)
        every = worlds(len(formula.variables))
        rows = np.vstack([skewed_rows(rng, table, rng.choice([1, 5, 200])), every[~table][:3]])
        prepared = prepared_for(Task(formula, rows, skewed_rows(rng, table, 20)))
        made = guided_round(prepared, rng.choice(CIRCUIT_CHANGES)(Recipe(8, rng.choice([1, 3]))), (seed, 0))
        assert made.mixture.log_likelihoods(prepared.valid.rows) == pytest.approx(made.valid, abs=1e-4)
        for circuit in made.mixture.members:
            assert all(check(circuit, formula).values())
            probabilities = np.exp(circuit.log_likelihoods(every))
            assert ((probabilities > 0) == table).all()
            assert probabilities.sum() == pytest.approx(1, abs=1e-12)


def test_a_round_with_no_time_left_is_still_exact():
    formula, table = random_formula(Random(8))
    prepared = prepared_for(Task(formula, skewed_rows(Random(0), table, 300)))
    [circuit] = guided_round(prepared, Recipe(8, 4), (0, 0), until=0).mixture.members
    assert all(check(circuit, formula).values())
    assert circuit.size < guided_round(prepared, Recipe(8, 1), (0, 0)).mixture.size


@pytest.mark.parametrize("learn", [guided.learn, ensemble.learn])
def test_a_wide_table_with_no_time_still_gets_its_dependencies(learn):
    rng = np.random.default_rng(0)
    formula, blocks = (
        parse("X2 -> X1 | X3", free(400).variables),
        [noisy_copies(1500, rng) for _ in range(50)],
    )
    rows = np.hstack([block for block, _ in blocks])
    rows = rows[rows[:, 1] <= rows[:, 0] | rows[:, 2]]
    model = learn(Task(formula, rows[:1000], seconds=1e-6))
    assert all(all(check(circuit, formula).values()) for circuit, _ in parts(model))
    assert model.log_likelihoods(rows[1000:]).mean() > 1.05 * sum(best for _, best in blocks)


def test_a_table_too_wide_to_pair_gets_the_smallest_circuit(monkeypatch):
    monkeypatch.setattr(limits, "PAIRED_VARIABLES", 10)
    formula = parse("X1 -> X2", free(50).variables)
    assert all(check(guided.learn(Task(formula, np.ones((3, 50), np.int8))), formula).values())


@pytest.mark.parametrize("missing", [0, 0.3])
def test_it_recovers_a_known_distribution(missing):
    rng = np.random.default_rng(0)
    (train, _), (test, best) = noisy_copies(3000, rng), noisy_copies(3000, rng)
    train[rng.random(train.shape) < missing] = MISSING
    circuit = guided.learn(Task(free(8), train, seconds=AMPLE))
    assert circuit.log_likelihoods(test).mean() == pytest.approx(best, abs=0.03)


def test_the_seed_decides_the_circuit():
    train, _ = noisy_copies(200, np.random.default_rng(1))
    tasks = [Task(free(8), train, seconds=AMPLE, seed=seed) for seed in (1, 1, 2)]
    a, b, c = (guided.learn(task).log_likelihoods(worlds(8)) for task in tasks)
    assert (a == b).all()
    assert (a != c).any()


@pytest.mark.parametrize("count", [1, 10])
def test_few_rows_leave_it_close_to_what_the_formula_alone_says(count):
    formula = parse("\n".join(f"atmost(1, X{i + 1}..X{i + 3})" for i in range(0, 30, 3)))
    rows = np.eye(4, 3, dtype=np.int8)[np.random.default_rng(0).integers(4, size=(500, 10))].reshape(500, 30)
    circuit = guided.learn(Task(formula, rows[:count], seconds=AMPLE))
    assert circuit.log_likelihoods(rows[count:]).mean() > -1.05 * 10 * np.log(4)


def test_missing_cells_are_drawn_from_their_conditional_distribution():
    formula, rng = parse("(A | B) & (C -> D)"), np.random.default_rng(0)
    table = truth(formula.expr, formula.variables, worlds(4))
    chain = sample_chain(prepared_for(Task(formula, skewed_rows(Random(2), table, 500))), Recipe(4, 1), rng)
    shares = chain.allowed * rng.uniform(0.2, 1, chain.allowed.shape)
    shares /= shares.sum(axis=1, keepdims=True)
    rows = np.array([[MISSING, MISSING, MISSING, 1]] * 20_000 + [[0, 0, MISSING, 1]], np.int8)
    drawn = chain.complete(shares, rows, rng)
    expected = np.exp(chain.weighted(shares).log_likelihoods(worlds(4))) * worlds(4)[:, 3]
    assert np.bincount(drawn @ [8, 4, 2, 1], minlength=16) / 20_000 == pytest.approx(
        expected / expected.sum(), abs=0.01
    )
    assert len(drawn) == 20_000


def test_rows_that_all_break_the_formula_are_refused():
    with pytest.raises(PsddError, match="breaks the formula"):
        guided.learn(Task(parse("A & B"), np.zeros((5, 2), np.int8)))


@pytest.mark.parametrize(
    ("name", "strudel"), [("nltcs", -6.06), ("plants", -13.72), ("jester", -55.30), ("dna", -87.10)]
)
def test_one_circuit_beats_published_strudel(shared, name, strudel):
    train, test = (
        np.loadtxt(shared / f"data/{name}.{part}.data", np.int8, delimiter=",") for part in ("train", "test")
    )
    made = guided_round(prepared_for(Task(free(train.shape[1]), train)), Recipe(64, 1), (0, 0))
    assert made.mixture.log_likelihoods(test).mean() > strudel
