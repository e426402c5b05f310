"""On categories, a baseline is a distribution over the columns' values."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import chi2, chi2_contingency, entropy

from psdd_core.circuit.checks import check
from psdd_core.experiments import forbidden
from psdd_core.learners import learnspn
from psdd_core.learners.chow_liu import column_information, pair_counts
from psdd_core.learners.coding import ColumnCoding
from psdd_core.learners.growth.starts import compile_tree
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import TRUE, Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.rows import Cases

BASELINES = ["clt", "cnet", "learnspn"]
SIZES = (3, 2, 4, 1, 2)


def formula_for(sizes, seed=0):
    """The last column is one-hot even with two values, and the columns' variables are shuffled."""
    columns = tuple(
        Column.of(f"c{i}", list(map(str, range(size))), one_hot=i == len(sizes) - 1)
        for i, size in enumerate(sizes)
    )
    names = np.random.default_rng(seed).permutation([name for c in columns for name in c.variables])
    return Formula(TRUE, tuple(names.tolist()), columns).unconstrained


def encoded(formula, cells):
    bits = {
        name: np.where(own < 0, -1, own == place)
        for column, own in zip(formula.columns, np.transpose(cells), strict=True)
        for place, (name, truth) in enumerate(column.literals)
        if truth
    }
    return np.column_stack([bits[name] for name in formula.variables]).astype(np.int8)


def every_row(formula):
    return encoded(formula, list(product(*(range(len(column.values)) for column in formula.columns))))


def clustered(count, sizes, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    cluster = rng.integers(6, size=count)
    shares = (rng.dirichlet([0.3] * size, 6)[cluster] for size in sizes)
    cells = np.column_stack([rng.multinomial(1, own).argmax(1) for own in shares])
    return np.where(rng.random(cells.shape) < missing, -1, cells)


@cache
def learned(method):
    formula = formula_for(SIZES)
    return formula, METHODS[method](Task(formula, encoded(formula, clustered(6000, SIZES, missing=0.05))))


@pytest.mark.parametrize("method", BASELINES)
@pytest.mark.parametrize(
    ("sizes", "count", "missing"),
    [
        ((3,), 9, 0),
        ((1,), 4, 0),
        ((1, 1, 1), 4, 0.5),
        ((5, 3, 4), 1, 0),
        ((3, 3, 3), 8, 1),
        ((100, 2, 130), 60, 0.1),
    ],
)
def test_the_values_probabilities_are_positive_and_sum_to_one(method, sizes, count, missing):
    formula = formula_for(sizes)
    model = METHODS[method](Task(formula, encoded(formula, clustered(count, sizes, missing=missing))))
    probabilities = np.exp(model.log_likelihoods(every_row(formula)))
    assert probabilities.min() > 0
    assert probabilities.sum() == pytest.approx(1)
    assert model.log_likelihoods(every_row(formula)[:0]).shape == (0,)


@pytest.mark.parametrize("method", BASELINES)
def test_any_row_gets_the_sum_over_the_values_that_agree_with_it(method):
    formula, model = learned(method)
    complete = every_row(formula)
    partial = np.random.default_rng(0).choice(
        np.int8([-1, 0, 1]), (3000, complete.shape[1]), p=[0.6, 0.25, 0.15]
    )
    agrees = ((partial[:, None] == complete) | (partial[:, None] == -1)).all(2)
    probabilities = np.exp(model.log_likelihoods(complete))
    assert probabilities.sum() == pytest.approx(1)
    assert np.exp(model.log_likelihoods(partial)) == pytest.approx(agrees @ probabilities)
    assert (model.log_likelihoods(partial)[~agrees.any(1)] == -np.inf).all()


@pytest.mark.parametrize("method", BASELINES)
def test_drawn_rows_follow_the_distribution(method):
    formula, model = learned(method)
    drawn, complete = model.draw(40_000, np.random.default_rng(0)), every_row(formula)
    counts = (drawn[:, None] == complete).all(2).sum(0)
    assert counts.sum() == len(drawn)
    assert counts / len(drawn) == pytest.approx(np.exp(model.log_likelihoods(complete)), abs=0.008)


@pytest.mark.parametrize("method", ["cnet", "learnspn"])
def test_it_finds_what_no_tree_can(method):
    cells, formula = np.random.default_rng(0).integers(3, size=(3000, 3)), formula_for((3, 3, 3))
    cells[:, 2] = np.maximum(cells[:, 0], cells[:, 1])
    rows = encoded(formula, cells)
    ours, tree = (METHODS[name](Task(formula, rows)).log_likelihoods(rows).mean() for name in (method, "clt"))
    assert tree + 0.1 < ours == pytest.approx(-np.log(9), abs=0.1)


def test_a_tree_over_two_columns_is_the_smoothed_counts():
    cells, formula = clustered(50, (3, 4)), formula_for((3, 4))
    tree = METHODS["clt"](Task(formula, encoded(formula, cells)))
    counts = np.bincount(cells @ [4, 1], minlength=12).reshape(3, 4)
    root = 0 if tree.coding.sizes[tree.parent.argmin()] == 3 else 1
    prior, lines = counts.sum(1 - root, keepdims=True) + 1, counts + 1
    expected = prior / prior.sum() * lines / lines.sum(1 - root, keepdims=True)
    assert np.exp(tree.log_likelihoods(every_row(formula))) == pytest.approx(expected.ravel())
    assert tree.size == 11


def test_the_tree_has_the_most_information_between_columns():
    sizes = (3, 2, 5, 4, 2, 6)
    cells, formula = clustered(300, sizes, missing=0.1), formula_for(sizes)
    rows, expected = encoded(formula, cells), np.zeros((6, 6))
    tree = METHODS["clt"](Task(formula, rows))
    order = list(dict.fromkeys(int(name[1]) for name in formula.variables))
    for (i, a), (j, b) in combinations(enumerate(order), 2):
        joint = np.ones((sizes[a], sizes[b]))
        np.add.at(joint, tuple(cells[(cells[:, [a, b]] >= 0).all(1)][:, [a, b]].T), 1)
        expected[i, j] = expected[j, i] = (
            entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())
        )
    assert column_information(pair_counts(rows), tree.coding, 1) == pytest.approx(expected)
    kept = expected[np.arange(6), tree.parent][tree.parent >= 0]
    assert kept.sum() == pytest.approx(-minimum_spanning_tree(-expected).sum())


