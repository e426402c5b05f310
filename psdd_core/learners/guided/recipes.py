"""The settings of one guided circuit, and the changes to them that a search tries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from psdd_core.learners.guided.blurring import copies_to_blur
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.vtrees.orders import Order

QUICK_WIDTH, WIDEST = 32, 1024
NODES = 40_000
"""A thorough recipe allows about this many decision nodes, so that its circuit stays quick to query."""
LOGISTIC_VARIABLES = 1_200
"""Logistic regression takes too long for more variables than this."""
FEWEST_CASES = 20
"""Logistic regression would fit only noise in fewer cases than this."""
BLUR = 0.22


@dataclass(frozen=True)
class Recipe:
    """All that decides a guided circuit, besides the rows, the seed and the sampler's own settings."""

    width: int
    """The most decision nodes at one vtree node, beyond one for each further formula there."""
    order: Order = "clusters"
    """How the vtree's leaves are ordered."""
    noise: float = 0.5
    """How much chance disturbs that order."""
    price: float = 3.0
    """The nats of log-likelihood that a branch or a separate node must promise."""
    penalty: float | None = None
    """The lasso penalty of the logistic regression. None chooses least squares, without interactions."""
    blur: float = 0.0
    """How far the numbers are blurred. See `blurred`."""
    nodes: float = inf
    """About the most decision nodes in all."""
    categories_first: bool = False
    """Whether the binned columns are moved to the end of the order."""
    all_rows: bool = False
    """Whether validation rows that were taken from the training rows guide the circuit too."""

    @classmethod
    def quick(cls, prepared: PreparedRows) -> Recipe:
        """A narrow circuit by least squares. Few rows get a low price, as they cannot pay a high one."""
        rows, values = int(prepared.train.total), max(map(len, prepared.columns))
        if copies_to_blur(prepared):
            return cls(QUICK_WIDTH, blur=BLUR)
        return cls(min(max(rows // 800, 4 * values), QUICK_WIDTH), price=min(1 + rows / 1000, cls.price))

    def thorough(self, prepared: PreparedRows) -> Recipe:
        """A wide circuit in the same order, by logistic regression if the table allows that."""
        variables = len(prepared.column_of)
        if variables > LOGISTIC_VARIABLES:
            return replace(self, width=max(self.width, 8))
        if prepared.train.total < FEWEST_CASES:
            return self
        # A longer circuit has more merges that could be made, so a higher price keeps its size in bounds.
        price = min(max((variables / 500) ** 2, 0.01), 0.3)
        return replace(self, width=WIDEST, nodes=NODES, price=price, penalty=0.8, blur=0.0)


Change = Callable[[Recipe], Recipe]

OTHER_ORDERS: tuple[Change, ...] = (
    lambda r: replace(r, order="tree", noise=0.1, width=max(r.width, 16)),
    lambda r: replace(r, order="direct"),
    lambda r: replace(r, order="columns"),
)
"""The kinds of order besides the default one."""


def changes(first: Recipe, prepared: PreparedRows) -> list[Change]:
    """The changes that suit recipes like the `first`. Those that help most often come first."""
    of_order: list[Change] = [*OTHER_ORDERS, lambda r: replace(r, order=Recipe.order)]
    of_blur: list[Change] = []
    if copies_to_blur(prepared):
        of_blur += [
            lambda r: replace(r, blur=0.0 if r.blur else BLUR),
            lambda r: replace(r, blur=0.7 * BLUR if r.blur >= BLUR else 1.4 * BLUR),
        ]
    if first.penalty is None:
        return [
            *of_blur,
            lambda r: replace(r, width=min(2 * r.width, WIDEST)),
            lambda r: replace(r, price=min(2.5 * r.price, 100)),
            *of_order,
            lambda r: replace(r, width=max(r.width // 2, 1)),
            lambda r: replace(r, price=max(r.price / 2.5, 0.1)),
            lambda r: replace(r, noise=0.1 if r.noise > 0.1 else 0.5),
        ]
    return [
        lambda r: replace(r, penalty=r.penalty and r.penalty / 2),
        *of_order,
        lambda r: replace(r, penalty=r.penalty and r.penalty * 2),
        lambda r: replace(r, price=min(4 * r.price, 100)),
        lambda r: replace(r, nodes=min(2 * r.nodes, 4 * NODES)),
        lambda r: replace(r, price=r.price / 4),
    ]
