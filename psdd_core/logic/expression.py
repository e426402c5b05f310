"""The syntax tree of a formula."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

Operator = Literal[
    "var", "true", "false", "not", "and", "or", "xor", "implies", "iff", "exactly", "atmost", "atleast",
    "bdd", "compare", "different", "value",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Expr:
    """An operator and its arguments.

    `and`, `or`, `xor` and `iff` take two or more and fold from the left; `implies` folds from the right.
    A `var` has a `name`, and the three counting operators have a bound `k`. A `bdd` is a function of its
    arguments, given by the BDD in `table`: the bytes of a NodeTable whose level i tests argument i.

    `compare`, `different` and `value` are about columns, and occur only in typed or printed formulas. A
    comparison's `name` holds the relations between its arguments, as "≤ <" does in 14 ≤ age < 30.
    """

    op: Operator
    args: tuple[Expr, ...] = ()
    name: str = ""
    k: int = 0
    table: bytes = field(default=b"", repr=False)

    def walk(self) -> Iterator[Expr]:
        """Every subexpression, in reading order."""
        stack = [self]
        while stack:
            expr = stack.pop()
            yield expr
            stack.extend(reversed(expr.args))

    def nodes(self) -> list[tuple[int, int, int]]:
        """The nodes of the BDD in `table`, each as its level, its low child and its high child."""
        return list(struct.iter_unpack("3i", self.table))

    def names(self) -> tuple[str, ...]:
        """The variables mentioned, in order of first appearance."""
        return tuple(dict.fromkeys(expr.name for expr in self.walk() if expr.op == "var"))


TRUE = Expr("true")
FALSE = Expr("false")


def literal(name: str, value: bool = True) -> Expr:
    variable = Expr("var", name=name)
    return variable if value else Expr("not", (variable,))


def conjunction(parts: Iterable[Expr]) -> Expr:
    return _join("and", TRUE, parts)


def disjunction(parts: Iterable[Expr]) -> Expr:
    return _join("or", FALSE, parts)


def _join(op: Operator, unit: Expr, parts: Iterable[Expr]) -> Expr:
    """Join the parts with `op`. Nested uses of `op` are flattened, and its neutral `unit` is left out."""
    args = tuple(arg for part in parts if part != unit for arg in (part.args if part.op == op else (part,)))
    return Expr(op, args) if len(args) > 1 else args[0] if args else unit
