"""On Grow, a column with several values is one variable, and a node keeps its name."""

import itertools
import re

import numpy as np
import pytest

from psdd_core.circuit.checks import check
from psdd_core.circuit.fitting import fit
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.learners import chow_liu
from psdd_core.learners.coding import ColumnCoding
from psdd_core.learners.growth.data import GrowthRows
from psdd_core.learners.task import Task
from psdd_core.logic.columns.binding import bind_formula
from psdd_core.logic.syntax.parser import parse
from psdd_core.logic.truth import holds
from psdd_core.walkthroughs.grow.story import Look, watch

DECLARATIONS = "sky: fog, rain, sun; coat: none, light, heavy; day: 1..4; mood: bad, good"
both = pytest.mark.parametrize("method", ["strudel", "learnpsdd"])


def weather(constraint="true"):
    """The coat mostly follows the sky, and the mood weakly follows the coat. Also gives every world."""
    formula = bind_formula(parse(f"{DECLARATIONS}; {constraint}"))
    coding, rng = ColumnCoding.of(formula.variables, formula.columns), np.random.default_rng(0)
    sky = rng.integers(3, size=3_000)
    coat = np.where(rng.random(len(sky)) < 0.5, sky, rng.integers(3, size=len(sky)))
    mood = rng.random(len(sky)) < 0.3 + 0.2 * coat
    rows = coding.rows(np.column_stack([sky, coat, rng.integers(4, size=len(sky)), mood]))
    every = coding.rows(np.array(list(itertools.product(*map(range, coding.sizes)))))
    return Task(formula, rows, valid=rows[:300]), every


@both
def test_the_information_is_between_whole_columns(method):
    task, _ = weather()
    first = watch(method, task, task.train, steps=1).walkthrough.frames[0]
    assert first.text.endswith("The strongest pair is sky and coat.")
    pairs = dict(first.card.blocks[0].rows)
    joint = (task.train[:, :3].T.astype(int) @ task.train[:, 3:6] + 1) / (len(task.train) + 9)
    expected = (joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0)))).sum()
    assert float(pairs["sky, coat"]) == pytest.approx(expected, abs=0.0006)


def test_strudel_starts_from_the_chow_liu_tree_over_the_columns():
    task, every = weather()
    parent, circuit = GrowthRows(task).chow_liu_circuit()
    tree = chow_liu.learn(task)
    assert np.array_equal(parent, tree.parent)
    assert fit(circuit, task.train).log_likelihoods(every) == pytest.approx(
        tree.log_likelihoods(every), abs=0.02
    )


@both
@pytest.mark.parametrize("constraint", ["sky = rain -> coat != none", "day = 2 | mood = good; sky != fog"])
def test_the_circuit_keeps_the_formula_and_gives_each_column_a_subtree(method, constraint):
    task, every = weather(constraint)
    circuit, formula = watch(method, task, task.train, steps=5).circuit, task.formula
    checks = check(circuit, formula)
    assert checks["deterministic"] and checks["equivalent"]
    allowed = holds(formula.expr, formula.variables, every)
    assert np.array_equal(np.isfinite(circuit.log_likelihoods(every)), allowed)
    for column in formula.columns:
        assert sum(1 << formula.variables.index(name) for name in column.variables) in circuit.vtree.masks


@both
def test_looking_at_another_part_of_the_circuit_renames_no_node(method):
    task = Task(EXAMPLES["phi3"].formula, EXAMPLES["phi3"].data())

    def named(look):
        frames = watch(method, task, task.train, steps=2, look=look).walkthrough.frames
        return [re.findall(r"N\d+", frame.text) for frame in frames]

    before = named(None)
    assert any(before)
    assert named(Look("step0-", 4, 60, 0)) == named(Look("first-", 3, 70, 0)) == before
