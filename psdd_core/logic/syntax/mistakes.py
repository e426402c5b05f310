"""Turns the parser's errors into messages that say what to type instead."""

import re

from lark import UnexpectedToken

from psdd_core.logic.syntax.comparisons import DECLARE_IT
from psdd_core.logic.syntax.tokens import STARTS, FormulaError

QUOTE_IT = "A name that holds spaces or symbols, or starts with a digit, goes in double quotes."
_HINTS = {
    "+": "Write | for or, and atmost(1, A, B) for A + B <= 1.",
    ".": "A constraint ends with its line, and needs no full stop.",
    "*·": "Write & for and.",
    "=≠": "It compares a variable with a value. Between formulas, write <-> for equal and ^ for unequal.",
    "<>≤≥": "It compares a variable with a number. Implication is written ->, and equivalence <->.",
    ":": DECLARE_IT,
    "'’": 'Write ~A for not A, and "a name" in double quotes.',
    ",": "Join constraints with &, or give each its own line.",
    "\\": "Of LaTeX, only the logical operators are read.",
}
"""For characters that have no meaning where they stand, what the user probably wants."""
_SLIPS = {
    r"<[^\S\n]*[-=]+[^\S\n]+>|<[^\S\n]+[-=]+[^\S\n]*>": "Write <-> without a space.",
    r"[-=]+[^\S\n]+>": "Write -> without a space.",
    r"<-+(?![->\d.])|[←⟵⇐]": "Arrows point right: write B -> A for A <- B.",
    r">>|[–—]+>": "Write -> for implies.",
    r"(?i)(?:if|then|unless)\b|(?<=\bif )": 'Write A -> B for "if A then B".',
    r"(?i)(?:nand|nor|xnor)\b": "Write ~(A & B) for nand, ~(A | B) for nor, and A <-> B for xnor.",
}
"""Patterns of common slips, each with its correction."""


def explain(error: UnexpectedToken, text: str) -> FormulaError:
    """The error to show for the token at which the parser stopped."""
    token, kind = error.token, error.token.type
    shown = token[:30] if token.isprintable() else ascii(token[:30])
    slip = next(
        (hint for typed, hint in _SLIPS.items() if re.compile(typed).match(text, token.start_pos or 0)), ""
    )
    if slip and kind != "$END":
        reason = slip
    elif kind == "DECLARATION":
        reason = f"The line before is not finished. {DECLARE_IT}"
    elif kind == "HEADING":
        reason = f"{shown} is read as a formula's heading. A variable of that name goes in double quotes."
    elif error.expected in ({"_OPEN"}, {"NUMBER"}, {"_COMMA"}):
        reason = "Counting is written as in exactly(2, A, B, C)."
    elif kind == "$END":
        reason = "The formula ends too soon: a variable is missing here."
    elif kind == "RANGE" or shown in ("..", "..."):
        reason = "A range such as X1..X9 belongs inside exactly, atmost, atleast or different."
    elif shown in ('"', "“"):
        reason = "This quote is never closed."
    elif kind == "SYMBOL" or (kind == "_COMMA" and "NAME" not in error.expected):
        hint = next((hint for symbols, hint in _HINTS.items() if token[0] in symbols), QUOTE_IT)
        reason = f"{shown} has no meaning here. {hint}"
    elif "NAME" in error.expected:
        reason = f"A variable is missing before {shown}."
    elif kind in STARTS:
        reason = f"An operator such as & or | is missing before {shown}. {QUOTE_IT}"
    else:
        reason = "This bracket closes nothing." if kind == "_CLOSE" else f"{shown} is out of place."
    return FormulaError(reason, text, (token.end_pos if kind == "$END" else token.start_pos) or 0)
