"""The formula is judged on a row's own cells, also where they hold values that the training rows lacked."""

import itertools
import operator
import random

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.files.models import model_files, read_model
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.columns.binder import Binder
from psdd_core.logic.columns.binding import bind_formula
from psdd_core.tables.filling import fill_table
from tests.command_line import saved

pytestmark = pytest.mark.usefixtures("cli")

COUNTS = {"pseudocount": 0, "marginalize": 0, "compress": "none"}
DRIVERS = {"age": [10, 20, 30, 40] * 5, "drives": ["no", "yes", "yes", "yes"] * 5}


def reopened(rows, formula, **settings):
    return read_model(model_files(psdd.sample(formula, train=rows, **settings)))


def filled(model, rows):
    return fill_table(model, psdd.read_data(rows, like=model))


def test_a_child_of_an_unseen_age_does_not_drive():
    model = reopened(DRIVERS, "age < 18 -> ~drives", **COUNTS)
    result = filled(model, saved(b"age,drives\n11,\n17.5,\n18,\n99,\n11,yes\n", "new.csv"))
    assert result.table.content == b"age,drives\n11,no\n17.5,no\n18,yes\n99,yes\n11,yes\n"
    assert result.impossible.tolist() == [False] * 4 + [True] and result.exact
    rows = {"age": [11, 11, 19], "drives": ["yes", "no", "yes"]}
    assert psdd.read_data(rows, like=model).breaches() == ["age < 18 → ¬drives is broken by 1 row: 1."]
    assert psdd.read_data(rows, like=model).missing_cells == 0
    assert psdd.predict(model, rows, "drives").predicted == ["no", "no", "yes"]
    scores = psdd.score_rows(model, rows)
    assert scores.log_likelihoods == pytest.approx([-np.inf, np.log(0.25), np.log(0.25)])
    assert scores.frame.breaks[0] == "age < 18 → ¬drives" and scores.frame.its_probability[0] == 0


def test_a_rule_holds_even_if_no_training_row_met_its_condition():
    adults = {"age": [20, 30, 40] * 5, "drives": ["yes"] * 14 + ["no"]}
    model = reopened(adults, "age < 18 -> ~drives")
    result = filled(model, {"age": [11, 25], "drives": [None, None]})
    assert result.table.frame().drives.tolist() == ["no", "yes"]
    assert [cell.probability for cell in result.cells([0])] == [1]
    assert psdd.predict(model, {"age": [11]}, "drives").probabilities.tolist() == [[1, 0]]


def test_filled_rows_obey_a_comparison_of_unseen_numbers():
    rng = np.random.default_rng(0)
    start = rng.integers(0, 20, 200) * 2
    model = reopened({"start": start, "end": start + rng.integers(1, 5, 200) * 2}, "start < end")
    new = pd.DataFrame(rng.integers(-3, 52, (300, 2)), columns=["start", "end"]).astype(float)
    new.loc[::2, "start"] = new.loc[1::2, "end"] = np.nan
    result = filled(model, new)
    frame = result.table.frame()
    assert (frame.start < frame.end).tolist() == (~result.impossible).tolist()
    assert frame[result.impossible].isna().any(axis=1).all() and "Left" in result.notes[0]
    assert not result.impossible[(new.end.between(3, 46) | new.start.between(0, 40))].any()


