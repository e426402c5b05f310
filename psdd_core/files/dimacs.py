"""Formulas in DIMACS: clauses or terms of numbered literals, and comments that name or project variables."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr, conjunction, disjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import numbered, rename

HEADER = re.compile(r"^[ \t]*p[ \t]+([cd]nf)\b", re.MULTILINE | re.IGNORECASE)
_WHOLE_HEADER = re.compile(r"(?i)p\s+([cd]nf)\s+(\d{1,18})\s+(\d{1,18})(?:\s+\d+)?")
"""The model counting competition adds a third number, the count of projected variables, which is ignored."""
_NAME = re.compile(r"^[ \t]*c[ \t]+(?:var(?:iable)?[ \t]+)?(\d{1,9})\$?[ \t]+(\S.*)", re.MULTILINE)
_COUNTED = re.compile(r"([a-z]+s|input|output|gate|inverter|variable|clause|model|solution)\b")
"""Words that follow a count, as in “c 25 inputs”, and so are no variable's name."""
_SHOWN = re.compile(r"c\s+(?:p\s+show|ind)((?:\s+-?\d+)+)")
_WEIGHT = re.compile(r"(?:c\s+p\s+weight|c\s+weights|w)\s+[-+.\d]")


class Dimacs(NamedTuple):
    formula: Formula
    shown: frozenset[int] | None
    """The indices of the variables to project the formula on, if the file asks for a projection."""
    notes: tuple[str, ...]
    """Sentences that tell the user what in the file was ignored."""


def is_dimacs(text: str) -> bool:
    """Whether the text is DIMACS. Clauses with no header pass too, so that an error can ask for it."""
    return bool(HEADER.search(text) or re.match(r"(?:[ \t]*(?:c\b.*)?\n)*(?:[ \t]*-?\d+\b)+[ \t]+0\b", text))


def parse_dimacs(text: str) -> Dimacs:
    r"""Parse DIMACS. A clause ends at its 0, not with its line. Variable i is Xi unless a comment names it.

    >>> from psdd_core.logic.printing.notation import text
    >>> text(parse_dimacs("c 1 Car\nc 2 Radio\np cnf 3 1\n1 -2\n\n3 0\n%\n0").formula.expr)
    'Car ∨ ¬Radio ∨ X3'
    """
    lines = list(_lines(text))
    body = [(number, line) for number, line in lines if line[0] not in "cC#" and not _WEIGHT.match(line)]
    number, first = body[0] if body else (1, "")
    if not (header := _WHOLE_HEADER.fullmatch(first)):
        raise PsddError(
            f"Line {number}: DIMACS starts with a line such as “p cnf 3 2”, for 3 variables and 2 clauses."
        )
    variables, is_cnf = numbered(int(header[2])), header[1].lower() == "cnf"
    parts = _parts(body[1:], variables, int(header[3]), "clause" if is_cnf else "term")
    formula = Formula(conjunction(parts) if is_cnf else disjunction(parts), variables)
    names, notes = _names(text, variables), []
    if len(set(names)) < len(names):
        names = variables
        notes.append("The names in the comments are ignored, since two variables have the same one.")
    if any(_WEIGHT.match(line) for _, line in lines):
        notes.append("The literals' weights are ignored: a circuit's weights come from data.")
    return Dimacs(renamed(formula, names), _shown(lines, len(variables)), tuple(notes))


def renamed(formula: Formula, names: tuple[str, ...]) -> Formula:
    """The formula with `names` in place of its variables' names, in order."""
    return Formula(rename(formula.expr, dict(zip(formula.variables, names, strict=False))), names)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that are not blank, up to the % with which SATLIB's files end."""
    for number, match in enumerate(re.finditer("^.*", text, re.MULTILINE), 1):
        if (line := match[0].strip()).startswith("%"):
            break
        if line:
            limits.check(number, limits.DIMACS_NUMBERS, "The formula", "lines")
            yield number, line


