from collections import Counter

import numpy as np
import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.columns.binding import typed_names
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.logic.truth import holds

MODELS = {
    "rain": 12,
    "worked": 12,
    "slides": 12,
    "enrolment": 9,
    "exactly": 56,
    "rankings": 24,
    "paths": 20,
    "titanic": 28,
    "australia": 18,
    "asia": 128,
    "phi1": 592,
    "phi2": 19_808,
    "phi3": 633_856,
    "phi4": 20_283_392,
    "phi5": 419_430_400,
    "phi6": 492081165615938659272401879040,
    "phi7": 2**100,
    "phi8": 1_280,
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_model_counts_are_the_known_ones(name):
    example = EXAMPLES[name]
    assert typed_names(example.formula) == example.variables
    assert count_models(example.formula) == MODELS[name]


@pytest.mark.parametrize("name", EXAMPLES)
def test_data_is_seeded_and_keeps_the_formula(name):
    example = EXAMPLES[name]
    rows = example.data(250, seed=1)
    assert (rows.shape, rows.dtype) == ((250, len(example.formula.variables)), np.int8)
    assert holds(example.formula.expr, example.formula.variables, rows).all()
    assert np.array_equal(rows, example.data(250, seed=1))
    assert not np.array_equal(rows, example.data(250, seed=2))


def test_enrolment_is_the_published_table():
    students = Counter("".join(map(str, row)) for row in EXAMPLES["enrolment"].data())
    assert students == {
        "0010": 6,
        "0011": 54,
        "0111": 10,
        "1000": 5,
        "1010": 1,
        "1100": 13,
        "1110": 8,
        "1111": 3,
    }


def test_the_titanic_has_the_published_totals():
    formula, rows = EXAMPLES["titanic"].formula, EXAMPLES["titanic"].data()
    totals = {"": 2_201, "Survived": 711, "class = crew": 885, "class = first": 325, "age = child": 109,
              "sex = female": 470, "sex = female & Survived": 344}  # fmt: skip
    for event, total in totals.items():
        assert (
            holds(parse_over(event, formula.variables, formula.columns), formula.variables, rows).sum()
            == total
        )


def test_a_tenth_of_the_segments_are_faulty():
    rows = EXAMPLES["phi8"].data(5_000)
    assert (rows[:, :7] != rows[:, 7:]).mean() == pytest.approx(0.1, abs=0.01)


def test_each_runner_wins_twice_as_often_as_the_next():
    wins = EXAMPLES["rankings"].data(20_000)[:, ::4].mean(axis=0)
    assert wins == pytest.approx(np.array([8, 4, 2, 1]) / 15, abs=0.015)
