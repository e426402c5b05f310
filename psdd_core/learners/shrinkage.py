"""Weights for a chain, in which a state that few rows reach leans on the estimates of coarser contexts."""

from itertools import pairwise

import numpy as np

from psdd_core.learners.chain import Chain, Moves
from psdd_core.learners.study import Study, Tally
from psdd_core.rows import Floats, Indices

STRENGTHS = (8.0, 0.5, 2.0, 32.0, 128.0, 2048.0)
"""How many rows' worth the coarser estimate may count."""


def shrunk(chain: Chain, study: Study, train: Moves, valid: Moves) -> tuple[Floats, Floats]:
    """The moves' probabilities from the training rows, and from all the rows that may count.

    It starts with all models equally likely. Each finer context then adds its counts, to an estimate whose
    strength the validation rows choose. The contexts are the variable, the formula left, the value of the most
    informative earlier variable, and the state.
    """
    parent = np.tril(study.information[chain.order][:, chain.order], -1).argmax(axis=1)
    seen, held = (_cells(chain, parent, *pair) for pair in ((train, study.train), (valid, study.valid)))
    cell = np.arange(2 * len(seen))
    place = chain.place.repeat(2)
    formula = np.unique(chain.place * len(seen) + chain.formula, return_inverse=True)[1].repeat(2)
    counts = np.stack([seen, seen + held * study.borrowed]).reshape(2, -1, 2)
    held = held.reshape(-1, 2)
    estimates = np.stack([np.where(chain.free[:, None], chain.uniform, 0.5).repeat(2, axis=0)] * 2)
    for context in place, formula, 2 * formula + cell % 2:
        pooled = _pooled(counts, context)
        estimates = _refined(estimates, pooled, held)
    # A state does not know the earlier variable's value, so it weighs the two by its rows.
    overall = pooled.sum(axis=2, keepdims=True) + 0.5
    shares = counts.sum(axis=2, keepdims=True) + overall / _pairs(overall).repeat(2, axis=1)
    estimates = _pairs(estimates * shares) / _pairs(shares)
    estimates = _refined(estimates, _pairs(counts), _pairs(held))
    tuned, final = np.where(chain.free[:, None], estimates, chain.allowed)
    return tuned, final


def _cells(chain: Chain, parent: Indices, moves: Moves, tally: Tally) -> Floats:
    """The rows of each free state, by the earlier variable's value and then by the move."""
    counts = np.zeros(2 * chain.allowed.size)
    for place, (start, stop) in enumerate(pairwise(4 * chain.bounds)):
        values = moves[parent[place]] & 1 if place else 0
        counts[start:stop] = np.bincount(2 * moves[place] + values - start, tally.counts, stop - start)
    return counts.reshape(-1, 2, 2).transpose(0, 2, 1) * chain.free[:, None, None]


def _pairs(table: Floats) -> Floats:
    return table[..., ::2, :] + table[..., 1::2, :]


def _pooled(counts: Floats, context: Indices) -> Floats:
    """For each cell, the counts of all cells with its context."""
    return np.array([[np.bincount(context, side)[context] for side in table.T] for table in counts]).mT


def _refined(coarser: Floats, counts: Floats, held: Floats) -> Floats:
    """The first of the two tables is the one that has not seen the `held` rows."""
    totals = counts[..., :1] + counts[..., 1:]
    cell, move = held.nonzero()
    own, prior, total = counts[0, cell, move], coarser[0, cell, move], totals[0, cell, 0]
    strength = max(STRENGTHS, key=lambda a: held[cell, move] @ np.log((own + a * prior) / (total + a)))
    return (counts + strength * coarser) / (totals + strength)
