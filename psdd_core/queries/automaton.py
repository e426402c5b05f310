"""A formula read along a vtree's leaves. Its *state* is what remains to be satisfied."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from psdd_core import limits
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import TooLargeError
from psdd_core.logic.bdd.bdds import FALSE, Bdds
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices

FEW_BITS, STATE_BITS = 10, 58
"""With so few states the one BDD is cheap, and gives the smallest product. With more, they would not fit."""
FEW_NODES = 2_000
"""Groups that share variables can have far fewer states together: a BDD this small is taken whole."""
FAILED = -(2**59)
"""Added to a state, even once for each group, it makes it negative."""
MOST_GROUPS = 12
"""Past this many groups of conjuncts, their one BDD tends to have fewer states than they have together."""

Transitions = dict[int, Indices]
"""For each variable that a BDD tests, the next state by state and value, or -1."""


class Automaton:
    """It starts in state 0, and ends there unless it fails on the way.

    Six comparisons of ten-valued columns can have a BDD of millions of nodes, of which a circuit reaches few.
    So each group of conjuncts has a BDD of its own, and a state holds their states side by side, as bits.
    """

    def __init__(self, expr: Expr, vtree: Vtree, columns: Sequence[Column] = ()) -> None:
        bdds = Bdds(vtree.variables, vtree.scope(vtree.root))
        groups = _groups(Formula(expr, vtree.variables).constraints, bdds, columns)
        roots = [bdds.compile(group) for group in (groups if len(groups) <= MOST_GROUPS else [expr])]
        if roots[1:] and (whole := bdds.conjoin_within(roots, FEW_NODES)) is not None:
            roots = [whole]
        parts = [transitions(bdds, root) for root in roots]
        if parts[1:] and not FEW_BITS < sum(map(_bits, parts)) <= STATE_BITS:
            roots = [bdds.compile(expr)]
            parts = [transitions(bdds, roots[0])]
        self.is_false = FALSE in roots
        self._fields: dict[int, list[tuple[int, int, Indices]]] = defaultdict(list)
        widths = list(map(_bits, parts))
        for part, width, end in zip(parts, widths, accumulate(widths), strict=True):
            for x, table in part.items():
                change = np.where(table < 0, FAILED, table - np.arange(len(table))[:, None] << end - width)
                self._fields[x].append((end - width, 2**width - 1, change.ravel()))
        self.variables = sum(1 << x for x in self._fields)
        """Those that it reads, as bits."""

    def step(self, x: int, states: Indices, values: ArrayLike) -> Indices:
        """Each state after reading its value of x. It is negative if the formula has failed."""
        after = states.copy()
        for shift, mask, change in self._fields[x]:
            after += change.take((states >> shift & mask) * 2 + np.asarray(values))
        return after


def check_steps(steps: int, limit: int) -> None:
    if steps > limit:
        raise TooLargeError(
            f"This query outgrows the limit of {limit:,} steps: it ties together too many variables that lie "
            "far apart in the vtree. A formula over fewer variables would help."
        )


def _groups(conjuncts: Sequence[Expr], bdds: Bdds, columns: Sequence[Column]) -> list[Expr]:
    """Conjuncts that end in one column go together: of a < c and b < c, only the greater bound matters."""
    level = {bdds.variables[x]: place for x, place in bdds.levels.items()}
    column_of = {variable: column.name for column in columns for variable in column.variables}
    groups = defaultdict(list)
    for conjunct in conjuncts:
        names = conjunct.names()
        last = max(names, key=level.__getitem__) if len(names) > 1 else ""  # literals need no state
        groups[column_of.get(last, last)].append(conjunct)
    return list(map(conjunction, groups.values()))


def transitions(bdds: Bdds, f: int) -> Transitions:
    tables, states, size = {}, [f], 0
    for x in (x for x in bdds.order if bdds.supports[f] >> x & 1):
        check_steps(size := size + len(states), limits.CIRCUIT_ELEMENTS)
        after = [node[1:] if (node := bdds.node(g))[0] == x else (g, g) for g in states]
        states = list(dict.fromkeys(g for pair in after for g in pair if g != FALSE))
        numbers = {FALSE: -1} | {g: state for state, g in enumerate(states)}
        tables[x] = np.array([(numbers[low], numbers[high]) for low, high in after])
    return tables


def _bits(tables: Transitions) -> int:
    return (max(map(len, tables.values()), default=1) - 1).bit_length()
