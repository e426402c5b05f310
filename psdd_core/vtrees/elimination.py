"""Vtrees for large, sparse formulas: decide a few variables, then treat what falls apart separately."""

from heapq import nsmallest
from typing import NamedTuple

from psdd_core.circuit.vtree import Nested, Vtree, nest
from psdd_core.logic.formula import Formula
from psdd_core.logic.ordering import components

WORTHWHILE = 50_000
"""A BDD that promises to be smaller than this needs no such help."""


class _Subtree(NamedTuple):
    variables: int
    nested: Nested
    context: set[int]
    """The variables outside it that its formulas depend on."""


def elimination_vtree(formula: Formula, wish: list[int]) -> Vtree | None:
    """The vtree of a min-fill elimination, if it promises half the best BDD's size. `wish` breaks ties."""
    allowed = sum(part.width * len(part.order) for part in components(formula)) / 2
    if allowed < WORTHWHILE / 2:
        return None
    index = {name: x for x, name in enumerate(formula.variables)}
    neighbours: dict[int, set[int]] = {x: set() for x in wish}
    for constraint in formula.constraints:
        _connect(neighbours, {index[name] for name in constraint.names()})
    subtrees: list[_Subtree] = []
    while neighbours:
        shortlist = nsmallest(8, neighbours, key=lambda x: len(neighbours[x]))
        x = min(shortlist, key=lambda x: sum(len(neighbours[x] - neighbours[y]) - 1 for y in neighbours[x]))
        context = neighbours.pop(x)
        allowed -= 2 ** min(len(context), 1000)
        if allowed < 0 or len(context) > 20:
            return None
        _connect(neighbours, context)
        for y in context:
            neighbours[y].remove(x)
        # The largest goes last, so that the BDD has the least to remember while it reads the others.
        below = sorted((tree for tree in subtrees if x in tree.context), key=lambda tree: tree.variables)
        subtrees = [tree for tree in subtrees if x not in tree.context]
        nested = nest([x, *(tree.nested for tree in below)], lambda _: 1)
        subtrees.append(_Subtree(1 + sum(tree.variables for tree in below), nested, context))
    return Vtree.from_nested(formula.variables, nest([tree.nested for tree in subtrees], lambda n: n // 2))


def _connect(neighbours: dict[int, set[int]], clique: set[int]) -> None:
    for x in clique:
        neighbours[x] |= clique - {x}
