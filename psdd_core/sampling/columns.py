"""Lets the sampler treat a column, which is a variable with several values, as one variable.

A column has a binary variable for each value, and the formula says that exactly one of them is true. A
*whole* column gets a subtree of the vtree to itself. In a prime ordering and in the sampler's steps, its
first variable stands for all of it. Below the root of its subtree, there is nothing left to choose.
"""

from collections.abc import Mapping, Sequence

from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.formula import Formula
from psdd_core.sampling.settings import Settings
from psdd_core.sampling.skeleton import OverBudgetError
from psdd_core.vtrees.typed import indices

ColumnVariables = Mapping[int, tuple[int, ...]]
"""The variables of each whole column, in the order of its values, keyed by the first of them."""


def whole_columns(formula: Formula, settings: Settings) -> ColumnVariables:
    """Return the columns to treat as one variable: all but those that the prime ordering pulls apart."""
    if not (settings.whole_columns and formula.columns):
        return {}
    index = {name: x for x, name in enumerate(formula.variables)}
    position = {x: i for i, x in enumerate(indices(settings.ordering, formula.variables, "prime ordering"))}
    constraints, found = set(formula.constraints), {}
    for column in formula.columns:
        if len(column.variables) > 1 and column.rule in constraints:
            variables = tuple(index[name] for name in column.variables)
            listed = [position[x] for x in variables if x in position]
            if not listed or len(variables) == len(listed) == max(listed) - min(listed) + 1:
                found[variables[0]] = variables
    return found


def gathered(order: Sequence[int], columns: ColumnVariables, given: Sequence[int] = ()) -> list[list[int]]:
    """Group an order's variables: each column goes where its first variable is, and others stand alone.

    A column that is part of the `given` prime ordering keeps the order that it has there.

    >>> gathered([2, 3, 0, 4, 1], {0: (0, 1, 2)})
    [[3], [0, 1, 2], [4]]
    """
    if not columns:
        return [[x] for x in order]
    position = {x: i for i, x in enumerate(given)}
    rest = later_variables(columns)
    return [sorted(columns.get(x, [x]), key=lambda y: position.get(y, 0)) for x in order if x not in rest]


def later_variables(columns: ColumnVariables) -> set[int]:
    """Return the variables that their column's first variable stands for."""
    return {x for variables in columns.values() for x in variables[1:]}


class ColumnFormulas:
    """The operations on BDDs that branching on a whole column needs. A column is named by its key."""

    def __init__(self, bdds: Bdds, columns: ColumnVariables) -> None:
        self._bdds, self._columns = bdds, columns
        self.masks = {x: sum(1 << y for y in variables) for x, variables in columns.items()}
        """The variables of each column, as a bit mask."""
        self._values: dict[int, list[int]] = {}
        self._restrictions: dict[tuple[int, int], tuple[int, ...]] = {}

    def values(self, column: int) -> list[int]:
        """Return a formula for each value: its variable is true, and the column's others are false."""
        if column not in self._values:
            bdds, none, values = self._bdds, TRUE, dict[int, int]()
            for x in sorted(self._columns[column], key=bdds.levels.__getitem__, reverse=True):
                values = {y: bdds.decision(x, f, FALSE) for y, f in values.items()}
                values[x], none = bdds.decision(x, FALSE, none), bdds.decision(x, none, FALSE)
            self._values[column] = [values[x] for x in self._columns[column]]
        return self._values[column]

    def any_value(self, column: int) -> int:
        """Return the formula that says that the column has exactly one value."""
        return self._bdds.disjoin_exclusive(self.values(column))

    def restrict(self, f: int, column: int, max_nodes: float) -> tuple[int, ...]:
        """Return what remains of f for each of the column's values, in one pass over f's BDD.

        Raises OverBudgetError once there are more than `max_nodes` BDD nodes in all.
        """
        bdds, variables = self._bdds, self._columns[column]
        if not bdds.supports[f] & self.masks[column]:
            return (f,) * len(variables)
        if (f, column) not in self._restrictions:
            x, low, high = bdds.node(f)
            lows, highs = self.restrict(low, column, max_nodes), self.restrict(high, column, max_nodes)
            if self.masks[column] >> x & 1:  # x is true for its own value, and false for all the others.
                own = variables.index(x)
                remains = (*lows[:own], highs[own], *lows[own + 1 :])
            else:
                pairs = list(zip(lows, highs, strict=True))
                nodes = {pair: bdds.decision(x, *pair) for pair in dict.fromkeys(pairs)}
                remains = tuple(map(nodes.__getitem__, pairs))
            if len(bdds.supports) > max_nodes:
                raise OverBudgetError
            self._restrictions[f, column] = remains
        return self._restrictions[f, column]
