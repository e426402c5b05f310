"""A formula split into cases: conjunctions of literals that exclude each other.

One upward pass over a circuit gives the probability of one such conjunction, so the walkthrough shows a pass
for each case and adds up the results. The cases are the paths to ⊤ in the formula's BDD.
"""

from itertools import islice

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.figures import from_log
from psdd_core.logic.bdd.bdds import TRUE, Bdds
from psdd_core.logic.bdd.compilation import MODEST, compile_in
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.manager import BddTooLargeError
from psdd_core.logic.bdd.ordering import good_order
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.queries.conditioning import log_probability
from psdd_core.rows import MISSING, Rows
from psdd_core.walkthroughs.query.question import brief

CASES_SHOWN = 4


class Cases:
    """The first few cases of a formula, from the least probable to the most probable.

    `rows` holds each case as a row with missing cells, `names` its words, and `figures` its printed
    probability. `formula` and `total` are the words and the printed probability of the whole formula.
    `has_more` says whether some cases are left out, and `has_several` whether there is more than one case.
    """

    def __init__(self, circuit: Circuit, expr: Expr) -> None:
        found, log_total = [], log_probability(circuit, expr)
        if compiled := _compiled(circuit, expr):
            bdds, root = compiled
            found = [_row(circuit, bdds, path) for path in islice(bdds.paths(root), CASES_SHOWN + 1)]
        rows = np.array(found[:CASES_SHOWN], np.int8).reshape(-1, len(circuit.variables))
        logs = circuit.log_likelihoods(rows)
        order = np.argsort(logs, kind="stable")
        self.rows = list(rows[order])
        self.names = [case_name(circuit, row) for row in self.rows]
        self.figures = [from_log(log) for log in logs[order]]
        self.formula, self.total = brief(expr, circuit.columns), from_log(log_total)
        shown = np.logaddexp.reduce(logs, initial=-np.inf)
        self.has_more = not compiled or len(found) > CASES_SHOWN or bool(shown < log_total - 1e-9)
        self.has_several = len(found) > 1 or self.has_more


def case_of(circuit: Circuit, expr: Expr, world: Rows) -> Rows:
    """The case of `expr` that contains `world`. If the formula's BDD is too large, it is the world itself."""
    if not (compiled := _compiled(circuit, expr)):
        return world
    (bdds, f), path = compiled, {}
    while f > TRUE:
        x, low, high = bdds.node(f)
        path[x] = bool(world[circuit.variables.index(bdds.variables[x])])
        f = high if path[x] else low
    return _row(circuit, bdds, path)


def case_name(circuit: Circuit, case: Rows) -> str:
    known = np.flatnonzero(case != MISSING)
    return brief(conjunction(literal(circuit.variables[x], bool(case[x])) for x in known), circuit.columns)


def _compiled(circuit: Circuit, expr: Expr) -> tuple[Bdds, int] | None:
    """The formula's BDD and its root, or None if the BDD is too large.

    If the formula has several cases, the rule that each column has exactly one value is compiled in too.
    Otherwise some of the cases would give a column two values.
    """
    named = set(expr.names())
    rules = [column.rule for column in circuit.columns if named & set(column.variables)]
    for candidate in dict.fromkeys([expr, conjunction([expr, *rules])]):
        formula = Formula(candidate, candidate.names())
        try:
            bdds, root = compile_in(formula, Layout(tuple(good_order(formula))), MODEST).load(formula)
        except BddTooLargeError:
            return None
        if bdds.is_cube(root):
            break
    return bdds, root


def _row(circuit: Circuit, bdds: Bdds, path: dict[int, bool]) -> Rows:
    values = {bdds.variables[x]: value for x, value in path.items()}
    return np.array([values.get(name, MISSING) for name in circuit.variables], np.int8)
