"""Adjust a chain's weights so that its answers agree with the table's own counts.

Maximum likelihood does not promise that. A chain forgets most of what it has read, so its probability of one
column given two distant columns can be far from the table's frequency. Calibration compares the chain with
the table in every cell of every one-, two- and three-way table of the category columns. It then minimises
the discrepancies that are too large to be chance, plus the log-likelihood that moving the weights costs.
A chain that already agrees with the table is left as it is.
"""

import time
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.sparse import csr_array
from scipy.special import expit, logit

from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.regression import Float32s
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Bools, Floats, Indices

TOLERANCE = 0.035
"""A conditional probability may always differ this much from the table's frequency."""
STANDARD_ERRORS, FOR_BINS, FOR_INTERACTIONS = 1.8, 3.5, 0.5
"""It may also differ by some standard errors. More are allowed in the many cells that involve a bin, and
fewer in a cell whose three values clearly interact, since smoothing would hide a real finding there."""
CLEAR_INTERACTION = 2.8
"""An interaction is clear at this many standard errors from 0."""
FEW_VARIABLES = 100
"""Up to this many variables, there is time to calibrate the bins of number columns too."""
FEWEST_CASES = 15
"""The table's frequency is not trusted among fewer cases than this."""
ROUNDING = 1e-6
"""A cell may be off by this share of all the cases, since single precision resolves no less."""
DISCREPANCY_NATS = 1.0
"""What it is worth to bring one cell nearer to the table by its own tolerance."""
MOST_LOSS = 0.1
"""Calibration stops before it costs the training cases more than this many nats each."""
WORK, FEWEST_STEPS, MOST_STEPS = 1.2e8, 8, 40
"""A step's work is about the states times the category values. A very large chain is not calibrated."""


class _Slice(NamedTuple):
    """The cells in which one value is the middle one of three, in the chain's order.

    Lines stand for the earlier values, after a first line for "any". Columns stand for the later values,
    before a last column for "any". The cells with an "any" make up the one- and two-way tables.
    """

    move: int
    earlier: Float32s
    later: Float32s
    """The lines and the columns, each as a weighted sum of the indicators that the passes carry."""
    counts: Float32s
    tolerances: Float32s


def calibrated(chain: Chain, probabilities: Floats, prepared: PreparedRows, until: float = inf) -> Floats:
    """Adjust the probabilities of the chain's moves. The work ends early at the time.time() `until`."""
    positions, _ = _checked_values(chain, prepared)
    work = len(positions) * (len(chain.free) + len(positions) ** 2 / 20)
    steps = int(min(WORK / (work + 1), MOST_STEPS))
    if not (len(positions) and chain.free.any()) or steps < FEWEST_STEPS or time.time() > until:
        return probabilities
    tables = CrossTables(chain, prepared)
    chances = probabilities[chain.free, 1]
    # In these units a change u costs about u² / 2 nats, which also makes the problem well conditioned.
    cases = tables.visits(probabilities)[chain.free] + 4
    units = 1 / np.sqrt(cases * chances * (1 - chances) + 0.3)

    def moved(change: Floats) -> Floats:
        result, log_odds = probabilities.copy(), (logit(chances) + change * units).clip(-25, 25)
        result[chain.free] = expit(np.column_stack([-log_odds, log_odds]))
        return result

    def objective(change: Floats) -> tuple[float, Floats]:
        loss, gradient = tables.discrepancy(current := moved(change))
        by_log_odds = (gradient[:, 1] - gradient[:, 0]) * current.prod(axis=1)
        return loss + float(change @ change) / 2, by_log_odds[chain.free] * units + change

    def check(intermediate_result: OptimizeResult) -> None:
        if intermediate_result.x @ intermediate_result.x / 2 > affordable or time.time() > until:
            raise StopIteration

    affordable, options = MOST_LOSS * tables.total, {"maxfun": steps, "ftol": 1e-3}
    change = minimize(
        objective, np.zeros(len(units)), jac=True, method="L-BFGS-B", callback=check, options=options
    ).x
    return moved(change * min(1, np.sqrt(2 * affordable / (change @ change + 1e-12))))


