"""Weights for a chain, in which a state that few rows reach leans on the estimates of coarser contexts.

Tables here have a line for each cell (a state, and a value of the most informative earlier variable) and a
column for each move. They come in twos: from the training rows, and from all the rows that may count.
"""

from itertools import pairwise

import numpy as np
from scipy.special import rel_entr, softmax

from psdd_core.learners.guided.chain import Chain, Moves
from psdd_core.learners.guided.forecast import STRETCH
from psdd_core.learners.guided.statistics import DistinctRows, PreparedRows
from psdd_core.rows import Floats, Indices

STRENGTHS = np.array([0.5, 2, 8, 32, 128, 2048])
"""How many rows' worth a coarser estimate may count."""
STRAYING = 8.0
"""The nats by which a context's rows must miss the coarser estimate, for that not to be luck."""
DOUBT = 0.003
"""The chance that each strength keeps for such a context, whatever suits the others."""


def shrunk(chain: Chain, prepared: PreparedRows, train: Moves, valid: Moves) -> tuple[Floats, Floats]:
    """The moves' probabilities from the training rows, and from all the rows that may count.

    It starts with all models equally likely, and adds the counts of ever finer contexts: the variable, the
    formula that is left, the value of the most informative earlier variable, and the state.
    """
    parent = _most_informative_earlier(chain.order, prepared)
    seen, held = _cells(chain, parent, train, prepared.train), _cells(chain, parent, valid, prepared.valid)
    counts = np.stack([seen, seen + held * prepared.refit])
    formula = np.unique(chain.place * len(seen) + chain.formula, return_inverse=True)[1].repeat(2)

    estimates = np.stack([np.where(chain.free[:, None], chain.uniform, 0.5).repeat(2, axis=0)] * 2)
    for context in chain.place.repeat(2), formula:
        estimates = _refined(estimates, _pooled(counts, context), held, left_out=seen)
    pooled = _pooled(counts, 2 * formula + np.arange(len(seen)) % 2)
    estimates = _refined(estimates, pooled, held)

    # A state does not know the earlier variable's value, so it weighs the two by its rows.
    overall = _totals(pooled) + 0.5
    shares = _totals(counts) + overall / _by_state(overall).repeat(2, axis=1)
    estimates = _by_state(estimates * shares) / _by_state(shares)
    estimates = _refined(estimates, _by_state(counts), _by_state(held))
    tuned, final = np.where(chain.free[:, None], estimates, chain.allowed)
    return tuned, final


def _most_informative_earlier(order: Indices, prepared: PreparedRows) -> Indices:
    """For each place, an earlier one of another column, from the stretch that it is in or the one before."""
    found = []
    for start in range(0, len(order), STRETCH):
        back = max(0, start - STRETCH)
        columns = prepared.column_of[variables := order[back : start + STRETCH]]
        information = prepared.pairs(variables).information * (columns[:, None] != columns)
        found.append(back + np.tril(information, -1)[start - back :].argmax(axis=1))
    return np.concatenate(found)


def _refined(coarser: Floats, counts: Floats, held: Floats, left_out: Floats | None = None) -> Floats:
    """Counts smoothed toward the `coarser` estimates, with each strength weighed by how well it predicts.

    It predicts the `held` rows, and the training rows in `left_out`, each as if it alone were unseen. That
    would flatter a context that the training rows chose.
    """
    totals = _totals(counts)
    evidence = np.log(STRENGTHS) / 2  # where little is known, trust the coarser estimate
    for rows, most in [(held, 0)] if left_out is None else [(held, 0), (left_out, 1)]:
        cell, move = rows.nonzero()
        own = np.minimum(counts[0, cell, move], most)  # a blurred row leaves fractions
        smoothed = counts[0, cell, move] - own + STRENGTHS[:, None] * coarser[0, cell, move]
        evidence += np.log(smoothed / (totals[0, cell, 0] - own + STRENGTHS[:, None])) @ rows[cell, move]
    trust = softmax(evidence) * np.ones_like(totals)
    # A context whose own rows stray beyond doubt has a say in its own strength.
    strays = (deviance := rel_entr(counts, totals * coarser).sum(axis=2)) > STRAYING
    spread = 1 + totals[strays] / (STRENGTHS + 1)
    trust[strays] = (
        (trust[strays] + DOUBT) * np.exp(-np.minimum(deviance[strays, None] / spread, 50)) / np.sqrt(spread)
    )
    trust /= trust.sum(axis=2, keepdims=True) * (totals + STRENGTHS)
    refined: Floats = counts * trust.sum(axis=2, keepdims=True) + coarser * (trust @ STRENGTHS[:, None])
    return refined


def _cells(chain: Chain, parent: Indices, moves: Moves, distinct: DistinctRows) -> Floats:
    """The table of counts. A move that the formula forces tells nothing, and is left at 0."""
    counts = np.zeros(2 * chain.allowed.size)
    for place, (start, stop) in enumerate(pairwise(4 * chain.bounds)):
        values = moves[parent[place]] & 1 if place else 0
        counts[start:stop] = np.bincount(2 * moves[place] + values - start, distinct.counts, stop - start)
    return (counts.reshape(-1, 2, 2).mT * chain.free[:, None, None]).reshape(-1, 2)


def _pooled(counts: Floats, context: Indices) -> Floats:
    """For each cell, the counts of all cells with its context."""
    return np.array([[np.bincount(context, side)[context] for side in table.T] for table in counts]).mT


def _totals(tables: Floats) -> Floats:
    return tables[..., :1] + tables[..., 1:]


def _by_state(tables: Floats) -> Floats:
    return tables[..., ::2, :] + tables[..., 1::2, :]
