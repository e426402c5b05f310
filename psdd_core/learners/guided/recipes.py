"""The settings of one guided circuit, and the changes to them that validation rows get to judge."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from psdd_core.learners.guided.blurring import copies_to_blur
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.vtrees.orders import Order

FIRST_WIDTH, WIDEST = 32, 512
BLUR = 0.25


@dataclass(frozen=True)
class Recipe:
    width: int
    """The most nodes at one vtree node, beyond one for each formula."""
    order: Order = "clusters"
    noise: float = 0.5
    price: float = 3.0
    """The nats of likelihood that a branch or a separate node must promise."""
    blur: float = 0.0
    """The chance that a number is offered a neighbouring bin."""

    @classmethod
    def first(cls, prepared: PreparedRows) -> "Recipe":
        """A quick one, with room for the rows and a column's values. Few rows cannot pay a high price."""
        rows, values = int(prepared.train.total), max(map(len, prepared.columns))
        if copies_to_blur(prepared):
            return cls(FIRST_WIDTH, blur=BLUR)
        return cls(min(max(rows // 800, 4 * values), FIRST_WIDTH), price=min(1 + rows / 1000, cls.price))


Change = Callable[[Recipe], Recipe]


def changes(first: Recipe) -> list[Change]:
    """They are tried in turn, so those that help most often come first."""
    of_blur: list[Change] = [
        lambda r: replace(r, blur=0.0 if r.blur else BLUR),
        lambda r: replace(r, blur=BLUR / 2.5 if r.blur >= BLUR else 1.6 * BLUR),
    ]
    return [
        *(of_blur if first.blur else []),
        lambda r: replace(r, width=min(2 * r.width, WIDEST)),
        lambda r: replace(r, order="tree", noise=0.1, width=max(r.width, 16)),
        lambda r: replace(r, price=min(2.5 * r.price, 100)),
        lambda r: replace(r, order="direct"),
        lambda r: replace(r, order="clusters"),
        lambda r: replace(r, width=max(r.width // 2, 1)),
        lambda r: replace(r, order="columns"),
        lambda r: replace(r, price=max(r.price / 2.5, 0.1)),
        lambda r: replace(r, noise=0.1 if r.noise > 0.1 else 0.5),
    ]
