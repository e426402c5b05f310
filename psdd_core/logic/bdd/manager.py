"""dd's two engines behind one face: CUDD where dd was built with it, and else pure Python."""

import os
import sys
import weakref
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.errors import TooLargeError
from psdd_core.logic.expression import Expr

_T = TypeVar("_T")
Handle = Any
"""One of dd's own nodes."""
NodeTable: TypeAlias = NDArray[np.int32]
"""A row (level, low, high) for each node: ⊥, ⊤, and then children before parents. The last is the root."""

CONSTANTS = (2**31 - 1, 0, 0), (2**31 - 1, 1, 1)
BOTH = -1
"""In place of a level: the node is low ∧ high, two formulas over earlier and over later variables."""
GARBAGE = 200_000
"""The nodes that the pure-Python engine may add between two collections."""


class BddTooLargeError(TooLargeError):
    def __init__(self, message: str = "") -> None:
        # It takes a message only so that it can be pickled, on its way back from a worker.
        super().__init__(
            message
            or f"The formula's BDD outgrows the limit of {limits.BDD_NODES:,} nodes in each order tried. "
            "No setting raises that limit. Constraints that tie fewer variables together would help."
        )


def new_manager() -> Any:
    """CUDD unless PSDD_BDD=python. Either has room for an operand and a result of the largest size."""
    if os.environ.get("PSDD_BDD") != "python":
        try:
            from dd import cudd
        except ImportError:
            pass
        else:
            manager = cudd.BDD(memory_estimate=2**24, initial_cache_size=2**12)
            manager.configure(reordering=False, max_memory=96 * limits.BDD_NODES)
            return manager
    from dd import autoref, bdd

    manager = autoref.BDD()
    # The finalizer that audits references is slow, and fails on a full manager.
    manager._bdd.__class__ = type("Unaudited", (bdd.BDD,), {"__del__": lambda _: None})
    manager._bdd.max_nodes = 2 * limits.BDD_NODES + GARBAGE
    return manager


class Manager:
    """dd's nodes over the variables `names`, which are tested in that order and never reordered."""

    def __init__(self, names: Sequence[str]) -> None:
        allow_recursion(len(names))
        self.dd = new_manager()
        self.dd.declare(*map(str, range(len(names))))
        self.levels = {name: level for level, name in enumerate(names)}
        self.tests: list[Handle] = [self.dd.var(str(level)) for level in range(len(names))]
        # In a reference cycle CUDD's manager could be collected before its handles, and then leaks.
        # Held from here, they are never part of one, and go in the right order.
        weakref.finalize(self, self.tests.clear)
        self._collect_at = GARBAGE if hasattr(self.dd, "collect_garbage") else 0  # CUDD does it unasked

    def run(self, operation: Callable[..., _T], *args: Any) -> _T:
        """Work on dd's nodes, for which only the nodes still in use count against the limit."""
        if self._collect_at and len(self.dd) > self._collect_at:
            self.dd.collect_garbage()
            self._collect_at = len(self.dd) + GARBAGE
        # CUDD reports that it is full with ValueError, and pure Python with RuntimeError. Ours is raised
        # afterwards, so that it keeps no traceback full of handles alive.
        try:
            return operation(*args)
        except RecursionError:
            raise
        except (ValueError, RuntimeError):
            del args
        raise BddTooLargeError

    def ite(self, f: Handle, then: Handle, otherwise: Handle) -> Handle:
        return self.run(self.dd.ite, f, then, otherwise)

    def node(self, handle: Handle) -> tuple[int, Handle, Handle]:
        """The level of its first test, and what follows if that is false and if it is true."""
        level, low, high = self.dd.succ(handle)
        return (level, ~low, ~high) if handle.negated else (level, low, high)

    def table(self, root: Handle) -> NodeTable:
        rows: list[tuple[int, int, int]] = list(CONSTANTS)
        if root.dag_size > limits.BDD_NODES:
            del root
            raise BddTooLargeError
        last = self._row(root, rows, {self.dd.false: 0, self.dd.true: 1})
        return np.array(rows[: last + 1], np.int32)

    def load(self, rows: Sequence[Sequence[int]], tests: Sequence[Handle | None]) -> Handle:
        """A table's formula with `tests` in place of its variables. Those that have none are forgotten."""
        handles = [false := self.dd.false, true := self.dd.true]
        for level, low, high in rows[2:]:
            if level == BOTH:
                handles.append(self.ite(handles[low], handles[high], false))
            elif (test := tests[level]) is None:
                handles.append(self.ite(handles[low], true, handles[high]))
            else:
                handles.append(self.ite(test, handles[high], handles[low]))
        return handles[len(rows) - 1]

    def compile(self, expr: Expr) -> Handle:
        return self.run(self._compile, expr)

    def _row(self, handle: Handle, rows: list[tuple[int, int, int]], numbers: dict[Handle, int]) -> int:
        if (number := numbers.get(handle)) is None:
            level, low, high = self.node(handle)
            rows.append((level, self._row(low, rows, numbers), self._row(high, rows, numbers)))
            number = numbers[handle] = len(rows) - 1
        return number

    def _compile(self, expr: Expr) -> Handle:
        dd, ite = self.dd, self.ite
        if expr.op == "var":
            return self.tests[self.levels[expr.name]]
        if expr.op in ("true", "false"):
            return dd.true if expr.op == "true" else dd.false
        args = [self._compile(arg) for arg in expr.args]
        if expr.op == "not":
            return ~args[0]
        if expr.op == "bdd":
            return self.load(expr.nodes(), args)
        if expr.op == "implies":
            return reduce(lambda then, condition: ite(condition, then, dd.true), reversed(args))
        # The rest commute. Taken from the bottom up, each argument disturbs only the top of the result.
        args.sort(key=lambda handle: handle.level, reverse=True)
        if expr.op in ("and", "or", "xor", "iff"):
            name = "<=>" if expr.op == "iff" else expr.op
            return reduce(lambda result, arg: self.run(dd.apply, name, arg, result), args)
        # allowed[c]: given c true arguments among those still to come, what the ones taken must satisfy.
        k = min(expr.k, len(args) + 1)
        ends = [expr.op == "atmost"] * k + [True, expr.op == "atleast"]
        allowed = [dd.true if end else dd.false for end in ends]
        for to_come, arg in zip(range(len(args) - 1, -1, -1), args, strict=True):
            for c in range(min(k, to_come) + 1):
                allowed[c] = ite(arg, allowed[c + 1], allowed[c])
        return allowed[0]


def allow_recursion(variables: int) -> None:
    """dd's pure-Python operations, and ours, recurse once or twice for each variable."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2_000 + 4 * variables))
