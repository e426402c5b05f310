"""Whether rows of data obey a formula. A row with missing cells does if some way to fill them in does."""

from collections.abc import Mapping, Sequence

import numpy as np

from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.logic.three_valued import Truths, can_reach, evaluate, truths_by_name
from psdd_core.rows import Bools, Indices, Rows


def holds(expr: Expr, variables: Sequence[str], rows: Rows) -> Bools:
    """For each row, whether some way to fill in its missing cells satisfies `expr`.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> holds(parse("A | B").expr, "AB", np.array([[0, 0], [0, 1], [0, -1]], np.int8))
    array([False,  True,  True])
    """
    columns = truths_by_name(expr, variables, rows)
    truth = evaluate(expr, columns, len(rows))
    possible = truth >= 0
    # An unknown result can be made true, unless a missing variable occurs twice, as in B ∧ (A ∨ ¬B).
    undecided = np.flatnonzero(truth == 0)
    if len(undecided) and sum(part.op == "var" for part in expr.walk()) > len(columns):
        possible[undecided] = _satisfiable(expr, {name: cells[undecided] for name, cells in columns.items()})
    return possible


def broken(formula: Formula, rows: Rows) -> dict[Expr, Indices]:
    """Each constraint that some row breaks, with those rows.

    A row with missing cells may break the formula but no single constraint. It is listed under the formula.
    """
    bad = np.flatnonzero(~holds(formula.expr, formula.variables, rows))
    if not len(bad):
        return {}
    columns = truths_by_name(formula.expr, formula.variables, rows[bad])
    found, unexplained = {}, np.ones(len(bad), bool)
    for constraint in formula.constraints:
        if (breaks := evaluate(constraint, columns, len(bad)) < 0).any():
            found[constraint] = bad[breaks]
            unexplained &= ~breaks
    if unexplained.any():
        found[formula.expr] = np.union1d(found.get(formula.expr, bad[:0]), bad[unexplained])
    return found


def nothing_to_learn(formula: Formula, row: str) -> PsddError:
    """The error for a table whose rows all break the formula. It says so if the formula has no models."""
    from psdd_core.logic.bdd.compilation import count_models

    if not count_models(formula):
        return PsddError("The formula has no models: no assignment makes it true.")
    return PsddError(f"Every {row} breaks the formula, so there is nothing to learn from.")


def _satisfiable(expr: Expr, columns: Mapping[str, Truths]) -> Bools:
    """For each row, whether `expr` can be made true, decided exactly by its BDD."""
    # The compiler is imported late, because importing it is slow, and most callers never get here.
    from psdd_core.logic.bdd.compilation import compilation

    layout, table, _ = compilation(Formula(expr, tuple(columns)))
    return can_reach(True, table.tolist(), np.array(list(columns.values()))[list(layout.order)])
