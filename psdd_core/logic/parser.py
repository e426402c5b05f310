"""From text to a formula, or to an error that points at the place."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.lexer import Lexer

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.expression import FALSE, TRUE, Expr, Operator, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import distinct, match_names, natural_order, nearest, parse_names, rename
from psdd_core.logic.tokens import QUOTE_IT, SPELLINGS, STARTS, FormulaError, words

__all__ = ["FormulaError", "declare", "parse", "parse_over", "rename"]

GRAMMAR = f"""
    start: (HEADING? iff)? (_BREAK (HEADING? iff)?)*
    ?iff: implies (_IFF implies)*
    ?implies: or_ (_IMPLIES or_)*
    ?or_: xor (_OR xor)*
    ?xor: and_ (_XOR and_)*
    ?and_: atom (_AND atom)*
    ?atom: _NOT atom -> not_
         | NAME -> variable
         | _TRUE -> true
         | _FALSE -> false
         | _OPEN iff _CLOSE
         | COUNTER _OPEN NUMBER (_COMMA (iff | RANGE))+ _CLOSE -> count
    %declare HEADING NAME RANGE NUMBER _OPEN _CLOSE {" ".join(SPELLINGS)}
"""

_HINTS = {
    "+": "Write | for or.",
    "*·": "Write & for and.",
    "=": "Write A for A = 1, ~A for A = 0, and A <-> B for A = B.",
    "'’": 'Write ~A for not A, and "a name" in double quotes.',
    ",": "Join constraints with &, or give each its own line.",
    "\\": "Of LaTeX, only the logical operators are read.",
}


def parse(text: str, variables: Sequence[str] = ()) -> Formula:
    r"""The formula over the declared `variables`, then its other names in natural order. No text is ⊤.

    >>> parse(r"$$ X_{10} \vee \neg B $$", variables=["X10", "Y"]).variables
    ('X10', 'Y', 'B')

    Raises FormulaError or TooLargeError.
    """
    limits.check(len(text), limits.FORMULA_CHARACTERS, "The formula", "characters")
    text = re.sub("\r\n?|[\u2028\u2029]", "\n", unicodedata.normalize("NFC", text))
    expr, heading = _read(text)
    _check_nesting(expr)
    # The list in "φ(A, B, C) =" declares variables, but not so the one in "φ(X) = X1 ∧ X2".
    names = expr.names()
    if names and len(spelled := match_names(names, heading)) == len(names):
        return declare(Formula(rename(expr, spelled), heading), variables)
    return declare(Formula(expr, tuple(natural_order(names))), variables)


def parse_over(text: str, variables: Sequence[str]) -> Expr:
    """A formula that may mention no other variables than these, such as a query."""
    formula = parse(text, variables)
    mentioned = set(formula.expr.names())
    for name in formula.variables[len(variables) :]:
        if name in mentioned:
            raise PsddError(f"There is no variable {name}. The nearest is {nearest(name, variables)}.")
    return formula.expr


def declare(formula: Formula, variables: Sequence[str]) -> Formula:
    """The formula over `variables`, in their order and spelling, and then over the rest of its own."""
    declared = distinct(variables, "The list of variables")
    spelled = match_names(formula.variables, declared)
    everything = declared + tuple(name for name in formula.variables if name not in spelled)
    limits.check(len(everything), limits.VARIABLES, "The formula", "variables")
    return Formula(rename(formula.expr, spelled), everything)


def _chain(op: Operator, associative: bool) -> Callable[[object, list[Expr]], Expr]:
    def build(_: object, parts: list[Expr]) -> Expr:
        args: list[Expr] = []
        for part in parts:
            args += part.args if associative and part.op == op else (part,)
        return Expr(op, tuple(args))

    return build


class _Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar. It keeps no state, so threads can share it."""

    and_, or_, xor = _chain("and", True), _chain("or", True), _chain("xor", True)
    implies, iff, not_ = _chain("implies", False), _chain("iff", False), _chain("not", False)

    def start(self, parts: list[Expr | Token]) -> tuple[Expr, tuple[str, ...]]:
        heading: tuple[str, ...] = ()
        if parts and isinstance(parts[0], Token) and (match := re.search(r"\(.*\)", parts[0])):
            with suppress(PsddError):  # such as φ(…)
                heading = parse_names(match[0])
        return conjunction(part for part in parts if isinstance(part, Expr)), heading

    def variable(self, parts: list[Token]) -> Expr:
        return Expr("var", name=parts[0].value[0])

    def true(self, _: object) -> Expr:
        return TRUE

    def false(self, _: object) -> Expr:
        return FALSE

    def count(self, parts: list[Any]) -> Expr:
        counter, k, *items = parts
        args: list[Expr] = []
        for item in items:
            args += [item] if isinstance(item, Expr) else [Expr("var", name=name) for name in item.value]
        return Expr(counter.lower(), tuple(args), k=int(k))


class _Lexer(Lexer):
    def __init__(self, _: object) -> None: ...

    def lex(self, text: str) -> Iterator[Token]:  # type: ignore[override]
        for word in words(text):
            token = Token(word.kind, word.typed, word.position, end_pos=word.position + len(word.typed))
            token.value = word.names
            yield token


def _read(text: str) -> tuple[Expr, tuple[str, ...]]:
    try:
        return cast(tuple[Expr, tuple[str, ...]], _parser().parse(text))
    except UnexpectedToken as error:
        explained = _explain(error, text)
    # Out here it has no context. Once Dask is imported, contexts are pickled too, and lark's cannot be.
    raise explained


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer=_Lexer, transformer=_Builder())


def _check_nesting(expr: Expr) -> None:
    level, depth = [expr], 0
    while level := [arg for part in level for arg in part.args]:
        depth += 1
        limits.check(depth, limits.NESTING, "The formula", "levels of nesting")


def _explain(error: UnexpectedToken, text: str) -> FormulaError:
    token, kind = error.token, error.token.type
    shown = token[:30] if token.isprintable() else ascii(token[:30])
    if error.expected in ({"_OPEN"}, {"NUMBER"}, {"_COMMA"}):
        reason = "Counting is written as in exactly(2, A, B, C)."
    elif kind == "$END":
        reason = "The formula ends too soon: a variable is missing here."
    elif kind == "RANGE" or shown in ("..", "..."):
        reason = "A range such as X1..X9 belongs inside exactly, atmost or atleast."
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
