"""Conjoins many BDDs at once, a level at a time, in NumPy.

This is the product construction for automata, or Bryant's APPLY done breadth first for many operands. The
BDDs to conjoin are called *factors*. A *state* lists the node that each factor has reached after some
assignment to the earlier variables. Only factors that have started and not yet ended appear in a state.

A pass down the levels finds all the states that can be reached without making a factor false. A pass back up
gives each state its node in the result, merging equal ones. No conjunction of only some of the factors is
built, so no large intermediate BDD arises, and the work does not depend on dd's engine.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.bdd.manager import BOTH, CONSTANTS, BddTooLargeError, NodeTable
from psdd_core.progress import report

Splits: TypeAlias = Mapping[tuple[int, int], int]
"""Where conjunction nodes go. It maps a range of levels (start, stop) to a level `middle` inside it.

No factor may test both a level in start..middle and one in middle..stop. Once the levels before `start` are
decided, those two parts are then independent, and are compiled separately.
"""
_Numbers: TypeAlias = NDArray[np.int32]

FACTORS_PER_STATE = 8
"""A state with more factors than this counts as several, so that `max_states` bounds time and memory."""


def product(factors: Sequence[NodeTable], max_states: float, splits: Splits) -> NodeTable:
    """Return the conjunction of the factors. Raises BddTooLargeError after `max_states` states.

    Without `splits`, the result is an ordinary reduced BDD.

    >>> a, b = (np.array([*CONSTANTS, (level, 0, 1)], np.int32) for level in (0, 1))
    >>> product([a, b], 10, {})[2:].tolist()
    [[1, 0, 1], [0, 0, 2]]
    """
    # The table of ⊥ has one row, and that of ⊤ has two.
    factors = sorted((factor for factor in factors if len(factor) != 2), key=len)
    if not factors:
        return np.array(CONSTANTS, np.int32)
    if len(factors[0]) == 1 or (len(factors) == 1 and not splits):
        return factors[0]
    work = _Product(factors, max_states, splits)
    start, stop = (0, max(end for _, end in splits)) if splits else (min(work.opening), max(work.last) + 1)
    [root] = work.nodes(start, stop, np.ones((0, 1), np.int32), np.zeros(0, np.int32))
    return np.concatenate(work.rows)[: root + 1]


class _Product:
    """One product under construction.

    An array of states has a row for each factor and a column for each state, since NumPy is much faster with
    a few long rows than with many short ones.
    """

    def __init__(self, factors: Sequence[NodeTable], max_states: float, splits: Splits) -> None:
        self.max_states, self.states, self.splits = max_states, 0.0, splits
        self.rows, self.count = [np.array(CONSTANTS, np.int32)], 2
        """The result's table so far, in pieces, and its number of rows."""
        self.opening: dict[int, list[tuple[int, int]]] = {}
        """At each level, the root and the last level of each factor that starts there."""
        self.last = [int(factor[2:, 0].max()) for factor in factors]
        # All the factors go into one table, so that one array lookup moves every factor of every state.
        joined, offset = [self.rows[0]], 0
        for factor, last in zip(factors, self.last, strict=True):
            joined.append(own := factor[2:].copy())
            own[:, 1:] += (own[:, 1:] > 1) * np.int32(offset)
            offset += len(own)
            self.opening.setdefault(int(own[-1, 0]), []).append((offset + 1, last))
        self.level, self.low, self.high = np.concatenate(joined).T.copy()

    def nodes(self, start: int, stop: int, states: _Numbers, last: _Numbers) -> _Numbers:
        """Return, for each state, the result's node over the levels from `start` to before `stop`.

        `last` holds, for each row of `states`, the last level that its factor tests.
        """
        # Going down. A state that does not test a level waits, and the others are replaced by their children.
        trail = []
        while start < stop and (start, stop) not in self.splits and states.shape[1]:
            if start in self.opening:
                roots, ends = np.array(self.opening[start], np.int32).T
                states = np.vstack([states, roots[:, None].repeat(states.shape[1], axis=1)])
                last = np.append(last, ends)
            tested = (self.level.take(states) == start).any(axis=0)
            unfinished = last > start
            if tested.any():
                children, inverse = self._children(states.compress(tested, axis=1), start)
                alive = children.all(axis=0)
                states = np.hstack([states.compress(~tested, axis=1), children.compress(alive, axis=1)])
                trail.append((start, tested, inverse, alive))
            if not unfinished.all():
                states, last = states[unfinished], last[unfinished]
            start += 1
        # A state that survives to the end is ⊤. If the way down stopped at a split, two parts remain.
        nodes = np.ones(states.shape[1], np.int32)
        if (middle := self.splits.get((start, stop))) and len(nodes):
            nodes = self._both(start, middle, stop, states, last)
        # Going up. Each step of the way down is undone, and the children's nodes give their parents'.
        for level, tested, inverse, alive in reversed(trail):
            waiting, below = np.split(nodes, [len(tested) - len(inverse)])
            children = np.zeros(len(alive), np.int32)
            children[alive] = below
            low, high = children.reshape(2, -1)
            nodes = np.empty(len(tested), np.int32)
            nodes[~tested] = waiting
            nodes[tested] = self._add_nodes(level, low, high, needed=low != high, otherwise=low)[inverse]
        return nodes

    def _children(self, states: _Numbers, level: int) -> tuple[_Numbers, _Numbers]:
        """Return the distinct states' low and then high children, and each state's index among them."""
        states, inverse = _distinct_states(states)
        self.states += states.shape[1] * max(1, len(states) / FACTORS_PER_STATE)
        if self.states > self.max_states:
            raise BddTooLargeError
        report(f"Compiling the formula: {self.states:,.0f} states")
        tests = self.level.take(states) == level
        return np.hstack([np.where(tests, to.take(states), states) for to in (self.low, self.high)]), inverse

    def _both(self, start: int, middle: int, stop: int, states: _Numbers, last: _Numbers) -> _Numbers:
        """Like `nodes`, for a range that is split at `middle`."""
        early = last < middle
        first = self.nodes(start, middle, states[early], last[early])
        second = np.zeros_like(first)
        second[first > 0] = self.nodes(middle, stop, states[~early].compress(first > 0, axis=1), last[~early])
        # Where one part is ⊥ (0) or ⊤ (1), multiplying the two numbers gives their conjunction.
        needed = np.minimum(first, second) > 1
        return self._add_nodes(BOTH, first, second, needed, otherwise=first * second)

    def _add_nodes(
        self, level: int, low: _Numbers, high: _Numbers, needed: NDArray[np.bool_], otherwise: _Numbers
    ) -> _Numbers:
        """Return a node for each (low, high): a new one, shared by equal pairs, where one is `needed`."""
        pairs, inverse = np.unique(low[needed].astype(np.int64) << 32 | high[needed], return_inverse=True)
        self.rows.append(np.stack([np.full(len(pairs), level), pairs >> 32, pairs], axis=1).astype(np.int32))
        nodes = otherwise.copy()
        nodes[needed] = self.count + inverse
        self.count += len(pairs)
        return nodes


def _distinct_states(states: _Numbers) -> tuple[_Numbers, _Numbers]:
    """Like np.unique(axis=1, return_inverse=True), but many times as fast.

    States are compared by a hash. If two different states collide, the hash's weights are scrambled again.
    """
    factors, count = states.shape
    if count == 1:
        return states, np.zeros(1, np.int32)
    weights = np.arange(1, factors + 1, dtype=np.uint64)
    while True:
        weights = (weights ^ weights >> 29) * 0x9E3779B97F4A7C15
        weights = (weights ^ weights >> 32) * 0xD6E8FEB86659FD93
        hashes, inverse = np.unique(
            np.einsum("f,fs->s", weights, states.view(np.uint32)), return_inverse=True
        )
        example = np.empty(len(hashes), np.intp)
        example[inverse] = np.arange(count)
        distinct = states.take(example, axis=1)
        if np.array_equal(distinct.take(inverse, axis=1), states):
            return distinct, inverse.astype(np.int32)
