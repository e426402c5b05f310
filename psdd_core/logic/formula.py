"""A formula together with the variables that it ranges over."""

from dataclasses import dataclass

from psdd_core.logic.columns import Column
from psdd_core.logic.expression import Expr


@dataclass(frozen=True)
class Formula:
    """`variables` holds every name in `expr`, and any others that were declared."""

    expr: Expr
    variables: tuple[str, ...]
    columns: tuple[Column, ...] = ()
    """What the variables stand for. `expr` includes the rule of each."""

    @property
    def constraints(self) -> tuple[Expr, ...]:
        """The top-level conjuncts."""
        return self.expr.args if self.expr.op == "and" else (self.expr,)