def _parts(lines: list[tuple[int, str]], variables: tuple[str, ...], promised: int, part: str) -> list[Expr]:
    """The clauses or terms. One that starts with x is an XOR: an odd number of its literals hold."""
    literals: dict[str, Expr] = {}
    for i, name in enumerate(variables, 1):
        literals |= {f"{i}": literal(name), f"+{i}": literal(name), f"-{i}": literal(name, False)}
    groups: list[list[Expr]] = [[]]
    xors: set[int] = set()  # indices into `groups`
    read, most = 0, limits.DIMACS_NUMBERS
    for number, line in lines:
        if line[0] in "xX" and not groups[-1]:
            xors.add(len(groups) - 1)
            line = line[1:]
        # Splitting stops at the limit, so that an overlong line cannot fill the memory.
        words = line.split(maxsplit=most)
        limits.check(read := read + len(words), most, "The formula", "numbers")
        for word in words:
            if word == "0":
                groups.append([])
            elif word in literals:
                groups[-1].append(literals[word])
            else:
                raise PsddError(
                    f"Line {number}: {word[:30]} is no literal: "
                    f"the header declares {len(variables)} variables."
                )
    # The last clause may lack its 0, and an extra 0 may end the file.
    if not groups[-1]:
        groups.pop()
    if len(groups) == promised + 1 and not groups[-1]:
        groups.pop()
    if promised not in (len(groups), len(groups) - len(xors)):
        raise PsddError(
            f"The DIMACS header promises {promised:,} {part}s, but there are {len(groups):,}. "
            "Each ends with 0. If the file is whole, correct the header."
        )
    join = disjunction if part == "clause" else conjunction
    return [
        (Expr("xor", tuple(group)) if len(group) > 1 else disjunction(group))
        if index in xors
        else join(group)
        for index, group in enumerate(groups)
    ]


def _names(text: str, variables: tuple[str, ...]) -> tuple[str, ...]:
    """The variables' names from comments such as “c 1 Car”, which feature models have.

    A comment such as “c 25 inputs” looks the same but names nothing. So unless every variable has a comment,
    only the longest run of comments with rising numbers is used. If that run does not start with variables 1
    and 2, a name in it is used only if it is a single word that does not match `_COUNTED`.
    """
    found = [(int(match[1]), match[2].strip()) for match in _NAME.finditer(text)]
    found = [(i, name.strip('"') or name) for i, name in found if 1 <= i <= len(variables)]
    complete = sorted(i for i, _ in found) == list(range(1, len(variables) + 1))
    if not complete or (all(_COUNTED.match(name) for _, name in found) and found != sorted(found)):
        runs: list[list[tuple[int, str]]] = [[]]
        for i, name in found:
            if (runs[-1] and i <= runs[-1][-1][0]) or i == 1:
                runs.append([])
            runs[-1].append((i, name))
        found = max(runs, key=len)
        if [i for i, _ in found[:2]] != [1, 2] or _COUNTED.match(found[0][1]):
            found = [(i, name) for i, name in found if " " not in name and not _COUNTED.match(name)]
            if len(found) == 1 and found[0][0] != 1:
                found = []
    named = dict(found)
    return tuple(named.get(i, name) for i, name in enumerate(variables, 1))


def _shown(lines: list[tuple[int, str]], variables: int) -> frozenset[int] | None:
    """The indices of the variables that lines such as “c p show 1 2 0” or “c ind 1 2 0” list, if any do."""
    lists = [(number, match[1].split()) for number, line in lines if (match := _SHOWN.fullmatch(line))]
    known = {str(i) for i in range(variables + 1)}
    for number, words in lists:
        if wrong := [word for word in words if word not in known]:
            raise PsddError(
                f"Line {number}: {wrong[0][:30]} is no variable: the header declares {variables}."
            )
    return frozenset(int(word) - 1 for _, words in lists for word in words if word != "0") if lists else None
