"""From a formula to its BDD."""

from psdd_core.logic.bdd import Bdds
from psdd_core.logic.formula import Formula
from psdd_core.logic.ordering import good_order


def compile_formula(formula: Formula) -> tuple[Bdds, int]:
    """A new set of BDDs, in an order that suits the formula, and the formula's number in it."""
    bdds = Bdds(formula.variables, good_order(formula))
    return bdds, bdds.compile(formula.expr)


def count_models(formula: Formula) -> int:
    bdds, f = compile_formula(formula)
    return bdds.count(f)
