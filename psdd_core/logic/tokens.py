"""The words of the formula language, and where one constraint ends and the next begins."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.names import DOTS, QUOTED, WORD, name_range, read_name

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

ENDS = {"NAME", "_TRUE", "_FALSE", "_CLOSE"}
STARTS = {"NAME", "_TRUE", "_FALSE", "_OPEN", "_NOT", "COUNTER", "HEADING"}
QUOTE_IT = "A name that holds spaces or symbols, or starts with a digit, goes in double quotes."

_NAME = rf"{WORD}|{QUOTED}|\\(?:text(?:it|tt)?|math(?:rm|it|sf))\{{[^{{}}]+\}}"
_SYMBOLS = sorted((s for s in KINDS if not s.lstrip("\\").isalnum()), key=len, reverse=True)
_PATTERNS = {
    # The "\phi(A, B) =" before a formula in a paper, and the number of its row in a table.
    "HEADING": r"(?:\d{1,3}[ \t]+\$+)?(?:\\?(?:varphi|phi|psi)|[φϕψΦ])[_{}0-9₀-₉]{0,9}"
    r"(?: ?\([^()]*\))?\s*:?=(?!=?>)",
    "NAME": rf"(?P<first>{_NAME})(?:\s*{DOTS}\s*(?P<last>{_NAME}))?",
    "SPACE": r"[\s\u200b\u2060\ufeff]+|#.*|```\w*\n|`",
    "TYPESETTING": r"\$|\\[][(),;:! \\]|\\(?:left|right|[bB]igg?[lr]?|q?quad|underbrace)(?![a-zA-Z])",
    "_OPEN": r"[([{]",
    "_CLOSE": r"\}_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\w)|[)\]}]",  # with the label of an \underbrace
    "SYMBOL": "|".join([*map(re.escape, _SYMBOLS), r"\\[a-zA-Z]+", r"\w+", r"\.+", "."]),
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))


class FormulaError(PsddError):
    """A mistake at a place. The message ends with `picture`: the line, and a caret under the place."""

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


class Word(NamedTuple):
    kind: str
    typed: str
    position: int
    names: tuple[str, ...] = ()
    """What a NAME or a RANGE stands for."""


def words(text: str) -> Iterator[Word]:
    """The words of `text`, with a _BREAK where a line ends and no operator or bracket continues it."""
    brackets: list[Word] = []
    before = previous = Word("", "", 0)
    literals = 0
    for word in _scan(text):
        if (before.kind, previous.kind) == ("COUNTER", "_OPEN") and re.fullmatch(r"\d{1,9}", word.typed):
            word = word._replace(kind="NUMBER")
        if not brackets and previous.kind in ENDS and word.kind in STARTS:  # noqa: SIM102
            if "\n" in text[previous.position + len(previous.typed) : word.position]:
                yield word._replace(kind="_BREAK")
        yield word
        # The parser has accepted the word by now, so a closing bracket has an opening one.
        if word.kind == "_OPEN":
            brackets.append(word)
            limits.check(len(brackets), limits.OPEN_BRACKETS, "The formula", "brackets open at once")
        elif word.kind == "_CLOSE" and (opening := brackets.pop().typed) + word.typed[0] not in "() [] {}":
            raise FormulaError(f"This bracket does not match the {opening} before it.", text, word.position)
        literals += len(word.names)
        limits.check(literals, limits.FORMULA_LITERALS, "The formula", "literals")
        before, previous = previous, word
    if brackets and previous.kind in ENDS | {"RANGE"}:
        raise FormulaError("This bracket is never closed.", text, brackets[-1].position)


def _scan(text: str) -> Iterator[Word]:
    for match in _TOKEN.finditer(text):
        typed, kind = match[0], KINDS.get(match[0].lower(), match.lastgroup or "")
        if kind == "NAME":
            try:
                names = [_name(match["first"])]
                names = name_range(names[0], _name(match["last"])) if match["last"] else names
            except PsddError as error:
                raise FormulaError(str(error), text, match.start()) from None
            yield Word("RANGE" if match["last"] else kind, typed, match.start(), tuple(names))
        elif kind not in ("SPACE", "TYPESETTING"):
            yield Word(kind, typed, match.start())


def _name(typed: str) -> str:
    name = typed.partition("{")[2][:-1].strip() if typed.startswith("\\") else read_name(typed)
    if not name:
        raise PsddError("A name cannot be empty.")
    return name
