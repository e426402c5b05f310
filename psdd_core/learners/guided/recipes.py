"""The settings of one round of learning, and the changes to them that validation rows get to judge."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from psdd_core.vtrees.orders import Order

FIRST_WIDTH, WIDEST = 32, 512
MOST_COPIES = 64


@dataclass(frozen=True)
class Recipe:
    width: int
    """The most nodes at one vtree node, beyond one for each formula."""
    copies: int
    """How many members share the circuit, with weights that EM draws apart."""
    order: Order = "clusters"
    noise: float = 0.5
    price: float = 3.0
    strength: float = 3.0
    """How many rows' worth the pooled weights count in each copy's."""
    passes: int = 3
    bagged: bool = False
    """Whether EM weighs the rows by a Bayesian bootstrap."""

    @classmethod
    def first(cls, rows: int, copies: int) -> "Recipe":
        """A quick one, with room in proportion to the rows. Few rows cannot pay a high price for anything."""
        width, price = min(max(rows // 800, 4), FIRST_WIDTH), min(1 + rows / 1000, cls.price)
        return cls(width, min(max(rows // 400, 1), copies), price=price)


Change = Callable[[Recipe], Recipe]

CIRCUIT_CHANGES: tuple[Change, ...] = (
    lambda r: replace(r, width=min(2 * r.width, WIDEST)),
    lambda r: replace(r, order="tree", noise=0.1, width=max(r.width, 16)),
    lambda r: replace(r, price=min(2.5 * r.price, 100)),
    lambda r: replace(r, order="direct"),
    lambda r: replace(r, order="clusters"),
    lambda r: replace(r, width=max(r.width // 2, 1)),
    lambda r: replace(r, order="columns"),
    lambda r: replace(r, price=max(r.price / 2.5, 0.1)),
    lambda r: replace(r, noise=0.1 if r.noise > 0.1 else 0.5),
)

MIXTURE_CHANGES: tuple[Change, ...] = (
    lambda r: r,
    lambda r: replace(r, strength=max(r.strength / 2, 0.5)),
    lambda r: replace(r, copies=min(2 * r.copies, MOST_COPIES)),
    *CIRCUIT_CHANGES[:3],
    lambda r: replace(r, passes=min(2 * r.passes, 24)),
    lambda r: replace(r, strength=min(2 * r.strength, 256)),
    lambda r: replace(r, copies=max(r.copies // 2, 1)),
    *CIRCUIT_CHANGES[3:],
    lambda r: replace(r, bagged=not r.bagged),
    lambda r: replace(r, passes=max(r.passes // 2, 2)),
)
"""They are tried in turn, so those that help most often come first."""
