"""A formula as a finite automaton, which reads a world's variables in the order of a vtree's leaves.

The automaton's state is the part of the formula that remains to be satisfied: a node of the formula's BDD.
"""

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

FEW_BITS = 10
"""If the groups' states take no more bits than this, one BDD for all is cheap and gives a smaller product."""
STATE_BITS = 58
"""The groups' states must fit side by side in this many bits of an integer."""
FEW_NODES = 2_000
"""If one BDD for all the groups has at most this many nodes, it is used, as it can have far fewer states."""
FAILED = -(2**59)
"""Added to a state when a group fails. The state stays negative even if every group adds it."""
MOST_GROUPS = 12
"""With more groups than this, one BDD for all tends to have fewer states than the groups' combinations."""

Transitions = dict[int, Indices]
"""For each variable that a BDD tests, a table of the next state by state and value. Failure is -1."""


class Automaton:
    """The automaton starts in state 0. After a world that satisfies the formula, it is in state 0 again.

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
        """The variables that the automaton reads, as the bits of an integer."""

    def step(self, x: int, states: Indices, values: ArrayLike) -> Indices:
        """The state that each state goes to on reading its value of x. A negative state means failure."""
        after = states.copy()
        for shift, mask, change in self._fields[x]:
            after += change.take((states >> shift & mask) * 2 + np.asarray(values))
        return after


def check_steps(steps: int, limit: int) -> None:
    """Refuse a query that takes too many steps, with advice on what to change."""
    if steps > limit:
        raise TooLargeError(
            f"This query outgrows the limit of {limit:,} steps: it ties together too many variables that lie "
            "far apart in the vtree. A formula over fewer variables would help."
        )


def _groups(conjuncts: Sequence[Expr], bdds: Bdds, columns: Sequence[Column]) -> list[Expr]:
    """Group the conjuncts by the last column that they mention.

    Such conjuncts need few states together. For a < c and b < c, only the greater of a and b matters.
    """
    level = {bdds.variables[x]: place for x, place in bdds.levels.items()}
    column_of = {variable: column.name for column in columns for variable in column.variables}
    groups = defaultdict(list)
    for conjunct in conjuncts:
        names = conjunct.names()
        last = max(names, key=level.__getitem__) if len(names) > 1 else ""  # literals need no state
        groups[column_of.get(last, last)].append(conjunct)
    return list(map(conjunction, groups.values()))


def transitions(bdds: Bdds, f: int) -> Transitions:
    """The automaton of one BDD. Its states are numbered anew after each variable."""
    tables, states, size = {}, [f], 0
    for x in (x for x in bdds.order if bdds.supports[f] >> x & 1):
        check_steps(size := size + len(states), limits.CIRCUIT_ELEMENTS)
        after = [node[1:] if (node := bdds.node(g))[0] == x else (g, g) for g in states]
        states = list(dict.fromkeys(g for pair in after for g in pair if g != FALSE))
        numbers = {FALSE: -1} | {g: state for state, g in enumerate(states)}
        tables[x] = np.array([(numbers[low], numbers[high]) for low, high in after])
    return tables


def _bits(tables: Transitions) -> int:
    """How many bits a state of this automaton takes."""
    return (max(map(len, tables.values()), default=1) - 1).bit_length()
