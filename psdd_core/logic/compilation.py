"""The one way from a whole formula to its BDD, for counting, sampling, learning and checking rows."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from psdd_core import limits
from psdd_core.logic.bdd import Bdds
from psdd_core.logic.binding import bind_formula
from psdd_core.logic.conjoining import split_table
from psdd_core.logic.elimination import promising_layouts
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.layout import Layout
from psdd_core.logic.manager import BddTooLargeError, NodeTable
from psdd_core.logic.ordering import good_order
from psdd_core.logic.product import Splits
from psdd_core.logic.propagation import propagated

MODEST = 50_000
"""A BDD with no more nodes than this is not worth improving."""
LAYOUTS = 6
"""How many are compiled, at most, to find a modest one."""


class Compilation(NamedTuple):
    layout: Layout
    table: NodeTable
    splits: Splits

    def load(self, formula: Formula) -> tuple[Bdds, int]:
        bdds = Bdds(formula.variables, self.layout.order)
        return bdds, bdds.load(self.table)


def compile_formula(formula: Formula) -> tuple[Bdds, int]:
    """A new set of BDDs, in an order that suits the formula, and the formula's number in it."""
    return compilation(formula).load(formula)


def count_models(formula: Formula) -> int:
    bdds, f = compile_formula(formula)
    return bdds.count(f)


@lru_cache(maxsize=8)
def compilation(formula: Formula) -> Compilation:
    """The first to fit of: a modest BDD; one that splits where the formula falls apart; any BDD."""
    bind_formula(formula)
    line = Layout(tuple(good_order(formula)))
    with suppress(BddTooLargeError):
        return compile_in(formula, line, MODEST)
    if best := _best_split(formula):
        return best
    with suppress(BddTooLargeError):
        return compile_in(formula, line)
    # Forced variables tie nothing together, so the order can be better without them.
    simpler = replace(formula, expr=conjunction(_simplified(formula)))
    return compile_in(simpler, Layout(tuple(good_order(simpler))))


def compile_in(formula: Formula, layout: Layout, most_nodes: int | None = None) -> Compilation:
    """Raises BddTooLargeError as soon as the work promises more than `most_nodes`."""
    most_nodes = min(most_nodes or limits.BDD_NODES, limits.BDD_NODES)
    if layout.forks:
        constraints, index = _simplified(formula), {name: x for x, name in enumerate(formula.variables)}
        if splits := layout.splits([index[name] for name in c.names()] for c in constraints):
            names = [formula.variables[x] for x in layout.order]
            return Compilation(layout, split_table(constraints, names, splits, most_nodes), splits)
    bdds = Bdds(formula.variables, layout.order)
    return Compilation(layout, bdds.table(bdds.compile(formula.expr, most_nodes, most_nodes)), {})


def _best_split(formula: Formula) -> Compilation | None:
    """Layouts that promise the same can differ tenfold, so several are compiled."""
    best = None
    for layout in promising_layouts(_simplified(formula), formula.variables, LAYOUTS):
        with suppress(BddTooLargeError):
            best = compile_in(formula, layout, best and len(best.table) - 1)
            if len(best.table) <= MODEST:
                break
    return best


@lru_cache(maxsize=2)
def _simplified(formula: Formula) -> tuple[Expr, ...]:
    return propagated(formula.constraints, search=True)
