"""The likelihoods of rows, and their flows: which edges of a circuit each row passes through.

In a deterministic circuit, a complete row follows exactly one edge at each vtree node, so 64 rows can be
traced at once as bits. A row with missing cells, or a row that satisfies two elements of one node, spreads
over many edges and needs numbers. Those are plain probabilities, which are quicker, or logarithms if the
probabilities come near underflow. Rows are handled a chunk at a time, to bound memory.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.engine import bits
from psdd_core.circuit.engine.bits import Bits
from psdd_core.circuit.engine.schedule import BITS, LOG_SUM, SUM, TABLE_CELLS, TRUTH, Schedule, Semiring
from psdd_core.errors import PsddError
from psdd_core.rows import MISSING, Floats, Indices, Rows

TINY = 1e-250
"""A probability above this is accurate: no weight exceeds 1, so a term that underflowed was negligible."""


class TracedRows(NamedTuple):
    """The paths of a chunk of complete rows."""

    which: Indices
    """The indices of the chunk's rows."""
    flows: Bits
    """For each line of the schedule, the set of rows that pass through it."""
    counts: Indices
    """The size of each of those sets."""
    possible: Bits
    """The set of rows that satisfy the circuit."""


def log_likelihoods(schedule: Schedule, members: Sequence[Floats], rows: Rows) -> Floats:
    """The log-likelihood of each row under each of the `members`.

    The members are sets of log parameters for one structure, so a row's path is traced only once.
    """
    results, weights = np.zeros((len(members), len(rows))), [schedule.lines(each, 0) for each in members]
    traced = np.zeros(len(rows), bool)
    for which, flows, _, possible in traces(schedule, rows):
        totals = np.tile(np.where(bits.unpack(possible, len(which)), 0, -np.inf), (len(members), 1))
        for lines, index in bits.holders(flows, schedule.by_vnode, len(which)):
            for total, own in zip(totals, weights, strict=True):
                total += own[lines].take(index).sum(0)
        results[:, which], traced[which] = totals, True
    if len(rest := np.flatnonzero(~traced)):
        results[:, rest] = [summed_out(schedule, each, rows[rest]) for each in members]
    return results


def summed_out(schedule: Schedule, log_parameters: Floats, rows: Rows) -> Floats:
    """The log-likelihoods of any rows by an upward pass, in which missing cells are summed out."""
    weights = schedule.lines(log_parameters, 0)
    plain, result = np.exp(weights), np.zeros(len(rows))
    for which in chunks(np.arange(len(rows)), schedule.columns):
        result[which] = schedule.upward(SUM, inputs(SUM, rows[which]), plain)[-1]
    tiny = np.flatnonzero(result <= TINY)
    np.log(result.clip(TINY), out=result)
    for which in chunks(tiny, schedule.columns):
        result[which] = schedule.upward(LOG_SUM, inputs(LOG_SUM, rows[which]), weights)[-1]
    return result


def traces(schedule: Schedule, rows: Rows) -> Iterator[TracedRows]:
    """Trace the complete rows, a chunk at a time. Weights play no part.

    A chunk is skipped if one of its rows has more than one path. The caller must handle the rows that are
    left.
    """
    if rows.ndim != 2 or rows.shape[1] != schedule.variables:
        raise PsddError(f"Each row needs {schedule.variables} values, one for each variable.")
    complete = np.flatnonzero(rows.min(1) > MISSING) if rows.min(initial=0) < 0 else np.arange(len(rows))
    words = min(schedule.columns, 1 + TABLE_CELLS // 64 // rows.shape[1], 1024)
    for which in chunks(complete, 64 * words):
        flows, possible = flow_bits(schedule, rows.take(which, 0))
        counts = bits.count(flows[:-1])
        # Where elements overlap, a row is counted more than once at some vtree node.
        if counts.sum() == bits.count(possible) * (2 * schedule.variables - 1):
            yield TracedRows(which, flows, counts, possible)


def flow_bits(schedule: Schedule, rows: Rows) -> tuple[Bits, Bits]:
    """Which of these complete rows flow through each line, and which satisfy the circuit."""
    ones = bits.pack(rows)
    literals = np.stack([~ones, ones], axis=1)
    literals[:, 0, -1] &= np.uint64(BITS.one) >> np.uint64(-len(rows) % 64)
    flows = schedule.table(literals)
    possible = schedule.upward(BITS, literals, terms=flows)[-1].copy()
    schedule.downward(BITS, flows, possible)
    return flows, possible


def soft_flows(schedule: Schedule, log_parameters: Floats, rows: Rows) -> Iterator[tuple[Indices, Floats]]:
    """Yield each chunk's row indices, and the probability that each row flows through each line."""
    weights = schedule.lines(log_parameters, 0)
    plain = np.exp(weights)
    for which in chunks(np.arange(len(rows)), schedule.columns):
        literals = inputs(SUM, rows[which])
        flows = schedule.table(literals)
        shares, values = flows[:-1], schedule.upward(SUM, literals, plain, flows)
        if values[-1].min() > TINY:
            values += 1e-300  # avoids dividing 0 by 0
            for _, owners, items, width in schedule.up.blocks:
                shares[items].reshape(width, -1, len(which))[:] /= values[owners]
        else:
            values = schedule.upward(LOG_SUM, inputs(LOG_SUM, rows[which]), weights, flows)
            np.exp(shares - values.clip(-1e300)[schedule.parent_lines], out=shares)
        schedule.downward(SUM, flows, np.ones(len(which)))
        yield which, shares


def value_probabilities(schedule: Schedule, log_parameters: Floats, row: Rows) -> Floats:
    """Pr(¬X | row) and Pr(X | row) for each variable X. All are 0 if the row is impossible."""
    return schedule.at_inputs(next(soft_flows(schedule, log_parameters, row[None]))[1][:, 0])


def allowed_values(schedule: Schedule, row: Rows) -> NDArray[np.bool_]:
    """For each ¬X and X, whether it holds in some model that agrees with the row. Weights play no part."""
    flows = schedule.table(literals := inputs(SUM, row[None]) > 0)
    schedule.downward(TRUTH, flows, schedule.upward(TRUTH, literals, terms=flows)[-1])
    return schedule.at_inputs(flows[:, 0]) > 0


def node_values(schedule: Schedule, log_parameters: Floats, ring: Semiring, row: Rows) -> Floats:
    """Every node's value on one row, in a semiring of logs."""
    values = schedule.upward(ring, inputs(ring, row[None]), schedule.lines(log_parameters, 0))
    return np.take(values, schedule.up.place)


def inputs(ring: Semiring, rows: Rows) -> Floats:
    """The values of ¬X and X for each variable and row. A missing cell satisfies both, which sums it out."""
    return np.where(rows.T[:, None] == np.array([[1], [0]], np.int8), float(ring.zero), ring.one)


def chunks(which: Indices, size: int) -> Iterator[Indices]:
    return (which[start : start + size] for start in range(0, len(which), size))
