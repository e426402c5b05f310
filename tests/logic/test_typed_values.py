"""Values, comparisons and lists of names as users type them."""

import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.logic.columns.spellings import find_value, tidy, value_keys
from psdd_core.logic.names import parse_names
from psdd_core.tables.options import parse_cuts
from psdd_core.walkthroughs.bdd.operations import in_order


def models(text):
    return psdd.query(psdd.sample(text)).model_count()


@pytest.mark.parametrize(
    ("comparison", "holds"),
    [
        ("1 <= x <= 5", lambda x: 1 <= x <= 5),
        ("0 < x", lambda x: x > 0),
        ("1 = x", lambda x: x == 1),
        ("0 != x", lambda x: x != 0),
        ("1 ≥ x | 0 == x", lambda x: x <= 1),
        ("1 -> 1 < x", lambda x: x > 1),
        ("1 <=> 1 > x", lambda x: x < 1),
    ],
)
def test_a_comparison_may_start_with_0_or_1(comparison, holds):
    assert models(f"x: 0..9\n{comparison}") == sum(map(holds, range(10)))


@pytest.mark.parametrize(
    "values",
    ["AA, Aa, aa", "1.1, 1.10, 1.2", "1234567890123456781, 1234567890123456782, 1234567890123456783"],
)
def test_declared_values_keep_their_spelling_and_stay_apart(values):
    assert psdd.parse(f"a: {values}").columns[0].values == tuple(values.split(", "))
    assert models(f"a, b: {values}\na = b") == 3


def test_a_value_is_declared_once():
    with pytest.raises(PsddError, match="names 1 more than once"):
        psdd.parse("a: 1, 2, 1.0")


@pytest.mark.parametrize("text", ["A: 1..10000", "A, B: 1..1000\nA = B", "A: 1..60, 70..130"])
def test_too_many_values_are_refused(text):
    with pytest.raises(PsddError, match="more than 100 values"):
        psdd.parse(text)


def test_other_spellings_find_a_value_unless_that_is_ambiguous():
    assert [tidy(text) for text in ["10²", "1½", "１２"]] == ["10²", "1½", "12"]
    assert [find_value(text, ["1.1", "1.10", "1.2"]) for text in ["1.10", "1.20", "1.100"]] == [1, 2, None]
    assert find_value("m²", ["km", "m2"]) == 1
    sexes, sides = value_keys(["F", "M"], ["N", "S"])
    assert not set(sexes) & set(sides)


def test_an_order_may_be_written_with_less_than_signs():
    assert in_order(["A & B | C"], "C < B < A")[0].variables == ("C", "B", "A")
    assert parse_names('X_2≺"a < b"≺X_1') == ("X_2", "a < b", "X_1")
    with pytest.raises(PsddError, match="cannot hold >"):
        parse_names("A > B > C")


def test_cut_points_with_thousands_marks():
    assert parse_cuts("pay", "1,000") == (1000,)
    assert parse_cuts("pay", "500, 1,000, 1,250,000") == (500, 1000, 1_250_000)
    assert parse_cuts("pay", "18,65") == (18, 65)
    for text, cause in [("1,500", "two ways"), ("1,000,2,000", "thousands marks"), ("3, many", "many")]:
        with pytest.raises(PsddError, match=cause):
            parse_cuts("pay", text)
