import gc
from random import Random

import pytest

from psdd_core import limits
from psdd_core.errors import TooLargeError
from psdd_core.logic.bdd.bdds import TRUE, Bdds
from psdd_core.logic.bdd.compilation import compile_formula, count_models
from psdd_core.logic.syntax.parser import parse
from tests.sampling.oracle import random_formula, worlds


def evaluate(bdds, f, world):
    while f > TRUE:
        x, low, high = bdds.node(f)
        f = high if world[x] else low
    return f == TRUE


def test_bdds_agree_with_truth_tables(backend):
    rng = Random(0)
    for _ in range(150):
        formula, table = random_formula(rng, most=6)
        n = len(formula.variables)
        bdds = Bdds(formula.variables, rng.sample(range(n), n))
        f, x, cube = bdds.compile(formula.expr), rng.randrange(n), table.reshape([2] * n)
        assert [evaluate(bdds, f, world) for world in worlds(n)] == table.tolist()
        assert bdds.count(f) == table.sum() == 2**n - bdds.count(bdds.negate(f))
        assert cube[tuple(int(bdds.pick(f).get(y, 0)) for y in range(n))]
        low, high = cube.take(0, x), cube.take(1, x)
        assert [bdds.count(g) for g in bdds.cofactors(f, x)] == [2 * low.sum(), 2 * high.sum()]
        assert bdds.count(bdds.forget(f, [x])) == 2 * (low | high).sum()
        assert bdds.supports[f] >> x & 1 == (low != high).any()


def test_counts_are_exact_where_floats_are_not(backend):
    assert count_models(parse("atleast(1, X1..X60)")) == 2**60 - 1
    assert count_models(parse("atleast(1, X1..X1100)")) == 2**1100 - 1


def test_a_shuffled_chain_is_put_in_order():
    rng = Random(0)
    names = rng.sample([f"X{i}" for i in range(80)], 80)
    links = rng.sample([f"{names[i]} <-> ~{names[i + 1]}" for i in range(79)], 79)
    bdds, f = compile_formula(parse("\n".join(links)))
    assert bdds.count(f) == 2
    assert [bdds.variables[x] for x in bdds.order] in (names, names[::-1])


def test_a_blow_up_is_refused_and_freed_quietly(backend, monkeypatch):
    gc.collect()  # what other tests left
    monkeypatch.setattr("sys.unraisablehook", (complaints := []).append)
    monkeypatch.setattr(limits, "BDD_NODES", 20_000)
    formula = parse(" & ".join(f"(X{i} <-> Y{i})" for i in range(20)))
    apart = sorted(range(40), key=lambda x: formula.variables[x])
    with pytest.raises(TooLargeError, match="outgrows") as refusal:
        Bdds(formula.variables, apart).compile(formula.expr)
    refusal.value.cycle = refusal.value
    del refusal
    gc.collect()
    assert not complaints
