"""A sampled circuit on a right-linear vtree, read as an automaton that takes one variable at a time.

Its states are the root and the subs. A row takes one move for each variable, and its probability is the
product of theirs. The engine could fit and score these circuits too, but for one set of weights at a time
and without naming a row's moves: here one sparse product serves all the copies that an ensemble fits.
"""

from dataclasses import replace
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from psdd_core.circuit.circuit import Circuit
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run

Moves = NDArray[np.int32]
"""For each variable in the chain's order, each row's move: twice its state, plus the variable's value."""


class Chain:
    def __init__(self, run: Run) -> None:
        self.circuit = circuit = run.circuit
        self.order = np.array(circuit.vtree.scope(circuit.vtree.root))
        leaves, nodes = len(circuit.kind), np.unique(np.append(circuit.sub, circuit.root))[::-1]
        state = np.zeros(len(circuit.vnode), np.int32)
        state[nodes] = np.arange(len(nodes))
        # The root is state 0, and each variable's states follow those of the one before.
        self.place = np.append(0, np.diff(circuit.vnode[nodes]) != 0).cumsum()
        """For each state, its variable's place in the order."""
        self.bounds = np.searchsorted(self.place, np.arange(len(self.order) + 1))
        """The states of the variable at place i are bounds[i] to bounds[i + 1] - 1."""

        # A move's weight lies on its element if the prime is a literal, and otherwise on a leaf.
        self._edges = np.full((len(nodes), 2), -1)
        self._next = np.zeros((len(nodes), 2), np.int32)
        last, lone = nodes[nodes < leaves], np.diff(circuit.first)[circuit.parent] == 1
        for value in 0, 1:
            e = np.flatnonzero(circuit.kind[circuit.prime] != 1 - value)
            source = state[circuit.parent[e]]
            self._edges[source, value] = np.where(lone[e], 2 * circuit.prime[e] + value, 2 * leaves + e)
            self._next[source, value] = state[circuit.sub[e]]
            ends = last[circuit.kind[last] != 1 - value]
            self._edges[state[ends], value] = 2 * ends + value
        self.allowed = self._edges >= 0
        self.free: NDArray[np.bool_] = self.allowed[:, 0] & self.allowed[:, 1]
        """The states at which the formula allows both moves."""

        formulas, self.formula = np.unique(run.formulas()[nodes], return_inverse=True)
        models = np.array([log(run.bdds.count(f)) for f in formulas.tolist()])[self.formula][self._next]
        odds = np.exp((models[:, 1] - models[:, 0]).clip(-30, 30))[:, None]
        self.uniform: Floats = np.where(self.free[:, None], odds ** [0, 1] / (1 + odds), self.allowed)
        """The moves' probabilities under which all models are equally likely."""

    @staticmethod
    def fits(run: Run) -> bool:
        """Whether the vtree is right-linear. Some formulas are small enough only on another."""
        vtree = run.circuit.vtree
        return not any(vtree.children[vtree.children[v][0]] for v in vtree.inner)

    def moves(self, rows: Rows) -> Moves:
        """The rows are complete models of the formula."""
        moves: Moves = rows.T[self.order].astype(np.int32)
        doubled = 2 * self._next.ravel()
        for place in range(1, len(moves)):
            moves[place] += doubled.take(moves[place - 1])
        return moves

    def matrix(self, moves: Moves) -> csr_array:
        """A 1 where a row takes a move."""
        starts = np.arange(0, moves.size + 1, len(moves), dtype=np.int32)
        shape = moves.shape[1], self.allowed.size
        return csr_array((np.ones(moves.size, np.float32), moves.T.ravel(), starts), shape)

    def weighted(self, probabilities: Floats) -> Circuit:
        """The circuit with these probabilities for each state's two moves."""
        parameters, free = self.circuit.log_parameters.copy(), probabilities[self.free].astype(float)
        parameters[self._edges[self.free]] = np.log(free / free.sum(axis=1, keepdims=True))
        log_weight, leaf_log_weight = self.circuit.split(parameters)
        return replace(self.circuit, log_weight=log_weight, leaf_log_weight=leaf_log_weight)
