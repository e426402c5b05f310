"""Redraws a circuit so that each column, which is a variable with several values, is a single leaf.

A circuit has a binary variable for each of a column's values. They are gathered in one of two ways:

- A sampled circuit gives them a subtree of the vtree. The nodes at the root of that subtree become leaves.
- A learned circuit tests them one after another, down a right-linear vtree. Such a chain of nodes becomes
  one node with an element for each value, whose weight is the product of the weights along the chain.

Both keep the distribution. A column whose variables are scattered over the vtree stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, POSITIVE, Circuit, assemble
from psdd_core.circuit.engine.evaluation import inputs
from psdd_core.circuit.engine.schedule import SUM
from psdd_core.circuit.paths import Turn, world_path
from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.logic.columns.column import Column
from psdd_core.rows import MISSING, Floats, Indices, Rows

NO_SOURCE = -1


class ColumnLeaf(NamedTuple):
    column: Column
    probabilities: Floats
    """For each of the column's values."""


@dataclass(frozen=True, eq=False)
class DrawnCircuit:
    """A circuit as it is drawn, and how its nodes correspond to those of the `original`."""

    original: Circuit
    circuit: Circuit
    """Only for drawing: a column's leaf is a placeholder here, and `leaves` has its distribution."""
    source: Indices
    """For each drawn node, the original node. NO_SOURCE for the leaf of one value of a chain."""
    element_source: Indices
    """For each drawn element, the original element. In a chain, it is the element that gives the value."""
    leaves: Mapping[int, ColumnLeaf] = field(default_factory=dict)

    @classmethod
    def unchanged(cls, circuit: Circuit) -> DrawnCircuit:
        return cls(circuit, circuit, np.arange(len(circuit.vnode)), np.arange(circuit.size))

    @cached_property
    def number(self) -> dict[int, int]:
        """For each original node that is drawn, its drawn node."""
        return {source: node for node, source in enumerate(self.source.tolist()) if source != NO_SOURCE}

    @cached_property
    def variable_leaves(self) -> list[int]:
        """For each original variable, its leaf in the drawn vtree."""
        columns = {name: column.name for column, _ in self.leaves.values() for name in column.variables}
        leaves = {name: x for x, name in enumerate(self.circuit.variables)}
        return [leaves[columns.get(name, name)] for name in self.original.variables]

    def chained_column(self, node: int) -> Column | None:
        """The column that this drawn node branches on, if the node stands for a chain."""
        elements = self.circuit.elements(node)
        if elements and self.source[prime := int(self.circuit.prime[elements[0]])] == NO_SOURCE:
            return self.leaves[prime].column
        return None

    def path(self, world: Rows) -> list[Turn]:
        """As `world_path`, over the drawn nodes. `world` has the original circuit's variables."""
        taken = {turn.node: turn for turn in world_path(self.original, world)}
        taken_elements, circuit = {turn.element for turn in taken.values()}, self.circuit
        turns, queue = [], [circuit.root] if taken else []
        for node in queue:
            if elements := circuit.elements(node):
                element = next(e for e in elements if self.element_source[e] in taken_elements)
                turns.append(Turn(node, element, float(circuit.log_weight[element])))
                queue += int(circuit.prime[element]), int(circuit.sub[element])
            elif leaf := self.leaves.get(node):
                value = world[_positions(self.original, leaf.column)].argmax()
                with np.errstate(divide="ignore"):
                    turns.append(Turn(node, None, float(np.log(leaf.probabilities[value]))))
            else:
                turns.append(taken[int(self.source[node])]._replace(node=node))
        return turns


class _Outcome(NamedTuple):
    """One way down a chain: the value that is true on it, by which element, and the node after the chain."""

    value: int | None
    element: int
    exit: int
    log_weight: float


class _NotOneValueError(Exception):
    """A chain lets its column have no value, or several."""


def with_column_leaves(circuit: Circuit) -> DrawnCircuit:
    """
    >>> import psdd_core as psdd
    >>> drawn = with_column_leaves(psdd.sample("sky: fog, rain, sun; sky = rain -> Wet"))
    >>> len(drawn.original.variables), drawn.circuit.variables
    (4, ('sky', 'Wet'))
    """
    names = set(circuit.variables)
    columns = [each for each in circuit.columns if each.variables[1:] and names.issuperset(each.variables)]
    if not columns:
        return DrawnCircuit.unchanged(circuit)
    subtrees, chains = dict(_subtrees(circuit, columns)), dict(_chains(circuit, columns))
    return _redrawn(circuit, subtrees, chains) if subtrees or chains else DrawnCircuit.unchanged(circuit)


