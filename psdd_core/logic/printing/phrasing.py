"""Turns a formula over binary variables back into comparisons of columns, such as `sky = rain`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

import numpy as np

from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.logic.columns.values import ORDERS, RELATIONS, different, has_value, value_keys
from psdd_core.logic.columns.worlds import value_cells
from psdd_core.logic.expression import TRUE, Expr, conjunction, disjunction, literal
from psdd_core.logic.three_valued import evaluate, truths_by_name
from psdd_core.rows import Bools

MOST_PAIRS = 10_000
"""A comparison of two columns is recognised only if they have at most this many pairs of values."""


def in_values(expr: Expr, columns: Sequence[Column]) -> Expr:
    """The formula with comparisons in place of the columns' variables.

    The two are equivalent in every world where each column has exactly one value.
    """
    owners = valued_variables(tuple(columns))
    return _Phraser(owners).say(expr) if owners else expr


@lru_cache(maxsize=8)
def valued_variables(columns: tuple[Column, ...]) -> dict[str, Column]:
    """The column of each variable that stands for a value."""
    return {name: column for column in columns for name in column.variables if name != column.name}


def statement(column: Column, places: Sequence[int]) -> Expr:
    """The shortest way to say that the column has one of these values."""
    name, count = literal(column.name), len(column.values)
    runs = [[place for _, place in run] for _, run in groupby(enumerate(places), lambda p: p[1] - p[0])]
    others = [place for place in range(count) if place not in places]
    if column.cuts:
        if len(others) == 1 and len(runs) == 2 and (single := _bins(column, others)).name == "=":
            return replace(single, name="≠")
        return disjunction(_bins(column, run) for run in runs)
    if column.kind == "number" and len(runs) == 1 and len(places) > 1:
        low, high = _value(column.values[places[0]]), _value(column.values[places[-1]])
        if others == [0]:
            return Expr("compare", (name, _value(column.values[0])), ">")
        if places[0] == 0 or places[-1] == count - 1:
            return Expr("compare", (name, high), "≤") if places[0] == 0 else Expr("compare", (name, low), "≥")
        if len(places) > 2:
            return Expr("compare", (low, name, high), "≤ ≤")
    negated = 0 < len(others) < len(places)
    values = [_value(column.values[place]) for place in (others if negated else places)]
    relation, opposite = ("∈", "∉") if len(values) > 1 else ("=", "≠")
    return Expr("compare", (name, *values), opposite if negated else relation)


def _bins(column: Column, run: Sequence[int]) -> Expr:
    """The comparison that covers these neighbouring bins."""
    name, cuts = literal(column.name), [None, *column.cuts, None]
    match cuts[run[0]], cuts[run[-1] + 1]:
        case None, (high, closed):
            return Expr("compare", (name, _value(number_text(high))), "≤" if closed else "<")
        case (low, open_), None:
            return Expr("compare", (name, _value(number_text(low))), ">" if open_ else "≥")
        case (low, open_), (high, closed) if low != high:
            args = _value(number_text(low)), name, _value(number_text(high))
            return Expr("compare", args, f"{'<' if open_ else '≤'} {'≤' if closed else '<'}")
    return Expr("compare", (name, _value(number_text(column.cuts[run[-1]][0]))), "=")


def _value(text: str) -> Expr:
    return Expr("value", name=text)


class _Phraser:
    """Walks down a formula, and rewrites the largest parts that are single comparisons."""

    def __init__(self, owners: dict[str, Column]) -> None:
        self.owners = owners

    def say(self, expr: Expr) -> Expr:
        if expr.op in ("compare", "different"):
            return expr
        if whole := _whole(expr, self._columns(expr)):
            return whole
        if expr.op not in ("and", "or"):
            return replace(expr, args=tuple(map(self.say, expr.args))) if expr.args else expr
        join = conjunction if expr.op == "and" else disjunction
        groups: dict[object, list[Expr]] = {}
        for place, arg in enumerate(expr.args):
            # Arguments about the same columns are grouped. An argument about no column stays alone.
            names = frozenset(column.name for column in self._columns(arg))
            groups.setdefault(names or place, []).append(arg)
        said: list[Expr] = []
        for group in groups.values():
            whole = _whole(joined := join(group), self._columns(joined)) if len(group) > 1 else None
            said += [whole] if whole else map(self.say, group)
        return join(said) if said != [*expr.args] else expr

    def _columns(self, expr: Expr) -> tuple[Column, ...]:
        """The columns whose variables `expr` names. Empty if it also names a plain binary variable."""
        found: dict[str, Column] = {}
        for part in expr.walk():
            if part.op == "var":
                if not (column := self.owners.get(part.name)):
                    return ()
                found[column.name] = column
        return tuple(found.values())


def _whole(expr: Expr, columns: tuple[Column, ...]) -> Expr | None:
    """A single comparison that is equivalent to `expr`, if one is found."""
    if len(columns) == 1:
        return _of_one_column(expr, columns[0])
    if not columns or any(column.cuts for column in columns):
        return None
    return _relation(expr, *columns) if len(columns) == 2 else _all_different(expr, columns)


@lru_cache(maxsize=4096)
def _of_one_column(expr: Expr, column: Column) -> Expr | None:
    """A statement about one column. None if no value satisfies `expr`, so that its parts are printed."""
    if not (truth := _truth_table(expr, [column])).any():
        return None
    return TRUE if truth.all() and expr.op != "var" else statement(column, np.flatnonzero(truth).tolist())


@lru_cache(maxsize=1024)
def _relation(expr: Expr, *columns: Column) -> Expr | None:
    """The comparison of two columns, such as a < b, that is equivalent to `expr`, if there is one."""
    left, right = columns
    if len(left.values) * len(right.values) > MOST_PAIRS or has_value(left, right.name):
        return None
    if len(expr.names()) <= 2 < max(len(left.values), len(right.values)):
        return None
    truth = _truth_table(expr, columns)
    if (truth == np.outer(truth.any(axis=1), truth.any(axis=0))).all():  # The columns do not interact.
        return None
    ordered = not np.isnan([*left.numbers, *right.numbers]).any()
    for relation, test in RELATIONS.items():
        if relation in ORDERS and not ordered:
            continue
        ours, theirs = (left.numbers, right.numbers) if relation in ORDERS else value_keys(left, right)
        if truth.tolist() == [[test(a, b) for b in theirs] for a in ours]:
            return Expr("compare", (literal(left.name), literal(right.name)), relation)
    return None


def _all_different(expr: Expr, columns: Sequence[Column]) -> Expr | None:
    """`different(…)` over the columns, if `expr` is its encoding."""

    def counts(parts: Iterable[Expr]) -> set[object]:
        return {(part.op, part.k, frozenset(part.args)) for part in parts}

    if expr.op != "and" or any(arg.op not in ("atmost", "exactly") for arg in expr.args):
        return None
    first, second, *_ = value_keys(*columns)
    if set(first).isdisjoint(second):
        return None
    if counts(expr.args) != counts(different(columns).args):
        return None
    return Expr("different", tuple(literal(column.name) for column in columns))


def _truth_table(expr: Expr, columns: Sequence[Column]) -> Bools:
    """Whether `expr` holds for each combination of values, in an array with an axis for each column."""
    shape = [len(column.values) for column in columns]
    cells = [
        value_cells(column)[places.ravel()] for column, places in zip(columns, np.indices(shape), strict=True)
    ]
    rows, variables = np.hstack(cells), [name for column in columns for name in column.variables]
    return (evaluate(expr, truths_by_name(expr, variables, rows), len(rows)) > 0).reshape(shape)
