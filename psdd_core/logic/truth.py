"""The truth of formulas on rows of data, where cells may be missing."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices, Rows

Bools = NDArray[np.bool_]
_Truth = NDArray[np.int8]
"""Kleene's three values: -1 is false, 1 is true, and 0 is left open by missing cells."""


def holds(expr: Expr, variables: Sequence[str], rows: Rows) -> Bools:
    """For each row, whether some way to fill in its missing cells satisfies `expr`.

    >>> from psdd_core.logic.parser import parse
    >>> holds(parse("A | B").expr, "AB", np.array([[0, 0], [0, 1], [0, -1]], np.int8))
    array([False,  True,  True])
    """
    return _truth(expr, _columns(expr, variables, rows), len(rows)) >= 0


def broken(formula: Formula, rows: Rows) -> dict[Expr, Indices]:
    """Each constraint that some row breaks, with those rows."""
    columns = _columns(formula.expr, formula.variables, rows)
    breaking = ((c, np.flatnonzero(_truth(c, columns, len(rows)) < 0)) for c in formula.constraints)
    return {constraint: found for constraint, found in breaking if len(found)}


def _columns(expr: Expr, variables: Sequence[str], rows: Rows) -> dict[str, _Truth]:
    names, index = expr.names(), {name: i for i, name in enumerate(variables)}
    cells = np.ascontiguousarray(rows.T[[index[name] for name in names]])
    return dict(zip(names, (cells == 1).view(np.int8) - (cells == 0), strict=True))


def _truth(expr: Expr, columns: Mapping[str, _Truth], count: int) -> _Truth:
    args = (_truth(arg, columns, count) for arg in expr.args)
    match expr.op:
        case "var":
            return columns[expr.name]
        case "true" | "false":
            return np.full(count, 1 if expr.op == "true" else -1, np.int8)
        case "not":
            return -next(args)
        case "and":
            return reduce(np.minimum, args)
        case "or":
            return reduce(np.maximum, args)
        case "xor":
            return reduce(lambda a, b: -a * b, args)
        case "iff":
            return reduce(np.multiply, args)
        case "implies":
            return reduce(np.maximum, (a if i == len(expr.args) else -a for i, a in enumerate(args, 1)))
    fewest, most = np.zeros((2, count), np.int32)
    for arg in args:
        fewest += arg > 0
        most += arg >= 0
    low = 0 if expr.op == "atmost" else expr.k
    high = len(expr.args) if expr.op == "atleast" else expr.k
    truth: _Truth = ((low <= fewest) & (most <= high)).view(np.int8) - ((most < low) | (high < fewest))
    return truth
