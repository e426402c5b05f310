"""The smallest circuit that finishes each pending formula: what the budget must keep in reserve."""

from collections.abc import Collection, Iterable
from math import inf

from psdd_core.circuit.vtree import Vtree
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds

SmallestPartition = dict[int, int]
"""A fully compressed partition without its ⊥: each distinct sub, and its prime."""


class OverBudgetError(Exception):
    """An attempt needs more than it was given. The sampler then tries something smaller."""


class Skeleton:
    """Nodes that marginalize and compress everything, shared by vtree node and formula."""

    def __init__(self, bdds: Bdds, vtree: Vtree, *, relax: bool, fixed: Collection[int] = ()) -> None:
        self.bdds, self.vtree = bdds, vtree
        self.fixed = fixed
        """Where the formula has halves. Any other partition would need its plain BDD, which is too large."""
        self.reserved: dict[int, dict[int, SmallestPartition]] = {v: {} for v in vtree.inner}
        self.prime_sides = {v: vtree.masks[vtree.children[v][0]] for v in vtree.inner}
        self.relaxed: set[int] = set()
        """Where subs may forget: down the right spine, since primes that gained models would overlap."""
        v = vtree.root
        while relax and vtree.children[v]:
            self.relaxed.add(v)
            v = vtree.children[v][1]
        self._partitions: dict[int, dict[int, SmallestPartition]] = {v: {} for v in vtree.inner}
        self._effort, self._widest = inf, inf

    def reserve(self, requests: Iterable[tuple[int, int]], limit: float, effort: float = inf) -> int:
        """Reserve all that (vtree node, formula) pairs need, and return the number of new elements.

        Past `limit` elements or `effort` new BDD nodes, reserve nothing and raise OverBudgetError.
        """
        stack, added, cost = list(requests), [], 0
        reserved, children, leaves = self.reserved, self.vtree.children, len(self.vtree.variables)
        # One partition with a fortieth of a large limit is a sure sign of a blow-up, and a quick one.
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
        """The smallest partition of a satisfiable f at the vtree node v."""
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
