"""Splits a formula's text into tokens, and decides where one constraint ends and the next begins."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr, literal
from psdd_core.logic.names import DOTS, NAME, name_range, typed_name
from psdd_core.logic.syntax.comparisons import GAP, NUMBER, RELATION, read_comparison, read_declaration

SPELLINGS = {
    "_NOT": r"¬ ~ ! - not \neg \lnot \sim \overline \bar − ∼ ˜",
    "_AND": r"∧ & && /\ and \wedge \land \& ⋀",
    "_XOR": r"⊕ ^ xor \oplus \veebar ⊻",
    "_OR": r"∨ | || \/ or \vee \lor ⋁",
    "_IMPLIES": r"→ -> => implies \to \rightarrow \implies \longrightarrow --> ==> ⇒ ⟶ ⟹",
    "_IFF": r"↔ <-> <=> iff \leftrightarrow \iff \longleftrightarrow \equiv <--> <==> ⇔ ⟷ ⟺ ≡",
    "_TRUE": r"⊤ true 1 \top",
    "_FALSE": r"⊥ false 0 \bot",
    "COUNTER": "exactly atmost atleast",
    "_COMMA": ",",
    "_BREAK": ";",
}
KINDS = {spelling: kind for kind, spellings in SPELLINGS.items() for spelling in spellings.split()}
"""The kind of token for each spelling, in lower case."""

FUNCTIONS = {"different", "and", "or", "xor", "implies", "nand", "nor", "equivalent", "equal", "ite"}
"""The names that may be called, as in Or(A, B). All but `different` are how SymPy and PyEDA print."""
IFF_CHAINS = "# Chains of <-> group to the left."
"""A comment that lets A <-> B <-> C stand without brackets.

