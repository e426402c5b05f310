"""Vtrees for large, sparse formulas: decide a few variables, then treat what falls apart separately."""

from collections.abc import Sequence

import numpy as np

from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.logic.bdd.elimination import elimination_layout, min_fill
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.ordering import components
from psdd_core.logic.bdd.product import Splits
from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices
from psdd_core.vtrees.spanning import NO_PARENT

WORTHWHILE = 50_000
"""A BDD that promises to be smaller than this needs no such help."""


def elimination_vtree(formula: Formula, wish: list[int]) -> Vtree | None:
    """The vtree of a min-fill elimination, if it promises half the best BDD's size. `wish` breaks ties."""
    allowed = sum(part.width * len(part.order) for part in components(formula)) / 2
    if allowed < WORTHWHILE / 2:
        return None
    index = {name: x for x, name in enumerate(formula.variables)}
    cliques = (sum(1 << index[name] for name in constraint.names()) for constraint in formula.constraints)
    elimination = []
    for x, context in min_fill(wish, cliques):
        allowed -= 2 ** min(context.bit_count(), 1000)
        if allowed < 0 or context.bit_count() > 20:
            return None
        elimination.append((x, context))
    return vtree_of(elimination_layout(elimination, {}, small_together=False), formula.variables)


def vtree_of(layout: Layout, variables: Sequence[str]) -> Vtree:
    nested: dict[tuple[int, int], Nested] = {(level, level + 1): x for level, x in enumerate(layout.order)}
    for start, middle, stop in reversed(layout.inner_ranges()):
        nested[start, stop] = nested[start, middle], nested[middle, stop]
    return Vtree.from_nested(variables, nested[0, len(variables)])


def layout_of(vtree: Vtree) -> Layout:
    """
    >>> layout_of(Vtree.from_nested("ABCD", (3, ((0, 1), 2))))
    Layout(order=(3, 0, 1, 2), forks=((1, 3, 4),))
    """
    ranges = level_ranges(vtree)
    sides = ((*ranges[vtree.children[v][0]], ranges[v][1]) for v in vtree.inner)
    forks = tuple((start, middle, stop) for start, middle, stop in sides if middle > start + 1)
    return Layout(vtree.scope(vtree.root), forks)


def level_ranges(vtree: Vtree) -> dict[int, tuple[int, int]]:
    """For each node, where its leaves start and stop, counted from the left."""
    ranges = {x: (level, level + 1) for level, x in enumerate(vtree.scope(vtree.root))}
    for v in vtree.inner:
        left, right = vtree.children[v]
        ranges[v] = ranges[left][0], ranges[right][1]
    return ranges


def parents_in(order: Sequence[int], splits: Splits) -> Indices:
    """A tree over the variables, in which each hangs from the last one decided on the way to it."""
    parent, ranges = np.full(len(order), NO_PARENT), [(0, len(order), 0)]
    for start, stop, above in ranges:
        if middle := splits.get((start, stop)):
            ranges += (start, middle, above), (middle, stop, above)
        elif start < stop:
            parent[order[start]] = order[above] if start else NO_PARENT
            ranges.append((start + 1, stop, start))
    return parent
