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
from psdd_core.learners.guided.regression import Singles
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
    earlier: slice
    later: slice
    counts: Singles
    tolerances: Singles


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

    The passes carry an array of states by values. Its first and last columns are both for "any" value.
    """

    def __init__(self, chain: Chain, prepared: PreparedRows) -> None:
        cases, (positions, truths) = prepared.final_cases, _checked_values(chain, prepared)
        self.total = float(cases.total)
        self._layers = chain.layers[: positions.max() + 1]
        """The states after the last value that is checked make no difference to any cell."""
        holds = np.pad(
            cases.rows[:, chain.order[positions]] == truths, ((0, 0), (1, 1)), constant_values=True
        )
        matches, counts = holds.astype(np.float32), cases.weights.astype(np.float32)
        pairs = (matches.T * counts) @ matches
        is_bin = np.pad(prepared.is_binned[prepared.column_of[chain.order[positions]]], 1)

        self._compatible = np.ones((len(chain.order), 2, 1, holds.shape[1]), np.float32)
        """For each position and move, 0 for the values that the move contradicts."""
        self._compatible[positions, 1 - truths, 0, 1 + np.arange(len(positions))] = 0
        self._slices: list[list[_Slice]] = [[] for _ in chain.order]
        # Within a run of one column's values, no two hold together, so those cells are left out.
        runs = np.append(0, np.diff(prepared.column_of[chain.order[positions]]) != 0).cumsum()
        for index, (position, truth) in enumerate(zip(positions, truths, strict=True)):
            earlier = slice(1 + runs.searchsorted(runs[index]))
            later = slice(1 + runs.searchsorted(runs[index], "right"), None)
            rows = holds[:, 1 + index]
            cells = (matches[rows, earlier].T * counts[rows]) @ matches[rows, later]
            errors = np.where(
                is_bin[earlier, None] | is_bin[1 + index] | is_bin[later], FOR_BINS, STANDARD_ERRORS
            )
            errors[1:, :-1][_interacts(cells, pairs[earlier, later])] = FOR_INTERACTIONS
            tolerances = _tolerances(cells, pairs[earlier, later], errors.astype(np.float32))
            self._slices[position].append(_Slice(truth, earlier, later, cells, tolerances))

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
        moves, width = list(self._by_position(probabilities)), self._compatible.shape[-1]
        # `futures[i]` has the probability of each later value, after each move at position i.
        futures, future = [], np.ones((1, width), np.float32)
        for position in reversed(range(len(moves))):
            futures.append(future[self._next[position]] * self._compatible[position])
            future = moves[position][0] * futures[-1][0] + moves[position][1] * futures[-1][1]
        futures.reverse()

        # `past` has the expected cases at each state with each earlier value. The forward pass also carries
        # the gradient by the futures, and the backward pass after it carries the gradient by the pasts.
        past, by_future = np.full((1, width), self.total, np.float32), np.zeros((1, width), np.float32)
        loss, gradients, saved = 0.0, [], []
        for position, (move, future) in enumerate(zip(moves, futures, strict=True)):
            gradients.append(np.einsum("sk,msk->ms", by_future, future))
            taken, by_future, by_taken = move * past, move * by_future, []
            for value, earlier, later, counts, tolerances in self._slices[position]:
                before, after = taken[value, :, earlier], future[value, :, later]
                cell_loss, by_cell = _huber((before.T @ after - counts) / tolerances)
                by_cell /= tolerances
                loss += cell_loss
                by_future[value, :, later] += before @ by_cell
                by_taken.append((value, earlier, after @ by_cell.T))
            saved.append((past, by_taken))
            past, by_future = (
                self._gather[position] @ (each * self._compatible[position]).reshape(-1, width)
                for each in (taken, by_future)
            )

        by_past = np.zeros((1, width), np.float32)
        for position in reversed(range(len(moves))):
            past, by_taken = saved.pop()
            by_move = by_past[self._next[position]] * self._compatible[position]
            for value, earlier, gradient in by_taken:
                by_move[value, :, earlier] += gradient
            gradients[position] += np.einsum("sk,msk->ms", past, by_move)
            by_past = moves[position][0] * by_move[0] + moves[position][1] * by_move[1]
        return loss, _padded(np.concatenate(gradients, axis=1).T, len(probabilities))

    def _by_position(self, probabilities: Floats) -> Iterator[Singles]:
        """Each position's probabilities, as an array of moves by states by 1."""
        singles = probabilities.T.astype(np.float32)[..., None]
        return (singles[:, states] for states in self._layers)


def _padded(values: Floats, lines: int) -> Floats:
    """The values, followed by lines of zeros."""
    padded = np.zeros((lines, *values.shape[1:]))
    padded[: len(values)] = values
    return padded


def _interacts(inside: Singles, overall: Singles) -> Bools:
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


def _tolerances(counts: Singles, outer_pairs: Singles, errors: Singles) -> Singles:
    """How many cases each cell may be off by, whichever two of its three values are taken as the evidence."""
    tolerances = np.full_like(counts, np.inf)
    for cases in counts[:, -1:], counts[:1], outer_pairs:
        share = ((counts + 0.5) / (cases + 1)).clip(0, 1)
        allowed = np.maximum(errors * np.sqrt(cases * share * (1 - share)), TOLERANCE * cases)
        tolerances = np.minimum(tolerances, np.where(cases < FEWEST_CASES, np.inf, allowed))
    return tolerances


def _huber(errors: Singles) -> tuple[float, Singles]:
    """A loss that is 0 for errors within ±1, then quadratic, and linear beyond ±2. Also its derivative."""
    excess = errors - errors.clip(-1, 1)
    bounded = excess.clip(-1, 1)
    return DISCREPANCY_NATS * float(np.vdot(bounded, 2 * excess - bounded)), 2 * DISCREPANCY_NATS * bounded
