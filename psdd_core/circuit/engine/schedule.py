"""The one evaluator: a pass up a circuit and a pass down it, in any semiring, for many rows at once.

Leaves and decision nodes are treated alike, as sums over their *edges*. A leaf has one edge for each value of
its variable, and a decision node has one for each element. Edge 2l + v is value v of leaf l, and the elements
are numbered after the leaves' edges.

A pass works on a table that has one *line* for each edge, and one column for each row of data. The lines are
ordered so that nodes of the same height and of similar size form a *block*. A whole block is evaluated in a
few NumPy calls. Start with `Schedule.upward`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.rows import Floats, Indices

Lines = NDArray[Any]
"""A line for each node or edge, and a column for each row of data (or for each 64 rows, as bits)."""

BLOCK_CELLS = 2**15  # enough to outweigh a NumPy call, few enough to stay in cache
TABLE_CELLS = 2**22  # bounds memory however many rows there are


class Semiring(NamedTuple):
    """The arithmetic of a pass: what stands for + and ×, and their neutral values."""

    zero: float
    one: float
    times: np.ufunc
    total: Callable[..., object]
    """Adds along the first axis, into `out`."""


def _log_total(terms: Floats, out: Floats) -> None:
    top = np.maximum.reduce(terms, initial=-1e300)  # finite, since -inf minus -inf would be NaN
    scaled = terms - top
    np.add.reduce(np.exp(scaled, out=scaled), out=out)
    np.log(out, out=out)
    out += top


BITS = Semiring(0, 2**64 - 1, np.bitwise_and, np.bitwise_or.reduce)
TRUTH = Semiring(False, True, np.logical_and, np.logical_or.reduce)
SUM = Semiring(0, 1, np.multiply, np.add.reduce)
LOG_SUM = Semiring(-np.inf, 0, np.add, _log_total)
LOG_MAX = Semiring(-np.inf, 0, np.add, np.maximum.reduce)


class Block(NamedTuple):
    """Owners of one level whose numbers of items are padded to the same `width`."""

    level: int
    owners: slice
    items: slice
    width: int
    """The block's items reshape to (width, owners)."""


class Grouping(NamedTuple):
    """Items laid out by their owner, in blocks. For example, the items are edges and the owners are nodes."""

    place: Indices
    """For each owner, its position in the order of the blocks."""
    items: Indices
    """The item at each position of the layout. -1 is padding."""
    blocks: list[Block]


