"""Each key is checked by truth table, from nothing but what the student is shown."""

import re
from html import escape
from itertools import combinations
from math import prod

import numpy as np
import pytest

from psdd_core.errors import PsddError
from psdd_core.logic.syntax.parser import parse
from psdd_core.teaching.exercises import KINDS, exercise, mark
from psdd_core.teaching.sheet import make_sheet
from tests.sampling.oracle import truth, worlds

NAMES, WORLDS = tuple("ABCDE"), worlds(5)
seeds = pytest.mark.parametrize("seed", range(12))


def table(text):
    return truth(parse(text.removeprefix("φ = ")).expr, NAMES, WORLDS)


def named(message):
    """The worlds that agree with the values in a message."""
    values = re.findall(r"([A-E]) = ([01])", message)
    assert values
    return table(" & ".join(name if value == "1" else f"~{name}" for name, value in values))


def flipped(name):
    return np.arange(32) ^ (16 >> NAMES.index(name))


@seeds
def test_the_sub_is_what_is_left_and_a_wrong_one_gets_a_world(seed):
    question = exercise("sub", seed).question
    phi, prime, right = (
        table(question.given[0]),
        table(question.asked.split("prime ")[1][:-1]),
        question.answer,
    )
    assert np.array_equal(phi & prime, table(right) & prime)
    assert not set("AB") & set(right)
    assert mark("sub", seed, f"not not ({right}) or (C and not C)") == ""
    for wrong in "true", "false", f"({right}) ^ (C & D & E)", question.given[0][4:]:
        if not np.array_equal(table(wrong), table(right)):
            (world,) = np.flatnonzero(named(message := mark("sub", seed, wrong)))
            assert table(wrong)[world] != table(right)[world]
            assert ("your formula is true" in message) == table(wrong)[world]


@seeds
def test_only_the_forgotten_variable_makes_no_difference(seed):
    question = exercise("forgetting", seed).question
    phi, branch = table(question.given[0]), table(question.given[1].split("branch ")[1][:-1])
    for name in question.options:
        matters, message = phi != phi[flipped(name)], mark("forgetting", seed, name)
        assert (name == question.answer) == (not message) == (not matters[branch].any())
        assert not message or (matters & branch)[named(message)].all()


@seeds
def test_exactly_the_equal_subs_compress(seed):
    question = exercise("compression", seed).question
    subs = {name: table(sub) for name, _, sub in question.table.rows}
    for pair in combinations(subs, 2):
        differ = subs[pair[0]] != subs[pair[1]]
        assert differ.any() != (set(pair) <= set(question.answer))
        assert not differ.any() or differ[named(mark("compression", seed, pair))].all()
    assert mark("compression", seed, question.answer) == ""
    assert mark("compression", seed, question.answer[1:])


@seeds
def test_a_partition_has_one_prime_for_each_world(seed):
    question = exercise("partition", seed).question
    cover = sum(1 * table(prime) for _, prime in question.table.rows)
    truths = [(cover == 1).all(), cover.max() > 1, cover.min() == 0]
    assert [not mark("partition", seed, option) for option in question.options] == truths
    assert truths[0] or (cover[named(mark("partition", seed, "Yes"))] != 1).all()


def test_all_three_verdicts_on_partitions_come_up():
    assert len({exercise("partition", seed).question.answer for seed in range(12)}) == 3


@seeds
def test_the_probability_is_the_sum_of_products_of_drawn_weights(seed):
    question, formula, _ = exercise("probability", seed)
    terms = re.findall(r"([¬A-C ∧]+) has probability ([\d. ×]+\d)", question.reason)
    event = table(question.asked.split("Pr(")[1].split(")")[0])
    assert np.array_equal(sum(table(world) for world, _ in terms), event & truth(formula.expr, NAMES, WORLDS))
    factors = [[float(factor) for factor in product.split("×")] for _, product in terms]
    drawn = {
        round(value, 1)
        for text in re.findall(r"(0\.\d)</text>", question.picture)
        for value in (float(text), 1 - float(text))
    }
    assert drawn >= {factor for each in factors for factor in each}
    right = sum(map(prod, factors))
    assert right == pytest.approx(float(question.answer))
    assert re.fullmatch(r"0\.\d\d", question.solution) and mark("probability", seed, question.solution) == ""
    for typed in f"{right:.2f}", f"{right:.1%}", f"{right * 1000:.0f}/1000", f"{right:.3f}".replace(".", ","):
        assert mark("probability", seed, typed) == ""
    assert mark("probability", seed, f"{right + 0.02}").startswith("Too high")


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("sub", " ", "Give an answer"),
        ("compression", (), "Give an answer"),
        ("sub", "C &", "column"),
        ("sub", "C & Q", "no variable Q"),
        ("probability", "half", "Give a number"),
        ("probability", "1/0", "Give a number"),
        ("probability", "nan", "Give a number"),
    ],
)
def test_what_is_no_answer_is_not_marked(kind, answer, cause):
    with pytest.raises(PsddError, match=cause):
        mark(kind, 1, answer)


def test_a_seed_gives_the_same_sheet_on_both_back_ends(monkeypatch):
    usual = make_sheet(list(KINDS), 2, 7).html(key=True)
    monkeypatch.setenv("PSDD_BDD", "python")
    assert make_sheet(list(KINDS), 2, 7).html(key=True) == usual


def test_only_the_key_holds_the_solutions_and_the_seed():
    handout, key = map(make_sheet(list(KINDS), 2, 918273).html, (False, True))
    for kind in KINDS:
        question = exercise(kind, "918273/1").question
        assert escape(question.asked) in handout
        assert f"{escape(question.solution)}</b><br>{escape(question.reason)}" in key
        assert escape(question.reason) not in handout
    assert (handout.count("<li>"), "918273" in handout, "918273" in key) == (12, False, True)
