"""A formula together with the variables that it ranges over."""

from __future__ import annotations

from dataclasses import dataclass
from textwrap import shorten

from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr, conjunction


@dataclass(frozen=True, repr=False)
class Formula:
    """An expression and its variables: every name in `expr`, and any others that were declared."""

    expr: Expr
    variables: tuple[str, ...]
    columns: tuple[Column, ...] = ()
    """The columns that the variables encode. `expr` includes that each column has exactly one value."""
    typed: Formula | None = None
    """The formula as it was typed, if it was bound without a table. It is bound anew if a table comes."""

    @property
    def needs_table(self) -> bool:
        """Whether the formula compares variables whose values only a table can give."""
        return any(part.op in ("compare", "different") for part in self.expr.walk())

    @property
    def unconstrained(self) -> Formula:
        """The formula over the same variables that says only that each column has exactly one value."""
        return Formula(conjunction(column.rule for column in self.columns), self.variables, self.columns)

    @property
    def says_nothing(self) -> bool:
        """Whether the formula has no constraints but those of `unconstrained`."""
        return set(self.constraints) == set(self.unconstrained.constraints)

    @property
    def constraints(self) -> tuple[Expr, ...]:
        """The top-level conjuncts."""
        return self.expr.args if self.expr.op == "and" else (self.expr,)

    def __repr__(self) -> str:
        from psdd_core.logic.printing.notation import text  # The printing package builds on this module.

        return f"<Formula: {shorten(text((self.typed or self).expr, self.columns), 200, placeholder=' …')}>"
