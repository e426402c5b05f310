"""Compiles a conjunction of constraints, in a given variable order.

dd compiles each constraint, and conjoins neighbouring ones into small *factors*. `product` conjoins the
factors. Since dd only ever holds small BDDs, the same formulas fit on both of its engines.

The limits here decide which vtrees fit a formula, and so which circuit a seed gives. See sampling/seeded.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from psdd_core.logic.bdd.manager import BddTooLargeError, Manager, NodeTable
from psdd_core.logic.bdd.product import Splits, product
from psdd_core.logic.bdd.propagation import propagated
from psdd_core.logic.expression import Expr

FACTOR_NODES = 200
"""Constraints are joined into one factor until it has this many nodes."""
TRIAL_STATES = 300_000
"""A product of many factors is given up after about this many states, and tried with half as many."""
SLOW_GROWTH = 1.2
"""After a product that grew by less than this factor, twice as many factors are tried."""
STATES_PER_NODE = 4
"""A product's limit on states is this many times the limit on its result's nodes."""


def _independent_groups(constraints: Iterable[Expr], levels: Mapping[str, int]) -> list[list[Expr]]:
    """Divide constraints into groups whose ranges of levels do not overlap, from the bottom up."""
    groups: list[list[Expr]] = []
    spans = [(sorted(levels[name] for name in c.names()) or [-1], c) for c in constraints]
    reach = -1
    for span, constraint in sorted(spans, key=lambda pair: pair[0][0]):
        if span[0] > reach or not groups:
            groups.append([])
        groups[-1].append(constraint)
        reach = max(reach, span[-1])
    return [group[::-1] for group in reversed(groups)]


def conjoin_groups(constraints: Sequence[Expr], manager: Manager, max_nodes: int) -> Iterator[NodeTable]:
    """Yield the BDD of each group of constraints that shares no level with the rest, from the bottom up."""
    for group in _independent_groups(constraints, manager.levels):
        pending = group[::-1]
        first = manager.run(_next_factor, pending, manager)
        if not pending:
            yield first
        elif (table := _conjoin_in_batches(tuple(group), tuple(manager.levels), max_nodes)) is not None:
            yield table
        else:
            raise BddTooLargeError


def conjoin_in_one_pass(
    constraints: Sequence[Expr], names: Sequence[str], splits: Splits, max_nodes: int
) -> NodeTable:
    """Conjoin all the constraints in a single product, with conjunction nodes at the `splits`."""
    # No factor may cross a split, so constraints are sorted by the two splits that they end between.
    manager, cuts = Manager(names), np.sort(list(splits.values()))
    sections: dict[int, list[Expr]] = {}
    for group in _independent_groups(constraints, manager.levels):
        for constraint in group:
            last = max(map(manager.levels.__getitem__, constraint.names()), default=0)
            sections.setdefault(int(cuts.searchsorted(last, "right")), []).append(constraint)
    factors = [factor for section in sections.values() for factor in _factors(section, manager)]
    if len(table := product(factors, STATES_PER_NODE * max_nodes, splits)) > max_nodes:
        raise BddTooLargeError
    return table


@lru_cache(maxsize=8)
def _conjoin_in_batches(
    constraints: tuple[Expr, ...], names: tuple[str, ...], max_nodes: int
) -> NodeTable | None:
    """Conjoin all the factors at once if that is quick, and else in batches from the bottom up.

    A batch is halved when its product takes too many states, and doubled when the result grows slowly.
    Returns None, instead of raising an error, if the BDD is too large, so that the cache remembers that too.
    """
    manager, constraints, max_states = Manager(names), propagated(constraints), STATES_PER_NODE * max_nodes
    ordered = [
        constraint for group in _independent_groups(constraints, manager.levels) for constraint in group
    ]
    result, *factors = _factors(ordered, manager)
    batch = everything = len(factors)
    while factors and len(result) <= max_nodes:
        batch = min(batch, len(factors))
        states = max_states if batch == 1 else min(TRIAL_STATES + 2 * len(result), max_states)
        try:
            grown = product([result, *factors[:batch]], states, {})
        except BddTooLargeError:
            # After the first failure, it is worth searching harder for forced values.
            if batch == everything and (simpler := propagated(constraints, search=True)) != constraints:
                return _conjoin_in_batches(simpler, names, max_nodes)
            if not (batch := batch // 2):
                return None
        else:
            del factors[:batch]
            if len(grown) < SLOW_GROWTH * len(result):
                batch *= 2
            result = grown
    return result if len(result) <= max_nodes else None


def _factors(constraints: Sequence[Expr], manager: Manager) -> Iterator[NodeTable]:
    pending = list(reversed(constraints))
    while pending:
        yield manager.run(_next_factor, pending, manager)


def _next_factor(pending: list[Expr], manager: Manager) -> NodeTable:
    """Remove constraints from the end of `pending`, and conjoin them while they stay small."""
    factor = manager.compile(pending.pop())
    while (
        pending
        and factor.dag_size < FACTOR_NODES
        and (following := manager.compile(pending[-1])).dag_size < FACTOR_NODES
    ):
        factor = manager.ite(following, factor, manager.dd.false)
        pending.pop()
    return manager.table(factor)
