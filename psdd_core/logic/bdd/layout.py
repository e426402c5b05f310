"""A vtree as compiling sees it: an order of the variables, and where its ranges divide."""

from collections.abc import Iterable
from dataclasses import dataclass

from psdd_core.logic.bdd.product import Splits

PLAIN = 8
"""A range of levels this short is never split: its BDD is small, and leaves the sampler more to choose."""


@dataclass(frozen=True)
class Layout:
    order: tuple[int, ...]
    forks: tuple[tuple[int, int, int], ...] = ()
    """Ranges of levels as (start, middle, stop). Any other range divides after its first variable."""

    def inner_ranges(self) -> list[tuple[int, int, int]]:
        """Every range of two or more levels, as in `forks`, and before the ranges within it."""
        middles = {(start, stop): middle for start, middle, stop in self.forks}
        found, ranges = [], [(0, len(self.order))]
        for start, stop in ranges:
            if stop - start > 1:
                found.append((start, middle := middles.get((start, stop), start + 1), stop))
                ranges += (start, middle), (middle, stop)
        return found

    def splits(self, scopes: Iterable[Iterable[int]]) -> Splits:
        """The forks that no constraint crosses once the earlier variables are decided.

        `scopes` holds the variables of each constraint.

        >>> Layout(tuple(range(21)), ((1, 11, 21),)).splits([(0, 5), (0, 15)])
        {(1, 21): 11}
        """
        levels = {x: level for level, x in enumerate(self.order)}
        reach = list(range(len(levels)))
        for scope in scopes:
            last = max(own := [levels[x] for x in scope], default=0)
            for level in own:
                reach[level] = max(reach[level], last)
        splits, reached = {}, {(0, len(levels))}
        for start, middle, stop in self.inner_ranges():
            if (start, stop) in reached and stop - start > PLAIN:
                reached.add((middle, stop))
                if middle > start + 1 and max(reach[start:middle]) < middle:
                    splits[start, stop] = middle
                    reached.add((start, middle))
        return splits