It is added to the formulas of stored links, because adding brackets could change their circuits.
"""

ENDS = {"NAME", "DECLARATION", "_TRUE", "_FALSE", "_CLOSE"}
STARTS = {"NAME", "DECLARATION", "_TRUE", "_FALSE", "_OPEN", "_NOT", "COUNTER", "FUNCTION", "HEADING"}
"""ENDS and STARTS are the kinds of token that can end and start a constraint."""

_SYMBOLS = sorted((s for s in KINDS if not s.lstrip("\\").isalnum()), key=len, reverse=True)
HEADING_NAME = r"(?:\\?(?:varphi|phi|psi)|[φϕψΦ])[_{}0-9₀-₉]{0,9}"
_PATTERNS = {
    # The "\phi(A, B) =" before a formula in a paper, and the number of its row in a table.
    "HEADING": rf"(?:\d{{1,3}}[ \t]+\$+)?{HEADING_NAME}(?: ?\([^()]*\))?\s*:?=(?!=?>)",
    "NAME": rf"(?P<first>{NAME})(?:\s*{DOTS}\s*(?P<last>{NAME}))?",
    "THRESHOLD": rf"{NUMBER}(?={GAP}(?:{RELATION}))",
    "SPACE": r"[\s\u200b\u2060\ufeff]+|#.*|```\w*\n|`",
    "TYPESETTING": r"\$|\\[][(),;:! \\]|\\(?:left|right|[bB]igg?[lr]?|q?quad|underbrace)(?![a-zA-Z])",
    "_OPEN": r"[([{]",
    "_CLOSE": r"\}_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\w)|[)\]}]",  # with the label of an \underbrace
    "SYMBOL": "|".join([*map(re.escape, _SYMBOLS), r"\\[a-zA-Z]+", r"\w+", r"\.+", "."]),
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))


class FormulaError(PsddError):
    """A mistake in a formula. The message ends with `picture`: the line, with a caret under the mistake."""

    def __init__(self, reason: str, text: str, position: int) -> None:
        super().__init__(reason, text, position)
        before, after = text[:position].rpartition("\n")[2], text[position:].partition("\n")[0]
        self.reason, self.line, self.column = reason, text.count("\n", 0, position) + 1, len(before) + 1
        before = before if len(before) <= 50 else "…" + before[-50:]
        after = after if len(after) <= 25 else after[:25] + "…"
        shown = "".join(c if c.isprintable() else " " for c in before + after)
        indent = sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in before)
        self.picture = f"{shown}\n{' ' * indent}^"

    def __str__(self) -> str:
        return f"Line {self.line}, column {self.column}: {self.reason}\n{self.picture}"


class IffChainError(FormulaError):
    """A ↔ B ↔ C, which some read as "all equal" and others as nested."""


class Word(NamedTuple):
    """A token, with its text as it was typed and its position. A whole comparison is one NAME token."""

    kind: str
    typed: str
    position: int
    meaning: tuple[Expr, ...] | tuple[Column, ...] = ()
    """The variable or comparison that a NAME stands for, a RANGE's variables, or a DECLARATION's columns."""


def words(text: str) -> Iterator[Word]:
    """The tokens of `text`, with a _BREAK where a line ends and no operator or open bracket continues it."""
    brackets: list[Word] = []
    before = previous = Word("", "", 0)
    literals = 0
    for word in _scan(text):
        if (before.kind, previous.kind) == ("COUNTER", "_OPEN") and re.fullmatch(r"\d{1,9}", word.typed):
            word = word._replace(kind="NUMBER")
        end = previous.position + len(previous.typed)
        new_line = not brackets and previous.kind in ENDS and "\n" in text[end : word.position]
        if word.typed.lower() in FUNCTIONS and _is_call(word, text, previous.kind in ENDS, new_line):
            word = word._replace(kind="FUNCTION")
        if new_line and word.kind in STARTS:
            yield word._replace(kind="_BREAK")
        yield word
        # The parser has accepted the word by now, so a closing bracket has an opening one.
        if word.kind == "_OPEN":
            brackets.append(word)
            limits.check(len(brackets), limits.OPEN_BRACKETS, "The formula", "brackets open at once")
        elif word.kind == "_CLOSE" and (opening := brackets.pop().typed) + word.typed[0] not in "() [] {}":
            raise FormulaError(f"This bracket does not match the {opening} before it.", text, word.position)
        literals += sum(len(part.values) if isinstance(part, Column) else 1 for part in word.meaning)
        limits.check(literals, limits.FORMULA_LITERALS, "The formula", "literals")
        before, previous = previous, word
    if brackets and previous.kind in ENDS | {"RANGE"}:
        raise FormulaError("This bracket is never closed.", text, brackets[-1].position)


def without_iff_chains(found: Iterator[Word], text: str) -> Iterator[Word]:
    """Pass the tokens on, but raise IffChainError at a second ↔ within the same pair of brackets."""
    seen = [False]  # for each open bracket, whether a ↔ has come since
    for word in found:
        yield word
        if word.kind == "_IFF" and seen[-1]:
            raise IffChainError(
                f"A chain of {word.typed} can be read in two ways, so it needs brackets: (A <-> B) & "
                "(B <-> C) if all are equal, or (A <-> B) <-> C if it is nested.", text, word.position,
            )  # fmt: skip
        if word.kind == "_OPEN":
            seen.append(False)
        elif word.kind == "_CLOSE" and len(seen) > 1:
            seen.pop()
        elif word.kind in ("_IFF", "_BREAK", "_COMMA"):
            seen[-1] = word.kind == "_IFF"


def _is_call(word: Word, text: str, after_operand: bool, new_line: bool) -> bool:
    """Whether a function's name starts a call, as in Or(A, B), or is the operator of `A or (B)`.

    At the start of a line that follows an operand, it is a call only if its brackets hold a comma.
    """
    end = word.position + len(word.typed)
    if not re.compile(rf"{GAP}(?:\\left)?\(").match(text, end):
        return False
    if word.kind == "NAME" or not after_operand:
        return True
    depth = 0
    for inner in _scan(text, end) if new_line else ():
        depth += (inner.kind == "_OPEN") - (inner.kind == "_CLOSE")
        if depth == 0 or (depth, inner.kind) == (1, "_COMMA"):
            break
    return depth == 1


def _scan(text: str, position: int = 0) -> Iterator[Word]:
    """The tokens from `position` on, without white space, comments and LaTeX's spacing commands."""
    starts_line = position == 0
    while match := _TOKEN.match(text, position):
        typed, kind = match[0], match.lastgroup or ""
        if kind != "THRESHOLD":  # The 1 of `1 <= x` is a number, and not the constant true.
            kind = KINDS.get(typed.lower(), kind)
        if kind in ("SPACE", "TYPESETTING"):
            starts_line, position = starts_line or "\n" in typed, match.end()
            continue
        try:
            word = (
                _named(match, starts_line) if kind in ("NAME", "THRESHOLD") else Word(kind, typed, position)
            )
        except PsddError as error:
            raise FormulaError(str(error), text, position) from None
        yield word
        starts_line, position = kind == "_BREAK", position + len(word.typed)


def _named(match: re.Match[str], starts_line: bool) -> Word:
    """The token for a matched name or number, extended to the range, comparison or declaration it starts."""
    text, start = match.string, match.start()
    if starts_line and (declaration := read_declaration(text, start)):
        return Word("DECLARATION", text[start : declaration[1]], start, declaration[0])
    if match["last"]:
        names = name_range(typed_name(match["first"]), typed_name(match["last"]))
        return Word("RANGE", match[0], start, tuple(map(literal, names)))
    expr, end = read_comparison(match[0], text, match.end()) or (literal(typed_name(match[0])), match.end())
    return Word("NAME", text[start:end], start, (expr,))
