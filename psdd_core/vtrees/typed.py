"""Prime orderings and vtrees as users type them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput

from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.names import (
    QUOTED,
    WORD,
    distinct,
    in_quotes,
    listed,
    match_names,
    numbered,
    read_name,
    text_name,
)

Shape = Callable[[int], int]
"""Given the number of leaves under a vtree node, it returns how many of them go on the left."""
FIXED_SHAPES: dict[str, Shape] = {"balanced": lambda n: n // 2, "right-linear": lambda n: 1}
SHAPES = ("random", *FIXED_SHAPES)
"""The words that may be typed in place of a vtree."""
GRAMMAR = (
    r"""
?start: NAME | "(" start ","? start ")" -> pair | "(" start ")"
%ignore /\s+/
"""
    + f"NAME: /{WORD}|{QUOTED}/"
)


def indices(names: Sequence[str], variables: Sequence[str], what: str) -> list[int]:
    """Return the index of each name among `variables`. An error calls the list of names `what`."""
    if not names:
        return []
    spelled, index = match_names(names, variables), {name: x for x, name in enumerate(variables)}
    for name in distinct(names, f"The {what}"):
        if name not in spelled:
            raise PsddError(f"The {what} names {name}, but the variables are {listed(variables)}.")
    return [index[spelled[name]] for name in names]


def parse_vtree(text: str, variables: Sequence[str], columns: Sequence[Column] = ()) -> Vtree:
    """Read nested pairs that hold each variable once. A column stands for a chain of its variables.

    >>> parse_vtree("((B, C), A)", ("A", "B", "C")).scope(4)
    (1, 2, 0)
    """
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise PsddError(
            f"A vtree is {', '.join(SHAPES)}, or nested pairs such as ((A, B), (C, D)). This one goes wrong "
            f"here:\n{error.get_context(text).rstrip()}"
        ) from None
    pairs = [] if isinstance(tree, Token) else list(tree.iter_subtrees())
    leaves = [child for pair in pairs for child in pair.children if isinstance(child, Token)] or [tree]
    names = [read_name(str(leaf)) for leaf in leaves]
    known = {c.name: c.variables for c in columns if c.variables} | {name: (name,) for name in variables}
    spelled = match_names(names, known)
    groups = [known[spelled[name]] if name in spelled else (name,) for name in names]
    found = indices([name for group in groups for name in group], variables, "vtree")
    if absent := [variables[x] for x in sorted(set(range(len(variables))) - set(found))]:
        raise PsddError(f"The vtree must hold every variable, but lacks {listed(absent)}.")
    # The tree is built in a loop, by the identity of its parts, because it can be too deep to recurse over.
    nested: dict[int, Nested] = {}
    for leaf, group in zip(leaves[::-1], groups[::-1], strict=True):
        nested[id(leaf)] = found.pop()
        for _ in group[1:]:
            nested[id(leaf)] = found.pop(), nested[id(leaf)]
    for pair in pairs:
        nested[id(pair)] = nested[id(pair.children[0])], nested[id(pair.children[1])]
    return Vtree.from_nested(variables, nested[id(tree)])


def write_vtree(vtree: Vtree, variables: Sequence[str]) -> str:
    """Write the vtree as nested pairs. If its leaves are only numbered, they take `variables` in order.

    >>> write_vtree(Vtree.from_nested(("X1", "X2", "X3"), (2, (0, 1))), ("A", "B", "C"))
    '(C, (A, B))'
    """
    names = vtree.variables
    if names == numbered(len(names)) and len(match_names(names, variables)) < len(names):
        if len(names) != len(variables):
            raise PsddError(f"The vtree has {len(names):,} variables, but the formula {len(variables):,}.")
        names = tuple(variables)
    pieces, stack = [], list[int | str]([vtree.root])
    while stack:
        if isinstance(top := stack.pop(), str):
            pieces.append(top)
        elif pair := vtree.children[top]:
            stack += ")", pair[1], ", ", pair[0], "("
        else:
            pieces.append(in_quotes(names[top]) if names[top] in SHAPES else text_name(names[top]))
    return "".join(pieces)


@cache
def _parser() -> Any:
    return Lark(GRAMMAR, parser="lalr")
