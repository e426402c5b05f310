"""Formulas written out, in Unicode and in LaTeX."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import in_quotes, natural_order, read_name, text_name
from psdd_core.logic.printing.phrasing import in_values, valued_variables
from psdd_core.logic.syntax.comparisons import BARE_VALUE, NUMBER
from psdd_core.logic.syntax.tokens import HEADING_NAME

_SYMBOLS = {
    "true": ("⊤", r"\top"),
    "false": ("⊥", r"\bot"),
    "not": ("¬", r"\neg "),
    "and": (" ∧ ", r" \wedge "),
    "xor": (" ⊕ ", r" \oplus "),
    "or": (" ∨ ", r" \vee "),
    "implies": (" → ", r" \rightarrow "),
    "iff": (" ↔ ", r" \leftrightarrow "),
    "count": ("{}", r"\operatorname{{{}}}"),
    "dots": ("..", r", \ldots, "),
    "=": (" = ", " = "),
    "≠": (" ≠ ", r" \neq "),
    "<": (" < ", " < "),
    "≤": (" ≤ ", r" \leq "),
    ">": (" > ", " > "),
    "≥": (" ≥ ", r" \geq "),
    "∈": ("{} in {{{}}}", r"{} \in \{{{}\}}"),
    "∉": ("{} not in {{{}}}", r"{} \notin \{{{}\}}"),
}
_UNICODE, _LATEX = ({op: pair[side] for op, pair in _SYMBOLS.items()} for side in (0, 1))
_LATEX_TEXT = str.maketrans(
    {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "$": r"\textdollar{}"}
    | {symbol: "\\" + symbol for symbol in "{}_#%&"}
)
_TIGHTNESS = {"and": 1, "xor": 1, "or": 1, "implies": 0, "iff": 0}
"""How tightly operators bind in print. A ∨ (B ∧ C) keeps its brackets, as in the slides."""


def text(expr: Expr, columns: Sequence[Column] = ()) -> str:
    """The formula as Unicode text that `parse` reads back.

    Variables of `columns` are written as comparisons. That each column has exactly one value is left out.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> text(parse('A | B & !"dose:mg" -> exactly(1, X1, X2, X3, X4)').expr)
    'A ∨ (B ∧ ¬"dose:mg") → exactly(1, X1..X4)'
    >>> text(parse("~sky_sun & ~sky_fog").expr, [Column.of("sky", ["fog", "rain", "snow", "sun"])])
    'sky in {rain, snow}'
    """
    return _write(in_values(expr, columns), _UNICODE, text_name)


def label(variable: str, columns: Sequence[Column] = ()) -> str:
    """A variable's label for a vtree's leaf or an axis: what it means when it is true, without quotes.

    >>> label("sky_light rain", [Column.of("sky", ["fog", "light rain", "sun"])])
    'sky = light rain'
    """
    if variable not in valued_variables(tuple(columns)):
        return variable
    return _write(in_values(literal(variable), columns), _UNICODE, str)


def ordering_text(ordering: Sequence[str], columns: Sequence[Column] = ()) -> str:
    """A prime ordering as it is typed, where a column's name stands for all its variables in order.

    >>> ordering_text(["Wet", "A_1", "A_2", "A_3", "B_2"], [Column.of(name, "123") for name in "AB"])
    'Wet, A, B = 2'
    """
    owners, names = valued_variables(tuple(columns)), list[str]()
    for column, group in groupby(ordering, owners.get):
        run = tuple(group)
        if column and run == column.variables:
            names.append(text_name(column.name))
        else:
            names += (text(literal(name), columns) for name in run)
    return ", ".join(names)


def lines(formula: Formula) -> str:
    """Like `text`, with a line for each constraint."""
    return "\n".join(map(text, replace(formula, expr=in_values(formula.expr, formula.columns)).constraints))


def latex(expr: Expr, columns: Sequence[Column] = ()) -> str:
    r"""The formula for math mode in LaTeX or KaTeX. Names are escaped, so that they never act as commands.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> print(latex(parse("X10 & !a_b_c").expr))
    X_{10} \wedge \neg \text{a\_b\_c}
    """
    return _write(in_values(expr, columns), _LATEX, latex_name)


def latex_name(name: str) -> str:
    if match := re.fullmatch(r"([A-Za-z])(?:_?([0-9]+))?", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    printable = "".join(c if c.isprintable() else " " for c in name)
    return rf"\text{{{printable.translate(_LATEX_TEXT)}}}"


def _write(expr: Expr, symbols: Mapping[str, str], name: Callable[[str], str]) -> str:
    """Write `expr` with these symbols for its operators, and with `name` applied to each name."""

    def operand(arg: Expr) -> str:
        written = _write(arg, symbols, name)
        if (expr.op, arg.op) == ("not", "compare"):
            return f"({written})"
        return written if _TIGHTNESS.get(arg.op, 3) > _TIGHTNESS.get(expr.op, 2) else f"({written})"

    if expr.op == "var":
        return name(expr.name)
    if expr.op == "compare":
        return _comparison(expr, symbols, name)
    if expr.op == "iff" and len(expr.args) > 2:  # The parser refuses a chain without brackets.
        return _write(Expr("iff", (Expr("iff", expr.args[:-1]), expr.args[-1])), symbols, name)
    if expr.op in _TIGHTNESS:
        return symbols[expr.op].join(map(operand, expr.args))
    if expr.op in symbols:
        return symbols[expr.op] + "".join(map(operand, expr.args))
    items = [] if expr.op in ("different", "bdd") else [str(expr.k)]
    if expr.op == "bdd":  # Only a BDD's variables are shown, so this text cannot be parsed.
        expr = Expr("bdd", tuple(map(literal, natural_order(expr.names()))))
    for _, group in groupby(enumerate(expr.args), _range_key):
        run = [_write(arg, symbols, name) for _, arg in group]
        items += run if len(run) < 4 else [run[0] + symbols["dots"] + run[-1]]
    return f"{symbols['count'].format(expr.op)}({', '.join(items)})"


def _comparison(expr: Expr, symbols: Mapping[str, str], name: Callable[[str], str]) -> str:
    def operand(arg: Expr) -> str:
        if arg.op == "value" and re.fullmatch(NUMBER, arg.name):
            return arg.name
        if name is text_name and arg.op == "value":
            bare = re.fullmatch(BARE_VALUE, arg.name) and read_name(arg.name) == arg.name
            return arg.name if bare else in_quotes(arg.name)
        heading = name is text_name and re.fullmatch(HEADING_NAME, arg.name)
        return in_quotes(arg.name) if heading else name(arg.name)

    first, *rest = map(operand, expr.args)
    if expr.name in "∈∉":
        return symbols[expr.name].format(first, ", ".join(rest))
    return first + "".join(symbols[sign] + other for sign, other in zip(expr.name.split(), rest, strict=True))


def _range_key(placed: tuple[int, Expr]) -> object:
    """A key that is equal for neighbouring arguments whose names count up, such as X1, X2 and X3."""
    place, arg = placed
    match = re.fullmatch(r"(.*[^0-9])([1-9][0-9]{0,8}|0)", arg.name)
    return (match[1], int(match[2]) - place) if match else place
