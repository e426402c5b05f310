"""A formula together with the variables that it ranges over."""

from __future__ import annotations

from dataclasses import dataclass

from psdd_core.logic.columns import Column
from psdd_core.logic.expression import Expr, conjunction


@dataclass(frozen=True)
class Formula:
    """`variables` holds every name in `expr`, and any others that were declared."""

    expr: Expr
    variables: tuple[str, ...]
    columns: tuple[Column, ...] = ()
    """What the variables stand for. `expr` includes the rule of each."""
    typed: Formula | None = None
    """The comparisons as they were typed, if they were understood without a table. One may yet come."""

    @property
    def needs_table(self) -> bool:
        """Whether it compares variables whose values are not known yet."""
        return any(part.op in ("compare", "different") for part in self.expr.walk())

    @property
    def unconstrained(self) -> Formula:
        """Over the same variables, with only the columns' own rules."""
        return Formula(conjunction(column.rule for column in self.columns), self.variables, self.columns)

    @property
    def says_nothing(self) -> bool:
        return set(self.constraints) == set(self.unconstrained.constraints)

    @property
    def constraints(self) -> tuple[Expr, ...]:
        """The top-level conjuncts."""
        return self.expr.args if self.expr.op == "and" else (self.expr,)
