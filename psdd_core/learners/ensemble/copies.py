"""EM on copies of one chain: each copy's weights come to fit a share of the rows."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from psdd_core.learners.guided.chain import Chain, Moves
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats, Rows

Singles = NDArray[np.float32]

BATCH = 2_000
"""Rows for one step. Several steps a pass get further than one step on all the rows."""
FORGETTING = 0.7


class FittedCopies(NamedTuple):
    counts: Singles
    """Each copy's expected count of each move: moves by copies."""
    masses: Singles
    """Each copy's expected number of rows."""
    prior: Singles
    """The pseudocount of each state's two moves."""

    def probabilities(self) -> Singles:
        """States by moves by copies."""
        smoothed: Singles = self.counts.reshape(len(self.prior), 2, -1) + self.prior[:, :, None]
        smoothed /= smoothed[:, :1] + smoothed[:, 1:]
        return smoothed

    def weights(self) -> Floats:
        smoothed: Floats = self.masses.astype(float) + 1
        return smoothed / float(smoothed.sum())

    def explain(self, moves: csr_array) -> tuple[Singles, Singles]:
        """The E step: each row's shares among the copies, and its log-likelihood."""
        logs = np.log(self.probabilities() + 1e-35).reshape(self.counts.shape)
        return _normalised(moves @ logs + np.log(self.weights()).astype(np.float32))


class Batch(NamedTuple):
    moves: csr_array
    counts: Singles
    """A column."""

    def tally(self, shares: Singles) -> tuple[Singles, Singles]:
        rows = shares * self.counts
        return self.moves.T @ rows, rows.sum(axis=0)


def passes(batches: list[Batch], shares: Singles, prior: Singles, count: int) -> Iterator[FittedCopies]:
    """Stepwise EM, from the first batch's `shares`. With one batch it is plain EM."""
    parts = len(batches)
    counts, masses = (parts * tally for tally in batches[0].tally(shares))
    for remaining in reversed(range(count)):
        for done, batch in enumerate(batches[1:] + batches[:1]):
            new_counts, new_masses = batch.tally(FittedCopies(counts, masses, prior).explain(batch.moves)[0])
            # The last pass averages, so that every row counts alike in the end.
            rate = 1 if parts == 1 else FORGETTING if remaining else 1 / (done + 1.5)
            counts = (1 - rate) * counts + rate * parts * new_counts
            masses = (1 - rate) * masses + rate * parts * new_masses
            yield FittedCopies(counts, masses, prior)


def specialise(
    chain: Chain,
    prepared: PreparedRows,
    recipe: Recipe,
    moves: tuple[Moves, Moves],
    pooled: Floats,
    rng: np.random.Generator,
    until: float,
) -> tuple[FittedCopies, Floats]:
    """The copies after the pass that suits the validation rows best, and those rows' log-likelihoods."""
    (train, valid), counts = moves, prepared.train.counts
    weights = (rng.gamma(counts) if recipe.bagged else counts).astype(np.float32)[:, None]
    parts = max(1, round(len(counts) / max(BATCH, 64 * recipe.copies)))
    batches = [Batch(chain.matrix(train[:, i::parts]), weights[i::parts]) for i in range(parts)]
    held = Batch(chain.matrix(valid), prepared.valid.counts.astype(np.float32)[:, None])
    start = _around_random_rows(prepared.train.rows[::parts], recipe.copies, rng)
    prior = (recipe.strength * pooled).astype(np.float32)
    tried = []
    # One batch has only the steps that it gets from passes.
    count = recipe.passes * (3 if parts == 1 else 1)
    for step, copies in enumerate(passes(batches, start, prior, count), 1):
        if (late := time.time() > until) or step % parts == 0:
            shares, scores = copies.explain(held.moves)
            tried.append((float(scores @ prepared.valid.counts), step, copies, shares, scores))
            tried = [max(tried)]
        if late:
            break
    _, _, copies, shares, scores = tried[0]
    if prepared.borrowed:
        more_counts, more_masses = held.tally(shares)
        copies = FittedCopies(copies.counts + more_counts, copies.masses + more_masses, prior)
    return copies, scores.astype(float)


def _around_random_rows(rows: Rows, count: int, rng: np.random.Generator) -> Singles:
    """Shares that fall off with the Hamming distance from `count` of the rows."""
    table = rows.astype(np.float32)
    centres = table[rng.choice(len(rows), count, replace=len(rows) < count)]
    closeness = table @ centres.T - centres.sum(axis=1) / 2
    return _normalised(closeness / 2)[0]


def _normalised(logs: Singles) -> tuple[Singles, Singles]:
    """Each line's softmax, and the log of its sum."""
    shares = np.ascontiguousarray(logs.T)  # NumPy is slow along a short last axis
    top = shares.max(axis=0)
    np.exp(np.maximum(shares - top, -30), out=shares)  # smaller shares would be slow subnormal numbers
    totals = shares.sum(axis=0)
    return np.ascontiguousarray((shares / totals).T), top + np.log(totals)
