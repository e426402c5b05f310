from random import Random

import pytest

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.syntax.parser import parse
from psdd_core.walkthroughs.bdd import operations
from tests.sampling.oracle import random_expr

NAMES = tuple("ABCDE")


def shape(bdd, node=None):
    """The diagram as nested tuples, whatever its nodes' numbers."""
    level, low, high = bdd.nodes[node := bdd.root if node is None else node]
    return low if bdd.is_constant(node) else (level, shape(bdd, low), shape(bdd, high))


def assert_same(trace, bdds, f):
    expected = operations.diagram(bdds, f)
    assert shape(trace.output) == shape(expected)
    assert len(trace.output.nodes) == len(expected.nodes), "a node is repeated, or built for nothing"


@pytest.mark.parametrize("seed", range(25))
def test_each_operation_ends_at_the_result_of_dd(seed, backend):
    rng = Random(seed)
    bdds = Bdds(NAMES, rng.sample(range(5), 5))
    f, g = (bdds.compile(random_expr(rng, NAMES, 3)) for _ in "fg")
    first, second = operations.diagram(bdds, f), operations.diagram(bdds, g)
    assert_same(operations.reduce(operations.decision_tree(first)), bdds, f)
    cases = {"∧": (g, 0), "∨": (1, g), "⊕": (bdds.negate(g), g), "→": (g, 1), "↔": (g, bdds.negate(g))}
    for operator in operations.OPERATORS:
        assert_same(operations.apply(operator, first, second), bdds, bdds.ite(f, *cases[operator]))
    for level, x in enumerate(bdds.order):
        for value in (False, True):
            assert_same(operations.restrict(first, level, value), bdds, bdds.cofactors(f, x)[value])
        assert_same(operations.forget(first, level)[-1], bdds, bdds.forget(f, [x]))


def compiled(text, order=""):
    (formula,) = operations.in_order([text], order)
    bdds = Bdds(formula.variables)
    return operations.diagram(bdds, bdds.compile(formula.expr))


def test_the_values_of_the_slides():
    bdd = compiled("(A | ~B) & (~B | C)")
    assert len(operations.decision_tree(bdd).reachable()) == 15
    assert shape(operations.restrict(bdd, 1, True).output) == shape(compiled("A & C & (B | ~B)"))
    assert shape(operations.forget(bdd, 1)[-1].output) == 1
    assert shape(operations.forget(bdd, 0)[-1].output) == shape(compiled("(~B | C) & (A | ~A)"))


def test_the_order_decides_between_bryants_8_and_16_nodes():
    pairs = "A1 & B1 | A2 & B2 | A3 & B3"
    assert [len(compiled(pairs, order).reachable()) for order in ("A1 B1 A2 B2", "")] == [8, 16]


def test_apply_solves_each_pair_once():
    parity = compiled(" ^ ".join(parse("exactly(1, X1..X20)").variables))
    assert sum(step.rule == "descend" for step in operations.apply("⊕", parity, parity).steps) == 39


def test_refusals_name_the_cause():
    with pytest.raises(PsddError, match="names Bb"):
        compiled("A & B", "Bb")
    with pytest.raises(PsddError, match="no variables"):
        compiled("true")
    with pytest.raises(TooLargeError, match="at most 6"):
        operations.decision_tree(compiled("exactly(1, X1..X7)"))
    with pytest.raises(TooLargeError, match="150 nodes"):
        compiled("exactly(10, X1..X40)")
