"""Fit a circuit's weights to data: count the rows that flow through each edge, smooth, and normalise.

If cells are missing, the counts are expected counts, and fitting is by expectation maximisation (EM).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.engine import bits
from psdd_core.circuit.engine.bits import Bits
from psdd_core.circuit.engine.evaluation import ExpectedCounts, flow_bits, traces
from psdd_core.errors import PsddError
from psdd_core.progress import Progress, silent
from psdd_core.rows import MISSING, Cases, Floats, Indices, Rows

EM_PASSES = 100
"""The most passes that EM makes over the rows."""
BATCHES, SMALLEST_BATCH = 32, 128
"""EM divides the rows into at most this many batches, each with at least this many rows."""
BATCH_COUNTS = 2**24
"""EM keeps a count for each edge in each batch. This bounds the number of those counts."""
NOISE_NATS, NODE_NATS_PER_ROW = 3.0, (0.03, 0.0002)
"""EM goes on while any one node gains more log-likelihood in a pass than NOISE_NATS, plus an allowance for
each of its rows. The two allowances are for the first pass and for the later passes.
"""
HEAD_START_VARIABLES = 300
"""With more variables, checking every pair of them would cost more than `_guessed_counts` saves."""


def fit(
    circuit: Circuit,
    rows: Rows,
    pseudocount: float = 1.0,
    weights: Floats | None = None,
    progress: Progress = silent,
    out_of_time: Callable[[], bool] = lambda: False,
) -> Circuit:
    """A copy of the circuit in which each weight is (count + α) / (the node's count + kα).

    Here α is the pseudocount, and k is the node's number of edges. Row i counts `weights[i]` times. Rows that
    the circuit's logic forbids are left out.

    Missing cells are fitted by EM, which stops once `out_of_time` returns true. If that happens before every
    row has been seen, the circuit is returned unchanged.
    """
    if not 0 <= pseudocount < np.inf:
        raise PsddError(f"The pseudocount must be 0 or more, not {pseudocount}.")
    cases = Cases(rows, weights).occurring()
    rows, weights = cases.rows, cases.counts
    known, rest = _traced_counts(circuit, rows, weights)
    if not len(rest):
        return estimate(circuit, known, pseudocount)
    return _em(circuit, known, rows[rest], cases.weights[rest], pseudocount, progress, out_of_time)


def _em(
    start: Circuit,
    known: Floats,
    rows: Rows,
    weights: Floats,
    pseudocount: float,
    progress: Progress,
    out_of_time: Callable[[], bool],
) -> Circuit:
    """Incremental EM (Neal and Hinton 1998), which updates the weights after each batch of rows.

    It has the same fixed points as plain EM, but needs fewer passes. With a single batch, it is plain EM.
    `known` holds the counts of the complete rows, and `rows` are the other rows.
    """
    most = len(rows) // max(SMALLEST_BATCH, start.schedule.columns)
    parts = max(1, min(BATCHES, most, BATCH_COUNTS // len(known)))
    batches = np.array_split(np.random.default_rng(0).permutation(len(rows)), parts)
    counter = ExpectedCounts(start.schedule, rows, weights, len(batches[0]))
    # Each pass of EM multiplies the weights' error by about the probability that one of two cells is missing.
    # So the square of that probability is the share of the gain in likelihood that remains after a pass. If
    # that share is small, EM starts from guessed counts, and one pass may be enough.
    may_guess = parts > 1 and rows.shape[1] <= HEAD_START_VARIABLES
    remaining = (2 * _most_often_missing(rows, weights)) ** 2 if may_guess else 1
    guess = _guessed_counts(start, rows, weights) if remaining < 0.1 else None
    expected = np.zeros((parts, len(known))) + (0 if guess is None else guess / parts)
    # The old weights break the symmetry between overlapping elements; smoothing leaves no row impossible.
    recent = np.exp(start.log_parameters)
    circuit = estimate(start, known + recent + expected.sum(0), 1)
    # An update that gains less than this ends EM. With more weights, more of a small gain is only noise.
    negligible = min(1e-3, 5e-8 * len(known)) * weights.sum()
    for done in range(EM_PASSES):
        before = circuit.log_parameters
        for part, which in enumerate(batches):
            if out_of_time():
                return circuit if done else start
            progress(1 - 0.7 ** (done + part / parts), "Fitting missing cells")
            expected[part] = counter.of(circuit.log_parameters, which)
            if done or part == parts - 1:
                counts = known + expected.sum(0)
                circuit = estimate(circuit, counts, pseudocount)
            elif guess is not None:
                circuit = estimate(circuit, known + expected.sum(0), 1)
            else:  # the latest batches stand in for those not yet seen
                recent = (recent + parts * expected[part]) / 2
                circuit = estimate(circuit, known + recent, 1)
        used = np.isfinite(before) & np.isfinite(circuit.log_parameters)
        gains = (counts + pseudocount)[used] * (circuit.log_parameters[used] - before[used])
        enough = gains.sum() * (remaining if guess is not None and not done else 1) <= parts * negligible
        # Check each node too: the total would hide a node that has few rows with many missing cells.
        excess = gains - NODE_NATS_PER_ROW[min(done, 1)] * counts[used]
        if enough and np.bincount(start.schedule.parent[used], excess).max(initial=0) <= NOISE_NATS:
            break
    return circuit


def _most_often_missing(rows: Rows, weights: Floats) -> float:
    """The largest share of missing cells in any variable, minus three standard deviations for chance.

    The share is taken over all the rows, and also among the rows with each value of each variable.
    """
    groups = np.hstack([rows == 0, rows == 1, np.ones((len(rows), 1), bool)]).astype(np.float32)
    groups *= (weights / weights.mean())[:, None]
    gaps = (rows == MISSING).astype(np.float32).T @ groups
    return float(((gaps - 3 * np.sqrt(gaps)) / groups.sum(axis=0).clip(1)).max(initial=0))


def _guessed_counts(circuit: Circuit, rows: Rows, weights: Floats) -> Floats | None:
    """A starting point for EM: the counts if each missing cell is copied from a random other row.

    Returns None if the circuit is not deterministic, so that the filled rows cannot be traced.
    """
    rng, filled = np.random.default_rng(0), rows
    for _ in range(8):
        filled = np.where(filled == MISSING, rng.permutation(rows), filled)
    counts, rest = _traced_counts(circuit, filled.clip(0), None if (weights == 1).all() else weights)
    return None if len(rest) else counts


def edge_counts(circuit: Circuit, rows: Rows, weights: Floats | None = None) -> Floats:
    """How many rows flow through each edge. Rows with missing cells contribute their expected flow."""
    known, rest = _traced_counts(circuit, rows, weights)
    counter = ExpectedCounts(circuit.schedule, rows[rest], Cases(rows, weights).weights[rest], len(rest))
    return known + counter.of(circuit.log_parameters, np.arange(len(rest)))


def estimate(circuit: Circuit, counts: Floats, pseudocount: float) -> Circuit:
    """Weights in proportion to the edges' smoothed `counts`. A node with no count at all is uniform."""
    parent, live = circuit.schedule.parent, circuit.schedule.live
    smoothed = np.zeros(len(counts))
    smoothed[live] = counts[live] + pseudocount
    smoothed[live] += np.bincount(parent, smoothed)[parent[live]] == 0
    with np.errstate(divide="ignore"):
        return circuit.with_parameters(np.log(smoothed / np.bincount(parent, smoothed)[parent]))


def uniform(circuit: Circuit) -> Circuit:
    """A copy of the circuit in which each node's weights are equal."""
    return estimate(circuit, np.zeros(len(circuit.log_parameters)), 1)


def set_weight(circuit: Circuit, edge: int, weight: float) -> Circuit:
    """The circuit with one weight set by hand. The node's other weights share the rest in proportion."""
    parent, live = circuit.schedule.parent, circuit.schedule.live
    others = live[(parent[live] == parent[edge]) & (live != edge)] if edge in live else live[:0]
    if not (len(others) and 0 <= weight <= 1):
        raise PsddError("A weight lies between 0 and 1, and can be set only where its node has a choice.")
    logs = circuit.log_parameters.copy()
    shares = logs[others] if logs[others].max() > -np.inf else np.zeros(len(others))
    with np.errstate(divide="ignore"):
        logs[edge], logs[others] = np.log(weight), shares - np.logaddexp.reduce(shares) + np.log1p(-weight)
    return circuit.with_parameters(logs)


class Flows(NamedTuple):
    """Sets of rows, packed as in `engine.bits`."""

    elements: Bits
    """For each element, the rows that flow through it."""
    leaves: Bits
    """For each leaf, the rows that reach it with value 0, and with value 1."""


def flows(circuit: Circuit, rows: Rows) -> Flows:
    """Which of these complete rows flow through each element and leaf. Takes size × rows / 8 bytes."""
    return Flows(*circuit.split(circuit.schedule.edges(flow_bits(circuit.schedule, rows)[0])))


def _traced_counts(circuit: Circuit, rows: Rows, weights: Floats | None) -> tuple[Floats, Indices]:
    """The edge counts of the rows that have a single path, and the indices of the other rows."""
    schedule = circuit.schedule
    counts, traced = np.zeros(len(schedule.up.items) + 1), np.zeros(len(rows), bool)
    for trace in traces(schedule, rows):
        traced[trace.which] = True
        if weights is None:
            counts[:-1] += trace.counts
            continue
        mass = weights[trace.which] * bits.unpack(trace.possible, len(trace.which))
        for lines, index in bits.holders(trace.flows, schedule.by_vnode, len(mass)):
            counts[lines] += np.bincount(index.ravel(), np.tile(mass, len(index)), len(lines))
    return schedule.edges(counts), np.flatnonzero(~traced)
