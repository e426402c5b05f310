"""Puts truth values into a formula, and simplifies it as one would by hand."""

from collections.abc import Mapping
from dataclasses import replace

from psdd_core.logic.expression import FALSE, TRUE, Expr, conjunction, disjunction


def substitute(expr: Expr, values: Mapping[str, bool]) -> Expr:
    """Return `expr` with these values put in. The result is ⊤, ⊥, or a formula without constants.

    >>> from psdd_core.logic.printing.notation import text
    >>> from psdd_core.logic.syntax.parser import parse
    >>> text(substitute(parse("(K -> A | L) & exactly(2, K, P, Q)").expr, {"K": True}))
    '(A ∨ L) ∧ exactly(1, P, Q)'
    """
    if not expr.args:
        return (TRUE if values[expr.name] else FALSE) if expr.op == "var" and expr.name in values else expr
    args = [substitute(arg, values) for arg in expr.args]
    rest = [arg for arg in args if arg.op not in ("true", "false")]
    true, false = args.count(TRUE), args.count(FALSE)
    match expr.op:
        case "bdd":  # Its table refers to arguments by position, so the constants must stay.
            return replace(expr, args=tuple(args))
        case "not":
            return _negation(args[0])
        case "and":
            return FALSE if false else conjunction(rest)
        case "or":
            return TRUE if true else disjunction(rest)
        case "implies":
            conditions = [arg for arg in args[:-1] if arg != TRUE]
            if FALSE in conditions or args[-1] == TRUE:
                return TRUE
            if args[-1] == FALSE:
                return disjunction(map(_negation, conditions))
            return Expr("implies", (*conditions, args[-1])) if conditions else args[-1]
        case "xor" | "iff":
            unit, flips = (FALSE, true) if expr.op == "xor" else (TRUE, false)
            joined = Expr(expr.op, tuple(rest)) if len(rest) > 1 else next(iter(rest), unit)
            return _negation(joined) if flips % 2 else joined
    return _count(replace(expr, args=tuple(rest), k=expr.k - true))


def _count(expr: Expr) -> Expr:
    """Simplify exactly, atmost or atleast, where its bound leaves the arguments no choice or every choice."""
    n = len(expr.args)
    least = 0 if expr.op == "atmost" else max(expr.k, 0)
    most = n if expr.op == "atleast" else min(expr.k, n)
    if least > most:
        return FALSE
    if (least, most) == (0, n):
        return TRUE
    if most == 0:
        return conjunction(map(_negation, expr.args))
    return conjunction(expr.args) if least == n else expr


def _negation(expr: Expr) -> Expr:
    if expr.op == "not":
        return expr.args[0]
    if expr in (TRUE, FALSE):
        return FALSE if expr == TRUE else TRUE
    return Expr("not", (expr,))
