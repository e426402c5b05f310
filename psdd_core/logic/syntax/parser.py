"""Parses a formula's text. `parse` is the place to start; `tokens.py` supplies the grammar's tokens."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.lexer import Lexer

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.binder import Binder
from psdd_core.logic.columns.binding import settle
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import FALSE, TRUE, Expr, Operator, conjunction, disjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import (
    QUOTED,
    distinct,
    listed,
    match_names,
    natural_order,
    parse_names,
    rename,
    text_name,
)
from psdd_core.logic.syntax.mistakes import explain
from psdd_core.logic.syntax.tokens import (
    IFF_CHAINS,
    SPELLINGS,
    FormulaError,
    without_iff_chains,
    words,
)

__all__ = ["FormulaError", "declare", "parse", "parse_ordering", "parse_over"]

GRAMMAR = f"""
    start: _line? (_BREAK _line?)*
    _line: HEADING? iff | DECLARATION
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
         | FUNCTION _OPEN (iff | RANGE) (_COMMA (iff | RANGE))* _CLOSE -> call
    %declare HEADING DECLARATION FUNCTION NAME RANGE NUMBER _OPEN _CLOSE {" ".join(SPELLINGS)}
"""

_Parsed = tuple[Expr, tuple[str, ...], tuple[Column, ...]]
"""The constraints, the names in the heading, and the declared variables with values."""

_SIGN = re.compile("[<>=≤≥≺≻→;]")
"""In a prime ordering, these mark an item that is not a plain name."""


def parse(text: str, variables: Sequence[str] = ()) -> Formula:
    r"""The formula in `text`, over `variables` and then its other names in natural order. Empty text is ⊤.

    >>> parse(r"$$ X_{10} \vee \neg B $$", variables=["X10", "Y"]).variables
    ('X10', 'Y', 'B')

    If a variable is compared but its values are not declared, the comparison is kept as it was typed, until
    `bind_formula` takes the values from a table.

    >>> parse("sky: rain, sun, snow; sky = rain -> Wet").variables
    ('sky_rain', 'sky_sun', 'sky_snow', 'Wet')

    Raises PsddError, which is a FormulaError if the mistake has a position in the text.
    """
    expr, heading, columns = _read(text)
    declared = distinct((column.name for column in columns), "The formula's list of declarations")
    expr = rename(expr, match_names(expr.names(), declared)) if declared else expr
    # The list in "φ(A, B, C) =" declares variables only if it has them all, unlike that in "φ(X) = X1 ∧ X2".
    names = expr.names()
    if names and not columns and len(spelled := match_names(names, heading, any_case=False)) == len(names):
        return _declare(Formula(rename(expr, spelled), heading), variables)
    others = natural_order(set(names) - set(declared))
    return _declare(Formula(expr, (*declared, *others), columns), variables)


def parse_over(
    text: str, variables: Sequence[str], columns: Sequence[Column] = (), exact: bool = False
) -> Expr:
    """Parse a formula, such as a query, that may name only these variables and their columns.

    If `exact`, a comparison such as `age = 34` is refused where 34 is only part of a bin.
    """
    expr, _, declared = _read(text)
    if declared:
        raise PsddError(
            f"The values of {listed([declared[0].name])} cannot be declared here: they are the model's."
        )
    return _binder(variables, columns, exact).bind(expr)


def parse_ordering(names: str | Sequence[str], formula: Formula) -> tuple[str, ...]:
    """The variables of a prime ordering. A column stands for all its variables, and `sky = rain` for one.

    >>> parse_ordering("wet, sky = sun, sky", parse("sky: rain, sun, snow; Wet"))
    ('Wet', 'sky_sun', 'sky_rain', 'sky_snow')
    """
    subject = "The prime ordering"
    known = list(dict.fromkeys([*(column.name for column in formula.columns), *formula.variables]))
    if isinstance(names, str):
        items = re.findall(rf"(?:{QUOTED}|[^,])+", names)
        if _SIGN.search(re.sub(QUOTED, "", names)) and not set(names.split()) <= set(known):
            names = ", ".join(_ordering_item(item.strip(), known, formula) for item in items) + ","
        names = parse_names(names, known, subject)
    spelled = match_names(distinct(names, subject), known)
    if absent := [name for name in names if name not in spelled]:
        there = [column.name for column in modelled(formula.variables, formula.columns)]
        raise PsddError(f"{subject} names {listed(absent[:1])}, but the variables are {listed(there)}.")
    return tuple(dict.fromkeys(_binder(formula.variables, formula.columns).variables(names)))


def _ordering_item(item: str, known: Sequence[str], formula: Formula) -> str:
    """The name of the variable that a comparison such as sky = rain stands for."""
    if not _SIGN.search(re.sub(QUOTED, "", item)) or item in known:
        return item
    with suppress(PsddError):
        if len(_read(item)[0].names()) == 1:
            names = parse_over(item, formula.variables, formula.columns).names()
            if len(names) == 1:
                return text_name(names[0])
    raise PsddError(
        f"The prime ordering names {listed([item])}, which is not one variable or value. It is a list with "
        "commas between, such as E, D, C."
    )


def declare(formula: Formula, variables: Sequence[str]) -> Formula:
    """The same formula with `variables` first, in their order and spelling, and its other variables after."""
    if formula.typed or not formula.columns or formula.needs_table:
        return _declare(formula.typed or formula, variables)
    owned = {column.name: column.variables for column in formula.columns}
    named = [variable for name in variables for variable in owned.get(name, [name])]
    return replace(_declare(replace(formula, columns=()), named), columns=formula.columns)


def _binder(variables: Sequence[str], columns: Sequence[Column], exact: bool = False) -> Binder:
    carried = [column for column in columns if not column.variables]
    return Binder([*modelled(variables, columns), *carried], exact=exact)


def _declare(typed: Formula, variables: Sequence[str]) -> Formula:
    owners = {variable: column.name for column in typed.columns for variable in column.variables}
    declared = dict.fromkeys(owners.get(name, name) for name in distinct(variables, "The list of variables"))
    # A and a are two variables unless a table says otherwise, so here letter case matters.
    spelled = match_names(typed.variables, declared, any_case=False)
    spelled = {name: match for name, match in spelled.items() if name == match or name not in owners.values()}
    everything = (*declared, *(name for name in typed.variables if name not in spelled))
    limits.check(len(everything), limits.VARIABLES, "The formula", "variables")
    return settle(replace(typed, expr=rename(typed.expr, spelled), variables=everything))


def _chain(op: Operator, associative: bool) -> Callable[[object, list[Expr]], Expr]:
    """A method that joins its parts with `op`. If that is associative, (A & B) & C is flattened."""

    def build(_: object, parts: list[Expr]) -> Expr:
        args: list[Expr] = []
        for part in parts:
            args += part.args if associative and part.op == op else (part,)
        return Expr(op, tuple(args))

    return build


def _negated(expr: Expr) -> Expr:
    return Expr("not", (expr,))


def _arguments(items: Sequence[Expr | Token]) -> list[Expr]:
    """The arguments of a call, with each range such as X1..X9 written out."""
    return [arg for item in items for arg in ([item] if isinstance(item, Expr) else item.value)]


class _Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar. It keeps no state, so threads can share it."""

    and_, or_, xor = _chain("and", True), _chain("or", True), _chain("xor", True)
    implies, iff, not_ = _chain("implies", False), _chain("iff", False), _chain("not", False)

    def start(self, parts: list[Expr | Token]) -> _Parsed:
        heading: tuple[str, ...] = ()
        if parts and isinstance(parts[0], Token) and (match := re.search(r"\(.*\)", parts[0])):
            with suppress(PsddError):  # such as φ(…)
                heading = parse_names(match[0])
        columns = tuple(column for part in parts if isinstance(part, Token) for column in part.value)
        return conjunction(part for part in parts if isinstance(part, Expr)), heading, columns

    def variable(self, parts: list[Token]) -> Expr:
        return cast(Expr, parts[0].value[0])

    def true(self, _: object) -> Expr:
        return TRUE

    def false(self, _: object) -> Expr:
        return FALSE

    def count(self, parts: list[Any]) -> Expr:
        counter, k, *items = parts
        return Expr(counter.lower(), tuple(_arguments(items)), k=int(k))

    def call(self, parts: list[Any]) -> Expr:
        name, args = parts[0].lower(), _arguments(parts[1:])
        match name, args:
            case "different", [_, _, *_] if all(arg.op == "var" for arg in args):
                distinct((arg.name for arg in args), "different(…)")
                return Expr("different", tuple(args))
            case "and" | "or" | "nand" | "nor", _:
                joined = (conjunction if name.endswith("and") else disjunction)(args)
                return _negated(joined) if name.startswith("n") else joined
            case "xor", [_, _, *_]:
                return Expr("xor", tuple(args))
            case "implies", [_, _]:
                return Expr("implies", tuple(args))
            case "equivalent" | "equal", [_, _, *_]:
                return conjunction(Expr("iff", pair) for pair in pairwise(args))
            case "ite", [test, then, otherwise]:
                return conjunction([Expr("implies", (test, then)), disjunction([test, otherwise])])
        takes = {"different": "two or more variables", "implies": "two formulas", "ite": "three formulas"}
        raise PsddError(
            f"{parts[0]}(…) takes {takes.get(name, 'two or more formulas')}, with commas between."
        )