@pytest.mark.parametrize(
    ("formula", "known", "obeying", "breaking"),
    [
        ("x >= 0 & x <= 10", [0, 1, 2], [7, 0.5], [40, -3]),
        ("x in {A, B}", ["A", "B"], ["a"], ["C"]),
        ("x != A", ["A", "B", "D"], ["C"], []),
        ("x_A | x_B", ["A", "B", "D"], ["B"], ["C"]),
        ("x: 1..3", [1, 2], [3], [9, 2.5, "none"]),
        ("x: yes, no", ["yes", "no"], ["Y"], ["maybe"]),
        ("x < 80", [20, 30, 40], ["<5", ">30"], ["90+", ">80"]),
        ("x < 80", list(range(20, 60)), ["<5", ">30"], ["90+", ">80"]),
    ],
)
def test_a_new_value_that_the_formula_rules_out_breaks_it(formula, known, obeying, breaking):
    model = reopened({"x": known * 4, "y": [0, 1] * 2 * len(known)}, formula)
    rows = {"x": [*obeying, *breaking], "y": [1] * len(obeying + breaking)}
    expected = [False] * len(obeying) + [True] * len(breaking)
    scores = psdd.score_rows(model, rows)
    assert scores.broken.tolist() == np.isinf(scores.log_likelihoods).tolist() == expected
    assert psdd.score(model, rows).broken_rows == len(breaking)


def test_a_new_number_is_no_likelier_than_the_known_one_beside_it():
    model = reopened({"kids": [0, 0, 0, 1, 1, 2]}, None, **COUNTS)
    assert np.exp(psdd.score_rows(model, {"kids": [2, 7]}).log_likelihoods) == pytest.approx([1 / 6, 1 / 6])


def test_a_declared_domain_does_not_grow():
    data = psdd.read_data({"grade": [1, 2, 9, 3], "passed": [1, 1, 0, 1]}, "grade: 1..3")
    assert data.columns[0].values == ("1", "2", "3")
    assert data.breaches() == ["grade in {1, 2, 3} is broken by 1 row: 3."]
    assert data.obeying.total == 3
    assert psdd.query(psdd.sample(train=data, **COUNTS)).probability("passed") == pytest.approx(1)


@pytest.mark.parametrize(
    ("formula", "models"),
    [
        ("a: yes, no\nb, c: yes, no, maybe\ndifferent(a, b, c)", 4),
        ("a: yes, no\nb: yes, no, maybe\na != b", 4),
        ("a: yes, no\nb: yes, no, maybe\nb = a", 2),
        ("a: 1..3\nb: 2.0, 3.0, 4.0\na = b", 2),
    ],
)
def test_columns_with_unlike_domains_are_compared_by_value(formula, models):
    assert count_models(psdd.parse(formula)) == models


@pytest.mark.parametrize(
    "values", [["AA", "Aa", "aa"], ["1.1", "1.10", "1.2"], [f"123456789012345678{last}" for last in "123"]]
)
def test_values_that_look_alike_stay_apart(values):
    data = psdd.read_data({"a": values, "b": values}, "a = b", kinds=dict.fromkeys("ab", "category"))
    assert count_models(data.formula) == 3


@pytest.mark.parametrize(("declared", "values"), [("1..3", [1, 2, 3]), ("x, y, z", ["x", "y", "z"])])
def test_a_declared_variable_is_compared_with_a_column_on_either_side(declared, values):
    for comparison in "a = b", "b = a":
        data = psdd.read_data({"a": values, "b": values}, f"a: {declared}\n{comparison}")
        assert count_models(data.formula) == 3
    with pytest.raises(PsddError, match="a has no value b"):
        bind_formula(psdd.parse(f"a: {declared}\na = b"))


def test_a_number_is_never_taken_for_its_whole_bin():
    data = psdd.read_data({"age": range(60), "tall": [0, 1] * 30}, cuts={"age": [20, 21, 30, 40]})
    model = psdd.sample(train=data)
    for given in "age != 30", "~(age = 34)", "age in {25, 34}", "age not in {34}", "age = 34 | tall":
        with pytest.raises(PsddError, match="from the rest of its bin"):
            psdd.query(model, given)
    with pytest.raises(PsddError, match="Ask about 30 ≤ age < 40"):
        Binder(model.columns, exact=True).bind(psdd.parse("age = 34").expr)
    assert psdd.query(model, "age = 34 & tall").probability("30 <= age < 40") == 1
    assert psdd.query(model, "age != 20").impossible_values() == {"age": ["[20, 21)"]}


