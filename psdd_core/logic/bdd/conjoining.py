"""From constraints to the node tables of their conjunction.

dd compiles each constraint, and joins neighbours while they stay small. Whatever is larger is left to
`product`, so that the same formulas fit on both of dd's engines.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from psdd_core.logic.bdd.manager import BddTooLargeError, Manager, NodeTable
from psdd_core.logic.bdd.product import Splits, product
from psdd_core.logic.bdd.propagation import propagated
from psdd_core.logic.expression import Expr

CLUSTER = 200
"""Constraints are joined into one factor until it has this many nodes."""
TRIAL_STATES = 300_000
"""What a product of many factors may take beyond twice its operands, before fewer are tried."""
SLOW_GROWTH = 1.2
"""After a product that grew by less than this factor, twice as many factors are tried."""
STATES_A_NODE = 4
"""The states that a product may go through for each node that its result may have."""


def stretches(constraints: Iterable[Expr], levels: Mapping[str, int]) -> list[list[Expr]]:
    """Independent parts: groups whose ranges of levels do not overlap. All is ordered from the bottom up."""
    groups: list[list[Expr]] = []
    spans = [(sorted(levels[name] for name in c.names()) or [-1], c) for c in constraints]
    reach = -1
    for span, constraint in sorted(spans, key=lambda pair: pair[0][0]):
        if span[0] > reach or not groups:
            groups.append([])
        groups[-1].append(constraint)
        reach = max(reach, span[-1])
    return [group[::-1] for group in reversed(groups)]


def tables(constraints: Sequence[Expr], manager: Manager, most_nodes: int) -> Iterator[NodeTable]:
    """The BDD of each independent part, from the bottom up."""
    for stretch in stretches(constraints, manager.levels):
        pending = stretch[::-1]
        first = manager.run(_cluster, pending, manager)
        if not pending:
            yield first
        elif (table := _large(tuple(stretch), tuple(manager.levels), most_nodes)) is not None:
            yield table
        else:
            raise BddTooLargeError


def one_pass_table(
    constraints: Sequence[Expr], names: Sequence[str], splits: Splits, most_nodes: int
) -> NodeTable:
    """All factors in one product. None joins constraints from the two sides of a split."""
    manager, cuts = Manager(names), np.sort(list(splits.values()))
    chains: dict[int, list[Expr]] = {}
    for stretch in stretches(constraints, manager.levels):
        for constraint in stretch:
            last = max(map(manager.levels.__getitem__, constraint.names()), default=0)
            chains.setdefault(int(cuts.searchsorted(last, "right")), []).append(constraint)
    factors = [factor for chain in chains.values() for factor in _factors(chain, manager)]
    if len(table := product(factors, STATES_A_NODE * most_nodes, splits)) > most_nodes:
        raise BddTooLargeError
    return table


@lru_cache(maxsize=8)
def _large(constraints: tuple[Expr, ...], names: tuple[str, ...], most_nodes: int) -> NodeTable | None:
    """All factors at once if that is quick, and else as many at a time as is, from the bottom up."""
    manager, constraints, most_states = Manager(names), propagated(constraints), STATES_A_NODE * most_nodes
    ordered = [constraint for stretch in stretches(constraints, manager.levels) for constraint in stretch]
    result, *factors = _factors(ordered, manager)
    batch = everything = len(factors)
    while factors and len(result) <= most_nodes:
        batch = min(batch, len(factors))
        states = most_states if batch == 1 else min(TRIAL_STATES + 2 * len(result), most_states)
        try:
            grown = product([result, *factors[:batch]], states, {})
        except BddTooLargeError:
            if batch == everything and (simpler := propagated(constraints, search=True)) != constraints:
                return _large(simpler, names, most_nodes)
            if not (batch := batch // 2):
                return None
        else:
            del factors[:batch]
            result, batch = grown, 2 * batch if len(grown) < SLOW_GROWTH * len(result) else batch
    return result if len(result) <= most_nodes else None


def _factors(constraints: Sequence[Expr], manager: Manager) -> Iterator[NodeTable]:
    pending = list(reversed(constraints))
    while pending:
        yield manager.run(_cluster, pending, manager)


def _cluster(pending: list[Expr], manager: Manager) -> NodeTable:
    """Takes constraints from the end of `pending`."""
    cluster = manager.compile(pending.pop())
    while (
        pending
        and cluster.dag_size < CLUSTER
        and (following := manager.compile(pending[-1])).dag_size < CLUSTER
    ):
        cluster = manager.ite(following, cluster, manager.dd.false)
        pending.pop()
    return manager.table(cluster)
