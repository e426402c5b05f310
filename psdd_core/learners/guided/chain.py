"""A sampled circuit on a right-linear vtree, read as an automaton that takes one variable at a time.

The automaton's *states* are the circuit's root and its subs. A *move* is a state together with a value of the
state's variable. A row takes one move for each variable, and its probability is the product of those moves'
probabilities. The engine could fit and score these circuits too, but only for one set of weights at a time.
Here one sparse product serves all the copies that an ensemble fits.
"""

from dataclasses import replace
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from psdd_core.circuit.circuit import Circuit
from psdd_core.rows import MISSING, Floats, Rows
from psdd_core.sampling.run import Run

Moves = NDArray[np.int32]
"""For each position in the chain's order, each row's move, numbered as 2 × state + value."""
DRAWN_CELLS = 4_000_000
"""Missing cells are drawn for a block of rows at a time, with about this many states times rows."""


class Chain:
    """The automaton of a run for which `is_chain` holds. Its arrays have a line for each state."""

    def __init__(self, run: Run) -> None:
        self.circuit = circuit = run.circuit
        self.order = np.array(circuit.vtree.scope(circuit.vtree.root))
        """The variable at each position."""
        leaves, nodes = len(circuit.kind), np.unique(np.append(circuit.sub, circuit.root))[::-1]
        state = np.zeros(len(circuit.vnode), np.int32)
        state[nodes] = np.arange(len(nodes))
        self.position = np.append(0, np.diff(circuit.vnode[nodes]) != 0).cumsum()
        """The position of each state's variable. The root is state 0, and positions never decrease."""
        starts = np.searchsorted(self.position, np.arange(len(self.order) + 1))
        self.layers = [slice(*bounds) for bounds in pairwise(starts.tolist())]
        """The states at each position."""

        # A move's weight lies on its element if the prime is a literal, and otherwise on a leaf.
        self._edges = np.full((len(nodes), 2), -1)
        self.next = np.zeros((len(nodes), 2), np.int32)
        """The state that each move leads to. It is 0 for a forbidden move and for the last variable."""
        last, only_element = nodes[nodes < leaves], np.diff(circuit.first)[circuit.parent] == 1
        for value in 0, 1:
            e = np.flatnonzero(circuit.kind[circuit.prime] != 1 - value)
            source = state[circuit.parent[e]]
            self._edges[source, value] = np.where(
                only_element[e], 2 * circuit.prime[e] + value, 2 * leaves + e
            )
            self.next[source, value] = state[circuit.sub[e]]
            ends = last[circuit.kind[last] != 1 - value]
            self._edges[state[ends], value] = 2 * ends + value
        self.allowed = self._edges >= 0
        """Whether the formula allows each move."""
        self.free: NDArray[np.bool_] = self.allowed[:, 0] & self.allowed[:, 1]
        """Whether the formula allows both of a state's moves."""

        formulas, self.formula = np.unique(run.formulas()[nodes], return_inverse=True)
        log_models = np.array([log(run.bdds.count(f)) for f in formulas.tolist()])[self.formula][self.next]
        odds = np.exp((log_models[:, 1] - log_models[:, 0]).clip(-30, 30))[:, None]
        self.uniform: Floats = np.where(self.free[:, None], odds ** [0, 1] / (1 + odds), self.allowed)
        """The moves' probabilities under which all models of the formula are equally likely."""

    def moves(self, rows: Rows) -> Moves:
        """The moves of rows that have no missing cells and satisfy the formula."""
        moves: Moves = rows.T[self.order].astype(np.int32)
        doubled = 2 * self.next.ravel()
        for position in range(1, len(moves)):
            moves[position] += doubled.take(moves[position - 1])
        return moves

    def counts(self, moves: Moves, cases: Floats) -> Floats:
        """How many cases take each move, given the number of `cases` of each row."""
        counts = np.zeros(self.allowed.size)
        for taken, states in zip(moves, self.layers, strict=True):
            start, stop = 2 * states.start, 2 * states.stop
            counts[start:stop] = np.bincount(taken - start, cases, stop - start)
        return counts.reshape(-1, 2)

    def drawn(self, probabilities: Floats, rows: Rows, rng: np.random.Generator) -> Rows:
        """Fill each row's missing cells with a draw, given its other cells. The rows must be possible."""
        with np.errstate(divide="ignore"):
            logs = np.log(probabilities).astype(np.float32)
        worlds, block = rows.T[self.order], 1 + DRAWN_CELLS // len(logs)
        for start in range(0, len(rows), block):
            cells = worlds[:, start : start + block]
            # For each state and row, the log probability of the row's remaining cells.
            futures = np.zeros((len(logs), cells.shape[1]), np.float32)
            for states, values in zip(self.layers[::-1], cells[::-1], strict=True):
                moves, missing = futures[self.next[states].T], np.flatnonzero(values == MISSING)
                moves += logs[states].T[..., None]
                moves += np.where(values == [[1], [0]], -np.inf, 0).astype(np.float32)[:, None]
                np.maximum(moves[0], moves[1], out=futures[states])
                futures[states, missing] = np.logaddexp(*moves.take(missing, axis=2))
            state, futures[0] = np.zeros(cells.shape[1], np.intp), 0
            for values in cells:
                here = state[missing := np.flatnonzero(values == MISSING)]
                scores = logs[here] + futures[self.next[here], missing[:, None]]
                values[missing] = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
                state = self.next[state, values]
        drawn: Rows = worlds[self.order.argsort()].T
        return drawn

    def matrix(self, moves: Moves) -> csr_array:
        """A matrix of rows by moves, with a 1 where a row takes a move."""
        starts = np.arange(0, moves.size + 1, len(moves), dtype=np.int32)
        shape = moves.shape[1], self.allowed.size
        return csr_array((np.ones(moves.size, np.float32), moves.T.ravel(), starts), shape)

    def weighted(self, probabilities: Floats) -> Circuit:
        """The circuit with these probabilities for each state's two moves."""
        parameters, free = self.circuit.log_parameters.copy(), probabilities[self.free].astype(float)
        parameters[self._edges[self.free]] = np.log(free / free.sum(axis=1, keepdims=True))
        log_weight, leaf_log_weight = self.circuit.split(parameters)
        return replace(self.circuit, log_weight=log_weight, leaf_log_weight=leaf_log_weight)


def is_chain(run: Run) -> bool:
    """Whether the run's vtree is right-linear. A setting or a hard formula may call for another shape."""
    vtree = run.circuit.vtree
    return not any(vtree.children[vtree.children[v][0]] for v in vtree.inner)
