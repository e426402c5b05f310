"""Turns a BDD back into an expression, for formulas that did not come as text.

Those are the formulas of .sdd files, and projections. One that has no short form as clauses becomes an
`Expr("bdd")`, which holds the BDD itself.
"""

from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from psdd_core.logic.bdd.bdds import FALSE, Bdds
from psdd_core.logic.bdd.compilation import compilation
from psdd_core.logic.bdd.manager import Handle, Manager
from psdd_core.logic.expression import Expr, conjunction, disjunction, literal
from psdd_core.logic.formula import Formula

MAX_CLAUSES = 16
"""Each path to ⊥ gives one clause. A BDD with at most this many such paths is written as clauses."""


def expression_of(handle: Handle, manager: Manager) -> Expr:
    """Return an expression that is equivalent to one of the manager's BDDs."""
    table, names = manager.table(handle), list(manager.levels)
    bdds = Bdds(names)
    if len(paths := list(islice(bdds.paths(bdds.load(table), FALSE), MAX_CLAUSES + 1))) <= MAX_CLAUSES:
        clauses = ([literal(names[x], not value) for x, value in path.items()] for path in paths)
        return conjunction(map(disjunction, clauses))
    # The expression's arguments are the variables that the BDD tests, so the levels are renumbered.
    tested, table[2:, 0] = np.unique(table[2:, 0], return_inverse=True)
    return Expr("bdd", tuple(literal(names[level]) for level in tested), table=table.tobytes())


def projected(formula: Formula, kept: Collection[str]) -> Formula:
    """Return what the formula says about the `kept` variables: the others are quantified existentially.

    >>> from psdd_core.logic.printing.notation import text
    >>> from psdd_core.logic.syntax.parser import parse
    >>> text(projected(parse("(A -> B) & (B -> C)"), "AC").expr)
    '¬A ∨ C'
    """
    layout, table, _ = compilation(formula)
    names: Sequence[str] = [formula.variables[x] for x in layout.order]
    manager = Manager(names)
    tests = [test if name in kept else None for name, test in zip(names, manager.tests, strict=True)]
    expr = expression_of(manager.load(table.tolist(), tests), manager)
    return Formula(expr, tuple(name for name in formula.variables if name in kept))
