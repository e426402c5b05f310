"""Binary decision diagrams (BDDs), each named by a small integer. Start here to work with formulas.

A reduced ordered BDD (Bryant 1986) tests variables in a fixed order, and shares all equal subgraphs. So
equivalent formulas have the same BDD. Here, a *variable* x is an index into a list of names, and its *level*
is its position in the order. A node's *low* and *high* children are followed if x is false and true.

A BDD has three forms, each for one job:

    a number in a `Bdds`  The form that the rest of the project uses. Numbers do not depend on which of the
                          dd library's engines is installed, so a seed gives the same circuit with either.
    a `NodeTable`         A NumPy array with a row for each node. Compiling builds these in bulk, and they
                          are cached and pickled. `Expr("bdd")` holds one, so that it can stand in a formula.
    a `Handle`            dd's own node. dd does the general operations, and frees nodes that are not needed.

`Bdds.load` and `Bdds.table` convert between the first two, and `Manager` between the last two. The BDDs page
animates a `Diagram` of its own, because it must also show decision trees, which are not reduced.

One extension serves large sparse formulas. A *conjunction node* stands for f ∧ g, where f tests only earlier
variables than g. An ordinary BDD would need a copy of f for every g that follows it.
"""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from math import inf, prod

import numpy as np

from psdd_core import limits
from psdd_core.logic.bdd.conjoining import conjoin_groups
from psdd_core.logic.bdd.manager import (
    BOTH,
    CONSTANTS,
    BddTooLargeError,
    Handle,
    Manager,
    NodeTable,
    allow_recursion,
)
from psdd_core.logic.expression import Expr

FALSE, TRUE = 0, 1
SMALL = 16
"""A formula over no more variables than this has a small BDD in any order."""


