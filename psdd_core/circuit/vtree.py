"""Vtrees: full binary trees with one variable per leaf."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from psdd_core.circuit.notebook import DrawnInNotebooks

Nested: TypeAlias = "int | tuple[Nested, Nested]"
"""A variable's index, or a (left, right) pair."""


@dataclass(frozen=True)
class Vtree(DrawnInNotebooks):
    """Node i < len(variables) is the leaf of variable i. Inner nodes follow by height, so the root is last.

    >>> vtree = Vtree.from_nested(("A", "B", "C"), (2, (0, 1)))
    >>> vtree.root, vtree.children[vtree.root], vtree.scope(vtree.root)
    (4, (2, 3), (2, 0, 1))
    """

    variables: tuple[str, ...]
    children: tuple[tuple[int, ...], ...]
    """For each node, (left, right); empty for a leaf."""

    @classmethod
    def from_nested(cls, variables: Sequence[str], nested: Nested) -> Vtree:
        """The vtree of nested pairs, in which the index of each variable must stand exactly once."""
        parents_first, stack = [], [nested]
        while stack:
            if isinstance(tree := stack.pop(), tuple):
                parents_first.append(tree)
                stack.extend(tree)
        children_first = parents_first[::-1]
        # Pairs are told apart by identity: hashing a deep tuple would recurse.
        heights: dict[int, int] = {}
        for pair in children_first:
            heights[id(pair)] = 1 + max(heights.get(id(child), 0) for child in pair)
        pairs = sorted(children_first, key=lambda pair: heights[id(pair)])
        numbers = {id(pair): number for number, pair in enumerate(pairs, len(variables))}
        inner = [tuple(numbers[id(c)] if isinstance(c, tuple) else int(c) for c in pair) for pair in pairs]
        return cls(tuple(variables), ((),) * len(variables) + tuple(inner))

    @property
    def root(self) -> int:
        return len(self.children) - 1

    @property
    def inner(self) -> range:
        """The inner nodes, children before parents."""
        return range(len(self.variables), len(self.children))

    @cached_property
    def heights(self) -> tuple[int, ...]:
        """For each node, the length of the longest way down to a leaf."""
        heights: list[int] = []
        for pair in self.children:
            heights.append(1 + max((heights[child] for child in pair), default=-1))
        return tuple(heights)

    @cached_property
    def masks(self) -> tuple[int, ...]:
        """For each node, its scope as bits: bit i is variable i."""
        masks: list[int] = []
        for node, pair in enumerate(self.children):
            masks.append(masks[pair[0]] | masks[pair[1]] if pair else 1 << node)
        return tuple(masks)

    def scope(self, node: int) -> tuple[int, ...]:
        """The variables under `node`, left to right."""
        leaves, stack = [], [node]
        while stack:
            if pair := self.children[top := stack.pop()]:
                stack.extend(reversed(pair))
            else:
                leaves.append(top)
        return tuple(leaves)

    def smaller_side_first(self) -> tuple[int, ...]:
        """The variables from left to right, after putting the smaller side of each vtree node on the left.

        This order keeps the BDDs of a circuit's nodes small, because the BDD of a prime and a sub together
        repeats the nodes of whichever comes first, and shares those of the other.
        """
        children = (sorted(pair, key=lambda child: self.masks[child].bit_count()) for pair in self.children)
        return Vtree(self.variables, tuple(map(tuple, children))).scope(self.root)


def nest(parts: Sequence[Nested], left_size: Callable[[int], int]) -> Nested:
    """Join `parts` into nested pairs, in order. Wherever n parts meet, the first `left_size(n)` go left.

    >>> nest([0, 1, 2, 3], lambda n: n // 2), nest([0, 1, 2, 3], lambda n: 1)
    (((0, 1), (2, 3)), (0, (1, (2, 3))))
    """
    # A loop down the right spine, which can be as long as there are variables.
    lefts, start = [], 0
    while (remaining := len(parts) - start) > 1:
        size = left_size(remaining)
        lefts.append(nest(parts[start : start + size], left_size))
        start += size
    tree = parts[start]
    for left in reversed(lefts):
        tree = (left, tree)
    return tree
