"""A vtree in the form that compiling needs: a variable order, and the points where its ranges divide.

The leaves of a vtree, from left to right, are an order. Each inner node then covers a range of levels, which
it divides in two. Ranges are half-open, as in Python. `vtrees/` converts between layouts and vtrees.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from psdd_core.logic.bdd.product import Splits

LONGEST_UNSPLIT = 8
"""A range of at most this many levels gets no conjunction node, since one leaves the sampler no choice."""


@dataclass(frozen=True)
class Layout:
    """Without `forks`, this is a right-linear vtree: the one that an ordinary BDD follows."""

    order: tuple[int, ...]
    forks: tuple[tuple[int, int, int], ...] = ()
    """Each (start, middle, stop) divides a range at `middle`. Other ranges divide after one level."""

    def inner_ranges(self) -> list[tuple[int, int, int]]:
        """Return (start, middle, stop) for every inner node of the vtree, parents before children."""
        middles = {(start, stop): middle for start, middle, stop in self.forks}
        found, ranges = [], [(0, len(self.order))]
        for start, stop in ranges:
            if stop - start > 1:
                found.append((start, middle := middles.get((start, stop), start + 1), stop))
                ranges += (start, middle), (middle, stop)
        return found

    def splits(self, scopes: Iterable[Iterable[int]]) -> Splits:
        """Return the forks whose two sides are independent once the earlier variables are decided.

        `scopes` holds the variables of each constraint.

        >>> Layout(tuple(range(21)), ((1, 11, 21),)).splits([(0, 5), (0, 15)])
        {(1, 21): 11}
        """
        levels = {x: level for level, x in enumerate(self.order)}
        # For each level, the last level that shares a constraint with it.
        reach = list(range(len(levels)))
        for scope in scopes:
            last = max(own := [levels[x] for x in scope], default=0)
            for level in own:
                reach[level] = max(reach[level], last)
        # `product` descends into a left side only at a split, so only the ranges that it reaches matter.
        splits, reached = {}, {(0, len(levels))}
        for start, middle, stop in self.inner_ranges():
            if (start, stop) in reached and stop - start > LONGEST_UNSPLIT:
                reached.add((middle, stop))
                if middle > start + 1 and max(reach[start:middle]) < middle:
                    splits[start, stop] = middle
                    reached.add((start, middle))
        return splits
