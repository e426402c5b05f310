"""Suggested rules, against the tables' own rows."""

import math

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.tables.suggested_rules import suggest_rules, worth


def noise(seed, rows=600):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "colour": rng.choice(["red", "green", "blue", "dark grey"], rows, p=[0.5, 0.3, 0.18, 0.02]),
            "shape": rng.choice(["round", "square", "flat"], rows),
            "size": rng.choice(["small", "large"], rows),
            "age": rng.integers(1, 60, rows),
            **{
                name: (rng.random(rows) < p).astype(int)
                for name, p in {"A": 0.5, "B": 0.4, "C": 0.05}.items()
            },
        }
    )


def suggested(table, formula=None):
    return {rule.formula: rule.rows for rule in suggest_rules(psdd.read_data(table, formula))}


@pytest.mark.parametrize("seed", range(10))
def test_independent_columns_get_no_rule(seed):
    assert suggested(noise(seed, 40 * 2 ** (seed % 7))) == {}


@pytest.mark.parametrize("seed", range(3))
def test_planted_rules_are_found_with_their_rows(seed):
    table = noise(seed, 2000)
    table.loc[blue := table.colour == "blue", "shape"] = "flat"
    table.loc[both := (table["size"] == "small") & (table.colour == "red"), "A"] = 1
    table.loc[young := table.age < 18, "B"] = 0
    found = suggested(table)
    assert found.pop("colour = blue -> shape = flat") == blue.sum()
    assert found.pop("age < 18 -> ¬B", None) == young.sum() or found.pop("B -> age ≥ 18") == table.B.sum()
    assert list(found.values()) == [both.sum()]
    assert not len(psdd.read_data(table, "\n".join(suggested(table))).broken_rows)


def test_one_exception_or_the_formula_itself_keeps_a_rule_out():
    table = noise(0)
    table.loc[table.colour == "blue", "shape"] = "flat"
    assert suggested(table, "shape != flat -> colour != blue") == {}
    table.loc[0, ["colour", "shape"]] = "blue", None
    assert "colour = blue -> shape = flat" in suggested(table)
    table.loc[0, "shape"], table.loc[1, ["colour", "shape"]] = "round", ("blue", "square")
    assert suggested(table) == {}


def test_penguins_of_torgersen_are_adelie(shared):
    table = pd.read_csv(path := shared / "tables" / "penguins.train.csv")
    assert suggested(path)["island = Torgersen -> species = Adelie"] == (table.island == "Torgersen").sum()


def test_a_rule_is_worth_the_probability_that_it_frees():
    held_out = psdd.read_data([[0, 0], [1, 0], [1, 1], [1, None]])
    uniform = psdd.sample("true", variables=2, marginalize=1)
    assert worth(uniform, psdd.parse("X1 -> X2").expr, held_out.cases) == (1, pytest.approx(math.log(4 / 3)))
