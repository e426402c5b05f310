"""Formulas in the SDD package's format: an .sdd, and the .vtree that says which variables there are."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import inf

from psdd_core.errors import PsddError
from psdd_core.files.records import fault, records
from psdd_core.files.vtree import read_vtree
from psdd_core.logic.bdd.compilation import MODEST
from psdd_core.logic.bdd.expressions import expression_of
from psdd_core.logic.bdd.manager import BddTooLargeError, Handle, Manager
from psdd_core.logic.formula import Formula
from psdd_core.progress import report

SYNTAX = {"F": "F id", "T": "T id", "L": "L id vtree literal", "D": "D id vtree elements {prime sub}*"}
SIZE_CHECKS = 50
"""How many times the BDD's size is checked. A check takes as long as compiling a node."""
_HEADER = r"^[ \t]*{}[ \t]+(\d{{1,18}})[ \t]*$"


def is_sdd(text: str) -> bool:
    return re.search(_HEADER.format("sdd"), text, re.MULTILINE) is not None


def has_vtree(text: str) -> bool:
    return re.search(_HEADER.format("vtree"), text, re.MULTILINE) is not None


def parse_sdd(text: str, file: str = "The SDD") -> Formula:
    r"""The SDD's formula. `text` is the text of the .sdd followed by the text of its .vtree.

    >>> from psdd_core.logic.printing.notation import text
    >>> text(parse_sdd("sdd 1\nL 0 0 -2\nvtree 3\nL 0 2\nL 2 1\nI 1 0 2").expr)
    '¬X2'
    """
    header, end = (re.search(_HEADER.format(word), text, re.MULTILINE) for word in ("sdd", "vtree"))
    if not (header and end) or end.start() < header.start():
        raise PsddError(f"{file} must be followed by its vtree, which says what variables there are.")
    # The .sdd's comments are read with the vtree, because they may name the variables.
    comments = re.sub("(?m)^[^c\n].*", "", sdd_text := text[: end.start()])
    vtree = read_vtree(comments + text[end.start() :], file)
    lines = list(records(sdd_text, "sdd", file))
    if len(lines) < max(1, int(header[1])):
        raise PsddError(f"{file} promises {header[1]} nodes, but has {len(lines)}. Is it cut short?")
    # A BDD in the order of the vtree's leaves lets the formula be sampled on that vtree. If that BDD is too
    # large, the order that takes each node's smaller subtree first usually gives a smaller one.
    with suppress(BddTooLargeError):
        return _compiled(lines, vtree.variables, vtree.scope(vtree.root), MODEST, file)
    return _compiled(lines, vtree.variables, vtree.smaller_side_first(), inf, file)


def _compiled(
    lines: list[tuple[int, list[str]]],
    variables: tuple[str, ...],
    order: Sequence[int],
    most_nodes: float,
    file: str,
) -> Formula:
    """The SDD compiled to a BDD with this variable order. Raises BddTooLargeError past `most_nodes`."""
    manager = Manager([variables[x] for x in order])
    tests = {str(x + 1): test for x, test in zip(order, manager.tests, strict=True)}
    nodes: dict[str, Handle] = {}
    try:
        for line, fields in lines:
            if reason := _add(fields, nodes, tests, manager):
                raise fault(file, line, reason)
            if (len(lines) - len(nodes)) % (len(lines) // SIZE_CHECKS + 1) == 0:
                report(f"Compiling line {line:,} of {file}")
                if nodes[fields[1]].dag_size > most_nodes:
                    raise BddTooLargeError
        return Formula(expression_of(nodes[fields[1]], manager), variables)
    finally:  # An error's traceback must not keep dd's nodes alive.
        nodes.clear()
        tests.clear()


def _add(fields: list[str], nodes: dict[str, Handle], tests: dict[str, Handle], manager: Manager) -> str:
    """Add the BDD of one line's node to `nodes`. Return what is wrong with the line, or ""."""
    true, false = manager.dd.true, manager.dd.false
    match fields:
        case [_, node, *_] if node in nodes:
            return "this id is already taken."
        case ["F" | "T" as letter, node]:
            nodes[node] = true if letter == "T" else false
        case ["L", node, _, literal]:
            if (test := tests.get(literal.removeprefix("-"))) is None:
                return f"{literal[:20]} is no literal: the vtree has {len(tests)} variables."
            nodes[node] = ~test if literal[0] == "-" else test
        case ["D", node, _, count, *children] if count == str(len(children) // 2) and len(children) % 2 == 0:
            if absent := [child for child in children if child not in nodes]:
                return f"node {absent[0][:20]} stands on no earlier line."
            either = false
            for prime, sub in zip(children[::2], children[1::2], strict=True):
                either = manager.ite(manager.ite(nodes[prime], nodes[sub], false), true, either)
            nodes[node] = either
        case [letter, *_] if letter in SYNTAX:
            return f"expected “{SYNTAX[letter]}”. Is the line cut short?"
        case _:
            return "expected an F, T, L or D node, as in an .sdd file."
    return ""
