"""Formulas cut to fit a sentence or a box."""

import re
from collections.abc import Sequence
from dataclasses import replace

from psdd_core.drawing.layout import shorten
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.printing.notation import text

_GLUE = "\0"
"""Stands for a space at which a line must not break."""


def cut_short(expr: Expr, length: int) -> str:
    """As much of the formula as fits in `length` characters, up to an operator.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> cut_short(parse("(A | B) & (C | D) & (E | F)").expr, 24)
    '(A ∨ B) ∧ (C ∨ D) ∧ …'
    """
    # An argument takes at least four characters, so the later ones need not be written at all.
    formula = text(replace(expr, args=expr.args[: length // 4 + 2]) if expr.op in ("and", "or") else expr)
    if len(formula) <= length:
        return formula
    ends = [found.end() for found in re.finditer("[∧∨] ", formula[:length])]
    outside_brackets = [
        end for end in ends if formula.count("(", 0, end) == formula.count(")", 0, end) and end > length / 3
    ]
    return f"{formula[: (outside_brackets or ends)[-1]]}…" if ends else shorten(formula, length)


def told_apart(exprs: Sequence[Expr], length: int) -> list[str]:
    """Cut formulas that will be compared. A cut one starts with the constraints that the fewest others have.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> told_apart([parse(f"(A | B) & (C | D) & {last}").expr for last in "EF"], 16)
    ['E ∧ (A ∨ B) ∧ …', 'F ∧ (A ∨ B) ∧ …']
    """
    texts = [cut_short(expr, length) for expr in exprs]
    if not any(each.endswith("…") for each in texts):
        return texts
    constraints = [{expr, *(expr.args if expr.op == "and" else ())} for expr in exprs]
    for at, expr in enumerate(exprs):
        if expr.op == "and" and texts[at].endswith("…"):
            rarest_first = sorted(expr.args, key=lambda part: sum(part in each for each in constraints))
            texts[at] = cut_short(conjunction(rarest_first), length)
    return texts


def wrap(formula: str, width: int) -> str:
    r"""Break a formula into lines of about `width` characters, after its operators and commas.

    Brackets stay on one line if they fit, and so do comparisons.

    >>> wrap("(A ∧ B) ∨ (C ∧ D) ∨ E", 12), wrap("sky = light rain ∧ Wet", 10)
    ('(A ∧ B) ∨\n(C ∧ D) ∨ E', 'sky = light rain ∧\nWet')
    """
    glued = re.sub(
        r"\([^()]*\)",
        lambda found: found[0].replace(" ", _GLUE if len(found[0]) <= width + 4 else " "),
        formula,
    )
    lines: list[str] = []
    for piece in re.split(r"(?<=[∧∨⊕→↔,]) (?!…)", glued):
        if lines and len(lines[-1]) + len(piece) < width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return "\n".join(lines).replace(_GLUE, " ")
