"""The one way from a whole formula to its BDD, for counting, sampling, learning and checking rows."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from psdd_core import limits
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.bdd.conjoining import one_pass_table
from psdd_core.logic.bdd.elimination import promising_layouts
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.manager import BddTooLargeError, NodeTable
from psdd_core.logic.bdd.ordering import good_order
from psdd_core.logic.bdd.product import Splits
from psdd_core.logic.bdd.propagation import propagated
from psdd_core.logic.columns.binding import bind_formula
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula

MODEST = 50_000
"""A BDD with no more nodes than this is not worth improving."""
LAYOUTS = 4
"""How many are compiled, at most, to find a modest one."""
WORTH_A_CHANGE = 0.8
"""A later layout is given up at this share of the best one's size."""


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
    """A modest BDD if there is one; else the smallest of those quick to try; else any that fits."""
    bind_formula(formula)
    # People number their variables row by row, which no estimate from the syntax beats on a grid.
    line, declared = Layout(tuple(good_order(formula))), Layout(tuple(range(len(formula.variables))))
    with suppress(BddTooLargeError):
        return _plain(formula, line, MODEST if formula.constraints[1:] else limits.BDD_NODES)
    if not formula.constraints[1:]:
        return _plain(formula, declared, limits.BDD_NODES)
    simpler = replace(formula, expr=conjunction(_simplified(formula)))
    eliminations = list(promising_layouts(simpler.constraints, formula.variables, LAYOUTS))
    if best := _smallest(formula, [*eliminations, declared]):
        return best
    for layout in line, *eliminations[:1]:
        with suppress(BddTooLargeError):
            return _plain(formula, layout, limits.BDD_NODES)
    # Forced variables tie nothing together, so the order can be better without them.
    return compile_in(simpler, Layout(tuple(good_order(simpler))))


def compile_in(formula: Formula, layout: Layout, most_nodes: int | None = None) -> Compilation:
    """Raises BddTooLargeError as soon as the work promises more than `most_nodes`."""
    most_nodes = min(most_nodes or limits.BDD_NODES, limits.BDD_NODES)
    if layout.forks and (splits := _splits(formula, layout)):
        return _in_one_pass(formula, layout, splits, most_nodes)
    return _plain(formula, layout, most_nodes)


def _smallest(formula: Formula, layouts: list[Layout]) -> Compilation | None:
    """Layouts that promise the same can differ tenfold, so they are compiled until one is modest."""
    best = None
    for layout in layouts:
        with suppress(BddTooLargeError):
            most_nodes = int(WORTH_A_CHANGE * len(best.table)) if best else limits.BDD_NODES
            best = _in_one_pass(formula, layout, _splits(formula, layout), most_nodes)
            if len(best.table) <= MODEST:
                break
    return best


def _plain(formula: Formula, layout: Layout, most_nodes: int) -> Compilation:
    bdds = Bdds(formula.variables, layout.order)
    f = bdds.compile(formula.expr, most_nodes, most_nodes if most_nodes < limits.BDD_NODES else None)
    return Compilation(layout, bdds.table(f), {})


def _in_one_pass(formula: Formula, layout: Layout, splits: Splits, most_nodes: int) -> Compilation:
    names = [formula.variables[x] for x in layout.order]
    return Compilation(layout, one_pass_table(_simplified(formula), names, splits, most_nodes), splits)


def _splits(formula: Formula, layout: Layout) -> Splits:
    index = {name: x for x, name in enumerate(formula.variables)}
    return layout.splits([index[name] for name in part.names()] for part in _simplified(formula))


@lru_cache(maxsize=2)
def _simplified(formula: Formula) -> tuple[Expr, ...]:
    return propagated(formula.constraints, search=True)
