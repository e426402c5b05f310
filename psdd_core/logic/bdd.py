"""BDDs on either of dd's back ends, as small integers that mean the same on both."""

import os
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from psdd_core.errors import TooLargeError
from psdd_core.logic.expression import Expr

FALSE, TRUE = 0, 1
MAX_NODES = 1_000_000

Handle = Any
"""One of dd's own nodes: an object in dd.cudd, and a signed integer in pure Python."""


def new_manager() -> Any:
    """CUDD where dd was built with it, unless PSDD_BDD=python. Variables are never reordered."""
    if os.environ.get("PSDD_BDD") != "python":
        try:
            from dd import cudd
        except ImportError:
            pass
        else:
            manager = cudd.BDD(memory_estimate=2**24, initial_cache_size=2**12)
            manager.configure(reordering=False, max_memory=96 * MAX_NODES)
            return manager
    from dd import bdd

    # This is the engine inside dd.autoref. Nothing is freed before the manager, so references go uncounted,
    # and the finalizer that audits them, which is slow and fails on a full manager, is left out.
    manager = type("Manager", (bdd.BDD,), {"__del__": lambda _: None})()
    manager.max_nodes = MAX_NODES
    return manager


class Bdds:
    """Formulas over `variables`, tested in `order`. Equivalent formulas get the same number.

    Not for sharing between threads.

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
        """For each formula, the variables that it depends on: bit x is variable x."""
        # dd's pure-Python operations, and ours, recurse once or twice for each variable.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 2_000 + 4 * len(variables)))
        self._dd = new_manager()
        self._dd.declare(*map(str, self.order))
        self._tests: list[Handle] = [self._dd.var(str(x)) for x in range(len(variables))]
        self._indices = {name: x for x, name in enumerate(variables)}
        self._handles: list[Handle] = [self._dd.false, self._dd.true]
        self._numbers = {handle: number for number, handle in enumerate(self._handles)}
        # In a reference cycle CUDD's manager could be collected before its handles, and then leaks.
        # Held from here, they are never part of one, and go in the right order.
        weakref.finalize(self, list.clear, [self._tests, self._handles, self._numbers])
        self._nodes = [(-1, FALSE, FALSE), (-1, TRUE, TRUE)]
        self._decisions: dict[tuple[int, int, int], int] = {}
        self._cofactors: dict[tuple[int, int], tuple[int, int]] = {}
        self._counts = {FALSE: 0, TRUE: 1 << len(variables)}

    def compile(self, expr: Expr) -> int:
        return self._apply(self._compile, expr)

    def node(self, f: int) -> tuple[int, int, int]:
        """The first variable that f tests, and f with that variable false and true."""
        return self._nodes[f]

    def decision(self, x: int, low: int, high: int) -> int:
        """(¬x ∧ low) ∨ (x ∧ high)."""
        f = self._decisions.get((x, low, high))
        if f is None:
            f = self._apply(self._dd.ite, self._tests[x], self._handles[high], self._handles[low])
            self._decisions[x, low, high] = f
        return f

    def literal(self, x: int, value: bool) -> int:
        return self.decision(x, FALSE, TRUE) if value else self.decision(x, TRUE, FALSE)

    def ite(self, f: int, then: int, otherwise: int) -> int:
        handles = self._handles
        return self._apply(self._dd.ite, handles[f], handles[then], handles[otherwise])

    def conjoin(self, f: int, g: int) -> int:
        return g if f == TRUE else f if g == TRUE else self.ite(f, g, FALSE)

    def disjoin(self, *formulas: int) -> int:
        return self._apply(reduce, self._or, [self._handles[f] for f in formulas], self._dd.false)

    def negate(self, f: int) -> int:
        return self.ite(f, FALSE, TRUE)

    def cofactors(self, f: int, x: int) -> tuple[int, int]:
        """f|¬x and f|x."""
        top, low, high = self._nodes[f]
        if top == x:
            return low, high
        pair = self._cofactors.get((f, x))
        if pair is None:
            let, handle, name = self._dd.let, self._handles[f], str(x)
            pair = self._apply(let, {name: False}, handle), self._apply(let, {name: True}, handle)
            self._cofactors[f, x] = pair
        return pair

    def forget(self, f: int, xs: Iterable[int]) -> int:
        """f|x ∨ f|¬x, for each x in turn."""
        return self._apply(self._dd.exist, {str(x) for x in xs}, self._handles[f])

    def count(self, f: int, scope: int | None = None) -> int:
        """The exact number of models over `scope`, a mask that covers f's variables; by default over all."""
        if f not in self._counts:
            _, low, high = self._nodes[f]
            self._counts[f] = (self.count(low) + self.count(high)) // 2
        return self._counts[f] >> (0 if scope is None else len(self.variables) - scope.bit_count())

    def pick(self, f: int) -> dict[int, bool]:
        """Values that make a satisfiable f true, whatever the other variables are."""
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

    def _apply(self, operation: Callable[..., Handle], *args: Any) -> int:
        # CUDD reports that it is full with ValueError, and pure Python with RuntimeError. Ours is raised
        # afterwards, so that it keeps no traceback full of handles alive.
        try:
            return self._number(operation(*args))
        except RecursionError:
            raise
        except (ValueError, RuntimeError):
            del args
        raise TooLargeError(
            f"The formula's BDD outgrows the limit of {MAX_NODES:,} nodes: too many of its variables depend "
            "on each other. Fewer constraints, or constraints over fewer variables, would help."
        )

    def _number(self, handle: Handle) -> int:
        f = self._numbers.get(handle)
        if f is None:
            level, low, high = self._dd.succ(handle)
            if isinstance(handle, int):
                low, high = (-low, -high) if handle < 0 else (low, high)
            elif handle.negated:
                low, high = ~low, ~high
            node = x, low, high = self.order[level], self._number(low), self._number(high)
            f = self._numbers[handle] = self._decisions[node] = len(self._nodes)
            if f > MAX_NODES:
                raise ValueError("full")
            self._handles.append(handle)
            self._nodes.append(node)
            self.supports.append(self.supports[low] | self.supports[high] | 1 << x)
        return f

    def _or(self, f: Handle, g: Handle) -> Handle:
        return self._dd.ite(f, self._dd.true, g)

    def _compile(self, expr: Expr) -> Handle:
        dd = self._dd
        if expr.op == "var":
            return self._tests[self._indices[expr.name]]
        if expr.op in ("true", "false"):
            return dd.true if expr.op == "true" else dd.false
        args = [self._compile(arg) for arg in expr.args]
        if expr.op == "not":
            return dd.apply("not", args[0])
        if expr.op == "implies":
            return reduce(lambda then, condition: dd.ite(condition, then, dd.true), reversed(args))
        # The rest commute. Taken from the bottom up, each argument disturbs only the top of the result.
        args.sort(key=lambda handle: dd.succ(handle)[0], reverse=True)
        if expr.op in ("and", "or", "xor", "iff"):
            name = "<=>" if expr.op == "iff" else expr.op
            return reduce(lambda result, arg: dd.apply(name, arg, result), args)
        # allowed[c]: given c true arguments among those still to come, what the ones taken must satisfy.
        k = min(expr.k, len(args) + 1)
        ends = [expr.op == "atmost"] * k + [True, expr.op == "atleast"]
        allowed = [dd.true if end else dd.false for end in ends]
        for to_come, arg in zip(range(len(args) - 1, -1, -1), args, strict=True):
            for c in range(min(k, to_come) + 1):
                allowed[c] = dd.ite(arg, allowed[c + 1], allowed[c])
        return allowed[0]
