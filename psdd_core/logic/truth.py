"""The truth of formulas on rows of data, where cells may be missing."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.logic.manager import BOTH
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
    columns = _columns(expr, variables, rows)
    truth = _truth(expr, columns, len(rows))
    possible = truth >= 0
    # Three values settle it unless a missing variable occurs twice, as in (A ∨ B) ∧ (A ∨ ¬B).
    if len(undecided := np.flatnonzero(truth == 0)) and sum(e.op == "var" for e in expr.walk()) > len(
        columns
    ):
        possible[undecided] = _satisfiable(expr, {name: cells[undecided] for name, cells in columns.items()})
    return possible


def broken(formula: Formula, rows: Rows) -> dict[Expr, Indices]:
    """Each constraint that some row breaks, with those rows.

    A row that its missing cells keep from breaking any one constraint is listed under the whole formula.
    """
    bad = np.flatnonzero(~holds(formula.expr, formula.variables, rows))
    columns = _columns(formula.expr, formula.variables, rows[bad])
    found, unexplained = {}, np.ones(len(bad), bool)
    for constraint in formula.constraints if len(bad) else ():
        if (breaks := _truth(constraint, columns, len(bad)) < 0).any():
            found[constraint] = bad[breaks]
            unexplained &= ~breaks
    if unexplained.any():
        found[formula.expr] = np.union1d(found.get(formula.expr, bad[:0]), bad[unexplained])
    return found


def nothing_to_learn(formula: Formula, row: str) -> PsddError:
    """The error for a table that has no row left. The fault may be the formula's."""
    from psdd_core.logic.compilation import count_models

    if not count_models(formula):
        return PsddError("The formula has no models: no assignment makes it true.")
    return PsddError(f"Every {row} breaks the formula, so there is nothing to learn from.")


def _satisfiable(expr: Expr, columns: Mapping[str, _Truth]) -> Bools:
    from psdd_core.logic.compilation import compilation  # it imports the notation, which imports this

    layout, table, _ = compilation(Formula(expr, tuple(columns)))
    return _can_reach(True, table.tolist(), np.array(list(columns.values()))[list(layout.order)])


def _can_reach(end: bool, nodes: Sequence[Sequence[int]], cells: _Truth) -> Bools:
    """Go up a BDD with the set of rows, as the bits of an integer, that can get from a node to `end`."""
    found = []
    for start in range(0, cells.shape[1], 4096):
        part = cells[:, start : start + 4096]
        off, on = ([int.from_bytes(b) for b in np.packbits(side, axis=1)] for side in (part <= 0, part >= 0))
        reaching = [0, (1 << 8 * (size := -(-part.shape[1] // 8))) - 1][:: 1 if end else -1]
        for level, low, high in nodes[2:]:
            if level == BOTH:  # only ever asked about ⊤
                reaching.append(reaching[low] & reaching[high])
            else:
                reaching.append(off[level] & reaching[low] | on[level] & reaching[high])
        found.append(reaching[len(nodes) - 1].to_bytes(size))
    return np.unpackbits(np.frombuffer(b"".join(found), np.uint8), count=cells.shape[1]).view(bool)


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
        case "bdd":
            nodes, cells = expr.nodes(), np.array(list(args))
            return _can_reach(True, nodes, cells).view(np.int8) - _can_reach(False, nodes, cells)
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
