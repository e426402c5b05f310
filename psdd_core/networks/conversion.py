"""From a Bayesian network to a PSDD with the same distribution, by variable elimination.

Eliminating a variable multiplies all the tables that mention it, and then sums the variable out. The other
variables in that product are the variable's *context*. For each combination of the context's values, the
circuit gets one node: the distribution of the variable, and of all that was eliminated below it, given that
combination. An entry of probability 0 gets no element, so the network's zeros become the circuit's logic.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.circuit.circuit import BERNOULLI, Circuit, assemble, trim
from psdd_core.circuit.vtree import Nested, Vtree, nest
from psdd_core.errors import TooLargeError
from psdd_core.logic.bdd.bits import each_bit
from psdd_core.logic.bdd.elimination import min_fill
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import TRUTH_WORDS
from psdd_core.logic.names import distinct, listed
from psdd_core.networks.network import Network, NetworkVariable
from psdd_core.rows import Floats, Indices


class _Table(NamedTuple):
    """An array with an axis for each of some network variables, which are given by their indices."""

    scope: tuple[int, ...]
    entries: NDArray[Any]

    def over(self, scope: Sequence[int]) -> NDArray[Any]:
        """The entries, with their axes arranged to broadcast against an array over a larger scope."""
        axes = sorted(range(len(self.scope)), key=lambda axis: scope.index(self.scope[axis]))
        return np.expand_dims(
            self.entries.transpose(axes), [axis for axis, x in enumerate(scope) if x not in self.scope]
        )


class _Eliminated(NamedTuple):
    """Some eliminated variables: their vtree, and a node and a log mass for each value of their context."""

    vtree: Nested
    nodes: _Table
    log_masses: _Table


def to_circuit(network: Network) -> Circuit:
    """The network as a PSDD whose columns are the network's variables."""
    columns = tuple(map(_column, network.variables))
    names = distinct((name for column in columns for name in column.variables), "The network")
    limits.check(len(names), limits.VARIABLES, "The network", "values in all")
    leaf_of, tables = {name: x for x, name in enumerate(names)}, _log_tables(network, columns)
    elimination = _elimination(tables, columns)
    step_of = {x: step for step, (x, _) in enumerate(elimination)}

    def next_step(scope: Sequence[int]) -> int:
        return min((step_of[x] for x in scope), default=len(elimination))

    tables_at: list[list[_Table]] = [[] for _ in elimination]
    below: list[list[_Eliminated]] = [[] for _ in range(len(elimination) + 1)]
    for table in tables:
        tables_at[next_step(table.scope)].append(table)
    builder = _Builder()
    for step, (x, context) in enumerate(elimination):
        scope = (*context, x)
        factors = [*tables_at[step], *(each.log_masses for each in below[step])]
        product = reduce(np.add, (factor.over(scope) for factor in factors))
        by_context = product.reshape(-1, product.shape[-1])
        own = nest([leaf_of[name] for name in columns[x].variables], lambda count: count // 2)
        vtree = own
        if below[step]:
            rest, subs = builder.conjunction(below[step])
            each_value = np.where(np.eye(product.shape[-1]), 0, -np.inf)
            primes, vtree = builder.values(own, each_value), (own, rest)
            subs_by_context = np.broadcast_to(subs.over(scope), product.shape).reshape(by_context.shape)
            nodes = builder.decisions(vtree, primes, subs_by_context, by_context)
        else:
            nodes = builder.values(own, by_context)
        log_masses = np.asarray(np.logaddexp.reduce(product, axis=-1))
        done = _Eliminated(
            vtree, _Table(context, nodes.reshape(log_masses.shape)), _Table(context, log_masses)
        )
        below[next_step(context)].append(done)
    whole, root = builder.conjunction(below[-1])
    return builder.finish(names, whole, int(root.entries)).with_columns(columns)


def _column(variable: NetworkVariable) -> Column:
    """The variable as a column. Of two values, the second counts as true, so `yes` is put after `no`."""
    if variable.values == ("0", "1"):
        return Column.binary(variable.name)
    truths = [TRUTH_WORDS.get(value.casefold()) for value in variable.values]
    return Column.of(variable.name, variable.values[::-1] if truths == [1, 0] else variable.values)


def _log_tables(network: Network, columns: Sequence[Column]) -> list[_Table]:
    """The network's tables as logs, with each variable's values in the order of its column."""
    index, tables = {column.name: x for x, column in enumerate(columns)}, []
    for variable in network.variables:
        scope = tuple(index[name] for name in (*variable.parents, variable.name))
        reversed_axes = [i for i, x in enumerate(scope) if columns[x].values != network.variables[x].values]
        with np.errstate(divide="ignore"):
            tables.append(_Table(scope, np.log(np.flip(variable.table, tuple(reversed_axes)))))
    return tables


def _elimination(tables: Sequence[_Table], columns: Sequence[Column]) -> list[tuple[int, tuple[int, ...]]]:
    """The variables in min-fill order, each with its context. A network that is too wide is refused."""
    steps, cells = [], 0
    for x, context in min_fill(range(len(columns)), (sum(1 << y for y in table.scope) for table in tables)):
        steps.append((x, tuple(each_bit(context))))
        together = [columns[y] for y in (x, *steps[-1][1])]
        cells += math.prod(max(len(column.values), 2) for column in together)
        if cells > limits.NETWORK_CELLS:
            raise TooLargeError(
                f"The network is too wide: its circuit would need more than {limits.NETWORK_CELLS:,} "
                f"elements. The limit was passed where {len(together)} variables must be taken together: "
                f"{listed([column.name for column in together], 5)}."
            )
    return steps


class _Builder:
    """Builds the circuit in blocks of nodes that share a vtree node. Equal nodes of a block are made once.

    Weights are logs and need not be normalised. A node whose probabilities are all 0 gets a number too,
    but no element leads to it.
    """

    def __init__(self) -> None:
        self._vtrees: list[Nested] = []
        self._leaf_weights: list[Floats] = []
        """For each block of nodes, their vtree node and, if they are leaves, their weights."""
        self._elements: list[Indices] = [np.zeros((3, 0), np.intp)]
        self._weights: list[Floats] = [np.zeros(0)]
        self._count = 0

    def values(self, vtree: Nested, weights: Floats) -> Indices:
        """For each row of weights, a node that gives one column's values those weights."""
        if isinstance(vtree, int):
            # A column's lone variable is true for its last value.
            pairs = np.pad(weights, [(0, 0), (2 - weights.shape[1], 0)], constant_values=-np.inf)
            different, which = _different_rows(_normalised(pairs))
            return self._add_nodes(vtree, _normalised(pairs)[different])[which]
        return self._one_true(vtree, weights)

    def _one_true(self, vtree: Nested, weights: Floats) -> Indices:
        """For each row of weights, a node in which exactly one variable is true, chosen by those weights."""
        if isinstance(vtree, int):
            return self.values(vtree, np.zeros((1, 1))).repeat(len(weights))
        (left, right), halves = vtree, np.hsplit(weights, [weights.shape[1] // 2])
        primes = np.column_stack(
            [self._one_true(left, halves[0]), self._all_false(left).repeat(len(weights))]
        )
        subs = np.column_stack(
            [self._all_false(right).repeat(len(weights)), self._one_true(right, halves[1])]
        )
        totals = np.column_stack([np.logaddexp.reduce(half, axis=1) for half in halves])
        return self.decisions(vtree, primes, subs, totals)

    def _all_false(self, vtree: Nested) -> Indices:
        if isinstance(vtree, int):
            return self.values(vtree, np.array([[0, -np.inf]]))
        prime, sub = map(self._all_false, vtree)
        return self.decisions(vtree, prime, sub, np.zeros((1, 1)))

    def conjunction(self, parts: Sequence[_Eliminated]) -> tuple[Nested, _Table]:
        """The vtree over parts that are independent given their contexts, and the nodes that join them."""
        if len(parts) == 1:
            return parts[0].vtree, parts[0].nodes
        (left, primes), (right, subs) = map(
            self.conjunction, (parts[: len(parts) // 2], parts[len(parts) // 2 :])
        )
        vtree, scope = (left, right), tuple(dict.fromkeys(primes.scope + subs.scope))
        prime, sub = np.broadcast_arrays(primes.over(scope), subs.over(scope))
        nodes = self.decisions(vtree, prime.reshape(-1, 1), sub.reshape(-1, 1), np.zeros((prime.size, 1)))
        return vtree, _Table(scope, nodes.reshape(prime.shape))

    def decisions(self, vtree: Nested, primes: Indices, subs: Indices, weights: Floats) -> Indices:
        """A decision node for each row of weights, with an element for each weight that is not 0."""
        weights = _normalised(weights)
        primes, subs = (np.where(weights > -np.inf, side, -1) for side in (primes, subs))
        different, which = _different_rows(np.hstack([primes, subs, weights]))
        numbers = self._add_nodes(vtree, np.zeros((len(different), 2)))
        row, element = np.nonzero(weights[different] > -np.inf)
        at = different[row], element
        self._elements.append(np.array([numbers[row], primes[at], subs[at]]))
        self._weights.append(weights[at])
        return numbers[which]

    def _add_nodes(self, vtree: Nested, leaf_weights: Floats) -> Indices:
        self._vtrees.append(vtree)
        self._leaf_weights.append(leaf_weights)
        self._count += len(leaf_weights)
        return np.arange(self._count - len(leaf_weights), self._count)

    def finish(self, names: Sequence[str], whole: Nested, root: int) -> Circuit:
        vtree = Vtree.from_nested(names, whole)
        # Pairs are told apart by identity, since hashing a deep tuple would recurse.
        pending, vnode_of = [(whole, vtree.root)], {}
        for nested, vnode in pending:
            if isinstance(nested, tuple):
                vnode_of[id(nested)] = vnode
                pending.extend(zip(nested, vtree.children[vnode], strict=True))
        vnodes = [nested if isinstance(nested, int) else vnode_of[id(nested)] for nested in self._vtrees]
        leaf_weights = np.concatenate(self._leaf_weights)
        allowed = leaf_weights > -np.inf
        parent, prime, sub = np.concatenate(self._elements, axis=1)
        circuit, number = assemble(
            vtree,
            np.repeat(vnodes, [len(block) for block in self._leaf_weights]),
            np.where(allowed.all(axis=1), BERNOULLI, allowed[:, 1]),
            parent,
            prime,
            sub,
            log_weight=np.concatenate(self._weights),
            leaf_log_weight=leaf_weights,
        )
        return trim(circuit, number[root])


def _normalised(log_weights: Floats) -> Floats:
    totals = np.logaddexp.reduce(log_weights, axis=1, keepdims=True)
    return np.asarray(log_weights - np.where(totals > -np.inf, totals, 0))


def _different_rows(rows: Floats) -> tuple[Indices, Indices]:
    """The indices of the distinct rows, and which of those each row equals, up to rounding errors."""
    _, first, kinds = np.unique(rows.round(12), axis=0, return_index=True, return_inverse=True)
    return first, kinds.ravel()
