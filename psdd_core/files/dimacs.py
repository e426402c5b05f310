"""Formulas in DIMACS CNF, where variable i is Xi."""

import re

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr, conjunction, disjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import numbered


def is_dimacs(text: str) -> bool:
    return re.search(r"^[ \t]*p[ \t]+cnf\b", text, re.MULTILINE | re.IGNORECASE) is not None


def parse_dimacs(text: str) -> Formula:
    r"""A clause ends at its 0, not with its line.

    >>> from psdd_core.logic.notation import text
    >>> text(parse_dimacs("p cnf 3 1\n1 -2\n\n3 0\n%\n0").expr)
    'X1 ∨ ¬X2 ∨ X3'
    """
    variables: tuple[str, ...] | None = None
    literals: dict[str, Expr] = {}
    clauses: list[list[Expr]] = [[]]
    promised, read, most = 0, 0, limits.DIMACS_NUMBERS
    for number, match in enumerate(re.finditer("^.*", text, re.MULTILINE), 1):
        line = match[0].strip()
        if line.startswith("%"):
            break
        if not line or line[0] in "cC#":
            continue
        if variables is None:
            if not (header := re.fullmatch(r"p\s+cnf\s+(\d{1,18})\s+(\d{1,18})", line, re.IGNORECASE)):
                raise PsddError(f"Line {number}: DIMACS starts with a line such as: p cnf 3 2")
            variables, promised = numbered(int(header[1])), int(header[2])
            for i, name in enumerate(variables, 1):
                literals |= {f"{i}": literal(name), f"+{i}": literal(name), f"-{i}": literal(name, False)}
            continue
        # Splitting stops past the limit, for the sake of memory.
        words = line.split(maxsplit=most)
        limits.check(read := read + len(words), most, "The formula", "numbers")
        for word in words:
            if word == "0":
                clauses.append([])
            elif word in literals:
                clauses[-1].append(literals[word])
            else:
                raise PsddError(
                    f"Line {number}: {word[:30]} is no literal: "
                    f"the header declares {len(variables)} variables."
                )
    if variables is None:
        raise PsddError("DIMACS starts with a line such as: p cnf 3 2")
    # The last clause may lack its 0, and a spare 0 may close the file.
    if not clauses[-1]:
        clauses.pop()
    if len(clauses) == promised + 1 and not clauses[-1]:
        clauses.pop()
    if len(clauses) != promised:
        raise PsddError(
            f"The DIMACS header promises {promised:,} clauses, but there are {len(clauses):,}. "
            "Each ends with 0. If the file is whole, correct the header."
        )
    return Formula(conjunction(map(disjunction, clauses)), variables)
