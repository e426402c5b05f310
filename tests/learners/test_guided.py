from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pytest

from psdd_core import limits
from psdd_core.circuit.checks import check
from psdd_core.circuit.mixture import parts
from psdd_core.errors import PsddError
from psdd_core.learners import chow_liu
from psdd_core.learners.ensemble import learner as ensemble
from psdd_core.learners.ensemble import portfolio
from psdd_core.learners.ensemble.rounds import RoundRecipe, guided_round
from psdd_core.learners.growth.starts import compile_tree
from psdd_core.learners.guided import learner as guided
from psdd_core.learners.guided import ordering, recipes, regression, search, statistics
from psdd_core.learners.guided.blurring import blurred
from psdd_core.learners.guided.circuits import guided_run
from psdd_core.learners.guided.preparation import prepare
from psdd_core.learners.guided.recipes import Recipe, changes
from psdd_core.learners.task import Deadline, Task
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import TRUE, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.syntax.parser import parse
from psdd_core.parallel import workers
from psdd_core.rows import MISSING
from tests.sampling.oracle import random_formula, skewed_rows, worlds

AMPLE = 600
"""Seconds. Every task here runs out of patience first, so that no result depends on the machine."""


def prepared_for(task):
    return prepare(task, Deadline(task, AMPLE))


def guided_circuit(prepared, recipe, rng):
    return guided_run(prepared, recipe, rng).validated()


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
        recipe = Recipe(8, penalty=rng.choice([None, 1.0]))
        made = guided_round(
            prepared,
            RoundRecipe(rng.choice(changes(recipe, prepared))(recipe), rng.choice([1, 3])),
            np.random.default_rng(seed),
        )
        assert made.mixture.log_likelihoods(prepared.valid.rows) == pytest.approx(made.valid, abs=1e-4)
        for circuit in made.mixture.members:
            assert all(check(circuit, formula).values())
            probabilities = np.exp(circuit.log_likelihoods(every))
            assert ((probabilities > 0) == table).all()
            assert probabilities.sum() == pytest.approx(1, abs=1e-12)


def test_a_round_with_no_time_left_is_still_exact():
    formula, table = random_formula(Random(8))
    prepared = prepared_for(Task(formula, skewed_rows(Random(0), table, 300)))
    rng = np.random.default_rng(0)
    [circuit] = guided_round(prepared, RoundRecipe(Recipe(8), 4), rng, until=0).mixture.members
    assert all(check(circuit, formula).values())
    assert circuit.size < guided_circuit(prepared, Recipe(8), rng).circuit.size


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


@pytest.mark.parametrize("learn", [guided.learn, ensemble.learn])
def test_a_table_too_wide_to_pair_is_learned(learn, monkeypatch):
    """A third of the columns each depend on two others, which no tree can hold."""
    for module, name, value in [
        (limits, "PAIRED_VARIABLES", 30),
        (statistics, "KEPT_PAIRS", 20),
        (ordering, "GROUP", 20),
        (regression, "BLOCK", 8),
        (recipes, "LOGISTIC_VARIABLES", 20),
        (search, "PATIENCE", 8),
        (portfolio, "PATIENCE", 1),
    ]:
        monkeypatch.setattr(module, name, value)
    rng = np.random.default_rng(0)
    causes = rng.random((2, 2500, 20)) < 0.5
    effects = rng.random((2500, 20)) < np.array([0.02, 0.02, 0.98])[causes.sum(axis=0)]
    rows = np.hstack([*causes, effects]).astype(np.int8)[:, rng.permutation(60)]
    task = Task(free(60), rows[:1500], seconds=AMPLE)
    with workers(1):
        ours, tree = (
            model.log_likelihoods(rows[1500:]).mean() for model in (learn(task), chow_liu.learn(task))
        )
    assert ours > tree + 1


