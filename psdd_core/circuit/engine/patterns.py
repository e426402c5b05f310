"""Evaluate the lower part of a circuit once for each different pattern of cells, and not once for each row.

A node depends only on the variables under its vtree node. If those are few, or are the values of one column,
thousands of rows show only a few dozen different *patterns* of cells there. Most of a circuit's edges are
that low. So the vtree is cut into subtrees that each have few patterns, and a pass has two parts:

- The *lower* part evaluates all the subtrees at once, on a few made-up rows. Subtrees share no variable, so
  made-up row j can hold pattern j of every subtree.
- The *upper* part evaluates the rest on the real rows. Its inputs are the *border* nodes, which are the nodes
  at the roots of the subtrees. Each row looks up their values by its patterns.

This module makes the cut, and `evaluation` runs the passes over it, for rows with missing cells.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.engine.schedule import Grouping, Schedule, group
from psdd_core.rows import MISSING, Floats, Indices, Rows

ROWS_PER_PATTERN = 8
"""A subtree may have one pattern for this many rows, so that the lower part takes little of the time."""
FEWEST_PATTERNS, MOST_PATTERNS = 16, 256
"""With fewer patterns the cut would be too low to save work. The upper limit lets a byte number them."""


@dataclass(frozen=True, eq=False)
class CutSchedule:
    """A circuit's schedule in two parts, for one table of rows."""

    lower: Schedule
    """The subtrees, under a made-up root that has one edge to each border node."""
    upper: Schedule
    lower_edges: Indices
    upper_edges: Indices
    """For each edge of a part, its number in the whole circuit. The made-up root's edges come after these."""
    pattern_rows: Rows
    """The made-up rows."""
    patterns: NDArray[np.uint8]
    """For each subtree and each real row, the number of the row's pattern."""
    subtree: Indices
    """For each border node, its subtree."""
    border: Indices
    """For each border node, its number in `lower`."""

    @classmethod
    def of(cls, schedule: Schedule, rows: Rows, rows_at_once: int) -> CutSchedule | None:
        """Cut one circuit's schedule, for passes over `rows_at_once` rows. None if that saves no work."""
        most = min(rows_at_once // ROWS_PER_PATTERN, MOST_PATTERNS)
        if most < FEWEST_PATTERNS or schedule.variables < 2:
            return None
        children = _vtree_children(schedule)
        subtrees, pattern_rows = _subtrees(children, rows, most)
        subtree_at = np.full(len(children), -1)
        subtree_at[list(subtrees)] = np.arange(len(subtrees))
        # In the upper part, a node's height counts from the cut. Lower nodes get -1.
        heights = [-1] * len(children)
        for vnode, (left, right) in enumerate(children):
            if left >= 0 and all(side in subtrees or heights[side] >= 0 for side in (left, right)):
                heights[vnode] = 1 + max(heights[left], heights[right])
        height = np.array(heights)[schedule.vnode]
        border = np.flatnonzero(subtree_at[schedule.vnode] >= 0)
        lower, lower_edges, number = _lower_part(schedule, height < 0, border)
        upper, upper_edges = _upper_part(schedule, height, border)
        patterns, subtree = np.array(list(subtrees.values())), subtree_at[schedule.vnode[border]]
        return cls(lower, upper, lower_edges, upper_edges, pattern_rows, patterns, subtree, number[border])

    def weights(self, log_parameters: Floats) -> tuple[Floats, Floats]:
        """The weights of the lower part's lines and of the upper part's, no longer as logs."""
        parameters = np.exp(log_parameters)
        lower = np.append(parameters[self.lower_edges], np.ones(len(self.border)))
        return self.lower.lines(lower, 0), self.upper.lines(parameters[self.upper_edges], 0)

    def at_border(self, lower_values: Floats) -> Floats:
        """The table that `lookups` index: each border node's value on each pattern."""
        values: Floats = lower_values[self.lower.up.place[self.border]].ravel()
        return values

    def lookups(self, which: Indices) -> Iterator[tuple[slice, Indices]]:
        """Yield chunks of the rows `which`, and for each, where its upper inputs are in `at_border`."""
        # A schedule's inputs come in pairs, so an odd number of border nodes is padded with the first node.
        nodes = np.arange(2 * self.upper.variables) % len(self.border)
        starts, subtree = nodes[:, None] * len(self.pattern_rows), self.subtree[nodes]
        for start in range(0, len(which), step := self.upper.columns):
            chunk = slice(start, start + step)
            index = self.patterns.take(which[chunk], 1).astype(np.intp).take(subtree, 0)
            index += starts
            yield chunk, index.reshape(self.upper.variables, 2, -1)

    def into_inputs(self, flows: Floats) -> Floats:
        """For each input of the upper part and each row, the total flow of the lines that read that input."""
        readers = self._readers
        totals = np.empty((len(readers.place), flows.shape[1]))
        for _, owners, items, width in readers.blocks:
            if width == 1:
                flows.take(readers.items[items], 0, totals[owners], "wrap")
            else:
                arriving = flows.take(readers.items[items], 0)
                arriving.reshape(width, -1, flows.shape[1]).sum(0, out=totals[owners])
        return totals.take(readers.place, 0)

    @cached_property
    def _readers(self) -> Grouping:
        """The upper part's lines, grouped by the inputs that they read."""
        upper = self.upper
        inputs = np.concatenate([upper.lines(side, -1) for side in (upper.left, upper.right)])
        reading = np.flatnonzero(inputs >= len(upper.height))
        levels = np.zeros(2 * upper.variables, np.intp)
        return group(levels, inputs[reading] - len(upper.height), reading % len(upper.up.items))

    @cached_property
    def root_lines(self) -> Indices:
        """For each border node, the line of the made-up root's edge to it."""
        return self.lower.edges(np.arange(len(self.lower.up.items)))[len(self.lower_edges) :]


def _vtree_children(schedule: Schedule) -> list[list[int]]:
    """The two children of each vtree node, as the circuit's elements show them. A leaf has -1 twice."""
    children, vnode = np.full((2 * schedule.variables - 1, 2), -1), schedule.vnode
    elements = schedule.left < len(vnode)
    for side, child in enumerate((schedule.left, schedule.right)):
        children[vnode[schedule.parent[elements]], side] = vnode[child[elements]]
    pairs: list[list[int]] = children.tolist()
    return pairs


def _subtrees(children: list[list[int]], rows: Rows, most: int) -> tuple[dict[int, NDArray[np.uint8]], Rows]:
    """Find the largest subtrees below the root in which the rows show at most `most` patterns.

    Returns each row's pattern number by the subtree's vtree node, and the made-up rows.
    """
    patterns = dict(enumerate(np.ascontiguousarray((rows - MISSING).T).view(np.uint8)))
    # For each subtree: its variables, and their cells in each of its patterns.
    variables = {x: [x] for x in patterns}
    cells = dict.fromkeys(patterns, np.array([[MISSING], [0], [1]], np.int8))
    for vnode, (left, right) in enumerate(children[:-1]):
        if left not in patterns or right not in patterns:
            continue
        pairs = patterns[left] * np.intp(len(cells[right])) + patterns[right]
        if len(seen := np.bincount(pairs).nonzero()[0]) > most:
            continue
        numbers = np.empty(seen[-1] + 1, np.uint8)
        numbers[seen] = np.arange(len(seen))
        on_left, on_right = np.divmod(seen, len(cells[right]))
        cells[vnode] = np.concatenate(
            [cells.pop(left).take(on_left, 0), cells.pop(right).take(on_right, 0)], 1
        )
        patterns[vnode], variables[vnode] = numbers.take(pairs), variables.pop(left) + variables.pop(right)
        del patterns[left], patterns[right]
    made_up = np.full((max(map(len, cells.values())), rows.shape[1]), MISSING, np.int8)
    for vnode, own in cells.items():
        made_up[: len(own), variables[vnode]] = own
    return patterns, made_up


def _lower_part(
    schedule: Schedule, is_lower: NDArray[np.bool_], border: Indices
) -> tuple[Schedule, Indices, Indices]:
    """The lower schedule, the numbers that its edges have in the whole one, and each node's new number."""
    root, heights = int(is_lower.sum()), schedule.height[is_lower]
    inputs = root + 1 + np.arange(2 * schedule.variables + 2)
    number = np.concatenate([is_lower.cumsum() - 1, inputs])
    edges = schedule.live[is_lower[schedule.parent[schedule.live]]]
    part = Schedule(
        schedule.variables,
        np.append(schedule.vnode[is_lower], -1),
        np.append(heights, heights.max() + 1),
        parent=np.append(number[schedule.parent[edges]], np.full(len(border), root)),
        left=number[np.append(schedule.left[edges], border)],
        right=np.append(number[schedule.right[edges]], np.full(len(border), inputs[-2])),
        live=np.arange(len(edges) + len(border)),
    )
    return part, edges, number


def _upper_part(schedule: Schedule, height: Indices, border: Indices) -> tuple[Schedule, Indices]:
    """The upper schedule, with the border nodes as inputs, and the numbers of its edges in the whole one."""
    is_upper = height >= 0
    number = is_upper.cumsum() - 1
    number[border] = is_upper.sum() + np.arange(len(border))
    edges = np.flatnonzero(is_upper[schedule.parent])
    parent, left, right = (number[nodes[edges]] for nodes in (schedule.parent, schedule.left, schedule.right))
    vnode, pairs = schedule.vnode[is_upper], (len(border) + 1) // 2
    return Schedule(pairs, vnode, height[is_upper], parent, left, right, np.arange(len(edges))), edges