def _checked_values(chain: Chain, prepared: PreparedRows) -> tuple[Indices, Indices]:
    """The position and the truth value that stand for each value that is calibrated."""
    columns = prepared.column_of[chain.order]
    is_checked = ~prepared.is_binned[columns] | (len(columns) <= FEW_VARIABLES)
    is_alone = np.bincount(columns)[columns] == 1
    positions, truths = np.column_stack([is_checked & is_alone, is_checked]).nonzero()
    return positions, truths


class CrossTables:
    """The table's counts in all the cells, and the passes that compute the chain's expected counts.

    The passes carry arrays of states by *indicators*. There is an indicator for each checked variable being
    true, and one for "any" at each end. A variable's false value is "any" minus that variable's indicator.
    """

    def __init__(self, chain: Chain, prepared: PreparedRows) -> None:
        cases, (positions, truths) = prepared.final_cases, _checked_values(chain, prepared)
        self.total = float(cases.total)
        self._layers = chain.layers[: positions.max() + 1]
        """The states after the last value that is checked make no difference to any cell."""
        checked, indicator = np.unique(positions, return_inverse=True)
        matches = np.pad(cases.rows[:, chain.order[checked]], ((0, 0), (1, 1)), constant_values=1)
        matches, counts = matches.astype(np.float32), cases.weights.astype(np.float32)
        pairs = (matches.T * counts) @ matches
        is_bin = np.pad(prepared.is_binned[prepared.column_of[chain.order[positions]]], 1)

        signs = np.zeros((len(positions), len(checked)), np.float32)
        signs[np.arange(len(positions)), indicator] = 2 * truths - 1
        as_earlier, as_later = np.pad(signs, ((1, 0), (1, 0))), np.pad(signs, ((0, 1), (0, 1)))
        as_earlier[:, 0], as_later[:, -1] = np.append(1, 1 - truths), np.append(1 - truths, 1)

        self._slices: list[list[_Slice]] = [[] for _ in self._layers]
        # Within a run of one column's values, no two hold together, so those cells are left out.
        runs = np.append(0, np.diff(prepared.column_of[chain.order[positions]]) != 0).cumsum()
        for own, truth, run in zip(1 + indicator, truths, runs, strict=True):
            start, stop = runs.searchsorted([run, run + 1])
            earlier, later = as_earlier[: 1 + start, :own].copy(), as_later[stop:, own:].T.copy()
            rows = matches[:, own] == truth
            cells = earlier @ ((matches[rows, :own].T * counts[rows]) @ matches[rows, own + 1 :]) @ later
            outer = earlier @ pairs[:own, own + 1 :] @ later
            has_bin = is_bin[: 1 + start, None] | is_bin[1 + start] | is_bin[1 + stop :]
            errors = np.where(has_bin, np.float32(FOR_BINS), np.float32(STANDARD_ERRORS))
            errors[1:, :-1][_interacts(cells, outer)] = FOR_INTERACTIONS
            tolerances = np.maximum(_tolerances(cells.clip(0), outer.clip(0), errors), ROUNDING * self.total)
            self._slices[checked[own - 1]].append(_Slice(truth, earlier, later, cells, tolerances))

        self._next = [(chain.next[states].T - states.stop).clip(0) for states in self._layers]
        self._next[-1][:] = 0
        self._gather = [
            csr_array((np.ones(n.size, np.float32), (n.ravel(), np.arange(n.size)))) for n in self._next
        ]
        """For each position, the matrix that adds up the moves that lead to each next state."""

    def visits(self, probabilities: Floats) -> Floats:
        """How many cases the chain expects at each state."""
        visits = [np.array([self.total])]
        for gather, moves in zip(self._gather[:-1], self._by_position(probabilities), strict=False):
            visits.append(gather @ (moves[..., 0] * visits[-1]).ravel())
        return _padded(np.concatenate(visits), len(probabilities))

    def discrepancy(self, probabilities: Floats) -> tuple[float, Floats]:
        """The loss for the cells that are out of tolerance, and its gradient by each move's probability."""
        layers = list(zip(self._by_position(probabilities), self._next, self._slices, strict=True))
        # `futures` has the probability of each later indicator, after each move at each position.
        futures, future = [], np.ones((1, 1), np.float32)
        for move, following, slices in reversed(layers):
            futures.append(future.take(following, axis=0))
            future = np.einsum("ms,msk->sk", move[..., 0], futures[-1])
            if slices:
                future = np.hstack([move[1], future])

        # `past` has the expected cases at each state with each earlier indicator. The forward pass also
        # carries the gradient by the futures, and the backward pass after it the gradient by the pasts.
        past, by_future = np.full((1, 1), self.total, np.float32), np.zeros_like(future)
        loss, gradients, saved = 0.0, [], []
        for (move, _, slices), gather in zip(layers, self._gather, strict=True):
            future, by_own = futures.pop(), by_future[:, 0]
            by_future = by_future[:, bool(slices) :]
            gradients.append(np.einsum("sk,msk->ms", by_future, future))
            taken, by_future, by_taken = move * past, move * by_future, []
            for value, earlier, later, counts, tolerances in slices:
                expected = earlier @ (taken[value].T @ future[value]) @ later
                cell_loss, by_cell = _huber((expected - counts) / tolerances)
                if cell_loss:
                    loss += cell_loss
                    by_pair = earlier.T @ (by_cell / tolerances) @ later.T
                    by_future[value] += taken[value] @ by_pair
                    by_taken.append((value, future[value] @ by_pair.T))
            saved.append((past, by_taken))
            if slices:
                gradients[-1][1] += by_own
                taken = np.concatenate([taken, taken[..., :1]], axis=2)
                taken[0, :, -1] = 0
            past, by_future = (gather @ each.reshape(-1, each.shape[2]) for each in (taken, by_future))

        by_past = np.zeros_like(past)
        for (move, following, slices), gradient in zip(layers[::-1], gradients[::-1], strict=True):
            past, by_taken = saved.pop()
            by_move = by_past[:, : past.shape[1]][following]
            if slices:
                by_move[1, :, 0] += by_past[following[1], -1]
            for value, by_value in by_taken:
                by_move[value] += by_value
            gradient += np.einsum("sk,msk->ms", past, by_move)
            by_past = np.einsum("ms,msk->sk", move[..., 0], by_move)
        return loss, _padded(np.concatenate(gradients, axis=1).T, len(probabilities))

    def _by_position(self, probabilities: Floats) -> Iterator[Float32s]:
        """Each position's probabilities, as an array of moves by states by 1."""
        singles = probabilities.T.astype(np.float32)[..., None]
        return (singles[:, states] for states in self._layers)


