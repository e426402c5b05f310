import numpy as np
import pytest

from psdd_core.errors import PsddError
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from tests.circuit.brute import worlds

FORMULA = parse("true", "ABCDE")


def split_rows(task):
    return [part.rows for part in task.split_cases()]


def test_the_split_is_seeded_and_loses_no_row():
    train, valid = split_rows(Task(FORMULA, worlds(5)))
    assert (len(train), len(valid)) == (29, 3)
    assert sorted([*train.tolist(), *valid.tolist()]) == worlds(5).tolist()
    assert np.array_equal(valid, split_rows(Task(FORMULA, worlds(5)))[1])
    assert not np.array_equal(valid, split_rows(Task(FORMULA, worlds(5), seed=1))[1])


def test_given_validation_rows_are_used():
    train, valid = split_rows(Task(FORMULA, worlds(5), worlds(5)[:3]))
    assert (len(train), len(valid)) == (32, 3)


def test_a_row_obeys_the_formula_only_if_one_completion_satisfies_every_constraint():
    formula = parse("(A | B) & (A | ~B)")
    rows = np.array([[0, -1], [1, -1], [-1, 0], [0, 0]], np.int8)
    task = Task(formula, rows, rows[:2]).obeying()
    assert (task.train.tolist(), task.valid.tolist()) == ([[1, -1], [-1, 0]], [[1, -1]])
    with pytest.raises(PsddError, match="Every training row"):
        Task(formula, rows[:1]).obeying()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"train": worlds(5)[:0]}, "no training rows"),
        ({"train": worlds(4)}, "training rows need one column"),
        ({"valid": worlds(4)}, "validation rows need one column"),
        ({"seconds": 0}, "time limit"),
        ({"seconds": float("nan")}, "time limit"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_task_names_its_cause(change, cause):
    with pytest.raises(PsddError, match=cause):
        Task(FORMULA, **{"train": worlds(5)} | change)
