"""Formulas evaluated on rows in Kleene's three-valued logic, where a missing cell is unknown.

A result of true or false is always right. Unknown may hide a definite answer, as it does for A ∧ ¬A when A
is missing. `truth.holds` decides such cases.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.bdd.manager import BOTH
from psdd_core.logic.expression import Expr
from psdd_core.rows import Bools, Rows

Truths = NDArray[np.int8]
"""For each row: -1 for false, 1 for true, or 0 for unknown."""


def can_reach(end: bool, nodes: Sequence[Sequence[int]], cells: Truths) -> Bools:
    """For each row, whether a path that agrees with it leads from the BDD's root to the terminal `end`.

    `cells[level]` holds the truth value of that level's variable in each row. One pass goes up the BDD, and
    gives each node the set of rows that can get from it to `end`, as the bits of an integer.
    """
    found = []
    for start in range(0, cells.shape[1], 4096):
        part = cells[:, start : start + 4096]
        off, on = ([int.from_bytes(b) for b in np.packbits(side, axis=1)] for side in (part <= 0, part >= 0))
        size = (part.shape[1] + 7) // 8  # in bytes
        all_rows = (1 << 8 * size) - 1
        reaching = [0, all_rows] if end else [all_rows, 0]
        for level, low, high in nodes[2:]:
            if level == BOTH:  # A conjunction node. BDDs that have one come only with `end` true.
                reaching.append(reaching[low] & reaching[high])
            else:
                reaching.append(off[level] & reaching[low] | on[level] & reaching[high])
        found.append(reaching[len(nodes) - 1].to_bytes(size))
    return np.unpackbits(np.frombuffer(b"".join(found), np.uint8), count=cells.shape[1]).view(bool)


def truths_by_name(expr: Expr, variables: Sequence[str], rows: Rows) -> dict[str, Truths]:
    """For each variable in `expr`, its truth value in each row."""
    names, index = expr.names(), {name: i for i, name in enumerate(variables)}
    cells = np.ascontiguousarray(rows.T[[index[name] for name in names]])
    return dict(zip(names, (cells == 1).view(np.int8) - (cells == 0), strict=True))


def evaluate(expr: Expr, columns: Mapping[str, Truths], count: int) -> Truths:
    """The truth value of `expr` in each of `count` rows. `columns` comes from `truths_by_name`."""
    args = (evaluate(arg, columns, count) for arg in expr.args)
    match expr.op:
        case "var":
            return columns[expr.name]
        case "true" | "false":
            return np.full(count, 1 if expr.op == "true" else -1, np.int8)
        case "not":
            return -next(args)
        case "bdd":
            nodes, cells = expr.nodes(), np.array(list(args))
            return can_reach(True, nodes, cells).view(np.int8) - can_reach(False, nodes, cells)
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
    truth: Truths = ((low <= fewest) & (most <= high)).view(np.int8) - ((most < low) | (high < fewest))
    return truth