def _padded(values: Floats, lines: int) -> Floats:
    """The values, followed by lines of zeros."""
    padded = np.zeros((lines, *values.shape[1:]))
    padded[: len(values)] = values
    return padded


def _interacts(inside: Float32s, overall: Float32s) -> Bools:
    """For each earlier and later value, whether their odds ratio clearly depends on a middle value.

    The arguments are laid out as in a _Slice. They count the cases with the middle value, and all cases.
    """
    contrast = variance = np.zeros(1, np.float32)
    for sign, counts in (1, inside), (-1, overall - inside):
        both, earlier, later, total = counts[1:, :-1], counts[1:, -1:], counts[:1, :-1], counts[0, -1]
        for side, cell in (
            (1, both),
            (-1, earlier - both),
            (-1, later - both),
            (1, total - earlier - later + both),
        ):
            padded = np.maximum(cell, 0) + 0.5
            contrast, variance = contrast + sign * side * np.log(padded), variance + 1 / padded
    return contrast**2 > CLEAR_INTERACTION**2 * variance


def _tolerances(counts: Float32s, outer_pairs: Float32s, errors: Float32s) -> Float32s:
    """How many cases each cell may be off by, whichever two of its three values are taken as the evidence."""
    tolerances = np.full_like(counts, np.inf)
    for cases in counts[:, -1:], counts[:1], outer_pairs:
        share = ((counts + 0.5) / (cases + 1)).clip(0, 1)
        allowed = np.maximum(errors * np.sqrt(cases * share * (1 - share)), TOLERANCE * cases)
        tolerances = np.minimum(tolerances, np.where(cases < FEWEST_CASES, np.inf, allowed))
    return tolerances


def _huber(errors: Float32s) -> tuple[float, Float32s]:
    """A loss that is 0 for errors within ±1, then quadratic, and linear beyond ±2. Also its derivative."""
    excess = errors - errors.clip(-1, 1)
    bounded = excess.clip(-1, 1)
    return DISCREPANCY_NATS * float(np.vdot(bounded, 2 * excess - bounded)), 2 * DISCREPANCY_NATS * bounded