def test_the_g_test_has_the_columns_degrees_of_freedom():
    formula = formula_for((3, 4))
    cells = np.random.default_rng(0).integers((3, 4), size=(200, 2))
    counts = np.bincount(cells @ [4, 1]).reshape(3, 4)
    edge = chi2.isf(chi2_contingency(counts, lambda_="log-likelihood").pvalue, 1)
    coding, rows = ColumnCoding.of(formula.variables, formula.columns), encoded(formula, cells)
    assert (learnspn._independent_groups(Cases(rows), coding, edge * 0.99) == 0).all()
    assert (learnspn._independent_groups(Cases(rows), coding, edge * 1.01) == -1).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_compiled_tree_equals_the_tree_and_has_the_columns_rules(seed):
    sizes = np.random.default_rng(seed).integers(1, 6, 1 + seed % 5).tolist()
    formula = formula_for(sizes, seed)
    tree = METHODS["clt"](Task(formula, encoded(formula, clustered(80, sizes, seed, missing=0.1))))
    circuit, rows = compile_tree(tree), every_row(formula)
    assert all(check(circuit, formula).values())
    assert circuit.log_likelihoods(rows) == pytest.approx(tree.log_likelihoods(rows), abs=1e-12)


@pytest.mark.parametrize("method", BASELINES)
def test_only_the_stated_formula_forbids_anything(method, monkeypatch):
    formula, model = learned(method)
    monkeypatch.setattr(forbidden, "MOST_PATHS", 4)
    assert forbidden.forbidden_probability(model, formula) == (0, 0)
    stated, rows = Expr("or", (literal("c0_1"), literal("c2_0"))), every_row(formula)
    broken = rows[~rows[:, [formula.variables.index(name) for name in stated.names()]].any(1)]
    ruled = Formula(conjunction([stated, *formula.constraints]), formula.variables, formula.columns)
    expected = np.exp(model.log_likelihoods(broken)).sum()
    assert forbidden.forbidden_probability(model, ruled) == (pytest.approx(expected), 0)