class _Subtree(NamedTuple):
    column: Column
    nodes: dict[int, Floats]
    """For each node at the root of the column's subtree, the probabilities of the column's values."""


class _Chain(NamedTuple):
    column: Column
    end: int
    """The vtree node after the chain."""
    nodes: dict[int, list[_Outcome]]
    """For each node that starts the chain, its outcomes."""


def _positions(circuit: Circuit, column: Column) -> list[int]:
    return [circuit.variables.index(name) for name in column.variables]


def _nodes_at(circuit: Circuit, vnode: int) -> range:
    return range(*np.searchsorted(circuit.vnode, [vnode, vnode + 1]))


def _subtrees(circuit: Circuit, columns: Sequence[Column]) -> Iterator[tuple[int, _Subtree]]:
    """Yield the root of each column's subtree, if the column has exactly one value at all its nodes."""
    vnodes = {mask: vnode for vnode, mask in enumerate(circuit.vtree.masks)}
    # Row i makes the i-th variable of every column true, so one upward pass serves all the columns.
    rows = np.full((max(len(each.values) for each in columns), len(circuit.variables)), MISSING, np.int8)
    roots = {}
    for column in columns:
        positions = _positions(circuit, column)
        if (root := vnodes.get(sum(1 << x for x in positions))) is not None:
            roots[root] = column
            rows[: len(positions), positions] = np.eye(len(positions))
    schedule = circuit.schedule
    values = schedule.upward(SUM, inputs(SUM, rows), schedule.lines(np.exp(circuit.log_parameters), 0))
    for root, column in roots.items():
        nodes = _nodes_at(circuit, root)
        probabilities = values[schedule.up.place[nodes], : len(column.values)]
        if np.allclose(probabilities.sum(1), 1):
            yield root, _Subtree(column, dict(zip(nodes, probabilities, strict=True)))


def _chains(circuit: Circuit, columns: Sequence[Column]) -> Iterator[tuple[int, _Chain]]:
    """Yield the first vtree node of each column's chain, if the column has exactly one value on it."""
    children = circuit.vtree.children
    tests = {pair[0]: vnode for vnode, pair in enumerate(children) if pair}
    for column in columns:
        positions = _positions(circuit, column)
        start = end = max(tests.get(x, -1) for x in positions)  # A parent has a higher number than its child.
        for _ in positions:
            if end < 0 or not children[end] or children[end][0] not in positions:
                break
            end = children[end][1]
        else:
            try:
                yield start, _Chain(column, end, _outcomes(circuit, positions, start, end))
            except _NotOneValueError:
                continue


def _outcomes(circuit: Circuit, positions: list[int], start: int, end: int) -> dict[int, list[_Outcome]]:
    @cache
    def below(node: int) -> list[_Outcome]:
        if circuit.vnode[node] == end:
            return [_Outcome(None, NO_SOURCE, node, 0.0)]
        found = []
        for e in circuit.elements(node):
            prime = circuit.prime[e]
            for value, element, exit, log_weight in below(int(circuit.sub[e])):
                if circuit.kind[prime] == BERNOULLI or (
                    circuit.kind[prime] == POSITIVE and value is not None
                ):
                    raise _NotOneValueError
                if circuit.kind[prime] == POSITIVE:
                    value, element = positions.index(circuit.vnode[prime]), e
                found.append(_Outcome(value, element, exit, log_weight + circuit.log_weight[e]))
        if len({outcome.value for outcome in found}) < len(found):
            raise _NotOneValueError
        return found

    # From the bottom up, so that a column with hundreds of values does not recurse deeply.
    chain = [start]
    while (following := circuit.vtree.children[chain[-1]][1]) != end:
        chain.append(following)
    outcomes = {node: below(node) for vnode in reversed(chain) for node in _nodes_at(circuit, vnode)}
    if any(outcome.value is None for node in _nodes_at(circuit, start) for outcome in outcomes[node]):
        raise _NotOneValueError
    return {node: sorted(outcomes[node]) for node in _nodes_at(circuit, start)}


