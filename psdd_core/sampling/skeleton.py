"""A formula's *skeleton*: its smallest circuit on a vtree.

In a skeleton, everything is marginalized and compressed, and equal formulas share one node. The sampler
*reserves* the skeleton of every formula that it has yet to decompose: it counts those elements as spent. So
however the rest of the budget is used, the circuit can always be finished exactly.
"""

from collections.abc import Collection, Iterable
from math import inf
from typing import NamedTuple

from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds

SmallestPartition = dict[int, int]
"""A fully compressed partition, which maps each distinct sub other than ⊥ to its prime."""


class OverBudgetError(Exception):
    """An attempt passed its limit on elements, BDD nodes or effort. The sampler then tries a smaller one."""


class NoModelsError(PsddError):
    # It takes its message as an argument so that it can be pickled, on its way back from a worker.
    def __init__(self, message: str = "The formula has no models: no assignment makes it true.") -> None:
        super().__init__(message)


class Skeleton:
    """The reserved skeletons of all the pending formulas, on one vtree."""

    def __init__(self, bdds: Bdds, vtree: Vtree, *, relax: bool, fixed: Collection[int] = ()) -> None:
        self.bdds, self.vtree = bdds, vtree
        self.fixed = fixed
        """The vtree nodes where the BDD has conjunction nodes. Only the smallest partition fits there."""
        self.reserved: dict[int, dict[int, SmallestPartition]] = {v: {} for v in vtree.inner}
        """For each vtree node, the formulas that are reserved there, with their smallest partitions."""
        self.prime_sides = {v: vtree.masks[vtree.children[v][0]] for v in vtree.inner}
        """For each vtree node, the variables on its left, as a bit mask."""
        self.relaxed: set[int] = set()
        """The vtree nodes that may be relaxed. None lies below a prime, as relaxed primes could overlap."""
        v = vtree.root
        while relax and vtree.children[v]:
            self.relaxed.add(v)
            v = vtree.children[v][1]
        self._partitions: dict[int, dict[int, SmallestPartition]] = {v: {} for v in vtree.inner}
        self._effort, self._widest = inf, inf

    def reserve(self, requests: Iterable[tuple[int, int]], limit: float, effort: float = inf) -> int:
        """Reserve the skeleton of each (vtree node, formula), and return the number of elements added.

        If that takes more than `limit` elements or `effort`, reserve nothing and raise OverBudgetError.
        Effort counts the BDD nodes and the elements that are made along the way, and so bounds the time.
        """
        stack, added, cost = list(requests), [], 0
        reserved, children, leaves = self.reserved, self.vtree.children, len(self.vtree.variables)
        # If one partition takes a fortieth of a large limit, the whole will not fit, so we stop early.
        self._effort, self._widest = effort, limit if limit <= 4_096 else max(limit / 40, 4_096)
        try:
            while stack:
                v, f = stack.pop()
                if v < leaves or f in (held := reserved[v]):
                    continue
                held[f] = elements = self.compressed(v, f)
                added.append((held, f))
                cost += len(elements)
                if cost > limit:
                    raise OverBudgetError
                left, right = children[v]
                for sub, prime in elements.items():
                    if left >= leaves:
                        stack.append((left, prime))
                    if right >= leaves:
                        stack.append((right, sub))
        except OverBudgetError:
            for held, f in added:
                del held[f]
            raise
        finally:
            self._effort = self._widest = inf
        return cost

    def compressed(self, v: int, f: int) -> SmallestPartition:
        """Return the smallest partition of a satisfiable f at the vtree node v."""
        bdds, side = self.bdds, self.prime_sides[v]
        support = bdds.supports[f]
        if not support & side:
            return {f: TRUE}
        if v in self.relaxed:
            return {bdds.forget(f, self.vtree.scope(self.vtree.children[v][0])): TRUE}
        if support & side == support:
            return {TRUE: f}
        known = self._partitions[v]
        if f in bdds.halves and support & side == bdds.supports[bdds.halves[f][0]]:
            return {bdds.halves[f][1]: bdds.halves[f][0]}
        if f not in known:
            # Branch on f's first prime variable, and merge the smallest partitions of the two results.
            x = bdds.node(f)[0]
            if not side >> x & 1:
                x = next(x for x in bdds.order if (support & side) >> x & 1)
            nodes = len(bdds.supports)
            low, high = bdds.cofactors(f, x)
            if new_nodes := len(bdds.supports) - nodes:
                self._spend(new_nodes)
            lows = self.compressed(v, low) if low != FALSE else {}
            highs = self.compressed(v, high) if high != FALSE else {}
            subs = highs | lows
            if len(subs) > self._widest:
                raise OverBudgetError
            self._spend(len(subs))
            known[f] = {s: bdds.decision(x, lows.get(s, FALSE), highs.get(s, FALSE)) for s in subs}
        return known[f]

    def _spend(self, effort: int) -> None:
        self._effort -= effort
        if self._effort < 0:
            raise OverBudgetError


class Plan(NamedTuple):
    """Where sampling starts: a vtree, with the formula's skeleton reserved at its root."""

    skeleton: Skeleton
    formula: int
    elements: int
    """The size of that skeleton."""