def group(level: Indices, owner: Indices, items: Indices) -> Grouping:
    """Lay out the `items` in blocks. Item i belongs to `owner[i]`, and owner o has the level `level[o]`.

    A block holds the owners that have the same level, and the same number of items once that number is
    rounded up to a power of two.
    """
    sizes = np.bincount(owner, minlength=len(level))
    key = level * 32 + np.frexp(np.maximum(sizes - 1, 0))[1]
    order = _argsort(key)
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    key = key[order]
    cuts = np.concatenate([[0], np.flatnonzero(key[1:] != key[:-1]) + 1, [len(key)]])
    keys, counts = key[cuts[:-1]], cuts[1:] - cuts[:-1]
    widths = 1 << keys % 32
    starts = np.concatenate([[0], np.cumsum(widths * counts)])
    # An owner's k-th item stands k strides after its first.
    stride = counts.repeat(counts)[place]
    first = (starts - cuts)[:-1].repeat(counts)[place] + place - (sizes.cumsum() - sizes) * stride
    laid = np.full(starts[-1], -1)
    laid[first.repeat(sizes) + np.arange(len(owner)) * stride.repeat(sizes)] = items[_argsort(owner)]
    c, s = cuts.tolist(), starts.tolist()
    blocks = map(Block, (keys // 32).tolist(), map(slice, c, c[1:]), map(slice, s, s[1:]), widths.tolist())
    return Grouping(place, laid, list(blocks))


def spread(first: Indices, owners: Indices) -> tuple[Indices, Indices]:
    """List the items of some `owners`, where owner o has the items first[o] to first[o + 1] - 1.

    Returns two arrays: for each listed item, its owner's index in `owners`, and the item itself.

    >>> np.array(spread(np.array([0, 1, 3]), np.array([1, 0]))).tolist()
    [[0, 0, 1], [1, 2, 0]]
    """
    stops = first[owners + 1]
    sizes = stops - first[owners]
    index = np.arange(len(owners)).repeat(sizes)
    return index, np.arange(len(index)) + (stops - sizes.cumsum())[index]


def _argsort(keys: Indices) -> Indices:
    """A stable argsort. The keys are narrowed first, because NumPy sorts small integer types by radix."""
    return keys.astype(np.min_scalar_type(keys.max(initial=0))).argsort(kind="stable")


@dataclass(frozen=True, eq=False)
class Schedule:
    """The order in which a circuit's nodes are evaluated. It depends on the structure, not the weights."""

    variables: int
    """The number of variables."""
    vnode: Indices
    """For each node, its vtree node."""
    height: Indices
    """For each node, its height. A node is evaluated after all the nodes that are lower."""
    parent: Indices
    """For each edge, the node that it belongs to."""
    left: Indices
    right: Indices
    """For each edge, the two factors that it multiplies. A number below the count of nodes is a node. The
    numbers after those are the inputs ¬X0, X0, ¬X1, X1, …, and then the constants one and zero.
    """
    live: Indices
    """The edges that exist: a literal has only one of its two."""

    @classmethod
    def joined(cls, members: Sequence[Schedule]) -> Schedule:
        """The schedule of a mixture: the members side by side, under a root with an edge to each member.

        `evaluation.traces` cannot use this schedule, since a row takes a path through every member.
        """
        variables, sizes = members[0].variables, np.array([len(member.height) for member in members])
        root, starts = sizes.sum(), sizes.cumsum() - sizes
        first_edges = np.cumsum([0, *(len(member.parent) for member in members)])

        def children(sides: list[Indices]) -> list[Indices]:
            return [
                side + np.where(side < size, start, root + 1 - size)
                for side, size, start in zip(sides, sizes, starts, strict=True)
            ]

        return cls(
            variables,
            np.concatenate([*(member.vnode for member in members), [-1]]),
            np.concatenate([*(m.height for m in members), [1 + max(m.height[-1] for m in members)]]),
            np.concatenate([*map(np.add, (m.parent for m in members), starts), np.full(len(members), root)]),
            np.concatenate([*children([member.left for member in members]), starts + sizes - 1]),
            np.concatenate(
                [*children([m.right for m in members]), np.full(len(members), root + 1 + 2 * variables)]
            ),
            np.concatenate(
                [
                    *map(np.add, (m.live for m in members), first_edges),
                    first_edges[-1] + np.arange(len(members)),
                ]
            ),
        )

    @cached_property
    def up(self) -> Grouping:
        """The edges grouped by their parent. An edge's position here is its line in every table."""
        return group(self.height, self.parent[self.live], self.live)

    @cached_property
    def by_vnode(self) -> Grouping:
        """The lines grouped by the vtree node of their edge's parent."""
        lines = np.flatnonzero(self.up.items >= 0)
        return group(
            np.zeros(2 * self.variables - 1, int), self.vnode[self.parent[self.up.items[lines]]], lines
        )

    def lines(self, per_edge: Lines, padding: float) -> Lines:
        """Rearrange one value for each edge into one for each line. Lines with no edge get `padding`."""
        return np.append(per_edge, padding)[self.up.items]

    def edges(self, per_line: Lines) -> Lines:
        """The inverse of `lines`. Edges that do not exist get 0."""
        per_edge = np.zeros((len(self.parent) + 1, *per_line.shape[1:]), per_line.dtype)
        per_edge[self.up.items] = per_line[: len(self.up.items)]
        return per_edge[:-1]

    def at_inputs(self, per_line: Lines) -> Floats:
        """For each variable X, the totals over the leaves' lines that read ¬X and that read X."""
        leaves, inputs = self._down[2][0], 2 * self.variables
        totals = np.bincount(self._child_lines[0][leaves] - len(self.height), per_line[leaves], inputs)
        return totals[:inputs].reshape(-1, 2).astype(float)

    @property
    def columns(self) -> int:
        """How many columns to evaluate at a time, so that blocks stay in cache and memory is bounded."""
        return max(4, min(BLOCK_CELLS * len(self.up.blocks), TABLE_CELLS) // len(self.up.items))

    @cached_property
    def parent_lines(self) -> Indices:
        """For each line, the position of its parent among the node values that `upward` returns."""
        return self.lines(self.up.place[self.parent], len(self.height) - 1)

    @cached_property
    def _child_lines(self) -> tuple[Indices, Indices]:
        """For each line, the positions of its left and its right factor among the values in `upward`."""
        inputs = len(self.height) + np.arange(2 * self.variables + 2)
        line = np.concatenate([self.up.place, inputs])
        return self.lines(line[self.left], inputs[-1]), self.lines(line[self.right], inputs[-1])

    @cached_property
    def _down(self) -> tuple[Grouping, Indices, dict[int, slice]]:
        """What `downward` needs: the lines grouped by child node, the position of each line's parent in that
        grouping, and the range of lines at each height.
        """
        children = np.concatenate(self._child_lines)
        used = np.flatnonzero(children < len(self.height))
        down = group(np.sort(self.height), children[used], used % len(self.up.items))
        starts = {block.level: block.items.start for block in reversed(self.up.blocks)}
        layers = {block.level: slice(starts[block.level], block.items.stop) for block in self.up.blocks}
        return down, down.place[self.parent_lines], layers

    def upward(
        self, ring: Semiring, inputs: Lines, weights: Lines | None = None, terms: Lines | None = None
    ) -> Lines:
        """Evaluate every node from the leaves up. The root's values are last in the result.

        `inputs` holds the values of ¬X and X, with the shape (variables, 2, columns). `weights` has one entry
        for each line. If `terms` is given, as made by `table`, it receives the value of each line.
        """
        nodes, columns = len(self.height), inputs.shape[-1]
        values = np.empty((nodes + 2 * self.variables + 2, columns), inputs.dtype)
        values[nodes:-2], values[-2], values[-1] = inputs.reshape(-1, columns), ring.one, ring.zero
        (left, right), times, total = self._child_lines, ring.times, ring.total
        with np.errstate(divide="ignore"):
            for _, owners, items, width in self.up.blocks:
                term = values.take(left[items], 0)
                out = values[owners] if width == 1 else term if terms is None else terms[items]
                times(term, values.take(right[items], 0), out)
                if width > 1:
                    if weights is not None:
                        times(out, weights[items, None], out)
                    total(out.reshape(width, -1, columns), out=values[owners])
                elif terms is not None:  # a lone edge has weight one
                    terms[items] = out
        return values[:nodes]

    def table(self, like: Lines) -> Lines:
        """An uninitialised table with a line for each edge, and a last line of zeros for padding."""
        table = np.empty((len(self.up.items) + 1, like.shape[-1]), like.dtype)
        table[-1] = 0
        return table

    def downward(self, ring: Semiring, shares: Lines, at_root: Lines, tops: Sequence[int] = ()) -> None:
        """Compute flows from the root down, in place.

        On entry, `shares` holds each line's share of its parent's value. On return, it holds each line's
        flow: the part of `at_root` that passes through that edge. If `tops` are given, a whole flow starts
        at the node `tops[c]` in column c, and `at_root` should be zero.
        """
        down, parents, layers = self._down
        flows = np.empty((len(self.height), shares.shape[1]), shares.dtype)
        flows[-1] = at_root
        starts = (down.place[self.up.place[list(tops)]], range(len(tops))) if len(tops) else None
        if starts:
            flows[starts] = ring.one
        level = down.blocks[-1].level
        for below, owners, items, width in down.blocks[-2::-1]:
            if below < level:
                layer, level = shares[layers[level]], below
                ring.times(layer, flows.take(parents[layers[level + 1]], 0), layer)
            if width == 1:
                shares.take(down.items[items], 0, flows[owners], "wrap")
            else:
                arriving = shares.take(down.items[items], 0)
                ring.total(arriving.reshape(width, -1, shares.shape[1]), out=flows[owners])
            if starts:
                flows[starts] = ring.one
        layer = shares[layers[0]]
        ring.times(layer, flows.take(parents[layers[0]], 0), layer)
