"""A wrapper around the dd library, which hides the differences between its two engines.

dd uses the C library CUDD where it was built with it, and pure Python elsewhere. `bdds.py` explains the two
forms of a BDD that are defined here, `Handle` and `NodeTable`.
"""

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
"""A reference to one of dd's own nodes. The node lives as long as a handle to it does."""
NodeTable: TypeAlias = NDArray[np.int32]
"""A row (level, low, high) for each node: ⊥, ⊤, and then children before parents. The last is the root."""

CONSTANTS = (2**31 - 1, 0, 0), (2**31 - 1, 1, 1)
"""The first two rows of a NodeTable. Their level is below every variable's."""
BOTH = -1
"""The level that marks a conjunction node in a NodeTable. Such a row stands for low ∧ high."""
GARBAGE_NODES = 200_000
"""The nodes that the pure-Python engine may add between two garbage collections."""


class BddTooLargeError(TooLargeError):
    def __init__(self, message: str = "") -> None:
        # It takes a message only so that it can be pickled, on its way back from a worker.
        super().__init__(
            message
            or f"The formula's BDD outgrows the limit of {limits.BDD_NODES:,} nodes in each order tried. "
            "No setting raises that limit. Constraints that tie fewer variables together would help."
        )


def new_manager() -> Any:
    """Return a dd manager: CUDD's if there is one, unless the environment says PSDD_BDD=python.

    Either engine gets room for two BDDs of the largest size allowed: an operand and a result.
    """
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
    # dd checks all reference counts when a manager is freed. That is slow, and fails on a full manager.
    manager._bdd.__class__ = type("Unaudited", (bdd.BDD,), {"__del__": lambda _: None})
    manager._bdd.max_nodes = 2 * limits.BDD_NODES + GARBAGE_NODES
    return manager


class Manager:
    """Builds BDDs in dd. The variables `names` are tested in that order, and are never reordered."""

    def __init__(self, names: Sequence[str]) -> None:
        allow_recursion(len(names))
        self.dd = new_manager()
        self.dd.declare(*map(str, range(len(names))))
        self.levels = {name: level for level, name in enumerate(names)}
        self.tests: list[Handle] = [self.dd.var(str(level)) for level in range(len(names))]
        """For each level, the BDD of its variable alone."""
        # If CUDD's manager is freed before its handles, its memory leaks, and in a reference cycle that can
        # happen. The finalizer holds the handles from outside any cycle, and frees them first.
        weakref.finalize(self, self.tests.clear)
        # CUDD collects its garbage by itself.
        self._collect_at = GARBAGE_NODES if hasattr(self.dd, "collect_garbage") else 0

    def run(self, operation: Callable[..., _T], *args: Any) -> _T:
        """Call a dd operation, after any due garbage collection. Raises BddTooLargeError if dd is full."""
        if self._collect_at and len(self.dd) > self._collect_at:
            self.dd.collect_garbage()
            self._collect_at = len(self.dd) + GARBAGE_NODES
        # A full CUDD raises ValueError, and the pure-Python engine RuntimeError. Our error is raised outside
        # the `except` block, so that it does not keep the old traceback and its handles alive.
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
        """Return the level, low child and high child. dd stores ¬f as a flag on f, which is undone here."""
        level, low, high = self.dd.succ(handle)
        return (level, ~low, ~high) if handle.negated else (level, low, high)

    def table(self, root: Handle) -> NodeTable:
        """Copy a BDD out of dd."""
        rows: list[tuple[int, int, int]] = list(CONSTANTS)
        if root.dag_size > limits.BDD_NODES:
            del root
            raise BddTooLargeError
        last = self._row(root, rows, {self.dd.false: 0, self.dd.true: 1})
        return np.array(rows[: last + 1], np.int32)

    def load(self, rows: Sequence[Sequence[int]], tests: Sequence[Handle | None]) -> Handle:
        """Copy a table into dd, with the BDD `tests[level]` in place of each level's variable.

        Where that is None, the variable is quantified existentially.
        """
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
        """Add the node and its descendants to `rows`, unless they are there, and return the node's row."""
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
        # The other operators commute. Taken from the bottom up, each argument changes only the result's top.
        args.sort(key=lambda handle: handle.level, reverse=True)
        if expr.op in ("and", "or", "xor", "iff"):
            name = "<=>" if expr.op == "iff" else expr.op
            return reduce(lambda result, arg: self.run(dd.apply, name, arg, result), args)
        return self._counting(expr, args)

    def _counting(self, expr: Expr, args: list[Handle]) -> Handle:
        """Compile exactly, atmost or atleast by dynamic programming over its compiled arguments.

        allowed[c] is what the arguments taken so far must satisfy, if c of the others are true. The last
        entry stands for every count above k.
        """
        dd, ite = self.dd, self.ite
        k = min(expr.k, len(args) + 1)
        ends = [expr.op == "atmost"] * k + [True, expr.op == "atleast"]
        allowed = [dd.true if end else dd.false for end in ends]
        for to_come, arg in zip(range(len(args) - 1, -1, -1), args, strict=True):
            for c in range(min(k, to_come) + 1):
                allowed[c] = ite(arg, allowed[c + 1], allowed[c])
        return allowed[0]


def allow_recursion(variables: int) -> None:
    """Raise Python's recursion limit, since BDD operations recurse once or twice for each variable."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2_000 + 4 * variables))
