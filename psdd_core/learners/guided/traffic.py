"""The rows that travel down a circuit while it is being sampled, and the forecasts that go with them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from psdd_core.learners.guided.forecast import Forecaster, Forecasts, Mask
from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.rows import Cases, Floats, Indices
from psdd_core.sampling.draft import Draft

PRIOR_CASES = 4.0
"""How many cases the forecast counts for, beside a node's own rows, in dividing the node's cases."""


class Arrivals(NamedTuple):
    """What arrives at several nodes or elements that belong to one vtree node."""

    reached: Indices
    """For each row, the one that it reaches. A row that reaches none has the number after the last."""
    forecasts: Forecasts

    def merged(self, groups: Indices) -> "Arrivals":
        forecasts = self.forecasts.merged(groups)
        return Arrivals(np.append(groups, len(forecasts.cases))[self.reached], forecasts)


class Traffic:
    """Sends the cases through the primes of a draft. Formulas are numbers of the draft's BDDs."""

    def __init__(self, draft: Draft, cases: Cases, forecaster: Forecaster) -> None:
        self._draft, self._bdds, vtree = draft, draft.skeleton.bdds, draft.vtree
        self.forecaster, self.counts = forecaster, cases.weights
        self.leaves: list[int] = forecaster.regression.order.tolist()
        self.spans = {x: range(position, position + 1) for position, x in enumerate(self.leaves)}
        """The positions of the variables below each vtree node."""
        for v in vtree.inner:
            left, right = vtree.children[v]
            self.spans[v] = range(self.spans[left].start, self.spans[right].stop)
        self.values = np.ascontiguousarray(cases.rows.T == 1)
        """For each variable, its value in each row."""
        self._satisfying: dict[int, Mask] = {}
        self._forced = {FALSE: (-1, -1), TRUE: (0, 0)}

    def at_root(self) -> Arrivals:
        return Arrivals(np.zeros(len(self.counts), np.intp), self.forecaster.start(self.counts.sum()))

    def at_last_node(self) -> Arrivals:
        """What arrives at the draft's last node, which an override has just made."""
        rows = self._rows_reaching_last_node()
        weights = self.counts * rows + 1e-9
        forecasts = self.forecaster.start(weights.sum())
        for x in self.leaves[: self.spans[self._draft.vnodes[-1]].start]:
            forecasts = self.forecaster.after(forecasts, np.array([weights @ self.values[x] / weights.sum()]))
        return Arrivals(np.where(rows, 0, 1), forecasts)

    def through(
        self, v: int, nodes: Arrivals, sizes: Indices, primes: Sequence[int]
    ) -> tuple[Arrivals, Arrivals]:
        """From nodes at vtree node v to the primes and to the subs of their elements.

        `sizes` has each node's number of elements, and `primes` has the elements' primes, node after node.
        """
        distinct = {prime: i for i, prime in enumerate(dict.fromkeys(primes))}
        prime_of, node_of = np.array([distinct[p] for p in primes]), np.arange(len(sizes)).repeat(sizes)
        count = len(primes)
        offsets = np.zeros((len(distinct), len(sizes) + 1), np.intp)
        offsets[prime_of, node_of] = np.arange(count) - count
        # At most one of a node's primes is true of a row, so at most one offset is added.
        reached = np.full(len(self.counts), count)
        for prime, offset in zip(distinct, offsets, strict=True):
            reached += offset[nodes.reached] * self.satisfying(prime)
        self._satisfying.clear()

        span = self.spans[self._draft.vtree.children[v][0]]
        false, true = (
            self._bits([self._forced_values(p)[side] for p in distinct], span)[prime_of] for side in (0, 1)
        )
        seen, expected, means = self.cases_at(reached, count), np.ones(count), []
        for i, position in enumerate(span):
            chances = self.forecaster.chances(nodes.forecasts, position)[node_of]
            expected *= np.where(true[:, i], chances, np.where(false[:, i], 1 - chances, 1))
            ones = self.cases_at(reached, count, self.values[self.leaves[position]])
            means.append(np.where(false[:, i] | true[:, i], true[:, i], (ones + chances) / (seen + 1)))
        expected += 1e-12
        shares = seen + PRIOR_CASES * expected / np.bincount(node_of, expected)[node_of]
        cases = shares * (nodes.forecasts.cases / np.bincount(node_of, shares))[node_of] + 1e-12
        before = after = nodes.forecasts.take(node_of, cases)
        for read in means:
            after = self.forecaster.after(after, read)
        return Arrivals(reached, before), Arrivals(reached, after)

    def cases_at(self, reached: Indices, count: int, among: Mask | None = None) -> Floats:
        """How many of the cases, or of those `among` some rows, reach each of `count` nodes."""
        counts = self.counts if among is None else self.counts * among
        return np.bincount(reached, counts, count + 1)[:count].astype(float, copy=False)

    def satisfying(self, f: int) -> Mask:
        """The rows that satisfy the formula."""
        if f not in self._satisfying:
            if f in (FALSE, TRUE):
                self._satisfying[f] = np.full(len(self.counts), f == TRUE)
            else:
                x, low, high = self._bdds.node(f)
                values = self.values[x]
                self._satisfying[f] = values & self.satisfying(high) | ~values & self.satisfying(low)
        return self._satisfying[f]

    def fixed(self, formulas: Sequence[int], span: range) -> Mask | None:
        """For each formula, the positions in the span that it leaves one value. None if there are none."""
        sets = [false | true for false, true in map(self._forced_values, formulas)]
        return self._bits(sets, span[: self.forecaster.regression.slopes.shape[1]]) if any(sets) else None

    def _forced_values(self, f: int) -> tuple[int, int]:
        """The positions that are false in every model of f, and those true in every model, as bits."""
        if f not in self._forced:
            x, low, high = self._bdds.node(f)
            (low_false, low_true), (high_false, high_true) = (
                self._forced_values(low),
                self._forced_values(high),
            )
            position = self.spans[x].start
            self._forced[f] = (
                low_false & high_false | (high == FALSE) << position,
                low_true & high_true | (low == FALSE) << position,
            )
        return self._forced[f]

    @staticmethod
    def _bits(sets: Sequence[int], span: range) -> Mask:
        """Each integer's bits within the span, as a line of truth values."""
        length, within = len(span) // 8 + 1, (1 << len(span)) - 1
        octets = b"".join((bits >> span.start & within).to_bytes(length, "little") for bits in sets)
        unpacked = np.unpackbits(np.frombuffer(octets, np.uint8), bitorder="little")
        return unpacked.view(bool).reshape(len(sets), -1)[:, : len(span)]

    def _rows_reaching_last_node(self) -> Mask:
        draft = self._draft
        last, masks = len(draft.formulas) - 1, draft.vtree.masks
        v, rows = draft.vtree.root, {draft.root: self.satisfying(TRUE)}
        while v != draft.vnodes[last]:
            left, right = draft.vtree.children[v]
            v, children = (
                (left, draft.primes) if masks[left] & masks[draft.vnodes[last]] else (right, draft.subs)
            )
            below: dict[int, Mask] = {}
            for node, here in rows.items():
                for e in range(draft.first[node], draft.first[node + 1]):
                    flow = here & self.satisfying(draft.formulas[draft.primes[e]])
                    below[children[e]] = flow | below.get(children[e], False)
            rows = below
        return rows[last]
