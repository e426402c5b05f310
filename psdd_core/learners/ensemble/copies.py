"""Fit a mixture of copies of one chain by EM, so that each copy's weights suit one kind of row.

A copy gets too few rows to estimate every state by itself. So its odds at a state have a prior, which is the
product of two factors. One factor belongs to the state and is shared by all copies. The other belongs to the
copy and the variable, and is shared by all of that variable's states. The copy's own counts are then
added to this prior.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.regression import Float32s
from psdd_core.rows import Floats

FORGETTING = 0.7
"""The share of the running counts that each batch replaces."""
STATE_STRENGTH = 8.0
"""The chain's own weights count for this many rows in a state's factor."""
COPY_PRIOR = 0.5
"""A copy's factor is drawn toward 1 by this many rows, times the square root of the prior's strength."""
TINY = 1e-6


class CopyCounts(NamedTuple):
    """The expected counts from which an M step estimates the copies."""

    moves: Float32s
    """An array of moves by copies."""
    rows: Float32s
    """Each copy's expected number of rows."""

    def blend(self, own: float, other: "CopyCounts", others: float) -> "CopyCounts":
        """These counts times `own`, plus the `other` counts times `others`."""
        return CopyCounts(own * self.moves + others * other.moves, own * self.rows + others * other.rows)


class Batch(NamedTuple):
    """Some of the rows."""

    moves: csr_array
    """A matrix of rows by moves, with a 1 where a row takes a move."""
    counts: Float32s
    """Each row's number of cases, as a column vector."""

    def expected(self, shares: Float32s) -> CopyCounts:
        """The copies' counts, if each row is divided among the copies in these `shares`."""
        rows = shares * self.counts
        return CopyCounts(self.moves.T @ rows, rows.sum(axis=0))


class FittedCopies(NamedTuple):
    """The parameters of a mixture of copies."""

    probabilities: Float32s
    """An array of states by moves by copies."""
    weights: Floats
    """Each copy's weight in the mixture."""

    def explain(self, moves: csr_array, emphasis: Float32s | float = 1.0) -> tuple[Float32s, Float32s]:
        """The E step: each row's shares among the copies, and its log-likelihood.

        `emphasis` says how many times each move counts.
        """
        logs = np.log(self.probabilities + 1e-35).reshape(-1, len(self.weights))
        return _normalised(moves @ (logs * emphasis) + np.log(self.weights).astype(np.float32))


class CopyFitter:
    """The M step. `pooled` has the chain's own probabilities, and the prior counts for `strength` rows."""

    def __init__(self, chain: Chain, pooled: Floats, strength: float) -> None:
        self._chain, self._strength, self._free = chain, strength, np.flatnonzero(chain.free)
        self._position, count = chain.position[self._free], len(self._free)
        self._by_variable = csr_array(
            (np.ones(count, np.float32), (self._position, np.arange(count))), (len(chain.order), count)
        )
        self._pooled = pooled[self._free, 1:].astype(np.float32).clip(TINY, 1 - TINY)
        self._of_state = self._pooled / (1 - self._pooled)
        self._of_copy = np.ones((len(chain.order), 1), np.float32)

    def __call__(self, counts: CopyCounts) -> FittedCopies:
        seen = counts.moves.reshape(len(self._chain.free), 2, -1)[self._free]
        ones, rows = seen[:, 1], seen[:, 0] + seen[:, 1]
        self._scale(ones, rows)
        chances = ((ones + self._strength * self._prior()) / (rows + self._strength)).clip(TINY, 1 - TINY)
        probabilities = self._chain.allowed[:, :, None].astype(np.float32).repeat(len(counts.rows), axis=2)
        probabilities[self._free, 0], probabilities[self._free, 1] = 1 - chances, chances
        weights = counts.rows.astype(float) + 1
        return FittedCopies(probabilities, weights / weights.sum())

    def _prior(self) -> Float32s:
        """For each free state and each copy, the prior probability of the value 1."""
        return _chance(self._of_state * self._of_copy[self._position])

    def _scale(self, ones: Float32s, rows: Float32s) -> None:
        """Iterative proportional fitting: scale each factor until it expects as many 1s as were seen."""
        prior = COPY_PRIOR * self._strength**0.5
        copy_ones, copy_rows = self._by_variable @ ones, self._by_variable @ rows
        overall = (copy_ones.sum(axis=1, keepdims=True) + 0.1) / (copy_rows.sum(axis=1, keepdims=True) + 0.2)
        overall = overall.clip(TINY, 1 - TINY)
        state_ones, state_rows = ones.sum(axis=1, keepdims=True), rows.sum(axis=1, keepdims=True)
        for _ in range(2):
            expected = self._by_variable @ (rows * self._prior())
            expected += prior * _chance(overall / (1 - overall) * self._of_copy)
            self._of_copy = self._of_copy * _odds_ratio(
                copy_ones + prior * overall, expected, copy_rows + prior
            )
            expected = (rows * self._prior()).sum(axis=1, keepdims=True)
            expected += STATE_STRENGTH * _chance(self._of_state)
            self._of_state = self._of_state * _odds_ratio(
                state_ones + STATE_STRENGTH * self._pooled, expected, state_rows + STATE_STRENGTH
            )


def steps(
    batches: list[Batch], shares: Float32s, fitter: CopyFitter, passes: int, emphasis: Float32s | float = 1.0
) -> Iterator[tuple[CopyCounts, FittedCopies]]:
    """Yield the counts and the copies after each step of stepwise EM (Liang and Klein, 2009).

    It starts from the `shares` of the first batch's rows. With a single batch, it is plain EM.
    """
    parts, counts = len(batches), batches[0].expected(shares)
    copies = fitter(counts := counts.blend(parts, counts, 0))
    for remaining in reversed(range(passes)):
        for done, batch in enumerate(batches[1:] + batches[:1]):
            # The last pass averages, so that every row counts alike in the end.
            rate = 1 if parts == 1 else FORGETTING if remaining else 1 / (done + 1.5)
            shares, _ = copies.explain(batch.moves, emphasis)
            counts = counts.blend(1 - rate, batch.expected(shares), rate * parts)
            yield counts, (copies := fitter(counts))


def around_random_rows(rows: Float32s, count: int, rng: np.random.Generator) -> Float32s:
    """Starting shares: draw `count` rows as centres, and give each row to the centre most like it."""
    table = rows - rows.mean(axis=0)
    centres = table[rng.choice(len(rows), count, replace=len(rows) < count)]
    centres /= np.linalg.norm(centres, axis=1, keepdims=True) + TINY
    shares: Float32s = np.eye(count, dtype=np.float32)[(table @ centres.T).argmax(axis=1)]
    return shares


def _chance(odds: Float32s) -> Float32s:
    return odds / (1 + odds)


def _odds_ratio(seen: Float32s, expected: Float32s, rows: Float32s) -> Float32s:
    """The odds of a 1 as seen, over those expected. Bounds keep rounding from making a factor diverge."""
    ratio: Float32s = (seen + TINY) / (expected + TINY)
    ratio *= (rows - expected).clip(1e-4) / (rows - seen).clip(1e-4)
    return ratio.clip(0.01, 100)


def _normalised(logs: Float32s) -> tuple[Float32s, Float32s]:
    """Each line's softmax, and the log of its sum."""
    shares = np.ascontiguousarray(logs.T)  # NumPy is slow along a short last axis
    top = shares.max(axis=0)
    np.exp(np.maximum(shares - top, -30), out=shares)  # smaller shares would be slow subnormal numbers
    totals = shares.sum(axis=0)
    return np.ascontiguousarray((shares / totals).T), top + np.log(totals)
