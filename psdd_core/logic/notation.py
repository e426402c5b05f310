"""Formulas written out, in Unicode and in LaTeX."""

import re
from collections.abc import Callable, Mapping
from itertools import groupby

from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import WORD, read_name
from psdd_core.logic.tokens import KINDS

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
}
_UNICODE, _LATEX = ({op: pair[side] for op, pair in _SYMBOLS.items()} for side in (0, 1))
_LATEX_TEXT = str.maketrans(
    {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "$": r"\textdollar{}"}
    | {symbol: "\\" + symbol for symbol in "{}_#%&"}
)
_TIGHTNESS = {"and": 1, "xor": 1, "or": 1, "implies": 0, "iff": 0}
"""Coarser than the grammar: A ∨ (B ∧ C) keeps its brackets, as in the slides."""


def text(expr: Expr) -> str:
    """Unicode that parses back.

    >>> from psdd_core.logic.parser import parse
    >>> text(parse('A | B & !"dose:mg" -> exactly(1, X1, X2, X3, X4)').expr)
    'A ∨ (B ∧ ¬"dose:mg") → exactly(1, X1..X4)'
    """
    return _write(expr, _UNICODE, text_name)


def lines(formula: Formula) -> str:
    """Like `text`, with a line for each constraint."""
    return "\n".join(map(text, formula.constraints))


def latex(expr: Expr) -> str:
    r"""For math mode, in LaTeX or KaTeX. Names stay text.

    >>> from psdd_core.logic.parser import parse
    >>> print(latex(parse("X10 & !a_b_c").expr))
    X_{10} \wedge \neg \text{a\_b\_c}
    """
    return _write(expr, _LATEX, latex_name)


def text_name(name: str) -> str:
    """The name as it is typed in a formula or a list of names."""
    plain = name.isidentifier() if name.isascii() else re.fullmatch(WORD, name) and read_name(name) == name
    if plain and name.lower() not in KINDS:
        return name
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def latex_name(name: str) -> str:
    if match := re.fullmatch(r"([A-Za-z])(?:_?([0-9]+))?", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    printable = "".join(c if c.isprintable() else " " for c in name)
    return rf"\text{{{printable.translate(_LATEX_TEXT)}}}"


def _write(expr: Expr, symbols: Mapping[str, str], name: Callable[[str], str]) -> str:
    def operand(arg: Expr) -> str:
        written = _write(arg, symbols, name)
        return written if _TIGHTNESS.get(arg.op, 3) > _TIGHTNESS.get(expr.op, 2) else f"({written})"

    if expr.op == "var":
        return name(expr.name)
    if expr.op in _TIGHTNESS:
        return symbols[expr.op].join(map(operand, expr.args))
    if expr.op in symbols:
        return symbols[expr.op] + "".join(map(operand, expr.args))
    items = [str(expr.k)]
    for _, group in groupby(enumerate(expr.args), _run):
        run = [_write(arg, symbols, name) for _, arg in group]
        items += run if len(run) < 4 else [run[0] + symbols["dots"] + run[-1]]
    return f"{symbols['count'].format(expr.op)}({', '.join(items)})"


def _run(placed: tuple[int, Expr]) -> object:
    """Equal for neighbours whose names count up."""
    place, arg = placed
    match = re.fullmatch(r"(.*[^0-9])([1-9][0-9]{0,8}|0)", arg.name)
    return (match[1], int(match[2]) - place) if match else place
