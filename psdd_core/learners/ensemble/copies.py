"""EM on copies of one chain: each copy's weights come to fit a share of the rows.

A copy has too few rows to fill all its states. So at each state its odds start as a product of two factors:
one for the state, which all copies share, and one for the copy and the variable, which all its states
share. The copy's own rows at the state then count beside that.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.regression import Singles
from psdd_core.rows import Floats

FORGETTING = 0.7
"""The share of the counts that each batch replaces."""
STATE_STRENGTH = 8.0
"""How many rows' worth the chain's own weights count in a state's factor."""
COPY_PRIOR = 0.5
"""Times the root of the strength: the rows' worth that draws a copy's factor toward 1."""
TINY = 1e-6


class CopyCounts(NamedTuple):
    moves: Singles
    """Each copy's expected count of each move: moves by copies."""
    rows: Singles
    """Each copy's expected number of rows."""

    def blend(self, own: float, other: "CopyCounts", others: float) -> "CopyCounts":
        return CopyCounts(own * self.moves + others * other.moves, own * self.rows + others * other.rows)


class Batch(NamedTuple):
    moves: csr_array
    counts: Singles
    """A column."""

    def expected(self, shares: Singles) -> CopyCounts:
        rows = shares * self.counts
        return CopyCounts(self.moves.T @ rows, rows.sum(axis=0))


class FittedCopies(NamedTuple):
    probabilities: Singles
    """States by moves by copies."""
    weights: Floats

    def explain(self, moves: csr_array, emphasis: Singles | float = 1.0) -> tuple[Singles, Singles]:
        """The E step: each row's shares among the copies, and its log-likelihood.

        `emphasis` says how many times each move counts.
        """
        logs = np.log(self.probabilities + 1e-35).reshape(-1, len(self.weights))
        return _normalised(moves @ (logs * emphasis) + np.log(self.weights).astype(np.float32))


class CopyFitter:
    """The M step. `pooled` has the chain's own weights, and `strength` is the factors' worth in rows."""

    def __init__(self, chain: Chain, pooled: Floats, strength: float) -> None:
        self._chain, self._strength, self._free = chain, strength, np.flatnonzero(chain.free)
        self._place, count = chain.position[self._free], len(self._free)
        self._by_variable = csr_array(
            (np.ones(count, np.float32), (self._place, np.arange(count))), (len(chain.order), count)
        )
        self._pooled = pooled[self._free, 1:].astype(np.float32).clip(TINY, 1 - TINY)
        self._of_state = self._pooled / (1 - self._pooled)
        self._of_copy = np.ones((len(chain.order), 1), np.float32)

    def __call__(self, counts: CopyCounts) -> FittedCopies:
        seen = counts.moves.reshape(len(self._chain.free), 2, -1)[self._free]
        ones, rows = seen[:, 1], seen[:, 0] + seen[:, 1]
        self._scale(ones, rows)
        chances = ((ones + self._strength * self._product()) / (rows + self._strength)).clip(TINY, 1 - TINY)
        probabilities = self._chain.allowed[:, :, None].astype(np.float32).repeat(len(counts.rows), axis=2)
        probabilities[self._free, 0], probabilities[self._free, 1] = 1 - chances, chances
        weights = counts.rows.astype(float) + 1
        return FittedCopies(probabilities, weights / weights.sum())

    def _product(self) -> Singles:
        return _chance(self._of_state * self._of_copy[self._place])

    def _scale(self, ones: Singles, rows: Singles) -> None:
        """Iterative scaling: each factor in turn makes its expected 1s match those seen, and its prior's."""
        prior = COPY_PRIOR * self._strength**0.5
        copy_ones, copy_rows = self._by_variable @ ones, self._by_variable @ rows
        overall = (copy_ones.sum(axis=1, keepdims=True) + 0.1) / (copy_rows.sum(axis=1, keepdims=True) + 0.2)
        overall = overall.clip(TINY, 1 - TINY)
        state_ones, state_rows = ones.sum(axis=1, keepdims=True), rows.sum(axis=1, keepdims=True)
        for _ in range(2):
            expected = self._by_variable @ (rows * self._product())
            expected += prior * _chance(overall / (1 - overall) * self._of_copy)
            self._of_copy = self._of_copy * _odds_ratio(
                copy_ones + prior * overall, expected, copy_rows + prior
            )
            expected = (rows * self._product()).sum(axis=1, keepdims=True)
            expected += STATE_STRENGTH * _chance(self._of_state)
            self._of_state = self._of_state * _odds_ratio(
                state_ones + STATE_STRENGTH * self._pooled, expected, state_rows + STATE_STRENGTH
            )


def steps(
    batches: list[Batch], shares: Singles, fitter: CopyFitter, passes: int, emphasis: Singles | float = 1.0
) -> Iterator[tuple[CopyCounts, FittedCopies]]:
    """Stepwise EM, from the first batch's `shares`. With one batch it is plain EM."""
    parts, counts = len(batches), batches[0].expected(shares)
    copies = fitter(counts := counts.blend(parts, counts, 0))
    for remaining in reversed(range(passes)):
        for done, batch in enumerate(batches[1:] + batches[:1]):
            # The last pass averages, so that every row counts alike in the end.
            rate = 1 if parts == 1 else FORGETTING if remaining else 1 / (done + 1.5)
            shares, _ = copies.explain(batch.moves, emphasis)
            counts = counts.blend(1 - rate, batch.expected(shares), rate * parts)
            yield counts, (copies := fitter(counts))


def around_random_rows(rows: Singles, count: int, rng: np.random.Generator) -> Singles:
    """Each row's shares: all of it goes to the most alike of `count` of the rows, by their correlation."""
    table = rows - rows.mean(axis=0)
    centres = table[rng.choice(len(rows), count, replace=len(rows) < count)]
    centres /= np.linalg.norm(centres, axis=1, keepdims=True) + TINY
    shares: Singles = np.eye(count, dtype=np.float32)[(table @ centres.T).argmax(axis=1)]
    return shares


def _chance(odds: Singles) -> Singles:
    return odds / (1 + odds)


def _odds_ratio(seen: Singles, expected: Singles, rows: Singles) -> Singles:
    """Of the 1s seen to those expected. It is bounded, so that rounding cannot make a factor run away."""
    ratio: Singles = (seen + TINY) / (expected + TINY)
    ratio *= (rows - expected).clip(1e-4) / (rows - seen).clip(1e-4)
    return ratio.clip(0.01, 100)


def _normalised(logs: Singles) -> tuple[Singles, Singles]:
    """Each line's softmax, and the log of its sum."""
    shares = np.ascontiguousarray(logs.T)  # NumPy is slow along a short last axis
    top = shares.max(axis=0)
    np.exp(np.maximum(shares - top, -30), out=shares)  # smaller shares would be slow subnormal numbers
    totals = shares.sum(axis=0)
    return np.ascontiguousarray((shares / totals).T), top + np.log(totals)
