"""Where in a circuit the user is looking, in a form that outlasts changes elsewhere in it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Part
from psdd_core.sampling.draft import Address


class Place(NamedTuple):
    """The way to the node at the top of the picture, and how many of its elements are passed over.

    Each turn of the way is 2i for the prime of element i, or 2i + 1 for its sub.
    """

    address: Address = ()
    skip: int = 0

    @classmethod
    def of(cls, circuit: Circuit, node: int, skip: int = 0) -> Place:
        """A leaf has nothing to open, so its place is that of the page which shows it."""
        children = np.column_stack([circuit.prime, circuit.sub]).ravel()
        first_use = np.empty_like(circuit.vnode)
        first_use[children[::-1]] = np.arange(len(children))[::-1]
        way, below = [], node
        while below != circuit.root:
            slot = int(first_use[below])
            below = int(circuit.parent[slot // 2])
            way.append(slot - 2 * int(circuit.first[below]))
        if circuit.elements(node) or not way:
            return cls(tuple(way[::-1]), skip)
        return cls(tuple(way[:0:-1]), way[0] // 2 if way[0] >= 6 else 0)

    @classmethod
    def linked(cls, numbers: tuple[object, ...]) -> Place:
        """A link holds the elements passed over, and then the address."""
        skip, *address = [number for number in numbers if isinstance(number, int)] or [0]
        return cls(tuple(address), skip)

    def find(self, circuit: Circuit) -> tuple[int, Place]:
        """The node, and this place; or the root, if the circuit has no such place any more."""
        node = circuit.root
        for slot in self.address:
            if not 0 <= slot < 2 * len(elements := circuit.elements(node)):
                return circuit.root, Place()
            node = int((circuit.sub if slot % 2 else circuit.prime)[elements[slot // 2]])
        return node, Place(
            tuple(self.address), self.skip if 0 <= self.skip < len(circuit.elements(node)) else 0
        )


def addresses(circuit: Circuit, part: Part, top: Address) -> dict[int, Address]:
    """Of all that `part` draws, leaves too, in the order of the slides' recursion."""
    found: dict[int, Address] = {}

    def visit(node: int, address: Address) -> None:
        if node not in found:
            found[node] = address
            for element in part.get(node, ()):
                slot = 2 * (element - circuit.elements(node).start)
                visit(int(circuit.prime[element]), (*address, slot))
                visit(int(circuit.sub[element]), (*address, slot + 1))

    visit(next(iter(part)), top)
    return found
