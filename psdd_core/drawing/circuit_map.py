"""A whole circuit on its vtree: a bar for each vtree node, cut into its nodes by probability.

A world passes exactly one node of each vtree node, so the pieces of a bar add up to 1.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.paths import reach
from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.names import scope_text
from psdd_core.rows import Floats, Indices

MOST_PIECES = 20_000
_EVEN_SHARE = 0.08
"""This much of a bar is shared out evenly, so that a node of probability 0 can still be seen and clicked."""


class MapBar(NamedTuple):
    """The bar of one vtree node. It spans the map's columns from `start` to before `stop`, in one row."""

    start: int
    stop: int
    row: int
    side: int
    """0 for the root, 1 for the primes' side, 2 for the subs'."""
    first_name: int
    names: int
    """The vtree node's scope: so many of the map's names, from `first_name` on."""
    fullness: float
    """The share of its row that the bar fills. An upright bar with more nodes is taller."""


@dataclass(frozen=True)
class CircuitMap:
    upright: bool
    """A deep vtree's bars stand side by side, parents first. Otherwise each lies over its variables."""
    length: int
    rows: int
    names: list[str]
    """The variables, from left to right."""
    bars: list[MapBar]
    first: list[int]
    """Vtree node v has the pieces first[v] to first[v + 1] - 1, the likeliest first."""
    nodes: list[int]
    shares: list[float]
    """For each piece, the probability that a world passes it."""
    starts: list[float]
    ends: list[float]
    """Where each piece lies on its bar."""
    sizes: list[int]
    """For each piece, the number of its node's elements."""
    merged: dict[int, int]
    """For each piece that stands for several rare nodes, how many. `nodes` lists the likeliest of them."""


def circuit_map(circuit: Circuit, keep: Collection[int] = (), most: int = MOST_PIECES) -> CircuitMap:
    """If there are more than `most` nodes, the rarest of each bar share one piece. Those in `keep` do not."""
    vtree, vnode, shares = circuit.vtree, circuit.vnode, reach(circuit, circuit.root)
    upright, bars = _bars(vtree, np.bincount(vnode))
    area = shares * np.array([bar.stop - bar.start for bar in bars])[vnode]
    rare = np.ones(len(vnode), bool)
    rare[np.argsort(-area, kind="stable")[:most]] = rare[list(keep)] = False
    order = np.lexsort((-shares.round(12), rare, vnode))
    vnode, rare = vnode[order], rare[order]
    leads = np.flatnonzero(~rare | np.r_[True, ~rare[:-1] | (vnode[1:] != vnode[:-1])])
    counts, totals = np.diff(np.r_[leads, len(order)]), np.add.reduceat(shares[order], leads)
    first = np.searchsorted(vnode[leads], np.arange(len(bars) + 1))
    starts, ends = _cuts(totals, first)
    return CircuitMap(
        upright,
        bars[-1].stop if not upright else len(bars),
        1 + max(bar.row for bar in bars),
        [scope_text(vtree, x, 1, circuit.columns) for x in vtree.scope(vtree.root)],
        bars,
        first.tolist(),
        order[leads].tolist(),
        [float(f"{share:.4g}") for share in totals.tolist()],
        starts.round(5).tolist(),
        ends.round(5).tolist(),
        np.diff(circuit.first)[order[leads]].tolist(),
        {int(piece): int(counts[piece]) for piece in np.flatnonzero(counts > 1)},
    )


def _bars(vtree: Vtree, nodes: Indices) -> tuple[bool, list[MapBar]]:
    depth, width = vtree.heights[-1], len(vtree.variables)
    upright = depth > 10 and (depth > 32 or width < 3 * depth)
    widths = [mask.bit_count() for mask in vtree.masks]
    fullness = (0.1 + 0.9 * np.sqrt(nodes / nodes.max())).round(3).tolist()
    bars: dict[int, MapBar] = {}
    stack = [(vtree.root, 0, 0, 0)]
    while stack:
        node, left, row, side = stack.pop()
        place = (len(bars), len(bars) + 1, 0) if upright else (left, left + widths[node], row)
        bars[node] = MapBar(*place, side, left, widths[node], fullness[node] if upright else 1)
        if vtree.children[node]:
            primes, subs = vtree.children[node]
            stack += (subs, left + widths[primes], row + 1, 2), (primes, left, row + 1, 1)
    return upright, [bars[node] for node in range(len(bars))]


def _cuts(shares: Floats, first: Indices) -> tuple[Floats, Floats]:
    counts = np.diff(first)
    lengths = (1 - _EVEN_SHARE) * shares + _EVEN_SHARE / counts.repeat(counts)
    ends = lengths.cumsum()
    ends -= (ends - lengths)[first[:-1]].repeat(counts)
    return (ends - lengths).clip(0), ends
