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
from psdd_core.circuit.engine.patterns import CutSchedule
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
        cut = CutSchedule.of(schedule, rows := rows[rest], len(rest))
        results[:, rest] = [summed_out(schedule, each, rows, cut) for each in members]
    return results


def summed_out(
    schedule: Schedule, log_parameters: Floats, rows: Rows, cut: CutSchedule | None = None
) -> Floats:
    """The log-likelihoods of any rows by an upward pass, in which missing cells are summed out.

    A `cut` that was made for these rows gives the same results sooner.
    """
    weights = schedule.lines(log_parameters, 0)
    plain, result = np.exp(weights), np.zeros(len(rows))
    if cut:
        lower_weights, upper_weights = cut.weights(log_parameters)
        at_border = cut.at_border(cut.lower.upward(SUM, inputs(SUM, cut.pattern_rows), lower_weights))
        for chunk, index in cut.lookups(np.arange(len(rows))):
            result[chunk] = cut.upper.upward(SUM, at_border.take(index), upper_weights)[-1]
    else:
        for which in chunks(np.arange(len(rows)), schedule.columns):
            result[which] = schedule.upward(SUM, inputs(SUM, rows[which]), plain)[-1]
    tiny = np.flatnonzero(result <= TINY)
    np.log(result.clip(TINY), out=result)
    for which in chunks(tiny, schedule.columns):
        result[which] = schedule.upward(LOG_SUM, inputs(LOG_SUM, rows[which]), weights)[-1]
    return result


def traces(schedule: Schedule, rows: Rows) -> Iterator[TracedRows]:
    """Trace the complete rows, a chunk at a time. Weights play no part.

    A chunk is skipped if one of its rows has more than one path. The caller must handle the skipped rows.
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
            _divide_by_parents(schedule, flows, values)
        else:
            values = schedule.upward(LOG_SUM, inputs(LOG_SUM, rows[which]), weights, flows)
            np.exp(shares - values.clip(-1e300)[schedule.parent_lines], out=shares)
        schedule.downward(SUM, flows, np.ones(len(which)))
        yield which, shares


def _divide_by_parents(schedule: Schedule, terms: Floats, values: Floats) -> None:
    """Turn each line's term into its share of its parent's value, in place."""
    for _, owners, items, width in schedule.up.blocks:
        if width == 1:
            terms[items] = 1  # No flow reaches a node whose value is 0, so its share does not matter.
        else:
            terms[items].reshape(width, -1, terms.shape[1])[:] /= values[owners] + 1e-300  # avoids 0 / 0


class ExpectedCounts:
    """How many of a table's rows are expected to flow through each edge, for any weights of one circuit.

    Row i counts `weights[i]` times. Each call of `of` is expected to ask about `rows_at_once` rows.
    """

    def __init__(self, schedule: Schedule, rows: Rows, weights: Floats, rows_at_once: int) -> None:
        self._schedule, self._rows, self._weights = schedule, rows, weights
        self._cut = CutSchedule.of(schedule, rows, rows_at_once)

    def of(self, log_parameters: Floats, which: Indices) -> Floats:
        """The expected count of each edge, over the rows with the indices `which`."""
        schedule, counts = self._schedule, np.zeros(len(log_parameters))
        if self._cut:
            which = self._add_by_patterns(counts, self._cut, log_parameters, which)
        for chunk, flows in soft_flows(schedule, log_parameters, self._rows[which]) if len(which) else ():
            counts += schedule.edges(flows @ self._weights[which[chunk]])
        return counts

    def _add_by_patterns(
        self, counts: Floats, cut: CutSchedule, log_parameters: Floats, which: Indices
    ) -> Indices:
        """Add the rows' flows to `counts`. Returns the rows that were left out because they need logs."""
        lower, upper, (lower_weights, upper_weights) = cut.lower, cut.upper, cut.weights(log_parameters)
        lower_flows = lower.table(literals := inputs(SUM, cut.pattern_rows))
        lower_values = lower.upward(SUM, literals, lower_weights, lower_flows)
        at_border, is_tiny = cut.at_border(lower_values), np.zeros(len(which), bool)
        into_border = np.zeros(len(at_border))
        for chunk, index in cut.lookups(which):
            flows = upper.table(border_values := at_border.take(index))
            values = upper.upward(SUM, border_values, upper_weights, flows)
            is_tiny[chunk] = values[-1] <= TINY
            _divide_by_parents(upper, flows, values)
            upper.downward(SUM, flows, self._weights[which[chunk]] * ~is_tiny[chunk])
            counts[cut.upper_edges] += upper.edges(flows @ np.ones(flows.shape[1]))
            into_border += np.bincount(index.ravel(), cut.into_inputs(flows).ravel(), len(at_border))
        # The made-up root hands each border node the flow of all the rows that have each pattern.
        _divide_by_parents(lower, lower_flows, lower_values)
        lower_flows[cut.root_lines] = into_border.reshape(len(cut.border), -1)
        lower.downward(SUM, lower_flows, np.ones(len(cut.pattern_rows)))
        counts[cut.lower_edges] += lower.edges(lower_flows.sum(1))[: len(cut.lower_edges)]
        return which[is_tiny]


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