@pytest.mark.parametrize(
    "learn", [guided.learn, partial(ensemble.learn, members=1), partial(ensemble.learn, members=6)]
)
@pytest.mark.parametrize("width", [3, 31])
def test_it_is_never_worse_than_the_chow_liu_circuit(learn, width, monkeypatch):
    """The rows come from a bushy tree, which suits a chain least."""
    monkeypatch.setattr(search, "PATIENCE", 2)
    rows = (np.random.default_rng(0).random((4000, width)) < 0.2).astype(np.int8)
    for x in range(1, width):
        rows[:, x] ^= rows[:, (x - 1) // 3]
    task = Task(free(width), rows[:3000], rows[3000:], AMPLE)
    tree = compile_tree(chow_liu.learn(task))
    assert learn(task).log_likelihoods(task.valid).mean() > tree.log_likelihoods(task.valid).mean() - 1e-3


def one_hot(cells, sizes, known=True):
    """The formula and the rows of a table whose values are numbers from 0."""
    columns = tuple(Column.of(f"c{i}", list(map(str, range(n))), one_hot=True) for i, n in enumerate(sizes))
    names = tuple(name for column in columns for name in column.variables)
    rows = np.hstack([np.eye(n, dtype=np.int8)[values] for n, values in zip(sizes, cells.T, strict=True)])
    return Formula(conjunction(column.rule for column in columns), names, columns if known else ()), rows


@pytest.mark.parametrize("known", [True, False])
def test_a_guided_circuit_sees_one_hot_columns(known):
    """Sex and survival on the Titanic: 74% of the women lived, and 19% of the men."""
    cells = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]).repeat([81, 233, 468, 109], axis=0)
    formula, rows = one_hot(cells, [2, 2], known)
    prepared = prepared_for(Task(formula, rows))
    circuit = guided_circuit(prepared, Recipe.quick(prepared), np.random.default_rng(0)).circuit
    joint = np.exp(circuit.log_likelihoods(np.unique(rows, axis=0)[::-1])).reshape(2, 2)
    assert joint[:, 1] / joint.sum(axis=1) == pytest.approx([0.74, 0.19], abs=0.01)


def test_on_categories_it_is_never_worse_than_the_tree_over_whole_columns(monkeypatch):
    monkeypatch.setattr(search, "PATIENCE", 0)
    cells = np.random.default_rng(0).integers(6, size=(3000, 10))
    for x in range(1, 10):
        cells[:, x] = (cells[:, (x - 1) // 3] + (cells[:, x] == 0)) % 6
    formula, rows = one_hot(cells, [6] * 10)
    task = Task(formula, rows[:2000], rows[2000:], AMPLE)
    ours, tree = (
        model.log_likelihoods(task.valid).mean() for model in (guided.learn(task), chow_liu.learn(task))
    )
    assert ours > tree - 1e-9


@pytest.mark.parametrize("values", [2, 12])
def test_a_column_that_stands_twice_still_predicts_another(values):
    rng = np.random.default_rng(0)
    cause = rng.integers(values, size=2000)
    effect = (cause % 2) ^ (rng.random(2000) < 0.1)
    formula, rows = one_hot(np.column_stack([cause, cause, effect]), [values, values, 2])
    prepared = prepared_for(Task(formula, rows))
    best = -np.log(values) + 0.9 * np.log(0.9) + 0.1 * np.log(0.1)
    for seed in range(4):
        circuit = guided_circuit(prepared, Recipe(32, "columns"), np.random.default_rng(seed)).circuit
        assert circuit.log_likelihoods(rows).mean() > best - 0.1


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


def test_blurring_moves_numbers_to_nearby_bins_and_keeps_codes_shares_and_the_formula():
    rng = np.random.default_rng(0)
    code, size = rng.integers(5, size=400), rng.integers(5, size=400)
    cells = np.column_stack(
        [code, size, (size + rng.integers(-1, 2, 400)).clip(0, 4), np.array([0, 3, 1, 4, 2])[code]]
    )
    formula, rows = one_hot(cells, [5] * 4)
    columns = tuple(replace(column, kind="number") for column in formula.columns)
    rule = parse("c1_0 -> ~c2_2", formula.variables).expr
    formula = Formula(conjunction([formula.expr, rule]), formula.variables, columns)
    prepared = prepared_for(Task(formula, rows, rows[:10]))
    after, counts = blurred(prepared, 0.2, rng).train
    codes, sizes, _, other_codes = after.reshape(-1, 4, 5).argmax(axis=2).T
    assert (other_codes == np.array([0, 3, 1, 4, 2])[codes]).all()
    spread = np.average(abs(sizes - after[:, 10:15].argmax(axis=1)), weights=counts)
    assert 0.1 < spread - abs(cells[:, 1] - cells[:, 2]).mean() < 0.4
    assert counts.sum() == pytest.approx(400)
    assert counts @ after / 400 == pytest.approx(rows.mean(axis=0), abs=0.03)
    assert not (after[:, 5] & after[:, 12]).any()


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
    made = guided_circuit(
        prepared_for(Task(free(train.shape[1]), train)), Recipe(64), np.random.default_rng(0)
    )
    assert made.circuit.log_likelihoods(test).mean() > strudel