def _column_vtree(
    vtree: Vtree, subtrees: Mapping[int, _Subtree], chains: Mapping[int, _Chain]
) -> tuple[Vtree, dict[int, int]]:
    """The vtree with a leaf for each of these columns, and the new number of each vtree node that stays."""
    columns = [each.column for each in subtrees.values()] + [each.column for each in chains.values()]
    owners = {name: column.name for column in columns for name in column.variables}
    names = list(dict.fromkeys(owners.get(name, name) for name in vtree.variables))
    leaf = {name: x for x, name in enumerate(names)}
    nested: list[Nested] = []
    for vnode, pair in enumerate(vtree.children):
        if vnode in chains:
            column, end, _ = chains[vnode]
            nested.append((leaf[column.name], nested[end]))
        elif pair and vnode not in subtrees:
            nested.append((nested[pair[0]], nested[pair[1]]))
        else:
            name = vtree.variables[vtree.scope(vnode)[0]]
            nested.append(leaf[owners.get(name, name)])
    new = Vtree.from_nested(names, nested[-1])
    numbers, stack = {}, [(vtree.root, new.root)]
    while stack:
        old, numbers[old] = stack.pop()
        if old in chains:
            stack.append((chains[old].end, new.children[numbers[old]][1]))
        else:
            stack += zip(vtree.children[old], new.children[numbers[old]], strict=False)
    return new, numbers


def _redrawn(
    circuit: Circuit, subtrees: Mapping[int, _Subtree], chains: Mapping[int, _Chain]
) -> DrawnCircuit:
    vtree, vnode_numbers = _column_vtree(circuit.vtree, subtrees, chains)
    kept = np.flatnonzero(np.isin(circuit.vnode, list(vnode_numbers)))
    index = np.full(len(circuit.vnode), NO_SOURCE)
    index[kept] = np.arange(len(kept))
    vnodes = [vnode_numbers[vnode] for vnode in circuit.vnode[kept].tolist()]
    leaves = {
        int(index[node]): ColumnLeaf(column, probabilities)
        for column, nodes in subtrees.values()
        for node, probabilities in nodes.items()
    }
    ordinary = [vnode for vnode in vnode_numbers if vnode not in subtrees and vnode not in chains]
    same = np.flatnonzero(np.isin(circuit.vnode[circuit.parent], ordinary))
    elements = np.c_[index[circuit.parent[same]], index[circuit.prime[same]], index[circuit.sub[same]], same]
    new_elements, log_weights = [], circuit.log_weight[same].tolist()
    for start, (column, _, nodes) in chains.items():
        value_leaves: dict[int, int] = {}
        for node, outcomes in nodes.items():
            for value, element, exit, log_weight in outcomes:
                assert value is not None
                if value not in value_leaves:
                    value_leaves[value] = len(vnodes)
                    leaves[len(vnodes)] = ColumnLeaf(column, np.eye(len(column.values))[value])
                    vnodes.append(vtree.children[vnode_numbers[start]][0])
                new_elements.append((index[node], value_leaves[value], index[exit], element))
                log_weights.append(log_weight)
    parent, prime, sub, element_source = np.r_[elements, np.array(new_elements, int).reshape(-1, 4)].T

    kinds, leaf_weights = np.full(len(vnodes), BERNOULLI), np.full((len(vnodes), 2), np.log(0.5))
    binary = kept[kept < len(circuit.kind)]
    kinds[: len(binary)], leaf_weights[: len(binary)] = circuit.kind[binary], circuit.leaf_log_weight[binary]
    drawn, number = assemble(vtree, vnodes, kinds, parent, prime, sub, log_weights, leaf_weights)
    source = np.full(len(vnodes), NO_SOURCE)
    source[number[: len(kept)]] = kept
    others = tuple(each for each in circuit.columns if set(each.variables) <= set(vtree.variables))
    return DrawnCircuit(
        circuit,
        drawn.with_columns(others),
        source,
        element_source[np.argsort(number[parent], kind="stable")],
        {int(number[node]): leaf for node, leaf in leaves.items()},
    )
