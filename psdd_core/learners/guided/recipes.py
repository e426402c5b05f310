"""The settings of one guided circuit, and the changes to them that validation rows get to judge."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.vtrees.orders import Order

FIRST_WIDTH, WIDEST = 32, 512


@dataclass(frozen=True)
class Recipe:
    width: int
    """The most nodes at one vtree node, beyond one for each formula."""
    order: Order = "clusters"
    noise: float = 0.5
    price: float = 3.0
    """The nats of likelihood that a branch or a separate node must promise."""

    @classmethod
    def first(cls, prepared: PreparedRows) -> "Recipe":
        """A quick one, with room for the rows and a column's values. Few rows cannot pay a high price."""
        rows, values = len(prepared.rows), max(map(len, prepared.columns))
        return cls(min(max(rows // 800, 2 * values, 4), FIRST_WIDTH), price=min(1 + rows / 1000, cls.price))


CHANGES: tuple[Callable[[Recipe], Recipe], ...] = (
    lambda r: replace(r, width=min(2 * r.width, WIDEST)),
    lambda r: replace(r, order="tree", noise=0.1),
    lambda r: replace(r, price=min(2.5 * r.price, 100)),
    lambda r: replace(r, order="direct"),
    lambda r: replace(r, order="clusters"),
    lambda r: replace(r, width=max(r.width // 2, 1)),
    lambda r: replace(r, order="columns"),
    lambda r: replace(r, price=max(r.price / 2.5, 0.1)),
    lambda r: replace(r, noise=0.1 if r.noise > 0.1 else 0.5),
)
"""They are tried in turn, so those that help most often come first."""