KNOWN = {"a": ["red", "blue"], "b": ["red", "blue", "green"], "x": [1, 4, 7], "y": [2, 4, 6, 8], "t": [0, 1]}
NEW = {"a": ["green", "pink"], "b": ["pink"], "x": [0, 2, 2.5, 5, 9], "y": [1, 2.5, 3, 5, 20], "t": []}
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


def random_rule(rng, depth):
    """A rule as text, and as a function of a row."""
    if depth:
        (left, f), (right, g) = random_rule(rng, depth - 1), random_rule(rng, rng.randrange(depth))
        sign, join = rng.choice([("|", operator.or_), ("->", operator.le), ("^", operator.ne)])
        return f"({left} {sign} {right})", lambda row: join(f(row), g(row))
    name, number = rng.choice("xy"), rng.choice([2, 3, 4, 5])
    sign, test = rng.choice([*RELATIONS.items()])
    return rng.choice(
        [
            (f"{name} {sign} {number}", lambda row: test(row[name], number)),
            (f"x {sign} y", lambda row: test(row["x"], row["y"])),
            (f"{number} <= x < y", lambda row: number <= row["x"] < row["y"]),
            ("a = b", lambda row: row["a"] == row["b"]),
            ("different(b, a)", lambda row: row["a"] != row["b"]),
            ("a != red", lambda row: row["a"] != "red"),
            ("b in {red, green}", lambda row: row["b"] in ("red", "green")),
            ("y not in {4, 5}", lambda row: row["y"] not in (4, 5)),
            ("t", lambda row: row["t"] == 1),
        ]
    )


def completions(row, names):
    return (
        row | dict(zip(names, values, strict=True)) for values in itertools.product(*map(KNOWN.get, names))
    )


@pytest.mark.parametrize("seed", range(20))
def test_rows_with_new_values_against_enumeration(seed):
    rng, worlds = random.Random(seed), [*completions({}, [*KNOWN])]
    texts, tests = zip(*(random_rule(rng, rng.randint(1, 2)) for _ in range(2)), strict=True)

    def obeys(row):
        return all(test(row) for test in tests)

    data = psdd.read_data(pd.DataFrame(worlds * 2), "\n".join(texts))
    assert count_models(data.formula) == sum(map(obeys, worlds))
    model = reopened(data, None, seed=seed)
    rows = [{name: rng.choice([*KNOWN[name], *NEW[name], None]) for name in KNOWN} for _ in range(30)]
    new = psdd.read_data(pd.DataFrame(rows, dtype=object), like=data)
    result = filled(model, pd.DataFrame(rows, dtype=object))
    predicted = psdd.predict(model, pd.DataFrame(rows, dtype=object), "b")
    for at, (row, after) in enumerate(zip(rows, result.table.frame().to_dict("records"), strict=True)):
        gaps, unseen = [n for n in row if row[n] is None], [n for n in row if row[n] in NEW[n]]
        ways = [*filter(obeys, completions(row, gaps))]
        assert (at in new.broken_rows) == (not ways), (texts, row)
        # The model has a probability only for combinations that its own values can be part of.
        can_fill = any(any(map(obeys, completions(way, unseen))) for way in ways)
        assert result.impossible[at] == (not can_fill), (texts, row)
        assert after in ways or not can_fill, (texts, row)
        for value, probability in zip(predicted.values, predicted.probabilities[at], strict=True):
            others = [name for name in gaps if name != "b"]
            assert not probability > 0 or any(map(obeys, completions(row | {"b": value}, others))), (
                texts,
                row,
            )


def test_a_row_that_stands_for_no_case_is_not_reported_as_broken():
    table = {"smoker": [1, 1, 0, 0], "cough": [1, 0, 1, 0], "count": [90, 0, 20, 880]}
    assert psdd.read_data(table, "smoker -> cough").breaches() == []
    assert psdd.read_data(table, "cough -> smoker").breaches() == [
        "cough → smoker is broken by 1 row, with a count of 20: 3."
    ]
