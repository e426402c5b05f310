"""Compiles a whole formula to a BDD. Counting, sampling, learning and checking rows all start here.

The size of a BDD depends on the order of its variables, so this module tries several layouts, from the
quickest to find to the slowest. docs/compiling.md lists them.

A stored link whose formula fits none of its seed's vtrees gets the layout chosen here. So a change that
picks another layout for some formula changes the circuits of such links. tests/stability checks for that.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.bdd.conjoining import conjoin_in_one_pass
from psdd_core.logic.bdd.elimination import promising_layouts
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.manager import BddTooLargeError, NodeTable
from psdd_core.logic.bdd.ordering import good_order
from psdd_core.logic.bdd.product import Splits
from psdd_core.logic.bdd.propagation import propagated
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula

MODEST = 50_000
"""A BDD with at most this many nodes is small enough: no better layout is looked for."""
ELIMINATIONS_COMPILED = 4
"""How many of the layouts found by variable elimination are compiled, at most."""
REQUIRED_SHRINKAGE = 0.8
"""A further layout is given up once its BDD reaches this fraction of the best size so far."""


class Compilation(NamedTuple):
    """A formula's BDD, and the layout that it was compiled in."""

    layout: Layout
    table: NodeTable
    splits: Splits
    """Where the table has conjunction nodes. If there are none, it is an ordinary BDD."""

    def load(self, formula: Formula) -> tuple[Bdds, int]:
        """Return a new `Bdds` in the layout's order, and the formula's number in it."""
        bdds = Bdds(formula.variables, self.layout.order)
        return bdds, bdds.load(self.table)


def compile_formula(formula: Formula) -> tuple[Bdds, int]:
    """Return a new `Bdds`, in an order that suits the formula, and the formula's number in it."""
    return compilation(formula).load(formula)


def count_models(formula: Formula) -> int:
    """Return the exact number of assignments to the formula's variables that make it true."""
    bdds, f = compile_formula(formula)
    return bdds.count(f)


@lru_cache(maxsize=8)
def compilation(formula: Formula) -> Compilation:
    """Find a good layout, and compile the formula in it. Raises BddTooLargeError if no layout tried fits."""
    _check_is_binary(formula)
    syntactic = Layout(tuple(good_order(formula)))
    # People number a grid's variables row by row, which is better than any order found from the syntax.
    declared = Layout(tuple(range(len(formula.variables))))
    if len(formula.constraints) == 1:  # One constraint ties all its variables, so elimination cannot help.
        with suppress(BddTooLargeError):
            return _ordinary_bdd(formula, syntactic, limits.BDD_NODES)
        return _ordinary_bdd(formula, declared, limits.BDD_NODES)
    with suppress(BddTooLargeError):
        return _ordinary_bdd(formula, syntactic, MODEST)
    simpler = replace(formula, expr=conjunction(_simplified(formula)))
    eliminations = list(promising_layouts(simpler.constraints, formula.variables, ELIMINATIONS_COMPILED))
    if best := _smallest(formula, [*eliminations, declared]):
        return best
    # A dense formula has no eliminations, and its declared order may be poor. It can still fit in the
    # syntactic order, now with the full limit. Conjoining a few constraints at a time can also succeed where
    # conjoining them all at once did not.
    for layout in syntactic, *eliminations[:1]:
        with suppress(BddTooLargeError):
            return _ordinary_bdd(formula, layout, limits.BDD_NODES)
    # Constraints that the forced values satisfy tie nothing together, but they misled the syntactic order.
    return compile_in(simpler, Layout(tuple(good_order(simpler))))


def compile_in(formula: Formula, layout: Layout, max_nodes: int | None = None) -> Compilation:
    """Compile in a given layout. Raises BddTooLargeError once the BDD looks set to pass `max_nodes`."""
    max_nodes = min(max_nodes or limits.BDD_NODES, limits.BDD_NODES)
    if layout.forks and (splits := _splits(formula, layout)):
        return _in_one_pass(formula, layout, splits, max_nodes)
    return _ordinary_bdd(formula, layout, max_nodes)


def _check_is_binary(formula: Formula) -> None:
    """Refuse a comparison such as `age < 18`, which has no BDD until its variable's values are known."""
    if formula.needs_table:
        comparison = next(part for part in formula.expr.walk() if part.op in ("compare", "different"))
        raise PsddError(
            f"The formula needs the values of {', '.join(comparison.names())}. Give a table with such "
            "columns, or declare the values on a line of their own."
        )


def _smallest(formula: Formula, layouts: list[Layout]) -> Compilation | None:
    """Compile layouts until one gives a modest BDD, and return the smallest. None means that none fits.

    The layouts must be compiled to be compared, since two with the same estimated size can differ tenfold.
    """
    best = None
    for layout in layouts:
        with suppress(BddTooLargeError):
            max_nodes = int(REQUIRED_SHRINKAGE * len(best.table)) if best else limits.BDD_NODES
            best = _in_one_pass(formula, layout, _splits(formula, layout), max_nodes)
            if len(best.table) <= MODEST:
                break
    return best


def _ordinary_bdd(formula: Formula, layout: Layout, max_nodes: int) -> Compilation:
    """Compile in the layout's order, with no conjunction nodes."""
    bdds = Bdds(formula.variables, layout.order)
    # A limit below the general one is a trial, which should fail early. So it bounds partial results too.
    f = bdds.compile(formula.expr, max_nodes, max_nodes if max_nodes < limits.BDD_NODES else None)
    return Compilation(layout, bdds.table(f), {})


def _in_one_pass(formula: Formula, layout: Layout, splits: Splits, max_nodes: int) -> Compilation:
    names = [formula.variables[x] for x in layout.order]
    return Compilation(layout, conjoin_in_one_pass(_simplified(formula), names, splits, max_nodes), splits)


def _splits(formula: Formula, layout: Layout) -> Splits:
    index = {name: x for x, name in enumerate(formula.variables)}
    return layout.splits([index[name] for name in part.names()] for part in _simplified(formula))


@lru_cache(maxsize=2)
def _simplified(formula: Formula) -> tuple[Expr, ...]:
    """The formula's constraints, with the values that they force put in."""
    return propagated(formula.constraints, search=True)
