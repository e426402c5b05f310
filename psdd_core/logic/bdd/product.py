"""The conjunction of many BDDs in one pass, a level at a time, in NumPy.

A state holds the node that each factor has reached. Going down finds the states that some assignment reaches
without falsifying a factor, and coming back up gives each its node. No conjunction of only some of the
factors is ever built, so there is no garbage, and the work is the same on every platform.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.bdd.manager import BOTH, CONSTANTS, BddTooLargeError, NodeTable
from psdd_core.progress import report

Splits: TypeAlias = Mapping[tuple[int, int], int]
"""For a range of levels (start, stop), a level within it that no factor has variables on both sides of."""
_Numbers: TypeAlias = NDArray[np.int32]

WIDE = 8
"""A state with more factors than this counts for several, so that the limit bounds time and memory."""


def product(factors: Sequence[NodeTable], most_states: float, splits: Splits) -> NodeTable:
    """Without splits, a reduced BDD.

    >>> a, b = (np.array([*CONSTANTS, (level, 0, 1)], np.int32) for level in (0, 1))
    >>> product([a, b], 10, {})[2:].tolist()
    [[1, 0, 1], [0, 0, 2]]
    """
    factors = sorted((factor for factor in factors if len(factor) != 2), key=len)  # ⊤ changes nothing
    if (len(factors) < 2 and not splits) or not factors or len(factors[0]) == 1:
        return factors[0] if factors else np.array(CONSTANTS, np.int32)
    work = _Product(factors, most_states, splits)
    start, stop = (0, max(end for _, end in splits)) if splits else (min(work.opening), max(work.last) + 1)
    [root] = work.nodes(start, stop, np.ones((1, 0), np.int32), np.zeros(0, np.int32))
    return np.concatenate(work.rows)[: root + 1]


class _Product:
    def __init__(self, factors: Sequence[NodeTable], most_states: float, splits: Splits) -> None:
        self.most_states, self.states, self.splits = most_states, 0.0, splits
        self.rows, self.count = [np.array(CONSTANTS, np.int32)], 2
        self.opening: dict[int, list[tuple[int, int]]] = {}
        """At each level, the root and the last level of each factor that starts there."""
        self.last = [int(factor[2:, 0].max()) for factor in factors]
        joined, offset = [self.rows[0]], 0
        for factor, last in zip(factors, self.last, strict=True):
            joined.append(own := factor[2:].copy())
            own[:, 1:] += (own[:, 1:] > 1) * np.int32(offset)
            offset += len(own)
            self.opening.setdefault(int(own[-1, 0]), []).append((offset + 1, last))
        self.level, self.low, self.high = np.concatenate(joined).T.copy()

    def nodes(self, start: int, stop: int, states: _Numbers, last: _Numbers) -> _Numbers:
        """A node over these levels for each row of `states`. Each column's factor ends at its `last`."""
        trail = []
        while start < stop and (start, stop) not in self.splits and len(states):
            if start in self.opening:
                roots, ends = np.array(self.opening[start], np.int32).T
                states, last = np.hstack([states, np.tile(roots, (len(states), 1))]), np.append(last, ends)
            tested = (self.level[states] == start).any(axis=1)
            going_on = last > start
            if tested.any():
                children, inverse = self._children(states[tested], start)
                alive = children.all(axis=1)
                states = np.concatenate([states[~tested], children[alive]])
                trail.append((start, tested, inverse, alive))
            if not going_on.all():
                states, last = states[:, going_on], last[going_on]
            start += 1
        nodes = np.ones(len(states), np.int32)
        if (middle := self.splits.get((start, stop))) and len(states):
            nodes = self._both(start, middle, stop, states, last)
        for level, tested, inverse, alive in reversed(trail):
            waiting, below = np.split(nodes, [len(tested) - len(inverse)])
            children = np.zeros(len(alive), np.int32)
            children[alive] = below
            low, high = children.reshape(2, -1)
            nodes = np.empty(len(tested), np.int32)
            nodes[~tested], nodes[tested] = waiting, self._made(level, low, high, low, low != high)[inverse]
        return nodes

    def _children(self, states: _Numbers, level: int) -> tuple[_Numbers, _Numbers]:
        """The distinct states with the variable false, then with it true; and which one each state is."""
        states, inverse = _distinct_rows(states)
        self.states += len(states) * max(1, states.shape[1] / WIDE)
        if self.states > self.most_states:
            raise BddTooLargeError
        report(f"Compiling the formula: {self.states:,.0f} states")
        tests = self.level[states] == level
        return np.concatenate([np.where(tests, to[states], states) for to in (self.low, self.high)]), inverse

    def _both(self, start: int, middle: int, stop: int, states: _Numbers, last: _Numbers) -> _Numbers:
        early = last < middle
        first, second = (
            self.nodes(start, middle, states[:, early], last[early]),
            np.zeros(len(states), np.int32),
        )
        second[first > 0] = self.nodes(middle, stop, states[first > 0][:, ~early], last[~early])
        return self._made(BOTH, first, second, first * second, np.minimum(first, second) > 1)

    def _made(
        self, level: int, low: _Numbers, high: _Numbers, otherwise: _Numbers, needed: NDArray[np.bool_]
    ) -> _Numbers:
        """One new node for each distinct pair that is `needed`."""
        pairs, inverse = np.unique(low[needed].astype(np.int64) << 32 | high[needed], return_inverse=True)
        self.rows.append(np.stack([np.full(len(pairs), level), pairs >> 32, pairs], axis=1).astype(np.int32))
        nodes = otherwise.copy()
        nodes[needed] = self.count + inverse
        self.count += len(pairs)
        return nodes


def _distinct_rows(rows: _Numbers) -> tuple[_Numbers, _Numbers]:
    """As np.unique(axis=0) with its inverse, but ten times as fast: by hashes, which are then checked."""
    if len(rows) == 1:
        return rows, np.zeros(1, np.int32)
    weights = np.arange(1, rows.shape[1] + 1, dtype=np.uint64)
    while True:
        weights = (weights ^ weights >> 29) * 0x9E3779B97F4A7C15
        weights = (weights ^ weights >> 32) * 0xD6E8FEB86659FD93
        hashes, inverse = np.unique(rows.view(np.uint32) @ weights, return_inverse=True)
        distinct = np.empty((len(hashes), rows.shape[1]), np.int32)
        distinct[inverse] = rows
        if np.array_equal(distinct[inverse], rows):
            return distinct, inverse.astype(np.int32)
