"""Converts between vtrees and `Layout`s, the form in which the compiler takes a vtree."""

from collections.abc import Sequence

import numpy as np

from psdd_core.circuit.vtree import Nested, Vtree, nest
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.product import Splits
from psdd_core.rows import Indices
from psdd_core.vtrees.spanning import NO_PARENT
from psdd_core.vtrees.typed import FIXED_SHAPES, indices


def vtree_of(layout: Layout, variables: Sequence[str]) -> Vtree:
    """Return the vtree that the layout describes."""
    nested: dict[tuple[int, int], Nested] = {(level, level + 1): x for level, x in enumerate(layout.order)}
    for start, middle, stop in reversed(layout.inner_ranges()):
        nested[start, stop] = nested[start, middle], nested[middle, stop]
    return Vtree.from_nested(variables, nested[0, len(variables)])


def layout_of(vtree: Vtree) -> Layout:
    """Return the layout that describes the vtree.

    >>> layout_of(Vtree.from_nested("ABCD", (3, ((0, 1), 2))))
    Layout(order=(3, 0, 1, 2), forks=((1, 3, 4),))
    """
    ranges = level_ranges(vtree)
    sides = ((*ranges[vtree.children[v][0]], ranges[v][1]) for v in vtree.inner)
    forks = tuple((start, middle, stop) for start, middle, stop in sides if middle > start + 1)
    return Layout(vtree.scope(vtree.root), forks)


def level_ranges(vtree: Vtree) -> dict[int, tuple[int, int]]:
    """Map each node to the half-open range of its leaves' positions, counted from the left."""
    ranges = {x: (level, level + 1) for level, x in enumerate(vtree.scope(vtree.root))}
    for v in vtree.inner:
        left, right = vtree.children[v]
        ranges[v] = ranges[left][0], ranges[right][1]
    return ranges


def parents_in(order: Sequence[int], splits: Splits) -> Indices:
    """Return a tree over the variables, as an array of parents, that follows a compiled BDD.

    A variable's parent is the one before it in the order. At a split, both sides share the same parent.
    """
    parent, ranges = np.full(len(order), NO_PARENT), [(0, len(order), 0)]
    for start, stop, above in ranges:
        if middle := splits.get((start, stop)):
            ranges += (start, middle, above), (middle, stop, above)
        elif start < stop:
            parent[order[start]] = order[above] if start else NO_PARENT
            ranges.append((start + 1, stop, start))
    return parent


def nearest_vtree(best: Vtree, ordering: Sequence[str], style: str) -> Vtree:
    """Return a vtree with this prime ordering and shape that otherwise stays close to `best`."""
    given = indices(ordering, best.variables, "prime ordering")
    shape = FIXED_SHAPES.get(style, FIXED_SHAPES["right-linear"])
    # For each node of `best`, its subtree without the given variables: a list of one tree, or an empty list.
    pruned: list[list[Nested]] = [[] if x in given else [x] for x in range(len(best.variables))]
    for left, right in best.children[len(pruned) :]:
        both = pruned[left] + pruned[right]
        pruned.append([(both[0], both[1])] if len(both) == 2 else both)
    subs = pruned[-1] if style == "random" else [x for x in best.scope(best.root) if x not in given]
    sides = [nest(side, shape) for side in (given, subs) if side]
    return Vtree.from_nested(best.variables, nest(sides, shape))
