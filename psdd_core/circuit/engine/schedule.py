"""The one evaluator: a pass up a circuit and a pass down it, in any semiring, on many columns at once.

Leaves and decision nodes are treated alike, as sums over *edges*. Edge 2l + v is value v of leaf l, and the
elements follow. Nodes of one height and of similar size form a block, which costs a few NumPy calls.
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
    zero: float
    one: float
    times: np.ufunc
    total: Callable[..., object]
    """Adds along the first axis, into `out`."""


def _log_total(terms: Floats, out: Floats) -> None:
    top = np.maximum.reduce(terms, initial=-1e300)  # finite, so that no -inf is taken from another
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
    level: int
    owners: slice
    items: slice
    width: int
    """The block's items reshape to (width, owners)."""


class Grouping(NamedTuple):
    place: Indices
    """Where each owner stands."""
    items: Indices
    """What stands at each position; -1 is padding."""
    blocks: list[Block]


def group(level: Indices, owner: Indices, items: Indices) -> Grouping:
    """Lay out `items` by their `owner`s' levels and sizes. Sizes are padded to powers of two."""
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
    """Where o has the items first[o] to first[o + 1] - 1: each item of `owners`, after its owner's index.

    >>> np.array(spread(np.array([0, 1, 3]), np.array([1, 0]))).tolist()
    [[0, 0, 1], [1, 2, 0]]
    """
    stops = first[owners + 1]
    sizes = stops - first[owners]
    index = np.arange(len(owners)).repeat(sizes)
    return index, np.arange(len(index)) + (stops - sizes.cumsum())[index]


def _argsort(keys: Indices) -> Indices:
    return keys.astype(np.min_scalar_type(keys.max(initial=0))).argsort(
        kind="stable"
    )  # small types radix-sort


@dataclass(frozen=True, eq=False)
class Schedule:
    """The order of work for one structure, whatever its weights."""

    variables: int
    vnode: Indices
    height: Indices
    """For each node."""
    parent: Indices
    left: Indices
    right: Indices
    """For each edge. A child is a node, or past the nodes an input: ¬X0, X0, ¬X1, X1, …, one, zero."""
    live: Indices
    """The edges that exist: a literal has only one of its two."""

    @classmethod
    def joined(cls, members: Sequence[Schedule]) -> Schedule:
        """A mixture's: the members side by side, then a root with an edge to each. It cannot trace rows."""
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
        """The edges by parent. This numbers the lines of every table."""
        return group(self.height, self.parent[self.live], self.live)

    @cached_property
    def by_vnode(self) -> Grouping:
        """The edges' lines by vtree node."""
        lines = np.flatnonzero(self.up.items >= 0)
        return group(
            np.zeros(2 * self.variables - 1, int), self.vnode[self.parent[self.up.items[lines]]], lines
        )

    def lines(self, per_edge: Lines, padding: float) -> Lines:
        return np.append(per_edge, padding)[self.up.items]

    def edges(self, per_line: Lines) -> Lines:
        """The inverse of `lines`. Edges that do not exist get 0."""
        per_edge = np.zeros((len(self.parent) + 1, *per_line.shape[1:]), per_line.dtype)
        per_edge[self.up.items] = per_line[: len(self.up.items)]
        return per_edge[:-1]

    def at_inputs(self, per_line: Lines) -> Floats:
        """For ¬X and X, the total over the leaves' lines that read it."""
        leaves, inputs = self._down[2][0], 2 * self.variables
        totals = np.bincount(self._child_lines[0][leaves] - len(self.height), per_line[leaves], inputs)
        return totals[:inputs].reshape(-1, 2).astype(float)

    @property
    def columns(self) -> int:
        """How many columns to evaluate at a time."""
        return max(4, min(BLOCK_CELLS * len(self.up.blocks), TABLE_CELLS) // len(self.up.items))

    @cached_property
    def parent_lines(self) -> Indices:
        return self.lines(self.up.place[self.parent], len(self.height) - 1)

    @cached_property
    def _child_lines(self) -> tuple[Indices, Indices]:
        inputs = len(self.height) + np.arange(2 * self.variables + 2)
        line = np.concatenate([self.up.place, inputs])
        return self.lines(line[self.left], inputs[-1]), self.lines(line[self.right], inputs[-1])

    @cached_property
    def _down(self) -> tuple[Grouping, Indices, dict[int, slice]]:
        """The edges' lines by child, each line's parent in that order, and the lines of each height."""
        children = np.concatenate(self._child_lines)
        used = np.flatnonzero(children < len(self.height))
        down = group(np.sort(self.height), children[used], used % len(self.up.items))
        starts = {block.level: block.items.start for block in reversed(self.up.blocks)}
        layers = {block.level: slice(starts[block.level], block.items.stop) for block in self.up.blocks}
        return down, down.place[self.parent_lines], layers

    def upward(
        self, ring: Semiring, inputs: Lines, weights: Lines | None = None, terms: Lines | None = None
    ) -> Lines:
        """Every node's value, the root's last, from the inputs' (variables × 2 × columns).

        `weights` has an entry for each line. `terms`, from `table`, receives the value of each line.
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
        """Room for every line, and a last one of zeros for padding to point at."""
        table = np.empty((len(self.up.items) + 1, like.shape[-1]), like.dtype)
        table[-1] = 0
        return table

    def downward(self, ring: Semiring, shares: Lines, at_root: Lines) -> None:
        """Turn each line's share of its parent into its flow: what reaches it of `at_root`."""
        down, parents, layers = self._down
        flows = np.empty((len(self.height), shares.shape[1]), shares.dtype)
        flows[-1] = at_root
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
        layer = shares[layers[0]]
        ring.times(layer, flows.take(parents[layers[0]], 0), layer)
