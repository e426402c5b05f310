"""Cells that stand for several numbers, and declarations that bins do not show, also after saving."""

import numpy as np
import pytest

import psdd_core as psdd

AGES = [age for age in range(20, 100, 2) for _ in range(2)]


def reopened(data, folder):
    return psdd.load(psdd.save(psdd.sample(train=data, pseudocount=0.01), folder / "model")[0])


@pytest.mark.parametrize("ages", [AGES, [10, 40, 90, 99] * 3], ids=["bins", "exact"])
@pytest.mark.parametrize(
    ("rule", "cell", "breaks"),
    [
        ("age > 95", "90+", False),
        ("age > 95", "over 50", False),
        ("age > 95", "<90", True),
        ("age < 80", "90+", True),
        ("age < 80", "70+", False),
        ("age < 30", "under 60", False),
        ("age >= 40", "<40", True),
        ("age >= 40", "<=40", False),
    ],
)
def test_an_open_end_breaks_a_rule_only_if_every_number_on_its_side_does(tmp_path, ages, rule, cell, breaks):
    table = {"prize": ["no"] * len(ages), "age": [*map(str, ages)]}
    formula, row = f"prize -> {rule}", {"prize": ["yes"], "age": [cell]}
    data = psdd.read_data(table, formula)
    assert bool(psdd.read_data(row, like=data).breaches()) == breaks
    assert psdd.score(reopened(data, tmp_path), row).broken_rows == breaks
    in_training = psdd.read_data({name: table[name] + row[name] for name in table}, formula)
    assert bool(in_training.breaches()) == breaks


def test_an_open_end_has_the_probability_of_all_the_bins_on_its_side():
    data = psdd.read_data({"x": [0, 1] * 40, "age": AGES}, cuts={"age": [40, 60, 80]})
    asked = psdd.query(psdd.sample(train=data, pseudocount=0, marginalize=0, compress="none"))
    rows = {"x": [None] * 3, "age": ["40+", "<60", "80+"]}
    assert np.exp(asked.log_likelihoods(rows)) == pytest.approx([0.75, 0.5, 0.25])


def test_rows_with_an_open_end_keep_their_weight_in_learning():
    data = psdd.read_data({"kids": ["0", "1", "2", "3+", "3+"] * 100, "x": [0, 1] * 250}, "kids <= 10")
    asked = psdd.query(psdd.learn("guided", data, seconds=1))
    assert asked.probability("kids >= 3") == pytest.approx(0.4, abs=0.02)
    assert asked.probability("kids = 1") == pytest.approx(0.2, abs=0.02)


def test_a_declared_column_in_bins_holds_only_the_declared_numbers(tmp_path):
    table = {"coin": [1, 2, 5, 10, 20, 50] * 5 + [30, 900], "x": [0, 1] * 16}
    data = psdd.read_data(table, "coin: 1, 2, 5, 10, 20, 50", cuts={"coin": [10]})
    assert data.broken_rows.tolist() == [30, 31]
    model = reopened(data, tmp_path)
    assert psdd.score(model, {"coin": ["5", "3", "51", "30+", "60+"], "x": [0] * 5}).broken_rows == 3
    asked = psdd.query(model)
    assert set(asked.draw_table(500).frame()["coin"]) == {1, 2, 5, 10, 20, 50}
    assert asked.fill_table({"coin": [None], "x": [1]}).table.frame()["coin"][0] in (10, 20)


def test_undeclared_values_in_some_rows_leave_the_other_rows_to_be_filled():
    table = {"grade": [*range(1, 21)] * 2, "sky": ["rain", "sun"] * 20, "kids": [0, 1, 2, 2] * 10}
    data = psdd.read_data(table, "grade: 1..20\nsky: rain, sun\nkids < 9", cuts={"grade": [10]})
    rows = {"grade": [None, 40, 3, 3], "sky": ["sun", None, "fog", None], "kids": [1, 1, 1, 4]}
    filled = psdd.query(psdd.sample(train=data)).fill_table(rows)
    assert filled.impossible.tolist() == [False, True, True, False]
    assert filled.table.filled_cells == 2


def test_an_open_end_over_several_bins_is_no_true_value_to_predict():
    model = psdd.sample(train=psdd.read_data({"x": [0, 1] * 40, "age": AGES}, cuts={"age": [40, 60]}))
    assert psdd.predict(model, {"x": [0, 1], "age": ["40+", "60+"]}, "age").confusion.sum() == 1


def test_a_broken_rule_is_shown_as_it_was_typed():
    data = psdd.read_data({"big": [0, 1, 0, 0], "kids": [0, 1, 2, 2]}, "big -> kids > 4")
    assert data.breaches() == ["big → kids > 4 is broken by 1 row: 2."]
