from itertools import product

import numpy as np
import pytest

from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula

pytestmark = pytest.mark.parametrize("method", ["clt", "cnet", "learnspn"])


def task_for(rows, **options):
    return Task(Formula(TRUE, tuple(f"X{i}" for i in range(rows.shape[1]))), rows.astype(np.int8), **options)


def worlds(width, values=(0, 1)):
    return np.array(list(product(values, repeat=width)), np.int8)


def clustered(rows, width, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    centres = rng.beta(0.3, 0.3, (5, width))
    cells = rng.random((rows, width)) < centres[rng.integers(5, size=rows)]
    return np.where(rng.random(cells.shape) < missing, -1, cells).astype(np.int8)


TABLES = {
    "one row": clustered(1, 3),
    "ten rows": clustered(10, 6),
    "one column": clustered(40, 1),
    "constant columns": np.column_stack([np.zeros(60), np.ones(60), clustered(60, 3)]),
    "all constant": np.ones((30, 4)),
    "missing cells": clustered(1200, 6, missing=0.2),
    "a column of missing cells": np.column_stack([np.full(80, -1), clustered(80, 4)]),
    "nothing but missing cells": np.full((12, 3), -1),
    "many rows": clustered(2000, 8),
}


@pytest.mark.parametrize("table", TABLES)
def test_probabilities_are_positive_and_sum_to_one(method, table):
    model = METHODS[method](task_for(TABLES[table]))
    probabilities = np.exp(model.log_likelihoods(worlds(len(model.variables))))
    assert probabilities.min() > 0
    assert probabilities.sum() == pytest.approx(1)
    assert model.log_likelihoods(worlds(len(model.variables))[:0]).shape == (0,)


def test_missing_cells_are_summed_out(method):
    model = METHODS[method](task_for(clustered(3000, 5)))
    complete, partial = worlds(5), worlds(5, (-1, 0, 1))
    agrees = ((partial[:, None] == complete) | (partial[:, None] == -1)).all(2)
    expected = agrees @ np.exp(model.log_likelihoods(complete))
    assert np.exp(model.log_likelihoods(partial)) == pytest.approx(expected)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_it_beats_independent_columns_on_held_out_rows(method, missing):
    train, test = clustered(3000, 10, missing=missing)[:2000], clustered(3000, 10)[2000:]
    ones = ((train == 1).sum(0) + 1) / ((train >= 0).sum(0) + 2)
    independent = np.log(np.where(test, ones, 1 - ones)).sum(1).mean()
    assert METHODS[method](task_for(train)).log_likelihoods(test).mean() > independent + 0.5


def test_the_seed_determines_the_model(method):
    rows = clustered(300, 6, missing=0.1)
    first, second = (METHODS[method](task_for(rows, seed=3)).log_likelihoods(rows) for _ in range(2))
    assert np.array_equal(first, second)


def test_with_no_time_the_model_is_still_a_distribution(method):
    model = METHODS[method](task_for(clustered(2000, 8), seconds=1e-9))
    assert model.size <= 15
    assert np.exp(model.log_likelihoods(worlds(8))).sum() == pytest.approx(1)


def test_drawn_rows_follow_the_distribution(method):
    model = METHODS[method](task_for(clustered(3000, 6)))
    drawn = model.draw(100_000, np.random.default_rng(0))
    shares = np.bincount(drawn @ 2 ** np.arange(6)[::-1], minlength=64) / len(drawn)
    assert shares == pytest.approx(np.exp(model.log_likelihoods(worlds(6))), abs=0.006)