class _Lexer(Lexer):
    """Hands our own tokens to lark."""

    def __init__(self, _: object) -> None: ...

    def lex(self, text: str) -> Iterator[Token]:  # type: ignore[override]
        for word in words(text) if IFF_CHAINS in text else without_iff_chains(words(text), text):
            token = Token(word.kind, word.typed, word.position, end_pos=word.position + len(word.typed))
            token.value = word.meaning
            yield token


def _read(text: str) -> _Parsed:
    limits.check(len(text), limits.FORMULA_CHARACTERS, "The formula", "characters")
    text = re.sub("\r\n?|[\u2028\u2029]", "\n", unicodedata.normalize("NFC", text))
    try:
        parsed = cast(_Parsed, _parser().parse(text))
        _check_nesting(parsed[0])
        return parsed
    except UnexpectedToken as error:
        explained = explain(error, text)
    # Raised inside the except block, the error would keep lark's as its context. Once Dask is imported,
    # an error's context is pickled with it, and lark's errors cannot be pickled.
    raise explained


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer=_Lexer, transformer=_Builder())


def _check_nesting(expr: Expr) -> None:
    level, depth = [expr], 0
    while level := [arg for part in level for arg in part.args]:
        depth += 1
        limits.check(depth, limits.NESTING, "The formula", "levels of nesting")