class Bdds:
    """A growing set of BDDs over `variables`, tested in `order`. Equivalent formulas get the same number.

    The nodes are stored here, and dd gets a copy of those that an operation needs. The class is not
    thread-safe.

    >>> bdds = Bdds(("A", "B"))
    >>> either = bdds.disjoin(bdds.literal(0, True), bdds.literal(1, True))
    >>> bdds.count(either), bdds.cofactors(either, 0) == (bdds.literal(1, True), TRUE)
    (3, True)
    """

    def __init__(self, variables: Sequence[str], order: Sequence[int] | None = None) -> None:
        self.variables = tuple(variables)
        self.order = tuple(range(len(variables)) if order is None else order)
        self.levels = {x: level for level, x in enumerate(self.order)}
        self.supports = [0, 0]
        """For each formula, the variables that it depends on, as a bit mask: bit x is variable x."""
        allow_recursion(len(variables))
        self.halves: dict[int, tuple[int, int]] = {}
        """For each conjunction node, its two parts: over the earlier and over the later variables.

        Once there is a conjunction node, equivalent formulas can have different numbers.
        """
        self._nodes = _Nodes(self)
        self._level = {**self.levels, -1: len(variables)}  # ⊥ and ⊤ "test" -1, below every level.
        self._decisions: dict[tuple[int, int, int], int] = {}
        self._cofactors: dict[tuple[int, int], tuple[int, int]] = {}
        self._unions: dict[tuple[int, ...], int] = {}
        self._counts = {FALSE: 0, TRUE: 1 << len(variables)}
        self._handles: dict[int, Handle] = {}
        self._numbers: dict[Handle, int] = {}

    def compile(self, expr: Expr, max_nodes: float = inf, max_partial_nodes: int | None = None) -> int:
        """Return the number of `expr`. Raises BddTooLargeError if its BDD passes `limits.BDD_NODES`.

        For a large conjunction or disjunction, `max_nodes` can set a lower limit on the result, and
        `max_partial_nodes` on the BDDs of some of its parts together.
        """
        inner, negated = (expr.args[0], True) if expr.op == "not" else (expr, False)
        if len(self.variables) <= SMALL or inner.op not in ("and", "or"):
            return self._number(self._manager.compile(expr))
        # By De Morgan's law, a disjunction is the conjunction of its negated parts, with ⊥ and ⊤ exchanged.
        parts = inner.args if inner.op == "and" else [Expr("not", (arg,)) for arg in inner.args]
        false, f = (FALSE, TRUE) if negated == (inner.op == "or") else (TRUE, FALSE)
        found = list(conjoin_groups(parts, self._manager, max_partial_nodes or 2 * limits.BDD_NODES))
        if sum(len(table) - 2 for table in found) > min(max_nodes, limits.BDD_NODES):
            raise BddTooLargeError
        for table in found:  # The groups share no level, so each is stacked on the ones below it.
            f = self.load(table, false, f)
        return f

    def load(self, table: NodeTable, false: int = FALSE, true: int = TRUE) -> int:
        """Return the table's formula. `false` and `true`, which test only later levels, replace ⊥ and ⊤."""
        numbers, order, node = [false, true], self.order, self._node
        for level, low, high in table[2:].tolist():
            if level == BOTH:
                numbers.append(self._both(numbers[low], numbers[high]))
            else:
                numbers.append(node(order[level], numbers[low], numbers[high]))
        return numbers[len(table) - 1]

    def table(self, f: int) -> NodeTable:
        """Return all the nodes with numbers up to f, as a table. They must not be conjunction nodes."""
        nodes = map(self._nodes.__getitem__, range(2, f + 1))
        return np.array([*CONSTANTS[: f + 1], *((self.levels[x], *rest) for x, *rest in nodes)], np.int32)

    def node(self, f: int) -> tuple[int, int, int]:
        """Return the first variable that f tests, and f's low and high children."""
        return self._nodes[f]

    def decision(self, x: int, low: int, high: int) -> int:
        """Return (¬x ∧ low) ∨ (x ∧ high), wherever x stands in the order."""
        f = self._decisions.get((x, low, high))
        if f is None:
            nodes, levels = self._nodes, self._level
            (y, low0, low1), (z, high0, high1) = nodes[low], nodes[high]
            top = y if levels[y] <= levels[z] else z
            if levels[x] < levels[top]:
                return self._node(x, low, high)
            if y != top:
                low0 = low1 = low
            if z != top:
                high0 = high1 = high
            if x == top:
                return self._node(x, low0, high1)
            f = self._node(top, self.decision(x, low0, high0), self.decision(x, low1, high1))
            self._decisions[x, low, high] = f
        return f

    def literal(self, x: int, value: bool) -> int:
        return self.decision(x, FALSE, TRUE) if value else self.decision(x, TRUE, FALSE)

    def ite(self, f: int, then: int, otherwise: int) -> int:
        """If-then-else: return (f ∧ then) ∨ (¬f ∧ otherwise)."""
        return self._number(self._manager.ite(self._handle(f), self._handle(then), self._handle(otherwise)))

    def conjoin(self, f: int, g: int) -> int:
        return g if f == TRUE else f if g == TRUE else self.ite(f, g, FALSE)

    def conjoin_within(self, formulas: Iterable[int], max_nodes: int) -> int | None:
        """Conjoin the formulas. Return None as soon as a partial result has more than `max_nodes` nodes."""
        whole = self._handle(TRUE)
        for f in formulas:
            whole = self._manager.ite(self._handle(f), whole, self._handle(FALSE))
            if whole.dag_size > max_nodes:
                return None
        return self._number(whole)

    def disjoin(self, *formulas: int) -> int:
        ite, true = self._manager.ite, self._handle(TRUE)
        either = reduce(lambda f, g: ite(f, true, g), map(self._handle, formulas), self._handle(FALSE))
        return self._number(either)

    def disjoin_exclusive(self, formulas: list[int]) -> int:
        """Like `disjoin`, for mutually exclusive formulas such as primes. It is quicker, as it avoids dd."""
        if len(formulas) < 2:
            return formulas[0] if formulas else FALSE
        if (f := self._unions.get(key := tuple(formulas))) is None:
            tests, levels = [self._nodes[f] for f in formulas], self._level
            top = self.order[min([levels[test[0]] for test in tests])]
            lows, highs = [], []
            for f, (x, low, high) in zip(formulas, tests, strict=True):
                if x != top:
                    low = high = f
                if low != FALSE:
                    lows.append(low)
                if high != FALSE:
                    highs.append(high)
            f = self._unions[key] = self._node(
                top, self.disjoin_exclusive(lows), self.disjoin_exclusive(highs)
            )
        return f

    def negate(self, f: int) -> int:
        return self.ite(f, FALSE, TRUE)

    def cofactors(self, f: int, x: int) -> tuple[int, int]:
        """Return f|¬x and f|x: f with x set to false, and with x set to true."""
        top, low, high = self._nodes[f]
        if top == x:
            return low, high
        if not self.supports[f] >> x & 1:
            return f, f
        pair = self._cofactors.get((f, x))
        if pair is None:
            (low0, low1), (high0, high1) = self.cofactors(low, x), self.cofactors(high, x)
            pair = self._cofactors[f, x] = self._node(top, low0, high0), self._node(top, low1, high1)
        return pair

    def forget(self, f: int, xs: Iterable[int]) -> int:
        """Quantify the variables away: replace f by f|x ∨ f|¬x, for each x in turn."""
        names = {str(self.levels[x]) for x in xs}
        return self._number(self._manager.run(self._manager.dd.exist, names, self._handle(f)))

    def count(self, f: int, scope: int | None = None) -> int:
        """Count f's models over all variables, or over `scope`, a bit mask that covers f's support."""
        if f not in self._counts:
            if f in self.halves:
                self._counts[f] = prod(map(self.count, self.halves[f])) >> len(self.variables)
            else:
                _, low, high = self._nodes[f]
                self._counts[f] = (self.count(low) + self.count(high)) // 2
        return self._counts[f] >> (0 if scope is None else len(self.variables) - scope.bit_count())

    def pick(self, f: int) -> dict[int, bool]:
        """Return values that make a satisfiable f true, whatever values the other variables have."""
        values = {}
        while f > TRUE:
            x, low, high = self._nodes[f]
            values[x] = low == FALSE
            f = high if values[x] else low
        return values

    def is_cube(self, f: int) -> bool:
        """Whether f is a conjunction of literals."""
        while f > TRUE:
            _, low, high = self._nodes[f]
            if low != FALSE and high != FALSE:
                return False
            f = low or high
        return f == TRUE

    def paths(self, f: int, end: int = TRUE) -> Iterator[dict[int, bool]]:
        """Yield the values along each path from f to `end`, true before false. Paths exclude each other.

        >>> bdds = Bdds("AB")
        >>> list(bdds.paths(bdds.decision(0, bdds.literal(1, True), TRUE)))
        [{0: True}, {0: False, 1: True}]
        """
        stack: list[tuple[int, dict[int, bool]]] = [(f, {})]
        while stack:
            f, values = stack.pop()
            if f == end:
                yield values
            elif f > TRUE:
                x, low, high = self.node(f)
                stack += (low, values | {x: False}), (high, values | {x: True})

    def _node(self, x: int, low: int, high: int) -> int:
        """Like `decision`, but x must come before all the variables of `low` and `high`."""
        if low == high:
            return low
        f = self._decisions.get(node := (x, low, high))
        if f is None:
            if (f := len(self.supports)) > limits.BDD_NODES:
                raise BddTooLargeError
            self._decisions[node], self._nodes[f] = f, node
            self.supports.append(self.supports[low] | self.supports[high] | 1 << x)
        return f

    def _both(self, first: int, second: int) -> int:
        """Return first ∧ second as a conjunction node. `first` must test only earlier variables."""
        if first <= TRUE:
            return second if first == TRUE else FALSE
        if (f := self._decisions.get((BOTH, first, second))) is None:
            f = self._decisions[BOTH, first, second] = len(self.supports)
            self.halves[f] = first, second
            self.supports.append(self.supports[first] | self.supports[second])
        return f

    @cached_property
    def _manager(self) -> Manager:
        manager = Manager([self.variables[x] for x in self.order])
        for f, handle in enumerate((manager.dd.false, manager.dd.true)):
            self._handles[f], self._numbers[handle] = handle, f
        # The handles must be freed before the manager. Manager.__init__ says why.
        weakref.finalize(self, list.clear, [self._handles, self._numbers])
        return manager

    def _handle(self, f: int) -> Handle:
        """Copy f into dd."""
        manager = self._manager
        if (handle := self._handles.get(f)) is None:
            x, low, high = self._nodes[f]
            test = manager.tests[self.levels[x]]
            handle = self._handles[f] = manager.ite(test, self._handle(high), self._handle(low))
            self._numbers.setdefault(handle, f)
        return handle

    def _number(self, handle: Handle) -> int:
        """Copy a BDD out of dd."""
        if (f := self._numbers.get(handle)) is None:
            level, low, high = self._manager.node(handle)
            f = self._numbers[handle] = self._node(self.order[level], self._number(low), self._number(high))
            self._handles[f] = handle
        return f


class _Nodes(dict[int, tuple[int, int, int]]):
    """Each formula's (variable, low, high). A conjunction node's entry is worked out on first use."""

    def __init__(self, bdds: Bdds) -> None:
        super().__init__({FALSE: (-1, FALSE, FALSE), TRUE: (-1, TRUE, TRUE)})
        self._bdds = weakref.proxy(bdds)

    def __missing__(self, f: int) -> tuple[int, int, int]:
        first, second = self._bdds.halves[f]
        x, low, high = self[first]
        self[f] = x, self._bdds._both(low, second), self._bdds._both(high, second)
        return self[f]
